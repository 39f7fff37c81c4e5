"""Flow models' errors on the NTU samples and on UTD-MHAD, on clips that no setting was chosen on.

python tests/benchmarks/flow_results.py [MODEL ...]   # studio-parts and studio-depth, if none is named

It finds the data through VIEWSHIFT_TEST_DATA. The models must take the same depth crop.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import viewshift
from viewshift.evaluation.metrics.squared_error import FlowErrors, ScoredTake
from viewshift.sceneflow.crop_sources import depth_crops

HAND_WAVING = 22
models = {name: viewshift.load_model(name) for name in sys.argv[1:] or ["studio-parts", "studio-depth"]}
(crop_format,) = {replace(model.crop_format, poses=False) for model in models.values()}
data = Path(os.environ["VIEWSHIFT_TEST_DATA"])
ntu, utd = viewshift.open(data / "ntu"), viewshift.open(data / "utd")

# One clip of each take, from each camera in turn.
wave_takes = [take for take in ntu.takes if take.clips[0].label == HAND_WAVING and take.clips[0].setup % 2 == 0]
waves = [take.clips[index % len(take)] for index, take in enumerate(wave_takes)]
mixed = [clip for clip in ntu if clip.setup == 18]
first_trials = [clip for clip in utd if clip.performer % 2 == 0 and clip.name.endswith("t1")]
SETS = {
    "NTU hand waves, even setups": (waves, "rendered"),
    "NTU setup 18, one person": ([clip for clip in mixed if clip.label in clip.dataset.solo], "rendered"),
    "NTU setup 18, two people": ([clip for clip in mixed if clip.label not in clip.dataset.solo], "rendered"),
    "UTD-MHAD, even subjects, from real depth": (first_trials, "auto"),
    "S001C003P005R001A013, real depth": ([ntu["S001C003P005R001A013"]], "recorded"),
}

for title, (clips, depth) in SETS.items():
    errors = {name: FlowErrors(model) for name, model in models.items()}
    used = 0
    for index in np.random.default_rng(0).permutation(len(clips)):  # so that a wrong source is an unrelated clip
        try:
            take = depth_crops(clips[index], crop_format, depth)
        except viewshift.UserError as error:
            print(f"Left out: {error}")
            continue
        used += 1
        for name, model in models.items():
            errors[name].add(ScoredTake.by_true_flow(take), model.read_source(take[0]))
    print(f"{title}: {used} clips")
    for name, pooled in errors.items():
        figures = (f"{kind} {one.relative:.3f} (median {one.median_clip:.3f})" for kind, one in pooled.finish().items())
        print(f"  {name}: {', '.join(figures)}", flush=True)
