"""A run's metrics as TensorBoard events, where TensorBoard is installed."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

WriteRow = Callable[[int, float, Mapping[str, float]], None]  # takes a step, its loss and any validation metrics
_FLUSH_SECONDS = 10


def write_nothing(step: int, loss: float, validation: Mapping[str, float]) -> None:
    """Stand in for the writer in a process that writes no events."""


@contextmanager
def tensorboard_log(folder: Path, steps_taken: int) -> Iterator[WriteRow]:
    """Open an event file. TensorBoard then drops what earlier files say of later steps, which will be taken again."""
    if not find_spec("tensorboard"):
        yield write_nothing
        return
    from torch.utils.tensorboard import SummaryWriter

    with SummaryWriter(str(folder), purge_step=steps_taken + 1, flush_secs=_FLUSH_SECONDS) as writer:

        def write(step: int, loss: float, validation: Mapping[str, float]) -> None:
            writer.add_scalar("loss", loss, step)
            for name, value in validation.items():
                writer.add_scalar(f"validation/{name}", value, step)

        yield write
