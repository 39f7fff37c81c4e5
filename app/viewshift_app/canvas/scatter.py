"""A point for each clip. They are set into an image by NumPy: drawn one by one, all of NTU would take a second."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QToolTip

from viewshift.drawing.palette import SERIES, series
from viewshift.panels.data_set_charts import Chart, Scatter
from viewshift_app import theme
from viewshift_app.canvas.plots import Plot, padded
from viewshift_app.widgets.controls import tip

_REACH = 6  # pixels within which the pointer is on a point
_FEW = 3000  # up to so many points are drawn as shapes
MOST_NAMED = 2 * len(SERIES)  # groups that colour and shape together tell apart


class ScatterView(Plot):
    picked = Signal(str, object)

    def __init__(self, name_of: Callable[[int], str]) -> None:
        super().__init__()
        self.chart: Scatter | None = None
        self._name_of, self._open, self._moved = name_of, -1, False
        self._pixels = np.zeros((0, 2))
        self._pressed = self._pointer = QPointF()
        self.setMouseTracking(True)

    def show_chart(self, chart: Chart) -> None:
        before, self.chart = self.chart, chart if isinstance(chart, Scatter) else None
        self.lack, self._pixels = None if self.chart else chart.lacks, np.zeros((0, 2))
        if self.chart:
            self.names, self.bands = self.chart.axes, self.chart.names * self.chart.banded
            if not (before and self._moved):
                self._fit(self.chart)
        self.renew()

    def show_open(self, row: int | None) -> None:
        self._open = -1 if row is None else row
        self.update()

    def paint_marks(self, painter: QPainter) -> None:
        assert self.chart
        self._pixels = pixels = self.to_pixels(self.chart.points)
        area, groups, ratio = self.area(), self.chart.groups, self.devicePixelRatioF()
        x, y = ((pixels - area.topLeft().toTuple()) * ratio).T
        width, height, size = int(area.width() * ratio), int(area.height() * ratio), round(2 * ratio)
        inside = np.flatnonzero((x >= 0) & (y >= 0) & (x < width - size) & (y < height - size))
        if len(inside) <= _FEW:
            for group in np.unique(groups[inside]).tolist():
                paint_points(painter, pixels[inside[groups[inside] == group]], group, 5 if len(inside) > 300 else 7)
            return
        colours = np.array([theme.colour(series(group)).rgba() for group in range(len(SERIES))], np.uint32)
        image, places = np.zeros(height * width, np.uint32), y[inside].astype(int) * width + x[inside].astype(int)
        shades = colours[groups[inside] % len(SERIES)]
        for down, right in np.ndindex(size, size):
            image[places + (down * width + right)] = shades
        picture = QImage(image.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)
        painter.drawImage(QRectF(area.left(), area.top(), width / ratio, height / ratio), picture)

    def paint_moving(self, painter: QPainter) -> None:
        if self.chart and len(self._pixels):
            at = int(np.searchsorted(self.chart.rows, self._open))
            if at < len(self._pixels) and self.chart.rows[at] == self._open:
                painter.setClipRect(self.area())
                painter.setPen(QPen(theme.colour("text"), 2))
                painter.drawEllipse(QPointF(*self._pixels[at]), 7, 7)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed = self._pointer = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before, self._pointer = self._pointer, event.position()
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.show_range(self.limits + self.under(before) - self.under(self._pointer))
        elif len(near := self._near(self._pointer)):
            more = f" and {len(near) - 1:,} more" * (len(near) > 1)
            QToolTip.showText(event.globalPosition().toPoint(), tip(self._name_of(int(near[0])) + more), self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (event.position() - self._pressed).manhattanLength() < 4:
            self.picked.emit("at that point", self._near(event.position()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.chart:
            self._fit(self.chart)
            self.renew()

    def wheelEvent(self, event: QWheelEvent) -> None:
        fixed = self.under(event.position())
        self.show_range(fixed + (self.limits - fixed) / 1.002 ** event.angleDelta().y())

    def _fit(self, chart: Scatter) -> None:
        y = (len(chart.names) - 0.5, -0.5) if chart.banded else padded(chart.points[:, 1])
        self.limits, self._moved = np.array([padded(chart.points[:, 0], 20 * chart.banded), y]).T, False

    def show_range(self, limits: np.ndarray) -> None:
        spans = np.abs(limits[1] - limits[0])
        if self.chart and spans.min() > 1e-4 and spans.max() < 1e5:
            limits[:, 1] = self.limits[:, 1] if self.chart.banded else limits[:, 1]
            self.limits, self._moved = limits, True
            self.renew()

    def _near(self, pointer: QPointF) -> np.ndarray:
        """The rows of the clips under it, the nearest first."""
        squares = np.square(self._pixels[:, 0] - pointer.x()) + np.square(self._pixels[:, 1] - pointer.y())
        near = np.flatnonzero(squares < _REACH**2)
        return self.chart.rows[near[np.argsort(squares[near])]] if self.chart else near


def paint_points(painter: QPainter, pixels: np.ndarray, group: int, size: float) -> None:
    """Discs, squares and rings in turn, so that colour is not all that tells groups apart."""
    colour, shape = theme.colour(series(group), 0.85), group % 3
    painter.setPen(QPen(colour, 1.3) if shape == 2 else QPen(Qt.PenStyle.NoPen))
    painter.setBrush(QColor(0, 0, 0, 0) if shape == 2 else colour)
    for x, y in (pixels - size / 2).tolist():
        (painter.drawRect if shape == 1 else painter.drawEllipse)(QRectF(x, y, size, size))
