"""What every plot with two axes shares: the range in view, and where its values fall on the screen."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter

from viewshift_app import theme
from viewshift_app.canvas.layered import Layered


class Plot(Layered):
    """A panel with an x and a y axis. Subclasses draw the ticks and the data."""

    def __init__(self) -> None:
        super().__init__()
        self.limits = np.array([[0.0, 0.0], [1.0, 1.0]])  # the least x and y in view, then the greatest
        self.x_name = ""
        self.y_name = ""
        self.lack: str | None = ""  # why the plot is empty; None if it is not
        self.setMinimumSize(120, 80)

    def sizeHint(self) -> QSize:
        return QSize(200, 150)

    def y_labels_width(self) -> int:
        """Measure the room, in pixels, that the labels of the y axis's ticks need."""
        raise NotImplementedError

    def area(self) -> QRectF:
        """Give the rectangle between the axes, in which the data is drawn."""
        line = self.fontMetrics().height()
        left = self.y_labels_width() + 10
        below = line + 6
        if self.y_name:
            left += line
        if self.x_name:
            below += line
        return QRectF(self.rect()).adjusted(left, 8, -12, -below)

    def to_pixels(self, points: np.ndarray) -> np.ndarray:
        """Convert points (..., 2) from the axes' coordinates to the widget's."""
        area = self.area()
        low, high = self.limits
        return (points - low) * ([area.width(), -area.height()] / (high - low)) + [area.left(), area.bottom()]

    def under(self, pointer: QPointF) -> np.ndarray:
        """Convert a place in the widget to the axes' coordinates (2,)."""
        area = self.area()
        low, high = self.limits
        shares = (pointer.x() - area.left()) / area.width(), (area.bottom() - pointer.y()) / area.height()
        return low + (high - low) * shares

    def paint_axis_names(self, painter: QPainter) -> None:
        area = self.area()
        line = self.fontMetrics().height()
        centred = Qt.AlignmentFlag.AlignCenter
        painter.setPen(theme.colour("muted"))
        width = max(area.width(), self.fontMetrics().horizontalAdvance(self.x_name))  # a long name runs on to the left
        painter.drawText(QRectF(area.right() - width, area.bottom() + line + 3, width, line), centred, self.x_name)
        painter.rotate(-90)
        painter.drawText(QRectF(-self.height(), 2, self.height(), line), centred, self.y_name)
        painter.rotate(90)
