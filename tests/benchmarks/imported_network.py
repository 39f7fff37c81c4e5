"""How long an imported network takes for a clip, beside the same network in torch (goal: no slower).

In the network's own repository: python .../imported_network.py CONFIG.yaml WEIGHTS.pt IMPORTED.onnx
"""

import sys
import time
from pathlib import Path

import numpy as np
import torch

import viewshift
from viewshift.cores import cores
from viewshift.models.external.classifiers import onnx_file
from viewshift.models.external.classifiers.config import read_config
from viewshift.models.external.classifiers.conventions import network_inputs
from viewshift.models.external.classifiers.legacy_code import OnCpu
from viewshift.models.external.classifiers.repository import repository_network

ROUNDS = 7

config, weights, imported = map(Path, sys.argv[1:])
card = onnx_file.read_card(imported)
exported = onnx_file.load_network(imported)
clips = np.stack([network_inputs(clip.bodies(), card)[0] for clip in list(viewshift.open("demo"))[:8]])
torch.set_num_threads(cores())


def seconds(run, batch):
    start = time.perf_counter()
    run(batch)
    return (time.perf_counter() - start) / len(batch)


with repository_network(read_config(config), weights, Path.cwd()) as network, torch.no_grad():
    network.eval()

    def in_torch(batch):
        with OnCpu():
            return network(torch.from_numpy(batch).permute(0, 4, 1, 3, 2).contiguous())

    for batch in (clips[:1], clips):
        times = [(seconds(exported, batch), seconds(in_torch, batch)) for _ in range(ROUNDS)]
        ours, theirs = 1000 * np.min(times, axis=0)
        print(
            f"{len(batch)} at once, on {cores()} cores: {ours:.0f} ms a clip imported, {theirs:.0f} ms in torch; "
            f"ratio {ours / theirs:.2f} (goal: at most 1)"
        )
