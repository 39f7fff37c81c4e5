"""What the training loop needs from an objective, and which objective some settings stand for."""

from collections.abc import Iterator, Mapping
from typing import Any, Protocol

import numpy as np
from torch import Tensor

from viewshift.clip import Clip
from viewshift.data import splits
from viewshift.data.catalogue import Catalogue, Problem
from viewshift.errors import UserError
from viewshift.models.card import Card, FlowSpec, Training, VaSpec
from viewshift.models.checkpoint import Network
from viewshift.models.cross_view.action_task import ActionTask, refuse_leak
from viewshift.models.cross_view.task import FlowTask
from viewshift.models.va_lstm.task import VaTask
from viewshift.progress import Progress
from viewshift.training.config import FlowSettings, Settings, VaSettings


class Task(Protocol):
    clips: list[Clip]  # the training examples
    problems: list[Problem]  # the training and validation clips that could not be used
    studio: bool  # whether the studio renders the examples anew at each step
    watched: tuple[str, int]  # the validation figure that picks the best checkpoint, and +1 if more is better

    @property
    def spec(self) -> VaSpec | FlowSpec: ...

    @property
    def facts(self) -> Mapping[str, Any]:
        """The fields of the card's `Training` that only the task knows."""

    def network(self) -> Network:
        """As it is before the first step. Only the weights that require a gradient are trained."""

    def load(self, examples: np.ndarray, step: int) -> Any:
        """The batch of those clips. It may be called in any thread, and steps ahead."""

    def losses(self, network: Any, batch: Any, rng: np.random.Generator, step: int) -> Iterator[Tensor]:
        """Parts that add up to the batch's loss. One process backpropagates each before the next is made."""

    def validate(self, network: Any, card: Card) -> dict[str, float]:
        """Figures on the validation data; none if there is no such data."""


def task_for(
    settings: Settings, catalogue: Catalogue, protocol: splits.SplitProtocol, progress: Progress, begun: Training | None
) -> Task:
    """`begun` describes the run if it is being resumed."""
    clips, test = splits.split(catalogue.clips, protocol, settings.fold, settings.split_rule)
    if not clips:
        other = "protocol=performers splits any data"
        raise UserError(f"{catalogue.title}: no clip is on the training side of protocol {protocol.name}; {other}")
    clips, held = splits.carve(clips, settings.validation, settings.seed, settings.split_rule)
    classes = catalogue.dataset.classes[: protocol.classes]
    if isinstance(settings, VaSettings):
        return VaTask(settings, classes, clips, held, progress)
    if isinstance(settings, FlowSettings):
        return FlowTask(settings, clips, held, progress)
    if not begun:
        refuse_leak(settings, catalogue.clips, test)
    return ActionTask(settings, classes, clips, held, progress, begun)
