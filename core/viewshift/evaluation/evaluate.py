"""A model's metrics on held-out data, each beside its baseline. docs/measures.md defines them."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from viewshift.clip import Clip
from viewshift.data import splits
from viewshift.data.catalogue import Catalogue, Problem
from viewshift.data.reading import read_bodies
from viewshift.errors import UserError
from viewshift.evaluation import leakage
from viewshift.evaluation.metrics.baselines import NO_ACCURACY
from viewshift.evaluation.metrics.footage_metrics import EvaluatedDepth, flow_metrics, footage_accuracy, usual_depth
from viewshift.evaluation.metrics.skeleton_metrics import skeleton_metrics
from viewshift.evaluation.model_data import model_data
from viewshift.models.card import NO_PROTOCOL, Card
from viewshift.models.devices import enough_memory
from viewshift.models.labels import same_data
from viewshift.models.protocols import can_carry_flow, can_classify
from viewshift.models.registry import family_of
from viewshift.models.trained import TrainedModel
from viewshift.progress import Progress, silent

# 2 added `test_side`, `copies_unknown`, `class_mean` and `median_clip`; `copies` may be None; `problems` has all.
VERSION = 2


@dataclass(frozen=True)
class _TestSide:
    clips: list[Clip]
    title: str
    excluded: list[Problem]  # the clips that would be on it, had the protocol not listed them as faulty


@enough_memory()
def evaluate(
    model: TrainedModel,
    catalogue: Catalogue,
    progress: Progress = silent,
    protocol: str | None = None,
    depth: EvaluatedDepth = "auto",
) -> dict[str, Any]:
    """Measure all that a model can do on the test side of `protocol`, or with "all" on every clip.

    On the model's own data set the default is the protocol in its card, or else the data's. On any other it is "all".
    """
    card = model.card
    if model.footage_format is None and depth != "auto":
        raise UserError(f"--depth is for models of pictures, and {card.name} takes skeletons")
    catalogue = model_data(catalogue, card.training)
    title = catalogue.dataset.title
    known = same_data(card, catalogue.clips[0])
    side = _test_side(card, catalogue, protocol, known, progress)
    test = side.clips

    unusable: list[Problem] = []
    unscored: list[Problem] = []
    if model.footage_format is None:
        skeletons, unusable = read_bodies(test, progress)
        copies = leakage.copies(card.training, list(skeletons), catalogue.clips, progress, skeletons)
        classes = card.architecture.classes if known else ()
        measured = skeleton_metrics(model, classes, skeletons, copies, unscored, progress) if skeletons else {}
    else:
        copies = leakage.copies(card.training, test, catalogue.clips, progress)
        if depth == "auto":
            depth = usual_depth(card, test)
        # On another data set a classifier's classes mean nothing, but the flow that it came from can be judged.
        if known and can_classify(model):
            measured = footage_accuracy(model, card, test, copies, depth, unusable, progress)
        elif can_carry_flow(model):
            measured = flow_metrics(model, test, copies, depth, unusable, progress)
        else:
            measured = {"rendered": False, "figures": {}, "notes": [NO_ACCURACY]}
        measured["untrained"] = list(card.training.untrained)
    if len(unusable) == len(test):
        raise UserError(f"{catalogue.title}: no clip can be evaluated: {unusable[0].cause}")
    if own_metrics := family_of(card.architecture).metrics:
        left_out = {problem.clip for problem in unusable}
        measured["figures"] |= own_metrics(model, [clip for clip in test if clip.name not in left_out], progress)
    problems = [*catalogue.problems, *side.excluded, *unusable, *unscored]
    return {
        "version": VERSION,
        "model": model.identity,
        "data": title,
        "split": side.title,
        "test_side": len(test),
        "clips": len(test) - len(unusable),
        **measured,
        "copies_unknown": copies.doubt or None,
        "problems": list(map(asdict, problems)),
    }


def _test_side(card: Card, catalogue: Catalogue, name: str | None, known: bool, progress: Progress) -> _TestSide:
    """Choose the clips to test on. `known` says that the data set is the one that the model was trained on."""
    training = card.training
    if name is None and known:
        name = "auto" if training.protocol == NO_PROTOCOL else training.protocol
    if name is None or name.lower() == "all":
        return _TestSide(list(catalogue.clips), f"all clips; the model was {card.provenance}", [])
    try:
        protocol = splits.protocol_named(name, catalogue.clips)
    except UserError as error:
        raise UserError(f"{error}; give one of those, or all, as --protocol") from None
    fold = training.fold if training.protocol in (protocol.name, NO_PROTOCOL) else 1
    rule = training.split_rule if known and protocol.name == training.protocol else splits.RULE
    test = splits.split(catalogue.clips, protocol, fold, rule)[1]
    if known and protocol is splits.PERFORMERS and len(training.performers) > 1:
        seen = leakage.seen_performers(training, test, progress)  # a subset has other last ones
        test = [clip for clip in test if clip.performer not in seen]
    title = f"test side of {protocol.name}"
    if protocol.folds > 1:
        title += f", fold {fold}"
    if not test:
        raise UserError(f"{catalogue.title}: no clip is on the {title}; --protocol all evaluates every clip")
    if known and training.protocol == NO_PROTOCOL:
        title += " (the model's card names no split)"
    if excluded := splits.excluded(catalogue.clips, protocol, rule):
        unlisted = replace(protocol, leaves_out=())
        tested = {clip.name for clip in splits.split(catalogue.clips, unlisted, fold, rule)[1]}
        excluded = [problem for problem in excluded if problem.clip in tested]
    return _TestSide(test, title, excluded)
