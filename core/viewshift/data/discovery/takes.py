"""Putting clips together as takes. A take and its clips are made when one of them is first asked for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from viewshift.clip import Clip, ClipTable, Take
from viewshift.data.formats import ntu


def take_numbers(clips: Sequence[Clip]) -> np.ndarray:
    """Number the takes, giving each clip that of its own. NTU's follow from names, and so match its plain files."""
    others: dict[tuple[str, int | None, str], int] = {}

    def number(clip: Clip) -> int:
        match = ntu.NAME.fullmatch(clip.name)
        if match and clip.dataset.key == ntu.NTU.key:
            return ntu.take_number(*map(int, match.groups()))
        return others.setdefault((clip.dataset.key, clip.setup, clip.take_name), -1 - len(others))

    return np.array([number(clip) for clip in clips], np.int64)


def opened_with(clips: Sequence[Clip]) -> ClipTable:
    """Give all the clips of their data set that these were opened with, though they be a part of a catalogue.

    Some splits depend on which clips there are, so a part must have its sides from the whole.
    """
    table = ClipTable.of(clips)
    setup = table[0].neighbours
    if not isinstance(setup, _Setup):
        return table
    whole = replace(setup.takes.table, clip=setup.takes.clip)
    own = [table.datasets[place] for place in np.unique(table.dataset)]
    whole = whole.where(np.array([one in own for one in whole.datasets])[whole.dataset])
    return whole if len(whole) > len(table) else table


class Takes:
    """A catalogue's takes in the order of their first clips, each sorted by camera. Threads may share it."""

    def __init__(self, clips: ClipTable, numbers: np.ndarray) -> None:
        self.table = clips
        self._starts = np.arange(len(clips) + 1)  # each take's first row, and the end
        if not (np.diff(numbers) > 0).all():  # else each clip is a take, and they are in order already
            _, first, take = np.unique(numbers, return_index=True, return_inverse=True)
            order = np.lexsort((clips.camera.clip(0), first[take]))
            self.table = clips.at(order)
            self._starts = np.flatnonzero(np.diff(take[order], prepend=-1, append=-1))
        self._made: dict[int, Take] = {}
        self._setups: dict[tuple[str, int | None], _Setup] = {}

    def __len__(self) -> int:
        return max(len(self._starts) - 1, 0)

    def sizes(self) -> np.ndarray:
        """Count, for each row of the table, the clips of its take."""
        counts = np.diff(self._starts)
        return np.repeat(counts, counts)

    def places(self) -> np.ndarray:
        """Give, for each row of the table, the place of its take."""
        return np.repeat(np.arange(len(self)), np.diff(self._starts))

    def clip(self, row: int) -> Clip:
        place = int(self._starts.searchsorted(row, "right")) - 1
        return self.take(place).clips[row - self._starts.item(place)]

    def take(self, place: int) -> Take:
        if place not in self._made:
            clips = self.table[self._starts.item(place) : self._starts.item(place + 1)]
            take = Take(clips[0].take_name, clips)
            key = clips[0].dataset.key, clips[0].setup
            setup = self._setups.setdefault(key, _Setup(self, key[0], self.table.setup.item(self._starts[place])))
            for clip in clips:  # clips and takes refer to each other, so one link is set after the fact
                object.__setattr__(clip, "neighbours", setup)
            setup.made[take.name] = self._made.setdefault(place, take)
        return self._made[place]

    def of_setup(self, dataset: str, setup: int) -> list[Take]:
        firsts = self._starts[:-1]
        alike = np.array([one.key == dataset for one in self.table.datasets])[self.table.dataset[firsts]]
        return [self.take(place) for place in np.flatnonzero(alike & (self.table.setup[firsts] == setup)).tolist()]


class _Setup(Mapping[str, Take]):
    """The takes of one setup by name. Looking up one that has been made makes no others."""

    def __init__(self, takes: Takes, dataset: str, setup: int) -> None:
        self.takes = takes
        self._dataset = dataset
        self._setup = setup
        self.made: dict[str, Take] = {}

    @cached_property
    def _all(self) -> dict[str, Take]:
        return {take.name: take for take in self.takes.of_setup(self._dataset, self._setup)}

    def __getitem__(self, name: str) -> Take:
        return self.made[name] if name in self.made else self._all[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)

    def __reduce__(self) -> tuple[Any, ...]:
        """A clip that is sent to another process takes its setup along, and not the whole catalogue."""
        return dict, (), None, None, iter(self._all.items())
