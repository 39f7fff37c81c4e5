"""Nothing of a picture stays sharp unless the sensor said where the heads are in it."""

import numpy as np
import pytest
from PIL import Image

import makers
import viewshift
from viewshift.export.faces import faceless
from viewshift.geometry.layouts import NTU25
from viewshift.panels.camera_pictures import camera_picture
from viewshift.panels.contents import Bodies, Picture

NAME = "S001C001P001R001A008"
PALE = (224, 172, 140)
GREY = (150, 150, 150)
BLUE = (120, 150, 200)


def film_noise(folder, frames, size=(480, 270)):
    (folder / f"{NAME}_rgb").mkdir()
    noise = np.random.default_rng(0).integers(0, 2, size[::-1], np.uint8) * 255
    for frame in range(frames):
        Image.fromarray(noise).convert("RGB").save(folder / f"{NAME}_rgb/{frame + 1}.png")


@pytest.mark.parametrize(
    ("case", "sharp", "overlay"),
    [
        ("as recorded", True, True),
        ("centred", False, False),
        ("no pixels", False, True),
        ("out of step", False, True),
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
    film_noise(
        tmp_path,
        3 if case == "out of step" else 6,
        {"cropped": (270, 270), "aligned": (256, 212)}.get(case, (480, 270)),
    )
    picture = camera_picture(viewshift.open(tmp_path)[NAME])
    assert picture.faces and (picture.bodies is not None) == overlay
    steepest = np.abs(np.diff(faceless(picture, 0).astype(int), axis=1)).max()
    assert (steepest > 60) == sharp


def test_colour_that_is_aligned_to_depth_has_the_skeleton_where_depth_has_it(tmp_path):
    makers.write_ntu(tmp_path, NAME, makers.person(2))
    film_noise(tmp_path, 2, (256, 212))
    clip = viewshift.open(tmp_path)[NAME]
    drawn = camera_picture(clip, whole=True).bodies.points * (512, 424) - 0.5
    assert drawn == pytest.approx(clip.bodies().depth_pixels, abs=0.01)


@pytest.mark.parametrize(
    ("before", "skin", "keeps_cup"),
    [
        (PALE, PALE, True),
        ((110, 70, 50), (110, 70, 50), True),
        (GREY, GREY, False),
        (BLUE, BLUE, False),
        (PALE, BLUE, False),  # the light changes
        ((50, 35, 25), GREY, False),  # the head turns round, from its hair to a face in cold light
    ],
)
def test_a_cup_before_the_face_is_kept_only_if_colour_tells_them_apart(before, skin, keeps_cup):
    points = makers.person(2, stride=0)[:, None, :, :2]
    points = 0.5 + (points - points[0, 0, NTU25.centre]) * [0.4, -0.4]
    x, y = (320 * points[0, 0, NTU25.head]).astype(int)
    points[1, 0, NTU25.hands[1]] = np.array([x + 6, y + 8]) / 320
    frames = np.full((2, 320, 320, 3), 40, np.uint8)
    frames[:, y - 16 : y + 16, x - 12 : x + 12] = np.reshape([before, skin], (2, 1, 1, 3))
    frames[:, y - 6 : y - 3, x - 2 : x + 2] = 255  # an eye
    cup = (1, slice(y + 2, y + 16), slice(x, x + 14))
    frames[cup] = (20, 120, 240)
    picture = Picture(frames, bodies=Bodies(points, NTU25, (False,), inferred=None), faces=True, located=True)
    hidden = faceless(picture, 1).astype(int)
    assert (np.abs(hidden[cup[1:]] - frames[cup])[3:-3, 3:-3].max() < 8) == keeps_cup
    face = hidden[y - 14 : y - 1, x - 10 : x + 10]
    assert face[9, 10].min() < 190 and np.abs(np.diff(face, axis=1)).max() < 40


def test_the_real_cup_is_kept_and_the_face_above_it_is_not(real_ntu):
    picture = camera_picture(viewshift.open(real_ntu)["S001C001P001R001A001"])
    recorded, hidden = picture.frames[69].astype(int), faceless(picture, 69).astype(int)
    x, y = (320 * picture.bodies.points[69, 0, NTU25.head]).astype(int)
    about_the_head = (slice(y - 25, y + 15), slice(x - 25, x + 15))
    recorded, hidden = recorded[about_the_head], hidden[about_the_head]
    is_kept = np.abs(hidden - recorded).max(-1) <= 2
    is_cup = recorded.min(-1) > 220
    is_skin = recorded[..., 0] > recorded[..., 2] + 30
    assert is_cup.sum() > 30 and is_kept[is_cup].mean() > 0.5 and is_kept[is_skin].mean() < 0.05
