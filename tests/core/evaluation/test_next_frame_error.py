"""The error of a flow on depth that has no true flow."""

import shutil

import numpy as np
import pytest

import makers
import recordings
import viewshift
from viewshift.evaluation.metrics.next_frame_error import FARTHEST, NOISE, NextFrames
from viewshift.geometry.cameras import Box, Intrinsics
from viewshift.panels import builders
from viewshift.panels.flow_error import flow_error_panels
from viewshift.panels.flows import flow_panels
from viewshift.panels.next_frame import NextFrameError
from viewshift.sceneflow.depth_crop import DepthCrop
from viewshift.studio.render import cast

BOX = Box(200, 150, 312, 262)


def board(step):
    """Seven frames of a board at 3 m that comes `step` mm nearer in each, and which patches of 28x28 it half fills."""
    depth = np.zeros((7, 112, 112), np.uint16)
    depth[:, 40:42, 20:80] = 3000 - step * np.arange(7)[:, None, None]
    covered = np.zeros((7, 28, 28, 1))
    covered[:, 10, 5:20] = 0.5
    return NextFrames(depth, BOX, Intrinsics()), covered


@pytest.mark.parametrize(("speed", "off"), [(-0.02, NOISE), (0, 0.06), (-0.01, 0.03), (0.02, 0.12), (0.5, FARTHEST)])
def test_a_points_error_is_its_distance_from_the_later_depth_beyond_the_noise(speed, off):
    frames, covered = board(20)
    errors = frames.squares(covered * [0, 0, speed], BOX)
    assert errors.shape == (2, 2 * 30)
    assert np.sqrt(errors.mean(1)) == pytest.approx([off - NOISE, 0.06 - NOISE], abs=0.002)


def test_a_flow_of_another_box_and_grid_scores_alike_and_moves_nothing_outside_it():
    frames, _ = board(20)
    flow = np.zeros((7, 1, 2, 3))
    flow[..., 2] = -0.02 * 0.5
    errors = frames.squares(flow, Box(220, 190, 250, 194))  # the board's left half, and as much below it
    assert errors[0].sum() / errors[1].sum() == pytest.approx(0.5, abs=0.02)


def test_the_map_shows_where_the_flow_is_wrong_and_the_curve_by_how_much():
    frames, covered = board(20)
    flow = covered * [0, 0, -0.02]
    flow[:, :, 12:] = 0
    view = DepthCrop(1, BOX, np.zeros((7, 0, 0)), None)
    error = NextFrameError.of(frames, flow, view)
    still = (60 - 1000 * NOISE) / 3
    assert 1000 * error.map(view, None)[0, 10, 5:20, 0] == pytest.approx([0] * 7 + [still] * 8, abs=0.7)
    assert error.over_time[1] == pytest.approx(still, abs=0.7) and error.relative == pytest.approx(8 / 15, abs=0.03)


def test_the_floor_is_left_out(walkers):
    depth = recordings.millimetres(walkers.at(np.zeros(4)), recordings.POSES[1])
    surface = cast(walkers.at(np.zeros(4)).seen_from(recordings.POSES[1]), Intrinsics())
    without = depth * (surface.image(surface.z) > 0)
    whole = Box(0, 0, 512, 512)
    counts = [
        NextFrames(whole.sample(one, 512), whole, Intrinsics()).squares(np.zeros((4, 1, 1, 3)), whole).shape[1]
        for one in (depth, without)
    ]
    assert np.count_nonzero(depth) > 1.5 * np.count_nonzero(without) and counts[0] == pytest.approx(counts[1], rel=0.08)


@pytest.fixture
def two_takes(two_cameras, walkers, tmp_path):
    shutil.copytree(two_cameras, tmp_path / "data")
    recordings.write_take(tmp_path / "data", walkers.at(np.arange(18)[::-1]), action=60)
    return tmp_path / "data"


def test_evaluate_scores_depth_alone_and_stored_results_the_same(two_takes, tmp_path, cli):
    result = cli("evaluate", "--model", "studio-parts", "--data", two_takes, "--json")
    figures = result["figures"]
    assert set(figures) == {"next_frame_own", "next_frame_cross_view", "next_frame_wrong_source"}
    assert figures["next_frame_cross_view"]["clips"] == 4 and not result["rendered"]
    for name in ("next_frame_own", "next_frame_cross_view"):
        assert figures[name]["value"] < 0.5 and figures[name]["median_clip"] < 0.5
    assert figures["next_frame_wrong_source"]["value"] > 0.9
    assert any(note.startswith("C002 stood") for note in result["notes"])

    cli("predict", two_takes, "--model", "studio-parts", "-o", tmp_path / "stored")
    stored = cli("evaluate", "--model", tmp_path / "stored", "--data", two_takes, "--json")["figures"]
    for name in ("next_frame_own", "next_frame_cross_view"):
        assert stored[name]["value"] == pytest.approx(figures[name]["value"])


def test_panels_give_the_figures_of_evaluate(two_cameras, cli):
    figures = cli("evaluate", "--model", "studio-parts", "--data", two_cameras, "--json")["figures"]
    clips = viewshift.open(two_cameras).clips
    first, second = (list(builders.flows(clip, "studio-parts"))[-1] for clip in clips)
    for name, errors in (
        ("next_frame_cross_view", [first.next_frame[2], second.next_frame[1]]),
        ("next_frame_own", [first.next_frame[1], second.next_frame[2]]),
        ("next_frame_own", [first.own_reading[2], second.own_reading[1]]),
    ):
        error, zero = sum(one.sums[:2].sum((1, 2, 3)) for one in errors)
        assert error / zero == pytest.approx(figures[name]["value"], rel=1e-5)
    flows = flow_panels(clips[0], first)
    cross, own = first.next_frame[2].relative, first.own_reading[2].relative
    assert flows.lacks_truth(2) and flows.next_frame[2].caption == f"{cross:.2f} (own view {own:.2f})"
    assert flow_error_panels(first, 1).next_frame.names == ("model", "own view", "no motion")


def test_evaluate_makes_each_camera_ready_once(two_takes, cli, monkeypatch):
    made = []
    make = NextFrames.__init__
    monkeypatch.setattr(NextFrames, "__init__", lambda *arguments: made.append(make(*arguments)))
    figures = cli("evaluate", "--model", "studio-parts", "--data", two_takes, "--json")["figures"]
    assert len(made) == figures["next_frame_wrong_source"]["clips"] == 4


def test_figures_of_real_depth_show_it(two_cameras, tmp_path):
    assert "next-frame error" in viewshift.figure("flow", two_cameras, tmp_path / "flow.svg").caption
    assert "(own view 0." in (tmp_path / "flow.svg").read_text() and ">Error<" in (tmp_path / "flow.svg").read_text()
    viewshift.figure("error", two_cameras, tmp_path / "error.csv")
    assert '"C002",False,"studio-parts, own view",4,' in (tmp_path / "error.csv").read_text("utf-8-sig")


def test_real_depth_is_scored_beside_the_rendering_of_its_skeleton_and_is_never_its_own_wrong_source(
    two_cameras, walkers, tmp_path, cli
):
    shutil.copytree(two_cameras, tmp_path / "data")
    for camera, pose in recordings.POSES.items():
        makers.write_ntu(tmp_path / "data", f"S001C00{camera}P001R001A059", walkers.seen_from(pose).joints)
    options = "--model", "studio-parts", "--data", tmp_path / "data", "--json"
    assert {name for name in cli("evaluate", *options)["figures"] if "loss" not in name} == {
        *("cross_view", "reconstruction", "next_frame_cross_view", "next_frame_own")
    }
    assert "next_frame_own" not in cli("evaluate", *options, "--depth", "rendered")["figures"]
