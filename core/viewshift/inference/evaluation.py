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


def evaluate(model: Model, catalogue: Catalogue, progress: Progress = silent) -> dict[str, Any]:
    """On the model's own data set, the test side of the split it was trained under. On other data, every clip."""
    training = model.card.training
    title, known = catalogue.dataset.title, same_data(model.card, catalogue.clips[0])
    train: list[Clip] = []
    test, part = list(catalogue.clips), f"all clips: the model was {model.card.provenance}"
    if known:
        protocol = splits.protocol_named(training.protocol, catalogue.clips)
        train, test = splits.split(catalogue.clips, protocol, training.fold)
        if protocol is splits.PERFORMERS and len(training.performers) > 1:  # on a subset, the last are other people
            test = [clip for clip in test if clip.performer not in training.performers]
        part = f"test side of {protocol.name}" + f", fold {training.fold}" * (protocol.folds > 1)
        if not test:
            raise UserError(f"{catalogue.title}: no clip is on the {part}, which the model was trained under")

    problems: list[Problem] = []
    if isinstance(model, VaModel):
        figures = _view_figures(model, train, test, known, problems, progress)
    else:
        figures = _flow_figures(model, test, problems, progress)
    if len(problems) == len(test):
        raise UserError(f"{catalogue.title}: no clip can be evaluated: {problems[0].cause}")
    head = {"version": VERSION, "model": model.identity, "data": title, "split": part}
    return head | {"clips": len(test) - len(problems)} | figures | {"problems": list(map(asdict, problems))}


def _figure(value: float, baseline: float, of: str, **more: Any) -> dict[str, Any]:
    return {"value": float(value), "baseline": float(baseline), "baseline_is": of, **more}


def _view_figures(
    model: VaModel, train: list[Clip], test: list[Clip], known: bool, problems: list[Problem], progress: Progress
) -> dict[str, Any]:
    skeletons, unread = read_bodies(test, progress)
    problems += unread
    if not skeletons:
        return {}
    figures: dict[str, Any] = {"rendered": any(clip.rendered for clip in skeletons), "figures": {}, "notes": []}
    labelled = [clip for clip in skeletons if clip.label is not None and clip.label < len(model.spec.classes)]
    if known and labelled:
        figures |= _accuracy(model, train, {clip: skeletons[clip] for clip in labelled}, progress)
    else:
        figures["notes"].append("No accuracy: the model's classes are not those of these clips.")
    if known and not train:
        figures["notes"].append("The training clips are not here, so copies of them could not be looked for.")
    if any(clip.aligned for clip in skeletons):
        figures["notes"].append("No view measures: this data was already turned to face the camera.")
    else:
        figures["figures"] |= _viewpoint(model, skeletons, progress)
    return figures


def _accuracy(model: VaModel, train: list[Clip], test: dict[Clip, Skeleton], progress: Progress) -> dict[str, Any]:
    seen = set()
    for clip in tracked(train, "Looking for copies", progress):
        seen |= {skeleton.fingerprint() for skeleton in read_bodies([clip], silent)[0].values()}
    copy = np.array([skeleton.fingerprint() in seen for skeleton in test.values()])
    labels = np.array([clip.label for clip in test])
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
    results = {"model": dict(zip(skeletons, after, strict=True)), "plain": dict(zip(skeletons, before, strict=True))}
    whole = _whole_takes(skeletons)
    even = [take for take in whole if take[0].dataset.key == "ntu" and (take[0].setup or 0) % 2 == 0]
    for name, some in (("spread_cm", whole), ("spread_even_setups_cm", even)):
        if some:
            figures[name] = _spread(some, skeletons, results["model"], results["plain"])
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


def _flow_figures(model: FlowModel, test: list[Clip], problems: list[Problem], progress: Progress) -> dict[str, Any]:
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
