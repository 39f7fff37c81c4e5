"""From launch to the first drawn skeleton, against an empty PySide6 window with a vispy canvas. Needs a display.

python tests/benchmarks/launch.py
"""

import os
import subprocess
import sys
import time
from statistics import median
from tempfile import TemporaryDirectory

EMPTY = """
import os
from PySide6.QtWidgets import QApplication, QMainWindow
from vispy import scene
application, window, canvas = QApplication([]), QMainWindow(), scene.SceneCanvas(app="pyside6")
canvas.events.draw.connect(lambda _: os._exit(0), position="last")
window.setCentralWidget(canvas.native)
window.resize(1600, 920)
window.show()
application.exec()
"""
OURS = """
import os
from viewshift.cli.main import main
from viewshift_app.canvas.scene_view import SceneView
paint = SceneView.paint_moving
SceneView.paint_moving = lambda view, painter: (paint(view, painter), len(view.scene) and os._exit(0))
main([])
"""


def seconds(script):
    with TemporaryDirectory() as state:
        own = {"XDG_STATE_HOME": state, "PYTHONDONTWRITEBYTECODE": ""}  # an installed program has its bytecode
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", script], env=os.environ | own, check=True)
        return time.perf_counter() - start


ours, empty = map(median, zip(*((seconds(OURS), seconds(EMPTY)) for _ in range(7)), strict=True))
print(f"{ours:.2f} s, against {empty:.2f} s: {ours / empty:.2f} times (goal: 2 at most)")
