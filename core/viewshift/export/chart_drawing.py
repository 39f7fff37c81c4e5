"""Drawing curves, maps of importance, class scores and legends as the marks of a display list."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.ticker import MaxNLocator

from viewshift.drawing.flow_colours import DIRECTIONS, to_rgb
from viewshift.drawing.importance_chart import ImportanceChart, lay_out
from viewshift.export.display_list import Fill, Image, Lines, Mark, corners, inset, line
from viewshift.export.style import Style
from viewshift.geometry.cameras import Box
from viewshift.panels.contents import Curves, ImportanceMap, Scores


def key_marks(entries: Sequence[tuple[str, str, bool]], box: Box, style: Style) -> list[Mark]:
    """Draw a legend on one centred line. Each entry is a name, an ink, and whether its line is dashed."""
    lengths = [style.length(name) + 2.5 * style.size for name, _, _ in entries]
    shrink = min(1, box.width / max(sum(lengths), 1))
    style = style.scaled(shrink)
    x = box.left + (box.width - shrink * sum(lengths)) / 2
    y = box.top + box.height / 2
    marks: list[Mark] = []
    for (name, ink, dashed), length in zip(entries, lengths, strict=True):
        sample = line(x + 0.5 * style.size, y, x + 1.5 * style.size, y)
        marks.append(Lines(sample, style.size / (9 if dashed else 4), style.inks[ink], dashed=dashed))
        marks.append(style.left(name, x + 1.95 * style.size, y))
        x += shrink * length
    return marks


def flow_key_marks(scale: int, box: Box, style: Style) -> list[Mark]:
    """Draw the key to flow's colours, a ramp for each direction, in a box about three lines tall."""
    third = box.width / 3
    marks: list[Mark] = []
    style = style.fitting(f"near {scale}   0   {scale} away", 0.88 * third).scaled(
        min(1, box.height / (3 * style.leading))
    )
    for axis, (less, more) in enumerate(DIRECTIONS):
        bar = Box(
            box.left + (axis + 0.05) * third, box.top, box.left + (axis + 0.95) * third, box.top + 0.6 * style.size
        )
        ramp = to_rgb(np.linspace(-1, 1, 63)[None, :, None] * np.eye(3)[axis], 1000)
        y = bar.bottom + 0.7 * style.size
        marks += [
            Image(ramp, bar),
            style.left(f"{less} {scale}", bar.left, y),
            style.right(f"{scale} {more}", bar.right, y),
        ]
        marks.append(style.text("0", bar.left + bar.width / 2, y))
    return [*marks, style.text("scene flow, mm per frame", box.left + box.width / 2, y + style.leading)]


def plot_box(box: Box, style: Style) -> Box:
    """Give the part of a plot's box that lies between its axes."""
    return inset(box, 2.6 * style.size, 2.9 * style.size, 0.6 * style.size, 1.4 * style.size)


def curve_marks(curves: Curves, box: Box, style: Style) -> list[Mark]:
    """Draw curves over a clip's frames, with their title, legend and axes."""
    plot = plot_box(box, style)
    small = style.scaled(0.75)
    frames = len(curves.values)
    known = curves.values[np.isfinite(curves.values)]
    low, high = float(known.min(initial=0)), float(known.max(initial=0))
    spare = max(curves.least_span - (high - low), 0.1 * (high - low), 1e-6) / 2
    low, high = (low - spare, high + spare) if low < 0 else (0, high + 2 * spare)

    def height(values: np.ndarray) -> np.ndarray:
        return plot.bottom - (values - low) / (high - low) * plot.height

    marks = style.paragraph(curves.title, Box(box.left, box.top, box.right, box.top + 1.4 * style.size))
    entries = [(name, ink, name in curves.dashed) for name, ink in zip(curves.names, curves.inks, strict=True)]
    marks += key_marks(entries, Box(box.left, box.top + 1.4 * style.size, box.right, plot.top), style.scaled(0.85))
    for tick in MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high):
        if low <= tick <= high:
            y = float(height(np.array(tick)))
            marks.append(Lines(line(plot.left, y, plot.right, y), style.size / 20, style.inks["grid"], 0.6))
            marks.append(small.right(f"{tick:g}".replace("-", "−"), plot.left - 0.4 * style.size, y, "muted"))
    y = plot.bottom + 0.8 * style.size
    marks += [small.left("frame 1", plot.left, y, "muted"), small.right(str(frames), plot.right, y, "muted")]
    for (_, ink, dashed), values in zip(entries, curves.values.T, strict=True):
        points = np.stack([np.linspace(plot.left, plot.right, frames), height(values)], 1)
        marks.append(Lines(points[None], style.size / 9, style.inks[ink], dashed=dashed))
    return marks


def cursor_mark(curves: Curves, frame: float, box: Box, style: Style) -> Mark:
    """Draw the line that marks one frame on the plot that `curve_marks` draws in the same box."""
    plot = plot_box(box, style)
    x = plot.left + plot.width * min(frame / max(len(curves.values) - 1, 1), 1)
    return Lines(line(x, plot.top, x, plot.bottom), style.size / 14, style.inks["text"])


def importance_chart(importance: ImportanceMap, box: Box, style: Style) -> ImportanceChart:
    """Lay out a map of joints against time in a box, for `importance_marks` and `importance_cursor`."""
    return lay_out(importance, box, style.size, style.length)


def importance_marks(chart: ImportanceChart, style: Style) -> list[Mark]:
    """Draw a map of joints against time, with the joints' names, the frames' numbers and the key to its colours."""
    marks: list[Mark] = [Image(pixels, box) for pixels, box in chart.images(style.inks)]
    for label in chart.labels:
        text = style.scaled(label.size).text(label.text, label.x, label.y, label.ink)
        marks.append(replace(text, align=label.align))
    return marks


def importance_cursor(chart: ImportanceChart, frame: float, style: Style) -> Mark:
    """Draw the line that marks one frame on a map of joints against time."""
    return Lines(chart.cursors(frame), style.size / 14, style.inks["text"])


def score_marks(scores: Scores, box: Box, style: Style) -> list[Mark]:
    """Draw a bar for each of the top classes and for the label, over their caption."""
    bars = scores.bars
    step = min(1.7 * style.size, box.height / (len(bars) + 1.5))
    style = style.scaled(0.5 * step / style.size)
    marks: list[Mark] = []
    for index, bar in enumerate(bars):
        top = box.top + index * step
        length = bar.score * box.width
        if bar.ink == "truth":  # its bar may be too short to see
            length = max(length, 0.2 * style.size)
        y = top + 0.43 * step
        room = box.width - style.length(bar.percent) - 1.4 * style.size
        marks.append(Fill(corners(Box(box.left, top, box.left + length, top + 0.86 * step)), style.inks[bar.ink]))
        marks.append(style.fitting(bar.text, room).left(bar.text, box.left + 0.4 * style.size, y))
        marks.append(style.right(bar.percent, box.right - 0.4 * style.size, y))
    below = inset(box, 0, len(bars) * step, 0, max(box.height - (len(bars) + 1.5) * step, 0))
    return marks + style.paragraph(scores.caption, below, "muted")
