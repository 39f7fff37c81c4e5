"""Flow models' next-frame errors on the takes of NTU's setup 1 that have depth from two cameras, and their speed.

python tests/benchmarks/real_depth.py [MODEL ...]   # studio-parts and studio-depth, if none is named

It finds the folder ntu-s001 through VIEWSHIFT_TEST_DATA.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import viewshift
from viewshift.evaluation.metrics.next_frame_error import by_next_frames
from viewshift.evaluation.metrics.squared_error import FlowErrors
from viewshift.sceneflow.camera_placement import place_camera
from viewshift.sceneflow.crop_sources import depth_crops

cache = tempfile.TemporaryDirectory()
os.environ["VIEWSHIFT_CACHE"] = cache.name
models = {name: viewshift.load_model(name) for name in sys.argv[1:] or ["studio-parts", "studio-depth"]}
takes = [take for take in viewshift.open(Path(os.environ["VIEWSHIFT_TEST_DATA"]) / "ntu-s001").takes if len(take) > 1]
takes = [takes[index] for index in np.random.default_rng(0).permutation(len(takes))]

start = time.perf_counter()
placement = place_camera(takes[0].clips[0], 2)
print(f"{placement.describe('C002', 'C001')} That took {time.perf_counter() - start:.1f} s.")
for name, model in models.items():
    shutil.rmtree(Path(cache.name, "recent-clips"))  # so that each take is read from its files
    shares = []
    for take in takes:
        start = time.perf_counter()
        frames = model.predict(take.clips[0], "recorded").predicted.shape[1]
        shares.append((time.perf_counter() - start) * 30 / frames)
    print(f"{name}: flows take {np.median(shares):.2f} of a take's length, and {max(shares):.2f} at most")


def files_of(take):
    return [path for clip in take for path in clip.files.values()]


SOURCES = {
    "C001 to C002": [take.clips[0] for take in takes],
    "C002 to C001": [take.clips[1] for take in takes],
    "C001 to C002, each take alone": [viewshift.open(*files_of(take)).clips[0] for take in takes],
}
for title, clips in SOURCES.items():
    for name, model in models.items():
        if "alone" in title and not model.crop_format.poses:
            continue
        everyone, second_performer = FlowErrors(model), FlowErrors(model)
        for clip in clips:
            crops = depth_crops(clip, model.crop_format, "recorded")
            scored = by_next_frames(clip, crops)
            source = model.read_source(crops[0])
            for errors in (everyone, second_performer)[: clip.performer]:
                errors.add(scored, source)
        for who, errors in (("all takes", everyone), ("performer 2", second_performer)):
            figures = (
                f"{kind} {one.relative:.3f} (median {one.median_clip:.2f}, worst {max(one.of_clips):.2f})"
                for kind, one in errors.finish().items()
            )
            print(f"{title}, {name}, {who}: {', '.join(figures)}", flush=True)
