"""Accuracy against the amount of a change, with intervals. A click on a point chooses it."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QToolTip

from viewshift.evaluation.robustness.changes import Condition
from viewshift.panels.data_set_charts import Chart
from viewshift.panels.robustness import RobustnessChart, RobustnessCurve
from viewshift_app import theme
from viewshift_app.canvas.plots import Plot
from viewshift_app.widgets.controls import paint_message, tip

_ALIGN = Qt.AlignmentFlag
_REACH = 24  # pixels from a point within which a click means it
_RADIUS = 3.5  # pixels
_BAND_OPACITY = 0.14


def _polygon(pixels: np.ndarray) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in pixels.tolist()])


class RobustnessPlot(Plot):
    """Shows a `RobustnessChart`. `picked` gives the place of the model, and the condition, of a clicked point."""

    picked = Signal(int, object)

    def __init__(self) -> None:
        super().__init__()
        self.chart = Chart("")
        self._chosen: tuple[int, Condition] | None = None
        self.setMouseTracking(True)

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        if isinstance(chart, RobustnessChart):
            margin = 0.06 * np.ptp(chart.x) if chart.joined else 0.5
            self.limits = np.array([[chart.x[0] - margin, -3], [chart.x[-1] + margin, 103]])
            self.x_name = chart.x_name if chart.joined else " "  # the names of the limbs take both lines
            self.y_name = chart.y_name
        self.renew()

    def show_chosen(self, model: int, condition: Condition) -> None:
        """Ring that model's point, if this chart has the condition."""
        self._chosen = model, condition
        self.update()

    def y_labels_width(self) -> int:
        return self.fontMetrics().horizontalAdvance("100")

    def points(self, chart: RobustnessChart, model: int, values: np.ndarray | None = None) -> np.ndarray:
        """Give the pixels (amounts, 2) of a model's points, or of other `values` at their places."""
        x = chart.x
        if not chart.joined:  # side by side, or their error bars would hide each other
            x = x + 0.22 * (model - (len(chart.curves) - 1) / 2)
        return self.to_pixels(np.stack([x, chart.curves[model].values if values is None else values], 1))

    def paint_still(self, painter: QPainter) -> None:
        chart = self.chart
        if not isinstance(chart, RobustnessChart):
            paint_message(painter, QRectF(self.rect()), chart.lacks)
            return
        self._paint_y_axis(painter)
        self._paint_x_axis(painter, chart)
        self.paint_axis_names(painter)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for model, curve in enumerate(chart.curves):
            self._paint_intervals(painter, chart, model, curve)
        for baseline in chart.baselines:
            painter.setPen(QPen(theme.colour(baseline.ink), 1.2, Qt.PenStyle.DashLine))
            painter.drawLine(self._level(baseline.value))
        for model, curve in enumerate(chart.curves):
            points = _polygon(self.points(chart, model))
            painter.setPen(QPen(theme.colour(curve.ink), 2))
            if chart.joined:
                painter.drawPolyline(points)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(curve.ink))
            for point in points.toList():
                painter.drawEllipse(point, _RADIUS, _RADIUS)

    def paint_moving(self, painter: QPainter) -> None:
        chart = self.chart
        if not (isinstance(chart, RobustnessChart) and self._chosen):
            return
        model, condition = self._chosen
        if condition in chart.conditions and model < len(chart.curves):
            x, y = self.points(chart, model)[chart.conditions.index(condition)].tolist()
            painter.setPen(QPen(theme.colour("text"), 1.5))
            painter.drawEllipse(QPointF(x, y), 2 * _RADIUS, 2 * _RADIUS)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        chart = self.chart
        found = self._point_near(event.position())
        self.setCursor(Qt.CursorShape.PointingHandCursor if found else Qt.CursorShape.ArrowCursor)
        if found and isinstance(chart, RobustnessChart):
            model, at = found
            curve = chart.curves[model]
            values = f"{curve.values[at]:.0f}% ({curve.low[at]:.0f}% to {curve.high[at]:.0f}%)"
            text = f"{curve.name}, {chart.conditions[at].title}: {values}"
            QToolTip.showText(event.globalPosition().toPoint(), tip(text), self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        found = self._point_near(event.position())
        if found and isinstance(self.chart, RobustnessChart) and event.button() == Qt.MouseButton.LeftButton:
            model, at = found
            self.picked.emit(model, self.chart.conditions[at])

    def _point_near(self, pointer: QPointF) -> tuple[int, int] | None:
        """Find the model and the place of the nearest point, if it is within reach."""
        chart = self.chart
        if not isinstance(chart, RobustnessChart):
            return None
        points = np.stack([self.points(chart, model) for model in range(len(chart.curves))])
        distances = np.linalg.norm(points - [pointer.x(), pointer.y()], axis=-1)
        if distances.min() > _REACH:
            return None
        return divmod(int(distances.argmin()), len(chart.x))

    def _level(self, percent: float) -> QLineF:
        area = self.area()
        y = float(self.to_pixels(np.array([0, percent]))[1])
        return QLineF(area.left(), y, area.right(), y)

    def _paint_y_axis(self, painter: QPainter) -> None:
        line = self.fontMetrics().height()
        for percent in range(0, 101, 25 if self.area().height() > 7 * line else 50):
            level = self._level(percent)
            painter.setPen(theme.colour("floor"))
            painter.drawLine(level)
            painter.setPen(theme.colour("muted"))
            box = QRectF(0, level.y1() - line / 2, level.x1() - 4, line)
            painter.drawText(box, _ALIGN.AlignRight | _ALIGN.AlignVCenter, str(percent))

    def _paint_x_axis(self, painter: QPainter, chart: RobustnessChart) -> None:
        """Label the amounts from the unchanged one outwards, without those that would touch a label that is there."""
        area = self.area()
        places = self.to_pixels(np.stack([chart.x, np.zeros_like(chart.x)], 1))[:, 0].tolist()
        painter.setPen(theme.colour("floor"))
        painter.drawLine(QLineF(places[chart.unchanged], area.top(), places[chart.unchanged], area.bottom()))
        painter.setPen(theme.colour("muted"))
        metrics = self.fontMetrics()
        least_gap = max(map(metrics.horizontalAdvance, chart.ticks)) + 4 if chart.joined else 0
        taken: list[float] = []
        for at in sorted(range(len(places)), key=lambda at: abs(at - chart.unchanged)):
            if all(abs(places[at] - other) >= least_gap for other in taken):
                room = QRectF(places[at] - 50, area.bottom() + 3, 100, 2 * metrics.height())
                painter.drawText(room, _ALIGN.AlignHCenter, chart.ticks[at].replace(" ", "\n"))
                taken.append(places[at])

    def _paint_intervals(self, painter: QPainter, chart: RobustnessChart, model: int, curve: RobustnessCurve) -> None:
        low = self.points(chart, model, curve.low)
        high = self.points(chart, model, curve.high)
        colour = theme.colour(curve.ink)
        painter.save()
        if chart.joined:
            painter.setOpacity(_BAND_OPACITY)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawPolygon(_polygon(np.concatenate([low, high[::-1]])))
        else:
            painter.setPen(QPen(colour, 1.5))
            painter.drawLines([QLineF(*ends) for ends in np.hstack([low, high]).tolist()])
        painter.restore()
