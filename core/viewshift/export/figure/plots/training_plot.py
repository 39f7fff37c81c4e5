"""The plot `training`: the curves of some runs, with a panel for each metric."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from viewshift.drawing.charts.axes import Axis, Series, XYPanel
from viewshift.drawing.palette import SERIES, series
from viewshift.errors import BadFile, UserError
from viewshift.export.figure.plots.contents import Numbers, Plot
from viewshift.export.figure.request import FigureContent, labelled
from viewshift.export.figure.settings import FigureSettings
from viewshift.models.card import read_card
from viewshift.training.run_folder import RunFolder

_History = Sequence[Mapping[str, Any]]
_PERCENT = ("accuracy", "class_mean", "commonest_class")
_FLOW_ERRORS = ("cross_view", "wrong_source", "reconstruction")  # shares of the error of predicting no motion
_TITLES = {
    "loss": "Training loss",
    "accuracy": "Validation accuracy (%)",
    "class_mean": "Mean over classes (%)",
    "commonest_class": "Commonest class (%)",
    "cross_view": "Cross-view error",
    "wrong_source": "Wrong-source error",
    "reconstruction": "Reconstruction error",
}
_SMOOTHED_FROM = 100  # reports of the loss, from which its running mean is drawn over it
_MOST_MARKED = 40  # points that a curve may have and still get markers


def run_folders(paths: Sequence[Path]) -> list[RunFolder]:
    """Find the runs at some paths. A folder that is no run, such as a comparison's, stands for all the runs in it."""
    runs = []
    for path in paths:
        found = (
            [path] if RunFolder(path).metrics.is_file() else sorted(one.parent for one in path.rglob("metrics.jsonl"))
        )
        if not found:
            raise BadFile(path, "holds no run: training curves are drawn from run folders, not from data")
        runs += [RunFolder(one.absolute()) for one in found]
    runs = list(dict.fromkeys(runs))
    if len(runs) > len(SERIES):
        raise UserError(f"these are {len(runs)} runs, and a plot tells {len(SERIES)} apart; name the ones to draw")
    return runs


def training(runs: Sequence[RunFolder], settings: FigureSettings) -> FigureContent:
    """Plot the metrics that were asked for, or else the loss and the main figure of validation."""
    labels = labelled(_names(runs), settings)
    histories = [run.history() for run in runs]
    for run, history in zip(runs, histories, strict=True):
        if not history:
            raise BadFile(run.metrics, "has no step yet")
    known = list(dict.fromkeys(name for history in histories for row in history for name in row if name != "step"))
    metrics = [name.replace("-", "_") for name in settings.metrics]
    metrics = list(dict.fromkeys(metrics or [name for name in ("loss", "accuracy", "cross_view") if name in known]))
    notes = []
    panels = []
    for metric in metrics:
        if metric not in known:
            raise UserError(f"metrics: no run has {metric!r}; they have {', '.join(known)}")
        panel = _panel(metric, labels, histories)
        panels.append(panel)
        if any(one.faint for one in panel.series):
            notes.append("The loss is drawn faintly, under its running mean over a twentieth of the run.")
        for label, history in zip(labels, histories, strict=True):
            if not len(_points(history, metric)):
                notes.append(f"{label} has no {metric.replace('_', ' ')}.")
    drawn = dict.fromkeys([*metrics, "commonest_class"] if "accuracy" in metrics else metrics)
    rows = [
        (label, f"{metric}_percent" if metric in _PERCENT else metric, int(step), value)
        for metric in drawn
        for label, history in zip(labels, histories, strict=True)
        for step, value in _points(history, metric).tolist()
    ]
    if any(metric in _FLOW_ERRORS for metric in metrics):
        notes.append("Errors are on validation data, as shares of the error of predicting no motion.")
    by_provenance: dict[str, list[str]] = {}
    for label, run in zip(labels, runs, strict=True):
        if run.last.is_file():
            by_provenance.setdefault(read_card(run.last).provenance, []).append(label)
    notes += [f"{', '.join(own)}: {provenance}." for provenance, own in by_provenance.items()]
    plot = Plot(panels, Numbers(("run", "metric", "step", "value"), rows), wide=len(panels) > 2)
    return FigureContent(plot, notes)


def _names(runs: Sequence[RunFolder]) -> list[str]:
    """Name each run by its folder. Where names repeat, as in a comparison, add the nearest folder that differs.

    Runs that lie so far apart that this folder could be someone's home keep their own names.
    """
    names = [run.path.name for run in runs]
    if len(set(names)) == len(names) or Path(os.path.commonpath([run.path for run in runs])) in Path.home().parents:
        return names
    for parents in zip(*(run.path.parents for run in runs), strict=False):
        if len({parent.name for parent in parents}) > 1:
            return [f"{parent.name} {name}" for parent, name in zip(parents, names, strict=True)]
    return names


def _points(history: _History, metric: str) -> np.ndarray:
    """Give the steps at which a run has a metric, and its values there, as (N, 2). Shares are in percent."""
    factor = 100 if metric in _PERCENT else 1
    points = [(row["step"], factor * row[metric]) for row in history if isinstance(row.get(metric), int | float)]
    return np.array(points, float).reshape(-1, 2)


def _panel(metric: str, labels: Sequence[str], histories: Sequence[_History]) -> XYPanel:
    beneath = []
    curves = []
    for place, (label, history) in enumerate(zip(labels, histories, strict=True)):
        steps, values = _points(history, metric).T
        values = np.where(np.isfinite(values), values, np.nan)
        if metric == "loss" and len(steps) >= _SMOOTHED_FROM:
            beneath.append(Series("", steps, values, series(place), faint=True))
            values = _running_mean(values, len(values) // 40)
        if len(steps):
            marker = place if len(steps) <= _MOST_MARKED else None
            curves.append(Series(label, steps, values, series(place), marker=marker))
    last = max((float(curve.x.max()) for curve in curves), default=1)
    if metric == "accuracy":
        levels = {round(value, 1) for own in histories for value in _points(own, "commonest_class")[:, 1].tolist()}
        curves += [_level("Always the commonest class", level, last) for level in sorted(levels)]
    elif metric in _FLOW_ERRORS:
        curves.append(_level("No motion", 1, last))
    y = Axis(_TITLES.get(metric, metric.replace("_", " ").capitalize()), logarithmic=metric == "loss")
    return XYPanel("", Axis("Step", covers=(0,), whole_numbers=True), y, [*beneath, *curves], 0.42)


def _level(name: str, value: float, last_step: float) -> Series:
    return Series(name, np.array([0, last_step]), np.full(2, value), "muted", "dashes")


def _running_mean(values: np.ndarray, reach: int) -> np.ndarray:
    """Average each value with up to `reach` before it and after it. The first, which fall fast, have fewer."""
    places = np.arange(len(values))
    reaches = np.minimum(places, reach)
    return np.array([values[at - own : at + own + 1].mean() for at, own in zip(places, reaches, strict=True)])
