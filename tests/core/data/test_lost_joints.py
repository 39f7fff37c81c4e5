import hashlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import makers
from viewshift.data.catalogue import open_catalogue
from viewshift.data.checks import inspect
from viewshift.data.tracking import people_as_given
from viewshift.geometry.layouts import LAYOUTS, NTU25

NAME = "S001C001P001R001A058"
WRITERS = {
    "text": lambda folder, joints: makers.write_ntu(folder, NAME, joints),
    "script": lambda folder, joints: makers.write_ntu_npy(folder, NAME, joints, with_pixels=True),
    "own": lambda folder, joints: makers.write_own(folder / "a.npz", joints),
    "st-gcn": lambda folder, joints: makers.write_gcn(folder, "train", {NAME: joints}),
    "2s-agcn": lambda folder, joints: makers.write_gcn(folder, "train", {NAME: joints}, np.eye(3)),
    "ctr-gcn": lambda folder, joints: makers.write_ntu_npz(folder / "a.npz", [(joints - joints[0, 0, 1], 0)]),
}


def longest_bone(joints):
    parents, children = np.transpose(NTU25.bones)
    return np.linalg.norm(joints[..., parents, :] - joints[..., children, :], axis=-1).max()


@pytest.mark.parametrize("form", WRITERS)
@pytest.mark.parametrize("person", [0, 1])
def test_lost_joints_are_filled_in_and_do_not_choose_the_main_actor(tmp_path, form, person):
    joints = makers.pair()
    (intact,) = open_catalogue(WRITERS[form](tmp_path / "intact", joints))
    joints[8:11, person, [0, 1, 2, 7, 20, 21]] = 0
    (clip,) = open_catalogue(WRITERS[form](tmp_path / "lost", joints))
    for skeleton in (clip.skeleton(), clip.skeleton()):  # the second may come from the cache
        np.testing.assert_allclose(skeleton.joints, intact.skeleton().joints, atol=0.03)
        assert np.array_equal(skeleton.lost, ~joints.any(-1))
        assert skeleton.depth_pixels is None or np.isnan(skeleton.depth_pixels[skeleton.lost]).all()
    assert intact.skeleton().lost is None
    assert inspect(clip, decode=False)[0]["lost_joints"] == 18


@given(st.sampled_from(list(LAYOUTS.values())), st.integers(0, 999), st.floats(0.05, 0.95))
def test_any_lost_joints_stay_with_their_body(layout, seed, share):
    whole = makers.person(layout=layout)
    joints = whole * (np.random.default_rng(seed).random((*whole.shape[:2], 1)) > share) + np.float32(0)
    skeleton = people_as_given(joints[:, None], layout)
    seen = joints.any(-1)
    assert np.array_equal(skeleton.joints[:, 0][seen], whole[seen])
    assert skeleton.joints[skeleton.present][..., 2].min() > 2.5
    as_older_cards_have_it = hashlib.blake2b(joints[seen.any(1)].tobytes(), digest_size=6).hexdigest()
    assert skeleton.fingerprint() == as_older_cards_have_it


@pytest.mark.parametrize("origin", [0, 1, 3, 15])
def test_the_joint_that_data_is_centred_on_is_not_lost(origin):
    joints = makers.person()[:, None]
    for centred in (joints - joints[0, 0, origin], joints - joints[:, :, origin, None]):
        skeleton = people_as_given(centred, NTU25)
        assert skeleton.lost is None and np.array_equal(skeleton.joints, centred)


def test_a_frame_whose_other_joints_were_dragged_to_the_sensor_is_estimated_whole():
    joints = makers.person()
    joints[5, [2, 20]] = 0
    joints[5, 3] = (0, 0.1, 0.2)
    skeleton = people_as_given(joints[:, None], NTU25)
    np.testing.assert_allclose(skeleton.joints[:, 0], makers.person(), atol=0.02)
    assert skeleton.lost[5].all() and skeleton.lost.sum() == 25


def test_a_real_clip_that_loses_its_trunk(real_ntu):
    skeleton = open_catalogue(real_ntu)["S018C001P045R001A116"].skeleton()
    assert np.flatnonzero(skeleton.lost.any((1, 2))).tolist() == [57, 58, 59]
    assert skeleton.is_among({skeleton.only([1, 0]).fingerprint()})  # as 0.2.0 ordered the two
    assert longest_bone(skeleton.joints[57:60]) < 0.6 and skeleton.in_camera_space
