import imageio_ffmpeg
import pptx
import pytest

import makers
from viewshift.session_file import read_saved
from viewshift_app.export.film_dialog import FilmDialog
from viewshift_app.export.talk_dialog import TalkDialog


@pytest.fixture
def data(tmp_path):
    for performer, frames in ((1, 6), (2, 9)):
        makers.write_ntu(tmp_path / "data", f"S001C001P00{performer}R001A008", makers.person(frames))
    return tmp_path / "data"


def save(driver, dialog, path, monkeypatch):
    dialog.fields["size"].setText("160x90")
    driver.wait(dialog.save_button.isEnabled)
    monkeypatch.setattr("viewshift_app.export.dialog.ask_where", lambda *_: path)
    driver.click(dialog.save_button)
    driver.settle()
    assert "Saved" in dialog.message.text()
    dialog.reject()


def test_a_film_takes_more_shots_from_the_window_once_they_are_computed(bare, data, tmp_path, monkeypatch):
    bare.enter("agreement", data, view_model="s-trans")
    bare.menu("Film this workspace…")
    dialog = bare.window.findChild(FilmDialog)
    for workspace, clip in (("cameras", 0), ("compare", 1)):
        bare.session.choose(workspace=workspace)
        bare.session.select(bare.session.catalogue.clips[clip])
        dialog.add_button.click()
        bare.settle()
        bare.qtbot.keyClicks(dialog.caption, workspace)
    dialog.shots.setCurrentRow(1)
    dialog.remove_button.click()
    assert dialog.values["captions"] == ("", "compare") and dialog.caption.text() == "compare"

    dialog.fields["slow"].setText("half")
    bare.wait(lambda: dialog.message.text().startswith("slow: "))
    for name, text in (("slow", "2"), ("loops", "2"), ("hold", "0.1")):
        dialog.fields[name].setText(text)
    bare.wait(lambda: dialog.message.text().startswith("62 frames"))  # 2 (11 + 17) + 3 + 3
    save(bare, dialog, tmp_path / "f.mp4", monkeypatch)
    assert imageio_ffmpeg.count_frames_and_secs(tmp_path / "f.mp4")[0] == 62


def test_a_talk_keeps_its_speeds_and_times_and_is_exported(bare, data, tmp_path, monkeypatch):
    talk = bare.window.talk
    for workspace in ("agreement", "compare"):
        bare.enter(workspace, data, view_model="s-trans")
        bare.menu("Bookmark this scene")
        bare.qtbot.keyClicks(talk.caption, workspace)
    bare.choose(talk.speed, "0.25×")
    talk.seconds.setValue(30)
    bare.window.session_io.save(tmp_path / "t.viewshift")
    kept = [(scene.speed, scene.seconds) for scene in read_saved(tmp_path / "t.viewshift").bookmarks]
    assert kept == [(1, None), (0.25, 30)]

    bare.playback.set_speed(2)
    bare.menu("Present from the chosen bookmark")
    assert bare.playback.speed == 0.25
    bare.menu("End the talk")
    assert bare.playback.speed == 2

    talk.export.click()
    bare.settle()
    save(bare, bare.window.findChild(TalkDialog), tmp_path / "t.pptx", monkeypatch)
    slides = pptx.Presentation(tmp_path / "t.pptx").slides
    assert [slide.shapes.title.text for slide in slides] == ["agreement", "compare"]
