"""What a stored result says of the joints that it was made from, so that it is never used for others."""

from pathlib import Path

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.data.io.arrays import in_npz
from viewshift.errors import BadFile, UserError

NAMES = ("input_layout", "input_digest")
_PROJECTIONS = 4
_ROUNDING = 1e-4  # metres, by which another machine or release may read the same joints
_MOST_BYTES = 10**6


class OtherJoints(UserError):
    """A stored result was made from other joints than its clip has now."""


def input_note(clip: Clip) -> dict[str, str | np.ndarray]:
    """Give the arrays that a result of this clip carries. A clip whose joints cannot be read has none."""
    skeleton = _joints_in_file(clip)
    return {"input_layout": skeleton.layout.name, "input_digest": _digest(skeleton)} if skeleton else {}


def require_same_joints(path: Path, clip: Clip) -> None:
    """Refuse the result at `path` if its note proves that the clip's joints have changed. Without one, it passes."""
    stored = in_npz(path)
    if not all(name in stored for name in NAMES) or (skeleton := _joints_in_file(clip)) is None:
        return
    layout, digest = (stored[name] for name in NAMES)
    if layout.nbytes > _MOST_BYTES or digest.shape != (_PROJECTIONS,) or digest.dtype.kind != "f":
        raise BadFile(path, f"its {' or '.join(map(repr, NAMES))} is not as `predict` writes it")
    if str(layout.values()) != skeleton.layout.name or np.abs(digest.values() - _digest(skeleton)).max() > _ROUNDING:
        raise OtherJoints(
            f"{path}: was made from other joints than {clip.name} has now, as its file or the way that it is read has "
            "changed; run `predict` again with --overwrite"
        )


def _joints_in_file(clip: Clip) -> Skeleton | None:
    """Read a clip's own joints. Results that are opened without their data bring clips that have no file."""
    if "skeleton" not in clip.files:
        return None
    try:
        return clip.bodies()
    except UserError:  # which whatever needs the joints reports
        return None


def _digest(skeleton: Skeleton) -> np.ndarray:
    """Project the joints on a few fixed random directions. Unlike a hash, these move only as much as the joints do."""
    values = skeleton.joints.astype(np.float64).ravel()
    directions = np.random.RandomState(0).standard_normal((_PROJECTIONS, len(values)))  # NumPy keeps this stream fixed
    return directions @ values / np.sqrt(len(values))
