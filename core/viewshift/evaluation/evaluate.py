"""A model's figures on held-out data, each beside its baseline. docs/measures.md defines them."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from viewshift.clip import Clip
from viewshift.data import splits
from viewshift.data.catalogue import Catalogue, Problem
from viewshift.data.reading import read_bodies
from viewshift.errors import UserError
from viewshift.evaluation import leakage
from viewshift.evaluation.metrics.flow_metrics import action_metrics, depth_for, flow_metrics
from viewshift.evaluation.metrics.view_metrics import view_metrics
from viewshift.models.bundled import same_data
from viewshift.models.card import NO_PROTOCOL, Card
from viewshift.models.devices import enough_memory
from viewshift.models.loading import Model
from viewshift.models.va_lstm.predictor import VaModel
from viewshift.progress import Progress, silent
from viewshift.sceneflow.footage_sources import Depth

VERSION = 2  # 2 added `test_side`, `copies_unknown` and `class_mean`; `copies` may be None; `problems` has all


@dataclass(frozen=True)
class _TestSide:
    clips: list[Clip]
    title: str
    excluded: list[Problem]  # the clips that would be on it, had the protocol not listed them as faulty


@enough_memory()
def evaluate(
    model: Model, catalogue: Catalogue, progress: Progress = silent, protocol: str | None = None, depth: Depth = "auto"
) -> dict[str, Any]:
    """On the test side of `protocol`, or with "all" on every clip.

    On the model's own data set the default is the protocol in its card, or else the data's. On any other it is "all".
    """
    if isinstance(model, VaModel) and depth != "auto":
        raise UserError(f"--depth is for cross-view models, and {model.card.name} takes skeletons")
    title, training = catalogue.dataset.title, model.card.training
    known = same_data(model.card, catalogue.clips[0])
    side = _test_side(model.card, catalogue, protocol, known)
    test = side.clips

    unusable: list[Problem] = []
    unscored: list[Problem] = []
    if isinstance(model, VaModel):
        skeletons, unusable = read_bodies(test, progress)
        copies = leakage.copies(training, list(skeletons), catalogue.clips, progress, skeletons)
        figures = view_metrics(model, skeletons, copies, known, unscored, progress) if skeletons else {}
    else:
        copies = leakage.copies(training, test, catalogue.clips, progress)
        depth = depth_for(model, test) if depth == "auto" else depth
        # On another data set a classifier's classes mean nothing, but the network that it came from can be judged.
        judge = action_metrics if known and model.spec.classes else flow_metrics
        figures = judge(model, test, copies, depth, unusable, progress)
    if len(unusable) == len(test):
        raise UserError(f"{catalogue.title}: no clip can be evaluated: {unusable[0].cause}")
    problems = [*catalogue.problems, *side.excluded, *unusable, *unscored]
    return {
        "version": VERSION,
        "model": model.identity,
        "data": title,
        "split": side.title,
        "test_side": len(test),
        "clips": len(test) - len(unusable),
        **figures,
        "copies_unknown": copies.doubt or None,
        "problems": list(map(asdict, problems)),
    }


def _test_side(card: Card, catalogue: Catalogue, name: str | None, known: bool) -> _TestSide:
    """`known` says that the data set is the one that the model was trained on."""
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
        test = [clip for clip in test if clip.performer not in training.performers]  # a subset has other last ones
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
