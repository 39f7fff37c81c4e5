"""Training clips per second on NTU's lengths, against padding every clip to 300 frames.

python tests/benchmarks/padding.py NTU_FOLDER
"""

import sys
import time

import numpy as np

import viewshift
from viewshift.models.checkpoint import new_network
from viewshift.models.devices import choose_device
from viewshift.models.va_lstm.sequences import SkeletonBatch
from viewshift.models.va_lstm.task import VaTask
from viewshift.progress import silent
from viewshift.training.config import load_settings
from viewshift.training.steps import as_tensors, to_device, without_terms

catalogue, settings = viewshift.open(sys.argv[1]), load_settings("va-paper", [], "ntu")
task = VaTask(settings, catalogue.dataset.classes, catalogue.clips[:: 1 + len(catalogue) // 2000], [], silent)
device = choose_device()
network, rng = new_network(task.spec, 0).to(device), np.random.default_rng(0)


def ours(examples):
    return without_terms(
        task.losses(network, to_device(as_tensors(task.load(examples, 0, rng), device), device), 0), {}
    )


def padded(examples):
    batch = SkeletonBatch.of([task.examples.sequences[i] for i in examples], 300)
    group = task.examples.augmented(batch, task.examples.labels[examples], 1, rng)
    yield task.weighted(task.terms(network, to_device(as_tensors(group, device), device)))


seconds = {ours: [], padded: []}
for _ in range(8):
    examples = rng.choice(len(task.clips), settings.batch_size)
    for losses, times in seconds.items():
        start = time.perf_counter()
        for loss in losses(examples):
            loss.backward()
            loss.item()
        times.append(time.perf_counter() - start)
fast, slow = (settings.batch_size / np.median(times) for times in seconds.values())
print(f"{len(task.clips)} clips of {np.mean([len(one) for one in task.examples.sequences]):.0f} frames on average")
print(f"{fast:.0f} clips/s, against {slow:.0f} padded to 300 frames: {fast / slow:.1f} times")
