import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from viewshift.data.io.text import TextLines
from viewshift.errors import BadFile

NUMBERS = st.one_of(
    st.from_regex(r"-?[0-9]{1,9}(\.[0-9]{0,9})?", fullmatch=True),
    st.from_regex(r"[-+]?\.[0-9]{1,14}", fullmatch=True),
    st.floats().map(repr),
)


def column(folder, words):
    path = folder / "numbers.txt"
    path.write_text("\n".join(words))
    return TextLines(path).table(range(len(words)), 1, [0])[:, 0]


@given(st.lists(NUMBERS, min_size=1, max_size=40))
def test_numbers_are_those_of_float(tmp_path_factory, words):
    np.testing.assert_array_equal(column(tmp_path_factory.mktemp("text"), words), [float(word) for word in words])


def test_many_numbers_of_every_length(tmp_path):
    rng = np.random.default_rng(0)
    words = [f"{rng.normal() * 10.0 ** rng.integers(-4, 13):.{rng.integers(13)}f}" for _ in range(40_000)]
    np.testing.assert_array_equal(column(tmp_path, words), [float(word) for word in words])


@pytest.mark.parametrize("word", ["-", ".", "-.", "1.2.3", "--1", "1-2", "1,5", "1/2", "3:", "x1234567890123"])
def test_other_words_are_named(tmp_path, word):
    with pytest.raises(BadFile, match=re.escape(f"line 2 has '{word}' where")):
        column(tmp_path, ["1", word])
