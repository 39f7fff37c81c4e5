"""The solver's two hot steps for a CPU core. They hold no interpreter lock, so a window goes on drawing meanwhile.

Every inner loop writes few arrays and counts up from 0 without a branch: that is what lets it use vector registers.
"""

from collections.abc import Iterable

import numpy as np

from viewshift.compiled import compiled

_ZERO, _HALF, _ONE, _FAR = map(np.float32, (0, 0.5, 1, 1e30))  # Python's floats would bring double precision
_LANES = 16  # floats in a cache line: rows that start on one are read faster
_RUN = 512  # pixels handled at a time, at least
_FIELDS = 31  # see `_step`
_CACHED_PIXELS = 4096  # whose fields stay in a core's own cache


def minimise(state: np.ndarray, terms: Iterable[np.ndarray], iterations: int) -> None:
    """As `torch_steps.minimise`."""
    _, count, height, width = state.shape
    # Each image is one long row between two margins of zeros, so a neighbour is 1 or `stride` elements away.
    stride = -(-width // _LANES) * _LANES
    size = count * _FIELDS * (height + 2) * stride
    memory = np.zeros(size + _LANES, np.float32)
    fields = memory[-memory.ctypes.data // 4 % _LANES :][:size].reshape(count, _FIELDS, height + 2, stride)
    inside = fields[..., 1:-1, :width].swapaxes(0, 1)
    inside[:10], inside[10:13] = state, state[:3]
    inside[13, ..., :-1] = 0.5  # the dual step along x; the last column's next element belongs to another row
    for field, term in zip(inside[14:], terms, strict=True):
        field[:] = term
    for pair in fields:
        _iterate(pair.reshape(_FIELDS, -1), stride, iterations)
    state[:] = inside[:10]


@compiled
def _iterate(fields: np.ndarray, width: int, iterations: int) -> None:
    """A run of pixels needs the last iteration of only the next run, so several iterations cross the image together."""
    end, run = fields.shape[1] - width, max(width, _RUN)
    runs, together = (end - width + run - 1) // run, max(1, _CACHED_PIXELS // run)
    for done in range(0, iterations, together):
        count = min(together, iterations - done)
        for front in range(runs + count - 1):
            for index in range(min(front, runs - 1), max(front - count, -1), -1):
                start = width + index * run
                _step(fields, np.uint64(start), np.uint64(min(run, end - start)), np.uint64(width))


@compiled
def _step(f: np.ndarray, start: np.uint64, count: np.uint64, width: np.uint64) -> None:
    """Rows of `f`: the state's 10, the flow ahead (10-12), the dual step (13), and the terms in their order (14-30)."""
    one = np.uint64(1)  # unsigned indices need no check for counting from the end
    for n in range(count):
        i = start + np.uint64(n)
        residual = f[14, i] + f[15, i] * f[10, i] + f[16, i] * f[11, i] + f[17, i] * f[12, i]
        f[3, i] = min(max(f[3, i] + residual, -_ONE), _ONE)
    last_row = np.uint64(f.shape[1]) - width - width
    for part in range(3):
        flow, dual_x, dual_y, ahead = f[part], f[4 + part], f[7 + part], f[10 + part]
        for n in range(count):
            i = start + np.uint64(n)
            x = dual_x[i] + f[13, i] * (ahead[i + one] - ahead[i])
            y = dual_y[i] + (_HALF if i < last_row else _ZERO) * (ahead[i + width] - ahead[i])
            shrink = _ONE / np.sqrt(max(x * x + y * y, _ONE))
            dual_x[i], dual_y[i] = x * shrink, y * shrink
        for n in range(count):
            i = start + np.uint64(n)
            along_x = f[18, i] * dual_x[i] - f[18, i - one] * dual_x[i - one]
            along_y = f[19, i] * dual_y[i] - f[19, i - width] * dual_y[i - width]
            ahead[i] = flow[i] + f[20 + part, i] * (along_x + along_y) + f[23 + part, i] * f[3, i]
    for n in range(count):
        i = start + np.uint64(n)
        shrink = min(max(f[26, i] + f[27, i] * f[10, i] + f[28, i] * f[11, i], -_ONE), _ONE)
        f[10, i] += f[29, i] * shrink
        f[11, i] += f[30, i] * shrink
    for part in range(3):
        flow, ahead = f[part], f[10 + part]
        for n in range(count):
            i = start + np.uint64(n)
            flow[i], ahead[i] = ahead[i], ahead[i] + ahead[i] - flow[i]


def median(flow: np.ndarray, depth: np.ndarray, doubt: np.ndarray) -> np.ndarray:
    """As `torch_steps.median`."""
    medians = np.empty_like(flow)
    for pair in range(len(depth)):  # each alone, so that its rounding does not depend on its place in the batch
        out = np.empty((3, depth[pair].size), np.float32)
        own = np.ascontiguousarray(flow[:, pair]).reshape(3, -1)
        _medians(own, depth[pair].ravel(), doubt[pair].ravel(), depth.shape[-1], out)
        medians[:, pair] = out.reshape(3, *depth.shape[1:])
    return medians[..., 1:-1, 1:-1]


@compiled
def _medians(flow: np.ndarray, depth: np.ndarray, doubt: np.ndarray, width: int, medians: np.ndarray) -> None:
    """Over an image as one row. What comes out on the borders is not used."""
    values, weights = np.empty((9, _RUN), np.float32), np.empty((9, _RUN), np.float32)
    scratch, end = np.empty((14, _RUN), np.float32), len(depth) - width - 1
    for start in range(width + 1, end, _RUN):
        count, centre = min(_RUN, end - start), depth[start:]
        for j in range(9):
            at = start + (j // 3 - 1) * width + j % 3 - 1
            near, own = depth[at:], doubt[at:]
            for n in range(count):
                step = near[n] - centre[n]
                weights[j, n] = _ONE / (np.float32(5) * step * step + own[n])
        for part in range(3):
            for j in range(9):
                near = flow[part, start + (j // 3 - 1) * width + j % 3 - 1 :]
                for n in range(count):
                    values[j, n] = near[n]
            _median(values, weights, scratch, medians[part, start : start + count])


@compiled
def _median(values: np.ndarray, weights: np.ndarray, scratch: np.ndarray, out: np.ndarray) -> None:
    half, below, above, weight_below, weight_above = scratch[9], scratch[10], scratch[11], scratch[12], scratch[13]
    count = len(out)
    for n in range(count):
        half[n], below[n], above[n], weight_below[n], weight_above[n] = _ZERO, -_FAR, _FAR, _ZERO, _FAR
    for j in range(9):
        own, running = values[j], scratch[j]
        for n in range(count):
            total = _ZERO
            for i in range(9):
                total += weights[i, n] * np.float32((values[i, n] < own[n]) | ((values[i, n] == own[n]) & (i <= j)))
            running[n] = total
        for n in range(count):
            half[n] = max(half[n], _HALF * running[n])
    for j in range(9):
        own, running = values[j], scratch[j]
        for n in range(count):
            hide = _FAR * np.float32(running[n] >= half[n])
            below[n], weight_below[n] = max(below[n], own[n] - hide), max(weight_below[n], running[n] - hide)
        for n in range(count):
            hide = _FAR * np.float32(running[n] < half[n])
            above[n], weight_above[n] = min(above[n], own[n] + hide), min(weight_above[n], running[n] + hide)
    for n in range(count):
        share = (half[n] - weight_below[n]) / (weight_above[n] - weight_below[n])
        out[n] = below[n] + (above[n] - below[n]) * share if weight_below[n] > _ZERO else above[n]
