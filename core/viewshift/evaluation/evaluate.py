"""A model's metrics on held-out data, each beside its baseline. docs/measures.md defines them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from viewshift.data.catalogue import Catalogue, Problem
from viewshift.data.checks import read_bodies
from viewshift.data.discovery.takes import opened_with
from viewshift.errors import UserError
from viewshift.evaluation.data_set_results import DataSetResults, results_of
from viewshift.evaluation.metrics.baselines import NO_ACCURACY, ClipRows
from viewshift.evaluation.metrics.crop_metrics import EvaluatedDepth, chosen_depth, crop_accuracy, flow_metrics
from viewshift.evaluation.metrics.given_flow_metrics import given_flow_metrics
from viewshift.evaluation.metrics.skeleton_metrics import skeleton_metrics
from viewshift.evaluation.model_data import HeldOut, trained_on
from viewshift.evaluation.paired.pairing import Paired, paired_with_first
from viewshift.evaluation.several_models import model_names, shared_sides
from viewshift.models.devices import enough_memory
from viewshift.models.protocols import Model, can_carry_flow, can_classify, can_flow
from viewshift.models.registry import family_of
from viewshift.models.trained import TrainedModel
from viewshift.progress import Progress, silent

# 2 added `test_side`, `copies_unknown`, `class_mean` and `median_clip`; `copies` may be None; `problems` has all.
VERSION = 2


@dataclass(frozen=True)
class Measured:
    """One model's evaluation."""

    summary: dict[str, Any]  # as `--json` prints it
    rows: ClipRows  # of the clips that were measured, in the data's order
    side: HeldOut


def evaluate(
    model: Model,
    catalogue: Catalogue,
    progress: Progress = silent,
    protocol: str | None = None,
    depth: EvaluatedDepth = "auto",
) -> dict[str, Any]:
    """Measure all that a model can do on the clips that `held_out` chooses for `protocol`."""
    (measured,) = measure_each([model], catalogue, progress, protocol, depth)[0].values()
    return measured.summary


@enough_memory()
def _measure(model: Model, side: HeldOut, progress: Progress, depth: EvaluatedDepth, next_frames: bool) -> Measured:
    """Measure all that a model can do on those clips. `depth` and `next_frames` are as in `flow_metrics`."""
    catalogue = side.catalogue
    whole = opened_with(catalogue.clips)
    test = side.clips
    card = model.card

    unusable: list[Problem] = []
    unscored: list[Problem] = []
    if model.crop_format is None and can_flow(model):
        copies = trained_on(model, test, whole, progress)
        measured, rows = given_flow_metrics(model, test, copies, unusable, progress)
    elif model.crop_format is None:
        skeletons, unusable = read_bodies(test, progress)
        copies = trained_on(model, list(skeletons), whole, progress, skeletons)
        measured, rows = skeleton_metrics(model, side.classes, skeletons, copies, unusable, unscored, progress)
    else:
        assert card, "only a checkpoint asks for depth crops"
        copies = trained_on(model, test, whole, progress)
        # On another data set a classifier's classes mean nothing, but the flow that it came from can be judged.
        if side.known and can_classify(model):
            measured, rows = crop_accuracy(model, card, test, copies, depth, unusable, progress)
        elif can_carry_flow(model):
            measured, rows = flow_metrics(model, test, copies, depth, next_frames, unusable, progress)
        else:
            measured, rows = {"rendered": False, "figures": {}, "notes": [NO_ACCURACY]}, {}
        measured["untrained"] = list(card.training.untrained)
    if len(unusable) == len(test):
        raise UserError(f"{catalogue.title}: no clip can be evaluated: {unusable[0].cause}")
    if isinstance(model, TrainedModel) and (own_metrics := family_of(model.card.architecture).metrics):
        left_out = {problem.clip for problem in unusable}
        measured["figures"] |= own_metrics(model, [clip for clip in test if clip.name not in left_out], progress)
    problems = [*catalogue.problems, *side.excluded, *unusable, *unscored]
    summary = {
        "version": VERSION,
        "model": model.identity,
        "data": catalogue.dataset.title,
        "split": side.title,
        "test_side": len(test),
        "clips": len(test) - len(unusable),
        **measured,
        "copies_unknown": copies.doubt or None,
        "problems": list(map(asdict, problems)),
    }
    unseen = None if copies.doubt else False
    rows = {clip: rows[clip] | {"seen": clip in copies.found or unseen} for clip in test if clip in rows}
    return Measured(summary, rows, side)


def measure_each(
    models: Sequence[Model], catalogue: Catalogue, progress: Progress, protocol: str | None, depth: EvaluatedDepth
) -> tuple[dict[str, Measured], list[Paired]]:
    """Measure some models on the same clips and depth, by their names, and pair each later one with the first."""
    if depth != "auto" and not any(model.crop_format for model in models):
        raise UserError(f"--depth is for models of pictures, and {models[0].name} takes skeletons")
    sides = shared_sides(models, catalogue, protocol, progress)
    own_depths = (chosen_depth(one.card, sides[0].clips, depth) for one in models if one.card and one.crop_format)
    shown = next((own for own in own_depths if own != "auto"), depth)
    measured = [_measure(*pair, progress, shown, depth != "rendered") for pair in zip(models, sides, strict=True)]
    names = model_names(models)
    pairs = []
    if len(models) > 1:
        results = [_as_results(*pair, progress) for pair in zip(models, measured, strict=True)]
        pairs = paired_with_first(names, results)
    return dict(zip(names, measured, strict=True)), pairs


def _as_results(model: Model, measured: Measured, progress: Progress) -> DataSetResults:
    causes = {problem["clip"]: problem["cause"] for problem in measured.summary["problems"]}
    clips = measured.side.clips
    rows = [measured.rows.get(clip, {"fault": causes.get(clip.name, NO_ACCURACY)}) for clip in clips]
    results = results_of(model, measured.side.classes, clips, rows, progress)
    results.rendered = measured.summary["rendered"]
    return results
