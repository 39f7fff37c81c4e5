"""How well a viewpoint scheme does its job. docs/measures.md defines each measure."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.rotations import angle_of, rigid_fit, unit, yaw
from viewshift.geometry.schemes import BODY_JOINTS
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import Adapts
from viewshift.models.results import ViewAdaptation

TRAVELS = 0.25  # metres that a body centre must cover for its clip to count in "travel kept"


def distances(take: Sequence[ViewAdaptation], *, fit: bool = False) -> np.ndarray:
    """Give (pairs, T) metres between the same joint as two cameras saw it; NaN where one lacks the main actor.

    `fit` aligns each pair first, by one rigid motion for the whole clip. That is no lower bound: a virtual camera
    moves in every frame, and can do better.
    """
    pairs = list(combinations(take, 2))
    rows = np.full((len(pairs), max(len(one.present) for one in take)), np.nan)
    for row, (first, second) in zip(rows, pairs, strict=True):
        frames = min(len(first.present), len(second.present))
        both = np.flatnonzero(first.present[:frames, 0] & second.present[:frames, 0])
        if len(both):
            joints = first.transformed[both, 0, :BODY_JOINTS]
            others = second.transformed[both, 0, :BODY_JOINTS]
            if fit:
                joints = rigid_fit(joints, others)(joints)
            row[both] = np.linalg.norm(joints - others, axis=-1).mean(1)
    return rows


def spread(takes: Sequence[Sequence[ViewAdaptation]], *, fit: bool = False) -> float:
    """Average `distances` over frames, then over the pairs of all takes. NaN if no pair has a frame in common."""
    means = [np.nanmean(row) for take in takes for row in distances(take, fit=fit) if np.isfinite(row).any()]
    return float(np.mean(means)) if means else np.nan


def has_one_body_throughout(skeleton: Skeleton) -> bool:
    """Tell whether a skeleton is plain enough for its take's spread to count."""
    return skeleton.people == 1 and not skeleton.ghosts and bool(skeleton.present.all())


def in_step(clip: Clip) -> bool:
    """Tell whether a frame is known to be one moment in every camera of the take, as spread needs."""
    return clip.dataset.cameras_in_step and clip.setup is not None


def heading(result: ViewAdaptation) -> float:
    """Give the clip's mean β in degrees, -180 to 180, by which the virtual camera has moved round the person."""
    return float(np.degrees(np.angle(np.exp(1j * result.angles[result.present[:, 0], 1]).mean())))


def residual(model: Adapts, inputs: Sequence[ModelInput]) -> float:
    """Give the share of a 90° turn about the vertical that is left after the model's transform."""

    def adapted(degrees: float) -> list[ViewAdaptation]:
        turn = yaw(degrees).astype(np.float32)
        skeletons = [replace(given.skeleton(), joints=given.skeleton().joints @ turn) for given in inputs]
        return model.adapt([given.with_skeleton(turned) for given, turned in zip(inputs, skeletons, strict=True)])

    before = 0.0
    after = 0.0
    for left, right in zip(adapted(45), adapted(-45), strict=True):
        before += float(np.linalg.norm(left.skeleton - right.skeleton, axis=-1)[left.present].mean())
        after += float(np.linalg.norm(left.transformed - right.transformed, axis=-1)[left.present].mean())
    return after / before


def travel_kept(results: Sequence[ViewAdaptation], layout: Layout) -> float | None:
    """Give the median share of a body's travel that the transform keeps. None where no clip travels."""

    def reach(joints: np.ndarray, result: ViewAdaptation) -> float:
        path = layout.midpoint(joints[result.present[:, 0], 0], layout.centre)
        return float(np.linalg.norm(path - path[0], axis=-1).max())

    reaches = [(reach(one.skeleton, one), reach(one.transformed, one)) for one in results]
    kept = [after / before for before, after in reaches if before >= TRAVELS]
    return float(np.median(kept)) if kept else None


def _median_angle(results: Sequence[ViewAdaptation], start: Sequence[int], end: Sequence[int], axis: int) -> float:
    poses = np.array([result.transformed[result.present[:, 0], 0].mean(0) for result in results])
    cosines = unit(poses[:, end].mean(1) - poses[:, start].mean(1))[:, axis]
    return float(np.degrees(np.median(np.arccos(np.clip(cosines, -1, 1)))))


def tilt(results: Sequence[ViewAdaptation], layout: Layout) -> float:
    """Give the median degrees between +Y and the mean spine."""
    return _median_angle(results, list(layout.spine_base), [layout.neck, layout.mirror[layout.neck]], 1)


def facing(results: Sequence[ViewAdaptation], layout: Layout) -> float:
    """Give the median degrees between +X and the mean shoulder line: 0 faces the viewer."""
    left, right = layout.shoulders
    return _median_angle(results, [left], [right], 0)


def swing(results: Sequence[ViewAdaptation]) -> float:
    """Give the degrees that the virtual camera strays from where it was in the third frame, the median over clips."""
    later = [result.rotation[min(2, len(result.rotation) - 1) :] for result in results]
    return float(np.median([angle_of(rotation @ rotation[0].T).max() for rotation in later]))
