"""A scatter plot with a point for each clip.

NumPy sets the points into an image, which pans a large data set several times faster than pyqtgraph's scatter does.
"""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPen, QWheelEvent

from viewshift.drawing.charts.legends import marker_marks
from viewshift.drawing.charts.lines import linear_ticks, padded_range
from viewshift.drawing.charts.scatter import Scatter
from viewshift_app import theme
from viewshift_app.canvas.layered import AxesView
from viewshift_app.canvas.marks import paint_marks

_REACH = 6  # pixels within which the pointer is on a point
_FEW = 3000  # up to so many points are drawn as shapes


class ScatterView(AxesView):
    """Clips as points. A click picks those under it, the wheel zooms, a drag pans and a double click shows all."""

    picked = Signal(object)  # a name for some clips, and their rows

    def __init__(self, name_of: Callable[[int], str]) -> None:
        super().__init__()
        self.chart: Scatter | None = None
        self.bands: Sequence[str] = ()  # names in place of the numbers of y
        self.x_name = ""
        self.y_name = ""
        self._name_of = name_of
        self._open = -1  # the row of the clip that is open
        self._moved = False  # the user has zoomed or panned
        self._pixels = np.zeros((0, 2))
        self._pressed = QPointF()
        self._pointer = QPointF()
        self.setMouseTracking(True)

    def show_chart(self, chart: Scatter) -> None:
        """Show these points. A zoom stays, as more clips come in."""
        if chart is self.chart:
            return
        self.chart = chart
        self._pixels = np.zeros((0, 2))
        self.x_name, self.y_name = chart.axes
        self.bands = chart.names if chart.banded else ()
        if not self._moved:
            self._fit(chart)
        self.renew()

    def area(self) -> QRectF:
        line = self.fontMetrics().height()
        left = max(map(self.fontMetrics().horizontalAdvance, self.bands or ["-0.00"])) + 10
        below = line + 6
        if self.y_name:
            left += line
        if self.x_name:
            below += line
        return QRectF(self.rect()).adjusted(left, 8, -12, -below)

    def _paint_axis_names(self, painter: QPainter) -> None:
        area = self.area()
        line = self.fontMetrics().height()
        centred = Qt.AlignmentFlag.AlignCenter
        painter.setPen(theme.colour("muted"))
        width = max(area.width(), self.fontMetrics().horizontalAdvance(self.x_name))  # a long name runs on to the left
        painter.drawText(QRectF(area.right() - width, area.bottom() + line + 3, width, line), centred, self.x_name)
        painter.rotate(-90)
        painter.drawText(QRectF(-self.height(), 2, self.height(), line), centred, self.y_name)
        painter.rotate(90)

    def reset_zoom(self) -> None:
        """Show all the points of the next chart."""
        self._moved = False

    def show_open(self, row: int | None) -> None:
        self._open = -1 if row is None else row
        self.update()

    def paint_still(self, painter: QPainter) -> None:
        self._paint_ticks(painter)
        self._paint_axis_names(painter)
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
        inks = [self.chart.ink(group) for group in range(len(self.chart.names))]
        if len(inside) <= _FEW:
            for group in np.unique(groups[inside]).tolist():
                own = pixels[inside[groups[inside] == group]]
                radius = 2.5 if len(inside) > 300 else 3.5
                paint_marks(painter, [marker_marks(own, self.chart.marker(group), radius, theme.palette[inks[group]])])
            return
        colours = np.array([theme.colour(ink).rgba() for ink in inks], np.uint32)
        image = np.zeros(height * width, np.uint32)
        places = y[inside].astype(int) * width + x[inside].astype(int)
        shades = colours[groups[inside]]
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
        more = f" and {len(near) - 1:,} more" if len(near) > 1 else ""
        self.show_readout(event, [self._name_of(int(row)) + more for row in near[:1]])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_click = (
            event.button() == Qt.MouseButton.LeftButton and (event.position() - self._pressed).manhattanLength() < 4
        )
        if is_click and len(near := self._near(event.position())):
            self.picked.emit(("at that point", near))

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
