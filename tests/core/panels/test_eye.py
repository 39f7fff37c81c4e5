import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from viewshift.drawing.orbit_camera import OrbitCamera, between, home, through
from viewshift.drawing.projection import shapes
from viewshift.geometry.rotations import from_angles
from viewshift.panels import builders
from viewshift.panels.contents import Frustum

ANGLE, TILT = st.floats(-180, 180), st.floats(-80, 80)


@given(TILT, ANGLE, TILT, st.tuples(*[st.floats(-5, 5)] * 3))
def test_looking_through_a_camera_gives_its_pose(alpha, beta, gamma, position):
    rotation = from_angles(np.radians([alpha, beta, gamma]))
    pose = through(Frustum(rotation[None], np.array([position])), 7).pose
    assert np.allclose(pose.rotation, rotation, atol=1e-6) and np.allclose(pose.origin, position, atol=1e-5)


@given(ANGLE, ANGLE, st.floats(0, 1))
def test_a_flight_goes_the_short_way_and_ends_where_it_should(first, last, share):
    start, end = OrbitCamera(first, distance=3), OrbitCamera(last, roll=10)
    assert abs(between(start, end, share).azimuth - first) <= 180 + 1e-9
    assert between(start, end, 0) == start and np.allclose(between(start, end, 1).pose.rotation, end.pose.rotation)


@pytest.mark.parametrize("aspect", [0.4, 1, 2.5])
@pytest.mark.parametrize("name", ["walk-p1-c3", "two-people-meeting-p2-c1"])
def test_the_first_view_holds_everything_throughout(demo, name, aspect):
    views = builders.views(demo[name], "s-trans+s-rota")
    for scene in (views.before, builders.camera_room(demo[name], "s-trans+s-rota").scene):
        eye, size = home([scene], aspect), np.array([500 * aspect, 500])
        strokes = [shapes(scene, frame, eye, *size).strokes for frame in (0, 30, 10_000)]
        ends = np.concatenate([one.ends[one.solid] for one in strokes]) / size
        assert 0 < ends.min() < ends.max() < 1 and np.ptp(ends, axis=(0, 1)).max() > (0.4 if scene.floor < 3 else 0.05)


def test_the_nearer_arm_is_painted_last(demo):
    views = builders.views(demo["wave-p1-c2"], "s-trans")
    for azimuth, colour_name in ((90, "left"), (-90, "right")):
        assert shapes(views.after, 0, OrbitCamera(azimuth), 400, 400).strokes.colour_names[-1] == colour_name
