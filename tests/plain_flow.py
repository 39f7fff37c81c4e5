"""The primal-dual method a second time: slowly, in double precision, and sharing nothing with the solver."""

import math
from itertools import accumulate, product

import numpy as np

TAPS = [(i - 2, j - 2, a * b / 256) for (i, a), (j, b) in product(enumerate((1, 4, 6, 4, 1)), repeat=2)]


def each(shape, value):
    return np.array([[value(y, x) for x in range(shape[1])] for y in range(shape[0])], float)


def window(shape, y, x):
    return [(y + i, x + j, g) for i, j, g in TAPS if 0 <= y + i < shape[0] and 0 <= x + j < shape[1]]


def halve(grey, depth):
    def mean(image, taps):
        total = sum(g for _, _, g in taps)
        return sum(g * image[y, x] for y, x, g in taps) / total if total else 0

    def on_surface(y, x):
        taps = [tap for tap in window(depth.shape, y, x) if depth[tap[:2]] > 0]
        return [(i, j, g * max(0, 0.1 - abs(depth[i, j] - depth[y, x]))) for i, j, g in taps]

    shape = grey[::2, ::2].shape
    return (
        each(shape, lambda y, x: mean(grey, window(grey.shape, 2 * y, 2 * x))),
        each(shape, lambda y, x: mean(depth, on_surface(2 * y, 2 * x))),
    )


def enlarge(fields, shape):
    def value(y, x):
        taps = window(shape, y, x)
        on_samples = sum(4 * g * fields[:, i // 2, j // 2] for i, j, g in taps if i % 2 == j % 2 == 0)
        return on_samples / sum(g for _, _, g in taps)

    return np.moveaxis(each(shape, value), -1, 0)


def right_links(depth, focal, centre):
    def value(y, x):
        if x == depth.shape[1] - 1:
            return 1
        across = ((x + 1 - centre) * depth[y, x + 1] - (x - centre) * depth[y, x]) / focal
        length = math.hypot(across, depth[y, x + 1] - depth[y, x])
        return 2 / length if length else 1

    return each(depth.shape, value)


def links(depth, focal, cx, cy):
    return right_links(depth, focal, cx), right_links(depth.T, focal, cy).T


def right_slope(f, a, is_depth):
    def value(y, x):
        if x in (0, f.shape[1] - 1):
            return f[y, min(x + 1, f.shape[1] - 1)] - f[y, max(x - 1, 0)]
        if is_depth and not f[y, x]:
            return 0
        return (a[y, x] * (f[y, x + 1] - f[y, x]) + a[y, x - 1] * (f[y, x] - f[y, x - 1])) / (a[y, x] + a[y, x - 1])

    return each(f.shape, value)


def warp(f, u, v, is_depth=False):
    def value(y, x):
        x, y = min(max(x + u[y, x], 0), f.shape[1] - 1), min(max(y + v[y, x], 0), f.shape[0] - 1)
        a, b, c, d = (f[i, j] for i in (math.floor(y), math.ceil(y)) for j in (math.floor(x), math.ceil(x)))
        if is_depth and not (a and b and c and d):
            return f[int(y + 0.5), int(x + 0.5)]
        return (a * (1 - x % 1) + b * (x % 1)) * (1 - y % 1) + (c * (1 - x % 1) + d * (x % 1)) * (y % 1)

    return each(f.shape, value)


def median(f, depth, zt):
    def value(y, x):
        if not depth[y, x]:
            return f[y, x]
        near = [(i, j) for i, j, _ in window(f.shape, y, x) if max(abs(i - y), abs(j - x)) <= 1]
        near.sort(key=lambda n: f[n])
        sums = list(accumulate(1 / (1 + 5 * (depth[y, x] - depth[n]) ** 2 + 10 * zt[n] ** 2) for n in near))
        half = sums[-1] / 2
        k = next(k for k, total in enumerate(sums) if total >= half)
        if k == 0:
            return f[near[0]]
        return f[near[k - 1]] + (f[near[k]] - f[near[k - 1]]) * (half - sums[k - 1]) / (sums[k] - sums[k - 1])

    return each(f.shape, value)


def level(i1, z1, i2, z2, intrinsics, state, iterations):
    u0, v0, w0, q = state[:4]
    p = state[4:].reshape(3, 2, *z1.shape).copy()
    a, b = links(z2, *intrinsics)
    ix, iy = warp(right_slope(i2, a, False), u0, v0), warp(right_slope(i2.T, b.T, False).T, u0, v0)
    zx, zy = warp(right_slope(z2, a, True), u0, v0), warp(right_slope(z2.T, b.T, True).T, u0, v0)
    it, z = warp(i2, u0, v0) - i1, warp(z2, u0, v0, True)
    zt = np.where(z > 0, z - z1, 0)
    m = 75 / (1 + 1000 * (zx**2 + zy**2 + zt**2))
    a, b = links(z1, *intrinsics)
    s = a + b + np.pad(a, ((0, 0), (1, 0)))[:, :-1] + np.pad(b, ((1, 0), (0, 0)))[:-1]
    tu, tv, tw = 1 / (m * abs(zx) + 0.04 * s), 1 / (m * abs(zy) + 0.04 * s), 1 / (m + 0.35 * s)
    flow = ahead = np.array([u0, v0, w0])
    for _ in range(iterations):
        q = np.clip(q + (zt + zx * (ahead[0] - u0) + zy * (ahead[1] - v0) - ahead[2]) / (1 + abs(zx) + abs(zy)), -1, 1)
        p[:, 0, :, :-1] += 0.5 * np.diff(ahead, axis=2)
        p[:, 1, :-1] += 0.5 * np.diff(ahead, axis=1)
        p /= np.maximum(1, np.linalg.norm(p, axis=1, keepdims=True))
        div = np.diff((a * p[:, 0])[:, :, :-1], axis=2, prepend=0, append=0)
        div += np.diff((b * p[:, 1])[:, :-1], axis=1, prepend=0, append=0)
        u = flow[0] + tu * (0.04 * div[0] - m * zx * q)
        v = flow[1] + tv * (0.04 * div[1] - m * zy * q)
        w = flow[2] + tw * (0.35 * div[2] + m * q)
        shrink = np.clip((it + ix * (u - u0) + iy * (v - v0)) / (tu * ix**2 + tv * iy**2 + 1e-10), -1, 1)
        new = np.array([u - shrink * tu * ix, v - shrink * tv * iy, w])
        flow, ahead = new, 2 * new - flow
    clipped = np.clip(flow[0], u0 - 1, u0 + 1), np.clip(flow[1], v0 - 1, v0 + 1), flow[2] * (z1 > 0)
    return np.array([*(median(f, z1, zt) for f in clipped), q, *p.reshape(6, *z1.shape)])


def plain_flow(i1, z1, i2, z2, focal, centre, halvings=0):
    """(h, w, 3) metres from four (H, W) images."""
    levels = [([np.asarray(image, float) for image in (i1, z1, i2, z2)], (focal, *centre))]
    for _ in range(halvings + 4):
        images, (f, cx, cy) = levels[-1]
        intrinsics = f / 2, (cx + 0.5) / 2 - 0.5, (cy + 0.5) / 2 - 0.5
        levels.append(([*halve(*images[:2]), *halve(*images[2:])], intrinsics))
    state = None
    for iterations in (40, 55, 70, 85, 100):
        images, intrinsics = levels.pop()
        z = images[1]
        state = np.zeros((10, *z.shape)) if state is None else enlarge(state, z.shape)
        state[:2] *= 2
        state = level(*images, intrinsics, state, iterations)
    (u, v, w), (f, cx, cy), (y, x) = state[:3], intrinsics, np.indices(z.shape)
    return np.stack([(z * u + (x - cx) * w) / f, (z * v + (y - cy) * w) / f, w], -1) * (z > 0)[..., None]
