"""Accuracy against the amount of a change, with intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewshift.drawing.charts.axes import Axis, Series, XYPanel, printed_label, ring, xy_layout, xy_marks
from viewshift.drawing.charts.chart import Chart, Drawing, Hit
from viewshift.drawing.charts.legends import Legend, LegendEntry, marker_marks
from viewshift.drawing.style import Style
from viewshift.evaluation.robustness import report
from viewshift.evaluation.robustness.changes import Condition
from viewshift.geometry.cameras import Box

_SIDE_BY_SIDE = 0.5  # the share of the room between two ticks that the models' error bars take


@dataclass(frozen=True, eq=False)
class RobustnessCurve:
    """One model's accuracy or agreement at each amount of a change, in percent."""

    name: str
    colour_name: str
    values: np.ndarray  # (amounts,)
    low: np.ndarray  # (amounts,) the ends of the 95% intervals
    high: np.ndarray


@dataclass(frozen=True)
class Baseline:
    """A level in percent that takes no skill, to be drawn as a dashed line."""

    name: str
    colour_name: str
    value: float


@dataclass(frozen=True, eq=False, kw_only=True)
class RobustnessChart(Chart):
    """Each model's curve against one change. The y axis runs from 0 to 100."""

    x_name: str
    y_name: str
    conditions: tuple[Condition, ...]
    x: np.ndarray  # (amounts,) where each condition stands, rising
    ticks: tuple[str, ...]  # and its label
    joined: bool  # whether lines and bands join the points. If not, each has an error bar
    curves: tuple[RobustnessCurve, ...]  # one for each model
    baselines: tuple[Baseline, ...]
    chosen: tuple[int, Condition] | None = None  # the model's place and the condition of a point to ring

    @property
    def legend(self) -> Legend:
        """The key, which the charts of one result share."""
        entries = [LegendEntry(curve.name, curve.colour_name, "line", at) for at, curve in enumerate(self.curves)]
        return Legend((*entries, *(LegendEntry(one.name, one.colour_name, "dashes") for one in self.baselines)))

    def draw(self, box: Box, style: Style) -> Drawing:
        """Draw it without its key. A click near a point picks the place of its model, and its condition."""
        style = style.scaled(0.92)
        panel = robustness_panel(self, [curve.name for curve in self.curves])
        layout = xy_layout(panel, box, style)
        points = np.stack([layout.points(one.x, one.y) for one in panel.series[: len(self.curves)]])
        marks = xy_marks(panel, box, style)
        for place, curve in enumerate(self.curves):  # larger than in print, as they are there to be clicked
            marks.append(marker_marks(points[place], place, 0.3 * style.size, style.palette[curve.colour_name]))
        if self.chosen and self.chosen[1] in self.conditions:
            marks.append(ring(points[self.chosen[0], self.conditions.index(self.chosen[1])], style))

        def hit(x: float, y: float) -> Hit:
            distances = np.linalg.norm(points - [x, y], axis=-1)
            if distances.min() > 2 * style.size:
                return Hit()
            model, at = divmod(int(distances.argmin()), len(self.x))
            curve = self.curves[model]
            values = f"{curve.values[at]:.0f}% ({curve.low[at]:.0f}% to {curve.high[at]:.0f}%)"
            return Hit(f"{curve.name}, {self.conditions[at].title}: {values}", (model, self.conditions[at]))

        return Drawing(marks, hit=hit)


def robustness_panel(chart: RobustnessChart, labels: Sequence[str]) -> XYPanel:
    """Draw one change's curves with their intervals and baselines. `labels` name the models."""
    spare = 0.04 * float(np.ptp(chart.x)) if chart.joined else 0.5
    limits = (float(chart.x[0]) - spare, float(chart.x[-1]) + spare)
    drawn = []
    for place, (label, curve) in enumerate(zip(labels, chart.curves, strict=True)):
        interval = (curve.low, curve.high)
        if chart.joined:
            drawn.append(Series(label, chart.x, curve.values, curve.colour_name, "line", place, interval))
        else:
            x = chart.x + _SIDE_BY_SIDE * ((place + 0.5) / len(labels) - 0.5)
            drawn.append(Series(label, x, curve.values, curve.colour_name, "dots", place, interval))
    for place, baseline in enumerate(chart.baselines):
        name = printed_label(baseline.name)
        if len(chart.baselines) > 1:
            name = f"{labels[place]}, {report.BASELINES['agreement']}"
        drawn.append(Series(name, np.array(limits), np.full(2, baseline.value), baseline.colour_name, "dashes"))
    ticks = tuple((x, text.replace("-", "−")) for x, text in zip(chart.x.tolist(), chart.ticks, strict=True))
    x_axis = Axis(printed_label(chart.x_name), limits, ticks)
    return XYPanel(chart.title, x_axis, Axis(printed_label(chart.y_name), (0, 100)), drawn, 0.55)
