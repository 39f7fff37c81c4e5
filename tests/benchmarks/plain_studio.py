"""The studio's hot loops in whole-array NumPy: the baseline of `studio.py`."""

import numpy as np

from viewshift.geometry.cameras import Intrinsics
from viewshift.geometry.rotations import unit
from viewshift.studio.mannequin import Mannequin
from viewshift.studio.render import NEAR, Surface

_EDGE = 0.05  # metres between neighbouring pixels that lie on different surfaces


def as_sensed(surface: Surface, wears: np.ndarray, floor: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Depth (T, H, W) with creased clothes, a floor (H, W) that breaks up far off, noise, and ragged edges."""
    part = surface.capsule % len(wears)
    height, waves, slant, phase = rng.uniform([0, 4, -40, 0], [0.008, 16, 40, 7], (len(wears), 4))[part].T
    creases = height * np.sin(waves * surface.along + slant * surface.offset[:, 0] + phase)
    # Skin, shirt, trousers, shoes and floor. What is dark or seen at a slant returns little light, and is the noisiest.
    noise = np.exp(rng.uniform(np.log(0.0015), np.log([0.005, 0.012, 0.035, 0.035, 0.035]))).astype(np.float32)
    depth, spread = surface.image((surface.z + creases).astype(np.float32)), surface.image(noise[wears[part]])

    bare = (depth == 0) & (floor > 0) & (rng.random() < 0.7)
    bare[bare] = (
        rng.random(bare.sum()) < np.broadcast_to((floor.max() - floor) / rng.uniform(0.02, 0.7), bare.shape)[bare]
    )
    depth, spread = np.where(bare, floor, depth), np.where(bare, noise[-1], spread)

    flat, some = depth.ravel(), np.flatnonzero(depth)
    sensed = flat.copy()
    sensed[some] += spread.ravel()[some] * rng.standard_normal(len(some), np.float32)
    # At an edge a pixel may see either surface, or a mixture that the sensor drops.
    beside = np.clip(some + rng.choice([-1, 1, -surface.shape[2], surface.shape[2]], len(some)), 0, len(flat) - 1)
    edge = np.abs(flat[beside] - flat[some]) > _EDGE
    edge &= beside // depth[0].size == some // depth[0].size  # the last row's neighbour is in the next frame
    here, there = some[edge], beside[edge]
    luck, flicker = rng.random(len(here)), rng.uniform(0.03, 0.3)
    sensed[there[luck < flicker]] = sensed[here[luck < flicker]]
    sensed[here[luck > 1 - flicker]] = 0
    return sensed.reshape(depth.shape)


def patch_means(surface, values: np.ndarray, cells: int) -> np.ndarray:
    """(N, 3) -> (T, cells, cells, 3), the background counted as zero."""
    frames, height, width = surface.shape
    frame, row, column = np.unravel_index(surface.pixel, surface.shape)
    cell = (frame * cells + row * cells // height) * cells + column * cells // width
    sums = np.stack([np.bincount(cell, part, frames * cells**2) for part in values.T], -1)
    return (sums.reshape(frames, cells, cells, 3) * cells**2 / (height * width)).astype(np.float32)


def cast(mannequin: Mannequin, intrinsics: Intrinsics) -> Surface:
    """What the lens sees of a mannequin given in its own space."""
    ends, radii, visible = mannequin.capsules()
    per_frame = len(radii)
    ends, radii = ends.reshape(-1, 2, 3), np.tile(radii, len(mannequin))
    shape = len(mannequin), intrinsics.height, intrinsics.width

    # One ray for each pixel of each capsule's bounding box.
    centres = intrinsics.project(ends)
    slant = np.sqrt(1 + np.square((centres - [intrinsics.cx, intrinsics.cy]) / intrinsics.focal))
    reach = (intrinsics.focal * radii[:, None] / np.maximum(ends[..., 2] - radii[:, None], NEAR / 2))[..., None] * slant
    limit = [intrinsics.width, intrinsics.height]
    low = np.clip(np.ceil((centres - reach).min(1)), 0, limit).astype(np.int32)
    size = np.clip(np.floor((centres + reach).max(1)) + 1, 0, limit).astype(np.int32) - low
    counts = size.prod(1) * (visible.ravel() & (ends[..., 2].min(1) > NEAR))

    def each(values: np.ndarray) -> np.ndarray:
        return values.repeat(counts)

    row, column = np.divmod(np.arange(counts.sum(), dtype=np.int32) - each(counts.cumsum() - counts), each(size[:, 0]))
    row, column = row + each(low[:, 1]), column + each(low[:, 0])
    x = (column.astype(np.float32) - intrinsics.cx) / intrinsics.focal
    y = (intrinsics.cy - row.astype(np.float32)) / intrinsics.focal

    # The ray is o + t (x, y, 1), with o measured from the capsule's first end and level with it: small numbers.
    start, axis = ends[:, 0], ends[:, 1] - ends[:, 0]
    depth, length = each(start[:, 2]), each(np.square(axis).sum(1) + 1e-10)
    ox, oy = x * depth - each(start[:, 0]), y * depth - each(start[:, 1])
    ax, ay, az = (each(part) for part in axis.T)
    ray2, radius2 = x * x + y * y + 1, each(radii**2)
    axis_ray, axis_o = ax * x + ay * y + az, ax * ox + ay * oy
    a = np.maximum(length * ray2 - axis_ray**2, 1e-12)
    b = length * (x * ox + y * oy) - axis_o * axis_ray
    c = length * (ox * ox + oy * oy - radius2) - axis_o**2
    # Where it meets the endless cylinder picks the one sphere of the capsule that it can meet first.
    along = np.clip((axis_o - (b + np.sqrt(np.maximum(b * b - a * c, 0))) / a * axis_ray) / length, 0, 1)
    ox, oy, oz = ox - along * ax, oy - along * ay, -along * az
    b = x * ox + y * oy + oz
    root = b * b - ray2 * (ox * ox + oy * oy + oz * oz - radius2)

    hit = np.flatnonzero(root > 0)
    t = -(b[hit] + np.sqrt(root[hit])) / ray2[hit]
    z, capsule = depth[hit] + t, each(np.arange(len(radii)))[hit]
    pixel = (capsule // per_frame * intrinsics.height + row[hit]) * intrinsics.width + column[hit]
    # The nearest hit of each pixel: positive floats order as their bits do, and the low half says which hit it was.
    nearest = np.full(int(np.prod(shape)), np.iinfo(np.int64).max)
    keys = z.view(np.int32).astype(np.int64) << 32 | np.arange(len(hit))
    np.minimum.at(nearest, pixel, keys)
    won = np.flatnonzero(nearest[pixel] == keys)
    hit, t = hit[won], t[won]
    offset = np.stack([ox[hit] + t * x[hit], oy[hit] + t * y[hit], oz[hit] + t], -1)
    return Surface(shape, pixel[won], capsule[won], along[hit], offset, z[won])


def motion(surface: Surface, now: Mannequin, later: Mannequin) -> np.ndarray:
    """(N, 3) metres right, down and away that each point moves. A capsule swings, and does not roll."""
    before, (after, _, stays) = now.capsules()[0].reshape(-1, 2, 3), later.capsules()
    after = after.reshape(-1, 2, 3)
    old, new = unit(before[:, 1] - before[:, 0]), unit(after[:, 1] - after[:, 0])
    hinge = np.cross(old, new)[surface.capsule]
    cosine = np.maximum((old * new).sum(-1, keepdims=True), -0.99)[surface.capsule]
    swing = np.cross(hinge, surface.offset)
    shift = (after - before)[surface.capsule]
    moved = shift[:, 0] + surface.along[:, None] * (shift[:, 1] - shift[:, 0])
    moved += swing + np.cross(hinge, swing) / (1 + cosine)
    return moved * stays.ravel()[surface.capsule, None] * np.array([1, -1, 1], np.float32)
