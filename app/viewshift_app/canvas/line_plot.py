"""The plot that shows every curve of the window: it zooms, pans, and tells the values under the pointer."""

import html
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QToolButton, QToolTip

from viewshift.drawing.line_chart import Line, LineChart, Tick, decimated, linear_ticks, log_ticks, padded_range
from viewshift_app import theme
from viewshift_app.canvas.plots import Plot
from viewshift_app.canvas.pyqtgraph_import import pyqtgraph_import
from viewshift_app.widgets.controls import paint_fitted, paint_message

if TYPE_CHECKING:
    from viewshift_app.canvas.line_renderer import LineRenderer

_MOST_ZOOM = 1000  # times, along y; along x, two whole units stay in view


class LinePlot(Plot):
    """Curves over a count, such as frames or training steps, with a cursor at one value of it.

    The wheel zooms about the pointer, along one axis only if the pointer is on that axis's labels. A drag pans. A
    double click, or the button that appears, shows everything again.
    """

    def __init__(self, unit: str = "step") -> None:
        """`unit` names what x counts."""
        super().__init__()
        self.unit = unit
        self.lines: Sequence[Line] = ()
        self.cursor_at: float | None = None
        self.logarithmic = False
        self.zoomed = False
        self._placed_lines: Sequence[Line] = ()  # in the axes' coordinates, which on a log axis are logarithms
        self._full_limits = self.limits
        self._labels_width = 0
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
            x, y = self._placed(points).T
            low, high = padded_range(y) if least_span is None else padded_range(np.append(y, 0), least_span)
            self._full_limits = np.array([[x.min(), low], [max(x.max(), x.min() + 1), high]])
            if x.min() == x.max():  # a first point stands in the middle
                self._full_limits[0, 0] -= 1
        self.show_range(self.limits if keep_zoom else self._full_limits)

    def show_range(self, limits: np.ndarray) -> None:
        """Bring a range (2, 2) into view, moved or shrunk so that it stays within that of the data."""
        full_low, full_high = self._full_limits
        spans = np.minimum(limits[1] - limits[0], full_high - full_low)
        low = np.clip(limits[0], full_low, full_high - spans)
        self.limits = np.array([low, low + spans])
        self.zoomed = bool((spans < 0.9999 * (full_high - full_low)).any())
        self.reset_button.setVisible(self.zoomed)
        self._measure_labels()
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
        """Lay out what is in view, for pyqtgraph to draw on the screen or matplotlib in a file."""
        width = self.area().width()
        left, right = self.limits[:, 0].tolist()
        columns = max(round(width * self.devicePixelRatioF()), 1)
        lines = [replace(line, points=decimated(line.points, left, right, columns)) for line in self._placed_lines]
        metrics = self.fontMetrics()
        x_ticks = []
        most = width / (metrics.horizontalAdvance(f"{right:,.0f}") + 1.6 * metrics.height())
        for value, text in linear_ticks(left, right, most, least_step=1):
            half = metrics.horizontalAdvance(text) / 2
            if self._unit_box().right() + 3 <= self.x_pixel(value) - half <= self.width() - 2 * half:
                x_ticks.append((value, text))
        return LineChart(lines, self.limits, x_ticks, self._y_ticks())

    def readout(self, pointer: QPointF) -> list[str]:
        """Tell the sample nearest to the pointer, and each curve's value there, as lines of plain text."""
        x = self.under(pointer)[0]
        samples = np.concatenate([line.points[:, 0] for line in self.lines])
        nearest = samples[np.abs(samples - x).argmin()]
        texts = [f"{self.unit} {nearest:,.0f}"]
        for line in self.lines:
            values = line.points[line.points[:, 0] == nearest, 1]
            if len(values) and np.isfinite(values[-1]):
                texts.append(f"{line.name}: {values[-1]:.4g}")
        return texts

    def y_labels_width(self) -> int:
        return self._labels_width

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
        self._measure_labels()  # the font may have changed
        self._renderer.paint(painter, self.chart(), self.area())
        self._paint_unit(painter)

    def paint_exported(self, painter: QPainter) -> None:
        if self.lack is not None:
            paint_message(painter, QRectF(self.rect()), self.lack)
            return
        from viewshift_app.canvas.line_export import paint_as_vectors

        paint_as_vectors(painter, self.chart(), self.area(), self)
        self._paint_unit(painter)

    def paint_moving(self, painter: QPainter) -> None:
        if self.lack is not None or self.cursor_at is None:
            return
        if self.limits[0, 0] <= self.cursor_at <= self.limits[1, 0]:
            area = self.area()
            x = round(self.x_pixel(self.cursor_at)) + 0.5
            painter.setPen(theme.colour("text"))
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._measure_labels()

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
        elif self.area().contains(pointer):
            QToolTip.showText(event.globalPosition().toPoint(), _readout_tip(self.readout(pointer)), self)
        else:
            QToolTip.hideText()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._dragged_from = event.position()
        self.reset_zoom()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and self.lack is None and QToolTip.isVisible():
            return True  # or the panel's own tooltip would replace the values as soon as the pointer rests
        return super().event(event)

    def _placed(self, points: np.ndarray) -> np.ndarray:
        y = np.where(np.isfinite(points[:, 1]), points[:, 1], np.nan)
        return np.column_stack([points[:, 0], np.log10(y) if self.logarithmic else y])

    def _y_ticks(self) -> list[Tick]:
        low, high = self.limits[:, 1].tolist()
        most = min(self.area().height() / self.fontMetrics().height() / 1.4, 10)
        return log_ticks(low, high, most) if self.logarithmic else linear_ticks(low, high, most)

    def _measure_labels(self) -> None:
        labels = ["-0.00", *(text for _, text in self._y_ticks())]
        self._labels_width = max(map(self.fontMetrics().horizontalAdvance, labels))
        self.reset_button.adjustSize()
        self.reset_button.move(self.width() - self.reset_button.width() - 2, 2)

    def _unit_box(self) -> QRectF:
        area = self.area()
        return QRectF(2, area.bottom() + 3, area.left() - 10, self.fontMetrics().height())

    def _paint_unit(self, painter: QPainter) -> None:
        painter.setPen(theme.colour("muted"))
        paint_fitted(painter, self._unit_box(), self.unit)


def _readout_tip(texts: Sequence[str]) -> str:
    """Make a tooltip with a line for each text. Names come from users' files, so they are escaped."""
    return "<p style='white-space: pre'>" + "<br>".join(map(html.escape, texts)) + "</p>"
