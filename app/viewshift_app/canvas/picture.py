"""Showing a camera's picture, or a map of flow or error, frame by frame."""

import math

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPaintEngine, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from viewshift.drawing.depth_colours import NO_DEPTH
from viewshift.drawing.palette import DARK
from viewshift.drawing.projection import INFERRED_GIRTH, INFERRED_OPACITY
from viewshift.export.faces import faceless
from viewshift.panels.contents import GLITCH, Bodies, LazyFrames, Picture
from viewshift.panels.sheets import inferred_notes
from viewshift_app import theme
from viewshift_app.widgets.controls import paint_message, tip

_CENTRE = Qt.AlignmentFlag.AlignCenter
_PENDING_OPACITY = 0.25


class PictureView(QWidget):
    """The present frame of a `Picture`, with its skeleton, caption and coloured border."""

    clicked = Signal()
    pointed = Signal(object)  # the row and column of the pixel under the pointer, or None

    mark: tuple[int, int] | None = None  # the row and column of a pixel to frame

    def __init__(self) -> None:
        super().__init__()
        self.picture = Picture()
        self.frame = 0
        self.hide_faces = False
        self._overlay = True
        self.setMinimumSize(90, 90)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def show_picture(self, picture: Picture, overlay: bool = True) -> None:
        if picture is self.picture and overlay == self._overlay:
            return
        self.picture = picture
        self._overlay = overlay
        notes = inferred_notes([picture]) if overlay else []
        self.setToolTip("".join(map(tip, [picture.detail or picture.message, *notes])))
        self.update()

    def show_frame(self, frame: int) -> None:
        if frame != self.frame and self.picture.frames is not None:
            self.update()
        self.frame = frame

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        area = self._whole_area()
        at = event.position()
        down, right = (at.y() - area.top()) / area.height(), (at.x() - area.left()) / area.width()
        if self.picture.frames is None or not (self.area().contains(at) and 0 <= down < 1 and 0 <= right < 1):
            self.pointed.emit(None)
        else:
            rows, columns = self.picture.frames.shape[1:3]
            self.pointed.emit((int(down * rows), int(right * columns)))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and self.mark:
            return True  # or its own tooltip would replace the marked pixel's values
        return super().event(event)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colour("background"))
            font = painter.font()
            area = self.area()
            font.setPixelSize(max(9, round(min(0.9 * self.fontInfo().pixelSize(), area.width() / 14))))
            painter.setFont(font)
            if self.picture.frames is None:
                paint_message(painter, area, self.picture.message)
            else:
                self._paint_frame(painter, area, self.picture.frames)

    def area(self) -> QRectF:
        """Give the rectangle in which the picture is drawn: as large as fits, in its own shape."""
        height, width = (1, 1) if self.picture.frames is None else self.picture.frames.shape[1:3]
        zoom = min(self.width() / width, self.height() / height)
        width, height = int(width * zoom), int(height * zoom)
        return QRectF((self.width() - width) // 2, (self.height() - height) // 2, width, height)

    def _whole_area(self) -> QRectF:
        """Give the rectangle of all the picture's patches, of which a painted flow shows only a part."""
        area = self.area()
        if not self.picture.patch_map:
            return area
        view = self.picture.patch_map.view
        side = area.width() / view.width
        return QRectF(area.left() - side * view.left, area.top() - side * view.top, side, side)

    def _paint_frame(self, painter: QPainter, area: QRectF, frames: np.ndarray | LazyFrames) -> None:
        picture = self.picture
        ended = self.frame >= len(frames)
        at = min(self.frame, len(frames) - 1)
        hidden = self.hide_faces and picture.faces
        is_raster = painter.paintEngine().type() == QPaintEngine.Type.Raster  # a PDF or an SVG may be enlarged
        side = area.width() * painter.deviceTransform().m11() if is_raster else np.inf
        frame = np.ascontiguousarray(faceless(picture, at) if hidden else picture.pixels(at, side))
        # A flow's patches stay square: blending them would show detail that is not there.
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, len(frame) > 64)
        form = QImage.Format.Format_RGBA8888 if frame.shape[2] == 4 else QImage.Format.Format_RGB888
        if picture.stream == "depth":  # whose empty ground goes on to the panel's edges
            painter.fillRect(self.rect(), QColor(*NO_DEPTH))
        if picture.pending is not None and picture.pending[at]:  # or it would pass for a body that keeps still
            painter.setOpacity(_PENDING_OPACITY)
        painter.drawImage(area, QImage(frame.data, frame.shape[1], frame.shape[0], frame.strides[0], form))
        painter.setOpacity(1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setClipRect(area)
        if ended:
            painter.fillRect(area, QColor(0, 0, 0, 150))
            painter.setPen(QColor(*DARK["text"]))
            painter.drawText(area, _CENTRE, f"ended at frame {len(frames)}")
        elif picture.bodies and self._overlay and self.frame < len(picture.bodies.points):
            self._paint_bodies(painter, area, picture.bodies)
        elif picture.patch_map:
            self._paint_arrows(painter, area, picture.patch_map.arrows(at))
        if self.mark:
            whole = self._whole_area()
            width, height = whole.width() / frames.shape[2], whole.height() / frames.shape[1]
            painter.setPen(QPen(theme.colour("text"), 1.5))
            painter.drawRect(
                QRectF(whole.left() + self.mark[1] * width, whole.top() + self.mark[0] * height, width, height)
            )
        tags = ["rendered"] * picture.rendered + [GLITCH] * picture.has_glitch(self.frame)
        painter.setClipping(False)
        if tags:
            self._paint_tag(painter, " · ".join(tags), top=True)
        caption = f"{picture.caption} · faces hidden" if hidden else picture.caption
        if caption:
            self._paint_tag(painter, caption, top=False)

    def _paint_arrows(self, painter: QPainter, area: QRectF, arrows: np.ndarray) -> None:
        points = arrows * area.width() + [area.left(), area.top()]
        lines = np.concatenate([points[:, :-1], points[:, 1:]], -1).reshape(-1, 4)
        painter.setPen(QPen(theme.colour("text"), max(1, area.width() / 260), c=Qt.PenCapStyle.RoundCap))
        painter.drawLines([QLineF(*line) for line in lines.tolist()])

    def _paint_bodies(self, painter: QPainter, area: QRectF, bodies: Bodies) -> None:
        points = bodies.points[self.frame] * [area.width(), area.height()] + [area.left(), area.top()]
        inferred = bodies.inferred_in(self.frame).tolist()
        lines: dict[tuple[str, bool], list[QLineF]] = {}
        for person, joints in enumerate(points):
            bones = joints[np.array(bodies.layout.bones)].reshape(-1, 4).tolist()
            for (_, child), ends in zip(bodies.layout.bones, bones, strict=True):
                if math.isfinite(sum(ends)):
                    pen = bodies.colour_name(person, child), inferred[person][child]
                    lines.setdefault(pen, []).append(QLineF(*ends))
        for (colour_name, is_inferred), own in lines.items():
            colour = QColor(*DARK[colour_name])
            width = max(1.4, area.width() / 130)
            if is_inferred:
                colour.setAlphaF(INFERRED_OPACITY)
                width = max(1, INFERRED_GIRTH * width)
            painter.setPen(QPen(colour, width, c=Qt.PenCapStyle.RoundCap))
            painter.drawLines(own)

    def _paint_tag(self, painter: QPainter, text: str, top: bool) -> None:
        flags = Qt.TextFlag.TextWordWrap
        room = QRectF(self.rect()).adjusted(10, 5, -10, -6)
        box = painter.boundingRect(
            room, flags | (Qt.AlignmentFlag.AlignTop if top else Qt.AlignmentFlag.AlignBottom), text
        )
        ground = QColor(theme.colour("background"))
        ground.setAlpha(200)
        painter.fillRect(box.adjusted(-3, 0, 3, 0), ground)
        painter.setPen(theme.colour("text"))
        painter.drawText(box, flags, text)
