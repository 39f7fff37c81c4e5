"""The rigid motion between two depth cameras, from point clouds that both recorded at the same moments.

The floors give the pitch and roll to start from, and every heading is tried. Iterated closest points, measured along
the surfaces' normals, then refine the best. Only surfaces that face both cameras are compared: matching one camera's
side of a body to the other's would make the angle between them too small.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from viewshift.geometry.floor import FloorPlane, find_floor, upright
from viewshift.geometry.rotations import UP, Rigid, angle_of, unit, yaw

_HEADINGS = range(-120, 121, 15)  # degrees. Cameras that face each other share no surface
_POINTS = 600  # of each cloud that are kept, beside those of the floor
_ROUGH_POINTS, _FINE_POINTS = 1500, 12_000  # that are matched, over all moments
_ROUGH_REACHES = (0.3, 0.2, 0.15, 0.12, 0.1, 0.08, 0.08, 0.06)  # metres to a match, step by step
_FINE_REACHES = (0.12, 0.1, 0.08, *[0.06] * 9)
_FLOOR_WEIGHT = 0.05  # of the floors' agreement, beside that of all other points
_FLOOR_SPAN = 0.7  # metres about the people over which the floors should agree
_APART = 100  # metres between moments along a fourth axis, so that one tree serves them all


@dataclass(frozen=True, eq=False)
class CloudFit:
    """A fitted pose, and how far to trust it."""

    pose: Rigid  # from the first camera's space to the second's
    scatter: float  # degrees by which the fits of single groups of moments differ from it, as a root mean square
    overlap: float  # the share of the points that meet a like surface of the other camera's, in the smaller view


class _View:
    """One camera's points at all moments, without the floor."""

    def __init__(self, clouds: Sequence[np.ndarray], rng: np.random.Generator) -> None:
        self.floor = find_floor(clouds)
        if self.floor:
            clouds = [cloud[~self.floor.holds(cloud - 0.03 * self.floor.up)] for cloud in clouds]
        kept = [rng.permutation(len(cloud))[:_POINTS] for cloud in clouds]
        self.moment = np.arange(len(clouds)).repeat(list(map(len, kept)))
        self.points = np.concatenate([cloud[some] for cloud, some in zip(clouds, kept, strict=True)]).astype(float)
        self.normals = np.concatenate([_normals(cloud, some) for cloud, some in zip(clouds, kept, strict=True)])
        self.tree = KDTree(np.column_stack([self.points, _APART * self.moment]))
        self.order = rng.permutation(len(self.points))

    @property
    def levelling(self) -> np.ndarray:
        """The rotation that undoes the camera's pitch and roll, if it sees a floor."""
        return upright(self.floor.up if self.floor else UP)


@dataclass(frozen=True, eq=False)
class _Matches:
    """N linear equations for a small turn about `centre` and a shift, which would bring matched points together."""

    centre: np.ndarray  # (3,) in the second camera's space
    terms: np.ndarray  # (N, 6)
    gaps: np.ndarray  # (N,)
    weights: np.ndarray  # (N,)
    overlap: float

    def solved(self) -> np.ndarray:
        weighted = self.terms * self.weights[:, None]
        damping = 1e-5 * (1 + self.weights.sum()) * np.eye(6)
        return np.linalg.solve(weighted.T @ self.terms + damping, weighted.T @ self.gaps)


def fit_clouds(first: Sequence[np.ndarray], second: Sequence[np.ndarray], groups: np.ndarray) -> CloudFit | None:
    """Fit the pose, given each camera's points (N, 3) at M moments. Give None if they never both see anything.

    `groups` (M,) numbers the moments that share their errors, such as those of one take.
    """
    rng = np.random.default_rng(0)
    one, other = _View(first, rng), _View(second, rng)
    if not np.isin(one.moment, other.moment).any():
        return None
    starts = (_start(one, other, heading, rng) for heading in _HEADINGS)
    rough = [_refined(one, other, start, one.order[:_ROUGH_POINTS], _ROUGH_REACHES) for start in starts]
    best, _ = max(rough, key=lambda fit: fit[1].overlap)
    pose, matches = _refined(one, other, best, one.order[:_FINE_POINTS], _FINE_REACHES)
    group = groups[one.moment[one.order]]
    parts = (one.order[group == number][:_ROUGH_POINTS] for number in np.unique(group))
    alone = np.array([_refined(one, other, pose, some, _FINE_REACHES)[0].rotation for some in parts])
    return CloudFit(pose, float(np.sqrt(np.square(angle_of(alone @ pose.rotation.T)).mean())), matches.overlap)


def _normals(cloud: np.ndarray, some: np.ndarray) -> np.ndarray:
    """Give the surface's normal at some of a cloud's points, towards the camera. Too small a cloud has zeros."""
    neighbours = 20
    if len(cloud) < neighbours:
        return np.zeros((len(some), 3))
    around = cloud[KDTree(cloud).query(cloud[some], neighbours)[1]]
    around = around - around.mean(1, keepdims=True)
    normals = np.linalg.eigh(around.swapaxes(1, 2) @ around)[1][..., 0]
    return normals * -np.sign((normals * cloud[some]).sum(1, keepdims=True))


def _start(one: _View, other: _View, heading: float, rng: np.random.Generator) -> Rigid:
    """Give the pose with that heading, and the shift that most pairs of points of the same moment vote for."""
    rotation = other.levelling.T @ yaw(heading) @ one.levelling
    own = rng.choice(np.flatnonzero(np.isin(one.moment, other.moment)), 6000)
    moment = one.moment[own]
    theirs = rng.integers(other.moment.searchsorted(moment), other.moment.searchsorted(moment + 1))
    shifts = other.points[theirs] - one.points[own] @ rotation.T
    votes = KDTree(shifts).query_ball_point(shifts[:200], 0.35, return_length=True)
    shift = shifts[votes.argmax()]
    for _ in range(4):
        shift = shifts[np.linalg.norm(shifts - shift, axis=1) < 0.6].mean(0)
    return Rigid(rotation, -rotation.T @ shift)


def _refined(
    one: _View, other: _View, pose: Rigid, some: np.ndarray, reaches: Sequence[float]
) -> tuple[Rigid, _Matches]:
    for reach in reaches:
        matches = _match(one, other, pose, some, reach)
        step = matches.solved()
        turn = Rotation.from_rotvec(step[:3]).as_matrix()
        pose = pose.then(Rigid(turn, matches.centre - turn.T @ (matches.centre + step[3:])))
    return pose, matches


def _match(one: _View, other: _View, pose: Rigid, some: np.ndarray, reach: float) -> _Matches:
    """Match `some` of the first camera's points to the nearest of the second's, within `reach` metres."""
    points = pose(one.points[some])
    normals = one.normals[some] @ pose.rotation.T
    centre = np.median(points, 0)
    distance, nearest = other.tree.query(
        np.column_stack([points, _APART * one.moment[some]]), distance_upper_bound=reach
    )
    faces_both = (normals * unit(points)).sum(1) < -0.1
    found = np.flatnonzero(np.isfinite(distance) & faces_both)
    found = found[(normals[found] * other.normals[nearest[found]]).sum(1) > 0.6]

    normal = unit(normals[found] + other.normals[nearest[found]])
    gaps = ((other.points[nearest[found]] - points[found]) * normal).sum(1)
    weights = 1 / (1 + np.square(gaps / (reach / 3))) ** 2
    overlap = float(weights.sum() / max(faces_both.sum(), 0.3 * len(some)))
    rows = [points[found], normal, gaps, weights]
    if one.floor and other.floor:
        on_floor = _floor_rows(one.floor, other.floor, pose, centre, _FLOOR_WEIGHT * weights.sum())
        rows = [np.concatenate(both) for both in zip(rows, on_floor, strict=True)]
    points, normal, gaps, weights = rows
    return _Matches(centre, np.column_stack([np.cross(points - centre, normal), normal]), gaps, weights, overlap)


def _floor_rows(one: FloorPlane, other: FloorPlane, pose: Rigid, centre: np.ndarray, weight: float) -> list[np.ndarray]:
    """Match four points of the first camera's floor, about the people, to the second camera's floor."""
    across = upright(one.up)[[0, 2]]
    points = pose.inverse()(centre) + _FLOOR_SPAN * np.concatenate([across, -across])
    points = pose(points - (points @ one.up - one.level)[:, None] * one.up)
    return [points, np.tile(other.up, (4, 1)), other.level - points @ other.up, np.full(4, weight / 4)]
