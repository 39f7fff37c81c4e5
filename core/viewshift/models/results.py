"""What the models say about a clip, as plain arrays. T frames, P people, J joints of the clip's own layout."""

import io
import os
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from viewshift.checking import checked
from viewshift.clip import Skeleton
from viewshift.errors import Unfit
from viewshift.files import typed_path, write_whole
from viewshift.geometry import schemes
from viewshift.geometry.rotations import apply_per_frame, to_angle_curves
from viewshift.inline import PlaysInline

if TYPE_CHECKING:
    import pandas as pd

# 2 added `layout`, `rendered_views`, and results that have scores alone; 3 added `input_layout` and `input_digest`.
VERSION = 3


@dataclass(frozen=True, eq=False, repr=False)
class _StorableResult(PlaysInline):
    model: str  # name and hash
    provenance: str = field(default="", kw_only=True)  # what it was trained on
    fps: float = field(default=30, kw_only=True)  # of its clip, for a notebook's film. It is not stored

    def __repr__(self) -> str:
        arrays = ", ".join(f".{name}" for name, value in vars(self).items() if isinstance(value, np.ndarray))
        answer = f"{self.top_class} ({self._scored()[0].max():.0%}); " if len(self._scored()[0]) else ""
        return f"<{type(self).__name__} by {self.model}: {answer}{arrays}>"

    def _scored(self) -> tuple[np.ndarray, tuple[str, ...]]:
        """Give the scores and their classes. Both are empty if the model has no classifier."""
        classes = vars(self)["classes"] or ()
        return vars(self)["scores"] if classes else np.zeros(0), classes

    @property
    def top_class(self) -> str:
        """The class with the highest score."""
        scores, classes = self._scored()
        if not classes:
            raise Unfit(f"{self.model} has no classifier, so its result has no class")
        return classes[int(scores.argmax())]

    @property
    def per_class(self) -> "pd.DataFrame":
        """A table of each `class` and its `score`, the highest first. It is empty if the model has no classifier."""
        import pandas as pd

        scores, classes = self._scored()
        return pd.DataFrame({"class": classes, "score": scores}).sort_values(
            "score", ascending=False, ignore_index=True
        )

    @checked
    def save(self, path: str | os.PathLike[str], **others: str | np.ndarray) -> None:
        """Write the arrays as a `.npz`, with any `others` beside them."""
        arrays: dict[str, Any] = {part.name: getattr(self, part.name) for part in fields(self) if part.name != "fps"}
        arrays |= others
        arrays = {name: value for name, value in arrays.items() if value is not None}
        buffer = io.BytesIO()
        np.savez_compressed(buffer, allow_pickle=False, version=VERSION, **arrays)
        write_whole(typed_path(path), buffer.getvalue())


@dataclass(frozen=True, eq=False, repr=False)
class ClassScores(_StorableResult):
    """A classifier's probabilities for one clip. `top_class` is its answer, and `per_class` a table of them all."""

    scores: np.ndarray  # (classes,), summing to 1
    classes: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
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

    @property
    def per_frame(self) -> "pd.DataFrame":
        """A table of the camera in each `frame`: `alpha`, `beta` and `gamma` in degrees, `x`, `y` and `z` in metres."""
        import pandas as pd

        values = np.hstack([np.degrees(self.angles), self.translation])
        return pd.DataFrame(values, columns=["alpha", "beta", "gamma", "x", "y", "z"]).reset_index(names="frame")


@dataclass(frozen=True, eq=False, repr=False)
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
