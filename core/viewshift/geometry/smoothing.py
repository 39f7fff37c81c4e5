"""Smooth curves in time, along the first axis. SciPy has these, but importing it would double the time to launch."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def windows(values: np.ndarray, radius: int) -> np.ndarray:
    """Give each frame of (T, ...) among its neighbours, as (T, ..., 2 radius + 1). The ends are repeated."""
    padded = values[np.arange(-radius, len(values) + radius).clip(0, len(values) - 1)]
    return sliding_window_view(padded, 2 * radius + 1, axis=0)


def blurred(values: np.ndarray, sigma: float, radius: int | None = None) -> np.ndarray:
    """Blur in time by a Gaussian of `sigma` frames, cut off at `radius` or four sigma. The ends are repeated."""
    radius = int(4 * sigma + 0.5) if radius is None else radius
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / sigma) ** 2)
    return (windows(values, radius) @ (weights / weights.sum())).astype(values.dtype)


def monotone_cubic(times: np.ndarray, keys: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Sample Fritsch and Butland's curve through keys (K, n) at rising times (K,). It is at rest at both ends."""
    spans = np.diff(times)[:, None]
    chords = np.diff(keys, axis=0) / spans
    before = chords[:-1]
    after = chords[1:]
    first = 2 * spans[1:] + spans[:-1]
    second = spans[1:] + 2 * spans[:-1]
    slopes = np.zeros(keys.shape)  # a weighted harmonic mean of the chords, and zero at a turning point
    np.divide(
        (first + second) * before * after, first * after + second * before, slopes[1:-1], where=before * after > 0
    )
    i = (times.searchsorted(at, "right") - 1).clip(0, len(spans) - 1)
    t = (at - times[i])[:, None] / spans[i]
    bend = (1 - t) * (slopes[i] - chords[i]) - t * (slopes[i + 1] - chords[i])
    return keys[i] + t * spans[i] * (chords[i] + (1 - t) * bend)
