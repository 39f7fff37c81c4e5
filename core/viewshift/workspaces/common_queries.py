"""The queries that several workspaces share."""

import sys
from collections.abc import Iterator
from dataclasses import replace

from viewshift.clip import Clip
from viewshift.data.checks import out_of_step
from viewshift.drawing.charts.legends import FlowKey
from viewshift.panels import builders
from viewshift.panels.camera_pictures import camera_panels, columns, unfilled
from viewshift.panels.contents import Cameras, Scene3D, Shareable, Views, Waiting
from viewshift.panels.flows import FlowRun, Flows, flow_panels, no_flows
from viewshift.panels.packing import is_waiting
from viewshift.panels.sheets import Cell, across
from viewshift.panels.views import no_views, waiting_views
from viewshift.progress import Progress
from viewshift.workspaces.common_cells import picture_cell
from viewshift.workspaces.controls import Choice, Control, Toggle
from viewshift.workspaces.query import Query, Request, Results
from viewshift.workspaces.view_state import ModelRole

_GAINS = (0.5, 1, 1.5, 2, 3, 5)
NEEDS_SKELETON = Shareable("The virtual camera and the class scores need a skeleton, which this clip lacks.")


def blank_scene(clip: Clip, message: str) -> Scene3D:
    """Make a scene of a clip's skeleton with only a message in it. The lack of a skeleton is no error."""
    return Scene3D(message=message if clip.has("skeleton") else NEEDS_SKELETON)


def blank_views(clip: Clip, message: str) -> Views:
    """Make the before and after panels with only a message in them."""
    if not clip.has("skeleton"):
        return no_views(NEEDS_SKELETON)
    if is_waiting(message):
        return Views(Scene3D(message=message), Scene3D(message=message))
    return no_views(message)


def view_query(role: ModelRole, may_add_other_cameras: bool) -> Query[Views]:
    """Make the query for the skeleton before and after the model in that role."""

    def with_others(request: Request) -> bool:
        return may_add_other_cameras and request.view_state.others and request.view_state.workspace == "overview"

    def compute(request: Request, _: Progress) -> Iterator[Views]:
        clip = request.clip
        model = request.model(role)
        is_quick = isinstance(model, str) and "torch" in sys.modules  # the wait would be too short to see
        if request.wants_preview and not is_quick:
            yield waiting_views(clip, clip.bodies(), Waiting("Running the model…"))
        yield builders.views(clip, model, with_others(request), request.view_state.other_classes)

    return Query(
        f"panels of {role}",
        compute,
        blank_views,
        models=(role,),
        depends=lambda request: (with_others(request), request.view_state.other_classes),
        live=True,
    )


def flow_runs(
    request: Request, role: ModelRole, progress: Progress, swapped: Clip | None = None, with_parts: bool = False
) -> Iterator[FlowRun]:
    """Run the flow model in that role on the take. The true flow alone comes first, if a preview is wanted."""
    state = request.view_state
    model = request.model(role)
    runs = builders.flows(
        request.clip,
        model,
        state.depth,
        state.studio_source,
        progress,
        swapped,
        with_parts,
        state.other_classes,
        state.shows_every_camera,
    )
    for run in runs:
        if request.wants_preview or run.predicted is not None:
            yield run


def flow_query(role: ModelRole) -> Query[Flows]:
    """Make the query for each camera's true flow, and that which the model in that role predicts."""

    def compute(request: Request, progress: Progress) -> Iterator[Flows]:
        for run in flow_runs(request, role, progress):
            yield flow_panels(request.clip, run)

    return Query(
        f"panels of {role}",
        compute,
        no_flows,
        models=(role,),
        depends=lambda request: (
            request.view_state.depth,
            request.view_state.studio_source,
            request.view_state.shows_every_camera,
            request.view_state.other_classes,
        ),
        heavy=True,
    )


def _camera_pictures(request: Request, progress: Progress) -> Iterator[Cameras]:
    state = request.view_state
    cameras = camera_panels(request.clip, state.kind, state.whole, progress, state.shows_every_camera)
    timing_faults = filter(None, map(out_of_step, request.clip.take))
    yield replace(cameras, faults=(*cameras.faults, *timing_faults))


VIEW_PANELS = view_query("view_model", may_add_other_cameras=True)
FLOW_PANELS = flow_query("flow_model")
CAMERA_PICTURES: Query[Cameras] = Query(
    "camera pictures",
    _camera_pictures,
    blank=lambda clip, message: Cameras(unfilled(clip, message)),
    depends=lambda request: (request.view_state.kind, request.view_state.whole, request.view_state.shows_every_camera),
    heavy=True,
)


def shown_flows(results: Results) -> Flows:
    """Give the flow model's panels with the look that the user chose."""
    return results[FLOW_PANELS].shown(results.request.view_state.flow_look)


def reference_cell(flows: Flows, camera: int) -> Cell:
    """Give what a camera's predicted flow is judged by: its true flow, or without one the map of next-frame error."""
    if flows.lacks_truth(camera):
        title = f"Next-frame error, C{camera:03d}"
        return picture_cell("error", camera, flows.next_frame[camera], title, flows.next_frame_key)
    return picture_cell("true", camera, flows.true.get(camera), f"True flow, C{camera:03d}", FlowKey(flows.scale))


def flow_keys(flows: Flows) -> list[Cell]:
    """Give the key to the flow, beside that to the error if any `reference_cell` is a map of it."""
    keys = [Cell(FlowKey(flows.scale), name="flow key")]
    if any(map(flows.lacks_truth, flows.true)):
        keys.append(Cell(flows.next_frame_key, name="error key"))
    return across(*keys, weights=(3, 1)[: len(keys)])


def flow_controls(results: Results) -> list[Control]:
    """List the controls of how flow is drawn, and of which cameras it is drawn for."""
    clip = results.request.clip
    state = results.request.view_state
    gains = [(f"Gain {gain:g}×", gain) for gain in sorted({*_GAINS, state.flow_gain})]
    controls: list[Control] = [
        Choice("flow_style", "How flow is drawn", [("Flow on the person", "person"), ("Bare patches", "patches")]),
        Choice("flow_gain", "How strong the colours of flow are. The key follows", gains),
        Toggle("flow_arrows", "Arrows", "Add arrows for the motion across the picture"),
    ]
    if clip.has("skeleton") and len(columns(clip)) < len(columns(clip, every_camera=True)):
        controls.append(Toggle("every_camera", "Third camera", "Render the camera that this take lacks"))
    return controls
