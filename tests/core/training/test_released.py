"""What versions 0.1.0 and 0.2.0 stored, all of it on demo or made-up clips.

0.1.0: a cross-view run stopped at step 2 of 4; a comparison of two seeds, stopped halfway through the second; and a
finished `flow-paper` comparison of one seed. 0.2.0: a comparison on clips without performers, stopped at step 3 of the
second seed; and an action run stopped at step 2, whose encoder is gone.
"""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import viewshift
from viewshift.data import splits
from viewshift.progress import silent
from viewshift.training.compare import result_table
from viewshift.training.compare.execution import carry_out
from viewshift.training.compare.study import Study
from viewshift.training.loop import train
from viewshift.training.run import Run
from viewshift.training.run_folder import RunFolder

FLOW = ("width=1", "channels=2", "decoder=4", "steps=4", "checks=1", "batch_size=2", "adversarial_after=1", "lr=0.05")
VA = ("hidden=4", "people=1", "steps=4", "checks=1", "frames=6", "batch_size=8")


@pytest.fixture
def released(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("released-0.1.0.zip"), tmp_path)
    return tmp_path


@pytest.fixture
def second(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("released-0.2.0.zip"), tmp_path)
    return tmp_path


def test_a_checkpoint_predicts_what_it_did(released, faultless_demo):
    model = viewshift.load_model(released / "flow-run")
    predicted = model.predict(faultless_demo["sit-down-p1-c1"]).predicted
    assert model.card.version == 1
    assert np.abs(predicted).sum((1, 2, 3, 4)) == pytest.approx([38.007, 48.175, 38.465], rel=2e-3)


@pytest.mark.parametrize("by_preset", [False, True])
def test_a_run_resumes_from_its_config_or_from_the_renamed_preset(released, by_preset):
    folder, reports = RunFolder(released / "flow-run"), []
    before = folder.history()
    assert list(folder.checkpoints()) == [2]
    recipe, changes = ("xview", (*FLOW, "validation=0")) if by_preset else (str(folder.config), ())
    train(Run(recipe, ("demo",), folder.path, changes, resume=True), reports.append)
    assert [report.step for report in reports] == [2, 3, 4] and folder.history()[:2] == before
    assert any("first 2 steps were trained differently" in note for note in reports[0].notes)


def test_a_comparison_carries_on(released):
    out, reports = released / "va-comparison", []
    (done,) = (json.loads(path.read_text()) for path in out.rglob("evaluation.json"))
    outcome = carry_out(Study("va", ("demo",), out, [""], VA, seeds=2), reports.append, lambda: False, silent)
    assert [report.step for report in reports] == [2, 3, 4] and not reports[0].notes
    assert done in [result.evaluation for result in outcome.results.values()]
    assert result_table.summarise(outcome)[0].seeds == 2


def test_a_comparison_gets_more_seeds_and_rows_of_its_preset_as_that_was(released):
    out = released / "flow-paper-comparison"
    changes = ("width=1", "channels=2", "decoder=4", "kernel=1", "size=112", "window=2", "steps=1", "batch_size=2")
    study = Study("xview-paper", (str(released / "ntu"),), out, ["", "no-adversary"], changes, seeds=2)
    for _ in range(2):
        lines = result_table.summarise(carry_out(study, lambda _: None, lambda: False, silent))
        assert [line.seeds for line in lines] == [2, 2]
        assert "keeps split_rule=1, validation=0.15, checks=20, bf16=false, zero_start=true" in " ".join(
            result_table.notes(lines)
        )
    stored = [RunFolder(path).settings() for path in out.glob("runs/*/*/*")]
    assert {(s.validation, s.bf16, s.zero_start) for s in stored} == {(0.15, False, True)} and len(stored) == 4


def test_a_comparison_keeps_its_split_for_old_and_new_seeds(second):
    out, data, reports = second / "va-comparison", (str(second / "own"),), []
    changes = ("hidden=2", "steps=4", "checks=1", "frames=3", "batch_size=8", "history=0")
    clips = viewshift.open(*data).clips
    earlier, today = (splits.split(clips, splits.PERFORMERS, 1, rule)[1] for rule in (1, splits.RULE))
    assert earlier != today
    outcome = carry_out(Study("va", data, out, [""], changes, seeds=3), reports.append, lambda: False, silent)
    assert [report.step for report in reports] == [3, 4, 0, 1, 2, 3, 4]
    for folder, result in outcome.results.items():
        seen = set(RunFolder(folder).training().fingerprints)
        assert len(seen) == 14 and not any(clip.skeleton().is_among(seen) for clip in earlier)
        assert (result.trained, result.evaluation["clips"], result.evaluation["copies"]) == (16, 4, [])
    assert "only the clips' names" in " ".join(outcome.notes)


def test_an_action_run_resumes_without_its_encoder_and_loses_the_absolute_path(second):
    folder = RunFolder(second / "action-run")
    before = folder.training()
    assert train(Run(str(folder.config), (str(second / "ntu"),), folder.path, resume=True)).step == 4
    assert folder.training().pretraining == before.pretraining and folder.training().command == before.command
    assert 'encoder = "..' in folder.config.read_text() and folder.settings().split_rule == 1
