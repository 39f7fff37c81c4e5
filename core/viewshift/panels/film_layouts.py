"""The named layouts of a film."""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, get_args

from viewshift.clip import Clip
from viewshift.errors import Unfit
from viewshift.models.references import AUTO, FLOW_MODEL
from viewshift.panels import builders
from viewshift.panels.agreement import Agreement
from viewshift.panels.camera_pictures import Kind, camera_panels
from viewshift.panels.camera_room import CameraRoom
from viewshift.panels.contents import Cameras, Flows, Scene3D, Views
from viewshift.panels.flows import flow_panels
from viewshift.panels.sheets import Cell, FlowKey, InkKey, Sheet, across, down
from viewshift.panels.views import view_panels
from viewshift.progress import Progress, silent
from viewshift.sceneflow.footage_sources import Depth

if TYPE_CHECKING:
    from viewshift.models.references import ModelReference

Layout = Literal["overview", "before-after", "flow", "cameras", "agreement"]
LAYOUTS: tuple[Layout, ...] = get_args(Layout)


def sheet_of(clip: Clip, cells: Sequence[Cell], *models: str, notes: Sequence[str] = ()) -> Sheet:
    """Titled with the clip. Each of `models` is a name with what it was trained on."""
    about = [f"Model: {model}." for model in models if model]
    return Sheet(cells, f"{clip.action} · {clip.name}", (*about, *notes), clip.dataset.fps)


def pair_cells(before: Scene3D, after: Scene3D) -> list[Cell]:
    titled = ("Before", before), ("After", after)
    return across(*(Cell(space, f"{name}: {space.caption}" if space.caption else name) for name, space in titled))


def view_cells(views: Views) -> list[Cell]:
    """Before and after, above the plots and the scores."""
    plots = across(Cell(views.angles), Cell(views.translation), Cell(views.scores, "Class scores"))
    pair = pair_cells(views.before, views.after)
    return down(pair, plots, weights=(3, 1)) if views.angles else pair


def flow_cells(cameras: Cameras, flows: Flows, overlay: bool = True, wide: bool = False) -> list[Cell]:
    """A column for each camera: its picture, the true flow and the predicted one. If `wide`, the flows share a row."""
    columns = []
    for camera, picture in cameras.pictures.items():
        seen = Cell(picture, f"C{camera:03d}", overlay=overlay)
        both = Cell(flows.true.get(camera), "True flow"), Cell(flows.predicted.get(camera), "Predicted flow")
        columns.append(down(seen, across(*both), weights=(3, 2)) if wide else down(seen, *both))
    return down(across(*columns), Cell(FlowKey(flows.scale)), weights=(12, 1))


def rig_cells(rig: CameraRoom) -> list[Cell]:
    room = Cell(rig.space, f"The real and the learned cameras in {rig.space.caption}")
    return down(room, Cell(rig.turns), weights=(4, 1))


def agreement_cells(agreement: Agreement) -> list[Cell]:
    pair = down(pair_cells(agreement.before, agreement.after), Cell(InkKey(agreement.cameras)), weights=(18, 1))
    return down(pair, Cell(agreement.spread), weights=(3, 1)) if agreement.spread else pair


def make_sheet(
    layout: Layout,
    clip: Clip,
    view_model: "ModelReference" = AUTO,
    flow_model: "ModelReference" = FLOW_MODEL,
    picture: Kind = "colour",
    depth: Depth = "auto",
    overlay: bool = True,
    progress: Progress = silent,
) -> Sheet:
    """Runs the models that the layout needs. The overview leaves out what the clip cannot fill, and says why."""

    def views() -> Views:
        return view_panels(clip, *builders.run_take(clip, view_model, others=False)[1:])

    def flows() -> Flows:
        return flow_panels(clip, deque(builders.flows(clip, flow_model, depth, progress=progress), 1)[0])

    if layout == "before-after":
        made = views()
        return sheet_of(clip, pair_cells(replace(made.before, frusta=()), made.after), made.model)
    if layout == "cameras":
        rig = builders.rig(clip, view_model)
        return sheet_of(clip, rig_cells(rig), rig.model, notes=rig.notes)
    if layout == "agreement":
        agreement = builders.agreement(clip, view_model)
        return sheet_of(clip, agreement_cells(agreement), agreement.model, notes=[*agreement.notes, agreement.lacks])
    cameras = camera_panels(clip, picture, progress=progress)
    if layout == "flow":
        left = flows()
        return sheet_of(clip, flow_cells(cameras, left, overlay, wide=True), left.model)
    halves, models, lacks = [], [], []
    try:
        left = flows()
        halves.append(flow_cells(cameras, left, overlay))
        models.append(left.model)
    except Unfit as lack:
        recorded = [(camera, picture) for camera, picture in cameras.pictures.items() if len(picture)]
        cells = [Cell(picture, f"C{camera:03d}", overlay=overlay) for camera, picture in recorded]
        halves += [across(*cells)] if cells else []
        lacks.append(f"{lack}.")
    try:
        right = views()
        halves.append(view_cells(right))
        models.append(right.model)
    except Unfit as lack:
        if not halves:
            raise
        lacks.append(f"{lack}.")
    return sheet_of(clip, across(*halves, weights=(4, 5)[: len(halves)]), *models, notes=lacks)
