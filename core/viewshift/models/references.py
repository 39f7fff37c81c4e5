"""From whatever a user calls a model to a `Model`. torch is imported only when a network must be loaded."""

import os
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from viewshift import cache
from viewshift.clip import Clip, Skeleton
from viewshift.cores import cores
from viewshift.errors import Unfit
from viewshift.geometry import schemes
from viewshift.models.bundled import best_view_model
from viewshift.models.card import Card, locate, read_card
from viewshift.models.external import ExternalModel, result_files, stored_model
from viewshift.models.fixed import FixedScheme
from viewshift.models.prediction import no_camera_message
from viewshift.models.protocols import Model, PredictsFlow, can_adapt, can_flow
from viewshift.models.spec import Capability
from viewshift.models.trained import TrainedModel

# A fixed scheme, a bundled name, the path of a checkpoint, a run or results; or a model that is loaded.
ModelReference = str | Model
# The window and the films use two models at a time: one on the skeleton, and one for the flow.
ModelCategory = Literal["view", "flow"]

AUTO = ""  # the reference to whichever bundled view model fits the clip best
FLOW_MODEL = "studio-parts"  # wherever the user gives no flow model
PAPER_FLOW_MODEL = "studio-depth"  # the network of Li et al.
SPARE_THREADS = max(1, min(cores() - 1, 8))  # one core is left to the window


class ModelDescription(NamedTuple):
    """What can be told of a model without reading its weights."""

    category: ModelCategory
    name: str  # to list it under
    card: Card | None


def as_reference(model: Any, clip: Clip | None) -> ModelReference:
    """Check what a script calls a model. A user's own object is tried on the clip."""
    if isinstance(model, str | os.PathLike):
        describe(str(model))
        return str(model)
    if isinstance(model, TrainedModel | FixedScheme | ExternalModel):
        return model
    assert clip
    return ExternalModel.of(model, clip)


def category_of(capabilities: frozenset[Capability]) -> ModelCategory:
    """Tell where a model with these capabilities is shown. A plain classifier is shown with the skeleton."""
    return "flow" if "flow" in capabilities else "view"


def describe(reference: ModelReference) -> ModelDescription:
    """Give a model's category, name and card, and raise a `UserError` if it is no model. Reads no weights."""
    if reference == AUTO:
        return ModelDescription("view", "Best bundled model", None)
    if isinstance(reference, str) and reference in schemes.FIXED:
        return ModelDescription("view", f"{schemes.title(reference)} (fixed)", None)
    if isinstance(reference, str) and not result_files(reference):
        card = read_card(locate(reference))
    else:
        model = loaded(reference)
        if model.card is None:
            return ModelDescription(category_of(model.capabilities), model.name, None)
        card = model.card
    name = card.name if reference == card.name else f"{card.name}, step {card.training.step}"
    return ModelDescription(category_of(card.architecture.capabilities), name, card)


def loaded(reference: ModelReference) -> Model:
    """Give the model that a reference stands for. `AUTO` depends on the clip, and needs `view_model`."""
    if not isinstance(reference, str):
        return reference
    if reference in schemes.FIXED:
        return FixedScheme(reference)
    if files := result_files(reference):
        return stored_model(Path(reference).name, files)
    path = locate(reference)
    return _load(path, cache.identity(path))


def view_model(reference: ModelReference, clip: Clip, skeleton: Skeleton) -> Model:
    """Load a model to run on this skeleton in this thread. It can `adapt`, `classify`, or both."""
    model = _ready_to_run(best_view_model(clip, skeleton) if reference == AUTO else reference)
    if can_flow(model) and not can_adapt(model):
        raise Unfit(no_camera_message(model))
    return model


def flow_model(reference: ModelReference) -> PredictsFlow:
    """Load a model that predicts flow, to run in this thread."""
    model = _ready_to_run(reference)
    if not can_flow(model):
        raise Unfit(no_flow_message(model.name, model.capabilities))
    return model


def no_flow_message(name: str, capabilities: frozenset[Capability]) -> str:
    """Say why a model with these capabilities has no flow to show."""
    does = "places a virtual camera" if "adapt" in capabilities else "only classifies"
    return f"{name} {does}; it predicts no flow"


@lru_cache(maxsize=8)
def _load(path: Path, file_identity: tuple[Any, ...]) -> TrainedModel:
    from viewshift.models.loading import load_model

    return load_model(path)


def _ready_to_run(reference: ModelReference) -> Model:
    """Load a model and, if it is a network, keep torch off the window's core."""
    model = loaded(reference)
    if model.card:
        import torch

        torch.set_num_threads(SPARE_THREADS)  # each thread has a count of its own
    return model
