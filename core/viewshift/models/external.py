"""Models from outside viewshift: users' objects with a `predict(clip)`, and stored results that stand in for one."""

from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Lock
from traceback import extract_tb
from typing import Any

import numpy as np
from pydantic import ValidationError

from viewshift.clip import Clip, DataSet, Skeleton
from viewshift.data.catalogue import DEMO, Catalogue, open_catalogue
from viewshift.data.formats import ntu, own
from viewshift.data.io.arrays import in_npz
from viewshift.errors import BadFile, Unfit, UserError, first_fault
from viewshift.files import refuse_newer, typed_path
from viewshift.geometry.layouts import LAYOUTS, layout_named, layout_with_joint_count
from viewshift.models import input_note
from viewshift.models.card import Training
from viewshift.models.model_input import ModelInput, computed_once
from viewshift.models.result_validation import ARRAY_NAMES, as_result, numbered_classes
from viewshift.models.results import VERSION, ClassScores, FlowPrediction, Prediction, ViewAdaptation
from viewshift.models.spec import Capability
from viewshift.progress import Progress, silent
from viewshift.sceneflow.footage_sources import Depth

RESULTS = DataSet("results", "A model's results, without their data", (), fps=30)
MAX_BYTES = 2 * 10**9
_MOST_NOTE_BYTES = 10**6
_RESULT_FILES = "[!.]*.[nN][pP][zZ]"
SCORES_ALONE = "these results hold scores alone; open their data, and give them as the model"
# What `predict` may write beside any result.
_NOTES = ("version", "model", "provenance", "settings", "source", "training", "importance", "explained")


class NoResult(Unfit):
    """Stored results do not cover a clip."""


class ExternalModel:
    """A model that is known only by its answers. Its capabilities are those that its first answer shows."""

    weights_hash = ""
    card = None
    footage_format = None

    def __init__(
        self,
        name: str,
        ask: Callable[[Clip], Any],
        first: Prediction | None = None,
        stored: bool = False,
        training: Training | None = None,
    ) -> None:
        self.name = name
        self.stored = stored
        self.training = training
        self._ask = ask
        self._first = first
        self._lock = Lock()  # the window asks from several threads

    @staticmethod
    def around(model: Any, name: str) -> "ExternalModel":
        """Wrap a user's object without running it. `name` is for one that has none of its own."""
        name = str(getattr(model, "name", name))
        if not callable(getattr(model, "predict", None)):
            raise UserError(f"{name} is not a model: it has no predict(clip)")
        return ExternalModel(name, model.predict)

    @staticmethod
    def of(model: Any, clip: Clip) -> "ExternalModel":
        """Wrap a user's object. It is run once here, so that a fault shows in the user's own traceback."""
        wrapped = ExternalModel.around(model, type(model).__name__)
        wrapped._first = _checked(model.predict(clip), wrapped.name, clip)
        return wrapped

    @property
    def identity(self) -> str:
        """The name that its results carry."""
        return self._first_answer().model

    @property
    def capabilities(self) -> frozenset[Capability]:
        return _capabilities(self._first_answer())

    def about(self, given: ModelInput) -> str:
        result = self._answer(given)
        origin = "a stored result" if self.stored else "your own model"
        return ", ".join(words for words in (result.model, result.provenance, origin) if words)

    def predict(self, clip: Clip) -> Prediction:
        """Ask for the clip's result, and check its arrays."""
        try:
            with self._lock:
                answer = self._ask(clip)
        except UserError:
            raise
        except Exception as error:  # the user's own code, which may fail on some clips only
            cause = f"{self.name} {raised(error, f'on {clip.name}')}"
            if isinstance(error, KeyError) and str(error) == "'skeleton'":
                cause += "; a changed clip has no file, so read the joints with clip.skeleton()"
            raise Unfit(cause) from error
        result = _checked(answer, self.name, clip)
        if self.stored and result.classes:  # code is also asked about changed clips, which have no file
            result = replace(result, classes=_named_classes(result.classes, clip))
        self._first = self._first or result
        return result

    def adapt(self, inputs: Sequence[ModelInput]) -> list[ViewAdaptation]:
        return [self._adaptation(given) for given in inputs]

    def classify(self, inputs: Sequence[ModelInput]) -> list[ClassScores]:
        return [self._scores(given) for given in inputs]

    def flow(self, given: ModelInput, depth: Depth = "auto", progress: Progress = silent) -> FlowPrediction:
        result = self._answer(given)
        if not isinstance(result, FlowPrediction):
            raise Unfit(f"{self.name} gives no flow for {given.clip.name}")
        return result

    def _first_answer(self) -> Prediction:
        """Give its first answer. One that has had no clip yet is tried on the demo."""
        return self._first or self.predict(open_catalogue(DEMO).clips[0])

    def _answer(self, given: ModelInput) -> Prediction:
        return computed_once(self, [given], lambda _: [self.predict(given.clip)])[0]

    def _scores(self, given: ModelInput) -> ClassScores:
        result = self._answer(given)
        if result.scores is None or not result.classes:
            raise Unfit(f"{self.name} gives no scores for {given.clip.name}, though it does for other clips")
        return ClassScores(result.model, result.scores, result.classes, provenance=result.provenance)

    def _adaptation(self, given: ModelInput) -> ViewAdaptation:
        """Give its result for as many people as the clip has. It may leave a second out, or pad with nobody."""
        result = self._answer(given)
        if not isinstance(result, ViewAdaptation):
            raise Unfit(f"{self.name} gives no transformed skeleton for {given.clip.name}")
        theirs = result.skeleton.shape
        ours = given.skeleton().joints.shape
        if (theirs[0], theirs[2]) != (ours[0], ours[2]):
            raise Unfit(f"{self.name} gives a skeleton of shape {theirs} for {given.clip.name}, whose own is {ours}")
        layout = given.skeleton().layout
        is_default = result.layout in LAYOUTS and result.layout == layout_with_joint_count(ours[2]).name
        if result.layout != layout.name and (layout.name in LAYOUTS or not is_default):
            title = layout_named(result.layout).title
            raise Unfit(f"{self.name} gives {title} joints for {given.clip.name}, which has {layout.title}")

        def fitted(array: np.ndarray) -> np.ndarray:
            return np.concatenate([array, np.zeros_like(array)], 1)[:, : ours[1]]

        return replace(
            result,
            layout=layout.name,
            skeleton=fitted(result.skeleton),
            transformed=fitted(result.transformed),
            present=fitted(result.present),
        )


def raised(error: BaseException, when: str) -> str:
    """Say what a user's code raised, when, and in which line."""
    place = extract_tb(error.__traceback__)[-1]
    if isinstance(error, SyntaxError):  # whose own text names the line
        return f"raised {type(error).__name__} {when}: {error}"
    return f"raised {type(error).__name__} {when} ({Path(place.filename).name}, line {place.lineno}): {error}"


def result_files(path: str) -> dict[str, Path]:
    """List a file, or a folder's files, by clip name if they are results as `predict` writes them. Else list none."""
    place = typed_path(path)
    files = sorted(place.glob(_RESULT_FILES)) if place.is_dir() else [place]
    if path == DEMO or not files or files[0].suffix.lower() != ".npz" or not files[0].is_file():
        return {}
    try:
        keys = in_npz(files[0]).keys()
    except BadFile:  # the scan of the data will name it
        return {}
    if _are_scores_alone(keys) or keys & {"transformed", "rotation", "predicted"}:
        return {file.stem: file for file in files}
    return {}


def holds_scores_alone(path: str) -> bool:
    """Tell whether a path is results that have no skeletons or flows, and so need their data to be opened."""
    place = typed_path(path)
    file = next(place.glob(_RESULT_FILES), place) if place.is_dir() else place
    if path == DEMO or file.suffix.lower() != ".npz" or not file.is_file():
        return False
    try:
        return _are_scores_alone(in_npz(file).keys())
    except BadFile:  # the scan of the data will name it
        return False


def _are_scores_alone(keys: Set[str]) -> bool:
    return "scores" in keys and keys <= {"scores", "classes", *_NOTES, *input_note.NAMES}


def read_result(path: Path) -> Prediction:
    """Read and check a `.npz` with the arrays of `predict`."""
    stored = {name: array for name, array in in_npz(path).items() if name in ARRAY_NAMES | {"version"}}
    size = sum(array.nbytes for array in stored.values())
    if size > MAX_BYTES:
        raise BadFile(path, f"its arrays have {size / 1e9:.0f} GB; a result may have {MAX_BYTES / 1e9:.0f} GB")
    arrays = {name: array.values() for name, array in stored.items()}
    if "version" in arrays and arrays["version"].dtype.kind in "iuf" and arrays["version"].size == 1:
        refuse_newer(path, int(arrays["version"].item()), VERSION)
    try:
        return as_result(arrays, path.name)
    except UserError as error:
        raise BadFile(path, str(error)) from None


def stored_model(name: str, results: Mapping[str, Path | Prediction]) -> ExternalModel:
    """Make a model that answers with these results, which are given by clip name."""
    by_name = {clip.lower(): result for clip, result in results.items()}

    def ask(clip: Clip) -> Prediction:
        if clip.name.lower() not in by_name:
            raise NoResult(f"{name} has no result for {clip.name}")
        result = by_name[clip.name.lower()]
        if isinstance(result, Path):
            input_note.require_same_joints(result, clip)
        return _read(result)

    first = next(iter(results.values()))
    training = _stored_training(first) if isinstance(first, Path) else None
    return ExternalModel(name, ask, _read(first), stored=True, training=training)


def training_note(training: Training) -> str:
    """Write what a result says of its model's training, so that it is tested on the same clips as the model."""
    return training.model_dump_json(exclude={"fingerprints", "pretraining", "started_from"})


def _stored_training(path: Path) -> Training | None:
    note = in_npz(path).get("training")
    if note is None or note.nbytes > _MOST_NOTE_BYTES:
        return None
    try:
        return Training.model_validate_json(str(note.values()))
    except ValidationError as error:
        raise BadFile(path, f"bad 'training': {first_fault(error)}") from None


def catalogue_of_results(sets: Sequence[Mapping[str, Path | Prediction]], paths: Sequence[str]) -> Catalogue:
    """Make a clip for each name in some sets of results. It has a skeleton if one of its results has."""
    with_skeletons: list[Clip] = []
    others: list[Clip] = []
    for results in sets:
        first = _read(next(iter(results.values())))
        if isinstance(first, ViewAdaptation):
            with_skeletons += [_clip(name, partial(_skeleton, result)) for name, result in results.items()]
        elif isinstance(first, FlowPrediction):
            others += [_clip(name, None) for name in results]
    if not with_skeletons and not others:
        raise UserError(SCORES_ALONE)
    return Catalogue([*with_skeletons, *others], paths=paths)


def open_data(paths: Sequence[str]) -> tuple[Catalogue, list[str]]:
    """Open the clips at these paths, and tell which paths are results. Results alone bring their own clips."""
    files = {path: result_files(path) for path in paths}
    results = [path for path in paths if files[path]]
    data = [path for path in paths if not files[path]]
    if data:
        return open_catalogue(*data), results
    return catalogue_of_results([files[path] for path in results], paths), results


def _checked(answer: Any, model: str, clip: Clip) -> Prediction:
    try:
        return as_result(answer, model, clip)
    except UserError as error:
        raise Unfit(f"{model}, on {clip.name}: {error}") from None


def _named_classes(classes: tuple[str, ...], clip: Clip) -> tuple[str, ...]:
    """Name classes that are only numbered as the clip's own numbered labels are: by the list beside its file."""
    if clip.dataset.is_users_own and "skeleton" in clip.files and classes == numbered_classes(len(classes)):
        with suppress(BadFile):  # the list is of another number of classes, so these are not the data's
            return own.numbered_classes(clip.files["skeleton"], range(len(classes))).classes[: len(classes)]
    return classes


def _capabilities(result: Prediction) -> frozenset[Capability]:
    found: set[Capability] = set()
    if isinstance(result, ViewAdaptation):
        found.add("adapt")
    if isinstance(result, FlowPrediction):
        found.add("flow")
    if result.classes:
        found.add("classify")
    return frozenset(found)


def _read(result: Path | Prediction) -> Prediction:
    return read_result(result) if isinstance(result, Path) else result


def _clip(name: str, read_skeleton: Callable[[], Skeleton] | None) -> Clip:
    """Make the clip of a result. One with an NTU name gets its take and label back."""
    note = "these are a model's results, without the pictures of their clips"
    if ntu.NAME.fullmatch(name):
        return Clip(dataset=ntu.NTU, files={}, read_skeleton=read_skeleton, note=note, **ntu.name_fields(name))
    return Clip(name, RESULTS, take_name=name, label=None, files={}, read_skeleton=read_skeleton, note=note)


def _skeleton(source: Path | Prediction) -> Skeleton:
    result = _read(source)
    if not isinstance(result, ViewAdaptation):
        raise Unfit(f"{source} holds no skeleton, unlike the results beside it")
    return Skeleton(result.skeleton, result.present, layout_named(result.layout))
