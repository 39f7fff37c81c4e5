"""The result of a robustness test as plain data, and the figures that follow from it."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from viewshift.data.catalogue import Problem
from viewshift.evaluation.robustness.changes import CHANGES, ChangeName, Condition
from viewshift.evaluation.robustness.intervals import Proportion
from viewshift.evaluation.robustness.retrieval import Retrieval

Measure = Literal["accuracy", "agreement"]
DEFAULT_CLIPS = 300
FEW_CLIPS = 3  # a class with fewer may break by accident


@dataclass(frozen=True)
class RobustnessOptions:
    """What to try, and on which clips."""

    changes: tuple[ChangeName, ...] = tuple(CHANGES)
    clips: int | None = DEFAULT_CLIPS  # a larger test side is sampled, in whole takes; None tests all of it
    seed: int = 0  # of the sample
    protocol: str | None = None  # as for `evaluate`
    seconds: float | None = None  # the sample ends with the take that passes this time

    @property
    def conditions(self) -> list[Condition]:
        """Every amount of every change that is tried."""
        return [condition for name in dict.fromkeys(self.changes) for condition in CHANGES[name].conditions]


@dataclass(frozen=True, eq=False)
class ModelAnswers:
    """One model's top class for each of N clips, as indices into the result's `classes`."""

    name: str  # distinct within a result
    about: str  # its name, and what it was trained on
    weights_hash: str
    unchanged: np.ndarray  # (N,)
    changed: np.ndarray  # (N, conditions), in the order of the options' `conditions`
    seen: np.ndarray  # (N,) whether it is known to have been trained on the clip
    seen_doubt: str  # why it may have been trained on others too; empty if that is known
    retrieval: Retrieval | None = None  # only once the test is finished
    no_retrieval: str = ""  # why a finished test has none


@dataclass(frozen=True, eq=False)
class ClassLoss:
    """What one change costs one class. Only its clips that were hits when unchanged are counted."""

    name: str
    clips: np.ndarray  # places in the result
    lost: float  # the share of them that are misses, as the mean over the amounts
    breaks_at: Condition | None  # the mildest that loses half of them or more; of the limbs, the worst


@dataclass(frozen=True, eq=False)
class Robustness:
    """Some models' answers to the same N clips, under each condition.

    A hit is an answer that equals the clip's label if the `measure` is accuracy, and the model's own answer to the
    unchanged clip if it is agreement.
    """

    options: RobustnessOptions
    data: str  # the data set's title
    split: str  # which of its clips are the test side
    test_side: int  # clips that could have been drawn
    drawn: int  # of those, the ones in the sample
    looked: int  # of those, the ones that have been tried so far
    finished: bool
    measure: Measure
    why_agreement: str  # why the measure is not accuracy
    rendered: bool
    classes: tuple[str, ...]  # the labels and the answers that occur
    names: np.ndarray  # (N,) of the clips
    takes: np.ndarray  # (N,) a number for each take
    labels: np.ndarray  # (N,) index into `classes`; -1 for a clip without one
    models: tuple[ModelAnswers, ...]
    problems: tuple[Problem, ...]  # each clip or file that was left out, with the cause
    not_in_retrieval: tuple[Problem, ...] = ()  # those of the problems that take no clip from the curves

    def __len__(self) -> int:
        return len(self.names)

    @property
    def seen(self) -> np.ndarray:
        """(N,) whether any of the models is known to have been trained on each clip."""
        return np.any([model.seen for model in self.models], axis=0)

    def only(self, kept: np.ndarray) -> "Robustness":
        """Keep the clips where `kept` (N,) is true. Retrieval stays that of them all."""
        models = tuple(
            replace(model, unchanged=model.unchanged[kept], changed=model.changed[kept], seen=model.seen[kept])
            for model in self.models
        )
        return replace(self, names=self.names[kept], takes=self.takes[kept], labels=self.labels[kept], models=models)

    def answers(self, model: ModelAnswers, condition: Condition) -> np.ndarray:
        """Give (N,) the model's top classes under a condition."""
        return model.changed[:, self.options.conditions.index(condition)]

    def share(self, model: ModelAnswers, condition: Condition) -> Proportion:
        """Measure the model's accuracy, or its agreement, under a condition."""
        if self.measure == "agreement" and condition.is_neutral:  # certain, on any clips
            return Proportion(len(self), len(self), 1.0, 1.0)
        return Proportion.of(self.answers(model, condition) == self._expected(model), self.takes)

    def baseline(self, model: ModelAnswers) -> float:
        """Give the share of hits of always answering the commonest label, or the model's commonest unchanged answer."""
        return float(np.bincount(self._expected(model)).max() / len(self))

    def changed_clips(self, model: ModelAnswers, condition: Condition) -> np.ndarray:
        """Find the places of the clips whose answer the condition changes. Those that were hits come first."""
        places = np.flatnonzero(self.answers(model, condition) != model.unchanged)
        was_miss = model.unchanged[places] != self._expected(model)[places]
        return places[np.argsort(was_miss, kind="stable")]

    def class_losses(self, model: ModelAnswers, change: ChangeName) -> list[ClassLoss]:
        """List the classes that lose clips to a change, those that break at the mildest amount first.

        A clip's class is its label, or else the model's unchanged answer. Classes of few clips come after the others.
        """
        conditions = [condition for condition in CHANGES[change].conditions if not condition.is_neutral]
        expected = self._expected(model)
        misses = np.stack([self.answers(model, condition) != expected for condition in conditions], 1)
        class_of = np.where(self.labels >= 0, self.labels, model.unchanged)
        was_hit = model.unchanged == expected
        losses = []
        for index in np.unique(class_of[was_hit & misses.any(1)]):
            clips = np.flatnonzero(was_hit & (class_of == index))
            lost = dict(zip(conditions, misses[clips].mean(0).tolist(), strict=True))
            worst_first = sorted(conditions, key=lambda one: (-lost[one], _severity(one)))
            breaks_at = min((one for one in worst_first if lost[one] >= 0.5), key=_severity, default=None)
            losses.append(ClassLoss(self.classes[index], clips, float(misses[clips].mean()), breaks_at))
        return sorted(losses, key=lambda one: (len(one.clips) < FEW_CLIPS, _severity(one.breaks_at), -one.lost))

    def _expected(self, model: ModelAnswers) -> np.ndarray:
        return self.labels if self.measure == "accuracy" else model.unchanged


def _severity(condition: Condition | None) -> float:
    """Order the amounts of one change. All limbs are alike, and no condition at all comes last."""
    if condition is None:
        return np.inf
    return abs(condition.amount) if isinstance(condition.amount, int) else 0
