"""Users' Python files, score pickles, folders of results and classifiers behind a camera, as models."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pytest

import makers
import viewshift
from stubs import JointReader, Scorer, Turner
from viewshift.data.catalogue import Catalogue
from viewshift.data.formats.ntu import NTU
from viewshift.errors import UserError
from viewshift.evaluation.data_set_inference import infer_data_set
from viewshift.evaluation.evaluate import evaluate
from viewshift.evaluation.prediction_folder import predict_all
from viewshift.geometry.layouts import KINECT20
from viewshift.geometry.rotations import yaw
from viewshift.models import spelling
from viewshift.models.behind_camera import BehindCamera
from viewshift.models.external import ntu_test_order
from viewshift.models.external.classifiers.model import ImportedClassifier
from viewshift.models.external.classifiers.saving import new_card
from viewshift.models.external.python_files import NotRun, likely_names
from viewshift.models.external.user_model import ExternalModel
from viewshift.models.references import describe, is_model_path, loaded
from viewshift.panels import builders
from viewshift.panels.views import score_panel
from viewshift.progress import silent
from viewshift.session_file import SessionFile, read_saved, write_saved
from viewshift.workspaces.view_state import ViewState

CODE = """
from pathlib import Path
from neighbour_of_a_model import Scorer

Path(__file__).with_name("ran").touch()
print("loading")

class Mine(Scorer):
    def predict(self, clip):
        if clip.name == "wave-p4-c1":
            raise KeyError("no such clip")
        return super().predict(clip)

mine = Mine()
"""
NAMES = ("S001C001P003R001A001", "S001C001P003R001A002", "S001C002P001R001A003")


@pytest.fixture
def code(tmp_path):
    (tmp_path / "neighbour_of_a_model.py").write_text("from stubs import Scorer")
    (tmp_path / "model.py").write_text(CODE)
    return tmp_path / "model.py"


@pytest.fixture
def ntu(tmp_path):
    for seed, name in enumerate(NAMES):
        makers.write_ntu(tmp_path / "ntu", name, makers.person(6, seed=seed))
    return tmp_path / "ntu"


def pickled(path, answers, protocol=4):
    """Write logits that have each name's answer on top."""
    rows = 5 * np.eye(60, dtype=np.float32) - 1
    path.write_bytes(pickle.dumps({name: rows[answer] for name, answer in answers.items()}, protocol))
    return path


def imported(classes, protocol):
    """An imported classifier that scores all classes alike."""
    card = new_card("m", classes=classes, convention="ctr-gcn", protocol=protocol)
    return ImportedClassifier(lambda joints: (np.zeros((len(joints), len(card.classes))),) * 2, card, "hash")


def test_a_python_file_is_evaluated_without_spoiling_the_json(code, cli):
    result = cli("evaluate", "--model", f"{code}:Mine", "--data", "demo", "--json")
    assert result["figures"]["accuracy"]["value"] == 1 and result["split"].startswith("test side of")
    assert result["clips"] == result["test_side"] - 1 and result["copies"] is None
    assert "KeyError on wave-p4-c1 (model.py, line 11)" in result["problems"][0]["cause"]


def test_a_python_file_runs_only_once_it_is_named(code, demo):
    name = f"{code}:mine"
    assert likely_names(code) == ["mine", "Mine"]
    for reference in (name, f"{name}@s-trans", f"nucla-va@{name}"):
        for use in (describe, loaded, lambda reference: builders.views(demo.clips[0], reference)):
            with pytest.raises(NotRun):
                use(reference)
    assert not code.with_name("ran").exists()
    assert viewshift.load_model(name).predict(demo.clips[0]).top_class == demo.clips[0].action
    assert code.with_name("ran").exists() and describe(name).capabilities == {"classify"}
    with pytest.raises(NotRun):
        loaded(f"{code}:Mine")


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        ("x = 1", ":y", "has no y"),
        ("x = 1", ":x", "has no predict"),
        ("x = 1", "", "as in m.py:NAME"),
        ("x = (", ":x", "SyntaxError"),
        ("import sys\nsys.exit(3)", ":x", "SystemExit when it was loaded (m.py, line 2)"),
    ],
)
def test_a_faulty_python_file_gets_one_line(tmp_path, cli, text, name, cause):
    (tmp_path / "m.py").write_text(text)
    assert cause in cli("evaluate", "--model", f"{tmp_path}/m.py{name}", "--data", "demo", status=2)


def test_results_of_code_are_never_taken_to_be_up_to_date(code, cli, tmp_path):
    command = ("predict", "demo", "--clip", "wave-p1-c1", "--model", f"{code}:mine", "-o", tmp_path / "out")
    cli(*command)
    assert "--overwrite" in cli(*command, status=2)
    assert cli(*command, "--overwrite", "--json")["written"] == ["wave-p1-c1"]


@pytest.mark.parametrize("protocol", [0, 2, 4, 5])
def test_scores_by_file_name_are_evaluated_on_their_own_clips(ntu, cli, tmp_path, protocol):
    scores = pickled(tmp_path / "s.pkl", {f"{NAMES[0]}.skeleton": 0, f"{NAMES[2]}.skeleton": 9}, protocol)
    result = cli("evaluate", "--model", scores, "--data", ntu, "--json")
    assert result["per_class"] == {NTU.classes[0]: 1, NTU.classes[2]: 0} and not result["problems"]
    assert is_model_path(str(scores))
    assert loaded(str(scores)).predict(viewshift.open(ntu)[NAMES[0]]).scores[0] == pytest.approx(1 / (1 + 59 / np.e**5))


def test_pickled_data_is_not_taken_for_scores(tmp_path):
    makers.write_pyskl(tmp_path / "ntu.pkl", {NAMES[0]: makers.person(4)}, {"xsub_val": [NAMES[0]]})
    assert not is_model_path(str(tmp_path / "ntu.pkl"))


def test_numbered_scores_match_the_array_that_they_were_made_on_and_nothing_else(ntu, cli, tmp_path):
    rows = [(makers.person(5, seed=label), label) for label in (7, 3, 5)]
    makers.write_ntu_npz(tmp_path / "CS.npz", rows[:1], rows)
    makers.write_ntu_npz(tmp_path / "CV.npz", rows[:1], rows[:2])
    scores = pickled(tmp_path / "s.pkl", {"test_2": 5, "test_0": 7, "test_1": 0})
    result = cli("evaluate", "--model", scores, "--data", tmp_path / "CS.npz", "--json")
    assert result["per_class"] == {NTU.classes[3]: 0, NTU.classes[5]: 1, NTU.classes[7]: 1}
    for data in (ntu, tmp_path / "CV.npz"):
        assert "open the .npz that" in cli("evaluate", "--model", scores, "--data", data, status=2)


def test_a_whole_published_test_side_is_matched_to_named_clips(ntu, cli, tmp_path):
    for (count, _), protocol in ntu_test_order.PROTOCOLS.items():
        assert len(set(ntu_test_order.names_in_order(protocol))) == count
    order = ntu_test_order.names_in_order("ntu60-xsub")
    assert (order[0], order[1000], order[-1]) == (NAMES[0], "S004C003P003R001A042", "S016C003P040R002A060")
    scores = pickled(tmp_path / "s.pkl", {f"test_{row}": row % 60 for row in range(len(order))})
    result = cli("evaluate", "--model", scores, "--data", ntu, "--json")
    assert result["clips"] == 2 and result["figures"]["accuracy"]["value"] == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({0: np.ones(5)}, "only its feeder knows"),
        ([np.ones(5)], "is not a dict"),
        ({"a": np.ones(5), "b": np.ones(4)}, "equally long"),
        ({"a": np.full(5, np.nan)}, "finite"),
        ({"a": np.ones(5)}, "no result for any clip"),
        ({"a": print}, "refused"),
    ],
)
def test_a_pickle_that_is_no_scores_is_refused(cli, tmp_path, content, cause):
    (tmp_path / "s.pkl").write_bytes(pickle.dumps(content))
    assert cause in cli("evaluate", "--model", tmp_path / "s.pkl", "--data", "demo", status=2)


def test_a_folder_of_predictions_is_evaluated_as_its_model_is(cli, tmp_path):
    for seed, name in enumerate(("a01_s01_e00_v01", "a01_s02_e00_v03", "a02_s01_e00_v03")):
        makers.write_nucla(tmp_path / "data", name, makers.person(8, seed=seed, layout=KINECT20))
    cli("predict", tmp_path / "data", "--model", "nucla-va", "-o", tmp_path / "out")
    live, stored = (
        cli("evaluate", "--model", model, "--data", tmp_path / "data", "--json")
        for model in ("nucla-va", tmp_path / "out")
    )
    assert stored["clips"] == 2 and "residual" not in stored["figures"]
    assert [stored[key] for key in ("model", "split", "per_class")] == [
        live[key] for key in ("model", "split", "per_class")
    ]
    assert stored["figures"]["tilt_degrees"]["value"] == pytest.approx(live["figures"]["tilt_degrees"]["value"])
    again = ("predict", tmp_path / "data", "--model", tmp_path / "out", "-o", tmp_path / "out", "--overwrite")
    assert "given as the model" in cli(*again, status=2)


def test_stored_flows_are_evaluated_against_their_targets(cli, tmp_path):
    target = np.full((3, 4, 28, 28, 3), 0.01)
    (tmp_path / "out").mkdir()
    np.savez(tmp_path / "out" / "wave-p1-c1.npz", predicted=target / 2, target=target)
    result = cli("evaluate", "--model", tmp_path / "out", "--data", "demo", "--json")
    assert result["clips"] == 1 and result["figures"]["cross_view"]["value"] == pytest.approx(0.25)


def test_a_classifier_behind_a_camera_gets_turned_people_where_they_stood(tmp_path):
    joints = makers.pair(10)
    joints[:4, 1] = 0
    makers.write_ntu(tmp_path, "S001C001P001R001A050", joints)
    clip = viewshift.open(tmp_path).clips[0]
    seen = []

    class Spy(Scorer):
        def predict(self, clip):
            seen.append(clip.skeleton())
            return super().predict(clip)

    result = BehindCamera.of(ExternalModel.of(Spy(), clip), ExternalModel.of(Turner(40), clip)).predict(clip)
    recorded, given = seen
    centre = recorded.joints[0, 0, 1]
    wanted = ((recorded.joints - centre) @ yaw(40).T + centre) * recorded.present[..., None, None]
    assert np.allclose(given.joints, wanted, atol=1e-5) and not given.joints[:4, 1].any() and given.in_camera_space
    assert result.classes[result.scores.argmax()] == clip.action and result.model == "scorer behind turner 40"


def test_a_camera_takes_the_turn_away_and_angles_by_hand_reach_the_classifier(demo):
    clip = demo["wave-p1-c1"]

    class Sideways(JointReader):
        def predict(self, clip):
            joints = clip.skeleton().joints
            share = 0.5 + float(joints[0, 0, 8, 0] - joints[0, 0, 4, 0])
            return {"scores": [share, 1 - share]}

    alone = ExternalModel.of(Sideways(0), clip)
    pair = BehindCamera.of(alone, loaded("s-trans+s-rota"))

    def score(model, turn, angles=None):
        return dict(builders.what_if(clip, model, turn, angles).scores.top)["class 0"]

    assert abs(score(alone, 0) - score(alone, 150)) > 0.2
    assert score(pair, 0) == pytest.approx(score(pair, 150), abs=1e-4)
    assert score(pair, 150, (0, 0, 0)) == pytest.approx(score(alone, 150), abs=1e-4)


def test_pairs_have_hashes_of_their_own_and_the_wrong_order_is_refused():
    hashes = {loaded(name).weights_hash for name in ("sbu-va", "sbu-va@raw", "sbu-va@f-trans", "sbu-va@nucla-va")}
    assert len(hashes) == 4 and "" not in hashes
    for name in ("s-trans@nucla-va", "nucla-va@studio-depth", "studio-depth@raw"):
        with pytest.raises(viewshift.UserError, match="CLASSIFIER@CAMERA"):
            describe(name)


def test_a_path_with_an_at_sign_wins_and_a_session_moves_both_parts(tmp_path):
    folder = tmp_path / "me@lab"
    folder.mkdir()
    for name in ("a.onnx", "a.onnx@raw", "cam@2.py"):
        (folder / name).touch()
    assert spelling.split_pair(f"{folder}/a.onnx@raw") is None
    pair = (f"{folder}/a.onnx", f"{folder}/cam@2.py:net")
    assert spelling.split_pair(spelling.joined(*pair)) == pair
    write_saved(folder / "s.viewshift", SessionFile(choices=ViewState(view_model=spelling.joined(*pair))))
    assert json.loads((folder / "s.viewshift").read_text())["choices"]["view_model"] == "./a.onnx@./cam@2.py:net"
    folder = folder.rename(tmp_path / "moved")
    assert read_saved(folder / "s.viewshift").choices.view_model == f"{folder}/a.onnx@{folder}/cam@2.py:net"


def test_scores_of_other_classes_wait_to_be_asked_for(ntu, demo):
    clip = viewshift.open(ntu).clips[0]
    hidden = builders.views(clip, "nucla-va").scores
    assert not hidden.top and "N-UCLA" in hidden.caption
    assert len(builders.views(clip, "nucla-va", other_classes=True).scores.top) == 4

    scores = np.arange(60) / np.arange(60).sum()
    assert score_panel(clip, scores, NTU.classes[:60], loaded("raw")).truth_rank == 60
    beyond = score_panel(replace(clip, label=70), scores, NTU.classes[:60], loaded("raw"))
    assert beyond.top and beyond.truth is None and NTU.classes[70] in beyond.caption
    assert not score_panel(demo.clips[0], scores, NTU.classes[:60], loaded("raw")).top


def test_predictions_for_all_the_data_are_tested_on_the_side_that_their_model_is(code, cli, tmp_path):
    cli("predict", "demo", "--model", f"{code}:mine", "-o", tmp_path / "out")
    live, stored = (
        cli("evaluate", "--model", model, "--data", "demo", "--json") for model in (f"{code}:mine", tmp_path / "out")
    )
    assert stored["split"].startswith("test side of") and stored["clips"] == live["clips"]


def test_a_model_that_reads_the_file_does_not_seem_untouched_by_changes(ntu, cli, tmp_path):
    (tmp_path / "m.py").write_text(
        "import stubs\nclass M(stubs.Scorer):\n"
        "    def predict(self, clip):\n        return clip.files['skeleton'].read_text() and super().predict(clip)"
    )
    said = cli("robustness", "--model", f"{tmp_path}/m.py:M", "--data", ntu, "--protocol", "all", status=2)
    assert "clip.skeleton()" in said


def test_an_import_is_tested_on_the_array_that_is_named_after_its_split(tmp_path):
    model = imported("ntu60", "ntu60-xsub")
    rows = [(makers.person(5, seed=label), label) for label in (7, 3, 5)]
    for name in ("NTU60_CS.npz", "NTU60_CV.npz"):
        makers.write_ntu_npz(tmp_path / name, rows[:1], rows[1:])
    result = evaluate(model, viewshift.open(tmp_path / "NTU60_CS.npz"))
    assert (result["clips"], result["copies"], result["copies_unknown"]) == (2, [], None)
    assert "imported, trained on" in result["notes"][0]
    with pytest.raises(UserError, match="cannot split"):
        evaluate(model, viewshift.open(tmp_path / "NTU60_CV.npz"))


def test_a_figure_of_a_python_file_is_not_drawn_again_by_running_it(code, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code.write_text(f"{CODE}\nmine.name = 'model.py:mine'")  # the recipe has the model's name
    cli("figure", "confusion", "demo", "--model", "model.py:mine", "-o", "old.svg")
    code.with_name("ran").unlink()
    assert "give a model with --model" in cli("figure", "old.svg", "demo", "-o", "new.svg", status=2)
    assert not code.with_name("ran").exists()


@pytest.mark.parametrize("camera", [None, "nucla-va"])
def test_a_data_set_knows_the_training_clips_of_predictions_and_doubts_a_stored_cameras(tmp_path, camera):
    for seed, name in enumerate(("a01_s01_e00_v01", "a01_s02_e00_v03")):
        makers.write_nucla(tmp_path / "data", name, makers.person(8, seed=seed, layout=KINECT20))
    data = viewshift.open(tmp_path / "data")
    model = imported("nucla", "nucla-view3")
    if camera:
        model = BehindCamera.of(model, loaded(camera))
    predict_all(model, data, tmp_path / "out")
    for reference in (model, str(tmp_path / "out")):
        *_, results = infer_data_set(data.clips, reference, silent)
        assert results.seen.tolist() == [True, False] and results.traced == (camera is None or reference is model)


def test_an_import_is_told_the_rate_of_a_clip(demo):
    lengths = []

    def network(joints):
        lengths.append(joints.any((2, 3, 4)).sum())
        return np.zeros((1, 60)), np.zeros((1, 0))

    model = ImportedClassifier(network, new_card("m", classes="ntu60", convention="st-gcn"), "hash")
    clip = demo.clips[0]
    for fps in (30, 15):
        model.predict(replace(clip, dataset=replace(clip.dataset, fps=fps)))
    assert lengths == [clip.skeleton().frames, 2 * clip.skeleton().frames]


def test_an_imports_accuracy_on_turned_data_says_so(ntu):
    turned = Catalogue([replace(clip, aligned=True) for clip in viewshift.open(ntu)])
    assert "already centred and turned" in evaluate(imported("ntu60", "ntu60-xview"), turned)["notes"][-1]
