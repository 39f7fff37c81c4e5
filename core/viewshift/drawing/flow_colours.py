"""Flow as colour: right, down and away are red, green and blue about mid grey."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

DIRECTIONS = (("left", "right"), ("up", "down"), ("near", "away"))  # of each channel: below grey, and above
_STEPS = (2, 3, 5, 8, 10, 15, 20, 30, 50, 80, 100, 150, 200, 300, 500)
_HEAT = np.array([(78, 80, 102), (142, 66, 134), (216, 76, 88), (248, 146, 30), (252, 232, 110)])


def shared_scale(flows: Iterable[np.ndarray]) -> int:
    """Choose one scale for several flows, in millimetres per frame at full colour.

    A scale for each would make noise look like motion.
    """
    sizes = 1000 * np.concatenate([reduce(np.maximum, np.abs(flow).T).ravel() for flow in flows])
    moving = sizes[sizes > 0.5]
    top = np.percentile(moving, 97) if len(moving) else 0
    return next((step for step in _STEPS if step >= top), _STEPS[-1])


def to_rgb(flow: np.ndarray, scale: float) -> np.ndarray:
    """Colour a flow (..., 3) in metres per frame as uint8 RGB, with full colour at `scale` millimetres per frame."""
    return np.round(128 + 127 * np.clip(1000 * flow / scale, -1, 1)).astype(np.uint8)


def to_heat(shares: np.ndarray) -> np.ndarray:
    """Colour values (...) from 0 to 1 as uint8 RGB (..., 3), ever lighter, so that they can be read in grey too."""
    stops = np.linspace(0, 1, len(_HEAT))
    return np.stack([np.interp(shares, stops, channel) for channel in _HEAT.T], -1).astype(np.uint8)
