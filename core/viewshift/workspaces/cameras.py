"""The Cameras workspace: the person in the room, with the real and the learned cameras."""

from dataclasses import replace

from viewshift.panels import builders
from viewshift.panels.camera_room import CameraRoom
from viewshift.panels.contents import Scene3D
from viewshift.panels.sheets import Cell, down
from viewshift.workspaces.query import Answers, Query
from viewshift.workspaces.view_state import FLIGHT
from viewshift.workspaces.workspace import Workspace

CAMERA_ROOM: Query[CameraRoom] = Query(
    "camera room",
    compute=lambda request, _: [builders.rig(request.clip, request.model("view_model"))],
    blank=lambda _, message: CameraRoom(Scene3D(message=message)),
    frames=lambda room: len(room.space),
    models=("view_model",),
)


def room_scene(answers: Answers) -> Scene3D:
    """Give the room, with a caption that names the camera through which it is seen."""
    scene = answers[CAMERA_ROOM].space
    through = answers.request.view_state.through
    if through == FLIGHT and scene.frusta:
        return replace(scene, caption=f"{scene.caption}, from the real camera to the learned one")
    if any(frustum.name == through for frustum in scene.frusta):
        return replace(scene, caption=f"{scene.caption}, through the camera {through}")
    return scene


def _cells(answers: Answers) -> list[Cell]:
    scene = room_scene(answers)
    title = f"The real and the learned cameras in {scene.caption}" if scene.caption else ""
    return down(Cell(scene, title), Cell(answers[CAMERA_ROOM].turns), weights=(4, 1))


CAMERAS = Workspace(
    "cameras",
    "Where did the model put its camera?",
    queries=lambda state: [CAMERA_ROOM],
    cells=_cells,
    models=lambda answers: [answers[CAMERA_ROOM].model],
    remarks=lambda answers: answers[CAMERA_ROOM].notes,
)
