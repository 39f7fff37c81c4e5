"""The map of joints against time, with a cursor that follows the timeline and can be dragged."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetricsF, QImage, QMouseEvent, QPainter
from PySide6.QtWidgets import QToolTip

from viewshift.drawing.importance_chart import ImportanceChart, lay_out
from viewshift.geometry.cameras import Box
from viewshift.panels.contents import ImportanceMap
from viewshift_app import theme
from viewshift_app.canvas.layered import Layered
from viewshift_app.widgets.controls import tip

_MARGIN = 6  # pixels
_BEFORE_ANCHOR = {"left": 0, "center": 0.5, "right": 1}  # the share of a label's length


class ImportanceView(Layered):
    """Paints an `ImportanceMap`, and tells the value under the pointer. `seek` is given a frame that is picked."""

    def __init__(self, seek: Callable[[int], None]) -> None:
        super().__init__()
        self.importance: ImportanceMap | None = None
        self.chart: ImportanceChart | None = None  # as last painted
        self._frame = 0
        self._seek = seek
        self.setMouseTracking(True)

    def show_importance(self, importance: ImportanceMap) -> None:
        self.importance = importance
        self.renew()

    def show_frame(self, frame: int) -> None:
        self._frame = frame
        self.update()

    def readout(self, pointer: QPointF) -> str:
        """Tell the joint, the frame and the importance at a point. It is empty off the map."""
        cell = self.chart.cell_at(pointer.x(), pointer.y()) if self.chart else None
        if self.chart is None or cell is None:
            return ""
        frame, person, joint = cell
        values = self.chart.importance.values[:, person, joint]
        if np.isnan(values[frame]):
            return f"Person {person + 1} is not in frame {frame + 1}."
        name = self.chart.importance.layout.joints[joint]
        return f"{name}: {values[frame]:+.2g} in frame {frame + 1}, {np.nansum(values):+.2f} in the whole clip"

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.chart and event.buttons() & Qt.MouseButton.LeftButton:
            self._seek(self.chart.frame_at(event.position().x()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        QToolTip.showText(event.globalPosition().toPoint(), tip(self.readout(event.position())), self)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and QToolTip.isVisible():
            return True  # or the panel's own tooltip would replace the value as soon as the pointer rests
        return super().event(event)

    def paint_still(self, painter: QPainter) -> None:
        if self.importance is None:
            return
        size = self.fontInfo().pixelSize()
        room = Box(_MARGIN, _MARGIN, self.width() - _MARGIN, self.height() - _MARGIN / 2)
        self.chart = lay_out(self.importance, room, size, QFontMetricsF(self.font()).horizontalAdvance)
        for pixels, box in self.chart.images(theme.palette):
            image = QImage(pixels.data, pixels.shape[1], len(pixels), pixels.strides[0], QImage.Format.Format_RGB888)
            painter.drawImage(QRectF(box.left, box.top, box.width, box.height), image)
        font = self.font()
        for label in self.chart.labels:
            font.setPixelSize(max(int(label.size * size), 1))
            painter.setFont(font)
            painter.setPen(theme.colour(label.ink))
            before = _BEFORE_ANCHOR[label.align] * QFontMetricsF(font).horizontalAdvance(label.text)
            painter.drawText(QPointF(label.x - before, label.y + 0.35 * font.pixelSize()), label.text)

    def paint_moving(self, painter: QPainter) -> None:
        if self.chart:
            painter.setPen(theme.colour("text"))
            painter.drawLines([QLineF(*ends) for ends in self.chart.cursors(self._frame).reshape(-1, 4).tolist()])
