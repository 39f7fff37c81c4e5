import math
import runpy
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest

import viewshift
from viewshift import cache, cores
from viewshift.api import scene_flow as flow_api
from viewshift.data import pictures
from viewshift.data.io import images
from viewshift.models.bundled import bundled_cards
from viewshift.sceneflow.bulk import prepare_all
from viewshift.sceneflow.crop_sources import depth_crops
from viewshift.sceneflow.prepared_store import PreparedStore
from viewshift.sceneflow.solver.primal_dual import scene_flow

ON_CORES = ("--device", "cpu", "--workers", "2")


def test_a_killed_run_resumes_and_training_and_the_window_use_its_folder(cli, sensed, tmp_path, monkeypatch):
    out, clips = tmp_path / "big disk", viewshift.open(sensed).clips
    clips[5].files["colour"].write_bytes(b"nothing")
    command = [sys.executable, "-m", "viewshift", "flow", sensed, "-o", out, "--device", "cpu", "--workers", "1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        while run.poll() is None and len(list(out.glob("prepared/*/*"))) < 5:
            time.sleep(0.01)
        run.kill()
        assert "6 of 6 clips to prepare: about" in run.stderr.read()  # which ends when the worker has gone too
    made = {path: path.stat().st_mtime_ns for path in out.glob("prepared/*/" + "?" * 32)}
    said = cli("flow", sensed, "-o", out, *ON_CORES)
    assert "6 of 6 clips to" not in said and "5 of 6 clips have their flow" in said
    assert f"left out: {clips[5].files['colour']}: " in said
    assert made == {path: path.stat().st_mtime_ns for path in made}

    monkeypatch.delattr(images, "colour_frames")
    monkeypatch.delattr(pictures, "depth_frames")
    assert all(one.has_flow and one.has_colour for one in prepare_all(clips[:5], 224, 1, colour=True).values())
    spec = bundled_cards()["studio-depth"].architecture.crop_format
    assert [view.flow.any() for view in depth_crops(clips[0], spec, solve=False)] == [True] * 3
    assert not cache.sizes(kept=True)
    assert str(out) in cli("cache")


def test_flow_refuses_before_it_writes(cli, sensed, tmp_path, monkeypatch):
    out, files = tmp_path / "out", set(sensed.rglob("*"))
    assert "inside the data folder" in cli("flow", sensed, "-o", sensed / "flow", status=2)
    assert "both colour and masked depth" in cli("flow", "demo", status=2)
    assert "6 of 6 clips to prepare: about 1.1 MB" in cli("flow", sensed, "-o", out, "--dry-run", *ON_CORES)
    monkeypatch.setattr(PreparedStore, "free", lambda _: 500_500_000)
    assert "must be free" in cli("flow", sensed, "-o", out, *ON_CORES, status=2)
    shutil.rmtree(sensed / "nturgb+d_rgb")
    assert "both colour and masked depth" in cli("flow", sensed, status=2)
    assert not out.exists() and set(sensed.rglob("*")) <= files


def test_flow_counts_and_names_all_that_it_leaves_out(cli, sensed, monkeypatch):
    no_colour, no_depth, cut_short = viewshift.open(sensed).clips[:3]
    no_colour.files["colour"].unlink()
    shutil.rmtree(no_depth.files["masked depth"])
    cut_short.files["colour"].write_bytes(b"nothing")
    (sensed / "mine.npz").write_bytes(b"PK\3\4")
    report = cli("flow", sensed, *ON_CORES, "--json")
    assert (report["clips"], report["with_flow"], report["to_prepare"]) == (6, 3, 0)
    named = [problem["clip"] for problem in report["problems"]]
    assert named == ["mine.npz", no_colour.name, no_depth.name, cut_short.name]

    said = cli("flow", sensed, *ON_CORES, "--dry-run")
    assert "3 of 6 clips have their flow; left out: 2; problems in listing the data: 1" in said
    assert f"{no_colour.name}: has no colour" in said and f"{no_depth.name}: has neither" in said and "mine.npz" in said
    assert cli("flow", sensed, *ON_CORES, "--dry-run", "--json")["to_prepare"] == 1
    monkeypatch.setattr(flow_api, "_NAMED", 1)
    assert "left out: 1 more, which --json names" in cli("flow", sensed, *ON_CORES, "--dry-run")
    assert "no clip named ''" in cli("flow", sensed, "--clip", "", status=2)


def test_preparing_for_training_names_the_clips_that_it_leaves_out(sensed, demo):
    broken, whole = viewshift.open(sensed).clips[:2]
    (broken.files["masked depth"] / "MDepth-00000003.png").unlink()
    problems = []
    assert list(prepare_all([demo.clips[0], broken, whole], 112, 1, flow=False, left_out=problems.append)) == [whole]
    assert [problem.clip for problem in problems] == [demo.clips[0].name, broken.name]


def test_windows_gets_no_more_workers_than_its_pool_takes(cli, studio_folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        on_windows = runpy.run_path(cores.__file__)["MOST_PROCESSES"]
    monkeypatch.setattr(flow_api, "MOST_PROCESSES", on_windows)
    monkeypatch.setattr(flow_api, "cores", lambda: 128)
    assert len(flow_api._slots("cpu", None)) == 61
    assert "takes 61 at most" in cli("flow", studio_folder, "--workers", 62, status=2)


@pytest.fixture
def pair(tmp_path):
    rng, files = np.random.default_rng(0), [tmp_path / f"{name} ü.png" for name in ("i1", "z1", "i2", "z2")]
    for index, file in enumerate(files):
        image = rng.integers(2000, 2100, (31, 41), np.uint16) if index % 2 else rng.integers(0, 256, (31, 41), np.uint8)
        file.write_bytes(images.opencv().imencode(".png", image)[1])
    return files


def test_flow_pair_takes_any_size_and_keeps_an_earlier_result(cli, pair, tmp_path):
    words = ("flow-pair", *pair, "--fov", 90, "--depth-scale", 1000, "-o", tmp_path / "f.npy")
    cli(*words)
    i1, z1, i2, z2 = (images.decode(file, -1)[None] for file in pair)
    expected = scene_flow(i1, z1 / 1000, i2, z2 / 1000, 20.5 / math.tan(math.pi / 4), (20, 15), halvings=1)[0]
    assert np.array_equal(np.load(tmp_path / "f.npy"), expected) and expected.shape == (16, 21, 3)
    assert "already exists" in cli(*words, status=2)
    cli(*words, "--overwrite")


def test_flow_pair_counts_the_pixels_that_have_no_depth(cli, pair, tmp_path):
    depth = images.decode(pair[1], -1)
    depth[:10] = 0
    pair[1].write_bytes(images.opencv().imencode(".png", depth)[1])
    words = ("flow-pair", *pair, "--fov", 90, "--depth-scale", 1000, "-o", tmp_path / "f.npy", "--overwrite")
    assert "410 of the 1271 pixels" in cli(*words)
    assert cli(*words, "--json")["pixels_without_depth"] == 410


def test_flow_pair_names_what_is_wrong(cli, pair, tmp_path):
    i1, z1, i2, z2 = pair
    (small := tmp_path / "small.png").write_bytes(images.opencv().imencode(".png", np.ones((5, 6), np.uint8))[1])
    for files, fov, scale, cause in (
        ((i1, i2, z1, z2), 60, 1000, f"{i2}: not a 16-bit depth image"),
        ((z1, i1, z2, i2), 60, 1000, f"{z1}: not an 8-bit picture"),
        ((i1, z1, small, z2), 60, 1000, f"{small}: has 6x5 pixels"),
        ((i1, z1, i2, tmp_path / "absent.png"), 60, 1000, "absent.png: "),
        (pair, 180, 1000, "--fov is 180"),
        (pair, 60, "nan", "--depth-scale is nan"),
        (pair, 60, 0.001, "stored value of one metre"),
    ):
        said = cli("flow-pair", *files, "--fov", fov, "--depth-scale", scale, "-o", tmp_path / "f.npy", status=2)
        assert cause in said and said.count("\n") == 1


def test_flow_pair_gives_the_published_result(cli, real_data, tmp_path):
    folder = real_data / "sceneflow" / "kinect-1"
    files = [folder / f"{name}.png" for name in ("i1", "z1", "i2", "z2")]
    cli("flow-pair", *files, "--fov", 62.5, "--depth-scale", 5000, "-o", tmp_path / "f.npy")
    reference = np.loadtxt(folder / "pdflow_results01.txt", usecols=(3, 4, 2)).reshape(240, 320, 3)
    error = np.linalg.norm(np.load(tmp_path / "f.npy") - reference, axis=-1)
    assert error.mean() < 0.003 * np.linalg.norm(reference, axis=-1).mean()
