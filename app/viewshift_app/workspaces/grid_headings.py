"""The headings of a grid of pictures: said once for a column or a row, and not on each picture."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from viewshift.panels.contents import Picture
from viewshift.panels.sheets import Cell
from viewshift_app import theme
from viewshift_app.widgets.controls import tip

_CENTRE = Qt.AlignmentFlag.AlignCenter
_SOURCE = "The model reads the source. Click another camera's picture to make that the source."
_SYNTHETIC = "Synthetic pictures show a mannequin that follows the skeleton. No camera recorded them."


def synthetic_tag(column: Sequence[Cell]) -> str:
    """Say what in a column is rendered: all of it, or all its flow. Give "" if each picture must speak for itself."""
    pictures = [cell.panel for cell in column if isinstance(cell.panel, Picture) and len(cell.panel)]
    real = [picture for picture in pictures if not picture.rendered]
    if len(real) == len(pictures):
        return ""
    if not real:
        return "synthetic"
    return "synthetic flow" if all(picture.rendered != bool(picture.stream) for picture in pictures) else ""


class GridHeading(QWidget):
    """Names a column or a row. If it is taller than wide, its type is turned, unless that is one letter."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.words: list[tuple[str, str]] = []  # each with the name of its colour
        self.setObjectName("panelContent")

    def show_column(self, cells: Sequence[Cell]) -> None:
        is_source = any(isinstance(cell.panel, Picture) and cell.panel.role == "source" for cell in cells)
        tag = synthetic_tag(cells)
        words = [(cells[0].column, "text"), ("source" if is_source else "", "text"), (tag, "caution")]
        self._show([word for word in words if word[0]], [_SOURCE, _SYNTHETIC if tag else ""])

    def show_row(self, cells: Sequence[Cell]) -> None:
        kinds = {cell.row: cell.about for cell in cells}
        self._show([(" / ".join(kinds), "text")], list(kinds.values()))

    def _show(self, words: list[tuple[str, str]], about: list[str]) -> None:
        self.words = words
        self.setToolTip("".join(map(tip, about)))
        self.setAccessibleName(" ".join(word for word, _ in words))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            length, height = self.width(), self.height()
            if height > length and len(self.accessibleName()) > 1:
                length, height = height, length
                painter.translate(0, length)
                painter.rotate(-90)
            bold = self.font()
            bold.setWeight(bold.Weight.DemiBold)
            widths = [self.fontMetrics().horizontalAdvance(f"{word}   ") for word, _ in self.words]
            left = (length - sum(widths)) // 2
            for (word, colour_name), width in zip(self.words, widths, strict=True):
                painter.setFont(bold if word is self.words[0][0] else self.font())
                painter.setPen(theme.colour(colour_name))
                painter.drawText(QRect(left, 0, width, height - 2), _CENTRE | Qt.TextFlag.TextDontClip, word)
                left += width
