"""The grid at 1600x900 with two models, on 10,000 clips: the time to paint a frame, frames shown, and scrolling.

VIEWSHIFT_TEST_DATA=... python tests/benchmarks/grid.py
"""

import time
from itertools import pairwise

import numpy as np
import staged
from many import linked

from viewshift_app.workspaces.grid_view import GridView

window = staged.open_window()
session = window.session
session.open([str(linked(staged.HOME / "data", 10_000))])
staged.settle(window)
session.choose(workspace="grid", view_model="nucla-va", other_view_model="s-trans+s-rota")
staged.wait(1)
staged.settle(window)
view = window.workspace_stack.current.area.views["grid"].view
painted = []
paint = GridView.paint_moving


def timed(self, painter):
    start = time.thread_time()
    paint(self, painter)
    painted.append((session.frame, time.thread_time() - start))


GridView.paint_moving = timed
session.playback.play()
start = time.thread_time()
staged.wait(8)
busy = (time.thread_time() - start) / len(painted)
frames, seconds = zip(*painted, strict=True)
steps = [(b - a) % session.playback.frames for a, b in pairwise(frames)]
tiles = int(view.height() / view.tile_layout.height + 1) * view.tile_layout.columns
print(
    f"{tiles} clips in sight: {sum(map(bool, steps))} of {sum(steps)} frames shown at {session.playback.fps:g} a second"
)
fps = session.playback.fps
print(f"  painting takes {np.median(seconds) * fps:.0%} of a frame's time, and the whole window {busy * fps:.0%}")

held = []
for place in np.linspace(0, view.bar.maximum(), 200):
    start = time.thread_time()
    view.bar.setValue(int(place))
    view.repaint()
    held.append(time.thread_time() - start)
    staged.wait(0.01)
filling = staged.until(lambda: not session.jobs.busy)
usual, most = 1000 * np.median(held), 1000 * max(held)
print(f"Scrolling through {len(view.grid.clips):,} in 200 jumps: {usual:.0f} ms each, {most:.0f} at most")
print(f"  the last page fills in {filling:.1f} s, and {len(view.tiles)} tiles are held")
window.close()
