"""Turns a frame of a point cloud into pixels, away from the GUI thread.

One thread colours the points and hands them to the OpenGL process of `cloud_gl`. Every view shares the two, which start
when the first cloud is wanted and end with the program. A process that dies is started again.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from queue import SimpleQueue

import numpy as np
from PySide6.QtGui import QGuiApplication

from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.drawing.projection import NEAR
from viewshift.export.cloud_drawing import cloud_colours
from viewshift.panels.point_cloud import PointCloud


class NotDrawn(Exception):
    """A shot failed twice, the second time in a new process. The text says why."""


class NoOpenGL(NotDrawn):
    """No shot has ever been drawn on this display, so no more are tried."""


@dataclass(frozen=True)
class CloudShot:
    """All that decides a picture of a point cloud."""

    cloud: PointCloud
    frame: int  # after its last frame, a cloud stays as it was then
    camera: OrbitCamera
    size: tuple[int, int]  # width and height in pixels
    hide_faces: bool = False


class CloudRenderer:
    """Draws shots in the order in which they are submitted, on that Qt platform, such as "xcb"."""

    def __init__(self, platform: str) -> None:
        self._platform = platform
        self._process: subprocess.Popen[bytes] | None = None
        self._has_drawn = False
        self._failure = ""  # why no more shots are tried
        self._waiting: SimpleQueue[tuple[CloudShot, Future[bytes]]] = SimpleQueue()
        threading.Thread(target=self._serve, name="point clouds", daemon=True).start()
        atexit.register(self.stop)

    def submit(self, shot: CloudShot) -> Future[bytes]:
        """Ask for a shot's RGBA rows, from the top. The future raises NotDrawn if they cannot be drawn."""
        future: Future[bytes] = Future()
        self._waiting.put((shot, future))
        return future

    def stop(self) -> None:
        """End the OpenGL process. No later shot is drawn."""
        self._failure = self._failure or "its process stopped"
        self._end_process()

    def _end_process(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError), process:  # leaving it closes the pipes and waits
                pass

    def _serve(self) -> None:
        while True:
            self._answer(*self._waiting.get())

    def _answer(self, shot: CloudShot, future: Future[bytes]) -> None:
        try:
            future.set_result(self._draw(shot))
        except Exception as error:
            future.set_exception(error)

    def _draw(self, shot: CloudShot) -> bytes:
        request = _request(shot)
        for _ in range(2):
            if self._failure:
                raise NoOpenGL(self._failure)
            answer = self._ask(request)
            if isinstance(answer, bytes):
                self._has_drawn = True
                return answer
            self._end_process()
        if self._has_drawn:
            raise NotDrawn(answer)
        self._failure = str(answer)
        raise NoOpenGL(self._failure)

    def _ask(self, request: dict[str, object]) -> bytes | str:
        """Give the process's pixels, or why there are none. It is started if none is running."""
        try:
            process = self._process = self._process or self._start()
            assert process.stdin
            assert process.stdout
            with suppress(BrokenPipeError):  # it has ended, and may have said why
                pickle.dump(request, process.stdin, pickle.HIGHEST_PROTOCOL)
                process.stdin.flush()
            answer: bytes | str = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            return "its process stopped"
        return answer

    def _start(self) -> subprocess.Popen[bytes]:
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
            "QT_QPA_PLATFORM": self._platform,
            "QT_MAC_DISABLE_FOREGROUND_APPLICATION_TRANSFORM": "1",  # no second icon in the dock
        }
        # Importing OpenCV points this at its own Qt, whose plugins PySide6 cannot load.
        environment.pop("QT_QPA_PLATFORM_PLUGIN_PATH", None)
        command = [sys.executable, "-P", "-m", "viewshift_app.canvas.cloud_gl"]
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=environment
        )


@cache
def shared_renderer() -> CloudRenderer:
    """Give the one renderer of this program."""
    return CloudRenderer(QGuiApplication.platformName())


def _request(shot: CloudShot) -> dict[str, object]:
    """Give the arguments of `cloud_gl.PointPainter.draw` for a shot."""
    layers = [_layer(cloud, shot) for cloud in shot.cloud.layers]
    return {"layers": layers, "focal": shot.camera.focal(shot.size[1]), "near": NEAR, "size": shot.size}


def _layer(cloud: PointCloud, shot: CloudShot) -> tuple[object, ...]:
    """Give one camera's points as a `cloud_gl.Layer`."""
    film = cloud.film
    frame = min(shot.frame, len(film) - 1)
    depth = film.depth[frame]
    colours = cloud_colours(cloud, frame, shot.hide_faces)
    points = np.empty((*depth.shape, 4), np.float32)
    points[..., 0] = np.arange(depth.shape[1], dtype=np.float32)
    points[..., 1] = np.arange(depth.shape[0], dtype=np.float32)[:, None]
    points[..., 2] = depth
    points[..., 3] = colours.astype(np.float32) @ np.array([1, 256, 65536], np.float32)  # a float holds 24 bits exactly
    to_screen = film.to_room.then(shot.camera.pose)
    intrinsics = film.intrinsics.focal, film.intrinsics.cx, film.intrinsics.cy
    return points.reshape(-1, 4).take(np.flatnonzero(depth > 0), 0), intrinsics, to_screen.rotation, to_screen.origin
