"""Several files for one clip: copies, converted forms, and one take saved as both take.npy and take.csv.

One is used, so that the clip counts once. The others are reported unless they hold the same.

For a named NTU clip, the text file comes first, then `.skeleton.npy`, then a copy that is not turned. For a user's
take, a file with labels comes first, then a format whose files hold 3D joints, then the commoner format, with JSON and
TRC last. Skeletons are compared by their joints and pictures by their size; beyond 3,000 copies, all go by size.
"""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from viewshift.clip import Clip, Modality, Skeleton
from viewshift.data.autodetect.clip_groups import Group
from viewshift.data.discovery.clip_names import PART, Names
from viewshift.data.discovery.loose_files import Batch
from viewshift.data.formats.converted import DATA_FILE
from viewshift.data.io.text import read_bytes
from viewshift.errors import BadFile, UserError

# With more rivals than this, a whole data set is there twice, and reading it all would make opening take minutes.
_MOST_READ = 3000

Reader = Callable[[], Skeleton]

Loose = list[tuple[Batch, Group]]  # files of one clip each
Listed = dict[Path, list[Clip]]  # the clips of files that list their own

# Formats that can state more, such as a frame rate and the joints' names, come first.
_SUFFIXES = ("c3d", "bvh", "skeleton", "npz", "mat", "h5", "hdf5", "csv", "tsv", "txt", "npy")
# These displace none of those, so that a run of 0.3.0 on a folder with both goes on with the files that it had.
_LATER_SUFFIXES = ("trc", "json", "jsonl")


@dataclass(frozen=True)
class Rival:
    """A file or folder that gives a clip what the `used` one gives it, in the same form."""

    clip: str
    used: Path
    unused: Path
    readers: tuple[Reader, Reader] | None = None  # of the two, if they hold skeletons
    is_shared: bool = False  # the files hold other clips too


def differing(rivals: Sequence[Rival]) -> list[tuple[str, BadFile]]:
    """The clip's name and the fault, for each rival that does not hold what the used file does."""
    may_read = len(rivals) <= _MOST_READ
    return [
        (rival.clip, BadFile(rival.unused, f"left out: its {rival.clip} differs from that of {rival.used}"))
        for rival in rivals
        if not _holds_the_same(rival, may_read)
    ]


def _holds_the_same(rival: Rival, may_read: bool) -> bool:
    try:
        if rival.readers is None or not may_read:
            return rival.is_shared or _sizes(rival.used) == _sizes(rival.unused)
        is_one_file = not rival.is_shared and rival.used.is_file()
        if is_one_file and read_bytes(rival.used) == read_bytes(rival.unused):
            return True
        used, unused = (read() for read in rival.readers)  # line ends, for one, make no difference
        return np.array_equal(used.joints, unused.joints)
    except (OSError, UserError):
        return False


def _sizes(path: Path) -> list[int]:
    if not path.is_dir():
        return [path.stat().st_size]
    with os.scandir(path) as files:
        return sorted(file.stat().st_size for file in files if not file.name.startswith("."))


def best_copies(converted: Sequence[Clip], loose: Mapping[str, Mapping[Modality, Path]]) -> list[Clip]:
    """The converted clips that no skeleton file in `loose` replaces, each with the videos of its name."""
    named = [clip for clip in converted if clip.setup is not None]
    beside = {clip.name: loose.get(clip.name, {}) for clip in named}
    replaced = {name for name, files in beside.items() if "skeleton" in files}
    # What is left of a split after mixing it with another, or after taking clips out, is not that split.
    keep_sides = not replaced and _one_split(named)
    best: dict[str, Clip] = {}
    for clip in sorted(named, key=lambda clip: (clip.name, clip.aligned, clip.group is None)):
        if clip.name not in replaced and clip.name not in best:
            files = {**beside[clip.name], **clip.files}
            group = clip.group if keep_sides else None
            is_same = len(files) == 1 and group == clip.group
            best[clip.name] = clip if is_same else replace(clip, files=files, group=group)
    made = list(best.values())
    names = Names()
    for clip in converted:
        if clip.setup is None:
            name = names.fresh(clip.name)
            made.append(replace(clip, name=name, take_name=name))
    return made


def converted_rivals(converted: Sequence[Clip], used: Sequence[Clip]) -> list[Rival]:
    """The converted clips that made way for one of the same name and form."""
    by_name = {clip.name: clip for clip in used}
    rivals = []
    for clip in converted:
        best = by_name.get(clip.name)
        if clip.setup is None or best is None or best.note != clip.note:
            continue
        if best.read_skeleton and clip.read_skeleton and best.read_skeleton is not clip.read_skeleton:
            readers = best.read_skeleton, clip.read_skeleton
            rivals.append(Rival(clip.name, best.files["skeleton"], clip.files["skeleton"], readers, is_shared=True))
    return rivals


def _one_split(clips: Sequence[Clip]) -> bool:
    """Whether each side comes from one place, and no clip is on both."""
    files: dict[str | None, set[Path]] = defaultdict(set)
    names: dict[str | None, set[str]] = defaultdict(set)
    for clip in clips:
        files[clip.group].add(clip.files["skeleton"])
        names[clip.group].add(clip.name)
    one_each = all(len({origin(path) for path in files[side]}) <= 1 for side in ("train", "test"))
    return one_each and not names["train"] & names["test"]


def origin(path: Path) -> tuple[Path, str]:
    """What the files of one converted split have in common: their folder, and their name less the part."""
    match = DATA_FILE.fullmatch(path.name)
    name = path.name if path.suffix.lower() == ".npz" else PART.sub("", match[1] if match else path.stem)
    return path.absolute().parent, name


def without_twins(listed: Listed, loose: Loose) -> tuple[Listed, Loose, list[BadFile]]:
    """Keep one of the user's files that have the same folder, name and number of clips. Also name the others."""
    own = {real: clips for real, clips in listed.items() if clips[0].dataset.is_users_own}
    suffixes = {batch.suffix for batch, _ in loose} | {_file_of(clips).suffix[1:].lower() for clips in own.values()}
    if len(suffixes) < 2 and not (own and loose):
        return listed, loose, []
    used: dict[tuple[Path, int], dict[str, str]] = defaultdict(dict)  # names by stem, for a folder and a clip count
    faults = []

    def is_first(folder: Path, names: list[str], clips: int) -> list[bool]:
        earlier = used[folder, clips]
        firsts = [earlier.setdefault(name.rpartition(".")[0], name) for name in names]
        for name, first in zip(names, firsts, strict=True):
            if name != first:
                faults.append(BadFile(folder / name, f"left out: it is taken to be {first} in another format"))
        return [name == first for name, first in zip(names, firsts, strict=True)]

    twins = set()
    for real, clips in sorted(own.items(), key=lambda item: item[1][0].label is None):
        if not is_first(_file_of(clips).parent, [_file_of(clips).name], len(clips))[0]:
            twins.add(real)
    names_of = {}
    for batch in _best_first(loose):
        names_of[batch] = list(compress(batch.names, is_first(batch.folder, batch.names, 1)))
    kept = [(replace(batch, names=names_of[batch]), group) for batch, group in loose if names_of[batch]]
    return {real: clips for real, clips in listed.items() if real not in twins}, kept, faults


def _file_of(clips: list[Clip]) -> Path:
    return clips[0].files["skeleton"]


def _best_first(loose: Loose) -> list[Batch]:
    """Order batches by whether their files hold 3D joints, then by how common their format is, then by the format."""
    files: Counter[str] = Counter()
    stems: Counter[tuple[Path, str]] = Counter()
    for batch, _ in loose:
        files[batch.suffix] += len(batch.names)
        stems.update((batch.folder, name.rpartition(".")[0]) for name in batch.names)
    if max(stems.values(), default=1) == 1:  # the order makes no difference, so no file need be read
        return [batch for batch, _ in loose]

    def rank(member: tuple[Batch, Group]) -> tuple[bool, bool, int, int]:
        batch, group = member
        place = (*_SUFFIXES, *_LATER_SUFFIXES).index(batch.suffix)
        return not group.votes, batch.suffix in _LATER_SUFFIXES, -files[batch.suffix], place

    return [batch for batch, _ in sorted(loose, key=rank)]
