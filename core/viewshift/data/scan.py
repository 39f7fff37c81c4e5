"""Finding clips under folders, by the names of their files: users name the folders as they like."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from viewshift.clip import Clip
from viewshift.data import archives
from viewshift.data.differing_copies import Rival
from viewshift.data.formats import converted, ntu, ntu_files, nucla, pku, utd
from viewshift.data.formats.registry import READERS
from viewshift.data.io.arrays import Unrelated
from viewshift.errors import BadFile


@dataclass
class Found:
    """The clips, archives and faulty files that some scans have found so far."""

    ntu: ntu_files.Finds = field(default_factory=ntu_files.Finds)
    # Own and converted clips, by their file. What they become depends on the other files.
    collections: dict[Path, list[Clip]] = field(default_factory=dict)
    pku_recordings: pku.Recordings = field(default_factory=pku.Recordings)
    clips: dict[tuple[str, str], Clip] = field(default_factory=dict)  # all others, by data set and name
    rivals: list[Rival] = field(default_factory=list)  # of those
    archives: list[Path] = field(default_factory=list)
    faults: list[BadFile] = field(default_factory=list)
    passed_over: list[BadFile] = field(default_factory=list)  # sound files in a folder that hold no clips

    def add(self, path: Path, clips: list[Clip]) -> None:
        if clips and (clips[0].dataset.is_users_own or clips[0].dataset.has_converted_forms):
            self.collections.setdefault(path.resolve(), clips)
            return
        for clip in clips:
            earlier = self.clips.get((clip.dataset.key, clip.name))
            if earlier:
                # A skeleton that came with the depth is in step with it, which a separate copy need not be.
                first, second = (clip, earlier) if len(clip.files) > len(earlier.files) else (earlier, clip)
                self.rivals += _rivals(first, second)
                read = first.read_skeleton or second.read_skeleton
                clip = replace(first, files={**second.files, **first.files}, read_skeleton=read)
            self.clips[clip.dataset.key, clip.name] = clip

    def cut_recordings(self) -> None:
        """Add PKU-MMD's clips. Call it after the last scan: their label files are in a folder of their own."""
        clips, faults = self.pku_recordings.clips()
        self.clips.update(((clip.dataset.key, clip.name), clip) for clip in clips)
        self.faults += faults
        self.rivals += self.pku_recordings.rivals


def _rivals(used: Clip, unused: Clip) -> list[Rival]:
    rivals = []
    for modality, path in unused.files.items():
        if modality in used.files and used.files[modality].suffix.lower() == path.suffix.lower():
            readers = None
            if modality == "skeleton" and used.read_skeleton and unused.read_skeleton:
                readers = used.read_skeleton, unused.read_skeleton
            rivals.append(Rival(used.name, used.files[modality], path, readers))
    return rivals


def scan(path: Path, found: Found) -> None:
    """Add what is at `path`, a folder or a file, to `found`."""
    if not os.path.exists(path):  # noqa: PTH110 (pathlib's raises for a name that is too long)
        raise BadFile(path, "no such file or folder")
    if not path.is_file():
        _walk(path, found, set())
    elif path.suffix.lower() in (".png", ".jpg", ".jpeg"):  # one frame stands for its clip
        _add_frames(path.absolute().parent, found)
    elif archives.FILE.fullmatch(path.name):
        found.faults.append(archives.never_unpacked(path))
    elif found.ntu.add_files(path.parent, [path.name]):
        _add_file(path, found, asked_for=True)


def _walk(top: Path, found: Found, visited: set[Path]) -> None:
    """Scan a folder and those below it. Links are followed, as data sets are often linked from several disks."""
    try:
        if _add_frames(top, found):
            return
        real = top.resolve()
        if real in visited:
            return
        visited.add(real)
        names = found.ntu.add_files(top, os.listdir(top))  # noqa: PTH208 (a Path for each would take too long)
    except OSError as error:
        found.faults.append(BadFile(top, error.strerror or str(error)))
        return
    for name in sorted(names, key=utd.sort_key):
        if name.startswith(".") or name == "__MACOSX":
            continue
        path = top / name
        if os.path.isdir(path):  # noqa: PTH112 (pathlib's raises where it may not look)
            _walk(path, found, visited)
        elif archives.FILE.fullmatch(name):
            found.archives.append(path)
        else:
            _add_file(path, found, asked_for=False)


def _add_frames(folder: Path, found: Found) -> bool:
    """Note `folder` if it holds the frames of one clip."""
    if nucla.FOLDER.fullmatch(folder.name):
        try:
            clips = nucla.folder_clips(folder)
            found.add(folder, clips)
        except BadFile as fault:
            found.faults.append(fault)
            return True
        return bool(clips)
    match = ntu.NAME.match(folder.name)
    if match is None:
        return False
    modality = ntu_files.FOLDER_ENDINGS.get(folder.name[match.end() :].lower())
    if modality is None:
        with os.scandir(folder) as entries:
            starts = ntu_files.DEPTH_FRAMES.items()
            modality = next((kind for e in entries for start, kind in starts if e.name.lower().startswith(start)), None)
    if modality is not None:
        found.ntu.add(folder.parent, modality, [folder.name])
    return modality is not None


def _add_file(path: Path, found: Found, asked_for: bool) -> None:
    """Add a file's clips. If it holds none, that is a fault only when the user `asked_for` it by name."""
    try:
        if converted.LABEL_FILE.fullmatch(path.name):
            if not asked_for:  # it is read along with its joints
                return
            path = converted.data_beside(path)
        if pku.FILE.fullmatch(path.name):
            found.pku_recordings.add(path)
            return
        for reader in READERS:
            if reader.file_name.fullmatch(path.name):
                found.add(path, reader.list_clips(path))
                return
    except BadFile as fault:
        (found.passed_over if isinstance(fault, Unrelated) and not asked_for else found.faults).append(fault)
