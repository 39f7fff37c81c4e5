"""The demo motions obey a body's limits and show the action they are named for."""

import numpy as np
import pytest

from viewshift.demo.motions import MOTIONS, PERFORMERS, perform

CHAINS = (
    (0, 1, 20, 2, 3),
    (20, 4, 5, 6, 7, 21),
    (20, 8, 9, 10, 11, 23),
    (0, 12, 13, 14, 15),
    (0, 16, 17, 18, 19),
    (6, 22),
    (10, 24),
)
BONES = np.array([(chain[i], chain[i + 1]) for chain in CHAINS for i in range(len(chain) - 1)])
FEET = [15, 19]
LEFT_HANDED = 4


@pytest.fixture(params=range(1, PERFORMERS + 1))
def performer(request):
    return request.param


@pytest.fixture(params=MOTIONS)
def clip(request, performer):
    return perform(request.param, performer)


def length(vectors):
    return np.linalg.norm(vectors, axis=-1)


def leading_hand(performer):
    return 7 if performer == LEFT_HANDED else 11


@pytest.mark.parametrize("motion", MOTIONS)
def test_clips_are_repeatable_and_of_the_promised_shape(motion, performer):
    clip = perform(motion, performer)
    assert clip.dtype == np.float32
    assert clip.shape[1:] == (2 if motion == "two people meeting" else 1, 25, 3)
    assert 60 <= len(clip) <= 130
    assert np.array_equal(clip, perform(motion, performer))


def test_bones_keep_their_length(clip):
    assert np.ptp(length(clip[:, :, BONES[:, 0]] - clip[:, :, BONES[:, 1]]), axis=0).max() < 1e-5


def test_everyone_stays_on_the_stage_and_above_the_floor(clip):
    assert clip[..., 1].min() > 0.01
    assert clip[:, :, FEET, 1].min() > 0.027
    assert np.abs(clip[..., [0, 2]]).max() < 1.2


def test_one_foot_is_always_down_and_planted_feet_do_not_slide(clip):
    feet = clip[:, :, FEET]
    lift = feet[..., 1] - feet[0, ..., 1]
    assert lift.min(axis=2).max() < 0.002
    planted = (lift[1:] < 1e-5) & (lift[:-1] < 1e-5)
    assert length(np.diff(feet, axis=0))[planted].max() < 5e-4


def test_forearms_and_hands_stay_out_of_the_trunk(clip):
    trunk = np.concatenate([np.linspace(clip[:, :, a], clip[:, :, b], 6, axis=2) for a, b in ((0, 1), (1, 20))], axis=2)
    arms = clip[:, :, [5, 6, 7, 21, 9, 10, 11, 23]]
    assert length(arms[:, :, :, None] - trunk[:, :, None]).min() > 0.14


def test_nobody_freezes_or_jumps(clip):
    assert length(clip[5:] - clip[:-5]).max(axis=2).min() > 0.002
    assert length(np.diff(clip[:, :, [0, 1, 20, 3]], 2, axis=0)).max() < 0.03


def test_people_start_facing_minus_z_with_their_right_at_plus_x(performer):
    first = perform("wave", performer)[0, 0]
    assert first[8, 0] > 0.14 and first[4, 0] < -0.14
    assert first[19, 2] < first[18, 2] - 0.09


def test_performers_differ_in_height_and_tempo():
    clips = [perform("wave", performer) for performer in range(1, PERFORMERS + 1)]
    assert len({len(clip) for clip in clips}) == PERFORMERS
    assert np.diff(sorted(clip[0, 0, 3, 1] for clip in clips)).min() > 0.04


def test_the_walker_travels_forward_swinging_each_arm_against_its_leg(performer):
    z = perform("walk", performer)[:, 0, :, 2]
    assert z[0, 0] - z[-1, 0] > 1.6
    assert np.corrcoef(z[:, 10] - z[:, 6], z[:, 18] - z[:, 14])[0, 1] < -0.9


def test_sitting_lowers_the_hips_and_standing_raises_them(performer):
    down, up = (perform(motion, performer)[:, 0, 0, 1] for motion in ("sit down", "stand up"))
    assert down[0] - down[-1] > 0.3
    assert up[-1] - up[0] > 0.3


def test_picking_up_reaches_the_floor(performer):
    hand = perform("pick up", performer)[:, 0, leading_hand(performer), 1]
    assert hand.min() < 0.18 and hand[-1] > 0.9


def test_a_throw_is_fastest_going_forward_above_the_shoulder(performer):
    clip = perform("throw", performer)[:, 0]
    hand = clip[:, leading_hand(performer)]
    velocity = np.diff(hand, axis=0) * 30
    release = velocity[:, 2].argmin()
    assert velocity[release, 2] < -5
    assert hand[release, 1] > clip[release, 20, 1]


def test_a_wave_goes_to_and_fro_above_the_shoulder(performer):
    clip = perform("wave", performer)[:, 0]
    hand = clip[:, leading_hand(performer)]
    sideways = np.diff(hand[hand[:, 1] > clip[:, 20, 1], 0])
    assert np.count_nonzero(np.diff(np.sign(sideways))) >= 5


def test_a_kick_ends_high_with_the_leg_extended(performer):
    hip = 12 if performer == LEFT_HANDED else 16
    leg = perform("kick", performer)[:, 0, hip : hip + 3]
    top = leg[leg[:, 2, 1].argmax()]
    assert top[2, 1] > 0.6
    assert length(top[2] - top[0]) > 0.93 * length(np.diff(top, axis=0)).sum()


def test_two_people_approach_along_x_and_hold_right_hands(performer):
    clip = perform("two people meeting", performer)
    travel = clip[-1, :, 0, 0] - clip[0, :, 0, 0]
    assert travel[0] > -2 * travel[1] > 0.2
    assert np.count_nonzero(length(clip[:, 0, 11] - clip[:, 1, 11]) < 0.06) > 24


@pytest.mark.parametrize(("motion", "number"), [("rest", 1), ("walk", 0), ("walk", PERFORMERS + 1)])
def test_unknown_motions_and_performers_are_refused(motion, number):
    with pytest.raises(ValueError, match="Choose from"):
        perform(motion, number)
