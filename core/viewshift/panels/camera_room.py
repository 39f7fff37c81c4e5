"""The person in the room, with the take's real cameras and the camera that the model put in place of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.drawing.charts.lines import Curves
from viewshift.drawing.orbit_camera import OrbitCamera, between, through
from viewshift.geometry.rotations import Rigid, angle_of, wrapped
from viewshift.panels.camera_pictures import likely_ghosts
from viewshift.panels.contents import Bodies, Frustum, Scene3D
from viewshift.panels.real_cameras import RealCamera, camera_colour, other_camera, own_camera, recorded_depth
from viewshift.panels.views import AdaptedTake, learned_camera, remark

SET_BACK = 2.2  # metres, from where a whole person is in view
_NEAREST_BODY = 0.8  # metres. A body that is usually nearer to the sensor than this was centred
_ASIDE = 20  # degrees
_TURN = "Degrees between each real camera and the viewpoint that replaces it, about whichever axis."


@dataclass(frozen=True, eq=False)
class CameraRoom:
    """The room with a take's cameras, and how far the model turned each."""

    scene: Scene3D  # its frusta begin with the clip's own: the real one, if its place is known, then the learned one
    turns: Curves | None = None
    notes: tuple[str, ...] = ()  # on cameras that cannot be placed
    model: str = ""


def left_out(clips: Sequence[Clip]) -> list[str]:
    """Give a note for each camera of their take that is not among these clips."""
    return [
        f"{other.camera_name} is left out: it has no skeleton or result that can be used."
        for other in clips[0].take
        if other.name not in {clip.name for clip in clips}
    ]


def bodies_in_room(camera: RealCamera, skeleton: Skeleton) -> Bodies:
    """Give the people whom a camera tracked, in greys: here a hue means a camera."""
    joints = np.where(skeleton.present[..., None, None], camera.to_room(skeleton.joints), np.nan)
    return Bodies(joints, skeleton.layout, likely_ghosts(camera.clip, skeleton), inferred=skeleton.inferred, plain=True)


def camera_room_panels(take: AdaptedTake) -> CameraRoom:
    """Place the take's real and learned cameras in the room. Its first clip gives the person and the floor."""
    source = take.clips[0]
    own = own_camera(source, take.skeletons[0])
    frusta, notes = _cameras(take, own)
    places = np.array([frustum.position.mean(0) for frustum in frusta])
    radius = max(3.5, float(np.hypot(places[:, 0], places[:, 2]).max()) + 1.5)
    scene = Scene3D(
        bodies_in_room(own, take.skeletons[0]),
        f"the room{remark(source)}",
        frusta=tuple(frusta),
        elevation=28,
        azimuth=_first_azimuth([one for one in frusta if not one.learned] or frusta),
        floor=min(radius, 8.0),
        whole_room=True,
    )
    turns = np.full((len(scene), len(take.clips)), np.nan)
    for column, result in enumerate(take.results):
        turns[: len(result.rotation), column] = angle_of(result.rotation)[: len(turns)]
    names = tuple(clip.camera_name for clip in take.clips)
    curves = Curves("Turn, °", _TURN, names, turns, tuple(map(camera_colour, take.clips)), 30)
    return CameraRoom(scene, curves, tuple(notes), take.about)


def _first_azimuth(frusta: Sequence[Frustum]) -> float:
    """Give the degrees from which to see the room at first: from behind these cameras, with none before the person."""
    x, _, z = np.array([frustum.position[0] for frustum in frusta]).T
    bearings = np.degrees(np.arctan2(-x, -z)).tolist()
    behind = float(np.degrees(np.arctan2(-x.mean(), -z.mean())))
    choices = (behind - _ASIDE, behind)
    return max(choices, key=lambda azimuth: min(abs(wrapped(azimuth - bearing)) for bearing in bearings))


def _cameras(take: AdaptedTake, own: RealCamera) -> tuple[list[Frustum], list[str]]:
    """Give each real and learned camera of the take as far as they can be placed, with notes on those that cannot."""
    skeleton = take.skeletons[0]
    learned = _learned_camera(take, 0, own.to_room)
    if np.median(skeleton.joints[skeleton.present][..., 2]) < _NEAREST_BODY:
        note = "This data was centred, so its real cameras are lost, and only this clip's new viewpoint can be placed."
        return [learned], [note, *left_out(take.clips)]

    frusta = [own.frustum, learned]
    notes = []
    placed = list(take.clips)
    adapted = {clip.name: index for index, clip in enumerate(take.clips)}
    for clip in own.clip.take:
        if clip.name == own.clip.name or not (clip.name in adapted or recorded_depth(clip)):
            continue
        camera = other_camera(own, clip)
        if camera:
            placed.append(clip)
            frusta.append(camera.frustum)
            notes.append(camera.doubt)
        if camera and clip.name in adapted:
            frusta.append(_learned_camera(take, adapted[clip.name], camera.to_room))
        elif clip.name in adapted:
            notes.append(f"{clip.camera_name} was not recorded in step, so it cannot be placed.")
    return frusta, [*filter(None, notes), *left_out(placed)]


def flight(room: Scene3D, frame: int, share: float) -> OrbitCamera:
    """Give the viewpoint on the way from the clip's real camera, at a share of 0, to its learned one at 1."""
    first = room.frusta[0]
    learned = next(frustum for frustum in room.frusta if frustum.learned)
    start = OrbitCamera() if first.learned else through(first, frame)
    return between(start, through(learned, frame), share)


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
