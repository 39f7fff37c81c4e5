"""Each convention centres, turns and resizes a clip as its authors' converter and feeder do."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import makers
from viewshift.clip import Skeleton
from viewshift.geometry.layouts import KINECT20, LAYOUTS, NTU25, convert
from viewshift.geometry.rotations import yaw
from viewshift.models.external.classifiers.conventions import CONVENTIONS, network_inputs
from viewshift.models.external.classifiers.saving import new_card


def skeleton(joints, layout=NTU25):
    joints = makers.slots(joints).astype(np.float32)
    return Skeleton(joints, joints.any((2, 3)), layout)


def prepared(places, convention, **options):
    return network_inputs(skeleton(places), new_card("m", classes="ntu60", convention=convention, **options))


def close(given, expected):
    np.testing.assert_allclose(given, np.broadcast_to(expected, given.shape), atol=1e-5)


def test_st_gcn_only_pads():
    joints = makers.person(20)
    (result,) = prepared(joints, "st-gcn")
    close(result[:20, 0], joints)
    assert not result[20:].any() and not result[:, 1].any()


def test_2s_agcn_centres_every_frame_stands_the_body_on_z_and_loops():
    (result,) = prepared(makers.pair(20) @ yaw(50).T, "2s-agcn")
    close(result[:, 0, 1], 0)
    close(result[20:40], result[:20])
    first = result[0, 0]
    close((first[8] - first[4])[1:], 0)
    assert first[8, 0] > first[4, 0]
    assert first[1, 2] - first[0, 2] == pytest.approx(0.28, abs=0.01)
    assert np.linalg.norm(result[0, 1, 1]) > 1  # the other person keeps their distance


def test_2s_agcn_moves_a_late_person_to_the_start():
    joints = makers.pair(20)
    joints[:5, 1] = 0
    (result,) = prepared(joints, "2s-agcn")
    bones = prepared(joints, "2s-agcn", stream="bone")[0]
    assert result[:, 1].any((1, 2)).all()
    close(bones[15:30, 1], bones[:15, 1])


@pytest.mark.parametrize("convention", ["2s-agcn", "ctr-gcn", "pyskl"])
def test_whoever_moves_most_comes_first(convention):
    close(prepared(makers.pair()[:, ::-1], convention)[0], prepared(makers.pair(), convention)[0])


def test_ctr_gcn_centres_once_and_keeps_the_middle():
    joints = makers.person(68)  # 95% of it is 64.6 frames, of which the feeder cuts whole ones: 1 at each end
    (result,) = prepared(joints, "ctr-gcn", frames=66)
    close(result[:, 0], joints[1:-1] - joints[0, 1])
    assert not result[:, 1].any()
    halved = prepared(joints, "ctr-gcn", frames=34, crop=1)[0]
    close(halved[:, 0], (joints[::2] + joints[1::2]) / 2 - joints[0, 1])


def test_ctr_gcn_for_ntu_120_gives_a_lone_person_twice():
    close(prepared(makers.person(), "ctr-gcn-120")[0], prepared(makers.person(), "ctr-gcn")[0][:, :1])
    close(prepared(makers.pair(), "ctr-gcn-120")[0], prepared(makers.pair(), "ctr-gcn")[0])


def test_sgn_takes_a_frame_from_each_segment_and_pads_a_short_clip():
    joints = makers.person(67)
    (result,) = prepared(joints, "sgn")
    distances = np.abs(result - (joints - joints[0, 1])).max((2, 3))  # of each of its frames from each of the clip's
    assert distances.min(1).max() < 1e-5 and (distances.argmin(1) // 3).tolist() == list(range(20))
    (short,) = prepared(joints[:8], "sgn")
    close(short[:8, 0], joints[:8] - joints[0, 1])
    assert not short[8:].any()


@pytest.mark.parametrize("frames", [10, 20, 30, 40])
def test_sgn_shows_both_of_two_people_in_turns(frames):
    (result,) = prepared(makers.pair(frames), "sgn")
    is_second = np.abs(result[:, 0, 1, 0]) > np.abs(result[:, 0, 1, 0]).max() / 2
    assert 4 <= is_second.sum() <= 16 and np.abs(np.diff(is_second.astype(int))).sum() > 4


def test_ctr_gcn_for_ucla_fills_a_cube():
    (result,) = prepared(makers.person(20), "ctr-gcn-ucla", layout="kinect20")
    assert result.shape == (52, 1, 20, 3)
    close(result.min((0, 1, 2)), -1)
    close(result.max((0, 1, 2)), 1)


def test_hpgnet_turns_the_places_and_not_the_motion():
    joints = (makers.person(20) @ yaw(40).T).astype(np.float32)
    places, motion = prepared(joints, "hpgnet")
    close(places[:, :, 20], 0)
    assert np.abs(places[:20, 0, 8, 2] - places[:20, 0, 4, 2]).max() < 1e-3
    close(motion[:19, 0], np.diff(joints, axis=0))
    close(motion[19, 0], -joints[19])
    assert not places[20:].any() and not motion[20:].any()


def test_hpgnet_resizes_a_long_clip_with_its_padding():
    places, _ = prepared(makers.person(240), "hpgnet")
    assert places.any((1, 2, 3)).sum() == 160


def test_pyskl_centres_once_and_takes_the_motion_before_it_loops():
    (result,) = prepared(makers.person(30), "pyskl")
    close(result[0, 0, 1], 0)
    assert np.linalg.norm(result[29, 0, 1]) == pytest.approx(0.3, abs=0.02)
    (motion,) = prepared(makers.person(30), "pyskl", stream="joint-motion")
    close(motion[29], 0)
    close(motion[30], result[1] - result[0])


def test_streams_and_chosen_joints():
    joints, bones, motion = (
        prepared(makers.person(), "ctr-gcn", stream=stream)[0] for stream in ("joint", "bone", "bone-motion")
    )
    close(bones[:, :, 21], joints[:, :, 21] - joints[:, :, 22])  # the hand's tip hangs on the thumb
    close(bones[:, :, 20], 0)
    close(motion[:-1], np.diff(bones, axis=0))
    close(motion[-1], 0)
    close(prepared(makers.person(), "ctr-gcn", joints=[7, 3])[0], joints[:, :, [7, 3]])


def test_another_layout_goes_through_the_maps():
    joints = makers.person(layout=KINECT20)
    (result,) = network_inputs(skeleton(joints, KINECT20), new_card("m", classes="ntu60", convention="st-gcn"))
    close(result[:20, 0], convert(joints, KINECT20, NTU25))


@pytest.mark.parametrize("convention", CONVENTIONS)
@given(st.integers(1, 400), st.integers(1, 3), st.floats(0, 1), st.sampled_from(list(LAYOUTS)))
def test_any_clip_gives_numbers_of_the_cards_shape(convention, frames, people, share_absent, layout):
    joints = makers.pair(frames)
    absent = np.random.default_rng(frames).random((frames, 2)) < share_absent
    absent[frames // 2, 0] = False
    joints[absent] = 0
    people = 1 if convention == "sgn" else people
    card = new_card("m", classes="ntu60", convention=convention, people=people, layout=layout)
    inputs = network_inputs(skeleton(joints), card)
    assert [array.shape for array in inputs] == card.input_shapes
    assert all(array.dtype == np.float32 and np.isfinite(array).all() for array in inputs)
    assert inputs[0].any() or convention == "st-gcn"  # whose thinning may miss a person's only frame


@pytest.mark.parametrize("fps", [15, 60, 120])
def test_a_model_of_ntu_gets_any_clip_at_ntus_rate(fps):
    def walk(rate):
        seconds = (np.arange(2 * rate) + 0.5) / rate
        return skeleton(makers.person(1, stride=0) + seconds[:, None, None] * [1, 0, 0])

    card = new_card("m", classes="ntu60", convention="st-gcn")
    (given,), (expected,) = network_inputs(walk(fps), card, fps), network_inputs(walk(30), card, 30)
    close(given[1:59], expected[1:59])
    assert given[59].any() and not given[60:].any()
    own = new_card("m", classes=["a", "b"], convention="st-gcn")  # whose rate is not known
    assert network_inputs(walk(fps), own, fps)[0].any((1, 2, 3)).sum() == 2 * fps


def test_nobody_is_drawn_towards_the_sensor_where_they_come_at_another_rate():
    joints = np.stack([makers.person(1), makers.person(1, x=1)], 1).repeat(8, 0)
    joints[:4, 1] = 0
    (given,) = network_inputs(skeleton(joints), new_card("m", classes="ntu60", convention="st-gcn"), 15)
    assert not given[:8, 1].any()
    close(given[8:16, 1], joints[4, 1])


def test_a_centred_clip_is_put_before_the_sensor_for_a_model_that_saw_ntu_there():
    joints = makers.person(8)
    joints -= joints[0, NTU25.centre]
    close(prepared(joints, "st-gcn")[0][:8, 0], joints + np.array([0, 0, 3.5]))
    close(network_inputs(skeleton(joints), new_card("m", classes=["a", "b"], convention="st-gcn"))[0][:8, 0], joints)
