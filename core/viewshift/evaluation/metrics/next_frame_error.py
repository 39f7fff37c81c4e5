"""The error of a flow on real depth, which has no true flow: a right one carries each point onto the later depth."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from viewshift.clip import Clip
from viewshift.data.io import images
from viewshift.evaluation.metrics.squared_error import PooledError, ScoredTake, Scorer
from viewshift.geometry.cameras import Box, Intrinsics
from viewshift.sceneflow.depth_crop import DepthCrop
from viewshift.sceneflow.prepared import prepare
from viewshift.sceneflow.prepared_store import PreparedStore
from viewshift.sceneflow.recorded import has_real_depth
from viewshift.sceneflow.true_flow import floor_depth

if TYPE_CHECKING:
    from scipy.spatial import KDTree

GAP = 3  # frames that the points are carried over
NOISE = 0.015  # metres off the later depth that count as no error
FARTHEST = 0.15  # metres: a point that is farther off counts as this far
_EDGE = 0.1  # metres between neighbouring pixels, above which their depth is unreliable
_LEAST_COVERAGE = 0.25  # of a patch: a sliver's flow would be enlarged too much
_NAMES = {
    "cross_view": "next_frame_cross_view",
    "wrong_source": "next_frame_wrong_source",
    "reconstruction": "next_frame_own",
}


@dataclass(frozen=True, eq=False)
class _Step:
    """The N points of one frame that are carried on, and what they should land on."""

    frame: int
    pixels: np.ndarray  # (N,) index into the flattened crop
    points: np.ndarray  # (N, 3) metres: right, down and away
    later: "KDTree"
    seen: np.ndarray  # (side * side,) the share of the step's frames in which each pixel has depth

    def squared_errors(self, moves: np.ndarray | float) -> np.ndarray:
        distances = self.later.query(self.points + moves, distance_upper_bound=FARTHEST)[0]
        return np.square(distances.clip(NOISE, FARTHEST) - NOISE)


class NextFrames:
    """One camera's real depth, ready to score any number of flows."""

    def __init__(self, millimetres: np.ndarray, box: Box, intrinsics: Intrinsics) -> None:
        """`millimetres` (T, side, side) are the pixels of `box` in the picture that has those intrinsics."""
        from scipy.spatial import KDTree  # not at launch

        cv2 = images.opencv()
        self._box = box
        side = millimetres.shape[1]
        crop = intrinsics.cropped(box, side)
        rays = (crop.rays() * np.array([1, -1, 1], np.float32)).reshape(-1, 3)
        depth = millimetres[::GAP] / np.float32(1000)
        depth[depth > floor_depth(millimetres, crop)] = 0
        sampled = np.zeros((side, side), bool)
        sampled[int(box.top) % 2 :: 2, int(box.left) % 2 :: 2] = True  # the picture's even rows and columns
        self._steps = []
        for index, (now, later) in enumerate(pairwise(depth)):
            is_even = cv2.dilate(now, None) - cv2.erode(np.where(now > 0, now, np.float32(99)), None) < _EDGE
            pixels, targets = np.flatnonzero((now > 0) & is_even & sampled), np.flatnonzero(later)
            if len(pixels) and len(targets):
                tree = KDTree(rays[targets] * later.reshape(-1, 1)[targets], balanced_tree=False, compact_nodes=False)
                seen = (millimetres[GAP * index : GAP * (index + 1)] > 0).mean(0, np.float32).ravel()
                self._steps.append(_Step(GAP * index, pixels, rays[pixels] * now.reshape(-1, 1)[pixels], tree, seen))
        self._still = [step.squared_errors(0) for step in self._steps]

    def squares(self, flow: np.ndarray, box: Box) -> np.ndarray:
        """Give the squared errors (2, N) of the points under a flow (T, h, w, 3) of that box, and under no motion."""
        return np.concatenate([np.zeros((2, 0)), *(errors for _, _, errors in self._scored(flow, box))], 1)

    def by_patch(self, flow: np.ndarray, box: Box) -> tuple[np.ndarray, np.ndarray]:
        """Give the M frames that are scored, and (3, M, h, w): both sums of each patch, and its count of points.

        A point outside the box counts for the nearest patch.
        """
        _, rows, columns, _ = flow.shape
        row, column = self._places(flow, box)
        patch = (row.clip(0, rows - 1)[:, None] * columns + column.clip(0, columns - 1)).ravel()
        frames = []
        sums = []
        for frame, pixels, errors in self._scored(flow, box):
            frames.append(frame)
            sums.append([np.bincount(patch[pixels], weights, rows * columns) for weights in (*errors, None)])
        return np.array(frames), np.reshape(sums, (len(frames), 3, rows, columns)).swapaxes(0, 1)

    def _places(self, flow: np.ndarray, box: Box) -> tuple[np.ndarray, np.ndarray]:
        """Give the row of the flow's patches that each row of pixels is in, and likewise for the columns."""
        _, rows, columns, _ = flow.shape
        places = np.arange(int(self._box.width)) + 0.5
        row = np.floor((places + self._box.top - box.top) * rows / box.height).astype(int)
        return row, np.floor((places + self._box.left - box.left) * columns / box.width).astype(int)

    def _scored(self, flow: np.ndarray, box: Box) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Yield each scored frame, with its points' pixels (N,) and their squared errors (2, N)."""
        _, rows, columns, _ = flow.shape
        row, column = self._places(flow, box)
        inside = ((row >= 0) & (row < rows))[:, None] & (column >= 0) & (column < columns)
        outside = rows * columns  # the number of one more patch, which stays where it is
        patch = np.where(inside, row[:, None] * columns + column, outside).ravel()
        for step, still in zip(self._steps, self._still, strict=True):
            if step.frame + GAP < len(flow):
                # A patch's flow counts its pixels without depth as zero, so it is divided by the share that has depth.
                coverage = np.bincount(patch, step.seen, outside + 1) * outside / (box.width * box.height)
                moves = np.vstack([flow[step.frame : step.frame + GAP].sum(0).reshape(-1, 3), np.zeros(3)])
                moves /= np.maximum(coverage, _LEAST_COVERAGE)[:, None]
                yield step.frame, step.pixels, np.stack([step.squared_errors(moves[patch[step.pixels]]), still])


def next_frames_of(clip: Clip, camera: str) -> NextFrames | None:
    """Make ready to score the camera of that name in the clip's take, if it has real depth."""
    for one in clip.take:
        if one.camera_name == camera and has_real_depth(one):
            return _next_frames(one)
    return None


@lru_cache(maxsize=3)  # the cameras of one take, each of which is scored once for every source
def _next_frames(clip: Clip) -> NextFrames:
    return NextFrames(*prepare(clip, 1, 1, flow=False, store=PreparedStore(keep=False)).whole_depth())


def next_frame_scorer(clip: Clip, camera: str, box: Box) -> Scorer | None:
    """Give the scorer of flows in that box, for the camera of that name in the clip's take, if it has real depth."""
    next_frames = next_frames_of(clip, camera)
    return partial(next_frames.squares, box=box) if next_frames else None


def take_by_take(clips: Sequence[Clip]) -> list[Clip]:
    """Bring the real cameras of each take together, where the first of them is, so that each is made ready once."""
    groups: dict[str | Clip, list[Clip]] = {}
    for clip in clips:
        groups.setdefault(clip.take_name if has_real_depth(clip) else clip, []).append(clip)
    return [clip for group in groups.values() for clip in group]


def by_next_frames(clip: Clip, take: Sequence[DepthCrop]) -> ScoredTake:
    """Make ready to score the cameras of a clip's take whose crops are of real depth."""
    scorers = [None if view.rendered else next_frame_scorer(clip, view.camera_name, view.box) for view in take]
    return ScoredTake(take, scorers, clip.take_name)


def next_frame_metrics(errors: Mapping[str, PooledError]) -> dict[str, Any]:
    """Name the errors of `FlowErrors`, and give them as an evaluation stores them."""
    return {_NAMES[name]: one.as_metric(clips=len(one.of_clips)) for name, one in errors.items() if one.zero > 0}
