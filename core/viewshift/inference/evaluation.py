"""A model's figures on held-out data, each beside its baseline. docs/measures.md defines them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.data import splits
from viewshift.data.catalogue import Catalogue, Problem
from viewshift.data.reading import read_bodies
from viewshift.errors import UserError
from viewshift.inference import view_measures as measures
from viewshift.inference.choice import same_data
from viewshift.inference.flow_measures import flow_errors
from viewshift.inference.flow_model import FlowModel
from viewshift.inference.loading import Model
from viewshift.inference.results import ViewAdaptation, apply_fixed
from viewshift.inference.sequences import sequence
from viewshift.inference.va_model import VaModel
from viewshift.progress import Progress, silent, tracked
from viewshift.sceneflow.footage import Footage
from viewshift.sceneflow.takes import Depth, take_footage, uses_studio

VERSION = 1
MOST_FOR_VIEWS = 3000  # clips. The view measures hold every frame in memory, and settle long before that


def evaluate(
    model: Model, catalogue: Catalogue, progress: Progress = silent, protocol: str | None = None
) -> dict[str, Any]:
    """On the test side of `protocol`, or with "all" on every clip.

    The default is the model's own protocol on its own data set, and "all" on any other.
    """
    training, title = model.card.training, catalogue.dataset.title
    known = same_data(model.card, catalogue.clips[0])
    train: list[Clip] = []
    test, part = list(catalogue.clips), f"all clips; the model was {model.card.provenance}"
    if (name := protocol or (training.protocol if known else "all")).lower() != "all":
        try:
            chosen = splits.protocol_named(name, catalogue.clips)
        except UserError as error:
            raise UserError(f"{error}; give one of those, or all, as --protocol") from None
        fold = training.fold if chosen.name == training.protocol else 1
        train, test = splits.split(catalogue.clips, chosen, fold)
        if known and chosen is splits.PERFORMERS and len(training.performers) > 1:
            test = [clip for clip in test if clip.performer not in training.performers]  # a subset has other last ones
        part = f"test side of {chosen.name}" + f", fold {fold}" * (chosen.folds > 1)
        if not test:
            raise UserError(f"{catalogue.title}: no clip is on the {part}; --protocol all evaluates every clip")

    problems: list[Problem] = []
    seen = set(training.fingerprints)
    for clip in tracked(train if known else [], "Looking for copies", progress):
        seen |= _fingerprint(clip)
    if isinstance(model, VaModel):
        figures = _view_figures(model, test, seen, known, problems, progress)
    else:
        figures = _flow_figures(model, test, seen, problems, progress)
    if len(problems) == len(test):
        raise UserError(f"{catalogue.title}: no clip can be evaluated: {problems[0].cause}")
    head = {"version": VERSION, "model": model.identity, "data": title, "split": part}
    return head | {"clips": len(test) - len(problems)} | figures | {"problems": list(map(asdict, problems))}


def _fingerprint(clip: Clip) -> set[str]:
    """Empty for a clip without a body."""
    return {skeleton.fingerprint() for skeleton in read_bodies([clip], silent)[0].values()}


def _figure(value: float, baseline: float, of: str, **more: Any) -> dict[str, Any]:
    return {"value": float(value), "baseline": float(baseline), "baseline_is": of, **more}


def _view_figures(
    model: VaModel, test: list[Clip], seen: set[str], known: bool, problems: list[Problem], progress: Progress
) -> dict[str, Any]:
    skeletons, unread = read_bodies(test, progress)
    problems += unread
    if not skeletons:
        return {}
    figures: dict[str, Any] = {"rendered": any(clip.rendered for clip in skeletons), "figures": {}, "notes": []}
    labelled = [clip for clip in skeletons if clip.label is not None and clip.action in model.spec.classes]
    if known and labelled:
        figures |= _accuracy(model, {clip: skeletons[clip] for clip in labelled}, seen)
    else:
        figures["notes"].append("No accuracy: the model's classes are not those of these clips.")
    if any(clip.aligned for clip in skeletons):
        figures["notes"].append("No view measures: this data was already turned to face the camera.")
    elif len({skeleton.layout for skeleton in skeletons.values()}) > 1:
        figures["notes"].append("No view measures: these clips have different joint layouts.")
    else:
        figures["figures"] |= _viewpoint(model, skeletons, progress)
    return figures


def _accuracy(model: VaModel, test: dict[Clip, Skeleton], seen: set[str]) -> dict[str, Any]:
    copy = np.array([skeleton.fingerprint() in seen for skeleton in test.values()])
    labels = np.array([model.spec.classes.index(clip.action) for clip in test])
    right = model.scores([sequence(skeleton, model.spec) for skeleton in test.values()]).argmax(1) == labels

    def accuracy(chosen: np.ndarray) -> dict[str, Any]:
        commonest = Counter(labels[chosen]).most_common(1)[0][1] / chosen.sum()
        return _figure(right[chosen].mean(), commonest, "always the commonest class", clips=int(chosen.sum()))

    figures = {"accuracy": accuracy(np.ones_like(copy))}
    if not copy.all():
        figures["accuracy_without_copies"] = accuracy(~copy)
    return {
        "figures": figures,
        "per_class": {model.spec.classes[label]: float(right[labels == label].mean()) for label in np.unique(labels)},
        "copies": [clip.name for clip, is_copy in zip(test, copy, strict=True) if is_copy],
    }


def _viewpoint(model: VaModel, skeletons: dict[Clip, Skeleton], progress: Progress) -> dict[str, Any]:
    takes = list(dict.fromkeys(clip.take_name for clip in skeletons))
    chosen = set(takes[:: 1 + len(skeletons) // MOST_FOR_VIEWS])
    skeletons = {clip: skeleton for clip, skeleton in skeletons.items() if clip.take_name in chosen}
    progress("Measuring the viewpoint", 0, 1)
    bodies = list(skeletons.values())
    layout, after = bodies[0].layout, model.adapt(bodies)
    before = [apply_fixed("s-trans", skeleton) for skeleton in bodies]
    plain = "centred only"
    figures = {
        "residual": _figure(measures.residual(model.adapt, bodies), 1, plain),
        "tilt_degrees": _figure(measures.tilt(after, layout), measures.tilt(before, layout), plain),
        "facing_degrees": _figure(measures.facing(after, layout), measures.facing(before, layout), plain),
        "swing_degrees": _figure(measures.swing(after), 0, plain),
    }
    if (kept := measures.travel_kept(after, layout)) is not None:
        figures["travel_kept"] = _figure(kept, 1, plain)
    adapted, centred = (dict(zip(skeletons, results, strict=True)) for results in (after, before))
    whole = _whole_takes(skeletons)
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
    others = {"s_rota": 100 * measures.spread(turned), "best_rigid_fit": 100 * measures.spread(plain, fit=True)}
    return _figure(
        100 * measures.spread(ours), 100 * measures.spread(plain), "centred only", takes=len(takes), **others
    )


def _flow_figures(
    model: FlowModel, test: list[Clip], seen: set[str], problems: list[Problem], progress: Progress
) -> dict[str, Any]:
    copies = dict.fromkeys(clip for clip in tracked(test, "Checking test clips", progress) if _fingerprint(clip) & seen)
    problems += [Problem(clip.name, f"{clip.name} is a copy of a training clip") for clip in copies]
    test = [clip for clip in test if clip not in copies]
    # A model that has only seen the studio is judged there, unless the data has nothing to pose a mannequin with.
    skeletons = all(clip.has("skeleton") and not clip.rendered for clip in test)
    depth: Depth = "rendered" if model.card.training.rendered and skeletons else "auto"
    rendered = set()

    def takes() -> Iterator[list[Footage]]:
        # Shuffled, so that the wrong source of a clip is not another camera of the same take.
        for index in tracked(np.random.default_rng(0).permutation(len(test)).tolist(), "Predicting flow", progress):
            clip = test[index]
            try:
                yield take_footage(clip, model.spec, depth)
                rendered.add(clip.rendered or uses_studio(clip, depth))
            except UserError as error:
                problems.append(Problem(clip.name, str(error)))

    figures = {name: _figure(error, 1, "zero flow") for name, error in flow_errors(model, takes()).items()}
    notes = ["These figures pool rendered and recorded clips."] * (len(rendered) > 1)
    notes += ["No cross-view error: no take has a second camera with a true flow."] * ("cross_view" not in figures)
    return {"rendered": any(rendered), "figures": figures, "notes": notes}
