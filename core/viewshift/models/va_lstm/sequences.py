"""Skeletons as a VA-LSTM takes them, the same for training and for inference."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewshift.clip import Skeleton
from viewshift.geometry import schemes
from viewshift.geometry.layouts import convert, layout_named
from viewshift.models.va_lstm.spec import VaSpec


@dataclass(frozen=True, eq=False)
class SkeletonBatch:
    """Several skeleton sequences, padded to one length."""

    joints: np.ndarray  # (B, T, P, J, 3) metres, zero where absent and after a clip's end
    present: np.ndarray  # (B, T, P)

    @staticmethod
    def of(sequences: Sequence[np.ndarray], frames: int = 0) -> "SkeletonBatch":
        """Join sequences (T, P, J, 3), padded to the longest or to `frames`."""
        joints = np.zeros((len(sequences), max(frames, *map(len, sequences)), *sequences[0].shape[1:]), np.float32)
        present = np.zeros(joints.shape[:3], bool)
        for row, one in enumerate(sequences):
            joints[row, : len(one)] = one
            present[row, : len(one)] = one[:, :, :2].any((2, 3))
        return SkeletonBatch(joints, present)

    def moved_to(self, joints: np.ndarray) -> "SkeletonBatch":
        return SkeletonBatch(joints.astype(np.float32, copy=False) * self.present[..., None, None], self.present)

    def centred(self, spec: VaSpec) -> "SkeletonBatch":
        origin = schemes.origin(spec.scheme, self.joints, layout_named(spec.layout))
        return self.moved_to(self.joints - origin[:, None, None, None])

    def prepared(self, spec: VaSpec) -> "SkeletonBatch":
        """Give the batch as the network takes it: centred and, for a fixed scheme, transformed."""
        batch = self.centred(spec)
        if spec.fixed_scheme in ("", "raw", "s-trans"):
            return batch
        rotation, translation = schemes.fixed_transform(spec.scheme, batch.joints, layout_named(spec.layout))
        return batch.moved_to((batch.joints - translation[:, :, None, None]) @ rotation.swapaxes(-1, -2)[:, :, None])


def sequence(skeleton: Skeleton, spec: VaSpec) -> np.ndarray:
    """Give joints (T, P, J, 3) in the model's layout, for the frames with the main actor. Absent people are zeros."""
    joints = convert(skeleton.joints[skeleton.present[:, 0], : spec.people], skeleton.layout, layout_named(spec.layout))
    return np.pad(joints, ((0, 0), (0, spec.people - joints.shape[1]), (0, 0), (0, 0)))


def at_times(joints: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Interpolate joints (T, P, J, 3) at times between frames. A person must be in both frames to be blended."""
    before = times.astype(int)
    a = joints[before]
    b = joints[np.minimum(before + 1, len(joints) - 1)]
    share = (times - before).astype(np.float32)[:, None, None, None]
    if joints.shape[1] > 1:
        share = share * (a[:, :, :2].any((2, 3), keepdims=True) & b[:, :, :2].any((2, 3), keepdims=True))
    return a + share * (b - a)


def mirrored(joints: np.ndarray, spec: VaSpec) -> np.ndarray:
    """Reflect joints (..., J, 3) from left to right, so that each side takes the other's part."""
    return joints[..., layout_named(spec.layout).mirror, :] * np.array([-1, 1, 1], np.float32)


def swapped(joints: np.ndarray) -> np.ndarray:
    """Put the other person first, if they are there throughout. Person 0 must be in every frame."""
    return joints[:, ::-1] if joints[:, -1].any((1, 2)).all() else joints


def _samplings(joints: np.ndarray, spec: VaSpec) -> list[np.ndarray]:
    """Take the frames that the scores come from, in `spec.samplings` ways that each begin a little later."""
    count = spec.samplings
    last = len(joints) - 1
    if not spec.frames:
        return [joints[min(index * spec.stride // count, last) :: spec.stride] for index in range(count)]
    if count == 1:
        return [at_times(joints, np.linspace(0, last, spec.frames))]
    # Together they cover the clip evenly, from its first frame to its last.
    times = np.linspace(0, last, spec.frames * count)
    return [at_times(joints, times[index::count]) for index in range(count)]


def scored_versions(joints: np.ndarray, spec: VaSpec) -> list[np.ndarray]:
    """List the versions of a sequence whose scores are averaged, as the model's card has it."""
    versions = _samplings(joints, spec)
    if spec.mirror:
        versions += [mirrored(version, spec) for version in versions]
    if spec.swap:
        versions += [swapped(version) for version in versions]
    return versions
