"""The point clouds of the Flow error workspace: a camera's depth at the sensor's resolution, coloured by a picture."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import replace

import numpy as np

from viewshift.clip import Clip
from viewshift.errors import Unfit, UserError
from viewshift.geometry.cameras import Box
from viewshift.geometry.rotations import Rigid
from viewshift.panels.contents import Picture
from viewshift.panels.point_cloud import DepthFilm, LitColours, PointCloud
from viewshift.panels.point_cloud_room import MOST_PIXELS, mannequin_film, without_strays
from viewshift.progress import Progress, silent
from viewshift.sceneflow.crop_sources import Depth, uses_studio
from viewshift.sceneflow.recorded import Recording
from viewshift.studio.sensor_rig import crop_box, place_sensors

_RENDERED_SIZE = 280  # pixels along each side: about what a Kinect has of a person


def take_depth_films(clip: Clip, depth: Depth = "auto", progress: Progress = silent) -> dict[int, DepthFilm]:
    """Give each camera's square of depth before it is scaled down for a flow model, in that camera's own space."""
    if uses_studio(clip, depth):
        return _rendered_films(clip, (), progress)
    films = {}
    for one in (*(other for other in clip.take if other.camera != clip.camera), clip):
        with suppress(Unfit):  # a camera with no depth is rendered below
            films[one.camera or 1] = _recorded_film(Recording.of(one), progress)
    with suppress(UserError):  # without a skeleton those cameras have no flow either, and their pictures say so
        films |= _rendered_films(clip, films, progress)
    return films


def picture_cloud(film: DepthFilm, origin: np.ndarray, picture: Picture, name: str) -> PointCloud:
    """Colour the film by a picture of the same square. `origin` (3,) becomes the scene's zero."""
    assert picture.frames is not None
    placed = replace(film, to_room=Rigid(np.eye(3), origin))
    return PointCloud(placed, LitColours(np.asarray(picture.frames)), f"coloured by {name}", picture.rendered)


def _largest_size(frames: int) -> int:
    """Give the side of the largest square film of which three take no more memory than one film may."""
    return int(np.sqrt(MOST_PIXELS / 3 / frames))


def _recorded_film(recording: Recording, progress: Progress) -> DepthFilm:
    frames, side = recording.depth.shape[:2]
    size = min(side, _largest_size(frames))
    depth = np.zeros((frames, size, size), np.uint16)
    for number, frame in enumerate(recording.depth):
        progress("Reading the depth", number, frames)
        depth[number] = Box(0, 0, side, side).sample(without_strays(frame)[None], size)[0]
    return DepthFilm(depth, recording.intrinsics.cropped(recording.box, size), Rigid.identity())


def _rendered_films(clip: Clip, leave_out: Container[int], progress: Progress) -> dict[int, DepthFilm]:
    """Render the clip's mannequin for each of the studio's cameras, but for those numbered in `leave_out`."""
    rig = place_sensors(clip)
    films = {}
    for sensor in rig.sensors:
        if sensor.camera not in leave_out:
            seen = rig.mannequin.seen_from(sensor.pose)
            size = min(_RENDERED_SIZE, _largest_size(len(seen)))
            intrinsics = sensor.intrinsics.cropped(crop_box(seen.bodies, sensor.intrinsics), size)
            depth, _ = mannequin_film(seen, intrinsics, progress)
            films[sensor.camera] = DepthFilm(depth, intrinsics, Rigid.identity())
    return films
