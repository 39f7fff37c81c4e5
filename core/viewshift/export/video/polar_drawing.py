"""Drawing What if's polar plot in a film. As in the window, the real camera stood at the bottom."""

import numpy as np
from numpy.typing import ArrayLike

from viewshift.drawing.palette import spare
from viewshift.export.display_list import Lines, Mark, dots, inset, middle
from viewshift.export.style import Style
from viewshift.geometry.cameras import Box
from viewshift.panels.viewpoint_sweep import TURNS, SweepChart


def polar_marks(chart: SweepChart, box: Box, style: Style) -> list[Mark]:
    """Draw each model's score against the viewing angle, with a hand at the angle on show, over the models' names."""
    small = style.scaled(0.85)
    plot = inset(box, 0, 0, 0, len(chart.legends) * small.leading)
    radius = max(min(plot.width / 2 - 3 * small.size, plot.height / 2 - 1.6 * small.size), 1)

    def place(degrees: ArrayLike, score: ArrayLike) -> np.ndarray:
        angles = np.radians(degrees)
        return middle(plot) + radius * np.stack([-np.sin(angles) * score, np.cos(angles) * score], -1)

    rings = place(np.linspace(0, 360, 73), np.array([[0.25], [0.5], [0.75], [1]]))
    spokes = place(np.arange(0, 360, 45)[:, None], np.array([0, 1]))
    marks: list[Mark] = [Lines(lines, style.size / 16, style.inks["grid"]) for lines in (rings, spokes)]
    for text, degrees, beyond in (("0°", 0, 0.95), ("+90°", 90, 1.6), ("180°", 180, 0.7), ("−90°", -90, 1.6)):
        x, y = place(degrees, 1 + beyond * small.size / radius).tolist()
        marks.append(small.text(text, x, y, "muted"))
    x, y = place(-135, 1).tolist()
    marks.append(small.left("100%", x + 0.3 * small.size, y - 0.5 * small.size, "muted"))
    for index, (sweep, legend) in enumerate(zip(chart.sweeps, chart.legends, strict=True)):
        points = place(TURNS, sweep.scores)
        marks.append(Lines(np.concatenate([points, points[:1]])[None], style.size / 6, style.inks[spare(index)]))
        y = plot.bottom + (index + 0.5) * small.leading
        marks.append(small.fitting(legend, box.width).text(legend, middle(box)[0], y, spare(index)))
    hand = place(chart.turn, np.array([0, 1]))
    ink = style.inks["text"]
    return [*marks, Lines(hand[None], style.size / 10, ink), Lines(dots(hand[1:]), style.size / 2, ink)]
