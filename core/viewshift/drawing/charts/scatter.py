"""Scatter plots with a point for each clip: as a screen has them, and as panels for print."""

from dataclasses import dataclass, replace

import numpy as np

from viewshift.drawing.charts.axes import Axis, Series, XYPanel, named_ticks, printed_label, ring, xy_layout, xy_marks
from viewshift.drawing.charts.chart import Chart, Drawing
from viewshift.drawing.charts.legends import Legend, LegendEntry, with_legend
from viewshift.drawing.charts.lines import padded_range
from viewshift.drawing.palette import SERIES, series
from viewshift.drawing.style import Style
from viewshift.geometry.cameras import Box

MOST_NAMED = 2 * len(SERIES)  # groups that colour and shape together tell apart
_MOST_GROUPS = (
    len(SERIES) - 2
)  # that have a colour each in print, where there are more than colours. The next colour is grey


@dataclass(frozen=True, eq=False, kw_only=True)
class Scatter(Chart):
    """A point for each clip, coloured by its group."""

    points: np.ndarray  # (N, 2)
    rows: np.ndarray  # (N,)
    groups: np.ndarray  # (N,) index into `names`, which gives the colour
    names: tuple[str, ...]
    axes: tuple[str, str]
    banded: bool = False  # each group has a band of its own, at y = its index
    ideal: float | None = None  # the points should lie on the line y = x + ideal, which is then drawn
    finding: str = ""  # what the points say, in a sentence or two
    open_row: int | None = None  # of the clip whose point is ringed

    @property
    def open_point(self) -> np.ndarray:
        """The open clip's point (1, 2), or (0, 2) if it has none."""
        return self.points[self.rows == (-1 if self.open_row is None else self.open_row)]

    @property
    def legend(self) -> Legend:
        """The key to the groups. Bands have names of their own, and too many groups cannot be told apart."""
        if self.banded or len(self.names) > MOST_NAMED:
            return Legend()
        groups = [
            LegendEntry(name, self.colour_name(at), "dots", self.marker(at)) for at, name in enumerate(self.names)
        ]
        return Legend((*groups, *([] if self.ideal is None else [LegendEntry("ideal", "text", "dashes")])))

    @property
    def limits(self) -> np.ndarray:
        """The range (2, 2) that shows all the points: x and y at the lower left, then at the upper right."""
        if self.ideal is not None:  # the line is the diagonal
            both = padded_range(self.points - [0, self.ideal], least_span=20)
            return np.add.outer(both, [0, self.ideal])
        x = padded_range(self.points[:, 0], least_span=20 if self.banded else 0)
        y = (len(self.names) - 0.5, -0.5) if self.banded else padded_range(self.points[:, 1])
        return np.array([x, y]).T

    def axes_panel(self, limits: np.ndarray) -> XYPanel:
        """Give its axes for such a range, without the points."""
        (left, bottom), (right, top) = limits.tolist()
        y = Axis(self.axes[1], (bottom, top), named_ticks(self.names) if self.banded else None)
        ends = limits[:, 0]
        ideal = [] if self.ideal is None else [Series("ideal", ends, ends + self.ideal, "text", "dashes")]
        return XYPanel(self.title, Axis(self.axes[0], (left, right)), y, ideal)

    def colour_name(self, group: int) -> str:
        """Name a group's colour. Bands are grey, which leaves the hues to the map beside them."""
        return "muted" if self.banded else series(group)

    def marker(self, group: int) -> int:
        """Give the number of a group's shape, so that colour is not all that tells groups apart."""
        return 0 if self.banded else group % 3

    def draw(self, box: Box, style: Style) -> Drawing:
        groups = [self.points[self.groups == group] for group in range(len(self.names))]
        drawn = [
            Series("", points[:, 0], points[:, 1], self.colour_name(group), "dots", self.marker(group))
            for group, points in enumerate(groups)
        ]
        box, key = with_legend(self.legend, box, style)
        panel = self.axes_panel(self.limits)
        panel = replace(panel, series=[*panel.series, *drawn])
        rings = [ring(centre, style) for centre in xy_layout(panel, box, style).points(*self.open_point.T)]
        return Drawing([*xy_marks(panel, box, style), *rings, *key])


def banded_panel(chart: Scatter) -> XYPanel:
    """Put each group's points in a band of its own, with a stroke at their median."""
    drawn = []
    for group in range(len(chart.names)):
        x, y = chart.points[chart.groups == group].T
        drawn.append(Series("", x, y, series(group), "dots", faint=True))
        drawn.append(Series("", np.full(2, np.median(x)), group + np.array([-0.45, 0.45]), "text"))
    bands = Axis(limits=(len(chart.names) - 0.4, -0.6), ticks=named_ticks(chart.names))
    return XYPanel(chart.title, Axis(printed_label(chart.axes[0])), bands, drawn, min(0.08 * len(chart.names), 0.6))


def keyed_groups(charts: list[Scatter]) -> list[str]:
    """Choose the groups that get a colour of their own: all, or where they are too many the largest."""
    sizes: dict[str, int] = {}
    for chart in charts:
        for name, size in zip(chart.names, np.bincount(chart.groups).tolist(), strict=True):
            sizes[name] = sizes.get(name, 0) + size
    if len(sizes) <= len(SERIES):
        return list(sizes)
    largest = sorted(sizes, key=lambda name: -sizes[name])[:_MOST_GROUPS]
    return [name for name in sizes if name in largest]


def scatter_panel(chart: Scatter, keyed: list[str]) -> XYPanel:
    """Draw the `keyed` groups in a colour and a shape each, over the rest in grey."""
    names = np.array(chart.names)[chart.groups]
    drawn = []
    others = ~np.isin(names, keyed)
    if others.any():
        drawn.append(Series("others", chart.points[others, 0], chart.points[others, 1], "faint", "dots"))
    for place, name in sorted(enumerate(keyed), key=lambda group: -np.count_nonzero(names == group[1])):
        x, y = chart.points[names == name].T
        drawn.append(Series(name, x, y, series(place), "dots", marker=place))
    x_axis, y_axis = (Axis(printed_label(label), ticks=()) for label in chart.axes)  # they have no unit
    return XYPanel(chart.title, x_axis, y_axis, drawn, 0.85)
