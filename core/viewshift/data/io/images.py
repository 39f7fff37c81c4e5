"""Colour, infrared and depth frames, from videos or from folders that have a file for each frame.

A clip is decoded once and in order: seeking in the AVIs is slow and inexact.
"""

import io
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from viewshift.clip import DepthFormat
from viewshift.data.io.text import read_bytes
from viewshift.data.limits import check_frames, check_size
from viewshift.errors import BadFile, UserError
from viewshift.files import reading
from viewshift.geometry.cameras import Intrinsics

MAX_FRAMES = 4000  # of pictures; NTU's longest clip has 300
UNDECODABLE = "cut short, or not a video that can be decoded"
NUCLA_DEPTH = re.compile(r"frame_([0-9]{1,9})_.*depth\.png", re.IGNORECASE)
NUCLA_SKELETON = re.compile(r"frame_([0-9]{1,9})_.*skeletons\.txt", re.IGNORECASE)
_PICTURE = re.compile(r"(?!\.).*?([0-9]+)\.(?:png|jpe?g)", re.IGNORECASE)


def opencv() -> ModuleType:
    """Import OpenCV, late: it needs libGL, which a server that only trains on skeletons may lack."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # quiet: a damaged video is reported in words
    try:
        import cv2
    except ImportError as error:
        remedy = "on Debian, install libgl1 and libglib2.0-0, or without root use `pip install ./server`"
        raise UserError(f"OpenCV cannot be loaded ({error}); {remedy}") from None
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    return cv2


def frame_count(path: Path) -> int:
    """Tell how many frames a video or a folder of pictures says that it has."""
    if path.is_dir():
        return len(picture_files(path))
    with _video(path) as (_, count):
        return count


def frame_rate(path: Path) -> float:
    """Tell how many frames a second a video has."""
    with _video(path) as (video, _):
        fps = float(video.get(opencv().CAP_PROP_FPS))
    if not 0.1 <= fps <= 2000:
        raise BadFile(path, f"its frame rate is {fps:.4g}, so it cannot be put in step with the skeleton")
    return fps


def picture_size(path: Path) -> tuple[int, int]:
    """The width and height of a video, or of the first picture in a folder."""
    cv2 = opencv()
    if path.is_dir():
        height, width = decode(picture_files(path)[0], cv2.IMREAD_COLOR).shape[:2]
        return width, height
    with opened_video(path) as video:
        return int(video.get(cv2.CAP_PROP_FRAME_WIDTH)), int(video.get(cv2.CAP_PROP_FRAME_HEIGHT))


def colour_frames(path: Path) -> Iterator[np.ndarray]:
    """Read a video or a folder of pictures as (H, W, 3) uint8 frames, in OpenCV's order: blue, green, red."""
    if path.is_dir():
        yield from (decode(file, opencv().IMREAD_COLOR) for file in picture_files(path))
        return
    with _video(path) as (video, count):
        for number in range(count):
            decoded, frame = video.read()
            if not decoded:
                if number and number == count - 1:  # a header's count is often one too many
                    return
                raise BadFile(path, f"cut short in frame {number + 1} of {count}")
            yield frame


def depth_pictures(intrinsics: Intrinsics) -> DepthFormat:
    """Describe depth that is kept as a folder of 16-bit PNG pictures in millimetres, from a sensor like this."""
    return DepthFormat(intrinsics, frame_count, partial(_read_depth_pictures, intrinsics))


@contextmanager
def _video(path: Path) -> Iterator[tuple[Any, int]]:
    """An open video and the frames that it declares."""
    with opened_video(path) as video:
        count = int(video.get(opencv().CAP_PROP_FRAME_COUNT))
        if count <= 0:
            raise BadFile(path, UNDECODABLE)
        check_frames(path, count, most=MAX_FRAMES)
        yield video, count


@contextmanager
def opened_video(path: Path) -> Iterator[Any]:
    """Open a video of any length as OpenCV's `VideoCapture`."""
    with reading(path, "a video"), path.open("rb") as file:
        start = file.read(8)
        size = path.stat().st_size
    whole = int.from_bytes(start[4:], "little")
    if start.startswith(b"RIFF") and size < whole < 2**32 - 1:  # an AVI that was written to a pipe declares no size
        raise BadFile(path, f"cut short: it has {size:,} of {whole + 8:,} bytes")
    cv2 = opencv()
    video = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    try:
        if not video.isOpened():
            raise BadFile(path, UNDECODABLE)
        check_size(path, int(video.get(cv2.CAP_PROP_FRAME_WIDTH)), int(video.get(cv2.CAP_PROP_FRAME_HEIGHT)))
        yield video
    finally:
        video.release()


def decode(file: Path, flags: int) -> np.ndarray:
    """Decode a PNG or JPEG file, with one of the `IMREAD_` flags of OpenCV."""
    from PIL.JpegImagePlugin import JpegImageFile
    from PIL.PngImagePlugin import PngImageFile

    content = read_bytes(file)
    # OpenCV tells a picture's size only by decoding it, and fills in what a JPEG lacks.
    kind, end = (JpegImageFile, b"\xff\xd9") if content.startswith(b"\xff\xd8") else (PngImageFile, b"IEND")
    with reading(file, "a PNG or JPEG picture"):
        check_size(file, *kind(io.BytesIO(content)).size)
    if end not in content[-1024:]:
        raise BadFile(file, "cut short: not a whole picture")
    image = opencv().imdecode(np.frombuffer(content, np.uint8), flags)
    if image is None:
        raise BadFile(file, "damaged: not a whole picture")
    return image


def _read_depth_pictures(intrinsics: Intrinsics, folder: Path) -> Iterator[np.ndarray]:
    for file in picture_files(folder):
        frame = decode(file, opencv().IMREAD_UNCHANGED)
        if frame.dtype != np.uint16:
            raise BadFile(file, "depth saved as 8 bits, which loses the distances; use the original 16-bit PNG files")
        if frame.shape != (intrinsics.height, intrinsics.width):
            found = "x".join(map(str, (frame.shape[1], frame.shape[0], *frame.shape[2:])))
            raise BadFile(file, f"has {found} values; this sensor's depth has {intrinsics.width}x{intrinsics.height}")
        yield frame


def numbered(folder: Path, pattern: re.Pattern[str]) -> dict[int, str]:
    """The names that match, by the number in the pattern's first group."""
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208
    except OSError as error:
        raise BadFile(folder, error.strerror or str(error)) from None
    return {int(match[1]): match[0] for match in map(pattern.fullmatch, names) if match}


def picture_files(folder: Path) -> list[Path]:
    """List a folder's frames in order. N-UCLA's numbers run through a session; others start at 0 or 1."""
    names = numbered(folder, NUCLA_DEPTH)
    if not names:
        names = numbered(folder, _PICTURE)
        if not names:
            raise BadFile(folder, "holds no numbered .png or .jpg frames")
        missing = next((n for n in range(1, len(names) + (0 not in names)) if n not in names), None)
        if missing:
            raise BadFile(folder, f"frame {missing} is missing")
    check_frames(folder, len(names), most=MAX_FRAMES)
    return [folder / names[number] for number in sorted(names)]
