"""Plain videos as clips. A tracker that reads a known body from painted pictures stands in for the networks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import makers
import viewshift
from painted_videos import BODY, NOBODY, SEVERAL, SIZE, SUSPECT, UNSURE, ffmpeg, pose_at, write_painted
from viewshift.data.formats import video
from viewshift.data.io.timed_frames import at_even_rate
from viewshift.errors import BadFile, UserError
from viewshift.export.faces import faceless
from viewshift.geometry.layouts import MEDIAPIPE33
from viewshift.panels.camera_pictures import camera_panels, camera_picture
from viewshift.pose.estimate import Estimate
from viewshift.pose.tracker import Sighting
from viewshift.progress import ambient
from viewshift.workspaces.agreement import AGREEMENT
from viewshift.workspaces.query import ComputedResults, Request
from viewshift.workspaces.view_state import ViewState

pytestmark = pytest.mark.usefixtures("fake_tracker")


def only_clip(path):
    (clip,) = viewshift.open(path)
    return clip


@given(st.floats(-1, 1), st.floats(-0.5, 0.5), st.floats(1.5, 8))
def test_the_bodys_place_is_recovered_from_its_pixels(x, y, z):
    estimate = Estimate.of(SIZE, [0], [Sighting(pose_at([x, y, z]))])
    assert np.abs(estimate.joints[0] - (BODY + np.array([x, y, z]))).max() < 1e-3


@given(st.lists(st.floats(0.004, 0.2), min_size=1, max_size=40))
def test_pictures_at_any_times_fill_each_frame_with_the_newest(gaps):
    times = np.cumsum(gaps)
    shown = np.array([time for time, _ in at_even_rate(((time, None) for time in times), 30, str)]) - times[0]
    ticks = np.arange(len(shown)) / 30
    assert abs(ticks[-1] - (times[-1] - times[0])) < 1 / 30
    assert (shown < ticks + 1 / 30).all() and (ticks - shown <= max(gaps)).all()


@pytest.mark.parametrize("fps", [15, 30, 60])
def test_a_walk_travels_at_30_frames_a_second_whatever_the_videos_rate(tmp_path, fps, fake_tracker):
    clip = only_clip(write_painted(tmp_path / "walk.avi", fps, fps=fps))
    hips = clip.bodies().joints[:, 0, MEDIAPIPE33.hips].mean(1)
    assert len(hips) in (29, 30) and len(fake_tracker) == min(fps, 30)
    # It walks to the picture's right, which is the camera's -x.
    assert np.abs(hips[5:25] - [[0.5 - frame / 30, 0, 3] for frame in range(5, 25)]).max() < 0.02
    assert "estimated" in clip.dataset.title and "approximate metres" in clip.note


def test_listing_estimates_nothing_and_a_result_is_cached_until_the_file_changes(tmp_path, fake_tracker):
    for name in ("wave/a", "wave/b", "fall/c", "fall/d"):
        write_painted(tmp_path / f"{name}.avi", 6)
    clips = viewshift.open(tmp_path)
    assert {clip.name: clip.action for clip in clips} == {"a": "wave", "b": "wave", "c": "fall", "d": "fall"}
    assert not fake_tracker
    clips["a"].skeleton()
    video._estimation.cache_clear()
    assert viewshift.open(tmp_path)["a"].skeleton().frames == len(fake_tracker) == 6
    write_painted(tmp_path / "wave/a.avi", 8)
    assert clips["a"].skeleton().frames == 8


def test_an_estimate_that_is_cancelled_goes_on_where_it_stopped(tmp_path, fake_tracker):
    clip = only_clip(write_painted(tmp_path / "a.avi", 10))

    def cancel(what, done, total):
        if done == 4:
            raise KeyboardInterrupt(total)

    before = ambient.set(cancel)
    with pytest.raises(KeyboardInterrupt, match="10"):
        clip.skeleton()
    ambient.reset(before)
    assert clip.skeleton().frames == len(fake_tracker) == 10


def test_a_mirrored_video_gives_the_mirror_image_with_its_sides_swapped(tmp_path):
    plain = only_clip(path := write_painted(tmp_path / "a.avi", 6))
    viewshift.save_answer(path, mirrored=True)
    mirrored = only_clip(path)
    assert np.allclose(mirrored.bodies().joints, plain.bodies().joints[:, :, MEDIAPIPE33.mirror] * [-1, 1, 1])
    one, other = (camera_picture(clip, whole=True) for clip in (plain, mirrored))
    assert np.abs(one.frames.astype(int) - other.frames[:, :, ::-1]).max() < 3
    assert np.allclose(one.bodies.points[..., 0], 1 - other.bodies.points[:, :, MEDIAPIPE33.mirror, 0])


def test_empty_frames_other_people_and_joints_out_of_the_picture_are_named(tmp_path):
    marks = {2: NOBODY, 3: NOBODY, 5: SEVERAL, 7: SEVERAL}
    clip = only_clip(write_painted(tmp_path / "a.avi", 10, marks=marks, distance=1.2))
    skeleton = clip.bodies()
    assert np.flatnonzero(~skeleton.present).tolist() == [2, 3] and not skeleton.joints[2:4].any()
    assert skeleton.inferred[0, 0, MEDIAPIPE33.ankles].all() and not skeleton.inferred[0, 0, MEDIAPIPE33.hips].any()
    notes = " ".join(camera_panels(clip).notes)
    assert all(words in notes for words in ("2 of 10 frames", "Several people", "Step back", "estimated"))
    with pytest.raises(BadFile, match="nobody was found"):
        only_clip(write_painted(tmp_path / "b.avi", 3, marks=dict.fromkeys(range(3), NOBODY))).skeleton()


def test_a_long_video_is_refused_at_once_or_cut(tmp_path, fake_tracker, cli):
    path = write_painted(tmp_path / "a.avi", 130, fps=1)
    with pytest.raises(BadFile, match=r"120 s at most, and it lasts 130 s.*--seconds"):
        only_clip(path).skeleton()
    assert not fake_tracker
    assert cli("info", path, "--seconds", "125-128", "--save", "--json")["frames"] == 61 and len(fake_tracker) == 3
    assert only_clip(path).bodies().joints[0, 0, MEDIAPIPE33.hips, 0].mean() == pytest.approx(-0.46, abs=0.02)
    viewshift.save_answer(path, seconds="1:59.5 - 2:08")
    assert only_clip(path).source.span == (119.5, 128)
    with pytest.raises(UserError, match="a start and a later end"):
        viewshift.save_answer(path, seconds="9-3")


def test_a_long_video_whose_header_has_no_length_is_refused_at_once_too(tmp_path, fake_tracker):
    ffmpeg("-f", "lavfi", "-i", "color=s=32x32:r=1:d=130", "-c:v", "libvpx", "-live", 1, tmp_path / "a.webm")
    with pytest.raises(BadFile, match="it lasts 129 s"):
        only_clip(tmp_path).skeleton()
    assert not fake_tracker


def test_a_data_sets_videos_are_estimated_only_on_request_and_then_alone(tmp_path, fake_tracker):
    for name in ("S001C001P001R001A008", "S001C001P002R001A008"):
        makers.write_ntu(tmp_path, name, makers.person(6))
    write_painted(tmp_path / "S001C001P001R001A008_rgb.avi", 6)
    write_painted(tmp_path / "talk.avi", 6)
    measured = viewshift.open(tmp_path)
    assert [clip.skeleton().layout.name for clip in measured] == ["ntu25"] * 2 and not fake_tracker
    assert "talk.avi" in measured.passed_over[0]
    viewshift.save_answer(tmp_path, estimate=True)
    estimated = viewshift.open(tmp_path)
    (clip,) = estimated
    assert clip.skeleton().layout is MEDIAPIPE33 and clip.source.is_mirrored and clip.label == 7
    assert estimated.dataset != measured.dataset and "1 of its clips" in estimated.problems[0].cause


def test_a_data_sets_videos_without_their_skeletons_wait_for_a_request_too_and_count_as_mirrored(tmp_path):
    write_painted(tmp_path / "a1_s1_t1_color.avi", 2)
    with pytest.raises(BadFile, match="only on request"):
        viewshift.open(tmp_path)
    viewshift.save_answer(tmp_path, estimate=True)
    assert only_clip(tmp_path).source.is_mirrored


@pytest.mark.parametrize(("turn", "size"), [(0, (64, 48)), (90, (48, 64))])
def test_pixels_that_are_wider_than_tall_are_made_square(tmp_path, turn, size):
    stored = ffmpeg("-f", "lavfi", "-i", "color=s=48x48:d=0.1", "-vf", "setsar=4/3", tmp_path / "a.mp4")
    source = only_clip(ffmpeg("-display_rotation", turn, "-i", stored, "-c", "copy", tmp_path / "b.mp4")).source
    assert source.size() == next(source.pictures())[1].shape[1::-1] == size


def test_a_body_stays_sharp_only_where_its_head_is_sure_and_nobody_else_may_be(tmp_path):
    def sharp_at(marks, joint):
        path = write_painted(tmp_path / f"{len(marks)}.avi", 40, marks=marks)
        picture = camera_picture(only_clip(path), whole=True)
        places = np.nan_to_num(picture.bodies.points[:, 0, joint]) * picture.frames.shape[2:0:-1]
        spreads = [faceless(picture, t)[y - 3 : y + 4, x - 3 : x + 4, 0] for t, (x, y) in enumerate(places.astype(int))]
        return [frame for frame, pixels in enumerate(spreads) if pixels.size and pixels.std() > 20]

    hip = MEDIAPIPE33.hips[0]
    assert sharp_at({}, hip) == list(range(40)) and not sharp_at({}, MEDIAPIPE33.head)
    assert sharp_at({3: UNSURE, 25: SUSPECT}, hip) == [0, *range(6, 15), *range(36, 40)]
    assert not sharp_at({39: SEVERAL}, hip)


def test_each_exported_frame_is_searched_for_faces_and_blurred_whole_if_it_cannot_be(tmp_path, monkeypatch):
    def search(picture, joints):
        if picture[0, 0, 0] > 220:
            raise UserError("the weights are missing")
        return picture[0, 0, 0] == 60

    monkeypatch.setattr("viewshift.panels.video_picture.may_show_another_face", search)
    picture = camera_picture(only_clip(write_painted(tmp_path / "a.avi", 20)), whole=True)
    detail = [np.abs(np.diff(faceless(picture, frame)[..., 0].astype(int))).max() for frame in range(20)]
    assert np.flatnonzero(np.array(detail) > 20).tolist() == [0, 1, 2, *range(8, 17)]


def test_the_head_of_someone_who_comes_close_for_a_moment_is_hidden_whole(tmp_path):
    picture = camera_picture(only_clip(write_painted(tmp_path / "a.avi", 30, distance=6)), whole=True)
    body = picture.bodies.points[29, 0]
    body[:] = 0.5 + 6 * (body - body[MEDIAPIPE33.head])
    height, width = picture.frames.shape[1:3]
    face = faceless(picture, 29)[height // 2 - 20 : height // 2 + 20, width // 2 - 20 : width // 2 + 20, 0]
    assert np.abs(np.diff(face.astype(int))).max() < 6


def test_every_sheet_and_each_cell_alone_says_once_that_the_joints_are_estimated(tmp_path):
    clips = viewshift.open(write_painted(tmp_path / "a.avi", 6))
    request = Request(clips, clips[0], ViewState(workspace="agreement", view_model="s-trans"))
    sheet = AGREEMENT.sheet(ComputedResults(request))
    for shown in (sheet, sheet.alone(sheet.cells[0].name)):
        assert " ".join(shown.footnotes).count("estimated from the video") == 1


def test_a_clips_film_in_a_notebook_says_that_the_joints_are_estimated(tmp_path, monkeypatch):
    monkeypatch.setattr("viewshift.api.previews.played", lambda sheet: sheet.cells[-1].heading)
    assert "Skeleton (estimated)" in only_clip(write_painted(tmp_path / "a.avi", 3))._repr_html_()


def test_predictions_and_the_table_of_clips_say_that_the_joints_are_estimated(tmp_path):
    (tmp_path / "videos").mkdir()
    path = write_painted(tmp_path / "videos/walk.avi", 20)
    viewshift.predict("torso", path, out=tmp_path / "out")
    assert "estimated" in str(np.load(tmp_path / "out/walk.npz")["data_title"])
    assert "estimated" in viewshift.evaluate("torso", path).per_clip["data"][0]
