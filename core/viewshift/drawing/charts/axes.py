"""Lines and dots between two axes, with their intervals. Lengths go by the size of the type."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

import numpy as np

from viewshift.drawing.charts.legends import Legend, LegendEntry, marker_marks
from viewshift.drawing.charts.lines import linear_ticks
from viewshift.drawing.display_list import Clipped, Fill, Lines, Mark, inset, line, middle
from viewshift.drawing.labels import CurveEnd, end_labels
from viewshift.drawing.style import Style
from viewshift.geometry.cameras import Box

TICK_TYPE = 0.875  # of the size of an axis's label
_RIGHT = 0.7  # the margin on the right, in sizes of type
_MOST_MARKERS = 12  # along a line


@dataclass(frozen=True)
class Axis:
    """One axis of a plot. What is left open follows from the data."""

    label: str = ""
    limits: tuple[float, float] | None = None  # at its start and its end, so that it may run backwards
    ticks: tuple[tuple[float, str], ...] | None = None  # places and texts
    covers: tuple[float, ...] = ()  # values that it reaches even if the data does not
    logarithmic: bool = False
    whole_numbers: bool = False


@dataclass(frozen=True, eq=False)
class Series:
    """Points that are drawn alike."""

    name: str  # in the key; empty for one that has no entry
    x: np.ndarray  # (N,)
    y: np.ndarray  # (N,) NaN leaves a gap
    colour_name: str
    form: Literal["line", "dashes", "dots"] = "line"
    marker: int | None = None  # the number of a shape, by which grey print tells series apart
    interval: tuple[np.ndarray, np.ndarray] | None = None  # the lowest and highest y: a band, or bars on dots
    faint: bool = False


@dataclass(frozen=True, eq=False)
class AxesPanel:
    """What has a title and two axes."""

    title: str
    x: Axis
    y: Axis
    rendered: bool = field(default=False, kw_only=True)  # its title says so, whatever the user calls it


@dataclass(frozen=True, eq=False)
class XYPanel(AxesPanel):
    """Lines or dots between two axes."""

    series: Sequence[Series]
    aspect: float = 0.52  # its usual height over its width


def on_one_y_axis(panels: Sequence[XYPanel]) -> list[XYPanel]:
    """Fit each panel's y axis to the values of all, so that heights can be compared between them."""
    values = _values([one for panel in panels for one in panel.series], vertical=True)
    ends = (float(np.nanmin(values)), float(np.nanmax(values)))
    return [replace(panel, y=replace(panel.y, limits=None, covers=ends)) for panel in panels]


def named_ticks(names: Sequence[str]) -> tuple[tuple[float, str], ...]:
    """Put names at 0, 1, 2 and so on."""
    return tuple(enumerate(names))


def printed_label(text: str) -> str:
    """Write an axis's label as papers do: with a capital, and with its unit in brackets."""
    text = re.sub(r", (°|%|cm)$", r" (\1)", text)
    return text[:1].upper() + text[1:]


@dataclass(frozen=True)
class Scale:
    """An axis with its limits and ticks settled."""

    start: float
    end: float
    logarithmic: bool
    ticks: tuple[tuple[float, str], ...]

    @staticmethod
    def of(axis: Axis, values: np.ndarray, most_ticks: int) -> "Scale":
        """Fit an axis to its values. It is linear unless they are all positive and span a factor of ten."""
        known = np.concatenate([values[np.isfinite(values)], axis.covers]) if axis.limits is None else axis.limits
        low, high = (float(np.min(known)), float(np.max(known))) if len(known) else (0.0, 1.0)
        logarithmic = axis.logarithmic and 0 < 10 * low < high
        if axis.limits:
            start, end = axis.limits
        elif logarithmic:
            start, end = low / (high / low) ** 0.04, high * (high / low) ** 0.04
        else:
            spare = 0.04 * (high - low) or 0.05 * abs(high) or 1
            start, end = (0 if low == 0 else low - spare), high + spare
        if axis.ticks is not None:
            return Scale(start, end, logarithmic, axis.ticks)
        if logarithmic:
            decades = np.arange(np.floor(np.log10(low)), np.log10(high) + 1)
            every = int(np.ceil(len(decades) / 12))
            places = np.outer(10 ** decades[::every], (1, 2, 5) if high < 100 * low else 1).ravel().tolist()
        else:
            ticks = linear_ticks(min(start, end), max(start, end), most_ticks, least_step=int(axis.whole_numbers))
            places = [place for place, _ in ticks]
        inside = [float(place) for place in places if min(start, end) <= place <= max(start, end)]
        return Scale(start, end, logarithmic, tuple((place, number(place)) for place in inside))

    def share(self, values: np.ndarray | float) -> np.ndarray:
        """Give how far along the axis values lie, from 0 to 1."""
        if self.logarithmic:
            return np.log(np.divide(values, self.start)) / np.log(self.end / self.start)
        return np.subtract(values, self.start) / (self.end - self.start)


def number(value: float) -> str:
    """Write a tick's value, with a true minus sign."""
    return f"{round(value, 10) + 0.0:,.10g}".replace("-", "−")


def margins(panel: XYPanel, width: float, height: float, style: Style) -> tuple[float, float]:
    """Measure the room that a panel of that size needs for its axes' texts: on the left, and below."""
    small = style.scaled(TICK_TYPE)
    widths = [small.length(text) for _, text in _vertical_scale(panel, height, style).ticks]
    left = min(max(widths, default=0) + 0.55 * style.size + (style.leading if panel.y.label else 0), width / 2)
    lines = _tick_lines(_horizontal_scale(panel, width, style), width - left - _RIGHT * style.size, small)
    below = max(map(len, lines), default=0) * small.leading + 0.35 * style.size
    return left, below + (style.leading if panel.x.label else 0)


class AxesLayout(NamedTuple):
    """Where a panel's values fall in its box."""

    x: Scale
    y: Scale
    plot: Box  # between the axes

    def points(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Give the places (N, 2) of values."""
        plot = self.plot
        return np.stack([plot.left + plot.width * self.x.share(x), plot.bottom - plot.height * self.y.share(y)], 1)


def ring(centre: np.ndarray, style: Style) -> Lines:
    """Draw the ring that singles out the point at a place (2,)."""
    around = np.linspace(0, 2 * np.pi, 25)
    circle = 0.55 * style.size * np.stack([np.cos(around), np.sin(around)], 1)
    return Lines((centre + circle)[None], style.size / 9, style.palette["text"])


def xy_layout(panel: XYPanel, box: Box, style: Style, shared: tuple[float, float] | None = None) -> AxesLayout:
    """Settle the axes of a panel, as `xy_marks` draws it with the same arguments."""
    left, below = shared or margins(panel, box.width, box.height, style)
    plot = inset(box, left, 0.4 * style.size, _RIGHT * style.size, below)
    return AxesLayout(_horizontal_scale(panel, box.width, style), _vertical_scale(panel, box.height, style), plot)


def xy_marks(panel: XYPanel, box: Box, style: Style, shared: tuple[float, float] | None = None) -> list[Mark]:
    """Draw a panel with its axes in a box. `shared` are its margins, where they must match those of other panels."""
    small = style.scaled(TICK_TYPE)
    layout = xy_layout(panel, box, style, shared)
    x, y, plot = layout
    drawn = [mark for series in panel.series for mark in _series_marks(series, layout, style)]
    drawn.sort(key=lambda mark: not isinstance(mark, Fill))  # no band tints another's line
    reach = 0.3 * style.size  # a marker on the limit stays whole
    spines = np.array([[(plot.left, plot.top), (plot.left, plot.bottom), (plot.right, plot.bottom)]])
    return [
        *_grid(y, plot, small),
        *horizontal_ticks(x, plot, small),
        Lines(spines, style.size / 16, style.palette["text"]),
        Clipped(inset(plot, -reach, -reach, -reach, -reach), drawn),
        *axis_labels(panel.x, panel.y, box, plot, style),
    ]


def axis_labels(x: Axis, y: Axis, box: Box, plot: Box, style: Style) -> list[Mark]:
    """Write the labels of a plot's axes at the bottom and the left edge of its box."""
    marks: list[Mark] = []
    centre_x, centre_y = middle(plot)
    if x.label:
        fitting = style.fitting(x.label, box.width)
        centre_x = min(centre_x, box.right - fitting.length(x.label) / 2)
        marks.append(fitting.text(x.label, centre_x, box.bottom - style.leading / 2))
    if y.label:
        fitting = style.fitting(y.label, box.height)
        centre_y = max(centre_y, box.top + fitting.length(y.label) / 2)
        marks.append(replace(fitting.text(y.label, box.left + 0.5 * style.size, centre_y), turned=True))
    return marks


def horizontal_ticks(scale: Scale, plot: Box, style: Style) -> list[Mark]:
    """Draw the ticks under a plot. Where their texts would touch, words wrap and numbers are thinned out."""
    places = [plot.left + plot.width * float(scale.share(place)) for place, _ in scale.ticks]
    texts = _tick_lines(scale, plot.width, style)
    widths = np.array([max(map(style.length, lines), default=0) for lines in texts])
    crowded = ((widths[1:] + widths[:-1]) / 2 + 0.2 * style.size > np.diff(places)).any()
    zero = next((index for index, (place, _) in enumerate(scale.ticks) if place == 0), 0)
    marks: list[Mark] = []
    for index, (x, lines) in enumerate(zip(places, texts, strict=True)):
        marks.append(
            Lines(line(x, plot.bottom, x, plot.bottom + style.size / 4), style.size / 14, style.palette["text"])
        )
        if not crowded or (index - zero) % 2 == 0:
            for row, text in enumerate(lines):
                centre = min(x, plot.right + 0.8 * style.size - style.length(text) / 2)
                marks.append(style.text(text, centre, plot.bottom + 0.95 * style.size + row * style.size))
    return marks


def series_names(panel: XYPanel, layout: AxesLayout, width: float, style: Style) -> Sequence[Mark]:
    """Name each curve at its end, in a margin of that width on the right of the plot."""
    ends = {}
    for one in panel.series:
        points = layout.points(one.x, one.y)
        known = points[np.isfinite(points).all(1)]
        if one.name and len(known):
            y = np.interp(layout.plot.right, *known[known[:, 0].argsort()].T)
            ends[one.name] = CurveEnd(one.name, float(y), one.colour_name)
    plot = layout.plot
    margin = Box(plot.right, plot.top - 0.4 * style.size, plot.right + width, plot.bottom + 0.3 * style.size)
    return end_labels(list(ends.values()), margin, style.scaled(TICK_TYPE))


def series_legend(series: Sequence[Series]) -> Legend:
    """Make the key to the named series. Of those that share a name, it shows the one with the most to show."""
    named = [one for one in series if one.name]
    fullest_first = sorted(named, key=lambda one: (one.form == "dots", one.marker is None))
    entries = [
        next(one for one in fullest_first if one.name == name) for name in dict.fromkeys(one.name for one in named)
    ]
    if all(entry.form == "dots" for entry in entries):  # which are listed in the order to paint them
        entries.sort(key=lambda entry: np.inf if entry.marker is None else entry.marker)
    return Legend(tuple(LegendEntry(one.name, one.colour_name, one.form, one.marker) for one in entries))


def _tick_lines(scale: Scale, length: float, style: Style) -> list[list[str]]:
    """Give the lines of each tick's text along an axis of that length. If one text needs two lines, all take them."""
    pitch = length * np.diff([scale.share(place) for place, _ in scale.ticks]).min(initial=1)
    wraps = any(style.length(text) > pitch - 0.3 * style.size for _, text in scale.ticks)
    return [text.split(" ", 1) if wraps else [text] for _, text in scale.ticks]


def _horizontal_scale(panel: XYPanel, width: float, style: Style) -> Scale:
    return Scale.of(panel.x, _values(panel.series, vertical=False), min(int(width / (3.8 * style.size)), 9))


def _vertical_scale(panel: XYPanel, height: float, style: Style) -> Scale:
    return Scale.of(panel.y, _values(panel.series, vertical=True), min(int(height / (2.1 * style.size)), 7))


def _values(series: Sequence[Series], vertical: bool) -> np.ndarray:
    parts = [part for one in series for part in ([one.y, *(one.interval or ())] if vertical else [one.x])]
    return np.concatenate([np.zeros(0), *parts])


def _grid(scale: Scale, plot: Box, style: Style) -> list[Mark]:
    """Draw a faint line across the plot at each tick of its vertical axis, with its text."""
    marks: list[Mark] = []
    for place, text in scale.ticks:
        y = plot.bottom - plot.height * float(scale.share(place))
        marks.append(Lines(line(plot.left, y, plot.right, y), style.size / 22, style.palette["grid"], 0.7))
        marks.append(Lines(line(plot.left - style.size / 4, y, plot.left, y), style.size / 14, style.palette["text"]))
        marks.append(style.right(text, plot.left - 0.45 * style.size, y))
    return marks


def _series_marks(series: Series, layout: AxesLayout, style: Style) -> list[Mark]:
    colour = style.palette[series.colour_name]
    points = layout.points(series.x, series.y)
    known = points[np.isfinite(points).all(1)]
    marks: list[Mark] = []
    if series.interval:
        low, high = (layout.points(series.x, ends) for ends in series.interval)
        if series.form == "dots":
            marks.append(Lines(np.stack([low, high], 1), style.size / 12, colour))
        else:
            marks.append(Fill(np.concatenate([low, high[::-1]]), colour, 0.14))
    if series.form == "dots":
        radius = style.size * float(np.interp(np.log10(max(len(known), 1)), [1, 4], [0.22, 0.07]))
        return [*marks, _markers(series, known, radius, style)]
    marks.append(_line(series, points, style))
    if series.marker is not None or len(known) == 1:
        marks.append(_markers(series, known[:: -(-len(known) // _MOST_MARKERS) or 1], 0.2 * style.size, style))
    return marks


def _line(series: Series, points: np.ndarray, style: Style) -> Lines:
    dashed = series.form == "dashes"
    width = style.size / (12 if dashed or series.faint else 8)
    return Lines(points[None], width, style.palette[series.colour_name], 0.25 if series.faint else 1, dashed)


def _markers(series: Series, points: np.ndarray, radius: float, style: Style) -> Lines:
    return marker_marks(points, series.marker, radius, style.palette[series.colour_name], 0.6 if series.faint else 1)
