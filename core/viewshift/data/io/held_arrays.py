"""Arrays that are in memory already, such as those of a dict that `numpy.save` pickled."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from viewshift.data.io.arrays import StoredArray, Unrelated
from viewshift.data.io.pickles import read_pickle
from viewshift.data.io.text import MAX_BYTES
from viewshift.errors import BadFile

_DEEPEST = 4  # dicts inside each other
_MOST_KEYS = 10_000


@dataclass(frozen=True, eq=False)
class HeldArray:
    """An array with the file that it came from."""

    path: Path
    array: np.ndarray

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape

    @property
    def dtype(self) -> np.dtype:
        return self.array.dtype

    def values(self) -> np.ndarray:
        return self.array

    def row(self, index: int) -> np.ndarray:
        return self.array[index]


def in_pickled_dict(stored: StoredArray) -> dict[str, HeldArray]:
    """Read the arrays and numbers of a dict in a `.npy` file. Those of a dict inside it have keys such as "a/b"."""
    path = stored.path
    if stored.stamp[0] > MAX_BYTES:
        raise Unrelated(path, f"holds Python objects, and is larger than {MAX_BYTES // 10**6} MB; save plain arrays")
    try:
        content = read_pickle(path, stored.offset or 0)
    except BadFile as fault:  # such files also hold models and settings
        raise Unrelated(path, fault.cause) from None
    if not isinstance(content, np.ndarray) or content.shape or not isinstance(content.item(), dict):
        raise Unrelated(path, "holds Python objects, and no array of joints; save plain numbers")
    arrays = {}
    level: list[tuple[str, Any]] = [("", content.item())]
    for _ in range(_DEEPEST):
        dicts = ((above, node) for above, node in level if isinstance(node, dict))
        items = (
            (f"{above}/{key}".lstrip("/"), value)
            for above, node in dicts
            for key, value in node.items()
            if isinstance(key, str | int)
        )
        level = list(islice(items, _MOST_KEYS))
        for key, value in level:
            is_flat_list = isinstance(value, list) and all(isinstance(one, int | float) for one in value)
            if isinstance(value, np.ndarray | int | float) or is_flat_list:
                arrays[key] = HeldArray(path, np.asarray(value))
    return arrays
