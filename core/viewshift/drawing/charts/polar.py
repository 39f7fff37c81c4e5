"""A polar plot of scores against the viewing angle, seen from above. The real camera stood at the bottom."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from viewshift.drawing.charts.chart import Chart, Drawing, Hit
from viewshift.drawing.charts.legends import Legend, with_legend
from viewshift.drawing.display_list import Lines, Mark, dots, middle
from viewshift.drawing.style import Style
from viewshift.geometry.cameras import Box


class PolarCurve(NamedTuple):
    """One model's score at each angle."""

    name: str
    colour_name: str
    degrees: np.ndarray  # (N,) all the way round
    scores: np.ndarray  # (N,) from 0 to 1


@dataclass(frozen=True, eq=False, kw_only=True)
class PolarChart(Chart):
    """Closed curves, with a hand at one angle. A click or a drag picks an angle, in degrees."""

    curves: Sequence[PolarCurve]
    hand: float  # degrees

    def draw(self, box: Box, style: Style) -> Drawing:
        plot, key = with_legend(Legend.of((curve.name, curve.colour_name) for curve in self.curves), box, style)
        small = style.scaled(0.875)
        centre_x, centre_y = middle(plot)
        radius = max(min(plot.width / 2 - 3 * small.size, plot.height / 2 - 1.6 * small.size), 1)

        def place(degrees: ArrayLike, score: ArrayLike) -> np.ndarray:
            angles = np.radians(degrees)
            return (centre_x, centre_y) + radius * np.stack([-np.sin(angles) * score, np.cos(angles) * score], -1)

        def hit(x: float, y: float) -> Hit:
            return Hit(value=round(np.degrees(np.arctan2(centre_x - x, y - centre_y))))

        rings = place(np.linspace(0, 360, 73), np.array([[0.25], [0.5], [0.75], [1]]))
        spokes = place(np.arange(0, 360, 45)[:, None], np.array([0, 1]))
        marks: list[Mark] = [Lines(lines, style.size / 14, style.palette["grid"], 0.6) for lines in (rings, spokes)]
        labels = (("0°", 0, 0.95), ("+90°", 90, 1.6), ("180°", 180, 0.7), ("−90°", -90, 1.6), ("100%", -135, 1.5))
        for text, degrees, beyond in (*labels, ("50%", -135, -0.5 * radius / small.size)):
            x, y = place(degrees, 1 + beyond * small.size / radius).tolist()
            marks.append(small.text(text, x, y, "muted"))
        for curve in self.curves:
            points = place(curve.degrees, curve.scores)
            marks.append(
                Lines(np.concatenate([points, points[:1]])[None], style.size / 5.5, style.palette[curve.colour_name])
            )
        hand = place(self.hand, np.array([0, 1]))
        colour = style.palette["text"]
        marks += [Lines(hand[None], style.size / 9, colour), Lines(dots(hand[1:]), 0.6 * style.size, colour)]
        return Drawing([*marks, *key], hit=hit, follows_drag=True)
