"""Depth as colour: light where near and dark where far. It has little hue, which is left to what is drawn over it."""

import numpy as np

NO_DEPTH = (24, 26, 32)  # as a panel of the dark theme
_NEAR_TO_FAR = np.array([(226, 216, 200), (186, 182, 180), (116, 117, 124), (66, 68, 80)])


def depth_colours(shares: np.ndarray) -> np.ndarray:
    """Colour depths (...) as uint8 RGB (..., 3). They run from 0 for the nearest to 1 for the farthest."""
    stops = np.linspace(0, 1, len(_NEAR_TO_FAR))
    return np.stack([np.interp(shares, stops, channel) for channel in _NEAR_TO_FAR.T], -1).astype(np.uint8)
