"""Two skeletons, uncapped, in the window's 3D views against matplotlib's 3D axes at the same size. Needs a display.

python tests/benchmarks/drawing.py
"""

import time

import numpy as np
import staged
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d.art3d import Line3DCollection
from PySide6.QtWidgets import QApplication

window = staged.open_window()
window.session.playback.play(False)
views = [window.workspace_stack.current.area.views[name].view for name in ("before", "after")]
bodies = [view.scene.bodies for view in views]
frames, bones = len(bodies[0].points), np.array(bodies[0].layout.bones)

canvas, artists = FigureCanvasQTAgg(Figure()), []
for column in (1, 2):
    axes = canvas.figure.add_subplot(1, 2, column, projection="3d", xlim=(-1, 1), ylim=(-1, 1), zlim=(0, 2))
    axes.add_collection3d(lines := Line3DCollection(np.zeros((len(bones), 2, 3)), linewidths=3))
    artists.append((lines, axes.plot([], [], [], "o")[0]))
canvas.resize(2 * views[0].width(), views[0].height())
canvas.move(0, 0)
canvas.show()
staged.wait(0.3)


def ours(frame):
    for view in views:
        view.show_scene(view.scene, view.orbit_camera, frame)


def theirs(frame):
    for (lines, dots), own in zip(artists, bodies, strict=True):
        joints = own.points[frame, 0][:, [0, 2, 1]]
        lines.set_segments(joints[bones])
        dots.set_data_3d(*joints.T)
    canvas.draw()


def rate(draw):
    start = time.perf_counter()
    for frame in range(frames):
        draw(frame)
        QApplication.processEvents()
    return frames / (time.perf_counter() - start)


fast, slow = np.max([(rate(ours), rate(theirs)) for _ in range(3)], 0)
print(f"{fast:.0f} frames a second, against matplotlib's {slow:.0f}: {fast / slow:.1f} times (goal: 5)")
window.close()
