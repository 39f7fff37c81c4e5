"""One 3D view. It paints the flat shapes that files are drawn from too, so it needs no OpenGL."""

from functools import cache
from itertools import groupby

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QBrush,
    QColor,
    QGradient,
    QLinearGradient,
    QMouseEvent,
    QPainter,
    QPen,
    QRadialGradient,
    QTransform,
    QWheelEvent,
)

from viewshift.drawing import projection
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.drawing.palette import Colour
from viewshift.panels.contents import Scene3D
from viewshift_app import theme
from viewshift_app.canvas.layered import Layered
from viewshift_app.widgets.controls import paint_message

_UNIT = QRectF(-1, -1, 2, 2)


@cache
def _lit(colour: Colour, ball: bool) -> QBrush:
    """Light from the upper left, on a ball or across a bone that fills the unit square."""
    gradient: QGradient = QRadialGradient(0, 0, 1, -0.35, -0.4) if ball else QLinearGradient(0, -1, 0, 1)
    stops = ((0, 1.25), (0.45, 1), (1, 0.6)) if ball else ((0, 0.85), (0.28, 1.15), (0.6, 0.92), (1, 0.55))
    for place, light in stops:
        lit = (value * light if light < 1 else value + (255 - value) * (light - 1) * 1.6 for value in colour)
        gradient.setColorAt(place, QColor(*map(round, lit)))
    return QBrush(gradient)


class SceneView(Layered):
    looked = Signal(object)  # the eye that the user asks for, or None for the first one
    dragged = Signal(float)  # degrees, in place of an orbit if it is `turnable`

    def __init__(self) -> None:
        super().__init__()
        self.space, self.eye, self.frame, self.turnable = Scene3D(), OrbitCamera(), 0, False
        self.title, self._pointer = "", QPointF()
        self.setProperty("panel", True)
        self.setMinimumSize(110, 110)
        self.setCursor(Qt.CursorShape.OpenHandCursor)

    def name(self, title: str) -> None:
        if title != self.title:
            self.title = title
            self.setAccessibleName(title)
            self.renew()

    def show_space(self, space: Scene3D, eye: OrbitCamera, frame: int) -> None:
        if (space, eye, frame) != (self.space, self.eye, self.frame):
            same_floor = (eye, space.floor, bool(len(space))) == (self.eye, self.space.floor, bool(len(self.space)))
            self.space, self.eye, self.frame = space, eye, frame
            self.update() if same_floor else self.renew()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        step, self._pointer = event.position() - self._pointer, event.position()
        right, down = step.x(), step.y()
        if event.buttons() & Qt.MouseButton.MiddleButton or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.looked.emit(self.eye.panned(right / self.height(), -down / self.height()))
        elif event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(right / 2) if self.turnable else self.looked.emit(self.eye.turned(right / 2, down / 2))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.looked.emit(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.looked.emit(self.eye.zoomed(1.001 ** event.angleDelta().y()))

    def paint_moving(self, painter: QPainter) -> None:
        if not len(self.space):
            paint_message(painter, QRectF(self.rect()), self.space.message)
            return
        made = projection.shapes(self.space, self.frame, self.eye, self.width(), self.height())
        _paint_wires(painter, made.shadows, np.arange(len(made.shadows.inks)))
        if len(made.dots):
            painter.setPen(QPen(theme.colour("faint", 0.7), max(made.dot_width, 1.5), c=Qt.PenCapStyle.SquareCap))
            painter.drawPointsNp(*made.dots.T.copy())
        strokes = made.strokes
        for solid, run in groupby(range(len(strokes.inks)), strokes.solid.tolist().__getitem__):
            (_paint_solids if solid else _paint_wires)(painter, strokes, np.fromiter(run, int))
        self._paint_labels(painter, made.labels)

    def paint_still(self, painter: QPainter) -> None:
        floor = projection.floor(self.space, self.eye, self.width(), self.height())
        back, full = np.array(theme.palette["background"]), np.array(theme.palette["floor"])
        painter.setPen(Qt.PenStyle.NoPen)
        for number, disc in enumerate(floor.discs, 1):
            painter.setBrush(QColor(*(back + (full - back) * number / len(floor.discs)).astype(int).tolist()))
            painter.drawConvexPolygon([QPointF(x, y) for x, y in disc.tolist()])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for opacity in np.unique(floor.opacity).tolist():
            painter.setPen(QPen(theme.colour("grid", 0.8 * opacity), 1))
            painter.drawLines([QLineF(*line) for line in floor.lines[floor.opacity == opacity].reshape(-1, 4).tolist()])

        painter.setPen(theme.colour("text"))
        painter.drawText(
            self.rect().adjusted(4, 4, -4, 0), Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap, self.title
        )

    def _paint_labels(self, painter: QPainter, labels: list[tuple[str, float, float, str]]) -> None:
        """One that would cover another moves down."""
        metrics, taken = painter.fontMetrics(), list[QRectF]()
        for text, x, y, ink in sorted(labels, key=lambda label: label[2]):
            width = metrics.horizontalAdvance(text) + 6
            if 0 < x < self.width():
                box = QRectF(max(0, min(x - width / 2, self.width() - width)), y, width, metrics.height())
                while any(map(box.intersects, taken)):
                    box.translate(0, 2)
                taken.append(box)
                painter.fillRect(box, theme.colour("background", 0.6))
                painter.setPen(theme.colour(ink))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def _paint_wires(painter: QPainter, strokes: projection.Strokes, which: np.ndarray) -> None:
    widths, ends = np.maximum(np.round(strokes.widths[which]), 1).tolist(), strokes.ends[which].reshape(-1, 4).tolist()
    lines: dict[tuple[str, float], list[QLineF]] = {}
    for index, width, line in zip(which.tolist(), widths, ends, strict=True):
        lines.setdefault((strokes.inks[index], width), []).append(QLineF(*line))
    for (ink, width), own in lines.items():
        cap = Qt.PenCapStyle.RoundCap if width > 4 else Qt.PenCapStyle.SquareCap  # which is much faster
        painter.setPen(QPen(theme.colour(ink), width, c=cap))
        painter.drawLines(own)


def _paint_solids(painter: QPainter, strokes: projection.Strokes, which: np.ndarray) -> None:
    ends, radii = strokes.ends[which], strokes.widths[which, None] / 2
    along = (ends[:, 1] - ends[:, 0]) / 2
    length = np.linalg.norm(along, axis=1, keepdims=True)
    along = np.where(length > 0, along, radii * [1, 0])
    across = along[:, ::-1] * [-1, 1] * radii / np.where(length > 0, length, radii)
    across *= np.where(across.sum(1, keepdims=True) < 0, -1, 1)
    placed, base = np.concatenate([along, across, ends.mean(1)], 1).tolist(), painter.transform()
    painter.setPen(Qt.PenStyle.NoPen)
    for index, ball, matrix in zip(which.tolist(), (length[:, 0] == 0).tolist(), placed, strict=True):
        painter.setTransform(QTransform(*matrix) * base)
        painter.setBrush(_lit(theme.palette[strokes.inks[index]], ball))
        painter.drawEllipse(_UNIT) if ball else painter.drawRect(_UNIT)
    painter.setTransform(base)
