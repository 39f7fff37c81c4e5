"""The Flow error workspace: where and when one camera's predicted flow is wrong."""

from collections.abc import Iterator
from dataclasses import dataclass

from viewshift.panels.contents import Flows, Picture, Scene3D
from viewshift.panels.flow_error import PREDICTED_INK, TRUE_INK, FlowErrorPanels, flow_error_panels
from viewshift.panels.flows import flow_panels, no_flows
from viewshift.panels.sheets import Cell, FlowKey, InkKey, across, down
from viewshift.progress import Progress
from viewshift.workspaces.common_cells import scene_cells
from viewshift.workspaces.common_queries import flow_frames, flow_runs
from viewshift.workspaces.query import Answers, Query, Request
from viewshift.workspaces.workspace import Workspace

ARROW_INKS = (("true", TRUE_INK), ("predicted", PREDICTED_INK))


@dataclass(frozen=True, eq=False)
class TakeFlowErrors:
    """The true and predicted flow of a take, and each camera's error."""

    flows: Flows
    cameras: dict[int, FlowErrorPanels]  # by camera number, the source first


def _flow_errors(request: Request, progress: Progress) -> Iterator[TakeFlowErrors]:
    name = request.view_state.swapped
    swapped = request.catalogue[name] if name else None
    for run in flow_runs(request, "flow_model", progress, swapped):
        cameras = {view.camera: flow_error_panels(run, index) for index, view in enumerate(run.footage)}
        yield TakeFlowErrors(flow_panels(request.clip, run), cameras)


FLOW_ERRORS: Query[TakeFlowErrors] = Query(
    "flow errors",
    _flow_errors,
    blank=lambda clip, message: TakeFlowErrors(no_flows(clip, message), {}),
    frames=lambda errors: flow_frames(errors.flows),
    models=("flow_model",),
    depends=lambda request: (request.view_state.depth, request.view_state.virtual_source, request.view_state.swapped),
    heavy=True,
)


def target_camera(answers: Answers) -> int:
    """Give the camera whose error is shown: the chosen one, else the first that is not the source."""
    errors = answers[FLOW_ERRORS]
    chosen = answers.request.view_state.target
    if chosen is not None and chosen in errors.cameras:
        return chosen
    cameras = list(errors.cameras)
    if len(cameras) > 1:
        return cameras[1]
    return cameras[0] if cameras else next(iter(errors.flows.true))


def target_panels(answers: Answers) -> FlowErrorPanels:
    """Give the error of the target camera, or panels that say why there is none."""
    errors = answers[FLOW_ERRORS]
    camera = target_camera(answers)
    if camera in errors.cameras:
        return errors.cameras[camera]
    message = errors.flows.predicted[camera].message
    return FlowErrorPanels(Picture(message=message), Scene3D(message=message))


def _cells(answers: Answers) -> list[Cell]:
    flows = answers[FLOW_ERRORS].flows
    camera = target_camera(answers)
    panels = target_panels(answers)
    pictures = across(
        Cell(flows.true[camera], "True flow"),
        Cell(flows.predicted[camera], "Predicted flow"),
        Cell(panels.map, f"Error: black is 0, pale yellow {flows.scale} mm" if flows.scale else "Error"),
    )
    key = across(Cell(FlowKey(flows.scale)), Cell(None), weights=(2, 1))
    cloud = down(scene_cells([[("", panels.space)]]), Cell(InkKey(ARROW_INKS)), weights=(14, 1))
    return across(down(pictures, key, Cell(panels.over_time), weights=(5, 1, 4)), cloud, weights=(5, 2))


def _remarks(answers: Answers) -> list[str]:
    camera = target_camera(answers)
    source = answers.request.view_state.swapped or f"C{answers.request.source_camera:03d}"
    remark = f"C{camera:03d} from {source}"
    if answers[FLOW_ERRORS].flows.predicted[camera].rendered:
        remark += ", on rendered depth"
    return [remark]


FLOW_ERROR = Workspace(
    "flow error",
    "Where is the predicted flow wrong?",
    queries=lambda state: [FLOW_ERRORS],
    cells=_cells,
    models=lambda answers: [answers[FLOW_ERRORS].flows.model],
    remarks=_remarks,
)
