"""Frames of the clip that reach the screen each second, in the overview at 1600x900.

The demo's first clip plays alone, and while training. Other clips play once from the moment that they are opened, when
their flows are yet to be found and no frame has been drawn before. FOLDER may hold real takes of two cameras.

python tests/benchmarks/playback.py [FOLDER]
"""

import sys

import staged

from viewshift.panels.camera_pictures import has_real_pair
from viewshift_app.canvas.scene_view import SceneView

window = staged.open_window()
session = window.session
playback, view, drawn = session.playback, window.workspace_stack.current.area.views["after"].view, []
paint = SceneView.paint_moving
SceneView.paint_moving = lambda self, painter: (paint(self, painter), self is view and drawn.append(self.frame))


def report(what, seconds=10):
    drawn.clear()
    staged.wait(seconds)
    steps = [(b - a) % playback.frames for a, b in zip(drawn, drawn[1:], strict=False)]  # noqa: RUF007
    shown = sum(map(bool, steps))
    print(
        f"{what}: {shown} of {sum(steps)} frames, {playback.fps * shown / sum(steps):.1f} of {playback.fps:g} a second"
    )


def first_pass(clip):
    session.select(clip)
    report(f"first pass through {clip.name}", clip.bodies().frames / playback.fps)
    staged.settle(window)


report("alone")
for recipe in ("va", "xview"):
    staged.train(window, recipe)
    report(f"while training {recipe}")
    staged.stop(window)
for name in ("wave-p3-c1", "two-people-meeting-p1-c1"):
    first_pass(session.catalogue[name])
if sys.argv[1:]:
    session.open(sys.argv[1:])
    staged.settle(window)
    takes = {clip.take_name: clip for clip in session.catalogue.clips if has_real_pair(clip) and clip.has("skeleton")}
    for clip in list(takes.values())[1::6]:
        first_pass(clip)
window.close()
