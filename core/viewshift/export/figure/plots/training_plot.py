"""The plot `training`: the curves of some runs, with a panel for each metric."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from viewshift.drawing.charts.axes import Axis, Series, XYPanel
from viewshift.drawing.palette import SERIES
from viewshift.errors import BadFile, UserError
from viewshift.export.figure.plots.contents import Numbers, Plot
from viewshift.export.figure.request import FigureContent, labelled
from viewshift.export.figure.settings import FigureSettings
from viewshift.models.card import read_card
from viewshift.panels.runs import baselines, model_colours
from viewshift.training.history import ACCURACIES, FLOW_ERRORS, History, is_loss, metrics_of, points, title
from viewshift.training.run_folder import RunFolder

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
    """Plot the metrics that were asked for, or else the main figure of validation and a loss that all runs share."""
    labels = labelled(_names(runs), settings)
    histories = [run.history() for run in runs]
    for run, history in zip(runs, histories, strict=True):
        if not history:
            raise BadFile(run.metrics, "has no step yet")
    known = metrics_of(histories)
    metrics = [name.replace("-", "_") for name in settings.metrics]
    shared = [name for name in known if is_loss(name) and all(name in own[-1] for own in histories)]
    metrics = list(dict.fromkeys(metrics or [name for name in ("accuracy", "cross_view", shared[0]) if name in known]))
    colour_names = model_colours([run.path for run in runs])
    notes = []
    panels = []
    for metric in metrics:
        if metric not in known:
            raise UserError(f"metrics: no run has {metric!r}; they have {', '.join(known)}")
        panel = _panel(metric, labels, colour_names, histories)
        panels.append(panel)
        if any(one.faint for one in panel.series):
            notes.append("The loss is drawn faintly, under its running mean over a twentieth of the run.")
        for label, history in zip(labels, histories, strict=True):
            if not len(points(history, metric)):
                notes.append(f"{label} has no {metric.replace('_', ' ')}.")
    drawn = dict.fromkeys([*metrics, "commonest_class"] if "accuracy" in metrics else metrics)
    rows = [
        (label, f"{metric}_percent" if metric in ACCURACIES else metric, int(step), value)
        for metric in drawn
        for label, history in zip(labels, histories, strict=True)
        for step, value in points(history, metric).tolist()
    ]
    if any(metric in FLOW_ERRORS for metric in metrics):
        notes.append("Errors are on validation data, as shares of the error of predicting no motion.")
    if "loss" in metrics and len({frozenset(filter(is_loss, own[-1])) for own in histories}) > 1:
        notes.append("The total losses have different terms, so they do not rank the runs.")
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


def _panel(metric: str, labels: Sequence[str], colour_names: Sequence[str], histories: Sequence[History]) -> XYPanel:
    beneath = []
    curves = []
    for place, (label, history) in enumerate(zip(labels, histories, strict=True)):
        steps, values = points(history, metric).T
        values = np.where(np.isfinite(values), values, np.nan)
        if is_loss(metric) and len(steps) >= _SMOOTHED_FROM:
            beneath.append(Series("", steps, values, colour_names[place], faint=True))
            values = _running_mean(values, len(values) // 40)
        if len(steps):
            marker = place if len(steps) <= _MOST_MARKED else None
            curves.append(Series(label, steps, values, colour_names[place], marker=marker))
    for level in baselines(histories, metric):
        steps, values = level.points.T
        curves.append(Series(level.name.capitalize(), steps, values, level.colour_name, "dashes"))
    y = Axis(title(metric), logarithmic=is_loss(metric))
    return XYPanel("", Axis("Step", covers=(0,), whole_numbers=True), y, [*beneath, *curves], 0.42)


def _running_mean(values: np.ndarray, reach: int) -> np.ndarray:
    """Average each value with up to `reach` before it and after it. The first, which fall fast, have fewer."""
    places = np.arange(len(values))
    reaches = np.minimum(places, reach)
    return np.array([values[at - own : at + own + 1].mean() for at, own in zip(places, reaches, strict=True)])
