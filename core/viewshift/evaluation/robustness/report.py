"""A robustness result in sentences, and as the JSON that docs/robustness.md describes."""

from collections import defaultdict
from dataclasses import asdict, replace
from typing import Any

from viewshift.evaluation.robustness.changes import CHANGES, ChangeName, Condition
from viewshift.evaluation.robustness.intervals import Proportion
from viewshift.evaluation.robustness.result import ModelAnswers, Robustness

VERSION = 1
BASELINES = {"accuracy": "always the commonest class", "agreement": "always its commonest answer"}


def clip_count(count: int) -> str:
    """Write "1 clip" or "2 clips"."""
    return "1 clip" if count == 1 else f"{count:,} clips"


def summary(result: Robustness) -> str:
    """Say what is measured, on which clips, and how they were chosen."""
    measure = "Accuracy" if result.measure == "accuracy" else "Agreement with the model's own unchanged answer"
    rendered = " (rendered)" if result.rendered else ""
    text = f"{measure} on {clip_count(len(result))} of {result.data}{rendered}: {result.split}."
    if result.drawn < result.test_side:
        text += f" A sample of whole takes from {result.test_side:,} clips (seed {result.options.seed})"
        text += ", the same for every model." if len(result.models) > 1 else "."
    if not result.finished:
        text += f" Unfinished: {result.looked:,} of {result.drawn:,} clips so far."
    if result.why_agreement:
        text += f" No accuracy: {result.why_agreement}."
    return text


def training_notes(result: Robustness) -> list[str]:
    """Say which models were trained on some of these clips, or may have been."""
    names_by_count = defaultdict(list)
    names_by_doubt = defaultdict(list)
    for model in result.models:
        seen = int(model.seen.sum())
        if seen:
            at_least = "at least " if model.seen_doubt else ""
            names_by_count[f"{at_least}{seen:,}"].append(model.name)
        elif model.seen_doubt:
            names_by_doubt[model.seen_doubt].append(model.name)
    notes = []
    for count, names in names_by_count.items():
        who = f"{names[0]} was" if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]} were each"
        notes.append(f"{who} trained on {count} of these clips.")
    for doubt, names in names_by_doubt.items():
        notes.append(f"Cannot tell whether {' or '.join(names)} was trained on these clips: {doubt}.")
    return notes


def retrieval_note(model: ModelAnswers) -> str:
    """Give a model's cross-camera retrieval beside chance, or say why it has none. Empty until the test is finished."""
    retrieval = model.retrieval
    if retrieval is None:
        return f"No cross-camera retrieval for {model.name}: {model.no_retrieval}." if model.no_retrieval else ""
    text = (
        f"Cross-camera retrieval of {model.name}: {retrieval.found} among {retrieval.takes:,} takes; "
        f"chance {retrieval.chance:.1%}"
    )
    if retrieval.chance_within_class > retrieval.chance:
        text += f", or {retrieval.chance_within_class:.1%} within the class"
    text += "."
    if retrieval.outside:
        text += f" {retrieval.outside:,} of the neighbours are not test clips."
    return text


def as_json(result: Robustness) -> dict[str, Any]:
    """Give the whole result as lists, dicts, numbers and text."""
    return {
        "version": VERSION,
        "data": result.data,
        "split": result.split,
        "test_side": result.test_side,
        "sampled": result.drawn < result.test_side,
        "seed": result.options.seed,
        "clips": len(result),
        "takes": len(set(result.takes.tolist())),
        "clip_names": result.names.tolist(),
        "rendered": result.rendered,
        "measure": result.measure,
        "why_agreement": result.why_agreement or None,
        "models": [_model_json(result, model) for model in result.models],
        "problems": list(map(asdict, result.problems)),
    }


def _model_json(result: Robustness, model: ModelAnswers) -> dict[str, Any]:
    cannot_tell = bool(model.seen_doubt) and not model.seen.any()
    retrieval = None
    if model.retrieval:
        retrieval = asdict(model.retrieval) | {"found": _proportion_json(model.retrieval.found)}
    return {
        "name": model.name,
        "weights_hash": model.weights_hash or None,
        "about": model.about,
        "baseline": result.baseline(model),
        "baseline_is": BASELINES[result.measure],
        "copies": None if cannot_tell else result.names[model.seen].tolist(),
        "copies_unknown": model.seen_doubt or None,
        "changes": {name: _change_json(result, model, name) for name in result.options.changes},
        "retrieval": retrieval,
        "no_retrieval": model.no_retrieval or None,
    }


def _change_json(result: Robustness, model: ModelAnswers, name: ChangeName) -> dict[str, Any]:
    classes = [
        {
            "class": loss.name,
            "clips": len(loss.clips),
            "lost": loss.lost,
            "breaks_at": loss.breaks_at.amount if loss.breaks_at else None,
        }
        for loss in result.class_losses(model, name)
    ]
    points = [_point_json(result, model, condition) for condition in CHANGES[name].conditions]
    return {"points": points, "classes": classes}


def _point_json(result: Robustness, model: ModelAnswers, condition: Condition) -> dict[str, Any]:
    point: dict[str, Any] = {"amount": condition.amount}
    if result.measure == "accuracy":
        point["accuracy"] = _proportion_json(result.share(model, condition))
        if without := proportion_without_copies(result, model, condition):
            point["accuracy_without_copies"] = _proportion_json(without)
    point["agreement"] = _proportion_json(replace(result, measure="agreement").share(model, condition))
    point["changed"] = result.names[result.changed_clips(model, condition)].tolist()
    return point


def proportion_without_copies(result: Robustness, model: ModelAnswers, condition: Condition) -> Proportion | None:
    """Measure a model on the clips that it was not trained on. None if there are none, or nothing is known of that."""
    if model.seen.all() or (model.seen_doubt and not model.seen.any()):
        return None
    unseen = replace(result, models=(model,)).only(~model.seen)
    return unseen.share(unseen.models[0], condition)


def _proportion_json(share: Proportion) -> dict[str, float]:
    return {"value": share.value, **asdict(share)}
