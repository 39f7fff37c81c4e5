"""What stands around a panel: its title, and the key to its inks."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from viewshift_app import theme
from viewshift_app.widgets.controls import label, tip


class InkLegend(QWidget):
    """A legend: names beside their colours, on as many lines as they need."""

    def __init__(self, entries: Sequence[tuple[str, str]] = ()) -> None:
        super().__init__()
        self.entries = list(entries)
        self._dashed: tuple[str, ...] = ()
        self._blank = False
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def show_entries(self, entries: Iterable[tuple[str, str]], dashed: tuple[str, ...] = ()) -> None:
        """Show these names and inks. The names in `dashed` get a dashed line."""
        entries = list(entries)
        if (entries, dashed) != (self.entries, self._dashed):
            self.entries = entries
            self._dashed = dashed
            self.updateGeometry()
            self.update()

    def blank(self, blank: bool) -> None:
        """Paint nothing, but keep the room, so that the layout does not jump."""
        self._blank = blank
        self.update()

    def sizeHint(self) -> QSize:
        boxes = self._boxes(10_000)
        return QSize(int(boxes[-1].right()) + 1 if boxes else 0, self.heightForWidth(10_000))

    def heightForWidth(self, width: int) -> int:
        boxes = self._boxes(width)
        return int(boxes[-1].bottom()) if boxes else 0

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._blank:
            return
        line = self.fontMetrics().height()
        with QPainter(self) as painter:
            painter.translate(0, (self.height() - self.heightForWidth(self.width())) // 2)
            for index, ((name, _), box) in enumerate(zip(self.entries, self._boxes(self.width()), strict=True)):
                self.paint_mark(painter, index, box.left(), box.center().y(), 0.8 * line)
                painter.setPen(theme.colour("text"))
                text = box.adjusted(line, 0, 0, 0)
                painter.drawText(
                    text, self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, int(text.width()))
                )

    def paint_mark(self, painter: QPainter, index: int, x: float, y: float, size: float) -> None:
        """Paint the sample of one entry's ink, with its left end at (x, y)."""
        name, ink = self.entries[index]
        dashed = name in self._dashed
        pen = QPen(theme.colour(ink), 2 if dashed else size / 3, c=Qt.PenCapStyle.FlatCap)
        pen.setDashPattern([2, 1] if dashed else [])
        painter.setPen(pen)
        painter.drawLine(*map(round, (x, y, x + size, y)))

    def _boxes(self, width: int) -> list[QRectF]:
        line = self.fontMetrics().height()
        boxes = []
        x = 0.0
        y = 0
        for name, _ in self.entries:
            size = min(self.fontMetrics().horizontalAdvance(name) + line + 2, width)
            if x and x + size > width:
                x = 0
                y += line
            boxes.append(QRectF(x, y, size, line))
            x += size + line / 2
        return boxes


class Titled(QWidget):
    """A panel under its title and key. It is what a right click copies or saves."""

    def __init__(self, title: str, content: QWidget, centred: bool = False, key: InkLegend | None = None) -> None:
        super().__init__()
        self.title = label(title, wrap=True)
        self.content = content
        self.key = key or InkLegend()
        self.title.setAlignment(Qt.AlignmentFlag.AlignCenter if centred else Qt.AlignmentFlag.AlignLeft)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for part in (self.title, content, self.key):
            layout.addWidget(part, part is content)
        self.setProperty("panel", True)

    def set_title(self, title: str, about: str = "") -> None:
        """Set the title, and the tooltip that explains the panel."""
        self.title.setText(title)
        self.setToolTip(tip(about))
