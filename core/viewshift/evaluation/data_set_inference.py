"""A model run over a whole data set: a few numbers for each clip. Finished parts are cached, so it can be resumed."""

import io
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from viewshift import cache
from viewshift.clip import VIEWS, Clip, Skeleton
from viewshift.data.catalogue import Problem
from viewshift.errors import Unfit, UserError
from viewshift.evaluation.leakage import joints_doubt
from viewshift.evaluation.metrics import view_measures as measures
from viewshift.evaluation.metrics.squared_error import squares
from viewshift.models.card import Card
from viewshift.models.external import ExternalModel
from viewshift.models.references import ViewAdapter, describe, flow_model, truth
from viewshift.models.va_lstm.sequences import sequence
from viewshift.progress import Progress, tracked
from viewshift.sceneflow.footage_sources import take_footage, uses_studio

if TYPE_CHECKING:
    from viewshift.models.cross_view.predictor import FlowModel
    from viewshift.models.loading import Model
    from viewshift.models.references import ModelReference

_STORE = cache.Cache("surveys", limit=10**9)
# Some of: scores, encoding, heading, spread, error, seen, rendered. For a clip that cannot be used, its fault alone.
_Row = dict[str, np.ndarray | float | bool | str]
_ROWS_VERSION = 2
_NUMBERS = ("heading", "spread", "error")


@dataclass(eq=False)
class DataSetResults:
    """Arrays have a row for each clip of the catalogue, and NaN or -1 where there is no value."""

    model: str  # its name, and what it was trained on
    classes: tuple[str, ...]  # the model's
    actions: list[tuple[int, str]]  # the data's, as far as they were met, each with its number there
    views: list[str]  # NTU's five, or the cameras
    usable: np.ndarray  # the model has run on it
    seen: np.ndarray  # the model was trained on it
    action: np.ndarray  # index into `actions`
    view: np.ndarray  # index into `views`
    label: np.ndarray  # index into `classes`, if those are the data's
    predicted: np.ndarray  # index into `classes`
    confidence: np.ndarray  # the top class's score
    error: np.ndarray  # 1 less the label's score; for flow, the cross-view error
    heading: np.ndarray  # degrees
    spread: np.ndarray  # centimetres, of its take
    places: np.ndarray  # (N, 2): the encodings along their two main axes
    shares: tuple[float, ...] = ()  # of the encodings' variance, that those axes have
    looked: int = 0  # clips so far
    flow: bool = False
    rendered: bool = False
    traced: bool = False  # the model's card can tell which of these clips it was trained on, so `seen` is complete
    problems: list[Problem] = field(default_factory=list)  # why each clip that is not usable was left out


@dataclass(frozen=True)
class _Examiner:
    about: str
    classes: tuple[str, ...]
    card: Card | None
    identity: str  # empty if its answers cannot be cached
    chunk: int  # clips at once
    examine: Callable[[Sequence[Clip], Progress], list[_Row]]


def infer_data_set(clips: Sequence[Clip], choice: "ModelReference", progress: Progress) -> Iterator[DataSetResults]:
    """`clips` are in the order of their takes. Yields what is known about once a second, and all of it at the end."""
    flow, total = describe(choice)[0] == "flow", len(clips)
    examiner = _flow_examiner(choice) if flow else _view_examiner(clips, choice, progress)
    empty: dict[str, Any] = {name: np.zeros(total, bool) for name in ("usable", "seen")}
    empty |= {name: np.full(total, -1) for name in ("action", "view", "label", "predicted")}
    empty |= {name: np.full(total, np.nan) for name in ("confidence", *_NUMBERS)}
    known = DataSetResults(
        examiner.about, examiner.classes, [], [], places=np.full((total, 2), np.nan), flow=flow, **empty
    )
    if examiner.card and examiner.card.training.fingerprints and total:
        known.traced = not joints_doubt(examiner.card.training, clips[0])
    encodings, shown = np.zeros((total, 0), np.float32), time.monotonic()
    for chunk in _chunks(clips, examiner.chunk):
        progress("Running the model on every clip", known.looked, total)
        for clip, row in zip(chunk, _rows(examiner, chunk, progress), strict=True):
            if "fault" in row:
                known.problems.append(Problem(clip.name, str(row["fault"])))
            else:
                _note(known, known.looked, clip, row, examiner.card)
            if (encoding := row.get("encoding")) is not None:
                encodings = encodings if encodings.size else np.zeros((total, np.size(encoding)), np.float32)
                encodings[known.looked] = encoding
            known.looked += 1
        if known.looked == total or time.monotonic() - shown > 1:
            known.shares = _project(encodings, known)
            yield deepcopy(known)
            shown = time.monotonic()


def _chunks(clips: Sequence[Clip], size: int) -> Iterator[list[Clip]]:
    chunk: list[Clip] = []
    for _, take in groupby(clips, _take):
        chunk += take
        if len(chunk) >= size:
            yield chunk
            chunk = []
    if chunk:
        yield chunk


def _take(clip: Clip) -> tuple[str, int | None, str]:
    return clip.dataset.key, clip.setup, clip.take_name


def _rows(examiner: _Examiner, chunk: Sequence[Clip], progress: Progress) -> list[_Row]:
    traceable = all(clip.files or clip.dataset.key == "demo" for clip in chunk)  # a key can tell when it changes
    if not (examiner.identity and traceable):
        return examiner.examine(chunk, progress)
    # The other takes of a setup place the studio's cameras.
    files = [(c.name, len(c.neighbours), [cache.identity(path) for path in c.files.values()]) for c in chunk]
    key = cache.key(version("viewshift"), _ROWS_VERSION, examiner.identity, files)
    if stored := _STORE.get(key):
        with np.load(io.BytesIO(stored)) as file:
            rows = _unpacked(dict(file), len(chunk))
        failed = [clip for clip, row in zip(chunk, rows, strict=True) if "fault" in row]
        if all(
            "fault" in row for row in examiner.examine(failed, progress)
        ):  # else a cause, such as a full GPU, is gone
            return rows
    rows, buffer = examiner.examine(chunk, progress), io.BytesIO()
    np.savez(buffer, allow_pickle=False, **_packed(rows))
    _STORE.put(key, buffer.getvalue())
    return rows


def _packed(rows: list[_Row]) -> dict[str, np.ndarray]:
    arrays = {}
    for name in {name for row in rows for name in row}:
        arrays[name] = np.array([row[name] for row in rows if name in row])
        arrays[f"{name} at"] = np.flatnonzero([name in row for row in rows])
    return arrays


def _unpacked(arrays: dict[str, np.ndarray], count: int) -> list[_Row]:
    rows: list[_Row] = [{} for _ in range(count)]
    for name in (name for name in arrays if not name.endswith(" at")):
        for at, value in zip(arrays[f"{name} at"], arrays[name], strict=True):
            rows[at][name] = value
    return rows


def _note(known: DataSetResults, at: int, clip: Clip, row: _Row, card: Card | None) -> None:
    view = clip.camera_name if clip.view is None else VIEWS[clip.view]
    known.action[at] = _place(known.actions, (0 if clip.label is None else clip.label + 1, clip.action))
    known.view[at] = _place(known.views, view)
    known.usable[at], known.seen[at] = True, row.get("seen", False)
    known.traced &= clip.has("skeleton")  # only joints are fingerprinted
    known.rendered |= bool(row.get("rendered", clip.rendered))
    for name in _NUMBERS:
        getattr(known, name)[at] = row.get(name, np.nan)
    if known.classes and len(scores := np.asarray(row.get("scores", ()))) == len(known.classes):
        known.predicted[at], known.confidence[at] = scores.argmax(), scores.max()
        if label := truth(card, known.classes, clip):
            known.label[at] = known.classes.index(label)
            known.error[at] = row.get("error", 1 - scores[known.label[at]])


def _place(met: list[Any], item: Any) -> int:
    met += [item] * (item not in met)
    return met.index(item)


def _project(encodings: np.ndarray, known: DataSetResults) -> tuple[float, ...]:
    """Principal components: unlike t-SNE's, their distances mean something, and they take no time."""
    rows = np.flatnonzero(known.usable)
    if len(rows) < 3 or encodings.shape[1] < 2:
        return ()
    sample = encodings[rows[:: 1 + len(rows) // 5000]].astype(float)
    variances, axes = np.linalg.eigh(np.cov(sample.T))
    axes = axes[:, :-3:-1] * np.sign(axes[:, :-3:-1].sum(0) + 1e-9)  # so that the map does not flip as it grows
    known.places[rows] = (encodings[: known.looked] @ axes.astype(np.float32))[rows] - sample.mean(0) @ axes
    return tuple((variances[:-3:-1] / max(variances.sum(), 1e-12)).tolist())


def _identity(model: "Model") -> str:
    return cache.key(model.identity, model.card.model_dump(mode="json"))


def _bodies(clips: Sequence[Clip], progress: Progress) -> Iterator[tuple[Clip, Skeleton]]:
    for clip in tracked(clips, "", progress):
        with suppress(UserError):
            yield clip, clip.bodies()


@contextmanager
def _noting_fault(row: _Row) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        row["fault"] = str(error)


def _view_examiner(clips: Sequence[Clip], choice: "ModelReference", progress: Progress) -> _Examiner:
    for clip, skeleton in _bodies(clips, progress):
        viewer = ViewAdapter.of(choice, clip, skeleton)
        with suppress(Unfit):  # stored results may be of a few clips only
            (first,) = viewer.run([clip], [skeleton])
            break
    else:
        raise Unfit("No clip of this data has a skeleton that the model can be run on.")
    model = viewer.model
    trained = set(model.card.training.fingerprints if model else ())

    def examine(chunk: Sequence[Clip], progress: Progress) -> list[_Row]:
        rows: dict[Clip, _Row] = {clip: {} for clip in chunk}
        skeletons, results = {}, {}
        for clip in tracked(chunk, "", progress):
            with _noting_fault(rows[clip]):
                skeletons[clip] = clip.bodies()
        if model and skeletons:
            results = dict(zip(skeletons, model.adapt(list(skeletons.values())), strict=True))
            encodings = model.classify([sequence(skeleton, model.spec) for skeleton in skeletons.values()])[1]
            rows |= {clip: {"encoding": encoding} for clip, encoding in zip(skeletons, encodings, strict=True)}
        for clip in () if model else skeletons:
            with _noting_fault(rows[clip]):
                results[clip] = viewer.run([clip], [skeletons[clip]])[0]
        for _, group in groupby(results, _take):
            take = list(group)
            comparable = len(take) > 1 and measures.in_step(take[0]) and not take[0].aligned
            spread = 100 * measures.spread([[results[clip] for clip in take]]) if comparable else np.nan
            for clip in take:
                rows[clip] |= {"scores": results[clip].scores, "heading": measures.heading(results[clip])}
                rows[clip] |= {"spread": spread, "seen": bool(trained) and skeletons[clip].is_among(trained)}
        return list(rows.values())

    card, identity = (model.card, _identity(model)) if model else (None, "")
    return _Examiner(viewer.about(first), first.classes, card, identity, 64, examine)


def _flow_examiner(choice: "ModelReference") -> _Examiner:
    if isinstance(model := flow_model(choice), ExternalModel):
        raise Unfit(f"{model.name} is known only by its predictions; the survey of a flow model needs its encodings.")
    card, trained = model.card, set(model.card.training.fingerprints)

    def examine(chunk: Sequence[Clip], progress: Progress) -> list[_Row]:
        rows: dict[Clip, _Row] = {clip: {} for clip in chunk}
        for clip in tracked(chunk, "", progress):
            with _noting_fault(rows[clip]):
                rows[clip] = _flow_row(model, clip, progress)
        for clip, skeleton in _bodies([clip for clip in chunk if "fault" not in rows[clip]], progress):
            rows[clip]["seen"] = skeleton.is_among(trained)
        return list(rows.values())

    return _Examiner(f"{card.name}, {card.provenance}", model.spec.classes, card, _identity(model), 1, examine)


def _flow_row(model: "FlowModel", clip: Clip, progress: Progress) -> _Row:
    footage = take_footage(clip, model.spec, "auto", progress)
    row: _Row = {"encoding": model.embed(footage[0]), "rendered": clip.rendered or uses_studio(clip, "auto")}
    pairs = zip(model.flows(footage)[1:], footage[1:], strict=True)
    sums = [squares(flow, view.flow).sum((1, 2, 3)) for flow, view in pairs if view.flow is not None]
    error, zero = np.sum(sums, 0) if sums else (0, 0)
    row["error"] = float(error / zero) if zero else np.nan
    return row | ({"scores": model.scores(footage[0])} if model.spec.classes else {})
