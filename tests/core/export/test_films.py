import subprocess
import sys
from dataclasses import replace

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageSequence

import viewshift
from viewshift.drawing.orbit_camera import through
from viewshift.errors import UserError
from viewshift.export.video.film import Film
from viewshift.export.video.layouts import film_sheet
from viewshift.export.video.settings import FilmSettings
from viewshift.export.video.shots import write_film
from viewshift.panels import clip_grid
from viewshift.panels.contents import Picture
from viewshift.panels.sheets import Cell, Sheet, across, down
from viewshift.workspaces.cameras import CAMERAS
from viewshift.workspaces.registry import film_layouts

GREYS = [0, 20, 20, 20, *range(40, 250, 15)]  # some frames repeat, and must not be merged
COUNTER = Sheet([Cell(Picture(np.tile(np.array(GREYS, np.uint8)[:, None, None, None], (1, 8, 8, 3))))], fps=29.97)


def read_mp4(path):
    reader = imageio_ffmpeg.read_frames(path, output_params=["-fps_mode", "passthrough"])
    facts = next(reader)
    return facts, np.array([np.frombuffer(frame, np.uint8).reshape(*facts["size"][::-1], 3) for frame in reader])


@pytest.mark.parametrize(("asked", "size"), [((160, 90), (160, 90)), ((101, 77), (102, 78)), ((17, 301), (18, 302))])
def test_an_mp4_is_h264_yuv420p_with_every_frame_once(asked, size, tmp_path):
    path = tmp_path / "f.mp4"
    assert write_film([COUNTER], path, FilmSettings(size=asked)).size == size
    facts, frames = read_mp4(path)
    assert (facts["codec"], facts["size"], facts["fps"]) == ("h264", size, 29.97)
    assert facts["pix_fmt"].startswith("yuv420p(tv")
    assert frames[:, size[1] // 2, size[0] // 2, 1] == pytest.approx(GREYS, abs=4)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")  # a browser can start at once


@pytest.mark.parametrize("fps", [None, 120])
def test_a_gif_loops_at_any_size_with_every_frame_once(fps, tmp_path):
    write_film([COUNTER], path := tmp_path / "f.gif", FilmSettings(size=(101, 77), fps=fps))
    image = Image.open(path)
    assert (image.size, image.info["loop"]) == ((101, 77), 0)
    frames = [(one.convert("L").getpixel((50, 38)), one.info["duration"]) for one in ImageSequence.Iterator(image)]
    assert [grey for grey, _ in frames] == pytest.approx(GREYS, abs=3)
    assert np.mean([delay for _, delay in frames]) == pytest.approx(20 if fps else 33.4, abs=1)


def test_an_mp4_keeps_its_colours(tmp_path):
    sheet = Sheet([Cell(Picture(np.full((2, 8, 8, 3), (230, 140, 20), np.uint8)))])
    write_film([sheet], path := tmp_path / "f.mp4", FilmSettings(size=(1280, 720)))
    assert read_mp4(path)[1][0, 360, 640] == pytest.approx((230, 140, 20), abs=4)


@pytest.mark.parametrize("name", ["f.mp4", "f.gif"])
def test_a_cancelled_film_leaves_the_folder_as_it_was(name, tmp_path):
    def stop(what, done, total):
        if done == 9:
            raise KeyboardInterrupt

    (path := tmp_path / name).write_text("the old film")
    with pytest.raises(KeyboardInterrupt):
        write_film([COUNTER], path, FilmSettings(size=(64, 64)), stop)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "the old film"


def test_a_failing_encoder_is_one_line_and_no_file(tmp_path, monkeypatch):
    popen = subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda words, **more: popen([words[0], "-no-such", *words[1:]], **more))
    with pytest.raises(UserError, match=r"f\.mp4: cannot be written: ffmpeg stopped: \S"):
        write_film([COUNTER], tmp_path / "f.mp4", FilmSettings(size=(640, 640)))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("layout", film_layouts())
def test_every_layout_moves(layout, take, tmp_path, monkeypatch):
    monkeypatch.setattr(clip_grid, "LOOP", 12)
    film = viewshift.video(take, path := tmp_path / "f.mp4", layout=layout, size=(480, 270))
    frames = read_mp4(path)[1].astype(int)
    assert film.frames == len(frames) == 12
    assert (np.abs(frames[5] - frames[0]).max(-1) > 60).sum() > 100


def test_an_orbit_turns_and_a_flight_goes_from_the_real_camera_to_the_learned_one(demo):
    def painted(cell, frame, **options):
        return Film(Sheet([cell]), (240, 160), FilmSettings(**options)).frame(frame, frame / len(room)).astype(int)

    room = (
        film_sheet(CAMERAS, demo, demo["throw-p1-c1"], {"view_model": "s-trans+s-rota"}, FilmSettings()).cells[0].panel
    )
    room = replace(room, frusta=room.frusta[:2])
    (real, learned), last = room.frusta, len(room) - 1
    for frame, camera in ((0, real), (last, learned)):
        assert (
            np.abs(
                painted(Cell(room), frame, flight=True)
                - painted(Cell(room, orbit_camera=through(camera, frame)), frame)
            ).max()
            < 3
        )
    turned = painted(Cell(room), 20, azimuth=10, orbit=2 * len(room))
    assert (
        np.abs(turned - painted(Cell(room), 20, azimuth=50)).max() < 3 < np.abs(turned - painted(Cell(room), 20)).max()
    )
    with pytest.raises(UserError, match="flight: needs"):
        painted(Cell(replace(room, frusta=room.frusta[1:])), 0, flight=True)


def test_cells_nest():
    cells = across(Cell(None), down(Cell(None), Cell(None), weights=(3, 1)), weights=(1, 3))
    assert [tuple(vars(cell.box).values()) for cell in cells] == [
        (0, 0, 0.25, 1),
        (0.25, 0, 1, 0.75),
        (0.25, 0.75, 1, 1),
    ]


def test_the_next_export_removes_what_a_killed_one_left(take, tmp_path, monkeypatch):
    script = """
import os, sys, numpy
from pathlib import Path
from viewshift.export.video.encoder import Segment, encode
paint = lambda frame: os._exit(9) if frame else numpy.zeros((16, 16, 4), "uint8")
encode([Segment(map(paint, range(2)), 2)], (16, 16), 30, Path(sys.argv[1]), lambda *_: None)
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "killed.mp4"], capture_output=True).returncode == 9
    assert list(tmp_path.glob("*.partial"))
    monkeypatch.setattr("viewshift.files.ABANDONED_SECONDS", -60)
    viewshift.video(take, tmp_path / "film.mp4", layout="before-after", model="s-trans", size=(64, 36))
    assert [path.name for path in tmp_path.iterdir()] == ["film.mp4"]
