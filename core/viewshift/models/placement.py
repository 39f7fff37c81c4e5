"""On which device the window and the exports run a checkpoint, and going on with the CPU when that GPU is full.

This needs no torch, so a device can be chosen before torch has loaded. It is never stored with what it computed.
"""

import inspect
import logging
import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any

from viewshift.errors import UserError
from viewshift.models.trained import TrainedModel

ON_THE_CPU_NOW = "The GPU is out of memory, so the models now run on the CPU."
_LOG = logging.getLogger("viewshift")


class GpuFull(UserError):
    """A GPU has too little free memory for the work."""


def device_name(name: object) -> str:
    """Refuse what is not the name of a device. Whether this machine has that device, only torch can tell."""
    if not re.fullmatch(r"auto|cpu|mps|cuda(:[0-9]+)?", str(name)):
        raise UserError(f"device {name!r} is none of auto, cpu, cuda, cuda:N and mps")
    return str(name)


class Placement:
    """The device of one window or one export. Once its GPU has been full, that is the CPU."""

    def __init__(self, device: str = "auto", say: Callable[[str], object] = _LOG.warning) -> None:
        """`say` is told of the move to the CPU, in the thread that found the GPU full."""
        self.device = device_name(device)
        self._say = say
        self._lock = threading.Lock()

    @contextmanager
    def in_force(self) -> Iterator[None]:
        """Make this the placement of the checkpoints that this thread opens by name within a block."""
        before = _CURRENT.set(self)
        try:
            yield
        finally:
            _CURRENT.reset(before)

    def leave_gpu(self) -> None:
        """Use the CPU from now on, and say so once."""
        with self._lock:
            before, self.device = self.device, "cpu"
        if before != "cpu":
            self._say(ON_THE_CPU_NOW)


_CURRENT = ContextVar[Placement]("placement")
_USUAL = Placement()


def current_placement() -> Placement:
    """Give the placement that is in force in this thread."""
    return _CURRENT.get(_USUAL)


@dataclass(frozen=True)
class GpuModel:
    """Stands in for a model on a GPU. A call that finds the GPU full is made again on a copy on the CPU.

    The model itself is not moved, as other threads may be running it.
    """

    model: TrainedModel
    placement: Placement
    copy_on_cpu: Callable[[TrainedModel], TrainedModel]

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.model, name)
        return partial(self._call, name) if inspect.ismethod(found) else found

    def _call(self, method: str, *arguments: Any, **keywords: Any) -> Any:
        if self.placement.device != "cpu":
            with suppress(GpuFull):
                return getattr(self.model, method)(*arguments, **keywords)
            self.placement.leave_gpu()
        return getattr(self.copy_on_cpu(self.model), method)(*arguments, **keywords)
