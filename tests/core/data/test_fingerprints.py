from collections import defaultdict

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import makers
from viewshift.data.catalogue import open_catalogue
from viewshift.data.tracking import people_as_given
from viewshift.geometry.layouts import NTU25


def skeleton_of(joints):
    return people_as_given(makers.slots(joints), NTU25)


@given(st.integers(0, 10**6), st.booleans())
def test_a_centred_and_turned_copy_is_known(seed, every_frame):
    joints = makers.pair(seed=seed)
    known = {skeleton_of(joints).shape_fingerprint()}
    centre = joints[:, :1, 1:2] if every_frame else joints[0, 0, 1]
    turn = Rotation.from_rotvec(np.random.default_rng(seed).normal(size=3)).as_matrix().astype(np.float32)
    copy = (joints - centre) @ turn
    assert skeleton_of(copy).is_among(known)
    assert skeleton_of(copy[:, ::-1]).is_among(known)
    assert not skeleton_of(makers.pair(seed=seed + 2)).is_among(known)


def test_a_distance_on_the_edge_of_a_cell_is_known_from_both_sides():
    narrow = makers.person()
    narrow[:, NTU25.pair("hand")] = [(-0.25, 0, 3), (0.25 - 1e-6, 0, 3)]
    wide = narrow.copy()
    wide[:, NTU25.pair("hand")[1], 0] += 2e-6
    assert skeleton_of(narrow).shape_fingerprint() != skeleton_of(wide).shape_fingerprint()
    assert skeleton_of(narrow).is_among({skeleton_of(wide).shape_fingerprint()})
    assert skeleton_of(wide).is_among({skeleton_of(narrow).shape_fingerprint()})


def test_exact_fingerprints_of_older_cards_are_known():
    assert skeleton_of(makers.person()).is_among({skeleton_of(makers.person()).fingerprint()})


def test_centred_joints_are_not_in_the_cameras_space():
    joints = makers.pair()
    assert skeleton_of(joints).in_camera_space
    assert not skeleton_of(joints - joints[0, 0, 1]).in_camera_space
    assert not skeleton_of(joints - joints[:, :1, 1:2]).in_camera_space
    assert not skeleton_of(joints * 0).in_camera_space


def test_real_clips_match_only_their_exact_copies(real_data):
    skeletons = [clip.skeleton() for clip in open_catalogue(real_data / "nucla")]
    exact = defaultdict(set)
    for skeleton in skeletons:
        exact[skeleton.shape_fingerprint()].add(skeleton.fingerprint())
    assert all(len(alike) == 1 for alike in exact.values())
    for skeleton in skeletons:
        assert not skeleton.is_among(exact.keys() - {skeleton.shape_fingerprint()})
