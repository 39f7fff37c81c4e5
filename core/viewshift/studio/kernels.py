"""The studio's loops over pixels, compiled. `render` and `masked_depth` say what they compute.

They fill arrays that the caller gives and use scalars alone, which keeps the first compilation short.
"""

import math

import numpy as np

from viewshift.compiled import compiled

_ZERO, _ONE, _TINY, _FAR = map(np.float32, (0, 1, 1e-12, 1e9))  # Python's floats would bring double precision
_EDGE = 0.05  # metres between neighbouring pixels that lie on different surfaces
_FRAME_STRIDE = 1237  # a prime, so that no two frames of a window get the same noise


@compiled
def cast_rays(
    ends: np.ndarray,
    radii: np.ndarray,
    boxes: np.ndarray,
    slopes_x: np.ndarray,
    slopes_y: np.ndarray,
    rays: np.ndarray,
    nearest: np.ndarray,
    pixel: np.ndarray,
    capsule: np.ndarray,
    hits: np.ndarray,
) -> int:
    """Find the nearest capsule along each pixel's ray, and return how many pixels see one.

    `ends` is (T, K, 2, 3), and `boxes` (T, K, 4) holds the left, top, right and bottom of the pixels to try. The ray of
    a pixel is (slopes_x[column], slopes_y[row], 1). `rays` (4, H * W) and `nearest` (H * W,), which is filled with -1,
    are scratch space. Each row of `hits` receives the depth, the place along the capsule's axis, and the three parts of
    the offset from there.
    """
    width = len(slopes_x)
    xs, ys, depths, alongs = rays[0], rays[1], rays[2], rays[3]
    count = 0
    for frame in range(boxes.shape[0]):
        first_hit = count
        for index in range(boxes.shape[1]):
            left, top = boxes[frame, index, 0], boxes[frame, index, 1]
            right, bottom = boxes[frame, index, 2], boxes[frame, index, 3]
            tried = 0
            for row in range(top, bottom):
                for column in range(left, right):
                    xs[tried] = slopes_x[column]
                    ys[tried] = slopes_y[row]
                    tried += 1

            start_x, start_y, start_z = ends[frame, index, 0, 0], ends[frame, index, 0, 1], ends[frame, index, 0, 2]
            axis_x = ends[frame, index, 1, 0] - start_x
            axis_y = ends[frame, index, 1, 1] - start_y
            axis_z = ends[frame, index, 1, 2] - start_z
            length2 = axis_x * axis_x + axis_y * axis_y + axis_z * axis_z + _TINY
            radius2 = radii[index] * radii[index]
            for ray in range(tried):  # without a branch, so that it uses vector registers
                # The ray is o + t (x, y, 1), with o measured from the capsule's first end and level with it.
                x, y = xs[ray], ys[ray]
                o_x = x * start_z - start_x
                o_y = y * start_z - start_y
                ray2 = x * x + y * y + _ONE
                axis_ray = axis_x * x + axis_y * y + axis_z
                axis_o = axis_x * o_x + axis_y * o_y
                a = max(length2 * ray2 - axis_ray * axis_ray, _TINY)
                b = length2 * (x * o_x + y * o_y) - axis_o * axis_ray
                c = length2 * (o_x * o_x + o_y * o_y - radius2) - axis_o * axis_o
                # Where it meets the endless cylinder picks the one sphere of the capsule that it can meet first.
                along = (axis_o - (b + math.sqrt(max(b * b - a * c, _ZERO))) / a * axis_ray) / length2
                along = min(max(along, _ZERO), _ONE)
                o_x -= along * axis_x
                o_y -= along * axis_y
                o_z = -along * axis_z
                b = x * o_x + y * o_y + o_z
                root = b * b - ray2 * (o_x * o_x + o_y * o_y + o_z * o_z - radius2)
                depth = start_z - (b + math.sqrt(max(root, _ZERO))) / ray2
                depths[ray] = depth if root > _ZERO else _FAR
                alongs[ray] = along

            ray = -1
            for row in range(top, bottom):
                for place in range(row * width + left, row * width + right):
                    ray += 1
                    z = depths[ray]
                    if z == _FAR:
                        continue
                    hit = nearest[place]
                    if hit < first_hit:  # the first capsule that this pixel sees in this frame
                        hit = count
                        count += 1
                        nearest[place] = hit
                        pixel[hit] = frame * len(nearest) + place
                    elif z >= hits[hit, 0]:
                        continue
                    capsule[hit] = frame * boxes.shape[1] + index
                    hits[hit, 0] = z
                    hits[hit, 1] = alongs[ray]
                    hits[hit, 2] = xs[ray] * z - start_x - alongs[ray] * axis_x
                    hits[hit, 3] = ys[ray] * z - start_y - alongs[ray] * axis_y
                    hits[hit, 4] = z - start_z - alongs[ray] * axis_z
    return count


@compiled
def move_points(maps: np.ndarray, capsule: np.ndarray, along: np.ndarray, offset: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` (N, 3) with each point's capsule's map (3, 5) applied to (1, along, offset)."""
    for point in range(len(out)):
        own = capsule[point]
        for axis in range(3):
            total = maps[own, axis, 0] + maps[own, axis, 1] * along[point]
            for part in range(3):
                total += maps[own, axis, 2 + part] * offset[point, part]
            out[point, axis] = total


@compiled
def add_to_patches(pixel: np.ndarray, values: np.ndarray, patch_of: np.ndarray, sums: np.ndarray) -> None:
    """Add each pixel's values (N, C) to `sums` (T, patches, C). `patch_of` (H * W,) is the patch of each pixel."""
    for point in range(len(pixel)):
        frame = pixel[point] // len(patch_of)
        patch = patch_of[pixel[point] - frame * len(patch_of)]
        for part in range(values.shape[1]):
            sums[frame, patch, part] += values[point, part]


@compiled
def sense(
    pixel: np.ndarray,
    z: np.ndarray,
    spread: np.ndarray,
    blotch_of: np.ndarray,
    noise: np.ndarray,
    step: float,
    out: np.ndarray,
) -> None:
    """Write the depths z (N,) of some pixels into the flattened frames `out`, with noise of `spread` (N,) metres.

    `blotch_of` (H * W,) numbers the squares of pixels that share a draw. `noise` holds normal draws, a power of two of
    them, which each frame uses from another place on. Depth z is rounded to steps of `step` z², unless that is 0.
    """
    frame = 0
    for point in range(len(pixel)):
        while pixel[point] >= (frame + 1) * len(blotch_of):  # the pixels come frame by frame
            frame += 1
        draw = (_FRAME_STRIDE * frame + blotch_of[pixel[point] - frame * len(blotch_of)]) & (len(noise) - 1)
        sensed = z[point] + spread[point] * noise[draw]
        if step > 0:
            sensed = 1 / (step * math.floor(1 / (sensed * step) + 0.5))
        out[pixel[point]] = sensed


@compiled
def fray_edges(
    pixel: np.ndarray, depth: np.ndarray, width: int, luck: np.ndarray, flicker: float, out: np.ndarray
) -> None:
    """At an edge a pixel may see either surface, or a mixture that the sensor drops: make that so in `out`.

    `depth` is the bodies' clean depth, and it and `out` are flattened frames. `luck` holds uniform draws, a power of
    two of them. A share `flicker` of the edge pixels spread to a neighbour, and as many are dropped.
    """
    for point in range(len(pixel)):
        draw = (2 * point) & (len(luck) - 1)
        chance = luck[draw + 1]
        if flicker <= chance <= 1 - flicker:
            continue
        here = pixel[point]
        distance = 1 if luck[draw] < 0.5 else width
        beside = here + distance if 0.25 <= luck[draw] < 0.75 else here - distance
        if 0 <= beside < len(depth) and abs(depth[beside] - depth[here]) > _EDGE:
            if chance > 0.5:
                out[here] = 0
            elif out[here] > 0:
                out[beside] = out[here]
