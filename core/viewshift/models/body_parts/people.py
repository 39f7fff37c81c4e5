"""Telling two people apart, and finding how one camera is turned against another, from the network's guesses alone.

Points and directions are in the axes of a flow: right, down and away.
"""

from dataclasses import dataclass
from itertools import combinations, pairwise, permutations

import numpy as np

from viewshift.geometry.rotations import Rigid, nearest_rotation

APART = 0.4  # metres between two groups of guessed centres, above which they are two people
_LEAST_PATCH_SHARE = 0.2  # of the body's patches, that the smaller of two people has
_LEAST_FRAME_SHARE = 0.15  # the share of frames that must show two people, for the clip to have two
_BODY_RADIUS = 0.06  # metres from the surface that a sensor sees to the joint behind it
_DIRECTION_LENGTH = 0.35  # metres: in the fit, a guessed direction counts as much as a stick of this length


def tell_people_apart(centres: np.ndarray, weights: np.ndarray, frame: np.ndarray, frames: int) -> np.ndarray:
    """Give each person's share (N, P) of N patches, from their guesses (N, 3) of where their person's centre is.

    P is 1 or 2. The patches are in order of `frame`, and a person keeps their place throughout the clip.
    """
    starts = np.searchsorted(frame, np.arange(frames + 1))
    spans = [slice(starts[index], starts[index + 1]) for index in range(frames)]
    found = [_two_centres(centres[span], weights[span]) for span in spans]
    clear = [index for index, pair in enumerate(found) if pair is not None]
    if len(clear) < max(1, _LEAST_FRAME_SHARE * frames):
        return np.ones((len(centres), 1), np.float32)

    # Each clear frame takes the order that is nearer to the one before. The other frames borrow the nearest's centres.
    tracks = np.stack([pair for pair in found if pair is not None])
    for index in range(1, len(tracks)):
        kept, swapped = (np.square(order - tracks[index - 1]).sum() for order in (tracks[index], tracks[index, ::-1]))
        if swapped < kept:
            tracks[index] = tracks[index, ::-1].copy()
    nearest = np.abs(np.arange(frames)[:, None] - clear).argmin(1)
    first, second = tracks[nearest[frame]].swapaxes(0, 1)
    between = second - first
    place = ((centres - first) * between).sum(1) / np.square(between).sum(1)  # 0 at the first person, 1 at the second
    share = np.clip(0.5 + 3 * (place - 0.5), 0, 1)
    return np.column_stack([1 - share, share]).astype(np.float32)


def _two_centres(centres: np.ndarray, weights: np.ndarray) -> np.ndarray | None:
    """Split one frame's guesses in two by k-means, and give the (2, 3) means if they are those of two people."""
    total = weights.sum()
    if total < 1:
        return None
    offsets = centres - weights @ centres / total
    spreads, axes = np.linalg.eigh((offsets.T * weights) @ offsets / total)
    if spreads[-1] < APART**2 * _LEAST_PATCH_SHARE * (1 - _LEAST_PATCH_SHARE):
        return None
    second = offsets @ axes[:, -1] > 0
    for _ in range(4):
        members = np.stack([~second, second]) * weights
        means = members @ centres / np.maximum(members.sum(1, keepdims=True), 1e-6)
        second = (centres - means.mean(0)) @ (means[1] - means[0]) > 0
    if members.sum(1).min() < _LEAST_PATCH_SHARE * total or np.linalg.norm(means[1] - means[0]) < APART:
        return None
    return means


@dataclass(frozen=True, eq=False)
class Poses:
    """The people as one camera's patches show them."""

    joints: np.ndarray  # (T, P, 21, 3) metres: the mean of each joint's patches
    seen: np.ndarray  # (T, P, 21) how many patches' worth of each joint is in view
    directions: np.ndarray  # (T, P, 2, 3) across and upward; shorter where the network is unsure

    @staticmethod
    def of(
        points: np.ndarray,
        directions: np.ndarray,
        shares: np.ndarray,
        people: np.ndarray,
        frame: np.ndarray,
        frames: int,
    ) -> "Poses":
        """Pool N patches: their points (N, 3), directions (N, 6), joints' shares (N, 21) and people's shares (N, P)."""
        inside = points * (1 + _BODY_RADIUS / np.linalg.norm(points, axis=1, keepdims=True))
        values = np.column_stack([inside, directions, np.ones(len(points), np.float32)])
        sums = joint_sums(values, shares, people, frame, frames)
        seen = sums[..., -1]
        whole = sums.sum(2)
        mean_directions = whole[..., 3:9] / (whole[..., -1:] + 3)
        return Poses(sums[..., :3] / (seen[..., None] + 1e-6), seen, mean_directions.reshape(frames, -1, 2, 3))

    def at(self, frames: np.ndarray, people: list[int] | slice = slice(None)) -> "Poses":
        """Keep those frames and people, in that order."""
        return Poses(*(values[frames][:, people] for values in (self.joints, self.seen, self.directions)))


def joint_sums(
    values: np.ndarray, shares: np.ndarray, people: np.ndarray, frame: np.ndarray, frames: int
) -> np.ndarray:
    """Add up the values (N, C) of patches, by the joints' and the people's shares in them: (T, P, 21, C)."""
    weights = (people[:, :, None] * shares[:, None]).reshape(len(values), people.shape[1] * shares.shape[1])
    starts = np.searchsorted(frame, np.arange(frames + 1))
    sums = np.stack([weights[a:b].T @ values[a:b] for a, b in pairwise(starts)])
    return sums.reshape(frames, people.shape[1], shares.shape[1], -1)


def match_cameras(source: Poses, other: Poses) -> Rigid:
    """Give the one motion from the source's space to the other camera's that fits their common frames best.

    Each way of pairing the two cameras' people is tried.
    """
    frames = np.arange(min(len(source.joints), len(other.joints)))
    count = min(source.joints.shape[1], other.joints.shape[1])
    fits = [
        _fit(source.at(frames, list(ours)), other.at(frames, list(theirs)))
        for ours in permutations(range(source.joints.shape[1]), count)
        for theirs in combinations(range(other.joints.shape[1]), count)
    ]
    return min(fits, key=lambda fit: fit[1])[0]


def _fit(source: Poses, other: Poses) -> tuple[Rigid, float]:
    """Give the motion that takes one camera's joints and directions nearest to the other's, and how far off it is."""
    weights = np.minimum(np.minimum(source.seen, other.seen), 3).reshape(-1, 1)
    weights = weights / max(weights.sum(), 1e-6)
    middles = []
    sticks = []
    for poses in (source, other):
        joints = poses.joints.reshape(-1, 3)
        directions = poses.directions.reshape(-1, 3)
        middles.append((weights * joints).sum(0))
        centred = (joints - middles[-1]) * np.sqrt(weights)
        sticks.append(np.concatenate([centred, directions * _DIRECTION_LENGTH * np.sqrt(2 / len(directions))]))
    rotation = nearest_rotation(sticks[1].T @ sticks[0])
    # Two people who face each other look much the same from the far side, where no camera of a take stands.
    behind = max(-rotation[2, 2], 0)
    cost = float(np.square(sticks[0] @ rotation.T - sticks[1]).sum() * (1 + behind))
    return Rigid(rotation, middles[0] - rotation.T @ middles[1]), cost
