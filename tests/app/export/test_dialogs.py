import imageio_ffmpeg
import pytest
from PySide6.QtGui import QGuiApplication

import makers
import viewshift
from figure_reading import rows_in
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.export.recipe import read_recipe
from viewshift.export.video.layouts import film_sheet
from viewshift.export.video.settings import FilmSettings
from viewshift.panels import builders
from viewshift.workspaces.overview import BEFORE_AFTER
from viewshift_app.export.figure_dialog import FigureDialog
from viewshift_app.export.film_dialog import FilmDialog
from viewshift_app.state.model_list import ModelEntry


@pytest.fixture
def save(app, monkeypatch):
    def press(dialog, path):
        app.wait(dialog.save_button.isEnabled)
        monkeypatch.setattr("viewshift_app.export.dialog.ask_where", lambda *_: path)
        app.click(dialog.save_button)

    return press


def test_a_figure_follows_its_form_and_comes_back_from_its_file(app, save, tmp_path):
    makers.write_ntu(tmp_path / "data", name := "S001C001P001R001A008", makers.person(8))
    app.open(tmp_path / "data")
    dialog = FigureDialog(app.session, app.window, OrbitCamera(40, 20))
    dialog.show()
    app.wait(dialog.save_button.isEnabled)
    first = dialog.preview.image
    app.choose(dialog.kind, "Strip: frames over time")
    dialog.fields["frames"].setText("99")
    app.wait(lambda: "has 8 frames" in dialog.message.text())
    assert dialog.preview.stale and not dialog.save_button.isEnabled()

    dialog.fields["frames"].setText("2")
    app.playback.seek(4)
    dialog.add_frame.click()
    dialog.rows.boxes["picture"].click()
    app.qtbot.keyClicks(dialog.fields["labels"], "$a | <b>")
    app.session.choose(view_model="sbu-va")
    save(dialog, path := tmp_path / "f.pdf")
    app.wait(lambda: "Saved" in dialog.message.text())
    recipe = read_recipe(path)
    assert (recipe.kind, recipe.clips, recipe.frames, recipe.models[0].name) == ("strip", (name,), ((2, 5),), "sbu-va")
    assert (recipe.eye.azimuth, recipe.eye.elevation, recipe.settings.labels) == (40, 20, ("$a", "<b>"))
    assert recipe.settings.rows == ("original", "f-trans+f-rota", "model")
    assert dialog.preview.image != first

    again = FigureDialog(app.session, app.window, None, recipe)
    app.wait(lambda: again.figure)
    assert again.figure.recipe == recipe and again.preview.image == dialog.preview.image


def test_a_film_shows_progress_can_be_cancelled_and_is_written(app, save, tmp_path):
    sheet = film_sheet(BEFORE_AFTER, app.session.catalogue, app.session.clip, {"view_model": "s-trans"}, FilmSettings())
    dialog = FilmDialog(app.session, sheet, app.window)
    dialog.show()
    save(dialog, path := tmp_path / "f.mp4")
    app.wait(lambda: dialog.bar.value() > 0)
    app.click(dialog.cancel_button)
    app.settle()
    assert not list(tmp_path.iterdir())

    dialog.fields["size"].setText("161 x 90")
    save(dialog, path)
    app.wait(lambda: "162x90" in dialog.message.text())
    assert imageio_ffmpeg.count_frames_and_secs(path)[0] == len(sheet)


def test_a_figure_from_compare_keeps_both_models_and_plots_save_their_numbers(app, save, tmp_path):
    for camera in (1, 2):
        makers.write_ntu(tmp_path / "data", f"S001C00{camera}P001R001A008", makers.person(6, x=camera / 5))
    app.open(tmp_path / "data")
    app.session.choose(workspace="compare", view_model="raw", other_view_model="f-trans")
    dialog = FigureDialog(app.session, app.window)
    dialog.rows.boxes["picture"].click()
    dialog.show()
    app.wait(dialog.save_button.isEnabled)
    assert [model.name for model in dialog.figure.recipe.models] == ["Raw", "F-trans"]

    app.choose(dialog.kind, "Plot: spread over time")
    dialog.models.fill_menu()
    next(action for action in dialog.models.menu.actions() if action.text() == "S-trans (fixed)").trigger()
    dialog.fields["note"].click()
    save(dialog, path := tmp_path / "f.csv")
    app.wait(lambda: "Saved" in dialog.message.text())
    assert {"Raw", "F-trans", "S-trans"} <= {row["model"] for row in rows_in(path)}
    assert not dialog.fields["frames"].isVisible()
    dialog.copy_caption.click()
    assert QGuiApplication.clipboard().text().startswith("Spread is the distance")

    again = FigureDialog(app.session, app.window, None, dialog.figure.recipe)
    app.wait(lambda: again.figure)
    assert again.figure.recipe == dialog.figure.recipe
    app.choose(dialog.kind, "Plot: training curves")
    app.wait(lambda: "No run is chosen" in dialog.message.text())


def test_a_dropped_plot_opens_its_workspace_and_training_curves_say_what_to_do(bare, tmp_path):
    for camera in (1, 2):
        makers.write_ntu(tmp_path / "data", f"S001C00{camera}P001R001A008", makers.person(6, x=camera / 5))
    viewshift.figure("spread", tmp_path / "data", tmp_path / "spread.pdf", model="raw")
    (tmp_path / "metrics.jsonl").write_text('{"step": 1, "loss": 2.0}\n')
    viewshift.figure("training", tmp_path, tmp_path / "training.pdf")
    bare.enter("agreement", tmp_path / "data", view_model="raw")
    errors = []
    bare.session.error.connect(errors.append)
    bare.drop(tmp_path / "training.pdf")
    assert "Open their runs" in errors[-1]
    bare.drop(tmp_path / "spread.pdf")
    assert bare.session.view_state.workspace == "agreement" and bare.window.findChild(FigureDialog)


def test_a_new_title_runs_no_model_again_and_a_third_model_is_found_by_its_own_name(bare, tmp_path, monkeypatch):
    makers.write_ntu(data := tmp_path / "data", "S001C001P001R001A008", makers.person(6))
    models = ["raw", "s-trans", "nucla-va@f-trans"]
    recipe = viewshift.figure("strip", data, tmp_path / "f.svg", model=models, rows=["model"], frames=[1])
    bare.enter("compare", data, view_model="raw", other_view_model="s-trans")
    bare.session.model_list.add(ModelEntry.of(models[2]))
    runs = []
    input_views = builders.input_views
    monkeypatch.setattr(builders, "input_views", lambda *given: runs.append(given) or input_views(*given))
    dialog = FigureDialog(bare.session, bare.window, None, recipe)
    bare.wait(dialog.save_button.isEnabled)
    assert dialog.figure.recipe.models == recipe.models and runs
    runs.clear()
    for title in ("One", "Two"):
        dialog.fields["title"].setText(title)
        bare.wait(dialog.save_button.isEnabled)
        assert dialog.figure.recipe.settings.title == title and not runs
