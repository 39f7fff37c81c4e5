import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import makers
import viewshift
from viewshift.data import pictures
from viewshift.data.io import images
from viewshift.geometry.cameras import Intrinsics, on_circle
from viewshift.geometry.layouts import NTU25
from viewshift.geometry.rotations import angle_of
from viewshift.sceneflow.crop_sources import rendered_crops
from viewshift.studio.mannequin import Mannequin
from viewshift.studio.render import cast, motion
from viewshift.studio.sensor_rig import place_sensors, view_of
from viewshift.studio.variety import Variety, gesturing, jittered, rebuilt, varied

TO_IMAGE = np.array([1, -1, 1])


def outside(points, mannequin):
    """(N, K) signed metres from each point to each capsule of a one-frame mannequin, worked out the slow way."""
    ends, radii, _ = mannequin.capsules()
    start, axis = ends[0, :, 0], ends[0, :, 1] - ends[0, :, 0]
    along = np.clip(((points[:, None] - start) * axis).sum(-1) / (axis**2).sum(-1), 0, 1)
    return np.linalg.norm(points[:, None] - start - along[..., None] * axis, axis=-1) - radii


def points_of(surface):
    return Intrinsics().rays().reshape(-1, 3)[surface.pixel] * surface.z[:, None]


@settings(max_examples=10)
@given(st.integers(0, 95), st.integers(0, 60))
def test_each_pixel_is_on_the_outermost_surface_and_its_flow_stays_on_its_capsule(demo, index, frame):
    mannequin = Mannequin.of(demo.clips[index].skeleton())
    now, later = mannequin.at(np.array([frame])), mannequin.at(np.array([frame + 3]))
    surface = cast(now, Intrinsics())
    points = points_of(surface)
    assert len(points) > 1500
    assert np.abs(outside(points, now).min(1)).max() < 1e-3
    assert outside(points * 0.997, now).min() > -1e-3
    moved = points + motion(surface, now, later) * TO_IMAGE
    assert np.abs(outside(moved, later)[np.arange(len(moved)), surface.capsule]).max() < 1e-3


def test_flow_is_right_down_and_away():
    now = Mannequin(makers.person(1)[:, None], np.ones((1, 1), bool))
    later = replace(now, joints=now.joints + np.array([0.01, 0.02, 0.03], np.float32))
    assert np.allclose(motion(cast(now, Intrinsics()), now, later), [0.01, -0.02, 0.03], atol=1e-5)


def test_frames_without_a_body_are_empty_and_nothing_flows_into_them(tmp_path):
    joints = makers.person(12)
    joints[5:8] = 0
    makers.write_ntu(tmp_path, "S001C001P001R001A001", joints)
    source = rendered_crops(place_sensors(viewshift.open(tmp_path).clips[0]), 112, 1)[0]
    assert source.depth.any((1, 2)).tolist() == joints.any((1, 2)).tolist()
    assert 0.01 < np.abs(source.flow).max() < 0.03  # the person walks 0.027 m a frame


def write_setup(folder, takes, wrong=()):
    """Cameras 1 and 2, 30° apart. In the `wrong` takes the second one's skeleton is 70° off."""
    for take in range(takes):
        body = makers.person(6, x=0.1 * take, z=0, seed=take) + np.array([0, 0.88, 0], np.float32)
        for camera, bearing in ((1, 0), (2, -30 + 70 * (take in wrong))):
            makers.write_ntu(folder, f"S001C00{camera}P00{take + 1}R001A001", on_circle(bearing, 3, 1.5)(body))
    return place_sensors(viewshift.open(folder).clips[0]).sensors


def test_a_camera_is_placed_from_its_setups_takes_past_the_bad_ones(tmp_path):
    _, second, third = write_setup(tmp_path, 8, wrong=(0, 3))
    assert angle_of(second.pose.rotation @ on_circle(-30, 3, 1.5).rotation.T) < 1
    assert "from 8 takes" in second.placed and "circle" in third.placed


def test_too_few_takes_leave_the_cameras_on_the_circle(tmp_path):
    assert "circle" in write_setup(tmp_path, 2)[1].placed


def test_virtual_sensors_have_the_views_that_ntus_cameras_do(demo):
    for take in (demo["wave-p1-c1"].take, demo["wave-p2-c1"].take):
        scene = place_sensors(replace(take.clips[0], setup=None))
        assert [view_of(scene.mannequin.seen_from(s.pose)) for s in scene.sensors] == [clip.view for clip in take]


def test_an_export_opens_as_three_rendered_cameras(studio_folder):
    catalogue = viewshift.open(studio_folder)
    assert [len(take) for take in catalogue.takes] == [3, 3]
    for clip in catalogue:
        assert clip.rendered and clip.action == "sitting down"
        assert clip.modalities == ("skeleton", "colour", "masked depth")
    skeleton, depth = clip.skeleton(), np.stack(list(pictures.depth_frames(clip, "masked depth")))
    column, row = skeleton.depth_pixels[3, 0, 1].round().astype(int)
    assert 0.05 < skeleton.joints[3, 0, 1, 2] - depth[3, row, column] / 1000 < 0.2
    column, row = skeleton.colour_pixels[0, 0, 1].round().astype(int)
    blue, green, red = next(images.colour_frames(clip.files["colour"]))[row, column].astype(int)
    assert min(blue, green) > red + 20  # the shirt
    assert viewshift.open(clip.files["skeleton"]).clips[0].rendered


def test_a_missing_depth_frame_is_named(studio_folder, tmp_path):
    folder = viewshift.open(studio_folder).clips[0].files["masked depth"]
    copy = shutil.copytree(folder, tmp_path / folder.name)
    (copy / "MDepth-00000003.png").unlink()
    with pytest.raises(viewshift.UserError, match="frame 3 is missing"):
        list(pictures.depth_frames(viewshift.open(copy).clips[0], "masked depth"))


def standing(demo, name="walk-p1-c1"):
    return place_sensors(demo[name]).mannequin


def bone_lengths(mannequin):
    parents, children = np.array(NTU25.bones).T
    return np.linalg.norm(mannequin.joints[:, 0, children] - mannequin.joints[:, 0, parents], axis=-1)


@pytest.mark.parametrize("seed", range(8))
def test_another_build_keeps_its_feet_on_the_floor_and_a_gesture_leaves_the_body_behind(demo, seed):
    walker, rng = standing(demo), np.random.default_rng(seed)
    other = rebuilt(walker, rng)
    assert 0.002 < np.abs(bone_lengths(other) - bone_lengths(walker)).max() < 0.1
    assert np.abs((other.joints - walker.joints)[:, 0, NTU25.ankles, 1]).max() < 0.04
    still = gesturing(walker, 9, rng)
    assert np.allclose(bone_lengths(still), bone_lengths(walker)[9], atol=1e-4)
    assert np.ptp(still.joints[:, 0, 0], axis=0).max() <= 0.16 * np.ptp(walker.joints[:, 0, 0], axis=0).max()


@pytest.mark.parametrize("seed", range(8))
def test_a_varied_motion_holds_its_window_and_a_partner_stands_apart(demo, seed):
    variety = Variety(0.2, 1.2, mirror=True, gestures=0.5, pairs=1, walks=0.4)
    motion, start = varied(standing(demo), standing(demo, "wave-p2-c1"), 12, variety, np.random.default_rng(seed))
    assert start + 12 < len(motion) and motion.present.shape[1] == 2 and np.isfinite(motion.joints).all()
    first, second = motion.joints[:, :, 0, 0].T
    assert 0.5 <= second.min() - first.max() <= 1.4


def test_a_trackers_faults_move_the_hands_more_than_the_trunk(demo):
    plain = standing(demo)
    faulty = [jittered(plain, np.random.default_rng(seed)).joints - plain.joints for seed in range(10)]
    tremble = np.abs(np.diff(faulty, axis=1)).mean((0, 1, 2, 4))
    assert 0 < 2 * tremble[NTU25.centre] < tremble[NTU25.pair("hand")].mean() < 0.02
