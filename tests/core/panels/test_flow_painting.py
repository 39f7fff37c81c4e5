"""Flow painted on the person, its scale, and the cameras that it is shown for."""

import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest

import makers
import recordings
import viewshift
from viewshift.data.glitches import broken_frames
from viewshift.panels import builders
from viewshift.panels.camera_pictures import camera_panels
from viewshift.panels.flow_painting import FlowLook, coverage_of, flow_picture
from viewshift.panels.flows import FlowRun, flow_panels
from viewshift.panels.relief import SIZE, Relief
from viewshift.sceneflow import prepared
from viewshift.sceneflow.crop_sources import depth_crops
from viewshift.sceneflow.depth_crop import CropFormat
from viewshift.sceneflow.frame_archive import FrameArchive

FORMAT = CropFormat(112, 1)


@pytest.fixture(scope="module", params=["rendered", "recorded"])
def crop(request, demo, two_cameras):
    clip = demo["wave-p1-c1"] if request.param == "rendered" else viewshift.open(two_cameras).clips[0]
    return depth_crops(clip, FORMAT, alone=True)[0]


def rigid(crop, millimetres):
    """The patch means of a body that moves as one."""
    return coverage_of(crop.depth, 28) * np.array(millimetres, np.float32) / 1000


def test_a_still_body_is_a_lit_grey_shape_that_fills_its_picture(crop):
    picture = flow_picture(rigid(crop, [0, 0, 0]), Relief(crop), 10)
    pixels = np.stack([picture.pixels(frame) for frame in range(0, len(picture), 4)])
    body = pixels[..., 3] == 255
    assert (np.ptp(pixels[body][:, :3], axis=1) == 0).all() and pixels[body][:, 0].std() > 15
    _, rows, columns = np.nonzero(body)
    assert 0.85 < max(np.ptp(rows), np.ptp(columns)) / SIZE < 0.98
    assert body.mean() < 0.25  # the recording's floor would be half of the picture


def test_a_small_panel_gets_the_same_painting_in_fewer_pixels(crop):
    picture = flow_picture(rigid(crop, [-10, 5, 0]), Relief(crop), 20)
    small, whole = picture.pixels(5, shown_side=242), picture.pixels(5, shown_side=400)
    assert 242 <= len(small) < len(whole) == SIZE
    shrunk = cv2.resize(whole, small.shape[:2], interpolation=cv2.INTER_AREA).astype(int)
    body = shrunk[..., 3] > 0
    assert np.median(np.abs(shrunk - small)[body].max(-1)) < 4


def test_a_body_that_moves_as_one_has_one_colour_up_to_its_outline(crop):
    relief = Relief(crop)
    moving, still = (flow_picture(rigid(crop, speed), relief, 20).pixels(5) for speed in ([-10, 0, 0], [0, 0, 0]))
    body = still[..., 3] == 255
    red = moving[body][:, 0] / still[body][:, 0]
    assert np.percentile(red, [3, 97]) == pytest.approx(0.5, abs=0.04)
    assert np.array_equal(moving[body][:, 1:], still[body][:, 1:])


def test_colour_lies_on_the_part_that_moves(crop):
    flow = rigid(crop, [-20, 0, 0])
    flow[:, 14:] = 0
    picture = flow_picture(flow, Relief(crop), 20)
    pixels = picture.pixels(5).astype(int)
    rows = np.flatnonzero(((pixels[..., 3] == 255) & (pixels[..., 0] < pixels[..., 1] / 2)).any(1))
    view = picture.patch_map.view
    assert view.top + view.height * rows.max() / SIZE == pytest.approx(0.5, abs=0.02)


def test_arrows_point_the_way_of_the_motion_and_only_where_there_is_any(crop):
    def arrows(speed, look):
        return flow_picture(rigid(crop, speed), Relief(crop), 20, look).patch_map.arrows(5)

    lines = arrows([8, -16, 0], FlowLook(arrows=True))
    steps = lines[:, 1] - lines[:, 0]
    assert len(lines) > 10 and steps[:, 1] / steps[:, 0] == pytest.approx(-2, abs=0.01) and (steps[:, 0] > 0).all()
    assert not len(arrows([0, 0, 20], FlowLook(arrows=True))) and not len(arrows([8, -16, 0], FlowLook()))


def test_the_gain_changes_the_key_with_the_colours_and_bare_patches_are_the_papers(demo):
    clip = demo["wave-p1-c1"]
    (crop,) = depth_crops(clip, FORMAT, alone=True)
    flow = np.zeros_like(crop.flow)
    flow[..., 2] = 0.01
    flows = flow_panels(clip, FlowRun([replace(crop, flow=flow)], flow[None] / 4, reliefs=[Relief(crop)]))
    for gain, scale, blue in ((1, 10, 160), (2, 5, 192)):
        shown = flows.shown(FlowLook("patches", gain))
        assert shown.scale == scale and shown.predicted[1].pixels(0).tolist() == [[[128, 128, blue]] * 28] * 28


def test_glitches_set_no_scale_and_their_frames_say_so(demo):
    clip = demo["wave-p1-c1"]
    skeleton = clip.bodies()
    joints = skeleton.joints.copy()
    joints[40:48:2, 0, 4:12] += 0.6
    glitchy = replace(clip, read_skeleton=lambda: replace(skeleton, joints=joints), neighbours={})
    clean, broken = (next(builders.flows(one, "studio-parts")) for one in (clip, glitchy))
    assert broken.scales["person"] <= clean.scales["person"] < replace(broken, glitches=None).scales["person"]
    for picture in (flow_panels(glitchy, broken).true[2], camera_panels(glitchy).pictures[2]):
        assert [picture.has_glitch(frame) for frame in (10, 42, 70)] == [False, True, False]


@pytest.fixture
def tracked_pair(two_cameras, walkers, tmp_path):
    shutil.copytree(two_cameras, tmp_path / "data")
    makers.write_ntu(tmp_path / "data", "S001C001P001R001A059", walkers.seen_from(recordings.POSES[1]).joints)
    return viewshift.open(tmp_path / "data")["S001C001P001R001A059"]


def test_two_real_cameras_get_a_third_only_if_it_is_asked_for_and_it_sets_no_scale(tracked_pair):
    clip = tracked_pair
    two, three = (list(builders.flows(clip, "studio-parts", every_camera=every))[-1] for every in (False, True))
    assert list(flow_panels(clip, two).predicted) == list(camera_panels(clip).pictures) == [1, 2]
    assert (
        list(flow_panels(clip, three).predicted) == list(camera_panels(clip, every_camera=True).pictures) == [1, 2, 3]
    )
    wild = replace(three.crops[2], flow=20 * three.crops[2].flow)
    assert replace(three, crops=[*three.crops[:2], wild]).scales == two.scales


def test_a_crop_holds_the_people_where_the_tracker_shrinks_them(two_cameras, walkers, tmp_path):
    shutil.copytree(two_cameras, tmp_path / "data")
    joints = walkers.seen_from(recordings.POSES[1]).joints
    middle = joints.mean((0, 1, 2))
    joints = middle + 0.55 * (joints - middle)
    joints[8, 0, 4:12, 2] += 0.3
    makers.write_ntu(tmp_path / "data", "S001C001P001R001A059", joints)
    clip = viewshift.open(tmp_path / "data")["S001C001P001R001A059"]
    assert broken_frames(clip.bodies()).any()
    (crop,) = depth_crops(clip, FORMAT, alone=True)
    pixels = crop.intrinsics.project(walkers.seen_from(recordings.POSES[1]).bodies).reshape(-1, 2)
    box = crop.box
    assert (pixels.min(0) > [box.left, box.top]).all() and (pixels.max(0) < [box.right, box.bottom]).all()


def test_a_crop_that_an_earlier_version_stored_is_made_again_only_if_the_tracker_broke(tracked_pair, monkeypatch):
    def stored():
        return prepared.prepare(tracked_pair, 28, 1, flow=False).archives["depth"].facts

    pack = FrameArchive.pack
    with monkeypatch.context() as patch:
        patch.setattr(FrameArchive, "pack", lambda frames, enlarged, **facts: pack(frames, **facts))
        stored()
    for is_broken in (False, True):
        monkeypatch.setattr(prepared, "may_outgrow_skeleton", lambda clip, answer=is_broken: answer)
        assert ("enlarged" in stored()) == is_broken
