import shutil
from dataclasses import replace

import numpy as np
import pytest

import makers
import viewshift
from viewshift.drawing.flow_colours import to_rgb
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.drawing.projection import shapes
from viewshift.panels import builders, picture_frames
from viewshift.panels.camera_pictures import camera_panels
from viewshift.panels.flows import FlowRun, flow_panels
from viewshift.sceneflow.depth_crop import DepthCrop


def test_a_rendered_camera_draws_only_the_frames_that_are_shown_and_each_once(demo, monkeypatch):
    drawn, cast = [], picture_frames.cast
    monkeypatch.setattr(picture_frames, "cast", lambda posed, lens: drawn.append(len(posed)) or cast(posed, lens))
    picture = camera_panels(demo["wave-p1-c1"]).pictures[2]
    first, later, _ = (picture.pixels(frame) for frame in (0, 40, 40))
    assert sum(drawn) == 3 + 1 and not np.array_equal(first, later)
    assert np.stack(list(picture.frames)).shape == picture.frames.shape


@pytest.mark.parametrize("whole", [False, True])
@pytest.mark.parametrize("kind", ["colour", "depth"])
def test_the_skeleton_lies_on_the_person(studio_folder, demo, kind, whole):
    for clip in (viewshift.open(studio_folder).clips[0], demo["wave-p1-c1"]):
        picture = camera_panels(clip, kind, whole).pictures[2]
        column, row = (picture.bodies.points[5, 0, 1] * picture.frames.shape[2:0:-1]).astype(int)
        red, green, _ = picture.frames[5][row, column].astype(int)
        assert green > red + 20 if kind == "colour" else green > 60  # the shirt, or any depth at all
        assert picture.rendered


def test_a_bad_file_is_named_and_the_other_modalities_play(studio_folder, tmp_path):
    clip = viewshift.open(shutil.copytree(studio_folder, tmp_path / "data")).clips[0]
    clip.files["colour"].write_bytes(b"RIFF")
    clip.files["skeleton"].write_text("8\n1\n")
    cameras = camera_panels(clip)
    assert cameras.pictures[1].caption == "masked depth" and len(cameras.pictures[1]) == 8
    assert cameras.faults == (
        f"{clip.files['skeleton']}: cut short in frame 1 of 8",
        f"{clip.files['colour']}: cut short, or not a video that can be decoded",
    )


def test_infrared_alone_plays(studio_folder, tmp_path):
    shutil.copy(next(studio_folder.glob("*/*_rgb.avi")), tmp_path / "S001C001P001R001A001_ir.avi")
    pictures = camera_panels(viewshift.open(tmp_path).clips[0]).pictures
    assert (pictures[1].caption, len(pictures[1])) == ("infrared", 8) and "its own files" in pictures[2].message


@pytest.mark.parametrize(("action", "faint"), [(23, True), (55, False)])
def test_a_second_body_in_a_solo_action_is_marked_for_drawing_only(tmp_path, action, faint):
    makers.write_ntu(tmp_path, f"S001C001P001R001A0{action}", makers.pair())
    clip = viewshift.open(tmp_path).clips[0]
    assert camera_panels(clip).pictures[1].bodies.faint == (False, faint)
    assert clip.skeleton().people == 2


def test_all_flows_share_one_scale(demo):
    flows = np.array([0.02, 0.002, 0.01])[:, None, None, None, None] * np.ones((3, 4, 28, 28, 3))
    crops = [DepthCrop(camera, None, np.zeros((4, 2, 2)), flow) for camera, flow in zip((2, 1, 3), flows, strict=True)]
    panels = flow_panels(demo.clips[0], FlowRun(crops, flows / 2))
    assert panels.scale == 20
    assert [panels.true[camera].frames.max() for camera in (2, 1, 3)] == [255, 141, 192]
    assert panels.predicted[2].frames.max() == 192 and panels.predicted[1].caption == "from C002 · error 0.25"
    assert [panels.predicted[camera].role for camera in (1, 2, 3)] == ["cross", "source", "cross"]
    assert to_rgb(np.array([0.01, 0, -0.01]), 10).tolist() == [255, 128, 1]


def test_the_virtual_camera_is_drawn_in_front_of_the_person_it_faces(demo):
    clip = demo["wave-p3-c3"]
    views = builders.views(clip, "s-trans+s-rota")
    body, apex = views.before.bodies.points[0, 0], views.before.frusta[0].position[0]
    forward = np.cross([0, 1, 0], body[8] - body[4])
    assert (apex - body[1]) @ forward / np.linalg.norm(forward) > 0.8
    named = replace(views.before, frusta=(replace(views.before.frusta[0], name="camera"),))
    for azimuth in range(0, 360, 30):
        flat = shapes(named, 0, OrbitCamera(azimuth), 400, 400)
        assert sum(facet.opacity == 1 for facet in flat.facets) >= 2 and flat.strokes.solid.all()
        ((_, x, y, _),) = flat.labels
        joints = flat.strokes.ends.reshape(-1, 2)
        assert (joints[np.abs(joints[:, 0] - x) < 40, 1] < y).all()  # its name covers no limb
    assert abs(body[[14, 18], 1].min() - 0.08) < 0.02
