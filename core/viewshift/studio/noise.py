"""What a Kinect's masked depth has and a clean rendering lacks, so that a model trained here copes with it."""

from functools import cache

import numpy as np

from viewshift.geometry.cameras import Intrinsics
from viewshift.geometry.layouts import NTU25
from viewshift.geometry.rotations import UP, Rigid, unit
from viewshift.studio.mannequin import Mannequin
from viewshift.studio.render import Surface, ray_slopes

_DRAWS = 4096  # random numbers that the pixels of a window share, each frame from another place on
_FIRST_KINECT = 0.35  # the share of windows that get the older sensor's faults
_DEPTH_STEP = 0.00285  # the older sensor gives depth z in steps of this times z², in metres


def as_sensed(
    surface: Surface, seen: Mannequin, intrinsics: Intrinsics, room: Rigid, rng: np.random.Generator
) -> np.ndarray:
    """Give the depth (T, H, W) with creased clothes, a strip of floor, noise, and ragged edges.

    `seen` is the whole clip's mannequin in the sensor's space, and `room` leads from there to the room. The faults are
    those of NTU's sensor, whose pixels err one by one, or of the first Kinect, whose depth comes in blotchy steps.
    """
    from viewshift.studio import kernels

    wears = seen.wears()
    if rng.random() < _FIRST_KINECT:
        noise = np.full(5, rng.uniform(0.002, 0.009))
        grain = int(rng.integers(2, 5))
        step = _DEPTH_STEP * rng.uniform(0.4, 1)
        floor_chance = 0.1
    else:
        # Skin, shirt, trousers, shoes and floor. What is dark or seen at a slant returns little light, and is noisiest.
        noise = np.exp(rng.uniform(np.log(0.0015), np.log([0.005, 0.012, 0.035, 0.035, 0.035])))
        grain = 1
        step = 0.0
        floor_chance = 0.6
    frames, height, width = surface.shape
    sensor = _blotches(height, width, grain), rng.standard_normal(_DRAWS, np.float32), step
    sensed = np.zeros(frames * height * width, np.float32)
    if rng.random() < floor_chance:
        floor = _floor_strip(intrinsics, room, room(seen.bodies[:, NTU25.ankles]).reshape(-1, 3), rng).ravel()
        places = np.flatnonzero(floor)
        pixels = (np.arange(frames)[:, None] * floor.size + places).ravel()
        spread = np.full(len(pixels), noise[-1], np.float32)
        kernels.sense(pixels, np.tile(floor[places], frames), spread, *sensor, sensed)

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


def _floor_strip(intrinsics: Intrinsics, room: Rigid, feet: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Give the (H, W) depth of the floor about the feet (N, 3), which NTU's masks keep as a rule."""
    sensor_position = room(np.zeros(3))
    slopes_x, slopes_y = ray_slopes(intrinsics)

    def rays_along(direction: np.ndarray) -> np.ndarray:
        x, y, z = (direction @ room.rotation).tolist()
        return x * slopes_x + (y * slopes_y + z)[:, None]

    depth = max(float(sensor_position[1]), 0) / np.maximum(-rays_along(UP), 1e-3)
    across = unit(room.rotation[:, 0] * [1, 0, 1])
    for direction in (across, np.array([-across[2], 0, across[0]])):
        reach = rng.uniform(0.1, 0.4)
        places = (feet - sensor_position) @ direction
        ground = depth * rays_along(direction)
        depth *= (ground > float(places.min() - reach)) & (ground < float(places.max() + reach))
    return depth
