"""Drawing a line chart with pyqtgraph. Import this module only once `pyqtgraph_import` is done."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QWidget

from viewshift.drawing.charts.lines import Line, LineChart, isolated_points
from viewshift_app import theme

_GRID_OPACITY = 80  # of 255
_LONGEST_PATH = 150  # points


class _Axis(pg.AxisItem):
    def boundingRect(self) -> QRectF:
        """Leave a margin, or pyqtgraph would drop each label that reaches past an end of the axis."""
        return super().boundingRect().adjusted(-40, -20, 40, 20)


class LineRenderer:
    """pyqtgraph's axes and curves for one plot, which it paints into that plot's still layer.

    Its view is never shown: a visible one would paint the axes and every curve again each time the frame cursor moved.
    All its Qt objects belong to the plot and are reused, so none is ever left to Python's collector. It is given
    numbers only, since pyqtgraph's labels would read a run's name as HTML.
    """

    def __init__(self, plot: QWidget) -> None:
        self._plot = plot
        self._view = pg.GraphicsView(plot, background=None)  # pyqtgraph measures pixels through a view
        self._view.hide()
        self._scene = self._view.scene()
        self._box = pg.ViewBox(enableMenu=False, enableMouse=False)
        self._box.disableAutoRange()
        self._scene.addItem(self._box)
        self._x_axis = self._add_axis("bottom")
        self._y_axis = self._add_axis("left")
        self._curves: list[pg.PlotCurveItem] = []
        self._dots: list[pg.ScatterPlotItem] = []

    def paint(self, painter: QPainter, chart: LineChart, area: QRectF) -> None:
        """Paint the curves inside `area`, and the axes' labels to its left and below it."""
        whole = QRectF(self._plot.rect())
        self._box.setGeometry(area)
        self._box.setRange(xRange=chart.limits[:, 0].tolist(), yRange=chart.limits[:, 1].tolist(), padding=0)
        self._box.prepareForPaint()

        for axis, ticks in ((self._x_axis, chart.x_ticks), (self._y_axis, chart.y_ticks)):
            axis.setTicks([list(ticks)])
            axis.setTickFont(self._plot.font())
            axis.setPen(theme.colour("grid", 0.5))
            axis.setTickPen(theme.colour("grid"))
            axis.setTextPen(theme.colour("muted"))
        below = whole.bottom() - area.bottom()
        self._x_axis.setHeight(below)
        self._x_axis.setGeometry(QRectF(area.left(), area.bottom(), area.width(), below))
        self._y_axis.setWidth(area.left())
        self._y_axis.setGeometry(QRectF(0, area.top(), area.left(), area.height()))

        while len(self._curves) < len(chart.lines):
            self._curves.append(pg.PlotCurveItem(antialias=True, connect="finite"))
            self._dots.append(pg.ScatterPlotItem(size=6, pen=None, antialias=True))
            self._box.addItem(self._curves[-1])
            self._box.addItem(self._dots[-1])
        for index, (curve, dots) in enumerate(zip(self._curves, self._dots, strict=True)):
            used = index < len(chart.lines)
            curve.setVisible(used)
            dots.setVisible(used)
            if used:
                _show_line(chart.lines[index], curve, dots, painter.device().devicePixelRatioF())
        self._scene.render(painter, whole, whole)

    def _add_axis(self, side: str) -> pg.AxisItem:
        axis = _Axis(side, linkView=self._box)
        axis.setGrid(_GRID_OPACITY)
        axis.setZValue(self._box.zValue() - 1)
        self._scene.addItem(axis)
        return axis


def _show_line(line: Line, curve: pg.PlotCurveItem, dots: pg.ScatterPlotItem, pixel_ratio: float) -> None:
    colour = theme.colour(line.colour_name)
    pen = QPen(colour, line.width * pixel_ratio, Qt.PenStyle.DashLine if line.dashed else Qt.PenStyle.SolidLine)
    pen.setCosmetic(True)  # so its width is in the device's pixels
    # Qt draws segments many times faster than a long jagged path, but a path is smoother and lets dashes run on.
    curve.setSegmentedLineMode("off" if line.dashed or len(line.points) <= _LONGEST_PATH else "on")
    x, y = np.ascontiguousarray(line.points.T)
    curve.setData(x, y, pen=pen, connect="finite")
    dots.setData(pos=isolated_points(line.points), brush=colour)
