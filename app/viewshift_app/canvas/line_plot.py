"""The plot that shows every curve of the window: it zooms, pans, and tells the values under the pointer."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QToolButton

from viewshift.drawing.charts.lines import Curves, Line, LineChart, full_limits
from viewshift.geometry.cameras import Box
from viewshift_app import theme
from viewshift_app.canvas.layered import AxesView
from viewshift_app.canvas.marks import as_rectangle, paint_marks, style_of
from viewshift_app.canvas.pyqtgraph_import import pyqtgraph_import
from viewshift_app.widgets.controls import paint_message

if TYPE_CHECKING:
    from viewshift_app.canvas.line_renderer import LineRenderer

_MOST_ZOOM = 1000  # times, along y; along x, two whole units stay in view
_REACH = 6  # pixels within which the pointer is on the cursor, or has not moved


class LinePlot(AxesView):
    """Curves over a count, such as frames or training steps, with a cursor at one value of it.

    The wheel zooms about the pointer, along one axis only if the pointer is on that axis's labels. A drag pans. A
    double click, or the button that appears, shows everything again.
    """

    def __init__(self, unit: str = "step") -> None:
        """`unit` names what x counts."""
        super().__init__()
        self.unit = unit
        self.lines: Sequence[Line] = ()
        self.lack: str | None = ""  # why the plot is empty; None if it is not
        self.cursor_at: float | None = None
        self.logarithmic = False
        self.zoomed = False
        self._placed_lines: Sequence[Line] = ()  # in the axes' coordinates, which on a log axis are logarithms
        self._full_limits = self.limits
        self._chart: LineChart | None = None
        self._laid_out_for: object = None
        self._dragged_from = QPointF()
        self._renderer: LineRenderer | None = None
        self._waiting = False  # for pyqtgraph's import
        self.reset_button = QToolButton(self)
        self.reset_button.setText("Show all")
        self.reset_button.setToolTip("Undo the zoom. A double click on the plot does the same.")
        self.reset_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.reset_button.clicked.connect(self.reset_zoom)
        self.reset_button.hide()
        self.setMouseTracking(True)

    def show_lines(
        self, lines: Sequence[Line], lack: str = "", least_span: float | None = None, logarithmic: bool = False
    ) -> None:
        """Show these curves, or the message `lack` if they have no points. A zoom stays, as a run's curves grow.

        With `least_span`, the y axis covers zero and that much. It is `logarithmic` only if it can then show every
        value, that is, if all are above zero.
        """
        points = np.concatenate([np.zeros((0, 2)), *(line.points for line in lines)])
        self.lines = lines
        self.lack = None if len(points) else lack
        logarithmic = logarithmic and not (points[:, 1] <= 0).any()
        keep_zoom = self.zoomed and len(points) > 0 and logarithmic == self.logarithmic
        self.logarithmic = logarithmic
        self._placed_lines = [replace(line, points=self._placed(line.points)) for line in lines]
        if len(points):
            self._full_limits = full_limits(self._placed_lines, least_span)
        self.show_range(self.limits if keep_zoom else self._full_limits)

    def show_range(self, limits: np.ndarray) -> None:
        """Bring a range (2, 2) into view, moved or shrunk so that it stays within that of the data."""
        full_low, full_high = self._full_limits
        spans = np.minimum(limits[1] - limits[0], full_high - full_low)
        low = np.clip(limits[0], full_low, full_high - spans)
        self.limits = np.array([low, low + spans])
        self.zoomed = bool((spans < 0.9999 * (full_high - full_low)).any())
        self.reset_button.setVisible(self.zoomed)
        self._chart = None
        self.renew()

    def reset_zoom(self) -> None:
        self.show_range(self._full_limits)

    def show_cursor(self, x: float | None) -> None:
        """Move the cursor. Only the strips that it leaves and enters are painted again."""
        before = self.cursor_at
        self.cursor_at = x
        for place in (before, x):
            if place is not None:
                self.update(int(np.clip(self.x_pixel(place), 0, self.width())) - 2, 0, 5, self.height())

    def x_pixel(self, x: float) -> float:
        """Convert a value of x to its distance from the widget's left edge."""
        return float(self.to_pixels(np.array([x, 0]))[0])

    def chart(self) -> LineChart:
        """Lay out what is in view, for pyqtgraph to paint on the screen. A saved picture has the chart's own marks."""
        box = Box(0, 0, self.width(), self.height())
        style = style_of(self)
        if self._chart is None or (box, style) != self._laid_out_for:
            self._chart = LineChart.of(self._placed_lines, self.limits, self.unit, box, style, self.logarithmic)
            self._laid_out_for = (box, style)
        return self._chart

    def area(self) -> QRectF:
        return as_rectangle(self.chart().area)

    def readout(self, pointer: QPointF) -> list[str]:
        """Tell the sample nearest to the pointer, and each curve's value there, as lines of plain text."""
        x = self.under(pointer)[0]
        samples = np.concatenate([line.points[:, 0] for line in self.lines])
        nearest = samples[np.abs(samples - x).argmin()]
        texts = [f"{self.unit} {nearest:,.0f}"]
        for line in self.lines:
            values = line.points[line.points[:, 0] == nearest, 1]
            if len(values) and np.isfinite(values[-1]):
                texts.append(f"{line.name}: {values[-1]:.4g}".removeprefix(": "))
        return texts

    def paint_still(self, painter: QPainter) -> None:
        if self.lack is not None:
            paint_message(painter, QRectF(self.rect()), self.lack)
            return
        if not pyqtgraph_import().done:
            if not self._waiting:
                self._waiting = True
                pyqtgraph_import().finished.connect(self.renew)
            paint_message(painter, QRectF(self.rect()), "Loading the plot…")
            return
        if self._renderer is None:
            from viewshift_app.canvas.line_renderer import LineRenderer

            self._renderer = LineRenderer(self)
        self._renderer.paint(painter, self.chart(), self.area())
        paint_marks(painter, [self.chart().unit, *self.chart().names()])

    def paint_exported(self, painter: QPainter) -> None:
        if self.lack is not None:
            paint_message(painter, QRectF(self.rect()), self.lack)
            return
        paint_marks(painter, self.chart().marks())

    def paint_moving(self, painter: QPainter) -> None:
        if self.lack is not None or self.cursor_at is None:
            return
        if self.limits[0, 0] <= self.cursor_at <= self.limits[1, 0]:
            area = self.area()
            x = round(self.x_pixel(self.cursor_at)) + 0.5
            painter.setPen(theme.colour("text"))
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.reset_button.adjustSize()
        self.reset_button.move(self.width() - self.reset_button.width() - 2, 2)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.lack is not None:
            event.ignore()
            return
        pointer = event.position()
        factors = np.full(2, 1.002 ** -event.angleDelta().y())
        if pointer.x() < self.area().left():
            factors[0] = 1
        elif pointer.y() > self.area().bottom():
            factors[1] = 1
        spans = self.limits[1] - self.limits[0]
        least_spans = np.array([2, np.ptp(self._full_limits[:, 1]) / _MOST_ZOOM])
        factors = np.maximum(factors, np.minimum(least_spans / spans, 1))
        fixed = self.under(pointer)
        self.show_range(fixed + (self.limits - fixed) * factors)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.lack is not None:
            return
        pointer = event.position()
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.show_range(self.limits + self.under(self._dragged_from) - self.under(pointer))
            self._dragged_from = pointer
        else:
            self.show_readout(event, self.readout(pointer) if self.area().contains(pointer) else [])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = event.position()
        self.reset_zoom()

    def _placed(self, points: np.ndarray) -> np.ndarray:
        y = np.where(np.isfinite(points[:, 1]), points[:, 1], np.nan)
        return np.column_stack([points[:, 0], np.log10(y) if self.logarithmic else y])


class CurvesView(LinePlot):
    """Curves over a clip's frames. A click goes to a frame, and a drag moves the cursor.

    Once zoomed, a drag that starts off the cursor pans. `seek` is called with the frame that the user picks.
    """

    def __init__(self, seek: Callable[[int], None]) -> None:
        super().__init__("frame")
        self._seek = seek
        self._pressed_at = QPointF()
        self._seeking = False
        self.curves: Curves | None = None

    def show_curves(self, curves: Curves) -> None:
        """Show these curves. A zoom stays only if they are those that it shows already."""
        before = self.curves
        self.curves = curves
        if before is None or before.names != curves.names or not np.array_equal(before.values, curves.values, True):
            self.zoomed = False
        if curves is not before:
            self.show_lines(curves.lines, least_span=curves.least_span)

    def show_frame(self, frame: int) -> None:
        self.show_cursor(frame + 1)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        self._pressed_at = event.position()
        on_cursor = self.cursor_at is not None and abs(self.x_pixel(self.cursor_at) - event.position().x()) <= _REACH
        self._seeking = event.button() == Qt.MouseButton.LeftButton and (on_cursor or not self.zoomed)
        if self._seeking:
            self._seek_to(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._seeking and event.buttons() & Qt.MouseButton.LeftButton:
            self._seek_to(event.position())
        else:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked = (event.position() - self._pressed_at).manhattanLength() < _REACH
        if event.button() == Qt.MouseButton.LeftButton and clicked and self.zoomed:
            self._seek_to(event.position())

    def _seek_to(self, pointer: QPointF) -> None:
        if self.lack is None:
            self._seek(round(self.under(pointer)[0]) - 1)  # the axis counts frames from 1
