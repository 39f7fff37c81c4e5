"""One panel in place of a whole workspace, and the button on each panel that puts it there."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QVBoxLayout, QWidget

from viewshift_app.widgets.controls import button, row

_INSET = 4  # pixels from a panel's corner to the button


def _swap(old: QWidget, new: QWidget) -> None:
    parent = old.parentWidget()
    layout = parent.layout() if parent else None
    assert layout is not None
    layout.replaceWidget(old, new)


class Enlarged(QWidget):
    """Borrows a panel from its layout, and gives it back. Its owner goes on filling it, so it keeps playing."""

    changed = Signal()  # a panel has come or gone

    def __init__(self) -> None:
        super().__init__()
        self.panel: QWidget | None = None
        self.back = button("Back", "Show the other panels again (Esc)", self.give_back)
        self._place = QWidget(self)  # stands in for the panel where it came from
        self._layout = QVBoxLayout(self)

        self._place.hide()
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._layout.addLayout(row(None, self.back))

    def place_of(self, widget: QWidget) -> QWidget:
        """Give what stands in for the widget where it came from, or the widget itself if it is not borrowed."""
        return self._place if widget is self.panel else widget

    def borrow(self, panel: QWidget) -> None:
        """Show this panel, after giving back any other."""
        self.give_back()
        self.panel = panel
        _swap(panel, self._place)
        self._layout.addWidget(panel, 1)
        self._place.show()
        panel.show()
        self.changed.emit()

    def give_back(self) -> None:
        """Return the panel to where it came from, if there is one."""
        if self.panel is None:
            return
        self._layout.removeWidget(self.panel)
        _swap(self._place, self.panel)
        self.panel.show()
        self._place.setParent(self)
        self._place.hide()
        self.panel = None
        self.changed.emit()


class EnlargeButton(QObject):
    """Shows a button in the corner of whichever watched panel the pointer is on."""

    pressed = Signal(object)  # the panel

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.panel: QWidget | None = None  # that the button is on
        self.is_enabled = True
        self.button = button("Enlarge", "Fill the window with this panel (F). Esc goes back", self._press)
        self.button.setObjectName("enlarge")
        self.button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.button.setParent(parent)
        self.button.installEventFilter(self)
        self.hide()

    def watch(self, panels: Iterable[QWidget]) -> None:
        """Offer the button on these panels. One that is watched already stays so."""
        for panel in panels:
            panel.installEventFilter(self)

    def hide(self) -> None:
        """Take the button away until the pointer enters a panel again."""
        self.panel = None
        self.button.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Enter:
            if watched is not self.button and isinstance(watched, QWidget) and self.is_enabled:
                self._stand_on(watched)
        elif kind == QEvent.Type.Leave:
            if self.panel and not QRect(self.panel.mapToGlobal(QPoint()), self.panel.size()).contains(QCursor.pos()):
                self.hide()
        elif kind in (QEvent.Type.Hide, QEvent.Type.Resize, QEvent.Type.Move) and watched is self.panel:
            self.hide()
        return False

    def _stand_on(self, panel: QWidget) -> None:
        self.panel = panel
        self.button.adjustSize()
        self.button.setParent(panel.window())
        corner = panel.mapTo(panel.window(), panel.rect().topRight())
        self.button.move(corner + QPoint(-self.button.width() - _INSET, _INSET))
        self.button.show()
        self.button.raise_()

    def _press(self) -> None:
        panel = self.panel
        self.hide()
        if panel:
            self.pressed.emit(panel)
