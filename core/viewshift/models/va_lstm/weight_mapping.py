"""Carrying a VA-LSTM's weights over to one with other classes, another joint layout or another number of people."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor

from viewshift.geometry.layouts import convert, layout_named
from viewshift.models.va_lstm.spec import VaSpec

_READ_JOINTS = ("rotate.lstm.weight_ih_l0", "translate.lstm.weight_ih_l0", "main.0.weight_ih_l0")
_GIVE_CLASSES = ("classify.weight", "classify.bias")


def mapped_weights(
    weights: Mapping[str, Tensor], source: VaSpec, fresh: Mapping[str, Tensor], target: VaSpec
) -> tuple[dict[str, Tensor], list[str]]:
    """Give the source's `weights` for the target, and a few words on each thing that has no counterpart.

    The target's LSTMs then compute what the source's did on the joints converted to its layout. A class keeps its
    weights if the source has one of that name, and else takes those of the untrained target, which are `fresh`.
    """
    mapped = dict(weights)
    for name in _READ_JOINTS:
        if name in weights:
            mapped[name] = _for_joints(weights[name], source, target)
    remarks = []
    if target.people > source.people:
        remarks.append("the second person's inputs start at zero")
    if target.people < source.people:
        remarks.append("its second person's inputs are not used")

    source_rows = {name.casefold(): row for row, name in enumerate(source.classes)}
    names = [name.casefold() for name in target.classes]
    shared = {row: source_rows[name] for row, name in enumerate(names) if name in source_rows}
    if source.hidden == target.hidden:
        for name in _GIVE_CLASSES:
            mapped[name] = fresh[name].clone()
            mapped[name][list(shared)] = weights[name][list(shared.values())]
    if len(shared) < len(target.classes):
        remarks.append(f"{len(target.classes) - len(shared)} of {len(target.classes)} classes start untrained")
    return mapped, remarks


def _for_joints(weights: Tensor, source: VaSpec, target: VaSpec) -> Tensor:
    """Turn an LSTM's (gates, people x joints x 3) input weights into those for the target's joints and gain."""
    layout = layout_named(target.layout)
    identity = np.eye(len(layout.joints), dtype=np.float32)
    to_source = torch.from_numpy(convert(identity, layout, layout_named(source.layout)))  # (its joints, ours)
    by_joint = weights.unflatten(1, (source.people, -1, 3))
    people = min(source.people, target.people)
    mapped = weights.new_zeros(len(weights), target.people, len(layout.joints), 3)
    mapped[:, :people] = torch.einsum("gpsc,st->gptc", by_joint[:, :people], to_source)
    return mapped.flatten(1) * (source.gain / target.gain)
