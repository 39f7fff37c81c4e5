"""What the network found in one camera's frames, as arrays. Points and velocities are right, down and away."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewshift.geometry.rotations import Rigid
from viewshift.models.body_parts.people import Poses
from viewshift.sceneflow.depth_crop import CELLS


@dataclass(frozen=True, eq=False)
class FoundBodies:
    """The body parts in one camera's T frames, for the N patches that show some of a body, in order of their frames."""

    place: np.ndarray  # (N,) index into the flattened (T, 28, 28)
    points: np.ndarray  # (N, 3) metres from the sensor
    centres: np.ndarray  # (N, 3) where the network takes the centre of that patch's person to be
    shares: np.ndarray  # (N, 21) the share of the patch that each joint covers
    people: np.ndarray  # (N, P) each person's share of that
    poses: Poses

    @property
    def frames(self) -> int:
        return len(self.poses.joints)

    @cached_property
    def _starts(self) -> np.ndarray:
        return self.place.searchsorted(CELLS**2 * np.arange(self.frames + 1))

    def in_frame(self, frame: int) -> slice:
        """Give the patches of one frame."""
        return slice(self._starts[frame], self._starts[frame + 1])

    def picture(self, values: np.ndarray) -> np.ndarray:
        """Lay out (N, C) values as (T, 28, 28, C), with zeros where there is no body."""
        picture = np.zeros((self.frames * CELLS**2, values.shape[1]), np.float32)
        picture[self.place] = values
        return picture.reshape(self.frames, CELLS, CELLS, -1)

    def spread(self, joint_velocities: np.ndarray) -> np.ndarray:
        """Give the patches' flow (N, 3) when their joints move at (T, P, 21, 3)."""
        of_frame = joint_velocities[self.place // CELLS**2]
        of_person = (self.shares[:, None, None] @ of_frame)[:, :, 0]
        return (self.people[..., None] * of_person).sum(1)


@dataclass(frozen=True, eq=False)
class SourceMotion:
    """All that the model takes from the source camera. Velocities are metres per frame."""

    bodies: FoundBodies
    flow: np.ndarray  # (N, 3) of those patches
    joint_velocities: np.ndarray  # (T, P, 21, 3)
    pose: Rigid | None  # as its depth crop has it
    frames: np.ndarray  # the one of its T frames that each frame of the take shows. A wrong source is looped
