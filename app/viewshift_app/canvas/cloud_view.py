"""A 3D view with a dense point cloud between its floor and its skeletons, cameras and arrows."""

from concurrent.futures import Future, wait
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QResizeEvent, QShowEvent

from viewshift.drawing import projection
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.export.cloud_drawing import shows_faces
from viewshift.panels.contents import Scene3D
from viewshift.panels.point_cloud import PointCloud
from viewshift_app import theme
from viewshift_app.canvas.cloud_renderer import CloudShot, NoOpenGL, NotDrawn, shared_renderer
from viewshift_app.canvas.scene_view import SceneView

_NEEDS = (
    "The point cloud needs OpenGL 2.1, and here {}. A graphics driver gives it, or on Linux Mesa (libgl1-mesa-dri)."
)
_FAILED = "The point cloud could not be drawn: {}. Turn it off and on, or open another clip, to try again."
_BONE_WIDTH = 0.35  # of a skeleton's usual width, so that the person's own surface shows about it
_SAVED_ZOOM = 2  # pixels of a saved cloud to one of the window
_PATIENCE = 20  # seconds that a picture which is being saved waits for its cloud


class CloudView(SceneView):
    """Shows its scene with a point cloud. Without a cloud, or without OpenGL, it is a plain SceneView.

    The cloud is drawn in the background, one shot at a time. The rest is painted for the frame and camera of the last
    shot that has arrived, so a slow cloud drops frames but never parts from its skeleton.
    """

    def __init__(self) -> None:
        super().__init__()
        self.cloud: PointCloud | None = None
        self.shot: CloudShot | None = None  # the one on the screen
        self.failure = ""  # why its cloud is not drawn
        self._hide_faces = False
        self._image = QImage()
        self._pending: tuple[CloudShot, Future[bytes]] | None = None
        # The view asks whether the shot is done, so that no other thread ever holds a Qt object.
        self._poll = QTimer(self, interval=2, timerType=Qt.TimerType.PreciseTimer)
        self._poll.timeout.connect(self._collect)

    @property
    def hide_faces(self) -> bool:
        """Whether faces are blurred. A picture that shows them is taken down at once."""
        return self._hide_faces

    @hide_faces.setter
    def hide_faces(self, hide: bool) -> None:
        self._hide_faces = hide
        if self.shot and not self._may_show(self.shot):
            self._take_down()
        self._ask()

    @property
    def busy(self) -> bool:
        """Whether a shot is being drawn."""
        return self._pending is not None

    def show_cloud(self, cloud: PointCloud | None) -> None:
        """Show this cloud, or none. A new colouring of the same depth replaces the old when it is drawn."""
        if cloud is self.cloud:
            return
        self.cloud = cloud
        self.failure = ""
        if self.shot and not self._may_show(self.shot):
            self._take_down()
        self._ask()
        self.update()

    def show_scene(self, scene: Scene3D, orbit_camera: OrbitCamera, frame: int) -> None:
        if self.shot and scene is self.scene:  # nothing on the screen changes until the shot arrives
            self.orbit_camera = orbit_camera
            self.frame = frame
        else:
            super().show_scene(scene, orbit_camera, frame)
        self._ask()

    def finish_drawing(self) -> None:
        """Wait for the cloud as it should now look, and sharper. Call this before the view is saved or copied."""
        if shot := self._wanted(_SAVED_ZOOM):
            future = shared_renderer().submit(shot)
            self._pending = (shot, future)
            wait([future], _PATIENCE)
            self._receive()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._ask()

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()

    def painted_camera(self) -> OrbitCamera:
        return self.shot.camera if self.shot else self.orbit_camera

    def paint_scene(self, painter: QPainter, shapes: projection.Shapes) -> None:
        if self.shot:
            # The projection scales with the height, so a shot of another size still lands on its skeleton.
            width = self._image.width() * self.height() / self._image.height()
            painter.drawImage(QRectF((self.width() - width) / 2, 0, width, self.height()), self._image)
            strokes = shapes.strokes
            thinner = replace(strokes, widths=np.where(strokes.solid, _BONE_WIDTH, 1) * strokes.widths)
            no_shadows = projection.Strokes(np.zeros((0, 2, 2)), np.zeros(0), [], np.zeros(0, bool), np.zeros(0, bool))
            shapes = replace(shapes, shadows=no_shadows, dots=shapes.dots[:0], strokes=thinner)
        super().paint_scene(painter, shapes)
        if self.shot:
            self._paint_caption(painter, self.shot)
        elif self.cloud and self.failure:
            self._paint_tag(painter, self.failure, "muted")

    def painted_frame(self) -> int:
        return self.shot.frame if self.shot else self.frame

    def _paint_caption(self, painter: QPainter, shot: CloudShot) -> None:
        parts = [shot.cloud.caption]
        if shot.hide_faces:
            parts.append("faces hidden")
        if shot.cloud.rendered:
            parts.insert(0, "rendered")
        colour_name = "mark" if shot.cloud.rendered else "text"
        self._paint_tag(painter, " · ".join(parts), colour_name)

    def _paint_tag(self, painter: QPainter, text: str, colour_name: str) -> None:
        flags = Qt.AlignmentFlag.AlignBottom | Qt.TextFlag.TextWordWrap
        painter.setPen(theme.colour(colour_name))  # first, as text has no size without a pen
        box = painter.boundingRect(QRectF(self.rect()).adjusted(6, 4, -6, -4), flags, text)
        painter.fillRect(box.adjusted(-3, 0, 3, 0), theme.colour("background", 0.75))
        painter.drawText(box, flags, text)

    def _wanted(self, zoom: float) -> CloudShot | None:
        """Describe the shot that should be on the screen, with `zoom` pixels to one of the window."""
        if self.cloud is None or self.failure or not len(self.scene) or not self.isVisible():
            return None
        size = (round(self.width() * zoom), round(self.height() * zoom))
        return CloudShot(self.cloud, self.frame, self.orbit_camera, size, self._hide_faces and shows_faces(self.cloud))

    def _may_show(self, shot: CloudShot) -> bool:
        if self.cloud is None or shot.cloud.film.depth is not self.cloud.film.depth:
            return False
        return shot.hide_faces or not (self._hide_faces and shows_faces(shot.cloud))

    def _ask(self) -> None:
        shot = self._wanted(self.devicePixelRatioF())
        if shot and shot != self.shot and not self._pending:
            self._pending = (shot, shared_renderer().submit(shot))
            self._poll.start()

    def _collect(self) -> None:
        self._receive()
        if not self._pending:
            self._poll.stop()
            self._ask()

    def _receive(self) -> None:
        """Put the pending shot on the screen, if it is done and still fit to show."""
        if not (self._pending and self._pending[1].done()):
            self._poll.start()
            return
        shot, future = self._pending
        self._pending = None
        try:
            pixels = future.result()
        except NotDrawn as error:
            self.failure = (_NEEDS if isinstance(error, NoOpenGL) else _FAILED).format(error)
            self._take_down()
            return
        except Exception:  # a fault of the program's: report it once, not for every frame
            self.cloud = None
            self._take_down()
            raise
        if self._may_show(shot):
            same_floor = self.shot is not None and self.shot.camera == shot.camera
            self.shot = shot
            self._image = QImage(pixels, *shot.size, QImage.Format.Format_RGBA8888_Premultiplied).convertToFormat(
                QImage.Format.Format_ARGB32_Premultiplied
            )
            if same_floor:
                self.update()
            else:
                self.renew()

    def _take_down(self) -> None:
        self.shot = None
        self._image = QImage()
        self.renew()
