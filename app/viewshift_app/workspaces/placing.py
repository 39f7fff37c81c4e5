"""Where the window puts each cell, in pixels. A grid of pictures keeps their shape, under shared headings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from PySide6.QtCore import QRect, QSize

from viewshift.geometry.cameras import Box
from viewshift.panels.contents import Picture
from viewshift.panels.sheets import WHOLE, Cell

GAP = 4  # pixels between cells
_HALVES_GAP = 12  # between a grid and what stands beside it
_GRID_SHARE = (0.4, 0.6)  # the least and the most of the width that a grid takes from other cells


@dataclass
class Places:
    """The rectangles of cells, by their names."""

    cells: dict[str, QRect] = field(default_factory=dict)
    columns: list[list[str]] = field(default_factory=list)  # the names of a grid's cells
    rows: list[list[str]] = field(default_factory=list)
    headings: list[QRect] = field(default_factory=list)  # of those columns, and then of those rows
    split: int = 0  # where the cells beside the grid begin; 0 if there are not both


def place(cells: Mapping[str, Cell], size: QSize, heading: int) -> Places:
    """Share out an area. `heading` is the room that the headings of a grid take, above it and to its left."""
    whole = QRect(0, 0, size.width(), size.height())
    grid = {name: cell for name, cell in cells.items() if cell.column and cell.row}
    others = {name: cell for name, cell in cells.items() if name not in grid}
    columns, rows = (_lines(grid, side) for side in ("left", "top"))
    edge = max((cell.box.right for cell in grid.values()), default=0)
    is_grid = len(grid) > 1 and all(len({grid[name].column for name in column}) == 1 for column in columns)
    if not is_grid or any(cell.box.left < edge - 1e-6 for cell in others.values()):
        return Places({name: _within(cell.box, WHOLE, whole) for name, cell in cells.items()})

    is_turned = not others and len(rows) > len(columns)  # as screens are wide
    if is_turned:
        grid = {name: replace(cell, box=_turned(cell.box)) for name, cell in grid.items()}
    across, down = (rows, columns) if is_turned else (columns, rows)
    picture_height = (size.height() - heading + GAP) / len(down) - GAP
    width = heading + len(across) * (picture_height * _shape([cell.panel for cell in grid.values()]) + GAP) - GAP
    least, most = _GRID_SHARE if others else (0, 1)
    width = round(np.clip(width, least * size.width(), most * size.width()))
    left = 0 if others else (size.width() - width) // 2
    of_grid = QRect(left + heading, heading, width - heading, size.height() - heading)
    of_others = whole.adjusted(width + _HALVES_GAP, 0, 0, 0)
    places = {name: _within(cell.box, Box(0, 0, edge, 1), of_grid) for name, cell in grid.items()}
    places |= {name: _within(cell.box, Box(edge, 0, 1, 1), of_others) for name, cell in others.items()}
    above = [QRect(places[name].left(), 0, places[name].width(), heading) for name, *_ in across]
    beside = [QRect(left, places[name].top(), heading, places[name].height()) for name, *_ in down]
    headings = beside + above if is_turned else above + beside
    return Places(places, columns, rows, headings, of_others.left() if others else 0)


def _turned(box: Box) -> Box:
    return Box(box.top, box.left, box.bottom, box.right)


def _lines(cells: Mapping[str, Cell], side: str) -> list[list[str]]:
    """Group the names of the cells that have that side in line."""
    lines: dict[float, list[str]] = {}
    for name, cell in cells.items():
        lines.setdefault(round(getattr(cell.box, side), 4), []).append(name)
    return list(lines.values())


def _shape(panels: Sequence[object]) -> float:
    """Give the width over the height of the narrowest picture."""
    frames = [panel.frames for panel in panels if isinstance(panel, Picture) and panel.frames is not None]
    return min((one.shape[2] / one.shape[1] for one in frames), default=1)


def _within(box: Box, part: Box, area: QRect) -> QRect:
    """Place a box, given that `part` of the sheet fills `area`."""
    left, right = (round((side - part.left) / part.width * (area.width() + GAP)) for side in (box.left, box.right))
    top, bottom = (round((side - part.top) / part.height * (area.height() + GAP)) for side in (box.top, box.bottom))
    return QRect(area.left() + left, area.top() + top, right - left - GAP, bottom - top - GAP)
