"""From whatever a user calls a model to a `Model`. torch is imported only when a network must be loaded."""

import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

from viewshift.clip import Clip, Skeleton
from viewshift.cores import cores
from viewshift.errors import BadFile, Unfit, UserError
from viewshift.files import typed_path
from viewshift.geometry import schemes
from viewshift.models import spelling
from viewshift.models.behind_camera import BehindCamera, pair_capabilities, pair_name, require_pair
from viewshift.models.bundled import best_view_model
from viewshift.models.card import SUFFIX, Card, locate, read_card
from viewshift.models.external import python_files
from viewshift.models.external.classifiers.model import (
    ImportedClassifier,
    capabilities_of,
    describe_classifier,
    is_classifier_file,
    load_classifier,
)
from viewshift.models.external.score_pickles import PICKLE_SUFFIXES, is_score_pickle, score_model
from viewshift.models.external.stored_results import holds_scores_alone, result_files, stored_model
from viewshift.models.external.user_model import ExternalModel
from viewshift.models.fixed import FixedScheme
from viewshift.models.placement import GpuModel, current_placement
from viewshift.models.prediction import no_camera_message
from viewshift.models.protocols import Model, PredictsFlow, can_adapt, can_flow
from viewshift.models.spec import Capability
from viewshift.models.trained import TrainedModel

# A model's name, as `spelling` describes it; or a model that is loaded.
ModelReference = str | Model
# The window and the films use two models at a time: one on the skeleton, and one for the flow.
ModelCategory = Literal["view", "flow"]

AUTO = ""  # the reference to whichever bundled view model fits the clip best
FLOW_MODEL = "studio-parts"  # wherever the user gives no flow model
PAPER_FLOW_MODEL = "studio-depth"  # the network of Li et al.
SPARE_THREADS = max(1, min(cores() - 1, 8))  # one core is left to the window


class ModelDescription(NamedTuple):
    """What can be told of a model without reading its weights."""

    name: str  # to list it under
    model_name: str  # the model's own `name`, which results and recipes store
    capabilities: frozenset[Capability]
    card: Card | None = None  # if it is one checkpoint
    stored: bool = False  # it is results, which fit their own clips only

    @property
    def category(self) -> ModelCategory:
        """Where it is shown. A plain classifier is shown with the skeleton."""
        return "flow" if "flow" in self.capabilities else "view"


def as_reference(model: Any, clip: Clip | None) -> ModelReference:
    """Take in a model that the user names in a command or a script, or agrees to in the window.

    This is the one way by which a FILE.py:NAME gets run, so never give it a name that was read from a file.
    A user's own object is tried on the clip.
    """
    if isinstance(model, str | os.PathLike):
        _run_named_code(str(model), _clips_from(clip) if clip else [])
        describe(str(model))
        return str(model)
    if isinstance(model, TrainedModel | GpuModel | FixedScheme | ExternalModel | ImportedClassifier | BehindCamera):
        return model
    assert clip
    return ExternalModel.of(model, clip)


def load_model(name: str | os.PathLike[str], device: str = "auto", clips: Sequence[Clip] = ()) -> Model:
    """Load a model that the user names, as `as_reference` takes it in. A checkpoint goes to that device.

    A user's own code is tried on the first of the `clips` that it can take.
    """
    if not isinstance(name, str) and spelling.is_built_in(str(name)):  # a Path is never a bundled name
        name = Path(name).absolute()
    _run_named_code(str(name), clips)
    model = _model_named(str(name), partial(_read_checkpoint, device=device))
    if device not in ("auto", "cpu") and not any(map(_is_checkpoint, spelling.parts(str(name)))):
        raise UserError(f"device {device}: only viewshift's own checkpoints can be moved, and {model.name} is none")
    return model


def describe(reference: ModelReference) -> ModelDescription:
    """Give a model's name, capabilities and card, and raise a `UserError` if it is no model. Reads no weights."""
    if not isinstance(reference, str):
        if isinstance(reference, TrainedModel | GpuModel):
            return _checkpoint_description(reference.card, is_bundled=False)
        return ModelDescription(reference.name, reference.name, reference.capabilities, stored=reference.stored)
    if reference == AUTO:
        return ModelDescription("Best bundled model", "", frozenset({"adapt", "classify", "embed"}))
    if reference in schemes.FIXED:
        title = schemes.title(reference)
        return ModelDescription(f"{title} (fixed)", title, FixedScheme.capabilities)
    if pair := spelling.split_pair(reference):
        classifier, camera = map(describe, pair)
        require_pair(classifier.name, classifier.capabilities, camera.name, camera.capabilities)
        name = pair_name(classifier.name, camera.model_name if pair[1] in schemes.FIXED else camera.name)
        model_name = pair_name(classifier.model_name, camera.model_name)
        return ModelDescription(name, model_name, pair_capabilities(classifier.capabilities), stored=camera.stored)
    if is_classifier_file(path := typed_path(reference)):
        classifier_card = describe_classifier(path)
        return ModelDescription(classifier_card.name, classifier_card.name, capabilities_of(classifier_card))
    if _is_checkpoint(reference):
        card = read_card(locate(reference))
        return _checkpoint_description(card, is_bundled=reference == card.name)
    return describe(loaded(reference))


def is_model_path(path: str) -> bool:
    """Tell whether a path among those of data is a model's file, or scores that bring no clips of their own."""
    place = typed_path(path)
    is_checkpoint = place.suffix.lower() == SUFFIX
    return is_checkpoint or is_classifier_file(place) or is_score_pickle(place) or holds_scores_alone(path)


def loaded(reference: ModelReference) -> Model:
    """Give the model that a reference stands for. `AUTO` depends on the clip, and needs `view_model`.

    A checkpoint goes where the `Placement` in force says. A model that is loaded already stays where it is.
    """
    if not isinstance(reference, str):
        return reference
    return _model_named(reference, _placed_checkpoint)


def require_device(name: str) -> None:
    """Refuse a GPU that was asked for by name and cannot be used. Only for that is torch imported."""
    if name not in ("auto", "cpu"):
        from viewshift.models import loading

        loading.require_device(name)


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


def _clips_from(clip: Clip) -> list[Clip]:
    """List a clip and some of those beside it, in case a user's code cannot take the first."""
    return [clip, *(other for take in islice(clip.neighbours.values(), 10) for other in take if other is not clip)]


def _run_named_code(reference: str, clips: Sequence[Clip]) -> None:
    for code in spelling.code_names(reference):
        python_files.run(code, clips)


def _model_named(reference: str, read_checkpoint: Callable[[Path], Model]) -> Model:
    if reference in schemes.FIXED:
        return FixedScheme(reference)
    if pair := spelling.split_pair(reference):
        return BehindCamera.of(*(_model_named(part, read_checkpoint) for part in pair))
    if code := python_files.code_name(reference):
        return python_files.model_of(code)
    path = typed_path(reference)
    if path.suffix.lower() == python_files.SUFFIX:
        raise BadFile(path, f"name the model in it too, as in {path.name}:NAME")
    if is_classifier_file(path):
        return load_classifier(path)
    if _is_pickle(path):
        return score_model(path)
    if _is_checkpoint(reference):
        return read_checkpoint(locate(reference))
    return stored_model(Path(reference).name, result_files(reference))


def _is_checkpoint(reference: str) -> bool:
    """Tell whether a name that is no pair can only stand for one of viewshift's own checkpoints."""
    if spelling.is_built_in(reference):
        return reference not in schemes.FIXED
    path = typed_path(reference)
    is_code = python_files.code_name(reference) or path.suffix.lower() == python_files.SUFFIX
    return not (is_code or is_classifier_file(path) or _is_pickle(path) or result_files(reference))


def _is_pickle(path: Path) -> bool:
    return path.suffix.lower() in PICKLE_SUFFIXES and path.is_file()


def _checkpoint_description(card: Card, is_bundled: bool) -> ModelDescription:
    name = card.name if is_bundled else f"{card.name}, step {card.training.step}"
    return ModelDescription(name, card.name, card.architecture.capabilities, card)


def _read_checkpoint(path: Path, device: str) -> TrainedModel:
    from viewshift.models import loading

    return loading.load_model(path, device)


def _placed_checkpoint(path: Path) -> Model:
    from viewshift.models import loading

    return loading.placed_model(path, current_placement())


def _ready_to_run(reference: ModelReference) -> Model:
    """Load a model and, if torch may run it, keep torch off the window's core."""
    model = loaded(reference)
    if model.weights_hash and "torch" in sys.modules:
        import torch

        torch.set_num_threads(SPARE_THREADS)  # each thread has a count of its own
    return model
