"""What a panel shows between two of its frames, for slow motion. A time is a frame's index, which may be a fraction."""

from dataclasses import fields, replace

import numpy as np

from viewshift.geometry.rotations import frame_from
from viewshift.panels.contents import Bodies, Cloud, Frustum, Scene3D


def values_at(values: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Interpolate (T, ...) values at (N,) times. Beside a NaN, and for whole numbers, the nearest frame is taken."""
    times = np.clip(times, 0, len(values) - 1)
    nearest = values[np.floor(times + 0.5).astype(int)]
    if values.dtype.kind != "f":
        return nearest
    before = values[np.floor(times).astype(int)]
    after = values[np.ceil(times).astype(int)]
    shares = (times % 1).reshape(-1, *[1] * (values.ndim - 1))
    between = before + shares * (after - before)
    return np.where(np.isnan(between), nearest, between)


def bodies_at(bodies: Bodies, times: np.ndarray) -> Bodies:
    """Give the skeletons at those times, with whatever else they hold for each frame."""
    changes = {}
    for field in fields(bodies):
        value = getattr(bodies, field.name)
        if isinstance(value, np.ndarray) and value.shape[:2] == bodies.points.shape[:2]:
            changes[field.name] = values_at(value, times)
    return replace(bodies, **changes)  # type: ignore[arg-type]


def scene_at(scene: Scene3D, times: np.ndarray) -> Scene3D:
    """Give a scene whose frames are those times of this one.

    A cloud is that of the last time throughout: its points are not the same from one frame to the next.
    """
    bodies = bodies_at(scene.bodies, times) if scene.bodies else None
    frusta = tuple(_frustum_at(frustum, times) for frustum in scene.frusta)
    cloud = _cloud_at(scene.cloud, int(times[-1] + 0.5), len(times)) if scene.cloud else None
    return replace(scene, bodies=bodies, frusta=frusta, cloud=cloud)


def _frustum_at(frustum: Frustum, times: np.ndarray) -> Frustum:
    if len(frustum.position) == 1:
        return frustum
    axes = values_at(frustum.rotation, times)
    rotation = frame_from(axes[:, 0], axes[:, 1])  # a mean of two rotations is not quite one
    return replace(frustum, rotation=rotation, position=values_at(frustum.position, times))


def _cloud_at(cloud: Cloud, frame: int, frames: int) -> Cloud:
    def repeated(values: np.ndarray) -> np.ndarray:
        return np.broadcast_to(values[min(frame, len(values) - 1)], (frames, *values.shape[1:]))

    arrows = tuple((colour_name, repeated(ends)) for colour_name, ends in cloud.arrows)
    return replace(cloud, points=repeated(cloud.points), arrows=arrows)
