"""A video's pictures at an even rate, by their timestamps: a phone's video has no fixed rate of its own."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import repeat
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from viewshift.data.io.images import UNDECODABLE, opencv, opened_video
from viewshift.errors import BadFile

S = TypeVar("S")
T = TypeVar("T")
_EARLY = 0.25  # of a frame: a picture that comes so much too early still counts as on time


def duration(path: Path) -> float:
    """Tell how many seconds a video lasts, without decoding it."""
    cv2 = opencv()
    with opened_video(path) as video:
        count, fps = video.get(cv2.CAP_PROP_FRAME_COUNT), video.get(cv2.CAP_PROP_FPS)
        if count > 0 and fps > 0:
            return count / fps
        video.set(cv2.CAP_PROP_FORMAT, -1)  # what a browser records has no count, so its packets' times are read
        seconds = 0.0
        while video.grab():
            seconds = max(seconds, video.get(cv2.CAP_PROP_POS_MSEC) / 1000)
    if not seconds:
        raise BadFile(path, UNDECODABLE)
    return seconds


def shown_size(path: Path) -> tuple[int, int]:
    """Give the width and the height of the pictures that `timed_frames` reads."""
    with opened_video(path) as video:
        return _shown_size(video)


def _shown_size(video: Any) -> tuple[int, int]:
    """Give the size in square pixels. A camcorder's are often wider than tall, which would distort the body."""
    cv2 = opencv()
    size = np.array([video.get(cv2.CAP_PROP_FRAME_WIDTH), video.get(cv2.CAP_PROP_FRAME_HEIGHT)])
    wide, tall = video.get(cv2.CAP_PROP_SAR_NUM), video.get(cv2.CAP_PROP_SAR_DEN)
    if wide > 0 and tall > 0:
        is_turned = video.get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90
        size[int(is_turned)] *= np.clip(wide / tall, 0.25, 4)
    return tuple(size.round().astype(int).tolist())


def timed_frames(
    path: Path, fps: float, start: float = 0, stop: float = math.inf
) -> Iterator[tuple[float, np.ndarray]]:
    """Read a video from `start` to `stop` seconds as `at_even_rate` does. Pictures are upright, and blue first."""
    with opened_video(path) as video:
        size = _shown_size(video)

        def decoded(_: None) -> np.ndarray:
            is_decoded, picture = video.retrieve()
            if not is_decoded:
                raise BadFile(path, "damaged: a frame cannot be decoded")
            return picture if picture.shape[1::-1] == size else opencv().resize(picture, size)

        yield from at_even_rate(((time, None) for time in _grabbed(video, start, stop)), fps, decoded)


def at_even_rate(items: Iterable[tuple[float, S]], fps: float, load: Callable[[S], T]) -> Iterator[tuple[float, T]]:
    """Give a loaded item, with its time, for each frame at `fps`.

    Where items come too slowly, one is repeated with its time. Where they come too fast, some are never loaded.
    """
    first = None
    held: tuple[float, T] | None = None
    frames = 0
    for time, item in items:
        first = time if first is None else first
        frame = math.floor((time - first) * fps + _EARLY)
        if frame < frames:
            continue
        if held:
            yield from repeat(held, frame - frames)
        held = time, load(item)
        frames = frame + 1
        yield held


def _grabbed(video: Any, start: float, stop: float) -> Iterator[float]:
    """Step through a video, and yield the time of each picture that it is ready to give."""
    cv2 = opencv()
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
            yield time
