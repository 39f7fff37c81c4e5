"""A video's pictures at an even rate, by their timestamps: a phone's video has no fixed rate of its own."""

import math
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from viewshift.data.io.images import opencv, opened_video
from viewshift.errors import BadFile

T = TypeVar("T")
_EARLY = 0.25  # of a frame: a picture that comes so much too early still counts as on time


def duration(path: Path) -> float | None:
    """Tell how many seconds a video says that it lasts. What a browser has recorded does not say."""
    cv2 = opencv()
    with opened_video(path) as video:
        count, fps = video.get(cv2.CAP_PROP_FRAME_COUNT), video.get(cv2.CAP_PROP_FPS)
    return count / fps if count > 0 and fps > 0 else None


def timed_frames(
    path: Path, fps: float, start: float = 0, stop: float = math.inf
) -> Iterator[tuple[float, np.ndarray]]:
    """Read a video from `start` to `stop` seconds as `at_even_rate` does. Pictures are upright, and blue first."""
    with opened_video(path) as video:
        yield from at_even_rate(_grabbed(path, video, start, stop), fps)


def at_even_rate(pictures: Iterable[tuple[float, Callable[[], T]]], fps: float) -> Iterator[tuple[float, T]]:
    """Give a picture and its time for each frame at `fps`, from each picture's time and a function that gets it.

    Where pictures come too slowly, one is repeated with its time. Where they come too fast, some are never got.
    """
    first = held = None
    frames = 0
    for time, get in pictures:
        first = time if first is None else first
        frame = math.floor((time - first) * fps + _EARLY)
        if frame < frames:
            continue
        while held and frames < frame:
            frames += 1
            yield held
        held = time, get()
        frames += 1
        yield held


def _grabbed(path: Path, video: Any, start: float, stop: float) -> Iterator[tuple[float, Callable[[], np.ndarray]]]:
    cv2 = opencv()

    def picture() -> np.ndarray:
        is_decoded, pixels = video.retrieve()
        if not is_decoded:
            raise BadFile(path, "damaged: a frame cannot be decoded")
        return pixels

    if start:
        video.set(cv2.CAP_PROP_POS_MSEC, 1000 * start)
    step = 1 / max(video.get(cv2.CAP_PROP_FPS), 1)
    time = -step
    while video.grab():
        stamp = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
        time = stamp if stamp > time else time + step  # some files have no timestamps
        if time >= stop - 1e-6:
            return
        if time >= start - 1e-6:
            yield time, picture
