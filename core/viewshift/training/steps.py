"""The steps of a run. Every draw follows from the seed and the step, so a resumed run needs no saved generator."""

import math
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

import numpy as np
import torch

from viewshift.errors import UserError
from viewshift.training.distributed import ProcessGroup
from viewshift.training.settings import Settings
from viewshift.training.state import State
from viewshift.training.task import Task


def take_steps(
    task: Task, state: State, settings: Settings, steps: int, peers: ProcessGroup
) -> Generator[float, None, None]:
    """Advance the state by a step, and give that step's loss."""
    objective = peers.objective(state.network)
    with closing(_batches(task, settings, range(state.step, steps), peers)) as batches:
        for batch, share in batches:
            rng, total = np.random.default_rng([settings.seed, 1, state.step, peers.rank]), 0.0
            for loss in objective(task.losses(state.network, batch, rng, state.step)):
                (loss * (share * peers.count)).backward()
                total += loss.item() * share
            (total,) = peers.total(total)
            norm = torch.nn.utils.clip_grad_norm_(state.network.parameters(), settings.clip_norm or math.inf).item()
            require_finite(state.step + 1, {"loss": total, "gradient": norm})
            state.advance(_schedule(settings, state.step, steps))
            yield total


def batches_per_epoch(task: Task, settings: Settings, peers: ProcessGroup) -> int:
    batches = math.ceil(len(task.clips) / settings.batch_size)
    if (least := len(task.clips) // batches) < peers.count:
        raise UserError(f"{peers.count} processes cannot share a batch of {least} clips; raise batch_size")
    return batches


def _batches(
    task: Task, settings: Settings, steps: range, peers: ProcessGroup
) -> Generator[tuple[Any, float], None, None]:
    """This process's part of each step's batch, and its share of the whole."""
    batches = batches_per_epoch(task, settings, peers)

    def load(step: int) -> tuple[Any, float]:
        epoch, batch = divmod(step, batches)
        order = np.random.default_rng([settings.seed, 0, epoch]).permutation(len(task.clips))
        examples = order[len(order) * batch // batches : len(order) * (batch + 1) // batches]
        mine = examples[peers.rank :: peers.count]
        return task.load(mine, step), len(mine) / len(examples)

    def ahead(pool: ThreadPoolExecutor) -> Iterator[tuple[Any, float]]:
        waiting = deque(pool.submit(load, step) for step in steps[: settings.workers])
        for step in steps[settings.workers :]:
            waiting.append(pool.submit(load, step))
            yield waiting.popleft().result()
        yield from (job.result() for job in waiting)

    if settings.workers:
        with ThreadPoolExecutor(settings.workers, "viewshift-loading") as pool:
            yield from ahead(pool)
    else:
        yield from map(load, steps)


def require_finite(step: int, values: dict[str, float]) -> None:
    for what, value in values.items():
        if not math.isfinite(value):
            raise UserError(
                f"training stopped at step {step}: the {what} is {value}, not finite. "
                "Checkpoints from before are kept; try a lower lr, and check that the data is in metres"
            )


def _schedule(settings: Settings, step: int, steps: int) -> float:
    if settings.schedule == "halve":
        return 0.5 ** (step // settings.halve_every)
    if settings.schedule == "one-cycle":
        return min(1, (step + 1) / (0.05 * steps)) * (0.01 + 0.99 * (1 + math.cos(math.pi * step / steps)) / 2)
    return 1
