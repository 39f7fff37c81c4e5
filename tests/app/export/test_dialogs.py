import imageio_ffmpeg
import pytest

import makers
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.export.figure.recipe import read_recipe
from viewshift.export.video.layouts import film_sheet
from viewshift.export.video.settings import FilmSettings
from viewshift.workspaces.overview import BEFORE_AFTER
from viewshift_app.export.figure_dialog import FigureDialog
from viewshift_app.export.film_dialog import FilmDialog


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
    dialog.rows["picture"].click()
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
