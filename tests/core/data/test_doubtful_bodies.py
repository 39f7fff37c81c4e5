"""Bodies that are in no unit or are no places, and those that a tracker's usual axes settle."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import makers
from bare_files import H36M, MEDIAPIPE, NAMES, Y_DOWN, A, assert_holds, crouching, skeleton_in, write_rows
from viewshift.data.autodetect.clip_source import Unsettled
from viewshift.data.catalogue import open_catalogue, save_answer
from viewshift.data.own_layouts import layout_from_names
from viewshift.errors import BadFile
from viewshift.export.figure.wording import data_notes
from viewshift.geometry.layouts import H36M17, KINECT20, NTU25, convert

CENTRED = H36M - H36M[:, :1]
WORLD = (MEDIAPIPE - MEDIAPIPE[:, 23:25].mean(1, keepdims=True)) * Y_DOWN
TURNED = WORLD @ Rotation.from_euler("y", 50, degrees=True).as_matrix()


@pytest.mark.parametrize("form", ["alone", "among others", "with its layout"])
def test_a_body_that_grows_is_brought_to_one_size_and_not_called_metres(tmp_path, form):
    growing = CENTRED * np.geomspace(0.6, 1.5, 20)[:, None, None]
    if form == "with its layout":
        makers.write_own(tmp_path / "a.npz", growing, "h36m17")
    else:
        np.save(tmp_path / "a.npy", growing * Y_DOWN)
    for name in "bc" if form == "among others" else "":
        np.save(tmp_path / name, CENTRED * Y_DOWN)
    skeleton = open_catalogue(tmp_path)["a"].skeleton()
    heights = np.ptp(skeleton.joints[:, 0, :, 1], axis=1)
    assert np.ptp(heights) < 0.03 and 1.4 < heights[0] < 1.8
    assert "changes size" in skeleton.taken and "metres" not in skeleton.taken


def test_a_stated_unit_keeps_a_growing_body_as_it_is(tmp_path):
    np.save(tmp_path / "a.npy", growing := CENTRED * np.geomspace(0.6, 1.5, 20)[:, None, None])
    save_answer(tmp_path, unit="m")
    assert_holds(tmp_path, growing)


@pytest.mark.parametrize("scales", [(0.9, 0.5, 1.25), (0.17, 0.3, 0.4)], ids=["upright picture", "wide picture"])
@pytest.mark.parametrize("others", ["", "bc"], ids=["alone", "among others"])
def test_picture_landmarks_less_the_hips_are_named(tmp_path, scales, others):
    np.save(tmp_path / "a.npy", (TURNED if scales[0] > 0.5 else WORLD) * scales)
    for name in others:
        np.save(tmp_path / name, TURNED)
    assert "picture landmarks (approximate" in open_catalogue(tmp_path)["a"].skeleton().taken
    assert all("metres" in open_catalogue(tmp_path)[name].skeleton().taken for name in others)


@pytest.mark.parametrize(
    ("scales", "corner"),
    [
        ((0.3 * 9 / 16, 0.3, 0.55), (0.5, 0.5, 0)),
        ((0.4 * 16 / 9, 0.4, 2.4), (0.4, 0.6, 0)),
        ((200, -200, 700), (320, 240, 0)),
        ((200, -200, 700), (320, -240, 0)),
    ],
    ids=["wide", "upright", "pixels with y up", "pixels with y negated"],
)
def test_picture_landmarks_get_a_persons_shape_back(tmp_path, scales, corner):
    landmarks = TURNED * scales + corner
    landmarks[3] = np.nan
    for name in "ab":
        write_rows(tmp_path / f"{name}.csv", landmarks.reshape(20, 99).tolist())
    skeleton = open_catalogue(tmp_path)["a"].skeleton()
    assert "approximate" in skeleton.taken and np.flatnonzero(~skeleton.present).tolist() == [3]
    assert "approximate" in data_notes(open_catalogue(tmp_path).clips)[-1]
    read, true = skeleton.joints[skeleton.present], np.delete(TURNED, 3, 0) * Y_DOWN
    assert np.linalg.norm(read - true, axis=-1).mean() < 0.07


def test_numbers_that_make_no_person_at_any_scale_are_not_taken_for_picture_landmarks(tmp_path):
    scrambled = TURNED[:, np.r_[0:11, 15, 16, 11:15, 17:25, 27, 28, 25, 26, 29:33]]  # the limbs' joints
    np.save(tmp_path / "a.npy", scrambled * (0.17, 0.3, 0.4) + (0.5, 0.6, 0))
    with pytest.raises(BadFile, match="fit no known layout"):
        skeleton_in(tmp_path / "a.npy")


def test_metric_joints_on_a_floor_are_not_taken_for_picture_landmarks(tmp_path):
    np.save(tmp_path / "a.npy", on_floor := TURNED * Y_DOWN + [1, 0.9, 0])
    assert_holds(tmp_path, on_floor)


def test_a_stretched_body_of_any_layout_is_not_called_metres(tmp_path):
    np.save(tmp_path / "a.npy", CENTRED * [1.9, 0.9, 1])
    taken = skeleton_in(tmp_path).taken
    assert "lacks a person's proportions" in taken and "metres" not in taken


def test_someone_who_leans_back_before_a_kinect_has_y_up(tmp_path):
    body = crouching(layout=KINECT20) - [0, 0, 3]
    leaning = body @ Rotation.from_euler("x", 43, degrees=True).as_matrix().T
    np.save(tmp_path / "seen.npy", leaning + np.array([0, 0, 3]))
    assert_holds(tmp_path, leaning + np.array([0, 0, 3]))
    np.save(tmp_path / "seen.npy", leaning)
    with pytest.raises(Unsettled, match="--up y or z"):
        skeleton_in(tmp_path)


def test_weak_signs_of_right_handed_axes_are_enough_before_a_kinect(tmp_path):
    joints = A.copy()
    joints[..., 2] = 3 + 0.15 * (joints[..., 2] - 3)  # hardly anything points to the front
    np.save(tmp_path / "a.npy", joints)
    assert_holds(tmp_path, joints)
    np.save(tmp_path / "a.npy", joints - joints[:, :1])
    with pytest.raises(Unsettled, match="--handedness right or left"):
        skeleton_in(tmp_path)


def test_a_lifters_straight_limbs_are_right_handed_unless_they_say_otherwise(tmp_path):
    straight = convert(A, NTU25, H36M17)
    np.save(tmp_path / "a.npy", straight * Y_DOWN)
    assert_holds(tmp_path, straight)
    np.save(tmp_path / "a.npy", H36M * [1, -1, 1])
    assert_holds(tmp_path, H36M)


def test_offsets_from_parents_are_named(tmp_path):
    offsets = A.copy()
    for parent, child in NTU25.bones:
        offsets[:, child] = A[:, child] - A[:, parent]
    with pytest.raises(BadFile, match=r"offset from its parent, in layout ntu25(?!.*layout file)"):
        skeleton_in(write_rows(tmp_path / "a.txt", offsets.reshape(20, -1) * 100))


def test_a_missing_first_joint_is_named_and_the_advice_helps(tmp_path):
    path = write_rows(tmp_path / "a.csv", A[:, 1:].reshape(-1, 3))
    with pytest.raises(BadFile, match=r"24 joints, which fit layout ntu25 without its first.*layout file"):
        skeleton_in(path)
    save_answer(path, layout=write_rows(tmp_path / "mine.layout", [[name] for name in NAMES[1:]]))
    assert_holds(path, A[:, 1:])


@pytest.mark.parametrize("middle", [["neck", "head"], ["chest", "neck"], ["head"], ["pelvis", "nose"]], ids=str)
def test_a_trunk_that_lacks_joints_is_symmetric(middle):
    limbs = [
        f"{side} {part}"
        for side in ("left", "right")
        for part in ("hip", "knee", "ankle", "shoulder", "elbow", "wrist")
    ]
    layout = layout_from_names([*limbs, *middle])
    bones = set(map(frozenset, layout.bones))
    assert bones == {frozenset(layout.mirror[joint] for joint in bone) for bone in bones}
