import shutil

import numpy as np
from PySide6.QtCore import Qt

import makers
from driver import where
from viewshift.drawing.palette import DARK
from viewshift.session_file import read_saved
from viewshift.workspaces.common_queries import VIEW_PANELS
from viewshift_app import theme
from viewshift_app.state.playback import Playback
from viewshift_app.state.session_io import last_session

Key = Qt.Key


def framed(app, views):
    """The places of the pictures that have the source's frame."""
    return [at for at, view in enumerate(views) if len(where(app.pixels(view)[:2], theme.palette["accent"])) > 200]


def test_the_demo_fills_every_panel(app):
    app.playback.seek(45)
    for camera in app.row("camera"):
        assert min(len(where(app.pixels(camera), DARK[side])) for side in ("left", "right")) > 10
    for picture in (*app.row("true"), *app.row("predicted")):
        middle = app.pixels(picture)[35:-35, 25:-25]
        assert (np.ptp(middle, axis=-1) > 25).sum() > 50
    assert [one.accessibleName() for one in app.workspace.area.headings][1:3] == ["C002 synthetic", "C003 synthetic"]
    for scene in app.spaces():
        assert min(len(where(scene, DARK[side], lit=True)) for side in ("left", "right")) > 200
    for plot in (app.view("angles"), app.view("translation")):
        assert len(where(app.pixels(plot), DARK["lens"])) > 60
    assert "scores of view_model" not in app.cells and "those of N-UCLA" in app.notes
    app.click(app.control("Show scores anyway"), x=0.05)
    app.settle()
    assert len(where(app.pixels(app.view("scores of view_model")), DARK["bar"])) > 200
    assert "trained on N-UCLA" in app.notes and "trained on rendered N-UCLA" in app.notes


def test_the_default_3d_view_has_left_where_the_video_has(bare):
    bare.open("demo", "wave-p1-c2")
    for pixels, lit in ((bare.pixels(bare.row("camera")[1]), False), *((s, True) for s in bare.spaces())):
        left, right = (where(pixels, DARK[side], lit)[:, 1].mean() for side in ("left", "right"))
        assert left < right


def test_orbiting_one_view_turns_both(bare):
    bare.open("demo", "wave-p1-c2")
    before = bare.spaces()
    bare.drag(bare.scenes()[0], -360)
    for pixels in bare.spaces():  # from behind
        left, right = (where(pixels, DARK[side], lit=True)[:, 1].mean() for side in ("left", "right"))
        assert left > right
    bare.press(Key.Key_R)
    assert all(np.array_equal(a, b) for a, b in zip(before, bare.spaces(), strict=True))


def test_play_scrub_and_keys_move_every_panel(app):
    window, playback = app.window, app.playback
    parts = [app.row("camera")[0], app.row("predicted")[2], app.view("after")]
    start = [app.pixels(part) for part in parts]
    app.press(Key.Key_Space)
    app.wait(lambda: playback.frame > 3)
    app.click(window.timeline.play)
    assert not playback.playing
    app.click(window.timeline.slider, x=0.5)
    middle = playback.frame
    assert abs(middle - playback.frames / 2) < 3
    assert all(not np.array_equal(app.pixels(part), first) for part, first in zip(parts, start, strict=True))
    for key, frame in ((Key.Key_Right, middle + 1), (Key.Key_End, playback.frames - 1), (Key.Key_Home, 0)):
        app.press(key)
        assert playback.frame == frame
    assert all(np.array_equal(app.pixels(part), first) for part, first in zip(parts, start, strict=True))
    app.press(Key.Key_BracketLeft)
    app.press(Key.Key_L)
    assert window.timeline.speed.currentText() == "0.5×" and not window.timeline.loop.isChecked()


def test_the_clock_follows_the_wall_and_not_the_ticks(qapp):
    now = [0.0]
    playback = Playback(now=lambda: now[0])
    playback.set_length(60, 30)
    playback.play()
    for seconds, speed, looping, frame in (
        (1.01, 1, True, 30),
        (1, 0.5, True, 45),
        (1, 1, True, 15),
        (9, 1, False, 59),
    ):
        playback.set_speed(speed)
        playback.set_looping(looping)
        now[0] += seconds
        playback.tick()
        assert playback.frame == frame
    assert not playback.playing


def test_clicking_a_camera_makes_it_the_source(app):
    assert framed(app, app.row("camera") + app.row("predicted")) == [0, 3]
    app.playback.seek(20)
    app.click(app.row("camera")[2])
    app.settle()
    assert framed(app, app.row("camera") + app.row("predicted")) == [2, 5]
    assert (app.session.clip.name, app.playback.frame) == ("pick-up-p1-c3", 20)


def test_switching_clips_quickly_ends_on_the_last(app):
    app.click_row(21)
    app.settle()
    parts = (app.workspace,)
    expected = [app.pixels(part) for part in parts]
    for row in (0, 4, 8, 12, 16, 3, 21):
        app.click_row(row)
        app.qtbot.wait(15)
    app.settle()
    assert app.session.clip.name == "two-people-meeting-p1-c1"
    assert all(np.array_equal(app.pixels(part), pixels) for part, pixels in zip(parts, expected, strict=True))


def test_a_fixed_scheme_stands_in_the_after_panel(bare):
    bare.open("demo", "wave-p1-c3")
    widths = []
    for scheme in ("S-trans (fixed)", "S-trans & S-rota (fixed)"):
        bare.choose(bare.model_choice().box, scheme)
        bare.settle()
        left, right = (where(bare.spaces()[1], DARK[side], lit=True)[:, 1].mean() for side in ("left", "right"))
        widths.append(right - left)
    assert widths[1] > abs(widths[0]) + 15 and "a fixed rule" in bare.notes


def test_the_browser_filters(app):
    browser = app.window.browser
    app.choose(browser.filters["action"], "walk")
    app.choose(browser.filters["camera"], "C002")
    assert [browser.clips.clip(at).name for at in range(browser.clips.rowCount())] == [
        f"walk-p{p}-c2" for p in range(1, 5)
    ]
    app.choose(browser.filters["split"], "performers: test")
    app.click_row(0)
    assert app.session.clip.name == "walk-p4-c2" and browser.count.text() == "1 of 96 clips"
    app.qtbot.keyClicks(browser.search, "sit l")
    assert not browser.clips.rowCount() and app.playback.looping


def test_a_bad_file_is_named_and_the_others_open(bare, tmp_path):
    makers.write_ntu(tmp_path, "S001C001P001R001A001", makers.person(30))
    makers.write_ntu(tmp_path, "S001C002P001R001A001", makers.person(12))
    (tmp_path / "S001C003P001R001A001.skeleton").write_text("<b>4</b>")
    bare.open(tmp_path)
    error_label, cameras = bare.window.error_label, bare.row("camera")
    assert error_label.isVisible() and "S001C003P001R001A001.skeleton: line 1" in error_label.text()
    assert [len(camera.picture) for camera in cameras] == [30, 30, 0]
    bright = bare.pixels(cameras[1]).mean()
    cameras[1].show_frame(30)
    assert bare.pixels(cameras[1]).mean() < 0.6 * bright  # ended
    bare.open(tmp_path / "nothing")
    assert "no such file" in error_label.text() and len(bare.session.catalogue) == 3


def test_a_dropped_file_opens_and_a_virtual_camera_can_be_the_source(bare, tmp_path):
    bare.drop(makers.write_ntu(tmp_path, "S001C002P001R001A001", makers.person()))
    bare.playback.play(False)
    assert bare.session.clip.action == "drink water"
    bare.click(bare.row("camera")[0])
    bare.settle()
    assert framed(bare, bare.row("predicted")) == [0]


def test_folders_add_up_and_real_depth_is_used_where_it_is(bare, studio_folder, tmp_path):
    name = "S001C001P001R001A008"
    shutil.copytree(studio_folder / "nturgb+d_depth_masked" / name, tmp_path / "disk1" / name)
    shutil.copytree(studio_folder / "nturgb+d_skeletons", tmp_path / "disk2")
    bare.open(tmp_path / "disk1")
    assert "need a skeleton" in bare.notes
    bare.session.add([str(tmp_path / "disk2")])
    bare.settle()
    assert bare.session.clip.modalities == ("skeleton", "masked depth")
    assert len(bare.row("predicted")[0].picture) == 8 and not bare.panel("predicted 1").rendered
    assert len(bare.panel("error 1")) == 8 and bare.panel("predicted 2").rendered
    bare.choose(bare.control("The depth"), "Rendered depth")
    bare.settle()
    assert all(bare.panel(f"predicted {camera}").rendered for camera in (1, 2, 3))
    bare.window.close()
    assert read_saved(last_session()).paths == (str(tmp_path / "disk1"), str(tmp_path / "disk2"))


def test_the_real_ghost_is_not_drawn_and_two_real_people_are(bare, real_ntu):
    for name, people in (("S001C001P005R002A023", 1), ("S017C003P020R002A050", 2)):
        bare.open(real_ntu, name)
        assert bare.session.results[VIEW_PANELS].after.bodies.faint == (False,) * people
