"""What a model can do. Panels, figures, metrics and commands ask for a capability, never for a class.

Trained networks, fixed schemes, stored results and users' objects all implement `Model`, and some of the protocols
below. Each `can_...` function tells whether a model has one, and lets the type checker know.
"""

from collections.abc import Sequence
from typing import Any, Protocol, TypeGuard

import numpy as np

from viewshift.errors import Unfit
from viewshift.models.card import Card, Training
from viewshift.models.model_input import ClipLike, ModelInput
from viewshift.models.results import ClassScores, FlowPrediction, Prediction, ViewAdaptation
from viewshift.models.seen_parts import SeenParts
from viewshift.models.spec import Capability
from viewshift.progress import Progress, silent
from viewshift.sceneflow.crop_sources import Depth
from viewshift.sceneflow.depth_crop import CropFormat, DepthCrop


class Model(Protocol):
    """What every model tells about itself."""

    @property
    def name(self) -> str:
        """A short name, for a list or a message."""

    @property
    def weights_hash(self) -> str:
        """A hash of its weights. Empty if viewshift does not have them."""

    @property
    def identity(self) -> str:
        """Its name and the hash of its weights, as results store them."""

    @property
    def card(self) -> Card | None:
        """Its card, if it comes from a checkpoint."""

    @property
    def training(self) -> Training | None:
        """The data and the split that it was trained on, if those are known."""

    @property
    def capabilities(self) -> frozenset[Capability]:
        """The protocols that it implements."""

    @property
    def crop_format(self) -> CropFormat | None:
        """The pictures that it must be given, or None if it needs only the clip and its skeleton."""

    @property
    def stored(self) -> bool:
        """Whether it gives the same answer however a clip is changed, as stored results do."""

    def __hash__(self) -> int:
        """A model is the key under which its results are cached."""

    def about(self, given: ModelInput) -> str:
        """Say what it is and what it was trained on, to stand beside its result for that input."""

    def predict(self, clip: ClipLike) -> Prediction:
        """Give all that it says about a clip, a `Skeleton` or an array of joints."""


class Adapts(Model, Protocol):
    """The capability `adapt`: the model places a virtual camera before a skeleton."""

    def adapt(self, inputs: Sequence[ModelInput]) -> list[ViewAdaptation]:
        """Give each input's virtual camera, and its skeleton as that camera sees it. Scores come from `classify`."""


class Classifies(Model, Protocol):
    """The capability `classify`: the model scores a clip's action."""

    def classify(self, inputs: Sequence[ModelInput]) -> list[ClassScores]:
        """Give each input's probabilities over the model's own classes."""


class Embeds(Model, Protocol):
    """The capability `embed`: the model describes a whole clip by one vector."""

    def embed(self, inputs: Sequence[ModelInput]) -> np.ndarray:
        """Give (N, D) vectors, one for each input."""


class PredictsFlow(Model, Protocol):
    """The capability `flow`: the model predicts the scene flow that each camera of a take sees."""

    def flow(self, given: ModelInput, depth: Depth = "auto", progress: Progress = silent) -> FlowPrediction:
        """Predict every camera's flow from the input's camera. Scores come from `classify`."""


class CarriesFlow(PredictsFlow, Protocol):
    """A flow model whose steps can be taken one by one, so that it can be measured and given a wrong source.

    A `source` is the model's own record of what it saw. Only the model looks inside it, and it holds nothing on a
    GPU, so that the CPU can take over.
    Flows are (T, 28, 28, 3) metres per frame, for the T frames of the source.
    """

    @property
    def crop_format(self) -> CropFormat:
        """The pictures that it must be given."""

    def read_source(self, crop: DepthCrop) -> Any:
        """Read the source camera's depth crop."""

    def loop_source(self, source: Any, frames: int) -> Any:
        """Repeat or cut a source to that many frames, so that it can stand in for another clip's."""

    def own_flow(self, source: Any, crop: DepthCrop) -> np.ndarray:
        """Predict the flow of the source camera, whose depth crop this is."""

    def cross_flow(self, source: Any, crop: DepthCrop) -> np.ndarray:
        """Predict the flow of another camera. Its depth crop may tell where the people are, but not how they move."""

    def frame_encodings(self, source: Any) -> np.ndarray | None:
        """Give (T, ...) encodings for the view probe, or None if the model has none."""


class ShowsParts(CarriesFlow, Protocol):
    """A flow model that passes motion through body parts, and can show them."""

    def seen_parts(self, source: Any, crop: DepthCrop) -> SeenParts:
        """Give the parts that it finds in any camera's depth crop, with the velocities that it read from the source."""


class FlowsByFrame(CarriesFlow, Protocol):
    """A flow model that can predict any few frames of another camera, and so can follow one that is dragged."""

    def source_at(self, source: Any, frames: np.ndarray) -> Any:
        """Keep those frames of a source, for `cross_flow` on the same frames of another camera."""


class ClassifiesTransformed(Classifies, Protocol):
    """A classifier whose own virtual camera can be bypassed."""

    def classify_transformed(self, given: ModelInput) -> ClassScores:
        """Score a skeleton that is already centred and turned, just as it is."""


class ClassifiesAdapted(Classifies, Protocol):
    """A classifier that stands behind a virtual camera, and can be put behind any other."""

    def classify_adapted(self, given: ModelInput, result: ViewAdaptation) -> ClassScores:
        """Score the input as the camera of that result sees it."""


def can_adapt(model: Model) -> TypeGuard[Adapts]:
    """Tell whether the model places a virtual camera."""
    return "adapt" in model.capabilities


def can_classify(model: Model) -> TypeGuard[Classifies]:
    """Tell whether the model scores actions."""
    return "classify" in model.capabilities


def can_embed(model: Model) -> TypeGuard[Embeds]:
    """Tell whether the model gives a vector for a clip."""
    return "embed" in model.capabilities


def can_flow(model: Model) -> TypeGuard[PredictsFlow]:
    """Tell whether the model predicts flow."""
    return "flow" in model.capabilities


def can_carry_flow(model: Model) -> TypeGuard[CarriesFlow]:
    """Tell whether the model predicts flow from depth crops that viewshift gives it, step by step."""
    return can_flow(model) and model.crop_format is not None


def can_show_parts(model: Model) -> TypeGuard[ShowsParts]:
    """Tell whether the model can show the body parts that it found, and their velocities."""
    return can_carry_flow(model) and hasattr(model, "seen_parts")


def can_flow_by_frame(model: Model) -> TypeGuard[FlowsByFrame]:
    """Tell whether the model can predict any few frames of a camera that viewshift renders."""
    return can_carry_flow(model) and hasattr(model, "source_at")


def can_classify_transformed(model: Model) -> TypeGuard[ClassifiesTransformed]:
    """Tell whether the model can score a skeleton that it did not transform itself."""
    return can_classify(model) and hasattr(model, "classify_transformed")


def can_classify_adapted(model: Model) -> TypeGuard[ClassifiesAdapted]:
    """Tell whether the model can score a clip through a virtual camera that it did not place itself."""
    return can_classify(model) and hasattr(model, "classify_adapted")


def skeleton_classifier(model: Model) -> Classifies:
    """Give the model back if its class scores would follow a changed skeleton, as robustness and explanations need.

    Raises:
        Unfit: With the reason why they would not.
    """
    if not can_classify(model):
        raise Unfit(f"{model.name} has no classifier, so it has no answers that could change")
    if model.stored:
        raise Unfit(
            f"{model.name} holds stored results, which cannot answer for a changed clip; give the model that made them"
        )
    if model.crop_format:
        raise Unfit(f"{model.name} takes pictures, and only skeletons can be changed")
    return model
