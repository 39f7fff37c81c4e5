"""What `show` and `save_model` refuse, before there is a window."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import makers
import viewshift
from viewshift.geometry.layouts import LAYOUTS
from viewshift.geometry.rotations import yaw
from viewshift.models.external.result_validation import as_result
from viewshift.models.external.stored_results import read_result

JOINTS = makers.person(6)
CARD = {"name": "mine", "architecture": {"layout": "ntu25", "hidden": 8, "classes": ["a", "b"]}}


@pytest.mark.parametrize(
    ("things", "more", "cause"),
    [
        ((JOINTS,), {}, "two arrays"),
        ((JOINTS, JOINTS[:3]), {}, "'transformed' has shape"),
        ((JOINTS[:, :18], JOINTS[:, :18]), {}, r"25 \(ntu25\)"),
        ((JOINTS[:, :17], JOINTS[:, :17]), {}, "h36m17 or coco17; name their 'layout'"),
        ((JOINTS[..., :2], JOINTS[..., :2]), {}, "joints, 3"),
        ((1000 * JOINTS, 1000 * JOINTS), {}, "in metres"),
        ((JOINTS, JOINTS), {"scores": [3, -1]}, "not logits"),
        ((), {"flow": np.zeros((4, 8, 8, 2))}, "h, w, 3"),
        ((), {"flow": np.zeros((4, 8, 8, 3)), "target": np.zeros((5, 8, 8, 3))}, "'target' has shape"),
        ((JOINTS, 1000 * JOINTS), {}, "'transformed' is .* in metres"),
        ((JOINTS, JOINTS), {"rotation": 3 * np.eye(3)}, "not a rotation"),
        ((), {"flow": np.full((4, 8, 8, 3), 30)}, "give metres"),
        (("demo",), {"models": [object()]}, "no predict"),
    ],
)
def test_show_names_what_is_wrong(things, more, cause, monkeypatch):
    window = SimpleNamespace(run=lambda _: pytest.fail("a window would have opened"))
    monkeypatch.setitem(sys.modules, "viewshift_app.main", window)
    with pytest.raises(viewshift.UserError, match=cause):
        viewshift.show(*things, **more)


@pytest.mark.parametrize("layout", ["h36m17", "coco17"])
def test_17_joints_without_a_layout_take_their_clips_or_else_that_of_their_bones(layout, tmp_path):
    joints = makers.person(6, layout=LAYOUTS[layout])
    assert as_result({"skeleton": joints, "transformed": joints}, "").layout == layout
    (clip,) = viewshift.open(makers.write_own(tmp_path / "a.npz", joints, layout, handedness="right"))
    tangle = np.random.default_rng(0).random(joints.shape)
    assert as_result({"skeleton": tangle, "transformed": tangle}, "", clip).layout == layout


def test_a_result_comes_back_as_it_was_saved_and_never_unpickles(demo, tmp_path):
    result = viewshift.load_model("sbu-va").predict(demo["two-people-meeting-p1-c1"])
    result.save(tmp_path / "a.npz")
    for again in (read_result(tmp_path / "a.npz"), as_result(result, "")):
        assert all(np.array_equal(value, getattr(again, name)) for name, value in vars(result).items())
    np.savez(tmp_path / "b.npz", skeleton=JOINTS, transformed=np.array([print], object))
    with pytest.raises(viewshift.UserError, match="Python objects"):
        read_result(tmp_path / "b.npz")
    np.savez(tmp_path / "c.npz", skeleton=JOINTS, transformed=JOINTS, version=99)
    with pytest.raises(viewshift.UserError, match="newer viewshift"):
        read_result(tmp_path / "c.npz")


def test_a_state_dict_becomes_a_checkpoint_that_gives_the_same_scores(demo, tmp_path):
    network, path, skeleton = viewshift.new_network(CARD, 3), tmp_path / "mine.safetensors", demo.clips[0].skeleton()
    viewshift.save_model({f"module.{name}": value for name, value in network.state_dict().items()}, CARD, path)
    joints = torch.tensor(skeleton.joints - skeleton.joints[0, 0, 1])[None]
    wanted = network(joints, torch.tensor(skeleton.present)[None]).softmax(-1)[0].detach()
    assert np.allclose(viewshift.load_model(path).predict(demo.clips[0]).scores, wanted, atol=1e-6)
    with pytest.raises(viewshift.UserError, match="already exists"):
        viewshift.save_model(network.state_dict(), CARD, path)
    wider = CARD | {"architecture": CARD["architecture"] | {"hidden": 9}}
    with pytest.raises(viewshift.UserError, match=r"'classify.weight' is \(2, 8\) in the state_dict, and \(2, 9\)"):
        viewshift.save_model(network.state_dict(), wider, path, overwrite=True)


def test_a_missing_translation_is_found_from_the_joints_of_a_batch_of_one():
    given = {
        "skeleton": JOINTS[None, :, None],
        "transformed": (JOINTS - [0.1, 0.2, 3]) @ yaw(40).T,
        "rotation": yaw(40),
    }
    assert np.allclose(as_result(given, "mine").translation, [0.1, 0.2, 3], atol=1e-4)
