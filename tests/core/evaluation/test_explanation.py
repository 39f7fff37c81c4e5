"""Explanations of models whose reasons are known."""

from dataclasses import replace

import numpy as np
import pytest

import makers
from stubs import JointReader
from viewshift.clip import Clip, DataSet, Skeleton
from viewshift.errors import Unfit
from viewshift.evaluation.explanation import RUNS, explain, frozen_after, unfold, with_joints_frozen
from viewshift.geometry.layouts import LAYOUTS, NTU25
from viewshift.geometry.limbs import limbs
from viewshift.models.external.stored_results import stored_model
from viewshift.models.external.user_model import ExternalModel
from viewshift.models.fixed import FixedScheme
from viewshift.models.model_input import ModelInput
from viewshift.panels.explanation import explanation_panels

DATA = DataSet("heights", "Heights", ("high", "low"), fps=30)
HAND = NTU25.joints.index("right hand")


def wandering(frames=32, people=1, layout=NTU25, seed=0):
    """A clip in which every joint wanders, so that only the model can tell which of them matters."""
    joints = np.stack([makers.person(frames, x=person, layout=layout) for person in range(people)], 1)
    joints += np.random.default_rng(seed).normal(0, 0.01, joints.shape).cumsum(0).astype(np.float32)
    return clip_of(Skeleton(joints, np.ones((frames, people), bool), layout))


def clip_of(skeleton):
    return Clip("clip", DATA, "take", 0, {}, lambda: skeleton)


def explained(reader, clip, **options):
    return explain(ExternalModel.of(reader, clip), ModelInput(clip), **options)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_a_model_that_reads_one_joint_gets_that_joint_and_the_stretch_in_which_it_moved_there(layout):
    rng = np.random.default_rng(len(layout.joints))
    joint, person, start = rng.integers(len(layout.joints)), rng.integers(2), rng.integers(4, 24)
    skeleton = wandering(32, 2, layout).skeleton()
    skeleton.joints[:start] = skeleton.joints[start - 1]
    result = explained(JointReader(joint, slice(start + 5, start + 6), person), clip_of(skeleton))
    frames, people, joints = np.nonzero(result.importance)
    assert set(joints) == {joint} and set(people) == {person}
    assert set(range(start, start + 6)) <= set(frames) <= set(range(start - 2, start + 8))
    assert result.importance.sum() == pytest.approx(result.recorded - result.frozen, abs=1e-4)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_every_joint_is_in_one_limb_and_the_face_is_in_no_arm(layout):
    limb_of = [(layout.joints[joint], limb.name) for limb in limbs(layout) for joint in limb.joints]
    assert sorted(name for name, _ in limb_of) == sorted(layout.joints)
    assert {limb for name, limb in limb_of if name.endswith(("ear", "eye", "head"))} == {"trunk"}
    assert dict(limb_of)[layout.joints[layout.hands[1]]] == "right arm"


def test_a_model_of_speed_gets_nothing_in_the_frames_after_the_motion():
    joints = makers.person(1).repeat(32, 0)[:, None]
    joints[:, 0, HAND, 1] += np.linspace(-1, 3, 32).clip(0, 1) / 2  # the hand rises in frames 8 to 16, and stays up

    class Rising:
        def predict(self, clip):
            odds = np.exp(10 * np.diff(clip.skeleton().joints[:, 0, HAND, 1]).clip(0).sum())
            return {"scores": np.array([odds, 1]) / (odds + 1), "classes": DATA.classes}

    course = explained(Rising(), clip_of(Skeleton(joints, np.ones((32, 1), bool), NTU25))).importance.sum((1, 2))
    assert course[8:18].sum() == pytest.approx(5, abs=0.01) and np.abs(course[18:]).max() < 1e-4


def test_a_saturated_score_is_explained_as_a_moderate_one_is_and_the_other_class_gets_the_opposite():
    clip = wandering()
    sure = JointReader(HAND, bias=40)
    assert np.float32(sure.predict(clip)["scores"][0]) == 1
    moderate = explained(JointReader(HAND), clip).importance
    assert np.abs(moderate).max() > 0.005
    assert explained(sure, clip).importance == pytest.approx(moderate, abs=1e-5)
    assert explained(sure, clip, explained="low").importance == pytest.approx(-moderate, abs=1e-5)


def test_two_joints_that_stand_in_for_each_other_share_the_credit():
    joints = makers.person(16, stride=0)[:, None]
    joints[1:, 0, NTU25.hands, 1] += 0.5

    class EitherHand:
        def predict(self, clip):
            odds = np.exp(10 * clip.skeleton().joints[-1, 0, NTU25.hands, 1].max())
            return {"scores": np.array([odds, 1]) / (odds + 1), "classes": DATA.classes}

    result = explained(EitherHand(), clip_of(Skeleton(joints, np.ones((16, 1), bool), NTU25)))
    assert result.importance.sum(0)[0, NTU25.hands] == pytest.approx([2.5, 2.5], abs=0.1)


@pytest.mark.parametrize(("frames", "people"), [(1, 1), (2, 1), (48, 1), (48, 2)])
def test_the_runs_are_bounded_and_the_stated_resolution_is_the_maps_own(frames, people):
    clip = wandering(frames, people)
    weights = np.random.default_rng(1).normal(0, 0.02, (frames, people, 25, 3))

    class Linear:
        def predict(self, clip):
            odds = np.exp((weights * clip.skeleton().joints).sum())
            return {"scores": np.array([odds, 1]) / (odds + 1), "classes": DATA.classes}

    result = explained(Linear(), clip)
    assert result.runs <= RUNS and np.array_equal(result.importance, explained(Linear(), clip).importance)
    skeleton = clip.skeleton()
    truth = (weights * (skeleton.joints - with_joints_frozen(skeleton, np.ones((frames, people, 25))).joints)).sum(-1)
    for limb in result.resolution:
        for group in limb.groups:
            ours = result.importance[:, limb.person, group]
            assert ours.sum() == pytest.approx(truth[:, limb.person, group].sum(), abs=1e-4)
            for stretch in limb.stretches:
                assert np.ptp(ours[stretch]) == 0
    if (frames, people) == (48, 1):
        assert {(len(limb.stretches), max(map(len, limb.groups))) for limb in result.resolution} == {(16, 1)}


def test_someone_who_comes_late_is_frozen_as_they_come_and_is_never_made_up():
    skeleton = wandering(20, 2).skeleton()
    present = skeleton.present.copy()
    present[:8, 1] = False
    skeleton = replace(skeleton, joints=skeleton.joints * present[..., None, None], present=present)
    for changed in (with_joints_frozen(skeleton, np.ones((20, 2, 25))), frozen_after(skeleton, 3)):
        assert not changed.joints[:8, 1].any()
        poses = changed.joints[8:, 1] - changed.joints[8:, 1, :1]
        assert np.abs(poses - (skeleton.joints[8, 1] - skeleton.joints[8, 1, 0])).max() < 1e-5
    importance = explained(JointReader(HAND, person=1), clip_of(skeleton)).importance
    assert importance[9:, 1, HAND].all() and not importance[:8].any()


def test_the_unfolding_score_changes_only_once_the_read_frames_have_come():
    joints = makers.person(33, stride=0)[:, None]
    joints[20:, 0, HAND, 1] += 1
    clip = clip_of(Skeleton(joints, np.ones((33, 1), bool), NTU25))
    unfolding = unfold(ExternalModel.of(JointReader(HAND, slice(25, None), bias=-5), clip), ModelInput(clip), {})
    assert np.array_equal(unfolding.scores[:, 0] > 0.5, unfolding.frames >= 20)


def test_a_second_class_of_one_clip_costs_one_run():
    clip = wandering()
    model = ExternalModel.of(reader := JointReader(HAND), clip)
    (label,) = explanation_panels(model, clip)
    calls = reader.calls
    (other,) = explanation_panels(model, clip, "low")
    assert reader.calls == calls + 1 and other.importance.values == pytest.approx(-label.importance.values)
    assert "1 joint at a time" in label.notes[1] and "stretches of 2 frames" in label.notes[1]


def test_a_model_that_hardly_minds_motion_gets_a_pale_map():
    clip = wandering()
    faint, strong = (ExternalModel.of(JointReader(HAND, gain=gain), clip) for gain in (0.1, 100))
    heats = [np.abs(next(explanation_panels(model, clip)).importance.heat).max() for model in (faint, strong)]
    assert 0 < heats[0] < 0.1 and heats[1] == 1


def test_what_cannot_be_explained_says_why():
    clip = wandering()
    model = ExternalModel.of(JointReader(HAND), clip)
    with pytest.raises(Unfit, match="holds stored results"):
        explain(stored_model("kept", {"clip": model.predict(clip)}), ModelInput(clip))
    with pytest.raises(Unfit, match="has no classifier"):
        explain(FixedScheme("s-trans"), ModelInput(clip))
    with pytest.raises(Unfit, match="has no class 'jump'"):
        explain(model, ModelInput(clip), "jump")
