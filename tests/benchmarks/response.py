"""How long the window keeps a user waiting, with all of NTU open. Needs a display.

VIEWSHIFT_TEST_DATA=... python tests/benchmarks/response.py
"""

import time
from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import staged
from many import NTU120, linked, samples
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QFileDialog

from viewshift.workspaces.common_queries import VIEW_PANELS
from viewshift.workspaces.data_set import VIEW_INFERENCE

folder, window = linked(staged.HOME / "ntu"), staged.open_window()  # which imports torch
session, beats = window.session, []
heart = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
heart.timeout.connect(lambda: beats.append(time.perf_counter()))
heart.start()


@contextmanager
def stall(what):
    beats[:] = [time.perf_counter()]
    yield
    staged.wait(0.2)
    print(f"  {what}: {1000 * np.diff(beats).max():.0f} ms")


def waits(what, goal, act, done, pause=0.0):
    times = []
    for number in range(20):
        start = time.perf_counter()
        act(number)
        staged.until(done)
        window.repaint()
        times.append(1000 * (time.perf_counter() - start))
        staged.wait(pause)
    print(f"{what}: {np.median(times):.0f} ms as a rule, {max(times):.0f} at worst (goal: {goal})")


def export(menu, suffix):
    window.menus.actions[menu].trigger()
    staged.until(lambda: any(dialog.isVisible() for dialog in window.findChildren(QDialog)))
    dialog = window.findChildren(QDialog)[-1]
    staged.until(lambda: dialog.save_button.isEnabled() and not session.jobs.busy)
    path = staged.HOME / f"out.{suffix}"
    with patch.object(QFileDialog, "exec"), patch.object(QFileDialog, "selectedFiles", lambda _: [str(path)]):
        dialog.save_button.click()
    staged.until(path.exists)
    dialog.close()


print("The longest stall of the GUI thread (goal: 100)")
with stall("opening a clip with colour and depth, and solving its flow"):
    session.open([str(samples()[0].parents[1])], "S001C003P005R001A013")
    staged.settle(window)
with stall(f"opening {NTU120:,} clips"):
    session.open([str(folder)])
    staged.settle(window)
with stall("predicting"):
    for _ in range(3):
        window.browser.step(4)
        staged.settle(window)
for recipe in ("va", "xview"):
    with stall(f"training {recipe}"):
        staged.train(window, recipe)
        staged.wait(3)
        staged.stop(window)
with stall("exporting a figure"):
    export("Make a figure…", "pdf")
with stall("exporting a film"):
    export("Film this workspace…", "mp4")

waits(
    "The next clip, with its transform",
    100,
    lambda _: window.browser.step(1),
    lambda: session.results[VIEW_PANELS].model,
    0.4,
)
staged.settle(window)
waits(
    "Filtering the list",
    50,
    lambda n: window.browser.search.setText(("s00", "drink", "c002 a0", "")[n % 4]),
    lambda: True,
)
session.choose(workspace="what if")
staged.settle(window)
waits("Turning the input", 50, lambda n: session.choose(turn=n + 1.0), lambda: not session.jobs.busy)

session.choose(workspace="data set")
staged.until(lambda: session.results[VIEW_INFERENCE] is not None)
session.jobs.cancel(VIEW_INFERENCE)
staged.settle(window)
part = session.results[VIEW_INFERENCE]  # the rest would take minutes, so what is there is repeated
rows = np.resize(np.flatnonzero(part.usable), NTU120)
arrays = {name: value[rows] for name, value in vars(part).items() if isinstance(value, np.ndarray)}
arrays["places"] = arrays["places"] + np.random.default_rng(0).normal(0, 0.2, (NTU120, 2))
arrays["numbers"] = {name: values[rows] for name, values in part.numbers.items()}
session.scheduler.prepared.add(VIEW_INFERENCE, session.results.request, replace(part, **arrays, looked=NTU120))
plot = window.workspace_stack.current.area.views["map"].view
waits(f"Charts of {NTU120:,} points", 100, lambda n: session.choose(colour_by=("view", "action")[n % 2]), lambda: True)
waits("Panning the map", 33, lambda _: plot.show_range(plot.limits + 0.01), lambda: True)
window.close()
