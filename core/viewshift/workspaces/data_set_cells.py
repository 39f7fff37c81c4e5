"""The Data set workspace as cells and notes, for films and talks. The window has a widget of its own."""

from dataclasses import replace
from functools import lru_cache

from viewshift.evaluation.data_set_inference import DataSetResults
from viewshift.panels.contents import Views
from viewshift.panels.data_set_charts import Charts, charts, no_charts
from viewshift.panels.sheets import Cell, across, down
from viewshift.workspaces.view_state import ViewState


def data_set_cells(results: DataSetResults | str, views: Views | None, state: ViewState) -> list[Cell]:
    """Lay out the four charts, and beside them the open clip before and after, if it has a skeleton."""
    four = _charts(results, state.colour_by, state.unseen_only)
    grid = across(
        down(Cell(four.headings), Cell(four.confusion), weights=(1, 2)),
        down(Cell(four.by_view), Cell(four.map), weights=(1, 2)),
    )
    if views is None or not len(views.before):
        return grid
    before = Cell(replace(views.before, frusta=()), "The clip")
    after = Cell(replace(views.after, frusta=()), "After")
    return across(grid, down(before, after), weights=(5, 1))


def data_set_models(results: DataSetResults | str, views: Views | None) -> list[str]:
    """Give the name and provenance of the charts' model, and of the clip's."""
    models = [] if isinstance(results, str) else [results.model]
    return [*models, views.model] if views else models


def data_set_remarks(results: DataSetResults | str, state: ViewState) -> list[str]:
    """Sum the charts up, and say which clips they leave out."""
    if isinstance(results, str):
        return []
    remarks = [_charts(results, state.colour_by, state.unseen_only).summary]
    if results.looked < len(results.usable):
        remarks.append(f"Only the first {results.looked:,} of {len(results.usable):,} clips were run")
    if state.unseen_only and results.seen.any():
        remarks.append("The clips that the model is known to have been trained on are left out")
    return remarks


@lru_cache(maxsize=1)  # the window asks for the cells at every change, to measure its timeline
def _charts(results: DataSetResults | str, by: str, unseen_only: bool) -> Charts:
    return no_charts(results) if isinstance(results, str) else charts(results, by, unseen_only)
