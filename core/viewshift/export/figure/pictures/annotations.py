"""Lines and names that are drawn over a 3D scene. Each name goes where it covers least."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewshift.drawing.display_list import Fill, Lines, Mark, Text, middle
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.drawing.projection import NEAR
from viewshift.drawing.style import Style, mixed
from viewshift.geometry.cameras import Box

_HEAD = 4.0  # points from an arrow's tip to its barbs
_AROUND = np.radians(np.arange(0, 360, 22.5))  # the directions in which a name may lie from what it names
_AWAY = (2, 5, 9, 14, 20, 28)  # and how many points away
_LEADER_FROM = 12  # points away, from which a line leads to the name


@dataclass(frozen=True, eq=False)
class Stroke:
    """A line through points of a scene."""

    points: np.ndarray  # (K, 3) metres
    colour_name: str
    width: float = 0.9  # points
    arrow: bool = False
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Name:
    """A text that belongs beside a point of a scene."""

    text: str
    point: np.ndarray  # (3,) metres
    colour_name: str


@dataclass(frozen=True, eq=False)
class Annotations:
    """All that is drawn over one still."""

    strokes: Sequence[Stroke] = ()
    names: Sequence[Name] = ()

    @property
    def points(self) -> np.ndarray:
        """The points (N, 3) that must be in view."""
        return np.concatenate([np.zeros((0, 3)), *(stroke.points for stroke in self.strokes)])


def projected(points: np.ndarray, camera: OrbitCamera, view: Box) -> np.ndarray:
    """Give the places (..., 2) on the page of points (..., 3), when the camera's whole picture fills `view`."""
    seen = camera.pose(points.astype(float))
    flat = seen[..., :2] * [1, -1] * camera.focal(view.height) / np.maximum(seen[..., 2:], NEAR)
    return flat + np.array(middle(view))


def annotation_marks(
    annotations: Annotations, camera: OrbitCamera, view: Box, box: Box, beneath: Sequence[Mark], style: Style
) -> list[Mark]:
    """Draw annotations inside `box`. The names keep off each other, the strokes, and the lines of `beneath`."""
    marks: list[Mark] = []
    for stroke in annotations.strokes:
        marks += _stroke_marks(stroke, projected(stroke.points, camera, view), style)
    if not annotations.names:
        return marks
    taken = _points_along([*beneath, *marks])
    style = style.scaled(0.875)
    placed: list[Box] = []
    for name in annotations.names:
        point = projected(name.point, camera, view)
        size = np.array([style.length(name.text) + 1.5, style.size])
        centre, away = _free_place(point, size, box, taken, placed)
        placed.append(Box(*(centre - size / 2), *(centre + size / 2)))
        colour = mixed(style.palette[name.colour_name], style.palette["text"], 0.3)
        if away > _LEADER_FROM:
            edge = np.clip(point, centre - size / 2, centre + size / 2)
            marks.append(Lines(np.array([[point, edge]]), 0.3, colour))
        marks.append(Text(name.text, centre[0], centre[1], style.size, colour))
    return marks


def _stroke_marks(stroke: Stroke, points: np.ndarray, style: Style) -> list[Mark]:
    colour = style.palette[stroke.colour_name]
    back = points[-2] - points[-1]
    length = float(np.linalg.norm(back))
    if not stroke.arrow or length < 1e-6:
        return [Lines(points[None], stroke.width, colour, dashed=stroke.dashed)]
    back *= _HEAD / length
    side = 0.36 * np.array([-back[1], back[0]])
    tip = points[-1]
    shaft = np.concatenate([points[:-1], [tip + back * min(0.8, length / _HEAD)]])
    return [
        Lines(shaft[None], stroke.width, colour, dashed=stroke.dashed),
        Fill(np.array([tip, tip + back + side, tip + back - side]), colour),
    ]


def _points_along(marks: Sequence[Mark]) -> np.ndarray:
    """Give places about every point and a half along the lines, each with its line's width: (N, 3)."""
    found = [np.zeros((0, 3))]
    for mark in marks:
        if isinstance(mark, Lines):
            for start, end in zip(mark.points[:, :-1].reshape(-1, 2), mark.points[:, 1:].reshape(-1, 2), strict=True):
                length = float(np.linalg.norm(end - start))
                if np.isfinite(length):
                    along = np.linspace(start, end, 2 + int(min(length, 600) / 1.5))
                    found.append(np.column_stack([along, np.full(len(along), mark.width)]))
    return np.concatenate(found)


def _free_place(
    point: np.ndarray, size: np.ndarray, box: Box, taken: np.ndarray, placed: Sequence[Box]
) -> tuple[np.ndarray, float]:
    """Find the middle (2,) for a name of that size near a point, and give how far from the point its edge is."""
    directions = np.stack([np.cos(_AROUND), np.sin(_AROUND)], 1)
    to_edge = 1 / np.abs(directions / (size / 2)).max(1, keepdims=True)
    centres = np.concatenate([point + directions * (to_edge + away) for away in _AWAY])
    centres = np.clip(centres, [box.left, box.top] + size / 2 + 1, [box.right, box.bottom] - size / 2 - 1)
    away = np.linalg.norm(np.maximum(np.abs(centres - point) - size / 2, 0), axis=1)
    covered = (np.abs(centres[:, None] - taken[:, :2]) < size / 2 + taken[:, 2:] / 2).all(-1)
    cost = away + 6 * covered @ np.minimum(taken[:, 2], 1.5)
    for other in placed:
        cost += 1000 * (np.abs(centres - middle(other)) < (size + np.array([other.width, other.height])) / 2).all(1)
    best = cost.argmin()
    return centres[best], float(away[best])
