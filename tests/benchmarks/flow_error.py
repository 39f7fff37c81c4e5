"""The solver's error against the studio's exact flow, beside the error of no motion and of depth alone.

python tests/benchmarks/flow_error.py
"""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import viewshift
from viewshift import cache
from viewshift.progress import silent
from viewshift.sceneflow import true_flow
from viewshift.sceneflow.prepared import prepare
from viewshift.sceneflow.recorded import Recording
from viewshift.studio.folder_writer import export

errors = {"colour and depth, gap 1": [], "colour and depth, gap 2": [], "depth alone, gap 1": []}
with tempfile.TemporaryDirectory() as scratch:
    os.environ[cache.VARIABLE] = scratch
    for camera, motion in enumerate(("wave", "walk", "kick")):
        export(viewshift.open("demo"), f"{motion}-p2-c1", folder := Path(scratch, motion), silent)
        clip = viewshift.open(folder).clips[camera]
        unsolved = replace(clip, files={kind: path for kind, path in clip.files.items() if kind != "flow"})
        recording = Recording.of(clip)
        frames, side = np.arange(len(recording.depth)), recording.depth.shape[1]
        exact, solved = ([prepare(one, 224, gap).read(frames).flow for gap in (1, 2)] for one in (clip, unsolved))
        black = np.zeros((*recording.depth.shape, 3), np.uint8)
        blind = true_flow.solved(black, recording.depth, recording.intrinsics.cropped(recording.box, side))
        for rows, flow, truth in zip(errors.values(), [*solved, blind], [*exact, exact[0]], strict=True):
            rows.append(np.stack([flow - truth, truth])[:, truth.any(-1) | flow.any(-1)])
        print(f"{motion}, gap 1: {np.square(solved[0] - exact[0]).sum() / np.square(exact[0]).sum():.3f}")

for name, rows in errors.items():
    error, truth = 1000 * np.concatenate(rows, 1)
    share, sideways = (np.square(error[:, part]).sum() / np.square(truth[:, part]).sum() for part in (np.s_[:], 0))
    mean, motion = (np.linalg.norm(one, axis=-1).mean() for one in (error, truth))
    print(f"{name}: {share:.3f} of the zero-flow error ({sideways:.3f} sideways); {mean:.2f} mm of {motion:.2f} mm")
