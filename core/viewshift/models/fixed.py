"""The schemes that give a fixed viewpoint by a rule, and need no training."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from viewshift.clip import Skeleton
from viewshift.geometry import schemes
from viewshift.models.model_input import ClipLike, ModelInput, as_clip
from viewshift.models.results import ViewAdaptation, adaptation, centred
from viewshift.models.spec import Capability


@dataclass(frozen=True)
class FixedScheme:
    """One of `schemes.FIXED`, as a model with the capability `adapt`."""

    scheme: str

    capabilities: ClassVar[frozenset[Capability]] = frozenset({"adapt"})
    weights_hash: ClassVar[str] = ""
    card: ClassVar[None] = None
    training: ClassVar[None] = None
    crop_format: ClassVar[None] = None
    stored: ClassVar[bool] = False

    @property
    def name(self) -> str:
        return schemes.title(self.scheme)

    @property
    def identity(self) -> str:
        return self.name

    def predict(self, clip: ClipLike) -> ViewAdaptation:
        clip = as_clip(clip)
        return replace(apply_fixed(self.scheme, clip.bodies()), fps=clip.dataset.fps)

    def about(self, given: ModelInput) -> str:
        return f"{self.name}, a fixed rule"

    def adapt(self, inputs: Sequence[ModelInput]) -> list[ViewAdaptation]:
        return [apply_fixed(self.scheme, given.skeleton()) for given in inputs]


def apply_fixed(scheme: str, skeleton: Skeleton) -> ViewAdaptation:
    """Transform a skeleton by one of the schemes that need no model."""
    joints = centred(skeleton, scheme)[skeleton.present[:, 0]]
    rotation, translation = schemes.fixed_transform(scheme, joints, skeleton.layout)
    return adaptation(skeleton, scheme, rotation, translation, schemes.title(scheme))
