"""What a notebook is given to show, without a kernel."""

import base64
import re
from dataclasses import replace

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image

import makers
import viewshift
from figure_reading import words_in
from viewshift.data.catalogue import Catalogue
from viewshift.data.io.images import opencv
from viewshift.export.recipe import read_recipe

MARKUP = "<img src=x onerror=alert(1)> $a$"


@pytest.fixture
def short(tmp_path):
    return viewshift.open(makers.write_ntu(tmp_path / "data", "S001C001P001R001A008", makers.person(6)).parent)


def frames_in(html, folder):
    (film,) = re.findall(r'<video src="data:video/mp4;base64,([^"]+)"', html)
    (path := folder / "inline.mp4").write_bytes(base64.b64decode(film))
    capture = opencv().VideoCapture(str(path))
    return np.array([capture.read()[1] for _ in range(int(capture.get(opencv().CAP_PROP_FRAME_COUNT)))], int)


def test_a_clip_a_skeleton_a_result_and_a_film_each_play(short, tmp_path):
    clip = short[0]
    film = viewshift.video(clip, layout="before-after", model="torso")
    result = viewshift.load_model("torso").predict(clip)
    for thing in clip, clip.skeleton(), result, viewshift.explain("nucla-va", clip), film:
        frames = frames_in(thing._repr_html_(), tmp_path)
        assert len(frames) == 6 and np.abs(frames[-1] - frames[0]).max() > 50, thing
    film.save(tmp_path / "kept.mp4")
    assert (tmp_path / "kept.mp4").read_bytes() == (tmp_path / "inline.mp4").read_bytes()


@pytest.mark.parametrize("model", ["torso", "nucla-va", "nucla-va@torso"])
def test_a_result_plays_at_its_clips_rate(model, tmp_path):
    result = viewshift.load_model(model).predict(viewshift.Skeleton.of(makers.person(6), fps=15))
    frames_in(result._repr_html_(), tmp_path)
    assert opencv().VideoCapture(str(tmp_path / "inline.mp4")).get(opencv().CAP_PROP_FPS) == 15


def test_a_clips_real_pictures_have_their_faces_hidden(tmp_path):
    stripes = np.zeros((108, 192, 3), np.uint8)
    stripes[:, ::2] = 255
    writer = imageio_ffmpeg.write_frames(
        path := tmp_path / "S001C001P001R001A008_rgb.avi", (192, 108), macro_block_size=2
    )
    for frame in None, stripes, stripes:
        writer.send(frame)
    writer.close()
    middle = frames_in(viewshift.open(path)[0]._repr_html_(), tmp_path)[0, 150:250, 310:410]
    assert 64 < middle.mean() < 192 and middle.std() < 10


def test_a_figure_without_a_path_saves_what_one_with_a_path_writes(short, tmp_path):
    options = {"model": "torso", "rows": "original,model", "frames": [1, 5]}
    figure = viewshift.figure("strip", short, **options)
    assert viewshift.figure("strip", short, tmp_path / "a.svg", **options) == figure.recipe
    figure.save(tmp_path / "b.svg")
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
    for taken, cause in (tmp_path / "b.svg", "already exists"), (tmp_path / "data/c.svg", "inside the data"):
        with pytest.raises(viewshift.UserError, match=cause):
            figure.save(taken)

    before = figure._repr_png_()[0]
    figure.figure.axes[0].annotate("my note", (0.5, 0.5))
    assert figure._repr_png_()[0] != before
    figure.save(tmp_path / "c.svg")
    assert "my note" in words_in(tmp_path / "c.svg") and read_recipe(tmp_path / "c.svg") == figure.recipe
    pixels = []
    for name, more in ("whole.png", {}), ("tight.png", {"bbox_inches": "tight", "pad_inches": 0.5}):
        figure.figure.savefig(tmp_path / name, dpi=100, **more)
        pixels.append(np.asarray(Image.open(tmp_path / name), int))
    whole, padded = pixels
    assert np.abs(padded[50 : 50 + len(whole), 50 : 50 + whole.shape[1]] - whole).mean() < 1


def test_users_text_stays_text(short):
    class Mine:
        name = MARKUP

        def predict(self, clip):
            return {"scores": [0.5, 0.5], "classes": [MARKUP, "b"]}

    clip = replace(short[0], name=MARKUP, dataset=replace(short.dataset, classes=(MARKUP, "b")), label=0)
    catalogue = Catalogue([clip])
    scores = viewshift.ClassScores(MARKUP, np.array([0.5, 0.5]), (MARKUP, "b"))
    unreadable = replace(clip, read_skeleton=lambda: viewshift.Skeleton(MARKUP))
    tested = viewshift.robustness(Mine(), catalogue, changes="roll", protocol="all")
    for thing in catalogue, clip, unreadable, scores, viewshift.evaluate(Mine(), catalogue, protocol="all"), tested:
        html = thing._repr_html_()
        assert "&lt;img src=x" in html and "<img src=x" not in html and "$a$" not in html
