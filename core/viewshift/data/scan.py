"""Finding clips under folders, by the names of their files: users name the folders as they like."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from viewshift.clip import Clip, Modality
from viewshift.data import converted, ntu, nucla, own, sbu, sysu
from viewshift.data.arrays import Unrelated, in_npz
from viewshift.data.copies import best_copies
from viewshift.errors import BadFile


def _npz_clips(path: Path) -> list[Clip]:
    """Users rename these files, so their keys say which format they are."""
    arrays = in_npz(path)
    if "model" in arrays and "layout" not in arrays:  # a prediction has a `skeleton` too
        raise Unrelated(path, "holds a model's output, not clips; open the data that it was made from")
    if "skeleton" in arrays:
        return own.clips(path, arrays)
    if "x_train" in arrays or "x_test" in arrays:
        return converted.npz_clips(path, arrays)
    keys = ", ".join(map(repr, arrays))[:100] or "none"
    raise Unrelated(path, f"has neither 'skeleton' (own clips) nor 'x_train' or 'x_test' (NTU); its keys: {keys}")


def _other_npy(path: Path) -> list[Clip]:
    forms = "<part>_data_joint.npy, <part>_data.npy or <clip>.skeleton.npy"
    raise Unrelated(path, f"not named {forms}; save your own clips as a .npz with 'skeleton' and 'layout'")


# Formats in which one file is one or more whole clips: the file's name, and what lists its clips. First match wins.
READERS: list[tuple[re.Pattern[str], Callable[[Path], list[Clip]]]] = [
    (nucla.FILE, nucla.clips),
    (sbu.FILE, sbu.clips),
    (sysu.FILE, sysu.clips),
    (converted.DATA_FILE, converted.npy_clips),
    (converted.DERIVED_FILE, converted.derived),
    (re.compile(r".*\.pkl", re.IGNORECASE), converted.pyskl_clips),
    (re.compile(r".*\.npz", re.IGNORECASE), _npz_clips),
    (re.compile(r".*\.npy", re.IGNORECASE), _other_npy),
]

_NTU_ENDINGS: dict[str, Modality] = {
    ".skeleton": "skeleton",
    ".skeleton.npy": "skeleton",
    "_rgb.avi": "colour",
    "_rgb.mp4": "colour",
    "_ir.avi": "infrared",
    "_flow.npz": "flow",
}
_NTU_FOLDERS: dict[str, Modality] = {"_rgb": "colour", "_ir": "infrared"}
_NTU_DEPTHS: dict[str, Modality] = {"mdepth-": "masked depth", "depth-": "full depth"}


@dataclass
class Found:
    """What some scans found. The clips are those of `ntu_files` and `clips` together."""

    ntu_files: dict[str, dict[Modality, Path]] = field(default_factory=lambda: defaultdict(dict))
    clips: list[Clip] = field(default_factory=list)
    faults: list[BadFile] = field(default_factory=list)
    # Own and converted clips depend on the other files, so each scan works them out anew from these.
    _listed: dict[Path, list[Clip]] = field(default_factory=dict)
    _settled: set[Clip] = field(default_factory=set)
    _lent: dict[str, dict[Modality, Path]] = field(default_factory=dict)  # videos that went to converted clips

    def add(self, path: Path, read: Callable[[Path], list[Clip]]) -> None:
        clips = read(path)
        if clips and clips[0].dataset.key in (own.KEY, ntu.NTU.key):
            self._listed.setdefault(path.resolve(), clips)
        else:
            self.clips += clips

    def settle(self) -> None:
        """Make one data set of the own clips, and one clip of each NTU recording."""
        for name, files in self._lent.items():
            self.ntu_files[name] |= files
        listed = [clip for clips in self._listed.values() for clip in clips]
        copies = best_copies([clip for clip in listed if clip.dataset.key != own.KEY], self.ntu_files)
        self._lent = {clip.name: self.ntu_files.pop(clip.name) for clip in copies if clip.name in self.ntu_files}
        settled = [*copies, *own.unite([clip for clip in listed if clip.dataset.key == own.KEY])]
        self.clips = [clip for clip in self.clips if clip not in self._settled] + settled
        self._settled = set(settled)


def scan(path: Path, found: Found) -> None:
    """Add what is at `path`, a folder or a file, to `found`."""
    if not path.exists():
        raise BadFile(path, "no such file or folder")
    if not path.is_file():
        for file in _walk(path, found, set()):
            _add_file(file, found, asked_for=False)
    elif path.suffix.lower() in (".png", ".jpg", ".jpeg"):  # one frame stands for its clip
        _add_frames(path.absolute().parent, found)
    else:
        _add_file(path, found, asked_for=True)
    found.settle()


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


def _add_file(path: Path, found: Found, asked_for: bool) -> None:
    """A file that the user `asked_for` by name is owed a reason if it holds no clips. One in a folder is not."""
    if (match := ntu.NAME.match(path.name)) and (modality := _NTU_ENDINGS.get(path.name[match.end() :].lower())):
        files = found.ntu_files[match[0].upper()]
        if files.setdefault(modality, path).suffix.lower() == ".npy" and path.suffix.lower() == ".skeleton":
            files[modality] = path  # the text has the body IDs
        return
    try:
        if converted.LABEL_FILE.fullmatch(path.name):
            if not asked_for:  # it is read along with its joints
                return
            path = converted.data_beside(path)
        for pattern, read in READERS:
            if pattern.fullmatch(path.name):
                found.add(path, read)
                return
    except BadFile as fault:
        if asked_for or not isinstance(fault, Unrelated):
            found.faults.append(fault)
