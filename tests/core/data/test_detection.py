"""What a file does not state is auto-detected from the body, or stays open, and is not guessed wrongly."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import viewshift
from rewriting import TURNS, rewritten, written
from viewshift.data.autodetect.conventions import Convention
from viewshift.data.autodetect.detection import auto_detect
from viewshift.geometry.floor import level
from viewshift.geometry.layouts import COCO17, H36M17, KINECT20, NTU25, convert


@pytest.fixture(scope="module")
def wave(demo):
    """Someone who waves, upright and 3 m in front of the origin."""
    joints = demo["wave-p1-c1"].skeleton().joints[10:40, 0].astype(float)
    return level(joints, NTU25)(joints) + np.array([0, -1, 3])


def only_reading(array, **stated):
    verdict = auto_detect(array, Convention(**stated))
    assert verdict.is_settled, verdict
    return verdict.interpretations[0]


@pytest.mark.parametrize("seed", range(4))
def test_any_layout_axes_up_axis_handedness_and_unit_come_back_as_the_motion(demo, seed):
    rng = np.random.default_rng(seed)
    clips = list(demo)
    for _ in range(40):
        joints = clips[rng.integers(len(clips))].skeleton().joints
        if joints.shape[1] == 1 and rng.random() < 0.3:
            joints = np.concatenate([joints, joints[::-1] + np.array([1, 0, 0.5], np.float32)], 1)
        frames = rng.choice([3, 17, 25, len(joints)])  # as many as there are coordinates, or joints
        array, truth, expected = rewritten(joints[:frames], NTU25, rng, list(TURNS))
        verdict = auto_detect(array)
        assert any(np.allclose(one.joints(array), expected, atol=1e-4) for one in verdict.interpretations), truth
        assert set(verdict.choices) <= {"up", "handedness"}, truth
        if truth.up in ("y", "-y"):
            assert verdict.interpretations[0].convention.up == truth.up
        answered = only_reading(array, up=truth.up, handedness=truth.handedness)
        assert np.allclose(answered.joints(array), expected, atol=1e-4)


def test_a_reading_says_what_it_took_and_can_be_stored(wave):
    truth = Convention("h36m17", "C,T,J", "-y", "right", "mm")
    interpretation = only_reading(written(convert(wave[:, None], NTU25, H36M17), truth))
    assert interpretation.describe() == "layout h36m17, axes C,T,J, y down, right-handed, millimetres"
    assert Convention(**json.loads(json.dumps(interpretation.convention.known()))) == interpretation.convention


def test_centred_numbers_in_no_unit_get_a_person_s_size(wave):
    array = (wave - wave[:, :1]) * 0.31
    joints = only_reading(array).joints(array)
    assert 1.4 < np.ptp(joints[0, 0, :, 1]) < 1.8 and not joints[:, 0, 0].any()


@pytest.mark.parametrize("pitch", [-30, 30])
def test_a_tilted_camera_leaves_y_up(wave, pitch):
    assert only_reading(wave @ Rotation.from_euler("x", pitch, degrees=True).as_matrix()).convention.up == "y"


def test_lying_and_standing_along_z_stay_open_until_a_floor_tells(wave):
    along_z = wave[..., [0, 2, 1]] * [-1, 1, 1]
    assert {"z", "y"} <= set(auto_detect(along_z + np.array([0, 0, 4])).choices["up"])
    on_floor = along_z - [0, 0, along_z[..., 2].min()]
    assert only_reading(on_floor).convention.up == "z"


def test_someone_lying_along_y_on_the_floor_of_z_is_not_taken_to_stand(wave):
    assert "z" in auto_detect(wave - [0, 0, wave[..., 2].min()]).choices["up"]


def test_someone_centred_who_lies_askew_to_y_is_not_taken_to_stand(wave):
    x, _, z = np.diff(wave[0, NTU25.shoulders], axis=0)[0]
    joints = (wave - wave[:, :1]) @ Rotation.from_euler("yz", [np.arctan2(z, x), 0.5]).as_matrix().T
    assert "z" in auto_detect(joints).choices["up"]


def test_a_mirror_image_from_the_first_kinect_stays_open(wave):
    assert only_reading(wave * [-1, 1, 1]).convention.handedness == "left"
    assert auto_detect(convert(wave * [-1, 1, 1], NTU25, KINECT20)).choices == {"handedness": ("left", "right")}


def test_a_body_without_a_front_leaves_the_handedness_open(wave):
    flat = convert(wave, NTU25, COCO17) * [1, 1, 0]
    turned = flat @ Rotation.from_euler("y", 40, degrees=True).as_matrix() + [0, 0, 3]
    assert set(auto_detect(turned).choices["handedness"]) == {"right", "left"}


def test_confidences_gaps_and_padding_change_nothing(wave):
    rng = np.random.default_rng(0)
    array = np.dstack([wave, rng.random(wave.shape[:2])])
    array[np.arange(30), rng.integers(25, size=30), 1] = np.nan
    array = np.concatenate([array, np.zeros((270, 25, 4))])
    interpretation = only_reading(array.reshape(300, 100))
    joints = interpretation.joints(array.reshape(300, 100))[:30, 0]
    is_gap = np.isnan(array[:30]).any(-1)
    assert np.allclose(joints[~is_gap], wave[~is_gap]) and not joints[is_gap].any()
    assert np.allclose(interpretation.confidence(array.reshape(300, 100))[:, 0], array[..., 3])


def test_one_frame_of_one_or_two_people_is_told_from_two_frames(wave):
    for array, shape in [
        (wave[0], (1, 1)),
        (wave[:1].reshape(1, 75), (1, 1)),
        (wave[None, :2], (2, 1)),
        (np.stack([wave[0], wave[0] + [1, 0, 0]])[None], (1, 2)),
    ]:
        assert only_reading(array).joints(array).shape == (*shape, 25, 3)


def test_2d_keypoints_are_named(wave):
    body = convert(wave, NTU25, COCO17)
    scores = np.random.default_rng(0).uniform(0.4, 1, (*body.shape[:2], 1))
    for array in [
        body[..., :2],
        body[..., :2].reshape(30, 34),
        body * [1, 1, 0],
        np.dstack([body[..., :2], scores]),
        np.dstack([body[..., :2] * 400, scores])[:1],
        np.dstack([wave[:, :18, :2] * 400 + 500, np.full((30, 18), 0.9)]),
    ]:
        verdict = auto_detect(array)
        assert verdict.is_2d and not verdict.interpretations and "2D keypoints" in verdict.fault


def test_a_tangle_has_no_reading(wave):
    rng = np.random.default_rng(0)
    for _ in range(20):
        assert "fit no known layout" in auto_detect(wave[:, rng.permutation(25)]).fault
    arms_swapped = convert(wave, NTU25, H36M17)[:, [*range(11), 14, 15, 16, 11, 12, 13]]
    assert not auto_detect(arms_swapped).interpretations


def test_what_is_stated_wrongly_is_refused_with_what_fits(wave):
    coco = convert(wave, NTU25, COCO17)
    assert auto_detect(coco, Convention("h36m17")).fault.endswith("do not fit layout h36m17; they fit layout coco17")
    assert "not in the unit mm" in auto_detect(coco, Convention(unit="mm")).fault
    assert "is not the 25 joints of layout ntu25" in auto_detect(coco, Convention("ntu25")).fault
    with pytest.raises(viewshift.UserError, match="up is 'north', not one of y, -y"):
        Convention(up="north")
    with pytest.raises(viewshift.UserError, match="no order of axes"):
        Convention(axes="T,T,C")


def test_another_data_set_s_order_of_the_same_joints_is_undone(wave):
    joints = convert(wave, NTU25, KINECT20)
    for name, order in KINECT20.other_orders.items():
        array = joints[:, np.argsort(order)]
        assert f"in the order of {name}" in auto_detect(array, Convention("kinect20")).fault
        interpretation = only_reading(array)
        assert interpretation.convention.joint_order == name and np.allclose(interpretation.joints(array)[:, 0], joints)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(), (0, 25, 3), (75,), (9, 25, 3), (9, 17, 2), (2, 2, 17, 3), (4, 51), (1, 1, 1)])
def test_numbers_that_are_no_body_give_a_cause(shape):
    noise = np.random.default_rng(0).normal(size=shape)
    for array in (noise, noise * 0, noise * np.nan, noise * np.inf, noise * 1e300, noise * 1e-40, noise > 0):
        verdict = auto_detect(np.asarray(array))
        assert verdict.fault and not verdict.interpretations
