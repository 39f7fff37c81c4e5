"""Finding clips under folders, by the names of their files: users name the folders as they like."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from viewshift.clip import Clip, Modality
from viewshift.data import ntu, nucla, sbu
from viewshift.errors import BadFile

# Formats in which one file is one or more whole clips: the file's name, and what lists its clips.
READERS: list[tuple[re.Pattern[str], Callable[[Path], list[Clip]]]] = [
    (nucla.FILE, nucla.clips),
    (sbu.FILE, sbu.clips),
]

_NTU_ENDINGS: dict[str, Modality] = {
    ".skeleton": "skeleton",
    "_rgb.avi": "colour",
    "_rgb.mp4": "colour",
    "_ir.avi": "infrared",
    "_flow.npz": "flow",
}
_NTU_FOLDERS: dict[str, Modality] = {"_rgb": "colour", "_ir": "infrared"}
_NTU_DEPTHS: dict[str, Modality] = {"mdepth-": "masked depth", "depth-": "full depth"}


@dataclass
class Found:
    ntu_files: dict[str, dict[Modality, Path]] = field(default_factory=lambda: defaultdict(dict))
    clips: list[Clip] = field(default_factory=list)
    faults: list[BadFile] = field(default_factory=list)


def scan(path: Path, found: Found) -> None:
    """Add what is at `path`, a folder or a file, to `found`."""
    if not path.exists():
        raise BadFile(path, "no such file or folder")
    if path.is_file():
        if path.suffix.lower() in (".png", ".jpg", ".jpeg"):  # one frame stands for its clip
            _add_frames(path.absolute().parent, found)
        else:
            _add_file(path, found)
        return
    for file in _walk(path, found, set()):
        _add_file(file, found)


def _walk(folder: Path, found: Found, visited: set[Path]) -> Iterator[Path]:
    """Files below `folder`. Follows links, as data sets are often linked together from several disks."""
    try:
        if _add_frames(folder, found) or (real := folder.resolve()) in visited:
            return
        visited.add(real)
        entries = sorted((entry.name, entry.is_dir()) for entry in os.scandir(folder))
    except OSError as error:
        found.faults.append(BadFile(folder, error.strerror or str(error)))
        return
    for name, is_folder in entries:
        if name.startswith(".") or name == "__MACOSX":
            continue
        if is_folder:
            yield from _walk(folder / name, found, visited)
        else:
            yield folder / name


def _add_frames(folder: Path, found: Found) -> bool:
    """Note `folder` if it holds the frames of an NTU clip."""
    match = ntu.NAME.match(folder.name)
    if match is None:
        return False
    modality = _NTU_FOLDERS.get(folder.name[match.end() :].lower())
    if modality is None:
        with os.scandir(folder) as entries:
            kinds = (kind for e in entries for start, kind in _NTU_DEPTHS.items() if e.name.lower().startswith(start))
            modality = next(kinds, None)
    if modality is not None:
        found.ntu_files[match[0].upper()].setdefault(modality, folder)
    return modality is not None


def _add_file(path: Path, found: Found) -> None:
    if (match := ntu.NAME.match(path.name)) and (modality := _NTU_ENDINGS.get(path.name[match.end() :].lower())):
        found.ntu_files[match[0].upper()].setdefault(modality, path)
        return
    for pattern, read in READERS:
        if pattern.fullmatch(path.name):
            try:
                found.clips += read(path)
            except BadFile as fault:
                found.faults.append(fault)
            return
