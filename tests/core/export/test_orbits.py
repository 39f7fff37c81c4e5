"""Any camera as a film and as a figure."""

import numpy as np
from pypdf import PdfReader

import viewshift
from viewshift.drawing.display_list import Image, Text
from viewshift.export.video.film import Film
from viewshift.export.video.layouts import film_sheet
from viewshift.export.video.settings import FilmSettings
from viewshift.workspaces.any_camera import ANY_CAMERA


def test_a_frame_of_an_orbit_is_that_of_a_camera_which_stands_there(demo):
    def page(share, **options):
        settings = FilmSettings(**options)
        sheet = film_sheet(ANY_CAMERA, demo, demo["throw-p1-c1"], {}, settings)
        marks = Film(sheet, (640, 360), settings).page(40.5, share).marks
        images = sorted(
            (mark for mark in marks if isinstance(mark, Image)), key=lambda one: (one.box.left, one.box.top)
        )
        pixels = np.concatenate([one.pixels.ravel() for one in images]).astype(int)
        return {mark.text for mark in marks if isinstance(mark, Text)}, pixels

    words, orbiting = page(0.5, orbit=360, camera_angle=30)
    assert {"Camera at −150°", "Predicted at −150°"} <= words and not any("+30°" in text for text in words)
    assert np.abs(orbiting - page(0, camera_angle=-150)[1]).max() <= 1
    assert np.abs(orbiting - page(0, camera_angle=30)[1]).max() > 100


def test_the_figure_has_a_column_for_each_angle(tmp_path):
    viewshift.figure("orbit", "demo", tmp_path / "f.pdf", clip="throw-p1-c1", camera_angles="-45,170", frames=[41])
    (page,) = PdfReader(tmp_path / "f.pdf").pages
    text = " ".join(page.extract_text().split())
    assert all(words in text for words in ("−45°", "+170°", "t = 41", "rendered from C001's skeleton"))
    assert len({image.data for image in page.images}) >= 6
