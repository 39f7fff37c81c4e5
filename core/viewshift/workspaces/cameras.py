"""The Cameras workspace: the person in the room, with their depth and the real and the learned cameras."""

from collections.abc import Iterator
from dataclasses import replace

from viewshift.errors import UserError
from viewshift.panels import builders
from viewshift.panels.camera_room import CameraRoom
from viewshift.panels.contents import Scene3D
from viewshift.panels.packing import is_waiting
from viewshift.panels.point_cloud_room import RoomCloud, recorded_depth, room_cloud
from viewshift.panels.sheets import Cell, down
from viewshift.progress import Progress
from viewshift.workspaces.query import Answers, Query, Request
from viewshift.workspaces.view_state import FLIGHT
from viewshift.workspaces.workspace import Workspace

CAMERA_ROOM: Query[CameraRoom] = Query(
    "camera room",
    compute=lambda request, _: [builders.camera_room(request.clip, request.model("view_model"))],
    blank=lambda _, message: CameraRoom(Scene3D(message=message)),
    frames=lambda room: len(room.scene),
    models=("view_model",),
)


def _no_cloud(fault: str) -> RoomCloud:
    return RoomCloud(notes=("There is no point cloud, as the depth could not be used.",), faults=(fault,))


def _room_cloud(request: Request, progress: Progress) -> Iterator[RoomCloud]:
    try:
        yield room_cloud(request.clip, progress)
    except UserError as error:  # the room is still worth showing, and filming
        yield _no_cloud(str(error))


ROOM_CLOUD: Query[RoomCloud] = Query(
    "room cloud",
    _room_cloud,
    blank=lambda _, message: RoomCloud() if is_waiting(message) else _no_cloud(message),
    frames=lambda answer: len(answer.cloud.film) if answer.cloud else 0,
    heavy=True,
)


def _room(answers: Answers) -> CameraRoom:
    """Give the room with its cameras. A clip of depth alone has none, and is still worth showing."""
    reason = answers.why_unavailable(CAMERA_ROOM)
    if reason and recorded_depth(answers.request.clip):
        return CAMERA_ROOM.blank(answers.request.clip, reason)
    return answers[CAMERA_ROOM]


def shown_cloud(answers: Answers) -> RoomCloud:
    """Give the clip's point cloud, unless the user has turned it off."""
    return answers[ROOM_CLOUD] if answers.request.view_state.cloud else RoomCloud()


def room_scene(answers: Answers) -> Scene3D:
    """Give the room, with a caption that names the camera through which it is seen.

    Where no model has run, as for a clip with no skeleton, it holds the depth and its sensor.
    """
    scene = _room(answers).scene
    if not len(scene):
        scene = shown_cloud(answers).scene or scene
    through = answers.request.view_state.through
    if through == FLIGHT and any(frustum.learned for frustum in scene.frusta):
        return replace(scene, caption=f"{scene.caption}, from the real camera to the {placed_as(scene)} one")
    for frustum in scene.frusta:
        if frustum.name == through:
            return replace(scene, caption=f"{scene.caption}, through the camera {frustum.label}")
    return scene


def placed_as(room: Scene3D) -> str:
    """Give the word for the room's cameras that are not real: "learned", or "fixed" if a scheme placed them."""
    return "fixed" if any(frustum.scheme for frustum in room.frusta) else "learned"


def _recorded_cloud(answers: Answers) -> RoomCloud:
    """Give the cloud of recorded depth. A mannequin adds nothing to a film of its skeleton, so none is rendered."""
    return shown_cloud(answers) if recorded_depth(answers.request.clip) else RoomCloud()


def _cells(answers: Answers) -> list[Cell]:
    scene = room_scene(answers)
    title = f"The real and the {placed_as(scene)} cameras in {scene.caption}" if scene.caption else ""
    if not any(frustum.learned for frustum in scene.frusta):
        title = scene.caption[:1].upper() + scene.caption[1:]
    room = Cell(scene, title, cloud=_recorded_cloud(answers).cloud)
    turns = _room(answers).turns
    return down(room, Cell(turns), weights=(4, 1)) if turns else [room]


CAMERAS = Workspace(
    "cameras",
    "Where did the model put its camera?",
    queries=lambda state: [CAMERA_ROOM, ROOM_CLOUD] if state.cloud else [CAMERA_ROOM],
    cells=_cells,
    models=lambda answers: [_room(answers).model],
    remarks=lambda answers: [*_room(answers).notes, *_recorded_cloud(answers).notes],
    faults=lambda answers: _recorded_cloud(answers).faults,
)
