from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from viewshift.drawing.labels import CurveEnd, end_labels, scene_labels
from viewshift.drawing.palette import DARK
from viewshift.drawing.style import Style
from viewshift.geometry.cameras import Box

STYLE = Style(DARK, "sans", 10, lambda text, font: 0.5 * len(text))


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.floats(-50, 150), min_size=1, max_size=12))
def test_the_names_of_curves_keep_their_order_and_stay_apart_within_the_margin(heights):
    ends = [CurveEnd(str(place), y, "text") for place, y in enumerate(heights)]
    texts = end_labels(ends, Box(0, 0, 40, 100), STYLE)
    assert [heights[int(text.text)] for text in texts] == sorted(heights)
    assert all(lower.y - upper.y >= upper.size for upper, lower in combinations(texts, 2))
    assert all(text.size / 2 <= text.y <= 100 - text.size / 2 for text in texts)


def test_a_name_with_room_stands_at_its_curves_end():
    texts = end_labels([CurveEnd("a", 70, "text"), CurveEnd("b", 20, "text")], Box(0, 0, 40, 100), STYLE)
    assert {text.text: round(text.y) for text in texts} == {"a": 70, "b": 20}


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.tuples(st.floats(0, 200), st.floats(0, 150)), min_size=1, max_size=6))
def test_the_names_of_cameras_neither_overlap_nor_overhang(places):
    texts = scene_labels([("learned from C001", x, y, "lens") for x, y in places], Box(0, 0, 200, 150), STYLE)
    length = STYLE.length("learned from C001")
    assert len(texts) == len(places)
    assert all(length / 2 <= text.x <= 200 - length / 2 and 5 <= text.y <= 145 for text in texts)
    assert all(abs(a.x - b.x) >= length or abs(a.y - b.y) >= 10 for a, b in combinations(texts, 2))
