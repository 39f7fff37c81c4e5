"""Small buttons that name the filters that are set. A click on one takes its filter away."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from viewshift_app.widgets.controls import button

_GAP = 4  # pixels
_AROUND_TEXT = 40


class Chips(QWidget):
    """Chips on as many lines as they need. It is hidden while it has none."""

    def __init__(self) -> None:
        super().__init__()
        self.buttons: dict[str, QPushButton] = {}  # by their whole texts
        self.hide()

    def show_chips(self, chips: Sequence[tuple[str, Callable[[], object]]]) -> None:
        """Show a chip for each text, which calls the action beside it."""
        if [text for text, _ in chips] == list(self.buttons):
            return
        for chip in self.buttons.values():
            chip.hide()
            chip.deleteLater()
        self.buttons = {text: button("", f"{text}. Click to take this away.", action) for text, action in chips}
        for chip in self.buttons.values():
            chip.setObjectName("chip")
            chip.setParent(self)
            chip.show()
        self.setVisible(bool(chips))
        self._place_chips()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_chips()

    def _place_chips(self) -> None:
        x = y = height = 0
        for text, chip in self.buttons.items():
            fitting = chip.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, self.width() - _AROUND_TEXT)
            chip.setText(f"{fitting.replace('&', '&&')}  ×")
            chip.adjustSize()
            height = chip.height()
            if x and x + chip.width() > self.width():
                x, y = 0, y + height + _GAP
            chip.move(x, y)
            x += chip.width() + _GAP
        self.setFixedHeight(y + height)
