"""Files that hold one clip's joints and little else: arrays, tables, JSON, NTU's text, and motion capture."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from viewshift.clip import Skeleton
from viewshift.data.autodetect import array_axes
from viewshift.data.autodetect.clip_source import if_upright
from viewshift.data.autodetect.conventions import Convention
from viewshift.data.autodetect.detection import auto_detect
from viewshift.data.autodetect.overrides import Override, laid_over
from viewshift.data.autodetect.stored_joints import JointFile, StoredJoints
from viewshift.data.formats import array_files, bvh, c3d, joint_table, ntu_text, pose_json, trc
from viewshift.data.formats.array_files import has_axis_of_coordinates
from viewshift.data.formats.motion_capture import Capture
from viewshift.data.io.arrays import Unrelated
from viewshift.data.io.field_names import TIME, plain
from viewshift.data.io.tables import read_table
from viewshift.data.io.text import first_lines
from viewshift.errors import BadFile
from viewshift.geometry.layouts import NTU25, layout_named

_DIGITS = re.compile(rb"(?<![\w.])\d[\d.]*")
_TEXT_START = 65_536  # bytes, by which text is judged
_LONG_JSON = 2_000_000  # bytes
_MANY_SEPARATORS = re.compile(rb"[,;\t]{30}")  # a frame without a body


def _is_ntu_text(path: Path) -> bool:
    """Whether a file starts as NTU's text does, with a line that counts the frames and one that counts bodies."""
    start = first_lines(path)[:2]
    return path.suffix.lower() == ".skeleton" or (len(start) == 2 and all(line.strip().isdigit() for line in start))


def _read_text(path: Path, override: Override) -> StoredJoints:
    if not _is_ntu_text(path):
        return joint_table.read(path, override)
    skeleton = ntu_text.read_skeleton(path)
    confidence = None if skeleton.inferred is None else (~skeleton.inferred).astype(np.float32)
    return StoredJoints(skeleton.joints, Convention(NTU25.name, "T,P,J,C"), confidence=confidence)


def _as_ntus_text(path: Path) -> Skeleton | None:
    return if_upright(ntu_text.read_skeleton(path)) if _is_ntu_text(path) else None


def _read_capture(read: Callable[[Path], Capture], path: Path, _: Override) -> StoredJoints:
    capture = read(path)
    return StoredJoints(capture.joints, capture.stated, capture.fps, note=capture.note)


# The suffixes of such files, each with what reads it. A video that is opened stands for the last that it has.
READERS: dict[str, Callable[[Path, Override], StoredJoints]] = {
    **dict.fromkeys(("json", "jsonl"), pose_json.read),
    "trc": partial(_read_capture, trc.read),
    **dict.fromkeys(("npy", "npz", "mat", "h5", "hdf5"), array_files.read),
    **dict.fromkeys(("csv", "tsv"), joint_table.read),
    **dict.fromkeys(("txt", "skeleton"), _read_text),
    "bvh": partial(_read_capture, bvh.read),
    "c3d": partial(_read_capture, c3d.read),
}


def _reader_of(path: Path) -> Callable[[Path, Override], StoredJoints]:
    return READERS[path.suffix[1:].lower()]


def look_into(path: Path, override: Override, is_asked_for: bool = False) -> float | None:
    """Check that a file holds joints, sound or not, and give the frame rate that it states.

    Raises:
        Unrelated: If it holds something else, such as scores, features or prose. A table of numbers that the user
            asked for is let through, to be refused with the reason that its joints do not fit.
    """
    if is_always_joints(path):
        return _rate_in_header(path)
    if _reader_of(path) is pose_json.read and not is_asked_for and _is_long_without_decimals(path):
        raise Unrelated(path, "has hardly any numbers at its start; open it by itself if it holds joints")
    stored = _read_unless_prose(path, partial(_reader_of(path), path, override))
    # Too much else is kept in JSON for an array's shape to show that it is joints.
    if not is_asked_for and (_reader_of(path) is pose_json.read or not has_axis_of_coordinates(stored.values.shape)):
        refuse_features(path, stored.values, laid_over(override.convention, stored.stated))
    return stored.fps


def refuse_features(path: Path, values: np.ndarray, stated: Convention) -> None:
    """Raise `Unrelated` for one clip's numbers if they make no body."""
    verdict = auto_detect(values, replace(stated, axes=array_axes.fitted_to(values.shape, stated.axes)))
    if not verdict.interpretations:
        raise Unrelated(path, str(verdict.fault))


def glance_at(path: Path, override: Override) -> float | None:
    """Do as `look_into` does, but quickly where that is possible: judge by the shape of a file's array."""
    if is_always_joints(path) or _reader_of(path) is pose_json.read:
        return look_into(path, override)
    arrays = array_files.arrays_in(path, override.joints_in)
    if arrays is None:
        return None if _starts_as_plain_table(path, override) else look_into(path, override)
    shape = array_files.joints_among(path, arrays).shape
    if not _may_be_joints(shape, override):
        raise Unrelated(path, f"has shape {shape}, which is not that of joints")
    return array_files.stated_rate(path, arrays)


def _starts_as_plain_table(path: Path, override: Override) -> bool:
    """Whether a table's first rows have the shape of joints, and no times. They are too few to measure a rate."""
    with suppress(BadFile):
        table = read_table(path, start_only=True)
        stored = joint_table.joints_of(table, override)
        has_times = any(TIME.fullmatch(plain(name)) for name in table.header)
        return not (has_times or stored.fps or stored.note) and _may_be_joints(stored.values.shape, override)
    return False


def _may_be_joints(shape: tuple[int, ...], override: Override) -> bool:
    joints = len(layout_named(override.convention.layout).joints) if override.convention.layout else None
    return has_axis_of_coordinates(shape) or array_files.may_be_one_clip(shape, joints)


def is_always_joints(path: Path) -> bool:
    """Whether a file's format holds nothing else, and says where they are."""
    suffix = path.suffix.lower()
    if suffix == ".txt":
        return _is_ntu_text(path) and any(len(line.split()) > 3 for line in first_lines(path))
    return suffix in (".skeleton", ".bvh", ".c3d", ".trc")


def _rate_in_header(path: Path) -> float | None:
    read = {".bvh": bvh.frame_rate, ".c3d": c3d.frame_rate, ".trc": trc.frame_rate}.get(path.suffix.lower())
    return read(path) if read else None


def _read_unless_prose(path: Path, read: Callable[[], StoredJoints]) -> StoredJoints:
    suffix = path.suffix.lower()
    if suffix in (".txt", ".csv", ".tsv") and not any(
        len(_DIGITS.findall(line)) > 2 or _MANY_SEPARATORS.search(line) for line in first_lines(path, _TEXT_START)
    ):
        raise Unrelated(path, "is no table of numbers in UTF-8 text")
    try:
        return read()
    except Unrelated:
        raise
    except BadFile as fault:
        # Notes and logs have numbers too, and JSON holds all kinds of things.
        if suffix == ".txt" or (suffix.startswith(".json") and not _has_many_decimals(path)):
            raise Unrelated(path, fault.cause) from None
        raise


def _is_long_without_decimals(path: Path) -> bool:
    """Whether a file is like a data set's annotations, which would take seconds to parse."""
    return not _has_many_decimals(path) and path.stat().st_size > _LONG_JSON


def _has_many_decimals(path: Path) -> bool:
    return len(re.findall(rb"\d\.\d", b"".join(first_lines(path, _TEXT_START)))) > 100


def joint_file(path: Path) -> JointFile:
    read = _reader_of(path)
    as_documented = partial(_as_ntus_text, path) if read is _read_text else None
    return JointFile(path, partial(read, path), as_documented, is_whole_file=True)
