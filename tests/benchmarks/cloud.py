"""A full 512x424 frame of depth as a cloud, uncapped, against the painter's dots on the same points. Needs a display.

LIBGL_ALWAYS_SOFTWARE=1 python tests/benchmarks/cloud.py
"""

import time
from dataclasses import replace

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from viewshift.drawing.orbit_camera import home
from viewshift.geometry.cameras import Intrinsics, on_circle
from viewshift.panels.contents import Cloud, Scene3D
from viewshift.panels.point_cloud import DepthFilm, DistanceColours, PointCloud
from viewshift_app import theme
from viewshift_app.canvas.cloud_view import CloudView
from viewshift_app.canvas.scene_view import SceneView

FRAMES = 60
SIZE = (900, 700)

application = QApplication([])
theme.apply(application)

# A wall that ripples, so that every pixel is a point and every frame differs.
rows, columns = np.indices((424, 512))
depth = np.stack([3500 + 300 * np.sin(columns / 40 + frame / 5) * np.cos(rows / 50) for frame in range(FRAMES)])
film = DepthFilm(depth.astype(np.uint16), Intrinsics(), on_circle(0, 3.5, 2, aim=2).inverse())
scene = Scene3D(cloud=film.thinned(), azimuth=-24, elevation=18, floor=5)
every_point = replace(scene, cloud=Cloud(np.stack([film.points(frame) for frame in range(FRAMES)])))
camera = home([scene], SIZE[0] / SIZE[1])


def rate(view, shown, frames):
    """Frames a second, and the GUI thread's milliseconds of CPU for each."""
    view.resize(*SIZE)
    view.show()
    QTest.qWaitForWindowExposed(view)
    start = time.perf_counter()
    start_cpu = time.thread_time()
    for frame in range(frames):
        view.show_scene(shown, camera, frame)
        application.processEvents()
        while getattr(view, "busy", False):
            time.sleep(0.001)
            application.processEvents()
    application.processEvents()
    seconds = time.perf_counter() - start
    cpu_seconds = time.thread_time() - start_cpu
    view.hide()
    return frames / seconds, 1000 * cpu_seconds / frames


cloud_view = CloudView()
cloud_view.show_cloud(PointCloud(film, DistanceColours(3200, 3800), "a rippling wall"))
fast, fast_cpu = max(rate(cloud_view, scene, FRAMES) for _ in range(3))
assert cloud_view.shot, cloud_view.failure
slow, slow_cpu = max(rate(SceneView(), every_point, 10) for _ in range(2))
print(f"{depth[0].size:,} points at {SIZE[0]}x{SIZE[1]}")
print(f"vispy, in colour: {fast:.1f} frames a second (goal: 30), and {fast_cpu:.0f} ms of the GUI thread for each")
print(
    f"the painter, in grey: {slow:.1f} frames a second, and {slow_cpu:.0f} ms; vispy is {fast / slow:.1f} times as fast"
)
