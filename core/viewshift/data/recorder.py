"""Recording a clip from the webcam. The joints are estimated as it runs, and all stays in memory."""

import os
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import numpy as np

from viewshift.clip import Clip
from viewshift.data.formats import own, video
from viewshift.data.io.images import opencv
from viewshift.data.io.timed_frames import at_even_rate
from viewshift.errors import UserError
from viewshift.files import typed_path
from viewshift.pose.estimate import FPS, Estimate
from viewshift.pose.tracker import Sighting, Tracker
from viewshift.progress import Progress

VARIABLE = "VIEWSHIFT_CAMERA"  # a camera's number, or a video file that stands in for one
COUNTDOWN = 3  # seconds
_LONGEST_SIDE = 720  # pixels


@dataclass(frozen=True, eq=False)
class HeldVideo(video.VideoSource):
    """A recording that no file holds. Its `path` only names it."""

    jpegs: tuple[np.ndarray, ...] = field(kw_only=True)  # one for each frame
    estimated: Estimate = field(kw_only=True)

    def pictures(self) -> Iterator[tuple[float, np.ndarray]]:
        cv2 = opencv()
        return zip(self.estimated.times, (cv2.imdecode(jpeg, cv2.IMREAD_COLOR) for jpeg in self.jpegs), strict=True)

    def size(self) -> tuple[int, int]:
        return tuple(self.estimated.size.tolist())

    def declared_frames(self) -> int:
        return len(self.jpegs)

    def estimate(self) -> Estimate:
        return self.estimated


@dataclass(frozen=True, eq=False)
class LiveFrame:
    """What the camera sees now."""

    picture: np.ndarray  # (H, W, 3) uint8 blue, green and red
    sighting: Sighting
    elapsed: float | None  # seconds of the recording: negative during the countdown, and None before that


class Recorder:
    """Runs the camera in one thread, while another shows its `preview` and calls `start`."""

    def __init__(self, name: str) -> None:
        self.preview: LiveFrame | None = None
        self.seconds: float | None = None  # to record, once started
        self._name = name

    def start(self, seconds: float) -> None:
        """Count down, and then record for so long."""
        self.seconds = seconds

    def run(self, progress: Progress) -> Clip:
        """Turn the camera on until the recording is over, or `progress` raises."""
        tracker = Tracker()
        cv2 = opencv()
        taken: list[tuple[float, tuple[np.ndarray, Sighting]]] = []
        begin = None
        with closing(_camera_pictures()) as pictures:
            for now, large in pictures:
                progress("", 0, 0)
                if begin is None and self.seconds is not None:
                    begin = now + COUNTDOWN
                elapsed = None if begin is None else now - begin
                if taken and self.seconds and now - taken[0][0] >= self.seconds - 0.5 / FPS:
                    break
                picture = _reduced(large)
                self.preview = LiveFrame(picture, tracker(picture), elapsed)
                if elapsed is not None and elapsed >= 0:
                    taken.append((now, (cv2.imencode(".jpg", picture)[1], self.preview.sighting)))
        times, frames = zip(*at_even_rate(taken, FPS, lambda frame: frame), strict=True)
        jpegs, sightings = zip(*frames, strict=True)
        estimate = Estimate.of(picture.shape[1::-1], times, sightings)
        source = HeldVideo(Path(self._name), jpegs=jpegs, estimated=estimate)
        dataset = replace(video.estimated_dataset(own.dataset_at(FPS, (), ())), is_unsaved=True)
        return video.with_source(Clip(self._name, dataset, self._name, None, {}), source)


def _reduced(picture: np.ndarray) -> np.ndarray:
    """Scale a picture down to even sides, as an MP4 needs them."""
    size = np.array(picture.shape[1::-1])
    width, height = (2 * (size * min(_LONGEST_SIDE / size.max(), 1) // 2)).astype(int).tolist()
    return opencv().resize(picture, (width, height))


def _camera_pictures() -> Generator[tuple[float, np.ndarray], None, None]:
    """Yield the camera's pictures as they come, each with its time in seconds."""
    named = os.environ.get(VARIABLE) or "0"
    if not named.isdecimal():
        yield from _played(typed_path(named))
        return
    camera = opencv().VideoCapture(int(named))
    try:
        while True:
            is_read, picture = camera.read()
            if not is_read:
                remedy = f"close other programs that use it, or name another by its number in {VARIABLE}"
                raise UserError(f"Camera {named} gives no picture. Allow its use, {remedy}.")
            yield time.monotonic(), picture
    finally:
        camera.release()


def _played(path: Path) -> Iterator[tuple[float, np.ndarray]]:
    """Play a video over and over, no faster than it was filmed."""
    start = time.monotonic()
    frames = count()
    while True:
        for _, picture in video.VideoSource(path).pictures():
            now = next(frames) / FPS
            time.sleep(max(start + now - time.monotonic(), 0))
            yield now, picture
