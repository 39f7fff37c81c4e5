"""Which panels have nothing to show, and how the others share the room that those give up."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from viewshift.drawing.charts.bars import Scores
from viewshift.drawing.charts.chart import Chart
from viewshift.drawing.charts.legends import FlowKey, Legend
from viewshift.panels.contents import Picture, Scene3D, Shareable, Waiting
from viewshift.panels.data_set_charts import NoChart
from viewshift.panels.sheets import WHOLE, Cell, Panel, across, down
from viewshift.panels.views import OtherClassScores

MESSAGE = "message"  # the name of the one cell that is left if none has anything to show
NOT_FILLED = Shareable("A panel could not be filled.")
_TOLD = Shareable("See the error above.")
_NO_SCORES = Shareable("No scores: the model's classes are another data set's.")
_TOUCHING = 1e-6  # the proportion of a sheet by which neighbours may overlap, through rounding
_ACROSS = ("left", "right")
_DOWN = ("top", "bottom")


def lack(panel: Panel | None) -> str | None:
    """Say why a panel has nothing to show, which may be "". Give None if it has something."""
    match panel:
        case Picture() | Scene3D():
            return None if len(panel) else panel.message
        case Scores():
            return None if panel.top else panel.caption
        case Chart() if type(panel) in (Chart, NoChart):
            return panel.lacks
        case FlowKey(None) | Legend(()) | None:
            return ""
    return None


def fault(panel: Panel | None) -> str:
    """Give an empty panel's message if it is for the user alone, as it may be the text of an error. Else give ""."""
    message = lack(panel)
    return "" if message is None or isinstance(message, Shareable) or isinstance(panel, OtherClassScores) else message


def without_errors(cell: Cell, instead: Shareable = NOT_FILLED) -> Cell:
    """Give a cell as others may see it: without advice to the user, or an error, which may name their folders.

    One that has neither stays the same object.
    """
    if isinstance(cell.panel, OtherClassScores) and not cell.panel.top:
        return replace(cell, panel=Scores(caption=_NO_SCORES))
    if not fault(cell.panel):
        return cell
    match cell.panel:
        case Picture() | Scene3D() as panel:
            return replace(cell, panel=replace(panel, message=instead))
    return replace(cell, panel=Chart(cell.heading, lacks=instead))


def not_told_twice(cell: Cell, told: str) -> Cell:
    """Give a cell without its error, if that is a part of what the user has been `told` above it."""
    error = fault(cell.panel)
    return without_errors(cell, _TOLD) if error and error in told else cell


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
    lacks = [lack(cell.panel) for cell in cells]
    undecided = (None, "") if any(map(is_waiting, lacks)) else (None,)  # a key is empty until its panels are filled
    filled = [cell for cell, why in zip(cells, lacks, strict=True) if why in undecided or is_waiting(why)]
    kept = [cell for cell in cells if cell in filled or _is_gap_in_grid(cell, filled)]
    reasons = sentences(lack(cell.panel) for cell in cells if cell not in kept)
    if len(kept) == len(cells):
        return list(cells), []
    if all(isinstance(cell.panel, FlowKey | Legend) for cell in kept):
        return [Cell(Scene3D(message=" ".join(reasons)), name=MESSAGE)], []
    return _side_by_side(_regrown(cells, kept)), reasons


def without(cells: Sequence[Cell], gone: Sequence[Cell]) -> list[Cell]:
    """Take some cells away, and let their neighbours grow."""
    return _regrown(cells, [cell for cell in cells if cell not in gone]) if gone else list(cells)


def _is_gap_in_grid(cell: Cell, filled: Sequence[Cell]) -> bool:
    """Tell whether a picture has filled ones in its row and in its column, which would be out of line without it."""
    boxes = [other.box for other in filled if isinstance(other.panel, Picture)]

    def is_in_line(sides: tuple[str, str]) -> bool:
        offsets = ([abs(getattr(box, side) - getattr(cell.box, side)) for side in sides] for box in boxes)
        return any(max(both) < _TOUCHING for both in offsets)

    return isinstance(cell.panel, Picture) and is_in_line(_ACROSS) and is_in_line(_DOWN)


def _regrown(cells: Sequence[Cell], kept: Sequence[Cell]) -> list[Cell]:
    """Undo `across` and `down`, and do them again with only the kept cells.

    A grid can be cut into columns or into rows. The cut is taken that leaves most panels of a kind equally large.
    """
    if len(cells) == 1:
        return [replace(cells[0], box=WHOLE)]
    layouts = []
    for sides, join in ((_ACROSS, across), (_DOWN, down)):
        strips = _strips(cells, *sides)
        if len(strips) > 1:
            filled = [(strip, size) for strip, size in strips if any(cell in kept for cell in strip)]
            layouts.append(join(*(_regrown(strip, kept) for strip, _ in filled), weights=[size for _, size in filled]))
    placed_by_hand = [cell for cell in cells if cell in kept]  # they stay where they are
    return min(layouts, key=_count_sizes, default=placed_by_hand)


def _count_sizes(cells: Sequence[Cell]) -> int:
    """Count the different sizes, for each kind of panel apart."""
    return len({(type(cell.panel), round(cell.box.width, 4), round(cell.box.height, 4)) for cell in cells})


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
    keys = [replace(cell, box=WHOLE) for cell in cells if isinstance(cell.panel, FlowKey | Legend)]
    if len(pictures) + len(keys) < len(cells) or len(_strips(cells, *_DOWN)) < len(cells):
        return cells
    return down(across(*pictures), *keys, weights=(12, *[1] * len(keys)))
