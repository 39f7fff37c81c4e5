"""What the training loop needs from an objective."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from torch import Tensor

from viewshift.card import Card, FlowSpec, VaSpec
from viewshift.clip import Clip


class Task(Protocol):
    clips: list[Clip]  # the training examples
    fingerprints: set[str]  # of their skeletons
    left_out: int  # clips that could not be used
    rendered: bool
    watched: tuple[str, int]  # the validation figure that picks the best checkpoint, and +1 if more is better

    @property
    def spec(self) -> VaSpec | FlowSpec: ...

    def losses(self, network: Any, examples: np.ndarray, rng: np.random.Generator, step: int) -> Iterator[Tensor]:
        """Parts that add up to the batch's loss. Each is backpropagated before the next is made."""

    def validate(self, network: Any, card: Card) -> dict[str, float]:
        """Figures on the validation data; none if there is no such data."""
