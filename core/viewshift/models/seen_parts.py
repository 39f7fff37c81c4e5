"""What a flow model that works through body parts saw in one camera, for a user to look at."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class SeenParts:
    """The parts are NTU's first 21 joints. Points and velocities are in a flow's axes: right, down and away."""

    shares: np.ndarray  # (T, 28, 28, 21) the share of each patch that each part covers
    joints: np.ndarray  # (T, P, 21, 3) metres from the sensor: the middle of what is in view of each part
    in_view: np.ndarray  # (T, P, 21) how many patches' worth of it that is
    velocities: np.ndarray  # (T, P, 21, 3) metres per frame, as read from the source camera
