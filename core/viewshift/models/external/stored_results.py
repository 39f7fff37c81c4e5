"""Results that were stored as `predict` writes them. They serve as a model, and may bring clips of their own."""

from collections.abc import Callable, Mapping, Sequence, Set
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from viewshift.clip import Clip, DataSet, Skeleton
from viewshift.data.catalogue import DEMO, Catalogue, open_catalogue
from viewshift.data.formats import ntu
from viewshift.data.io.arrays import in_npz
from viewshift.errors import BadFile, Unfit, UserError, first_fault
from viewshift.files import refuse_newer, typed_path
from viewshift.geometry.layouts import layout_named
from viewshift.models.card import Training
from viewshift.models.external import input_note
from viewshift.models.external.result_validation import ARRAY_NAMES, as_result
from viewshift.models.external.user_model import ExternalModel, NoResult
from viewshift.models.results import VERSION, FlowPrediction, Prediction, ViewAdaptation

RESULTS = DataSet("results", "A model's results, without their data", (), fps=30)
MAX_BYTES = 2 * 10**9
_MOST_NOTE_BYTES = 10**6
_RESULT_FILES = "[!.]*.[nN][pP][zZ]"
SCORES_ALONE = "these results hold scores alone; open their data, and give them as the model"
# What `predict` may write beside any result.
_NOTES = ("version", "model", "provenance", "settings", "source", "data_title", "training", "importance", "explained")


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
