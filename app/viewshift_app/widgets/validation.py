"""A run's history as curves, and its validation metrics in words."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from viewshift.drawing.charts.lines import Line
from viewshift.drawing.palette import spare

History = Sequence[Mapping[str, Any]]  # a row for each report of a run, with its step, loss and any validation metrics
ACCURACIES = ("accuracy", "commonest_class", "class_mean")  # the metrics that are never shown apart
_FLOW_ERRORS = ("cross_view", "wrong_source", "reconstruction")  # shares of the error of predicting no motion


def metric_points(history: History, metric: str) -> np.ndarray:
    """Give the steps at which a run has a metric, and its values there, as (N, 2)."""
    points = [(row["step"], row[metric]) for row in history if isinstance(row.get(metric), int | float)]
    return np.array(points, float).reshape(-1, 2)


def validations(history: History) -> list[tuple[int, dict[str, float]]]:
    """List the steps at which a run was validated, each with its metrics."""
    rows = [(row["step"], {name: row[name] for name in row if name not in ("step", "loss")}) for row in history]
    return [(step, metrics) for step, metrics in rows if metrics]


def accuracy_companions(history: History) -> list[Line]:
    """Give the dashed curves that an accuracy is judged by: the baseline, and the mean over classes."""
    lines = [
        Line(metric_points(history, "commonest_class"), "muted", dashed=True, width=1.5, name="commonest class"),
        Line(metric_points(history, "class_mean"), "text", dashed=True, width=1.5, name="mean over classes"),
    ]
    return [line for line in lines if len(line.points)]


def validation_lines(history: History) -> list[Line]:
    """Give a run's validation curves beside their baseline: its accuracy if it has one, or else its other metrics."""
    accuracy = metric_points(history, "accuracy")
    if len(accuracy):
        return [*accuracy_companions(history), Line(accuracy, spare(0), name="accuracy")]
    metrics = dict.fromkeys(name for row in history for name in row if name not in ("step", "loss"))
    lines = [
        Line(metric_points(history, metric), spare(index), name=metric.replace("_", " "))
        for index, metric in enumerate(metrics)
    ]
    if any(metric in _FLOW_ERRORS for metric in metrics):
        steps = np.unique(np.concatenate([line.points[:, 0] for line in lines]))
        baseline = np.column_stack([steps, np.ones(len(steps))])
        lines.insert(0, Line(baseline, "muted", dashed=True, width=1.5, name="no motion"))
    return lines


def accuracy_text(metrics: Mapping[str, float]) -> str:
    """Put an accuracy into words, beside what is needed to judge it."""
    if "commonest_class" not in metrics:
        return f"accuracy {metrics['accuracy']:.1%} (this run stored no baseline; `viewshift evaluate` gives it)"
    accuracy, baseline, class_mean = (metrics[name] for name in ACCURACIES)
    return f"accuracy {accuracy:.1%} (always the commonest class {baseline:.1%}, mean over classes {class_mean:.1%})"


def validation_text(metrics: Mapping[str, float]) -> str:
    """Put all the metrics of one validation into words, the accuracy first."""
    parts = [f"{name.replace('_', ' ')} {value:.2f}" for name, value in metrics.items() if name not in ACCURACIES]
    if "accuracy" in metrics:
        parts.insert(0, accuracy_text(metrics))
    return ", ".join(parts)
