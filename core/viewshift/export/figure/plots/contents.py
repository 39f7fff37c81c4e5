"""What a plot shows, with no word on sizes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from viewshift.panels.contents import ImportanceMap, Scene3D

Value = str | int | float | bool | None


@dataclass(frozen=True)
class Axis:
    """One axis of a plot. What is left open follows from the data."""

    label: str = ""
    limits: tuple[float, float] | None = None  # at its start and its end, so that it may run backwards
    ticks: tuple[tuple[float, str], ...] | None = None  # places and texts
    covers: tuple[float, ...] = ()  # values that it reaches even if the data does not
    logarithmic: bool = False
    whole_numbers: bool = False


@dataclass(frozen=True, eq=False)
class Series:
    """Points that are drawn alike. A bar runs from x = 0 to its point."""

    name: str  # in the key; empty for one that has no entry
    x: np.ndarray  # (N,)
    y: np.ndarray  # (N,) NaN leaves a gap
    ink: str
    form: Literal["line", "dashes", "dots", "bars"] = "line"
    marker: int | None = None  # the number of a shape, by which grey print tells series apart
    interval: tuple[np.ndarray, np.ndarray] | None = None  # the lowest and highest y: a band, or bars on dots
    faint: bool = False


@dataclass(frozen=True, eq=False)
class _Titled:
    title: str
    x: Axis
    y: Axis
    rendered: bool = field(default=False, kw_only=True)  # its title says so, whatever the user calls it


@dataclass(frozen=True, eq=False)
class XYPanel(_Titled):
    """Lines, dots or bars between two axes."""

    series: Sequence[Series]
    aspect: float = 0.52  # its usual height over its width


@dataclass(frozen=True, eq=False)
class MatrixPanel(_Titled):
    """A confusion matrix. The ticks of its axes name every column and every row."""

    percent: np.ndarray  # (rows, columns) of each row's clips; NaN in a row that has none
    numbers: tuple[int, ...] = ()  # of the classes, if rows and columns are the same ones
    named_sides: tuple[bool, bool] = (True, True)  # left and right. Matrices side by side share their rows' names


@dataclass(frozen=True, eq=False)
class ImportancePanel(_Titled):
    """A map of joints against time, beside a skeleton that has each joint's total."""

    importance: ImportanceMap
    body: Scene3D
    frame: int  # of the body


Panel = XYPanel | MatrixPanel | ImportancePanel


@dataclass(frozen=True, eq=False)
class Numbers:
    """The values that a plot is drawn from, as a table."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Value]]


@dataclass(frozen=True, eq=False)
class Plot:
    """Panels of one sort under one key, with their numbers."""

    panels: Sequence[Panel]
    numbers: Numbers
    narrowest: float = 150  # points that a panel needs, which decides how many stand side by side
    wide: bool = False  # whether it needs two columns of a paper


def named_ticks(names: Sequence[str]) -> tuple[tuple[float, str], ...]:
    """Put names at 0, 1, 2 and so on."""
    return tuple(enumerate(names))
