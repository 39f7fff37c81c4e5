"""Nothing of a picture stays sharp unless the sensor said where the heads are in it."""

import numpy as np
import pytest
from PIL import Image

import makers
import viewshift
from viewshift.export.faces import faceless
from viewshift.panels.camera_pictures import camera_picture

NAME = "S001C001P001R001A008"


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
