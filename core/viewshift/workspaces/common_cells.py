"""The groups of cells that several workspaces share."""

from collections.abc import Sequence

from viewshift.panels.contents import Scene3D, Views
from viewshift.panels.sheets import Cell, across, down

SceneRows = Sequence[Sequence[tuple[str, Scene3D]]]  # a grid of 3D scenes, each with a name that may be empty


def scene_title(name: str, scene: Scene3D) -> str:
    """Join a scene's name and its caption into the line that stands above it."""
    if name and scene.caption:
        return f"{name}: {scene.caption}"
    return name or scene.caption[:1].upper() + scene.caption[1:]


def scene_cells(rows: SceneRows) -> list[Cell]:
    """Lay out 3D scenes in a grid of equal cells."""
    return down(*(across(*(Cell(scene, scene_title(name, scene)) for name, scene in row)) for row in rows))


def view_cells(views: Views) -> list[Cell]:
    """Lay out the skeleton before and after, above the virtual camera's curves and the class scores."""
    pair = scene_cells([[("Before", views.before), ("After", views.after)]])
    if not (views.angles or views.scores.top):
        return pair
    plots = across(Cell(views.angles), Cell(views.translation), Cell(views.scores, "Class scores"))
    return down(pair, plots, weights=(3, 1))
