import shutil

import pytest

import tiny
from viewshift.training.loop import train
from viewshift.training.run_folder import RunFolder
from viewshift_app.background import run_follower


@pytest.fixture(autouse=True)
def _quick_polling(monkeypatch):
    monkeypatch.setattr(run_follower, "INTERVAL", 30)


@pytest.fixture(scope="module")
def stages(tmp_path_factory):
    """One run's folder as it was at step 5, and at its end."""
    folder = tmp_path_factory.mktemp("server")
    reports = []
    train(tiny.va_run(folder / "late"), reports.append, lambda: reports[-1].step >= 4)
    shutil.copytree(folder / "late", folder / "early")
    train(tiny.va_run(folder / "late", resume=True))
    return folder


def shown_step(app):
    return app.session.model_list.entry(app.session.view_state.view_model).name.split()[-1]


def test_an_opened_run_is_followed_through_a_half_synced_file_to_its_end(app, stages, tmp_path):
    synced = shutil.copytree(stages / "early", tmp_path / "synced")
    panel = app.window.training
    app.session.open_models([str(synced)])
    app.wait(lambda: panel.progress.state.text() == "Step 5 of 12")
    assert "Validation at step 4" in panel.progress.metrics.text() and shown_step(app) == "5"

    RunFolder(synced).last.write_bytes(RunFolder(stages / "late").last.read_bytes()[:100])
    app.wait(lambda: "Trying again" in panel.progress.error.text())
    assert panel.progress.state.text() == "Step 5 of 12"

    shutil.copytree(stages / "late", synced, dirs_exist_ok=True)
    app.wait(lambda: panel.progress.state.text() == "Finished after 12 steps." and shown_step(app) == "12")
    assert not panel.progress.error.text() and "Validation at step 12" in panel.progress.metrics.text()


def test_an_earlier_checkpoint_that_was_opened_stays_on_show(app, stages, tmp_path):
    synced = shutil.copytree(stages / "early", tmp_path / "synced")
    panel = app.window.training
    app.session.open_models([str(RunFolder(synced).at(4))])
    app.wait(lambda: panel.progress.state.text() == "Step 5 of 12")
    shutil.copytree(stages / "late", synced, dirs_exist_ok=True)
    app.wait(lambda: any(entry.name.endswith("step 12") for entry in app.session.model_list.opened.values()))
    assert shown_step(app) == "4"


def test_a_folder_can_be_followed_before_its_run_begins(app, stages, tmp_path):
    panel = app.window.training
    panel.follow_run(tmp_path / "synced")
    app.wait(lambda: "holds no run" in panel.progress.error.text())
    shutil.copytree(stages / "early", tmp_path / "synced")
    app.wait(lambda: shown_step(app) == "5")


def test_a_dropped_run_without_a_checkpoint_is_followed(app, stages, tmp_path):
    synced = shutil.copytree(stages / "early", tmp_path / "synced", ignore=shutil.ignore_patterns("*.safetensors"))
    app.drop(synced)
    app.wait(lambda: "Validation at step 4" in app.window.training.progress.metrics.text())
    assert app.window.training.isVisible() and not app.window.error_label.text()
