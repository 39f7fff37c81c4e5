"""What a model makes of a data set, as arrays, and which of its clips the model has seen."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import TypeVar

import numpy as np

from viewshift.clip import Clip, ClipTable
from viewshift.data.catalogue import Problem, view_name
from viewshift.data.discovery.takes import opened_with
from viewshift.evaluation.clip_measures import NUMBERS, ClipRow, take_key, trained_parts
from viewshift.evaluation.leakage import (
    copies,
    joints_tell,
    may_share,
    published_side,
    seen_clips,
    seen_through_studio,
    side_with_validation,
)
from viewshift.models.card import Card, Training
from viewshift.models.labels import true_class
from viewshift.models.protocols import Model
from viewshift.models.spec import Capability
from viewshift.progress import Progress, silent

T = TypeVar("T")


@dataclass(eq=False)
class DataSetResults:
    """What a model makes of a data set. Arrays have a row for each clip, and NaN or -1 where there is no value."""

    model: str  # its name, and what it was trained on
    capabilities: frozenset[Capability]
    classes: tuple[str, ...]  # the model's
    actions: list[tuple[int, str]]  # the data's, as far as they were met, each with its number there
    views: list[str]  # NTU's five, or the cameras
    usable: np.ndarray  # the model has run on it
    seen: np.ndarray  # the model was trained on it, or on a copy
    training_side: np.ndarray  # of the split that the model names. It has the validation clips too
    name: np.ndarray
    take: np.ndarray  # a number that the clips of one take share
    action: np.ndarray  # index into `actions`
    view: np.ndarray  # index into `views`
    label: np.ndarray  # index into `classes`, if those are the data's
    predicted: np.ndarray  # index into `classes`
    confidence: np.ndarray  # the top class's score
    error: np.ndarray  # 1 less the label's score; for flow, the cross-view error
    numbers: dict[str, np.ndarray]  # by the names in `clip_measures.NUMBERS`
    places: np.ndarray  # (N, 2): the encodings along their two main axes
    shares: tuple[float, ...] = ()  # of the encodings' variance, that those axes have
    looked: int = 0  # clips so far
    model_name: str = ""
    rendered: bool = False
    mixed: bool = False  # some flow is of a real source, and a rendered target
    traced: bool = False  # the model's card can tell which of these clips it was trained on, so `seen` is complete
    knows_split: bool = False  # `training_side` is filled in
    other_classes_note: str = ""  # says that the model's classes are another data set's, if they are
    problems: list[Problem] = field(default_factory=list)  # why each clip that is not usable was left out

    @staticmethod
    def empty(
        model: str, capabilities: frozenset[Capability], classes: tuple[str, ...], clips: int
    ) -> "DataSetResults":
        """Make the results of a model that has not been run on any of that many clips yet."""
        return DataSetResults(
            model,
            capabilities,
            classes,
            actions=[],
            views=[],
            usable=np.zeros(clips, bool),
            seen=np.zeros(clips, bool),
            training_side=np.zeros(clips, bool),
            name=np.full(clips, ""),
            take=np.arange(clips),
            action=np.full(clips, -1),
            view=np.full(clips, -1),
            label=np.full(clips, -1),
            predicted=np.full(clips, -1),
            confidence=np.full(clips, np.nan),
            error=np.full(clips, np.nan),
            numbers={name: np.full(clips, np.nan) for name in NUMBERS},
            places=np.full((clips, 2), np.nan),
        )

    @property
    def flow(self) -> bool:
        """Whether the model predicts flow."""
        return "flow" in self.capabilities

    @property
    def unseen(self) -> np.ndarray:
        """Whether each clip is not known to have had a part in the model's training or validation."""
        return ~(self.seen | self.training_side)


def results_of(
    model: Model, classes: tuple[str, ...], clips: Sequence[Clip], rows: Sequence[ClipRow], progress: Progress
) -> DataSetResults:
    """Gather the rows that a model has given for clips in the order of their takes. The model is not run."""
    results = DataSetResults.empty(model.name, model.capabilities, classes, len(clips))
    table = ClipTable.of(clips)
    results.name = table.name
    mark_training(results, model, table, progress)
    enter_takes(results, clips, rows, model)
    return results


def mark_training(results: DataSetResults, model: Model, clips: ClipTable, progress: Progress) -> None:
    """Mark what a model's splits tell of the clips. Its fingerprints are matched as the clips are read."""
    results.traced = True
    for part in trained_parts(model):
        _mark_split(results, part, clips, progress)


def _mark_split(results: DataSetResults, model: Model, clips: ClipTable, progress: Progress) -> None:
    training = model.training
    if training is None:
        results.traced = False
        return
    whole = opened_with(clips)
    if model.card and training.fingerprints:
        results.traced &= _is_traced(training, clips[0])
    elif (side := published_side(model, whole)) is not None:
        results.seen |= [clip in side for clip in clips]
    elif model.stored:
        seen = seen_clips(training, clips, whole, progress)
        results.seen |= [clip in seen for clip in clips]
        results.traced = False
    else:
        results.traced &= not any(may_share(training, clip) for clip in clips)
    if (is_on_side := side_with_validation(training, whole)) is not None:
        results.training_side |= np.isin(clips.name, whole.name[is_on_side])
        results.knows_split = True


def _is_traced(training: Training, clip: Clip) -> bool:
    """Tell whether a card settles if the clip was trained on: by its joints, or else by the data sets being others."""
    if clip.has("skeleton"):
        return joints_tell(training, clip)
    return not may_share(training, clip) and not copies(training, [clip], [clip], silent).doubt


def enter_takes(results: DataSetResults, clips: Sequence[Clip], rows: Sequence[ClipRow], model: Model) -> None:
    """Add the rows of the next clips, which are whole takes."""
    for _, take in groupby(zip(clips, rows, strict=True), lambda pair: take_key(pair[0])):
        first = results.looked
        for clip, row in take:
            results.take[results.looked] = first
            if "fault" in row:
                results.problems.append(Problem(clip.name, str(row["fault"])))
            else:
                _enter(results, results.looked, clip, row, model.card)
            results.looked += 1


def _enter(results: DataSetResults, at: int, clip: Clip, row: ClipRow, card: Card | None) -> None:
    """Write a usable clip's row into the arrays."""
    action_number = 0 if clip.label is None else clip.label + 1
    results.action[at] = _index_of((action_number, clip.action), results.actions)
    results.view[at] = _index_of(view_name(clip), results.views)
    results.usable[at] = True
    results.seen[at] |= bool(row.get("seen", False))
    if card:
        results.seen[at] |= seen_through_studio(card.training, clip)
        results.traced = results.traced and _is_traced(card.training, clip)
    results.rendered |= bool(row.get("rendered", clip.rendered))
    results.mixed |= bool(row.get("mixed", False))
    for name in row.keys() & NUMBERS:
        results.numbers[name][at] = row[name]
    scores = np.asarray(row.get("scores", ()))
    if results.classes and len(scores) == len(results.classes):
        results.predicted[at] = scores.argmax()
        results.confidence[at] = scores.max()
        if label := true_class(card, results.classes, clip):
            results.label[at] = results.classes.index(label)
            results.error[at] = 1 - scores[results.label[at]]
    if "flow_zero" in row:
        results.error[at] = results.numbers["flow_squares"][at] / results.numbers["flow_zero"][at]


def _index_of(item: T, met: list[T]) -> int:
    """Give the item's place in the list, to which it is added if it is new."""
    if item not in met:
        met.append(item)
    return met.index(item)
