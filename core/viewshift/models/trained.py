"""What the predictors of all families have in common. A family subclasses one of these, and adds its capabilities."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from viewshift.checking import checked
from viewshift.models import prediction
from viewshift.models.card import Card, Training
from viewshift.models.model_input import ClipLike, ModelInput, as_clip
from viewshift.models.results import FlowPrediction, Prediction
from viewshift.models.spec import Capability
from viewshift.progress import Progress, shown, silent
from viewshift.sceneflow.crop_sources import Depth
from viewshift.sceneflow.depth_crop import CropFormat, DepthCrop

if TYPE_CHECKING:
    from torch import nn

NetworkT = TypeVar("NetworkT", bound="nn.Module")


def hash_weights(weights: Mapping[str, np.ndarray]) -> str:
    """Hash the values of some weights, in their order. Stored files hold these hashes, so this must never change."""
    digest = hashlib.sha256()
    for values in weights.values():
        digest.update(values.tobytes())
    return digest.hexdigest()[:12]


class TrainedModel(Generic[NetworkT]):
    """A network with its card. A subclass has a method for each capability that the card's spec names."""

    stored = False

    def __init__(self, network: NetworkT, card: Card) -> None:
        self.network = network
        self.card = card

    @property
    def name(self) -> str:
        return self.card.name

    @cached_property
    def weights_hash(self) -> str:
        """What recipes and predictions know it by. They hash the weights in the network's order."""
        return hash_weights({name: weights.cpu().numpy() for name, weights in self.network.state_dict().items()})

    @property
    def identity(self) -> str:
        """Its name and the hash of its weights, as results store them."""
        return f"{self.name} {self.weights_hash}"

    @property
    def training(self) -> Training:
        return self.card.training

    @property
    def capabilities(self) -> frozenset[Capability]:
        return self.card.architecture.capabilities

    @property
    def crop_format(self) -> CropFormat | None:
        return self.card.architecture.crop_format

    def about(self, given: ModelInput) -> str:
        return f"{self.name}, {self.card.provenance}"

    def __repr__(self) -> str:
        return f"<Model {self.name}, {self.card.provenance}>"

    @checked
    def predict(self, clip: "ClipLike", depth: Depth = "auto", progress: Progress | None = None) -> Prediction:
        """Give all that the model says about a clip, a `Skeleton` or an array of joints.

        A model of pictures gets real depth if there is any, unless `depth` is "rendered".
        """
        clip = as_clip(clip)
        with shown(progress) as progress:
            result = prediction.predict(self, clip, depth, progress)
        provenance = self.card.provenance
        if clip.rendered and not isinstance(result, FlowPrediction):  # which says so for each camera
            provenance += ", on a rendered clip"
        return replace(result, provenance=provenance, fps=clip.dataset.fps)


class TrainedFlowModel(TrainedModel[NetworkT], ABC):
    """A trained model with the capability `flow`. `protocols.CarriesFlow` describes the steps that a family writes."""

    @property
    def crop_format(self) -> CropFormat:
        crop_format = self.card.architecture.crop_format
        assert crop_format, "the spec of a flow model must give its crop format"
        return crop_format

    def flow(self, given: ModelInput, depth: Depth = "auto", progress: Progress = silent) -> FlowPrediction:
        return prediction.flow_prediction(self, self.identity, given.read_take(self.crop_format, depth, progress))

    @abstractmethod
    def read_source(self, crop: DepthCrop) -> Any: ...

    @abstractmethod
    def loop_source(self, source: Any, frames: int) -> Any: ...

    @abstractmethod
    def own_flow(self, source: Any, crop: DepthCrop) -> np.ndarray: ...

    @abstractmethod
    def cross_flow(self, source: Any, crop: DepthCrop) -> np.ndarray: ...

    def frame_encodings(self, source: Any) -> np.ndarray | None:
        return None
