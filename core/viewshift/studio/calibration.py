"""Where one camera of a setup stands as seen from another, from the skeletons that both recorded."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from threading import Lock

import numpy as np

from viewshift.clip import Clip, Take
from viewshift.errors import UserError
from viewshift.geometry.rotations import Rigid, angle_of, nearest_rotation, rigid_fit

MOST_TAKES = 16
LEAST_TAKES = 5
DOUBT_LIMIT = 4.0  # degrees
_POOLING = Lock()  # the window's pictures and flows ask at once, and the later can have the earlier's answer


@dataclass(frozen=True)
class Calibration:
    """The pose of one camera as seen from another, pooled over takes, and how sure it is."""

    pose: Rigid  # from the first camera's space to the second's
    takes: int
    doubt: float  # standard error of the rotation, degrees

    @property
    def sure(self) -> bool:
        return self.takes >= LEAST_TAKES and self.doubt <= DOUBT_LIMIT


def calibrate(source: Clip, camera: int) -> Calibration | None:
    """Estimate where a camera stood as seen from the source's, or give None if no take has both in step."""
    if source.setup is None or source.camera is None or source.aligned:
        return None
    names = list(source.neighbours)  # a setup of NTU has over a thousand, and making them all holds up the window
    some = (source.neighbours[name] for name in names[:: 1 + len(names) // (16 * MOST_TAKES)])
    takes = tuple(take for take in some if {source.camera, camera} <= _cameras(take).keys())
    with _POOLING:
        return _pooled(takes[:: 1 + len(takes) // (4 * MOST_TAKES)], source.camera, camera)


def _cameras(take: Take) -> dict[int | None, Clip]:
    return {clip.camera: clip for clip in take if clip.has("skeleton")}


def _pair(take: Take, first: int, second: int) -> tuple[np.ndarray, np.ndarray] | None:
    with suppress(UserError):
        a, b = (_cameras(take)[camera].bodies() for camera in (first, second))
        frames = min(a.frames, b.frames)
        both = np.flatnonzero(a.present[:frames, 0] & b.present[:frames, 0])
        if len(both):
            return a.joints[both, 0], b.joints[both, 0]
    return None


@lru_cache(maxsize=64)
def _pooled(takes: tuple[Take, ...], first: int, second: int) -> Calibration | None:
    """Pool the takes' rigid fits without the outliers: one is off by 7° as a rule, and a quarter by over 20°."""
    pairs = list(islice(filter(None, (_pair(take, first, second) for take in takes)), MOST_TAKES))
    if not pairs:
        return None
    fits = np.array([rigid_fit(a, b).rotation for a, b in pairs])
    apart = angle_of(fits[:, None] @ fits.swapaxes(1, 2))
    from_middle = apart[apart.sum(1).argmin()]
    kept = np.flatnonzero(from_middle <= 2 * np.median(from_middle) + 1e-3)
    rotation = _mean_rotation(fits[kept])
    origin = np.median([pairs[i][0].mean((0, 1)) - rotation.T @ pairs[i][1].mean((0, 1)) for i in kept], 0)
    doubt = float(np.sqrt(np.mean(angle_of(fits[kept] @ rotation.T) ** 2) / len(kept)))
    return Calibration(Rigid(rotation, origin), len(pairs), doubt)


def _mean_rotation(rotations: np.ndarray) -> np.ndarray:
    """Give the rotation (3, 3) that is nearest to the mean of some rotation matrices (N, 3, 3)."""
    return nearest_rotation(rotations.mean(0, dtype=float))
