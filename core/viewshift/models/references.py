"""One way to run whatever a user chose: a fixed scheme, one of our models, or a guest. Imports torch only if needed."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from viewshift import cache
from viewshift.clip import Clip, Skeleton
from viewshift.cores import cores
from viewshift.errors import Unfit
from viewshift.geometry import schemes
from viewshift.models.bundled import best_view_model, same_data
from viewshift.models.card import Card, VaSpec, locate, read_card
from viewshift.models.external import ExternalModel, Kind, result_files, stored_model
from viewshift.models.results import ViewAdaptation, apply_fixed

if TYPE_CHECKING:
    from viewshift.models.cross_view.predictor import FlowModel
    from viewshift.models.loading import Model
    from viewshift.models.va_lstm.predictor import VaModel

    # A scheme, a bundled name, the path of a checkpoint, a run or results, or a model that is loaded.
    ModelReference = str | ExternalModel | Model

AUTO = ""  # the bundled model that fits the clip best
FLOW_MODEL = "studio-depth"
SPARE_THREADS = max(1, min(cores() - 1, 8))  # one core is left to the window


def as_reference(model: Any, clip: Clip | None) -> "ModelReference":
    """From what a script calls a model. One that is not ours is tried on the clip."""
    if isinstance(model, str | os.PathLike):
        describe(path := str(model))
        return path
    if type(model).__module__.startswith("viewshift."):
        return model
    assert clip
    return ExternalModel.of(model, clip)


def describe(choice: "ModelReference") -> tuple[Kind, str, Card | None]:
    """Its kind, a name to list it under, and its card if it has one. Reads no weights."""
    if isinstance(choice, str) and choice in (AUTO, *schemes.FIXED):
        return "view", f"{schemes.title(choice)} (fixed)" if choice else "Best bundled model", None
    if isinstance(choice, str) and (files := result_files(choice)):
        choice = stored_model(Path(choice).name, files)
    if isinstance(choice, ExternalModel):
        return choice.kind, choice.name, None
    card = read_card(locate(choice)) if isinstance(choice, str) else choice.card
    name = card.name if choice == card.name else f"{card.name}, step {card.training.step}"
    return "view" if isinstance(card.architecture, VaSpec) else "flow", name, card


def loaded(choice: "ModelReference") -> "ExternalModel | Model":
    if not isinstance(choice, str):
        return choice
    if files := result_files(choice):
        return stored_model(Path(choice).name, files)
    path = locate(choice)
    return _load(path, cache.identity(path))


@lru_cache(maxsize=8)
def _load(path: Path, identity: tuple[Any, ...]) -> "Model":
    from viewshift.models.loading import load_model

    return load_model(path)


def _spare_a_core() -> None:
    import torch

    torch.set_num_threads(SPARE_THREADS)  # each thread has a count of its own


@dataclass(frozen=True)
class ViewAdapter:
    """What places a virtual camera. One of the three is set."""

    scheme: str = ""
    model: "VaModel | None" = None
    guest: ExternalModel | None = None

    @staticmethod
    def of(choice: "ModelReference", clip: Clip, skeleton: Skeleton) -> "ViewAdapter":
        if isinstance(choice, str) and choice in schemes.FIXED:
            return ViewAdapter(choice)
        model = loaded(best_view_model(clip, skeleton) if choice == AUTO else choice)
        if isinstance(model, ExternalModel):
            return ViewAdapter(guest=model)
        from viewshift.models.va_lstm.predictor import VaModel

        if not isinstance(model, VaModel):
            raise Unfit(f"{model.card.name} predicts flow; it places no virtual camera")
        _spare_a_core()
        return ViewAdapter(model=model)

    @property
    def name(self) -> str:
        return self.model.card.name if self.model else self.guest.name if self.guest else schemes.title(self.scheme)

    def about(self, result: ViewAdaptation) -> str:
        """The name, and what it was trained on."""
        if self.model:
            return f"{self.name}, {self.model.card.provenance}"
        return self.guest.about(result) if self.guest else f"{self.name}: a fixed rule, no model"

    def run(self, clips: Sequence[Clip], skeletons: Sequence[Skeleton]) -> list[ViewAdaptation]:
        """`skeletons` are those of the clips, already read."""
        if self.model:
            return self.model.adapt(skeletons)
        if self.guest:
            return [_fitting(self.guest, clip, skeleton) for clip, skeleton in zip(clips, skeletons, strict=True)]
        return [apply_fixed(self.scheme, skeleton) for skeleton in skeletons]

    def truth(self, clip: Clip, result: ViewAdaptation) -> str | None:
        return truth(self.model.card if self.model else None, result.classes, clip)


def truth(card: Card | None, classes: Sequence[str], clip: Clip) -> str | None:
    """The clip's label, if the model's classes are the data's. Two data sets can both have a "sit down"."""
    if clip.label is None or clip.action not in classes:
        return None
    theirs, ours = set(classes), set(clip.dataset.classes)
    return clip.action if (same_data(card, clip) if card else theirs <= ours or theirs >= ours) else None


def _fitting(guest: ExternalModel, clip: Clip, skeleton: Skeleton) -> ViewAdaptation:
    result = guest.predict(clip)
    if not isinstance(result, ViewAdaptation):
        raise Unfit(f"{guest.name} predicts flow; it places no virtual camera")
    shape, own = result.skeleton.shape, skeleton.joints.shape
    if (shape[0], shape[2]) != (own[0], own[2]):
        raise Unfit(f"{guest.name} gives a skeleton of shape {shape} for {clip.name}, whose own is {own}")
    if shape[1] == own[1]:
        return result

    def people(array: np.ndarray) -> np.ndarray:
        """A model of one person may leave the other out, and one of two may pad with nobody."""
        return np.concatenate([array, np.zeros_like(array)], 1)[:, : own[1]]

    before, after, present = map(people, (result.skeleton, result.transformed, result.present))
    camera = result.rotation, result.translation
    return ViewAdaptation(result.model, before, after, *camera, present, result.scores, result.classes)


def flow_model(choice: "ModelReference") -> "FlowModel | ExternalModel":
    if isinstance(model := loaded(choice), ExternalModel):
        return model
    from viewshift.models.cross_view.predictor import FlowModel

    if not isinstance(model, FlowModel):
        raise Unfit(f"{model.card.name} places a virtual camera; it predicts no flow")
    _spare_a_core()
    return model
