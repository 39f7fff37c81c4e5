"""Joints that a tracker guessed."""

import numpy as np
import pytest

import makers
from viewshift.data.catalogue import open_catalogue
from viewshift.data.tracking import inferred_by
from viewshift.geometry.layouts import KINECT20

NAME = "S001C001P001R001A050"


def set_states(path, states):
    """Give the joints of an NTU file these tracking states, in the order of its lines."""
    states = iter(np.ravel(states))
    lines = path.read_text().splitlines()
    path.write_text("\n".join(f"{line[:-1]}{next(states)}" if len(line.split()) == 12 else line for line in lines))


def test_ntus_states_follow_their_person_through_reordering_a_new_id_and_the_cache(tmp_path):
    ids = np.where(np.arange(20)[:, None] < 12, [0, 1], [0, 2])
    path = makers.write_ntu(tmp_path, NAME, makers.pair()[:, ::-1], ids)
    guessed = np.random.default_rng(0).random((20, 2, 25)) < 0.1
    set_states(path, np.where(guessed, 1, 2))
    for _ in ("parsed", "cached"):
        np.testing.assert_array_equal(open_catalogue(path)[NAME].skeleton().inferred, guessed[:, ::-1])


def test_states_that_are_all_zero_tell_nothing(tmp_path):
    path = makers.write_ntu(tmp_path, NAME, makers.person())
    set_states(path, np.zeros((20, 25), int))
    for _ in ("parsed", "cached"):
        assert open_catalogue(path)[NAME].skeleton().inferred is None


def test_a_lost_joint_counts_as_inferred(tmp_path):
    joints = makers.person()
    joints[5, 7] = 0
    (clip,) = open_catalogue(makers.write_ntu(tmp_path, NAME, joints))
    for _ in ("parsed", "cached"):
        assert np.argwhere(clip.skeleton().inferred).tolist() == [[5, 0, 7]]


def test_nuclas_fourth_value_is_its_confidence(tmp_path):
    folder = makers.write_nucla_frames(tmp_path, "a01_s01_e00_v01", makers.person(2, layout=KINECT20))
    first = min(folder.glob("*skeletons.txt"))
    first.write_text(first.read_text().replace(",2\n", ",1\n", 1))
    assert np.argwhere(open_catalogue(folder).clips[0].skeleton().inferred).tolist() == [[0, 0, 0]]


@pytest.mark.parametrize("confidence", [[0, 1, 2, 2], [0, 1, 2, 3], [np.nan, 0.4, 0.6, 1]])
def test_states_and_scores_are_told_apart(confidence):
    assert inferred_by(np.array(confidence)).tolist() == [True, True, False, False]
