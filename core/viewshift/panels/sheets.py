"""A Sheet: panels laid out side by side, for a film to paint at any size."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.geometry.cameras import Box
from viewshift.panels.contents import INFERRED, Curves, ImportanceMap, Picture, Scene3D, Scores, side_key
from viewshift.panels.data_set_charts import Chart
from viewshift.panels.point_cloud import PointCloud

WHOLE = Box(0, 0, 1, 1)


@dataclass(frozen=True)
class FlowKey:
    """The legend of the flow's colours."""

    scale: int | None  # mm per frame at full colour


@dataclass(frozen=True)
class InkKey:
    """A legend in one line."""

    entries: tuple[tuple[str, str], ...]  # names and inks


Panel = Picture | Scene3D | Curves | ImportanceMap | Scores | FlowKey | InkKey | Chart


@dataclass(frozen=True, eq=False)
class Cell:
    """One panel, with its title and its place on a sheet."""

    panel: Panel | None  # None leaves it empty
    title: str = ""  # above it; a Curves brings its own
    orbit_camera: OrbitCamera | None = None  # of a Scene3D. Those without one are framed alike, to fit their cells
    overlay: bool = True  # whether a Picture's skeleton is drawn
    cloud: PointCloud | None = None  # that a film draws in a Scene3D, in place of the scene's own few dots
    box: Box = WHOLE  # in shares of the sheet


Part = Cell | Sequence[Cell]


@dataclass(frozen=True, eq=False)
class Sheet:
    """All that a film shows: cells, under a title and above notes."""

    cells: Sequence[Cell]
    title: str = ""
    notes: tuple[str, ...] = ()  # at the foot: which models ran, and what is rendered
    fps: float = 30
    faults: tuple[str, ...] = ()  # why parts are left out. They are told to the user, and never drawn

    @property
    def footnotes(self) -> list[str]:
        """All that is written at its foot: the notes, and what the panels' own marks mean."""
        return [*self.notes, *inferred_notes(cell.panel for cell in self.cells if cell.overlay)]

    @property
    def side_key(self) -> list[tuple[str, str]]:
        """The names and inks of the sides and people in its panels. It is empty if no body is coloured by its sides."""
        panels = [cell.panel for cell in self.cells if cell.overlay]
        all_bodies = [panel.bodies for panel in panels if isinstance(panel, Picture | Scene3D)]
        with_sides = [bodies for bodies in all_bodies if bodies and bodies.shows_sides]
        return side_key(with_sides) if with_sides else []

    def __len__(self) -> int:
        """Count the frames of its longest panel. The others hold their last."""
        panels = [cell.panel for cell in self.cells]
        lengths = [len(panel) for panel in panels if isinstance(panel, Picture | Scene3D | ImportanceMap)]
        return max(lengths + [len(panel.values) for panel in panels if isinstance(panel, Curves)], default=0)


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
        for cell, start, size in _shares(parts, weights)
    ]


def down(*parts: Part, weights: Sequence[float] = ()) -> list[Cell]:
    """Put cells, or groups of them, one above another: equally tall unless weighted."""
    return [
        replace(cell, box=replace(cell.box, top=start + size * cell.box.top, bottom=start + size * cell.box.bottom))
        for cell, start, size in _shares(parts, weights)
    ]


def _shares(parts: Sequence[Part], weights: Sequence[float]) -> list[tuple[Cell, float, float]]:
    """Give each cell with the start and the size of its part. A group of no cells takes no room."""
    filled = [(part, weight) for part, weight in zip(parts, weights or [1] * len(parts), strict=True) if part]
    total = sum(weight for _, weight in filled)
    sizes = [weight / total for _, weight in filled]
    return [
        (cell, sum(sizes[:index]), sizes[index])
        for index, (part, _) in enumerate(filled)
        for cell in ([part] if isinstance(part, Cell) else part)
    ]
