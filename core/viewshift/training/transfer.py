"""Turning a batch of NumPy arrays into tensors on the device, without waiting for the device.

A batch is arrays in any nesting of named tuples, tuples and lists. Anything else in it passes unchanged.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor


def as_tensors(batch: Any, device: torch.device) -> Any:
    """Give the batch's arrays as CPU tensors. For a CUDA device they are pinned, so that it can fetch them itself."""
    tensors = _map_leaves(batch, np.ndarray, lambda array: torch.from_numpy(np.require(array, requirements=["C", "W"])))
    if device.type != "cuda":
        return tensors
    with torch.cuda.device(device):  # or a new thread would take memory on the first GPU
        return _map_leaves(tensors, Tensor, Tensor.pin_memory)


def to_device(batch: Any, device: torch.device) -> Any:
    """Move the tensors that `as_tensors` gave. The copy to a CUDA device is only queued."""
    return _map_leaves(batch, Tensor, lambda tensor: tensor.to(device, non_blocking=device.type == "cuda"))


def _map_leaves(batch: Any, kind: type, change: Callable[[Any], Any]) -> Any:
    if isinstance(batch, kind):
        return change(batch)
    if not isinstance(batch, tuple | list):
        return batch
    parts = [_map_leaves(part, kind, change) for part in batch]
    if hasattr(batch, "_fields"):
        return type(batch)(*parts)
    return type(batch)(parts)
