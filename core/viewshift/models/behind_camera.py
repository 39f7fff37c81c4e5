"""A classifier that sees each skeleton through another model's virtual camera."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from viewshift import cache
from viewshift.clip import Skeleton
from viewshift.errors import Unfit
from viewshift.geometry.schemes import BASELINE
from viewshift.models import prediction
from viewshift.models.card import Card, Training
from viewshift.models.fixed import FixedScheme
from viewshift.models.model_input import ClipLike, ModelInput, as_clip, computed_once, with_joints
from viewshift.models.protocols import Adapts, Classifies, Model, can_adapt, can_classify, can_embed
from viewshift.models.results import ClassScores, ViewAdaptation
from viewshift.models.spec import Capability


@dataclass(frozen=True)
class BehindCamera:
    """One model made of two. It adapts as `camera` does, and classifies and embeds what that camera sees."""

    classifier: Classifies
    camera: Adapts

    crop_format: ClassVar[None] = None

    @staticmethod
    def of(classifier: Model, camera: Model) -> "BehindCamera":
        """Join two models, or raise `Unfit` if one of them cannot play its part."""
        require_pair(classifier.name, classifier.capabilities, camera.name, camera.capabilities)
        assert can_classify(classifier) and can_adapt(camera)
        if classifier.stored:
            raise Unfit(f"{classifier.name} is a stored result, so no camera can be put in front of it")
        if classifier.crop_format:
            raise Unfit(f"{classifier.name} takes pictures, so no virtual camera can be put in front of it")
        return BehindCamera(classifier, camera)

    @property
    def name(self) -> str:
        return pair_name(self.classifier.name, self.camera.name)

    @property
    def weights_hash(self) -> str:
        """A hash of both models. Empty if viewshift lacks the weights of either."""
        camera = self.camera.name if isinstance(self.camera, FixedScheme) else self.camera.weights_hash
        if not camera or not self.classifier.weights_hash:
            return ""
        settings = self.camera.card.architecture.model_dump(mode="json") if self.camera.card else None
        return cache.key(self.classifier.weights_hash, camera, settings)[:12]

    @property
    def identity(self) -> str:
        return f"{self.name} {self.weights_hash}".rstrip()

    @property
    def card(self) -> Card | None:
        """The classifier's card, which tells whose classes the scores are of."""
        return self.classifier.card

    @property
    def training(self) -> Training | None:
        return self.classifier.training

    @property
    def capabilities(self) -> frozenset[Capability]:
        return pair_capabilities(self.classifier.capabilities)

    @property
    def stored(self) -> bool:
        return self.camera.stored

    def about(self, given: ModelInput) -> str:
        return f"{self.classifier.about(self._seen([given])[0])}; behind {self.camera.about(given)}"

    def predict(self, clip: ClipLike) -> ViewAdaptation:
        """Give the clip's virtual camera, with the classifier's scores."""
        given = ModelInput(as_clip(clip))
        (result,) = prediction.adapt_and_classify(self, [given])
        return replace(result, provenance=self.about(given), fps=given.clip.dataset.fps)

    def adapt(self, inputs: Sequence[ModelInput]) -> list[ViewAdaptation]:
        adapted = computed_once((self, "adapted"), inputs, self.camera.adapt)
        return [replace(result, model=self.identity, scores=np.zeros(0, np.float32), classes=()) for result in adapted]

    def classify(self, inputs: Sequence[ModelInput]) -> list[ClassScores]:
        return [replace(result, model=self.identity) for result in self.classifier.classify(self._seen(inputs))]

    def embed(self, inputs: Sequence[ModelInput]) -> np.ndarray:
        assert can_embed(self.classifier)
        return self.classifier.embed(self._seen(inputs))

    def classify_adapted(self, given: ModelInput, result: ViewAdaptation) -> ClassScores:
        return self.classifier.classify([given.with_skeleton(as_recording(given.skeleton(), result))])[0]

    def _seen(self, inputs: Sequence[ModelInput]) -> list[ModelInput]:
        """Give the inputs as the classifier gets them."""

        def through_camera(missing: list[ModelInput]) -> list[ModelInput]:
            adapted = computed_once((self, "adapted"), missing, self.camera.adapt)
            pairs = zip(missing, adapted, strict=True)
            return [given.with_skeleton(as_recording(given.skeleton(), result)) for given, result in pairs]

        return computed_once((self, "seen"), inputs, through_camera)


def fixed_scheme(model: Model) -> str:
    """Give the rule that chooses a model's viewpoint. It is empty if its camera is learned, or it has none."""
    if isinstance(model, BehindCamera):
        return fixed_scheme(model.camera)
    if isinstance(model, FixedScheme):
        return model.scheme
    return model.card.architecture.fixed_scheme if model.card else ""


def control_for(model: Model) -> BehindCamera | None:
    """Given a classifier behind a learned camera, put it behind the best fixed rule. Any other model has no control."""
    if not isinstance(model, BehindCamera) or fixed_scheme(model):
        return None
    return BehindCamera(model.classifier, FixedScheme(BASELINE))


def with_controls(models: Sequence[Model]) -> list[Model]:
    """List the models, and then each of their controls that is not among them."""
    given = {model.identity for model in models}
    controls = {control.identity: control for control in map(control_for, models) if control}
    return [*models, *(control for identity, control in controls.items() if identity not in given)]


def as_recording(skeleton: Skeleton, result: ViewAdaptation) -> Skeleton:
    """Make a transformed skeleton look like a sensor's: the main actor starts where they stood, and absent is zero.

    A virtual camera stands within the body, where no sensor can, and a classifier may do no centring of its own.
    """
    present = skeleton.present & result.present
    first = int(present[:, 0].argmax())
    layout = skeleton.layout
    stood = layout.midpoint(skeleton.joints[first, 0], layout.centre)
    shift = stood - layout.midpoint(result.transformed[first, 0], layout.centre)
    return with_joints(replace(skeleton, present=present), result.transformed + shift)


def pair_name(classifier: str, camera: str) -> str:
    """Name the pair of two models with these names."""
    return f"{classifier} behind {camera}"


def pair_capabilities(of_classifier: frozenset[Capability]) -> frozenset[Capability]:
    """Tell what a classifier with these capabilities can do behind a camera."""
    return of_classifier | {"adapt"}


def require_pair(
    classifier: str, of_classifier: frozenset[Capability], camera: str, of_camera: frozenset[Capability]
) -> None:
    """Refuse two models, given by their names and capabilities, that are not a skeleton classifier and a camera."""
    if "classify" not in of_classifier or "flow" in of_classifier:
        raise Unfit(f"{classifier} is no classifier of skeletons; a pair is written CLASSIFIER@CAMERA")
    if "adapt" not in of_camera:
        raise Unfit(f"{camera} places no virtual camera; a pair is written CLASSIFIER@CAMERA")
