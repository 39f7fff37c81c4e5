"""One training example: a varied motion in a room, which any number of sensors can film."""

from dataclasses import dataclass

import numpy as np

from viewshift.geometry.cameras import Box, Intrinsics, on_circle
from viewshift.geometry.rotations import Rigid, from_angles
from viewshift.studio.mannequin import Mannequin
from viewshift.studio.masked_depth import Mask, as_sensed
from viewshift.studio.props import with_props
from viewshift.studio.render import Surface, cast
from viewshift.studio.sensor_rig import crop_box
from viewshift.studio.variety import Variety, jittered, varied


@dataclass(frozen=True, eq=False)
class Rendering:
    """Some frames of a scene from one sensor, cropped about the people."""

    seen: Mannequin  # all of the scene's frames, in the sensor's space
    box: Box
    intrinsics: Intrinsics  # of the crop
    surface: Surface
    depth: np.ndarray  # (T, size, size) metres


@dataclass(frozen=True, eq=False)
class TrainingScene:
    """A motion that stands for one of the two things that a model is shown.

    A `noisy` scene stands for a recording: it has a sensor's faults and a room, but its people move smoothly. Any other
    stands for a mannequin that a tracked skeleton poses: it is clean, but may have the tracker's faults.
    """

    mannequin: Mannequin  # in the room
    start: int  # the frame at which the window that is learned from starts
    noisy: bool

    @staticmethod
    def draw(
        mannequin: Mannequin, partner: Mannequin, span: int, variety: Variety, rng: np.random.Generator
    ) -> "TrainingScene":
        """Make a scene with a window of `span` frames from a recorded motion, which the `partner` may join."""
        motion, start = varied(mannequin, partner, span, variety, rng)
        noisy = rng.random() < variety.sensor_noise
        if noisy and rng.random() < variety.props:
            motion = with_props(motion, rng)
        if not noisy and rng.random() < variety.jitter:
            motion = jittered(motion, rng)
        return TrainingScene(motion, start, noisy)

    def sensor_poses(self, bearings: np.ndarray, rng: np.random.Generator) -> list[Rigid]:
        """Place a sensor at each of those degrees about the scene, farther off if it is wide, and aim it roughly."""
        radius = float(np.linalg.norm(self.mannequin.bodies[:, 0, ::2], axis=1).max())
        distance, height = rng.uniform([max(2.4, 1.5 + min(radius, 2.5)), 0.6], [4.4, 2.3])
        poses = []
        for bearing in bearings:
            pose = on_circle(bearing, distance + rng.uniform(-0.45, 0.45), height + rng.normal(0, 0.1))
            poses.append(pose.then(Rigid(from_angles(rng.normal(0, [0.07, 0.12, 0.02])), np.zeros(3))))
        return poses

    def render(self, pose: Rigid, frames: np.ndarray, size: int, rng: np.random.Generator) -> Rendering:
        """Film those frames with a sensor in that pose, as crops of `size` pixels."""
        seen = self.mannequin.seen_from(pose)
        bodies = seen.bodies
        bodies = bodies[:: 1 + len(bodies) // 24]
        box = crop_box(bodies, Intrinsics())
        mask = Mask.about(bodies, Intrinsics(), rng) if self.noisy else None
        if mask and rng.random() < 0.4:  # a recording without a skeleton is cropped about its whole mask
            box = Box.around(mask.corners, 8)
        crop = Intrinsics().cropped(box, size)
        surface = cast(seen.at(frames), crop)
        if mask is None:
            return Rendering(seen, box, crop, surface, surface.image(surface.z))
        surface = mask.applied(surface, box)
        background = mask.background(box, crop, bodies, pose.inverse(), rng)
        return Rendering(seen, box, crop, surface, as_sensed(surface, seen.wears(), background, rng))
