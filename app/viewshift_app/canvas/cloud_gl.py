"""The program that draws point clouds with vispy. `cloud_renderer` starts it, and sends it a frame at a time.

It is a process of its own because Qt aborts where OpenGL is half installed, and a driver may crash: the window outlives
both. It draws into a framebuffer and opens no window. Requests and answers are pickles on standard input and output.
"""

import os
import pickle
import sys

import numpy as np
from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext
from vispy import gloo
from vispy.gloo import gl
from vispy.gloo.context import FakeCanvas

_FAR = 200.0  # metres

# A point is a square as wide as the patch of surface that its pixel saw, and a little more, so that no gaps show.
_VERTEX_SHADER = """
attribute vec4 point;  // column, row, millimetres, and red + 256 green + 65536 blue
uniform vec3 lens;  // cx, cy and 1 / focal
uniform mat4 to_clip;
uniform float spread;
uniform float largest;
varying vec3 colour;

void main() {
    float z = point.z * 0.001;
    vec2 slope = vec2(point.x - lens.x, lens.y - point.y) * lens.z;
    gl_Position = to_clip * vec4(slope * z, z, 1.0);
    float width = spread * z / gl_Position.w;
    width += 0.7 * max(width - 2.0, 0.0);  // from close by, the gaps in slanted surfaces would show
    gl_PointSize = clamp(ceil(width), 1.0, largest);
    vec3 shifted = floor(point.w / vec3(1.0, 256.0, 65536.0));
    colour = (shifted - 256.0 * vec3(shifted.yz, 0.0)) / 255.0;
}
"""
_FRAGMENT_SHADER = """
varying vec3 colour;

void main() {
    gl_FragColor = vec4(colour, 1.0);
}
"""
_GL_POINT_SPRITE = 0x8861
_OVERLAP = 1.1
_BATCH = 30_000  # points: software OpenGL fills one batch on its other threads while this one places the next

# One sensor's (N, 4) points, as the vertex shader takes them; its focal length, cx and cy; and in its space, the
# viewer's axes as rows, and the viewer's place.
Layer = tuple[np.ndarray, tuple[float, float, float], np.ndarray, np.ndarray]


class PointPainter:
    """An OpenGL context with a framebuffer, in which depth pixels are drawn as points."""

    def __init__(self) -> None:
        self._surface = QOffscreenSurface()
        self._surface.create()
        self._context = QOpenGLContext()
        if not (self._context.create() and self._context.makeCurrent(self._surface)):
            raise RuntimeError("no OpenGL context can be made")
        self._canvas = FakeCanvas()  # vispy sends its commands to whichever context is current
        self._points = gloo.VertexBuffer(np.zeros((1, 4), np.float32))
        self._program = gloo.Program(_VERTEX_SHADER, _FRAGMENT_SHADER)
        self._framebuffer = gloo.FrameBuffer(gloo.RenderBuffer((1, 1, 4)), gloo.RenderBuffer((1, 1), "depth"))
        # vispy turns point sprites on with its first commands. Plain points take software OpenGL a third less time.
        self._canvas.flush()
        gl.glDisable(_GL_POINT_SPRITE)

    def draw(self, layers: list[Layer], focal: float, near: float, size: tuple[int, int]) -> bytes:
        """Draw several sensors' points, and give RGBA rows from the top, clear between points.

        The viewer has a `focal` length in pixels, and sees nothing within `near` metres.
        """
        width, height = size
        perspective = np.zeros((4, 4))
        perspective[0, 0] = 2 * focal / width
        perspective[1, 1] = -2 * focal / height  # OpenGL's rows run upwards, and a picture's downwards
        perspective[2, 2:] = (_FAR + near) / (_FAR - near), -2 * _FAR * near / (_FAR - near)
        perspective[3, 2] = 1

        self._program["largest"] = max(height / 60, 2)
        if self._framebuffer.shape != (height, width):
            self._framebuffer.resize((height, width))
        with self._framebuffer:
            gloo.set_viewport(0, 0, width, height)
            gloo.set_state(depth_test=True, blend=False)
            gloo.clear(color=(0, 0, 0, 0), depth=True)
            for points, (sensor_focal, cx, cy), rotation, origin in layers:
                to_viewer = np.eye(4)
                to_viewer[:3, :3] = rotation
                to_viewer[:3, 3] = -rotation @ origin
                self._program["lens"] = cx, cy, 1 / sensor_focal
                self._program["to_clip"] = (perspective @ to_viewer).T
                self._program["spread"] = _OVERLAP * focal / sensor_focal
                self._draw_points(points)
            self._canvas.flush()
            return bytes(gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE))

    def _draw_points(self, points: np.ndarray) -> None:
        for start in range(0, len(points), _BATCH):
            # vispy takes the rows of an unpickled array for single numbers, as its dtype is not NumPy's own object.
            self._points.set_data(points[start : start + _BATCH].view(np.float32))
            self._program["point"] = self._points
            self._program.draw("points")
            gloo.flush()


def main() -> None:
    """Answer each request with its pixels until the input ends, or once with the text of what went wrong."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a driver prints must not get among the answers
    application = QGuiApplication(sys.argv)
    try:
        painter = PointPainter()
        while True:
            pickle.dump(painter.draw(**pickle.load(sys.stdin.buffer)), answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()
    except EOFError:
        application.quit()
    except Exception as error:
        pickle.dump(str(error).strip().partition("\n")[0], answers)
        answers.flush()


if __name__ == "__main__":
    main()
