"""The flow from any side, against known answers."""

import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import makers
import recordings
import viewshift
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.drawing.projection import Grip
from viewshift.errors import Unfit
from viewshift.models.external.user_model import ExternalModel
from viewshift.models.references import FLOW_MODEL, flow_model
from viewshift.panels.any_camera import encoded_source
from viewshift.panels.contents import Ring
from viewshift.panels.flow_painting import FlowLook
from viewshift.panels.stage import stage_of
from viewshift.sceneflow.crop_sources import rendered_crops


def error(flow):
    return np.square(flow.predicted - flow.crop.flow).sum() / np.square(flow.crop.flow).sum()


@given(st.floats(-180, 180), st.floats(-180, 180), st.floats(-180, 180), st.floats(8, 85), st.floats(0, 1.2))
def test_the_pointer_on_a_point_above_the_ring_gives_its_angle(angle, zero, azimuth, elevation, height):
    ring, camera = Ring(1.3, 1.2, zero), OrbitCamera(azimuth, elevation, 7)
    x, y, z = camera.pose(ring.points(angle, height))
    pixel = 300 + camera.focal(400) * x / z, 200 - camera.focal(400) * y / z
    assert np.cos(np.radians(Grip(height).angle(ring, camera, (600, 400), pixel) - angle)) > 1 - 1e-9


@pytest.mark.parametrize("angle", [-130, 0, 45])
def test_the_camera_is_drawn_on_the_side_from_which_it_sees(demo, angle):
    stage = stage_of(demo["wave-p1-c2"], "auto")
    drawn = stage.scene_with_camera(angle).frusta[-1].position[0, ::2]
    true = stage.source.moved_round(angle).pose.origin[::2]
    assert drawn / np.linalg.norm(drawn) == pytest.approx(true / np.linalg.norm(true), abs=1e-6)


def test_a_walk_to_the_right_goes_away_from_a_camera_on_the_left(tmp_path, walkers):
    standing = walkers.joints[0, 0] - walkers.joints[0, 0, 0] * [1, 0, 1]
    joints = standing + [0, -1, 3] + np.linspace(-0.2, 0.2, 21)[:, None, None] * [1, 0, 0]
    makers.write_ntu(tmp_path, "S001C001P001R001A001", joints)
    source = encoded_source(viewshift.open(tmp_path).clips[0], flow_model(FLOW_MODEL))
    assert source.stage.source.moved_round(90).pose.origin[0] < -2
    for angle, direction in ((0, (1, 0, 0)), (90, (0, 0, 1)), (180, (-1, 0, 0)), (-90, (0, 0, -1))):
        flow = source.flow_at(angle, [10])
        for values in (flow.crop.flow[10], flow.predicted[10]):
            total = values.sum((0, 1))
            assert total @ direction > 0.95 * np.linalg.norm(total)


@pytest.mark.parametrize(("name", "most"), [("studio-parts", 0.3), ("studio-depth", 0.6)])
def test_a_few_frames_at_a_time_give_the_models_own_prediction(demo, name, most):
    model = flow_model(name)
    source = encoded_source(demo["throw-p1-c1"], model)
    steps = source.flows_from(45, source.frames - 3)
    assert np.flatnonzero(~next(steps).predicted_picture(50, FlowLook()).pending).tolist() == [0, 1, 2, 88, 89, 90]
    *_, last = steps
    rig = replace(source.stage.rig, sensors=(source.stage.source.moved_round(45),))
    (crop,) = rendered_crops(rig, model.crop_format.size, model.crop_format.gap)
    whole = model.cross_flow(model.read_source(source.own.crops[0]), replace(crop, pose=last.crop.pose))
    assert np.allclose(last.crop.flow, crop.flow, atol=1e-6) and np.allclose(last.predicted, whole, atol=1e-5)
    assert error(last) < most
    assert error(replace(last, predicted=source.flow_at(-45).predicted)) > 1


@pytest.mark.parametrize("name", ["studio-parts", "studio-depth"])
@pytest.mark.parametrize("frames", [1, 2, 30])
def test_a_short_clip_or_an_empty_room_has_a_flow(name, frames, tmp_path):
    joints = makers.person(frames)
    joints[4:26] = 0
    makers.write_ntu(tmp_path, "S001C001P001R001A001", joints)
    source = encoded_source(viewshift.open(tmp_path).clips[0], flow_model(name))
    *_, flow = source.flows_from(90, 12)
    assert np.isfinite(flow.predicted).all() and not flow.predicted[10:20].any()


def test_real_depth_without_a_skeleton_borrows_that_of_another_camera(two_cameras, walkers, tmp_path):
    with pytest.raises(Unfit, match="rendered from a skeleton"):
        stage_of(viewshift.open(two_cameras).clips[1], "auto")
    shutil.copytree(two_cameras, tmp_path, dirs_exist_ok=True)
    makers.write_ntu(tmp_path, "S001C001P001R001A059", walkers.seen_from(recordings.POSES[1]).joints)
    source = encoded_source(viewshift.open(tmp_path).clips[1], flow_model(FLOW_MODEL))
    assert "recorded" in source.note and "C001's skeleton" in source.note
    seen = source.flow_at(0).crop.mannequin.joints[5:12]
    assert np.abs(seen - walkers.seen_from(recordings.POSES[2]).joints[5:12])[:, :, 0].max() < 0.04
    assert error(source.flow_at(120)) < 0.5


def test_a_model_that_reads_the_clip_itself_is_refused(demo):
    class Still:
        def predict(self, clip):
            return {"predicted": np.zeros((3, 5, 28, 28, 3))}

    clip = demo["wave-p1-c1"]
    with pytest.raises(Unfit, match="own cameras only"):
        encoded_source(clip, ExternalModel.of(Still(), clip))
