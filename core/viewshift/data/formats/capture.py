"""What a motion capture file gives, whatever its format."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from viewshift.errors import BadFile
from viewshift.geometry.conventions import Convention


@dataclass(frozen=True, eq=False)
class Capture:
    """The joints of a file, in its own axes and unit. The body settles what the file does not state."""

    joints: np.ndarray  # (T, P, J, 3), zero where a joint was not seen
    stated: Convention
    fps: float
    note: str = ""  # what was estimated or left out, for the user


def checked_rate(path: Path, fps: float) -> float:
    """Refuse an impossible frame rate, and undo the rounding that makes 120 frames a second 120.005."""
    if not 1 <= fps <= 2000:
        raise BadFile(path, f"its frame rate is {fps:.4g}, not between 1 and 2000")
    return float(round(fps)) if abs(fps - round(fps)) < 5e-4 * fps else round(fps, 3)
