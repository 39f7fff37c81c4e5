"""The room with its cameras, made readable as a still picture: nobody can turn it to see what is where."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from viewshift.drawing.orbit_camera import OrbitCamera, through
from viewshift.export.figure.pictures.annotations import Annotations, Name, Stroke
from viewshift.panels.camera_room import SET_BACK
from viewshift.panels.contents import Frustum, Scene3D

FAR = OrbitCamera(elevation=24, distance=30, field=10)  # a narrow field keeps near cameras from dwarfing the person
# Metres.
_SET_BACK = 1.6  # of a virtual camera along its axis: between the person and the real cameras
_APART = 0.55  # between two cameras that do not hide each other
_SHORT_OF = 0.45  # from the person, at which a line of sight ends
_TO_MIDDLE = 0.15  # from a camera's point to the middle of its drawing


def at_frame(room: Scene3D, frame: int) -> Scene3D:
    """Stop the room's cameras at one frame. All virtual ones are set back alike, so those that agree coincide."""
    frusta = []
    for one in room.frusta:
        at = min(frame, len(one.position) - 1)
        position = one.position[at] + one.learned * (SET_BACK - _SET_BACK) * one.rotation[at, 2]
        frusta.append(replace(one, rotation=one.rotation[at][None], position=position[None], name=""))
    return replace(room, frusta=tuple(frusta), whole_room=False)  # which draws the cameras smaller


def camera_name(camera: Frustum) -> str:
    """Name a camera. A virtual one has a prime, as in the paper."""
    return f"{camera.camera}′" if camera.learned else camera.camera


def sights_and_names(room: Scene3D) -> Annotations:
    """Give each camera of a stopped room its name and its line of sight, which is dashed if the camera is virtual."""
    strokes = []
    names = []
    for one in room.frusta:
        position = one.position[0]
        forward = one.rotation[0, 2]
        reach = max(float((OrbitCamera().centre - position) @ forward) - _SHORT_OF, 0)
        strokes.append(
            Stroke(np.array([position, position + reach * forward]), one.colour_name, 0.45, dashed=one.learned)
        )
        names.append(Name(camera_name(one), _middle(one), one.colour_name))
    return Annotations(strokes, names)


def clearest_viewpoint(rooms: Sequence[Scene3D]) -> OrbitCamera:
    """Find the place from which the cameras of stopped rooms hide each other and the person least."""
    things = [np.array([*map(_middle, room.frusta), (0, 0.2, 0), (0, 0.85, 0), (0, 1.5, 0)]) for room in rooms]

    def clearance(viewpoint: OrbitCamera, points: np.ndarray) -> float:
        """Rate a view by its size on the page, and by each gap that it narrows too much."""
        flat = viewpoint.pose(points)[:, :2]
        first, second = np.triu_indices(len(flat) - 3, 1, len(flat))
        gaps = np.linalg.norm(flat[first] - flat[second], axis=1)
        apart = np.linalg.norm(points[first] - points[second], axis=1) > _APART
        return float(np.clip(gaps[apart] / _APART, 0.01, 1).prod() ** 2 / (np.ptp(flat, axis=0) * [1, 1.6]).max())

    behind = round(rooms[0].azimuth)
    viewpoints = [FAR.turned(behind + turn, rise) for rise, turn in product((0, 8, 16), range(-70, 101, 5))]
    return max(viewpoints, key=lambda viewpoint: min(clearance(viewpoint, points) for points in things))


def facing(camera: Frustum, frame: int) -> OrbitCamera:
    """Look from that camera's direction, but at one distance for all, so that the person is equally large."""
    aim = through(camera, frame)
    return OrbitCamera(aim.azimuth, aim.elevation, roll=aim.roll)


def _middle(camera: Frustum) -> np.ndarray:
    return camera.position[0] + _TO_MIDDLE * camera.rotation[0, 2]
