"""Charts with a row for each item: class scores, bars of groups of clips, and named values."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from viewshift.drawing.charts.chart import Chart, Drawing, Hit
from viewshift.drawing.display_list import Fill, Mark, corners, inset, middle
from viewshift.drawing.style import Style
from viewshift.geometry.cameras import Box

SCORES = (
    "The model's probability of each of its likeliest classes, in percent. The clip's label has the stronger bar, and "
    "comes last, with its rank, if it is not among them."
)


def percent(score: float) -> str:
    """Write a probability in percent, and never as "0%"."""
    if score >= 0.0095:
        return f"{score:.0%}"
    return f"{score:.1%}" if score >= 0.001 else "<0.1%"


class ScoreBar(NamedTuple):
    """One line of a panel of scores."""

    text: str
    score: float
    colour_name: str

    @property
    def percent(self) -> str:
        return percent(self.score)


@dataclass(frozen=True, eq=False)
class Scores:
    """The classes that a model finds most likely for a clip, each with its probability."""

    top: tuple[tuple[str, float], ...] = ()
    truth: str | None = None  # the clip's label, if it is among the model's classes
    caption: str = ""
    truth_rank: int | None = None  # the label's place among all classes, from 1
    truth_score: float = 0  # and its probability
    seen: bool = False  # the model was trained on this clip

    @property
    def bars(self) -> list[ScoreBar]:
        """The lines to draw: the top classes and then, if it is not among them, the label with its rank."""
        bars = [ScoreBar(name, score, "truth" if name == self.truth else "bar") for name, score in self.top]
        if self.truth_rank is not None and self.truth not in dict(self.top):
            bars.append(ScoreBar(f"#{self.truth_rank} {self.truth}", self.truth_score, "truth"))
        return bars

    def draw(self, box: Box, style: Style) -> Drawing:
        """Draw a bar for each of the top classes and for the label, over the caption."""
        if not self.top:
            return Drawing(style.paragraph(self.caption, box, "muted"))
        bars = self.bars
        small = style.scaled(0.875)
        foot = min(len(small.wrapped(self.caption, box.width)) * small.leading, box.height / 3)
        step = min(2.2 * style.size, (box.height - foot) / len(bars))
        style = style.scaled(min(1, 0.7 * step / style.size))
        marks: list[Mark] = []
        for index, bar in enumerate(bars):
            row = Box(box.left, box.top + index * step, box.right, box.top + (index + 0.88) * step)
            least = 0.2 * style.size if bar.colour_name == "truth" else 0  # the label's bar may be too short to see
            marks.append(_bar(row, max(bar.score, least / row.width), bar.colour_name, style))
            marks += _name(bar.text, inset(row, 0, 0, style.length(bar.percent) + 0.4 * style.size, 0), style)
            marks.append(style.right(bar.percent, row.right - 0.3 * style.size, middle(row)[1]))
        top = box.top + len(bars) * step
        marks += small.paragraph(self.caption, replace(box, top=top, bottom=top + foot), "muted")
        in_full = "; ".join(f"{bar.text} {bar.percent}" for bar in bars)  # a narrow panel shortens names
        return Drawing(marks, hit=lambda x, y: Hit(f"{in_full}. {SCORES}"))


@dataclass(frozen=True, eq=False, kw_only=True)
class Bars(Chart):
    """A bar for each view, with the clips that it stands for."""

    names: tuple[str, ...]
    values: np.ndarray
    texts: tuple[str, ...]
    members: tuple[np.ndarray, ...]
    top: float
    basis: str  # the classes and clips that the values are of, and their baseline

    def draw(self, box: Box, style: Style) -> Drawing:
        """Draw the bars over their basis. A click picks a bar's name and its members."""
        small = style.scaled(0.875)
        foot = min(len(small.wrapped(self.basis, box.width)) * small.leading, box.height / 3)
        step = min((box.height - foot) / len(self.names), 3.4 * style.size)
        top = box.top + (box.height - foot - len(self.names) * step) / 2
        rows = [Box(box.left, top + at * step, box.right, top + (at + 0.88) * step) for at in range(len(self.names))]
        marks = small.paragraph(self.basis, replace(box, top=box.bottom - foot), "muted")
        for row, name, value, text in zip(rows, self.names, self.values.tolist(), self.texts, strict=True):
            marks += [Fill(corners(row), style.palette["bar"], 0.25), _bar(row, value / self.top, "bar", style)]
            marks += _name(f"{name}: {text}", row, style.scaled(min(1, 0.7 * step / style.size)))

        def hit(x: float, y: float) -> Hit:
            at = int((y - top) // step)
            if not 0 <= at < len(rows):
                return Hit()
            return Hit(f"{self.names[at]}: {self.texts[at]}", (self.names[at], self.members[at]))

        return Drawing(marks, hit=hit)


@dataclass(frozen=True)
class ValueList:
    """Named values, one on each line."""

    rows: tuple[tuple[str, str, str], ...]  # each one's name, its value with the unit, and its definition

    def draw(self, box: Box, style: Style) -> Drawing:
        step = min(box.height / len(self.rows), 2 * style.size)
        style = style.scaled(min(1, step / style.leading))
        top = box.top + (box.height - len(self.rows) * step) / 2
        marks: list[Mark] = []
        for index, (name, value, _) in enumerate(self.rows):
            row = Box(box.left, top + index * step, box.right, top + (index + 1) * step)
            marks += _name(name, inset(row, 0, 0, style.length(value) + 0.4 * style.size, 0), style)
            marks.append(style.right(value, row.right - 0.3 * style.size, middle(row)[1]))
        definitions = {index: about for index, (_, _, about) in enumerate(self.rows)}
        return Drawing(marks, hit=lambda x, y: Hit(definitions.get(int((y - top) // step), "")))


def _bar(row: Box, proportion: float, colour_name: str, style: Style) -> Fill:
    return Fill(corners(replace(row, right=row.left + proportion * row.width)), style.palette[colour_name])


def _name(text: str, row: Box, style: Style) -> list[Mark]:
    """Write from the left of a row: in smaller type or on two lines if need be, and shortened if that will not do."""
    row = inset(row, 0.35 * style.size, 0, 0.35 * style.size, 0)
    for scale in (1, 0.9, 0.8, 0.7):
        smaller = style.scaled(scale)
        lines = smaller.wrapped(text, row.width)
        if len(lines) <= max(row.height / smaller.size // 1.05, 1):
            break
    else:
        half = len(text) // 2
        while half > 1 and smaller.length(f"{text[:half]}…{text[-half:]}") > row.width:
            half -= 1
        lines = [f"{text[:half]}…{text[-half:]}"]
    first = middle(row)[1] - 1.05 * smaller.size * (len(lines) - 1) / 2
    return [smaller.left(words, row.left, first + 1.05 * smaller.size * at) for at, words in enumerate(lines)]
