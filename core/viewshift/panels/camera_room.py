"""The person in the room, with the take's real cameras and the camera that the model put in place of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from viewshift.clip import Clip
from viewshift.drawing.charts.lines import Curves
from viewshift.drawing.orbit_camera import OrbitCamera, between, through
from viewshift.drawing.palette import series
from viewshift.geometry.rotations import Rigid, angle_of
from viewshift.panels.contents import Frustum, Scene3D
from viewshift.panels.views import AdaptedTake, before_scene, learned_camera, remark, room_of
from viewshift.studio.calibration import calibrate
from viewshift.studio.sensor_rig import cameras_of

SET_BACK = 2.2  # metres, from where a whole person is in view
_NEAREST_BODY = 0.8  # metres. A body that is usually nearer to the sensor than this was centred
_TURN = "Degrees between each real camera and the viewpoint that replaces it, about whichever axis."


@dataclass(frozen=True, eq=False)
class CameraRoom:
    """The room with a take's cameras, and how far the model turned each."""

    scene: Scene3D  # its frusta begin with the clip's own: the real one, if its place is known, then the learned one
    turns: Curves | None = None
    notes: tuple[str, ...] = ()  # on cameras that cannot be placed
    model: str = ""


def camera_colour(clip: Clip) -> str:
    """Give the colour of the clip's camera, which is the same wherever it is drawn."""
    return series(cameras_of(clip).index(clip.camera or 1))


def left_out(clips: Sequence[Clip]) -> list[str]:
    """Give a note for each camera of their take that is not among these clips."""
    return [
        f"{other.camera_name} is left out: it has no skeleton or result that can be used."
        for other in clips[0].take
        if other.name not in {clip.name for clip in clips}
    ]


def camera_room_panels(take: AdaptedTake) -> CameraRoom:
    """Place the take's real and learned cameras in the room. Its first clip gives the person and the floor."""
    source = take.clips[0]
    frusta, notes = _cameras(take)
    bodies = before_scene(source, take.skeletons[:1], None).bodies
    assert bodies
    bodies = replace(bodies, plain=True)  # here a hue means a camera
    places = np.array([frustum.position.mean(0) for frustum in frusta])
    behind = float(np.degrees(np.arctan2(-places[:, 0].mean(), -places[:, 2].mean())))
    radius = max(3.5, float(np.hypot(places[:, 0], places[:, 2]).max()) + 1.5)
    scene = Scene3D(
        bodies,
        f"the room{remark(source)}",
        frusta=tuple(frusta),
        elevation=46,
        azimuth=behind - 15,
        floor=min(radius, 8.0),
        whole_room=True,
    )
    turns = np.full((len(scene), len(take.clips)), np.nan)
    for column, result in enumerate(take.results):
        turns[: len(result.rotation), column] = angle_of(result.rotation)[: len(turns)]
    names = tuple(clip.camera_name for clip in take.clips)
    curves = Curves("Turn, °", _TURN, names, turns, tuple(map(camera_colour, take.clips)), 30)
    return CameraRoom(scene, curves, (*notes, *left_out(take.clips)), take.about)


def _cameras(take: AdaptedTake) -> tuple[list[Frustum], list[str]]:
    """Give each clip's real and learned camera as far as they can be placed, with notes on those that cannot."""
    source = take.clips[0]
    skeleton = take.skeletons[0]
    room = room_of(source, skeleton)
    if np.median(skeleton.joints[skeleton.present][..., 2]) < _NEAREST_BODY:
        note = "This data was centred, so its real cameras are lost, and only this clip's new viewpoint can be placed."
        return [_learned_camera(take, 0, room)], [note]

    frusta = [_real_camera(source, room, "Placed by the floor under its own skeleton."), _learned_camera(take, 0, room)]
    notes = []
    for index, clip in enumerate(take.clips[1:], 1):
        fit = calibrate(source, clip.camera or 1)
        if fit is None:
            notes.append(f"{clip.camera_name} was not recorded in step, so it cannot be placed.")
            continue
        takes = "1 take" if fit.takes == 1 else f"{fit.takes} takes"
        error = f"standard error {fit.doubt:.1f}°" if fit.takes > 2 else "often 7° or more off"
        if not fit.sure:
            notes.append(f"{clip.camera_name} is placed only roughly: {takes}, {error}.")
        pose = fit.pose.inverse().then(room)
        frusta.append(_real_camera(clip, pose, f"Fitted to the skeletons of {takes}, {error}."))
        frusta.append(_learned_camera(take, index, pose))
    return frusta, notes


def flight(room: Scene3D, frame: int, share: float) -> OrbitCamera:
    """Give the viewpoint on the way from the clip's real camera, at a share of 0, to its learned one at 1."""
    first = room.frusta[0]
    learned = next(frustum for frustum in room.frusta if frustum.learned)
    start = OrbitCamera() if first.learned else through(first, frame)
    return between(start, through(learned, frame), share)


def _real_camera(clip: Clip, to_room: Rigid, detail: str) -> Frustum:
    name = clip.camera_name
    position = to_room(np.zeros((1, 3)))
    return Frustum(to_room.rotation.T[None], position, camera_colour(clip), name, detail, learned=False, camera=name)


def _learned_camera(take: AdaptedTake, index: int, to_room: Rigid) -> Frustum:
    clip = take.clips[index]
    return replace(
        learned_camera(take.skeletons[index], take.results[index], to_room, SET_BACK),
        colour_name=camera_colour(clip),
        name=f"learned from {clip.camera_name}",
        detail=f"The {take.viewpoint} for {clip.camera_name}, drawn {SET_BACK} m back along its axis.",
        camera=clip.camera_name,
        scheme=take.scheme,
    )
