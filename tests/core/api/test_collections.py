"""A catalogue as a collection, and what a model takes."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import viewshift
from viewshift.data.selection import select
from viewshift.models.model_input import as_clip


def names(catalogue):
    return [clip.name for clip in catalogue]


@pytest.mark.parametrize("key", [slice(3), slice(-4, None), slice(None, None, -7), slice(5, 2)])
def test_a_slice_is_as_a_lists(demo, key):
    part = demo[key]
    assert list(part) == list(demo)[key]
    assert part.table["clip"].tolist() == names(demo)[key]
    assert list(part[1::2]) == list(demo)[key][1::2]
    assert [part[at] for at in range(-len(part), 0)] == list(part)


def test_names_numbers_and_masks_choose_clips(demo):
    assert demo[3] is demo["THROW-p1-c1"]
    assert "throw-p1-c1" in demo and demo[3] in demo and "throw" not in demo and 3 not in demo
    backwards = demo[["wave-p2-c1", 3]]
    assert names(backwards) == ["wave-p2-c1", "throw-p1-c1"]
    assert names(backwards[backwards.table.label == "wave"]) == ["wave-p2-c1"]
    assert "throw-p1-c2" not in backwards
    assert repr(backwards) == "<Catalogue of demo: 2 clips in 2 takes>"


def test_where_is_the_commands_filter_and_leaves_takes_whole(demo):
    part = demo.where("throw", camera=2)
    assert list(part) == select(demo, "camera=2 throw") == list(demo.where(action="throw").where("camera=C002"))
    assert len(part) == 4 and len(part[0].take) == 3
    assert len(part.by_itself()[0].take) == 1 and len(demo[part[0].name].take) == 3
    swings = viewshift.evaluate("nucla-va", part).per_clip.sort_values("swing", ascending=False)
    assert names(part.where("sort=-swing", model="nucla-va")) == swings["clip"].tolist()


def test_a_model_takes_a_skeleton_or_an_array_and_sees_an_edit(demo):
    model, clip = viewshift.load_model("nucla-va"), demo["throw-p1-c1"]
    scores = model.predict(clip).scores
    skeleton = clip.skeleton()
    joints = skeleton.joints
    for given in skeleton, joints, joints[:, 0].tolist(), torch.tensor(joints), viewshift.Skeleton(joints):
        assert np.array_equal(model.predict(given).scores, scores)
    assert len(model.predict(replace(skeleton, joints=joints[:20])).per_frame) == 20
    joints[10:] = joints[10]
    joints[-5:] = np.nan
    edited = model.predict(skeleton)
    assert np.abs(edited.scores - scores).max() > 0.05 and not edited.present[-5:].any()
    assert np.array_equal(model.predict(clip).scores, scores)
    assert edited.per_class["class"][0] == edited.top_class and len(repr(edited)) < 160


@pytest.mark.parametrize("name", ["torso", "nucla-va@torso"])
def test_so_do_a_fixed_rule_and_a_pair(name, demo):
    model = viewshift.load_model(name)
    assert np.array_equal(model.predict(demo[0].skeleton().joints).transformed, model.predict(demo[0]).transformed)


def test_a_skeleton_keeps_its_clips_frame_rate(demo):
    clip = replace(demo[0], dataset=replace(demo.dataset, fps=15))
    assert as_clip(clip.skeleton()).dataset.fps == 15


def test_an_explanations_tables_add_up(demo):
    why = viewshift.explain("nucla-va", demo["throw-p1-c1"].skeleton().joints[::4], explained="throw")
    assert why.per_joint.importance.sum() == pytest.approx(why.recorded - why.frozen, abs=1e-3)
    hand = why.per_frame.query("joint == 'right hand'")
    assert np.array_equal(hand.importance, why.importance[:, 0, 11]) and set(hand.limb) == {"right arm"}
