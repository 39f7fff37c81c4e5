"""The Data set workspace as cells and notes, for films and talks. The window has a widget of its own."""

from dataclasses import replace
from functools import lru_cache

from viewshift.evaluation.data_set_inference import DataSetResults
from viewshift.panels.contents import Scene3D, Views
from viewshift.panels.data_set_charts import Charts, NoChart, charts, no_charts
from viewshift.panels.sheets import Cell, across, down
from viewshift.panels.views import has_camera
from viewshift.workspaces.view_state import ViewState


def data_set_cells(results: DataSetResults | str, views: Views | None, state: ViewState) -> list[Cell]:
    """Lay out the charts that the model can fill, and beside them the open clip, if it has a skeleton."""
    four = _charts(results, state.colour_by, state.unseen_only, state.other_classes)
    parts: list[tuple[list[Cell], float]] = []  # each with its share of the width
    for upper, lower in ((four.headings, four.confusion), (four.by_view, four.map)):
        shown = [Cell(chart) for chart in (upper, lower) if not isinstance(chart, NoChart)]
        if shown:
            parts.append((down(*shown, weights=(1, 2)[: len(shown)]), 5))
    if views is not None and len(views.before):
        scenes = [Cell(clip_scene(views.before), "The clip")]
        if has_camera(views):
            scenes.append(Cell(clip_scene(views.after), "After"))
        parts.append((down(*scenes), 2))
    if not parts:
        return []
    return across(*(cells for cells, _ in parts), weights=[weight for _, weight in parts])


def clip_scene(scene: Scene3D) -> Scene3D:
    """Prepare a scene of the open clip to stand beside the charts, where a hue means a group of clips."""
    return replace(scene, frusta=()).plain()


def data_set_models(results: DataSetResults | str, views: Views | None) -> list[str]:
    """Give the name and provenance of the charts' model, and of the clip's."""
    models = [] if isinstance(results, str) else [results.model]
    return [*models, views.model] if views else models


def data_set_remarks(results: DataSetResults | str, state: ViewState) -> list[str]:
    """Sum the charts up, and say which clips they leave out."""
    if isinstance(results, str):
        return []
    # Without `other_classes`, the summary advises the user on getting scores, which is not for an audience.
    remarks = [_charts(results, state.colour_by, state.unseen_only, other_classes=True).summary]
    if results.looked < len(results.usable):
        remarks.append(f"Only the first {results.looked:,} of {len(results.usable):,} clips were run")
    if state.unseen_only and results.seen.any():
        remarks.append("The clips that the model is known to have been trained on are left out")
    return remarks


@lru_cache(maxsize=2)  # the window asks for the cells at every change, to measure its timeline
def _charts(results: DataSetResults | str, by: str, unseen_only: bool, other_classes: bool) -> Charts:
    return no_charts(results) if isinstance(results, str) else charts(results, by, unseen_only, other_classes)
