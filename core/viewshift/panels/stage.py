"""A clip's mannequin within a ring, on which its own camera stands and another can be moved."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.data.glitches import broken_frames
from viewshift.errors import Unfit, UserError
from viewshift.geometry.cameras import Box, Intrinsics
from viewshift.geometry.layouts import NTU25
from viewshift.panels.camera_pictures import likely_ghosts
from viewshift.panels.contents import Bodies, Frustum, Ring, Scene3D
from viewshift.panels.real_cameras import other_camera, own_camera
from viewshift.sceneflow.crop_sources import Depth, uses_studio
from viewshift.studio.sensor_rig import Sensor, SensorRig, place_sensors

_CHEST = 0.9  # metres above the floor: the point towards which the cameras are drawn nearer
_LEAST_RADIUS = 1.2  # metres
_ASIDE = 30  # degrees from the source at which the scene is first seen, so that no camera covers the person
_MARGIN = 0.14  # metres kept in view beyond the joints
_STRAYS = 0.1  # the percentage of the joints that may leave the view, on each side


@dataclass(frozen=True, eq=False)
class Stage:
    """A clip's mannequin, with the source camera that others are placed from."""

    clip: Clip
    tracked: Clip  # whose skeleton poses the mannequin: the same, or another of its take
    skeleton: Skeleton  # of that one
    rig: SensorRig  # its only sensor is the source

    @property
    def source(self) -> Sensor:
        return self.rig.sensors[0]

    @cached_property
    def glitches(self) -> np.ndarray:
        """The frames (T,) in which the mannequin is mangled."""
        return broken_frames(self.skeleton)

    @cached_property
    def window(self) -> Box:
        """The square of a new camera's picture that holds the people from every side, and so need never move."""
        bodies = self.rig.mannequin.bodies
        return self._window_about(bodies[:: 1 + len(bodies) // 100])

    def window_at(self, frame: int) -> Box:
        """Give such a square for one frame alone."""
        bodies = self.rig.mannequin.at(np.array([frame])).bodies
        return self._window_about(bodies) if len(bodies) else self.window

    def _window_about(self, bodies: np.ndarray) -> Box:
        seen = np.concatenate([self.source.moved_round(angle).pose(bodies) for angle in range(0, 360, 20)])
        lens = Intrinsics()
        corners = np.percentile(lens.project(seen).reshape(-1, 2), [_STRAYS, 100 - _STRAYS], axis=0)
        corners = np.clip(corners, -100, [lens.width + 100, lens.height + 100])
        return Box.around(corners, _MARGIN * lens.focal / max(float(np.median(seen[..., 2])), 0.5))

    @cached_property
    def scene(self) -> Scene3D:
        """The people within the ring, with the source on it."""
        mannequin = self.rig.mannequin
        joints = np.where(mannequin.present[..., None, None], mannequin.joints, np.nan)
        bodies = Bodies(joints, NTU25, likely_ghosts(self.tracked, self.skeleton), inferred=None, plain=True)
        reach = float(np.percentile(np.linalg.norm(mannequin.bodies[:, NTU25.centre, ::2], axis=1), 98))
        radius = max(_LEAST_RADIUS, reach + 0.8)
        x, height, z = self.source.pose.origin.tolist()
        zero = float(np.degrees(np.arctan2(-x, -z)))
        ring = Ring(radius, _CHEST + (height - _CHEST) * radius / max(float(np.hypot(x, z)), radius), zero)
        name = self.clip.camera_name
        source = Frustum(
            self.source.pose.rotation[None], ring.points(np.zeros(1), ring.height), "muted", name, learned=False
        )
        return Scene3D(bodies, frusta=(source,), elevation=24, azimuth=zero + _ASIDE, floor=1.6 * radius, ring=ring)

    def scene_with_camera(self, angle: float) -> Scene3D:
        """Give the scene with a second camera, that many degrees round from the source."""
        scene = self.scene
        assert scene.ring
        rotation = self.source.moved_round(angle).pose.rotation
        place = scene.ring.points(np.array([angle]), scene.ring.height)
        camera = Frustum(rotation[None], place, name=angle_text(angle), learned=False, beam=scene.ring.radius)
        return replace(scene, frusta=(*scene.frusta, camera), ring=replace(scene.ring, angle=angle))


@lru_cache(maxsize=2)
def stage_of(clip: Clip, depth: Depth) -> Stage:
    """Pose the mannequin by the clip's skeleton, or else by that of another camera which can be placed from it."""
    is_rendered = uses_studio(clip, depth)
    if clip.has("skeleton"):
        return _stage(clip, clip, is_rendered)
    for mate in () if is_rendered else clip.take:
        with suppress(UserError):
            return _stage(clip, mate, is_rendered)
    raise Unfit(f"A new camera's depth is rendered from a skeleton, and {clip.name} has none")


def angle_text(angle: float) -> str:
    """Write an angle in whole degrees, with its sign."""
    return f"{angle:+.0f}°".replace("-", "−") if round(angle) else "0°"


def _stage(clip: Clip, tracked: Clip, is_rendered: bool) -> Stage:
    rig = place_sensors(tracked)
    sensor = rig.sensors[0]
    skeleton = tracked.bodies()
    if tracked.aligned or not rig.source_is_in_place:
        if not is_rendered:
            raise Unfit(f"The joints of {tracked.name} were centred or turned, so they do not lie where the depth does")
        return Stage(clip, tracked, skeleton, replace(rig, sensors=(sensor,)))
    known = own_camera(tracked, skeleton)
    source = known if tracked is clip else other_camera(known, clip)
    if source is None:
        raise Unfit(f"{clip.camera_name} cannot be placed from {tracked.camera_name}")
    mannequin = rig.mannequin.seen_from(sensor.pose.then(known.to_room))
    sensor = replace(sensor, camera=clip.camera or 1, pose=source.to_room.inverse())
    return Stage(clip, tracked, skeleton, replace(rig, mannequin=mannequin, sensors=(sensor,)))
