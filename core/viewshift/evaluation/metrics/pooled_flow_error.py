"""Flow is mostly zero, so a small error proves nothing. Each error here stands beside that of predicting zero."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from viewshift.evaluation.metrics.squared_error import squares
from viewshift.models.protocols import CarriesFlow
from viewshift.sceneflow.footage import Footage


@dataclass
class PooledError:
    """The squared error of some clips' predicted flows, and that of predicting no motion. Both are sums, in m²."""

    error: float = 0
    zero: float = 0
    elements: int = 0
    of_clips: list[float] = field(default_factory=list)  # the `relative` error of each clip that moves

    def add_clip(self, flows: Iterable[tuple[np.ndarray, np.ndarray]]) -> None:
        """Add one clip, as the predicted and the true flow (T, h, w, 3) of each of its cameras."""
        error = 0.0
        zero = 0.0
        for predicted, target in flows:
            of_prediction, of_zero = squares(predicted, target)
            error += float(of_prediction.sum())
            zero += float(of_zero.sum())
            self.elements += 3 * of_zero.size
        self.error += error
        self.zero += zero
        if zero > 0:
            self.of_clips.append(error / zero)

    @property
    def relative(self) -> float:
        """The error as a share of that of predicting no motion. Clips with large motions count for most."""
        return self.error / self.zero

    @property
    def median_clip(self) -> float:
        """The median of the clips' own relative errors, in which every clip counts alike."""
        return float(np.median(self.of_clips))


def cross_view_flows(model: CarriesFlow, source: Any, take: Sequence[Footage]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Give the predicted and the true flow of each camera after the take's first, as far as they have a true one."""
    return [(model.cross_flow(source, view), view.flow) for view in take[1:] if view.flow is not None]


class FlowErrors:
    """A flow model's errors over some takes: `reconstruction`, `cross_view` and `wrong_source`.

    `wrong_source` is the cross-view error when the model reads the take before, with this take's other cameras.
    """

    def __init__(self, model: CarriesFlow) -> None:
        self._model = model
        self._errors = {name: PooledError() for name in ("cross_view", "wrong_source", "reconstruction")}
        self._first_take: Sequence[Footage] = ()
        self._previous_source: Any = None
        self._takes = 0

    def add(self, take: Sequence[Footage], source: Any) -> None:
        """Add a take, whose first camera the model has read as `source`."""
        if take[0].flow is not None:
            self._errors["reconstruction"].add_clip([(self._model.own_flow(source, take[0]), take[0].flow)])
        self._errors["cross_view"].add_clip(cross_view_flows(self._model, source, take))
        if self._takes:
            self._add_wrong_source(take)
        else:
            self._first_take = take
        self._previous_source = source
        self._takes += 1

    def finish(self) -> dict[str, PooledError]:
        """Give the errors by name. One that the takes cannot give is left out."""
        if self._takes > 1:
            self._add_wrong_source(self._first_take)
        return {name: pooled for name, pooled in self._errors.items() if pooled.zero > 0}

    def _add_wrong_source(self, take: Sequence[Footage]) -> None:
        wrong = self._model.loop_source(self._previous_source, len(take[0].depth))
        self._errors["wrong_source"].add_clip(cross_view_flows(self._model, wrong, take))


def flow_errors(model: CarriesFlow, takes: Iterable[Sequence[Footage]]) -> dict[str, float]:
    """Give each pooled error as a share of the error of predicting zero, as a run's validation does."""
    errors = FlowErrors(model)
    for take in takes:
        errors.add(take, model.read_source(take[0]))
    return {name: pooled.relative for name, pooled in errors.finish().items()}
