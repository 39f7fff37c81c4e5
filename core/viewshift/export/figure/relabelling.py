"""Putting the user's headings, labels and axis limits in place of a figure's own."""

from collections.abc import Sequence
from dataclasses import replace

from viewshift.drawing.charts.axes import Axis, XYPanel
from viewshift.errors import UserError
from viewshift.export.figure.pictures.contents import PictureTable
from viewshift.export.figure.plots.contents import Plot
from viewshift.export.figure.settings import FigureSettings


def of_table(table: PictureTable, settings: FigureSettings) -> PictureTable:
    """Relabel a table of stills. Every block has the same labels."""
    blocks = [block for band in table.bands for block in band]
    _require_places(settings, len(blocks), max(len(block.labels) for block in blocks), len(blocks[0].rows))
    new = {}
    for block, heading in zip(blocks, _worded([block.heading for block in blocks], settings.headings), strict=True):
        names = _worded([row.label for row in block.rows], settings.row_labels)
        rows = [replace(row, label=name) for row, name in zip(block.rows, names, strict=True)]
        labels = _worded(block.labels, settings.labels) if any(block.labels) or block is blocks[0] else block.labels
        new[block] = replace(block, heading=heading, labels=labels, rows=rows)
    return replace(table, bands=[[new[block] for block in band] for band in table.bands])


def of_plot(plot: Plot, settings: FigureSettings) -> Plot:
    """Relabel a plot's panels in order. One of rendered data goes on saying so."""
    count = len(plot.panels)
    _require_places(settings, count, count, count)
    titles = _worded([panel.title for panel in plot.panels], settings.headings)
    x_labels = _worded([panel.x.label for panel in plot.panels], settings.labels)
    y_labels = _worded([panel.y.label for panel in plot.panels], settings.row_labels)
    panels = []
    for panel, title, x, y in zip(plot.panels, titles, x_labels, y_labels, strict=True):
        if panel.rendered and "rendered" not in title.lower():
            title = f"{title} (rendered)" if title else "Rendered"
        x_axis, y_axis = replace(panel.x, label=x), replace(panel.y, label=y)
        if isinstance(panel, XYPanel):
            x_axis, y_axis = _limited(x_axis, settings.x_limits), _limited(y_axis, settings.y_limits)
        panels.append(replace(panel, title=title, x=x_axis, y=y_axis))
    return replace(plot, panels=panels)


def _limited(axis: Axis, limits: Sequence[float]) -> Axis:
    if not limits:
        return axis
    low, high = limits
    return replace(axis, limits=(low, high), ticks=axis.ticks and tuple(t for t in axis.ticks if low <= t[0] <= high))


def _require_places(settings: FigureSettings, headings: int, labels: int, row_labels: int) -> None:
    for name, given, places in (
        ("headings", settings.headings, headings),
        ("labels", settings.labels, labels),
        ("row_labels", settings.row_labels, row_labels),
    ):
        if len(given) > places:
            raise UserError(f"{name}: {len(given)} are given, but this figure has places for {places}")


def _worded(ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    return [*theirs[: len(ours)], *ours[len(theirs) :]]
