"""Which panels have nothing to show, and how the others share the room that those give up."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from viewshift.panels.contents import Picture, Scene3D, Scores, Shareable, Waiting
from viewshift.panels.data_set_charts import Chart, NoChart
from viewshift.panels.sheets import WHOLE, Cell, FlowKey, InkKey, Panel, across, down
from viewshift.panels.views import OtherClassScores

NOT_FILLED = Shareable("A panel could not be filled.")
_TOUCHING = 1e-6  # the share of a sheet by which neighbours may overlap, through rounding
_ACROSS = ("left", "right")
_DOWN = ("top", "bottom")


def lack(panel: Panel | None) -> str | None:
    """Say why a panel has nothing to show, which may be "". Give None if it has something."""
    match panel:
        case Picture() | Scene3D():
            return None if len(panel) else panel.message
        case OtherClassScores() if not panel.top:  # its caption advises the user, which is not for an audience
            return Shareable("No scores: the model's classes are another data set's.")
        case Scores():
            return None if panel.top else panel.caption
        case Chart() if type(panel) in (Chart, NoChart):
            return panel.lacks
        case FlowKey(None) | InkKey(()) | None:
            return ""
    return None


def fault(panel: Panel | None) -> str:
    """Give an empty panel's message if it is for the user alone, as it may be the text of an error. Else give ""."""
    message = lack(panel)
    return "" if message is None or isinstance(message, Shareable) else message


def for_others(message: str | None) -> str | None:
    """Give what an export or an audience is told in place of a panel's message."""
    return NOT_FILLED if message and not isinstance(message, Shareable) else message


def is_waiting(message: str | None) -> bool:
    """Tell whether an empty panel is yet to be filled."""
    return isinstance(message, Waiting)


def sentences(messages: Iterable[str | None]) -> list[str]:
    """Turn the messages of the panels that will stay empty into sentences, each of them once.

    One that another holds whole is left out, as when a file is named both with its folder and without.
    """
    final = [message for message in messages if message and not is_waiting(message)]
    distinct = dict.fromkeys(f"{message.removesuffix('.')}." for message in final)
    return [one for one in distinct if not any(one in other for other in distinct if other != one)]


def packed(cells: Sequence[Cell]) -> tuple[list[Cell], list[str]]:
    """Leave out the cells that will stay empty, and let their neighbours grow. Also say why they are empty.

    If no cell has anything to show, one is left, which holds the reasons.
    """
    filled = [cell for cell in cells if lack(cell.panel) is None or is_waiting(lack(cell.panel))]
    kept = [cell for cell in cells if cell in filled or _is_gap_in_grid(cell, filled)]
    reasons = sentences(lack(cell.panel) for cell in cells if cell not in kept)
    if not reasons:
        return list(cells), []
    if all(isinstance(cell.panel, FlowKey | InkKey) for cell in kept):
        return [Cell(Scene3D(message=" ".join(reasons)))], []
    return _side_by_side(_regrown(cells, kept)), reasons


def _is_gap_in_grid(cell: Cell, filled: Sequence[Cell]) -> bool:
    """Tell whether a picture has filled ones in its row and in its column, which would be out of line without it."""
    boxes = [other.box for other in filled if isinstance(other.panel, Picture)]

    def is_in_line(sides: tuple[str, str]) -> bool:
        offsets = ([abs(getattr(box, side) - getattr(cell.box, side)) for side in sides] for box in boxes)
        return any(max(both) < _TOUCHING for both in offsets)

    return isinstance(cell.panel, Picture) and is_in_line(_ACROSS) and is_in_line(_DOWN)


def _regrown(cells: Sequence[Cell], kept: Sequence[Cell]) -> list[Cell]:
    """Undo `across` and `down`, and do them again with only the kept cells."""
    if len(cells) == 1:
        return [replace(cells[0], box=WHOLE)]
    for sides, join in ((_ACROSS, across), (_DOWN, down)):
        strips = _strips(cells, *sides)
        if len(strips) > 1:
            filled = [(strip, size) for strip, size in strips if any(cell in kept for cell in strip)]
            return join(*(_regrown(strip, kept) for strip, _ in filled), weights=[size for _, size in filled])
    return [cell for cell in cells if cell in kept]  # they were placed by hand, and stay where they are


def _strips(cells: Sequence[Cell], first_side: str, last_side: str) -> list[tuple[list[Cell], float]]:
    """Cut the cells apart wherever a straight line passes between them. Give each strip with its size."""
    strips: list[list[Cell]] = []
    edges: list[float] = []  # where each strip begins
    end = -1.0
    for cell in sorted(cells, key=lambda cell: getattr(cell.box, first_side)):
        start = getattr(cell.box, first_side)
        if start > end - _TOUCHING:
            strips.append([])
            edges.append(start)
        strips[-1].append(cell)
        end = max(end, getattr(cell.box, last_side))
    return [(strip, stop - start) for strip, start, stop in zip(strips, edges, [*edges[1:], end], strict=True)]


def _side_by_side(cells: list[Cell]) -> list[Cell]:
    """Turn a sheet that is one column of pictures into a row of them, as screens are wide. Keys stay below."""
    pictures = [replace(cell, box=WHOLE) for cell in cells if isinstance(cell.panel, Picture)]
    keys = [replace(cell, box=WHOLE) for cell in cells if isinstance(cell.panel, FlowKey | InkKey)]
    if len(pictures) + len(keys) < len(cells) or len(_strips(cells, *_DOWN)) < len(cells):
        return cells
    return down(across(*pictures), *keys, weights=(12, *[1] * len(keys)))
