"""Cells with nothing to show give up their room."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from viewshift.drawing.charts.bars import Scores
from viewshift.drawing.charts.legends import FlowKey
from viewshift.panels.contents import Picture, Scene3D, Waiting
from viewshift.panels.packing import packed, without_errors
from viewshift.panels.sheets import Cell, across, down
from viewshift.panels.views import OtherClassScores

FRAMES = np.zeros((1, 2, 2, 3), np.uint8)
FULL = Scores((("walk", 1.0),))
EMPTY = Scores(caption="it needs a label")


def edges(cell):
    return pytest.approx((cell.box.left, cell.box.top, cell.box.right, cell.box.bottom))


def _joined(parts):
    pairs = st.lists(st.tuples(parts, st.integers(1, 5)), min_size=1, max_size=3)
    return st.builds(
        lambda join, pairs: join(*(part for part, _ in pairs), weights=[weight for _, weight in pairs]),
        st.sampled_from([across, down]),
        pairs,
    )


@given(st.recursive(st.sampled_from([FULL, EMPTY]).map(lambda panel: [Cell(panel)]), _joined, max_leaves=10))
def test_the_filled_cells_of_any_layout_cover_the_sheet_once(cells):
    filled = sum(cell.panel is FULL for cell in cells)
    result, _ = packed(cells)
    assert len(result) == max(filled, 1)
    for x, y in np.random.default_rng(0).random((20, 2)):
        assert sum(c.box.left < x < c.box.right and c.box.top < y < c.box.bottom for c in result) == 1


def test_neighbours_keep_their_proportions_and_a_waiting_cell_keeps_its_place():
    waiting = Cell(Picture(message=Waiting("Predicting…")))
    cells, lacks = packed(across(Cell(FULL), down(Cell(EMPTY), Cell(EMPTY)), waiting, weights=(3, 4, 1)))
    assert [edges(cell) for cell in cells] == [(0, 0, 0.75, 1), (0.75, 0, 1, 1)]
    assert lacks == ["it needs a label."]


def test_a_row_of_scenes_stays_equal_when_the_row_below_loses_panels():
    scenes = [Cell(Scene3D(message=Waiting("Loading…")))] * 3
    cells, _ = packed(down(across(*scenes), across(Cell(FULL), Cell(EMPTY), Cell(EMPTY)), weights=(3, 1)))
    thirds = [(0, 0, 1 / 3, 0.75), (1 / 3, 0, 2 / 3, 0.75), (2 / 3, 0, 1, 0.75)]
    assert [edges(cell) for cell in cells] == [*thirds, (0, 0.75, 1, 1)]


def test_a_scene_takes_the_room_below_it_where_a_grid_of_charts_stands_beside():
    charts = down(across(Cell(FULL), Cell(FULL)), across(Cell(FULL), Cell(FULL)))
    cells, _ = packed(across(charts, down(Cell(Scene3D(message=Waiting("Loading…"))), Cell(EMPTY))))
    assert edges(cells[-1]) == (0.5, 0, 1, 1)


def test_a_reason_that_ends_in_an_ellipsis_is_not_taken_for_waiting():
    cells, lacks = packed(across(Cell(FULL), Cell(Picture(message="There is no clip named and so on…"))))
    assert len(cells) == len(lacks) == 1


def test_a_fault_is_told_once_however_its_file_is_named():
    faults = [Cell(Picture(message=f"{name}: cut short")) for name in ("a.npy", "data/a.npy", "b.npy")]
    assert packed(across(Cell(FULL), *faults))[1] == ["data/a.npy: cut short.", "b.npy: cut short."]


def test_one_column_of_pictures_becomes_a_row_above_its_key():
    columns = [down(Cell(one), Cell(one)) for one in (Picture(FRAMES), Picture(message="No file."))]
    (first, second, key), _ = packed(down(across(*columns), Cell(FlowKey(8)), weights=(12, 1)))
    assert first.box.right == second.box.left == 0.5 and first.box.bottom == second.box.bottom == key.box.top


def test_pictures_stay_in_their_columns_when_a_row_is_partly_filled():
    full, empty = Picture(FRAMES), Picture(message="A broken file.")
    grid = across(down(Cell(full), Cell(full)), down(Cell(empty), Cell(full)), down(Cell(empty), Cell(empty)))
    cells, _ = packed(grid)
    assert [edges(cell) for cell in cells] == [(0, 0, 0.5, 0.5), (0, 0.5, 0.5, 1), (0.5, 0, 1, 0.5), (0.5, 0.5, 1, 1)]


def test_advice_to_the_user_stays_out_of_a_film():
    _, (reason,) = packed(
        across(Cell(FULL), without_errors(Cell(OtherClassScores(caption="No scores; see classifiers.md."))))
    )
    assert "another data set's" in reason and ".md" not in reason


def test_a_sheet_with_nothing_to_show_says_why():
    (cell,), lacks = packed(down(Cell(EMPTY), Cell(FlowKey(8))))
    assert cell.panel.message == "it needs a label." and not lacks
