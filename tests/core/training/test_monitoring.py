import shutil

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import tiny
from viewshift.errors import BadFile
from viewshift.training import logs
from viewshift.training.config import load_settings
from viewshift.training.loop import train
from viewshift.training.run_folder import RunFolder, read_status
from viewshift.training.task import FLOW_CLIP_COST, affordable_clips, steps_between_checks


def stopped_at(step, run):
    reports = []
    train(run, reports.append, lambda: reports[-1].step + 1 >= step)


def test_tensorboard_gets_the_metrics_of_a_resumed_run_once(tmp_path):
    folder = RunFolder(tmp_path)
    stopped_at(4, tiny.va_run(tmp_path))
    state = folder.state.read_bytes()
    stopped_at(7, tiny.va_run(tmp_path, resume=True))
    folder.state.write_bytes(state)  # as after a kill
    train(tiny.va_run(tmp_path, resume=True))
    events = EventAccumulator(str(folder.tensorboard))
    events.file_version = 2
    events.Reload()
    for tag, name in (("loss", "loss"), ("validation/accuracy", "accuracy")):
        rows = [row for row in folder.history() if name in row]
        assert [event.step for event in events.Scalars(tag)] == [row["step"] for row in rows]
        assert [event.value for event in events.Scalars(tag)] == pytest.approx([row[name] for row in rows])


@pytest.mark.parametrize("make_run", [tiny.va_run, tiny.flow_run])
def test_the_logged_terms_and_their_weights_add_up_to_the_loss(make_run, tmp_path):
    train(make_run(tmp_path))
    folder = RunFolder(tmp_path)
    weights = folder.settings().model_dump()
    for row in folder.history():
        terms = {name.removesuffix("_loss"): value for name, value in row.items() if name.endswith("_loss")}
        assert len(terms) > 1
        assert sum(weights.get(name, 1) * value for name, value in terms.items()) == pytest.approx(row["loss"], 1e-4)


def test_a_run_keeps_its_colour_when_others_come_and_go(tmp_path):
    settings = load_settings("va", (), "demo")
    b, a, c = (RunFolder(tmp_path / name) for name in "bac")
    for run in (b, a):
        run.path.mkdir()
        run.begin(settings, 0, ())
    shutil.rmtree(b.path)
    a.begin(settings, 5, ())
    c.path.mkdir()
    c.begin(settings, 0, ())
    assert (a.colour_number(), c.colour_number()) == (1, 0)


def test_a_run_needs_no_tensorboard(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "find_spec", lambda name: None)
    assert train(tiny.va_run(tmp_path)).step == 12
    assert not RunFolder(tmp_path).tensorboard.exists()


@pytest.mark.parametrize("steps", [30, 100, 400, 4000, 100_000])
def test_validation_takes_a_small_part_of_any_run(steps):
    settings = load_settings("xview", [f"steps={steps}"], "demo")
    cost = FLOW_CLIP_COST * affordable_clips(settings, 24, FLOW_CLIP_COST)
    checks = -(-steps // steps_between_checks(settings, steps, cost))
    assert checks * cost < 0.7 * steps * settings.batch_size
    assert (checks == 20) == (steps >= 4000)


def test_a_typed_number_of_checks_is_kept_on_all_the_clips():
    settings = load_settings("xview", ["steps=10", "checks=5"], "demo")
    assert (steps_between_checks(settings, 10, 1e6), affordable_clips(settings, 24, FLOW_CLIP_COST)) == (2, 24)


def test_a_short_run_is_validated_less_often(tmp_path):
    train(tiny.va_run(tmp_path, "checks=auto", "steps=20"))
    assert [row["step"] for row in RunFolder(tmp_path).history() if "accuracy" in row] == [9, 18, 20]


def test_a_status_is_read_without_writing_and_waits_for_both_metrics_and_checkpoint(tmp_path):
    folder = RunFolder(tmp_path)
    with pytest.raises(BadFile, match="holds no run"):
        read_status(tmp_path)
    stopped_at(5, tiny.va_run(tmp_path))
    early = folder.metrics.read_bytes()
    status = read_status(tmp_path)
    assert (status.step, status.steps, status.checkpoint, status.finished) == (5, 12, folder.last, False)
    train(tiny.va_run(tmp_path, resume=True))
    files = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    assert read_status(tmp_path).finished
    assert files == {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    folder.metrics.write_bytes(early + b'{"step": 6, "lo')
    assert not read_status(tmp_path).finished
