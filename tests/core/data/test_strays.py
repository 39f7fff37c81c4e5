"""Clips of the user's own among the files of a data set."""

import pytest

import makers
import viewshift


@pytest.fixture
def folder(tmp_path):
    for performer in (1, 3):
        makers.write_ntu(tmp_path, f"S001C001P00{performer}R001A001", makers.person(seed=performer))
    return tmp_path


def test_evaluate_leaves_out_and_names_a_clip_without_a_label(folder, cli):
    stray = makers.write_ntu(folder, "my_take", makers.person())
    result = cli("evaluate", "--model", "nucla-va", "--data", folder, "--json")
    (problem,) = result["problems"]
    assert result["clips"] == 2 and problem["clip"] == "my_take" and str(stray) in problem["cause"]


def test_labelled_clips_of_two_data_sets_are_refused_with_a_file_of_each(folder):
    makers.write_own(folder / "mine.npz", makers.person(), label="wave")
    with pytest.raises(viewshift.UserError, match=r"A001\.skeleton.*mine\.npz.*move"):
        _ = viewshift.open(folder).without_strays().dataset
