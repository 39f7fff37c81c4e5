"""A joint layout is one record and one line, and then works everywhere."""

from dataclasses import replace

import numpy as np
import pytest

import viewshift
from makers import write_own
from tiny import VA, sets
from viewshift.geometry.layout_record import Layout, chains, on_both_sides, sides
from viewshift.geometry.layouts import KINECT20, LAYOUTS, NTU25, convert, layout_named, layout_with_joint_count
from viewshift.studio.mannequin import Mannequin

# It has no spine, hands or feet, its legs come first, and it has as many joints as openni15.
TOY = Layout(
    name="toy15",
    joints=(*sides("hip", "knee", "ankle"), *sides("shoulder", "elbow", "wrist"), "belly", "collar", "crown"),
    bones=chains((12, 13, 14), (12, 0, 1, 2), (12, 3, 4, 5), (13, 6, 7, 8), (13, 9, 10, 11)),
    centre=12,
    neck=13,
    head=14,
    spine_base=(0, 3),
    spine_top=13,
    stand_ins={"hand": "wrist", "foot": "ankle"},
    from_ntu={"belly": {"mid spine": 1}, "collar": {"spine shoulder": 1}, "crown": {"head": 1}},
    to_ntu={
        "spine base": {"left hip": 0.5, "right hip": 0.5},
        "mid spine": {"belly": 1},
        "spine shoulder": {"collar": 1},
        "neck": {"collar": 0.65, "crown": 0.35},
        "head": {"crown": 1},
        **on_both_sides("hand", {"{} wrist": 1.3, "{} elbow": -0.3}),
        **on_both_sides("hand tip", {"{} wrist": 1.6, "{} elbow": -0.6}),
        **on_both_sides("thumb", {"{} wrist": 1.3, "{} elbow": -0.3}),
        **on_both_sides("foot", {"{} ankle": 1.1, "{} knee": -0.1}),
    },
)


@pytest.fixture
def toy_data(demo, tmp_path, monkeypatch):
    """Short stretches of two demo motions by four performers, saved as a user's own files."""
    monkeypatch.setitem(LAYOUTS, TOY.name, TOY)
    for action in ("wave", "kick"):
        for performer in range(1, 5):
            joints = convert(demo[f"{action}-p{performer}-c1"].skeleton().joints[10:50:5], NTU25, TOY)
            write_own(
                tmp_path / "data" / f"{action}{performer}.npz", joints, TOY.name, label=action, performer=performer
            )
    return viewshift.open(tmp_path / "data")


def test_it_opens_and_poses_the_mannequin(toy_data, demo):
    skeleton = toy_data["wave1"].skeleton()
    assert skeleton.layout is TOY and not toy_data.problems
    original = demo["wave-p1-c1"].skeleton().joints[10:50:5]
    assert np.linalg.norm(convert(skeleton.joints, TOY, NTU25) - original, axis=-1).max() < 0.15
    assert Mannequin.of(skeleton).joints.shape == original.shape


def test_the_studio_renders_it_for_a_bundled_flow_model(toy_data):
    flow = viewshift.load_model("studio-depth", device="cpu").predict(toy_data["wave1"])
    assert flow.target.shape == (3, 8, 28, 28, 3)
    assert (np.abs(flow.target).max((1, 2, 3, 4)) > 0.005).all() and np.isfinite(flow.predicted).all()


def test_a_bundled_model_turns_it_and_a_figure_draws_it(toy_data, tmp_path):
    clip = toy_data["wave1"]
    result = viewshift.load_model("nucla-va", device="cpu").predict(clip)
    assert result.layout == TOY.name and result.transformed.shape == clip.skeleton().joints.shape
    viewshift.figure("strip", tmp_path / "data", tmp_path / "strip.svg", clip=clip.name, model="nucla-va")
    assert (tmp_path / "strip.svg").read_text().count("<path") > len(TOY.bones)


def test_a_model_trains_on_it(toy_data, tmp_path, cli):
    cli("train", "va", "--data", tmp_path / "data", "--out", tmp_path / "run", *sets([*VA, "steps=2", "checks=1"]))
    model = viewshift.load_model(tmp_path / "run", device="cpu")
    assert model.card.architecture.layout == TOY.name
    assert model.predict(toy_data["kick4"]).classes == ("kick", "wave")


def test_lookups_name_the_choices_and_a_later_layout_takes_over_no_joint_count(toy_data):
    assert layout_named("Kinect20") is KINECT20
    assert layout_with_joint_count(15).name == "openni15"
    with pytest.raises(viewshift.UserError, match=r"unknown joint layout 'nonesuch'; the layouts are ntu25, .*toy15"):
        layout_named("nonesuch")
    with pytest.raises(viewshift.UserError, match=r"no joint layout has 2 joints; .* 25 \(ntu25\)"):
        layout_with_joint_count(2)


def test_a_map_that_lacks_a_joint_is_named_with_that_joint():
    to_ntu = {name: weights for name, weights in TOY.to_ntu.items() if name != "left thumb"}
    with pytest.raises(ValueError, match="thumbless's to_ntu must make 'left thumb'"):
        convert(np.zeros((15, 3)), replace(TOY, name="thumbless", to_ntu=to_ntu), NTU25)
