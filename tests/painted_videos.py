"""Videos whose colours tell a fake tracker what to see, and a server that stands in for the makers of the weights."""

import hashlib
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import imageio_ffmpeg
import numpy as np
import pytest

from bare_files import MEDIAPIPE, Y_DOWN
from viewshift.data.io.images import opencv
from viewshift.pose import weights
from viewshift.pose.estimate import FOCAL_LENGTH
from viewshift.pose.networks import Crop, Pose
from viewshift.pose.tracker import Sighting

SIZE = (320, 240)
BODY = (MEDIAPIPE[0] - MEDIAPIPE[0, 23:25].mean(0)) * Y_DOWN
NOBODY, UNSURE, SUSPECT, SEVERAL, _ALONE = range(5)


def ffmpeg(*words):
    subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", *map(str, words)], check=True)
    return words[-1]


def pose_at(hips):
    placed = BODY + hips
    pixels = placed[:, :2] / placed[:, 2:] * FOCAL_LENGTH * max(SIZE) + np.array(SIZE) / 2
    return Pose(pixels, BODY, np.ones(33), 1, Crop(np.zeros(2), 1))


def write_painted(path, frames, fps=30, marks=(), distance=3):
    """Write a lossless video of someone who walks a metre to the right. Its red is noise, to show what is blurred."""
    cv2 = opencv()
    path.parent.mkdir(exist_ok=True)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"FFV1"), fps, SIZE)
    picture = np.zeros((*SIZE[::-1], 3), np.uint8)
    picture[..., 2] = np.random.default_rng(0).integers(0, 256, SIZE[::-1])
    for frame in range(frames):
        picture[..., 0] = round(240 * frame / frames)
        picture[:, :, 1] = dict(marks).get(frame, _ALONE)
        picture[0, -1, 1] = round(10 * distance)
        writer.write(picture)
    writer.release()
    return path


@pytest.fixture
def fake_tracker(monkeypatch):
    """Give the list of all that it has seen."""
    seen = []

    def track(picture):
        mark = picture[0, 0, 1]
        pose = None if mark == NOBODY else pose_at([picture[0, 0, 0] / 240 - 0.5, 0, picture[0, -1, 1] / 10])
        seen.append(Sighting(pose, mark > UNSURE, mark in (SUSPECT, SEVERAL), mark == SEVERAL))
        return seen[-1]

    for module in ("formats.video", "recorder"):
        monkeypatch.setattr(f"viewshift.data.{module}.Tracker", lambda: track)
    monkeypatch.setattr("viewshift.panels.video_picture.may_show_another_face", lambda *_: False)
    return seen


@pytest.fixture
def makers_site(monkeypatch):
    """A server on this computer in place of the makers'. It has two small files, and notes what it is asked."""
    site = SimpleNamespace(files={"one.tflite": b"1" * 99, "two.tflite": b"2" * 99}, asked=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.asked.append(self.path)
            self.send_response(200 if self.path[1:] in site.files else 404)
            self.end_headers()
            self.wfile.write(site.files.get(self.path[1:], b""))

        def log_message(self, *_):
            pass

    known = [weights.WeightFile(name, 99, hashlib.sha256(content).hexdigest()) for name, content in site.files.items()]
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        monkeypatch.setattr(weights, "ADDRESS", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setattr(weights, "FILES", known)
        monkeypatch.setattr(weights, "_has_runtime", lambda: True)
        monkeypatch.delenv(weights.VARIABLE, raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield site
        server.shutdown()
