"""A scatter plot with a point for each clip.

NumPy sets the points into an image, which pans a large data set several times faster than pyqtgraph's scatter does.
"""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QToolTip

from viewshift.drawing.line_chart import linear_ticks, padded_range
from viewshift.drawing.palette import SERIES, series
from viewshift.panels.data_set_charts import Chart, Scatter
from viewshift_app import theme
from viewshift_app.canvas.plots import Plot
from viewshift_app.widgets.controls import paint_message, tip

_REACH = 6  # pixels within which the pointer is on a point
_FEW = 3000  # up to so many points are drawn as shapes
MOST_NAMED = 2 * len(SERIES)  # groups that colour and shape together tell apart


class ScatterView(Plot):
    """Clips as points. A click picks those under it, the wheel zooms, a drag pans and a double click shows all."""

    picked = Signal(str, object)

    def __init__(self, name_of: Callable[[int], str]) -> None:
        super().__init__()
        self.chart: Scatter | None = None
        self.bands: Sequence[str] = ()  # names in place of the numbers of y
        self._name_of = name_of
        self._open = -1  # the row of the clip that is open
        self._moved = False  # the user has zoomed or panned
        self._pixels = np.zeros((0, 2))
        self._pressed = QPointF()
        self._pointer = QPointF()
        self.setMouseTracking(True)

    def show_chart(self, chart: Chart) -> None:
        before = self.chart
        self.chart = chart if isinstance(chart, Scatter) else None
        self.lack = None if self.chart else chart.lacks
        self._pixels = np.zeros((0, 2))
        if self.chart:
            self.x_name, self.y_name = self.chart.axes
            self.bands = self.chart.names if self.chart.banded else ()
            if not (before and self._moved):
                self._fit(self.chart)
        self.renew()

    def show_open(self, row: int | None) -> None:
        self._open = -1 if row is None else row
        self.update()

    def y_labels_width(self) -> int:
        return max(map(self.fontMetrics().horizontalAdvance, self.bands or ["-0.00"]))

    def paint_still(self, painter: QPainter) -> None:
        if self.lack is not None:
            paint_message(painter, QRectF(self.rect()), self.lack)
            return
        self._paint_ticks(painter)
        self.paint_axis_names(painter)
        painter.setClipRect(self.area().adjusted(-2, -2, 2, 2))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self._paint_clips(painter)

    def _paint_ticks(self, painter: QPainter) -> None:
        area = self.area()
        line = self.fontMetrics().height()
        (left, bottom), (right, top) = self.limits.tolist()
        for value, text in linear_ticks(left, right, area.width() / line / 2.8):
            x = float(self.to_pixels(np.array([value, 0]))[0])
            painter.setPen(theme.colour("grid", 0.3))
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
            half = self.fontMetrics().horizontalAdvance(text) / 2 + 1
            box = QRectF(min(x, self.width() - half) - half, area.bottom() + 3, 2 * half, line)
            painter.setPen(theme.colour("muted"))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
        for value, text in list(enumerate(self.bands)) or linear_ticks(bottom, top, area.height() / line / 1.6):
            y = float(self.to_pixels(np.array([0, value]))[1])
            painter.setPen(theme.colour("grid", 0.3))
            painter.drawLine(QLineF(area.left(), y, area.right(), y))
            box = QRectF(-50, y - line, area.left() + 45, 2 * line)
            painter.setPen(theme.colour("muted"))
            painter.drawText(box, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text)

    def _paint_clips(self, painter: QPainter) -> None:
        assert self.chart
        pixels = self.to_pixels(self.chart.points)
        self._pixels = pixels
        area = self.area()
        groups = self.chart.groups
        ratio = self.devicePixelRatioF()
        x, y = ((pixels - area.topLeft().toTuple()) * ratio).T
        width, height = int(area.width() * ratio), int(area.height() * ratio)
        size = round(2 * ratio)  # of a point
        inside = np.flatnonzero((x >= 0) & (y >= 0) & (x < width - size) & (y < height - size))
        if self.chart.banded:  # its bands have names, and the hues are left to the map beside it
            inks = ["muted"] * len(SERIES)
            groups = np.zeros_like(groups)
        else:
            inks = list(SERIES)
        if len(inside) <= _FEW:
            for group in np.unique(groups[inside]).tolist():
                own = pixels[inside[groups[inside] == group]]
                paint_points(painter, own, group, 5 if len(inside) > 300 else 7, inks[group % len(inks)])
            return
        colours = np.array([theme.colour(ink).rgba() for ink in inks], np.uint32)
        image = np.zeros(height * width, np.uint32)
        places = y[inside].astype(int) * width + x[inside].astype(int)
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
        before = self._pointer
        self._pointer = event.position()
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.show_range(self.limits + self.under(before) - self.under(self._pointer))
            return
        near = self._near(self._pointer)
        if len(near):
            more = f" and {len(near) - 1:,} more" if len(near) > 1 else ""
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
        y = (len(chart.names) - 0.5, -0.5) if chart.banded else padded_range(chart.points[:, 1])
        x = padded_range(chart.points[:, 0], least_span=20 if chart.banded else 0)
        self.limits = np.array([x, y]).T
        self._moved = False

    def show_range(self, limits: np.ndarray) -> None:
        spans = np.abs(limits[1] - limits[0])
        if self.chart and spans.min() > 1e-4 and spans.max() < 1e5:
            if self.chart.banded:
                limits[:, 1] = self.limits[:, 1]
            self.limits, self._moved = limits, True
            self.renew()

    def _near(self, pointer: QPointF) -> np.ndarray:
        """Find the rows of the clips under the pointer, the nearest first."""
        squares = np.square(self._pixels[:, 0] - pointer.x()) + np.square(self._pixels[:, 1] - pointer.y())
        near = np.flatnonzero(squares < _REACH**2)
        return self.chart.rows[near[np.argsort(squares[near])]] if self.chart else near


def paint_points(painter: QPainter, pixels: np.ndarray, group: int, size: float, ink: str = "") -> None:
    """Paint one group's points as discs, squares or rings, so that colour is not all that tells groups apart."""
    colour = theme.colour(ink or series(group), 0.85)
    shape = group % 3
    painter.setPen(QPen(colour, 1.3) if shape == 2 else QPen(Qt.PenStyle.NoPen))
    painter.setBrush(QColor(0, 0, 0, 0) if shape == 2 else colour)
    for x, y in (pixels - size / 2).tolist():
        if shape == 1:
            painter.drawRect(QRectF(x, y, size, size))
        else:
            painter.drawEllipse(QRectF(x, y, size, size))
