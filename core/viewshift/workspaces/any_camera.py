"""The Any camera workspace: a camera that is dragged round the person, and the flow that is predicted for it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from viewshift.drawing.charts.legends import FlowKey
from viewshift.geometry.rotations import wrapped
from viewshift.models.references import flow_model
from viewshift.panels.any_camera import CameraFlow, EncodedSource, encoded_source
from viewshift.panels.contents import Picture, Scene3D
from viewshift.panels.flow_painting import FlowLook
from viewshift.panels.flows import PAINTED, PREDICTING
from viewshift.panels.sheets import Cell, across, down
from viewshift.panels.stage import Stage, angle_text, stage_of
from viewshift.progress import Progress
from viewshift.sceneflow.recorded import has_real_depth
from viewshift.workspaces.common_cells import RESET_VIEW
from viewshift.workspaces.common_queries import flow_controls
from viewshift.workspaces.controls import Bar, Choice, Control, Heading, ModelChoice, Options, Slider
from viewshift.workspaces.query import Query, Request, Results
from viewshift.workspaces.view_state import Setting, ViewState
from viewshift.workspaces.workspace import Workspace

CAMERA_ANGLE = Setting("camera angle", 60.0)  # degrees from the source
_ANGLE = "Degrees round the person from the source, at its height and distance."
_RING = (
    "Drag the pink camera round the ring, or click on the ring. Drag elsewhere to turn the view. "
    "Both cameras are drawn nearer than they stand."
)
_PREDICTED = (
    "The model reads the motion from the source alone. Of the new camera it is given each frame's depth, which is "
    "rendered from the skeleton and shows where the body is, but not how it moves. A model that uses the cameras' "
    "places, as studio-parts does, is told those too."
)
_SOURCE = "The only camera from which the model reads motion, with the flow that it finds there."
_TRUE = "The exact flow of the mannequin from the same place. It includes the body tracker's jitter."


@dataclass(frozen=True, eq=False)
class AnyCamera:
    """What this workspace shows, as far as it is ready."""

    message: str = ""  # why the rest is not
    stage: Stage | None = None
    source: EncodedSource | None = None
    flow: CameraFlow | None = None


def _compute(request: Request, progress: Progress) -> Iterator[AnyCamera]:
    depth = request.view_state.depth
    if request.wants_preview:  # the ring can be dragged while the model loads
        yield AnyCamera(PREDICTING, stage_of(request.clip, depth))
    source = encoded_source(request.clip, flow_model(request.model("flow_model")), depth)
    for flow in source.flows_from(_angle(request.view_state), request.frame):
        yield AnyCamera("", source.stage, source, flow)


def _angle(state: ViewState) -> float:
    angle = CAMERA_ANGLE.of(state)
    return angle if abs(angle) <= 180 else wrapped(angle)


ANY_CAMERA_PANELS: Query[AnyCamera] = Query(
    "any camera",
    _compute,
    blank=lambda clip, message: AnyCamera(message),
    models=("flow_model",),
    depends=lambda request: (request.view_state.depth, CAMERA_ANGLE.of(request.view_state)),
    live=True,
)


@lru_cache(maxsize=1)
def _pictures(shown: AnyCamera, look: FlowLook) -> list[Cell]:
    """Lay out the flows. They stay the same objects while only the camera in the scene moves."""
    own = predicted = true = Picture(message=shown.message)
    key = FlowKey(None)
    title = "Predicted"
    if shown.source and shown.flow:
        scale = look.scale(shown.source.own.scales[look.style])
        key = FlowKey(scale)
        own = shown.source.picture(scale, look)
        predicted = replace(shown.flow.predicted_picture(scale, look), rendered=True)
        true = shown.flow.true_picture(scale, look)
        title = f"Predicted at {angle_text(shown.flow.angle)}"
    beside = down(
        Cell(own, "Source", name="source", about=_SOURCE, key=key),
        Cell(true, "Mannequin's flow", name="true", about=_TRUE, key=key),
    )
    main = Cell(predicted, title, name="predicted", about=_PREDICTED, key=key, outline="lens")
    pictures = across(main, beside, weights=(2, 1))
    return down(pictures, Cell(key, name="flow key"), weights=(12, 1))


def _laid_out(shown: AnyCamera, angle: float, look: FlowLook) -> list[Cell]:
    """Lay out the scene with its camera at that angle, which waits for no result, and the newest pictures."""
    scene = shown.stage.scene_with_camera(angle) if shown.stage else Scene3D(message=shown.message)
    ring = Cell(scene, f"Camera at {angle_text(angle)}", name="ring", about=_RING)
    return across(ring, _pictures(shown, look), weights=(2, 3))


def _cells(results: Results) -> list[Cell]:
    state = results.request.view_state
    shown = results[ANY_CAMERA_PANELS]
    ring, *others = _laid_out(shown, _angle(state), state.flow_look)
    ring = replace(ring, on_pick=lambda actions, degrees: actions.choose(**CAMERA_ANGLE.changes(state, degrees)))
    source = shown.source
    if source is None:
        return [ring, *others]

    @lru_cache(maxsize=1)
    def orbited_cells(degrees: float, frames: range) -> dict[str, Cell]:
        flow = source.flow_at(wrapped(_angle(state) + degrees), frames)
        return {cell.name: cell for cell in _laid_out(replace(shown, flow=flow), flow.angle, state.flow_look)}

    def orbited(name: str) -> Callable[[float, range], Cell] | None:
        moves = name in ("ring", "predicted", "true")
        return (lambda degrees, frames: orbited_cells(degrees, frames)[name]) if moves else None

    return [replace(cell, orbited=orbited(cell.name)) for cell in (ring, *others)]


def _footnotes(results: Results) -> list[str]:
    source = results[ANY_CAMERA_PANELS].source
    is_painted = results.request.view_state.flow_style == "person"
    return [source.note, *[PAINTED] * is_painted] if source else []


def _model(results: Results) -> str:
    source = results[ANY_CAMERA_PANELS].source
    return source.own.model if source else ""


def _controls(results: Results) -> list[Bar]:
    clip = results.request.clip
    options: list[Control] = [Slider(CAMERA_ANGLE, "Angle", _ANGLE, -180, 180, "{:+.0f}°")]
    if has_real_depth(clip) and clip.has("skeleton"):
        depths = [("Real depth", "auto"), ("Rendered depth", "rendered")]
        options.append(Choice("depth", "The depth that the model reads", depths))
    options += [control for control in flow_controls(results) if getattr(control, "field", "") != "every_camera"]
    heading = Heading("Drag the pink camera", _PREDICTED, "the model sees motion from the source alone")
    return [Bar([heading, ModelChoice("flow_model", about=_model(results)), Options([*options, RESET_VIEW])])]


ANY_CAMERA = Workspace(
    "any camera",
    "What flow is predicted from anywhere round the person?",
    tab="Flow",
    queries=lambda state: [ANY_CAMERA_PANELS],
    cells=_cells,
    models=lambda results: [_model(results)],
    footnotes=_footnotes,
    controls=_controls,
)
