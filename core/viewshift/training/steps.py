"""The steps of a run. None of them waits for a GPU, so the next is prepared while the GPU works on the last.

A batch is NumPy arrays in any nesting of named tuples, tuples and lists. Anything else in it passes unchanged.
"""

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from viewshift.errors import UserError
from viewshift.models.devices import full_precision_lstms
from viewshift.training.batches import Batches, automatic_workers
from viewshift.training.distributed import ProcessGroup
from viewshift.training.history import TERM
from viewshift.training.run import local_processes
from viewshift.training.settings import Settings
from viewshift.training.state import State
from viewshift.training.task import Task, Terms
from viewshift.training.workers import load_in_workers


def take_steps(
    task: Task, state: State, settings: Settings, steps: int, group: ProcessGroup
) -> Generator[dict[str, Tensor], None, None]:
    """Advance the state step by step. Each gives the gradient's norm, and this process's part of the losses.

    They are still on the device, and may not be finite: the caller checks before it saves anything.
    """
    objective = group.objective(state.network)
    with closing(load_batches(task, settings, range(state.step, steps), group)) as batches:
        for batch, share in batches:
            terms: Terms = {}
            parts = task.losses(state.network, to_device(batch, group.device), state.step)
            losses = objective(without_terms(parts, terms))
            with full_precision_lstms():  # the backward pass too
                loss = _backpropagate(losses, share * group.count) / group.count
            norm = _clip_gradient(state.network, settings.clip_norm)
            state.advance(_learning_rate_factor(settings, state, steps))
            yield {"gradient": norm, "loss": loss} | {name + TERM: share * term for name, term in terms.items()}


def without_terms(parts: Iterator[Tensor | Terms], terms: Terms) -> Iterator[Tensor]:
    """Pass on the parts of a task's loss, and add what it gives for the log to `terms`."""
    for part in parts:
        if isinstance(part, Tensor):
            yield part
        else:
            terms.update({name: terms.get(name, 0) + term.detach().float() for name, term in part.items()})


def _backpropagate(losses: Iterator[Tensor], weight: float) -> Tensor:
    """Add the gradient of each weighted loss to the network's, and give their sum."""
    parts = []
    for loss in losses:
        weighted = loss * weight
        weighted.backward()
        parts.append(weighted.detach())
    return torch.stack(parts).sum()


def _clip_gradient(network: torch.nn.Module, limit: float) -> Tensor:
    """Scale the gradient down to a norm of `limit`, unless that is 0. Give the norm that it had."""
    if limit:
        return torch.nn.utils.clip_grad_norm_(network.parameters(), limit)
    gradients = [weights.grad for weights in network.parameters() if weights.grad is not None]
    return torch.nn.utils.get_total_norm(gradients)


def batches_per_epoch(task: Task, settings: Settings, group: ProcessGroup) -> int:
    """Count the batches of one pass over the clips, and refuse batches that leave a process without a clip."""
    batches = math.ceil(len(task.clips) / settings.batch_size)
    smallest = len(task.clips) // batches
    if smallest < group.count:
        raise UserError(f"{group.count} processes cannot share a batch of {smallest} clips; raise batch_size")
    return batches


def load_batches(
    task: Task, settings: Settings, steps: range, group: ProcessGroup
) -> Generator[tuple[Any, float], None, None]:
    """Give this process's part of each step's batch as CPU tensors, with the share of the whole batch that it is."""
    batches = Batches(task.load, len(task.clips), settings.batch_size, settings.seed, group.rank, group.count)
    received: Callable[[Any], tuple[Any, float]] = partial(as_tensors, device=group.device)
    workers = settings.workers
    if workers == "auto":
        workers = automatic_workers(group.device.type == "cpu", len(steps), local_processes())
    if workers:
        yield from load_in_workers(batches.at, steps, workers, received)
    else:
        for step in steps:
            yield received(batches.at(step))


def _learning_rate_factor(settings: Settings, state: State, steps: int) -> float:
    """Give the share of the full learning rate that the next step takes."""
    if settings.schedule == "halve":
        return 0.5 ** (state.step // settings.halve_every)
    if settings.schedule == "one-cycle":
        warm_up = min(1, (state.step + 1) / (0.05 * steps))
        cosine = (1 + math.cos(math.pi * state.step / steps)) / 2
        return warm_up * (0.01 + 0.99 * cosine)
    if settings.schedule == "plateau":
        return state.plateau.factor
    return 1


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
