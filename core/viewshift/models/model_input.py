"""What a model is given: a clip, with whatever of it has been read already."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from viewshift.checking import WrongArgument, told
from viewshift.clip import Clip, DataSet, Skeleton
from viewshift.progress import Progress
from viewshift.sceneflow.crop_sources import Depth, depth_crops
from viewshift.sceneflow.depth_crop import CropFormat, DepthCrop

T = TypeVar("T")
ClipLike = Clip | Skeleton | ArrayLike  # what a user may give to a model

_JOINTS = DataSet("joints", "your joints", (), fps=30)


class ModelInput:
    """One clip on its way into a model. The model takes the part that it needs, and prepares that itself.

    A part that was not given is read when it is first asked for. Keep an input no longer than its results are needed.
    """

    def __init__(self, clip: Clip, skeleton: Skeleton | None = None, crop: DepthCrop | None = None) -> None:
        """`crop` is that of the clip's own camera, in the format of the model that will be given this input."""
        self.clip = clip
        self._skeleton = skeleton
        self._crop = crop
        self._computed: dict[Hashable, Any] = {}

    def skeleton(self) -> Skeleton:
        """Give the clip's skeleton, which has someone in it."""
        if self._skeleton is None:
            self._skeleton = self.clip.bodies()
        return self._skeleton

    def crop(self, crop_format: CropFormat) -> DepthCrop:
        """Give the depth crop of the clip's own camera: real where the clip has depth, else rendered."""
        if self._crop is None:
            self._crop = depth_crops(self.clip, crop_format, solve=crop_format.input == "flow")[0]
        return self._crop

    def read_take(self, crop_format: CropFormat, depth: Depth, progress: Progress) -> list[DepthCrop]:
        """Read the depth crops of the whole take, the clip's camera first. That one is this input's from now on."""
        take = depth_crops(self.clip, crop_format, depth, progress)
        self._crop = take[0]
        return take

    def with_skeleton(self, skeleton: Skeleton) -> "ModelInput":
        """Make an input of the same clip with other joints. A user's model finds them in `clip.skeleton()`.

        The clip has no skeleton file, as a model that read it would seem to be untouched by any change.
        """
        files = dict(self.clip.files)
        files.pop("skeleton", None)
        return ModelInput(replace(self.clip, files=files, read_skeleton=partial(replace, skeleton)), skeleton)


def as_clip(given: ClipLike) -> Clip:
    """Make a clip of a skeleton or of an array of joints, which is checked. A clip stays as it is."""
    if isinstance(given, Clip):
        return given
    if isinstance(given, Skeleton):  # its joints may have been edited, or cut
        skeleton = Skeleton.of(given.joints, given.layout, given.fps)
        if skeleton.joints.shape[:2] == given.present.shape:
            skeleton = with_joints(replace(given, present=given.present & skeleton.present), skeleton.joints)
    elif hasattr(given, "shape") or (isinstance(given, list) and given and isinstance(given[0], list | np.ndarray)):
        skeleton = Skeleton.of(given)
    else:
        hint = f"; catalogue[{given!r:.60}] gives the clip of that name" if isinstance(given, str) else ""
        raise WrongArgument(f"expected one clip, a Skeleton or an array of joints, not {told(given)}{hint}")
    dataset = replace(_JOINTS, fps=skeleton.fps)
    return Clip(dataset.title, dataset, dataset.title, None, {}, partial(replace, skeleton))


def with_joints(skeleton: Skeleton, joints: np.ndarray) -> Skeleton:
    """Put other joints in a skeleton, and drop what would still tell where the old ones were. Absent is zero."""
    joints = (joints * skeleton.present[..., None, None]).astype(np.float32)
    return replace(skeleton, joints=joints, depth_pixels=None, colour_pixels=None, as_stored=None)


def computed_once(
    key: Hashable, inputs: Sequence[ModelInput], compute: Callable[[list[ModelInput]], Iterable[T]]
) -> list[T]:
    """Give a value for each input, computing only those that the inputs do not hold under that key yet.

    With the model as the key, its capabilities share one pass of its network over an input.
    """
    missing = [given for given in inputs if key not in given._computed]
    if missing:
        for given, value in zip(missing, compute(missing), strict=True):
            given._computed[key] = value
    return [given._computed[key] for given in inputs]
