"""Empty panels give up their room, any panel can fill the window, and no text is cut short on a small screen."""

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtWidgets import QApplication, QMenu, QScrollArea

import makers
import tiny
from clipping import clipped
from stubs import Facer, Halver, JointReader, Scorer
from viewshift.workspaces.registry import WORKSPACES
from viewshift_app.widgets.controls import label
from viewshift_app.widgets.titled import panels_in

SMALL = (1311, 737)  # what the window takes of a screen of 1366x768
FILM = "S001C002P001R001A043"


@pytest.fixture
def data(tmp_path):
    """Two takes of skeletons from one camera, and a clip that has only a video."""
    for action in (1, 2):
        makers.write_ntu(tmp_path / "data", f"S001C001P001R001A00{action}", makers.person(6, seed=action))
    writer = cv2.VideoWriter(
        str(tmp_path / "data" / f"{FILM}_rgb.avi"), cv2.VideoWriter_fourcc(*"MJPG"), 30, (960, 540)
    )
    for frame in range(6):
        writer.write(np.full((540, 960, 3), 40 * frame, np.uint8))
    writer.release()
    return tmp_path / "data"


def shown(app):
    app.qtbot.wait(20)
    return [panel for panel in panels_in(app.window.workspace_stack) if panel.isVisible()]


class Moves(QObject):
    def __init__(self, widgets):
        super().__init__()
        self.count = 0
        for widget in widgets:
            widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        self.count += event.type() in (QEvent.Type.Resize, QEvent.Type.Hide, QEvent.Type.Show)
        return False


def test_a_video_alone_gets_the_whole_workspace_in_the_window_and_in_a_film(bare, data):
    stack = bare.window.workspace_stack
    bare.enter("overview", data, FILM, view_model="s-trans")
    (picture,) = shown(bare)
    assert picture.view.area().width() > 0.7 * stack.width()
    assert "skeleton" in bare.notes and "camera" in bare.notes
    assert [len(cell.panel) for cell in stack.sheet().cells] == [6]

    bare.session.select(bare.session.catalogue["S001C001P001R001A001"])
    bare.settle()
    assert len(shown(bare)) == 9 + 4 and "no classifier" in bare.notes and "scores of view_model" not in bare.cells


@pytest.mark.parametrize("workspace", ["overview", "agreement", "what if", "explanation"])
def test_nothing_moves_while_paging_through_like_clips(bare, data, workspace):
    model = JointReader(3, classes=("drink water", "eat meal"))
    bare.enter(workspace, data, "S001C001P001R001A001", models=[model, Halver()], view_model="s-trans")
    before = shown(bare)
    moves = Moves(panels_in(bare.window.workspace_stack) if workspace != "explanation" else before[:1])
    bare.session.select(bare.session.catalogue["S001C001P001R001A002"])
    bare.settle()
    assert shown(bare) == before and not moves.count


def test_leaving_an_empty_workspace_does_not_stretch_the_window(bare, data):
    bare.enter("what if", data, FILM, view_model="s-trans")
    assert list(bare.cells) == ["message"]
    size = bare.window.size()
    bare.session.select(bare.session.catalogue["S001C001P001R001A001"])
    bare.settle()
    assert len(shown(bare)) > 1 and bare.window.size() == size


def test_a_model_that_empties_its_half_can_still_be_changed(bare, data):
    bare.enter("overview", data, "S001C001P001R001A001", view_model=str(data / "gone.safetensors"))
    assert not bare.scenes() and "gone.safetensors" in bare.notes
    bare.choose(bare.model_choice().box, "S-trans (fixed)")
    bare.settle()
    assert len(bare.scenes()) == 2


def test_every_panel_fills_the_window_and_goes_back(bare, data):
    stack = bare.window.workspace_stack
    bare.enter("overview", data, "S001C001P001R001A001", models=[Facer()], view_model="s-trans")
    for workspace in WORKSPACES:
        bare.session.choose(workspace=workspace.name)
        bare.settle()
        panels = shown(bare)
        sizes = [panel.size() for panel in panels]
        for panel in panels[:: max(len(panels) - 1, 1)]:
            stack.enlarged.borrow(panel)
            assert shown(bare) == [panel] and panel.width() > 0.95 * bare.window.width()
            bare.press(Qt.Key.Key_Escape)
        assert set(shown(bare)) == set(panels) and [panel.size() for panel in panels] == sizes, workspace.name
        assert bare.window.tabs.isVisible()


def test_the_button_the_menu_and_the_key_enlarge_a_picture_which_plays_on_sharply(bare, data):
    stack = bare.window.workspace_stack
    bare.enter("overview", data, FILM, view_model="s-trans")
    (picture,) = shown(bare)
    assert picture.view.picture.frames.shape[2] == 1200  # a lone video fills the window as it is
    QApplication.sendEvent(picture, QEvent(QEvent.Type.Enter))
    stack.panel_actions.enlarge.click()
    bare.settle()
    assert stack.enlarged.panel is picture
    dark = bare.pixels(picture).mean()
    bare.playback.seek(5)
    assert bare.pixels(picture).mean() > dark + 50
    bare.press(Qt.Key.Key_F)
    assert stack.enlarged.panel is None

    bare.qtbot.wait(20)
    place = picture.mapTo(bare.window, QPoint(50, 50))
    bare.window.contextMenuEvent(
        QContextMenuEvent(QContextMenuEvent.Reason.Mouse, place, bare.window.mapToGlobal(place))
    )
    menu = QApplication.activePopupWidget()
    assert isinstance(menu, QMenu)
    menu.actions()[0].trigger()
    menu.close()
    assert stack.enlarged.panel is picture
    bare.session.choose(workspace="cameras")
    assert stack.enlarged.panel is None and bare.window.navigation.isVisible()

    bare.enter("overview", data, "S001C001P001R001A001", view_model="s-trans")
    assert picture.view.picture.frames.shape[2] == 320
    stack.enlarged.borrow(picture)
    bare.settle()
    assert picture.view.picture.frames.shape[2] == 800


def test_the_list_filters_by_people_cameras_and_the_models_answer(bare):
    def listed():
        bare.settle()
        return [browser.clips.clip(at) for at in range(browser.clips.rowCount())]

    browser = bare.window.browser
    bare.enter("agreement", models=[Facer()], view_model="s-trans")
    bare.choose(browser.filters["people"], "Two people")
    bare.choose(browser.filters["cameras"], "Three cameras")
    pairs = listed()
    assert len(pairs) == 12 and {clip.action for clip in pairs} == {"two people meeting"}

    right = [clip for clip in pairs if Facer().predict(clip)["scores"].argmax() == clip.label]
    bare.choose(browser.verdict, "Right only")
    assert listed() == right and 0 < len(right) < 12
    bare.choose(browser.verdict, "Wrong only")
    wrong = listed()
    assert wrong == [clip for clip in pairs if clip not in right]

    bare.qtbot.keyClicks(browser.search, wrong[-1].name)
    assert bare.session.clip is not wrong[-1]
    bare.qtbot.keyClick(browser.search, Qt.Key.Key_Return)
    assert bare.session.clip is wrong[-1]


def test_no_text_is_cut_short_on_a_small_screen(bare, data, tmp_path):
    window = bare.window

    def check(what):
        bare.settle()
        bare.qtbot.wait(30)
        assert not clipped(window) and window.size().toTuple() == SMALL, what
        (area,) = window.training.findChildren(QScrollArea)
        assert not area.isVisible() or area.widget().width() <= area.viewport().width(), what

    window.resize(*SMALL)
    makers.write_ntu(data, "S001C001P002R001A057", makers.pair(6))
    bare.enter("overview", data, "S001C001P001R001A001", models=[Scorer(), Halver()], view_model="s-trans")
    bare.choose(window.browser.order, "Lowest confidence")
    for workspace in WORKSPACES:
        bare.session.choose(workspace=workspace.name)
        check(workspace.name)
    table = window.browser.table
    for text in (window.browser.clips.clip(at).action for at in range(4)):
        assert table.fontMetrics().horizontalAdvance(text) < table.columnWidth(0) - 16

    panel = window.training
    window.tabs.setCurrentWidget(panel)
    check("idle")
    panel.form.data.setText("demo")
    panel.form.out.setText(str(tmp_path / "run"))
    panel.form.changes.setText(" ".join([*tiny.VA, "steps=5000", "checks=1000"]))
    bare.session.choose(workspace="agreement")
    bare.click(panel.start)
    bare.wait(panel.progress.metrics.text)
    panel.stop.click()
    check("training")
    bare.wait(panel.start.isEnabled)
    panel.follow_run(tmp_path / "run")
    bare.wait(panel.progress.metrics.text)
    check("following")

    window.workspace_stack.parentWidget().layout().addWidget(narrow := label("a label that cannot fit"))
    narrow.setFixedWidth(40)
    bare.qtbot.wait(30)
    assert clipped(window) == [narrow.text()]
