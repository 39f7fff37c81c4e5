"""Beginning a run with the weights of another checkpoint, as the setting `start_from` asks.

The run's settings decide the network, and each weight with the same name and shape is copied. A VA-LSTM's input weights
are converted to the new joint layout, a second person's start at zero, and a class keeps its weights if the other model
has one of that name. An action classifier takes `start_from` only with `mode=scratch`. The run's card says what was not
carried over.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import torch
from torch import Tensor, nn

from viewshift.clip import Clip
from viewshift.errors import BadFile, UserError
from viewshift.evaluation.leakage import seen_clips
from viewshift.models.card import Card, Training, locate
from viewshift.models.checkpoint import load_checkpoint
from viewshift.progress import Progress

_LEAST_SHARE = 0.5  # of the weights to be trained that the other checkpoint must give


@runtime_checkable
class MapsWeights(Protocol):
    """A network that can use weights which were trained for other inputs or outputs."""

    def weights_from(self, other: Any) -> tuple[dict[str, Tensor], list[str]]:
        """Give another network's weights in this one's terms, and a few words on each thing that has no counterpart."""


@dataclass(frozen=True)
class Start:
    """Where a run's first weights came from."""

    training: Training  # of the other checkpoint
    not_carried_over: tuple[str, ...]  # a few words on each part that it did not give, or that went unused


def start_from(model: str, network: nn.Module, card: Card) -> Start:
    """Copy into a new network, whose card this is, all that fits of another model of its family.

    Raises:
        BadFile: If the other model is of another family, or too little of it fits.
    """
    other, other_card = load_checkpoint(locate(model), torch.device("cpu"))
    theirs = other_card.architecture.kind
    if theirs != card.architecture.kind:
        raise BadFile(model, f"is a {theirs} model, so a {card.architecture.kind} run cannot start from it")
    offered = other.state_dict()
    remarks: list[str] = []
    if isinstance(network, MapsWeights):
        offered, remarks = network.weights_from(other)

    own = network.state_dict()
    fitting = {name: value for name, value in offered.items() if name in own and own[name].shape == value.shape}
    trained = {name: value.numel() for name, value in network.named_parameters() if value.requires_grad}
    share = sum(count for name, count in trained.items() if name in fitting) / sum(trained.values())
    if share < _LEAST_SHARE:
        raise BadFile(model, f"fits only {share:.0%} of this run's weights; {_differences(other_card, card)}")
    network.load_state_dict(fitting, strict=False)
    remarks += [f"{part} starts untrained" for part in _parts(own.keys() - fitting.keys())]
    remarks += [f"its {part} is not used" for part in _parts(offered.keys() - own.keys())]
    return Start(other_card.training, tuple(remarks))


def _parts(names: set[str]) -> list[str]:
    """Name the layers that some weights belong to, no deeper than two levels into the network."""
    return sorted({".".join(name.split(".")[:-1][:2]) or name for name in names})


def _differences(other: Card, card: Card) -> str:
    theirs = other.architecture.model_dump()
    ours = card.architecture.model_dump()
    keys = [key for key in ours if key != "classes" and theirs[key] != ours[key]]
    if not keys:
        return "it has other parts"
    return "it has " + ", ".join(f"{key} = {theirs[key]!r}" for key in keys)


def refuse_leak(
    model: str, training: Training, test: Sequence[Clip], clips: Sequence[Clip], progress: Progress
) -> None:
    """Refuse to start from a model that has seen any of the run's test clips."""
    seen = seen_clips(training, test, clips, progress)
    if seen:
        raise UserError(
            f"{model}: this model was trained on {len(seen)} of this run's test clips, so the run cannot start from "
            "it; choose a model of other data, or of this protocol and fold"
        )
