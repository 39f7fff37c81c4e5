"""Finding the floor, from skeletons or from depth. Sensors are pitched by up to 25°, and no pose is published."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewshift.geometry.layout_record import Layout
from viewshift.geometry.rotations import UP, Rigid, frame_from, unit

ANKLE_HEIGHT = 0.08

THICKNESS = 0.035  # metres above the plane that still count as floor: about three times its noise
_STEEPEST = np.cos(np.radians(35))  # NTU's sensors look down by up to 25°
_CELL, _LEAST_AREA = 0.05, 0.12  # metres and square metres; two shoes cover less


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
    rotation = upright(up)
    steps = _lower(ankles @ rotation.T)
    steps = steps - steps.mean(0)
    ground = steps[:, [0, 2]]
    slope = np.linalg.solve(ground.T @ ground + 0.15 * len(steps) * np.eye(2), ground.T @ steps[:, 1])
    return upright(rotation.T @ [-slope[0], 1, -slope[1]])


def upright(up: np.ndarray) -> np.ndarray:
    """Give the rotation (3, 3) that undoes the pitch and roll of a camera, in whose space that direction is up."""
    return frame_from(np.cross(up, [0.0, 0.0, 1.0]), up)


def _lower(ankles: np.ndarray) -> np.ndarray:
    return ankles[np.arange(len(ankles)), ankles[..., 1].argmin(1)]


@dataclass(frozen=True, eq=False)
class FloorPlane:
    """The points p of a camera's space for which p · up = level."""

    up: np.ndarray  # (3,)
    level: float  # metres, and negative: the floor is below the camera

    def holds(self, points: np.ndarray) -> np.ndarray:
        """Tell which points (..., 3) are on the floor or below it."""
        return points @ self.up < self.level + THICKNESS


def find_floor(clouds: Sequence[np.ndarray]) -> FloorPlane | None:
    """Find the near-level plane that holds the most of the lowest points and has next to nothing beneath it.

    `clouds` are the points (N, 3) of some frames of one camera, in metres.
    """
    rng = np.random.default_rng(0)
    points = np.concatenate(clouds)
    if len(points) < 100:
        return None
    points = points[rng.integers(0, len(points), 4000)]
    low = points[points[:, 1] <= np.percentile(points[:, 1], 1) + 0.3]
    a, b, c = low[rng.integers(0, len(low), (3, 400))]
    normals = np.cross(b - a, c - a)
    normals *= np.sign(normals[:, 1:2]) / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12)
    heights = points @ normals.T - (normals * a).sum(1)
    held = (np.abs(heights) < THICKNESS / 2).sum(0)
    held *= (normals[:, 1] > _STEEPEST) & ((heights < -2 * THICKNESS).mean(0) < 0.01)
    if held.max() < 10:
        return None
    on = points[np.abs(heights[:, held.argmax()]) < THICKNESS / 2]
    axes = np.linalg.svd(on - on.mean(0), full_matrices=False)[2]
    up = axes[2] * np.sign(axes[2, 1])
    level = on.mean(0) @ up
    cells = [np.floor(cloud[np.abs(cloud @ up - level) < THICKNESS / 2] @ axes[:2].T / _CELL) for cloud in clouds]
    area = np.median([len(np.unique(own, axis=0)) for own in cells]) * _CELL**2
    if area < _LEAST_AREA or up[1] < _STEEPEST or level + THICKNESS > 0:
        return None
    return FloorPlane(up, level)


def level_by_floor(floor: FloorPlane | None, points: np.ndarray) -> Rigid:
    """Find the motion from camera space to a room whose origin is on the floor, below the middle of points (N, 3).

    Without a floor, the camera is taken to be level, and the lowest points to be on the floor.
    """
    rotation = upright(floor.up if floor else UP)
    levelled = points @ rotation.T
    origin = np.median(levelled, 0)
    origin[1] = floor.level if floor else np.percentile(levelled[:, 1], 0.5)
    return Rigid(rotation, rotation.T @ origin)
