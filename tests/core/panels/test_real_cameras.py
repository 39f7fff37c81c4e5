"""Two real cameras in one room, against the places that their depth was rendered from."""

import shutil

import numpy as np
import pytest
from scipy.spatial import KDTree

import makers
import recordings
import viewshift
from viewshift.drawing.palette import DARK
from viewshift.export.cloud_drawing import cloud_colours
from viewshift.geometry.rotations import Rigid, from_angles
from viewshift.panels import builders
from viewshift.panels.point_cloud_room import room_cloud

FIRST = "S001C001P001R001A059"


@pytest.fixture
def badly_tracked(two_cameras, walkers, tmp_path):
    """Only the first camera has a skeleton, and it leans by 25°."""
    shutil.copytree(two_cameras, tmp_path, dirs_exist_ok=True)
    leaning = Rigid(from_angles(np.radians([25, 0, 0])), np.zeros(3)).then(recordings.POSES[1])
    makers.write_ntu(tmp_path, FIRST, walkers.seen_from(leaning).joints)
    return viewshift.open(tmp_path)[FIRST]


def assert_in_place(scene):
    real = {frustum.name: frustum.position[0] for frustum in scene.frusta if not frustum.learned}
    true = [pose.origin for pose in recordings.POSES.values()]
    assert [real["C001"][1], real["C002"][1]] == pytest.approx([place[1] for place in true], abs=0.05)
    assert np.linalg.norm(real["C001"] - real["C002"]) == pytest.approx(np.linalg.norm(true[0] - true[1]), abs=0.05)


@pytest.mark.parametrize("index", [0, 1])
def test_two_cameras_clouds_meet_and_each_has_its_cameras_colour(two_cameras, index):
    room = room_cloud(viewshift.open(two_cameras).clips[index])
    assert_in_place(room.scene)
    own, other = (layer.film.points(9) for layer in room.cloud.layers)
    assert np.median(KDTree(own[own[:, 1] > 0.2]).query(other[other[:, 1] > 0.2])[0]) < 0.02
    for layer, frustum in zip(room.cloud.layers, room.scene.frusta, strict=True):
        shown = cloud_colours(layer, 9, hide_faces=True)[layer.film.depth[9] > 0].mean(0)
        assert np.corrcoef(shown, DARK[frustum.colour_name])[0, 1] > 0.99
    assert not room_cloud(viewshift.open(two_cameras).clips[index], together=False).cloud.others


def test_the_floor_in_the_depth_goes_before_a_skeletons(badly_tracked):
    room = builders.camera_room(badly_tracked, "s-trans")
    assert_in_place(room.scene)
    assert not room.notes
    assert np.allclose(room_cloud(badly_tracked).cloud.film.to_room(np.zeros(3)), room.scene.frusta[0].position[0])


def test_a_camera_whose_depth_cannot_be_read_is_named(badly_tracked):
    next(badly_tracked.take.clips[1].files["masked depth"].iterdir()).write_bytes(b"broken")
    room = room_cloud(badly_tracked)
    assert not room.cloud.others and room.notes == ("The depth of C002 is left out.",) and room.faults
    assert "C002 is left out" in builders.camera_room(badly_tracked, "s-trans").notes[0]
