from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import recordings
import viewshift
from viewshift.drawing.palette import DARK
from viewshift.evaluation.metrics.squared_error import flow_errors
from viewshift.geometry.cameras import Intrinsics
from viewshift.geometry.layouts import NTU25
from viewshift.geometry.rotations import Rigid, from_angles
from viewshift.models.body_parts.examples import FilmedPairs
from viewshift.models.body_parts.patches import SAMPLE_PLACES, find_patches
from viewshift.models.body_parts.people import Poses, match_cameras, tell_people_apart
from viewshift.models.body_parts.spec import BodyPartsSpec
from viewshift.models.body_parts.task import loss_terms
from viewshift.models.checkpoint import new_network
from viewshift.models.model_input import ModelInput
from viewshift.panels.body_parts import part_picture
from viewshift.panels.relief import Relief
from viewshift.sceneflow.crop_sources import depth_crops
from viewshift.studio.sensor_rig import place_sensors
from viewshift.studio.variety import Variety

SMALL = BodyPartsSpec(width=16, part_blocks=1, motion_blocks=1, gap=2)


@pytest.fixture(scope="module")
def model():
    return viewshift.load_model("studio-parts", device="cpu")


@pytest.fixture(scope="module")
def wave(demo, model):
    return depth_crops(demo["wave-p1-c1"], model.crop_format)


@pytest.fixture(scope="module")
def walk(two_cameras, model):
    return depth_crops(viewshift.open(two_cameras).clips[0], model.crop_format)


def tensors(batch):
    return type(batch)(*map(tensors, batch)) if isinstance(batch, tuple) else torch.from_numpy(batch)


def pair_batch(demo, name, variety):
    pairs = FilmedPairs([place_sensors(demo[name]).mannequin], SMALL, variety, seed=0)
    return pairs.batch(np.zeros(1, int), 3, None)


@settings(max_examples=20)
@given(st.integers(0, 111), st.integers(0, 111), st.floats(1, 5))
def test_a_patch_is_where_its_pixels_are_and_samples_about_itself(row, column, z):
    intrinsics = Intrinsics(150, 40, 70, 112, 112)
    depth = np.zeros((2, 2, 112, 112), np.float32)
    depth[1, 0, row, column] = z
    depth[1, 1] = np.arange(1, 113)[:, None]
    patches = find_patches(depth, [Intrinsics(), intrinsics])
    assert patches.place.tolist() == [784 + row // 4 * 28 + column // 4] and patches.coverage == 1 / 16
    assert np.allclose(patches.point, intrinsics.rays()[row, column] * z * [1, -1, 1], atol=1e-4)
    places = SAMPLE_PLACES + np.array([row, column]) // 4 * 4
    inside = ((places >= 0) & (places < 112)).all(1)
    assert np.array_equal(patches.samples[0, 1], (places[:, 0] + 1) * inside)


def test_the_true_shares_and_turn_carry_one_cameras_flow_to_the_other(demo):
    batch = pair_batch(demo, "walk-p1-c1", Variety())
    shares = batch.shares[:, :-1] * batch.patches.coverage[:, None]
    first, second = batch.frame == 0, batch.frame == 1
    velocities = np.linalg.solve(
        shares[first].T @ shares[first] + 0.05 * np.eye(21), shares[first].T @ batch.flow[first]
    )

    def error(turn):
        return np.square(shares[second] @ velocities @ turn.T - batch.flow[second]).sum()

    assert error(batch.turn[1]) < 0.3 * np.square(batch.flow[second]).sum()
    assert error(batch.turn[1]) < 0.6 * error(batch.turn[0])


def test_every_weight_gets_a_gradient_and_two_people_have_a_place_each(demo):
    batch = pair_batch(demo, "wave-p1-c1", Variety(pairs=1))
    assert (batch.people.sum(0) > 20).all()
    network = new_network(SMALL, 0)
    sum(loss_terms(network, tensors(batch), 0.001).values()).backward()
    assert all(weights.grad.abs().max() > 0 for weights in network.parameters())


@settings(max_examples=20)
@given(st.floats(-1.5, 1.5), st.floats(-0.4, 0.4), st.booleans())
def test_cameras_are_matched_whichever_person_comes_first(heading, pitch, swapped):
    rng = np.random.default_rng(0)
    joints = rng.normal(0, 0.3, (5, 2, 21, 3)) + np.array([[[-0.5, 0, 3]], [[0.5, 0, 3]]])
    source = Poses(joints, np.ones((5, 2, 21)), rng.normal(size=(5, 2, 2, 3)))
    rotation, order = from_angles(np.array([pitch, heading, 0])), [1, 0] if swapped else [0, 1]
    other = Poses(joints @ rotation.T + 1, source.seen, source.directions @ rotation.T).at(np.arange(4), order)
    assert np.allclose(match_cameras(source, other)(joints), joints @ rotation.T + 1, atol=0.01)


def test_people_keep_their_places_as_they_walk_round_each_other():
    rng = np.random.default_rng(0)
    frame, person = np.arange(30).repeat(40), np.tile([0, 1], 600)
    angle = frame * np.pi / 29
    centres = (person - 0.5)[:, None] * np.column_stack([np.cos(angle), 0 * angle, np.sin(angle)])
    noise = rng.normal(0, 0.05, centres.shape)
    people = tell_people_apart(centres + noise, np.ones(1200), frame, 30)
    assert abs(np.corrcoef(people[:, 0], person)[0, 1]) > 0.99
    assert tell_people_apart(noise, np.ones(1200), frame, 30).shape == (1200, 1)


def test_the_bundled_model_moves_the_waving_arm_and_needs_the_right_source(demo, model, wave):
    meeting = depth_crops(demo["two-people-meeting-p2-c1"], model.crop_format)
    errors = flow_errors(model, [wave, meeting])
    assert errors["cross_view"] < 0.3 and errors["wrong_source"] > 0.9
    assert model.seen_parts(model.read_source(meeting[0]), meeting[2]).velocities.shape[1] == 2
    speeds = np.linalg.norm(model.seen_parts(model.read_source(wave[0]), wave[1]).velocities, axis=-1).mean((0, 1))
    assert speeds[NTU25.pair("hand")].max() > 4 * speeds[[NTU25.centre, *NTU25.ankles]].max()


def test_a_clips_vector_is_nearer_to_another_cameras_than_to_another_actions(demo, model):
    names = ("wave-p1-c1", "wave-p1-c3", "kick-p1-c1")
    wave, from_the_side, kick = model.embed([ModelInput(demo[name]) for name in names])
    assert np.linalg.norm(wave - from_the_side) < 0.5 * np.linalg.norm(wave - kick)


@pytest.mark.parametrize("name", ["studio-parts", "studio-depth"])
def test_nothing_of_the_other_cameras_own_motion_reaches_its_prediction(name, wave, walk):
    model = viewshift.load_model(name)
    for source, other, *_ in (wave, walk):
        moving, still = (
            np.square(model.cross_flow(model.read_source(one), other)).sum()
            for one in (source, recordings.frozen(source, 10))
        )
        assert still < 0.02 * moving


def patch_points(view):
    """(T, 28, 28, 3) the nearest point of each patch, in the room, and the share of the patch that has depth."""
    patches = view.depth.reshape(-1, 28, 4, 28, 4)
    nearest = np.where(patches > 0, patches, 99).min((2, 4))
    points = view.intrinsics.cropped(view.box, 28).rays() * nearest[..., None]
    return recordings.POSES[view.camera].inverse()(points), (patches > 0).mean((2, 4))


@pytest.mark.parametrize("placed", [True, False])
def test_each_walker_gets_their_own_motion_and_the_seat_and_the_floor_none(model, walk, placed):
    source, other = walk if placed else (replace(view, pose=None) for view in walk)
    in_room = model.cross_flow(model.read_source(source), other) * [1, -1, 1] @ recordings.POSES[2].rotation
    points, covered = patch_points(other)
    velocity = in_room / np.maximum(covered, 0.01)[..., None]
    x, y, z = np.moveaxis(points, -1, 0)
    for side in (-1, 1):
        trunk = (covered > 0.5) & (y > 0.9) & (side * x > 0.3) & (z < 0.5)
        assert velocity[trunk].mean(0) == pytest.approx([-0.03 * side, 0, 0], abs=0.004)
    seat = (covered > 0) & (np.linalg.norm(points - recordings.SEAT, axis=-1) < 0.45)
    floor = (covered > 0) & (y < 0.03) & (np.abs(x) < 0.2)
    for still in (seat, floor):
        assert still.sum() > 50 and np.linalg.norm(velocity[still], axis=-1).mean() < 0.002


def test_a_real_cameras_pose_comes_before_the_models_own_guess(model, walk):
    source, other = walk
    elsewhere = replace(other, pose=other.pose.then(Rigid(np.eye(3), np.array([0, 0, 5]))))
    here, there = (np.abs(model.cross_flow(model.read_source(source), view)).sum() for view in (other, elsewhere))
    assert there < 0.01 * here


def test_the_picture_of_parts_shows_the_seat_and_the_floor_as_no_body(model, walk):
    source, other = walk
    colours = part_picture(Relief(other), model.seen_parts(model.read_source(source), other)).frames
    points, covered = patch_points(other)
    is_plain = np.abs(colours.astype(int) - DARK["floor"]).max(-1) < 20
    seat = (covered > 0) & (np.linalg.norm(points - recordings.SEAT, axis=-1) < 0.45)
    floor = (covered > 0) & (points[..., 1] < 0.03) & (np.abs(points[..., 0]) < 0.2)
    trunks = (covered > 0.5) & (points[..., 1] > 0.9)
    assert min(is_plain[seat].mean(), is_plain[floor].mean()) > 0.8 and is_plain[trunks].mean() < 0.05


def test_someone_whom_the_source_does_not_see_is_not_given_anothers_motion(model, walk):
    source, other = walk
    alone = replace(source, depth=source.depth * (np.arange(112) < 50))
    speeds = np.linalg.norm(model.cross_flow(model.read_source(alone), other), axis=-1)
    x = patch_points(other)[0][..., 0]
    assert speeds[x > 0.3].sum() < 0.02 * speeds[x < -0.3].sum()


@pytest.mark.parametrize("frames", [1, 2, 40])
@pytest.mark.parametrize("empty_from", [0, 1])
def test_short_and_empty_depth_gives_finite_flow(model, wave, frames, empty_from):
    depth = wave[0].depth[:frames].copy()
    depth[empty_from:] = 0
    odd = replace(wave[0], depth=depth)
    source = model.read_source(odd)
    for flow in (model.own_flow(source, odd), model.cross_flow(source, wave[1]), model.cross_flow(source, odd)):
        assert flow.shape == (frames, 28, 28, 3) and np.isfinite(flow).all()
