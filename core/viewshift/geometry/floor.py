"""Where the floor is. The sensors are pitched by up to 25°, and no pose of them is published."""

import numpy as np

from viewshift.geometry.layout_record import Layout
from viewshift.geometry.rotations import UP, Rigid, frame_from, unit

ANKLE_HEIGHT = 0.08


def level(bodies: np.ndarray, layout: Layout) -> Rigid:
    """Find the motion from camera space to the room: y up, and the origin on the floor below the bodies (N, J, 3)."""
    ankles = bodies[:, layout.ankles]
    if _is_in_room_space(bodies, layout):
        rotation = np.eye(3)
        lowest = np.percentile(_lower(ankles)[:, 1], 5)
    else:
        rotation = _levelling(bodies, layout)
        lowest = np.median(_lower(ankles @ rotation.T)[:, 1])
    origin = (layout.midpoint(bodies, layout.centre) @ rotation.T).mean(0)
    origin[1] = lowest - ANKLE_HEIGHT
    return Rigid(rotation, rotation.T @ origin)


def _is_in_room_space(bodies: np.ndarray, layout: Layout) -> bool:
    """Whether the bodies are level already, as in motion capture: on a floor at y = 0, and not in front of a sensor."""
    is_on_floor = abs(bodies[:, layout.ankles, 1].min() - ANKLE_HEIGHT) < 0.2
    is_above_floor = bodies[:, layout.hips, 1].max() > 0.5
    return bool(is_on_floor and is_above_floor and bodies[..., 2].mean(1).min() < 1)


def _levelling(bodies: np.ndarray, layout: Layout) -> np.ndarray:
    """Estimate the rotation that undoes a sensor's pitch and roll."""
    ankles = bodies[:, layout.ankles]
    neck = layout.midpoint(bodies, layout.neck)
    hips = bodies[:, layout.pair("hip")].mean(1)
    knees = bodies[:, layout.pair("knee")].mean(1)
    feet = ankles.mean(1)
    length = sum(np.linalg.norm(a - b, axis=-1) for a, b in ((neck, hips), (hips, knees), (knees, feet)))
    straightness = np.linalg.norm(neck - feet, axis=-1) / np.maximum(length, 1e-6)
    axis = unit(neck - feet)
    standing = (straightness > max(0.93, straightness.max() - 0.02)) & (axis[:, 1] > 0.7)
    # Someone who never stands says little about the vertical, so the sensor's own counts for as much as their trunk.
    up = np.median(axis[standing], 0) if standing.any() else unit(np.median(unit(neck - hips), 0)) * [0, 1, 1] + UP

    # The lower foot is on the floor. It corrects the slope as far as it travels: the ridge holds back the rest.
    rotation = _upright(up)
    steps = _lower(ankles @ rotation.T)
    steps = steps - steps.mean(0)
    ground = steps[:, [0, 2]]
    slope = np.linalg.solve(ground.T @ ground + 0.15 * len(steps) * np.eye(2), ground.T @ steps[:, 1])
    return _upright(rotation.T @ [-slope[0], 1, -slope[1]])


def _upright(up: np.ndarray) -> np.ndarray:
    return frame_from(np.cross(up, [0.0, 0.0, 1.0]), up)


def _lower(ankles: np.ndarray) -> np.ndarray:
    return ankles[np.arange(len(ankles)), ankles[..., 1].argmin(1)]
