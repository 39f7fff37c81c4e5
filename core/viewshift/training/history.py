"""A run's history: the rows of its metrics, and the curves that can be drawn from them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

History = Sequence[Mapping[str, Any]]  # a row for each report: its step, its losses, and any validation metrics
ACCURACIES = ("accuracy", "commonest_class", "class_mean")  # shares of the clips, which are never shown apart
FLOW_ERRORS = ("cross_view", "wrong_source", "reconstruction")  # shares of the error of predicting no motion
TERM = "_loss"  # ends the name of one term of the loss, which is logged without its weight
_TITLES = {
    "loss": "Total loss",
    "accuracy": "Validation accuracy",
    "class_mean": "Mean over classes",
    "commonest_class": "Commonest class",
    "cross_view": "Cross-view error",
    "wrong_source": "Wrong-source error",
    "reconstruction": "Reconstruction error",
}


def is_loss(metric: str) -> bool:
    """Tell whether a metric is the training loss or one of its terms. The others are measured on validation data."""
    return metric == "loss" or metric.endswith(TERM)


def title(metric: str) -> str:
    return _TITLES.get(metric, metric.replace("_", " ").capitalize()) + (" (%)" if metric in ACCURACIES else "")


def metrics_of(histories: Iterable[History]) -> list[str]:
    """List the metrics that any of some runs has, the most comparable first.

    Those are the validation metrics, and then the terms of the loss. The total comes last, as runs that weigh their
    terms differently, or have other terms, cannot be ranked by it.
    """
    names = dict.fromkeys(name for history in histories for row in history for name in row if name != "step")
    return sorted(names, key=lambda name: (name == "loss", is_loss(name)))


def points(history: History, metric: str) -> np.ndarray:
    """Give the steps at which a run has a metric, and its values there, as (N, 2). Accuracies are in percent."""
    found = [(row["step"], row[metric]) for row in history if isinstance(row.get(metric), int | float)]
    return np.array(found, float).reshape(-1, 2) * [1, 100 if metric in ACCURACIES else 1]


def validations(history: History) -> list[tuple[int, dict[str, float]]]:
    """List the steps at which a run was validated, each with its metrics."""
    rows = [(row["step"], {name: row[name] for name in row if name != "step" and not is_loss(name)}) for row in history]
    return [(step, metrics) for step, metrics in rows if metrics]
