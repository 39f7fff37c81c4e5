"""Several clips, loops, holds, slow motion and captions."""

import subprocess
from dataclasses import replace

import imageio_ffmpeg
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence

import viewshift
from figure_reading import texts_of
from viewshift.drawing.charts.chart import Chart
from viewshift.drawing.charts.legends import FlowKey
from viewshift.drawing.charts.lines import Curves
from viewshift.drawing.charts.matrix import Matrix
from viewshift.drawing.charts.polar import PolarChart, PolarCurve
from viewshift.drawing.display_list import Clipped, Lines, Text
from viewshift.drawing.display_list import Image as ImageMark
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.errors import FileWarning, UserError
from viewshift.export.cloud_drawing import paint_cloud
from viewshift.export.video.film import Film, film_style
from viewshift.export.video.layouts import film_models, film_sheet
from viewshift.export.video.settings import FilmSettings
from viewshift.export.video.shots import clip_shot, write_film
from viewshift.geometry.cameras import Box, Intrinsics
from viewshift.geometry.rotations import Rigid, yaw
from viewshift.panels.contents import Frustum, Picture, Scene3D
from viewshift.panels.in_between import scene_at, values_at
from viewshift.panels.point_cloud import DepthFilm
from viewshift.panels.sheets import Cell, Sheet, down
from viewshift.panels.viewpoint_sweep import TURNS
from viewshift.workspaces.agreement import AGREEMENT
from viewshift.workspaces.data_set import DATA_SET
from viewshift.workspaces.overview import BEFORE_AFTER
from viewshift.workspaces.query import ComputedResults, Request
from viewshift.workspaces.robustness import ROBUSTNESS
from viewshift.workspaces.view_state import ViewState
from viewshift.workspaces.what_if import WHAT_IF


def greys(*values, fps=30):
    return Sheet([Cell(Picture(np.tile(np.array(values, np.uint8)[:, None, None, None], (1, 8, 8, 3))))], fps=fps)


def middles(path):
    """The grey in the middle of each frame."""
    if path.suffix == ".gif":
        with Image.open(path) as film:
            return [frame.convert("L").getpixel((48, 40)) for frame in ImageSequence.Iterator(film)]
    reader = imageio_ffmpeg.read_frames(path, output_params=["-fps_mode", "passthrough"])
    next(reader)
    return [np.frombuffer(frame, np.uint8).reshape(64, 96, 3)[40, 48, 1] for frame in reader]


def texts(page):
    return [mark.text for mark in page.marks if isinstance(mark, Text)]


@pytest.fixture(scope="module")
def skeletons(take):
    return film_sheet(BEFORE_AFTER, take, take.clips[0], {"view_model": "s-trans"}, FilmSettings())


@pytest.mark.parametrize("name", ["f.mp4", "f.gif"])
def test_clips_follow_each_other_slowed_looped_and_held_and_are_painted_once(name, tmp_path, monkeypatch):
    painted = []
    frame = Film.frame
    monkeypatch.setattr(Film, "frame", lambda film, *when: painted.append(when) or frame(film, *when))
    settings = FilmSettings(size=(96, 64), slow=2, loops=3, hold=2.5)
    film = write_film([greys(20, 60, 100), greys(240, 200)], tmp_path / name, settings)
    expected = [20, 40, 60, 80, 100] * 3 + [100] * 75 + [240, 220, 200] * 3 + [200] * 75
    assert middles(tmp_path / name) == pytest.approx(expected, abs=4)
    assert (film.frames, film.seconds, len(painted)) == (174, 5.8, 5 + 1 + 3 + 1)


def test_frames_are_evenly_spaced_across_the_joins(tmp_path):
    write_film([greys(*range(7), fps=29.97)] * 2, tmp_path / "f.mp4", FilmSettings(size=(96, 64), loops=40, hold=0.3))
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-i", tmp_path / "f.mp4", "-c", "copy", "-f", "framecrc", "-"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    ticks = int(next(line for line in lines if line.startswith("#tb")).split("/")[1])
    times = [int(line.split(",")[2]) / ticks for line in lines if not line.startswith("#")]
    assert times == pytest.approx(np.arange(578) / 29.97, abs=1e-3)


def test_a_clip_of_another_rate_keeps_its_speed(tmp_path):
    write_film([greys(20, 60), greys(100, 150, 200, fps=15)], tmp_path / "f.mp4", FilmSettings(size=(96, 64)))
    assert middles(tmp_path / "f.mp4") == pytest.approx([20, 60, 100, 100, 150, 150, 200], abs=4)


@pytest.mark.parametrize(
    ("options", "pace"),
    [({}, None), ({"slow": 4}, "slowed 4×, interpolated"), ({"fps": 10}, "slowed 3×"), ({"fps": 60}, "sped up 2×")],
)
def test_a_film_says_when_it_is_not_at_the_speed_of_life(options, pace):
    settings = FilmSettings(captions=("first", "$2 <b>"), **options)
    shot = clip_shot(greys(1, 2), 1, settings, 30, settings.fps or 30)
    assert list(filter(None, texts(shot.film((640, 360), settings).page(0)))) == list(filter(None, ["$2 <b>", pace]))


def test_skeletons_and_cursors_stand_between_their_frames(skeletons):
    curves = Curves("", "", ("a",), np.zeros((12, 1)), ("left",))
    film = Film(Sheet(down(skeletons.cells[0], Cell(curves))), (640, 640), FilmSettings())

    def places(time):
        *_, scene, cursor = film.page(time).marks
        assert isinstance(scene, Clipped) and isinstance(cursor, Lines)
        return np.concatenate([line.points.reshape(-1, 2) for line in scene.marks]).mean(0), cursor.points[0, 0]

    for before, between, after in zip(places(3), places(3.25), places(4), strict=True):
        assert np.linalg.norm(after - before) > 1
        assert between == pytest.approx(0.75 * before + 0.25 * after, abs=0.05 * np.linalg.norm(after - before))


@given(st.floats(-180, 180), st.floats(-40, 40), st.floats(0, 1))
def test_a_camera_between_two_frames_is_turned_part_of_the_way(start, turn, share):
    camera = Frustum(np.array([yaw(start), yaw(start + turn)]), np.array([[0.0, 0, 0], [2, 0, 0]]))
    (between,) = scene_at(Scene3D(frusta=(camera,)), np.array([share])).frusta
    assert between.rotation[0] == pytest.approx(yaw(start + share * turn), abs=0.01)
    assert between.position[0] == pytest.approx([2 * share, 0, 0])


def test_someone_who_comes_or_goes_is_not_interpolated():
    assert values_at(np.array([np.nan, 2, 4]), np.array([0.25, 0.75, 1.5, 9])) == pytest.approx(
        [np.nan, 2, 3, 4], nan_ok=True
    )


def test_a_held_pin_stays_at_its_frame(take):
    def pinned(**choices):
        state = ViewState(view_model="s-trans", pins=((take.clips[1].name, 7),), **choices)
        return AGREEMENT.sheet(ComputedResults(Request(take, take.clips[0], state))).cells[1].panel.bodies.points

    assert pinned(hold_pins=True) == pytest.approx(pinned()[7:8])


@pytest.mark.parametrize(
    ("layout", "charts", "words"), [(DATA_SET, 1, "A map needs three clips"), (ROBUSTNESS, 7, "95% intervals")]
)
def test_a_workspace_of_charts_is_filmed_with_them(layout, charts, words, take):
    sheet = film_sheet(layout, take, take.clips[0], {}, FilmSettings())
    written = " ".join(texts(Film(sheet, (1280, 720), FilmSettings()).page(0)))
    titles = [cell.panel.title for cell in sheet.cells if isinstance(cell.panel, Chart)]
    assert len(titles) == charts and all(title in written for title in titles)
    assert words in written and len(sheet) == 12


def test_python_warns_of_an_orbit_where_nothing_would_turn(take, tmp_path):
    with pytest.warns(FileWarning, match="orbit changes nothing"):
        viewshift.video(take, tmp_path / "f.mp4", layout="flow", orbit=90, size=(64, 36))


def test_what_if_is_filmed_with_the_polar_plot_of_both_models(take):
    models = film_models(["nucla-va", "sbu-va"], [], [WHAT_IF], take.clips[0])
    sheet = film_sheet(WHAT_IF, take, take.clips[0], models, FilmSettings(other_classes=True))
    written = " ".join(texts(Film(sheet, (1280, 720), FilmSettings()).page(0)))
    assert "sbu-va: " in written and "(of other data)" in written and written.count("trained on") == 2

    sweep = PolarCurve("m", "green", TURNS, (TURNS == 90).astype(float))
    chart = PolarChart("", curves=[sweep], hand=90)
    marks = chart.draw(Box(0, 0, 200, 200), film_style((1280, 720), FilmSettings())).marks
    curve, hand, _, _ = [mark.points[0] for mark in marks if isinstance(mark, Lines)][-4:]
    label = next(mark for mark in marks if getattr(mark, "text", "") == "+90°")
    assert curve[np.argmax(sweep.scores)] == pytest.approx(hand[1]) and label.x < hand[1, 0] < hand[0, 0] == 100


def test_a_large_confusion_matrix_names_its_commonest_mistakes_in_type_that_can_be_read():
    names = tuple(f"class {number}" for number in range(60))
    counts = 9 * np.eye(60, dtype=int)
    counts[3, 40], counts[7, 2] = 2, 5
    chart = Matrix("", actions=names, numbers=tuple(range(60)), classes=names, counts=counts, rows=None, cells=None)
    page = Film(Sheet(down(Cell(chart), Cell(None))), (1280, 720), FilmSettings()).page(0)
    assert {"5 × class 7 → class 2", "2 × class 3 → class 40"} <= set(texts(page))
    assert min(text.size for text in texts_of(page) if text.text) > 11


def test_a_gif_keeps_the_colours_of_the_flow_legend(tmp_path):
    noise = np.random.default_rng(0).integers(60, 160, (3, 60, 60, 1), np.uint8) * np.array([1, 1, 0], np.uint8)
    noise[..., 0] = noise[..., 0].transpose(0, 2, 1)
    sheet = Sheet(down(Cell(Picture(noise)), Cell(FlowKey(20)), weights=(5, 1)))
    settings = FilmSettings(size=(640, 360))
    write_film([sheet], tmp_path / "f.gif", settings)
    film = Film(sheet, settings.size, settings)
    with Image.open(tmp_path / "f.gif") as gif:
        errors = np.abs(np.array(gif.convert("RGB"), int) - film.frame(0)[..., :3])
    ramps = [mark.box for mark in film.page(0).marks if isinstance(mark, ImageMark)][:3]
    for box in ramps:
        assert errors[round(box.top) + 2, round(box.left) : round(box.right)].max() <= 12


def test_a_cloud_shows_its_nearest_points_in_their_places_and_leaves_no_gaps():
    depth = np.full((1, 40, 40), 4000, np.uint16)
    depth[0, :20, :20] = 2000  # a square at the upper left, before a wall
    colours = np.where(depth[0, ..., None] == 2000, (250, 10, 20), (5, 30, 200)).astype(np.uint8)
    film = DepthFilm(depth, Intrinsics(160, 19.5, 19.5, 40, 40), Rigid.identity())
    camera = OrbitCamera(0, 0, 3, (0, 0, 3))
    pixels = np.zeros((200, 200, 3), np.uint8)
    paint_cloud([(film, colours)], 0, camera, pixels)
    assert (pixels[58:97, 58:97] == (250, 10, 20)).all() and (pixels[103:142, 58:142] == (5, 30, 200)).all()
    assert not pixels[:45].any()
    paint_cloud([(film, colours)], 0, replace(camera, centre=(-0.4, 0, 3)), pixels := np.zeros_like(pixels))
    assert tuple(pixels[80, 160]) == (250, 10, 20)  # from the left, the square hides what was the wall's right half


def test_the_command_pairs_clips_with_layouts_and_captions(take, cli, tmp_path):
    first, second = (clip.name for clip in take.clips)
    words = ["video", *take.paths, "-o", tmp_path / "f.mp4", "--size", "96x64", "--clip", first, "--clip", second]
    words += ["--layout", "compare", "--layout", "before-after", "--model", "s-trans", "--model", "f-trans"]
    assert "3 shots" in cli(*words, *["--caption", "a"] * 3, status=2) and not list(tmp_path.iterdir())
    said = cli(*words, "--caption", "a", "--caption", "b", "--slow", "2", "--loops", "2", "--hold", "0.5")
    assert f"122 frames of {first}, {second}" in said and len(middles(tmp_path / "f.mp4")) == 122
    with pytest.raises(UserError, match="studio-depth places no virtual camera"):
        viewshift.video(take, tmp_path / "g.mp4", layout="compare", model=["s-trans", "studio-depth"])
    with pytest.raises(UserError, match="flight: needs"):
        viewshift.video(take, tmp_path / "g.mp4", layout="agreement", flight=True)
