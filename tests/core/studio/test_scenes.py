"""What the studio adds for training: walks, props, masks and a sensor's faults."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import makers
from viewshift.geometry.cameras import Box, Intrinsics, on_circle
from viewshift.geometry.layouts import NTU25
from viewshift.geometry.rotations import unit
from viewshift.studio.mannequin import Mannequin
from viewshift.studio.masked_depth import Mask, as_sensed
from viewshift.studio.props import with_props
from viewshift.studio.render import cast, motion
from viewshift.studio.scene import TrainingScene
from viewshift.studio.sensor_rig import place_sensors
from viewshift.studio.variety import Variety, together, walk

SEEDS = st.integers(0, 10_000)
POSE = on_circle(0, 3, 1.5)
BOX = Box(100, 50, 420, 370)
LENS = Intrinsics().cropped(BOX, 112)


@pytest.fixture(scope="module")
def waving(demo):
    return place_sensors(demo["wave-p1-c1"]).mannequin


def bone_lengths(joints):
    parents, children = np.array([bone for bone in NTU25.bones if "thumb" not in NTU25.joints[bone[1]]]).T
    return np.linalg.norm(joints[..., children, :] - joints[..., parents, :], axis=-1)


@given(SEEDS)
def test_a_walker_keeps_their_bones_and_has_a_foot_on_the_floor_that_lags_the_body(waving, seed):
    pose = waving.joints[0, 0]
    joints = walk(pose, np.arange(-40, 50), np.random.default_rng(seed))
    assert np.allclose(bone_lengths(joints), bone_lengths(pose), atol=1e-4)
    ankles = joints[:, NTU25.ankles]
    assert np.abs(ankles[..., 1].min(1) - 0.08).max() < 0.08
    speed = np.linalg.norm(np.diff(joints[:, 0, ::2], axis=0), axis=-1)
    slower_foot = np.linalg.norm(np.diff(ankles[..., ::2], axis=0), axis=-1).min(1)
    assert speed[40:50].max() > 0.003 and slower_foot.sum() < 0.5 * speed.sum()


def test_two_people_face_each_other_as_a_rule(waving):
    facing = []
    for seed in range(20):
        joints = together(waving, waving, np.random.default_rng(seed)).joints[0]
        left, right = joints[0, NTU25.pair("shoulder")]
        facing.append(unit(np.cross([0, 1, 0], right - left)) @ unit(joints[1, 0] - joints[0, 0]))
    assert np.median(facing) > 0.5


@given(SEEDS)
def test_furniture_is_still_and_no_body_and_a_held_thing_goes_with_its_joints(waving, seed):
    bare = waving.at(np.zeros(2))
    moving = replace(bare, joints=bare.joints + np.float32([[[[0, 0, 0]]], [[[0.1, 0, 0]]]]))
    furnished = with_props(moving, np.random.default_rng(seed))
    seen = furnished.seen_from(POSE)
    assert np.allclose(seen.capsules()[0], POSE(furnished.capsules()[0]), atol=1e-5)
    now, later = seen.at(np.zeros(1)), seen.at(np.ones(1))
    surface = cast(now, LENS)
    is_body = seen.end_shares().sum((1, 2))[surface.capsule] / 2
    assert np.allclose(motion(surface, now, later), is_body[:, None] * [0.1, 0, 0], atol=1e-4)


def test_whoever_sits_gets_a_chair_under_them_as_a_rule(demo):
    sitting = place_sensors(demo["sit-down-p1-c1"]).mannequin
    hips = sitting.joints[-1, 0, 0]
    gaps = []
    for seed in range(12):
        props = with_props(sitting, np.random.default_rng(seed)).props
        furniture = props.offsets[~props.weights.any((1, 2))].mean(1)
        gaps.append(np.linalg.norm(furniture - hips, axis=-1).min(initial=9))
    assert 0.1 < np.median(gaps) < 0.25


def test_a_mask_cuts_off_whoever_leaves_its_rectangle_or_its_range(waving):
    surface = cast(waving.at(np.zeros(1)).seen_from(POSE), LENS)
    whole = surface.image(surface.z)[0]
    kept = Mask(np.array([[0, 0], [260, 424]]), 1, 3.05).applied(surface, BOX)
    assert 0 < len(kept.z) < 0.6 * len(surface.z)
    assert np.array_equal(kept.image(kept.z)[0], whole * (whole < 3.05) * (np.arange(112) < 56))


def test_a_background_is_the_floor_or_an_upright_wall_behind_the_people():
    bodies = POSE(makers.person(10, x=-1, z=0, stride=2) + np.float32([0, 1, 0]))
    walls = 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        depth = Mask.about(bodies, Intrinsics(), rng).background(BOX, LENS, bodies, POSE.inverse(), rng)
        points = POSE.inverse()(LENS.rays()[depth > 0] * depth[depth > 0, None])
        wall = points[np.abs(points[:, 1]) > 1e-3]
        assert len(points) - len(wall) > 100
        if len(wall) > 50:
            walls += 1
            _, spread, axes = np.linalg.svd(wall - wall.mean(0), full_matrices=False)
            assert spread[2] < 0.01 and abs(axes[2, 1]) < 0.01
            assert (np.sign((POSE.inverse()(bodies) - wall[0]) @ axes[2]) == np.sign(-axes[2, 2])).all()
    assert 1 < walls < 10


def test_sensed_depth_has_noise_ragged_edges_and_the_background(waving):
    seen = waving.seen_from(POSE)
    surface = cast(seen.at(np.zeros(2)), LENS)
    clean = surface.image(surface.z)
    floor = np.where(
        np.arange(112)[:, None] > 80, np.linspace(6, 2, 112, dtype=np.float32)[:, None], np.zeros((1, 112), np.float32)
    )
    sensed = as_sensed(surface, seen.wears(), floor, np.random.default_rng(1))
    both, outline = (clean[0] > 0) & (sensed > 0).all(0), (sensed[0] > 0) != (sensed[1] > 0)
    assert 0.001 < np.median(np.abs(sensed[0] - sensed[1])[both]) < 0.03
    assert 5 < outline[:70].sum() < 0.3 * both.sum()
    on_floor = (clean[0] == 0) & (sensed > 0).all(0)
    assert on_floor.sum() > 500 and np.median(np.abs(sensed[0] - floor)[on_floor]) < 0.03


def test_the_first_kinects_depth_comes_in_steps(waving):
    seen = waving.seen_from(POSE)
    surface = cast(seen.at(np.zeros(1)), LENS)
    on_body = surface.image(surface.z) > 0
    sensed = (as_sensed(surface, seen.wears(), np.zeros((112, 112)), np.random.default_rng(seed)) for seed in range(12))
    levels = [len(np.unique(depth[on_body])) for depth in sensed]
    assert min(levels) < 80 < 300 < max(levels)


@pytest.mark.parametrize("sensor_noise", [0, 1])
def test_a_recording_has_props_and_a_mannequin_has_its_trackers_faults(waving, sensor_noise):
    still = Mannequin(waving.joints[:1], waving.present[:1])
    variety = Variety(jitter=1, sensor_noise=sensor_noise, props=1)
    scenes = [TrainingScene.draw(still, still, 8, variety, np.random.default_rng(seed)) for seed in range(5)]
    assert any(len(scene.mannequin.props.radii) for scene in scenes) == bool(sensor_noise)
    assert all((np.ptp(scene.mannequin.joints, axis=0).max() < 1e-5) == bool(sensor_noise) for scene in scenes)
