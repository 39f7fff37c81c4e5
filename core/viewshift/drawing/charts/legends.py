"""The keys to colours: of named curves and points, of flow, and of its error."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from viewshift.drawing.charts.chart import Drawing
from viewshift.drawing.display_list import (
    Image,
    Lines,
    Mark,
    dots,
    middle,
)
from viewshift.drawing.flow_colours import DIRECTIONS, to_heat, to_rgb
from viewshift.drawing.palette import Colour
from viewshift.drawing.style import Style
from viewshift.geometry.cameras import Box

_SHAPES = (  # the outlines of markers; before them comes a dot
    np.array([(-0.7, -0.7), (0.7, -0.7), (0.7, 0.7), (-0.7, 0.7), (-0.7, -0.7)]),
    np.array([(0, -1.0), (0.9, 0.7), (-0.9, 0.7), (0, -1.0)]),
    np.array([(0, -1.0), (1.0, 0), (0, 1.0), (-1.0, 0), (0, -1.0)]),
    np.array([(-0.8, -0.8), (0.8, 0.8), (0, 0), (0.8, -0.8), (-0.8, 0.8)]),
    np.array([(0, 1.0), (0.9, -0.7), (-0.9, -0.7), (0, 1.0)]),
    np.array([(-1.0, 0), (1.0, 0), (0, 0), (0, -1.0), (0, 1.0)]),
)

_SAMPLE_LENGTHS = {"swatch": 1.3, "dots": 1.0, "dashes": 1.9}  # in sizes of type, with the gap before the name
_LINE_SAMPLE_LENGTH = 2.3


class LegendEntry(NamedTuple):
    """A name, and how what it names is drawn."""

    name: str
    colour_name: str
    form: str = "swatch"  # or "line", "dashes" or "dots"
    marker: int | None = None  # the number of a shape


@dataclass(frozen=True)
class Legend:
    """Names beside their colours, on as many centred lines as they need."""

    entries: tuple[LegendEntry, ...] = ()

    @staticmethod
    def of(names_and_colours: Iterable[tuple[str, str]], dashed: Sequence[str] = ()) -> "Legend":
        """Give each name a swatch, or a dashed line if it is in `dashed`."""
        forms = dict.fromkeys(dashed, "dashes")
        return Legend(
            tuple(LegendEntry(name, colour_name, forms.get(name, "swatch")) for name, colour_name in names_and_colours)
        )

    def length(self, style: Style) -> float:
        """Measure the width that it needs on one line."""
        return sum(length for line in self._lines(1e6, style) for _, _, length in line)

    def height(self, width: float, style: Style) -> float:
        """Measure the height that it needs at that width."""
        return len(self._lines(width, style)) * style.leading

    def draw(self, box: Box, style: Style) -> Drawing:
        """Draw it in the middle of a box, in smaller type if it would not fit."""
        while self.height(box.width, style) > box.height + 0.01 and style.size > 2:
            style = style.scaled(0.93)
        lines = self._lines(box.width, style)
        marks: list[Mark] = []
        for row, of_line in enumerate(lines):
            x = box.left + (box.width + style.size - sum(length for _, _, length in of_line)) / 2
            y = middle(box)[1] + (row - (len(lines) - 1) / 2) * style.leading
            for entry, fitting, length in of_line:
                text_starts = x + length - style.size - fitting.length(entry.name)
                marks += _sample(entry, np.array([(x, y), (text_starts - 0.5 * style.size, y)]), style)
                marks.append(fitting.left(entry.name, text_starts, y))
                x += length
        return Drawing(marks)

    def _lines(self, width: float, style: Style) -> list[list[tuple[LegendEntry, Style, float]]]:
        """Break the entries into lines. Each comes with the type that its name fits in, and its whole length."""
        lines: list[list[tuple[LegendEntry, Style, float]]] = []
        for entry in self.entries:
            sample = _SAMPLE_LENGTHS.get(entry.form, _LINE_SAMPLE_LENGTH) * style.size
            fitting = style.fitting(entry.name, width - sample - style.size)
            length = sample + fitting.length(entry.name) + style.size
            if not lines or sum(own for _, _, own in lines[-1]) + length > width + style.size:
                lines.append([])
            lines[-1].append((entry, fitting, length))
        return lines


def with_legend(legend: Legend, box: Box, style: Style) -> tuple[Box, Sequence[Mark]]:
    """Draw a legend at the foot of a box, in a third of it at most. Give the room that is left, and the marks."""
    small = style.scaled(0.875)
    top = box.bottom - min(legend.height(box.width, small), box.height / 3)
    return replace(box, bottom=top), legend.draw(replace(box, top=top), small).marks


def marker_marks(points: np.ndarray, marker: int | None, radius: float, colour: Colour, opacity: float = 1) -> Lines:
    """Draw the shape of that number at each of the points (N, 2)."""
    shape = (marker or 0) % (len(_SHAPES) + 1)
    if shape == 0:
        return Lines(dots(points), 2 * radius, colour, opacity)
    return Lines(points[:, None] + radius * _SHAPES[shape - 1], 0.5 * radius, colour, opacity)


def _sample(entry: LegendEntry, ends: np.ndarray, style: Style) -> list[Mark]:
    colour = style.palette[entry.colour_name]
    marks: list[Mark] = []
    if entry.form != "dots":
        width = style.size / {"swatch": 4, "dashes": 10}.get(entry.form, 8)
        marks.append(Lines(ends[None], width, colour, dashed=entry.form == "dashes"))
    if entry.form == "dots" or entry.marker is not None:
        marks.append(marker_marks(ends.mean(0, keepdims=True), entry.marker, 0.25 * style.size, colour))
    return marks


@dataclass(frozen=True)
class FlowKey:
    """The key to the colours of flow, with a ramp for each direction; or with `of_error`, to those of its error."""

    scale: int | None  # mm per frame at full colour
    of_error: bool = False
    about: str = "One scale holds for all the pictures. In those of flow, grey is still."
    in_line: bool = False  # whether it is written on one line, from the left

    def length(self, style: Style) -> float:
        """Measure the width that it needs on one line."""
        ramps, unit = self._in_line()
        return sum(style.length(less + more) + 5.3 * style.size for _, less, more in ramps) + style.length(f"{unit}0")

    def height(self, width: float, style: Style) -> float:
        """Measure the height that it needs."""
        return (1 if self.in_line else 2.6) * style.leading

    def draw(self, box: Box, style: Style) -> Drawing:
        scale = self.scale
        if scale is None:
            return Drawing([])
        if self.in_line:
            return self._draw_in_line(box, style)
        if self.of_error:
            ramps = [(_error_ramp(), "0", "", f"{scale} or more")]
        else:
            ramps = [(ramp, f"{less} {scale}", "0", f"{scale} {more}") for ramp, less, more in _flow_ramps()]
        part = box.width / len(ramps)
        style = style.fitting("   ".join(ramps[-1][1:]), 0.88 * part)
        style = style.scaled(min(1, box.height / self.height(box.width, style)))
        marks: list[Mark] = []
        y = box.top + 1.3 * style.size
        for place, (ramp, low, zero, high) in enumerate(ramps):
            left = box.left + (place + 0.05) * part
            bar = Box(left, box.top, left + 0.9 * part, box.top + 0.6 * style.size)
            marks += [Image(ramp, bar), style.left(low, bar.left, y), style.right(high, bar.right, y)]
            marks.append(style.text(zero, middle(bar)[0], y))
        unit = "error, mm per frame" if self.of_error else "scene flow, mm per frame"
        return Drawing([*marks, style.text(unit, middle(box)[0], y + style.leading)])

    def _in_line(self) -> tuple[list[tuple[np.ndarray, str, str]], str]:
        """Give the ramps with the words at their ends, and what is written after them."""
        if self.of_error:
            return [(_error_ramp(), "error 0", f"{self.scale} mm/frame")], ""
        return _flow_ramps(), f"±{self.scale} mm/frame"

    def _draw_in_line(self, box: Box, style: Style) -> Drawing:
        style = style.scaled(min(1, box.width / self.length(style)))
        em = style.size
        x, y = box.left, middle(box)[1]
        marks: list[Mark] = []
        ramps, unit = self._in_line()
        for ramp, less, more in ramps:
            bar = Box(x + style.length(less) + 0.4 * em, y - em / 4, x + style.length(less) + 3.4 * em, y + em / 4)
            marks += [style.left(less, x, y), Image(ramp, bar), style.left(more, bar.right + 0.4 * em, y)]
            x = bar.right + style.length(more) + 1.9 * em
        return Drawing([*marks, style.left(unit, x, y)])


def _error_ramp() -> np.ndarray:
    return to_heat(np.linspace(0, 1, 63))[None]


def _flow_ramps() -> list[tuple[np.ndarray, str, str]]:
    """Give the colours (1, N, 3) along each axis of flow, with the directions at their ends."""
    steps = np.linspace(-1, 1, 63)[None, :, None]
    return [(to_rgb(steps * axis, 1000), less, more) for axis, (less, more) in zip(np.eye(3), DIRECTIONS, strict=True)]
