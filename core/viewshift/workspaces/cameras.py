"""The Cameras workspace: the person in the room, with their depth and the real and the learned cameras."""

from collections.abc import Iterator
from dataclasses import replace

from viewshift.errors import UserError
from viewshift.panels import builders
from viewshift.panels.camera_room import SET_BACK, CameraRoom
from viewshift.panels.contents import Frustum, Scene3D
from viewshift.panels.packing import is_waiting, lack
from viewshift.panels.point_cloud_room import RoomCloud, room_cloud
from viewshift.panels.real_cameras import recorded_depth
from viewshift.panels.sheets import Actions, Cell, across, can_fly
from viewshift.progress import Progress
from viewshift.workspaces.common_cells import (
    RESET_VIEW,
    placeholder,
)
from viewshift.workspaces.common_queries import blank_scene
from viewshift.workspaces.controls import (
    Bar,
    Button,
    Label,
    ModelChoice,
    Options,
    Toggle,
)
from viewshift.workspaces.query import Query, Request, Results
from viewshift.workspaces.view_state import FLIGHT, Setting
from viewshift.workspaces.workspace import Workspace

_LEARNED_CAMERAS = "A learned or fixed camera has the colour of the real one that it replaces, and leaves a trail."
_SET_BACK = f"The model's cameras stand within the body, and are drawn {SET_BACK} m back."
_CLOUD = "Show the clip's depth, or a rendered take's mannequin, as points in the room."
_ALL_CAMERAS = "Show every camera's depth, in that camera's colour. Off, this clip's alone has its own colours."
_TOGETHER = Setting("clouds together", True)

CAMERA_ROOM: Query[CameraRoom] = Query(
    "camera room",
    compute=lambda request, _: [builders.camera_room(request.clip, request.model("view_model"))],
    blank=lambda clip, message: CameraRoom(blank_scene(clip, message)),
    models=("view_model",),
)


def _no_cloud(fault: str) -> RoomCloud:
    return RoomCloud(notes=("There is no point cloud, as the depth could not be used.",), faults=(fault,))


def _room_cloud(request: Request, progress: Progress) -> Iterator[RoomCloud]:
    try:
        yield room_cloud(request.clip, progress, _TOGETHER.of(request.view_state))
    except UserError as error:  # the room is still worth showing, and filming
        yield _no_cloud(str(error))


ROOM_CLOUD: Query[RoomCloud] = Query(
    "room cloud",
    _room_cloud,
    blank=lambda _, message: RoomCloud() if is_waiting(message) else _no_cloud(message),
    depends=lambda request: _TOGETHER.of(request.view_state),
    heavy=True,
)


def _room(results: Results) -> CameraRoom:
    """Give the room with its cameras. A clip of depth alone has none, and is still worth showing."""
    reason = results.why_unavailable(CAMERA_ROOM)
    if reason and recorded_depth(results.request.clip):
        return CAMERA_ROOM.blank(results.request.clip, reason)
    return results[CAMERA_ROOM]


def _shown_cloud(results: Results) -> RoomCloud:
    """Give the clip's point cloud, unless the user has turned it off."""
    return results[ROOM_CLOUD] if results.request.view_state.cloud else RoomCloud()


def _room_scene(results: Results) -> Scene3D:
    """Give the room, with a caption that names the camera through which it is seen.

    Where no model has run, as for a clip with no skeleton, it holds the depth and its sensor.
    """
    scene = _room(results).scene
    if not len(scene):
        scene = _shown_cloud(results).scene or scene
    through = results.request.view_state.through
    if through == FLIGHT and any(frustum.learned for frustum in scene.frusta):
        return replace(scene, caption=f"{scene.caption}, from the real camera to the {_placed_as(scene)} one")
    for frustum in scene.frusta:
        if frustum.name == through:
            return replace(scene, caption=f"{scene.caption}, through the camera {frustum.label}")
    return scene


def _placed_as(room: Scene3D) -> str:
    """Give the word for the room's cameras that are not real: "learned", or "fixed" if a scheme placed them."""
    return "fixed" if any(frustum.scheme for frustum in room.frusta) else "learned"


def _cells(results: Results) -> list[Cell]:
    scene = _room_scene(results)
    title = f"The real and the {_placed_as(scene)} cameras in {scene.caption}" if scene.caption else ""
    if not any(frustum.learned for frustum in scene.frusta):
        title = scene.caption[:1].upper() + scene.caption[1:]
    room = Cell(scene, title, cloud=_shown_cloud(results).cloud, name="room")
    turns = _room(results).turns or placeholder(_room(results).scene.message)
    if not results.request.may("view_model", "adapt") and lack(turns) is not None:
        return [room]
    return across(room, Cell(turns, name="turns"), weights=(7, 2))


def _fly(actions: Actions) -> None:
    actions.choose(through="")  # so that a second press flies again
    actions.choose(through=FLIGHT)


def _controls(results: Results) -> list[Bar]:
    scene = _room_scene(results)
    chosen = results.request.view_state.through

    def look_through(frustum: Frustum) -> Button:
        text = _placed_as(scene) if frustum.learned else frustum.camera
        is_chosen = frustum.name == chosen
        through = "" if is_chosen else frustum.name
        return Button(text, frustum.detail, lambda actions: actions.choose(through=through), checked=is_chosen)

    buttons = [look_through(one) for one in sorted(scene.frusta, key=lambda one: (one.camera, one.learned))]
    about = "From where this clip's real camera stood"
    fly = Button(f"Fly to the {_placed_as(scene)} camera", about, _fly, enabled=can_fly(scene))
    toggles = [Toggle("cloud", "Point cloud", _CLOUD)]
    request = results.request
    if recorded_depth(request.clip) and len(list(filter(recorded_depth, request.clip.take))) > 1:
        toggles.append(Toggle(_TOGETHER, "All cameras", _ALL_CAMERAS, enabled=request.view_state.cloud))
    model = ModelChoice("view_model", about=_room(results).model)
    label = Label("Look through", _LEARNED_CAMERAS)
    return [Bar([fly, model, Options([*toggles, RESET_VIEW])]), Bar([label, *buttons, None], "bottom")]


CAMERAS = Workspace(
    "cameras",
    "Where did the model put its camera?",
    tab="Viewpoint",
    queries=lambda state: [CAMERA_ROOM, ROOM_CLOUD] if state.cloud else [CAMERA_ROOM],
    cells=_cells,
    models=lambda results: [_room(results).model],
    remarks=lambda results: [*_room(results).notes, *_shown_cloud(results).notes],
    footnotes=lambda results: [_SET_BACK] if any(one.learned for one in _room(results).scene.frusta) else [],
    faults=lambda results: _shown_cloud(results).faults,
    controls=_controls,
    advice=lambda results: [_LEARNED_CAMERAS] if can_fly(_room(results).scene) else [],
)
