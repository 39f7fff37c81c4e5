"""The real window at 1600x900 for a benchmark, with folders of its own. Needs a display."""

import atexit
import os
import shutil
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from threadpoolctl import threadpool_limits

from viewshift.launch import LaunchRequest
from viewshift.models.references import SPARE_THREADS
from viewshift.training.run import Run
from viewshift_app import main

HOME = Path(tempfile.mkdtemp())
atexit.register(shutil.rmtree, HOME)
os.environ.update(
    {f"XDG_{kind}_HOME": str(HOME / kind) for kind in ("CACHE", "STATE", "DATA")}, VIEWSHIFT_CACHE=str(HOME / "cache")
)


def open_window():
    threadpool_limits(1, "blas")  # as `main.run` does
    window = main.start(LaunchRequest())
    main.share_the_interpreter(window)
    window.resize(1600, 900)
    settle(window)
    return window


def wait(seconds):
    QTimer.singleShot(round(1000 * seconds), (loop := QEventLoop()).quit)
    loop.exec()


def until(done):
    """Seconds that it took."""
    start, loop = time.perf_counter(), QEventLoop()
    (timer := QTimer(interval=1)).timeout.connect(lambda: done() and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()
    return time.perf_counter() - start


def settle(window):
    until(lambda: not window.session.jobs.busy)


def train(window, recipe="va"):
    """Start a long run as the Train tab would, and wait for its first steps."""
    steps = []
    window.training.follow.setChecked(False)
    window.trainer.reported.connect(lambda report: steps.append(report.step))
    changes = ("steps=2000", "validation=0", f"threads={SPARE_THREADS}")
    window.trainer.start(Run(recipe, ("demo",), Path(tempfile.mkdtemp(dir=HOME)), changes))
    until(lambda: any(steps))


def stop(window):
    window.trainer.stop()
    until(lambda: not window.trainer.running)
