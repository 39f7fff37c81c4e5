"""The metrics of a model that takes skeletons: the accuracy of its classifier, and the measures of its camera."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from viewshift.clip import Clip, Skeleton
from viewshift.data.catalogue import Problem
from viewshift.evaluation.clip_rows import skeleton_rows
from viewshift.evaluation.leakage import Copies
from viewshift.evaluation.metrics import view_measures as measures
from viewshift.evaluation.metrics.baselines import NO_ACCURACY, ClipRows, accuracy, has_one_of, metric
from viewshift.geometry.schemes import BASELINE
from viewshift.models.behind_camera import control_for
from viewshift.models.fixed import FixedScheme, apply_fixed
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import Adapts, Model, can_adapt, can_classify
from viewshift.models.results import ViewAdaptation
from viewshift.progress import Progress

MOST_FOR_VIEWS = 3000  # clips. The view measures hold every frame in memory, and settle long before that
_CENTRED = "centred only"


def skeleton_metrics(
    model: Model,
    classes: Sequence[str],
    skeletons: Mapping[Clip, Skeleton],
    copies: Copies,
    unusable: list[Problem],
    unscored: list[Problem],
    progress: Progress,
) -> tuple[dict[str, Any], ClipRows]:
    """Measure whatever the model can do on these test clips, and give a row for each.

    `classes` are the model's if they are the data's, and else empty. The clips that the model fails on are added to
    `unusable`, and those that only the accuracy leaves out to `unscored`.
    """
    notes: list[str] = []
    result: dict[str, Any] = {"rendered": any(clip.rendered for clip in skeletons), "figures": {}, "notes": notes}
    rows = skeleton_rows(model, skeletons, unusable, progress)
    skeletons = {clip: skeletons[clip] for clip in rows}
    labelled = {clip: skeleton for clip, skeleton in skeletons.items() if has_one_of(clip, classes)}
    if can_classify(model) and labelled:
        result |= accuracy({clip: rows[clip]["answer"] for clip in labelled}, classes, copies)
        if control := control_for(model):
            of_control = skeleton_rows(control, labelled, unusable, progress)
            guesses = {clip: row["answer"] for clip, row in of_control.items()}
            for name, figure in accuracy(guesses, classes, copies)["figures"].items():
                result["figures"][name]["torso"] = figure["value"]
        if not model.card and (provenance := rows[next(iter(labelled))]["provenance"]):
            notes.append(f"The model: {provenance}.")
        for clip in skeletons:
            if not has_one_of(clip, classes):
                cause = f"{clip.name} is not in the accuracy: it has none of the model's classes ({clip.action})"
                unscored.append(Problem(clip.name, cause))
        if not model.card and not model.stored and any(clip.aligned for clip in labelled):
            notes.append("This data was already centred and turned, so the accuracy on the original files will differ.")
    elif can_classify(model):
        notes.append(NO_ACCURACY)

    if not can_adapt(model) or not skeletons:
        return result, rows
    if any(clip.aligned for clip in skeletons):
        notes.append("No view measures: this data was already turned to face the camera.")
    elif len({skeleton.layout for skeleton in skeletons.values()}) > 1:
        notes.append("No view measures: these clips have different joint layouts.")
    else:
        progress("Measuring the viewpoint", 0, 1)
        result["figures"] |= _view_metrics(model, skeletons, notes)
        progress("Measuring the viewpoint", 1, 1)
    return result, rows


def _view_metrics(model: Adapts, skeletons: Mapping[Clip, Skeleton], notes: list[str]) -> dict[str, Any]:
    takes = list(dict.fromkeys(clip.take_name for clip in skeletons))
    chosen = set(takes[:: 1 + len(skeletons) // MOST_FOR_VIEWS])
    skeletons = {clip: skeleton for clip, skeleton in skeletons.items() if clip.take_name in chosen}
    if len(chosen) < len(takes):
        notes.append(f"The view measures are of {len(chosen)} evenly spaced takes, out of {len(takes)}.")
    inputs = [ModelInput(clip, skeleton) for clip, skeleton in skeletons.items()]
    layout = inputs[0].skeleton().layout
    torso = FixedScheme(BASELINE)
    after, before, by_torso = (one.adapt(inputs) for one in (model, FixedScheme("s-trans"), torso))
    metrics = {}
    if model.stored:
        notes.append("No residual: stored results cannot be asked about a turned input.")
    else:
        metrics["residual"] = metric(
            measures.residual(model, inputs), 1, _CENTRED, torso=measures.residual(torso, inputs)
        )
    of_results: dict[str, Callable[[Sequence[ViewAdaptation]], float | None]] = {
        "tilt_degrees": partial(measures.tilt, layout=layout),
        "facing_degrees": partial(measures.facing, layout=layout),
        "swing_degrees": measures.swing,
        "travel_kept": partial(measures.travel_kept, layout=layout),
    }
    for name, measure in of_results.items():
        value, centred_only = measure(after), measure(before)
        if value is not None and centred_only is not None:
            metrics[name] = metric(value, centred_only, _CENTRED, torso=measure(by_torso))

    whole = _whole_takes(skeletons)
    if 0 < len(whole) < len(chosen):
        notes.append(
            f"Spread is of the {len(whole)} takes out of {len(chosen)} with one body in three cameras throughout."
        )
    even = [take for take in whole if take[0].dataset.tuned_on_odd_setups and (take[0].setup or 0) % 2 == 0]
    adapted = dict(zip(skeletons, after, strict=True))
    centred = dict(zip(skeletons, before, strict=True))
    for name, some in (("spread_cm", whole), ("spread_even_setups_cm", even)):
        if some:
            metrics[name] = _spread(some, skeletons, adapted, centred)
    return metrics


def _whole_takes(skeletons: Mapping[Clip, Skeleton]) -> list[tuple[Clip, ...]]:
    """List the takes recorded in step in which three cameras each have one body, and that in every frame."""
    alone = {
        clip for clip, one in skeletons.items() if measures.in_step(clip) and measures.has_one_body_throughout(one)
    }
    takes = dict.fromkeys(clip.take.clips for clip in skeletons)
    return [clips for clips in takes if len(clips) == 3 and alone.issuperset(clips)]


def _spread(
    takes: Sequence[Sequence[Clip]],
    skeletons: Mapping[Clip, Skeleton],
    after: Mapping[Clip, ViewAdaptation],
    before: Mapping[Clip, ViewAdaptation],
) -> dict[str, Any]:
    adapted = [[after[clip] for clip in take] for take in takes]
    centred = [[before[clip] for clip in take] for take in takes]

    def under(scheme: str) -> float:
        return 100 * measures.spread([[apply_fixed(scheme, skeletons[clip]) for clip in take] for take in takes])

    return metric(
        100 * measures.spread(adapted),
        100 * measures.spread(centred),
        _CENTRED,
        torso=under(BASELINE),
        takes=len(takes),
        s_rota=under("s-trans+s-rota"),
        whole_clip_fit=100 * measures.spread(centred, fit=True),
    )
