"""Seconds for all of one clip's Explanation, as the window computes it: the longest clip of one person, and of two.

python tests/benchmarks/explanation.py MODEL DATA
"""

import sys
import time

from viewshift.data.catalogue import open_catalogue
from viewshift.models.model_input import ModelInput
from viewshift.models.references import view_model
from viewshift.panels.explanation import explanation_panels


def timed(model, clip, explained):
    start, cpu = time.perf_counter(), time.process_time()
    times = []
    for panels in explanation_panels(model, clip, explained, other_classes=True, previews=True):  # noqa: B007
        times.append(time.perf_counter() - start)
    return panels, times, time.process_time() - cpu


reference, data = sys.argv[1:]
skeletons = {clip: clip.skeleton() for clip in open_catalogue(data).clips[:2000] if clip.has("skeleton")}
for people in (1, 2):
    clips = [clip for clip, skeleton in skeletons.items() if skeleton.people == people]
    if not clips:
        continue
    clip = max(clips, key=lambda clip: skeletons[clip].frames)
    model = view_model(reference, clip, skeletons[clip])
    model.classify([ModelInput(clip)])  # loading is not counted
    panels, times, cpu = timed(model, clip, None)
    rival = next(name for name, _ in panels.ranking if name != panels.explanation.explained)
    print(
        f"{model.name}, {people} in {skeletons[clip].frames} frames: {times[-1]:.2f} s (goal: 5; CPU {cpu:.2f} s), "
        f"a first picture in {times[0]:.2f} s, another class in {timed(model, clip, rival)[1][-1]:.2f} s"
    )
