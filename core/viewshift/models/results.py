"""What the models say about a clip, as plain arrays. T frames, P people, J joints of the clip's own layout."""

import io
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from viewshift.clip import Skeleton
from viewshift.files import write_whole
from viewshift.geometry import schemes
from viewshift.geometry.rotations import apply_per_frame, to_angles

VERSION = 1


@dataclass(frozen=True, eq=False)
class _Result:
    model: str  # name and hash
    provenance: str = field(default="", kw_only=True)  # what it was trained on

    def save(self, path: Path, **texts: str) -> None:
        """Write the arrays as a `.npz`, with any `texts` beside them."""
        arrays: dict[str, Any] = {part.name: getattr(self, part.name) for part in fields(self)} | texts
        arrays = {name: value for name, value in arrays.items() if value is not None}
        buffer = io.BytesIO()
        np.savez_compressed(buffer, allow_pickle=False, version=VERSION, **arrays)
        write_whole(path, buffer.getvalue())


@dataclass(frozen=True, eq=False)
class ViewAdaptation(_Result):
    """Wherever `present`, transformed = rotation @ (skeleton - translation). Elsewhere both skeletons are zero."""

    skeleton: np.ndarray  # (T, P, J, 3) metres, after centring
    transformed: np.ndarray  # (T, P, J, 3) metres
    rotation: np.ndarray  # (T, 3, 3); its rows are the virtual camera's axes
    translation: np.ndarray  # (T, 3) metres; where the virtual camera stands
    present: np.ndarray  # (T, P)
    scores: np.ndarray  # (classes,), summing to 1; empty where no model ran
    classes: tuple[str, ...]

    @property
    def angles(self) -> np.ndarray:
        """(T, 3) radians: α, β and γ, free of jumps by a whole turn."""
        return np.unwrap(to_angles(self.rotation), axis=0)


@dataclass(frozen=True, eq=False)
class FlowPrediction(_Result):
    """Flows are metres per frame: right, down and away in each camera's own axes."""

    views: tuple[str, ...]  # camera names, the source first
    predicted: np.ndarray  # (views, T, 28, 28, 3)
    target: np.ndarray  # likewise; NaN for a camera whose true flow cannot be had
    box: np.ndarray  # (views, 4): left, top, right and bottom of each crop, in depth pixels
    rendered: bool
    scores: np.ndarray | None = None  # (classes,), where the model has an action classifier
    classes: tuple[str, ...] | None = None


def centred(skeleton: Skeleton, scheme: str) -> np.ndarray:
    """(T, P, J, 3) about the main actor's centre in the first frame that has them."""
    origin = schemes.origin(scheme, skeleton.joints[skeleton.present[:, 0]], skeleton.layout)
    return (skeleton.joints - origin) * skeleton.present[..., None, None]


def adaptation(
    skeleton: Skeleton,
    scheme: str,
    transform: tuple[np.ndarray, np.ndarray],
    model: str,
    scores: np.ndarray,
    classes: tuple[str, ...],
) -> ViewAdaptation:
    """From a transform for each frame that has the main actor. In the other frames the camera holds still."""
    latest = np.maximum(np.cumsum(skeleton.present[:, 0]) - 1, 0)
    rotation, translation = (part[latest].astype(np.float32) for part in transform)
    joints = centred(skeleton, scheme)
    moved = apply_per_frame(rotation, translation, joints) * skeleton.present[..., None, None]
    return ViewAdaptation(model, joints, moved, rotation, translation, skeleton.present, scores, classes)


def apply_fixed(scheme: str, skeleton: Skeleton) -> ViewAdaptation:
    """One of the six schemes that need no model."""
    transform = schemes.fixed_transform(scheme, centred(skeleton, scheme)[skeleton.present[:, 0]], skeleton.layout)
    return adaptation(skeleton, scheme, transform, schemes.title(scheme), np.zeros(0, np.float32), ())
