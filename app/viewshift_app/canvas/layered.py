"""A panel with a still layer, which is painted once and kept, under one that moves."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPaintEngine, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from viewshift_app import theme


class Layered(QWidget):
    """The base of panels that are painted in two layers, so that playback repaints only what moves."""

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
