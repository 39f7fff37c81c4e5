"""The Any camera workspace: a camera that is dragged round the person, and the flow that is predicted for it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from viewshift.drawing.charts.legends import FlowKey
from viewshift.geometry.rotations import wrapped
from viewshift.models.references import flow_model
from viewshift.panels.any_camera import (
    CameraFlow,
    EncodedSource,
    Stage,
    angle_text,
    encoded_source,
    stage_of,
    with_camera,
)
from viewshift.panels.contents import Picture, Scene3D
from viewshift.panels.flows import PREDICTING
from viewshift.panels.sheets import Cell, across, down
from viewshift.progress import Progress
from viewshift.workspaces.controls import Bar, ModelChoice, Slider
from viewshift.workspaces.query import Query, Request, Results
from viewshift.workspaces.view_state import Setting
from viewshift.workspaces.workspace import Workspace

CAMERA_ANGLE = Setting("camera angle", 60.0)  # degrees from the source
_ANGLE = "Degrees round the person from the source, at its height and distance."
_RING = (
    "Drag the pink camera along the ring, or click on the ring. Drag elsewhere to turn the view. "
    "Both cameras are drawn nearer than they stand."
)
_PREDICTED = (
    "The model reads the motion from the source alone. Of the new camera it is given each frame's depth, which is "
    "rendered from the skeleton and shows where the body is, but not how it moves."
)
_SOURCE = "The only camera from which the model reads motion, with the flow that it finds there."
_TRUE = "The exact flow of the mannequin from the same place. It includes the body tracker's jitter."


@dataclass(frozen=True, eq=False)
class AnyCamera:
    """The panels of this workspace, as far as they are ready."""

    scene: Scene3D  # without the camera that is dragged, which must not wait for a result
    predicted: Picture
    true: Picture
    own: Picture  # the source's
    stage: Stage | None = None
    source: EncodedSource | None = None
    angle: float = 0  # that the pictures are of


def _blank(message: str) -> AnyCamera:
    picture = Picture(message=message)
    return AnyCamera(Scene3D(message=message), picture, picture, picture)


def _panels(source: EncodedSource, flow: CameraFlow) -> AnyCamera:
    predicted, true = source.pictures(flow)
    return AnyCamera(source.stage.scene, predicted, true, source.picture, source.stage, source, flow.angle)


def _compute(request: Request, progress: Progress) -> Iterator[AnyCamera]:
    depth = request.view_state.depth
    if request.wants_preview:  # the ring can be dragged while the model loads
        stage = stage_of(request.clip, depth)
        yield replace(_blank(PREDICTING), scene=stage.scene, stage=stage)
    source = encoded_source(request.clip, flow_model(request.model("flow_model")), depth)
    for flow in source.flows_from(wrapped(CAMERA_ANGLE.of(request.view_state)), request.frame):
        yield _panels(source, flow)


ANY_CAMERA_PANELS: Query[AnyCamera] = Query(
    "any camera",
    _compute,
    blank=lambda clip, message: _blank(message),
    models=("flow_model",),
    depends=lambda request: (request.view_state.depth, CAMERA_ANGLE.of(request.view_state)),
    live=True,
)


def _laid_out(panels: AnyCamera, angle: float) -> list[Cell]:
    source = panels.source
    key = FlowKey(source.scale if source else None)
    scene = with_camera(panels.stage, angle) if panels.stage else panels.scene
    title = f"Predicted at {angle_text(panels.angle)}" if source else "Predicted"
    predicted = Cell(panels.predicted, title, name="predicted", about=_PREDICTED, key=key)
    own = Cell(panels.own, "Source", name="source", about=_SOURCE, key=key)
    true = Cell(panels.true, "Mannequin's flow", name="true", about=_TRUE, key=key)
    pictures = down(across(predicted, down(own, true), weights=(2, 1)), Cell(key, name="flow key"), weights=(12, 1))
    return across(Cell(scene, name="ring", about=_RING), pictures, weights=(2, 3))


def _cells(results: Results) -> list[Cell]:
    state = results.request.view_state
    angle = wrapped(CAMERA_ANGLE.of(state))
    panels = results[ANY_CAMERA_PANELS]
    ring, *others = _laid_out(panels, angle)
    ring = replace(ring, on_pick=lambda actions, degrees: actions.choose(**CAMERA_ANGLE.changes(state, degrees)))
    source = panels.source
    if source is None:
        return [ring, *others]

    @lru_cache(maxsize=1)
    def orbited_cells(degrees: float, frames: range) -> dict[str, Cell]:
        flow = source.flow_at(wrapped(angle + degrees), frames)
        return {cell.name: cell for cell in _laid_out(_panels(source, flow), flow.angle)}

    def orbited(name: str) -> Callable[[float, range], Cell] | None:
        moves = name in ("ring", "predicted", "true")
        return (lambda degrees, frames: orbited_cells(degrees, frames)[name]) if moves else None

    return [replace(cell, orbited=orbited(cell.name)) for cell in (ring, *others)]


def _remarks(results: Results) -> list[str]:
    source = results[ANY_CAMERA_PANELS].source
    return [source.note] if source else []


def _models(results: Results) -> list[str]:
    source = results[ANY_CAMERA_PANELS].source
    return [source.about] if source else []


ANY_CAMERA = Workspace(
    "any camera",
    "What flow is predicted from anywhere round the person?",
    tab="Flow",
    queries=lambda state: [ANY_CAMERA_PANELS],
    cells=_cells,
    models=_models,
    remarks=_remarks,
    controls=lambda results: [
        Bar([Slider(CAMERA_ANGLE, "Camera", _ANGLE, -180, 180, "{:+.0f}°"), None, ModelChoice("flow_model")])
    ],
)
