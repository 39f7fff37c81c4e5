"""Files of one clip each, under names of the user's own. Names are handled in bulk, and only a few files are read."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, groupby
from operator import attrgetter, itemgetter
from pathlib import Path

import numpy as np

from viewshift.clip import NONE, Clip, ClipTable, Modality, SkeletonSource, bit
from viewshift.data.autodetect.clip_groups import Group, Members, spread_over_places
from viewshift.data.autodetect.clip_source import USUAL_FPS, AutoDetected
from viewshift.data.autodetect.overrides import Override, Overrides
from viewshift.data.autodetect.stored_joints import JointFile
from viewshift.data.discovery import clip_names
from viewshift.data.discovery.clip_names import Folders, Names, safe_name
from viewshift.data.formats import bare, own, video

VIDEO_SUFFIXES = ("mp4", "avi", "mov", "mkv", "webm", "m4v")
_VIDEO_ENDING = re.compile(r"[_.-](rgb|colou?r|video)$")
# In names that stand between slashes, whatever `safe_name` might change.
_UNSAFE_START = re.compile(r"/(?:[._/-]|(?i:con|prn|aux|nul|com\d|lpt\d)[./])")
_SAFE_BYTES = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-/"
_LONGEST_NAME = 120


@dataclass(frozen=True, eq=False)
class Batch:
    """The files of one folder that have one suffix."""

    top: Path  # the folder that the user opened, or that of the file
    folder: Path
    suffix: str  # in lower case, without its dot
    names: list[str]  # sorted
    beside: list[str] = field(default_factory=list)  # such files that were not opened, but are written alike


def paths_spread_over(batches: Sequence[Batch]) -> list[Path]:
    """Choose a few of the batches' files at even steps."""
    return [folder / name for folder, name in spread_over_places([(batch.folder, batch.names) for batch in batches])]


class Videos:
    """The videos that a scan has found, which belong to the skeleton files of the same name beside them."""

    def __init__(self) -> None:
        self._by_folder: dict[Path, dict[str, str]] = {}

    def add(self, folder: Path, names: Sequence[str]) -> None:
        by_stem = self._by_folder.setdefault(folder, {})
        for name in sorted(names, key=len):
            stem = name.rpartition(".")[0].lower()
            by_stem.setdefault(stem, name)
            by_stem.setdefault(_VIDEO_ENDING.sub("", stem), name)

    def in_folder(self, folder: Path) -> dict[str, str]:
        """Give a folder's videos by the name of their skeleton, in lower case and without a suffix."""
        return self._by_folder.get(folder, {}) if self._by_folder else {}  # hashing thousands of paths takes long

    def beside(self, path: Path) -> Path | None:
        name = self.in_folder(path.parent).get(path.stem.lower())
        return path.parent / name if name else None


def grouped(
    batches: Sequence[Batch], rate: float | None, overrides: Overrides, has_ghosts: bool = False
) -> Iterator[tuple[Batch, Group]]:
    """Give each of some batches with one suffix the group that reads it: those under one override share theirs."""
    for override, alike in by_override(batches, overrides).items():
        members = Members([(batch.folder, batch.beside or batch.names) for batch in alike], _file_in)
        fps = USUAL_FPS if has_ghosts else override.fps or rate or USUAL_FPS
        group = Group(alike[0].top, members.sample(members.places), override, fps, has_ghosts, members)
        yield from ((batch, group) for batch in alike)


def grouped_videos(batches: Sequence[Batch], overrides: Overrides) -> Iterator[tuple[Batch, Group]]:
    """Do as `grouped` does for videos. Their groups have no sample, as nothing about them is auto-detected."""
    for override, alike in by_override(batches, overrides).items():
        yield from ((batch, Group(batch.top, (), override, video.FPS)) for batch in alike)


def by_override(batches: Sequence[Batch], overrides: Overrides) -> dict[Override, list[Batch]]:
    """Sort the batches' files by the override that reaches them."""
    sorted_out: dict[Override, list[Batch]] = defaultdict(list)
    for batch in batches:
        overridden = overrides.files_in(batch.folder)
        others = batch.names
        if overridden:
            others = [name for name in batch.names if name not in overridden]
            for name in sorted(overridden.intersection(batch.names)):
                sorted_out[overrides.at(batch.folder / name)].append(replace(batch, names=[name]))
        if others:
            sorted_out[overrides.at(batch.folder)].append(replace(batch, names=others) if overridden else batch)
    return sorted_out


def _file_in(folder: Path, name: str) -> JointFile:
    return bare.joint_file(folder / name)


def source_in(group: Group, path: Path, top_name: str = "") -> AutoDetected:
    return AutoDetected(bare.joint_file(path), group, top_name)


def clip_table(listed: Sequence[tuple[Batch, Group]], videos: Videos, taken: Collection[str]) -> ClipTable:
    """Make the clips of some files, with names that are not `taken` in lower case. Each is made on first use.

    The files are all skeletons, or all videos.
    """
    are_videos = listed[0][0].suffix in VIDEO_SUFFIXES
    counts = [len(batch.names) for batch, _ in listed]
    stems = [list(map(itemgetter(slice(-1 - len(batch.suffix))), batch.names)) for batch, _ in listed]
    folders = _folders([batch for batch, _ in listed])
    by_folder = _classes_by_folder(listed, folders)
    classes, labels = _labels(listed, stems, by_folder)
    rates = sorted({group.fps for _, group in listed})
    datasets = tuple(replace(own.dataset_at(fps, rates, classes), labels_are_guessed=bool(classes)) for fps in rates)
    if are_videos:
        datasets = tuple(map(video.estimated_dataset, datasets))
    names = _clip_names(stems, folders, taken)
    sides = list(map(clip_names.side, folders))
    performers = list(map(clip_names.performer, folders, by_folder))
    modalities = np.full(len(names), bit("skeleton"))
    starts = np.cumsum([0, *counts])
    for (batch, _), start, own_stems in zip(listed, starts, stems, strict=False):
        if filmed := videos.in_folder(batch.folder):
            modalities[start : start + len(own_stems)] += [bit("colour") * (s.lower() in filmed) for s in own_stems]

    tops_of_one_clip = _tops_of_one_clip([batch for batch, _ in listed])

    def clip(row: int) -> Clip:
        at = int(starts.searchsorted(row, "right")) - 1
        batch, group = listed[at]
        path = batch.folder / batch.names[row - starts[at]]
        # The opened folder's name is no part of a clip's, unless it stands for the class or for this one clip.
        top_counts = folders[at][0] == by_folder[at] or batch.top in tops_of_one_clip
        take_folder = clip_names.of_take(folders[at] if top_counts else folders[at][1:])
        top_name = "" if take_folder else clip_names.of_take(folders[at])
        files: dict[Modality, Path] = {"skeleton": path}
        source: SkeletonSource
        if are_videos:
            files["colour"] = path
            source = video.VideoSource(path, bool(group.override.mirrored), group.override.span, top_name)
        else:
            if beside := videos.beside(path):
                files["colour"] = beside
            source = source_in(group, path, top_name)
        return Clip(
            names[row],
            datasets[rates.index(group.fps)],
            names[row],
            None if labels[row] == NONE else int(labels[row]),
            files,
            source.skeleton,
            performer=performers[at],
            group=sides[at] or None,
            note=video.NOTE if are_videos else "",
            split_key=f"{take_folder}/{path.stem}",
            source=source,
        )

    side_column = np.repeat(np.array(sides, str), counts)
    dataset_column = np.repeat([rates.index(group.fps) for _, group in listed], counts)
    unknown = np.full(len(names), NONE)
    performer_column = np.repeat([NONE if number is None else number for number in performers], counts)
    columns = (side_column, dataset_column, modalities, labels, performer_column, unknown, unknown)
    return ClipTable(clip, datasets, np.array(names, f"U{max(map(len, names))}"), *columns)


def _tops_of_one_clip(batches: Sequence[Batch]) -> set[Path]:
    """Find the opened folders that hold one clip, if there are several: `*/X3D.npy` opens a folder for each clip."""
    clips: Counter[Path] = Counter()
    for top, some in groupby(batches, attrgetter("top")):
        clips[top] += sum(len(batch.beside or batch.names) for batch in some)
    single = {top for top, count in clips.items() if count == 1}
    return single if len(single) > 1 else set()


def _folders(batches: Sequence[Batch]) -> list[Folders]:
    """Name the folders from the one that was opened down to each batch's own."""
    tops = {batch.top for batch in batches}
    names = {top: os.path.basename(os.path.abspath(top)) for top in tops}  # noqa: PTH100, PTH119 (it resolves "..")
    return [(names[batch.top], *batch.folder.parts[len(batch.top.parts) :]) for batch in batches]


def _classes_by_folder(listed: Sequence[tuple[Batch, Group]], folders: Sequence[Folders]) -> list[str]:
    """Name the class that its folders give to each batch, or "" if they give none."""
    classes = clip_names.likely_classes(folders, [len(batch.names) for batch, _ in listed])
    nearest = clip_names.nearest_classes(folders) if any(group.override.labels for _, group in listed) else []
    for place, (_, group) in enumerate(listed):
        if group.override.labels == "folder":
            classes[place] = nearest[place]
        elif group.override.labels:
            classes[place] = ""
    return classes


def _labels(
    listed: Sequence[tuple[Batch, Group]], stems: Sequence[list[str]], by_folder: Sequence[str]
) -> tuple[tuple[str, ...], np.ndarray]:
    """Give the classes, and each clip's index into them or NONE. Names that differ only in case are one class."""
    texts = []  # each is the class of so many clips in a row
    counts = []
    for (_, group), own_stems, folder in zip(listed, stems, by_folder, strict=True):
        if group.override.labels == "name":
            texts += [re.sub(r"[\W_]*\d.*", "", stem, flags=re.DOTALL) for stem in own_stems]
            counts += [1] * len(own_stems)
        else:
            texts.append(folder)
            counts.append(len(own_stems))
    spellings = {text.casefold(): text for text in sorted(set(texts) - {""})}
    classes = tuple(sorted(spellings.values()))
    index = {name.casefold(): number for number, name in enumerate(classes)}
    return classes, np.repeat([index.get(text.casefold(), NONE) for text in texts], counts)


def _clip_names(stems: Sequence[list[str]], folders: Sequence[Folders], taken: Collection[str]) -> list[str]:
    """Name each clip after its file, and where several files have one name, after its folder or folders too."""
    names = list(chain.from_iterable(stems))
    if not _are_safe(names):
        stems = [some if _are_safe(some) else list(map(safe_name, some)) for some in stems]
        names = list(chain.from_iterable(stems))
    if _are_distinct(names, taken):
        return names
    repeats = Counter(map(str.lower, names))
    for depth in (1, 3):
        names = []
        for some, above in zip(stems, folders, strict=True):
            start = safe_name("_".join((above[1:] or above)[-depth:]))[: 40 * depth]
            names += [f"{start}_{name}" if repeats[name.lower()] > 1 else name for name in some]
        if _are_distinct(names, taken):
            return names
    return list(map(Names(taken).fresh, names))


def _are_distinct(names: list[str], taken: Collection[str]) -> bool:
    lower = set("/".join(names).lower().split("/"))
    return len(lower) == len(names) and lower.isdisjoint(taken)


def _are_safe(stems: list[str]) -> bool:
    """Whether `safe_name` would leave all these names as they are. Asking it of each would take too long."""
    joined = f"/{'/'.join(stems)}/"
    if not joined.isascii() or joined.encode().translate(None, _SAFE_BYTES) or _UNSAFE_START.search(joined):
        return False
    return max(map(len, stems)) <= _LONGEST_NAME and not any(ending in joined for ending in ("./", "_/", "-/"))
