"""How long a user waits for the whole first screen of the demo, and for the flows of another clip. Needs a display.

The baseline is a process that only imports torch and shows an empty PySide6 window.

python tests/benchmarks/first_screen.py [RUNS]
"""

import json
import os
import subprocess
import sys
import time
from statistics import median
from tempfile import TemporaryDirectory

BARE = """
import json, os, time
from PySide6.QtWidgets import QApplication, QMainWindow
application, window = QApplication([]), QMainWindow()
window.resize(1600, 920)
window.show()
application.processEvents()
import torch
print(json.dumps({"whole": time.time(), "cpu": time.process_time()}), flush=True)
os._exit(0)
"""
OURS = """
import json, os, sys, time
from viewshift.cli.main import main
from PySide6.QtCore import QTimer
from viewshift.workspaces.common_queries import CAMERA_PICTURES, FLOW_PANELS, VIEW_PANELS
from viewshift_app import main as application
from viewshift_app.canvas.pyqtgraph_import import pyqtgraph_import
from viewshift_app.canvas.scene_view import SceneView

found = {}
paint, start = SceneView.paint_moving, application.start

def painted(view, painter):
    paint(view, painter)
    if len(view.scene) and "skeleton" not in found:
        found["skeleton"] = time.time()
        found["early"] = sorted({"torch", "pyqtgraph", "vispy", "matplotlib", "numba"} & sys.modules.keys())

def steps(window):
    session = window.session
    def has_flows():
        return all(map(len, session.results[FLOW_PANELS].predicted.values()))
    def has_the_rest():
        pictures = session.results[CAMERA_PICTURES].pictures.values()
        return all(map(len, pictures)) and session.results[VIEW_PANELS].angles and pyqtgraph_import().done
    while not (session.clip and has_flows() and has_the_rest()):
        yield
    window.repaint()
    found.update(whole=time.time(), cpu=time.process_time())
    while session.jobs.busy:
        yield
    opened = time.time()
    session.select(session.catalogue["wave-p3-c1"])
    while not has_flows():
        yield
    window.repaint()
    found.update(flows=time.time() - opened, frames=session.playback.frames)
    print(json.dumps(found), flush=True)
    os._exit(0)

def watched(asked):
    window = start(asked)
    timer, script = QTimer(window, interval=10), steps(window)
    timer.timeout.connect(lambda: next(script))
    timer.start()
    return window

SceneView.paint_moving, application.start = painted, watched
main([])
"""


def launch(script, home):
    """Run a script with all its caches in `home`. Python's bytecode stays where it is, as an installer compiles it."""
    folders = {f"XDG_{kind}_HOME": f"{home}/{kind}" for kind in ("CACHE", "STATE", "DATA")}
    folders |= {"VIEWSHIFT_CACHE": f"{home}/viewshift", "NUMBA_CACHE_DIR": f"{home}/numba"}
    environment = os.environ | folders | {"PYTHONDONTWRITEBYTECODE": ""}
    start = time.time()
    done = subprocess.run(
        [sys.executable, "-c", script], env=environment, stdout=subprocess.PIPE, check=True, timeout=120
    )
    found = json.loads(done.stdout)
    return found | {moment: found[moment] - start for moment in ("whole", "skeleton") if moment in found}


def three_launches():
    with TemporaryDirectory() as home:
        return launch(OURS, home), launch(OURS, home), launch(BARE, home)


def middle(runs, figure):
    return median(run[figure] for run in runs)


count = int(sys.argv[1]) if len(sys.argv) > 1 else 5
first, later, bare = zip(*(three_launches() for _ in range(count)), strict=True)
baseline = middle(bare, "whole")
print(f"torch and an empty window: {baseline:.2f} s ({middle(bare, 'cpu'):.2f} s of CPU)")
for name, runs in (("first launch", first), ("later launch", later)):
    whole = middle(runs, "whole")
    print(
        f"{name}: a skeleton at {middle(runs, 'skeleton'):.2f} s, and whole at {whole:.2f} s (goal 3; "
        f"{middle(runs, 'cpu'):.2f} s of CPU): {whole / baseline:.2f} times the baseline"
    )
flows = middle(first + later, "flows")
print(
    f"flows of a clip of {first[0]['frames']} frames: {flows:.2f} s (goal 1): {flows / baseline:.2f} times the baseline"
)
print(
    "imported before the first skeleton:", *sorted({name for run in first + later for name in run["early"]}) or ["none"]
)
