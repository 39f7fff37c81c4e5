import shlex
import signal
import subprocess
import sys
from itertools import product

import numpy as np
import pytest
from PySide6.QtCore import Qt

import makers
import tiny
import viewshift
from driver import where
from viewshift.cli.main import main
from viewshift.drawing.palette import DARK, RUNS
from viewshift.workspaces.common_queries import FLOW_PANELS, VIEW_PANELS
from viewshift_app.widgets.runs import Runs


@pytest.fixture
def app(bare, tmp_path):
    """On a few short clips, which leave the cores to training."""
    for performer, action in product((1, 2, 4), (1, 2)):
        makers.write_ntu(
            tmp_path / "data",
            f"S001C001P00{performer}R001A00{action}",
            makers.person(12, stride=action / 4, seed=performer),
        )
    bare.open(tmp_path / "data")
    return bare


@pytest.fixture
def panel(app, tmp_path):
    app.window.tabs.setCurrentWidget(panel := app.window.training)
    panel.form.out.setText(str(tmp_path / "my run"))
    return panel


def start(app, panel, *changes):
    panel.form.changes.setText(" ".join([*tiny.VA, *changes]))
    app.click(panel.start)


def test_train_while_playing_stop_load_and_resume(app, panel, tmp_path):
    after = app.spaces()[1]
    app.playback.play()
    start(app, panel, "steps=150", "checks=15")
    app.wait(lambda: "Validation" in panel.progress.metrics.text())
    frame = app.playback.frame
    app.wait(lambda: app.playback.frame != frame)
    assert "left" in panel.progress.state.text()
    command = panel.command.toPlainText()
    app.click(panel.stop)
    app.wait(panel.resume.isEnabled)
    step = viewshift.load_model(tmp_path / "my run").card.training.step
    assert 0 < step < 150 and f"Stopped at step {step}" in panel.progress.state.text()
    assert len(where(app.pixels(panel.progress.plot), DARK[RUNS[0]])) > 50

    app.playback.play(False)
    app.playback.seek(0)
    app.settle()
    assert f"step {step} of 150" in app.notes
    assert not np.array_equal(after, app.spaces()[1])

    app.click(panel.resume)
    app.wait(lambda: "Finished" in panel.progress.state.text())
    with pytest.raises(SystemExit, match="0"):
        main([word.replace("my run", "shell") for word in shlex.split(command)[1:]])
    hashes = {viewshift.load_model(tmp_path / name).identity.split()[-1] for name in ("my run", "shell")}
    assert len(hashes) == 1


@pytest.mark.parametrize("followed", [True, False])
def test_a_trained_model_stays_listed_when_another_is_chosen(followed, app, panel):
    start(app, panel)
    panel.follow.setChecked(followed)
    app.wait(lambda: "Finished" in panel.progress.state.text())
    app.settle()
    app.choose(box := app.model_choice().box, "nucla-va")
    assert [text for at in range(box.count()) if "my run" in (text := box.itemText(at))] == ["my run, step 12"]
    app.choose(box, "my run, step 12")
    app.settle()
    assert app.session.results[VIEW_PANELS].model.startswith("my run")


def test_a_run_shows_its_accuracy_with_baselines_and_counts_what_it_left_out(app, panel, tmp_path):
    (tmp_path / "data/S001C001P001R002A001.skeleton").write_text("6\n1\n")
    start(app, panel, "validation=0.5")
    app.wait(lambda: "Finished" in panel.progress.state.text())
    beside = "(always the commonest class 50.0%, mean over classes "
    assert (
        beside in panel.progress.metrics.text()
        and panel.progress.left_out.isVisible()
        and "(1)" in panel.progress.left_out.text()
    )
    curves = {line.name: line.points for line in panel.progress.validation.plot.lines}
    assert panel.progress.validation.isVisible() and panel.progress.plot.logarithmic
    assert curves[""][-1, 0] == 12 and curves["commonest class"][-1].tolist() == [12, 50]
    app.session.choose(workspace="compare")
    app.settle()
    runs = app.window.workspace_stack.current.findChild(Runs)
    metrics = [runs.metric_box.itemText(at) for at in range(runs.metric_box.count())]
    assert runs.curves.title.text() == metrics[0] == "Validation accuracy (%)" and metrics[-1] == "Total loss"
    assert {"Recognition loss", "Agreement loss"} < set(metrics) and runs.list.item(0).text().endswith("%")
    assert [line.name for line in runs.plot.lines] == ["commonest class", "my run"]


def test_the_usual_settings_have_controls_the_others_are_completed_and_both_name_the_run(app):
    app.window.tabs.setCurrentWidget(app.window.training)
    form = app.window.training.form
    assert form.run().out.name == "va" and not form.usual.changes()
    app.choose(form.usual.fields["scheme"], "Torso (fixed)")
    app.qtbot.keyClicks(form.usual.fields["lr"], "0.01")
    app.qtbot.keyClicks(form.changes, "mirror=false hid")
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Return):
        app.qtbot.keyClick(form.changes.completions.popup(), key)
    app.qtbot.keyClicks(form.changes, "8")
    assert form.run().changes[1:] == ("scheme=torso", "lr=0.01", "mirror=false", "hidden=8")
    assert form.run().out.name == "va-torso-lr0.01-no_mirror-hidden8"
    app.choose(form.model, "Cross-view flow")
    assert form.usual.changes() == ["lr=0.01"]


def test_the_flow_model_trains_and_loads(app, panel):
    app.choose(panel.form.model, "Cross-view flow")
    panel.form.changes.setText(" ".join([*tiny.FLOW, "validation=0"]))
    app.click(panel.start)
    app.wait(lambda: "Finished" in panel.progress.state.text())
    app.settle()
    assert app.model_choice("flow_model").box.currentText() == "my run, step 4" and app.session.results[
        FLOW_PANELS
    ].model.startswith("my run")


def test_closing_in_mid_run_saves_a_checkpoint(app, panel, tmp_path):
    start(app, panel, "steps=100000", "checks=1")
    app.wait(lambda: panel.progress.bar.maximum() == 100_000 and panel.progress.bar.value())
    assert not (tmp_path / "my run/last.safetensors").exists()
    app.window.close()
    app.wait(lambda: not app.window.isVisible())
    assert viewshift.load_model(tmp_path / "my run").card.training.step >= 50


def test_an_error_is_shown_and_the_window_lives_on(app, panel, monkeypatch, caplog):
    start(app, panel, "epohcs=1")
    app.wait(panel.progress.error.isVisible)
    assert "did you mean 'epochs'" in panel.progress.error.text()
    with monkeypatch.context() as patch:
        patch.setattr("viewshift.training.state.State.advance", lambda *_: 1 / 0)
        start(app, panel)
        app.wait(lambda: "ZeroDivisionError" in panel.progress.error.text())
    assert caplog.records.pop().exc_info[0] is ZeroDivisionError
    start(app, panel)
    app.wait(lambda: "Finished" in panel.progress.state.text())
    assert panel.form.folder.path.name == "my run-2" and not panel.progress.error.isVisible()


def test_the_command_opens_the_demo_without_opengl_and_closes_cleanly(monkeypatch):
    monkeypatch.setenv("QT_XCB_GL_INTEGRATION", "none")
    script = """
import sys
from itertools import product
from viewshift_app.state.session import Session
from viewshift.drawing.palette import DARK
from viewshift.cli.main import main
make = Session.__init__
def spy(session, *arguments):
    make(session, *arguments)
    session.playback.moved.connect(lambda frame: frame > 5 and print(session.clip.name, flush=True))
Session.__init__ = spy
main([])
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout.readline() == "pick-up-p1-c1\n"
        process.send_signal(signal.SIGTERM)
        _, errors = process.communicate(timeout=120)
    assert process.returncode == 0 and "Traceback" not in errors
