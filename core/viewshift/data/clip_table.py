"""Clips as columns. All of NTU is listed, split and filtered in these: making every `Clip` would take seconds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, overload

import numpy as np

from viewshift.clip import MODALITIES, Clip, DataSet, Modality

NONE = np.iinfo(np.int64).min  # stands for None in a column of numbers
_NUMBERS = ("label", "performer", "camera", "setup")
_COLUMNS = ("name", "group", "dataset", "modalities", *_NUMBERS)


def bit(modality: Modality) -> int:
    """Give the bit that stands for a modality in the `modalities` column."""
    return 1 << MODALITIES.index(modality) if modality in MODALITIES else 0


def _number_column(clips: Sequence[Clip], field: str) -> np.ndarray:
    values = (getattr(clip, field) for clip in clips)
    return np.array([NONE if value is None else value for value in values], np.int64)


@dataclass(frozen=True, eq=False, repr=False)
class ClipTable(Sequence[Clip]):
    """A sequence of clips, with a column (N,) for each field that they are chosen by."""

    clip: Callable[[int], Clip]  # of a row
    datasets: tuple[DataSet, ...]
    name: np.ndarray
    group: np.ndarray  # "" for None
    dataset: np.ndarray  # index into datasets
    modalities: np.ndarray  # the sum of their bits
    label: np.ndarray
    performer: np.ndarray
    camera: np.ndarray
    setup: np.ndarray

    @staticmethod
    def of(clips: Iterable[Clip]) -> "ClipTable":
        if isinstance(clips, ClipTable):
            return clips
        made = tuple(clips)
        datasets = {id(clip.dataset): clip.dataset for clip in made}
        places = {key: place for place, key in enumerate(datasets)}
        return ClipTable(
            made.__getitem__,
            tuple(datasets.values()),
            np.array([clip.name for clip in made], str),
            np.array([clip.group or "" for clip in made], str),
            np.array([places[id(clip.dataset)] for clip in made], np.int64),
            np.array([sum(map(bit, clip.modalities)) for clip in made], np.int64),
            *(_number_column(made, field) for field in _NUMBERS),
        )

    def at(self, rows: np.ndarray) -> "ClipTable":
        """Keep those rows, in that order."""
        columns: dict[str, Any] = {name: getattr(self, name).take(rows) for name in _COLUMNS}
        return replace(self, clip=lambda row: self.clip(rows.item(row)), **columns)

    def where(self, mask: np.ndarray) -> "ClipTable":
        return self if mask.all() else self.at(np.flatnonzero(mask))

    def followed_by(self, other: "ClipTable") -> "ClipTable":
        if not self or not other:
            return self or other
        other = replace(other, dataset=other.dataset + len(self.datasets))
        columns: dict[str, Any] = {n: np.concatenate([getattr(self, n), getattr(other, n)]) for n in _COLUMNS}

        def clip(row: int) -> Clip:
            return self.clip(row) if row < len(self) else other.clip(row - len(self))

        return ClipTable(clip, self.datasets + other.datasets, **columns)

    def has(self, modality: Modality) -> np.ndarray:
        return self.modalities & bit(modality) > 0

    def row(self, clip: object) -> int | None:
        named = np.flatnonzero(self.name == clip.name).tolist() if isinstance(clip, Clip) else []
        return next((row for row in named if self.clip(row) is clip), None)

    def __len__(self) -> int:
        return len(self.name)

    @overload
    def __getitem__(self, at: int) -> Clip: ...
    @overload
    def __getitem__(self, at: slice) -> tuple[Clip, ...]: ...
    def __getitem__(self, at: int | slice) -> Clip | tuple[Clip, ...]:
        rows = range(len(self))
        return tuple(map(self.clip, rows[at])) if isinstance(at, slice) else self.clip(rows[at])

    def __iter__(self) -> Iterator[Clip]:
        return map(self.clip, range(len(self)))

    def __contains__(self, clip: object) -> bool:
        return self.row(clip) is not None

    def index(self, clip: Any, start: int = 0, stop: int | None = None) -> int:
        row = self.row(clip)
        if row is None or row not in range(len(self))[start:stop]:
            raise ValueError(f"{clip!r} is not among these clips")
        return row

    def __repr__(self) -> str:
        return f"<{len(self)} clips>"
