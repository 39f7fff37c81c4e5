"""MSRDailyActivity3D, and N-UCLA as first published."""

import numpy as np
import pytest

from makers import first_kinect_depth, pair, person, write_msr, write_nucla, write_nucla_frames
from viewshift.data import pictures, splits
from viewshift.data.catalogue import open_catalogue
from viewshift.data.checks import inspect
from viewshift.errors import BadFile
from viewshift.geometry.layouts import KINECT20

JOINTS = person(4, x=0.5, layout=KINECT20)
NUCLA = "a03_s02_e01_v02"


def assert_depth_lies_under_the_joints(clip, modality):
    depth, skeleton = np.stack(list(pictures.depth_frames(clip, modality))), clip.skeleton()
    assert depth.shape == (4, 424, 512) and depth.dtype == np.uint16
    for frame in np.flatnonzero(skeleton.present[:, 0]):
        body = skeleton.joints[frame, 0]
        u, v = skeleton.intrinsics().project(body).round().astype(int).T
        np.testing.assert_allclose(depth[frame, v, u] / 1000, body[:, 2], atol=0.12)
    return depth


def test_msr_joins_skeleton_and_masked_depth(tmp_path):
    write_msr(tmp_path / "one", "a14_s03_e02", JOINTS)
    (tmp_path / "two").mkdir()
    (tmp_path / "one" / "a14_s03_e02_depth.bin").rename(tmp_path / "two" / "A14_S03_E02_DEPTH.BIN")
    (clip,) = open_catalogue(tmp_path / "two", tmp_path / "one")
    assert (clip.dataset.key, clip.action, clip.performer) == ("msr", "play guitar", 3)
    np.testing.assert_array_equal(clip.skeleton().joints[:, 0], JOINTS)
    depth = assert_depth_lies_under_the_joints(clip, "masked depth")
    assert set(np.unique(depth)) == {0, *np.unique(first_kinect_depth(JOINTS))} - {4000}
    assert open_catalogue(tmp_path / "two").clips[0].modalities == ("masked depth",)


def test_msr_frames_have_none_one_or_two_bodies(tmp_path):
    joints = pair(20, layout=KINECT20)
    joints[0], joints[1, 1] = 0, 0
    skeleton = open_catalogue(write_msr(tmp_path, "a01_s01_e01", joints, depth=False)).clips[0].skeleton()
    np.testing.assert_array_equal(skeleton.joints, joints)


def test_msr_trains_on_odd_performers(tmp_path):
    for performer in range(1, 11):
        (tmp_path / f"a01_s{performer:02d}_e01_depth.bin").touch()
    clips = open_catalogue(tmp_path).clips
    sides = splits.split(clips, splits.protocol_named("auto", clips), 1)
    assert [[clip.performer for clip in side] for side in sides] == [[1, 3, 5, 7, 9], [2, 4, 6, 8, 10]]


def test_nucla_frames_are_in_step_and_come_before_the_json(tmp_path):
    joints = JOINTS * np.array([1, 0, 1, 1], np.float32)[:, None, None]
    write_nucla(tmp_path / "all", NUCLA, JOINTS[:3])
    write_nucla_frames(tmp_path / "original", NUCLA, joints)
    (clip,) = open_catalogue(tmp_path)
    assert (clip.name, clip.action, clip.camera, clip.performer) == (NUCLA, "drop trash", 2, 2)
    np.testing.assert_array_equal(clip.skeleton().joints[:, 0], joints)
    assert_depth_lies_under_the_joints(clip, "full depth")
    assert not inspect(clip, decode=True)[1]


def test_nucla_depth_alone_or_beside_the_json(tmp_path):
    folder = write_nucla_frames(tmp_path, NUCLA, JOINTS, skeletons=False)
    for path in (tmp_path, folder, next(folder.glob("*depth.png"))):
        assert open_catalogue(path)[NUCLA].modalities == ("full depth",)
    write_nucla(tmp_path, NUCLA, JOINTS)
    assert_depth_lies_under_the_joints(open_catalogue(tmp_path)[NUCLA], "full depth")
    with pytest.raises(BadFile, match="must be view_1"):
        open_catalogue(folder.rename(tmp_path / folder.name))
