"""Saved sessions, talks, and pictures of panels."""

import json
import os
import shutil
import sys
from urllib.parse import quote

import numpy as np
import pypdf
import pytest
from PIL import Image
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QContextMenuEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QDialog, QMenu, QPlainTextEdit

import makers
import tiny
import viewshift
from viewshift.export.recipe import read_recipe
from viewshift.models.bundled import bundled_weights
from viewshift.session_file import SavedScene, SessionFile, read_saved, write_saved
from viewshift.training.loop import train
from viewshift.training.run_folder import RunFolder
from viewshift.workspaces.cameras import CAMERA_ROOM
from viewshift.workspaces.common_queries import VIEW_PANELS
from viewshift.workspaces.view_state import ViewState
from viewshift_app import theme
from viewshift_app.export import snapshots
from viewshift_app.export.film_dialog import FilmDialog
from viewshift_app.state.session_io import last_session

Key = Qt.Key


@pytest.fixture
def data(tmp_path):
    for camera in (1, 2):
        makers.write_ntu(tmp_path / "data", f"S001C00{camera}P001R001A001", makers.person(12, x=camera / 5))
    return tmp_path / "data"


def test_a_session_comes_back_whole_and_asks_where_its_data_went(bare, data, tmp_path, monkeypatch):
    train(tiny.va_run(tmp_path / "talk/run"))
    bare.enter("what if", data, "S001C002P001R001A001", [str(tmp_path / "talk/run")], frame=7, turn=35)
    bare.drag(bare.scenes()[1], 50, 20)
    bare.menu("Light or dark")
    bare.menu("Bookmark this scene")
    before = bare.spaces()
    bare.window.session_io.save(tmp_path / "talk/my.viewshift")

    bare.menu("Light or dark")
    bare.enter("cameras")
    bare.session.set_bookmarks([])
    shutil.move(tmp_path / "talk", tmp_path / "copied")
    shutil.move(data, tmp_path / "elsewhere")
    asked = []
    monkeypatch.setattr(
        bare.window.session_io, "ask_for_data", lambda q: asked.append(q) or str(tmp_path / "elsewhere")
    )
    bare.drop(tmp_path / "copied/my.viewshift")
    assert len(asked) == 1 and str(data) in asked[0] and not bare.window.error_label.isVisible()
    assert (bare.session.clip.name, bare.playback.frame, theme.name) == ("S001C002P001R001A001", 7, "light")
    assert bare.session.bookmarks[0].paths == (str(tmp_path / "elsewhere"),) and "Model: run," in bare.notes
    assert all(np.array_equal(a, b) for a, b in zip(before, bare.spaces(), strict=True))

    bare.window.session_io.save(tmp_path / "copied/my.viewshift")
    shutil.rmtree(tmp_path / "copied/run")
    bare.drop(tmp_path / "copied/my.viewshift")
    assert "cannot be opened any more" in bare.window.error_label.text() and "nucla-va" in bare.notes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 4}', "newer viewshift"),
        ('{"version": 1, "frame', "not a whole viewshift session"),
        ("[]", "not a whole viewshift session"),
        ('{"version": 1, "choices": {"turn": 999}}', "choices.turn"),
        ('{"version": 1, "eye": {"field": 0}}', "a field of 1 to 170"),
    ],
)
def test_a_bad_session_is_named(tmp_path, text, cause):
    (path := tmp_path / "bad.viewshift").write_text(text)
    with pytest.raises(viewshift.UserError, match=f"bad.viewshift: .*{cause}"):
        read_saved(path)


def test_what_the_first_release_remembered_still_opens(bare, data):
    last_session().parent.mkdir(parents=True)
    last_session().write_text(json.dumps({"version": 1, "paths": [str(data)], "clip": "S001C002P001R001A001"}))
    bare.window.session_io.recall(scene_too=True)
    bare.settle()
    assert bare.session.clip.name == "S001C002P001R001A001"


def test_a_talk_is_ordered_prepared_stepped_and_left(bare, data, monkeypatch):
    talk, window, session = bare.window.talk, bare.window, bare.session
    for workspace, path, caption in (("agreement", data, "<b>second</b>"), ("cameras", "demo", "first")):
        bare.enter(workspace, path, frame=3)
        bare.menu("Bookmark this scene")
        bare.qtbot.keyClicks(talk.caption, caption)
    bare.click(talk.up)
    bare.enter("what if", data, frame=5)
    bare.menu("Present")
    assert window.isFullScreen() and window.caption.text() == "first" and not window.tabs.isVisible()
    assert window.caption.fontInfo().pixelSize() > 2 * window.fontInfo().pixelSize()

    with monkeypatch.context() as patch:
        patch.setattr(session.jobs, "start", lambda lane, *_: pytest.fail(f"{lane} was not made beforehand"))
        for key, caption, clip in (
            (Key.Key_PageDown, "<b>second</b>", "S001C001P001R001A001"),
            (Key.Key_Right, "<b>second</b>", "S001C001P001R001A001"),
            (Key.Key_Left, "first", "pick-up-p1-c1"),
        ):
            bare.press(key)
            view = bare.scenes()[0]
            assert (window.caption.text(), session.clip.name, view.frame) == (caption, clip, 3) and len(view.scene)
        eye = view.orbit_camera
        bare.drag(view, 40)
        assert view.orbit_camera.azimuth == pytest.approx(eye.azimuth + 20)
    bare.press(Key.Key_Escape)
    bare.settle()
    assert not window.isFullScreen() and window.tabs.isVisible()
    assert (session.view_state.workspace, session.catalogue.paths, bare.playback.frame) == ("what if", (str(data),), 5)


def test_the_tour_takes_about_a_minute_and_fills_every_scene(bare, data):
    bare.enter("cameras", data)
    bare.menu("Take the tour")
    presenter = bare.window.presenter
    assert 50 <= sum(scene.seconds for scene in presenter.scenes) <= 75
    for place in range(len(presenter.scenes)):
        presenter.go(place)
        assert all(bare.session.workspace.models(bare.session.results)) and bare.playback.frames > 30
        assert presenter._timer.isActive()
        if enlarged := presenter.scenes[place].enlarged:
            assert list(bare.cells) == [enlarged]
    bare.drag(bare.scenes()[0], 30)
    assert not presenter._timer.isActive()
    presenter._move_on()
    assert bare.session.catalogue.paths == (str(data),) and not bare.session.bookmarks
    assert not bare.session.model_list.opened


def test_a_bookmark_whose_data_is_gone_is_named_before_the_talk(bare, tmp_path):
    bare.enter("cameras")
    bare.session.set_bookmarks([SavedScene(paths=(str(tmp_path / "gone"),))])
    bare.menu("Present")
    assert "Bookmark 1" in bare.window.error_label.text() and not bare.window.isFullScreen()
    assert SessionFile(bookmarks=bare.session.bookmarks).missing_data() == [str(tmp_path / "gone")]
    bare.session.set_bookmarks([SavedScene(choices=ViewState(view_model=str(tmp_path / "lost")))])
    bare.menu("Present")
    assert "lost: no such file" in bare.window.error_label.text() and not bare.window.isFullScreen()


def test_a_panel_is_copied_and_saved_as_it_is_seen_with_its_credit(bare, tmp_path):
    bare.enter("agreement", frame=40)
    credit = bare.window.workspace_stack.credit(view := bare.cells["after"])
    assert "pick-up-p1-c1, demo motions (rendered). Model: nucla-va, trained on N-UCLA;" in credit
    middle = view.rect().center()
    QApplication.sendEvent(view, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, middle, view.mapToGlobal(middle)))
    (menu,) = (menu for menu in bare.window.findChildren(QMenu) if menu.isVisible())
    next(action for action in menu.actions() if action.text() == "Copy this panel").trigger()
    menu.close()
    image, seen = QApplication.clipboard().image(), bare.pixels(view)
    copied = np.array(image.constBits()).reshape(image.height(), -1, 4)[: 2 * len(seen) : 2, ::2, 2::-1]
    assert copied.shape == seen.shape and np.abs(copied - seen).mean() < 2 < seen.std()
    QApplication.clipboard().clear()

    for panel, title in ((view, "After: as the virtual"), (bare.cells["spread"], "Spread, cm")):
        for suffix in ("pdf", "svg"):
            snapshots.save(panel, credit, tmp_path / f"panel.{suffix}")
        page, svg = pypdf.PdfReader(tmp_path / "panel.pdf").pages[0], (tmp_path / "panel.svg").read_text()
        for text in (" ".join(page.extract_text().split()), svg):
            assert title in text and "(rendered)" in text
        assert not page.images and "<image" not in svg


def test_a_picture_of_a_narrow_panel_has_room_for_the_clips_name(app):
    panel, name = app.cells["true 1"], "S001C001P001R001A001" * 2
    width = snapshots.picture(panel, f"{name} and more").deviceIndependentSize().width()
    assert width > panel.fontMetrics().horizontalAdvance(name) > panel.width()


def test_a_saved_panel_brings_the_key_that_it_shares(bare, tmp_path, monkeypatch):
    actions = bare.window.export_actions
    monkeypatch.setattr(actions, "ask_where", lambda *_: tmp_path / "panel.svg")

    def saved(panel):
        actions.save(panel)
        return (tmp_path / "panel.svg").read_text()

    assert ">C002<" in saved(bare.enter("agreement").group)
    bare.enter("flow error")
    parts = bare.cells["parts"]
    assert saved(parts).count(">left leg<") == 1 and "mm per frame" in saved(bare.cells["error"])
    bare.window.workspace_stack.enlarged.borrow(parts)
    assert saved(parts).count(">left leg<") == 1


def test_a_figure_brings_its_scene_back(bare, data, tmp_path):
    viewshift.figure("strip", data, tmp_path / "figure.pdf", clip="S001C002P001R001A001", frames=[4, 9])
    bare.enter("cameras")
    bare.window.session_io.ask_for_data = lambda question: str(data)
    bare.drop(tmp_path / "figure.pdf")
    assert (bare.session.clip.name, bare.playback.frame) == ("S001C002P001R001A001", 3)
    assert bare.session.view_state.view_model == "nucla-va" and not bare.window.error_label.isVisible()

    train(tiny.va_run(run := tmp_path / "run"))
    early = RunFolder(run).checkpoints()[4]
    viewshift.figure("strip", data, tmp_path / "early.svg", model=early)
    bare.drop(tmp_path / "early.svg")
    assert "not the figure's model" in bare.window.error_label.text()
    bare.drop(run)
    bare.drop(tmp_path / "early.svg")
    assert bare.session.view_state.view_model == str(early) and not bare.window.error_label.isVisible()
    bare.window.files.open([str(tmp_path / "figure.pdf"), str(run)])
    bare.settle()
    assert bare.session.results[VIEW_PANELS].model.startswith("run, trained")


def test_two_windows_keep_each_others_bookmarks(bare):
    bare.window.session_io.recall(scene_too=False)
    bare.enter("cameras")
    write_saved(last_session(), SessionFile(bookmarks=[SavedScene(caption="theirs")]))
    for ours in ([], ["ours"]):
        bare.session.set_bookmarks([SavedScene(caption=caption) for caption in ours])
        bare.window.session_io.remember()
        assert [scene.caption for scene in read_saved(last_session()).bookmarks] == [*ours, "theirs"]


def test_a_session_that_did_not_open_is_not_saved_over(bare, tmp_path):
    write_saved(path := tmp_path / "my.viewshift", SessionFile(paths=(str(tmp_path / "gone"),)))
    bare.window.session_io.ask_for_data = lambda question: None
    bare.drop(path)
    assert bare.window.session_io.path is None and "no such file" in bare.window.error_label.text()


def test_bookmarks_are_stored_as_they_change_and_a_failure_is_told(bare, data, monkeypatch):
    def stored():
        return [scene.caption for scene in read_saved(last_session()).bookmarks]

    monkeypatch.chdir(data.parent)
    bare.enter("cameras", "data")  # a relative path is not stored as it is held
    talk = bare.window.talk
    for caption in ("one", "two"):
        bare.menu("Bookmark this scene")
        bare.qtbot.keyClicks(talk.caption, caption)
    assert stored() == ["one", "two"]
    bare.click(talk.remove)
    assert stored() == ["one"] and not bare.window.unkept.isVisible()

    shutil.rmtree(folder := last_session().parent)
    folder.write_text("a file in the folder's place")
    bare.menu("Bookmark this scene")
    assert bare.window.unkept.isVisible() and "cannot be written" in bare.window.unkept.text()
    folder.unlink()
    bare.qtbot.keyClicks(talk.caption, "3")
    assert stored() == ["one", "3"] and not bare.window.unkept.isVisible()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_names_that_are_not_utf8_are_dropped_on_saved_drawn_and_quit_with(bare, tmp_path):
    folder, name = tmp_path / os.fsdecode(b"caf\xe9 100%"), "walk"
    makers.write_own(folder / f"{name}.npz", makers.person(12))
    content = QMimeData()
    content.setUrls([QUrl.fromEncoded(f"file://{quote(os.fsencode(folder))}".encode())])
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    bare.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, content, *keys))
    bare.settle()
    bare.window.tabs.setCurrentWidget(bare.window.training)
    assert bare.session.clip.name == name and bare.window.training.form.run().data == (str(folder),)

    results = tmp_path / os.fsdecode(b"r\xe9sultats")
    viewshift.load_model("nucla-va").predict(bare.session.clip).save(results / f"{name}.npz")
    viewshift.figure("strip", folder, tmp_path / "figure.pdf", model=results, rows=["model"], frames=[1])
    assert read_recipe(tmp_path / "figure.pdf").models[0].name == results.name
    viewshift.video(folder, tmp_path / "film.mp4", layout="before-after", model=results, size=(160, 90))
    bare.session.open_models([str(results)])
    bare.settle()
    for text in ("nucla-va", "r\N{REPLACEMENT CHARACTER}sultats"):
        bare.choose(bare.model_choice().box, text)
    assert bare.session.view_state.view_model == str(results)
    bare.menu("Bookmark this scene")
    with bare.qtbot.waitSignal(bare.window.closed):
        bare.window.menus.actions["Quit"].trigger()
    last = read_saved(last_session())
    assert (last.paths, last.clip, last.bookmarks[0].paths) == ((str(folder),), name, (str(folder),))


def test_a_session_and_a_figure_open_after_a_bundled_model_is_retrained_and_say_so(bare, data, tmp_path):
    path, error_label = tmp_path / "my.viewshift", bare.window.error_label
    for retrained, told in (("nucla-va", False), ("sbu-va", True)):
        choices = ViewState(workspace="cameras", view_model="sbu-va")
        write_saved(
            path, SessionFile(paths=(str(data),), choices=choices, weights=bundled_weights() | {retrained: "0" * 12})
        )
        bare.drop(path)
        assert error_label.isVisible() == told and bare.session.results[CAMERA_ROOM].model.startswith("sbu-va")
    assert "Retrained since this session was saved: sbu-va" in error_label.text()

    (used,) = viewshift.figure("strip", data, figure := tmp_path / "a.svg", rows=["model"], frames=[1]).models
    figure.write_text(figure.read_text().replace(used.hash, "0" * 12))
    (data / "S001C002P001R001A001.skeleton").write_text("cut short")
    bare.drop(figure)
    assert "S001C002P001R001A001.skeleton" in error_label.text()
    assert bare.session.view_state.view_model == "nucla-va"
    assert "Retrained since this figure was saved: nucla-va" in error_label.text()


def test_a_session_of_format_1_is_taken_to_have_the_weights_of_its_release(tmp_path, monkeypatch):
    (path := tmp_path / "old.viewshift").write_text('{"version": 1, "bookmarks": [{"caption": "kept"}]}')
    today = {"nucla-va": "c22abb0dea3b", "studio-depth": "0" * 12}
    monkeypatch.setattr("viewshift.session_file.bundled_weights", lambda: today)
    assert read_saved(path).retrained() == ["studio-depth"] and read_saved(path).bookmarks[0].caption == "kept"


def test_a_session_of_format_1_keeps_the_flow_model_that_was_its_default(tmp_path):
    scenes = '"bookmarks": [{"choices": {"workspace": "flow error"}}, {"choices": {"flow_model": "s-trans"}}]'
    for version, default in ((1, "studio-depth"), (2, "studio-parts")):
        (path := tmp_path / "old.viewshift").write_text(f'{{"version": {version}, {scenes}}}')
        saved = read_saved(path)
        assert [scene.choices.flow_model for scene in (saved, *saved.bookmarks)] == [default, default, "s-trans"]
        assert saved.choices.other_flow_model == "studio-depth"


def test_copies_saved_panels_talks_and_films_follow_one_setting_for_faces(bare, data, tmp_path):
    (frames := data / "S001C001P001R001A001_rgb").mkdir()
    noise = np.random.default_rng(0).integers(0, 2, (270, 480), np.uint8) * 255
    for frame in range(12):
        Image.fromarray(noise).convert("RGB").save(frames / f"{frame + 1}.png")
    bare.enter("overview", data, view_model="s-trans", flow_model="s-trans")
    view, actions = bare.row("camera")[0], bare.window.export_actions
    actions.ask_where = lambda *_: tmp_path / "panel.png"
    bare.menu("Bookmark this scene")

    def sharp(pixels, zoom=1):
        """Of a patch beside the person."""
        area = view.area()
        x, y = (round(zoom * at) for at in (area.left() + 8, area.center().y()))
        return pixels[y : y + 14 * zoom, x : x + 14 * zoom, 0].std() > 30

    for hidden in (True, False):
        actions.copy(view)
        image = QApplication.clipboard().image()
        assert sharp(np.array(image.constBits()).reshape(image.height(), -1, 4), 2) != hidden
        QApplication.clipboard().clear()
        actions.save(view)
        assert sharp(np.array(Image.open(tmp_path / "panel.png")), 2) != hidden
        assert sharp(bare.pixels(view))  # the user's own screen
        bare.menu("Present")
        assert sharp(bare.pixels(view)) != hidden
        bare.menu("End the talk")
        dialog = FilmDialog(bare.session, bare.window.workspace_stack.sheet(), bare.window)
        assert dialog.values["hide_faces"] == hidden
        dialog.fields["hide_faces"].click()
        assert bare.window.menus.actions["Hide faces in exports and talks"].isChecked() != hidden
        dialog.reject()


def test_all_that_is_left_out_of_the_data_stays_counted_and_is_named(bare, data):
    for name in "abc":
        cut = makers.write_own(data / f"{name}.npz", makers.person(6))
        cut.write_bytes(cut.read_bytes()[:200])
    (data / "S001C003P001R001A001.skeleton").write_text("6\n1\n")
    scene = bare.enter("agreement", data, view_model="s-trans")
    assert "C003 is left out" in bare.notes and "C003 is left out" in bare.window.workspace_stack.credit(scene.group)
    bare.click_row(1)
    button = bare.window.browser.left_out
    assert button.isVisible() and "(3)" in button.text()
    bare.click(button)
    named = bare.window.findChild(QDialog).findChild(QPlainTextEdit).toPlainText()
    assert all(f"{name}.npz" in named for name in "abc")
