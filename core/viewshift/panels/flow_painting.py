"""Flow, or its error, as a picture: painted on the people's lit depth, or as its bare patches."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from viewshift.data.io.images import opencv
from viewshift.drawing.flow_colours import to_heat, to_rgb
from viewshift.geometry.cameras import Box
from viewshift.panels.contents import Picture
from viewshift.panels.relief import Relief

FlowStyle = Literal["person", "patches"]
LEAST_GAIN, MOST_GAIN = 0.1, 10
_FINER = 4  # times as many colours as patches are mixed along each side
_LEAST_COVERAGE = 0.2  # of a patch: a sliver's flow would be enlarged too much
_ARROW = 3  # patches: the length of an arrow at full colour
_SHORTEST_ARROW = 0.2  # of that
_BARBS = np.array([[[-0.3, 0.18], [-0.18, -0.3]], [[-0.3, -0.18], [0.18, -0.3]]])  # from an arrow to its head's sides


@dataclass(frozen=True)
class FlowLook:
    """How the user wants flow to be drawn."""

    style: FlowStyle = "person"
    gain: float = 1  # times as strong as the scale that suits the clip
    arrows: bool = False

    def scale(self, usual: int) -> int:
        """Give the millimetres per frame at full colour."""
        return max(1, round(usual / self.gain))


@dataclass(frozen=True, eq=False)
class PatchMap:
    """A flow or an error in each patch of a depth crop, as the mean in which pixels without depth count as zero."""

    values: np.ndarray  # (T, h, w, 3) flow or (T, h, w, 1) error, in metres per frame
    relief: Relief | None  # None if there is no depth to paint on
    scale: int  # millimetres per frame at full colour
    look: FlowLook

    @property
    def is_painted(self) -> bool:
        return self.relief is not None and self.look.style == "person"

    @property
    def view(self) -> Box:
        """The square of the crop that is shown, in shares of its side."""
        return self.relief.view if self.relief and self.is_painted else Box(0, 0, 1, 1)

    @cached_property
    def patches(self) -> np.ndarray:
        """The colour (T, h, w, 3) of each patch: if it is painted, that of the body in it."""
        if self.relief and self.is_painted:
            return self._colours(body_flow(self.values, self.relief.crop.depth))
        return self._colours(self.values)

    def pixels(self, frame: int, shown_side: float = np.inf) -> np.ndarray:
        """Draw one frame: as RGBA if it is painted, else as the patches' RGB."""
        if not (self.relief and self.is_painted):
            return self.patches[frame]
        cv2 = opencv()
        coverage = self._coverage(frame)
        both = np.dstack([self.values[frame] * (coverage > 0), coverage]).astype(np.float32)
        both = cv2.GaussianBlur(cv2.resize(both, None, fx=_FINER, fy=_FINER), (0, 0), _FINER / 3)
        colours = self._colours(both[..., :-1] / np.maximum(both[..., -1:], _LEAST_COVERAGE))
        return self.relief.painted(frame, colours, shown_side)

    def arrows(self, frame: int) -> np.ndarray:
        """Give lines (N, 5, 2), in shares of the picture, along the motion across it. Every other patch has one."""
        if not self.look.arrows or self.values.shape[-1] == 1:
            return np.zeros((0, 5, 2))
        steps = 1000 * self.values[frame, ..., :2] / self.scale
        if self.is_painted:
            coverage = self._coverage(frame)
            steps = steps * (coverage > _LEAST_COVERAGE) / np.maximum(coverage, _LEAST_COVERAGE)
        lengths = np.linalg.norm(steps, axis=-1)
        rows, columns = np.nonzero((lengths > _SHORTEST_ARROW) & (np.indices(lengths.shape).sum(0) % 2 == 0))
        steps = _ARROW * steps[rows, columns] / np.maximum(lengths[rows, columns, None], 1)
        tails = np.stack([columns, rows], -1) + 0.5
        tips = tails + steps
        one_side, other_side = tips + steps / np.sqrt(np.linalg.norm(steps, axis=-1, keepdims=True)) @ _BARBS
        lines = np.stack([tails, tips, one_side, tips, other_side], 1) / lengths.shape[::-1]
        return (lines - [self.view.left, self.view.top]) / self.view.width

    def _coverage(self, frame: int) -> np.ndarray:
        assert self.relief
        return coverage_of(self.relief.crop.depth[frame : frame + 1], self.values.shape[1])[0]

    def _colours(self, values: np.ndarray) -> np.ndarray:
        return to_heat(1000 * values[..., 0] / self.scale) if values.shape[-1] == 1 else to_rgb(values, self.scale)


def coverage_of(depth: np.ndarray, cells: int) -> np.ndarray:
    """Give the share (T, cells, cells, 1) of each patch of the depth (T, S, S) that has any."""
    frames, side = depth.shape[:2]
    cv2 = opencv()
    column = (depth > 0).reshape(frames * side, side).astype(np.float32)
    return cv2.resize(column, (cells, frames * cells), interpolation=cv2.INTER_AREA).reshape(frames, cells, cells, 1)


def body_flow(flow: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """Turn the patch means (T, h, w, 3) of a crop with that depth into the motion of the body in each patch."""
    coverage = coverage_of(depth[: len(flow)], flow.shape[1])
    return flow[: len(coverage)] * (coverage > 0) / np.maximum(coverage, _LEAST_COVERAGE)


def flow_picture(flow: np.ndarray, relief: Relief | None, scale: int, look: FlowLook | None = None) -> Picture:
    """Make the picture of a flow (T, h, w, 3), or an error (T, h, w, 1), with full colour at `scale` mm per frame."""
    patch_map = PatchMap(flow, relief, scale, look or FlowLook())
    return Picture(patch_map.patches, patch_map=patch_map)


def restyled(picture: Picture, look: FlowLook, scale: int | None) -> Picture:
    """Give a picture of flow or error another look and scale. Any other picture stays as it is."""
    old = picture.patch_map
    if not isinstance(old, PatchMap) or scale is None or (old.look, old.scale) == (look, scale):
        return picture
    patch_map = replace(old, look=look, scale=scale)
    return replace(picture, frames=patch_map.patches, patch_map=patch_map)
