"""The point cloud in the window. These need OpenGL, which Mesa gives under Xvfb."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from PySide6.QtGui import QImage

from viewshift.drawing import projection
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.export.video.film import Film
from viewshift.export.video.settings import FilmSettings
from viewshift.geometry.cameras import Intrinsics, on_circle
from viewshift.panels.contents import Cloud, Scene3D
from viewshift.panels.point_cloud import DepthFilm, LitColours, PointCloud
from viewshift.session_file import SavedScene
from viewshift.workspaces.view_state import ViewState
from viewshift_app.canvas import cloud_view
from viewshift_app.canvas.cloud_renderer import CloudRenderer, CloudShot, NoOpenGL, shared_renderer
from viewshift_app.export import snapshots

NAME = "S001C001P001R001A001"
RED, BLUE = (255, 64, 64), (64, 64, 255)


def cloud_of(depth, colours):
    film = DepthFilm(depth[None], Intrinsics(), on_circle(20, 3, 1.4).inverse())
    return PointCloud(film, LitColours(colours[None], shadow=0), "a test")


def draw(cloud, camera, size=(400, 300), renderer=None):
    pixels = (renderer or shared_renderer()).submit(CloudShot(cloud, 0, camera, size)).result(60)
    return np.frombuffer(pixels, np.uint8).reshape(size[1], size[0], 4)


def red_pixels(pixels):
    return int(((pixels[..., 0] > 180) & (pixels[..., 2] < 90) & (pixels[..., 1] < 90)).sum())


def drawn(driver, view):
    driver.settle()
    driver.wait(lambda: not view.busy)
    return driver.pixels(view)


@pytest.fixture
def striped(tmp_path):
    """A clip with no skeleton, whose wall has fine red and blue stripes. Any blur turns them purple."""
    colours = np.where(np.arange(512)[:, None] // 4 % 2, RED, BLUE).astype(np.uint8)[None].repeat(424, 0)
    depth = np.full((424, 512), 3000, np.uint16)
    for folder, prefix, frame in ((NAME, "Depth-", depth), (f"{NAME}_rgb", "", colours)):
        (tmp_path / "data" / folder).mkdir(parents=True)
        for number in (1, 2, 3):
            Image.fromarray(frame).save(tmp_path / "data" / folder / f"{prefix}{number:08d}.png")
    return tmp_path / "data"


@pytest.mark.parametrize("seed", range(5))
def test_points_land_where_the_painter_projects_them_and_nowhere_else(qapp, seed):
    rng = np.random.default_rng(seed)
    depth = np.zeros((424, 512), np.uint16)
    depth[rng.integers(170, 250, 8), rng.integers(220, 300, 8)] = rng.integers(2700, 3300, 8)
    cloud = cloud_of(depth, np.full((1, 1, 3), RED, np.uint8))
    camera = OrbitCamera(rng.uniform(-180, 180), rng.uniform(-40, 60), 4, roll=rng.uniform(-30, 30), field=40)
    pixels = draw(cloud, camera)
    expected = projection.shapes(Scene3D(cloud=Cloud(cloud.film.points(0)[None])), 0, camera, 400, 300).dots
    distances = np.linalg.norm(np.argwhere(pixels[..., 3])[:, None, ::-1] + 0.5 - expected, axis=-1)
    assert distances.min(0).max() < 1 and distances.min(1).max() < 1.6
    assert (pixels[pixels[..., 3] > 0] == (*RED, 255)).all()


def test_near_points_hide_far_ones_and_an_empty_frame_is_clear(qapp):
    depth = np.full((424, 512), 4000, np.uint16)
    depth[190:230, 240:280] = 3000
    cloud = cloud_of(depth, np.where(depth[..., None] == 3000, RED, BLUE).astype(np.uint8))
    assert tuple(draw(cloud, OrbitCamera(-5))[150, 200, :3]) == RED
    assert tuple(draw(cloud, OrbitCamera(175))[150, 200, :3]) == BLUE
    assert not draw(cloud_of(0 * depth, np.zeros((1, 1, 3), np.uint8)), OrbitCamera()).any()


def test_a_renderer_whose_qt_aborts_raises_and_the_program_goes_on(qapp):
    cloud = cloud_of(np.ones((424, 512), np.uint16), np.zeros((1, 1, 3), np.uint8))
    renderer = CloudRenderer("no-such-platform")
    for _ in range(2):
        with pytest.raises(NoOpenGL, match="stopped"):
            draw(cloud, OrbitCamera(), renderer=renderer)


def test_a_process_that_dies_is_started_again_and_opengl_is_not_blamed(qapp, bare, monkeypatch):
    renderer = CloudRenderer(qapp.platformName())
    monkeypatch.setattr(cloud_view, "shared_renderer", lambda: renderer)
    bare.enter("cameras", frame=30, view_model="s-trans")
    view = bare.scenes()[0]

    def after_a_kill(frame):
        drawn(bare, view)
        renderer._process.kill()
        bare.playback.seek(frame)
        drawn(bare, view)

    after_a_kill(31)
    assert view.shot.frame == 31 and not view.failure
    with monkeypatch.context() as patch:
        patch.setattr(renderer, "_platform", "no-such-platform")  # so that the new one dies too
        after_a_kill(32)
    assert view.shot is None and "process stopped" in view.failure and "OpenGL" not in view.failure
    for _ in range(2):
        bare.click(bare.control("Point cloud"), 0.05)
        drawn(bare, view)
    assert view.shot.frame == 32 and not view.failure
    renderer.stop()


def test_without_opengl_the_room_plays_as_with_no_cloud_and_says_what_is_needed(bare, monkeypatch):
    renderer = CloudRenderer("minimal")  # a platform that has no OpenGL
    monkeypatch.setattr(cloud_view, "shared_renderer", lambda: renderer)
    bare.enter("cameras", frame=30, view_model="s-trans")
    without_opengl = drawn(bare, bare.scenes()[0])
    assert "needs OpenGL 2.1, and here no OpenGL context" in bare.scenes()[0].failure
    bare.click(bare.control("Point cloud"), 0.05)
    differs = (drawn(bare, bare.scenes()[0]) != without_opengl).any((1, 2))
    assert differs[-50:].any() and not differs[:-50].any()
    assert "vispy" not in sys.modules


def test_faces_are_hidden_in_a_saved_panel_a_talk_and_a_film_but_not_at_the_desk(bare, striped):
    def saved():
        with stack.exporting():
            image = snapshots.picture(view, "").convertToFormat(QImage.Format.Format_RGBX8888)
        return np.array(image.constBits()).reshape(image.height(), image.width(), 4)

    bare.enter("cameras", striped)
    stack, view = bare.window.workspace_stack, bare.scenes()[0]
    assert not bare.control("Fly to the learned camera").isEnabled() and len(stack.sheet()) == 3
    bare.click(bare.control("C001"))
    assert red_pixels(drawn(bare, view)) > 10_000
    hidden = saved()
    assert red_pixels(hidden) == 0 and (hidden[..., 0] > hidden[..., 1] + 50.0).mean() > 0.3
    assert red_pixels(drawn(bare, view)) > 10_000

    stack.present(True)
    assert view.shot is None  # at once, not when the next shot arrives
    assert red_pixels(drawn(bare, view)) == 0 and view.shot
    stack.present(False)
    for hide_faces in (True, False):  # a film draws the cloud itself
        filmed = Film(stack.sheet(), (640, 360), FilmSettings(hide_faces=hide_faces)).frame(0)
        assert (red_pixels(filmed) == 0) == hide_faces and (filmed[..., 0] > filmed[..., 1] + 50.0).mean() > 0.15
    bare.session.set_hide_faces(False)
    assert red_pixels(saved()) > 10_000


def test_the_cloud_of_flow_error_lies_under_its_arrows_in_the_chosen_colouring(bare):
    bare.enter("flow error", clip="sit-down-p1-c1", frame=30)
    view = bare.scenes()[0]
    by_error = drawn(bare, view)
    points = view.shot.cloud.film.points(30)
    dots = view.scene.cloud.points[30]
    dots = dots[np.isfinite(dots).all(1)][::10]
    assert view.shot.cloud.rendered and len(points) > 40 * len(dots)
    assert np.median(np.linalg.norm(dots[:, None] - points, axis=-1).min(1)) < 0.006
    bare.choose(bare.control("What colours"), "True flow")
    assert (drawn(bare, view) != by_error).any(-1).sum() > 3000
    assert view.shot.cloud.colouring.frames is bare.view("true").picture.frames


def test_a_prepared_scene_s_first_cloud_is_already_seen_from_where_the_room_is(app, monkeypatch):
    shots = []
    submit = CloudRenderer.submit
    monkeypatch.setattr(CloudRenderer, "submit", lambda self, shot: shots.append(shot) or submit(self, shot))
    presenter = app.window.presenter
    presenter.present([SavedScene(paths=("demo",), choices=ViewState(workspace="cameras"), playing=False)])
    app.wait(lambda: presenter.scenes)
    view = app.view("room")
    drawn(app, view)
    assert {shot.camera.elevation for shot in shots} == {view.scene.elevation}


def test_the_nearer_of_two_cameras_points_is_drawn():
    def wall(millimetres, colour):
        return cloud_of(np.full((424, 512), millimetres, np.uint16), np.full((424, 512, 3), colour, np.uint8))

    blue, camera = wall(3000, (0, 0, 250)), OrbitCamera(20, 10, 3)
    assert red_pixels(draw(replace(blue, others=(wall(2800, (250, 0, 0)),)), camera)) > 100_000
    assert red_pixels(draw(replace(blue, others=(wall(3200, (250, 0, 0)),)), camera)) < 100
