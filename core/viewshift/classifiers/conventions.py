"""Skeletons as each family of classifiers takes them. T frames, P people, J joints; an absent person is all zeros."""

import numpy as np

from viewshift.classifiers.card import ClassifierCard
from viewshift.clip import Skeleton
from viewshift.geometry.layouts import Layout, convert, layout_named


def network_inputs(skeleton: Skeleton, card: ClassifierCard) -> tuple[np.ndarray, ...]:
    """Prepare a skeleton of any layout as the card says. Each array is (card.frames, card.people, J, 3) float32."""
    layout = layout_named(card.layout)
    joints = convert(skeleton.joints[:, : card.people], skeleton.layout, layout)
    joints = joints * skeleton.present[:, : card.people, None, None]
    joints = np.pad(joints, ((0, 0), (0, card.people - joints.shape[1]), (0, 0), (0, 0)))
    return tuple(array.astype(np.float32, copy=False) for array in _hpgnet(joints, layout, card.frames))


def _hpgnet(joints: np.ndarray, layout: Layout, frames: int) -> tuple[np.ndarray, np.ndarray]:
    """Give each body about its own shoulders and facing one way; and the motion, as the camera saw it."""
    motion = np.diff(joints, axis=0, append=np.zeros_like(joints[:1]))  # the last step leads into the padding
    places = _shrunk(joints - joints[:, :, [layout.joints.index("spine shoulder")]], frames)
    left, right = layout.shoulders
    across = places[:, :, right] - places[:, :, left]
    cosine = across[..., 0] / (np.hypot(across[..., 0], across[..., 2]) + 1e-4)
    # The authors choose the direction of the turn once for each person, from the whole clip.
    sine = np.sqrt(np.maximum(1 - cosine**2, 0)) * np.where(across[..., 2].sum(0) >= 0, -1, 1)
    cosine = cosine[..., None]
    sine = sine[..., None]
    x, y, z = np.moveaxis(places, -1, 0)
    turned = np.stack([cosine * x - sine * z, y, sine * x + cosine * z], -1)
    return _padded(turned, frames), _padded(_shrunk(motion, frames), frames)


def _padded(joints: np.ndarray, frames: int) -> np.ndarray:
    """Add empty frames up to that length."""
    return np.pad(joints, ((0, frames - len(joints)), (0, 0), (0, 0), (0, 0)))


def _shrunk(joints: np.ndarray, frames: int) -> np.ndarray:
    """Resize a clip that is longer than that."""
    return _resized(joints, frames) if len(joints) > frames else joints


def _resized(joints: np.ndarray, frames: int) -> np.ndarray:
    """Interpolate to that length as a picture is resized: a frame stands for the middle of its span of time."""
    times = ((np.arange(frames) + 0.5) * len(joints) / frames - 0.5).clip(0, len(joints) - 1)
    before = times.astype(int)
    after = np.minimum(before + 1, len(joints) - 1)
    share = (times - before)[:, None, None, None]
    return joints[before] * (1 - share) + joints[after] * share
