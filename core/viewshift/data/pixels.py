"""Colour, infrared and depth frames. A clip is decoded once and in order: seeking in the AVIs is slow and inexact."""

import re
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import numpy as np

from viewshift.errors import BadFile, UserError

MAX_FRAMES = 1000  # NTU's longest clip has 300


def opencv() -> ModuleType:
    """Imported late: it needs libGL, which a server that only trains on skeletons may lack."""
    try:
        import cv2
    except ImportError as error:
        raise UserError(f"OpenCV cannot be loaded ({error}); on Debian, install libgl1 and libglib2.0-0") from None
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    return cv2


def frame_files(folder: Path) -> list[Path]:
    """The pictures of a folder, in the order of the last number in their names."""
    numbered = {}
    for path in folder.glob("[!.]*"):
        if match := re.search(r"(\d+)\.(png|jpe?g)$", path.name, re.IGNORECASE):
            numbered[int(match[1])] = path
    if not numbered:
        raise BadFile(folder, "holds no numbered .png or .jpg frames")
    if len(numbered) > MAX_FRAMES:
        raise BadFile(folder, f"has {len(numbered)} frames; pictures are read for clips of up to {MAX_FRAMES}")
    for number in range(min(numbered), min(numbered) + len(numbered)):
        if number not in numbered:
            raise BadFile(folder, f"frame {number} is missing")
    return [numbered[number] for number in sorted(numbered)]


def frame_count(path: Path) -> int:
    """How many frames a video or a folder says it has."""
    if path.is_dir():
        return len(frame_files(path))
    cv2 = opencv()
    video = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    count = int(video.get(cv2.CAP_PROP_FRAME_COUNT)) if video.isOpened() else 0
    video.release()
    if count <= 0:
        raise BadFile(path, "not a video that can be decoded")
    if count > MAX_FRAMES:
        raise BadFile(path, f"has {count} frames; pictures are read for clips of up to {MAX_FRAMES}")
    return count


def colour_frames(path: Path) -> Iterator[np.ndarray]:
    """(H, W, 3) uint8 frames, in OpenCV's order: blue, green, red."""
    cv2 = opencv()
    if path.is_dir():
        yield from (_decode(file, cv2.IMREAD_COLOR) for file in frame_files(path))
        return
    count = frame_count(path)
    video = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    try:
        for number in range(count):
            decoded, frame = video.read()
            if not decoded:
                if number and number == count - 1:  # a header's count is often one too many
                    return
                raise BadFile(path, f"cut short in frame {number + 1} of {count}")
            yield frame
    finally:
        video.release()


def read_depth(folder: Path) -> np.ndarray:
    """(T, H, W) uint16 millimetres, 0 where there is no data."""
    frames = []
    for file in frame_files(folder):
        frames.append(frame := _decode(file, opencv().IMREAD_UNCHANGED))
        if frame.dtype != np.uint16 or frame.shape != (424, 512):
            raise BadFile(file, "not a 16-bit depth image of 512x424 pixels")
    return np.stack(frames)


def _decode(file: Path, flags: int) -> np.ndarray:
    try:
        content = np.fromfile(file, np.uint8)
    except OSError as error:
        raise BadFile(file, error.strerror or str(error)) from None
    image = opencv().imdecode(content, flags) if len(content) else None
    if image is None:
        raise BadFile(file, "not a whole picture")
    return image
