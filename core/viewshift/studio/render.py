"""Ray casting of the mannequin. Each pixel belongs to a known capsule, so its motion is known exactly."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from viewshift.geometry.cameras import Lens
from viewshift.geometry.layouts import NTU25
from viewshift.geometry.rotations import Rigid, unit
from viewshift.studio.mannequin import Mannequin

NEAR = 0.3  # metres; a Kinect sees nothing closer
_PIXELS_AT_ONCE = 400_000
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

    def patch_means(self, values: np.ndarray, cells: int) -> np.ndarray:
        """(N, 3) -> (T, cells, cells, 3), the background counted as zero."""
        frames, height, width = self.shape
        frame, row, column = np.unravel_index(self.pixel, self.shape)
        cell = (frame * cells + row * cells // height) * cells + column * cells // width
        sums = np.stack([np.bincount(cell, part, frames * cells**2) for part in values.T], -1)
        return (sums.reshape(frames, cells, cells, 3) * cells**2 / (height * width)).astype(np.float32)


def chunks(frames: int, lens: Lens) -> Iterator[np.ndarray]:
    """Runs of frame numbers that are few enough to cast at once."""
    size = max(1, _PIXELS_AT_ONCE // (lens.width * lens.height))
    return (np.arange(start, min(start + size, frames)) for start in range(0, frames, size))


def cast(mannequin: Mannequin, lens: Lens) -> Surface:
    """What the lens sees of a mannequin given in its own space."""
    ends, radii, visible = mannequin.capsules()
    per_frame = len(radii)
    ends, radii = ends.reshape(-1, 2, 3), np.tile(radii, len(mannequin))
    shape = len(mannequin), lens.height, lens.width

    # One ray for each pixel of each capsule's bounding box.
    centres = lens.project(ends)
    slant = np.sqrt(1 + np.square((centres - [lens.cx, lens.cy]) / lens.focal))
    reach = (lens.focal * radii[:, None] / np.maximum(ends[..., 2] - radii[:, None], NEAR / 2))[..., None] * slant
    limit = [lens.width, lens.height]
    low = np.clip(np.ceil((centres - reach).min(1)), 0, limit).astype(np.int32)
    size = np.clip(np.floor((centres + reach).max(1)) + 1, 0, limit).astype(np.int32) - low
    counts = size.prod(1) * (visible.ravel() & (ends[..., 2].min(1) > NEAR))

    def each(values: np.ndarray) -> np.ndarray:
        return values.repeat(counts)

    row, column = np.divmod(np.arange(counts.sum(), dtype=np.int32) - each(counts.cumsum() - counts), each(size[:, 0]))
    row, column = row + each(low[:, 1]), column + each(low[:, 0])
    x = (column.astype(np.float32) - lens.cx) / lens.focal
    y = (lens.cy - row.astype(np.float32)) / lens.focal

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
    pixel = (capsule // per_frame * lens.height + row[hit]) * lens.width + column[hit]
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


def floor_points(lens: Lens, room: Rigid) -> tuple[np.ndarray, np.ndarray]:
    """Depth (H, W) at which each pixel meets the floor, zero if it does not, and the room's x and z there (H, W, 2)."""
    eye = room(np.zeros(3, np.float32))
    rays = lens.rays() @ room.rotation.T.astype(np.float32)
    z = np.where((rays[..., 1] < -1e-3) & (eye[1] > 0), eye[1] / np.maximum(-rays[..., 1], 1e-3), 0)
    return z, (eye + z[..., None] * rays)[..., [0, 2]]


def colour_frames(mannequin: Mannequin, lens: Lens, room: Rigid) -> Iterator[np.ndarray]:
    """RGB frames (H, W, 3) of a mannequin given in the sensor's space. `room` leads from there to the room."""
    z, ground = floor_points(lens, room)
    nearness = np.clip(1.25 - np.linalg.norm(ground, axis=-1) / 2.6, 0, 1) * (z > 0)
    tiles = np.clip(12 * np.sin(2 * np.pi * ground).prod(-1), -1, 1)
    wall = np.linspace([168, 176, 188], [206, 209, 214], lens.height)[:, None]
    floor = np.array([214, 207, 196]) + 7 * tiles[..., None]
    empty = (wall + nearness[..., None] * (floor - wall)).astype(np.uint8).reshape(-1, 3)
    shaded = np.flatnonzero(nearness > 0.3)
    spots = ground.reshape(-1, 2)[shaded]

    for frames in chunks(len(mannequin), lens):
        posed = mannequin.at(frames)
        pictures = np.tile(empty, (len(frames), 1, 1))
        for picture, joints, present in zip(pictures, posed.joints, posed.present, strict=True):
            shade = np.ones(len(shaded), np.float32)
            for x, y, depth in room(joints[present][:, [0, *NTU25.ankles]]).reshape(-1, 3):  # pelvis and ankles
                blur = 0.13 + 0.2 * max(y, 0)
                shade *= 1 - 0.036 / blur * np.exp(-((spots[:, 0] - x) ** 2 + (spots[:, 1] - depth) ** 2) / blur**2)
            dark = shade < 0.995
            picture[shaded[dark]] = empty[shaded[dark]] * shade[dark, None]
        surface = cast(posed, lens)
        normal, colours = unit(surface.offset), posed.colours()
        light = 0.42 + 0.52 * np.maximum(normal @ _LIGHT, 0) + 0.16 * np.abs(normal[:, 2])
        pictures.reshape(-1, 3)[surface.pixel] = np.minimum(
            colours[surface.capsule % len(colours)] * light[:, None], 255
        )
        yield from pictures.reshape(*surface.shape, 3)
