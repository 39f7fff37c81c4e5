"""Frames of the clip that reach the screen each second, in the overview at 1600x900: alone, and while training.

python tests/benchmarks/playback.py
"""

import staged

from viewshift_app.canvas.scene_view import SceneView

window = staged.open_window()
playback, view, drawn = window.session.playback, window.workspace_stack.current.area.views["after"].view, []
paint = SceneView.paint_moving
SceneView.paint_moving = lambda self, painter: (paint(self, painter), self is view and drawn.append(self.frame))


def report(what):
    drawn.clear()
    staged.wait(10)
    steps = [(b - a) % playback.frames for a, b in zip(drawn, drawn[1:], strict=False)]  # noqa: RUF007
    shown = sum(map(bool, steps))
    print(
        f"{what}: {shown} of {sum(steps)} frames, {playback.fps * shown / sum(steps):.1f} of {playback.fps:g} a second"
    )


report("alone")
for recipe in ("va", "xview"):
    staged.train(window, recipe)
    report(f"while training {recipe}")
    staged.stop(window)
window.close()
