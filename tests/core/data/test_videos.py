"""A video beside a skeleton of the same name."""

import numpy as np
import pytest

import makers
from viewshift.data import pictures
from viewshift.data.catalogue import open_catalogue, save_answer
from viewshift.data.checks import inspect
from viewshift.data.io.images import opencv

NAME = "S001C001P001R001A023"


def write_video(path, frames, fps):
    """A video whose frame number n has the brightness 5n."""
    writer = opencv().VideoWriter(str(path), opencv().VideoWriter_fourcc(*"MJPG"), fps, (96, 54))
    for frame in range(frames):
        writer.write(np.full((54, 96, 3), 5 * frame, np.uint8))
    writer.release()
    return path


def shown(clip):
    return [round(frame.mean() / 5) for frame in pictures.colour_frames(clip, "colour")]


@pytest.mark.parametrize(
    ("frames", "fps", "expected"),
    [(40, 60, list(range(0, 40, 2))), (20, 25, list(range(20))), (7, 10, [(n + 1) // 3 for n in range(20)])],
)
def test_it_plays_in_step_by_time_or_else_frame_for_frame(tmp_path, frames, fps, expected):
    np.save(tmp_path / "take.npy", makers.person())
    video = write_video(tmp_path / "Take.avi", frames, fps)
    for opened in (tmp_path, tmp_path / "take.npy", video):
        (clip,) = open_catalogue(opened)
        assert shown(clip) == expected and not inspect(clip, decode=True)[1]


@pytest.mark.parametrize(("signs", "column"), [([1, 1, 1], -1), ([-1, -1, 1], 0)], ids=["Kinect", "OpenCV"])
def test_what_is_on_the_right_of_the_skeleton_is_on_the_right_of_the_video(tmp_path, signs, column):
    np.save(tmp_path / "take.npy", makers.person(2) * signs)
    picture = np.zeros((54, 96, 3), np.uint8)
    picture[:, column] = 255  # the side that viewshift's x points to, in that camera's picture
    writer = opencv().VideoWriter(str(tmp_path / "take.avi"), opencv().VideoWriter_fourcc(*"MJPG"), 30, (96, 54))
    writer.write(picture)
    writer.release()
    first = next(pictures.colour_frames(open_catalogue(tmp_path).clips[0], "colour"))
    assert first[:, -1].mean() > 200 > first[:, 0].mean()


def test_a_video_of_another_length_is_a_problem_until_the_skeletons_rate_is_saved(tmp_path):
    makers.write_own(tmp_path / "take.npz", makers.person())
    write_video(tmp_path / "take_rgb.avi", 40, 30)
    (problem,) = inspect(open_catalogue(tmp_path).clips[0], decode=False)[1]
    assert "lasts 1.3 s, but take.npz lasts 0.7 s" in problem.cause
    save_answer(tmp_path, fps=15)
    (clip,) = open_catalogue(tmp_path)
    assert shown(clip) == list(range(0, 40, 2)) and not inspect(clip, decode=False)[1]


def test_a_video_with_just_an_ntu_clips_name_joins_only_the_skeleton_beside_it(tmp_path):
    makers.write_ntu(tmp_path, NAME, makers.person())
    write_video(tmp_path / f"{NAME}.avi", 20, 30)
    write_video(tmp_path / "S001C001P001R001A001.avi", 20, 30)
    assert [clip.modalities for clip in open_catalogue(tmp_path)] == [("skeleton", "colour")]
