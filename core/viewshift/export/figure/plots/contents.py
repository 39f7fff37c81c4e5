"""What a plot shows, with no word on sizes."""

from collections.abc import Sequence
from dataclasses import dataclass

from viewshift.drawing.charts.axes import (
    AxesPanel,
    XYPanel,
)
from viewshift.drawing.charts.differences import Differences
from viewshift.drawing.charts.importance import ImportanceMap
from viewshift.drawing.charts.matrix import MatrixPanel
from viewshift.panels.clip_grid import ClipGrid
from viewshift.panels.contents import Scene3D
from viewshift.text_tables import Value


@dataclass(frozen=True, eq=False)
class ImportancePanel(AxesPanel):
    """A map of joints against time, beside a skeleton that has each joint's total."""

    importance: ImportanceMap
    body: Scene3D
    frame: int  # of the body


@dataclass(frozen=True, eq=False)
class ChartPanel(AxesPanel):
    """One of the window's charts, across the page and as tall as it needs."""

    chart: Differences | ClipGrid


Panel = XYPanel | MatrixPanel | ImportancePanel | ChartPanel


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
