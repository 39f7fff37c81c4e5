"""The Flow error workspace: where and when one camera's predicted flow is wrong."""

from collections.abc import Iterator
from dataclasses import dataclass

from viewshift.panels.body_parts import PART_INKS
from viewshift.panels.contents import Flows, Picture, Scene3D
from viewshift.panels.flow_error import PREDICTED_INK, TRUE_INK, FlowErrorPanels, flow_error_panels
from viewshift.panels.flows import flow_panels, no_flows
from viewshift.panels.point_cloud import DepthFilm, PointCloud
from viewshift.panels.point_cloud_flow import picture_cloud, take_depth_films
from viewshift.panels.sheets import Cell, FlowKey, InkKey, Part, across, down
from viewshift.progress import Progress
from viewshift.workspaces.common_cells import scene_title
from viewshift.workspaces.common_queries import flow_frames, flow_runs
from viewshift.workspaces.query import Answers, Query, Request
from viewshift.workspaces.workspace import Workspace

BODY_PARTS = "body parts"  # the colouring that also puts the joints in the 3D view


@dataclass(frozen=True, eq=False)
class TakeFlowErrors:
    """The true and predicted flow of a take, and each camera's error."""

    flows: Flows
    cameras: dict[int, FlowErrorPanels]  # by camera number, the source first


def _flow_errors(request: Request, progress: Progress) -> Iterator[TakeFlowErrors]:
    name = request.view_state.swapped
    swapped = request.catalogue[name] if name else None
    for run in flow_runs(request, "flow_model", progress, swapped, with_parts=True):
        cameras = {view.camera: flow_error_panels(run, index) for index, view in enumerate(run.footage)}
        yield TakeFlowErrors(flow_panels(request.clip, run), cameras)


FLOW_ERRORS: Query[TakeFlowErrors] = Query(
    "flow errors",
    _flow_errors,
    blank=lambda clip, message: TakeFlowErrors(no_flows(clip, message), {}),
    frames=lambda errors: flow_frames(errors.flows),
    models=("flow_model",),
    depends=lambda request: (request.view_state.depth, request.view_state.studio_source, request.view_state.swapped),
    heavy=True,
)


# Each camera's depth at full resolution. It is blank where there is none; FLOW_ERRORS says why.
DEPTH_FILMS: Query[dict[int, DepthFilm]] = Query(
    "depth films",
    compute=lambda request, progress: [take_depth_films(request.clip, request.view_state.depth, progress)],
    blank=lambda clip, message: {},
    depends=lambda request: request.view_state.depth,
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


def cloud_colourings(answers: Answers) -> dict[str, Picture]:
    """Give the pictures that can colour the target camera's point cloud, by name. A new colouring is a new entry."""
    flows = answers[FLOW_ERRORS].flows
    camera = target_camera(answers)
    panels = target_panels(answers)
    pictures = {
        "true flow": flows.true[camera],
        "predicted flow": flows.predicted[camera],
        "error": panels.map,
    }
    if panels.parts:
        pictures[BODY_PARTS] = panels.parts.patches
    return {name: picture for name, picture in pictures.items() if len(picture)}


def shown_colouring(answers: Answers) -> str:
    """Name the colouring of the point cloud: the chosen one if this camera has it, else the first that it has."""
    names = list(cloud_colourings(answers))
    chosen = answers.request.view_state.cloud_colouring
    return names[0] if names and chosen not in names else chosen


def shown_scene(answers: Answers) -> tuple[Scene3D, InkKey]:
    """Give the 3D scene that goes with the colouring, and the key to its arrows: of joints, or of patches."""
    panels = target_panels(answers)
    if panels.joint_scene is not None and shown_colouring(answers) == BODY_PARTS:
        return panels.joint_scene, InkKey((("joint velocity, from the source", PREDICTED_INK),))
    return panels.scene, InkKey((("true", TRUE_INK), ("predicted", PREDICTED_INK)))


def target_cloud(answers: Answers) -> PointCloud | None:
    """Give the target camera's point cloud, in the space of its arrows, if it has depth and a prediction."""
    film = answers[DEPTH_FILMS].get(target_camera(answers))
    origin = target_panels(answers).origin
    name = shown_colouring(answers)
    picture = cloud_colourings(answers).get(name)
    if film is None or origin is None or picture is None:
        return None
    return picture_cloud(film, origin, picture, name)


def _cells(answers: Answers) -> list[Cell]:
    flows = answers[FLOW_ERRORS].flows
    camera = target_camera(answers)
    panels = target_panels(answers)
    pictures = [
        Cell(flows.true[camera], "True flow"),
        Cell(flows.predicted[camera], "Predicted flow"),
        Cell(panels.map, f"Error: black is 0, pale yellow {flows.scale} mm" if flows.scale else "Error"),
    ]
    key = across(Cell(FlowKey(flows.scale)), Cell(None), weights=(2, 1))
    below: Part = Cell(panels.over_time)
    if panels.parts:
        part_key = down(Cell(None), *(Cell(InkKey((entry,))) for entry in PART_INKS))
        below = across(below, Cell(panels.parts.outlined, "Body parts found"), part_key, weights=(4, 2, 1))
    scene, arrow_key = shown_scene(answers)
    cloud = down(Cell(scene, scene_title("", scene), cloud=target_cloud(answers)), Cell(arrow_key), weights=(14, 1))
    return across(down(across(*pictures), key, below, weights=(5, 1, 4)), cloud, weights=(5, 2))


def _remarks(answers: Answers) -> list[str]:
    camera = target_camera(answers)
    source = answers.request.view_state.swapped or f"C{answers.request.source_camera:03d}"
    remark = f"C{camera:03d} from {source}"
    if answers[FLOW_ERRORS].flows.predicted[camera].rendered:
        remark += ", on rendered depth"
    return [remark, *answers[FLOW_ERRORS].flows.notes]


FLOW_ERROR = Workspace(
    "flow error",
    "Where is the predicted flow wrong?",
    queries=lambda state: [FLOW_ERRORS, DEPTH_FILMS],
    cells=_cells,
    models=lambda answers: [answers[FLOW_ERRORS].flows.model],
    remarks=_remarks,
)
