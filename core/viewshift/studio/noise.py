"""What a Kinect's masked depth has and a clean rendering lacks, so that a model trained here copes with it."""

import numpy as np
from scipy.ndimage import minimum_filter

from viewshift.geometry.cameras import Lens
from viewshift.geometry.rotations import Rigid
from viewshift.studio.render import floor_points


def as_sensed(depth: np.ndarray, lens: Lens, room: Rigid, feet: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Depth (T, H, W) with a strip of floor about `feet` (N, 2: the room's x and z), noise, and flickering edges."""
    z, ground = floor_points(lens, room)
    across = room.rotation[[0, 2], 0] / np.linalg.norm(room.rotation[[0, 2], 0])
    axes = np.array([across, [-across[1], across[0]]]).T
    reach = rng.uniform(0.15, 0.45, 2)
    strip = ((ground @ axes > (feet @ axes).min(0) - reach) & (ground @ axes < (feet @ axes).max(0) + reach)).all(-1)
    body = depth > 0
    depth = np.where(body, depth, z * strip * (rng.random() < 0.8))
    # Dark trousers and the slanting floor return little light, so the lower rows are the worst.
    low = np.linspace(0, 1, lens.height, dtype=np.float32)[:, None] ** 3
    edge = ~minimum_filter(body, (1, 3, 3))
    kept = rng.random(depth.shape, np.float32) > rng.uniform(0, 0.12) * edge + rng.uniform(0, 0.15) * low
    spread = rng.uniform(0.002, 0.008) + rng.uniform(0, 0.02) * low
    return ((depth + spread * rng.standard_normal(depth.shape, np.float32)) * ((depth > 0) & kept)).astype(np.float32)
