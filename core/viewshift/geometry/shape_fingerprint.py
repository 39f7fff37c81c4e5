"""Recognising one recording of a body however it has been centred or turned.

Distances between a body's joints do not change under either. Their means over the frames are rounded to a grid and
hashed. Rounding errors can tip a mean into the next cell, so a search also tries the cells that a mean is close to.
"""

import hashlib
from itertools import product

import numpy as np

from viewshift.geometry.layout_record import Layout

_CELL = 2e-4  # metres
_TOLERANCE = 1e-5  # metres: above float32's error, far below a sensor's jitter
_PARTS = ("elbow", "hand", "knee", "foot")


def shape_hash(body: np.ndarray, layout: Layout) -> str:
    """The hash to store for a body (T, J, 3) in metres. Stored cards hold it, so it must never change."""
    return _hash(len(body), np.floor(_mean_distances(body, layout) / _CELL))


def nearby_shape_hashes(body: np.ndarray, layout: Layout) -> set[str]:
    """Every hash that `shape_hash` may have given for a centred or turned copy of this body."""
    distances = _mean_distances(body, layout)
    lowest = np.floor((distances - _TOLERANCE) / _CELL)
    highest = np.floor((distances + _TOLERANCE) / _CELL)
    choices = [{low, high} for low, high in zip(lowest, highest, strict=True)]
    return {_hash(len(body), np.array(cells)) for cells in product(*choices)}


def _mean_distances(body: np.ndarray, layout: Layout) -> np.ndarray:
    """(12,) metres: from the head to each elbow, hand, knee and foot, and between the two of each."""
    sides = body[:, [layout.pair(part) for part in _PARTS]].astype(float)  # (T, 4, 2, 3)
    head = body[:, layout.head, None, None]
    spans = np.concatenate([sides - head, sides[:, :, :1] - sides[:, :, 1:]], 2)
    return np.linalg.norm(spans, axis=-1).mean(0).ravel()


def _hash(frames: int, cells: np.ndarray) -> str:
    return hashlib.blake2b(np.append(cells, frames).astype("<i8").tobytes(), digest_size=7).hexdigest()
