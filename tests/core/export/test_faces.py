"""Nothing of a picture stays sharp unless the sensor said where the heads are in it."""

import shutil
import subprocess

import imageio_ffmpeg
import numpy as np
import pytest

import makers
import viewshift
from ntu_videos import write_video
from viewshift.export.faces import faceless
from viewshift.geometry.layouts import NTU25
from viewshift.panels.camera_pictures import camera_picture
from viewshift.panels.contents import Bodies, Picture

NAME = "S001C001P001R001A008"


def film_noise(folder, frames, size=(1920, 1080), original=True):
    noise = np.random.default_rng(0).integers(0, 2, (size[1] // 4, size[0] // 4, 1), np.uint8) * 255
    picture = noise.repeat(4, 0).repeat(4, 1).repeat(3, 2)
    write_video(folder / f"{NAME}_rgb.avi", [picture] * frames, original)


def steepest_step(picture, frame=0):
    return np.abs(np.diff(faceless(picture, frame).astype(int), axis=1)).max()


@pytest.mark.parametrize(
    ("case", "sharp", "overlay"),
    [
        ("as recorded", True, True),
        ("centred", False, False),
        ("no pixels", False, True),
        ("out of step", False, True),
        ("encoded again", False, True),
        ("cropped in its shape", False, True),
        ("cropped", False, False),
        ("aligned", False, True),
    ],
)
def test_a_body_stays_sharp_only_where_the_sensor_located_it(case, sharp, overlay, tmp_path):
    joints = makers.person(6)
    if case == "centred":
        makers.write_gcn(tmp_path, "val", {NAME: joints}, turn=np.eye(3))
    elif case == "no pixels":
        makers.write_gcn(tmp_path, "val", {NAME: joints})
    else:
        makers.write_ntu(tmp_path, NAME, joints)
    size = {"encoded again": (1920, 1080), "cropped in its shape": (1600, 900), "cropped": (272, 272)}
    size["aligned"] = (512, 424)
    film_noise(tmp_path, 3 if case == "out of step" else 6, size.get(case, (1920, 1080)), case not in size)
    picture = camera_picture(viewshift.open(tmp_path)[NAME])
    assert picture.faces and (picture.bodies is not None) == overlay
    assert (steepest_step(picture) > 60) == sharp


def test_colour_that_is_aligned_to_depth_has_the_skeleton_where_depth_has_it(tmp_path):
    makers.write_ntu(tmp_path, NAME, makers.person(2))
    film_noise(tmp_path, 2, (256, 212), original=False)
    clip = viewshift.open(tmp_path)[NAME]
    drawn = camera_picture(clip, whole=True).bodies.points * (512, 424) - 0.5
    assert drawn == pytest.approx(clip.bodies().depth_pixels, abs=0.01)


def test_nothing_before_a_face_stays_sharp_whatever_its_colour():
    points = makers.person(2, stride=0)[:, None, :, :2]
    points = 0.5 + (points - points[0, 0, NTU25.centre]) * [0.4, -0.4]
    x, y = (320 * points[0, 0, NTU25.head]).astype(int)
    points[1, 0, NTU25.hands[1]] = np.array([x + 6, y + 8]) / 320
    frames = np.full((2, 320, 320, 3), 40, np.uint8)
    frames[:, y - 16 : y + 16, x - 12 : x + 12] = (224, 172, 140)
    frames[1, y + 2 : y + 16, x : x + 14] = (20, 120, 240)  # a cup, or the face in a screen's light
    picture = Picture(frames, bodies=Bodies(points, NTU25, (False,), inferred=None), faces=True, located=True)
    head = faceless(picture, 1).astype(int)[y - 16 : y + 16, x - 16 : x + 16]
    assert np.abs(np.diff(head, axis=1)).max() < 40


@pytest.mark.parametrize("change", [None, "crop=1600:900:180:0,scale=1920:1080", "hflip"])
def test_a_real_video_has_sharp_parts_only_as_it_was_released(change, real_ntu, tmp_path):
    files = viewshift.open(real_ntu)["S001C001P001R001A001"].files
    shutil.copy(files["skeleton"], tmp_path)
    video = tmp_path / files["colour"].name
    how = ["-vf", change, "-q:v", "3"] if change else ["-c", "copy"]
    subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-i", files["colour"], *how, video], check=True)
    picture = camera_picture(viewshift.open(tmp_path).clips[0])
    assert (steepest_step(picture, 69) > 60) == (change is None)
