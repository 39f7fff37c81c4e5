"""The point clouds of the Flow error workspace: one camera's depth at the sensor's resolution, in each colouring."""

from collections.abc import Mapping

import numpy as np

from viewshift.clip import Clip
from viewshift.geometry.cameras import Box
from viewshift.geometry.rotations import Rigid
from viewshift.panels.contents import Picture
from viewshift.panels.point_cloud import DepthFilm, LitColours, PointCloud
from viewshift.panels.point_cloud_room import MOST_PIXELS, mannequin_film, without_strays
from viewshift.progress import Progress, silent
from viewshift.sceneflow.footage import Footage
from viewshift.sceneflow.recorded import Recording
from viewshift.studio.sensor_rig import place_sensors

_LEAST_RENDERED_SIZE = 280  # pixels along each side


def full_depth_film(
    clip: Clip, footage: Footage, from_studio: bool, origin: np.ndarray, progress: Progress = silent
) -> DepthFilm:
    """Give the square of depth that `footage` was scaled down from, with `origin` of the camera's space at zero.

    `from_studio` says that the footage was rendered from the clip's skeleton, not read from its take's files.
    """
    # The three cameras of a take share the memory that one film may have.
    largest = int(np.sqrt(MOST_PIXELS / 3 / len(footage.depth)))
    if from_studio:
        rig = place_sensors(clip)
        sensor = next(sensor for sensor in rig.sensors if sensor.camera == footage.camera)
        size = min(max(int(footage.box.width), _LEAST_RENDERED_SIZE), largest)
        lens = footage.lens.cropped(footage.box, size)
        depth, _ = mannequin_film(rig.mannequin.seen_from(sensor.pose), lens, progress)
    else:
        recording = Recording.of(next(one for one in (clip, *clip.take) if (one.camera or 1) == footage.camera))
        side = recording.depth.shape[1]
        size = min(side, largest)
        lens = recording.lens.cropped(recording.box, size)
        depth = np.zeros((len(recording.depth), size, size), np.uint16)
        for number, frame in enumerate(recording.depth):
            progress("Reading the depth", number, len(depth))
            depth[number] = Box(0, 0, side, side).sample(without_strays(frame)[None], size)[0]
    return DepthFilm(depth, lens, Rigid(np.eye(3), origin))


def flow_clouds(film: DepthFilm, pictures: Mapping[str, Picture]) -> dict[str, PointCloud]:
    """Colour the film by each picture that has frames. The pictures cover the film's square, and are given by name."""
    return {
        name: PointCloud(film, LitColours(picture.frames), f"coloured by {name}", picture.rendered)
        for name, picture in pictures.items()
        if picture.frames is not None
    }
