"""Listing all of NTU against `os.walk`, filtering it, and how both grow with ten times the clips.

Then listing 10,000 bare files of each kind, in one folder, in one for each of 50 classes, and in one for each file.

VIEWSHIFT_TEST_DATA=... python tests/benchmarks/listing.py
"""

import os
import threading
import time
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from many import NTU120, linked

import viewshift
from viewshift.data.selection import Filter, FilterIndex

FILTERS = ("", "camera=2", "action=wav setup=3", "split=ntu120-xsub:test modality=skeleton", "s", "s0 c0 p0 r0 a0")


def least(*works):
    """Milliseconds of processor time for each, in its best of seven turns."""
    times = {work: [] for work in works}
    for _ in range(7):
        for work in works:
            start = time.process_time()
            work()
            times[work].append(time.process_time() - start)
    return [1000 * min(own) for own in times.values()]


def longest_hold(work):
    """The most processor time, in milliseconds, that `work` takes on a thread without letting this one run."""
    worker = threading.Thread(target=work)
    longest, last = 0, time.process_time()
    worker.start()
    while worker.is_alive():
        time.sleep(0.001)
        longest, last = max(longest, (now := time.process_time()) - last), now
    return 1000 * longest


def measure(folder):
    walk, listing = least(lambda: list(os.walk(folder)), lambda: viewshift.open(folder))
    tracemalloc.start()
    index = FilterIndex(catalogue := viewshift.open(folder))
    memory = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    indexing, *filters = least(
        lambda: FilterIndex(catalogue), *(lambda t=t: index.rows(Filter.parse(t)) for t in FILTERS)
    )
    hold = longest_hold(lambda: FilterIndex(viewshift.open(folder)))
    print(f"{len(catalogue):,} clips, {memory:.0f} MB at most")
    print(f"  listing {listing:.0f} ms, against {walk:.0f} ms for os.walk: {listing / walk:.1f} times (goal: 3)")
    print(f"  indexing {indexing:.0f} ms, once; the slowest of {len(filters)} filters {max(filters):.1f} ms (goal: 50)")
    print(f"  other threads wait {hold:.0f} ms at most")


def measure_bare(suffix, folders, name):
    joints = viewshift.open("demo").clips[0].skeleton().joints[:60, 0]
    with TemporaryDirectory() as place:
        first = Path(place, f".first{suffix}")
        if suffix == ".csv":
            np.savetxt(first, joints.reshape(len(joints), -1), "%.4f", ",")
        else:
            (np.save if suffix == ".npy" else np.savez)(first, joints)
        for number in range(10_000):
            folder = Path(place, f"class {number % folders}")
            folder.mkdir(exist_ok=True)
            os.link(first, folder / f"{name(number)}{suffix}")
        walk, listing = least(lambda: list(os.walk(place)), lambda: viewshift.open(place))
        print(f"{len(viewshift.open(place)):,} files such as {name(1)}{suffix} in {folders} folders")
    print(f"  listing {listing:.0f} ms, against {walk:.0f} ms for os.walk: {listing / walk:.1f} times (goal: 3)")


for suffix in (".npy", ".npz", ".csv"):
    for folders in (1, 50):
        measure_bare(suffix, folders, "take_{:05d}".format)
measure_bare(".npy", 10_000, "take_{:05d}".format)
measure_bare(".npy", 1, lambda number: f"S001C001P{number // 100:03d}R001A{number % 100 + 1:03d}")
for count in (NTU120 // 10, NTU120):
    with TemporaryDirectory() as place:
        measure(linked(place, count))
