"""Confusion matrices. Lengths go by the size of the type."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from viewshift.drawing.charts.axes import TICK_TYPE, AxesPanel, Axis, Scale, axis_labels, horizontal_ticks, named_ticks
from viewshift.drawing.charts.chart import Chart, Drawing, Hit
from viewshift.drawing.display_list import (
    Fill,
    Image,
    Lines,
    Mark,
    Text,
    corners,
    fitted,
    inset,
    line,
    middle,
)
from viewshift.drawing.style import Style, mixed
from viewshift.geometry.cameras import Box

_SMALLEST = 0.75  # the type of a class's name, as a share of the usual; 6 points in a serif figure
_ONE_SIDED = 75  # classes, up to which all names stand on the left. Beyond, every other one stands on the right
_MOST_NAMED_COLUMNS = 30  # beyond which columns have the numbers of the rows
_LARGEST_CELL = 3.2  # in sizes of type
_TOP = 0.25  # the room over the first row, whose name may be taller than it
_LEAST_SCALE = 0.7  # to which the type may shrink on a screen, before the names are left out
_MISTAKES = 3  # that are then named


@dataclass(frozen=True, eq=False)
class MatrixPanel(AxesPanel):
    """A confusion matrix. The ticks of its axes name every column and every row."""

    percent: np.ndarray  # (rows, columns) of each row's clips; NaN in a row that has none
    numbers: tuple[int, ...] = ()  # of the classes, if rows and columns are the same ones
    named_sides: tuple[bool, bool] = (True, True)  # left and right. Matrices side by side share their rows' names


@dataclass(frozen=True, eq=False, kw_only=True)
class Matrix(Chart):
    """How many clips of each action have each of the model's classes on top."""

    actions: tuple[str, ...]
    numbers: tuple[int, ...]  # of the actions, in their data set
    classes: tuple[str, ...]
    counts: np.ndarray  # (actions, classes)
    rows: np.ndarray  # (N,)
    cells: np.ndarray  # (N,) index into the flattened counts

    def occurring_classes(self) -> np.ndarray:
        """Tell which classes of a square matrix are some clip's label or top class."""
        return (self.counts + self.counts.T).sum(0) > 0

    def without_absent_classes(self) -> "Matrix":
        """Leave out of a confusion matrix the classes that are no clip's label or top class, and say so."""
        if self.actions != self.classes or self.occurring_classes().all():
            return self
        kept = np.flatnonzero(self.occurring_classes())
        names = tuple(self.classes[index] for index in kept)
        row, column = np.searchsorted(kept, np.divmod(self.cells, len(self.classes)))
        return replace(
            self,
            title=f"{self.title} (the {len(kept)} of {len(self.classes)} classes that occur)",
            actions=names,
            numbers=tuple(self.numbers[index] for index in kept),
            classes=names,
            counts=self.counts[np.ix_(kept, kept)],
            cells=row * len(kept) + column,
        )

    def draw(self, box: Box, style: Style) -> Drawing:
        """Draw it with its names; or, if those would be too small to read, over its commonest mistakes.

        A click picks a cell's name, and the rows of its clips.
        """
        style = replace(
            style, palette={**style.palette, "series 2": style.palette["text"]}
        )  # on a screen, hues are taken
        chart = self.without_absent_classes()
        panel = matrix_panel(chart)
        marks: list[Mark] = []
        width, height = least_matrix_size(panel, style)
        scale = min(1, box.width / width, box.height / height)
        if scale >= _LEAST_SCALE:
            style = style.scaled(scale)
            spare = max(box.height - matrix_height(panel, box.width, style), 0)
            box = inset(box, 0, spare / 2, 0, spare / 2)
        else:
            small = style.scaled(TICK_TYPE)
            for text in reversed(_largest_cells(chart)):
                marks.append(small.fitting(text, box.width).left(text, box.left, box.bottom - small.leading / 2))
                box = inset(box, 0, 0, 0, small.leading)
            y_axis = Axis(f"{panel.y.label}, of {len(panel.percent)}")
            panel = replace(panel, x=Axis(panel.x.label), y=y_axis, numbers=())
            box = fitted(box, min(box.width / box.height, 1.5))
        _, plot = _boxes(panel, box, style)

        def hit(x: float, y: float) -> Hit:
            rows, columns = chart.counts.shape
            row = int((y - plot.top) / plot.height * rows // 1)
            column = int((x - plot.left) / plot.width * columns // 1)
            if not (0 <= row < rows and 0 <= column < columns):
                return Hit()
            name = f"{chart.actions[row]}, taken for {chart.classes[column]}"
            clips = chart.rows[chart.cells == row * columns + column]
            return Hit(f"{name}: {len(clips):,} of the clips", (name, clips) if len(clips) else None)

        return Drawing(marks + matrix_marks(panel, box, style), hit=hit)


def matrix_panel(chart: Matrix, kept: np.ndarray | None = None) -> MatrixPanel:
    """Give a confusion matrix in percent of each row. If rows and columns are the same classes, only the `kept`."""
    counts = chart.counts
    rows = chart.actions
    columns = chart.classes
    numbers: tuple[int, ...] = ()
    labels = ("Top class, of the model's own", "Action")
    if rows == columns:
        at = np.flatnonzero(chart.occurring_classes() if kept is None else kept)
        counts = counts[np.ix_(at, at)]
        rows = columns = tuple(columns[index] for index in at)
        numbers = tuple(chart.numbers[index] for index in at)
        labels = ("Predicted class", "True class")
    totals = counts.sum(1, keepdims=True)
    percent = np.where(totals > 0, 100 * counts / np.maximum(totals, 1), np.nan)
    x = Axis(labels[0], ticks=named_ticks(columns))
    return MatrixPanel(chart.title, x, Axis(labels[1], ticks=named_ticks(rows)), percent, numbers)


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
    box, plot = _boxes(panel, box, style)
    xs = np.linspace(plot.left, plot.right, columns + 1).tolist()
    ys = np.linspace(plot.top, plot.bottom, rows + 1).tolist()
    writes = min(plot.width / columns, 1.5 * plot.height / rows) >= names.length("100") + 0.1 * style.size
    marks: list[Mark] = []
    for row in np.flatnonzero(np.isnan(panel.percent[:, 0])):
        marks.append(Fill(corners(Box(plot.left, ys[row], plot.right, ys[row + 1])), style.palette["floor"], 0.7))
    step = 1 if max(rows, columns) <= _MOST_NAMED_COLUMNS else 5
    rules = [line(x, plot.top, x, plot.bottom) for x in xs[::step]]
    rules += [line(plot.left, y, plot.right, y) for y in ys[::step]]
    marks.append(Lines(np.concatenate(rules), style.size / 32, style.palette["grid"], 0.8))
    for row, column in np.argwhere(panel.percent > 0):
        percent = float(panel.percent[row, column])
        cell = Box(xs[column], ys[row], xs[column + 1], ys[row + 1])
        marks.append(Fill(corners(cell), _shade(percent, style)))
        if writes:
            text = f"{percent:.0f}" if percent >= 0.95 else "<1"
            marks.append(names.text(text, *middle(cell), "background" if percent > 35 else "text"))
    marks.append(Lines(corners(plot)[None], style.size / 16, style.palette["text"]))
    marks += _row_names(panel, plot, names) + _column_names(panel, plot, names)
    return marks + axis_labels(panel.x, panel.y, box, plot, style)


def percent_bar_marks(box: Box, style: Style) -> list[Mark]:
    """Draw the key to a confusion matrix's shades."""
    ramp = np.array([[_shade(percent, style) for percent in np.linspace(0, 100, 64)]], np.uint8)
    return colour_bar(ramp, ("0", "% of the row's clips", "100"), box, style)


def colour_bar(ramp: np.ndarray, texts: tuple[str, str, str], box: Box, style: Style) -> list[Mark]:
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
        Lines(corners(bar)[None], style.size / 24, style.palette["muted"]),
        style.right(least, bar.left - 0.35 * style.size, y),
        style.left(words, bar.right + 0.35 * style.size, y),
    ]


def _shade(percent: float, style: Style) -> tuple[int, int, int]:
    """Shade a cell by the root of its share, so that rare mistakes show."""
    return mixed(style.palette["background"], style.palette["series 2"], (percent / 100) ** 0.5)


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
        marks.append(Lines(line(edge, y, tip, y), names.size / 16, names.palette["text"]))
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
        Text(
            name, plot.left + plot.width * (place + 0.5) / columns, y, names.size, names.palette["text"], "right", True
        )
        for place, name in panel.x.ticks or ()
    ]


def _largest_cells(chart: Matrix) -> list[str]:
    """Name the cells that have the most clips, under a heading. Right answers are left out, where there are any."""
    counts = chart.counts.copy()
    heading = "Commonest answers:"
    if chart.actions == chart.classes:
        np.fill_diagonal(counts, 0)
        heading = "Commonest mistakes:" if counts.any() else "No mistakes."
    cells = sorted(np.argwhere(counts).tolist(), key=lambda cell: -counts[tuple(cell)])[:_MISTAKES]
    named = [f"{counts[row, column]:,} × {chart.actions[row]} → {chart.classes[column]}" for row, column in cells]
    return [heading, *named]


def _boxes(panel: MatrixPanel, box: Box, style: Style) -> tuple[Box, Box]:
    """Give the part of a box that a matrix takes with its texts, and that of its cells."""
    names = _name_style(panel, style)
    left, right = _side_margins(panel, names, style)
    spare = max(box.width - left - right - panel.percent.shape[1] * _LARGEST_CELL * style.size, 0) / 2
    box = inset(box, spare, 0, spare, 0)
    return box, inset(box, left, _TOP * style.size, right, _bottom_margin(panel, names, style))
