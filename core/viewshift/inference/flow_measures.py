"""Flow is mostly zero, so a small error proves nothing. Each error here is a share of the error of predicting zero."""

from collections.abc import Iterable, Sequence

import numpy as np
from torch import Tensor

from viewshift.inference.flow_model import FlowModel
from viewshift.sceneflow.footage import Footage


def flow_errors(model: FlowModel, takes: Iterable[Sequence[Footage]]) -> dict[str, float]:
    """Squared errors pooled over takes, each with its source first. A figure that the takes cannot give is left out.

    `wrong_source` is the cross-view error when the encoder sees the take before and the depth anchor is right.
    """
    sums = {name: np.zeros(2) for name in ("cross_view", "wrong_source", "reconstruction")}

    def add(name: str, predicted: np.ndarray, view: Footage) -> None:
        if view.flow is not None:
            target = view.flow[: len(predicted)]
            sums[name] += np.square(predicted[: len(target)] - target).sum(), np.square(target).sum()

    def control(encodings: Tensor, take: Sequence[Footage]) -> None:
        looped = encodings[np.arange(len(take[0].depth)) % len(encodings)]
        for view in take[1:]:
            add("wrong_source", model.decode(looped, view.depth), view)

    first, previous, count = None, None, 0
    for count, take in enumerate(takes, 1):
        encodings = model.encode(take[0].depth)
        add("reconstruction", model.decode(encodings, take[0].depth, own=True), take[0])
        for view in take[1:]:
            add("cross_view", model.decode(encodings, view.depth), view)
        if previous is not None:
            control(previous, take)
        first, previous = take if count == 1 else first, encodings
    if first is not None and previous is not None and count > 1:
        control(previous, first)
    return {name: float(error / zero) for name, (error, zero) in sums.items() if zero > 0}
