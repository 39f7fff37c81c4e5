"""Random changes to skeleton sequences that leave the action what it was."""

from functools import cache

import numpy as np

from viewshift.geometry.layout_record import Layout
from viewshift.geometry.layouts import layout_named
from viewshift.geometry.rotations import from_angles
from viewshift.models.va_lstm.sequences import SkeletonBatch, at_times, mirrored, swapped
from viewshift.models.va_lstm.settings import VaSettings
from viewshift.models.va_lstm.spec import VaSpec


def temporal_crop(joints: np.ndarray, spec: VaSpec, settings: VaSettings, rng: np.random.Generator) -> np.ndarray:
    """Crop a sequence (T, P, J, 3) in time, sample it at an uneven speed, and perhaps mirror it or swap its people."""
    cut, start, bend, mirror, swap = rng.random(5)
    last = len(joints) - 1
    length = last * (1 - settings.crop * cut)
    if spec.frames:
        even = np.linspace(0, 1, spec.frames)
        uneven = even + settings.warp * (2 * bend - 1) * even * (1 - even)
        joints = at_times(joints, start * (last - length) + length * uneven)
    else:
        first = round(start * (last - length))
        joints = joints[first : first + round(length) + 1 : spec.stride]
    if spec.mirror and mirror < 0.5:
        joints = mirrored(joints, spec)
    return swapped(joints) if spec.swap and swap < 0.5 else joints


def resized(batch: SkeletonBatch, spec: VaSpec, settings: VaSettings, rng: np.random.Generator) -> SkeletonBatch:
    """Put a batch's motions on bodies of random sizes and proportions."""
    if not (settings.scale or settings.limbs):
        return batch
    layout = layout_named(spec.layout)
    to_bones, to_joints = _bone_basis(layout)
    clips, _, people, joints, _ = batch.joints.shape
    stretch = rng.uniform(-settings.limbs, settings.limbs, (clips, 1, people, joints))
    stretch = 1 + stretch[..., np.minimum(np.arange(joints), layout.mirror)]
    stretch[..., np.count_nonzero(to_bones, axis=1) == 1] = 1  # a joint without a parent has no bone to stretch
    stretch *= rng.uniform(1 - settings.scale, 1 + settings.scale, (clips, 1, 1, 1))
    return batch.moved_to(((to_joints * stretch[..., None, :]) @ to_bones).astype(np.float32) @ batch.joints)


def random_turns(count: int, settings: VaSettings, rng: np.random.Generator) -> np.ndarray:
    """Draw (count, 3, 3) rotations, each of which shows a clip from another direction."""
    limits = np.radians([settings.tilt, settings.yaw, settings.tilt])
    return from_angles(rng.uniform(-limits, limits, (count, 3))).astype(np.float32)


def turned(batch: SkeletonBatch, rotation: np.ndarray, spec: VaSpec) -> SkeletonBatch:
    """Turn each clip by its rotation about its first body centre, which stays where it was."""
    layout = layout_named(spec.layout)
    pivot = layout.midpoint(batch.joints[:, 0, 0], layout.centre)[:, None]
    points = batch.joints.reshape(len(rotation), -1, 3)
    return batch.moved_to(((points - pivot) @ rotation.swapaxes(1, 2) + pivot).reshape(batch.joints.shape))


def sensor_error(batch: SkeletonBatch, settings: VaSettings, rng: np.random.Generator) -> np.ndarray:
    """Draw (B, T, P, J, 3) metres of error: jitter in every frame, and a misplacement of each joint that lasts."""
    shape = batch.joints.shape
    error = np.zeros(shape, np.float32)
    if settings.noise:
        error += settings.noise * rng.standard_normal(shape, np.float32)
    if settings.offset:
        error += settings.offset * rng.standard_normal((shape[0], 1, *shape[2:]), np.float32)
    return error


@cache
def _bone_basis(layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    """Give the matrices from joints to the root and each joint's bone, and back."""
    to_bones = np.eye(len(layout.joints))
    parents = {child: parent for parent, child in reversed(layout.bones)}  # each joint's first bone
    for child, parent in parents.items():
        to_bones[child, parent] = -1
    return to_bones, np.linalg.inv(to_bones)
