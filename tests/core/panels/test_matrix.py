"""A confusion matrix of only the classes that occur."""

import numpy as np

from viewshift.drawing.charts.matrix import Matrix


def test_each_cell_keeps_its_clips_and_each_class_its_number():
    names = tuple("abcde")
    cells = np.array([1 * 5 + 1, 1 * 5 + 4, 3 * 5 + 1])
    counts = np.bincount(cells, minlength=25).reshape(5, 5)
    whole = Matrix("", actions=names, numbers=(1, 2, 3, 4, 5), classes=names, counts=counts, rows=cells, cells=cells)
    small = whole.without_absent_classes()
    assert small.classes == ("b", "d", "e") and small.numbers == (2, 4, 5) and "3 of 5" in small.title
    assert small.cells.tolist() == [0, 2, 3] and np.flatnonzero(small.counts).tolist() == [0, 2, 3]
