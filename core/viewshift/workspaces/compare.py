"""The Compare workspace: two skeleton models, or two flow models, side by side as A and B."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewshift.drawing.charts.legends import FlowKey
from viewshift.drawing.charts.lines import Curves
from viewshift.panels.contents import Picture
from viewshift.panels.runs import RunChart, model_colours, run_chart
from viewshift.panels.sheets import Cell, across, down
from viewshift.panels.views import ANGLES
from viewshift.workspaces.common_cells import (
    SUBJECT,
    other_classes_toggle,
    picture_cell,
    placeholder,
    scene_cell,
    score_cell,
    shows_camera,
)
from viewshift.workspaces.common_queries import (
    FLOW_PANELS,
    VIEW_PANELS,
    flow_controls,
    flow_query,
    shown_flows,
    view_query,
)
from viewshift.workspaces.controls import (
    Bar,
    Button,
    Label,
    ModelChoice,
    Options,
    RunList,
)
from viewshift.workspaces.query import AnyQuery, Query, Results
from viewshift.workspaces.view_state import ViewState
from viewshift.workspaces.workspace import Workspace

OTHER_VIEW_PANELS = view_query("other_view_model", may_add_other_cameras=False)
OTHER_FLOW_PANELS = flow_query("other_flow_model")
RUN_CURVES: Query[RunChart | None] = Query(
    "run curves",
    lambda request, _: [run_chart(_keys(request.view_state))],
    blank=lambda clip, message: None,
    depends=lambda request: _keys(request.view_state),
    per_clip=False,
)
_FLOW_ROWS = ("True flow", "A", "B")
_COLOURS = ("lens", "text")  # of A and B, unless they are of a run


def _queries(state: ViewState) -> list[AnyQuery]:
    if state.subject == "view":
        return [VIEW_PANELS, OTHER_VIEW_PANELS]
    return [FLOW_PANELS, OTHER_FLOW_PANELS]


def _keys(state: ViewState) -> tuple[str, ...]:
    return tuple(state.model_key(query.models[0]) for query in _queries(state))


def _compared_models(results: Results) -> list[str]:
    """Give the name and provenance of A and of B. That of a model which has not run is empty."""
    return [results[query].model for query in _queries(results.request.view_state)]


def _colour_names(results: Results) -> tuple[str, ...]:
    return tuple(model_colours(_keys(results.request.view_state), _COLOURS))


def _both_headings(results: Results) -> Curves | None:
    """Plot the angle by which each model goes round the person, if both have one."""
    a = results[VIEW_PANELS].angles
    b = results[OTHER_VIEW_PANELS].angles
    if a is None or b is None or len(a.values) != len(b.values):
        return None
    values = np.stack([a.values[:, 1], b.values[:, 1]], 1)
    whole_turns_apart = np.round((values[:, 1] - values[:, 0]).mean() / 360)
    values[:, 1] -= 360 * whole_turns_apart
    return Curves("Angle round the person, β, °", ANGLES, ("A", "B"), values, _colour_names(results), 30)


def _flow_rows(results: Results) -> list[dict[int, Picture]]:
    """Give each camera's picture for each of _FLOW_ROWS, all on A's scale."""
    a = shown_flows(results)
    b = results[OTHER_FLOW_PANELS].shown(results.request.view_state.flow_look, a.scales)
    return [a.true, a.predicted_with_errors, b.predicted_with_errors]


def _scene_cells(results: Results) -> list[Cell]:
    """Put the input, with the virtual cameras in it, beside what those of A and B that have one make of it."""
    frusta = []
    after = []
    for query, letter, colour_name in zip((VIEW_PANELS, OTHER_VIEW_PANELS), "AB", _colour_names(results), strict=True):
        views = results[query]
        frusta += [replace(frustum, name=letter, colour_name=colour_name) for frustum in views.before.frusta]
        if shows_camera(results, views, query.models[0]):
            cell = scene_cell(f"after {letter}", f"After {letter}", replace(views.after, caption=""))
            after.append(replace(cell, outline=colour_name))
    before = replace(results[VIEW_PANELS].before, frusta=tuple(frusta))
    return across(scene_cell("before", "Before" if after else "", before), *after)


def _view_cells(results: Results) -> list[Cell]:
    a = results[VIEW_PANELS]
    b = results[OTHER_VIEW_PANELS]
    plots = score_cell(results, a, "Scores of A") + score_cell(results, b, "Scores of B", "other_view_model")
    if shows_camera(results, a) and shows_camera(results, b, "other_view_model"):
        plots.insert(0, Cell(_both_headings(results) or placeholder(a.after.message or b.after.message), name="angles"))
    return down(_scene_cells(results), across(*plots, *_run_cells(results)), weights=(5, 2))


def _cells(results: Results) -> list[Cell]:
    if results.request.view_state.subject == "view":
        return _view_cells(results)
    return across(_flow_cells(results), _run_cells(results), weights=(5, 2))


def _run_cells(results: Results) -> list[Cell]:
    return [Cell(curves, name="runs", for_audience=True)] if (curves := results[RUN_CURVES]) else []


def _flow_cells(results: Results) -> list[Cell]:
    key = FlowKey(shown_flows(results).scale)
    source = results.request.source_camera
    rows = []
    for row, pictures in zip(_FLOW_ROWS, _flow_rows(results), strict=True):
        titles = {camera: f"{row}, C{camera:03d}{' · source' if camera == source else ''}" for camera in pictures}
        rows.append(across(*(picture_cell(row, camera, one, titles[camera], key) for camera, one in pictures.items())))
    return down(*rows, Cell(key, name="flow key"), weights=(4, 4, 4, 1))


def _controls(results: Results) -> list[Bar]:
    state = results.request.view_state
    a, b = (ModelChoice(query.models[0], about=results[query].model) for query in _queries(state))
    options = flow_controls(results)
    if state.subject == "view":
        options = other_classes_toggle(results[VIEW_PANELS].scores, results[OTHER_VIEW_PANELS].scores)
    about = "Open a run's folder, to see its curves and checkpoints"
    add_run = Button("Add a run…", about, lambda actions: actions.ask_for_run())
    return [
        Bar([SUBJECT, Label("A"), a, Label("B"), b, None, Options([*options, add_run])]),
        Bar([RunList()], "side"),
    ]


def _models(results: Results) -> list[str]:
    return [f"{letter} is {model}" for letter, model in zip("AB", _compared_models(results), strict=True) if model]


def _remarks(results: Results) -> Sequence[str]:
    return () if results.request.view_state.subject == "view" else results[FLOW_PANELS].notes


COMPARE = Workspace(
    "compare",
    "How do two models differ?",
    lambda state: [*_queries(state), RUN_CURVES],
    _cells,
    _models,
    _remarks,
    controls=_controls,
    tab="Models",
)
