"""Tiles: small moving skeletons of a clip, before and after each model's camera, over the models' answers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from viewshift.drawing.display_list import Fill, Lines, Mark, dots, inset
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.drawing.style import Style
from viewshift.geometry.cameras import Box
from viewshift.panels.contents import Bodies

_STAGE = 1.45  # the height of a figure's room over its width
# Metres.
_TALL = 1.75  # to the head. Shorter people are drawn no larger
_BELOW_FLOOR = 0.14
_MOST_TRAVEL = 0.2  # to each side. A longer walk is shortened to this, so that the body stays large
_BONE = 0.05
_HEAD = 0.18
# Sizes of type.
_FIGURE_WIDTH = 4.6
_NARROWEST = 12.5  # of a tile, for its text
_GAP = 0.45
_PAD = 0.55


@dataclass(frozen=True, eq=False)
class TileFigure:
    """One view of a clip's people, projected flat. Lengths are metres from the middle of the floor, with y down."""

    letter: str  # of its model, if there are several
    bones: dict[str, np.ndarray]  # by colour: (T, N, 2, 2)
    heads: np.ndarray  # (T, P, 2)
    reach: np.ndarray  # (2,) how far it goes to either side, and upwards

    @staticmethod
    def of(letter: str, bodies: Bodies) -> "TileFigure":
        """Project bodies as a 3D view first shows them, without perspective, and without likely ghosts."""
        layout = bodies.layout
        people = bodies.people or [0]
        points = bodies.points[:, people].astype(float)
        centre = np.ma.masked_invalid(points[:, :, layout.centre]).mean(1).filled(0) * [1, 0, 1]
        travel = centre - centre.mean(0)
        points += (travel * min(1, _MOST_TRAVEL / max(np.abs(travel).max(), 1e-6)) - centre)[:, None, None]
        flat = points @ OrbitCamera().pose.rotation[:2].T * [1, -1]
        bones: dict[str, list[np.ndarray]] = {}
        for place, person in enumerate(people):
            for parent, child in layout.bones:
                if not layout.is_detail(child):
                    bones.setdefault(bodies.colour_name(person, child), []).append(flat[:, place, [parent, child]])
        reach = np.quantile(np.nan_to_num(np.abs(flat)).max((1, 2)), 0.9, axis=0)  # a stray frame may stick out
        return TileFigure(
            letter, {name: np.stack(own, 1) for name, own in bones.items()}, flat[:, :, layout.head], reach
        )


class TileAnswer(NamedTuple):
    """A model's answer for a clip."""

    model: str  # a letter; empty where there is one model
    top_class: str
    score: float
    is_right: bool | None  # None if that cannot be told


@dataclass(frozen=True, eq=False)
class Tile:
    """All that a grid shows of one clip."""

    action: str
    name: str
    figures: Sequence[TileFigure] = ()
    answers: Sequence[TileAnswer] = ()
    flag: str = ""  # a word or two beside its action, such as "trained on"
    telling_frame: int = 0  # for a still picture
    fault: str = ""  # why it lacks figures or answers. It is never drawn, as it may name the user's folders


class TileLayout(NamedTuple):
    """Where the tiles of a grid lie, in rows that go on downwards."""

    box: Box
    columns: int
    width: float  # from one tile to the next
    height: float
    lines: int  # of answers
    gap: float

    @staticmethod
    def of(box: Box, style: Style, figures: int, lines: int) -> "TileLayout":
        """Fill the box's width with tiles that have room for that many figures and lines of answers."""
        gap = _GAP * style.size
        columns = max(int((box.width + gap) / (max(figures * _FIGURE_WIDTH, _NARROWEST) * style.size)), 1)
        columns = min(columns, 6 if figures > 2 else 8)  # a large screen gets larger tiles, and still plays smoothly
        width = (box.width + gap) / columns
        stage = _STAGE * width / max(figures, 2.3)
        return TileLayout(box, columns, width, stage + (lines + 2.9) * style.leading + gap, lines, gap)

    def place(self, index: int) -> Box:
        row, column = divmod(index, self.columns)
        left, top = self.box.left + column * self.width, self.box.top + row * self.height
        return Box(left, top, left + self.width - self.gap, top + self.height - self.gap)

    def index_at(self, x: float, y: float) -> int:
        """Give the index of the tile at a point, which may be past the last; or -1 if the point is outside."""
        column, row = int((x - self.box.left) // self.width), int((y - self.box.top) // self.height)
        return row * self.columns + column if 0 <= column < self.columns and row >= 0 else -1

    def whole_height(self, tiles: int) -> float:
        return max(math.ceil(tiles / self.columns) * self.height - self.gap, 0)

    def still_marks(self, tile: Tile, index: int, style: Style) -> list[Mark]:
        """Draw a tile's card, its floors and its words."""
        box = self.place(index)
        small = style.scaled(0.85)
        words = inset(box, _PAD * style.size, 0.3 * style.size, _PAD * style.size, 0.35 * style.size)
        y = words.top + style.leading / 2
        flag = small.shortened(tile.flag, words.width / 2)
        marks: list[Mark] = [
            Fill(_rounded(box, 0.45 * style.size), style.palette["bar"], 0.3),
            style.left(style.shortened(tile.action, words.width - small.length(f" {flag}")), words.left, y),
            small.right(flag, words.right, y, "muted"),
        ]
        around = np.linspace(0, 2 * np.pi, 24)
        for figure, (foot, scale) in zip(tile.figures, self._stands(tile, index, style), strict=True):
            floor = foot + scale * np.stack([0.5 * np.cos(around), 0.1 * np.sin(around)], 1)
            marks.append(Fill(floor, style.palette["floor"], 0.75))
            marks.append(small.text(figure.letter, foot[0] + 0.42 * scale, foot[1] - 0.25 * scale, "muted"))
        y = words.bottom - (self.lines + 0.5) * style.leading
        marks.append(small.left(small.shortened(tile.name, words.width), words.left, y, "muted"))
        for line, answer in enumerate(tile.answers):
            y = words.bottom - (self.lines - line - 0.5) * style.leading
            sign, colour_name = {True: ("✓ ", "correct"), False: ("✗ ", "wrong"), None: ("", "text")}[answer.is_right]
            left = words.left + bool(answer.model) * small.size
            text = small.shortened(sign + answer.top_class, words.right - left - small.length(" 100%"))
            marks.append(small.left(answer.model, words.left, y, "muted"))
            marks.append(small.left(text, left, y, colour_name))
            marks.append(small.right(f"{answer.score:.0%}", words.right, y, "muted"))
        return marks

    def body_marks(self, tile: Tile, index: int, frame: int, style: Style) -> list[Mark]:
        """Draw a tile's skeletons at a frame. A clip that has ended starts again."""
        marks: list[Mark] = []
        for figure, (foot, scale) in zip(tile.figures, self._stands(tile, index, style), strict=True):
            at = frame % len(figure.heads)
            for colour_name, bones in figure.bones.items():
                marks.append(Lines(foot + scale * bones[at], _BONE * scale, style.palette[colour_name]))
            head_colour = style.palette[next(iter(figure.bones))]
            marks.append(Lines(dots(foot + scale * figure.heads[at]), _HEAD * scale, head_colour))
        return marks

    def _stands(self, tile: Tile, index: int, style: Style) -> list[tuple[np.ndarray, float]]:
        """Give the point at which each figure of a tile stands, with the length of a metre, which is one for all."""
        stage = inset(self.place(index), 0, 1.5 * style.leading, 0, (self.lines + 1.4) * style.leading)
        width = stage.width / max(len(tile.figures), 1)
        side, top = np.max([np.array([0.5, _TALL]), *(one.reach for one in tile.figures)], 0)
        scale = min(width / (2 * side), stage.height / (top + _BELOW_FLOOR + _HEAD / 2))
        floor = stage.bottom - _BELOW_FLOOR * scale
        return [(np.array([stage.left + (at + 0.5) * width, floor]), scale) for at in range(len(tile.figures))]


def _rounded(box: Box, radius: float) -> np.ndarray:
    """Give the outline (20, 2) of a box with round corners."""
    inner = inset(box, radius, radius, radius, radius)
    centres = [
        (inner.right, inner.bottom),
        (inner.left, inner.bottom),
        (inner.left, inner.top),
        (inner.right, inner.top),
    ]
    angles = (np.arange(4)[:, None] + np.linspace(0, 1, 5)) * np.pi / 2
    return (np.array(centres)[:, None] + radius * np.stack([np.cos(angles), np.sin(angles)], -1)).reshape(-1, 2)
