"""A panel with a still layer, which is painted once and kept, under one that moves."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPaintEngine, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QToolTip, QWidget

from viewshift_app import theme
from viewshift_app.widgets.controls import readout_tip


class Layered(QWidget):
    """The base of panels that are painted in two layers, so that playback repaints only what moves."""

    _reads_out = False

    def __init__(self) -> None:
        super().__init__()
        self._still = QPixmap()
        self._painted_for: object = None  # the size, pixel ratio, theme and font of the still layer
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def paint_still(self, painter: QPainter) -> None:
        """Paint what stays the same from frame to frame. It is kept until `renew` is called."""
        raise NotImplementedError

    def paint_exported(self, painter: QPainter) -> None:
        """Paint the still layer into a picture that is being saved or copied, which may be vectors."""
        self.paint_still(painter)

    def paint_moving(self, painter: QPainter) -> None:
        """Paint what changes from frame to frame, over the still layer."""

    def renew(self) -> None:
        """Have the still layer painted again, because what it shows has changed."""
        self._painted_for = None
        self.update()

    def show_readout(self, event: QMouseEvent, lines: Sequence[str]) -> None:
        """Tell the values under the pointer in a tooltip. With none, the panel's own tooltip comes as usual."""
        if any(lines):
            QToolTip.showText(event.globalPosition().toPoint(), readout_tip(lines), self)
        elif self._reads_out:
            QToolTip.hideText()
        self._reads_out = any(lines)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and self._reads_out:
            return True  # or the panel's own tooltip would replace the values as soon as the pointer rests
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setClipRect(self.rect())
            raster = painter.paintEngine().type() == QPaintEngine.Type.Raster
            if raster and painter.deviceTransform().m11() == self.devicePixelRatioF():
                painter.drawPixmap(0, 0, self._still_layer())
            else:
                painter.save()
                painter.fillRect(self.rect().adjusted(0, 0, 1, 1), theme.colour("background"))
                self.paint_exported(painter)
                painter.restore()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_moving(painter)

    def _still_layer(self) -> QPixmap:
        ratio = self.devicePixelRatioF()
        state = (self.size(), ratio, theme.name, self.font())
        if state != self._painted_for:
            self._painted_for = state
            self._still = QPixmap(self.size() * ratio)
            self._still.setDevicePixelRatio(ratio)
            self._still.fill(theme.colour("background"))
            with QPainter(self._still) as painter:
                painter.setFont(self.font())
                self.paint_still(painter)
        return self._still


class AxesView(Layered):
    """A panel with an x and a y axis. Subclasses draw the ticks and the data."""

    def __init__(self) -> None:
        super().__init__()
        self.limits = np.array([[0.0, 0.0], [1.0, 1.0]])  # the least x and y in view, then the greatest
        self.setMinimumSize(120, 80)

    def sizeHint(self) -> QSize:
        return QSize(200, 150)

    def area(self) -> QRectF:
        """Give the rectangle between the axes, in which the data is drawn."""
        raise NotImplementedError

    def to_pixels(self, points: np.ndarray) -> np.ndarray:
        """Convert points (..., 2) from the axes' coordinates to the widget's."""
        area = self.area()
        low, high = self.limits
        return (points - low) * ([area.width(), -area.height()] / (high - low)) + [area.left(), area.bottom()]

    def under(self, pointer: QPointF) -> np.ndarray:
        """Convert a place in the widget to the axes' coordinates (2,)."""
        area = self.area()
        low, high = self.limits
        shares = (pointer.x() - area.left()) / area.width(), (area.bottom() - pointer.y()) / area.height()
        return low + (high - low) * shares
