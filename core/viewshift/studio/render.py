"""Ray casting of the mannequin. Each pixel belongs to a known capsule, so its motion is known exactly."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from viewshift.geometry.cameras import Intrinsics
from viewshift.geometry.layouts import NTU25
from viewshift.geometry.rotations import Rigid, unit
from viewshift.studio.mannequin import Mannequin

NEAR = 0.3  # metres; a Kinect sees nothing closer
_PIXELS_AT_ONCE = 1_000_000
_SHADOW_REACH = 2.3  # times its blur, beyond which a shadow is too faint to draw
_LIGHT = unit(np.array([-0.45, 0.6, -0.65], np.float32))


@dataclass(frozen=True, eq=False)
class Surface:
    """The N pixels of T frames that see the mannequin, in the sensor's space."""

    shape: tuple[int, int, int]  # T, H, W
    pixel: np.ndarray  # (N,) index into the flattened frames
    capsule: np.ndarray  # (N,) index into the flattened (T, K)
    along: np.ndarray  # (N,) 0 to 1: the nearest point of the capsule's axis
    offset: np.ndarray  # (N, 3) metres from that point to the surface
    z: np.ndarray  # (N,) metres

    def image(self, values: np.ndarray) -> np.ndarray:
        """(N, ...) -> (T, H, W, ...), zero elsewhere."""
        out = np.zeros((int(np.prod(self.shape)), *values.shape[1:]), values.dtype)
        out[self.pixel] = values
        return out.reshape(*self.shape, *values.shape[1:])

    def only(self, kept: np.ndarray | slice) -> "Surface":
        """Keep some of the N pixels."""
        arrays = self.pixel, self.capsule, self.along, self.offset, self.z
        return Surface(self.shape, *(array[kept] for array in arrays))

    def first_frames(self, frames: int) -> "Surface":
        """Keep the pixels of the first frames. Pixels are stored frame by frame."""
        _, height, width = self.shape
        kept = slice(np.count_nonzero(self.pixel < frames * height * width))
        return replace(self.only(kept), shape=(frames, height, width))

    def patch_means(self, values: np.ndarray, cells: int) -> np.ndarray:
        """Average (N, C) values over square patches, the background counted as zero: (T, cells, cells, C)."""
        from viewshift.studio import kernels

        frames, height, width = self.shape
        sums = np.zeros((frames, cells * cells, values.shape[1]), np.float32)
        values = np.ascontiguousarray(values, np.float32)
        kernels.add_to_patches(self.pixel, values, patch_of_pixels(height, width, cells), sums)
        sums *= cells**2 / (height * width)
        return sums.reshape(frames, cells, cells, -1)


Caster = Callable[[Mannequin, Intrinsics], Surface]


@cache
def patch_of_pixels(height: int, width: int, cells: int) -> np.ndarray:
    """Number the patch (H * W,) that each pixel is in, with `cells` patches along each side."""
    rows = np.arange(height) * cells // height
    columns = np.arange(width) * cells // width
    return (rows[:, None] * cells + columns).ravel()


def chunks(frames: int, intrinsics: Intrinsics) -> Iterator[np.ndarray]:
    """Runs of frame numbers that are few enough to cast at once."""
    size = max(1, _PIXELS_AT_ONCE // (intrinsics.width * intrinsics.height))
    return (np.arange(start, min(start + size, frames)) for start in range(0, frames, size))


def cast(mannequin: Mannequin, intrinsics: Intrinsics) -> Surface:
    """Find what a camera sees of a mannequin that is given in that camera's own space."""
    from viewshift.studio import kernels

    ends, radii, boxes = capsules_in_view(mannequin, intrinsics)
    most_hits = int(((boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])).sum())

    slopes_x, slopes_y = ray_slopes(intrinsics)
    rays = np.empty((4, intrinsics.height * intrinsics.width), np.float32)
    nearest = np.full(intrinsics.height * intrinsics.width, -1, np.int64)
    pixel = np.empty(most_hits, np.int64)
    capsule = np.empty(most_hits, np.int64)
    hits = np.empty((most_hits, 5), np.float32)
    count = kernels.cast_rays(ends, radii, boxes, slopes_x, slopes_y, rays, nearest, pixel, capsule, hits)
    shape = len(mannequin), intrinsics.height, intrinsics.width
    return Surface(shape, pixel[:count], capsule[:count], hits[:count, 1], hits[:count, 2:], hits[:count, 0])


def capsules_in_view(mannequin: Mannequin, intrinsics: Intrinsics) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Give the capsules' ends (T, K, 2, 3), radii (K,) and boxes of pixels (T, K, 4). An unseen one's box is empty."""
    ends, radii, visible = mannequin.capsules()
    ends = np.ascontiguousarray(ends, np.float32)
    boxes = _bounding_boxes(ends, radii, intrinsics)
    nearest_end = np.minimum(ends[:, :, 0, 2], ends[:, :, 1, 2])
    boxes[~(visible & (nearest_end > NEAR))] = 0
    return ends, radii, boxes


def ray_slopes(intrinsics: Intrinsics) -> tuple[np.ndarray, np.ndarray]:
    """Give the x of each column's rays and the y of each row's, at a depth of one metre."""
    slopes_x = (np.arange(intrinsics.width) - intrinsics.cx) / intrinsics.focal
    slopes_y = (intrinsics.cy - np.arange(intrinsics.height)) / intrinsics.focal
    return slopes_x.astype(np.float32), slopes_y.astype(np.float32)


def _bounding_boxes(ends: np.ndarray, radii: np.ndarray, intrinsics: Intrinsics) -> np.ndarray:
    """Give the left, top, right and bottom (T, K, 4) of the pixels that may see each capsule."""
    centres = intrinsics.project(ends)
    slant = np.sqrt(1 + np.square((centres - [intrinsics.cx, intrinsics.cy]) / intrinsics.focal))
    reach = (intrinsics.focal * radii[:, None] / np.maximum(ends[..., 2] - radii[:, None], NEAR / 2))[..., None] * slant
    low = centres - reach
    high = centres + reach
    first = np.ceil(np.minimum(low[:, :, 0], low[:, :, 1]))
    past = np.floor(np.maximum(high[:, :, 0], high[:, :, 1])) + 1
    corners = np.concatenate([first, past], -1)
    # The kernel checks no index, so not even a joint that is NaN may lead outside the picture.
    return np.fmin(np.fmax(corners, 0), [intrinsics.width, intrinsics.height] * 2).astype(np.int64)


def motion(surface: Surface, now: Mannequin, later: Mannequin) -> np.ndarray:
    """Give the (N, 3) metres right, down and away that each point moves. A capsule swings, and does not roll."""
    from viewshift.studio import kernels

    moved = np.empty((len(surface.pixel), 3), np.float32)
    kernels.move_points(motion_maps(now, later), surface.capsule, surface.along, surface.offset, moved)
    return moved


def motion_maps(now: Mannequin, later: Mannequin) -> np.ndarray:
    """Give the matrices (T * K, 3, 5) that take (1, along, offset) of a capsule's point to that point's motion."""
    before = now.capsules()[0].reshape(-1, 2, 3)
    after, _, stays = later.capsules()
    after = after.reshape(-1, 2, 3)
    old_axis = unit(before[:, 1] - before[:, 0])
    new_axis = unit(after[:, 1] - after[:, 0])
    # Rodrigues' formula for the least rotation from the old axis to the new, less the identity.
    hinge = new_axis[:, :, None] * old_axis[:, None] - old_axis[:, :, None] * new_axis[:, None]
    cosine = np.maximum((old_axis * new_axis).sum(-1), -0.99)
    swing = hinge + hinge @ hinge / (1 + cosine[:, None, None])
    shift = after - before
    maps = np.concatenate([shift[:, 0, :, None], (shift[:, 1] - shift[:, 0])[:, :, None], swing], -1)
    return (maps * stays.reshape(-1, 1, 1) * [[1], [-1], [1]]).astype(np.float32)


def floor_points(intrinsics: Intrinsics, room: Rigid) -> tuple[np.ndarray, np.ndarray]:
    """Depth (H, W) at which each pixel meets the floor, zero if it does not, and the room's x and z there (H, W, 2)."""
    sensor_position = room(np.zeros(3, np.float32))
    rays = intrinsics.rays() @ room.rotation.T.astype(np.float32)
    height = sensor_position[1]
    z = np.where((rays[..., 1] < -1e-3) & (height > 0), height / np.maximum(-rays[..., 1], 1e-3), 0)
    return z, (sensor_position + z[..., None] * rays)[..., [0, 2]]


class ColourCamera:
    """Takes pictures of mannequins that are given in its own space. `room` leads from there to the room."""

    def __init__(self, intrinsics: Intrinsics, room: Rigid, cast_with: Caster = cast) -> None:
        self._intrinsics = intrinsics
        self._room = room
        self._cast = cast_with
        z, ground = floor_points(intrinsics, room)
        nearness = np.clip(1.25 - np.linalg.norm(ground, axis=-1) / 2.6, 0, 1) * (z > 0)
        tiles = np.clip(12 * np.sin(2 * np.pi * ground).prod(-1), -1, 1)
        wall = np.linspace([168, 176, 188], [206, 209, 214], intrinsics.height)[:, None]
        floor = np.array([214, 207, 196]) + 7 * tiles[..., None]
        self._empty = (wall + nearness[..., None] * (floor - wall)).astype(np.uint8).reshape(-1, 3)
        self._shaded = np.flatnonzero(nearness > 0.3)
        self._spots = ground.reshape(-1, 2)[self._shaded].T.astype(np.float32, order="C")

    def pictures(self, posed: Mannequin) -> np.ndarray:
        """Give the RGB frames (T, H, W, 3) of a few poses."""
        pictures = np.tile(self._empty, (len(posed), 1, 1))
        near, light = _floor_light(self._spots, self._room(posed.joints[:, :, [0, *NTU25.ankles]]), posed.present)
        under = self._shaded[near]
        for channel in range(3):
            pictures[:, under, channel] = self._empty[under, channel] * light
        surface = self._cast(posed, self._intrinsics)
        x, y, z = surface.offset.T
        light = 0.52 * np.maximum(_LIGHT[0] * x + _LIGHT[1] * y + _LIGHT[2] * z, 0) + 0.16 * np.abs(z)
        light = 0.42 + light / np.maximum(np.sqrt(x * x + y * y + z * z), 1e-9)
        for channel, colours in enumerate(np.tile(posed.colours().T, len(posed))):
            pictures.reshape(-1)[3 * surface.pixel + channel] = np.minimum(colours[surface.capsule] * light, 255)
        return pictures.reshape(*surface.shape, 3)


def colour_frames(
    mannequin: Mannequin, intrinsics: Intrinsics, room: Rigid, cast_with: Caster = cast
) -> Iterator[np.ndarray]:
    """Yield the RGB frames (H, W, 3) that a `ColourCamera` takes of a whole motion."""
    camera = ColourCamera(intrinsics, room, cast_with)
    for frames in chunks(len(mannequin), intrinsics):
        yield from camera.pictures(mannequin.at(frames))


def _floor_light(spots: np.ndarray, joints: np.ndarray, present: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Put a soft shadow under each of some joints (T, P, J, 3) in the room, on the floor's spots (2, N).

    Returns:
        The indices (M,) of the spots that a shadow may reach, and the share (T, M) of their light that is left.
    """
    x, y, z = joints.astype(np.float32).reshape(len(joints), -1, 3).T[..., None]  # each (P * J, T, 1)
    blur = 0.13 + 0.2 * np.maximum(y, 0)
    darkness = 0.036 / blur * present.repeat(joints.shape[2], 1).T[..., None]
    reach = _SHADOW_REACH * blur
    low = np.min([x - reach, z - reach], (1, 2))
    high = np.max([x + reach, z + reach], (1, 2))
    near = np.flatnonzero(((spots > low) & (spots < high)).all(0))
    spot_x, spot_z = spots.take(near, 1)
    light = (1 - darkness * np.exp((np.square(spot_x - x) + np.square(spot_z - z)) / -(blur**2))).prod(0)
    return near, np.where(light < 0.995, light, 1)
