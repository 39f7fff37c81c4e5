"""How closely the predicted flow follows a camera that is dragged, in the real window. Needs a display.

VIEWSHIFT_TEST_DATA=... python tests/benchmarks/any_camera.py

The lag runs from a move of the pointer to the end of the first painting of that angle, or of a later one. It is
also given in the CPU time of all threads, which other programs on the machine disturb less.
"""

import os
import time
from pathlib import Path

import numpy as np
import staged
from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtTest import QTest

from viewshift.workspaces.any_camera import ANY_CAMERA_PANELS, CAMERA_ANGLE

LEFT = Qt.MouseButton.LeftButton
window = staged.open_window()
session = window.session


def now():
    return np.array([time.perf_counter(), time.process_time()])


class Paintings(QObject):
    """Notes when the picture of each angle was painted with a prediction for the frame on show."""

    def __init__(self):
        super().__init__()
        self.times = []

    def eventFilter(self, watched, event):
        flow = session.results[ANY_CAMERA_PANELS].flow
        if event.type() == QEvent.Type.Paint and flow and np.isfinite(flow.predicted[session.frame]).all():
            QTimer.singleShot(0, lambda: self.times.append((flow.angle, now())))
        return False


def pixel_of(view, angle):
    x, y, z = view.orbit_camera.pose(view.scene.ring.points(angle))
    scale = view.orbit_camera.focal(view.height()) / z
    return QPoint(round(view.width() / 2 + scale * x), round(view.height() / 2 - scale * y))


def drag(angles, pause):
    """Give each move's lag (N, 2) in milliseconds: by the clock, and of CPU time."""
    session.choose(**CAMERA_ANGLE.changes(session.view_state, -170))
    staged.settle(window)
    views = window.workspace_stack.current.area.views
    ring, paintings, moves = views["ring"].view, Paintings(), []
    views["predicted"].view.installEventFilter(paintings)
    QTest.mousePress(ring, LEFT, pos=pixel_of(ring, -170))
    for angle in angles:
        then = now()
        QTest.mouseMove(ring, pixel_of(ring, angle))
        moves.append((CAMERA_ANGLE.of(session.view_state), then))
        staged.wait(pause)
    QTest.mouseRelease(ring, LEFT, pos=pixel_of(ring, angles[-1]))
    staged.settle(window)
    staged.wait(0.1)
    return 1000 * np.array(
        [next(at for shown, at in paintings.times if shown >= angle) - then for angle, then in moves]
    )


clips = [("demo", "throw-p1-c1")]
if data := os.environ.get("VIEWSHIFT_TEST_DATA"):
    clips.append((str(Path(data) / "ntu-s001"), "S001C001P001R001A058"))
for path, name in clips:
    session.open([path], name)
    staged.settle(window)
    for model in ("studio-parts", "studio-depth"):
        session.choose(workspace="any camera", flow_model=model)
        print(f"{name}, {model} (goal: 150 ms)")
        for what, angles, pause, playing in (
            ("one move", range(-150, 170, 30), 0.7, False),
            ("a steady drag", range(-165, 170, 3), 0.016, False),
            ("the same while playing", range(-165, 170, 3), 0.016, True),
        ):
            session.playback.play(playing)
            lags = drag(angles, pause)
            clock, cpu = (f"{np.median(one):.0f} ms as a rule, {one.max():.0f} at worst" for one in lags.T)
            print(f"  {what}: {clock}; of CPU time, {cpu}")
window.close()
