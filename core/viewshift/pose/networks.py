"""BlazePose's two networks (Bazarevsky et al., 2020): one finds people by their faces, the other one person's joints.

Pictures are (H, W, 3) uint8 blue, green and red. Pixels count from the picture's top left corner.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from viewshift.pose import weights

JOINTS = 33
_POINTS = 39  # the joints, then two points that place the next crop, then four on the hands
_CROP_MARGIN = 1.25
_ANCHORS = ((28, 2), (14, 2), (7, 6))  # the detector's grids: cells on a side, and guesses in each cell
_HEAT_RADIUS = 3  # cells of a joint's heat map, around its first estimate, that refine it
_STDERR = threading.Lock()


@dataclass(frozen=True, eq=False)
class Crop:
    """A square of a picture, which may be turned and may reach beyond the picture."""

    centre: np.ndarray  # (2,) pixels
    side: float
    angle: float = 0  # radians, clockwise

    @staticmethod
    def whole(picture: np.ndarray) -> "Crop":
        height, width = picture.shape[:2]
        return Crop(np.array([width, height]) / 2, max(width, height))

    @staticmethod
    def upright(hips: np.ndarray, above_head: np.ndarray) -> "Crop":
        """Make the crop in which a person is upright, with the hips at its centre."""
        right, down = above_head - hips
        return Crop(hips, max(2 * _CROP_MARGIN * np.hypot(right, down), 1), np.arctan2(right, -down))

    @property
    def rotation(self) -> np.ndarray:
        """The (2, 2) matrix that turns a direction in the crop into one in the picture."""
        cos, sin = np.cos(self.angle), np.sin(self.angle)
        return np.array([[cos, -sin], [sin, cos]])

    def to_picture(self, shares: np.ndarray) -> np.ndarray:
        """Turn points (..., 2), as shares of the crop's side, into the picture's pixels."""
        return self.centre + self.side * (shares - 0.5) @ self.rotation.T

    def cut(self, picture: np.ndarray, size: int) -> np.ndarray:
        """Give the crop as (size, size, 3) float32 red, green and blue from 0 to 1. It is black beyond the picture."""
        import cv2

        # OpenCV counts from the middle of the first pixel.
        first = self.to_picture(np.full(2, 0.5 / size)) - 0.5
        matrix = np.column_stack([self.rotation * self.side / size, first])
        pixels = cv2.warpAffine(picture, matrix, (size, size), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
        return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB) * np.float32(1 / 255)


@dataclass(frozen=True, eq=False)
class Detection:
    """Someone whom the detector has found."""

    score: float
    face: np.ndarray  # (2,) pixels
    crop: Crop


@dataclass(frozen=True, eq=False)
class Pose:
    """One person in one picture."""

    pixels: np.ndarray  # (33, 2)
    metres: np.ndarray  # (33, 3) about the hips: x right, y down, z away
    visibility: np.ndarray  # (33,) from 0 to 1
    presence: float  # from 0 to 1: how sure the network is that this is a person
    crop: Crop  # in which to look for them in the next picture


@contextmanager
def _without_stderr() -> Iterator[None]:
    """Drop what is written to the process's stderr. LiteRT announces its delegate there, and has no setting for it."""
    with _STDERR, os.fdopen(os.dup(2), "w") as stderr, Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr.fileno(), 2)


class _Network:
    """A TensorFlow Lite file, run on one thread."""

    def __init__(self, path: Path) -> None:
        from ai_edge_litert.interpreter import Interpreter

        self._interpreter = Interpreter(model_content=path.read_bytes(), num_threads=1)
        with _without_stderr():
            self._interpreter.allocate_tensors()
        (given,) = self._interpreter.get_input_details()
        self.size = int(given["shape"][1])
        self._input = given["index"]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]

    def __call__(self, picture: np.ndarray) -> list[np.ndarray]:
        self._interpreter.set_tensor(self._input, picture[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(output)[0] for output in self._outputs]


class BlazePose:
    """Both networks. Only one thread at a time may use them."""

    def __init__(self) -> None:
        self._detector, self._landmarks = map(_Network, weights.paths())
        grids = [(np.indices((cells, cells)).T.reshape(-1, 2) + 0.5) / cells for cells, _ in _ANCHORS]
        self._anchors = np.concatenate([grid.repeat(n, 0) for grid, (_, n) in zip(grids, _ANCHORS, strict=True)])

    def detect(self, picture: np.ndarray, crop: Crop, least_score: float) -> list[Detection]:
        """Find the people in a crop, the likeliest first. Guesses at one face are averaged."""
        size = self._detector.size
        values, logits = self._detector(2 * crop.cut(picture, size) - 1)
        scores = _sigmoid(logits[:, 0])
        kept = np.flatnonzero(scores >= least_score)
        kept = kept[np.argsort(-scores[kept])]
        scores = scores[kept]
        # Pairs of numbers: the face's middle, its width and height, the hips, a point above the head, and two others.
        pairs = values[kept].reshape(len(kept), 6, 2) / size
        points = crop.to_picture(pairs[:, [0, 2, 3]] + self._anchors[kept, None])
        face_sizes = crop.side * pairs[:, 1].max(1)
        found = []
        is_left = face_sizes > 0
        while is_left.any():
            best = is_left.argmax()
            same = is_left & (np.linalg.norm(points[:, 0] - points[best, 0], axis=1) < 0.6 * face_sizes[best])
            face, hips, above_head = np.average(points[same], 0, scores[same])
            found.append(Detection(float(scores[best]), face, Crop.upright(hips, above_head)))
            is_left &= ~same
        return found

    def pose(self, picture: np.ndarray, crop: Crop) -> Pose | None:
        """Estimate the joints of the person whom a crop holds upright, or give None if nobody is there."""
        size = self._landmarks.size
        values, (presence,), _, heat, metres = self._landmarks(crop.cut(picture, size))
        if not presence >= 0.5:
            return None
        values = values.reshape(_POINTS, 5)
        pixels = crop.to_picture(_refined(values[:, :2] / size, heat))
        metres = metres.reshape(_POINTS, 3)[:JOINTS]
        metres[:, :2] = metres[:, :2] @ crop.rotation.T
        following = Crop.upright(pixels[JOINTS], pixels[JOINTS + 1])
        return Pose(pixels[:JOINTS], metres, _sigmoid(values[:JOINTS, 3]), float(presence), following)


def _refined(shares: np.ndarray, heat: np.ndarray) -> np.ndarray:
    """Move each point (N, 2) to the middle of the heat around it in its map (S, S, N), where that has a clear peak."""
    side = len(heat)
    steps = np.arange(-_HEAT_RADIUS, _HEAT_RADIUS + 1)
    around = np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
    cells = np.floor(shares * side).astype(int)[:, None] + around
    inside = cells.clip(0, side - 1)
    heats = _sigmoid(heat[inside[..., 1], inside[..., 0], np.arange(len(shares))[:, None]])
    heats *= (cells == inside).all(-1)
    middles = (heats[..., None] * cells).sum(1) / heats.sum(1, keepdims=True).clip(1e-9) / side
    return np.where(heats.max(1, keepdims=True) >= 0.5, middles, shares)


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-logits.clip(-50, 50)))
