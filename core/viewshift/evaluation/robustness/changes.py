"""The ways in which a clip is changed, and the amounts that are tried. No change knows the clip's action."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from viewshift.clip import Skeleton
from viewshift.geometry.floor import level
from viewshift.geometry.layout_record import Layout
from viewshift.geometry.limbs import limbs
from viewshift.geometry.rotations import Rigid, from_angles, yaw
from viewshift.models.model_input import with_joints

ChangeName = Literal["yaw", "pitch", "roll", "noise", "limb", "frame-rate"]
Amount = int | str  # degrees, centimetres, the name of a limb, or the step from one kept frame to the next


@dataclass(frozen=True)
class Change:
    """One way to change a clip."""

    name: ChangeName
    title: str
    axis: str  # names the amounts, with their unit
    about: str
    amounts: tuple[Amount, ...]  # in the order of the axis
    neutral: Amount  # the one among them that changes nothing
    apply: Callable[..., Skeleton]  # takes a skeleton and an amount
    pattern: str  # formats an amount to stand alone
    tick_pattern: str = "{}"  # and to stand on the axis

    @property
    def is_graded(self) -> bool:
        """Whether the amounts are numbers, so that a line may join them."""
        return isinstance(self.neutral, int)

    @property
    def conditions(self) -> list["Condition"]:
        """Each amount of this change, in the order of the axis."""
        return [Condition(self.name, amount) for amount in self.amounts]


class Condition(NamedTuple):
    """A change with its amount, such as a pitch of 60°."""

    change: ChangeName
    amount: Amount

    @property
    def is_neutral(self) -> bool:
        """Whether it leaves a clip as it is."""
        return self.amount == CHANGES[self.change].neutral

    @property
    def title(self) -> str:
        """A few words for it, such as "pitch 60°"."""
        if self.is_neutral:
            return "unchanged"
        return CHANGES[self.change].pattern.format(self.amount)

    def applied(self, skeleton: Skeleton) -> Skeleton:
        """Give the changed skeleton. It has no pixels, as it no longer matches the clip's pictures."""
        if self.is_neutral:
            return skeleton
        return CHANGES[self.change].apply(with_joints(skeleton, skeleton.joints), self.amount)


def main_actor_room(skeleton: Skeleton) -> Rigid:
    """Find the motion from camera space to the room, whose origin is on the floor below the main actor."""
    return level(skeleton.joints[skeleton.present[:, 0], 0], skeleton.layout)


def limb_joints(layout: Layout, limb: str) -> tuple[int, list[int]]:
    """Find the shoulder or hip that a limb such as "left arm" hangs from, and the joints beyond it."""
    joints = next(one.joints for one in limbs(layout) if one.name == limb)
    (anchor,) = set(joints) & {*layout.shoulders, *layout.hips}
    return anchor, [joint for joint in joints if joint != anchor]


def _orbited(skeleton: Skeleton, rotation: np.ndarray) -> Skeleton:
    """Turn the camera about the main actor's mean body centre, which stays where it is in the picture."""
    centre = skeleton.layout.midpoint(skeleton.joints[skeleton.present[:, 0], 0], skeleton.layout.centre).mean(0)
    return with_joints(skeleton, (skeleton.joints - centre) @ rotation.T + centre)


def _yawed(skeleton: Skeleton, degrees: int) -> Skeleton:
    to_room = main_actor_room(skeleton).rotation
    return _orbited(skeleton, to_room.T @ yaw(degrees) @ to_room)


def _pitched(skeleton: Skeleton, degrees: int) -> Skeleton:
    return _orbited(skeleton, from_angles(np.radians([degrees, 0, 0])))


def _rolled(skeleton: Skeleton, degrees: int) -> Skeleton:
    return _orbited(skeleton, from_angles(np.radians([0, 0, degrees])))


def _noisy(skeleton: Skeleton, centimetres: int) -> Skeleton:
    """Add noise that is seeded by the joints, so that every model and every amount gets the same draw."""
    random = np.random.default_rng(zlib.crc32(skeleton.joints.tobytes()))
    return with_joints(skeleton, skeleton.joints + centimetres / 100 * random.standard_normal(skeleton.joints.shape))


def _without_limb(skeleton: Skeleton, limb: str) -> Skeleton:
    anchor, beyond = limb_joints(skeleton.layout, limb)
    joints = skeleton.joints.copy()
    joints[:, :, beyond] = joints[:, :, [anchor]]
    lost = np.zeros(joints.shape[:3], bool) if skeleton.lost is None else skeleton.lost.copy()
    lost[:, :, beyond] = skeleton.present[..., None]
    return replace(skeleton, joints=joints, lost=lost)


def _thinned(skeleton: Skeleton, step: int) -> Skeleton:
    """Keep one frame in `step`, the main actor's first among them."""
    kept = slice(int(skeleton.present[:, 0].argmax()) % step, None, step)
    return replace(
        skeleton,
        joints=skeleton.joints[kept].copy(),
        present=skeleton.present[kept].copy(),
        lost=None if skeleton.lost is None else skeleton.lost[kept],
        inferred=None if skeleton.inferred is None else skeleton.inferred[kept],
    )


_ALL = (
    Change(
        "yaw",
        "Yaw",
        "camera round the person, °",
        "The camera goes round the person, about the room's vertical.",
        amounts=(-135, -90, -45, 0, 45, 90, 135, 180),
        neutral=0,
        apply=_yawed,
        pattern="yaw {}°",
    ),
    Change(
        "pitch",
        "Pitch",
        "camera raised, °",
        "The camera goes up over the person and looks down; at a negative angle it goes down and looks up.",
        amounts=(-60, -45, -30, -15, 0, 15, 30, 45, 60),
        neutral=0,
        apply=_pitched,
        pattern="pitch {}°",
    ),
    Change(
        "roll",
        "Roll",
        "camera rolled, °",
        "The camera turns about the direction in which it looks.",
        amounts=(-90, -60, -30, 0, 30, 60, 90),
        neutral=0,
        apply=_rolled,
        pattern="roll {}°",
    ),
    Change(
        "noise",
        "Joint noise",
        "standard deviation, cm",
        "Gaussian noise is added to each coordinate of each joint, anew in every frame.",
        amounts=(0, 1, 2, 5, 10),
        neutral=0,
        apply=_noisy,
        pattern="noise of {} cm",
    ),
    Change(
        "limb",
        "Hidden limb",
        "limb",
        "The limb's joints lie on its shoulder or hip, as they do when a file lacks them in every frame.",
        amounts=("none", "left arm", "right arm", "left leg", "right leg"),
        neutral="none",
        apply=_without_limb,
        pattern="{} hidden",
    ),
    Change(
        "frame-rate",
        "Frame rate",
        "share of the frames kept",
        "Frames are dropped evenly, as by a slower sensor, so the clip has fewer.",
        amounts=(1, 2, 3, 5, 10),
        neutral=1,
        apply=_thinned,
        pattern="1 frame in {}",
        tick_pattern="1/{}",
    ),
)
CHANGES: dict[ChangeName, Change] = {change.name: change for change in _ALL}
