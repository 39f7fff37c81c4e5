"""Why a classifier answered as it did: heat on the skeleton, a map of joints against time, and the scores over time."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.drawing.charts.bars import Scores
from viewshift.drawing.charts.importance import ImportanceMap
from viewshift.drawing.charts.lines import Curves
from viewshift.drawing.palette import spare
from viewshift.evaluation.explanation import Explanation, KnownScores, Unfolding, ever_finer, unfold
from viewshift.geometry.limbs import limbs
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import Model, skeleton_classifier
from viewshift.panels.contents import Scene3D
from viewshift.panels.views import OtherClassScores, before_scene, remark, score_panel
from viewshift.progress import Progress, silent

IMPORTANCE = (
    "What a joint's motion in a frame adds to the class's log-odds. It is measured by holding joints where they were "
    "on the body in the first frame, and asking the model again."
)
_UNFOLDING = (
    "The model's probabilities, in percent, had everyone stopped moving at that frame. They are measured at {} frames, "
    "and joined by straight lines."
)
_MOST_CURVES = 4
_WORTH_A_CURVE = 0.1  # the score that a class must reach at some time, unless it is explained, the label or the first
_FULL_COLOUR = 99  # the percentile of the sizes of importance, so that one spike does not leave the rest grey
_LEAST_FULL_ROW = 0.5  # log-odds of a joint at full colour throughout, so that what hardly matters stays pale


@dataclass(frozen=True, eq=False)
class ExplanationPanels:
    """The panels that explain one class's score for one clip, with the numbers that they were made from."""

    scene: Scene3D  # the skeleton with its heat, or a message that says why there is no explanation
    importance: ImportanceMap | None = None
    unfolding: Curves | None = None
    scores: Scores = field(default_factory=Scores)
    ranking: tuple[tuple[str, float], ...] = ()  # all the model's classes with their scores, the likeliest first
    explanation: Explanation | None = None
    model: str = ""
    notes: tuple[str, ...] = ()  # how much is explained, and how finely


def explanation_panels(
    model: Model,
    clip: Clip,
    explained: str | None = None,
    other_classes: bool = False,
    progress: Progress = silent,
    previews: bool = False,
) -> Iterator[ExplanationPanels]:
    """Yield the panels for a class, by default the label. With `previews`, a few coarser ones come before them.

    A class that the model lacks is taken to be left over from another model, and gives way to the default. A model
    of another data set's classes is explained only with `other_classes`. Without, its scores' caption says so.
    """
    given = ModelInput(clip)
    (answer,) = skeleton_classifier(model).classify([given])
    scene = before_scene(clip, [given.skeleton()])
    scores = score_panel(clip, answer.scores, answer.classes, model, other_classes)
    if not scores.top:
        yield ExplanationPanels(scene, scores=scores, model=model.about(given))
        return

    order = np.argsort(-answer.scores, kind="stable")
    panels = ExplanationPanels(
        scene,
        scores=scores,
        ranking=tuple((answer.classes[index], float(answer.scores[index])) for index in order),
        model=model.about(given),
    )
    known = _known_scores(model, clip)
    shown_runs = 0
    for explanation in ever_finer(model, given, known, explained if explained in answer.classes else None, progress):
        if previews and explanation.runs >= 2 * shown_runs:
            shown_runs = explanation.runs
            yield _with_importance(panels, explanation, given)
    curves = _unfolding_curves(unfold(model, given, known), explanation.explained, panels.scores.truth)
    yield replace(_with_importance(panels, explanation, given), unfolding=curves)


def importance_map(explanation: Explanation, skeleton: Skeleton) -> ImportanceMap:
    """Arrange an explanation as a map, on a scale of its own."""
    sizes = np.abs(explanation.importance[explanation.importance != 0])
    largest = float(np.percentile(sizes, _FULL_COLOUR)) if len(sizes) else 0
    scale = max(largest, _LEAST_FULL_ROW / skeleton.frames)
    values = np.where(skeleton.present[..., None], explanation.importance, np.nan)
    return ImportanceMap(values, scale, skeleton.layout, limbs(skeleton.layout), IMPORTANCE)


def resolution_note(explanation: Explanation) -> str:
    """Say in how large groups of joints, and how long stretches of frames, the importance was measured."""
    groups = []
    stretches = []
    for limb in explanation.resolution:  # what has no effect is not cut finer, and says nothing of the resolution
        own = explanation.importance[:, limb.person]
        groups += [group for group in limb.groups if own[:, group].any()]
        stretches += [stretch for stretch in limb.stretches if own[np.ix_(stretch, sum(limb.groups, ()))].any()]
    if not groups:
        return "Freezing joints does not change this class's score"
    joints = _span(list(map(len, groups)), "joint")
    frames = _span(list(map(len, stretches)), "frame")
    return f"Measured for {joints} at a time over the whole clip, and for each limb in stretches of {frames}"


@lru_cache(maxsize=4)
def _known_scores(model: Model, clip: Clip) -> KnownScores:
    """Keep a model's answers for the last few clips. Another class is then explained with few new runs, or none."""
    return {}


def _with_importance(panels: ExplanationPanels, explanation: Explanation, given: ModelInput) -> ExplanationPanels:
    importance = importance_map(explanation, given.skeleton())
    assert panels.scene.bodies
    bodies = replace(panels.scene.bodies, heat=importance.heat)
    scene = replace(
        panels.scene, bodies=bodies, caption=f"what speaks for “{explanation.explained}”{remark(given.clip)}"
    )
    recorded, frozen = (f"{value:+.1f}".replace("-", "−") for value in (explanation.recorded, explanation.frozen))
    whole = f"The log-odds of “{explanation.explained}” are {recorded}, and {frozen} with every joint frozen"
    if isinstance(panels.scores, OtherClassScores):
        whole += ". That class is of the model's own data, not of this"
    notes = (whole, resolution_note(explanation))
    return replace(panels, scene=scene, importance=importance, explanation=explanation, notes=notes)


def _unfolding_curves(unfolding: Unfolding, explained: str, label: str | None) -> Curves:
    """Follow the explained class, the label, the model's first choice, and then those that it favoured on the way."""
    classes = unfolding.classes
    peaks = unfolding.scores.max(0)
    rivals = [classes[index] for index in np.argsort(-peaks, kind="stable") if peaks[index] >= _WORTH_A_CURVE]
    first = classes[int(unfolding.scores[-1].argmax())]
    names = tuple(dict.fromkeys([label or first, first, explained, *rivals]))[:_MOST_CURVES]
    frames = np.arange(unfolding.frames[-1] + 1)
    values = [np.interp(frames, unfolding.frames, unfolding.scores[:, classes.index(name)]) for name in names]
    about = _UNFOLDING.format(len(unfolding.frames))
    colour_names = tuple(map(spare, range(len(names))))
    return Curves("Score as the clip unfolds, %", about, names, 100 * np.stack(values, 1), colour_names, 100)


def _span(counts: list[int], unit: str) -> str:
    """Write "1 joint", "4 frames" or "4 to 8 frames"."""
    if min(counts) < max(counts):
        return f"{min(counts)} to {max(counts)} {unit}s"
    return f"1 {unit}" if counts[0] == 1 else f"{counts[0]} {unit}s"
