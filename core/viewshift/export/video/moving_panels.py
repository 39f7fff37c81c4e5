"""Drawing a film's pictures and 3D scenes at any time of the clip, also between two of its frames."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from viewshift.data.io.images import opencv
from viewshift.drawing.display_list import Clipped, Image, Lines, Mark, Page
from viewshift.drawing.orbit_camera import OrbitCamera, through
from viewshift.drawing.style import Style
from viewshift.export import scene_drawing
from viewshift.export.cloud_drawing import cloud_colours, paint_cloud
from viewshift.export.faces import faceless
from viewshift.export.painter import Canvas
from viewshift.export.video.settings import FilmSettings
from viewshift.geometry.cameras import Box
from viewshift.panels.camera_room import flight
from viewshift.panels.contents import Cloud, Picture, Scene3D
from viewshift.panels.in_between import bodies_at, scene_at
from viewshift.panels.point_cloud import PointCloud
from viewshift.panels.sheets import can_fly
from viewshift.workspaces.view_state import FLIGHT

_FLIGHT = (0.2, 0.7)  # the shares of a shot at which it leaves the real camera and reaches the learned one
_BONE_WIDTH = 0.35  # of a skeleton's usual width, over a cloud, so that the person's own surface shows about it


def scene_between(scene: Scene3D, time: float) -> tuple[Scene3D, int]:
    """Give a scene and the frame of it that shows that time. The frames before are kept, for the cameras' trails."""
    frame = int(np.ceil(time))
    return scene if frame == time else scene_at(scene, np.append(np.arange(frame), time)), frame


class MovingPicture:
    """Draws a picture that has frames. Between two of them, it fades from one to the next."""

    def __init__(self, picture: Picture, box: Box, style: Style, overlay: bool, hide_faces: bool) -> None:
        self._picture = picture
        self._box = box
        self._style = style
        self._overlay = overlay
        self._hides = hide_faces and picture.faces
        self._pixels = lru_cache(maxsize=2)(self._public_pixels)

    def marks(self, time: float) -> list[Mark]:
        """Draw the picture at that time. After its last frame, it stays as it was then."""
        picture = self._picture
        time = min(time, len(picture) - 1)
        frame = int(time)
        share = time - frame
        pixels = self._pixels(frame)
        if share:
            pixels = opencv().addWeighted(pixels, 1 - share, self._pixels(frame + 1), share, 0)
        bodies = None
        if picture.bodies and frame < len(picture.bodies.points):
            bodies = bodies_at(picture.bodies, np.array([time]))
        one = replace(picture, frames=pixels[None], bodies=bodies, patch_map=None, glitches=None)
        marks = scene_drawing.picture_marks(one, 0, self._box, self._style, overlay=self._overlay, hide_faces=False)
        marks += scene_drawing.frame_marks(picture, frame, self._box, self._style)
        if picture.role:
            marks.append(scene_drawing.border(self._box, self._style, picture.role))
        return marks

    def _public_pixels(self, frame: int) -> np.ndarray:
        return faceless(self._picture, frame) if self._hides else self._picture.pixels(frame)


class MovingScene:
    """Draws a 3D scene, from a viewpoint that stands still, orbits, flies, or is one of the scene's cameras.

    `guide` is FLIGHT, or the name of the camera to look through; a scene without it is seen from `viewpoint`.
    """

    def __init__(
        self,
        scene: Scene3D,
        cloud: PointCloud | None,
        box: Box,
        style: Style,
        viewpoint: OrbitCamera,
        guide: str,
        settings: FilmSettings,
    ) -> None:
        self._flies = guide == FLIGHT and can_fly(scene)
        if self._flies:  # the other cameras' learned ones stand where it lands, and would fill the picture
            own = next(frustum for frustum in scene.frusta if frustum.learned)
            scene = replace(scene, frusta=tuple(one for one in scene.frusta if one is own or not one.learned))
        if cloud:
            arrows = scene.cloud.arrows if scene.cloud else ()
            scene = replace(scene, cloud=Cloud(np.zeros((len(scene), 0, 3)), arrows))
        self._scene = scene
        self._cloud = cloud
        self._box = box
        self._style = style
        self._viewpoint = viewpoint
        self._through = guide if guide and any(frustum.name == guide for frustum in scene.frusta) else ""
        self._settings = settings
        self._colours = lru_cache(maxsize=len(cloud.layers) if cloud else 1)(cloud_colours)
        self._cloud_pixels = lru_cache(maxsize=1)(self._paint_cloud)
        self._floor_pixels = lru_cache(maxsize=1)(self._paint_floor)

    @property
    def travels(self) -> bool:
        """Whether the viewpoint moves on as the shot does, so that no two passes of the clip look alike."""
        return self._flies or (bool(self._settings.orbit) and not self._through)

    def still_marks(self) -> list[Mark]:
        """Draw the floor, if it is the same in every frame."""
        if not self._has_still_floor:
            return []
        return [Clipped(self._box, scene_drawing.floor_marks(self._scene, self._viewpoint, self._box, self._style))]

    def marks(self, time: float, share: float) -> list[Mark]:
        """Draw the scene at that time of the clip, when that share of the shot is over."""
        scene, frame = scene_between(self._scene, time)
        camera = self._camera(scene, frame, share)
        if self._cloud:
            pixels = self._cloud_pixels(self._cloud, min(int(time + 0.5), len(self._cloud.film) - 1), camera)
            return [Clipped(self._box, [Image(pixels, self._box), *self._over_cloud(scene, frame, camera)])]
        marks = scene_drawing.scene_marks(scene, frame, camera, self._box, self._style)
        if not self._has_still_floor:
            marks = scene_drawing.floor_marks(scene, camera, self._box, self._style) + marks
        return [Clipped(self._box, marks)]

    @property
    def _has_still_floor(self) -> bool:
        return not (self.travels or self._through or self._cloud)

    def _camera(self, scene: Scene3D, frame: int, share: float) -> OrbitCamera:
        if self._flies:
            return flight(scene, frame, float(np.interp(share, _FLIGHT, (0, 1))))
        if self._through:
            return through(next(frustum for frustum in scene.frusta if frustum.name == self._through), frame)
        return self._viewpoint.turned(share * self._settings.orbit)

    def _over_cloud(self, scene: Scene3D, frame: int, camera: OrbitCamera) -> list[Mark]:
        """Draw the skeletons, thin and without shadows, and then the cameras and arrows."""
        skeletons = replace(scene, frusta=(), cloud=None, floor=0)
        marks = [
            replace(mark, width=_BONE_WIDTH * mark.width) if isinstance(mark, Lines) else mark
            for mark in scene_drawing.scene_marks(skeletons, frame, camera, self._box, self._style)
        ]
        return marks + scene_drawing.scene_marks(replace(scene, bodies=None), frame, camera, self._box, self._style)

    def _paint_cloud(self, cloud: PointCloud, frame: int, camera: OrbitCamera) -> np.ndarray:
        pixels = self._floor_pixels(camera).copy()
        layers = [(one.film, self._colours(one, frame, self._settings.hide_faces)) for one in cloud.layers]
        paint_cloud(layers, frame, camera, pixels)
        return pixels

    def _paint_floor(self, camera: OrbitCamera) -> np.ndarray:
        style = self._style
        box = Box(0, 0, round(self._box.width), round(self._box.height))
        floor = scene_drawing.floor_marks(self._scene, camera, box, style)
        page = Page(box.width, box.height, floor, style.font, style.palette["background"])
        return opencv().cvtColor(Canvas(page).frame([]), opencv().COLOR_RGBA2RGB)
