import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from viewshift.evaluation.metrics.accuracy import Accuracy, by_view


def test_a_model_with_one_answer_does_not_look_good():
    found = Accuracy.of([0] * 98 + [1, 2], [0] * 100)
    assert (found.value, found.baseline, found.class_mean) == pytest.approx((0.98, 0.98, found.chance))
    assert str(found) == "98.0% (always the commonest class 98.0%, mean over 3 classes 33.3%)"


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2)), max_size=40))
def test_views_do_not_differ_by_which_classes_they_hold(clips):
    classes, views = np.array([(0, 0), (0, 1), (0, 2), *clips]).T
    found = by_view(np.array([1.0, 0.0, 0.3, 0.8])[classes], classes, views, 3)
    assert found.values == pytest.approx([found.values[0]] * 3)


def test_a_true_difference_between_views_stays():
    right, classes, views = np.array([(1, 0, 0), (1, 1, 0), (0, 2, 0), (1, 0, 1), (0, 1, 1), (0, 1, 1), (1, -1, 2)]).T
    found = by_view(right, classes, views, 3)
    assert found.values == pytest.approx([1, 0.5, np.nan], nan_ok=True)
    assert (found.classes, found.counted.sum()) == (2, 5)


def test_views_that_share_no_class_are_not_compared():
    found = by_view(np.ones(2), np.array([0, 1]), np.array([0, 1]), 2)
    assert np.isnan(found.values).all() and not found.classes and not found.counted.any()
