"""A run's losses: read from the device many at a time, checked, averaged into rows, and sent to TensorBoard."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from viewshift.errors import UserError
from viewshift.file_names import escaped
from viewshift.training.distributed import ProcessGroup

Losses = dict[str, float]  # "loss", and each of its terms
WriteRow = Callable[[int, Losses, Mapping[str, float]], None]  # takes a step, its losses and any validation metrics
_FLUSH_SECONDS = 10


class StepLog:
    """Collects what `take_steps` gives. Reading a number from a GPU waits for all its work, so only `read` does."""

    def __init__(self, group: ProcessGroup, step: int, row_steps: int) -> None:
        """`step` is the number of steps taken before, and `row_steps` how many make a row of metrics."""
        self._group = group
        self._step = step
        self._row_steps = row_steps
        self._unread: list[dict[str, Tensor]] = []
        self._losses: list[Losses] = []  # since the last row

    def add(self, of_step: dict[str, Tensor]) -> None:
        self._unread.append(of_step)

    def read(self, end_row: bool) -> list[tuple[int, Losses]]:
        """Give the step and the mean losses of each row that has been completed. Every process must ask.

        With `end_row`, the newest step completes a row even if it is short.

        Raises:
            UserError: If the loss or the gradient of any step was not finite.
        """
        if not self._unread:
            return []
        own = torch.stack([value for of_step in self._unread for value in of_step.values()]).tolist()
        totals = iter(self._group.total(*own))
        steps = [{name: next(totals) for name in of_step} for of_step in self._unread]
        newest = self._step + len(steps)
        self._unread.clear()
        rows = []
        for losses in steps:
            self._step += 1
            require_finite(self._step, {"loss": losses["loss"], "gradient": losses.pop("gradient")})
            self._losses.append(losses)
            if self._step % self._row_steps == 0 or (end_row and self._step == newest):
                means = {name: float(np.mean([one[name] for one in self._losses if name in one])) for name in losses}
                rows.append((self._step, means))
                self._losses.clear()
        return rows


def require_finite(step: int, values: Mapping[str, float]) -> None:
    """Stop the run if any of the named values is infinite or not a number."""
    for what, value in values.items():
        if not math.isfinite(value):
            raise UserError(
                f"training stopped at step {step}: the {what} is {value}, not finite. "
                "Checkpoints from before are kept; try a lower lr, and check that the data is in metres"
            )


def require_finite_weights(step: int, network: nn.Module) -> None:
    """Stop the run if its newest step overflowed, which no loss has shown yet."""
    largest = [value.abs().max().float() for value in network.state_dict().values() if value.numel()]
    require_finite(step, {"largest weight": torch.stack(largest).max().item()})


def write_nothing(step: int, losses: Losses, validation: Mapping[str, float]) -> None:
    """Stand in for the writer in a process that writes no events."""


def notes(folder: Path) -> list[str]:
    """Say so if TensorBoard is installed and yet cannot be given events."""
    if find_spec("tensorboard") and escaped(str(folder)) != str(folder):
        return ["No TensorBoard events are written, as TensorBoard takes only paths that are UTF-8."]
    return []


@contextmanager
def event_writer(folder: Path, steps_taken: int) -> Iterator[WriteRow]:
    """Open an event file. TensorBoard then drops what earlier files say of later steps, which will be taken again."""
    if not find_spec("tensorboard") or notes(folder):
        yield write_nothing
        return
    from torch.utils.tensorboard import SummaryWriter

    with SummaryWriter(str(folder), purge_step=steps_taken + 1, flush_secs=_FLUSH_SECONDS) as writer:

        def write(step: int, losses: Losses, validation: Mapping[str, float]) -> None:
            for name, value in losses.items():
                writer.add_scalar(name, value, step)
            for name, value in validation.items():
                writer.add_scalar(f"validation/{name}", value, step)

        yield write
