"""How fast HPGNet answers, and how soon What if follows a turn of its input. Needs a display.

python tests/benchmarks/hpgnet.py xview_HPGNet_epoch120_model.pt NTU_FOLDER
"""

import sys
import time

import numpy as np
import staged

import viewshift
from viewshift.models.model_input import ModelInput
from viewshift.workspaces.what_if import TURNED_VIEWS

weights, folder = sys.argv[1:]
model = viewshift.load_model(weights)
clip = next(clip for clip in viewshift.open(folder) if clip.has("skeleton") and clip.action in model.classes)
skeleton = clip.bodies()
print(f"{clip.name}: {skeleton.frames} frames")
for count in (1, 200):
    times = []
    for _ in range(5):
        start = time.perf_counter()
        model.classify([ModelInput(clip, skeleton) for _ in range(count)])
        times.append(1000 * (time.perf_counter() - start) / count)
    print(f"{count} at once: {min(times):.1f} ms a clip")

window = staged.open_window()
session = window.session
session.open([folder], clip.name)
staged.settle(window)
session.open_models([weights])
session.choose(workspace="what if")
staged.settle(window)
times = []
for turn in range(5, 105, 5):
    start = time.perf_counter()
    session.choose(turn=float(turn))
    staged.settle(window)
    window.repaint()
    times.append(1000 * (time.perf_counter() - start))
assert model.name in session.results[TURNED_VIEWS].model, "the window shows another model"
print(f"Turning the input: {np.median(times):.0f} ms as a rule, {max(times):.0f} at worst (goal: 150)")
window.close()
