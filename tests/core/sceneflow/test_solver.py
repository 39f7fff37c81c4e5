import math
import subprocess
import sys
from functools import partial

import cv2
import numpy as np
import pytest
import torch

from plain_flow import plain_flow
from viewshift.sceneflow.solver import primal_dual
from viewshift.sceneflow.solver.pyramid import Frames

FOCAL = 100.0
NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")


@pytest.fixture(params=[None, "cpu", pytest.param("cuda", marks=NEEDS_GPU)], ids=["numba", "torch", "gpu"])
def scene_flow(request):
    return partial(primal_dual.scene_flow, device=request.param)


def read_image(path):
    image = cv2.imread(str(path), cv2.IMREAD_UNCHANGED)
    assert image is not None, f"cannot read {path}"
    return image[None]


def read_grey(path):
    # The reference was made from truncated grey levels; rounding them instead moves the result by 4 to 7 %.
    return read_image(path)[..., :3].astype(np.int64) @ [3737, 19234, 9797] // 32768


def present_when_halved(depth):
    return depth[0, ::2, ::2] > 0


def poster(motion=(0.0, 0.0, 0.0), height=96, width=128):
    """Grey and depth (1, H, W) of a textured plane that faces the camera at 2 m, moved by `motion` metres."""
    rows, columns = np.mgrid[:height, :width]
    z = 2.0 + motion[2]
    x = (columns - (width - 1) / 2) * z / FOCAL - motion[0]
    y = (rows - (height - 1) / 2) * z / FOCAL - motion[1]
    # Waves of many lengths, since a single period aliases on the coarse levels.
    grey = 128 + sum(14 * np.sin(1.5**k * (x * np.cos(2.4 * k) + y * np.sin(2.4 * k)) + k) for k in range(9))
    return grey[None], np.full((1, height, width), z)


def noise(seed, *shape):
    """Random grey and rough depth with holes."""
    rng = np.random.default_rng(seed)
    return rng.uniform(0, 255, shape), rng.uniform(1.0, 1.2, shape) * (rng.random(shape) > 0.2)


@pytest.mark.parametrize(("name", "pixels"), [("kinect-1", 52367), ("kinect-2", 58239)])
def test_matches_the_published_kinect_results(scene_flow, real_data, name, pixels):
    folder = real_data / "sceneflow" / name
    grey1, grey2 = (read_grey(folder / f"i{i}.png") for i in (1, 2))
    depth1, depth2 = (read_image(folder / f"z{i}.png") / 5000 for i in (1, 2))
    reference = np.loadtxt(folder / "pdflow_results01.txt", usecols=(3, 4, 2)).reshape(240, 320, 3)
    focal = 320 / math.tan(math.radians(62.5 / 2))

    flow = scene_flow(grey1, depth1, grey2, depth2, focal, (319.5, 239.5), halvings=1)[0]

    scored = present_when_halved(depth1) & present_when_halved(depth2)
    assert scored.sum() == pixels
    # Only the mean is stable: rounding alone moves single pixels by millimetres.
    error = np.linalg.norm(flow - reference, axis=-1)[scored].mean()
    assert error / np.linalg.norm(reference, axis=-1)[scored].mean() < 0.003


@pytest.mark.parametrize(
    ("name", "pixels", "mean_mm", "median_mm"), [("cones", 40929, 21.92, 7.75), ("teddy", 41457, 21.18, 3.06)]
)
def test_middlebury_end_point_error(scene_flow, real_data, name, pixels, mean_mm, median_mm):
    folder = real_data / "sceneflow" / name
    focal, baseline = 400.0, 0.1
    grey1, grey2 = (read_grey(folder / f"im{i}.png") for i in (2, 6))
    disparities = (read_image(folder / f"disp{i}.pgm") / 4 for i in (2, 6))
    depth1, depth2 = (focal * baseline / np.where(d > 0, d, np.inf) for d in disparities)

    flow = scene_flow(grey1, depth1, grey2, depth2, focal, (224.5, 187.0), halvings=1)[0]

    error_mm = 1000 * np.linalg.norm(flow - (-baseline, 0, 0), axis=-1)[present_when_halved(depth1)]
    assert error_mm.size == pixels
    assert error_mm.mean() == pytest.approx(mean_mm, rel=0.01)
    assert np.median(error_mm) == pytest.approx(median_mm, rel=0.01)


def balls(seed, height, width):
    """A pair of frames of balls that each go their own way before a wall, with noise and holes."""
    rng, (rows, columns) = np.random.default_rng(seed), np.mgrid[:height, :width]
    places = rng.uniform([0, 0, 1], [width, height, 1.8], (4, 3))
    images = []
    for moved in (places, places + rng.uniform(-1, 1, (4, 3)) * [3, 3, 0.03]):
        grey, depth = (image[0] for image in poster(height=height, width=width))
        for x, y, z in moved:
            radius = np.hypot(columns - x, rows - y) / (height / 4)
            grey = np.where(radius < 1, 128 + 50 * np.sin((columns - x) / 3) + 50 * np.sin((rows - y) / 4), grey)
            depth = np.where(radius < 1, z + 0.1 * radius**2, depth)
        holes = (rng.random(depth.shape) < 0.03) | (columns < 4)
        images += [grey + rng.normal(0, 1, grey.shape), (depth + rng.normal(0, 0.002, depth.shape)) * ~holes]
    return images


_PLAIN = {}


def assert_as_described(scene_flow, name, images, *intrinsics, halvings):
    if name not in _PLAIN:
        _PLAIN[name] = plain_flow(*images, *intrinsics, halvings)
    flow = scene_flow(*(image[None] for image in images), *intrinsics, halvings=halvings)[0]
    assert np.linalg.norm(flow - _PLAIN[name], axis=-1).mean() < 0.003 * np.linalg.norm(_PLAIN[name], axis=-1).mean()


@pytest.mark.parametrize(("height", "width", "halvings"), [(41, 53, 0), (64, 33, 0), (48, 48, 0), (75, 102, 1)])
def test_agrees_with_a_plain_transcription(scene_flow, height, width, halvings):
    assert_as_described(scene_flow, height, balls(height, height, width), FOCAL, (width / 3, -5.0), halvings=halvings)


@pytest.mark.parametrize(("name", "top", "left", "order"), [("kinect-1", 200, 251, "21"), ("kinect-2", 123, 300, "12")])
def test_agrees_with_it_on_real_crops(scene_flow, real_data, name, top, left, order):
    folder = real_data / "sceneflow" / name
    images = [
        image for i in order for image in (read_grey(folder / f"i{i}.png"), read_image(folder / f"z{i}.png") / 5000)
    ]
    crops = [image[0, top : top + 91, left : left + 117] for image in images]
    assert_as_described(scene_flow, name, crops, 527.34, (319.5 - left, 239.5 - top), halvings=1)


@pytest.mark.parametrize(("height", "width"), [(131, 97), (40, 700), (300, 37)])
def test_the_back_ends_agree(height, width):
    images = [image[None] for image in balls(width, height, width)]
    ours, theirs = (primal_dual.scene_flow(*images, FOCAL, (50.0, 40.0), device=device) for device in (None, "cpu"))
    assert np.linalg.norm(ours - theirs, axis=-1).mean() < 0.003 * np.linalg.norm(theirs, axis=-1).mean()


def test_a_core_solves_without_torch_even_where_no_code_can_be_kept(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")  # and none is provided
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    code = """
import sys, numpy as np
from viewshift.sceneflow import prepared
from viewshift.sceneflow.solver import primal_dual
primal_dual.scene_flow(*np.ones((4, 1, 9, 9)), 9, (4, 4))
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_identical_frames_give_exactly_zero(scene_flow):
    frames = noise(0, 2, 37, 50)
    assert not scene_flow(*frames, *frames, FOCAL, (20.0, 15.0)).any()


@pytest.mark.parametrize(("halvings", "tolerance"), [(0, 0.05), (1, 0.15)])
@pytest.mark.parametrize("motion", [(0.06, 0.0, 0.0), (0.0, -0.05, 0.0), (-0.04, 0.03, 0.05)])
def test_recovers_a_known_motion(scene_flow, motion, halvings, tolerance):
    flow = scene_flow(*poster(), *poster(motion), FOCAL, (63.5, 47.5), halvings=halvings)[0]
    # Points near the border leave the view.
    error = np.linalg.norm(flow - motion, axis=-1)[4:-4, 4:-4]
    assert error.mean() < tolerance * np.linalg.norm(motion)


@pytest.mark.parametrize(
    ("shape", "halvings", "solved"),
    [
        ((1, 1, 1), 0, (1, 1, 1)),
        ((2, 1, 7), 0, (2, 1, 7)),
        ((2, 7, 1), 0, (2, 7, 1)),
        ((1, 2, 3), 3, (1, 1, 1)),
        ((1, 33, 19), 1, (1, 17, 10)),
        ((0, 8, 8), 1, (0, 4, 4)),
    ],
)
def test_odd_and_tiny_sizes(scene_flow, shape, halvings, solved):
    flow = scene_flow(*noise(1, *shape), *noise(2, *shape), FOCAL, (0.5, 0.5), halvings=halvings)
    assert flow.shape == (*solved, 3)
    assert flow.dtype == np.float32
    assert np.isfinite(flow).all()


def test_flow_is_zero_exactly_where_the_first_frame_has_no_depth(scene_flow):
    grey, depth = noise(3, 2, 20, 30)
    depth[1] = 0
    flow = scene_flow(grey, depth, *noise(4, 2, 20, 30), FOCAL, (14.5, 9.5))
    np.testing.assert_array_equal(flow.any(axis=-1), depth > 0)


def test_batch_mates_do_not_change_a_result(scene_flow):
    # Large enough that the finest level is solved in two uneven parts.
    size = (111, 131)
    pairs = [
        (*poster((0, 0, 0), *size), *poster((0.05, 0.02, -0.03), *size)),
        (*noise(5, 1, *size), *noise(6, 1, *size)),
        (*poster((0, 0, 0), *size), *poster((-0.03, 0.04, 0.02), *size)),
    ]
    together = scene_flow(*map(np.concatenate, zip(*pairs, strict=True)), FOCAL, (65.0, 55.0))
    for pair, flow in zip(pairs, together, strict=True):
        assert np.abs(scene_flow(*pair, FOCAL, (65.0, 55.0))[0] - flow).mean() < 1e-6


def test_leaves_its_inputs_and_torch_alone(scene_flow):
    images = [image.astype(np.float32) for image in (*noise(7, 1, 9, 9), *noise(8, 1, 9, 9))]
    copies = [image.copy() for image in images]
    rng, threads = torch.get_rng_state(), torch.get_num_threads()
    scene_flow(*images, FOCAL, (4.0, 4.0))
    np.testing.assert_array_equal(images, copies)
    assert torch.equal(torch.get_rng_state(), rng)
    assert torch.get_num_threads() == threads


def test_halving_keeps_depth_edges_and_holes():
    depth = torch.tensor([1.0, 1.0, 1.0, 3.0, 3.0, 3.0, 0.0]).expand(1, 3, 7)
    half = Frames(torch.full_like(depth, 80), depth, FOCAL, (3.0, 1.0)).halved()
    np.testing.assert_allclose(half.depth.numpy(), [[[1, 1, 3, 0]] * 2], rtol=1e-6)
    np.testing.assert_allclose(half.grey.numpy(), 80, rtol=1e-6)
    assert (half.focal, half.centre) == (FOCAL / 2, (1.25, 0.25))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"depth2": np.ones((1, 4, 5))}, "one shape"),
        ({"grey1": np.ones((4, 4))}, "one shape"),
        ({"depth1": np.full((1, 4, 4), np.nan)}, "finite"),
        ({"focal": 0.0}, "focal"),
        ({"halvings": -1}, "halvings"),
    ],
)
def test_rejects_bad_input(change, message):
    arguments = dict.fromkeys(["grey1", "depth1", "grey2", "depth2"], np.ones((1, 4, 4)))
    with pytest.raises(ValueError, match=message):
        primal_dual.scene_flow(**{**arguments, "focal": FOCAL, "centre": (1.5, 1.5), **change})
