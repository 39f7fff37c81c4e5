"""The figures of a cross-view model, or of its action classifier, on test clips."""

from collections.abc import Callable
from typing import Any

import numpy as np

from viewshift.clip import Clip
from viewshift.data.catalogue import Problem
from viewshift.errors import BadFile, Unfit
from viewshift.evaluation.held_out_footage import held_out_footage
from viewshift.evaluation.leakage import Copies
from viewshift.evaluation.metrics.baselines import accuracy, metric
from viewshift.evaluation.metrics.pooled_flow_error import FlowErrors
from viewshift.evaluation.metrics.view_probe import FOLDS, MOST_CLIPS, ViewProbe
from viewshift.models.card import FLOW_GAIN
from viewshift.models.cross_view.predictor import FlowModel
from viewshift.progress import Progress, tracked
from viewshift.sceneflow.footage import Footage
from viewshift.sceneflow.footage_sources import Depth, uses_studio


def depth_for(model: FlowModel, test: list[Clip]) -> Depth:
    """A model that has only seen the studio is judged there, unless the data has nothing to pose a mannequin with."""
    if model.card.training.rendered:
        return "rendered" if all(clip.has("skeleton") and not clip.rendered for clip in test) else "auto"
    return "recorded" if model.spec.classes else "auto"


def flow_metrics(
    model: FlowModel, test: list[Clip], copies: Copies, depth: Depth, problems: list[Problem], progress: Progress
) -> dict[str, Any]:
    problems += [
        Problem(clip.name, f"{clip.name} is a copy of a training clip") for clip in test if clip in copies.found
    ]
    test = [clip for clip in test if clip not in copies.found]
    errors, probe = FlowErrors(model), ViewProbe()

    def judge(clip: Clip, take: list[Footage]) -> None:
        errors.add(take, encodings := model.encode(take[0]))
        probe.add(encodings.cpu().numpy(), take[0].view, clip.take_name)

    # Shuffled, so that the wrong source of a clip is not another camera of the same take.
    shuffled = [test[index] for index in np.random.default_rng(0).permutation(len(test))]
    result = _each(model, shuffled, set(test), depth, judge, problems, progress)
    means = errors.finish()
    figures = {name: metric(error / zero, 1, "zero flow") for name, (error, zero) in means.items()}
    if "cross_view" in means:
        error, zero = np.multiply(means["cross_view"], FLOW_GAIN**2)
        figures["cross_view_loss"] = metric(error, zero, "zero flow")
    else:
        result["notes"].append("No cross-view error: no take has two cameras with a true flow among these clips.")
    if probed := probe.finish():
        figures["view_probe"] = metric(*probed, "chance")
        if len(test) > MOST_CLIPS:
            result["notes"].append(f"The view probe is of {MOST_CLIPS} clips at most, drawn at random.")
    else:
        result["notes"].append(f"No view probe: it needs two views with {FOLDS} takes each.")
    return result | {"figures": figures}


def action_metrics(
    model: FlowModel, test: list[Clip], copies: Copies, depth: Depth, problems: list[Problem], progress: Progress
) -> dict[str, Any]:
    classes, guesses = model.spec.classes, {}
    labelled = dict.fromkeys(clip for clip in test if clip.label is not None and clip.action in classes)
    problems += [Problem(c.name, f"{c.name} has none of the model's classes") for c in test if c not in labelled]

    def judge(clip: Clip, take: list[Footage]) -> None:
        guesses[clip] = int(model.scores(take[0]).argmax())

    result = _each(model, list(labelled), None, depth, judge, problems, progress)
    return result | (accuracy(guesses, classes, copies) if guesses else {})


def _each(
    model: FlowModel,
    clips: list[Clip],
    mates: set[Clip] | None,
    depth: Depth,
    judge: Callable[[Clip, list[Footage]], None],
    problems: list[Problem],
    progress: Progress,
) -> dict[str, Any]:
    """Judge each clip that can be, and say what kind of footage that was."""
    rendered = set()
    for clip in tracked(clips, "Evaluating", progress):
        try:
            judge(clip, held_out_footage(clip, model.spec, depth, mates))
            rendered.add(clip.rendered or uses_studio(clip, depth))
        except (BadFile, Unfit) as error:
            problems.append(Problem(clip.name, str(error)))
    notes = ["These figures pool rendered and recorded clips."] * (len(rendered) > 1)
    return {"rendered": any(rendered), "untrained": list(model.card.training.untrained), "notes": notes}
