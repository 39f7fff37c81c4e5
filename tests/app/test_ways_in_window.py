"""Classifiers that are dropped on the window, the camera in front of them, and consent to running code."""

import pickle

import numpy as np
import pytest

import makers
from stubs import Scorer
from viewshift.session_file import SavedScene, SessionFile, write_saved
from viewshift.workspaces.view_state import ViewState
from viewshift_app.state.session_io import last_session
from viewshift_app.widgets.code_consent import RunDialog

CODE = """
import pathlib, stubs
pathlib.Path(__file__).with_name("ran").touch()

class Mine(stubs.Scorer):
    def predict(self, clip):
        return super().predict(clip)
"""


@pytest.fixture
def code(tmp_path):
    (tmp_path / "model.py").write_text(CODE)
    return tmp_path / "model.py"


def light(**choices):
    """A view state whose workspace loads no network."""
    return ViewState(workspace="compare", other_view_model="raw", **choices)


def test_a_dropped_python_file_runs_only_if_the_user_agrees(bare, code):
    bare.enter("compare", view_model="s-trans")
    bare.drop(code)
    bare.window.findChild(RunDialog).reject()
    bare.wait(lambda: not bare.window.findChild(RunDialog))
    assert not code.with_name("ran").exists()
    bare.drop(code)
    bare.click(bare.window.findChild(RunDialog).run)
    bare.settle()
    assert bare.session.view_state.view_model == f"{code}:Mine"
    assert bare.panel("scores of view_model").truth_score == pytest.approx(0.7)


@pytest.mark.parametrize("is_last", [False, True])
def test_a_session_that_names_code_runs_nothing_until_the_user_agrees(bare, code, is_last):
    state = light(view_model=f"{code}:Mine@s-trans")
    path = last_session() if is_last else code.with_name("talk.viewshift")
    write_saved(path, SessionFile(choices=state, opened=(f"{code}:Mine",), bookmarks=(SavedScene(choices=state),)))
    if is_last:
        bare.window.session_io.recall(scene_too=True)
        bare.settle()
    else:
        bare.drop(path)
    bare.window.presenter.present(bare.session.bookmarks)
    bare.settle()
    consent = bare.window.code_consent
    assert not code.with_name("ran").exists() and str(code) in consent.text.text() and consent.isVisible()
    assert bare.window.session_io.saved().choices == state

    bare.click(consent.button)
    bare.click(bare.window.findChild(RunDialog).run)
    bare.settle()
    assert bare.panel("scores of view_model").truth_score == pytest.approx(0.7) and not consent.isVisible()
    assert bare.model_choice().camera.currentData() == "s-trans"


def test_a_dropped_score_pickle_is_a_model_of_the_open_data(bare, tmp_path):
    name = "S001C001P001R001A003"
    makers.write_ntu(tmp_path / "data", name, makers.person(6))
    (tmp_path / "epoch1_test_score.pkl").write_bytes(pickle.dumps({f"{name}.skeleton": np.arange(60.0)}))
    bare.enter("compare", tmp_path / "data", view_model="s-trans")
    bare.drop(tmp_path / "epoch1_test_score.pkl")
    assert bare.panel("scores of view_model").truth_rank == 58 and not bare.model_choice().camera.isVisible()


def test_a_classifier_has_only_its_own_panels_until_a_camera_is_put_in_front(bare):
    bare.enter("what if", view_model="raw", other_view_model="raw", models=[Scorer()])
    alone = bare.session.view_state.view_model
    box = bare.model_choice().camera
    assert len(bare.scenes()) == 1 and "angles" not in bare.cells and bare.view("scores of view_model").isVisible()
    bare.choose(box, "S-trans & S-rota (fixed)")
    bare.settle()
    assert len(bare.scenes()) == 2 and "angles" in bare.cells and bare.panel("scores of view_model").truth
    bare.choose(box, "no camera")
    assert bare.session.view_state.view_model == alone
    bare.session.choose(view_model="raw")
    bare.settle()
    assert not box.isVisible() and "scores of view_model" not in bare.cells
