"""Placing real cameras from their depth."""

import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import recordings
import viewshift
from viewshift.geometry.cameras import Box, Intrinsics, on_circle
from viewshift.geometry.rotations import angle_of
from viewshift.sceneflow import camera_placement, cloud_fit
from viewshift.sceneflow.crop_sources import depth_crops
from viewshift.sceneflow.depth_crop import CropFormat
from viewshift.studio.render import cast
from viewshift.studio.sensor_rig import place_sensors

WITH_POSES = CropFormat(112, 2, poses=True)
TRUE = recordings.POSES[1].inverse().then(recordings.POSES[2])
PEOPLE = np.array([0, 0, 3.6])


@settings(max_examples=5)
@given(st.floats(-90, 90), st.floats(0.7, 2.2))
def test_any_heading_and_height_is_found_even_without_a_floor(walkers, heading, height):
    poses = on_circle(-heading / 2, 3.5, 1.4), on_circle(heading / 2, 3.1, height)
    lens = Intrinsics().cropped(Box(60, 20, 460, 420), 160)
    surfaces = (cast(walkers.at(np.arange(0, 18, 3)).seen_from(pose), lens) for pose in poses)
    clouds = [[lens.rays()[z > 0] * z[z > 0, None] for z in one.image(one.z)] for one in surfaces]
    fit = cloud_fit.fit_clouds(*clouds, np.arange(6) // 2)
    true = poses[0].inverse().then(poses[1])
    assert angle_of(fit.pose.rotation @ true.rotation.T) < 1.5
    assert np.linalg.norm(fit.pose(PEOPLE) - true(PEOPLE)) < 0.03


def test_one_take_without_skeletons_places_either_camera_and_says_how_surely(two_cameras):
    first, second = viewshift.open(two_cameras).clips
    for clip, true in ((first, TRUE), (second, TRUE.inverse())):
        source, other = depth_crops(clip, WITH_POSES)
        pose = source.pose.inverse().then(other.pose)
        assert angle_of(pose.rotation @ true.rotation.T) < 1 and np.linalg.norm(pose(PEOPLE) - true(PEOPLE)) < 0.02
        assert f"m from {clip.camera_name}" in other.placed and "± 0." in other.placed and "1 take." in other.placed


def test_a_setup_is_placed_once_from_a_bounded_sample_and_again_when_a_file_changes(two_cameras, tmp_path, monkeypatch):
    for action in range(1, 6):
        for clip in two_cameras.iterdir():
            shutil.copytree(clip, tmp_path / f"{clip.name[:-3]}{action:03d}")
    fits = []
    fit_clouds = cloud_fit.fit_clouds
    monkeypatch.setattr(cloud_fit, "fit_clouds", lambda *given: fits.append(given) or fit_clouds(*given))
    monkeypatch.setattr(camera_placement, "MOST_TAKES", 2)
    monkeypatch.setattr(camera_placement, "_MOMENTS", 6)
    placed = [camera_placement.place_camera(clip, 3 - clip.camera) for clip in viewshift.open(tmp_path)]
    assert len(fits) == 1 and {one.takes for one in placed} == {2}
    next((tmp_path / "S001C002P001R001A001").iterdir()).touch()
    camera_placement.place_camera(viewshift.open(tmp_path).clips[0], 2)
    assert len(fits) == 2


def test_cameras_that_share_no_surface_are_not_placed(walkers, tmp_path):
    recordings.write_take(tmp_path, walkers, poses={1: recordings.POSES[1]})
    other = place_sensors(viewshift.open("demo")["sit-down-p1-c1"]).mannequin
    recordings.write_take(tmp_path, other.at(np.arange(18) * 3), poses={2: recordings.POSES[2]})
    _, unplaced = depth_crops(viewshift.open(tmp_path).clips[0], WITH_POSES)
    assert unplaced.pose is None and "cannot be placed" in unplaced.placed


def test_rendered_cameras_keep_their_places_from_the_model(demo, studio_folder):
    for clip in (demo["wave-p1-c1"], viewshift.open(studio_folder).clips[0]):
        assert [view.pose for view in depth_crops(clip, WITH_POSES)] == [None] * 3


def test_ntus_first_setup(real_two_cameras):
    found = camera_placement.place_camera(viewshift.open(real_two_cameras)["S001C001P001R001A008"], 2)
    assert found.sure and found.takes == camera_placement.MOST_TAKES
    assert (angle_of(found.pose.rotation), np.linalg.norm(found.pose.origin)) == pytest.approx((31.5, 2.15), rel=0.04)
