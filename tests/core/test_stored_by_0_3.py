"""Files that version 0.3.0 wrote, all from demo or made-up clips.

The archive holds a flat folder of arrays with its saved answer; a run on it and a body-parts run, both stopped at
step 3 of 4; the first run's predictions; three figures; an imported classifier; and a talk through every workspace.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from platformdirs import user_data_path

import viewshift
from viewshift.export.recipe import read_recipe
from viewshift.session_file import read_saved
from viewshift.training.loop import train
from viewshift.training.run import Run
from viewshift.training.run_folder import RunFolder
from viewshift.workspaces.registry import workspace_named


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("stored-by-0.3.0.zip"), tmp_path)
    answers = (tmp_path / "answers.json").read_text().replace('"FLAT"', json.dumps(str(tmp_path / "flat")))
    (user_data_path("viewshift", ensure_exists=True) / "answers.json").write_text(answers)
    return tmp_path


@pytest.mark.parametrize("model", ["va-run", "results"])
def test_a_run_and_its_predictions_keep_their_labels_split_and_figures(stored, cli, model):
    result = cli("evaluate", "--model", stored / model, "--data", stored / "flat", "--json")
    assert (result["clips"], result["per_class"], result["problems"]) == (1, {"wave": 0}, [])
    assert result["figures"]["tilt_degrees"]["value"] == pytest.approx(0.835, abs=0.002)


@pytest.mark.parametrize(("name", "data", "is_rendered"), [("va-run", "flat", False), ("parts-run", "demo", True)])
def test_a_run_resumes(stored, name, data, is_rendered):
    folder, reports = RunFolder(stored / name), []
    train(
        Run(str(folder.config), (data if is_rendered else str(stored / data),), folder.path, resume=True),
        reports.append,
    )
    assert [report.step for report in reports] == [3, 4] and folder.settings().split_rule == 2
    assert any("version 0.4 changed" in note for note in reports[0].notes) == is_rendered


@pytest.mark.parametrize("name", ["flow.png", "views.svg", "confusion.svg"])
@pytest.mark.filterwarnings("ignore:Retrained")
def test_a_figure_is_drawn_again_from_its_recipe(stored, name):
    old = read_recipe(stored / name)
    given = {"model": str(stored / "va-run")} if old.kind == "confusion" else {}
    new = viewshift.figure(stored / name, stored / "flat" if given else "demo", stored / f"again-{name}", **given)
    assert (new.kind, new.clips, new.frames, new.settings) == (old.kind, old.clips, old.frames, old.settings)
    assert [model.name for model in new.models] == [model.name for model in old.models]
    assert new.models == old.models or old.kind == "flow"


def test_a_figure_of_flow_keeps_its_bare_patches_and_its_cameras(stored):
    settings = read_recipe(stored / "flow.png").settings
    assert (settings.flow_style, settings.every_camera, settings.gain) == ("patches", True, 1)
    assert settings.rows and "error" not in settings.rows


def test_an_imported_classifier_gives_the_same_scores(stored, demo):
    scores = viewshift.load_model(stored / "mine.onnx").predict(demo["wave-p1-c1"]).scores
    np.testing.assert_allclose(scores, [0.5221, 0.4779], atol=1e-4)


def test_a_talk_keeps_its_choices_and_tells_which_models_were_retrained(stored):
    saved = read_saved(stored / "talk.viewshift")
    assert len({workspace_named(bookmark.choices.workspace).name for bookmark in saved.bookmarks}) == 9
    choices = saved.bookmarks[-1].choices
    assert (choices.turn, choices.target, choices.colour_by, choices.robustness_point) == (20, 2, "view", ("yaw", 30))
    assert saved.retrained() == ["studio-depth"]
