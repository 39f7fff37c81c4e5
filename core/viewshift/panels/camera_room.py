"""The person in the room, with the take's real cameras and the camera that the model put in place of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.drawing.orbit_camera import OrbitCamera, between, through
from viewshift.drawing.palette import series
from viewshift.geometry.rotations import Rigid, angle_of
from viewshift.models.references import ViewAdapter
from viewshift.models.results import ViewAdaptation
from viewshift.panels.contents import Curves, Frustum, Scene3D
from viewshift.panels.views import before_space, learned_camera, remark, room_of
from viewshift.studio.calibration import calibrate
from viewshift.studio.sensor_rig import cameras_of

SET_BACK = 2.2  # metres, from where a whole person is in view
_TURN = "Degrees between each real camera and the learned one that replaces it, about whichever axis."


@dataclass(frozen=True, eq=False)
class CameraRoom:
    space: Scene3D  # its frusta begin with the clip's own: the real one, if its place is known, then the learned one
    turns: Curves | None = None
    notes: tuple[str, ...] = ()  # on cameras that cannot be placed
    model: str = ""


def camera_ink(clip: Clip) -> str:
    """A camera has one colour wherever it is drawn."""
    return series(cameras_of(clip).index(clip.camera or 1))


def left_out(clips: Sequence[Clip]) -> list[str]:
    """Give a note for each camera of their take that is not among these clips."""
    return [
        f"{other.camera_name} is left out: it has no skeleton or result that can be used."
        for other in clips[0].take
        if other.name not in {clip.name for clip in clips}
    ]


def camera_room_panels(
    clips: Sequence[Clip], skeletons: Sequence[Skeleton], results: Sequence[ViewAdaptation], viewer: ViewAdapter
) -> CameraRoom:
    """The cameras of one take. The first gives the person and the floor."""
    source, room = clips[0], room_of(clips[0], skeletons[0])
    centred = np.median(skeletons[0].joints[skeletons[0].present][..., 2]) < 0.8
    frusta: list[Frustum] = []
    notes = [
        "This data was centred, so its real cameras are lost, and only this clip's learned one can be placed."
    ] * bool(centred)
    for clip, skeleton, result in zip(clips, skeletons, results, strict=True):
        pose, detail, name = room, "Placed by the floor under its own skeleton.", clip.camera_name
        if clip is not source:
            if centred or (fit := calibrate(source, clip.camera or 1)) is None:
                notes += [] if centred else [f"{name} was not recorded in step, so it cannot be placed."]
                continue
            pose, takes = fit.pose.inverse().then(room), f"{fit.takes} take{'s' * (fit.takes > 1)}"
            error = f"standard error {fit.doubt:.1f}°" if fit.takes > 2 else "often 7° or more off"
            detail = f"Fitted to the skeletons of {takes}, {error}."
            notes += [f"{name} is placed only roughly: {takes}, {error}."] * (not fit.sure)
        if not centred:
            frusta.append(_real_camera(pose, camera_ink(clip), name, detail))
        learned = learned_camera(skeleton, result, pose, SET_BACK)
        detail = f"The model's camera for {name}, drawn {SET_BACK} m back along its axis."
        frusta.append(replace(learned, ink=camera_ink(clip), name=f"learned from {name}", detail=detail))

    bodies = before_space(source, skeletons[:1], None).bodies
    assert bodies
    bodies = replace(bodies, inks=("middle",) * len(bodies.faint))  # here a colour means a camera
    places = np.array([frustum.position.mean(0) for frustum in frusta])
    behind = np.degrees(np.arctan2(-places[:, 0].mean(), -places[:, 2].mean()))
    radius = max(3.5, float(np.hypot(places[:, 0], places[:, 2]).max()) + 1.5)
    space = Scene3D(
        bodies, f"the room{remark(source)}", "", tuple(frusta), 46, float(behind) - 15, floor=min(radius, 8.0)
    )
    turns = np.full((len(space), len(clips)), np.nan)
    for column, result in enumerate(results):
        turns[: len(result.rotation), column] = angle_of(result.rotation)[: len(turns)]
    names, inks = tuple(clip.camera_name for clip in clips), tuple(map(camera_ink, clips))
    return CameraRoom(
        space, Curves("Turn, °", _TURN, names, turns, inks, 30), (*notes, *left_out(clips)), viewer.about(results[0])
    )


def flight(space: Scene3D, frame: int, share: float) -> OrbitCamera:
    """From the clip's real camera, at a share of 0, to its learned one at 1."""
    first, learned = space.frusta[0], next(frustum for frustum in space.frusta if frustum.learned)
    start = OrbitCamera() if first.learned else through(first, frame)
    return between(start, through(learned, frame), share)


def _real_camera(to_room: Rigid, ink: str, name: str, detail: str) -> Frustum:
    return Frustum(to_room.rotation.T[None], to_room(np.zeros((1, 3))), ink, name, detail, learned=False)
