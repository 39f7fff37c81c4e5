"""One panel in place of a whole workspace, and the buttons that a panel shows under the pointer."""

from collections.abc import Callable, Iterable

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, Signal
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from viewshift_app.widgets.icons import IconButton

_INSET = 3  # pixels from a panel's corner to its buttons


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
        self._place = QWidget(self)  # stands in for the panel where it came from
        self._layout = QVBoxLayout(self)

        self._place.hide()
        self._layout.setContentsMargins(0, 0, 0, 0)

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


class PanelActions(QObject):
    """Shows the buttons that enlarge, copy and save on the title bar of whichever watched panel the pointer is on."""

    copy_asked = Signal(object)  # the panel
    save_asked = Signal(object)

    def __init__(self, parent: QWidget, enlarged: Enlarged) -> None:
        super().__init__(parent)
        self.panel: QWidget | None = None  # that the buttons are on
        self.is_enabled = True
        self.copy = IconButton("copy", "Copy this panel", lambda: self._press(self.copy_asked.emit))
        self.save = IconButton("save", "Save this panel as PNG, SVG or PDF", lambda: self._press(self.save_asked.emit))
        self.enlarge = IconButton("enlarge", "Enlarge this panel, or go back (F)", lambda: self._press(self._toggle))
        self._enlarged = enlarged
        self._bar = QFrame(parent)
        self._bar.setObjectName("panelActions")
        self._bar.installEventFilter(self)
        layout = QHBoxLayout(self._bar)
        layout.setContentsMargins(1, 1, 1, 1)
        layout.setSpacing(0)
        for button in (self.copy, self.save, self.enlarge):
            button.setFixedSize(24, 22)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            layout.addWidget(button)
        self.hide()

    def watch(self, panels: Iterable[QWidget]) -> None:
        """Offer the buttons on these panels. One that is watched already stays so."""
        for panel in panels:
            panel.installEventFilter(self)

    def hide(self) -> None:
        """Take the buttons away until the pointer enters a panel again."""
        self.panel = None
        self._bar.hide()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.Enter:
            if watched is not self._bar and isinstance(watched, QWidget) and self.is_enabled:
                self._stand_on(watched)
        elif kind == QEvent.Type.Leave:
            if self.panel and not QRect(self.panel.mapToGlobal(QPoint()), self.panel.size()).contains(QCursor.pos()):
                self.hide()
        elif kind in (QEvent.Type.Hide, QEvent.Type.Resize, QEvent.Type.Move) and watched is self.panel:
            self.hide()
        return False

    def _stand_on(self, panel: QWidget) -> None:
        self.panel = panel
        self.enlarge.icon_name = "shrink" if panel is self._enlarged.panel else "enlarge"
        self._bar.setParent(panel.window())
        self._bar.adjustSize()
        corner = panel.mapTo(panel.window(), panel.rect().topRight())
        self._bar.move(corner + QPoint(-self._bar.width() - _INSET, _INSET))
        self._bar.show()
        self._bar.raise_()

    def _press(self, act: Callable[[QWidget], object]) -> None:
        panel = self.panel
        self.hide()
        if panel:
            act(panel)

    def _toggle(self, panel: QWidget) -> None:
        if panel is self._enlarged.panel:
            self._enlarged.give_back()
        else:
            self._enlarged.borrow(panel)
