"""NTU as downloaded, a file or folder for each clip and modality. Names are handled in bulk: there are 114,480."""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from viewshift.clip import NONE, Clip, ClipTable, Modality, Skeleton, bit
from viewshift.data.autodetect.clip_source import AutoDetected
from viewshift.data.discovery.duplicates import Rival
from viewshift.data.formats import ntu, ntu_npy

ENDINGS: dict[str, Modality] = {
    ".skeleton": "skeleton",
    ".skeleton.npy": "skeleton",
    "_rgb.avi": "colour",
    "_rgb.mp4": "colour",
    "_ir.avi": "infrared",
    "_flow.npz": "flow",
}
FOLDER_ENDINGS: dict[str, Modality] = {"_rgb": "colour", "_ir": "infrared"}
DEPTH_FRAMES: dict[str, Modality] = {"mdepth-": "masked depth", "depth-": "full depth"}  # how their names start
_LENGTH = 20  # of a clip's name
_ANY_NAME = re.compile(r"/[Ss]\d{3}[Cc]")  # in names that follow a slash each

Source = Callable[[Path], AutoDetected]  # for a skeleton file that is not in one of NTU's own forms


def split_by_name(names: list[str], suffix: str) -> tuple[list[str], list[str]]:
    """Part the names of files with one suffix into those that are an NTU clip's, and the others."""
    if not _ANY_NAME.search("/" + "/".join(names)):
        return [], names
    pattern = re.compile(rf"{ntu.NAME.pattern}(?:\.skeleton)?\.{suffix}", ntu.NAME.flags)
    own = list(filter(pattern.fullmatch, names))
    return own, [] if len(own) == len(names) else sorted(set(names).difference(own))


class Finds:
    """The files and folders that a scan has come upon, in that order."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self.batches: list[tuple[Path, Modality, int]] = []  # where the next so many names are, and what they hold
        self.sources: dict[int, Source] = {}  # by the place of their batch

    def add(self, folder: Path, modality: Modality, names: list[str], source: Source | None = None) -> None:
        if source:
            self.sources[len(self.batches)] = source
        self.names += names
        self.batches.append((folder, modality, len(names)))

    def without_namesakes(self, folders: Container[Path], others: Iterable[str]) -> tuple["Finds", dict[str, Path]]:
        """Drop the finds in some folders whose clip also has a file elsewhere, or is named among the `others`.

        Also give the name of each such clip, with one of the files that were dropped.
        """
        names = iter(self.names)
        batches = [(folder, modality, list(islice(names, count))) for folder, modality, count in self.batches]
        elsewhere = {name[:_LENGTH].upper() for folder, _, some in batches if folder not in folders for name in some}
        elsewhere.update(name.upper() for name in others)
        kept = Finds()
        kept.sources = self.sources
        dropped: dict[str, Path] = {}
        for folder, modality, some in batches:
            namesakes = {name for name in some if folder in folders and name[:_LENGTH].upper() in elsewhere}
            for name in sorted(namesakes):
                dropped.setdefault(name[:_LENGTH].upper(), folder / name)
            kept.add(folder, modality, [name for name in some if name not in namesakes])
        return kept, dropped

    def add_files(self, folder: Path, names: list[str]) -> list[str]:
        """Take the names that are NTU's files, and return the others."""
        if not _ANY_NAME.search("/" + "/".join(names)):
            return names
        by_ending = defaultdict(list)
        others: list[str] = []
        for name in names:
            by_ending[name[_LENGTH:]].append(name)
        for ending, alike in sorted(by_ending.items()):
            modality = ENDINGS.get(ending.lower())
            own = list(filter(ntu.NAME.match, alike)) if modality else []
            if modality and own:
                self.add(folder, modality, own)
            if len(own) < len(alike):
                others += set(alike).difference(own) if own else alike
        return others


class NtuFiles(Mapping[str, dict[Modality, Path]]):
    """The files of each clip's name, in the order of the names."""

    def __init__(self, finds: Finds) -> None:
        self._finds = finds
        counts = np.array([count for _, _, count in finds.batches], int)
        self._batch = np.repeat(np.arange(len(counts)), counts)
        letters = np.array(finds.names, f"U{_LENGTH}").view(np.uint32).reshape(-1, 5, 4).astype(np.uint8)
        letters[:, :, 0] = list(b"SCPRA")
        hundreds, tens, ones = (letters[..., place].astype(np.int16) - ord("0") for place in (1, 2, 3))
        fields = hundreds * 100 + tens * 10 + ones
        keys = fields @ 1000 ** np.arange(4, -1, -1)
        # Sorting whole numbers is several times as fast when ties may fall either way; `files` puts them in order.
        self._order = np.argsort(keys)
        self._starts = np.flatnonzero(np.diff(keys[self._order], prepend=-1, append=-1))
        first = self._order[self._starts[:-1]]
        self._fields = fields.take(first, 0).T.astype(np.int64, order="C")
        self._names = letters.take(first, 0).astype(np.uint32).reshape(-1, _LENGTH).view(f"U{_LENGTH}").ravel()

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names.tolist())

    def __getitem__(self, name: str) -> dict[Modality, Path]:
        row = int(self._names.searchsorted(name))
        if row == len(self) or self._names[row] != name:
            raise KeyError(name)
        return self._files(row)

    def _files(self, row: int) -> dict[Modality, Path]:
        """The first find of each modality, and a skeleton in NTU's own text before others: it has the body IDs."""
        files: dict[Modality, Path] = {}
        for modality, path, _ in self._all_files(row):
            files.setdefault(modality, path)
        return files

    def _all_files(self, row: int) -> Iterator[tuple[Modality, Path, Source | None]]:
        names = self._finds.names
        sources = self._finds.sources
        finds = self._order[self._starts.item(row) : self._starts.item(row + 1)].tolist()
        for find in sorted(
            finds, key=lambda find: (self._batch.item(find) in sources, ntu_npy.is_npy(names[find]), find)
        ):
            folder, modality, _ = self._finds.batches[self._batch.item(find)]
            yield modality, folder / names[find], sources.get(self._batch.item(find))

    def rivals(self) -> list[Rival]:
        """The files that are not used because their clip has an earlier one of the same modality and form."""
        kinds = list(dict.fromkeys(modality for _, modality, _ in self._finds.batches))
        bits = self._joined([1 << kinds.index(modality) for _, modality, _ in self._finds.batches])
        modalities = np.array([number.bit_count() for number in range(256)])[bits]
        rivals = []
        for row in np.flatnonzero(np.diff(self._starts) > modalities).tolist():
            first: dict[Modality, tuple[Path, Source | None]] = {}
            for modality, path, source in self._all_files(row):
                used, used_source = first.setdefault(modality, (path, source))
                if used != path and used.suffix.lower() == path.suffix.lower():
                    readers = _reader(used, used_source), _reader(path, source)
                    rivals.append(Rival(self._names.item(row), used, path, readers if modality == "skeleton" else None))
        return rivals

    def within(self, folders: set[Path]) -> np.ndarray:
        """For each clip, whether it has a file in one of those folders."""
        return self._joined([folder in folders for folder, _, _ in self._finds.batches]) > 0

    def _joined(self, bits: list[int]) -> np.ndarray:
        """For each clip, the bits of the batches that its files are in."""
        return np.bitwise_or.reduceat(np.array(bits, np.uint8)[self._batch][self._order], self._starts[:-1])

    def clips(self) -> ClipTable:
        setup, camera, performer, _, action = self._fields
        label = np.where((action >= 1) & (action <= len(ntu.NTU.classes)), action - 1, NONE)
        modalities = self._joined([bit(modality) for _, modality, _ in self._finds.batches])
        group = np.zeros(len(self), "U1")
        dataset = np.zeros(len(self), np.int64)
        return ClipTable(
            self._clip, (ntu.NTU,), self._names, group, dataset, modalities, label, performer, camera, setup
        )

    def takes(self) -> np.ndarray:
        """For each clip, its `ntu.take_number`."""
        return ntu.take_number(*self._fields)

    def _clip(self, row: int) -> Clip:
        name = self._names.item(row)
        files = self._files(row)
        path = files.get("skeleton")
        make_source = next((source for kind, _, source in self._all_files(row) if kind == "skeleton"), None)
        if path and make_source:
            source = make_source(path)
            return Clip(
                dataset=ntu.NTU, files=files, read_skeleton=source.skeleton, source=source, **ntu.name_fields(name)
            )
        read = partial(ntu.read_in_take, path, self._first_skeleton(name) or path) if path else None
        note = ntu_npy.NOTE if path and ntu_npy.is_npy(path.name) else ""
        return Clip(dataset=ntu.NTU, files=files, read_skeleton=read, note=note, **ntu.name_fields(name))

    def _first_skeleton(self, name: str) -> Path | None:
        """Find the skeleton file of the take's first camera that has one, among those before this clip's."""
        earlier = (self.get(f"{name[:5]}{camera:03d}{name[8:]}", {}) for camera in range(1, int(name[5:8])))
        paths = (files["skeleton"] for files in earlier if "skeleton" in files)
        return next((path for path in paths if path.name[_LENGTH:].lower() in ENDINGS), None)


def _reader(path: Path, source: Source | None) -> Callable[[], Skeleton]:
    return source(path).skeleton if source else partial(ntu.read_skeleton, path)
