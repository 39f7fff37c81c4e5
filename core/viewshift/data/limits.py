"""The most that a file may claim. Each limit is above what any of the data sets has."""

from pathlib import Path

from viewshift.clip import MAX_FRAMES
from viewshift.errors import BadFile

MAX_BODIES = 6  # in one frame: as many as a Kinect follows
MAX_BODY_IDS = 100  # in one clip
MAX_CLIPS = 1_000_000  # in one file
MAX_BARE_CLIPS = 100_000  # in an array without names or labels; listing these takes seconds
MAX_VALUES = 100_000_000  # in the array of one clip
MAX_SIDE = 4096  # pixels


def check_clips(path: Path, clips: int, most: int = MAX_CLIPS) -> None:
    if clips > most:
        raise BadFile(path, f"has {clips:,} clips; such a file has at most {most:,}")


def check_values(path: Path, values: int) -> None:
    if values > MAX_VALUES:
        raise BadFile(path, f"has an array of {values:,} values; a clip has at most {MAX_VALUES:,}")


def check_frames(path: Path, frames: int, least: int = 1, most: int = MAX_FRAMES) -> None:
    if not least <= frames <= most:
        raise BadFile(path, f"has {frames:,} frames; a clip has at least 1 and at most {most:,}")


def check_bodies(path: Path, frame: int, bodies: int) -> None:
    if bodies > MAX_BODIES:
        raise BadFile(path, f"frame {frame + 1} has {bodies:,} bodies; a frame has at most {MAX_BODIES}")


def check_size(path: Path, width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE:
        raise BadFile(path, f"has {width}x{height} pixels; a picture has at most {MAX_SIDE} on a side")
