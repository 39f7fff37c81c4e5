"""UTD-MHAD, and what it takes to add a data set."""

import pickle
import re

import numpy as np
import pytest
from scipy.io import savemat

from makers import first_kinect_depth, person, write_utd
from viewshift.clip import Clip, DataSet, DepthFormat, SplitProtocol, even_performers_test
from viewshift.data import pictures, splits
from viewshift.data.catalogue import open_catalogue
from viewshift.data.checks import inspect
from viewshift.data.discovery import scan
from viewshift.data.formats import registry
from viewshift.geometry.anatomy import order_fault
from viewshift.geometry.cameras import FIRST_KINECT, Intrinsics
from viewshift.geometry.layouts import KINECT20
from viewshift.sceneflow.prepared import prepare

JOINTS = person(6, stride=1.0, layout=KINECT20)


def depth_of(clip):
    return np.stack(list(pictures.depth_frames(clip, "masked depth")))


def test_the_depth_lies_under_the_joints_of_the_same_frame(tmp_path):
    write_utd(tmp_path, "a27_s3_t2", JOINTS)
    (clip,) = open_catalogue(tmp_path)
    assert (clip.name, clip.action, clip.performer) == ("a27_s3_t2", "squat", 3)
    np.testing.assert_array_equal(clip.skeleton().joints[:, 0], JOINTS)
    depth = depth_of(clip)
    assert depth.shape == (6, 424, 512) and not inspect(clip, decode=True)[1]
    for frame, body in zip(depth[:4], JOINTS, strict=False):
        u, v = clip.skeleton().intrinsics().project(body).round().astype(int).T
        np.testing.assert_allclose(frame[v, u] / 1000, body[:, 2], atol=0.12)
    np.testing.assert_array_equal(depth[5], depth[3])


def test_odd_subjects_train_and_a_clip_can_go_to_another_process(tmp_path):
    for subject in range(1, 9):
        (tmp_path / f"a1_s{subject}_t1_depth.mat").touch()
    clips = open_catalogue(tmp_path).clips
    sides = splits.split(clips, splits.protocol_named("auto", clips), 1)
    assert [[clip.performer for clip in side] for side in sides] == [[1, 3, 5, 7], [2, 4, 6, 8]]
    assert pickle.loads(pickle.dumps(clips[0])).dataset == clips[0].dataset


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"depth": np.ones((240, 320, 6))}, "no array of numbers named 'd_depth'"),
        ({"d_depth": np.ones((120, 160, 6))}, "not (240, 320, frames)"),
        ({"d_depth": np.full((240, 320, 6), 2.9)}, "not in millimetres"),
    ],
)
def test_a_wrong_depth_file_is_named_with_its_cause(tmp_path, content, cause):
    savemat(write_utd(tmp_path, "a1_s1_t1", JOINTS), content)
    (problem,) = inspect(open_catalogue(tmp_path).clips[0], decode=True)[1]
    assert "a1_s1_t1_depth.mat" in problem.cause and cause in problem.cause


def test_a_depth_file_that_is_cut_short_is_named(tmp_path):
    path = write_utd(tmp_path, "a1_s1_t1", JOINTS)
    path.write_bytes(path.read_bytes()[:-500])
    (problem,) = inspect(open_catalogue(tmp_path).clips[0], decode=True)[1]
    assert path.name in problem.cause


def test_a_new_data_set_with_its_own_depth_format_is_one_record_and_one_line(tmp_path, monkeypatch):
    depth_format = DepthFormat(FIRST_KINECT, lambda path: len(np.load(path)), lambda path: iter(np.load(path)))
    protocols = (SplitProtocol("toy-xsub", even_performers_test),)
    toy = DataSet("toy", "Toy", ("stroll",), 30, protocols=protocols, depth_format=depth_format)

    def clips(path):
        return [Clip(path.stem, toy, path.stem, 0, {"masked depth": path}, performer=int(path.stem[-1]))]

    readers = [registry.FileReader(re.compile(r"toy\d\.npy"), clips, toy.key), *registry.READERS]
    monkeypatch.setattr(registry, "READERS", readers)
    monkeypatch.setattr(scan, "READERS", readers)
    for performer in (1, 2):
        np.save(tmp_path / f"toy{performer}.npy", first_kinect_depth(JOINTS) % 4000)
    found = open_catalogue(tmp_path).clips
    assert "toy" in registry.dataset_keys()
    assert splits.split(found, splits.protocol_named("auto", found), 1) == ([found[0]], [found[1]])
    depth = prepare(found[0], 56, 1).read(np.arange(6)).depth
    assert np.median(depth[depth > 0]) == pytest.approx(3, abs=0.1)


def test_real_depth_is_in_step_with_the_real_skeleton(real_data):
    if not (real_data / "utd").is_dir():
        pytest.skip("VIEWSHIFT_TEST_DATA has no utd folder")
    catalogue = open_catalogue(real_data / "utd")
    assert len(catalogue) == 861
    rays = Intrinsics().rays()
    distances = {-2: [], 0: [], 2: []}  # by the shift of the depth, from a quick hand to the nearest point
    for name in ("a1_s1_t1", "a5_s3_t1", "a13_s5_t1", "a17_s7_t1"):
        joints = catalogue[name].skeleton().joints[:, 0]
        assert order_fault(joints, KINECT20) is None
        depth = depth_of(catalogue[name])
        hand = joints[:, KINECT20.hands[1]]
        speed = np.linalg.norm(np.gradient(hand, axis=0), axis=1)
        for frame in 2 + np.argsort(speed[2:-4])[-8:]:
            for shift, found in distances.items():
                z = depth[frame + shift]
                points = rays[z > 0] * z[z > 0, None] / 1000
                found.append(np.linalg.norm(points - hand[frame], axis=1).min())
    assert np.mean(distances[0]) < min(0.06, np.mean(distances[-2]), np.mean(distances[2]))
