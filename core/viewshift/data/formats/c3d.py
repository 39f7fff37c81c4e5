"""C3D motion capture."""

from dataclasses import replace
from pathlib import Path

from viewshift.data.formats import named_points
from viewshift.data.formats.capture import Capture, checked_rate
from viewshift.data.io.c3d_points import read_header, read_points
from viewshift.data.limits import check_frames


def frame_rate(path: Path) -> float:
    """Read the frames a second, without reading the motion if the header has them."""
    return checked_rate(path, read_header(path).fps or read_points(path).fps)


def read(path: Path) -> Capture:
    """Read the joints of each whole person."""
    promised = read_header(path).frames
    check_frames(path, max(promised, 1))
    points = read_points(path)
    shortfall = named_points.shortfall(path, len(points.places), promised)
    check_frames(path, len(points.places))
    capture = named_points.capture_of(path, points.labels, points.places, checked_rate(path, points.fps), points.unit)
    return replace(capture, note="; ".join(filter(None, [capture.note, shortfall])))
