"""Paper-size depth samples a second on one core, from prepared clips, against reading the same frames' PNG files.

A sample is six frames of three cameras' depth at 224 pixels, with their flow. The baseline is spared the flow.

python tests/benchmarks/loader.py NTU_FOLDER   # with masked depth and colour for at least one clip
"""

import os
import sys
import tempfile
import time

import numpy as np

import viewshift
from viewshift import cache
from viewshift.data.io import images
from viewshift.sceneflow.bulk import prepare_all

NTU_60_FRAMES = 4_800_000
rng, cv2 = np.random.default_rng(0), images.opencv()
cv2.setNumThreads(1)
clips = [clip for clip in viewshift.open(sys.argv[1]) if clip.has("masked depth") and clip.has("colour")][:6]
files = {clip: sorted(clip.files["masked depth"].glob("*.png")) for clip in clips}


def prepared(clip, frames):
    return ready[clip].read(frames)


def from_pictures(clip, frames):
    depth = np.stack([cv2.imread(str(files[clip][frame]), cv2.IMREAD_UNCHANGED) for frame in frames])
    return boxes[clip].sample(depth, 224) / np.float32(1000)


def seconds(read):
    start = time.process_time()
    for clip in rng.choice(clips, 3):
        read(clip, rng.integers(len(ready[clip]) - 5) + np.arange(6))
    return time.process_time() - start


with tempfile.TemporaryDirectory() as scratch:
    os.environ[cache.VARIABLE] = scratch
    start = time.process_time()
    made = list(prepare_all(clips, 224, 1, colour=True).values())
    frames = sum(map(len, made))
    print(f"Preparing {frames} frames: {frames / (time.process_time() - start):.0f} a second of one core")
    for part in ("depth", "flow", "colour"):
        size = sum(one.archives[part].starts[-1] for one in made) / frames
        print(f"{part}: {size:.0f} bytes a frame, {cache.size_text(size * NTU_60_FRAMES)} for NTU-60")
    ready = prepare_all(clips, 224, 1)
    boxes = {clip: prepared(clip, np.arange(1)).box for clip in clips}
    ours, plain = 1 / np.mean([[seconds(read) for read in (prepared, from_pictures)] for _ in range(200)], 0)
print(f"{ours:.0f} samples/s (goal 100), against {plain:.0f} from PNG files: {ours / plain:.1f} times")
