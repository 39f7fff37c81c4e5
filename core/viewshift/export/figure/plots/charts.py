"""The charts of the Data set workspace as panels, for figures and films."""

import re

import numpy as np

from viewshift.drawing.palette import SERIES, series
from viewshift.export.figure.plots.contents import Axis, MatrixPanel, Series, XYPanel, named_ticks
from viewshift.panels.data_set_charts import Bars, Matrix, Scatter

_MOST_GROUPS = len(SERIES) - 2  # that have a colour each, where there are more than inks. The next ink is grey


def banded_panel(chart: Scatter) -> XYPanel:
    """Put each group's points in a band of its own, with a stroke at their median."""
    drawn = []
    for group in range(len(chart.names)):
        x, y = chart.points[chart.groups == group].T
        drawn.append(Series("", x, y, series(group), "dots", faint=True))
        drawn.append(Series("", np.full(2, np.median(x)), group + np.array([-0.45, 0.45]), "text"))
    bands = Axis(limits=(len(chart.names) - 0.4, -0.6), ticks=named_ticks(chart.names))
    return XYPanel(chart.title, Axis(printed_label(chart.axes[0])), bands, drawn, min(0.08 * len(chart.names), 0.6))


def keyed_groups(charts: list[Scatter]) -> list[str]:
    """Choose the groups that get a colour of their own: all, or where they are too many the largest."""
    sizes: dict[str, int] = {}
    for chart in charts:
        for name, size in zip(chart.names, np.bincount(chart.groups).tolist(), strict=True):
            sizes[name] = sizes.get(name, 0) + size
    if len(sizes) <= len(SERIES):
        return list(sizes)
    largest = sorted(sizes, key=lambda name: -sizes[name])[:_MOST_GROUPS]
    return [name for name in sizes if name in largest]


def scatter_panel(chart: Scatter, keyed: list[str]) -> XYPanel:
    """Draw the `keyed` groups in a colour and a shape each, over the rest in grey."""
    names = np.array(chart.names)[chart.groups]
    drawn = []
    others = ~np.isin(names, keyed)
    if others.any():
        drawn.append(Series("others", chart.points[others, 0], chart.points[others, 1], "faint", "dots"))
    for place, name in sorted(enumerate(keyed), key=lambda group: -np.count_nonzero(names == group[1])):
        x, y = chart.points[names == name].T
        drawn.append(Series(name, x, y, series(place), "dots", marker=place))
    x_axis, y_axis = (Axis(printed_label(label), ticks=()) for label in chart.axes)  # they have no unit
    return XYPanel(chart.title, x_axis, y_axis, drawn, 0.85)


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


def printed_label(text: str) -> str:
    """Write an axis's label as papers do: with a capital, and with its unit in brackets."""
    text = re.sub(r", (°|%|cm)$", r" (\1)", text)
    return text[:1].upper() + text[1:]


def bars_panel(chart: Bars) -> XYPanel:
    """Draw a bar for each view, under its name and value."""
    places = np.arange(len(chart.names), dtype=float)
    bars = [Series("", chart.values[[at]], places[[at]], series(at), "bars") for at in range(len(places))]
    names = [f"{name}: {text}" for name, text in zip(chart.names, chart.texts, strict=True)]
    bands = Axis(limits=(len(places) - 0.4, -0.6), ticks=named_ticks(names))
    return XYPanel(chart.title, Axis(chart.basis, limits=(0, chart.top), ticks=()), bands, bars)
