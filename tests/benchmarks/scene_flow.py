"""The solver at 320x240 on one core, against plain torch; and with a GPU, its pairs a second at the size of NTU's.

python tests/benchmarks/scene_flow.py FOLDER   # with i1.png, z1.png, i2.png and z2.png of 640x480, 5000 to a metre
"""

import sys
import time
from unittest.mock import patch

import cv2
import numpy as np
import plain_torch
import torch

from viewshift.sceneflow.solver import torch_steps
from viewshift.sceneflow.solver.primal_dual import scene_flow

torch.set_num_threads(1)
pair = [
    image[None, ::2, ::2].astype(np.float32)
    for i in (1, 2)
    for image in (cv2.imread(f"{sys.argv[1]}/i{i}.png", 0), cv2.imread(f"{sys.argv[1]}/z{i}.png", -1) / 5000)
]


def solve(images, device):
    return scene_flow(*images, 263.67, (159.5, 119.5), device=device)


def seconds(images, device, clock=time.process_time):
    start = clock()
    solve(images, device)
    return clock() - start


with patch.multiple(torch_steps, minimise=plain_torch.minimise, _median=plain_torch.median), torch.inference_mode():
    flow = solve(pair, None)
    assert np.abs(solve(pair, "cpu") - flow).mean() < 0.003 * np.abs(flow).mean(), "the baseline solves something else"
    ours, plain = np.median([[seconds(pair, device) for device in (None, "cpu")] for _ in range(15)], 0)
print(f"320x240, one core: {1000 * ours:.0f} ms, against {1000 * plain:.0f} in plain torch: {plain / ours:.1f} times")

# One person's box in NTU, for the pairs of a clip of mean length.
clip = [image[:, :230, 100:220].repeat(84, 0) for image in pair]
on_core = len(clip[0]) / seconds(clip, None)
print(f"120x230, one core: {on_core:.0f} pairs/s")
if torch.cuda.is_available():
    on_gpu = len(clip[0]) / np.median([seconds(clip, "cuda", time.perf_counter) for _ in range(9)])
    print(f"120x230, {torch.cuda.get_device_name()}: {on_gpu:.0f} pairs/s, {on_gpu / on_core:.0f} times; goal 2,000")
else:
    print("No GPU here, so its speed is not measured")
