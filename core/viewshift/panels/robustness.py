"""A robustness result as charts, and one clip beside its changed version."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.drawing.charts.bars import Bars
from viewshift.drawing.charts.chart import Chart
from viewshift.drawing.charts.robustness import Baseline, RobustnessChart, RobustnessCurve
from viewshift.evaluation.robustness.changes import CHANGES, Change, ChangeName, Condition, main_actor_room
from viewshift.evaluation.robustness.report import BASELINES, clip_count
from viewshift.evaluation.robustness.result import FEW_CLIPS, ClassLoss, ModelAnswers, Robustness
from viewshift.geometry.rotations import Rigid
from viewshift.models.labels import other_classes_note
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import Classifies
from viewshift.panels.camera_pictures import likely_ghosts
from viewshift.panels.contents import Bodies, Scene3D, Shareable
from viewshift.panels.runs import model_colours
from viewshift.panels.views import remark

_DEFINITIONS = {
    "accuracy": "Accuracy: the percentage of clips whose label is the model's top class.",
    "agreement": "Agreement: the percentage of clips whose top class is the one that the model gives them unchanged.",
}
_INTERVALS = "The intervals hold 95%, and allow for the clips of one take being alike."
_LOSSES = (
    "A class breaks at the mildest amount that loses half of the clips that it had. The bar is the share of them that "
    f"is lost, as the mean over all amounts. Classes with fewer than {FEW_CLIPS} clips come last."
)


@dataclass(frozen=True, eq=False)
class ChangedClip:
    """A clip as recorded and as changed, with the models' answers to both."""

    recorded: Scene3D
    changed: Scene3D
    answers: tuple[str, ...] = ()  # a sentence for each model
    models: tuple[str, ...] = ()  # the name and provenance of each


def robustness_charts(result: Robustness, references: Sequence[object] = ()) -> list[RobustnessChart]:
    """Chart each change that was tried. The result must have a clip. `references` name its first models."""
    colour_names = model_colours([*references, *result.models][: len(result.models)])
    return [_chart(result, CHANGES[name], colour_names) for name in result.options.changes]


def _chart(result: Robustness, change: Change, colour_names: Sequence[str]) -> RobustnessChart:
    curves = []
    for place, model in enumerate(result.models):
        shares = [result.share(model, condition) for condition in change.conditions]
        values, low, high = 100 * np.array([(share.value, share.low, share.high) for share in shares]).T
        curves.append(RobustnessCurve(model.name, colour_names[place], values, low, high))
    return RobustnessChart(
        change.title,
        f"{change.about} {_DEFINITIONS[result.measure]} {_INTERVALS}",
        x_name=change.axis,
        y_name=f"{result.measure}, %",
        conditions=tuple(change.conditions),
        x=np.array(change.amounts if change.is_graded else range(len(change.amounts)), float),
        ticks=tuple(change.tick_pattern.format(amount) for amount in change.amounts),
        joined=change.is_graded,
        curves=tuple(curves),
        baselines=_baselines(result, colour_names),
    )


def _baselines(result: Robustness, colour_names: Sequence[str]) -> tuple[Baseline, ...]:
    """Give the one baseline of accuracy, or that of each model's agreement."""
    name = BASELINES[result.measure]
    if result.measure == "accuracy" or len(result.models) == 1:
        return (Baseline(name, "muted", 100 * result.baseline(result.models[0])),)
    return tuple(
        Baseline(f"{model.name}, {name}", colour_names[place], 100 * result.baseline(model))
        for place, model in enumerate(result.models)
    )


def loss_text(loss: ClassLoss) -> str:
    """Say where a class breaks, and of how many clips that is."""
    where = f"breaks with {loss.breaks_at.title}" if loss.breaks_at else f"loses {loss.lost:.0%}"
    return f"{where} ({clip_count(len(loss.clips))})"


def class_chart(result: Robustness, model: ModelAnswers, change: ChangeName, most: int) -> Chart:
    """Give a bar to each of the `most` classes that break first. Its members are places in the result."""
    title = f"{CHANGES[change].title}: the classes that break first"
    if len(result.models) > 1:
        title += f" for {model.name}"
    losses = result.class_losses(model, change)[:most]
    if not losses:
        return Chart(title, _LOSSES, Shareable("No class loses a clip."))
    return Bars(
        title,
        _LOSSES,
        names=tuple(loss.name for loss in losses),
        values=np.array([loss.lost for loss in losses]),
        texts=tuple(map(loss_text, losses)),
        members=tuple(loss.clips for loss in losses),
        top=1,
        basis="",
    )


def changed_clip(
    clip: Clip, skeleton: Skeleton, condition: Condition, models: Sequence[Classifies] = ()
) -> ChangedClip:
    """Show a clip before and after a change, both on the recorded floor, so that a tilted camera tilts the body."""
    changed = condition.applied(skeleton)
    room = main_actor_room(skeleton)
    given = ModelInput(clip, skeleton)
    answers = []
    for model in models:
        before, after = model.classify([given, given.with_skeleton(changed)])
        if other_classes_note(model.card, before.classes, clip):  # their names would pass for wrong answers
            outcome = "keeps" if before.top_class == after.top_class else "changes"
            answers.append(f"{model.name} {outcome} its answer")
        else:
            tops = (f"{one.top_class} {one.scores.max():.0%}" for one in (before, after))
            answers.append(f"{model.name}: {' → '.join(tops)}")
    return ChangedClip(
        _scene(clip, skeleton, room, skeleton.frames, f"unchanged{remark(clip)}"),
        _scene(clip, changed, room, skeleton.frames, condition.title),
        tuple(answers),
        tuple(model.about(given) for model in models),
    )


def _scene(clip: Clip, skeleton: Skeleton, room: Rigid, frames: int, caption: str) -> Scene3D:
    """Put a skeleton in the room. One with fewer than `frames` holds each for longer, to stay in step."""
    joints = np.where(skeleton.present[..., None, None], room(skeleton.joints), np.nan)
    shown = np.arange(frames) * skeleton.frames // frames
    inferred = None if skeleton.inferred is None else skeleton.inferred[shown]
    bodies = Bodies(joints[shown], skeleton.layout, likely_ghosts(clip, skeleton), inferred=inferred)
    return Scene3D(bodies, caption).plain()  # beside the charts, a hue means a model
