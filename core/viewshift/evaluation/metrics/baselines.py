"""The parts of an evaluation that every kind of model has."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from viewshift.clip import Clip
from viewshift.evaluation.leakage import Copies
from viewshift.evaluation.metrics.accuracy import Accuracy


def metric(value: float, baseline: float, of: str, **more: Any) -> dict[str, Any]:
    return {"value": float(value), "baseline": float(baseline), "baseline_is": of, **more}


def accuracy(guesses: Mapping[Clip, int], classes: Sequence[str], copies: Copies) -> dict[str, Any]:
    """`guesses` index the model's `classes`, which are matched to the clips' by name."""
    copy = np.array([clip in copies.found for clip in guesses])
    labels = np.array([classes.index(clip.action) for clip in guesses])
    answers = np.array(list(guesses.values()))

    def among(chosen: np.ndarray) -> dict[str, Any]:
        found = Accuracy.of(labels[chosen], answers[chosen])
        more = {"class_mean": found.class_mean, "classes": found.classes, "clips": found.clips}
        return metric(found.value, found.baseline, "always the commonest class", **more)

    cannot_tell = bool(copies.doubt) and not copy.any()
    figures = {"accuracy": among(np.ones_like(copy))}
    if not copy.all() and not cannot_tell:
        figures["accuracy_without_copies"] = among(~copy)
    return {
        "figures": figures,
        "per_class": {classes[label]: float(np.mean(answers[labels == label] == label)) for label in np.unique(labels)},
        "copies": None if cannot_tell else [clip.name for clip in guesses if clip in copies.found],
    }
