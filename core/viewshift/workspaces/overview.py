"""The first screen, with both models on the open clip, and the two films that show one half of it."""

from dataclasses import replace

from viewshift.panels.packing import lack
from viewshift.panels.sheets import Cell, FlowKey, across, down
from viewshift.workspaces.common_cells import scene_cells, view_cells
from viewshift.workspaces.common_queries import CAMERA_PICTURES, FLOW_PANELS, VIEW_PANELS
from viewshift.workspaces.query import Answers
from viewshift.workspaces.workspace import Workspace


def _picture_cells(answers: Answers) -> dict[int, Cell]:
    overlay = answers.request.view_state.overlay
    pictures = answers[CAMERA_PICTURES].pictures
    return {camera: Cell(picture, f"C{camera:03d}", overlay=overlay) for camera, picture in pictures.items()}


def _flow_cells(answers: Answers, wide: bool) -> list[Cell]:
    """Give each camera a column: its picture, the true flow and the predicted one. If `wide`, the flows share a row."""
    flows = answers[FLOW_PANELS]
    columns = []
    for camera, picture in _picture_cells(answers).items():
        # A camera with no picture may lose the cell that names its column.
        whose = "" if lack(picture.panel) is None else f", {picture.title}"
        true = Cell(flows.true.get(camera), f"True flow{whose}")
        predicted = Cell(flows.predicted.get(camera), f"Predicted flow{whose}")
        if wide:
            columns.append(down(picture, across(true, predicted), weights=(3, 2)))
        else:
            columns.append(down(picture, true, predicted))
    return down(across(*columns), Cell(FlowKey(flows.scale)), weights=(12, 1))


def _cells(answers: Answers) -> list[Cell]:
    """Lay out both halves, but leave out what the clip cannot fill."""
    if answers.why_unavailable(FLOW_PANELS):
        pictures = answers[CAMERA_PICTURES].pictures
        recorded = [cell for camera, cell in _picture_cells(answers).items() if len(pictures[camera])]
        if not recorded:
            return view_cells(answers[VIEW_PANELS], answers.request.clip)
        left = across(*recorded)
    else:
        left = _flow_cells(answers, wide=False)
    if answers.why_unavailable(VIEW_PANELS):
        return left
    return across(left, view_cells(answers[VIEW_PANELS], answers.request.clip), weights=(4, 5))


def _models(answers: Answers) -> list[str]:
    models = []
    if not answers.why_unavailable(FLOW_PANELS):
        models.append(answers[FLOW_PANELS].model)
    if not answers.why_unavailable(VIEW_PANELS):
        models.append(answers[VIEW_PANELS].model)
    return models


def _remarks(answers: Answers) -> list[str]:
    of_flow = ["No flow could be shown"] if answers.why_unavailable(FLOW_PANELS) else answers[FLOW_PANELS].notes
    no_views = "No virtual camera or class scores could be shown" if answers.why_unavailable(VIEW_PANELS) else ""
    return [*of_flow, no_views]


def _before_after_cells(answers: Answers) -> list[Cell]:
    views = answers[VIEW_PANELS]
    return scene_cells([[("Before", replace(views.before, frusta=())), ("After", views.after)]])


OVERVIEW = Workspace(
    "overview",
    "Both models on the open clip",
    queries=lambda state: [VIEW_PANELS, CAMERA_PICTURES, FLOW_PANELS],
    cells=_cells,
    models=_models,
    remarks=_remarks,
    faults=lambda answers: [answers.why_unavailable(FLOW_PANELS), answers.why_unavailable(VIEW_PANELS)],
)
BEFORE_AFTER = Workspace(
    "before-after",
    "What does the virtual camera do to the skeleton?",
    queries=lambda state: [VIEW_PANELS],
    cells=_before_after_cells,
    models=lambda answers: [answers[VIEW_PANELS].model],
)
FLOW = Workspace(
    "flow",
    "What flow is predicted for each camera?",
    queries=lambda state: [CAMERA_PICTURES, FLOW_PANELS],
    cells=lambda answers: _flow_cells(answers, wide=True),
    models=lambda answers: [answers[FLOW_PANELS].model],
    remarks=lambda answers: answers[FLOW_PANELS].notes,
    has_3d_views=False,
)
