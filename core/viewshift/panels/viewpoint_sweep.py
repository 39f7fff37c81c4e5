"""What the model would have done had the camera stood elsewhere, or had its own camera been turned by hand."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.errors import Unfit
from viewshift.geometry.rotations import Rigid, apply_per_frame, from_angles, yaw
from viewshift.models.labels import other_classes_note, true_class
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import Model, can_classify, can_classify_adapted, can_classify_transformed
from viewshift.models.results import ViewAdaptation
from viewshift.panels.views import room_of
from viewshift.progress import Progress, tracked

TURNS = np.arange(-180, 180, 10)
SWEEP_DEFINITION = (
    "The score of one class, from 0% at the middle to 100% at the rim, had the real camera stood that many degrees "
    "round the person. The class is the clip's label, or, if the model's classes are not this data's, the one that it "
    "ranks first as the clip was recorded."
)


@dataclass(frozen=True, eq=False)
class ViewpointSweep:
    """One model's score for one class, with the real camera at each of `TURNS` round the person."""

    model: str
    followed: str  # the class
    true: bool  # it is the clip's label, and not just the model's first choice
    scores: np.ndarray  # at each of TURNS
    of_other_classes: bool = False  # the model's classes are another data set's
    about: str = ""  # the model's name and provenance
    colour_name: str = "green"

    def legend(self) -> str:
        """Name the model and the class."""
        remark = "" if self.true else " (of other data)" if self.of_other_classes else " (its top class)"
        return f"{self.model}: {self.followed}{remark}"


def turned(given: ModelInput, degrees: Sequence[float]) -> list[ModelInput]:
    """Give the clip as recorded from each angle round the room's vertical, at the same height and distance."""
    skeleton = given.skeleton()
    room = room_of(given.clip, skeleton)
    versions = []
    for angle in degrees:
        moved = skeleton
        if angle:
            move = room.then(Rigid(yaw(angle), np.zeros(3))).then(room.inverse())
            joints = move(skeleton.joints) * skeleton.present[..., None, None]
            moved = replace(skeleton, joints=joints, depth_pixels=None, colour_pixels=None)
        versions.append(given.with_skeleton(moved))
    return versions


def require_turnable(model: Model) -> None:
    """Refuse a model whose answer would not follow a turned skeleton."""
    if model.stored:
        raise Unfit(f"{model.name} is a stored result, which cannot be asked about another input.")
    if model.crop_format:
        raise Unfit(f"{model.name} takes pictures, which cannot be turned.")


def with_angles(result: ViewAdaptation, model: Model, given: ModelInput, degrees: Sequence[float]) -> ViewAdaptation:
    """Set a result's α, β and γ in every frame. It has scores only if the model's own camera can be bypassed."""
    rotation = np.broadcast_to(from_angles(np.radians(degrees)), result.rotation.shape).astype(np.float32)
    moved = apply_per_frame(rotation, result.translation, result.skeleton) * result.present[..., None, None]
    result = replace(result, rotation=rotation, transformed=moved)
    if can_classify_adapted(model):
        return replace(result, scores=model.classify_adapted(given, result).scores)
    if not can_classify_transformed(model):
        return replace(result, scores=np.zeros(0), classes=())
    scored = model.classify_transformed(given.with_skeleton(replace(given.skeleton(), joints=moved)))
    return replace(result, scores=scored.scores)


def sweep_viewpoints(
    clip: Clip, skeleton: Skeleton, model: Model, name: str, progress: Progress
) -> ViewpointSweep | None:
    """Score the clip from all the way round. None for a model that has no classifier, or cannot be given a turn."""
    if not can_classify(model) or model.stored or model.crop_format:
        return None
    given = ModelInput(clip, skeleton)
    (recorded,) = model.classify([given])
    versions = turned(given, TURNS.tolist())
    if model.weights_hash:  # a network takes them as one batch
        results = model.classify(versions)
    else:
        results = [model.classify([version])[0] for version in tracked(versions, "Turning the clip", progress)]
    label = true_class(model.card, recorded.classes, clip)
    followed = label or recorded.top_class
    column = recorded.classes.index(followed)
    scores = np.array([result.scores[column] for result in results])
    of_other_classes = bool(other_classes_note(model.card, recorded.classes, clip))
    return ViewpointSweep(name, followed, label is not None, scores, of_other_classes, model.about(given))
