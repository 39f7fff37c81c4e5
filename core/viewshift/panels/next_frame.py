"""The next-frame error of one camera with real depth, as a number, a map and a curve."""

from dataclasses import dataclass

import numpy as np

from viewshift.data.io.images import opencv
from viewshift.evaluation.metrics.next_frame_error import FARTHEST, GAP, NOISE, NextFrames
from viewshift.panels.flow_painting import coverage_of
from viewshift.panels.relief import Relief
from viewshift.sceneflow.depth_crop import DepthCrop

NEXT_FRAME = (
    f"The next-frame error is the squared distance from each point, moved by the flow, to the depth {GAP} frames "
    "later, as a share of that for no motion."
)
NEXT_FRAME_CURVE = (
    f"The next-frame error is the root mean square distance from each point, moved by the flow, to the depth {GAP} "
    "frames later, per frame."
)
OWN_VIEW = "Own view is the error of the flow that the model finds in that camera's own depth."
NEXT_FRAME_LIMITS = (
    f"It needs no true flow. It cannot see motion along a surface, or an error under {1000 * NOISE:.0f} mm, and counts "
    f"none as over {100 * FARTHEST:.0f} cm. Noise keeps even a right flow above 0, and near 1 if little moves. "
    + OWN_VIEW
)


@dataclass(frozen=True, eq=False)
class NextFrameError:
    """How far one camera's points, moved by a flow, land from its later depth. That is measured at N frames."""

    flow: np.ndarray  # (T, h, w, 3)
    frames: np.ndarray  # (N,)
    # (3, N, h, w): each patch's summed squared errors under the flow and under no motion, and its count of points
    sums: np.ndarray

    @staticmethod
    def of(next_frames: NextFrames, flow: np.ndarray, view: DepthCrop) -> "NextFrameError | None":
        """Measure a flow of that crop. Give None if nothing moves by more than the noise."""
        error = NextFrameError(flow, *next_frames.by_patch(flow, view.box))
        return error if error.sums[1].any() else None

    @property
    def relative(self) -> float:
        """The error as a share of that of no motion, as `evaluate` pools it."""
        return float(self.sums[0].sum() / self.sums[1].sum())

    @property
    def over_time(self) -> np.ndarray:
        """The root mean square (2, N) under the flow and under no motion, in millimetres per frame."""
        totals = self.sums.sum((2, 3))
        return 1000 * np.sqrt(totals[:2] / np.maximum(totals[2], 1)) / GAP

    def map(self, view: DepthCrop, relief: Relief | None) -> np.ndarray:
        """Give the error (T, h, w, 1) in metres per frame. With the crop's `relief`, as patch means like a flow's.

        A frame takes the nearest that was measured. A patch without points, as on a thin arm, takes its neighbours'.
        """
        errors, _, counts = self.sums
        if relief:
            around = [np.stack([opencv().blur(frame, (3, 3)) for frame in one]) for one in (errors, counts)]
            errors, counts = np.where(counts > 0, [errors, counts], around)
        values = np.sqrt(errors.clip(0) / np.maximum(counts, 1e-3))[..., None].astype(np.float32) / GAP
        values = values[np.abs(np.arange(len(view.depth))[:, None] - self.frames).argmin(1)]
        return values * coverage_of(relief.without_floor(), values.shape[1]) if relief else values
