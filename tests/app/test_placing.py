"""Cells never overlap or leave their area, and a grid's pictures keep their shape."""

from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QRect, QSize

from viewshift.panels.contents import Picture, Scene3D
from viewshift.panels.sheets import Cell, across, down
from viewshift_app.workspaces.grid_headings import synthetic_tag
from viewshift_app.workspaces.placing import place

FRAMES = np.zeros((1, 8, 8, 3), np.uint8)


def grid(columns, rows):
    def cell(column, row):
        return Cell(Picture(FRAMES), name=f"{column} {row}", column=f"C{column}", row=f"R{row}")

    return across(*(down(*(cell(column, row) for row in range(rows))) for column in range(columns)))


def placed(cells, width, height):
    return place({cell.name: cell for cell in cells}, QSize(width, height), 20)


@pytest.mark.parametrize("seed", range(20))
def test_cells_and_headings_share_the_area_without_overlap(seed):
    columns, rows, width, height = np.random.default_rng(seed).integers((1, 1, 500, 300), (4, 4, 2500, 1400)).tolist()
    cells = across(grid(columns, rows), [Cell(Scene3D(), name="scene")] * (seed % 2))
    places = placed(cells, width, height)
    rectangles = [*places.cells.values(), *places.headings]
    assert len(places.cells) == len(cells) and all(map(QRect(0, 0, width, height).contains, rectangles))
    assert not any(one.intersects(other) for one, other in combinations(rectangles, 2))


def test_a_grid_is_square_beside_a_scene_and_lies_down_alone():
    beside = placed(across(grid(2, 3), Cell(Scene3D(), name="scene")), 1200, 760).cells
    assert beside["0 0"].width() == pytest.approx(beside["0 0"].height(), abs=1) and beside["scene"].width() > 650
    alone = placed(grid(2, 3), 1400, 760)
    assert alone.cells["0 0"].top() == alone.cells["0 2"].top() and alone.cells["0 0"].height() > 350
    assert alone.headings[1].top() == alone.cells["1 0"].top()  # each camera's heading has turned with it


@pytest.mark.parametrize(
    ("rendered", "tag"), [((1, 1, 1), "synthetic"), ((0, 1, 1), "synthetic flow"), ((0, 0, 1), ""), ((0, 0, 0), "")]
)
def test_a_column_is_called_synthetic_only_as_far_as_it_is(rendered, tag):
    kinds = zip(rendered, ("colour", "", ""), strict=True)
    assert synthetic_tag([Cell(Picture(FRAMES, rendered=bool(one), stream=stream)) for one, stream in kinds]) == tag
