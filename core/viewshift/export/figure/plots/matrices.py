"""Drawing confusion matrices and maps of importance. Lengths go by the size of the type."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewshift.drawing.orbit_camera import home
from viewshift.drawing.palette import HEAT, heat_steps
from viewshift.export import scene_drawing
from viewshift.export.display_list import Fill, Image, Lines, Mark, Text, corners, fitted, inset, line, middle
from viewshift.export.figure.plots.axes import TICK_TYPE, Scale, axis_labels, horizontal_ticks, number
from viewshift.export.figure.plots.contents import Axis, ImportancePanel, MatrixPanel
from viewshift.export.style import Style, mixed
from viewshift.geometry.cameras import Box

_SMALLEST = 0.75  # the type of a class's name, as a share of the usual; 6 points in a serif figure
_ONE_SIDED = 75  # classes, up to which all names stand on the left. Beyond, every other one stands on the right
_MOST_NAMED_COLUMNS = 30  # beyond which columns have the numbers of the rows
_LARGEST_CELL = 3.2  # in sizes of type
_BAR = 1.75  # the room of a colour bar with its texts, likewise
_TOP = 0.25  # the room over the first row, whose name may be taller than it


def matrix_height(panel: MatrixPanel, width: float, style: Style) -> float:
    """Give the height at which a matrix of that width has square cells, or else taller ones that fit its names."""
    rows, columns = panel.percent.shape
    names = _name_style(panel, style)
    left, right = _side_margins(panel, names, style)
    cell = min((width - left - right) / columns, _LARGEST_CELL * style.size)
    return rows * max(cell, 1.2 * _least_pitch(panel, style)) + _bottom_margin(panel, names, style) + _TOP * style.size


def least_matrix_size(panel: MatrixPanel, style: Style) -> tuple[float, float]:
    """Give the width and the height below which a matrix's texts would run into each other."""
    rows, columns = panel.percent.shape
    names = _name_style(panel, style)
    cell = 0.115 * style.size if _is_numbered(panel) else 0.95 * names.size
    height = rows * _least_pitch(panel, style) + _bottom_margin(panel, names, style) + _TOP * style.size
    return sum(_side_margins(panel, names, style)) + columns * cell, height


def sharing_names(panels: Sequence[MatrixPanel], width: float, style: Style) -> list[tuple[MatrixPanel, float]]:
    """Fit matrices of the same rows side by side in that width, with their names once, and give each one's width.

    Gives none if their rows differ, or if they do not fit.
    """
    if any(panel.y.ticks != panels[0].y.ticks for panel in panels):
        return []
    shared = []
    for index, panel in enumerate(panels):
        y = panel.y if index == 0 else replace(panel.y, label="")
        shared.append(replace(panel, y=y, named_sides=(index == 0, index == len(panels) - 1)))
    least = [least_matrix_size(panel, style)[0] for panel in shared]
    spare = (width - sum(least)) / len(shared)
    return [(panel, own + spare) for panel, own in zip(shared, least, strict=True)] if spare >= 0 else []


def names_margin(panel: MatrixPanel, style: Style) -> tuple[float, float]:
    """Give the room that the rows' names take on the left and on the right."""
    return _side_margins(panel, _name_style(panel, style), style)


def matrix_marks(panel: MatrixPanel, box: Box, style: Style) -> list[Mark]:
    """Draw a confusion matrix with its names, and with its percentages where the cells have room."""
    rows, columns = panel.percent.shape
    names = _name_style(panel, style)
    left, right = _side_margins(panel, names, style)
    spare = max(box.width - left - right - columns * _LARGEST_CELL * style.size, 0) / 2
    box = inset(box, spare, 0, spare, 0)
    plot = inset(box, left, _TOP * style.size, right, _bottom_margin(panel, names, style))
    xs = np.linspace(plot.left, plot.right, columns + 1).tolist()
    ys = np.linspace(plot.top, plot.bottom, rows + 1).tolist()
    writes = min(plot.width / columns, 1.5 * plot.height / rows) >= names.length("100") + 0.1 * style.size
    marks: list[Mark] = []
    for row in np.flatnonzero(np.isnan(panel.percent[:, 0])):
        marks.append(Fill(corners(Box(plot.left, ys[row], plot.right, ys[row + 1])), style.inks["floor"], 0.7))
    step = 1 if max(rows, columns) <= _MOST_NAMED_COLUMNS else 5
    rules = [line(x, plot.top, x, plot.bottom) for x in xs[::step]]
    rules += [line(plot.left, y, plot.right, y) for y in ys[::step]]
    marks.append(Lines(np.concatenate(rules), style.size / 32, style.inks["grid"], 0.8))
    for row, column in np.argwhere(panel.percent > 0):
        percent = float(panel.percent[row, column])
        cell = Box(xs[column], ys[row], xs[column + 1], ys[row + 1])
        marks.append(Fill(corners(cell), _shade(percent, style)))
        if writes:
            text = f"{percent:.0f}" if percent >= 0.95 else "<1"
            marks.append(names.text(text, *middle(cell), "background" if percent > 35 else "text"))
    marks.append(Lines(corners(plot)[None], style.size / 16, style.inks["text"]))
    marks += _row_names(panel, plot, names) + _column_names(panel, plot, names)
    return marks + axis_labels(panel.x, panel.y, box, plot, style)


def percent_bar_marks(box: Box, style: Style) -> list[Mark]:
    """Draw the key to a confusion matrix's shades."""
    ramp = np.array([[_shade(percent, style) for percent in np.linspace(0, 100, 64)]], np.uint8)
    return _colour_bar(ramp, ("0", "% of the row's clips", "100"), box, style)


def importance_marks(panel: ImportancePanel, box: Box, style: Style) -> list[Mark]:
    """Draw a skeleton with each joint's total, and beside it the map of joints against time over its colour bar."""
    small = style.scaled(TICK_TYPE)
    importance = panel.importance
    frames, people, _ = importance.values.shape
    groups = [
        (name if people == 1 else f"{name} {person + 1}", importance.heat[:, person, list(joints)].T)
        for person in range(people)
        for name, joints in importance.limbs
    ]
    stage = replace(box, right=box.left + min(0.2 * people, 0.3) * box.width, bottom=box.bottom - style.leading)
    beside = replace(box, left=stage.right, bottom=box.bottom - _BAR * style.size)
    left = max(small.length(name) for name, _ in groups) + 0.5 * style.size + (style.leading if panel.y.label else 0)
    plot = inset(beside, left, 0, 0.7 * style.size, small.leading + 0.3 * style.size + style.leading)
    colours = np.array([style.inks[ink] for ink in HEAT], np.uint8)
    marks = _body_marks(panel, stage, style)
    height = plot.height / len(groups)
    for index, (name, heat) in enumerate(groups):
        band = replace(plot, top=plot.top + index * height, bottom=plot.top + (index + 1) * height - style.size / 10)
        marks.append(Image(colours[heat_steps(heat)], band))
        marks.append(small.right(name, plot.left - 0.35 * style.size, middle(band)[1]))
    axis = Axis(limits=(0.5, frames + 0.5), whole_numbers=True)
    marks += horizontal_ticks(Scale.of(axis, np.zeros(0), int(plot.width / (2.6 * style.size))), plot, small)
    marks += axis_labels(panel.x, panel.y, beside, plot, style)
    full = number(float(f"{importance.scale:.2g}"))
    bar = Box(beside.left, beside.bottom + 0.2 * style.size, plot.right, box.bottom)
    return marks + _colour_bar(colours[None], (f"−{full}", "log-odds per joint and frame", full), bar, style)


def _body_marks(panel: ImportancePanel, box: Box, style: Style) -> list[Mark]:
    assert panel.body.bodies
    bodies = panel.body.bodies
    at = slice(panel.frame, panel.frame + 1)
    heat = None if bodies.heat is None else bodies.heat[at]
    scene = replace(panel.body, bodies=replace(bodies, points=bodies.points[at], heat=heat, inferred=None), floor=0)
    view = fitted(box, min(box.width / box.height, 1.5))
    return scene_drawing.scene_marks(scene, 0, home([scene], view.width / view.height, 0.1), view, style)


def _colour_bar(ramp: np.ndarray, texts: tuple[str, str, str], box: Box, style: Style) -> list[Mark]:
    """Draw a ramp (1, N, 3) between the values at its ends, and then what they measure, on one centred line."""
    least, unit, most = texts
    style = style.scaled(0.8125)
    words = f"{most}  {unit}"
    style = style.fitting(f"{least} {words}", box.width - 4 * style.size)
    length = min(9 * style.size, box.width - style.length(f"{least} {words}") - style.size)
    x, y = middle(box)
    start = x - (length + style.length(words) - style.length(least)) / 2
    bar = Box(start, y - 0.35 * style.size, start + length, y + 0.35 * style.size)
    return [
        Image(ramp, bar),
        Lines(corners(bar)[None], style.size / 24, style.inks["muted"]),
        style.right(least, bar.left - 0.35 * style.size, y),
        style.left(words, bar.right + 0.35 * style.size, y),
    ]


def _shade(percent: float, style: Style) -> tuple[int, int, int]:
    """Shade a cell by the root of its share, so that rare mistakes show."""
    return mixed(style.inks["background"], style.inks["series 2"], (percent / 100) ** 0.5)


def _name_style(panel: MatrixPanel, style: Style) -> Style:
    return style.scaled(TICK_TYPE if max(panel.percent.shape) <= 12 else _SMALLEST)


def _is_numbered(panel: MatrixPanel) -> bool:
    return bool(panel.numbers) and len(panel.numbers) > _MOST_NAMED_COLUMNS


def _least_pitch(panel: MatrixPanel, style: Style) -> float:
    return _name_style(panel, style).size * (0.53 if len(panel.percent) > _ONE_SIDED else 1.02)


def _row_texts(panel: MatrixPanel) -> list[tuple[str, bool]]:
    """Give each row's name, with its number if the columns go by those, and whether it stands on the right."""
    texts = []
    for row, (_, name) in enumerate(panel.y.ticks or ()):
        on_right = len(panel.percent) > _ONE_SIDED and row % 2 == 1
        if not panel.named_sides[on_right]:
            texts.append(("", on_right))
        elif not _is_numbered(panel):
            texts.append((name, on_right))
        else:
            texts.append((f"{panel.numbers[row]}  {name}" if on_right else f"{name}  {panel.numbers[row]}", on_right))
    return texts


def _side_margins(panel: MatrixPanel, names: Style, style: Style) -> tuple[float, float]:
    texts = _row_texts(panel)
    left, right = (
        max((names.length(text) for text, on_right in texts if on_right == side), default=0) + 0.6 * style.size
        for side in (False, True)
    )
    return left + (style.leading if panel.y.label else 0), right


def _bottom_margin(panel: MatrixPanel, names: Style, style: Style) -> float:
    lengths = (names.length(name) for _, name in panel.x.ticks or ())
    longest = names.size if _is_numbered(panel) else max(lengths, default=0)
    return longest + 0.6 * style.size + (style.leading if panel.x.label else 0)


def _row_names(panel: MatrixPanel, plot: Box, names: Style) -> list[Mark]:
    marks: list[Mark] = []
    reach = 0.3 * names.size
    for row, (text, on_right) in enumerate(_row_texts(panel)):
        y = plot.top + plot.height * (row + 0.5) / len(panel.percent)
        edge, tip = (plot.right, plot.right + reach) if on_right else (plot.left, plot.left - reach)
        marks.append(Lines(line(edge, y, tip, y), names.size / 16, names.inks["text"]))
        if text:
            marks.append(names.left(text, tip + reach / 2, y) if on_right else names.right(text, tip - reach / 2, y))
    return marks


def _column_names(panel: MatrixPanel, plot: Box, names: Style) -> list[Mark]:
    columns = panel.percent.shape[1]
    if _is_numbered(panel):
        needed = 1.4 * names.length(str(max(panel.numbers))) * columns / plot.width
        every = next((step for step in (1, 5, 10, 20) if step >= needed), 50)
        ticks = tuple((index, str(panel.numbers[index])) for index in range(every - 1, columns, every))
        return horizontal_ticks(Scale(-0.5, columns - 0.5, False, ticks), plot, names)
    y = plot.bottom + 0.4 * names.size
    return [
        Text(name, plot.left + plot.width * (place + 0.5) / columns, y, names.size, names.inks["text"], "right", True)
        for place, name in panel.x.ticks or ()
    ]
