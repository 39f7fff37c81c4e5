"""A line that says what the window is doing, or has done."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from viewshift_app.widgets.controls import OneLine

_SHOWN_MS = 6000
_ABOVE_FOOT = 76  # pixels


class Toast(OneLine):
    """Floats above the foot of its parent for a few seconds, and for as long after as `is_busy` says."""

    def __init__(self, parent: QWidget, is_busy: Callable[[], bool]) -> None:
        super().__init__(style="toast")
        self._parent = parent
        self._timer = QTimer(self, interval=_SHOWN_MS)
        self._timer.timeout.connect(lambda: None if is_busy() else self.say(""))
        self.setParent(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.hide()

    def say(self, text: str) -> None:
        """Show this text, or with "" nothing."""
        self.setText(text)
        self.setVisible(bool(text))
        if not text:
            self._timer.stop()
            return
        room = self._parent.size()
        self.resize(self.sizeHint().boundedTo(room * 0.9))
        self.move((room.width() - self.width()) // 2, room.height() - self.height() - _ABOVE_FOOT)
        self.raise_()
        self._timer.start()
