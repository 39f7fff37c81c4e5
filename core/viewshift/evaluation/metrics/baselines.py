"""The parts of an evaluation that every kind of model has."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from viewshift.clip import Clip
from viewshift.evaluation.leakage import Copies
from viewshift.evaluation.metrics.accuracy import Accuracy
from viewshift.models.results import ClassScores

# What an evaluation notes of each clip: its `answer_row`, and some of `clip_measures.NUMBERS`.
ClipRows = dict[Clip, dict[str, Any]]

NO_ACCURACY = "No accuracy: the model's classes are not those of these clips."


def metric(value: float, baseline: float, of: str, **more: Any) -> dict[str, Any]:
    """Give a value as an evaluation stores it: with its baseline, what that is the value `of`, and any more numbers."""
    return {"value": float(value), "baseline": float(baseline), "baseline_is": of, **more}


def answer_row(result: ClassScores) -> dict[str, Any]:
    """Note a classifier's answer for one clip."""
    top = {"answer": result.top_class, "confidence": float(result.scores.max())}
    return top | {"scores": result.scores, "provenance": result.provenance}


def has_one_of(clip: Clip, classes: Sequence[str]) -> bool:
    """Tell whether the clip's label is among a model's classes, which are matched by name."""
    return clip.label is not None and clip.action in classes


def accuracy(guesses: Mapping[Clip, str], classes: Sequence[str], copies: Copies) -> dict[str, Any]:
    """Score the class that a model chose for each clip: over all clips, without copies of training clips, by class."""
    is_copy = np.array([clip in copies.found for clip in guesses])
    labels = np.array([classes.index(clip.action) for clip in guesses])
    answers = np.array([classes.index(guess) for guess in guesses.values()])

    def among(chosen: np.ndarray) -> dict[str, Any]:
        found = Accuracy.of(labels[chosen], answers[chosen])
        more = {"class_mean": found.class_mean, "classes": found.classes, "clips": found.clips}
        return metric(found.value, found.baseline, "always the commonest class", **more)

    cannot_tell = bool(copies.doubt) and not is_copy.any()
    metrics = {"accuracy": among(np.ones_like(is_copy))}
    if not is_copy.all() and not cannot_tell:
        metrics["accuracy_without_copies"] = among(~is_copy)
    return {
        "figures": metrics,
        "per_class": {classes[label]: float(np.mean(answers[labels == label] == label)) for label in np.unique(labels)},
        "copies": None if cannot_tell else [clip.name for clip in guesses if clip in copies.found],
    }
