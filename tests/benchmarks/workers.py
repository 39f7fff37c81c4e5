"""Batches a second from one worker and from more, with no network to train. It needs a quiet machine.

python tests/benchmarks/workers.py [PRESET]   # xview by default
"""

import sys
import time
from contextlib import closing

import viewshift
from viewshift.cores import cores
from viewshift.data import splits
from viewshift.progress import silent
from viewshift.training.batches import Batches
from viewshift.training.config import load_settings
from viewshift.training.task import task_for
from viewshift.training.workers import load_in_workers

SECONDS = 8
settings = load_settings(sys.argv[1] if len(sys.argv) > 1 else "xview", ["validation=0"], "demo")
task = task_for(settings, viewshift.open("demo"), splits.PERFORMERS, silent, None)
batches = Batches(task.load, len(task.clips), settings.batch_size, settings.seed)


def rate(workers):
    with closing(load_in_workers(batches.at, range(10**6), workers, lambda batch: batch)) as loading:
        for _ in range(4 * workers):  # until every worker has started, and none is ahead
            next(loading)
        start = time.perf_counter()
        loaded = 0
        while time.perf_counter() - start < SECONDS:
            next(loading)
            loaded += 1
        return loaded / (time.perf_counter() - start)


one = rate(1)
print(f"1 worker: {one:.1f} batches/s")
for workers in sorted({2, cores()} - {1}):
    several = rate(workers)
    print(f"{workers} workers: {several:.1f} batches/s, {several / one:.2f} times (goal for two: 1.7)")
