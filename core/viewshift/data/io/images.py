"""Colour, infrared and depth frames. A clip is decoded once and in order: seeking in the AVIs is slow and inexact."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from viewshift.data.io.frame_folders import MAX_FRAMES, NUCLA_DEPTH, picture_files
from viewshift.data.io.text import read_bytes
from viewshift.data.limits import check_frames, check_size
from viewshift.errors import BadFile, UserError
from viewshift.files import reading
from viewshift.geometry.cameras import FIRST_KINECT, Intrinsics

_MSR_HEADER = struct.Struct("<3i")
_MSR_ROW = np.dtype([("depth", "<i4", FIRST_KINECT.width), ("body", np.uint8, FIRST_KINECT.width)])


def opencv() -> ModuleType:
    """Imported late: it needs libGL, which a server that only trains on skeletons may lack."""
    try:
        import cv2
    except ImportError as error:
        remedy = "on Debian, install libgl1 and libglib2.0-0, or without root use `pip install ./server`"
        raise UserError(f"OpenCV cannot be loaded ({error}); {remedy} (see docs/install.md)") from None
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    return cv2


def frame_count(path: Path) -> int:
    """How many frames a video, a depth file or a folder says it has."""
    if path.is_dir():
        return len(picture_files(path))
    if path.suffix.lower() == ".bin":
        return _msr_count(path)
    with _video(path) as (_, count):
        return count


def picture_size(path: Path) -> tuple[int, int]:
    """The width and height of a video, or of the first picture in a folder."""
    cv2 = opencv()
    if path.is_dir():
        height, width = decode(picture_files(path)[0], cv2.IMREAD_COLOR).shape[:2]
        return width, height
    with _video(path) as (video, _):
        return int(video.get(cv2.CAP_PROP_FRAME_WIDTH)), int(video.get(cv2.CAP_PROP_FRAME_HEIGHT))


def colour_frames(path: Path) -> Iterator[np.ndarray]:
    """(H, W, 3) uint8 frames, in OpenCV's order: blue, green, red."""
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


def depth_frames(path: Path) -> Iterator[np.ndarray]:
    """(424, 512) uint16 millimetres, 0 where there is no data. Any sensor's depth is put on the grid of NTU's."""
    return map(_depth_picture, picture_files(path)) if path.is_dir() else _msr_frames(path)


@contextmanager
def _video(path: Path) -> Iterator[tuple[Any, int]]:
    """An open video and the frames that it declares."""
    with reading(path, "a video"), path.open("rb") as file:
        start, size = file.read(8), path.stat().st_size
    whole = int.from_bytes(start[4:], "little")
    if start.startswith(b"RIFF") and size < whole < 2**32 - 1:  # an AVI that was written to a pipe declares no size
        raise BadFile(path, f"cut short: it has {size:,} of {whole + 8:,} bytes")
    cv2 = opencv()
    video = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    try:
        if (count := int(video.get(cv2.CAP_PROP_FRAME_COUNT))) <= 0:
            raise BadFile(path, "cut short, or not a video that can be decoded")
        check_frames(path, count, most=MAX_FRAMES)
        check_size(path, int(video.get(cv2.CAP_PROP_FRAME_WIDTH)), int(video.get(cv2.CAP_PROP_FRAME_HEIGHT)))
        yield video, count
    finally:
        video.release()


def decode(file: Path, flags: int) -> np.ndarray:
    """A PNG or JPEG file, with one of the `IMREAD_` flags of OpenCV."""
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


def _depth_picture(file: Path) -> np.ndarray:
    frame = decode(file, opencv().IMREAD_UNCHANGED)
    if frame.dtype != np.uint16:
        raise BadFile(file, "depth saved as 8 bits, which loses the distances; use the original 16-bit PNG files")
    lens = FIRST_KINECT if NUCLA_DEPTH.fullmatch(file.name) else Intrinsics()
    if frame.shape != (lens.height, lens.width):
        found = "x".join(map(str, (frame.shape[1], frame.shape[0], *frame.shape[2:])))
        raise BadFile(file, f"has {found} values; this sensor's depth has {lens.width}x{lens.height}")
    return frame if lens == Intrinsics() else _from_first_kinect(file, frame)


def _msr_count(path: Path) -> int:
    with reading(path, "MSRDailyActivity3D's depth"), path.open("rb") as file:
        frames, width, height = _MSR_HEADER.unpack(file.read(_MSR_HEADER.size))
        held = (path.stat().st_size - _MSR_HEADER.size) / (_MSR_ROW.itemsize * FIRST_KINECT.height)
    if (width, height) != (FIRST_KINECT.width, FIRST_KINECT.height):
        raise BadFile(path, f"declares {width}x{height} pixels; MSRDailyActivity3D's depth has 320x240")
    check_frames(path, frames, most=MAX_FRAMES)
    if held < frames:
        raise BadFile(path, f"cut short in frame {int(held) + 1} of {frames}")
    return frames


def _msr_frames(path: Path) -> Iterator[np.ndarray]:
    """Only the pixels that the sensor took for a person's."""
    frames = _msr_count(path)
    with reading(path, "MSRDailyActivity3D's depth"), path.open("rb") as file:
        file.seek(_MSR_HEADER.size)
        for _ in range(frames):
            rows = np.frombuffer(file.read(_MSR_ROW.itemsize * FIRST_KINECT.height), _MSR_ROW, FIRST_KINECT.height)
            yield _from_first_kinect(path, rows["depth"].clip(0, 2**16 - 1).astype(np.uint16) * (rows["body"] > 0))


def _from_first_kinect(path: Path, frame: np.ndarray) -> np.ndarray:
    """The first Kinect sees less, in fewer pixels, so that taking the nearest pixel loses nothing."""
    seen = frame[::4, ::4][frame[::4, ::4] > 0]
    if len(seen) > 100 and not 300 <= np.median(seen) <= 8000:
        raise BadFile(path, f"its depth is not in millimetres: the median is {np.median(seen):.0f}")
    return np.pad(frame, 1)[_first_kinect_pixels()]


@cache
def _first_kinect_pixels() -> tuple[np.ndarray, np.ndarray]:
    """For each pixel of NTU's grid, the row and column in the first Kinect's picture with a border of one pixel."""
    nearest = FIRST_KINECT.project(Intrinsics().rays()).round().astype(int) + 1
    return nearest[..., 1].clip(0, FIRST_KINECT.height + 1), nearest[..., 0].clip(0, FIRST_KINECT.width + 1)
