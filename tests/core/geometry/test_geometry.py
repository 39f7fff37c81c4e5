import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d

import makers
from viewshift.geometry import schemes, smoothing
from viewshift.geometry.cameras import Box, ColourMap, Intrinsics, on_circle
from viewshift.geometry.floor import level
from viewshift.geometry.layouts import LAYOUTS, NTU25, convert
from viewshift.geometry.rotations import (
    Rigid,
    angle_of,
    apply_per_frame,
    from_angles,
    rigid_fit,
    to_angle_curves,
    to_angles,
    unit,
)

triples = st.tuples(*[st.floats(-3, 3)] * 3).map(np.array)
rigids = st.builds(lambda angles, origin: Rigid(from_angles(angles), origin), triples, triples)
layouts = st.sampled_from(list(LAYOUTS.values()))


def test_the_papers_convention():
    moved = Rigid(from_angles([0.3, 0.6, 0.1]), np.array([0.1, -0.2, 0.3]))(np.array([0.2, 0.5, 0.1]))
    assert moved == pytest.approx([0.2527, 0.6353, -0.2692], abs=1e-4)


@given(triples)
def test_angles_give_back_their_rotation(angles):
    assert np.allclose(from_angles(to_angles(from_angles(angles))), from_angles(angles))


def test_a_person_seen_from_behind_is_one_angle():
    assert to_angles(from_angles([0.2, 2.8, -0.1])) == pytest.approx([0.2, 2.8, -0.1])


@given(rigids, rigids)
def test_rigid_motions_compose_invert_and_are_recovered(a, b):
    points = makers.STANDING
    assert np.allclose(a.then(b)(points), b(a(points)))
    assert np.allclose(a.inverse()(a(points)), points)
    assert np.allclose(rigid_fit(points, a(points))(points), a(points))


def test_a_fit_never_mirrors():
    assert np.linalg.det(rigid_fit(makers.STANDING, makers.STANDING * [-1, 1, 1]).rotation) == pytest.approx(1)


@given(layouts, layouts, rigids)
def test_converting_commutes_with_motion_and_mirroring(source, target, move):
    joints = makers.person(2, layout=source).astype(float)
    assert np.allclose(convert(move(joints), source, target), move(convert(joints, source, target)), atol=1e-5)
    flipped = convert(joints[:, source.mirror], source, target)
    assert np.allclose(flipped, convert(joints, source, target)[:, target.mirror], atol=1e-5)


@given(st.floats(360, 370), st.floats(250, 265), st.floats(200, 212))
def test_a_lens_is_recovered_past_nan_pixels(focal, cx, cy):
    points = makers.person().reshape(-1, 3).astype(float)
    pixels = Intrinsics(focal, cx, cy).project(points)
    pixels[::7] = np.nan
    fitted = Intrinsics.fit(points, pixels)
    assert (fitted.focal, fitted.cx, fitted.cy) == pytest.approx((focal, cx, cy))


def test_the_colour_map_is_recovered():
    points = makers.pair().reshape(-1, 3)
    depth, colour = np.split(makers.pixels(points), 2, -1)
    assert np.allclose(ColourMap.fit(depth, points[:, 2], colour)(depth, points[:, 2]), colour, atol=0.01)


def test_a_cropped_lens_sees_what_the_crop_holds():
    box, image, point = Box(-20, 100, 204, 324), np.zeros((1, 424, 512)), Intrinsics().rays()[200, 90] * 3
    image[0, 198:203, 88:93] = 1
    column, row = Intrinsics().cropped(box, 112).project(point)
    assert np.argwhere(box.sample(image, 112)[0]).mean(0) == pytest.approx([row, column], abs=0.6)


@given(st.floats(-90, 90), st.floats(0.5, 2.5))
def test_the_floor_is_found_under_a_pitched_sensor(bearing, height):
    standing = makers.person(z=0) + np.array([0, 0.88, 0], np.float32)
    seen = on_circle(bearing, 3, height)(standing)
    assert np.abs(level(seen, NTU25)(seen)[..., 1] - standing[..., 1]).max() < 0.02


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("scheme", [scheme for scheme in schemes.FIXED if scheme in schemes.PAPER_SCHEMES])
def test_each_fixed_scheme_fixes_what_its_name_says(scheme, layout):
    walker = makers.person(5, layout=layout)
    turning = from_angles(np.linspace([0.1, 0.4, 0], [0.2, 1.2, 0.1], 5))
    joints = ((walker - [0, 0, 3]) @ turning + [0, 0, 3])[:, None]
    centred = joints - schemes.origin(scheme, joints, layout)
    rotation, translation = schemes.fixed_transform(scheme, centred, layout)
    body = apply_per_frame(rotation, translation, centred)[:, 0]
    left, right = layout.pair("shoulder")
    at_origin = np.linalg.norm(layout.midpoint(body, layout.centre), axis=1) < 1e-6
    along_x = np.abs(body[:, right] - body[:, left])[:, 1:].max(1) < 1e-6
    assert at_origin.tolist() == [scheme != "raw"] + [scheme.startswith("f-trans")] * 4
    assert along_x.tolist() == ["rota" in scheme] + ["f-rota" in scheme] * 4
    assert np.linalg.det(rotation) == pytest.approx(1)
    assert (angle_of(rotation[0]) > 10) == ("rota" in scheme)


@given(layouts, rigids, st.integers(0, 4))
def test_torso_stands_a_walker_upright_from_any_viewpoint_and_ignores_padding(layout, camera, padding):
    walker = makers.person(5, layout=layout).astype(float)

    def by_torso(joints, padding):
        padded = np.pad(joints, ((0, padding), (0, 0), (0, 0)))[:, None]
        return apply_per_frame(*schemes.fixed_transform("torso", padded, layout), padded)[:5, 0]

    body = by_torso(camera(walker), padding)
    assert np.allclose(body, by_torso(walker, 0), atol=1e-6)
    assert np.allclose(body[:, :20].mean((0, 1)), 0, atol=1e-6)
    assert np.linalg.norm(body[-1] - body[0]) == pytest.approx(np.linalg.norm(walker[-1] - walker[0]))
    left, right = layout.shoulders
    assert unit(body[0, right] - body[0, left])[0] > 0.99
    assert unit(layout.midpoint(body[0], layout.neck) - body[0, layout.hips].mean(0))[1] > 0.98


@given(st.integers(0, 999))
def test_curves_are_those_of_scipy(seed):
    rng = np.random.default_rng(seed)
    times, keys = np.cumsum(rng.uniform(0.1, 1, 8)), rng.normal(size=(8, 2)).round()
    keys[0], keys[-1] = keys[1], keys[-2]
    at = np.linspace(times[0], times[-1], 50)
    np.testing.assert_allclose(
        smoothing.monotone_cubic(times, keys, at), PchipInterpolator(times, keys)(at), atol=1e-12
    )
    np.testing.assert_allclose(
        smoothing.blurred(keys, 2.5), gaussian_filter1d(keys, 2.5, 0, mode="nearest"), atol=1e-12
    )


def test_angle_curves_do_not_jump_while_alpha_hovers_about_a_right_angle():
    angles = np.radians([[alpha, -75, 80] for alpha in (-70, -88, -95, -110, -92, -85, -93, -60)])
    assert np.allclose(to_angle_curves(from_angles(angles)), angles)


def test_angle_curves_of_a_whole_turn_keep_the_heading_in_beta():
    rotations = np.array([from_angles([0, beta, 0]) @ from_angles([0.2, 0, 0]) for beta in np.radians(range(361))])
    curves = to_angle_curves(rotations)
    assert np.allclose(from_angles(curves), rotations)
    assert np.degrees(curves[[0, 180, 360], 1]) == pytest.approx([0, 180, 360])
