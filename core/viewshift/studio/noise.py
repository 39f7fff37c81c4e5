"""What a Kinect's masked depth has and a clean rendering lacks, so that a model trained here copes with it."""

from functools import cache

import numpy as np

from viewshift.studio.render import Surface

_DRAWS = 4096  # random numbers that the pixels of a window share, each frame from another place on
_FIRST_KINECT = 0.25  # the share of windows that get the older sensor's faults
_DEPTH_STEP = 0.00285  # the older sensor gives depth z in steps of this times z², in metres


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
