"""The data fills the window, little is written in it, and nothing is said twice or to the wrong viewer."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QComboBox

import makers
from stubs import Halver, Scorer
from viewshift.panels.contents import GLITCH, Picture
from viewshift.workspaces.common_queries import VIEW_PANELS
from viewshift.workspaces.registry import WORKSPACES
from viewshift_app.canvas.layered import Layered
from viewshift_app.canvas.picture import PictureView
from viewshift_app.export import snapshots
from viewshift_app.workspaces.control_views import OptionsView


@pytest.fixture
def data(tmp_path):
    for camera in (1, 2):
        makers.write_ntu(tmp_path / "data", f"S001C00{camera}P001R001A001", makers.person(6, seed=camera))
    return tmp_path / "data"


def painted_text(widget):
    """All that is written in a widget, by labels, controls and panels alike."""
    texts = ElementTree.fromstring(snapshots._svg(widget, "", snapshots.NO_KEY)).findall(".//{*}text")
    return " ".join(text.text or "" for text in texts)


def words(window):
    """The words outside the list of clips. Numbers and symbols of one letter, such as an axis's, are none."""
    text = f"{painted_text(window.tabs.tabBar())} {painted_text(window.workspace_stack.parentWidget())}"
    return [word for word in text.split() if len(word) > 1 and re.search(r"[^\W\d]", word)]


def share_of_data(app):
    """The part of the window that pictures, scenes and plots take, without their titles, keys and margins."""
    views = [cell.view for cell in app.cells.values() if isinstance(cell.view, PictureView | Layered)]
    areas = [view.area() if isinstance(view, PictureView) else view.rect() for view in views]
    return sum(area.width() * area.height() for area in areas) / (app.window.width() * app.window.height())


def test_the_first_screen_is_data_with_few_words(app):
    app.window.resize(1600, 900)
    app.qtbot.wait(50)
    written = words(app.window)
    print(f"{len(written)} words, {share_of_data(app):.1%} data")
    assert {"Predicted", "Learned", "Viewpoint", "nucla-va", "C002", "Rotation,", "frame", "away"} <= set(written)
    assert len(written) <= 60, written
    assert share_of_data(app) >= 0.65
    assert written.count("synthetic") == 3 + 1 and "rendered" not in written  # each column, and the clip's title
    assert "trained on N-UCLA" in " ".join(written) and not app.model_choice("flow_model").caution.isVisible()
    assert "trained on N-UCLA" in app.model_choice().box.toolTip()
    assert "trained on rendered" in app.model_choice("flow_model").box.toolTip()

    app.click(app.workspace.notes_button)
    app.qtbot.wait(50)
    assert len(words(app.window)) > 60 and share_of_data(app) < 0.65

    stack = app.window.workspace_stack
    of_flow, of_scene = (stack.credit(app.cells[name]) for name in ("predicted 2", "after"))
    assert "Predicted flow, C002, synthetic" in of_flow and "studio-parts" in of_flow and "nucla-va" not in of_flow
    assert "nucla-va" in of_scene and "flow" not in of_scene


def test_a_tag_names_other_training_data_and_long_remarks_are_written_out(bare, data, monkeypatch):
    bare.window.resize(1311, 737)
    bare.enter("overview", data, view_model="nucla-va")
    assert bare.model_choice().caution.text() == "trained on N-UCLA" and bare.model_choice().caution.isVisible()
    assert bare.model_choice("flow_model").caution.text() == "trained on synthetic data"
    bare.session.choose(view_model="s-trans")
    assert not bare.model_choice().caution.isVisible()

    monkeypatch.setattr("viewshift.workspaces.overview._hidden_scores", lambda _: "A long remark. " * 20)
    bare.session.choose(overlay=False)
    bare.settle()
    bare.qtbot.wait(50)
    remarks = bare.workspace.remarks
    assert remarks.height() >= remarks.heightForWidth(remarks.width()) > 1.5 * remarks.fontMetrics().height()


def test_a_frame_with_a_glitch_says_so_and_one_that_awaits_its_flow_is_dimmed(bare, tmp_path):
    joints = makers.person(20)
    joints[10, 3] += 0.6
    makers.write_ntu(tmp_path, "S001C001P001R001A001", joints)
    bare.enter("overview", tmp_path, models=[Halver()], view_model="s-trans")
    for frame, says_so in ((2, False), (10, True)):
        bare.playback.seek(frame)
        assert (GLITCH in painted_text(bare.cells["before"])) == says_so

    view = bare.view("predicted 1")
    view.show_picture(Picture(np.full((2, 4, 4, 3), 200, np.uint8), pending=np.array([False, True])))
    shades = []
    for frame in (0, 1):
        view.show_frame(frame)
        shades.append(view.grab().toImage().pixelColor(view.rect().center()).red())
    assert shades[0] == 200 and shades[1] < 100


def test_a_long_name_of_a_pair_never_widens_the_window(bare, data):
    classifier = Scorer()
    classifier.name = "SOME_VERY_LONG_CLASSIFIER_" * 4
    bare.window.resize(1311, 737)
    bare.enter("compare", data, models=[classifier, Halver()])
    bare.session.put_camera("view_model", "nucla-va")
    bare.settle()
    assert [tag.text() for tag in (bare.model_choice().caution, bare.model_choice().camera_caution)] == [
        "",
        "trained on N-UCLA",
    ]
    bare.session.choose(other_view_model=bare.session.view_state.view_model)
    bare.window.tabs.setCurrentWidget(bare.window.training)
    for workspace in WORKSPACES:
        bare.session.choose(workspace=workspace.name)
        bare.settle()
        bare.qtbot.wait(20)
        assert bare.window.size().toTuple() == (1311, 737) and bare.window.tabs.width() == 320, workspace.name
        for control in bare.workspace.findChildren(QComboBox):
            corner = control.mapTo(bare.window, control.rect().topRight())
            assert not control.isVisible() or (corner.x() < 1311 and control.width() > 50), workspace.name


def test_filters_show_as_chips_and_a_tab_opens_where_it_was_left(bare, data):
    bare.enter("what if", data, view_model="s-trans")
    browser, tabs = bare.window.browser, bare.window.navigation.tabs
    assert not browser.filters["camera"].isVisible() and not browser.chips.isVisible()
    bare.click(browser.filter_button)
    assert browser.filters["camera"].isVisible()
    bare.choose(browser.filters["camera"], "C002")
    browser.filter_button.popover.close()
    assert list(browser.chips.buttons) == ["C002"] and browser.clips.rowCount() == 1
    bare.click(browser.chips.buttons["C002"])
    assert not browser.chips.isVisible() and browser.clips.rowCount() == 2

    bare.click(tabs["Models"])
    assert bare.session.workspace.name == "compare"
    bare.click(tabs["Viewpoint"])
    assert bare.session.workspace.name == "what if"
    bare.window.activateWindow()
    bare.wait(bare.window.isActiveWindow)
    bare.qtbot.keyClick(bare.window.windowHandle(), Qt.Key.Key_3, Qt.KeyboardModifier.ControlModifier)
    assert bare.session.workspace.name == "agreement"


def test_options_and_a_panels_buttons_act_and_other_cameras_stay_in_overview(bare, data):
    bare.enter("overview", data, models=[Halver()], view_model="s-trans")
    assert not any(options.bars.isVisible() for options in bare.workspace.findChildren(OptionsView))
    bare.control("Other cameras").click()
    bare.settle()
    assert bare.session.results[VIEW_PANELS].after.bodies.faint == (False, True)

    QApplication.clipboard().clear()
    QApplication.sendEvent(bare.cells["after"], QEvent(QEvent.Type.Enter))
    bare.window.workspace_stack.panel_actions.copy.click()
    assert QApplication.clipboard().image().width() == 2 * bare.cells["after"].width()
    QApplication.clipboard().clear()

    bare.session.choose(workspace="compare")
    bare.settle()
    assert bare.session.results[VIEW_PANELS].after.bodies.faint == (False,)


def test_an_unreadable_file_is_named_once_and_its_empty_state_offers_a_button(bare, data, monkeypatch):
    (data / "S001C001P002R001A001.skeleton").write_text("oops")
    (data / "S001C003P001R001A001.skeleton").write_text("oops")
    for clip in ("S001C001P001R001A001", "S001C001P002R001A001"):
        bare.enter("overview", data, clip, models=[Halver()], view_model="s-trans")
        assert painted_text(bare.window.workspace_stack.parentWidget()).count("oops") == 1

    bare.session.choose(workspace="agreement")
    bare.settle()
    more = data.with_name("more")
    makers.write_ntu(more, "S001C001P003R001A001", makers.person(6))
    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.getExistingDirectory", lambda *_: str(more))
    bare.click(bare.control("Add a folder…"))
    bare.settle()
    assert len(bare.session.catalogue) == 5


def test_an_audience_gets_the_models_provenance_and_no_advice(bare, data):
    (data / "S001C003P001R001A001.skeleton").write_text("oops")
    bare.enter("data set", data, view_model="nucla-va")
    assert "Click a point" in bare.workspace.notes_button.toolTip()
    bare.session.status.emit("Freed 1 MB")
    assert "Freed" in painted_text(bare.window)
    bare.window.presenter.present([bare.session.scene()])
    bare.wait(bare.window.place.isVisible)
    bare.settle()
    bare.session.error.emit("oops")
    bare.session.status.emit("Freed 2 MB")
    shown = painted_text(bare.window)
    assert "trained on N-UCLA" in shown
    assert not re.search(r"Click|Freed|Esc|oops|train a|\.md", shown)
