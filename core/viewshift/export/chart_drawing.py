"""Curves, class scores and legends as marks."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from viewshift.drawing.flow_colours import DIRECTIONS, to_rgb
from viewshift.export.display_list import Fill, Image, Lines, Mark, corners, inset, line
from viewshift.export.style import Style
from viewshift.geometry.cameras import Box
from viewshift.panels.contents import Curves, Scores


def key_marks(entries: Sequence[tuple[str, str, bool]], box: Box, pen: Style) -> list[Mark]:
    """One centred line of samples, each a name, an ink and whether it is dashed."""
    lengths = [pen.length(name) + 2.5 * pen.size for name, _, _ in entries]
    shrink = min(1, box.width / max(sum(lengths), 1))
    pen, x, y = pen.scaled(shrink), box.left + (box.width - shrink * sum(lengths)) / 2, box.top + box.height / 2
    marks: list[Mark] = []
    for (name, ink, dashed), length in zip(entries, lengths, strict=True):
        sample = line(x + 0.5 * pen.size, y, x + 1.5 * pen.size, y)
        marks.append(Lines(sample, pen.size / (9 if dashed else 4), pen.inks[ink], dashed=dashed))
        marks.append(pen.left(name, x + 1.95 * pen.size, y))
        x += shrink * length
    return marks


def flow_key_marks(scale: int, box: Box, pen: Style) -> list[Mark]:
    """Three ramps, in a box about three lines tall."""
    third, marks = box.width / 3, list[Mark]()
    pen = pen.fitting(f"near {scale}   0   {scale} away", 0.88 * third).scaled(min(1, box.height / (3 * pen.leading)))
    for axis, (less, more) in enumerate(DIRECTIONS):
        bar = Box(box.left + (axis + 0.05) * third, box.top, box.left + (axis + 0.95) * third, box.top + 0.6 * pen.size)
        ramp = to_rgb(np.linspace(-1, 1, 63)[None, :, None] * np.eye(3)[axis], 1000)
        y = bar.bottom + 0.7 * pen.size
        marks += [
            Image(ramp, bar),
            pen.left(f"{less} {scale}", bar.left, y),
            pen.right(f"{scale} {more}", bar.right, y),
        ]
        marks.append(pen.text("0", bar.left + bar.width / 2, y))
    return [*marks, pen.text("scene flow, mm per frame", box.left + box.width / 2, y + pen.leading)]


def plot_box(box: Box, pen: Style) -> Box:
    """Where the curves themselves go."""
    return inset(box, 2.6 * pen.size, 2.9 * pen.size, 0.6 * pen.size, 1.4 * pen.size)


def curve_marks(curves: Curves, box: Box, pen: Style) -> list[Mark]:
    plot, small, frames = plot_box(box, pen), pen.scaled(0.75), len(curves.values)
    known = curves.values[np.isfinite(curves.values)]
    low, high = float(known.min(initial=0)), float(known.max(initial=0))
    spare = max(curves.least_span - (high - low), 0.1 * (high - low), 1e-6) / 2
    low, high = (low - spare, high + spare) if low < 0 else (0, high + 2 * spare)

    def height(values: np.ndarray) -> np.ndarray:
        return plot.bottom - (values - low) / (high - low) * plot.height

    marks = pen.paragraph(curves.title, Box(box.left, box.top, box.right, box.top + 1.4 * pen.size))
    entries = [(name, ink, name in curves.dashed) for name, ink in zip(curves.names, curves.inks, strict=True)]
    marks += key_marks(entries, Box(box.left, box.top + 1.4 * pen.size, box.right, plot.top), pen.scaled(0.85))
    for tick in MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high):
        if low <= tick <= high:
            y = float(height(np.array(tick)))
            marks.append(Lines(line(plot.left, y, plot.right, y), pen.size / 20, pen.inks["grid"], 0.6))
            marks.append(small.right(f"{tick:g}".replace("-", "−"), plot.left - 0.4 * pen.size, y, "muted"))
    y = plot.bottom + 0.8 * pen.size
    marks += [small.left("frame 1", plot.left, y, "muted"), small.right(str(frames), plot.right, y, "muted")]
    for (_, ink, dashed), values in zip(entries, curves.values.T, strict=True):
        points = np.stack([np.linspace(plot.left, plot.right, frames), height(values)], 1)
        marks.append(Lines(points[None], pen.size / 9, pen.inks[ink], dashed=dashed))
    return marks


def cursor_mark(curves: Curves, frame: int, box: Box, pen: Style) -> Mark:
    plot = plot_box(box, pen)
    x = plot.left + plot.width * min(frame / max(len(curves.values) - 1, 1), 1)
    return Lines(line(x, plot.top, x, plot.bottom), pen.size / 14, pen.inks["text"])


def score_marks(scores: Scores, box: Box, pen: Style) -> list[Mark]:
    step = min(1.7 * pen.size, box.height / (len(scores.top) + 1.5))
    pen, marks = pen.scaled(0.5 * step / pen.size), list[Mark]()
    for index, (name, score) in enumerate(scores.top):
        top = box.top + index * step
        bar, y = Box(box.left, top, box.left + score * box.width, top + 0.86 * step), top + 0.43 * step
        marks.append(Fill(corners(bar), pen.inks["truth" if name == scores.truth else "bar"]))
        marks.append(pen.fitting(name, box.width - 3.6 * pen.size).left(name, box.left + 0.4 * pen.size, y))
        marks.append(pen.right(f"{score:.0%}", box.right, y))
    below = inset(box, 0, len(scores.top) * step, 0, max(box.height - (len(scores.top) + 1.5) * step, 0))
    return marks + pen.paragraph(scores.caption, below, "muted")
