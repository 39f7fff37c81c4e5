"""A Sheet: panels laid out side by side, which the window shows and a film paints at any size."""

from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from viewshift.clip import Clip
from viewshift.drawing.charts.chart import Drawable
from viewshift.drawing.charts.legends import FlowKey, Legend, LegendEntry
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.geometry.cameras import Box
from viewshift.panels.contents import INFERRED, Picture, Scene3D, side_key
from viewshift.panels.point_cloud import PointCloud
from viewshift.progress import Progress

WHOLE = Box(0, 0, 1, 1)


Panel = Picture | Scene3D | Drawable


class Actions(Protocol):
    """What a click on a panel, or on a control, may ask of the window."""

    @property
    def frame(self) -> int:
        """The frame that is showing."""

    def seek(self, frame: int) -> None:
        """Go to a frame."""

    def choose(self, **changes: object) -> None:
        """Change fields of the view state."""

    def choose_source(self, camera: int) -> None:
        """Predict the flow from that camera."""

    def select(self, clip: Clip) -> None:
        """Open a clip."""

    def pick(self, name: str, rows: np.ndarray) -> None:
        """List the clips of these rows under a name, and open the first."""

    def pin(self, clip: Clip) -> None:
        """Keep a clip beside the next ones, in Agreement."""

    def look(self, orbit_camera: OrbitCamera | None) -> None:
        """Move the viewpoint of the 3D views, or with None frame their scenes anew."""

    def ask_for_run(self) -> None:
        """Let the user choose a run's folder, and open it."""

    def ask_for_figure(self) -> None:
        """Open the dialog that exports what is on the screen as a figure."""

    def ask_to_save(self, title: str, name: str, filters: str, write: Callable[[Path], None]) -> None:
        """Let the user choose a file, among the kinds of a file dialog's `filters`, and write it."""

    def notify(self, notice: str) -> None:
        """Tell the user something, under the title."""


@dataclass(frozen=True, eq=False)
class Cell:
    """One panel, with its title, its place on a sheet, and what the pointer does on it in the window."""

    panel: Panel | None  # None leaves it empty
    title: str = ""  # above it, unless the panel brings its own
    orbit_camera: OrbitCamera | None = None  # of a Scene3D. Those without one are framed alike, to fit their cells
    overlay: bool = True  # whether a Picture's skeleton is drawn
    cloud: PointCloud | None = None  # drawn in a Scene3D, in place of the scene's own few dots
    box: Box = WHOLE  # in proportions of the sheet

    name: str = ""  # the same from clip to clip, so that it keeps its place, and stays enlarged
    short: str = ""  # its title in the window, where the whole one comes on hover
    # The headings of a picture's column and row. The window writes each once for a grid, in place of the titles.
    column: str = ""
    row: str = ""
    outline: str = ""  # the colour of a line round it in the window: that of the camera whose view it is
    for_audience: bool = False  # it stands in for a control, and so is left out of the user's own screen
    about: str = ""  # a tooltip, unless the panel brings its own
    key: Legend | FlowKey | None = None  # that it shares with other cells, and needs when it is shown alone
    credit: tuple[str, ...] = ()  # under a picture of it, if it is not of the open clip
    notes: tuple[str, ...] | None = None  # under a picture of it, if not all of the sheet's notes bear on it
    # It is given a chart's `Hit.value`, the degrees by which a 3D scene is dragged or to which its ring's handle is,
    # or None for a picture.
    on_pick: Callable[[Actions, Any], object] | None = None
    readout: Callable[[int, int, int], str] | None = None  # tells a Picture's value at a frame, a row and a column
    larger: Callable[[Progress], Picture] | None = None  # makes a Picture with enough pixels to fill the window
    # For a film's orbit. It makes the cell with its camera so many degrees further round, filled at these frames.
    orbited: Callable[[float, range], "Cell"] | None = None

    @property
    def heading(self) -> str:
        """The words above it."""
        return self.title or getattr(self.panel, "title", "")


Part = Cell | Sequence[Cell]


@dataclass(frozen=True, eq=False)
class Sheet:
    """All that a screen shows: cells, under a title and above notes."""

    cells: Sequence[Cell]
    title: str = ""
    notes: tuple[str, ...] = ()  # at the foot: which models ran, and what is rendered
    fps: float = 30
    faults: tuple[str, ...] = ()  # why parts are left out. They are told to the user, and never drawn
    key: tuple[LegendEntry, ...] = ()  # the colours that its cells share, beside those of the sides
    summary: str = ""  # the one of the notes that the window puts above the cells
    remarks: tuple[str, ...] = ()  # those that it puts below them. The others come on hover
    origin: str = ""  # a note on where the joints come from, which holds for every cell

    @property
    def footnotes(self) -> list[str]:
        """All that is written at its foot: the notes, and what the panels' own marks mean."""
        origin = [self.origin] if self.origin and self.origin not in self.notes else []
        return [*self.notes, *origin, *inferred_notes(cell.panel for cell in self.cells if cell.overlay)]

    @property
    def side_key(self) -> list[tuple[str, str]]:
        """The names and colours of the sides and people in its panels. Empty if no body is coloured by its sides."""
        panels = [cell.panel for cell in self.cells if cell.overlay]
        all_bodies = [panel.bodies for panel in panels if isinstance(panel, Picture | Scene3D)]
        with_sides = [bodies for bodies in all_bodies if bodies and bodies.shows_sides]
        return side_key(with_sides) if with_sides else []

    @property
    def legend(self) -> Legend:
        """The whole key at its foot."""
        return Legend((*Legend.of(self.side_key).entries, *self.key))

    def alone(self, name: str) -> "Sheet":
        """Keep only the cell of that name, with its key and the notes that bear on it. Without one, keep all."""
        cell = next((cell for cell in self.cells if name and cell.name == name), None)
        if cell is None:
            return self
        whole = replace(cell, box=WHOLE, short="", column="", row="")
        cells = down(whole, [Cell(cell.key, name="key")] if cell.key else [], weights=(12, 1))
        own = cell.credit or (self.notes if cell.notes is None else cell.notes)
        notes = tuple(f"{note.removesuffix('.')}." for note in own if note)
        key = self.key if isinstance(cell.panel, Scene3D) else ()
        return replace(self, cells=cells, notes=notes, key=key, summary=self.summary if self.summary in notes else "")

    def __len__(self) -> int:
        """Count the frames of its longest panel. The others hold their last."""
        return max((len(cell.panel) for cell in self.cells if isinstance(cell.panel, Sized)), default=0)


def inferred_notes(panels: Iterable[Panel | None]) -> list[str]:
    """Give the note that says what faint joints are, if any of these panels has some."""
    bodies = [panel.bodies for panel in panels if isinstance(panel, Picture | Scene3D)]
    return [INFERRED] if any(one and one.shows_inferred for one in bodies) else []


def can_fly(panel: Panel | None) -> bool:
    """Tell whether a panel has a real camera to fly from, and a learned one to fly to."""
    return isinstance(panel, Scene3D) and {frustum.learned for frustum in panel.frusta} == {False, True}


def across(*parts: Part, weights: Sequence[float] = ()) -> list[Cell]:
    """Put cells, or groups of them, side by side: equally wide unless weighted."""
    return [
        replace(cell, box=replace(cell.box, left=start + size * cell.box.left, right=start + size * cell.box.right))
        for cell, start, size in _proportions(parts, weights)
    ]


def down(*parts: Part, weights: Sequence[float] = ()) -> list[Cell]:
    """Put cells, or groups of them, one above another: equally tall unless weighted."""
    return [
        replace(cell, box=replace(cell.box, top=start + size * cell.box.top, bottom=start + size * cell.box.bottom))
        for cell, start, size in _proportions(parts, weights)
    ]


def _proportions(parts: Sequence[Part], weights: Sequence[float]) -> list[tuple[Cell, float, float]]:
    """Give each cell with the start and the size of its part. A group of no cells takes no room."""
    filled = [(part, weight) for part, weight in zip(parts, weights or [1] * len(parts), strict=True) if part]
    total = sum(weight for _, weight in filled)
    sizes = [weight / total for _, weight in filled]
    return [
        (cell, sum(sizes[:index]), sizes[index])
        for index, (part, _) in enumerate(filled)
        for cell in ([part] if isinstance(part, Cell) else part)
    ]
