"""A run's metrics as TensorBoard events, where TensorBoard is installed."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from viewshift.file_names import escaped

WriteRow = Callable[[int, float, Mapping[str, float]], None]  # takes a step, its loss and any validation metrics
_FLUSH_SECONDS = 10


def write_nothing(step: int, loss: float, validation: Mapping[str, float]) -> None:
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

        def write(step: int, loss: float, validation: Mapping[str, float]) -> None:
            writer.add_scalar("loss", loss, step)
            for name, value in validation.items():
                writer.add_scalar(f"validation/{name}", value, step)

        yield write
