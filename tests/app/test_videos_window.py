"""Plain videos and Record in the window. A video file stands in for the webcam."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

import viewshift
from painted_videos import SIZE, write_painted
from viewshift import cache
from viewshift.data import recorder
from viewshift.data.formats import video
from viewshift.pose import weights
from viewshift.session_file import SavedScene
from viewshift.workspaces.view_state import ViewState
from viewshift_app.widgets.record_dialog import RecordDialog


@pytest.fixture
def camera(tmp_path, monkeypatch, fake_tracker):
    monkeypatch.setenv(recorder.VARIABLE, str(write_painted(tmp_path / "camera.avi", 30)))
    monkeypatch.setattr(recorder, "COUNTDOWN", 0.1)
    monkeypatch.setattr(weights, "can_be_fetched", lambda: False)
    return fake_tracker


def open_record(bare):
    bare.window.menus.actions["Record from the webcam…"].trigger()
    dialog = bare.window.findChildren(RecordDialog)[-1]
    bare.wait(dialog.start.isEnabled)
    return dialog


def record(bare):
    dialog = open_record(bare)
    assert dialog.view.picture.bodies
    dialog.seconds.setItemData(0, 0.4)
    bare.qtbot.keyClick(dialog, Qt.Key.Key_Return)
    bare.settle()


def test_a_dropped_video_is_estimated_off_the_gui_thread_and_can_be_mirrored_and_cut(
    bare, tmp_path, fake_tracker, monkeypatch
):
    threads = set()
    track = video.Tracker()
    monkeypatch.setattr(video, "Tracker", lambda: threads.add(threading.current_thread()) or track)
    bare.enter("agreement")
    bare.drop(write_painted(tmp_path / "walk.avi", 12))
    assert len(fake_tracker) == bare.playback.frames == 12 and threading.main_thread() not in threads
    assert bare.window.title.tag.text() == "estimated"
    controls = bare.window.videos.options
    assert controls.isVisible()
    controls.mirrored.click()
    bare.settle()
    assert bare.session.clip.source.is_mirrored and len(fake_tracker) == 12
    for typed, frames in (("0.1-0.3", 6), ("", 12)):
        controls.seconds.setText(typed)
        controls.seconds.returnPressed.emit()
        bare.settle()
        assert bare.playback.frames == frames


def test_a_recording_opens_and_leaves_nothing_on_disk_unless_it_is_saved(bare, camera, tmp_path, monkeypatch):
    bare.enter("agreement")
    record(bare)
    clip = bare.session.clip
    assert clip.name == "recording-1" and bare.playback.frames == 12 and bare.window.videos.save.isVisible()
    for workspace in ("data set", "robustness"):
        bare.session.choose(workspace=workspace)
        bare.settle()
    assert not any(cache.sizes().values())
    monkeypatch.setattr("viewshift_app.export.recording.ask_where", lambda *_: tmp_path / "me.mp4")
    bare.menu("Save the recording…")
    saved = viewshift.open(tmp_path / "me.mp4").clips[0].source
    pairs = zip(saved.pictures(), clip.source.pictures(), strict=True)
    assert saved.size() == SIZE and all(np.allclose(a.mean((0, 1)), b.mean((0, 1)), atol=6) for (_, a), (_, b) in pairs)


def test_the_camera_is_on_only_while_the_dialog_is_open(bare, monkeypatch, fake_tracker):
    class Webcam:
        is_on = False

        def __init__(self, number):
            Webcam.is_on = number == 0

        def read(self):
            return True, np.zeros((*SIZE[::-1], 3), np.uint8)

        def release(self):
            Webcam.is_on = False

    monkeypatch.delenv(recorder.VARIABLE, raising=False)
    monkeypatch.setattr(weights, "can_be_fetched", lambda: False)
    monkeypatch.setattr("cv2.VideoCapture", Webcam)
    bare.enter("agreement")
    assert not Webcam.is_on
    dialog = open_record(bare)
    assert Webcam.is_on and dialog.hint.text() == "Nobody is in view."
    dialog.reject()
    bare.settle()
    assert not Webcam.is_on and bare.session.clip.dataset.is_demo
    with monkeypatch.context() as broken:
        broken.setattr(Webcam, "read", lambda self: (False, None))
        bare.menu("Record from the webcam…")
    dialog = bare.window.findChildren(RecordDialog)[-1]
    assert "gives no picture" in dialog.view.picture.message and not Webcam.is_on
    dialog.reject()
    open_record(bare)
    bare.window.close()
    bare.wait(lambda: not Webcam.is_on)


def test_record_works_in_a_talk_with_faces_hidden_and_the_talk_goes_on(bare, camera):
    bare.enter("agreement")
    bare.window.presenter.present([SavedScene(choices=ViewState(workspace="agreement"))] * 2)
    bare.settle()
    dialog = open_record(bare)
    assert dialog.view.hide_faces
    dialog.reject()
    record(bare)
    assert bare.window.presenter.scenes and "recording-1, own videos (estimated joints)" in bare.window.place.text()
    bare.window.presenter.step(1)
    assert bare.session.clip.dataset.is_demo and bare.window.videos.recording


@pytest.mark.parametrize("answer", ["Cancel", "Download"])
def test_the_window_asks_before_it_downloads(bare, makers_site, fake_tracker, tmp_path, monkeypatch, answer):
    track = video.Tracker()
    monkeypatch.setattr(video, "Tracker", lambda: weights.paths() and track)
    bare.enter("agreement")
    bare.drop(write_painted(tmp_path / "walk.avi", 6))
    assert not makers_site.asked
    next(one for one in bare.window.findChild(QMessageBox).buttons() if answer in one.text()).click()
    bare.settle()
    assert (len(makers_site.asked), len(fake_tracker)) == ((2, 6) if answer == "Download" else (0, 0))
