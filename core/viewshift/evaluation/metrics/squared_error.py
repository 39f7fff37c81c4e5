"""The error of a predicted flow. Flow is mostly zero, so it always stands beside the error of predicting zero."""

import numpy as np


def squares(predicted: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Flows (T, h, w, 3) -> (2, T, h, w) over their common frames: the squared error of `predicted`, and of zero."""
    frames = min(len(predicted), len(target))
    return np.square([predicted[:frames] - target[:frames], target[:frames]]).sum(-1)
