"""What the models say about a clip, as plain arrays. T frames, P people, J joints of the clip's own layout."""

import io
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from viewshift.clip import Skeleton
from viewshift.files import write_whole
from viewshift.geometry import schemes
from viewshift.geometry.rotations import apply_per_frame, to_angle_curves

# 2 added `layout`, `rendered_views`, and results that have scores alone; 3 added `input_layout` and `input_digest`.
VERSION = 3


@dataclass(frozen=True, eq=False)
class _StorableResult:
    model: str  # name and hash
    provenance: str = field(default="", kw_only=True)  # what it was trained on

    def save(self, path: Path, **others: str | np.ndarray) -> None:
        """Write the arrays as a `.npz`, with any `others` beside them."""
        arrays: dict[str, Any] = {part.name: getattr(self, part.name) for part in fields(self)} | others
        arrays = {name: value for name, value in arrays.items() if value is not None}
        buffer = io.BytesIO()
        np.savez_compressed(buffer, allow_pickle=False, version=VERSION, **arrays)
        write_whole(path, buffer.getvalue())


@dataclass(frozen=True, eq=False)
class ClassScores(_StorableResult):
    """A classifier's probabilities for one clip."""

    scores: np.ndarray  # (classes,), summing to 1
    classes: tuple[str, ...]

    @property
    def top_class(self) -> str:
        """The class with the highest score."""
        return self.classes[int(self.scores.argmax())]


@dataclass(frozen=True, eq=False)
class ViewAdaptation(_StorableResult):
    """A virtual camera for each frame of a clip, and the skeleton before and after it.

    Wherever `present`, transformed = rotation @ (skeleton - translation). Elsewhere both skeletons are zero.
    """

    skeleton: np.ndarray  # (T, P, J, 3) metres, after centring
    transformed: np.ndarray  # (T, P, J, 3) metres
    rotation: np.ndarray  # (T, 3, 3); its rows are the virtual camera's axes
    translation: np.ndarray  # (T, 3) metres; where the virtual camera stands
    present: np.ndarray  # (T, P)
    layout: str  # the name of the joints' layout
    scores: np.ndarray = field(default_factory=lambda: np.zeros(0, np.float32))  # (classes,), or empty
    classes: tuple[str, ...] = ()

    @property
    def angles(self) -> np.ndarray:
        """(T, 3) radians: α, β and γ, free of jumps by a whole turn."""
        return to_angle_curves(self.rotation)


@dataclass(frozen=True, eq=False)
class FlowPrediction(_StorableResult):
    """The predicted and the true flow of a take's cameras, in metres per frame: right, down and away in each."""

    views: tuple[str, ...]  # camera names, the source first
    predicted: np.ndarray  # (views, T, 28, 28, 3)
    target: np.ndarray  # likewise; NaN for a camera whose true flow cannot be had
    box: np.ndarray  # (views, 4): left, top, right and bottom of each crop, in depth pixels
    rendered: bool  # the studio made the depth of some camera
    rendered_views: tuple[bool, ...]  # for each camera, whether the studio made its depth and true flow
    scores: np.ndarray | None = None  # (classes,), where the model has an action classifier
    classes: tuple[str, ...] | None = None


Prediction = ViewAdaptation | FlowPrediction | ClassScores


def centred(skeleton: Skeleton, scheme: str) -> np.ndarray:
    """Give the joints (T, P, J, 3) about the main actor's centre in the first frame that has the main actor."""
    origin = schemes.origin(scheme, skeleton.joints[skeleton.present[:, 0]], skeleton.layout)
    return (skeleton.joints - origin) * skeleton.present[..., None, None]


def adaptation(
    skeleton: Skeleton, scheme: str, rotation: np.ndarray, translation: np.ndarray, model: str
) -> ViewAdaptation:
    """Apply a camera that is given for each frame that has the main actor. In the other frames it holds still."""
    latest = np.maximum(np.cumsum(skeleton.present[:, 0]) - 1, 0)
    rotation = rotation[latest].astype(np.float32)
    translation = translation[latest].astype(np.float32)
    joints = centred(skeleton, scheme)
    moved = apply_per_frame(rotation, translation, joints) * skeleton.present[..., None, None]
    return ViewAdaptation(model, joints, moved, rotation, translation, skeleton.present, skeleton.layout.name)
