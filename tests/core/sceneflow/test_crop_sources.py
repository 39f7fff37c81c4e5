"""Real depth as the source, with the take's missing cameras rendered from its skeleton."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from makers import person, write_utd
from viewshift.data.catalogue import open_catalogue
from viewshift.geometry.layouts import KINECT20
from viewshift.geometry.rotations import yaw
from viewshift.sceneflow.crop_sources import depth_crops
from viewshift.sceneflow.depth_crop import CropFormat

SPEC = CropFormat(size=56, gap=1)


@pytest.fixture
def clip(tmp_path):
    """Someone who stands for ten frames, and then moves right by 2 cm a frame."""
    joints = person(1, layout=KINECT20) + np.maximum(np.arange(24) - 10, 0)[:, None, None] * [0.02, 0, 0]
    write_utd(tmp_path, "a23_s1_t1", joints)
    return open_catalogue(tmp_path).clips[0]


def test_the_source_stays_real_and_the_other_cameras_are_rendered_in_step_with_it(clip):
    source, *others = depth_crops(clip, SPEC)
    (recorded,) = depth_crops(clip, SPEC, "recorded")
    np.testing.assert_array_equal(source.depth, recorded.depth)
    assert (source.rendered, source.flow, source.detail) == (False, None, "Recorded depth.")
    assert [(view.camera, view.rendered) for view in others] == [(2, True), (3, True)]
    source_moves = np.flatnonzero((source.depth[1:] != source.depth[:-1]).any((1, 2)))[0]
    for view, turn in zip(others, (-45, 45), strict=True):
        assert view.detail.startswith("Rendered from the skeleton of C001")
        assert len(view.depth) == len(view.flow) == len(source.depth)
        speed = np.linalg.norm(view.flow, axis=-1).max((1, 2))
        assert np.flatnonzero(speed > 0.01)[0] == source_moves == 10
        direction = view.flow[16].sum((0, 1))
        np.testing.assert_allclose(direction / np.linalg.norm(direction), yaw(turn) @ [1, 0, 0], atol=0.05)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda s: replace(s, joints=s.joints - s.joints[0, 0, 1]), "centred or turned"),
        (lambda s: replace(s, joints=s.joints[3:], present=s.present[3:]), "21 frames of joints and 24 of depth"),
    ],
)
def test_nothing_is_rendered_from_joints_that_do_not_match_the_depth(clip, change, cause):
    skeleton = change(clip.skeleton())
    (source,) = depth_crops(replace(clip, read_skeleton=lambda: skeleton, neighbours={}), SPEC)
    assert cause in source.detail


def test_only_the_given_mates_are_read(studio_folder, tmp_path):
    shutil.copytree(studio_folder, tmp_path / "real", ignore=shutil.ignore_patterns("*.json"))
    first, second, _ = open_catalogue(tmp_path / "real").takes[0]

    def kinds(*arguments, **options):
        return [(view.camera, view.rendered) for view in depth_crops(second, SPEC, *arguments, **options)]

    assert kinds() == [(2, False), (1, False), (3, False)]
    assert kinds(mates={first}) == [(2, False), (1, False), (3, True)]
    assert kinds("recorded", mates={first}) == [(2, False), (1, False)]
    assert kinds(alone=True) == [(2, False)]
    assert kinds("rendered", alone=True) == [(2, True)]
    assert all(view.rendered for view in depth_crops(open_catalogue(studio_folder).clips[0], SPEC))
