"""Training runs as curves. A run has one colour, in every view and figure."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from viewshift.drawing.charts.chart import Chart, Drawing
from viewshift.drawing.charts.lines import Line, LineChart, full_limits
from viewshift.drawing.palette import RUNS, SERIES, distinct
from viewshift.drawing.style import Style
from viewshift.geometry.cameras import Box
from viewshift.training.history import FLOW_ERRORS, History, metrics_of, points, title
from viewshift.training.run_folder import run_of


def model_colours(models: Sequence[object], others: Sequence[str] = SERIES) -> list[str]:
    """Name a colour for each model or run folder: that of its run, or else the first free one of `others`."""
    return distinct([_run_colour(str(model)) if isinstance(model, str | Path) else None for model in models], others)


@lru_cache(maxsize=256)  # the window asks at every change, and a run may lie on a slow disk
def _run_colour(model: str) -> str | None:
    run = run_of(model)
    return RUNS[run.colour_number() % len(RUNS)] if run else None


def baselines(histories: Sequence[History], metric: str) -> list[Line]:
    """Give the dashed levels that some runs' metric is judged by, if it has any."""
    levels: dict[float, str] = {1: "no motion"} if metric in FLOW_ERRORS else {}
    if metric == "accuracy":
        shares = {round(share, 1) for own in histories for share in points(own, "commonest_class")[:, 1].tolist()}
        levels = dict.fromkeys(sorted(shares), "commonest class")
    steps = np.concatenate([np.zeros(0), *(points(own, metric)[:, 0] for own in histories)])
    if not len(steps):
        return []
    return [
        Line(np.array([(0, level), (steps.max(), level)]), "muted", dashed=True, width=1.5, name=name)
        for level, name in levels.items()
    ]


@dataclass(frozen=True, eq=False, kw_only=True)
class RunChart(Chart):
    """One metric of some runs, by training step."""

    lines: Sequence[Line]

    def draw(self, box: Box, style: Style) -> Drawing:
        return Drawing(LineChart.of(self.lines, full_limits(self.lines), "step", box, style.scaled(0.875)).marks())


def run_chart(models: Sequence[str]) -> RunChart | None:
    """Plot the most comparable metric of the runs that these models are of, if there are any."""
    runs = list(dict.fromkeys(filter(None, map(run_of, models))))
    histories = [run.history() for run in runs]
    if not any(histories):
        return None
    metric = metrics_of(histories)[0]
    named = zip(runs, histories, model_colours([run.path for run in runs]), strict=True)
    lines = [Line(points(history, metric), colour_name, name=run.path.name) for run, history, colour_name in named]
    return RunChart(title(metric), lines=[*baselines(histories, metric), *lines])
