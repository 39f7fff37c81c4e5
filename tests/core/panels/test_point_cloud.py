from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import makers
import viewshift
from ntu_videos import write_video
from viewshift.geometry.cameras import Intrinsics, on_circle
from viewshift.geometry.floor import find_floor, level_by_floor
from viewshift.geometry.rotations import Rigid
from viewshift.panels import point_cloud_room
from viewshift.panels.point_cloud import DepthFilm, RecordedColours
from viewshift.panels.point_cloud_flow import take_depth_films
from viewshift.panels.point_cloud_room import room_cloud, without_strays
from viewshift.panels.views import before_scene
from viewshift.sceneflow.crop_sources import rendered_crops
from viewshift.studio.render import floor_points
from viewshift.studio.sensor_rig import place_sensors

NAME = "S001C001P001R001A001"


def room_depth(pose):
    """(424, 512) millimetres: a floor that meets a wall 5 m away, seen by a sensor with that pose."""
    floor, _ = floor_points(Intrinsics(), pose.inverse())
    return np.round(1000 * np.where((floor > 0) & (floor < 5), floor, 5)).astype(np.uint16)


def write_frames(folder, pattern, frames):
    folder.mkdir(parents=True)
    for number, frame in enumerate(frames, 1):
        Image.fromarray(frame).save(folder / pattern.format(number))


def depth_clip(folder, frames=3):
    write_frames(folder / "depth" / NAME, "Depth-{:08d}.png", [room_depth(on_circle(0, 3, 1.7))] * frames)
    return viewshift.open(folder)[NAME]


@pytest.mark.parametrize("seed", range(5))
def test_the_floor_in_the_depth_gives_the_height_and_pitch_of_the_sensor(seed):
    rng = np.random.default_rng(seed)
    height = rng.uniform(0.9, 2.1)
    pose = on_circle(0, rng.uniform(2.8, 4), height)
    film = DepthFilm(room_depth(pose)[None], Intrinsics(), Rigid.identity())
    points = film.points(0)
    to_room = level_by_floor(find_floor([points + rng.normal(0, 0.005, points.shape)]), points)
    assert to_room(np.zeros(3))[1] == pytest.approx(height, abs=0.03)
    assert np.allclose(to_room.rotation, pose.rotation.T, atol=0.02)


def test_a_wall_alone_is_no_floor():
    wall = 3 * Intrinsics().rays().reshape(-1, 3)
    assert find_floor([wall]) is None and np.allclose(level_by_floor(None, wall).rotation, np.eye(3))


def test_only_pixels_between_two_surfaces_are_stray():
    depth = np.tile(np.array([2000, 2000, 3000, 4000, 4000, 2000, 2000, 0, 0], np.uint16), (3, 1))
    assert without_strays(depth)[1].tolist() == [2000, 2000, 0, 4000, 4000, 2000, 2000, 0, 0]


def test_depth_without_a_skeleton_has_a_cloud_and_a_sensor(tmp_path):
    answer = room_cloud(depth_clip(tmp_path))
    (sensor,) = answer.scene.frusta
    assert len(answer.scene) == 3 and not answer.notes and not answer.cloud.rendered
    assert sensor.position[0, 1] == pytest.approx(1.7, abs=0.03)
    assert len(answer.cloud.film.points(0)) == 512 * 424 and answer.scene.cloud.points.shape[1] < 6500


def test_a_long_clip_is_thinned_in_place_and_says_so(tmp_path, monkeypatch):
    clip = depth_clip(tmp_path)
    whole = room_cloud(clip).cloud.film
    monkeypatch.setattr(point_cloud_room, "MOST_PIXELS", 512 * 424)
    answer = room_cloud(clip)
    film = replace(answer.cloud.film, to_room=whole.to_room)
    assert film.depth.size <= 512 * 424 and "one pixel in 4" in answer.notes[0]
    assert np.allclose(film.points(0), whole.points(0).reshape(424, 512, 3)[::2, ::2].reshape(-1, 3), atol=1e-4)


def test_colour_is_laid_over_the_depth_and_colour_that_does_not_fit_is_named(tmp_path):
    picture = np.zeros((424, 512, 3), np.uint8)
    picture[:, :256, 0] = picture[:, 256:, 2] = 255
    write_frames(tmp_path / "good" / f"{NAME}_rgb", "{}.png", [picture] * 3)
    cloud = room_cloud(depth_clip(tmp_path / "good")).cloud
    colours = cloud.colouring.colours(cloud.film, 0)
    assert colours[100, 250].argmax() == 0 and colours[100, 262].argmax() == 2
    assert cloud.colouring.faces and cloud.colouring.bodies is None  # so it is blurred whole

    write_frames(tmp_path / "bad" / f"{NAME}_rgb", "{}.png", [picture[:100]] * 3)
    answer = room_cloud(depth_clip(tmp_path / "bad"))
    assert not isinstance(answer.cloud.colouring, RecordedColours) and "512x100" in answer.faults[0]


def test_the_mannequin_stands_about_its_skeleton_and_a_recorded_skeleton_has_none(demo):
    clip = demo.clips[0]
    cloud = room_cloud(clip).cloud
    joints = before_scene(clip, [clip.bodies()]).bodies.points[30, 0]
    distances = np.linalg.norm(cloud.film.points(30)[:, None] - joints, axis=-1)
    assert cloud.rendered and np.median(distances.min(0)) < 0.07 and distances.min(1).max() < 0.35
    assert room_cloud(replace(clip, rendered=False)).cloud is None
    assert "centred or turned" in room_cloud(replace(clip, aligned=True)).notes[0]


def test_the_full_depth_of_each_camera_covers_the_square_that_the_model_sees(demo):
    clip = demo.clips[0]
    films = take_depth_films(clip)
    for crop in rendered_crops(place_sensors(clip), 56, 1):
        centres = films[crop.camera].depth[:, 2::5, 2::5] / 1000  # 280 pixels are 56 times 5
        assert np.mean(np.abs(centres - crop.depth) > 0.002) < 0.001 < np.mean(centres > 0)


def test_a_thinned_room_keeps_the_outline_of_a_post_that_falls_between_its_grid():
    depth = np.full((1, 424, 512), 4000, np.uint16)
    depth[0, 100:300, 253:255] = 3000
    (dots,) = DepthFilm(depth, Intrinsics(), Rigid.identity()).thinned().points
    assert (dots[:, 2] == 3).sum() == 400 and len(dots) < 6000


def test_the_head_that_is_blurred_is_where_the_cloud_has_it(tmp_path):
    joints = makers.person(3, x=0.4, stride=0)
    makers.write_ntu(tmp_path, NAME, joints)
    depth = np.zeros((424, 512), np.uint16)
    depth[90:380, 220:400] = 3500
    column, row = makers.pixels(joints)[0, 3, :2].round().astype(int)
    depth[row - 2 : row + 3, column - 2 : column + 3] = 2980
    write_frames(tmp_path / NAME, "MDepth-{:08d}.png", [depth] * 3)
    video = [np.zeros((1080, 1920, 3), np.uint8)] * 3
    write_video(tmp_path / f"{NAME}_rgb.avi", video, original=False)
    assert room_cloud(viewshift.open(tmp_path)[NAME]).cloud.colouring.bodies is None  # so it is blurred whole
    write_video(tmp_path / f"{NAME}_rgb.avi", video, original=True)
    cloud = room_cloud(viewshift.open(tmp_path)[NAME]).cloud
    head = cloud.colouring.bodies.points[0, 0, 3] * [cloud.film.intrinsics.width, cloud.film.intrinsics.height]
    assert np.allclose(head - 0.5, np.argwhere(cloud.film.depth[0] == 2980).mean(0)[::-1], atol=0.6)
