"""The Flow error workspace: where and when one camera's predicted flow is wrong."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

import numpy as np

from viewshift.drawing.charts.legends import FlowKey, Legend, LegendEntry
from viewshift.panels.body_parts import PART_COLOURS
from viewshift.panels.contents import Picture, Scene3D
from viewshift.panels.flow_error import PREDICTED_COLOUR, TRUE_COLOUR, FlowErrorPanels, flow_error_panels
from viewshift.panels.flow_painting import restyled
from viewshift.panels.flows import PATCHES, Flows, flow_panels, no_flows
from viewshift.panels.next_frame import NEXT_FRAME, NEXT_FRAME_LIMITS, OWN_VIEW
from viewshift.panels.point_cloud import DepthFilm, PointCloud
from viewshift.panels.point_cloud_flow import picture_cloud, take_depth_films
from viewshift.panels.sheets import Actions, Cell, across, down
from viewshift.progress import Progress
from viewshift.workspaces.common_cells import (
    placeholder,
    scene_cell,
)
from viewshift.workspaces.common_queries import flow_controls, flow_runs
from viewshift.workspaces.controls import (
    Bar,
    Button,
    Choice,
    Control,
    Label,
    ModelChoice,
    Options,
    Toggle,
)
from viewshift.workspaces.query import Query, Request, Results
from viewshift.workspaces.view_state import Setting
from viewshift.workspaces.workspace import Workspace

BODY_PARTS = "body parts"  # the colouring that also puts the joints in the 3D view
BY_NEXT_FRAME = Setting("by_next_frame", False)  # whether that error is shown though the camera has a true flow
_VALUES = "Millimetres per frame in this camera's axes, as the mean over the patch, whose background counts as still."
_SWAP = (
    "The model reads a clip of another action, and each camera's depth stays. If the error does not rise, the model "
    "ignores its source. A right click in the list swaps in any clip."
)
_SWAP_SEARCH = 2000  # clips that are looked through for one to swap in


@dataclass(frozen=True, eq=False)
class TakeFlowErrors:
    """The true and predicted flow of a take, and each camera's error."""

    flows: Flows
    cameras: dict[int, FlowErrorPanels]  # by camera number, the source first


def _flow_errors(request: Request, progress: Progress) -> Iterator[TakeFlowErrors]:
    name = request.view_state.swapped
    swapped = request.catalogue[name] if name else None
    for run in flow_runs(request, "flow_model", progress, swapped, with_parts=True):
        cameras = {view.camera: flow_error_panels(run, index) for index, view in enumerate(run.crops)}
        yield TakeFlowErrors(flow_panels(request.clip, run), cameras)


FLOW_ERRORS: Query[TakeFlowErrors] = Query(
    "flow errors",
    _flow_errors,
    blank=lambda clip, message: TakeFlowErrors(no_flows(clip, message), {}),
    models=("flow_model",),
    depends=lambda request: (
        request.view_state.depth,
        request.view_state.studio_source,
        request.view_state.swapped,
        request.view_state.shows_every_camera,
    ),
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


def _target_camera(results: Results) -> int:
    """Give the camera whose error is shown: the chosen one, else the first that is not the source."""
    errors = results[FLOW_ERRORS]
    chosen = results.request.view_state.target
    if chosen is not None and chosen in errors.cameras:
        return chosen
    cameras = list(errors.cameras)
    if len(cameras) > 1:
        return cameras[1]
    return cameras[0] if cameras else next(iter(errors.flows.true))


def _shown_flows(results: Results) -> Flows:
    return results[FLOW_ERRORS].flows.shown(results.request.view_state.flow_look)


def _target_panels(results: Results) -> FlowErrorPanels:
    """Give the error of the target camera, or panels that say why there is none."""
    errors = results[FLOW_ERRORS]
    camera = _target_camera(results)
    if camera in errors.cameras:
        return errors.cameras[camera]
    message = errors.flows.predicted[camera].message
    return FlowErrorPanels(Picture(message=message), Scene3D(message=message))


def _is_by_next_frame(results: Results) -> bool:
    """Tell whether the target camera's error is that of the next frame, and not that against its true flow."""
    flows = results[FLOW_ERRORS].flows
    camera = _target_camera(results)
    return flows.lacks_truth(camera) or (camera in flows.next_frame and BY_NEXT_FRAME.of(results.request.view_state))


def _error_map(results: Results, flows: Flows) -> Picture:
    if _is_by_next_frame(results):
        return flows.next_frame[_target_camera(results)]
    return restyled(_target_panels(results).map, results.request.view_state.flow_look, flows.scale)


def _cloud_colourings(results: Results) -> dict[str, Picture]:
    """Give the pictures that can colour the target camera's point cloud, by name. A new colouring is a new entry."""
    flows = _shown_flows(results)
    camera = _target_camera(results)
    pictures = {
        "true flow": flows.true[camera],
        "predicted flow": flows.predicted[camera],
        "error": _error_map(results, flows),
        BODY_PARTS: _target_panels(results).parts,
    }
    return {name: picture for name, picture in pictures.items() if picture}


def _shown_colouring(results: Results) -> str:
    """Name the colouring of the point cloud: the chosen one if this camera has it, else the first that it has."""
    names = list(_cloud_colourings(results))
    chosen = results.request.view_state.cloud_colouring
    return names[0] if names and chosen not in names else chosen


def _shown_scene(results: Results) -> tuple[Scene3D, Legend]:
    """Give the 3D scene that goes with the colouring, and the key to its arrows: of joints, or of patches."""
    panels = _target_panels(results)
    if panels.joint_scene is not None and _shown_colouring(results) == BODY_PARTS:
        return panels.joint_scene, Legend.of([("joint velocity, from the source", PREDICTED_COLOUR)])
    true = [] if panels.true is None else [("true", TRUE_COLOUR)]
    return panels.scene, Legend.of([*true, ("predicted", PREDICTED_COLOUR)])


def _target_cloud(results: Results) -> PointCloud | None:
    """Give the target camera's point cloud, in the space of its arrows, if it has depth and a prediction."""
    film = results[DEPTH_FILMS].get(_target_camera(results))
    origin = _target_panels(results).origin
    name = _shown_colouring(results)
    picture = _cloud_colourings(results).get(name)
    if film is None or origin is None or picture is None:
        return None
    return picture_cloud(film, origin, picture, name)


def _patch_values(panels: FlowErrorPanels, frame: int, row: int, column: int) -> str:
    """Write the flows and the error of one patch, on a line each."""
    millimetres = {}
    for name, flow in (("True", panels.true), ("Predicted", panels.predicted)):
        if flow is not None:
            millimetres[name] = 1000 * flow[min(frame, len(flow) - 1), row, column]
    lines = [
        f"{name}: {right:+.1f} right, {below:+.1f} down, {away:+.1f} away, in mm per frame"
        for name, (right, below, away) in millimetres.items()
    ]
    if len(millimetres) == 2:
        error = np.linalg.norm(millimetres["Predicted"] - millimetres["True"])
        motion = np.linalg.norm(millimetres["True"])
        lines.append(f"Error: {error:.1f} mm per frame; predicting no motion has {motion:.1f}")
    return "\n".join([*lines, _VALUES])


def _cells(results: Results) -> list[Cell]:
    flows = _shown_flows(results)
    camera = _target_camera(results)
    panels = _target_panels(results)
    readout = partial(_patch_values, panels)
    flow_key = FlowKey(flows.scale)
    error_map = _error_map(results, flows)
    reference = Cell(flows.true[camera], "True flow", name="true", key=flow_key, readout=readout)
    predicted = Cell(flows.predicted[camera], "Predicted flow", name="predicted", key=flow_key, readout=readout)
    error_key = FlowKey(flows.scale if len(error_map) else None, of_error=True)
    error = Cell(error_map, "Error", name="error", key=error_key, readout=readout)
    over_time = panels.over_time
    if _is_by_next_frame(results):
        error_key = flows.next_frame_key
        error = Cell(error_map, "Next-frame error", name="error", key=error_key)
        over_time = panels.next_frame
    pictures = [reference, predicted, error]
    if flows.lacks_truth(camera):
        own = panels.own_reading and restyled(panels.own_reading, results.request.view_state.flow_look, flows.scale)
        pictures[:1] = [Cell(own, "Own view", name="own reading", key=flow_key)] if own else []
    keys = across(Cell(flow_key, name="flow key"), Cell(error_key, name="error key"), weights=(2, 1))

    below = [Cell(over_time or placeholder(error_map.message), name="over time")]
    if panels.parts:
        key = Legend.of(PART_COLOURS)
        parts = Cell(
            panels.parts,
            "Body parts found",
            name="parts",
            key=key,
            on_pick=lambda actions, _: actions.choose(cloud_colouring=BODY_PARTS),
        )
        below = across(below, down(parts, Cell(key, name="parts key"), weights=(6, 1)))
    left = down(across(*pictures), below)

    scene, arrow_key = _shown_scene(results)
    cloud = replace(scene_cell("cloud", "", scene), cloud=_target_cloud(results), key=arrow_key)
    return down(across(left, cloud, weights=(2, 1)), keys, weights=(12, 1))


def _key(results: Results) -> Sequence[LegendEntry]:
    scene, arrow_key = _shown_scene(results)
    return arrow_key.entries if len(scene) else ()


def _swap(request: Request, actions: Actions) -> None:
    """Swap in the next clip of another take with the same modalities, and if possible another action; or swap back."""
    if request.view_state.swapped:
        actions.choose(swapped="")
        return
    clip = request.clip
    clips = request.catalogue.clips
    start = request.catalogue.row_of(clip) or 0
    following = (clips[row] for row in islice(chain(range(start, len(clips)), range(start)), _SWAP_SEARCH))
    others = [one for one in following if one.modalities == clip.modalities and one.take_name != clip.take_name]
    best = [one for one in others if one.label != clip.label] or others
    actions.notify("" if best else "This data has no other take to swap in.")
    actions.choose(swapped=best[0].name if best else "")


def _controls(results: Results) -> list[Bar]:
    request = results.request
    cameras = list(results[FLOW_ERRORS].cameras)
    targets = [(f"C{one:03d}{' (the source)' if one == cameras[0] else ''}", one) for one in sorted(cameras)]
    colourings = [(name.capitalize(), name) for name in _cloud_colourings(results)]
    has_cloud = _target_cloud(results) is not None
    camera = _target_camera(results)
    flows = results[FLOW_ERRORS].flows
    options: list[Control] = [
        *flow_controls(results),
        Label("Cloud"),
        Choice("cloud_colouring", "What colours the point cloud", colourings, _shown_colouring(results), 14, has_cloud),
    ]
    controls: list[Control | None] = [
        Choice("target", "The camera whose flow is shown", targets, camera, characters=14),
        Button("Swap the source", _SWAP, partial(_swap, request), checked=bool(request.view_state.swapped)),
    ]
    if camera in flows.next_frame and not flows.lacks_truth(camera):
        controls.append(Toggle(BY_NEXT_FRAME, "Next-frame error", f"{NEXT_FRAME} {NEXT_FRAME_LIMITS}"))
    return [Bar([*controls, None, ModelChoice("flow_model"), Options(options)])]


def _remarks(results: Results) -> list[str]:
    swapped = results.request.view_state.swapped
    return [f"The source is {swapped}, not this clip"] if swapped else []


def _which_cameras(results: Results) -> str:
    camera = _target_camera(results)
    source = results.request.view_state.swapped or f"C{results.request.source_camera:03d}"
    is_rendered = results[FLOW_ERRORS].flows.predicted[camera].rendered
    return f"C{camera:03d} from {source}{', on rendered depth' if is_rendered else ''}"


def _footnotes(results: Results) -> list[str]:
    flows = results[FLOW_ERRORS].flows
    notes = [PATCHES if flows.scales else "", *(flows.notes if flows.true[_target_camera(results)].rendered else ())]
    return [_which_cameras(results), *notes, f"{NEXT_FRAME} {OWN_VIEW}" if _is_by_next_frame(results) else ""]


FLOW_ERROR = Workspace(
    "flow error",
    "Where is the predicted flow wrong?",
    tab="Flow",
    queries=lambda state: [FLOW_ERRORS, DEPTH_FILMS],
    cells=_cells,
    models=lambda results: [results[FLOW_ERRORS].flows.model],
    remarks=_remarks,
    footnotes=_footnotes,
    controls=_controls,
    key=_key,
    advice=lambda results: ["Point at a picture for its values"],
)
