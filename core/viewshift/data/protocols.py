"""What a protocol for splitting a data set is, and the pieces that the published ones share."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from viewshift.data.clip_table import ClipTable

Masks = tuple[np.ndarray, np.ndarray]  # for each clip, whether it is on the training side, and on the test side


@dataclass(frozen=True)
class SplitProtocol:
    """A named way to divide clips into a training and a test side.

    Clips carry their data set's protocols to other processes, so `divide` must not be a lambda or a local function.
    """

    name: str
    divide: Callable[[ClipTable, int], Masks]  # takes the clips and the fold, which counts from 1
    folds: int = 1
    classes: int | None = None  # how many of the data set's classes take part, where not all do
    leaves_out: tuple[str, ...] = ()  # the names of clips that its authors put on neither side
    needs_setups: bool = False  # it cannot split clips that a converter has stripped of their names


def tested_on(is_test: np.ndarray, takes_part: np.ndarray | bool = True) -> Masks:
    """Put the marked clips on the test side, and all others that take part on the training side."""
    return ~is_test & takes_part, is_test & takes_part


def even_performers_test(clips: ClipTable, fold: int) -> Masks:
    """Train on the performers with odd numbers, and test on those with even numbers."""
    return tested_on(clips.performer % 2 == 0)
