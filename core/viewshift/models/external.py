"""Guests: models that are known only by their `predict(clip)`, and results that stand in for such a model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from threading import Lock
from traceback import extract_tb
from typing import Any, Literal

from viewshift.clip import Clip, DataSet, Skeleton
from viewshift.data.catalogue import DEMO, Catalogue, open_catalogue
from viewshift.data.formats import ntu
from viewshift.data.io.arrays import in_npz
from viewshift.errors import BadFile, Unfit, UserError
from viewshift.files import refuse_newer, typed_path
from viewshift.models.result_validation import NAMES, Result, as_result, layout_of
from viewshift.models.results import VERSION, ViewAdaptation

Kind = Literal["view", "flow"]
RESULTS = DataSet("results", "A model's results, without their data", (), fps=30)
MAX_BYTES = 2 * 10**9


@dataclass(frozen=True, eq=False)
class ExternalModel:
    name: str
    kind: Kind
    ask: Callable[[Clip], Any]
    stored: bool = False  # it gives the same answer however the clip is changed
    _lock: Lock = field(default_factory=Lock)  # the window asks from several threads

    @staticmethod
    def of(model: Any, clip: Clip) -> "ExternalModel":
        """Runs it once, to learn its kind, and so that a fault shows in the user's own traceback."""
        name = str(getattr(model, "name", type(model).__name__))
        if not callable(getattr(model, "predict", None)):
            raise UserError(f"{name} is not a model: it has no predict(clip)")
        answer = model.predict(clip)
        return ExternalModel(name, _kind(ExternalModel(name, "view", lambda _: answer).predict(clip)), model.predict)

    def predict(self, clip: Clip) -> Result:
        try:
            with self._lock:
                answer = self.ask(clip)
        except UserError:
            raise
        except Exception as error:  # the user's own code, which may fail on some clips only
            place = extract_tb(error.__traceback__)[-1]
            where = f"{Path(place.filename).name}, line {place.lineno}"
            raise Unfit(f"{self.name} raised {type(error).__name__} on {clip.name} ({where}): {error}") from error
        try:
            return as_result(answer, self.name)
        except UserError as error:
            raise Unfit(f"{self.name}, on {clip.name}: {error}") from None

    def about(self, result: Result) -> str:
        return ", ".join(
            filter(None, (result.model, result.provenance, "a stored result" if self.stored else "your own model"))
        )


def result_files(path: str) -> dict[str, Path]:
    """By clip name: the file, or the files of the folder, if they are results as `predict` writes them."""
    place = typed_path(path)
    files = sorted(place.glob("[!.]*.[nN][pP][zZ]")) if place.is_dir() else [place]
    if path == DEMO or not files or files[0].suffix.lower() != ".npz" or not files[0].is_file():
        return {}
    try:
        keys = in_npz(files[0]).keys()
    except BadFile:  # the scan of the data will name it
        return {}
    return {file.stem: file for file in files} if keys & {"transformed", "rotation", "predicted"} else {}


def read_result(path: Path) -> Result:
    stored = {name: array for name, array in in_npz(path).items() if name in NAMES | {"version"}}
    if (size := sum(array.nbytes for array in stored.values())) > MAX_BYTES:
        raise BadFile(path, f"its arrays have {size / 1e9:.0f} GB; a result may have {MAX_BYTES / 1e9:.0f} GB")
    arrays = {name: array.values() for name, array in stored.items()}
    if "version" in arrays and arrays["version"].dtype.kind in "iuf" and arrays["version"].size == 1:
        refuse_newer(path, int(arrays["version"].item()), VERSION)
    try:
        return as_result(arrays, path.name)
    except UserError as error:
        raise BadFile(path, str(error)) from None


def stored_model(name: str, results: Mapping[str, Path | Result]) -> ExternalModel:
    by_name = {clip.lower(): result for clip, result in results.items()}

    def ask(clip: Clip) -> Result:
        if clip.name.lower() not in by_name:
            raise Unfit(f"{name} has no result for {clip.name}")
        return _read(by_name[clip.name.lower()])

    return ExternalModel(name, _kind(_read(next(iter(results.values())))), ask, stored=True)


def result_clips(results: Mapping[str, Path | Result], kind: Kind) -> list[Clip]:
    """A clip for each result. Those with NTU's names get their takes and labels back."""
    note = "these are a model's results, without the pictures of their clips"
    clips = []
    for name, result in results.items():
        known = ntu.NAME.fullmatch(name)
        facts: dict[str, Any] = ntu.name_fields(name) if known else {"name": name, "take_name": name, "label": None}
        read = partial(_skeleton, result) if kind == "view" else None
        clips.append(Clip(dataset=ntu.NTU if known else RESULTS, files={}, read_skeleton=read, note=note, **facts))
    return clips


def open_data(paths: Sequence[str]) -> tuple[Catalogue, list[str]]:
    """The clips at these paths, and those of the paths that are results. Results alone bring their own clips."""
    results = {path: files for path in paths if (files := result_files(path))}
    if data := [path for path in paths if path not in results]:
        return open_catalogue(*data), list(results)
    guests = sorted(((stored_model(path, files).kind, path) for path, files in results.items()), reverse=True)
    clips = [clip for kind, path in guests for clip in result_clips(results[path], kind)]
    return Catalogue(clips, paths=paths), list(results)


def _read(result: Path | Result) -> Result:
    return read_result(result) if isinstance(result, Path) else result


def _kind(result: Result) -> Kind:
    return "view" if isinstance(result, ViewAdaptation) else "flow"


def _skeleton(source: Path | Result) -> Skeleton:
    if not isinstance(result := _read(source), ViewAdaptation):
        raise Unfit(f"{source} holds a flow, unlike the results beside it")
    return Skeleton(result.skeleton, result.present, layout_of(result))
