"""The error of a predicted flow. Flow is mostly zero, so it always stands beside the error of predicting zero."""

import numpy as np


def squares(predicted: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Give the squared errors (2, T, h, w) of `predicted` and of zero, over the frames that both flows have."""
    frames = min(len(predicted), len(target))
    return np.square([predicted[:frames] - target[:frames], target[:frames]]).sum(-1)
