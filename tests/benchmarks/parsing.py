"""Parsing real `.skeleton` files against `float()` line by line, and how reading grows with ten times the frames.

VIEWSHIFT_TEST_DATA=... python tests/benchmarks/parsing.py
"""

import os
import sys
import time
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from many import samples
from PIL import Image

from viewshift import cache
from viewshift.data.formats import ntu, ntu_text
from viewshift.data.io import images
from viewshift.geometry.cameras import Intrinsics

sys.path.append(str(Path(__file__).parents[1]))
import makers


def line_by_line(path):
    joints = []
    with path.open() as file:
        for _ in range(int(next(file))):
            for _ in range(int(next(file))):
                next(file)
                joints += [[float(value) for value in next(file).split()] for _ in range(int(next(file)))]
    return np.array(joints).reshape(-1, 25, 12)


def timed(work, *paths):
    """Milliseconds of processor time a file."""
    start = time.process_time()
    for path in paths:
        work(path)
    return 1000 * (time.process_time() - start) / len(paths)


def peak(work, path):
    cache.clear()
    tracemalloc.start()
    work(path)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most / 1e6


def growth(what, work, paths):
    for frames, path in paths.items():
        memory, _ = peak(work, path), cache.clear()
        print(f"{what}, {frames} frames: {timed(work, path):.0f} ms, {memory:.0f} MB")


with TemporaryDirectory() as place:
    os.environ[cache.VARIABLE] = place
    paths = samples()[::4]
    for path in paths:
        np.testing.assert_array_equal(ntu_text.parse(path)[2], line_by_line(path)[..., ntu_text.COLUMNS])
    works = (line_by_line, ntu_text.parse, ntu.read_skeleton, ntu.read_skeleton)
    slow, fast, first, second = np.mean([[timed(work, *paths[turn::10]) for work in works] for turn in range(10)], 0)
    print(f"{len(paths)} files; float() line by line {slow:.2f} ms a file")
    print(f"parsing the 8 columns of 12 that are used: {fast:.2f} ms, {slow / fast:.1f} times as fast (goal: 5)")
    print(f"with tracking and writing the cache: {first:.2f} ms, {slow / first:.1f} times")
    print(f"again, from the cache: {second:.2f} ms, {slow / second:.0f} times")

    texts = {n: makers.write_ntu(Path(place), str(n), makers.pair(n)) for n in (300, 3000)}
    growth("skeleton", ntu.read_skeleton, texts)
    Image.fromarray(np.full((424, 512), 3000, np.uint16)).save(picture := Path(place, "depth.png"))
    folders = {n: Path(place, f"depth-{n}") for n in texts}
    for frames, folder in folders.items():
        folder.mkdir()
        for number in range(frames):
            (folder / f"Depth-{number + 1:08d}.png").hardlink_to(picture)
    read_depth = images.depth_pictures(Intrinsics()).read_frames
    growth("depth, frame by frame", lambda folder: sum(1 for _ in read_depth(folder)), folders)
