"""What the model would have done had the camera stood elsewhere, or had its own camera been turned by hand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.errors import Unfit
from viewshift.geometry.rotations import Rigid, apply_per_frame, from_angles, yaw
from viewshift.models.references import ViewAdapter
from viewshift.models.results import ViewAdaptation
from viewshift.models.va_lstm.sequences import sequence
from viewshift.panels.views import room_of
from viewshift.progress import Progress, tracked

TURNS = np.arange(-180, 180, 10)
ROUND = (
    "The score of one class, from 0% at the middle to 100% at the rim, had the real camera stood that many degrees "
    "round the person. The class is the clip's label, or, if the model's classes are not this data's, the one that it "
    "ranks first as the clip was recorded."
)


@dataclass(frozen=True, eq=False)
class ViewpointSweep:
    model: str
    followed: str  # the class
    true: bool  # it is the clip's label, and not just the model's first choice
    scores: np.ndarray  # at each of TURNS


def turned(clip: Clip, skeleton: Skeleton, degrees: Sequence[float]) -> list[tuple[Clip, Skeleton]]:
    """As recorded from that far round the room's vertical through the people, at the same height and distance."""
    room, made = room_of(clip, skeleton), []
    for angle in degrees:
        move = room.then(Rigid(yaw(angle), np.zeros(3))).then(room.inverse())
        joints = move(skeleton.joints) * skeleton.present[..., None, None]
        moved = replace(skeleton, joints=joints, depth_pixels=None, colour_pixels=None) if angle else skeleton
        made.append((replace(clip, read_skeleton=partial(replace, moved)), moved))
    return made


def require_live(viewer: ViewAdapter) -> None:
    if viewer.guest and viewer.guest.stored:
        raise Unfit(f"{viewer.name} is a stored result, which cannot be asked about another input.")


def overridden(
    result: ViewAdaptation, skeleton: Skeleton, viewer: ViewAdapter, degrees: Sequence[float]
) -> ViewAdaptation:
    """With these α, β and γ in every frame. Only our own networks can score what they did not transform."""
    rotation = np.broadcast_to(from_angles(np.radians(degrees)), result.rotation.shape).astype(np.float32)
    moved = apply_per_frame(rotation, result.translation, result.skeleton) * result.present[..., None, None]
    result = replace(result, rotation=rotation, transformed=moved)
    if viewer.model is None:
        return replace(result, scores=np.zeros(0), classes=())
    seen = sequence(replace(skeleton, joints=moved), viewer.model.spec)
    return replace(result, scores=viewer.model.classify([seen], adapt=False)[0][0])


def sweep_viewpoints(
    clip: Clip, skeleton: Skeleton, viewer: ViewAdapter, name: str, progress: Progress
) -> ViewpointSweep | None:
    """None for what has no classifier, or cannot be asked again."""
    (recorded,) = viewer.run([clip], [skeleton])
    if not recorded.classes or (viewer.guest and viewer.guest.stored):
        return None
    versions = turned(clip, skeleton, TURNS.tolist())
    if viewer.model:
        scores = viewer.model.scores([sequence(moved, viewer.model.spec) for _, moved in versions])
    else:
        asked = tracked(versions, "Turning the clip", progress)
        scores = np.array([viewer.run([one], [moved])[0].scores for one, moved in asked])
    label = viewer.truth(clip, recorded)
    followed = label or recorded.classes[int(recorded.scores.argmax())]
    return ViewpointSweep(name, followed, label is not None, scores[:, recorded.classes.index(followed)])
