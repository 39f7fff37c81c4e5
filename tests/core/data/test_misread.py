"""Files that open, but mean something other than they seem to."""

import shlex

import numpy as np
import pytest

import makers
from viewshift.data.catalogue import open_catalogue
from viewshift.errors import BadFile
from viewshift.geometry import anatomy
from viewshift.geometry.layouts import KINECT20, LAYOUTS
from viewshift.geometry.rotations import yaw

NAME = "S001C001P001R001A001"
UTD = [3, 2, 1, 0, *range(4, 20)]
ACTION3D = [4, 8, 2, 1, 12, 16, 0, 5, 9, 6, 10, 7, 11, 13, 17, 14, 18, 15, 19, 3]


def read(path):
    (clip,) = open_catalogue(path)
    return clip.skeleton().joints[:, 0]


@pytest.mark.parametrize("scale", [0.3, 1, 400])
def test_confidences_are_not_depth(tmp_path, scale):
    joints = makers.person() * scale
    joints[..., 2] = np.random.default_rng(0).uniform(0.5, 0.95, joints.shape[:2])
    for path in (makers.write_gcn(tmp_path, "train", {NAME: joints}), makers.write_own(tmp_path / "a.npz", joints)):
        with pytest.raises(BadFile, match="2D keypoints"):
            read(path)


def test_a_true_depth_between_0_and_1_is_kept(tmp_path):
    joints = np.stack([makers.STANDING @ yaw(angle).T + [0, 0, 0.5] for angle in range(0, 90, 5)])
    np.testing.assert_allclose(read(makers.write_own(tmp_path / "a.npz", joints)), joints, atol=1e-6)


@pytest.mark.parametrize(
    ("up", "axes", "signs"), [("-y", [0, 1, 2], [1, -1, 1]), ("z", [0, 2, 1], 1), ("-z", [0, 2, 1], [1, -1, -1])]
)
def test_a_stated_up_axis_is_used(tmp_path, up, axes, signs):
    stored = makers.person()[..., axes] * signs
    np.testing.assert_array_equal(read(makers.write_own(tmp_path / "b.npz", stored, up=up)), makers.person())
    np.testing.assert_array_equal(read(makers.write_own(tmp_path / "c.npz", stored, up="y")), stored)


def test_an_unknown_up_axis_is_refused(tmp_path):
    with pytest.raises(BadFile, match="not one of y, -y, z, -z"):
        open_catalogue(makers.write_own(tmp_path / "a.npz", makers.person(), up="north"))


@pytest.mark.parametrize(("order", "name"), [(UTD, "UTD-MHAD"), (ACTION3D, "MSR Action3D")])
def test_a_known_joint_order_is_named_with_a_remedy_that_works(tmp_path, order, name, cli):
    joints = makers.person(layout=KINECT20)
    path = makers.write_own(tmp_path / "a.npz", joints[:, order], "kinect20")
    with pytest.raises(BadFile, match=f"do not fit layout kinect20.*{name}") as refusal:
        read(path)
    cli(*shlex.split(str(refusal.value).split("`")[1])[1:])
    np.testing.assert_array_equal(read(path), joints)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_most_tangles_are_refused(tmp_path, layout):
    joints = makers.person(layout=layout)
    assert read(makers.write_own(tmp_path / "good.npz", joints, layout.name)).shape == joints.shape
    tangles = [np.random.default_rng(seed).permutation(joints, axis=1) for seed in range(40)]
    refused = [tangle for tangle in tangles if anatomy.order_fault(tangle, layout)]
    assert len(refused) >= (24 if layout.name == "openni15" else 38)  # OpenNI's bones are all of much the same length
    with pytest.raises(BadFile, match=f"do not fit layout {layout.name}"):
        read(makers.write_own(tmp_path / "tangle.npz", refused[0], layout.name))


def test_ntus_text_under_a_users_own_name_is_a_clip(tmp_path):
    for name in (NAME, "my_take", f"{NAME} (1)"):
        makers.write_ntu(tmp_path, name, makers.person())
    catalogue = open_catalogue(tmp_path)
    assert [(clip.name, clip.dataset.key) for clip in catalogue] == [
        (NAME, "ntu"),
        (f"{NAME}_1", "own"),
        ("my_take", "own"),
    ]
    np.testing.assert_array_equal(catalogue["my_take"].skeleton().joints[:, 0], makers.person())
    assert [problem.clip for problem in catalogue.without_strays().problems] == [f"{NAME}_1", "my_take"]


def test_real_clips_raise_no_alarm(real_data):
    for clip in open_catalogue(real_data / "sbu", real_data / "nucla").clips[::5]:
        skeleton = clip.bodies()
        body = skeleton.joints[skeleton.present[:, 0], 0]
        assert not anatomy.order_fault(body, skeleton.layout) and not anatomy.other_up_axis(body, skeleton.layout)
