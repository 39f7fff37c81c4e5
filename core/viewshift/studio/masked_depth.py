"""Making a clean rendering look like NTU's masked depth: its crop about the people, and a Kinect's noise.

The mask keeps a rectangle and a range of distance, with all that is in them. So it holds floor and sometimes a wall, it
cuts furniture in two, and people walk in and out of it.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from viewshift.geometry.cameras import Box, Intrinsics
from viewshift.geometry.rotations import UP, Rigid, yaw
from viewshift.studio.render import Surface, ray_slopes

_WALL_CHANCE = 0.45  # of a scene in which people cross the room. Any other is seldom near enough to a wall
_WIDE = 1.8  # metres that the people of such a scene span

_DRAWS = 4096  # random numbers that the pixels of a window share, each frame from another place on
_FIRST_KINECT = 0.25  # the share of windows that get the older sensor's faults
_DEPTH_STEP = 0.00285  # the older sensor gives depth z in steps of this times z², in metres


@dataclass(frozen=True)
class Mask:
    """The part of a sensor's view that is kept."""

    corners: np.ndarray  # (2, 2) the top left and the bottom right, in the pixels of the whole picture
    near: float  # metres
    far: float

    @staticmethod
    def about(bodies: np.ndarray, intrinsics: Intrinsics, rng: np.random.Generator) -> "Mask":
        """Draw a mask for these bodies (N, J, 3) in the sensor's space. It ends where the picture and the range do."""
        z = bodies[..., 2]
        pixels = intrinsics.project(bodies).reshape(-1, 2)
        margins = rng.uniform([[0.12, 0.22], [0.12, 0.12]], [[0.45, 0.35], [0.45, 0.55]])
        margins *= intrinsics.focal / max(float(np.median(z)), 0.5)
        corners = np.stack([pixels.min(0) - margins[0], pixels.max(0) + margins[1]])
        reach = max(rng.uniform(4.5, 5.5), float(np.median(z)) + 0.8)
        far = min(float(z.max()) + rng.uniform(0.3, 1), reach)
        return Mask(corners.clip(0, [intrinsics.width, intrinsics.height]), float(z.min()) - rng.uniform(0.2, 1.2), far)

    def in_crop(self, box: Box, size: int) -> np.ndarray:
        """Tell which pixels (size, size) of a crop lie in the rectangle."""
        places = np.array([box.left, box.top]) + (np.arange(size)[:, None] + 0.5) * box.width / size
        columns, rows = ((places > self.corners[0]) & (places < self.corners[1])).T
        return rows[:, None] & columns

    def applied(self, surface: Surface, box: Box) -> Surface:
        """Keep what the mask holds of a surface that was cast for that crop."""
        inside = self.in_crop(box, surface.shape[1]).ravel()
        return surface.only(inside[surface.pixel % inside.size] & (surface.z < self.far))

    def background(
        self, box: Box, crop: Intrinsics, bodies: np.ndarray, room: Rigid, rng: np.random.Generator
    ) -> np.ndarray:
        """Give the depth (H, W) of the floor in a crop, and perhaps of a wall behind the bodies; 0 where neither is.

        `room` leads from the sensor's space to the room.
        """
        depth = _plane(crop, room.rotation.T @ -UP, float(room(np.zeros(3))[1]))
        span = np.ptp(bodies[..., [0, 2]].reshape(-1, 2), axis=0).max()
        if rng.random() < (_WALL_CHANCE if span > _WIDE else 0.02):
            away = yaw(rng.uniform(-70, 70)) @ (room.rotation[:, 2] * [1, 0, 1]) @ room.rotation
            depth = np.minimum(depth, _plane(crop, away, float((bodies @ away).max()) + rng.uniform(0.15, 0.6)))
        return np.where(self.in_crop(box, crop.width) & (depth > self.near) & (depth < self.far), depth, np.float32(0))


def _plane(intrinsics: Intrinsics, normal: np.ndarray, distance: float) -> np.ndarray:
    """Give the depth (H, W) of the points p with p · normal = distance. It is huge where a ray never meets them."""
    slopes_x, slopes_y = ray_slopes(intrinsics)
    x, y, z = normal.tolist()
    return distance / np.maximum(x * slopes_x + (y * slopes_y + z)[:, None], 1e-6)


def as_sensed(surface: Surface, wears: np.ndarray, background: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give the depth (T, H, W) with creased clothes, noise and ragged edges, as a rule before a `background` (H, W).

    `wears` (K,) is each capsule's material. The faults are those of NTU's sensor, whose pixels err one by one, or of
    the first Kinect, whose depth comes in blotchy steps.
    """
    from viewshift.studio import kernels

    if rng.random() < _FIRST_KINECT:
        noise = np.full(5, rng.uniform(0.002, 0.009))
        grain = int(rng.integers(2, 5))
        step = _DEPTH_STEP * rng.uniform(0.4, 1)
        background_chance = 0.15
    else:
        # Skin, shirt, trousers, shoes and floor. What is dark or seen at a slant returns little light, and is noisiest.
        noise = np.exp(rng.uniform(np.log(0.0015), np.log([0.005, 0.012, 0.035, 0.035, 0.035])))
        grain = 1
        step = 0.0
        background_chance = 0.9
    frames, height, width = surface.shape
    sensor = _blotches(height, width, grain), rng.standard_normal(_DRAWS, np.float32), step
    sensed = np.zeros(frames * height * width, np.float32)
    if rng.random() < background_chance and background.any():
        places = np.flatnonzero(background)
        z = background.ravel()[places]
        # The far floor returns too little light, and breaks up into specks.
        seen = rng.random((frames, len(z)), np.float32) < (z.max() - z) / rng.uniform(0.02, 0.7)
        frame, place = np.nonzero(seen)
        spread = np.full(len(place), noise[-1], np.float32)
        kernels.sense(frame * background.size + places[place], z[place], spread, *sensor, sensed)

    # For each capsule: the height of its creases, their waves along it, their slant and their phase, and its noise.
    cloth = np.vstack([rng.uniform([0, 3, -40, 0], [0.012, 14, 40, 7], (len(wears), 4)).T, noise[wears]])
    crease, waves, slant, phase, spread = np.tile(cloth.astype(np.float32), frames).take(surface.capsule, 1)
    creased = surface.z + crease * np.sin(waves * surface.along + slant * surface.offset[:, 0] + phase)
    kernels.sense(surface.pixel, creased, spread, *sensor, sensed)
    luck = rng.random(_DRAWS, np.float32)
    kernels.fray_edges(surface.pixel, surface.image(surface.z).ravel(), width, luck, rng.uniform(0.03, 0.3), sensed)
    return sensed.reshape(surface.shape)


@cache
def _blotches(height: int, width: int, grain: int) -> np.ndarray:
    """Give each pixel (H * W,) the number of the square of `grain` pixels that it lies in."""
    return (np.arange(height)[:, None] // grain * width + np.arange(width) // grain).ravel()
