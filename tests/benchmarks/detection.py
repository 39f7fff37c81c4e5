"""How often the body settles how an array is written, on real clips that are rewritten in random ways.

Run as `python tests/benchmarks/detection.py FOLDER...`. The thresholds were chosen on each folder's even clips, so
this counts the odd ones, or the even ones with --even. With --as-recorded the clips keep their layout and handedness,
and have y up or down, as a camera gives them. docs/layouts.md has the figures.
"""

import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

import viewshift
from viewshift.data.autodetect.detection import auto_detect

sys.path.insert(0, str(Path(__file__).parents[1]))
from rewriting import rewritten, written

MOST_CLIPS = 400  # of a folder
OUTCOMES = ("right", "open", "refused", "wrong")


def outcome(array, truth):
    """Judge the verdict on an array, and name the fields that it leaves open or gets wrong."""
    verdict = auto_detect(array)
    if not verdict.interpretations:
        return "refused", "2D" if verdict.is_2d else "no fit"
    errors = min(
        (
            [field for field, value in truth.known().items() if getattr(interpretation.convention, field) != value]
            for interpretation in verdict.interpretations
        ),
        key=len,
    )
    if errors:
        return "wrong", "+".join(errors)
    return ("right", "") if verdict.is_settled else ("open", "+".join(verdict.choices))


def main(folders, first, as_recorded):
    for folder in folders:
        rng = np.random.default_rng(first)
        clips = [clip for clip in viewshift.open(folder) if clip.has("skeleton")][first::2]
        counts = Counter()
        seconds = 0
        for clip in clips[:: 1 + len(clips) // MOST_CLIPS]:
            skeleton = clip.skeleton()
            if skeleton.people:
                array, truth, _ = rewritten(skeleton.joints, skeleton.layout, rng)
                if as_recorded:
                    up = str(rng.choice(["y", "-y"]))
                    truth = replace(truth, layout=skeleton.layout.name, up=up, handedness="right")
                    array = written(skeleton.joints, truth)
                start = time.process_time()
                counts[outcome(array, truth)] += 1
                seconds += time.process_time() - start
        totals = {name: sum(count for key, count in counts.items() if key[0] == name) for name in OUTCOMES}
        print(f"{folder}: {totals}, {1000 * seconds / counts.total():.1f} ms a clip")
        print("   ", {" ".join(key): count for key, count in sorted(counts.items()) if key[0] != "right"})


if __name__ == "__main__":
    paths = [word for word in sys.argv[1:] if not word.startswith("--")]
    main(paths, 0 if "--even" in sys.argv else 1, "--as-recorded" in sys.argv)
