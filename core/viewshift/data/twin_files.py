"""One take that a user saved in several formats, as take.npy and take.csv. It must count once."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import compress
from pathlib import Path

from viewshift.clip import Clip
from viewshift.data.group_reading import Group
from viewshift.data.loose_files import Batch
from viewshift.errors import BadFile

Loose = list[tuple[Batch, Group]]  # files of one clip each
Listed = dict[Path, list[Clip]]  # the clips of files that list their own

# Formats that can state more, such as a frame rate and the joints' names, come first.
_SUFFIXES = ("c3d", "bvh", "skeleton", "npz", "mat", "h5", "hdf5", "csv", "tsv", "txt", "npy")
# These displace none of those, so that a run of 0.3.0 on a folder with both goes on with the files that it had.
_LATER_SUFFIXES = ("trc", "json", "jsonl")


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
