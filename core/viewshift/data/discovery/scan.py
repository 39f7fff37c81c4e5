"""Finding clips, and downloads that were never unpacked, by their files' names: users name folders as they like."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby, islice
from pathlib import Path

from viewshift.clip import Clip, Modality
from viewshift.data.autodetect.clip_groups import Group
from viewshift.data.autodetect.joints_in import Unlocated
from viewshift.data.autodetect.overrides import Overrides
from viewshift.data.discovery import loose_files, plain_videos
from viewshift.data.discovery.duplicates import Rival, without_twins
from viewshift.data.discovery.loose_files import VIDEO_SUFFIXES, Batch, Videos
from viewshift.data.formats import bare, converted, ntu, ntu_files, nucla, pku, utd
from viewshift.data.formats.ntu_files import DEPTH_FRAMES, ENDINGS
from viewshift.data.formats.registry import READERS, clips_by_content, with_telling_names
from viewshift.data.io.arrays import Unrelated
from viewshift.errors import BadFile

# With more files of one suffix than this, a few of them stand for all: looking into each would take too long.
_MOST_LOOKED_INTO = 100
_MOST_BYTES_LOOKED_INTO = 2_000_000  # in a folder that has shown joints already

Entries = dict[str, os.DirEntry[str]]  # by name; they tell a folder from a file without asking the disk again

FILE = re.compile(r".*\.(zip|7z|rar|tar|tgz|tar\.(gz|xz|bz2))", re.IGNORECASE)
_KINDS = ENDINGS | {f"/{start}": modality for start, modality in DEPTH_FRAMES.items()}
_MEMBER = re.compile(f"({ntu.NAME.pattern})({'|'.join(map(re.escape, _KINDS))})", ntu.NAME.flags)


@dataclass
class Found:
    """The clips, archives and faulty files that some scans have found so far."""

    ntu: ntu_files.Finds = field(default_factory=ntu_files.Finds)
    # Own and converted clips, by their file. What they become depends on the other files.
    collections: dict[Path, list[Clip]] = field(default_factory=dict)
    pku_recordings: pku.Recordings = field(default_factory=pku.Recordings)
    clips: dict[tuple[str, str], Clip] = field(default_factory=dict)  # all others, by data set and name
    rivals: list[Rival] = field(default_factory=list)  # of those
    loose: list[tuple[Batch, Group]] = field(default_factory=list)  # files of one clip, under the user's own names
    videos: Videos = field(default_factory=Videos)
    named_videos: list[Batch] = field(default_factory=list)  # that the user named, and that have no skeleton
    walked_videos: list[tuple[Batch, Collection[str]]] = field(default_factory=list)  # each with those that have one
    video_clips: list[tuple[Batch, Group]] = field(default_factory=list)  # of both: those whose joints are estimated
    archives: list[Path] = field(default_factory=list)
    faults: list[BadFile] = field(default_factory=list)
    passed_over: list[BadFile] = field(default_factory=list)  # sound files in a folder that hold no clips
    visited: set[str] = field(default_factory=set)  # the real paths of folders
    # Files whose names do not tell their format, by suffix. They are looked into after the walk.
    unsorted: dict[str, list[Batch]] = field(default_factory=lambda: defaultdict(list))
    asked_for: set[Path] = field(default_factory=set)  # files that the user named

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

    def note(self, path: Path, fault: BadFile) -> None:
        """Keep a file's fault. That it holds no clips is one only if the user asked for it by name."""
        is_passed_over = isinstance(fault, Unrelated) and path not in self.asked_for
        (self.passed_over if is_passed_over else self.faults).append(fault)


def _rivals(used: Clip, unused: Clip) -> list[Rival]:
    rivals = []
    for modality, path in unused.files.items():
        if modality in used.files and used.files[modality].suffix.lower() == path.suffix.lower():
            readers = None
            if modality == "skeleton" and used.read_skeleton and unused.read_skeleton:
                readers = used.read_skeleton, unused.read_skeleton
            rivals.append(Rival(used.name, used.files[modality], path, readers))
    return rivals


def scan(paths: list[Path], overrides: Overrides) -> Found:
    """Find what is at some paths, each a folder or a file."""
    found = Found()
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (pathlib's raises for a name that is too long)
            raise BadFile(path, "no such file or folder")
    # A shell's `*` gives thousands of files of one folder, which is then listed once.
    for folder, run in groupby(paths, lambda path: path.parent if path.is_file() else None):
        if folder is None:
            for top in run:
                _walk(top, top, os.path.realpath(top), found)
        else:
            _add_asked_for(folder, [path.name for path in run], found, overrides)
    for batches in found.unsorted.values():
        _sort_out(_without_repeats(batches), found, overrides)
    _order_collections(paths, found)
    found.collections, found.loose, twins = without_twins(found.collections, found.loose)
    found.faults += twins
    clips, faults = found.pku_recordings.clips()  # last, as their label files are in a folder of their own
    found.clips.update(((clip.dataset.key, clip.name), clip) for clip in clips)
    found.faults += faults
    found.rivals += found.pku_recordings.rivals
    _choose_videos(found, overrides)
    return found


def _choose_videos(found: Found, overrides: Overrides) -> None:
    """Keep the videos that are clips of their own, by the rules in `plain_videos`, and name the others."""
    batches = found.named_videos
    if found.ntu.names or found.collections or found.clips or found.loose:
        for batch, paired in found.walked_videos:
            alone = (name for name in batch.names if name not in paired)
            found.passed_over += [Unrelated(batch.folder / name, plain_videos.AMONG_OTHERS) for name in alone]
    else:
        batches = _without_repeats([*(batch for batch, _ in found.walked_videos), *batches])
    batches, refused = plain_videos.without_data_sets_videos(batches, overrides)
    found.video_clips = list(loose_files.grouped_videos(batches, overrides))
    found.faults += refused


def _order_collections(paths: list[Path], found: Found) -> None:
    """Put files of many clips in the order of the paths, and then of their names. A resumed run relies on it."""
    places = {path: place for place, path in enumerate(paths)}

    def order(real: Path) -> tuple[int, tuple[str, ...]]:
        file = found.collections[real][0].files["skeleton"]
        return min((places[one] for one in (file, *file.parents) if one in places), default=len(paths)), file.parts

    found.collections = {real: found.collections[real] for real in sorted(found.collections, key=order)}


def _walk(top: Path, folder: Path, real: str, found: Found) -> None:
    """Scan a folder and those below it. Links are followed, as data sets are often linked from several disks."""
    try:
        if _add_frames(folder, found):
            return
        if real in found.visited:
            return
        found.visited.add(real)
        listing, entries = _list(folder)
    except OSError as error:
        found.faults.append(BadFile(folder, error.strerror or str(error)))
        return
    one_by_one: list[str] = []
    for suffix, alike in _by_suffix(found.ntu.add_files(folder, listing)).items():
        if suffix in VIDEO_SUFFIXES:
            found.videos.add(folder, alike)
            paired = _skeletons_of_videos(folder, _by_suffix(listing), found)
            found.walked_videos.append((Batch(top, folder, suffix, sorted(alike)), paired))
            _add_ntus_videos(folder, alike, suffix, listing, found)
        if suffix in bare.READERS:
            others = with_telling_names(alike)
            if len(alike) <= _MOST_LOOKED_INTO:
                others.update(name for name in alike if _is_folder(folder, name, entries))
            unnamed = [name for name in alike if name not in others] if others else alike
            if unnamed:
                found.unsorted[suffix].append(Batch(top, folder, suffix, sorted(unnamed)))
            one_by_one += others
        elif suffix not in VIDEO_SUFFIXES or len(alike) <= _MOST_LOOKED_INTO:
            one_by_one += alike
    if len(one_by_one) > _MOST_LOOKED_INTO:
        with suppress(OSError):
            entries = _entries(folder)
    for name in sorted(one_by_one, key=utd.sort_key):
        path = folder / name
        if name == "__MACOSX":
            continue
        if _is_folder(folder, name, entries):
            inner = os.path.realpath(path) if entries.get(name, path).is_symlink() else os.path.join(real, name)  # noqa: PTH118
            _walk(top, path, inner, found)
        elif FILE.fullmatch(name):
            found.archives.append(path)
        elif not converted.LABEL_FILE.fullmatch(name):  # that is read along with its joints
            _add_file(path, found)


def _list(folder: Path) -> tuple[list[str], Entries]:
    """List a folder's names, with the entries of its first few. Names alone come much faster in a large folder."""
    entries = _entries(folder, _MOST_LOOKED_INTO)
    return list(entries) if len(entries) < _MOST_LOOKED_INTO else os.listdir(folder), entries  # noqa: PTH208


def _entries(folder: Path, most: int | None = None) -> Entries:
    with os.scandir(folder) as entries:
        return {entry.name: entry for entry in islice(entries, most)}


def _is_folder(folder: Path, name: str, entries: Entries) -> bool:
    """Whether a name in a folder is that of a folder, or of a link to one, that can be looked at."""
    try:
        return (entries.get(name) or folder / name).is_dir()
    except OSError:
        return False


def _add_ntus_videos(folder: Path, videos: list[str], suffix: str, others: list[str], found: Found) -> None:
    """Add the videos that have just an NTU clip's name, if a skeleton of that clip is among the other files."""
    named, _ = ntu_files.split_by_name(videos, suffix)
    if named:
        skeletons = (name for name in others if name.rpartition(".")[2].lower() in bare.READERS)
        clips = {name.partition(".")[0].upper() for name in skeletons}
        found.ntu.add(folder, "colour", [name for name in named if name.partition(".")[0].upper() in clips])


def _by_suffix(names: list[str]) -> dict[str, list[str]]:
    """Sort the names that are not hidden by their suffix, in lower case and without its dot."""
    joined = f"/{'/'.join(names)}/"
    first = names[0][names[0].rfind(".") :] if names and "." in names[0] else ""
    if first and "/." not in joined and joined.count(f"{first}/") == len(names):  # as in most large folders
        return {first[1:].lower(): names}
    by_suffix = defaultdict(list)
    for name in names:
        stem, _, suffix = name.rpartition(".")
        if name[0] != ".":
            by_suffix[suffix if stem else ""].append(name)
    for suffix in [suffix for suffix in by_suffix if suffix != suffix.lower()]:
        by_suffix[suffix.lower()] += by_suffix.pop(suffix)
    return dict(sorted(by_suffix.items()))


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


def _add_asked_for(folder: Path, names: list[str], found: Found, overrides: Overrides) -> None:
    """Add files that the user named. They are read as those beside them are, and a video stands for any skeleton."""
    beside: dict[str, list[str]] = {}
    with suppress(OSError):  # one may be allowed to read a file, and not to list its folder
        beside = _by_suffix(os.listdir(folder))  # noqa: PTH208
    videos = [name for suffix in VIDEO_SUFFIXES for name in beside.get(suffix, ())]
    found.videos.add(folder, videos)
    named = found.ntu.add_files(folder, names)
    skeletons = _add_named_videos(folder, named, beside, found, overrides)
    named += found.ntu.add_files(folder, [name for name in skeletons if name not in names])
    for suffix in VIDEO_SUFFIXES:
        _add_ntus_videos(folder, beside.get(suffix, []), suffix, [*names, *skeletons], found)
    unsorted = defaultdict(list)
    telling = with_telling_names(named)
    for name in named:
        path = folder / name
        suffix = path.suffix[1:].lower()
        if path in found.asked_for:
            continue
        found.asked_for.add(path)
        if suffix in ("png", "jpg", "jpeg"):  # one frame stands for its clip
            _add_frames(folder.absolute(), found)
        elif FILE.fullmatch(name):
            found.faults.append(never_unpacked(path))
        elif suffix in bare.READERS and name not in telling:
            unsorted[suffix].append(name)
        else:
            _add_file(path, found)
    for suffix, alike in unsorted.items():
        others = beside.get(suffix, [])
        written_alike = sorted({*alike, *others} - with_telling_names(others))
        found.unsorted[suffix].append(Batch(folder, folder, suffix, sorted(alike), written_alike))


def _add_named_videos(
    folder: Path, names: list[str], beside: dict[str, list[str]], found: Found, overrides: Overrides
) -> list[str]:
    """Add the videos among some names whose joints are to be estimated. Name the skeleton file of each other one."""
    skeletons = []
    for suffix, videos in _by_suffix(names).items():
        if suffix in VIDEO_SUFFIXES:
            skeleton_of = _skeletons_of_videos(folder, beside, found)
            paired = {name for name in videos if name in skeleton_of and not overrides.at(folder / name).estimate}
            skeletons += [skeleton_of[name] for name in videos if name in paired]
            if alone := sorted(set(videos) - paired):
                found.named_videos.append(Batch(folder, folder, suffix, alone, beside.get(suffix, alone)))
    return skeletons


def _skeletons_of_videos(folder: Path, files: dict[str, list[str]], found: Found) -> dict[str, str]:
    """Name the skeleton file of each video that has one among a folder's files, which are given by suffix."""
    by_stem = found.videos.in_folder(folder)
    stems = ((name.rpartition(".")[0].lower(), name) for suffix in bare.READERS for name in files.get(suffix, ()))
    return {by_stem[stem]: name for stem, name in stems if stem in by_stem}


def _add_file(path: Path, found: Found) -> None:
    """Add the clips of a file whose name tells its format."""
    try:
        data = converted.data_beside(path) if converted.LABEL_FILE.fullmatch(path.name) else path
        if pku.FILE.fullmatch(data.name):
            found.pku_recordings.add(data)
        elif reader := next((reader for reader in READERS if reader.file_name.fullmatch(data.name)), None):
            found.add(data, reader.list_clips(data))
    except BadFile as fault:
        found.note(path, fault)


def _without_repeats(batches: list[Batch]) -> list[Batch]:
    """Drop the files that were asked for by name if they were also found in their folder."""
    single = [batch for batch in batches if batch.beside]
    walked = {batch.folder.resolve() for batch in batches if not batch.beside} if single else set()
    return [batch for batch in batches if not (batch.beside and batch.folder.resolve() in walked)]


def _sort_out(batches: list[Batch], found: Found, overrides: Overrides) -> None:
    """Look into files of one suffix, and add those that hold clips."""
    is_many = sum(len(batch.names) for batch in batches) > _MOST_LOOKED_INTO
    look = _look_into_sample if is_many else _look_into_each
    batches, rate = look(batches, found, overrides)
    with_ntus_names = []
    others = []
    for batch in batches:
        names, rest = ntu_files.split_by_name(batch.names, batch.suffix)
        if names:
            with_ntus_names.append(replace(batch, names=names))
        if rest:
            others.append(replace(batch, names=rest) if names else batch)
    found.loose += loose_files.grouped(others, rate, overrides)
    for batch, group in loose_files.grouped(with_ntus_names, rate, overrides, has_ghosts=True):
        found.ntu.add(batch.folder, "skeleton", batch.names, partial(loose_files.source_in, group))


def _look_into_sample(batches: list[Batch], found: Found, overrides: Overrides) -> tuple[list[Batch], float | None]:
    """Do as `_look_into_each` does, but take many files to be one clip each if the first sound one of a sample is."""
    sample = loose_files.paths_spread_over(batches)
    unrelated = []
    for path in sample:
        try:
            override = overrides.at(path)
            if clips_by_content(path, override) is not None:
                break
            return batches, bare.glance_at(path, override)
        except Unrelated as fault:
            unrelated.append(fault)
        except BadFile:  # it is reported when its turn comes
            continue
    # A whole data set may be one .npz among thousands of predictions, and their keys are quickly read.
    if len(unrelated) < len(sample) or batches[0].suffix == "npz":
        return _look_into_each(batches, found, overrides)
    cause = f"taken to be like {unrelated[0].path.name}, which {unrelated[0].cause}"
    found.passed_over += [Unrelated(batch.folder / name, cause) for batch in batches for name in batch.names]
    return [], None


def _look_into_each(batches: list[Batch], found: Found, overrides: Overrides) -> tuple[list[Batch], float | None]:
    """Add the files that list their own clips. Give those of one clip, and the frame rate that most of them state."""
    kept = []
    rates: list[float | None] = []
    for batch in batches:
        names: list[str] = []
        for name in batch.names:
            path = batch.folder / name
            override = overrides.at(path)
            try:
                clips = clips_by_content(path, override)
                if clips is not None:
                    found.add(path, clips)
                    continue
                if not (names and _is_large(path)):
                    rates.append(bare.look_into(path, override, path in found.asked_for))
                names.append(name)
            except Unlocated as fault:
                if path in found.asked_for:  # as a clip it can be previewed, and so be given an override in the window
                    names.append(name)
                else:
                    found.note(path, fault)
            except BadFile as fault:
                found.note(path, fault)
        if names:
            kept.append(replace(batch, names=names))
    return kept, max(rates, key=rates.count, default=None)


def _is_large(path: Path) -> bool:
    with suppress(OSError):
        return path.stat().st_size > _MOST_BYTES_LOOKED_INTO
    return False


def never_unpacked(path: Path) -> BadFile:
    return BadFile(path, "an archive that was never unpacked; unpack it and open the folder")


def holds_more(path: Path, unpacked: Mapping[str, Mapping[Modality, Path]]) -> bool:
    """Whether an archive starts with a file of NTU's that was not found. Users often keep what they have unpacked."""
    try:
        with path.open("rb") as file:  # listing a zip of depth frames would take seconds
            member = _MEMBER.search(file.read(4096).decode("latin1"))
    except OSError:
        return False
    return member is not None and _KINDS[member.groups()[-1].lower()] not in unpacked.get(member[1].upper(), {})
