"""The Data set workspace: a model's results on every clip, or how several models' results differ."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar

import numpy as np

from viewshift.drawing.charts.matrix import Matrix
from viewshift.drawing.charts.scatter import MOST_NAMED, Scatter
from viewshift.evaluation.data_set_inference import infer_data_set
from viewshift.evaluation.data_set_results import DataSetResults
from viewshift.evaluation.paired.report import METHOD
from viewshift.panels.contents import Scene3D, Views
from viewshift.panels.data_set_charts import ACCURACY, Charts, NoChart, charts, no_charts
from viewshift.panels.sheets import Cell, across, down
from viewshift.workspaces import paired
from viewshift.workspaces.common_cells import (
    OTHER_CLASSES,
    SUBJECT,
    scene_cell,
    score_cell,
    shows_camera,
)
from viewshift.workspaces.common_queries import VIEW_PANELS
from viewshift.workspaces.compared_models import against, model_controls
from viewshift.workspaces.controls import (
    Bar,
    Choice,
    Control,
    LeftOutList,
    Options,
    ProgressBar,
    Toggle,
)
from viewshift.workspaces.grid import FIGURE, TILE_MAKER, selection_cell
from viewshift.workspaces.query import AnyQuery, Query, Results, why_empty
from viewshift.workspaces.view_state import ModelRole, Setting, ViewState
from viewshift.workspaces.workspace import Workspace

T = TypeVar("T")

BY_FACING = Setting("angle by facing", True)
_ANGLE_CHARTS = [("Angle by facing", True), ("Angle by real view", False)]

InferenceQuery = Query[DataSetResults | None]  # the results so far


def _inference(role: ModelRole) -> InferenceQuery:
    return Query(
        f"data-set inference of {role}",
        compute=lambda request, progress: infer_data_set(request.catalogue.clips, request.model(role), progress),
        blank=lambda clip, message: None,
        models=(role,),
        per_clip=False,
        heavy=True,
    )


VIEW_INFERENCE = _inference("view_model")
FLOW_INFERENCE = _inference("flow_model")


def inference_query(state: ViewState) -> InferenceQuery:
    """Give the query that runs the chosen kind of model over the data set."""
    return VIEW_INFERENCE if state.subject == "view" else FLOW_INFERENCE


def _views(results: Results) -> Views | None:
    """Give the open clip's panels, if it has a skeleton and no grid takes its place."""
    if results.request.view_state.selection:
        return None
    return None if results.why_unavailable(VIEW_PANELS) else results[VIEW_PANELS]


def _so_far(results: Results) -> DataSetResults | None:
    return results[inference_query(results.request.view_state)]


def _four_charts(results: Results) -> Charts:
    state = results.request.view_state
    so_far = _so_far(results)
    if so_far is None:
        return no_charts(why_empty(results, inference_query(state)))
    return _charts(so_far, state.colour_by, state.unseen_only, state.other_classes)


@lru_cache(maxsize=1)  # the window asks for the cells at every change
def _charts(so_far: DataSetResults, by: str, unseen_only: bool, other_classes: bool) -> Charts:
    four = charts(so_far, by, unseen_only, other_classes)
    if isinstance(four.confusion, Matrix):
        four = replace(four, confusion=four.confusion.without_absent_classes())
    if isinstance(four.map, Scatter) and len(four.map.names) > MOST_NAMED:
        title = f"{four.map.title} ({len(four.map.names)} actions share the colours)"
        four = replace(four, map=replace(four.map, title=title))
    return four


def _cells(results: Results) -> list[Cell]:
    """Lay out the charts that the model can fill, and beside them any selected clips, or else the open one."""
    state = results.request.view_state
    four = _four_charts(results)
    credit = (results.request.clip.dataset.title, *_models(results)[:1], four.summary, *_remarks(results))
    open_row = results.request.catalogue.row_of(results.request.clip)
    rows = []
    angles = {"facing": four.facing} if BY_FACING.of(state) else {"headings": four.headings}
    for row in (angles | {"by view": four.by_view}, {"confusion": four.confusion, "map": four.map}):
        cells = [
            Cell(
                replace(chart, open_row=open_row) if isinstance(chart, Scatter) else chart,
                name=name,
                credit=credit,
                on_pick=lambda actions, clips: actions.pick(*clips),
            )
            for name, chart in row.items()
            if not isinstance(chart, NoChart)
        ]
        rows.append(across(*cells))

    together = across(*rows) if sum(map(len, rows)) == 2 else down(*rows)
    if state.selection:
        return across(together, selection_cell(results), weights=(2, 1))
    side = []
    if views := _views(results):
        scenes = [scene_cell("before", "The open clip", _beside_charts(views.before))]
        if shows_camera(results, views):
            scenes.append(scene_cell("after", "After", _beside_charts(views.after)))
        side = down(down(*scenes), score_cell(results, views, "Its class scores"), weights=(5, 2))
    return across(together, side, weights=(4, 1))


def _beside_charts(scene: Scene3D) -> Scene3D:
    """Prepare a scene of the open clip to stand beside the charts, where a hue means a group of clips."""
    return replace(scene, frusta=(), caption="").plain()


def _models(results: Results) -> list[str]:
    """Give the name and provenance of the charts' model, and of the clip's."""
    return [one.model for one in (_so_far(results), _views(results)) if one is not None]


def _remarks(results: Results) -> list[str]:
    """Say which clips the charts leave out."""
    so_far = _so_far(results)
    remarks = []
    if so_far is not None and so_far.looked < len(so_far.usable):
        remarks.append(f"Only the first {so_far.looked:,} of {len(so_far.usable):,} clips were run")
    if so_far is not None and results.request.view_state.unseen_only and not so_far.unseen.all():
        remarks.append("The clips that the model is known to have been trained on are left out")
    return remarks


def _facing_finding(results: Results) -> str:
    facing = _four_charts(results).facing
    return facing.finding if isinstance(facing, Scatter) and BY_FACING.of(results.request.view_state) else ""


def _advice(results: Results) -> list[str]:
    so_far = _so_far(results)
    if so_far is None:
        return []
    hidden = "" if results.request.view_state.other_classes else so_far.other_classes_note
    return [hidden, "Click a point, a bar or a cell to open its clips"]


def _controls(results: Results) -> tuple[list[Control], list[Control]]:
    """Give the controls for the bar, and those for its options."""
    state = results.request.view_state
    so_far = _so_far(results)
    four = _four_charts(results)
    can_tell = so_far is not None and (so_far.traced or not so_far.unseen.all())
    about = "Leave out the clips that the model was trained on, which its card tells"
    options: list[Control] = [Toggle("unseen_only", "Unseen clips only", about, enabled=can_tell)]
    if so_far is not None and so_far.other_classes_note:
        options.append(OTHER_CLASSES)
    if not isinstance(four.facing, NoChart):
        options.append(Choice(BY_FACING, "What the viewpoint's angle is plotted against", _ANGLE_CHARTS))
    if not isinstance(four.map, NoChart):
        options.append(Choice("colour_by", "What colours the map", [(f"Map by {by}", by) for by in ("action", "view")]))

    main: list[Control] = []
    if so_far is not None and so_far.problems:
        rows = np.flatnonzero(~so_far.usable[: so_far.looked])
        main.append(LeftOutList(so_far.problems, lambda actions: actions.pick("left out", rows)))
    done = 0 if so_far is None else so_far.looked
    if done < len(results.request.catalogue):
        main.append(ProgressBar(inference_query(state), done, len(results.request.catalogue)))
    return [*main, FIGURE], options


def _either(of_one: Callable[[Results], T], of_several: Callable[[Results], T]) -> Callable[[Results], T]:
    """Join what the workspace shows of one model and what it shows of several."""
    return lambda results: (of_one if against(results.request.view_state) == "none" else of_several)(results)


def _bars(results: Results) -> list[Bar]:
    main, options = _either(_controls, paired.controls)(results)
    return [Bar([*model_controls(results.request), None, *main, Options([SUBJECT, *options])])]


def _queries(state: ViewState) -> list[AnyQuery]:
    if against(state) != "none":
        return [TILE_MAKER, paired.pairs_query(state)]
    return [TILE_MAKER if state.selection else VIEW_PANELS, inference_query(state)]


DATA_SET = Workspace(
    "data set",
    "What happens over the whole data set?",
    tab="Models",
    queries=_queries,
    cells=_either(_cells, paired.cells),
    models=_either(_models, paired.models),
    remarks=_either(lambda results: [*_remarks(results), _facing_finding(results)], paired.remarks),
    controls=_bars,
    summary=_either(lambda results: _four_charts(results).summary, paired.summary),
    advice=_either(_advice, lambda results: ["Click a row to see its clips"]),
    definitions=f"{ACCURACY} {METHOD}",
    of_one_clip=False,
)
