"""NTU RGB+D 60 and 120 as downloaded: the names of the files, and the skeleton text."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from viewshift.clip import MAX_FRAMES, VIEWS, Clip, DataSet, Modality, Skeleton
from viewshift.data import ntu_npy
from viewshift.data.text import read_lines, read_table
from viewshift.data.tracking import Track, found, ordered_like, people_from_tracks
from viewshift.errors import BadFile
from viewshift.geometry.layouts import NTU25
from viewshift_assets import ROOT

NTU = DataSet(
    "ntu",
    "NTU RGB+D",
    tuple((ROOT / "ntu-actions.txt").read_text(encoding="utf-8").splitlines()),
    fps=30,
    solo=frozenset([*range(49), *range(60, 105)]),
)
NAME = re.compile(r"S(\d{3})C(\d{3})P(\d{3})R(\d{3})A(\d{3})", re.IGNORECASE)
JOINTS = 25

# By replication, then camera.
_VIEWS = {1: ("right 45°", "right side", "front"), 2: ("left 45°", "front", "left side")}


def name_fields(name: str) -> dict[str, Any]:
    """The fields of a Clip that its NTU name gives."""
    match = NAME.fullmatch(name)
    if match is None:
        raise ValueError(f"{name!r} is not an NTU clip name")
    setup, camera, performer, replication, action = map(int, match.groups())
    known = replication in _VIEWS and 1 <= camera <= 3
    return {
        "name": name.upper(),
        "take_name": (name[:4] + name[8:]).upper(),
        "label": action - 1 if 1 <= action <= len(NTU.classes) else None,
        "performer": performer,
        "camera": camera,
        "setup": setup,
        "view": VIEWS.index(_VIEWS[replication][camera - 1]) if known else None,
    }


def clips(files: Mapping[str, Mapping[Modality, Path]]) -> list[Clip]:
    """Clips from the files of each clip name."""
    first: dict[str, Path] = {}
    made = []
    for name, own in sorted(files.items()):
        fields, read = name_fields(name), None
        if path := own.get("skeleton"):
            read = partial(_read_in_take, path, first.setdefault(fields["take_name"], path))
        note = ntu_npy.NOTE if path and _is_npy(path) else ""
        made.append(Clip(dataset=NTU, files=own, read_skeleton=read, note=note, **fields))
    return made


def _read_in_take(path: Path, first_camera: Path) -> Skeleton:
    skeleton = read_skeleton(path)
    if skeleton.people == 2 and path != first_camera:
        with suppress(BadFile):  # that file's fault is reported under its own clip
            return ordered_like(skeleton, read_skeleton(first_camera))
    return skeleton


def _is_npy(path: Path) -> bool:
    return path.suffix.lower() == ".npy"


def read_skeleton(path: Path) -> Skeleton:
    """The people of a `.skeleton` or `.skeleton.npy` file."""
    return ntu_npy.read_skeleton(path) if _is_npy(path) else _read_text(path)


def _read_text(path: Path) -> Skeleton:
    lines = read_lines(path)
    if not lines:
        raise BadFile(path, "the file is empty")

    def count(at: int, what: str) -> int:
        number, line = lines[at]
        if not re.fullmatch(r"[0-9]{1,9}", line.strip()):
            raise BadFile(path, f"line {number} should be the {what}, but is {line.strip()[:30]!r}")
        return int(line)

    frames = count(0, "number of frames")
    if frames > MAX_FRAMES:
        raise BadFile(path, f"{frames} frames; a clip may have {MAX_FRAMES} at most")
    at = 1
    rows: list[tuple[int, str]] = []
    seen: dict[str, dict[int, int]] = defaultdict(dict)  # body ID, as text: it is too long for a float
    for frame in range(frames):
        bodies = count(at, f"number of bodies in frame {frame + 1}") if at < len(lines) else 0
        end = at + 1 + bodies * (JOINTS + 2)
        if end > len(lines) or (bodies and end == len(lines) and len(lines[-1][1].split()) < 12):
            raise BadFile(path, f"cut short in frame {frame + 1} of {frames}")
        for start in range(at + 1, end, JOINTS + 2):
            if (joints := count(start + 1, f"number of joints in frame {frame + 1}")) != JOINTS:
                raise BadFile(path, f"frame {frame + 1} has a body of {joints} joints, not {JOINTS}")
            body = lines[start][1].split()[0]
            while frame in seen[body]:  # converters write one ID for everyone
                body += "+"
            seen[body][frame] = len(rows) // JOINTS
            rows += lines[start + 2 : start + 2 + JOINTS]
        at = end
    if at < len(lines):
        raise BadFile(path, f"goes on at line {lines[at][0]}, after the {frames} frames it declares")

    values = read_table(path, rows, 12).reshape(-1, JOINTS, 12).astype(np.float32)
    values[..., 3:7][~np.isfinite(values[..., 3:7])] = np.nan
    real = found(values[..., :3])
    tracks = []
    for where in seen.values():
        if kept := {frame: row for frame, row in where.items() if real[row]}:
            own = values[list(kept.values())]
            tracks.append(Track(np.array(list(kept)), own[..., :7], float((own[..., 11] == 2).mean())))
    return people_from_tracks(tracks, frames, NTU25)


def skeleton_text(skeleton: Skeleton) -> str:
    """The text of a `.skeleton` file. Orientations are not known and are written as zero."""
    assert skeleton.depth_pixels is not None and skeleton.colour_pixels is not None
    values = np.concatenate([skeleton.joints, skeleton.depth_pixels, skeleton.colour_pixels], -1)
    lines = [str(skeleton.frames)]
    for bodies, present in zip(values, skeleton.present, strict=True):
        lines.append(str(present.sum()))
        for person in np.flatnonzero(present):
            lines += [f"{person + 1} 0 0 0 0 0 0 0 0 2", str(JOINTS)]
            lines += [" ".join(f"{value:.7g}" for value in joint) + " 0 0 0 0 2" for joint in bodies[person]]
    return "\n".join(lines) + "\n"
