"""The room with its cameras, made readable as a still picture: nobody can turn it to see what is where."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewshift.drawing.orbit_camera import OrbitCamera, through
from viewshift.panels.contents import Cloud, Frustum, Scene3D

_FAR = OrbitCamera(elevation=24, distance=30, field=10)  # a narrow field keeps near cameras from dwarfing the person
_SHORT_OF = 0.55  # metres from the person at which a line of sight ends


def annotated(room: Scene3D) -> Scene3D:
    """Give each camera its line of sight, and name the learned ones with a prime, as in the paper."""
    frusta = [replace(one, name=f"{one.camera}′") if one.learned else one for one in room.frusta]
    sights = []
    for one in frusta:
        forward = one.rotation[:, 2]
        reach = np.maximum(((OrbitCamera().centre - one.position) * forward).sum(1, keepdims=True) - _SHORT_OF, 0)
        sights.append((one.ink, np.stack([one.position, one.position + reach * forward], 1)[:, None]))
    return replace(room, frusta=tuple(frusta), cloud=Cloud(np.zeros((len(room), 0, 3)), tuple(sights)))


def clearest_viewpoint(room: Scene3D, frames: Sequence[int]) -> OrbitCamera:
    """Find the place on the cameras' side of the room from which they hide each other and the person least."""

    def clearance(viewpoint: OrbitCamera, frame: int) -> float:
        cameras = [one.position[min(frame, len(one.position) - 1)] for one in room.frusta]
        flat = viewpoint.pose(np.array([*cameras, (0, 0.2, 0), (0, 1.5, 0)]))[:, :2]
        gaps = np.linalg.norm(flat[:, None] - flat, axis=-1)[np.triu_indices(len(flat), 1)]
        return float(np.clip(gaps, 0.3, 1.2).prod() / (np.ptp(flat, axis=0) * [1, 1.6]).max())

    viewpoints = [_FAR.turned(round(room.azimuth) + turn) for turn in range(-50, 91, 5)]
    return max(viewpoints, key=lambda viewpoint: min(clearance(viewpoint, frame) for frame in frames))


def facing(camera: Frustum, frame: int) -> OrbitCamera:
    """Look from that camera's direction, but at one distance for all, so that the person is equally large."""
    aim = through(camera, frame)
    return OrbitCamera(aim.azimuth, aim.elevation, roll=aim.roll)
