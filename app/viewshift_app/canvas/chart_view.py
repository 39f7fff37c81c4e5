"""Showing anything that draws itself: a chart, or the key to some colours."""

import math
from collections.abc import Iterable

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from viewshift.drawing.charts.chart import Chart, Drawable, Drawing
from viewshift.drawing.charts.legends import FlowKey, Legend
from viewshift.drawing.display_list import inset
from viewshift.geometry.cameras import Box
from viewshift_app.canvas.layered import Layered
from viewshift_app.canvas.marks import paint_marks, style_of

_MARGIN = 6  # pixels


class ChartView(Layered):
    """Paints a chart's marks, and tells what is under the pointer. `picked` gives the value of what is clicked."""

    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.chart: Drawable = Chart("")
        self._frame = 0
        self._drawing = Drawing([])
        self._drawn_for: object = None
        self.setMouseTracking(True)

    @property
    def drawing(self) -> Drawing:
        """The chart as it is laid out at the widget's size."""
        box = inset(Box(0, 0, self.width(), self.height()), *[_MARGIN] * 4)
        wanted = (self.chart, box, style_of(self))
        if wanted != self._drawn_for:
            self._drawn_for = wanted
            self._drawing = self.chart.draw(box, style_of(self))
        return self._drawing

    def show_chart(self, chart: Drawable) -> None:
        if chart is not self.chart:
            self.chart = chart
            self._drawn_for = None
            self.renew()

    def show_frame(self, frame: int) -> None:
        self._frame = frame
        if self.isVisible() and self.drawing.moving(frame):
            self.update()

    def paint_still(self, painter: QPainter) -> None:
        paint_marks(painter, self.drawing.marks)

    def paint_moving(self, painter: QPainter) -> None:
        paint_marks(painter, self.drawing.moving(self._frame))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        value = self.drawing.hit(event.position().x(), event.position().y()).value
        if value is not None and event.buttons() & Qt.MouseButton.LeftButton:
            self.picked.emit(value)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        hit = self.drawing.hit(event.position().x(), event.position().y())
        self.setCursor(Qt.CursorShape.ArrowCursor if hit.value is None else Qt.CursorShape.PointingHandCursor)
        self.show_readout(event, [hit.text])
        if self.drawing.follows_drag:
            self.mousePressEvent(event)


class KeyView(QWidget):
    """Paints the key to some colours on the window's ground. In a layout, it is as tall as it needs."""

    def __init__(self, names_and_colours: Iterable[tuple[str, str]] = ()) -> None:
        super().__init__()
        self.key: Legend | FlowKey = Legend.of(names_and_colours)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def show_key(self, key: Legend | FlowKey) -> None:
        if key != self.key:
            self.key = key
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        width = math.ceil(self.key.length(style_of(self)))
        return QSize(width, self.heightForWidth(width))

    def heightForWidth(self, width: int) -> int:
        return math.ceil(self.key.height(width, style_of(self)))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_marks(painter, self.key.draw(Box(0, 0, self.width(), self.height()), style_of(self)).marks)
