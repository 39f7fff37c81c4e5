"""How well a viewpoint scheme does its job. docs/measures.md defines each measure."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.geometry.layouts import Layout
from viewshift.geometry.rotations import angle_of, rigid_fit, unit, yaw
from viewshift.models.results import ViewAdaptation

SPREAD_JOINTS = 20  # NTU's last five are fingers, mostly, which the sensor guesses
TRAVELS = 0.25  # metres that a body centre must cover for its clip to count in "travel kept"

Adapt = Callable[[Sequence[Skeleton]], list[ViewAdaptation]]


def distances(take: Sequence[ViewAdaptation], *, fit: bool = False) -> np.ndarray:
    """(pairs, T) metres between the same joint as two cameras saw it; NaN where one lacks the main actor.

    `fit` aligns each pair first, by one rigid motion for the whole clip. That is no lower bound: a virtual camera
    moves in every frame, and can do better.
    """
    pairs = list(combinations(take, 2))
    rows = np.full((len(pairs), max(len(one.present) for one in take)), np.nan)
    for row, (first, second) in zip(rows, pairs, strict=True):
        frames = min(len(first.present), len(second.present))
        if len(both := np.flatnonzero(first.present[:frames, 0] & second.present[:frames, 0])):
            a, b = (one.transformed[both, 0, :SPREAD_JOINTS] for one in (first, second))
            row[both] = np.linalg.norm((rigid_fit(a, b)(a) if fit else a) - b, axis=-1).mean(1)
    return rows


def spread(takes: Sequence[Sequence[ViewAdaptation]], *, fit: bool = False) -> float:
    """The mean of `distances` over frames, then over the pairs of all takes. NaN if no pair has a frame in common."""
    means = [np.nanmean(row) for take in takes for row in distances(take, fit=fit) if np.isfinite(row).any()]
    return float(np.mean(means)) if means else np.nan


def in_step(clip: Clip) -> bool:
    """Whether a frame is one moment in every camera of the take, as spread needs. N-UCLA's cameras ran apart."""
    return clip.setup is not None


def heading(result: ViewAdaptation) -> float:
    """Degrees, -180 to 180: the clip's mean β, by which the virtual camera has moved round the person."""
    return float(np.degrees(np.angle(np.exp(1j * result.angles[result.present[:, 0], 1]).mean())))


def residual(adapt: Adapt, skeletons: Sequence[Skeleton]) -> float:
    """The share of a 90° turn about the vertical that is left after the transform."""
    turned = ([replace(s, joints=s.joints @ yaw(angle).astype(np.float32)) for s in skeletons] for angle in (45, -45))
    before = after = 0.0
    for a, b in zip(*map(adapt, turned), strict=True):
        before += float(np.linalg.norm(a.skeleton - b.skeleton, axis=-1)[a.present].mean())
        after += float(np.linalg.norm(a.transformed - b.transformed, axis=-1)[a.present].mean())
    return after / before


def travel_kept(results: Sequence[ViewAdaptation], layout: Layout) -> float | None:
    """None where no clip travels."""

    def reach(joints: np.ndarray, result: ViewAdaptation) -> float:
        path = joints[result.present[:, 0], 0, layout.centre]
        return float(np.linalg.norm(path - path[0], axis=-1).max())

    reaches = [(reach(r.skeleton, r), reach(r.transformed, r)) for r in results]
    kept = [after / before for before, after in reaches if before >= TRAVELS]
    return float(np.median(kept)) if kept else None


def _median_angle(results: Sequence[ViewAdaptation], start: Sequence[int], end: int, axis: int) -> float:
    poses = np.array([result.transformed[result.present[:, 0], 0].mean(0) for result in results])
    cosines = unit(poses[:, end] - poses[:, start].mean(1))[:, axis]
    return float(np.degrees(np.median(np.arccos(np.clip(cosines, -1, 1)))))


def tilt(results: Sequence[ViewAdaptation], layout: Layout) -> float:
    """Degrees between +Y and the mean spine."""
    return _median_angle(results, [0] if "spine base" in layout.joints else layout.pair("hip"), layout.neck, 1)


def facing(results: Sequence[ViewAdaptation], layout: Layout) -> float:
    """Degrees between +X and the mean shoulder line: 0 faces the viewer."""
    left, right = layout.pair("shoulder")
    return _median_angle(results, [left], right, 0)


def swing(results: Sequence[ViewAdaptation]) -> float:
    """Degrees that the virtual camera strays from where it was in the third frame, the median over clips."""
    later = [result.rotation[min(2, len(result.rotation) - 1) :] for result in results]
    return float(np.median([angle_of(rotation @ rotation[0].T).max() for rotation in later]))
