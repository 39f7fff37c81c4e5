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
from viewshift.drawing.labels import scene_labels
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.drawing.palette import Colour
from viewshift.geometry.cameras import Box
from viewshift.panels.contents import GLITCH, Scene3D
from viewshift.panels.sheets import inferred_notes
from viewshift_app import theme
from viewshift_app.canvas.layered import Layered
from viewshift_app.canvas.marks import paint_marks, style_of
from viewshift_app.widgets.controls import paint_message, tip

_UNIT_SQUARE = QRectF(-1, -1, 2, 2)
_DEGREES_PER_PIXEL = 0.5  # of a drag
# Places along a gradient, each with its brightness. Above 1 is a highlight.
_BALL_STOPS = ((0, 1.25), (0.45, 1), (1, 0.6))
_BONE_STOPS = ((0, 0.85), (0.28, 1.15), (0.6, 0.92), (1, 0.55))


class SceneView(Layered):
    """Paints a frame of a 3D scene through an orbit camera. It asks for a new camera, and its owner sets it."""

    orbit_camera_asked = Signal(object)  # the OrbitCamera that the user asks for, or None for the first one
    dragged = Signal(float)  # if the view is `turnable`: the degrees of a drag, or those of its ring's handle

    def __init__(self) -> None:
        super().__init__()
        self.scene = Scene3D()
        self.orbit_camera = OrbitCamera()
        self.frame = 0
        self.turnable = False
        self._pointer = QPointF()
        self._grip: projection.Grip | None = None  # while the pointer holds the ring's camera
        self.setMouseTracking(True)
        self.setMinimumSize(110, 110)
        self.setCursor(Qt.CursorShape.OpenHandCursor)

    def show_scene(self, scene: Scene3D, orbit_camera: OrbitCamera, frame: int) -> None:
        """Show a frame of a scene through a camera. The floor is painted again only if it has changed."""
        if not scene.ring:  # else it depends on the pointer's place
            self._set_cursor()
        if (scene, orbit_camera, frame) == (self.scene, self.orbit_camera, self.frame):
            return
        same_floor = (
            orbit_camera == self.orbit_camera and scene.floor == self.scene.floor and bool(scene) == bool(self.scene)
        )
        if scene is not self.scene:
            self.setToolTip(tip(" ".join(inferred_notes([scene]))))
        self.scene = scene
        self.orbit_camera = orbit_camera
        self.frame = frame
        if same_floor:
            self.update()
        else:
            self.renew()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        if event.button() == Qt.MouseButton.LeftButton and not event.modifiers():
            self._grip = self._grip_at_pointer()
            self._move_handle()
        self._set_cursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None
        self._set_cursor()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        step = event.position() - self._pointer
        self._pointer = event.position()
        if not event.buttons():
            self._set_cursor()
        elif self._grip is not None:
            self._move_handle()
        elif event.buttons() & Qt.MouseButton.MiddleButton or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.orbit_camera_asked.emit(self.orbit_camera.panned(step.x() / self.height(), -step.y() / self.height()))
        elif event.buttons() & Qt.MouseButton.LeftButton:
            turn = step * _DEGREES_PER_PIXEL
            if self.turnable and not self.scene.ring:
                self.dragged.emit(turn.x())
            else:
                self.orbit_camera_asked.emit(self.orbit_camera.turned(turn.x(), turn.y()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.orbit_camera_asked.emit(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.orbit_camera_asked.emit(self.orbit_camera.zoomed(1.001 ** event.angleDelta().y()))

    def painted_camera(self) -> OrbitCamera:
        """Give the camera to paint through. A subclass may lag behind the one that was set."""
        return self.orbit_camera

    def painted_frame(self) -> int:
        """Give the frame to paint. A subclass may lag behind the one that was set."""
        return self.frame

    def paint_still(self, painter: QPainter) -> None:
        floor = projection.floor(self.scene, self.painted_camera(), self.width(), self.height())
        outermost = np.array(theme.palette["background"])
        innermost = np.array(theme.palette["floor"])
        painter.setPen(Qt.PenStyle.NoPen)
        for number, disc in enumerate(floor.discs, 1):
            colour = outermost + (innermost - outermost) * number / len(floor.discs)
            painter.setBrush(QColor(*colour.astype(int).tolist()))
            painter.drawConvexPolygon([QPointF(x, y) for x, y in disc.tolist()])
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for opacity in np.unique(floor.opacity).tolist():
            lines = floor.lines[floor.opacity == opacity].reshape(-1, 4)
            painter.setPen(QPen(theme.colour("grid", 0.8 * opacity), 1))
            painter.drawLines([QLineF(*line) for line in lines.tolist()])

    def paint_moving(self, painter: QPainter) -> None:
        if not len(self.scene):
            paint_message(painter, QRectF(self.rect()), self.scene.message)
            return
        shapes = projection.shapes(self.scene, self.painted_frame(), self.painted_camera(), self.width(), self.height())
        self.paint_scene(painter, shapes)
        if self.scene.glitches is not None and self.scene.glitches[self.frame : self.frame + 1].any():
            painter.setPen(theme.colour("caution"))
            painter.drawText(self.rect().adjusted(10, 2, 0, 0), Qt.AlignmentFlag.AlignTop, GLITCH)

    def paint_scene(self, painter: QPainter, shapes: projection.Shapes) -> None:
        """Paint what stands on the floor: shadows, dots, cameras, bodies and wires from far to near, and labels."""
        _paint_wires(painter, shapes.shadows, np.arange(len(shapes.shadows.colour_names)))
        if len(shapes.dots):
            painter.setPen(QPen(theme.colour("faint", 0.7), max(shapes.dot_width, 1.5), c=Qt.PenCapStyle.SquareCap))
            painter.drawPointsNp(*shapes.dots.T.copy())
        painter.setPen(Qt.PenStyle.NoPen)
        for facet in shapes.facets:
            painter.setBrush(QColor(*facet.colour(theme.palette), round(255 * facet.opacity)))
            painter.drawConvexPolygon([QPointF(x, y) for x, y in facet.corners.tolist()])
        colours = shapes.strokes.colours(theme.palette)
        is_solid = shapes.strokes.solid.tolist()
        for solid, run in groupby(range(len(is_solid)), lambda index: is_solid[index]):
            if solid:
                _paint_solids(painter, shapes.strokes, colours, np.fromiter(run, int))
            else:
                _paint_wires(painter, shapes.strokes, np.fromiter(run, int))
        self._paint_labels(painter, shapes.labels)

    def _paint_labels(self, painter: QPainter, labels: list[projection.Label]) -> None:
        style = style_of(self)
        texts = scene_labels(labels, Box(0, 0, self.width(), self.height()), style)
        for text in texts:
            width = style.length(text.text) + 6
            plate = QRectF(text.x - width / 2, text.y - style.leading / 2, width, style.leading)
            painter.fillRect(plate, theme.colour("background", 0.9))
        paint_marks(painter, texts)

    def _grip_at_pointer(self) -> projection.Grip | None:
        ring = self.scene.ring
        return projection.grip_at(ring, self.orbit_camera, *self._size_and_pointer()) if ring else None

    def _move_handle(self) -> None:
        if self._grip and self.scene.ring:
            self.dragged.emit(round(self._grip.angle(self.scene.ring, self.orbit_camera, *self._size_and_pointer())))

    def _size_and_pointer(self) -> tuple[tuple[float, float], tuple[float, float]]:
        return (self.width(), self.height()), (self._pointer.x(), self._pointer.y())

    def _set_cursor(self) -> None:
        """Show what a drag from here would do. Beside a ring, the hand is kept for its handle."""
        if self._grip is not None:
            self.setCursor(Qt.CursorShape.ClosedHandCursor)
        elif self.scene.ring:
            self.setCursor(Qt.CursorShape.OpenHandCursor if self._grip_at_pointer() else Qt.CursorShape.ArrowCursor)
        else:
            self.setCursor(Qt.CursorShape.SizeHorCursor if self.turnable else Qt.CursorShape.OpenHandCursor)


def _paint_wires(painter: QPainter, strokes: projection.Strokes, indices: np.ndarray) -> None:
    """Paint those strokes as plain lines, in one call for each colour and width."""
    widths = np.maximum(np.round(strokes.widths[indices]), 1).tolist()
    ends = strokes.ends[indices].reshape(-1, 4).tolist()
    lines_by_pen: dict[tuple[str, float], list[QLineF]] = {}
    for index, width, line in zip(indices.tolist(), widths, ends, strict=True):
        lines_by_pen.setdefault((strokes.colour_names[index], width), []).append(QLineF(*line))
    for (colour_name, width), lines in lines_by_pen.items():
        # Square caps are much faster, and on a thin line look the same.
        cap = Qt.PenCapStyle.RoundCap if width > 4 else Qt.PenCapStyle.SquareCap
        painter.setPen(QPen(theme.colour(colour_name), width, c=cap))
        painter.drawLines(lines)


def _paint_solids(painter: QPainter, strokes: projection.Strokes, colours: list[Colour], indices: np.ndarray) -> None:
    """Paint those strokes as lit balls and bones. Each is the unit square, moved into place by a transform."""
    ends = strokes.ends[indices]
    radii = strokes.widths[indices, None] / 2
    along = (ends[:, 1] - ends[:, 0]) / 2
    length = np.linalg.norm(along, axis=1, keepdims=True)
    is_ball = length == 0
    along = np.where(is_ball, radii * [1, 0], along)
    across = along[:, ::-1] * [-1, 1] * radii / np.where(is_ball, radii, length)
    across *= np.where(across.sum(1, keepdims=True) < 0, -1, 1)  # so that the lit side is the upper left
    matrices = np.concatenate([along, across, ends.mean(1)], 1).tolist()

    base = painter.transform()
    painter.setPen(Qt.PenStyle.NoPen)
    for index, ball, matrix in zip(indices.tolist(), is_ball[:, 0].tolist(), matrices, strict=True):
        painter.setTransform(QTransform(*matrix) * base)
        painter.setBrush(_lit_brush(colours[index], ball))
        if ball:
            painter.drawEllipse(_UNIT_SQUARE)
        else:
            painter.drawRect(_UNIT_SQUARE)
    painter.setTransform(base)


@cache
def _lit_brush(colour: Colour, ball: bool) -> QBrush:
    """Give a brush that lights a ball, or a bone that fills the unit square, from the upper left."""
    gradient: QGradient = QRadialGradient(0, 0, 1, -0.35, -0.4) if ball else QLinearGradient(0, -1, 0, 1)
    for place, brightness in _BALL_STOPS if ball else _BONE_STOPS:
        if brightness < 1:
            channels = [value * brightness for value in colour]
        else:
            channels = [value + (255 - value) * (brightness - 1) * 1.6 for value in colour]
        gradient.setColorAt(place, QColor(*map(round, channels)))
    return QBrush(gradient)
