"""Flow is mostly zero, so a small error proves nothing. Each error here is a share of the error of predicting zero."""

from collections.abc import Iterable, Sequence

import numpy as np
from torch import Tensor

from viewshift.inference.flow_model import FlowModel, held
from viewshift.sceneflow.footage import Footage, spans


def flow_errors(model: FlowModel, takes: Iterable[Sequence[Footage]]) -> dict[str, float]:
    """Squared errors pooled over takes, each with its source first. A figure that the takes cannot give is left out.

    `wrong_source` is the cross-view error when the encoder sees the take before and the depth anchor is right.
    """
    sums = {name: np.zeros(2) for name in ("cross_view", "wrong_source", "reconstruction")}

    def add(name: str, predicted: np.ndarray, view: Footage) -> None:
        if view.flow is not None:
            target = view.flow[: len(predicted)]
            sums[name] += np.square(predicted[: len(target)] - target).sum(), np.square(target).sum()

    def control(encodings: Tensor, others: list[tuple[Footage, Tensor]]) -> None:
        for view, anchors in others:
            looped = encodings[np.arange(len(anchors)) % len(encodings)]
            add("wrong_source", model.cross(looped, anchors)[spans(len(anchors), model.spec.gap)[0]], view)

    first, previous, count = [], None, 0
    for count, (source, *targets) in enumerate(takes, 1):
        encodings = model.encode(source.depth)
        rows = spans(len(encodings), model.spec.gap)[0]
        others = [(view, model.anchors(held(view.depth, len(encodings)))) for view in targets]
        add("reconstruction", model.own(encodings)[rows], source)
        for view, anchors in others:
            add("cross_view", model.cross(encodings, anchors)[rows], view)
        if previous is not None:
            control(previous, others)
        first, previous = others if count == 1 else first, encodings
    if previous is not None and count > 1:
        control(previous, first)
    return {name: float(error / zero) for name, (error, zero) in sums.items() if zero > 0}
