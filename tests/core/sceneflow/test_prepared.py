import os
import pickle
import shutil
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import makers
import viewshift
from viewshift import cache
from viewshift.data import pictures
from viewshift.data.io import images
from viewshift.errors import BadFile
from viewshift.geometry.cameras import Intrinsics, on_circle
from viewshift.sceneflow import registration, true_flow
from viewshift.sceneflow.bulk import prepare_all
from viewshift.sceneflow.crop_sources import rendered_crops
from viewshift.sceneflow.frame_archive import pack_depth, unpack_depth
from viewshift.sceneflow.prepared import NEEDS_COLOUR, prepare, unprepared
from viewshift.sceneflow.prepared_store import NoRoom, PreparedStore
from viewshift.sceneflow.recorded import Recording
from viewshift.sceneflow.true_flow import floor_depth
from viewshift.studio.render import cast, floor_points
from viewshift.studio.sensor_rig import crop_box, place_sensors

NAME = "S001C001P001R001A008"


def whole(ready):
    return ready.read(np.arange(len(ready)))


def without(clip, kind):
    return replace(clip, files={other: path for other, path in clip.files.items() if other != kind})


@given(st.integers(1, 13).flatmap(lambda side: arrays(np.uint16, (side, side))))
def test_depth_is_packed_without_loss(depth):
    assert np.array_equal(unpack_depth(pack_depth(depth), len(depth)), depth)


@pytest.mark.parametrize(("size", "gap"), [(224, 1), (112, 2)])
def test_a_studio_clip_reads_as_it_was_rendered(studio_folder, size, gap):
    clip = viewshift.open(studio_folder)[NAME]
    read, rendered = whole(prepare(clip, size, gap, colour=True)), rendered_crops(place_sensors(clip), size, gap)[0]
    assert (read.box, read.intrinsics) == (rendered.box, rendered.intrinsics)
    both, either = (read.depth > 0) & (rendered.depth > 0), (read.depth > 0) | (rendered.depth > 0)
    assert both.sum() > 0.85 * either.sum()
    assert np.median(np.abs(read.depth - rendered.depth)[both]) < 0.01
    assert np.square(read.flow - rendered.flow).sum() < 0.05 * np.square(rendered.flow).sum()
    shirt = read.colour[..., 2].astype(int) > read.colour[..., 0].astype(int) + 35
    assert shirt.sum() > 0.1 * both.sum() and (read.depth[shirt] > 0).mean() > 0.9


def test_the_solver_finds_the_motion_that_the_studio_stored(studio_folder):
    clip = viewshift.open(studio_folder)[NAME]
    exact, unsolved = whole(prepare(clip, 112, 2)).flow, without(clip, "flow")
    waiting = prepare(unsolved, 112, 2, solve=False)
    assert (waiting.has_flow, waiting.lacks) == (False, "")
    solved = whole(prepare(unsolved, 112, 2)).flow
    assert np.square(solved - exact).sum() / np.square(exact).sum() < 0.25
    assert np.array_equal(whole(prepare(unsolved, 112, 2, solve=False)).flow, solved)


def test_depth_alone_gives_no_true_flow(sensed):
    ready = prepare(without(viewshift.open(sensed)[NAME], "colour"), 112, 1, colour=True)
    assert (ready.has_flow, ready.has_colour, whole(ready).flow, whole(ready).lacks) == (
        False,
        False,
        None,
        NEEDS_COLOUR,
    )


def test_one_pass_serves_every_size_and_gap_and_any_frames(sensed, monkeypatch):
    clip = viewshift.open(sensed)[NAME]
    single = whole(prepare(clip, 224, 1, colour=True)).flow
    monkeypatch.delattr(images, "colour_frames")
    monkeypatch.delattr(pictures, "depth_frames")
    ready, frames = pickle.loads(pickle.dumps(prepare(clip, 112, 3, colour=True))), np.array([7, 0, 2, 2])
    some = ready.read(frames)
    for part in ("depth", "colour", "flow"):
        assert np.array_equal(getattr(some, part), getattr(whole(ready), part)[frames])
    np.testing.assert_allclose(some.flow[[0, 2]], [single[4:7].mean(0), single[2:5].mean(0)], atol=1e-7)


def test_a_changed_file_is_prepared_again(sensed):
    clip = viewshift.open(sensed)[NAME]
    frame = clip.files["masked depth"] / "MDepth-00000002.png"
    for path, depth_too in ((clip.files["colour"], False), (frame, True), (clip.files["skeleton"], True)):
        prepare(clip, 112, 1, colour=True, flow=False)
        assert unprepared(clip, True, False, PreparedStore()) == []
        os.utime(path, (5, 5))
        assert unprepared(clip, True, False, PreparedStore()) == ["depth"] * depth_too + ["colour"]


def test_a_damaged_archive_is_never_read(studio_folder):
    clip = viewshift.open(studio_folder)[NAME]
    before = whole(ready := prepare(clip, 112, 1)).depth
    path = ready.archives["depth"].source
    content = path.read_bytes()
    path.write_bytes(content[:-50] + bytes(50))
    with pytest.raises(BadFile, match="damaged; run again"):
        whole(ready)
    assert np.array_equal(whole(prepare(clip, 112, 1)).depth, before)
    path.write_bytes(content[:-50])
    assert np.array_equal(whole(prepare(clip, 112, 1)).depth, before)


def test_what_was_only_looked_at_may_be_cleared_but_not_what_training_reads(studio_folder, monkeypatch):
    clip = viewshift.open(studio_folder)[NAME]
    seen = prepare(clip, 112, 1, store=PreparedStore(keep=False))
    assert not cache.sizes(kept=True)
    monkeypatch.delattr(pictures, "depth_frames")
    kept = prepare(clip, 112, 1)
    cache.clear()
    assert np.array_equal(whole(kept).flow, whole(seen).flow)


def test_without_a_cache_a_clip_can_be_looked_at_but_not_trained_on(studio_folder, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv(cache.VARIABLE, str(tmp_path / "file"))
    clip = viewshift.open(studio_folder)[NAME]
    assert whole(prepare(clip, 112, 1, store=PreparedStore(keep=False))).flow.any()
    with pytest.raises(NoRoom, match="cannot be written"):
        prepare_all([clip], 112, 1)


def test_clips_with_bad_depth_are_left_out_and_bad_colour_is_told(sensed):
    first, second, third = viewshift.open(sensed).clips[:3]
    (first.files["masked depth"] / "MDepth-00000003.png").unlink()
    second.files["colour"].write_bytes(b"nothing")
    for number in range(5, 9):
        (third.files["masked depth"] / f"MDepth-{number:08d}.png").unlink()
    ready = prepare_all([first, second, third], 112, 1)
    assert list(ready) == [second, third] and not any(one.has_flow for one in ready.values())
    assert ready[second].lacks.startswith(f"{second.files['colour']}: ")
    assert "has 8 frames and its depth 4" in ready[third].lacks


def test_registration_falls_back_on_the_same_camera_and_then_the_default(sensed):
    flows = []
    for gone, source in (
        (None, "the clip's own skeleton"),
        (NAME, "the skeleton of S001C001P002R001A008"),
        ("S001C001P002R001A008", registration.DEFAULT),
    ):
        for path in sensed.glob(f"*/{gone}.skeleton"):
            path.unlink()
        crop = whole(prepare(viewshift.open(sensed)[NAME], 112, 1))
        assert source in crop.detail
        flows.append(crop.flow)
    assert not np.array_equal(flows[1], flows[2])


def test_full_depth_is_cut_down_to_the_person(studio_folder, tmp_path):
    clip, cv2 = viewshift.open(studio_folder)[NAME], images.opencv()
    (tmp_path / NAME).mkdir()
    for number, masked in enumerate(pictures.depth_frames(clip, "masked depth"), 1):
        cv2.imwrite(str(tmp_path / NAME / f"Depth-{number:08d}.png"), np.where(masked > 0, masked, 4500))
    shutil.copy(clip.files["skeleton"], tmp_path)
    assert np.array_equal(Recording.of(viewshift.open(tmp_path)[NAME]).depth, Recording.of(clip).depth)


@pytest.mark.parametrize("skeletons", [True, False])
def test_the_first_kinects_depth_is_prepared(tmp_path, skeletons):
    makers.write_nucla_frames(tmp_path, "a01_s01_e00_v01", makers.person(4)[..., :20, :], skeletons=skeletons)
    crop = whole(prepare(viewshift.open(tmp_path).clips[0], 112, 1, flow=False))
    assert crop.depth.shape == (4, 112, 112) and crop.depth.any((1, 2)).all()


@pytest.mark.parametrize("has_floor", [True, False])
@pytest.mark.parametrize(("height", "distance"), [(0.6, 3.0), (1.3, 4.2), (2.3, 3.2)])
def test_the_floor_is_told_from_the_person(demo, height, distance, has_floor):
    pose, rng = on_circle(20, distance, height), np.random.default_rng(0)
    seen = place_sensors(demo["walk-p2-c1"]).mannequin.at(np.arange(0, 24, 6)).seen_from(pose)
    box = crop_box(seen.bodies, Intrinsics())
    surface = cast(seen, intrinsics := Intrinsics().cropped(box, int(box.width)))
    body, (z, ground) = surface.image(surface.z), floor_points(intrinsics, pose.inverse())
    strip = (body == 0) & (z > 0) & (np.abs(ground - pose.inverse()(seen.bodies).mean((0, 1))[::2]) < 0.5).all(-1)
    depth = body + strip * has_floor * z
    depth += (depth > 0) * rng.normal(0, 0.015, depth.shape)
    marked = depth > floor_depth(np.round(1000 * depth).astype(np.uint16), intrinsics)
    assert marked[strip].mean() > 0.98 if has_floor else not marked.any()
    assert marked[body > 0].mean() < 0.02


def test_the_real_floor_is_still_and_the_hands_move(real_ntu, monkeypatch):
    clip = viewshift.open(real_ntu)["S001C003P005R001A013"]
    recording = Recording.of(clip)
    depth, side = recording.depth[:28], recording.depth.shape[1]
    pictures = list(
        registration.registered(clip.files["colour"], recording.depth, recording.box, registration.borrowed(clip)[0])
    )
    intrinsics = recording.intrinsics.cropped(recording.box, side)
    speed = np.linalg.norm(true_flow.solved(pictures[20:28], depth[20:], intrinsics), axis=-1)
    feet, hands = speed[:, 25:], speed[:, 8:13]
    assert feet[:, :, [9, 10, 17, 18]].mean() < 0.0002 and hands.max() > 0.01
    monkeypatch.setattr(true_flow, "floor_depth", lambda depth, intrinsics: np.full(depth.shape[1:], np.inf))
    noise = np.linalg.norm(true_flow.solved(pictures[20:28], depth[20:], intrinsics), axis=-1)
    assert noise[:, 25:, [9, 10, 17, 18]].mean() > 0.001
