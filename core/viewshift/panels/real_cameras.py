"""Where a take's real cameras stood in the room: by their depth where that tells, and else by their skeletons."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np

from viewshift.clip import Clip, Modality, Skeleton
from viewshift.data import pictures
from viewshift.drawing.palette import series
from viewshift.errors import Unfit, UserError
from viewshift.geometry.cameras import Intrinsics
from viewshift.geometry.floor import find_floor, level_by_floor
from viewshift.geometry.rotations import Rigid
from viewshift.panels.contents import Frustum
from viewshift.panels.views import room_of
from viewshift.progress import Progress, silent
from viewshift.sceneflow.camera_placement import place_camera
from viewshift.studio.calibration import calibrate
from viewshift.studio.sensor_rig import cameras_of

_DEPTHS: tuple[Modality, ...] = ("full depth", "masked depth")  # the first that a clip has is used
_FLOOR_FRAMES = 4  # in which the floor is looked for


@dataclass(frozen=True, eq=False)
class RealCamera:
    """The camera of one clip, placed in a room."""

    clip: Clip
    to_room: Rigid  # from its own space
    detail: str  # how it was placed
    doubt: str = ""  # a sentence for the viewer, if its place is rough

    @property
    def frustum(self) -> Frustum:
        name = self.clip.camera_name
        rotation, position = self.to_room.rotation.T[None], self.to_room(np.zeros((1, 3)))
        return Frustum(rotation, position, camera_colour(self.clip), name, self.detail, learned=False, camera=name)


def camera_colour(clip: Clip) -> str:
    """Give the colour of the clip's camera, which is the same wherever it is drawn."""
    return series(cameras_of(clip).index(clip.camera or 1))


def recorded_depth(clip: Clip) -> Modality | None:
    """Name the depth that the clip's cloud is made of, if it has any."""
    return next(filter(clip.has, _DEPTHS), None)


def own_camera(clip: Clip, skeleton: Skeleton | None) -> RealCamera:
    """Place a clip's camera by the floor in its depth, or else under its skeleton. It must have one of the two.

    A skeleton's floor is a few degrees off as a rule, and by tens where the tracker breaks.
    """
    if skeleton is None:
        clouds = _first_clouds(clip, Intrinsics())
        if not clouds:
            raise Unfit(f"{clip.name} has no points in its depth frames")
        floor = find_floor(clouds)
        doubt = "" if floor else "No floor shows in the depth, so the sensor is drawn level."
        return RealCamera(clip, level_by_floor(floor, np.concatenate(clouds)), "Placed by its own depth.", doubt)
    if skeleton.in_camera_space and not clip.aligned:
        with suppress(UserError):  # the cloud says what is wrong with the depth
            clouds = _first_clouds(clip, skeleton.intrinsics())
            if clouds and (floor := find_floor(clouds)):
                people = skeleton.layout.midpoint(skeleton.joints[skeleton.present], skeleton.layout.centre)
                return RealCamera(clip, level_by_floor(floor, people), "Placed by the floor in its own depth.")
    return RealCamera(clip, room_of(clip, skeleton), "Placed by the floor under its own skeleton.")


def other_camera(known: RealCamera, clip: Clip, progress: Progress = silent) -> RealCamera | None:
    """Place another camera of the take in the room of a known one. Give None if nothing tells where it stood."""
    source = known.clip
    name = clip.camera_name
    by_depth = None if source.aligned else place_camera(source, clip.camera or 1, progress)
    if by_depth and by_depth.sure:
        detail = by_depth.describe(name, source.camera_name)
        return RealCamera(clip, by_depth.pose.inverse().then(known.to_room), detail)
    fit = calibrate(source, clip.camera or 1)
    if fit is None:
        return None
    takes = "1 take" if fit.takes == 1 else f"{fit.takes} takes"
    error = f"standard error {fit.doubt:.1f}°" if fit.takes > 2 else "often 7° or more off"
    doubt = "" if fit.sure else f"{name} is placed only roughly: {takes}, {error}."
    return RealCamera(
        clip, fit.pose.inverse().then(known.to_room), f"Fitted to the skeletons of {takes}, {error}.", doubt
    )


def _first_clouds(clip: Clip, intrinsics: Intrinsics) -> list[np.ndarray]:
    """Give the points (N, 3) of the first depth frames that have any."""
    kind = recorded_depth(clip)
    frames = (depth[::2, ::2] for depth in (pictures.depth_frames(clip, kind) if kind else ()))
    rays = intrinsics.rays()[::2, ::2]
    return [rays[z > 0] * z[z > 0, None] / np.float32(1000) for z in islice(filter(np.any, frames), _FLOOR_FRAMES)]
