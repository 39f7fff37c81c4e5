"""Running a user's network where it was not written to run: on a CPU, and with today's libraries."""

import collections
import collections.abc
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from viewshift.errors import UserError

_CPU = torch.device("cpu")
# Names that the repositories of 2018 to 2021 use, and that NumPy and Python have dropped since.
_DROPPED_NAMES = (
    (np, "int", int),
    (np, "float", float),
    (collections, "Iterable", collections.abc.Iterable),
)


class OnCpu(TorchFunctionMode):
    """Within this block, and in this thread, a tensor that is sent to a GPU or made on one stays on the CPU."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None
    ) -> Any:
        if func is torch.Tensor.cuda:
            return args[0]
        keywords = dict(kwargs or {})
        if _is_gpu(keywords.get("device")):
            keywords["device"] = _CPU
        if func is torch.Tensor.to and len(args) > 1 and _is_gpu(args[1]):
            args = (args[0], _CPU, *args[2:])
        return func(*args, **keywords)


def _is_gpu(device: object) -> bool:
    """Tell whether this names a GPU. A number does: it is what `get_device` gives."""
    return isinstance(device, int) or (isinstance(device, str | torch.device) and str(device).startswith("cuda"))


@contextmanager
def dropped_names() -> Iterator[None]:
    """Bring back `np.int` and the like for the length of a block."""
    missing = [(module, name, value) for module, name, value in _DROPPED_NAMES if name not in vars(module)]
    for module, name, value in missing:
        setattr(module, name, value)
    try:
        yield
    finally:
        for module, name, _ in missing:
            delattr(module, name)


@contextmanager
def reported_as(failure: str) -> Iterator[None]:
    """Turn whatever a user's code raises into one line, with the last place in their files that it came through."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        cause: BaseException = error
        while cause.__cause__:  # the exporter wraps what went wrong in pages of advice
            cause = cause.__cause__
        first_line = str(cause).strip().partition("\n")[0][:240]
        raise UserError(f"{failure}: {type(cause).__name__}: {first_line}{_place(cause)}") from error


def _place(error: BaseException) -> str:
    libraries = (Path(torch.__file__).parents[1], Path(collections.__file__).parents[1], Path(__file__).parents[3])
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        path = Path(frame.filename)
        if path.is_file() and not any(path.is_relative_to(library) for library in libraries):
            return f" ({path.name}, line {frame.lineno})"
    return ""
