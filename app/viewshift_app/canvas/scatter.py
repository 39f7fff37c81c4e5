"""A scatter plot with a point for each clip.

NumPy sets the points into an image, which pans a large data set several times faster than pyqtgraph's scatter does.
"""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QWheelEvent

from viewshift.drawing.charts.axes import XYPanel, ring, xy_layout, xy_marks
from viewshift.drawing.charts.legends import marker_marks
from viewshift.drawing.charts.scatter import Scatter
from viewshift.drawing.style import Style
from viewshift.geometry.cameras import Box
from viewshift_app import theme
from viewshift_app.canvas.layered import AxesView
from viewshift_app.canvas.marks import as_rectangle, paint_marks, style_of

_REACH = 6  # pixels within which the pointer is on a point
_FEW = 3000  # up to so many points are drawn as shapes


class ScatterView(AxesView):
    """Clips as points. A click picks those under it, the wheel zooms, a drag pans and a double click shows all."""

    picked = Signal(object)  # a name for some clips, and their rows

    def __init__(self, name_of: Callable[[int], str]) -> None:
        super().__init__()
        self.chart: Scatter | None = None
        self._name_of = name_of
        self._moved = False  # the user has zoomed or panned
        self._pixels = np.zeros((0, 2))
        self._pressed = QPointF()
        self._pointer = QPointF()
        self.setMouseTracking(True)

    def show_chart(self, chart: Scatter) -> None:
        """Show these points. A zoom stays, as more clips come in."""
        last, self.chart = self.chart, chart
        if last and last.points is chart.points and last.groups is chart.groups:  # only the ring may have moved
            self.update()
            return
        self._pixels = np.zeros((0, 2))
        if not self._moved:
            self.limits = chart.limits
        self.renew()

    def area(self) -> QRectF:
        return as_rectangle(xy_layout(*self._axes()).plot)

    def reset_zoom(self) -> None:
        """Show all the points of the next chart."""
        self._moved = False

    def paint_still(self, painter: QPainter) -> None:
        paint_marks(painter, xy_marks(*self._axes()))
        painter.setClipRect(self.area().adjusted(-2, -2, 2, 2))
        self._paint_clips(painter)

    def _axes(self) -> tuple[XYPanel, Box, Style]:
        """Give the axes of what is in view, with the box and the style to draw them in."""
        assert self.chart
        return self.chart.axes_panel(self.limits), Box(4, 4, self.width() - 4, self.height() - 4), style_of(self)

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
        colour_names = [self.chart.colour_name(group) for group in range(len(self.chart.names))]
        if len(inside) <= _FEW:
            for group in np.unique(groups[inside]).tolist():
                own = pixels[inside[groups[inside] == group]]
                radius = 2.5 if len(inside) > 300 else 3.5
                paint_marks(
                    painter, [marker_marks(own, self.chart.marker(group), radius, theme.palette[colour_names[group]])]
                )
            return
        colours = np.array([theme.colour(colour_name).rgba() for colour_name in colour_names], np.uint32)
        image = np.zeros(height * width, np.uint32)
        places = y[inside].astype(int) * width + x[inside].astype(int)
        shades = colours[groups[inside]]
        for down, right in np.ndindex(size, size):
            image[places + (down * width + right)] = shades
        picture = QImage(image.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)
        painter.drawImage(QRectF(area.left(), area.top(), width / ratio, height / ratio), picture)

    def paint_moving(self, painter: QPainter) -> None:
        if self.chart and len(self._pixels):
            painter.setClipRect(self.area())
            paint_marks(painter, [ring(centre, style_of(self)) for centre in self.to_pixels(self.chart.open_point)])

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
            self.limits, self._moved = self.chart.limits, False
            self.renew()

    def wheelEvent(self, event: QWheelEvent) -> None:
        fixed = self.under(event.position())
        self.show_range(fixed + (self.limits - fixed) / 1.002 ** event.angleDelta().y())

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
