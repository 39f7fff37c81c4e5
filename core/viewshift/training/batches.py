"""Which clips make each step's batch, and how many processes load them. Free of torch, as the workers import it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from viewshift.cores import cores

# A task's way to make a batch of NumPy arrays: from the indices of its clips, the step, and a random generator.
Load = Callable[[np.ndarray, int, np.random.Generator], Any]

_MOST_AUTOMATIC_WORKERS = 32
_CORES_TO_A_WORKER_ON_CPU = 4  # there the network needs the cores more than loading does
_SHORT_RUN = 30  # steps; a run of fewer is over before workers have paid for their start


@dataclass(frozen=True)
class Batches:
    """One training process's part of every batch of a run.

    Each draw follows from the seed and the step. So a batch is the same whichever worker makes it, and a resumed run
    needs no saved generator.
    """

    load: Load
    clips: int
    batch_size: int  # of all the training processes together
    seed: int
    rank: int = 0
    processes: int = 1

    def at(self, step: int) -> tuple[Any, float]:
        """Make this process's part of a step's batch, and give the share of the whole batch that it is."""
        per_epoch = math.ceil(self.clips / self.batch_size)
        epoch, batch = divmod(step, per_epoch)
        order = np.random.default_rng([self.seed, 0, epoch]).permutation(self.clips)
        examples = order[self.clips * batch // per_epoch : self.clips * (batch + 1) // per_epoch]
        own = examples[self.rank :: self.processes]
        rng = np.random.default_rng([self.seed, 1, step, self.rank])
        return self.load(own, step, rng), len(own) / len(examples)


def automatic_workers(on_cpu: bool, steps: int, local_processes: int) -> int:
    """Choose how many workers load for one of the `local_processes` that train on this machine.

    A GPU gets every core but the one that drives it. Training on a CPU gives up a quarter of its cores.
    """
    if steps < _SHORT_RUN:
        return 0
    own_cores = cores() // local_processes
    if on_cpu:
        return min(own_cores // _CORES_TO_A_WORKER_ON_CPU, _MOST_AUTOMATIC_WORKERS)
    return min(max(1, own_cores - 1), _MOST_AUTOMATIC_WORKERS)
