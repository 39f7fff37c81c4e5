"""A model run over a whole data set: a few numbers for each clip. Finished parts are cached, so it can be resumed."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import astuple, replace
from itertools import groupby
from typing import Any

import numpy as np

from viewshift.clip import Clip, ClipTable
from viewshift.data.catalogue import Problem
from viewshift.errors import Unfit, UserError
from viewshift.evaluation.clip_measures import NUMBERS, ClipMeasurer, take_key
from viewshift.evaluation.data_set_results import DataSetResults, enter_takes, mark_training
from viewshift.evaluation.inference_cache import FinishedEntry, cached_rows
from viewshift.evaluation.metrics.crop_metrics import EvaluatedDepth
from viewshift.models.labels import other_classes_note
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import Model, can_carry_flow, can_classify
from viewshift.models.references import ModelReference, describe, flow_model, view_model
from viewshift.progress import Progress, tracked

_FACTS = ("actions", "views", "shares", "looked", "rendered", "mixed", "traced", "knows_split")
_SKELETONS_AT_ONCE = 64  # a model of pictures is run on one take at a time


def infer_data_set(
    clips: Sequence[Clip], reference: ModelReference, progress: Progress, depth: EvaluatedDepth = "mixed"
) -> Iterator[DataSetResults]:
    """Run a model on clips that are in the order of their takes.

    Yields what is known about once a second, and all of it at the end.
    """
    total = len(clips)
    table = ClipTable.of(clips)
    model, results = _begin(table, reference, progress)
    measurer = ClipMeasurer(model, depth)
    entry = FinishedEntry(measurer, table)
    if stored := entry.get(progress):
        yield _restored(results, *stored)
        return
    mark_training(results, model, table, progress)
    encodings = np.zeros((total, 0), np.float32)
    last_yield = time.monotonic()
    for chunk in whole_takes(clips, 1 if model.crop_format else _SKELETONS_AT_ONCE):
        progress("Running the model on every clip", results.looked, total)
        entry.note(chunk)
        rows = cached_rows(measurer, chunk, progress)
        for at, row in enumerate(rows, results.looked):
            if "encoding" in row:
                if not encodings.size:
                    encodings = np.zeros((total, np.size(row["encoding"])), np.float32)
                encodings[at] = row["encoding"]
        enter_takes(results, chunk, rows, model)
        if results.looked == total or time.monotonic() - last_yield > 1:
            results.shares = _project(encodings, results)
            if results.looked == total:
                entry.put(*_stored(results))
            yield deepcopy(results)
            last_yield = time.monotonic()


def finished_results(
    clips: Sequence[Clip], reference: ModelReference, progress: Progress, depth: EvaluatedDepth = "mixed"
) -> DataSetResults:
    """Run a model as `infer_data_set` does, and give only its results on all the clips."""
    return deque(infer_data_set(clips, reference, progress, depth), maxlen=1)[0]


def _stored(results: DataSetResults) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Take apart what running the model has added to its empty results: into arrays, and facts for JSON."""
    arrays = {name: value for name, value in vars(results).items() if isinstance(value, np.ndarray) and name != "name"}
    facts = {name: getattr(results, name) for name in _FACTS}
    return arrays | results.numbers, facts | {"problems": list(map(astuple, results.problems))}


def _restored(empty: DataSetResults, arrays: dict[str, Any], facts: dict[str, Any]) -> DataSetResults:
    facts["numbers"] = {name: arrays.pop(name) for name in NUMBERS}
    facts["actions"] = list(map(tuple, facts["actions"]))
    facts["shares"] = tuple(facts["shares"])
    facts["problems"] = [Problem(*problem) for problem in facts["problems"]]
    return replace(empty, **arrays, **facts)


def _begin(clips: ClipTable, reference: ModelReference, progress: Progress) -> tuple[Model, DataSetResults]:
    """Load the model, and learn its classes and what to call it, from its card or else from its first answer."""
    if describe(reference).category == "flow":
        model: Model = flow_model(reference)
        if not can_carry_flow(model):
            raise Unfit(f"{model.name} is known only by its predictions; a data set's charts need its encodings.")
        return _with_empty_results(model, ModelInput(clips[0]), clips)
    cause = ""
    for clip in tracked(clips, "", progress):
        try:
            skeleton = clip.bodies()
        except UserError:
            continue
        model = view_model(reference, clip, skeleton)
        try:
            return _with_empty_results(model, ModelInput(clip, skeleton), clips)
        except Unfit as fault:  # stored results may be of a few clips only
            cause = cause or f" {fault}."
    raise Unfit(f"No clip of this data has a skeleton that the model can be run on.{cause}")


def _with_empty_results(model: Model, first: ModelInput, clips: ClipTable) -> tuple[Model, DataSetResults]:
    classes: tuple[str, ...] = ()
    if model.card:
        classes = model.card.architecture.classes
    elif can_classify(model):
        classes = model.classify([first])[0].classes
    results = DataSetResults.empty(model.about(first), model.capabilities, classes, len(clips))
    results.name = clips.name
    results.model_name = model.name
    if classes:
        results.other_classes_note = other_classes_note(model.card, classes, first.clip)
    return model, results


def whole_takes(clips: Sequence[Clip], size: int) -> Iterator[list[Clip]]:
    """Group the clips into whole takes, with at least `size` clips in each group but the last."""
    chunk: list[Clip] = []
    for _, take in groupby(clips, take_key):
        chunk += take
        if len(chunk) >= size:
            yield chunk
            chunk = []
    if chunk:
        yield chunk


def _project(encodings: np.ndarray, results: DataSetResults) -> tuple[float, ...]:
    """Set `results.places` to the first two principal components, and give each one's share of the variance.

    Unlike t-SNE's, their distances mean something, and they take no time.
    """
    rows = np.flatnonzero(results.usable)
    if len(rows) < 3 or encodings.shape[1] < 2:
        return ()
    sample = encodings[rows[:: 1 + len(rows) // 5000]].astype(float)
    variances, axes = np.linalg.eigh(np.cov(sample.T))
    axes = axes[:, [-1, -2]]
    axes *= np.sign(axes.sum(0) + 1e-9)  # so that the map does not flip as it grows
    results.places[rows] = (encodings[: results.looked] @ axes.astype(np.float32))[rows] - sample.mean(0) @ axes
    return tuple((variances[[-1, -2]] / max(variances.sum(), 1e-12)).tolist())
