"""C3D motion capture."""

from dataclasses import replace
from pathlib import Path

from viewshift.data.formats import motion_capture
from viewshift.data.formats.motion_capture import Capture, checked_rate
from viewshift.data.io.c3d_file import read_header, read_points
from viewshift.data.limits import check_frames


def frame_rate(path: Path) -> float:
    """Read the frames a second, without reading the motion if the header has them."""
    header = read_header(path)
    return checked_rate(path, header.fps or read_points(path, header).fps)


def read(path: Path) -> Capture:
    """Read the joints of each whole person."""
    header = read_header(path)
    check_frames(path, max(header.frames, 1))
    points = read_points(path, header)
    shortfall = motion_capture.shortfall(path, len(points.places), header.frames)
    check_frames(path, len(points.places))
    capture = motion_capture.capture_of(path, points.labels, points.places, checked_rate(path, points.fps), points.unit)
    return replace(capture, note="; ".join(filter(None, [capture.note, shortfall])))
