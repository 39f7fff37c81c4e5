"""Measure how far a take's cameras disagree about one body, on real NTU takes and on the demo.

    python tests/benchmarks/tracker_faults.py NTU [--joints]

Each pair of cameras is aligned by one rigid fit for the whole clip. What is left is split by its speed. The two
cameras' faults are taken to be independent, so one camera's is the pair's divided by the root of two.
"""

import argparse
from itertools import combinations

import numpy as np

import viewshift
from viewshift.evaluation.metrics.view_measures import spread
from viewshift.geometry.layouts import NTU25
from viewshift.geometry.rotations import rigid_fit, unit
from viewshift.geometry.schemes import BODY_JOINTS
from viewshift.geometry.smoothing import blurred
from viewshift.models.model_input import ModelInput
from viewshift.models.references import loaded

SMOOTHING = 1.5  # frames; what is quicker is jitter


def aligned(first, second):
    frames = min(len(first), len(second))
    first, second = first[:frames], second[:frames]
    return rigid_fit(first[:, :BODY_JOINTS], second[:, :BODY_JOINTS])(first), second


def faults(first, second):
    """Give one camera's steady offset, drift and jitter at each joint, as (3, 25) cm: the median over frames."""
    left = np.subtract(*aligned(first, second)) / np.sqrt(2)
    offset = left.mean(0, keepdims=True)
    slow = blurred(left, SMOOTHING)
    return [100 * np.median(np.linalg.norm(part, axis=-1), 0) for part in (offset, slow - offset, left - slow)]


def shoulder_angle(first, second):
    """Give the median degrees between the two cameras' shoulder lines."""
    first, second = aligned(first, second)
    lines = [unit(np.diff(joints[:, NTU25.shoulders], axis=1)[:, 0]) for joints in (first, second)]
    return np.degrees(np.median(np.arccos((lines[0] * lines[1]).sum(-1).clip(-1, 1))))


def is_tracked(clip):
    return clip.has("skeleton") and clip.skeleton().people > 0 and clip.skeleton().present[:, 0].all()


def report(path, by_joint):
    takes = [take for take in viewshift.open(path).takes if sum(map(is_tracked, take)) == 3]
    inputs = [[ModelInput(clip) for clip in take] for take in takes]
    pairs = [pair for take in inputs for pair in combinations([one.skeleton().joints[:, 0] for one in take], 2)]
    sizes = np.median([faults(*pair) for pair in pairs], 0)
    print(f"{path}: {len(takes)} takes")
    for name, size in zip(("offset", "drift", "jitter"), sizes, strict=True):
        print(f"  {name}: {size[:BODY_JOINTS].mean():.2f} cm")
    print(f"  between two cameras' shoulder lines: {np.median([shoulder_angle(*pair) for pair in pairs]):.1f}°")
    if by_joint:
        for joint, size in zip(NTU25.joints, sizes.T, strict=True):
            print(f"  {joint:16}", *(f"{value:5.2f}" for value in size))
    for name, fit in (("s-trans", True), ("s-trans+s-rota", False), ("nucla-va", False)):
        spreads = [100 * spread([loaded(name).adapt(take)], fit=fit) for take in inputs]
        label = "one rigid fit" if fit else name
        print(f"  spread after {label}: mean {np.mean(spreads):.1f} cm, median {np.median(spreads):.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?")
    parser.add_argument("--joints", action="store_true")
    options = parser.parse_args()
    for path in filter(None, (options.data, "demo")):
        report(path, options.joints)
