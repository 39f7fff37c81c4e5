"""The error of predicted flow. Flow is mostly zero, so each error stands beside that of predicting zero."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from viewshift.evaluation.metrics.baselines import metric
from viewshift.models.protocols import CarriesFlow
from viewshift.sceneflow.depth_crop import DepthCrop

# Takes one camera's predicted flow (T, h, w, 3), and gives the squared errors (2, ...) of it and of no motion, in m².
Scorer = Callable[[np.ndarray], np.ndarray]


def squares(predicted: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Give the squared errors (2, T, h, w) of `predicted` and of zero, over the frames that both flows have."""
    frames = min(len(predicted), len(target))
    return np.square([predicted[:frames] - target[:frames], target[:frames]]).sum(-1)


def sums_row(name: str, error: float, zero: float) -> dict[str, float]:
    """Note one clip's sums of the "flow" or the "next_frame" error. A clip that does not move has none."""
    return {f"{name}_squares": error, f"{name}_zero": zero} if zero else {}


@dataclass
class PooledError:
    """The squared error of some clips' predicted flows, and that of predicting no motion. Both are sums, in m²."""

    error: float = 0
    zero: float = 0
    elements: int = 0
    of_clips: list[float] = field(default_factory=list)  # the `relative` error of each clip that moves

    def add_clip(self, cameras: Iterable[np.ndarray]) -> tuple[float, float]:
        """Add one clip, as what a `Scorer` gave for each of its cameras. Gives its own `error` and `zero`."""
        error = 0.0
        zero = 0.0
        for of_prediction, of_zero in cameras:
            error += float(of_prediction.sum())
            zero += float(of_zero.sum())
            self.elements += 3 * of_zero.size
        self.error += error
        self.zero += zero
        if zero > 0:
            self.of_clips.append(error / zero)
        return error, zero

    @property
    def relative(self) -> float:
        """The error as a share of that of predicting no motion. Clips with large motions count for most."""
        return self.error / self.zero

    @property
    def median_clip(self) -> float:
        """The median of the clips' own relative errors, in which every clip counts alike."""
        return float(np.median(self.of_clips))

    def as_metric(self, **more: Any) -> dict[str, Any]:
        """Give it as an evaluation stores it."""
        return metric(self.relative, 1, "zero flow", median_clip=self.median_clip, **more)


@dataclass(frozen=True, eq=False)
class ScoredTake:
    """A take's depth crops, the source first, with a way to score the flow of each camera that has one."""

    crops: Sequence[DepthCrop]
    scorers: Sequence[Scorer | None]
    name: str = ""  # of the take, if it may come up again with another source

    @staticmethod
    def by_true_flow(take: Sequence[DepthCrop], name: str = "") -> "ScoredTake":
        scorers = [None if view.flow is None else partial(squares, target=view.flow) for view in take]
        return ScoredTake(take, scorers, name)

    def own(self, model: CarriesFlow, source: Any) -> list[np.ndarray]:
        """Score the first camera's flow, if it can be."""
        return [score(model.own_flow(source, self.crops[0])) for score in self.scorers[:1] if score]

    def cross_view(self, model: CarriesFlow, source: Any) -> list[np.ndarray]:
        """Score the flow of each other camera that can be."""
        others = zip(self.crops[1:], self.scorers[1:], strict=True)
        return [score(model.cross_flow(source, view)) for view, score in others if score]


class FlowErrors:
    """A flow model's errors over some takes: `reconstruction`, `cross_view` and `wrong_source`.

    `wrong_source` is the cross-view error when the model reads the take before, with this take's other cameras.
    """

    def __init__(self, model: CarriesFlow) -> None:
        self._model = model
        self._errors = {name: PooledError() for name in ("cross_view", "wrong_source", "reconstruction")}
        self._latest: tuple[ScoredTake, Any] | None = None  # a take, and its source
        self._wrong: Any = None  # the source of the take before that one
        self._first: list[ScoredTake] = []  # the first take, from each of its sources: the last is its wrong source

    def add(self, take: ScoredTake, source: Any) -> tuple[float, float]:
        """Add a take, whose first camera the model has read as `source`. Gives the sums of its cross-view error."""
        self._errors["reconstruction"].add_clip(take.own(self._model, source))
        sums = self._errors["cross_view"].add_clip(take.cross_view(self._model, source))
        if self._latest and not (take.name and take.name == self._latest[0].name):
            self._wrong = self._latest[1]
        self._latest = take, source
        if self._wrong is None:
            self._first.append(take)
        else:
            self._add_wrong_source(take, self._wrong)
        return sums

    def finish(self) -> dict[str, PooledError]:
        """Give the errors by name. One that the takes cannot give is left out."""
        if self._latest and self._wrong is not None:
            last, source = self._latest
            for take in self._first:
                self._add_wrong_source(take, self._wrong if take.name and take.name == last.name else source)
        return {name: pooled for name, pooled in self._errors.items() if pooled.zero > 0}

    def _add_wrong_source(self, take: ScoredTake, source: Any) -> None:
        wrong = self._model.loop_source(source, len(take.crops[0].depth))
        self._errors["wrong_source"].add_clip(take.cross_view(self._model, wrong))


def flow_errors(model: CarriesFlow, takes: Iterable[Sequence[DepthCrop]]) -> dict[str, float]:
    """Give each pooled error as a share of the error of predicting zero, as a run's validation does."""
    errors = FlowErrors(model)
    for take in takes:
        errors.add(ScoredTake.by_true_flow(take), model.read_source(take[0]))
    return {name: pooled.relative for name, pooled in errors.finish().items()}
