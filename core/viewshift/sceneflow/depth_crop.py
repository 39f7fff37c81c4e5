"""One camera's depth crop and true flow, and the format in which a model needs them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from viewshift.geometry.cameras import Box, Intrinsics
from viewshift.geometry.rotations import Rigid
from viewshift.studio.mannequin import Mannequin

InputModality = Literal["depth", "colour", "flow"]

CELLS = 28  # a flow is this many patches square


@dataclass(frozen=True)
class CropFormat:
    """The crop, the span of a flow and the modality in which a model takes its depth crop."""

    size: int  # the side of the square crop, in pixels
    gap: int  # how many frames one flow spans
    input: InputModality = "depth"  # what the model reads of its source camera. Depth is always there
    poses: bool = False  # whether it uses where the real cameras stood, which takes seconds to find for a new setup


@dataclass(frozen=True, eq=False)
class DepthCrop:
    """What one camera saw of a clip, cropped to a square about the people, with the true flow if that is known."""

    camera: int
    box: Box
    depth: np.ndarray  # (T, size, size) metres, 0 where there is none
    flow: np.ndarray | None  # (T, 28, 28, 3) metres per frame: right, down, away
    lacks: str = ""  # if `flow` is None, a sentence that tells the user why
    detail: str = ""  # sentences that tell the user how the flow was made
    colour: np.ndarray | None = None  # (T, size, size, 3) uint8 RGB, on the depth crop's grid
    intrinsics: Intrinsics = field(default_factory=Intrinsics)  # of the whole picture that `box` is cut from
    view: int | None = None  # index into VIEWS
    rendered: bool = False  # the studio made it from a skeleton, and no sensor recorded it
    posed_by: int | None = None  # the camera whose skeleton that is, unless the rendering was read from files
    pose: Rigid | None = None  # from a space that the take's cameras share to this one's, if their depth tells it
    placed: str = ""  # a sentence on how that pose was found, or why none was
    # What `depth` was scaled down from, for a finer picture: one of these two, or neither.
    sensor_depth: Callable[[], np.ndarray] | None = None  # reads (T, S, S) uint16 millimetres, the pixels of `box`
    mannequin: Mannequin | None = None  # in this camera's space

    @property
    def camera_name(self) -> str:
        return f"C{self.camera:03d}"


def spans(frames: int, gap: int) -> tuple[np.ndarray, int]:
    """Say between which two frames each frame's flow is measured. The last have no later partner, and share a pair.

    Returns:
        The first frame of each frame's pair (frames,), and how many frames later the second is. That is `gap`, unless
        the clip is too short for it.
    """
    gap = max(1, min(gap, frames - 1))
    return np.minimum(np.arange(frames), max(frames - 1 - gap, 0)), gap
