"""Differences between two models, each as a dot on its interval, about a line at zero."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from viewshift.drawing.charts.axes import TICK_TYPE, Axis, Scale, horizontal_ticks
from viewshift.drawing.charts.chart import Chart, Drawing, Hit
from viewshift.drawing.display_list import Fill, Lines, Mark, corners, dots, line, middle
from viewshift.drawing.style import Style
from viewshift.geometry.cameras import Box

# In sizes of type.
_FOOT = 2.9  # under the rows, for the axis
_LOWEST_ROW = 1.15
_TALLEST_ROW = 4.5


class DifferenceRow(NamedTuple):
    """One line of the chart."""

    name: str
    value: float
    low: float  # NaN if there is no interval
    high: float
    colour_name: str
    text: str  # at its right
    about: str = ""  # for a tooltip
    pick: Any = None  # what a click on it gives
    is_chosen: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Differences(Chart):
    """A row for each difference. Where they do not all fit, the largest are shown, and the others counted."""

    rows: tuple[DifferenceRow, ...]
    label: str  # of the axis
    ends: tuple[str, str]  # what its left and its right stand for
    rendered: bool = False  # its figures are of rendered data

    def height(self, width: float, style: Style) -> float:
        """Measure the height that all its rows need."""
        return (_FOOT + 1.25 * len(self.rows)) * style.size

    def draw(self, box: Box, style: Style) -> Drawing:
        small = style.scaled(TICK_TYPE)
        room = box.height - _FOOT * style.size
        rows = self._fitting(max(int(room / (_LOWEST_ROW * style.size)), 2))
        step = max(min(room / len(rows), _TALLEST_ROW * style.size), 1)
        names = min(0.32 * box.width, 12 * style.size)  # the same in all charts, so that their zeros line up
        texts = min(0.21 * box.width, 7.5 * style.size)
        naming = style if max(style.length(row.name) for row in rows) < names else small
        left = box.left + names + style.size
        plot = Box(left, box.top, max(box.right - texts - style.size, left + 1), box.top + step * len(rows))
        reach = 1.06 * float(np.nanmax(np.abs([(row.value, row.low, row.high) for row in rows] + [(1e-3,) * 3])))
        scale = Scale.of(Axis(limits=(-reach, reach)), np.zeros(0), 7 if plot.width > 20 * style.size else 5)

        marks: list[Mark] = []
        for index, row in enumerate(rows):
            strip = replace(box, top=box.top + index * step, bottom=box.top + (index + 1) * step)
            if row.is_chosen or index % 2:
                marks.append(Fill(corners(strip), style.palette["bar"], 0.9 if row.is_chosen else 0.22))
            y = middle(strip)[1]
            value, low, high = plot.left + plot.width * scale.share(np.array([row.value, row.low, row.high]))
            colour = style.palette[row.colour_name]
            marks += [
                naming.right(naming.shortened(row.name, names), box.left + names, y),
                small.fitting(row.text, texts).right(row.text, box.right - 0.3 * style.size, y, "muted"),
                Lines(line(low, y, high, y), style.size / 6, colour, 0.6),
                Lines(dots(np.array([(value, y)])), 0.6 * style.size, colour),
            ]
        zero = middle(plot)[0]
        axes = np.concatenate([line(zero, plot.top, zero, plot.bottom), corners(plot)[None, 2:4]])
        marks += [Lines(axes, style.size / 16, style.palette["muted"]), *horizontal_ticks(scale, plot, small)]
        marks += self._foot(Box(box.left, plot.bottom + 1.5 * style.size, box.right, 0), zero, small)

        def hit(x: float, y: float) -> Hit:
            at = int((y - box.top) // step)
            return Hit(rows[at].about, rows[at].pick) if 0 <= at < len(rows) else Hit()

        return Drawing(marks, hit=hit)

    def _fitting(self, most: int) -> list[DifferenceRow]:
        """Keep at most that many rows, in their order."""
        if len(self.rows) <= most:
            return list(self.rows)
        largest = sorted(self.rows, key=lambda row: (not row.is_chosen, -abs(row.value)))[: most - 1]
        others = DifferenceRow(f"{len(self.rows) - len(largest)} smaller", np.nan, np.nan, np.nan, "muted", "")
        return [*(row for row in self.rows if row.name in {one.name for one in largest}), others]

    def _foot(self, box: Box, zero: float, style: Style) -> list[Mark]:
        """Write the axis's label under its zero, and on each side which model is the better there."""
        y = box.top + 0.7 * style.leading
        gap = style.length(self.label) / 2 + 1.2 * style.size
        left = style.shortened(self.ends[0], zero - gap - box.left - style.size)
        right = style.shortened(self.ends[1], box.right - zero - gap - style.size)
        ends = style.right(f"← {left}", zero - gap, y, "muted"), style.left(f"{right} →", zero + gap, y, "muted")
        return [style.text(self.label, zero, y), *ends]
