"""The body parts that a flow model found in one camera, and the velocities that it gives their joints."""

from dataclasses import dataclass

import numpy as np

from viewshift.drawing.palette import DARK
from viewshift.geometry.cameras import Box
from viewshift.geometry.layouts import NTU25
from viewshift.models.seen_parts import SeenParts
from viewshift.panels.contents import Bodies, Picture
from viewshift.panels.flow_painting import coverage_of
from viewshift.panels.relief import Relief

# The model tells 21 joints apart, which are too many colours to read. Each group's name is also its colour.
PARTS = {
    "head": (2, 3),
    "trunk": (0, 1, 20),
    "left arm": (4, 5),
    "left hand": (6, 7),
    "left leg": (12, 13, 14, 15),
    "right arm": (8, 9),
    "right hand": (10, 11),
    "right leg": (16, 17, 18, 19),
}
_NO_BODY = "floor"  # the colour of furniture and floor
PART_COLOURS = tuple((name, name) for name in PARTS)
_ABOUT = (
    "The body part that the model finds in each patch of this camera's depth, from that frame alone. "
    "Dark grey is no body. It learned the parts from the studio's labels."
)
_LEAST_IN_VIEW = 0.25  # patches' worth of a joint, below which its place is a guess, and is not drawn


@dataclass(frozen=True, eq=False)
class _PaintedParts:
    """The colours of the parts, on the people's lit depth."""

    patches: np.ndarray  # (T, h, w, 3) uint8 RGB
    relief: Relief

    @property
    def view(self) -> Box:
        return self.relief.view

    def pixels(self, frame: int, shown_side: float = np.inf) -> np.ndarray:
        return self.relief.painted(frame, self.patches[frame], shown_side)

    def arrows(self, frame: int) -> np.ndarray:
        return np.zeros((0, 2, 2))


def part_picture(relief: Relief, seen: SeenParts) -> Picture:
    """Colour a camera's depth by the parts that were found in it. The colours are carried on past the outline."""
    patches = _patch_colours(seen.shares, coverage_of(relief.crop.depth, seen.shares.shape[1])[..., 0])
    return Picture(patches, detail=_ABOUT, rendered=relief.crop.rendered, patch_map=_PaintedParts(patches, relief))


def joints_and_arrows(seen: SeenParts, origin: np.ndarray, span: int, shortest: float) -> tuple[Bodies, np.ndarray]:
    """Give the joints that are in view, and arrows (T, M, 2, 3) for their motion over `span` frames.

    They are in the camera's space, with y up and `origin` (3,) at zero. An arrow under `shortest` metres is NaN.
    """
    y_up = np.array([1, -1, 1], np.float32)
    joints = np.where(seen.in_view[..., None] >= _LEAST_IN_VIEW, seen.joints * y_up - origin, np.nan)
    frames, people, count = joints.shape[:3]
    steps = span * seen.velocities * y_up
    steps[np.linalg.norm(steps, axis=-1) < shortest] = np.nan
    arrows = np.stack([joints, joints + steps], -2).reshape(frames, -1, 2, 3)
    points = np.full((frames, people, len(NTU25.joints), 3), np.nan, np.float32)
    points[:, :, :count] = joints
    return Bodies(points, NTU25, faint=(False,) * people, inferred=None), arrows.astype(np.float32)


def _patch_colours(shares: np.ndarray, coverage: np.ndarray) -> np.ndarray:
    """Mix the parts' colours (T, h, w, 3) by the joints' shares (T, h, w, 21). An empty patch takes its neighbours'.

    What is left of a patch's `coverage` (T, h, w) with depth is no body.
    """
    body = shares.sum(-1, np.float32)
    table = np.ones((shares.shape[-1], 4), np.float32)  # red, green, blue and weight
    for name, joints in PARTS.items():
        table[list(joints), :3] = DARK[name]
    parts = np.square(shares, dtype=np.float32) @ table  # the square favours the likeliest part
    parts *= (np.square(body) / np.maximum(parts[..., 3], 1e-20))[..., None]
    mixed = parts + np.square(coverage - body)[..., None] * np.array([*DARK[_NO_BODY], 1], np.float32)
    height, width = mixed.shape[1:3]
    padded = np.pad(mixed, ((0, 0), (1, 1), (1, 1), (0, 0)))
    around = sum(padded[:, row : row + height, column : column + width] for row, column in np.ndindex(3, 3))
    mixed = np.where(mixed[..., 3:] > 0, mixed, around)
    return np.round(mixed[..., :3] / np.maximum(mixed[..., 3:], 1e-20)).astype(np.uint8)
