"""The figures of a VA-LSTM on test clips."""

from collections.abc import Sequence
from typing import Any

from viewshift.clip import Clip, Skeleton
from viewshift.data.catalogue import Problem
from viewshift.evaluation.leakage import Copies
from viewshift.evaluation.metrics import view_measures as measures
from viewshift.evaluation.metrics.baselines import accuracy, metric
from viewshift.models.results import ViewAdaptation, apply_fixed
from viewshift.models.va_lstm.predictor import VaModel
from viewshift.models.va_lstm.sequences import sequence
from viewshift.progress import Progress

MOST_FOR_VIEWS = 3000  # clips. The view measures hold every frame in memory, and settle long before that


def view_metrics(
    model: VaModel,
    skeletons: dict[Clip, Skeleton],
    copies: Copies,
    known: bool,
    unscored: list[Problem],
    progress: Progress,
) -> dict[str, Any]:
    """`known` says that the data set is the model's. The clips that the accuracy leaves out are added to `unscored`."""
    figures: dict[str, Any] = {"rendered": any(clip.rendered for clip in skeletons), "figures": {}, "notes": []}
    labelled = [clip for clip in skeletons if clip.label is not None and clip.action in model.spec.classes]
    if known and labelled:
        guesses = model.scores([sequence(skeletons[clip], model.spec) for clip in labelled]).argmax(1)
        figures |= accuracy(dict(zip(labelled, guesses, strict=True)), model.spec.classes, copies)
        scored = set(labelled)
        for clip in skeletons:
            if clip not in scored:
                cause = f"{clip.name} is not in the accuracy: it has none of the model's classes ({clip.action})"
                unscored.append(Problem(clip.name, cause))
    else:
        figures["notes"].append("No accuracy: the model's classes are not those of these clips.")
    if any(clip.aligned for clip in skeletons):
        figures["notes"].append("No view measures: this data was already turned to face the camera.")
    elif len({skeleton.layout for skeleton in skeletons.values()}) > 1:
        figures["notes"].append("No view measures: these clips have different joint layouts.")
    else:
        figures["figures"] |= _viewpoint(model, skeletons, figures["notes"], progress)
    return figures


def _viewpoint(model: VaModel, skeletons: dict[Clip, Skeleton], notes: list[str], progress: Progress) -> dict[str, Any]:
    takes = list(dict.fromkeys(clip.take_name for clip in skeletons))
    chosen = set(takes[:: 1 + len(skeletons) // MOST_FOR_VIEWS])
    skeletons = {clip: skeleton for clip, skeleton in skeletons.items() if clip.take_name in chosen}
    if len(chosen) < len(takes):
        notes.append(f"The view measures are of {len(chosen)} evenly spaced takes, out of {len(takes)}.")
    progress("Measuring the viewpoint", 0, 1)
    bodies = list(skeletons.values())
    layout, after = bodies[0].layout, model.adapt(bodies)
    before = [apply_fixed("s-trans", skeleton) for skeleton in bodies]
    plain = "centred only"
    figures = {
        "residual": metric(measures.residual(model.adapt, bodies), 1, plain),
        "tilt_degrees": metric(measures.tilt(after, layout), measures.tilt(before, layout), plain),
        "facing_degrees": metric(measures.facing(after, layout), measures.facing(before, layout), plain),
        "swing_degrees": metric(measures.swing(after), 0, plain),
    }
    if (kept := measures.travel_kept(after, layout)) is not None:
        figures["travel_kept"] = metric(kept, 1, plain)
    adapted, centred = (dict(zip(skeletons, results, strict=True)) for results in (after, before))
    whole = _whole_takes(skeletons)
    if 0 < len(whole) < len(chosen):
        notes.append(
            f"Spread is of the {len(whole)} takes out of {len(chosen)} with one body in three cameras throughout."
        )
    even = [take for take in whole if take[0].dataset.key == "ntu" and (take[0].setup or 0) % 2 == 0]
    for name, some in (("spread_cm", whole), ("spread_even_setups_cm", even)):
        if some:
            figures[name] = _spread(some, skeletons, adapted, centred)
    progress("Measuring the viewpoint", 1, 1)
    return figures


def _whole_takes(skeletons: dict[Clip, Skeleton]) -> list[tuple[Clip, ...]]:
    """Takes recorded in step, in which three cameras each have one body, and that in every frame."""
    alone = {
        c for c, s in skeletons.items() if c.setup is not None and s.people == 1 and not s.ghosts and s.present.all()
    }
    takes = dict.fromkeys(clip.take.clips for clip in skeletons)
    return [clips for clips in takes if len(clips) == 3 and alone.issuperset(clips)]


def _spread(
    takes: Sequence[Sequence[Clip]],
    skeletons: dict[Clip, Skeleton],
    after: dict[Clip, ViewAdaptation],
    before: dict[Clip, ViewAdaptation],
) -> dict[str, Any]:
    ours, plain = ([[results[clip] for clip in take] for take in takes] for results in (after, before))
    turned = [[apply_fixed("s-trans+s-rota", skeletons[clip]) for clip in take] for take in takes]
    others = {"s_rota": 100 * measures.spread(turned), "whole_clip_fit": 100 * measures.spread(plain, fit=True)}
    return metric(100 * measures.spread(ours), 100 * measures.spread(plain), "centred only", takes=len(takes), **others)
