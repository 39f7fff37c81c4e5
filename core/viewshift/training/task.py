"""What the training loop needs from an objective, and what the objective is given to work on.

Validation is spaced and sized so that a short run does not spend most of its time on it.
Its costs are counted in training examples, not measured in seconds, so that a seed still fixes a run on any machine.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from torch import Tensor, nn

from viewshift.clip import Clip
from viewshift.data import splits
from viewshift.data.catalogue import Catalogue, Problem
from viewshift.errors import UserError
from viewshift.models.card import Card, Training
from viewshift.models.registry import objective_of
from viewshift.models.spec import Spec
from viewshift.progress import Progress
from viewshift.training.batches import Load
from viewshift.training.settings import Settings

Terms = dict[str, Tensor]  # of a loss, by name and without their weights, so that runs can be compared by each
USUAL_CHECKS = 20
FLOW_CLIP_COST = 15  # all of a take's frames from every camera, against one short window
_TRAINING_PER_VALIDATION = 3  # so validation takes a quarter of the time at most
_FEWEST_CLIPS = 4


@dataclass(frozen=True, eq=False)
class TrainingData:
    """A run's clips, split as its settings say."""

    classes: tuple[str, ...]
    train: Sequence[Clip]
    validation: Sequence[Clip]  # set aside from the training side
    test: Sequence[Clip]  # only for checking that a model which the run starts from has not seen them
    all_clips: Sequence[Clip]  # the whole data set
    resumed_from: Training | None  # what the run's newest checkpoint says, if it is being resumed


class Task(Protocol):
    """One objective on one run's data: its examples, its losses and its validation."""

    clips: list[Clip]  # the training examples
    problems: list[Problem]  # the training and validation clips that could not be used
    studio: bool  # whether the studio renders the examples anew at each step
    best_metric: tuple[str, int]  # the validation metric that picks the best checkpoint, and +1 if more is better
    validation_cost: float  # roughly how many training examples take as long as one validation

    @property
    def spec(self) -> Spec:
        """The architecture, for the card."""

    @property
    def card_fields(self) -> Mapping[str, Any]:
        """The fields of the card's `Training` that only the task knows."""

    def network(self) -> nn.Module:
        """Build the network as it is before the first step. Only the weights that require a gradient are trained."""

    @property
    def load(self) -> Load:
        """The function that makes a batch: NumPy arrays, in any nesting of named tuples, tuples and lists.

        It is pickled, and runs in worker processes. So it should be a method of an object that holds only the
        examples, from a module that does not import torch.
        """

    def losses(self, network: Any, batch: Any, step: int) -> Iterator[Tensor | Terms]:
        """Give parts that add up to a batch's loss. One process backpropagates each before the next is made.

        It may also give `Terms`, for the log alone. Those of one name are added up.

        The batch is what `load` gave, with tensors on the network's device in place of the arrays. Nothing here
        should wait for that device, as `.item()`, a mask or a list as an index, and a copy from the CPU all do.
        """

    def validate(self, network: Any, card: Card) -> dict[str, float]:
        """Give the metrics on the validation data; none if there is no such data."""


def task_for(
    settings: Settings,
    catalogue: Catalogue,
    protocol: splits.SplitProtocol,
    progress: Progress,
    resumed_from: Training | None,
) -> Task:
    """Split the data, and make the task that the settings stand for. `TrainingData` explains `resumed_from`."""
    side, test = splits.split(catalogue.clips, protocol, settings.fold, settings.split_rule)
    if not side:
        other = "protocol=performers splits any data"
        raise UserError(f"{catalogue.title}: no clip is on the training side of protocol {protocol.name}; {other}")
    train, held = splits.carve(side, settings.validation, settings.seed, settings.split_rule)
    classes = catalogue.dataset.classes[: protocol.classes]
    data = TrainingData(classes, train, held, test, catalogue.clips, resumed_from)
    return objective_of(settings).task(settings, data, progress)


def steps_between_checks(settings: Settings, steps: int, validation_cost: float) -> int:
    """Give the number of steps from one validation to the next. The last step is always validated."""
    if settings.checks != "auto":
        return math.ceil(steps / settings.checks)
    affordable = _TRAINING_PER_VALIDATION * validation_cost / settings.batch_size
    return math.ceil(max(steps / USUAL_CHECKS, affordable))


def affordable_clips(settings: Settings, most: int, clip_cost: float) -> int:
    """Count the clips to validate on: `most`, unless the run is too short to afford even one validation of those."""
    if settings.checks != "auto" or not settings.steps:
        return most
    affordable = settings.steps * settings.batch_size / (_TRAINING_PER_VALIDATION * clip_cost)
    return min(most, max(_FEWEST_CLIPS, int(affordable)))
