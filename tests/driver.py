"""Works the window as a user would, and reads back what is on the screen."""

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage
from PySide6.QtWidgets import QAbstractButton, QComboBox, QSlider

from viewshift.models.external.user_model import ExternalModel
from viewshift.session_file import SavedScene
from viewshift.workspaces.view_state import ViewState
from viewshift_app.canvas.scene_view import SceneView
from viewshift_app.workspaces.control_views import ModelChoiceView, OptionsView

LEFT = Qt.MouseButton.LeftButton


class Driver:
    def __init__(self, window, qtbot):
        self.window, self.qtbot = window, qtbot
        self.session, self.playback = window.session, window.session.playback

    def wait(self, done):
        self.qtbot.waitUntil(lambda: bool(done()), timeout=120_000)

    def settle(self):
        self.wait(lambda: not self.session.jobs.busy)

    def open(self, path, clip=None):
        self.session.open([str(path)], clip)
        self.settle()
        self.playback.play(False)
        self.playback.seek(0)

    def enter(self, workspace, path="demo", clip=None, models=(), frame=0, **choices):
        """Straight into a workspace, which is returned."""
        scene = SavedScene(paths=(str(path),), clip=clip, frame=frame, playing=False)
        self.session.restore(scene.model_copy(update={"choices": ViewState(workspace=workspace, **choices)}))
        self.wait(lambda: not self.session.jobs.running("data"))
        self.session.open_models([m if isinstance(m, str) else ExternalModel.of(m, self.session.clip) for m in models])
        self.settle()
        return self.window.workspace_stack.current

    def drag(self, widget, right, down=0):
        start = widget.rect().center()
        self.qtbot.mousePress(widget, LEFT, pos=start)
        self.qtbot.mouseMove(widget, start + QPoint(right, down))
        self.qtbot.mouseRelease(widget, LEFT, pos=start + QPoint(right, down))

    def click_at(self, widget, where):
        self.qtbot.mouseClick(widget, LEFT, pos=where.toPoint())
        self.settle()

    def menu(self, text):
        self.window.menus.actions[text].trigger()
        self.settle()

    @property
    def workspace(self):
        return self.window.workspace_stack.current

    @property
    def cells(self):
        """The views of the cells on show, by name."""
        return self.workspace.area.views

    @property
    def notes(self):
        return self.workspace.notes.text()

    def view(self, name):
        """The widget that paints the panel of that cell."""
        return self.cells[name].view

    def panel(self, name):
        return self.cells[name].cell.panel

    def row(self, name):
        """The views of a row of pictures, one for each camera."""
        return [self.view(f"{name} {camera}") for camera in (1, 2, 3)]

    def scenes(self):
        return [cell.view for cell in self.cells.values() if isinstance(cell.view, SceneView)]

    def controls(self, text):
        """The buttons on show with that text, and the lists and sliders whose names begin with it.

        Those behind an options button count too.
        """
        buttons = [one for one in self.workspace.findChildren(QAbstractButton) if one.text() == text]
        others = [*self.workspace.findChildren(QComboBox), *self.workspace.findChildren(QSlider)]
        named = [one for one in others if one.accessibleName().startswith(text)]
        behind = []
        for options in self.workspace.findChildren(OptionsView):
            if options.isVisible():
                options.button.click()
                behind += [
                    one for one in (*buttons, *named) if one.isVisible() and options.bars.window() is one.window()
                ]
                options.button.popover.close()
        return [one for one in (*buttons, *named) if one.isVisible()] + behind

    def control(self, text):
        (found,) = self.controls(text)
        return found

    def model_choice(self, role="view_model"):
        (found,) = (one for one in self.workspace.findChildren(ModelChoiceView) if one.control.role == role)
        return found

    def find(self, chart_view, is_wanted):
        """The middle of the points of a chart whose hit is wanted."""
        points = [(x, y) for x in range(0, chart_view.width(), 3) for y in range(0, chart_view.height(), 3)]
        return QPointF(*np.mean([point for point in points if is_wanted(chart_view.drawing.hit(*point))], 0))

    def drop(self, path):
        content = QMimeData()
        content.setUrls([QUrl.fromLocalFile(str(path))])
        action, keys = Qt.DropAction.CopyAction, Qt.KeyboardModifier.NoModifier
        self.window.dropEvent(QDropEvent(QPointF(400, 400), action, content, LEFT, keys))
        self.settle()

    def click(self, widget, x=None):
        where = widget.rect().center() if x is None else QPoint(int(x * widget.width()), widget.height() // 2)
        self.qtbot.mouseClick(widget, LEFT, pos=where)

    def click_row(self, row):
        table = self.window.browser.table
        self.qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(row, 0)).center())

    def choose(self, box, text):
        box.setCurrentIndex(index := box.findText(text))
        assert index >= 0, text
        box.activated.emit(index)

    def press(self, key):
        self.qtbot.keyClick(self.window.windowHandle(), key)

    def pixels(self, widget):
        """(H, W, 3) of the screen where the widget is."""
        self.qtbot.wait(20)
        self.window.workspace_stack.panel_actions.hide()  # the display's own pointer may rest on any panel
        self.window.repaint()
        corner = widget.mapTo(self.window, QPoint())
        shot = self.window.screen().grabWindow(self.window.winId(), *corner.toTuple(), *widget.size().toTuple())
        image = shot.toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)

    def spaces(self):
        """The pixels of the 3D views: before, after."""
        return [self.pixels(view) for view in self.scenes()]


def where(pixels, colour, lit=False):
    """(N, 2) rows and columns of that colour; if `lit`, in any brightness."""
    if lit:
        brightest = pixels.max(-1, keepdims=True)
        pixels = pixels * max(colour) / np.maximum(brightest, 1) * (brightest > 70)
    return np.argwhere(np.abs(pixels - colour).max(-1) < 14)
