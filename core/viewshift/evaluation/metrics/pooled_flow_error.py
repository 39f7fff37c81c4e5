"""Flow is mostly zero, so a small error proves nothing. Each error here stands beside that of predicting zero."""

from collections.abc import Iterable, Sequence

import numpy as np
from torch import Tensor

from viewshift.evaluation.metrics.squared_error import squares
from viewshift.models.cross_view.predictor import FlowModel
from viewshift.sceneflow.footage import Footage


class FlowErrors:
    """Squared errors pooled over takes.

    `wrong_source` is the cross-view error when the encoder sees the take before and the depth anchor is right.
    """

    def __init__(self, model: FlowModel) -> None:
        self._model = model
        self._sums = {name: np.zeros(3) for name in ("cross_view", "wrong_source", "reconstruction")}
        self._first: Sequence[Footage] | None = None
        self._previous: Tensor | None = None
        self._takes = 0

    def add(self, take: Sequence[Footage], encodings: Tensor) -> None:
        """A take, its source first, and the encodings of that source."""
        self._pool("reconstruction", encodings, take[:1])
        self._pool("cross_view", encodings, take[1:])
        self._control(take)
        self._first, self._previous, self._takes = self._first or take, encodings, self._takes + 1

    def finish(self) -> dict[str, tuple[float, float]]:
        """The mean square in m² of the error, and of the true flow. A figure that the takes cannot give is left out."""
        if self._first and self._takes > 1:
            self._control(self._first)
        return {name: (float(e / n), float(zero / n)) for name, (e, zero, n) in self._sums.items() if zero > 0}

    def _control(self, take: Sequence[Footage]) -> None:
        if self._previous is not None:
            self._pool("wrong_source", self._previous[np.arange(len(take[0].depth)) % len(self._previous)], take[1:])

    def _pool(self, name: str, encodings: Tensor, views: Sequence[Footage]) -> None:
        for view in views:
            if view.flow is not None:
                both = squares(self._model.decode(encodings, view.depth, own=name == "reconstruction"), view.flow)
                self._sums[name] += *both.sum((1, 2, 3)), 3 * both[0].size


def flow_errors(model: FlowModel, takes: Iterable[Sequence[Footage]]) -> dict[str, float]:
    """Each pooled error as a share of the error of predicting zero."""
    errors = FlowErrors(model)
    for take in takes:
        errors.add(take, model.encode(take[0]))
    return {name: error / zero for name, (error, zero) in errors.finish().items()}
