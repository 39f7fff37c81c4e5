import json
from dataclasses import replace

import numpy as np
import pytest

import makers
from stubs import Scorer
from viewshift.clip import Clip, DataSet, Skeleton
from viewshift.data.catalogue import Catalogue, open_catalogue
from viewshift.errors import Unfit
from viewshift.evaluation.robustness import report
from viewshift.evaluation.robustness.changes import CHANGES, Condition, limb_joints
from viewshift.evaluation.robustness.intervals import Proportion
from viewshift.evaluation.robustness.measure import measure_robustness
from viewshift.evaluation.robustness.result import RobustnessOptions
from viewshift.evaluation.robustness.retrieval import cross_camera_retrieval
from viewshift.geometry.layouts import LAYOUTS, NTU25
from viewshift.geometry.rotations import from_angles
from viewshift.models.external.stored_results import stored_model
from viewshift.models.external.user_model import ExternalModel
from viewshift.models.references import load_model
from viewshift.panels.robustness import robustness_charts

TOYS = DataSet("toys", "Toys", ("sturdy", "frail", "brittle", "other"), fps=30)
PITCH = RobustnessOptions(changes=("pitch",), protocol="all")


def standing(frames=6, seed=0):
    joints = makers.person(frames, stride=0, seed=seed).reshape(frames, 1, 25, 3).astype(np.float32)
    return Skeleton(joints, np.ones((frames, 1), bool), NTU25)


def toy(take, camera=1, labelled=True):
    skeleton = standing(seed=10 * take + camera)
    label = take % 3 if labelled else None
    return Clip(f"t{take}c{camera}", TOYS, f"t{take}", label, {}, lambda: skeleton, camera=camera)


def toys(takes=9, labelled=True):
    return Catalogue([toy(take, camera, labelled) for take in range(takes) for camera in (1, 2)])


def lean(skeleton):
    """Degrees by which the head is nearer to the camera than the feet are."""
    _, y, z = skeleton.joints[0, 0, 3] - skeleton.joints[0, 0, [14, 18]].mean(0)
    return np.degrees(np.arctan2(-z, y))


class Leaner:
    """Knows each toy's class until it leans too far: never for one class, beyond 52° for one, and 22° for one."""

    name = "leaner"

    def __init__(self, classes=TOYS.classes):
        self.classes = classes
        self.calls = 0

    def predict(self, clip):
        self.calls += 1
        own = int(clip.take_name[1:]) % 3
        leans = abs(lean(clip.skeleton()) - lean(standing())) > (999, 52, 22)[own]
        return {"scores": np.eye(4)[3 if leans else own], "classes": self.classes}


def wrapped(model):
    return ExternalModel.of(model, toy(0))


@pytest.mark.parametrize("change", ["yaw", "pitch", "roll"])
def test_a_camera_turns_rigidly_by_its_angle_about_the_person(change):
    before = standing()
    after = Condition(change, 45).applied(before)
    a, b = (one.joints.reshape(-1, 3) - before.joints[:, 0, 1].mean(0) for one in (before, after))
    rotation = np.linalg.lstsq(a, b)[0]
    assert np.allclose(a @ rotation, b, atol=1e-4)
    assert np.degrees(np.arccos((np.trace(rotation) - 1) / 2)) == pytest.approx(45, abs=0.1)
    axis = ("pitch", "yaw", "roll").index(change)
    assert rotation[axis, axis] == pytest.approx(1, abs=0.01)


def test_a_raised_camera_is_nearer_to_the_head_and_yaw_keeps_the_floor_of_a_tilted_sensor():
    upright = standing()
    assert lean(Condition("pitch", 30).applied(upright)) - lean(upright) == pytest.approx(30, abs=0.1)
    tilted = replace(upright, joints=upright.joints @ from_angles(np.radians([20, 0, 0])).T)
    assert lean(Condition("yaw", 180).applied(tilted)) == pytest.approx(lean(tilted), abs=3)


def test_noise_has_its_size_and_thinning_keeps_an_actor_who_is_there_for_one_frame():
    skeleton = standing(40)
    assert (Condition("noise", 5).applied(skeleton).joints - skeleton.joints).std() == pytest.approx(0.05, rel=0.05)
    present = np.arange(40)[:, None] == 13
    brief = replace(skeleton, present=present, joints=skeleton.joints * present[..., None, None])
    for condition in RobustnessOptions().conditions:
        changed = condition.applied(brief)
        assert changed.present.sum() == 1
        assert not changed.joints[~changed.present].any()
    assert Condition("frame-rate", 10).applied(brief).frames == 4


def test_a_hidden_limb_is_that_limb_alone_in_every_layout():
    skeleton = standing()
    moved = (Condition("limb", "left arm").applied(skeleton).joints != skeleton.joints).any((0, 1, 3))
    assert np.flatnonzero(moved).tolist() == [5, 6, 7, 21, 22]
    for layout in LAYOUTS.values():
        for limb in CHANGES["limb"].amounts[1:]:
            side, kind = limb.split()
            beyond = limb_joints(layout, limb)[1]
            assert {layout.side(joint) for joint in beyond} == {side}
            assert set(beyond) & set(layout.hands if kind == "arm" else layout.ankles)


def test_intervals_hold_95_percent_when_the_clips_of_a_take_are_alike():
    random = np.random.default_rng(0)
    takes = np.arange(40).repeat(3)
    clustered = naive = 0
    for _ in range(600):
        hits = random.random(120) < random.beta(0.28, 0.12, 40)[takes]  # 0.7 on average
        clustered += (share := Proportion.of(hits, takes)).low <= 0.7 <= share.high
        naive += (share := Proportion.of(hits, np.arange(120))).low <= 0.7 <= share.high
    assert 0.92 < clustered / 600 < 0.98
    assert naive / 600 < 0.87
    assert Proportion.of(np.ones(30, bool), np.arange(10).repeat(3)).low == pytest.approx(0.722, abs=0.001)  # 10 of 10
    assert Proportion.of(np.arange(30) > 0, np.arange(10).repeat(3)).low < 0.722  # a miss cannot raise it


def test_the_curve_the_classes_and_the_clips_that_changed_are_the_known_ones():
    result = measure_robustness([wrapped(Leaner())], toys(), PITCH)
    (model,) = result.models
    (chart,) = robustness_charts(result)
    assert result.measure == "accuracy"
    assert (chart.curves[0].values * 3 / 100).round().tolist() == [1, 2, 2, 3, 3, 3, 2, 2, 1]
    assert chart.baselines[0].value == pytest.approx(100 / 3)
    losses = result.class_losses(model, "pitch")
    assert [(loss.name, abs(loss.breaks_at.amount), loss.lost) for loss in losses] == [
        ("brittle", 30, 0.75),
        ("frail", 60, 0.25),
    ]
    changed = result.names[result.changed_clips(model, Condition("pitch", 30))]
    assert set(changed) == {f"t{take}c{camera}" for take in (2, 5, 8) for camera in (1, 2)}


@pytest.mark.parametrize(("labelled", "why"), [(False, "no labels"), (True, "are not this data's")])
def test_without_labels_or_with_other_classes_it_is_agreement_and_says_so(labelled, why):
    models = [wrapped(Leaner()), wrapped(Leaner(tuple("abcd")))]
    result = measure_robustness(models, toys(3, labelled), PITCH)
    assert report.summary(result).startswith("Agreement") and why in report.summary(result)
    for model in json.loads(json.dumps(report.as_json(result)))["models"]:
        points = model["changes"]["pitch"]["points"]
        assert [point["agreement"]["hits"] for point in points] == [2, 4, 4, 6, 6, 6, 4, 4, 2]
        assert "accuracy" not in points[0]


def test_a_sample_is_seeded_has_whole_takes_and_begins_every_larger_one():
    def drawn(clips, seed=0):
        options = RobustnessOptions(("noise",), clips, seed, "all")
        return measure_robustness([wrapped(Scorer())], toys(12), options)

    small = drawn(5)
    assert np.bincount(small.takes).tolist() == [2, 2, 2]
    assert small.names.tolist() == drawn(10).names[:6].tolist() != drawn(5, seed=1).names.tolist()
    assert "sample of whole takes from 24 clips (seed 0)" in report.summary(small)
    assert "sample" not in report.summary(drawn(None))
    timed = measure_robustness([wrapped(Scorer())], toys(12), RobustnessOptions(("noise",), protocol="all", seconds=0))
    assert timed.finished and timed.names.tolist() == small.names[:2].tolist()


def test_a_clip_that_one_model_fails_on_or_has_no_class_for_is_named_and_left_out_for_all():
    class Fussy(Leaner):
        def predict(self, clip):
            if clip.name == "t1c2" and lean(clip.skeleton()) > 40:
                raise ValueError("too steep")
            return super().predict(clip)

    catalogue = Catalogue([*toys(3), toy(7, labelled=False)])
    result = measure_robustness([wrapped(Leaner()), wrapped(Fussy())], catalogue, PITCH)
    assert {problem.clip for problem in result.problems} == {"t1c2", "t7c1"}
    assert len(result) == 5
    assert [model.name for model in result.models] == ["leaner", "leaner (2)"]


def test_answers_are_kept_for_the_same_weights_and_joints_only_and_a_stopped_test_goes_on():
    def calls(weights, catalogue, progress=lambda *_: None):
        leaner = Leaner()
        model = wrapped(leaner)
        object.__setattr__(model, "weights_hash", weights)
        leaner.calls = -2  # the calls that learn its classes
        measure_robustness([model], catalogue, PITCH, progress)
        return leaner.calls

    def stop(what, done, total):
        if done == 2 and what.startswith("Testing"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        calls("a", toys(3), stop)
    assert [calls("a", toys(3)), calls("a", toys(3)), calls("b", toys(3))] == [4 * 9, 0, 6 * 9]
    edited = replace(toy(0), read_skeleton=lambda: standing(seed=99))
    assert calls("a", Catalogue([edited, toy(1)])) == 9
    assert calls("", toys(3)) == calls("", toys(3)) == 6 * 9


def test_retrieval_finds_takes_through_other_cameras_only():
    clips = list(toys(6))

    def found(encode, tested=clips):
        return cross_camera_retrieval(tested, {clip: encode(clip) for clip in clips})

    def of_take(clip):
        return np.r_[np.eye(6)[int(clip.take_name[1:])], 5 * np.eye(2)[clip.camera - 1]]

    perfect = found(of_take, [clip for clip in clips if clip.camera == 1])
    assert (perfect.found.value, perfect.found.clips, perfect.outside) == (1, 6, 6)
    assert (perfect.chance, perfect.chance_within_class) == pytest.approx((1 / 6, 1 / 2))
    assert found(lambda clip: np.ones(3)).found.value == 0
    assert cross_camera_retrieval(clips, {clip: of_take(clip) for clip in clips if clip.camera == 1}) is None


def test_a_camera_that_only_the_retrieval_lacks_is_told_from_a_clip_that_is_not_tested(tmp_path):
    for take in (1, 2):
        for camera in (1, 3):
            makers.write_nucla(tmp_path, f"a0{take}_s01_e00_v0{camera}", makers.person(8, layout=LAYOUTS["kinect20"]))
    next(tmp_path.rglob("a01*v01.json")).write_text("{")
    result = measure_robustness([load_model("nucla-va")], open_catalogue(tmp_path), RobustnessOptions(("noise",)))
    assert len(result) == 2 and result.problems == result.not_in_retrieval
    assert [problem.clip for problem in result.not_in_retrieval] == ["a01_s01_e00_v01"]


def test_what_cannot_be_given_a_changed_skeleton_is_refused():
    stored = stored_model("scores", {"t0c1": wrapped(Leaner()).predict(toy(0))})
    for model, cause in ((stored, "stored results"), (load_model("s-trans"), "no classifier")):
        with pytest.raises(Unfit, match=cause):
            measure_robustness([model], toys(1))


def test_the_command_tests_the_clips_that_evaluate_does_and_agrees_with_it(cli, tmp_path):
    for take in range(4):
        for camera in (1, 3):
            joints = makers.person(8, seed=take + camera, layout=LAYOUTS["kinect20"])
            makers.write_nucla(tmp_path, f"a0{take + 1}_s01_e00_v0{camera}", joints)
    words = ("--model", "nucla-va", "--data", tmp_path)
    evaluation = cli("evaluate", *words, "--json")
    result = cli("robustness", *words, "--change", "noise", "--json")
    (model,) = result["models"]
    assert (result["version"], result["clips"], result["split"]) == (1, 4, evaluation["split"])
    assert model["changes"]["noise"]["points"][0]["accuracy"]["value"] == evaluation["figures"]["accuracy"]["value"]
    assert model["copies"] == evaluation["copies"]
    assert model["retrieval"]["chance"] == 0.25
    assert "noise of 10 cm" in cli("robustness", *words, "--change", "noise")
    assert "there is no 'tilt'" in cli("robustness", *words, "--change", "tilt", status=2)
    assert "--clips is '0'" in cli("robustness", *words, "--clips", "0", status=2)


def test_clips_that_were_trained_on_are_counted_and_scored_apart():
    catalogue = toys(3)
    model = load_model("nucla-va")
    model.card = model.card.after(fingerprints=(catalogue["t1c1"].skeleton().fingerprint(),))
    result = measure_robustness([model], catalogue, RobustnessOptions(("noise",)))
    assert result.names[result.seen].tolist() == ["t1c1"]
    assert report.training_notes(result) == ["nucla-va was trained on 1 of these clips."]
    assert report.proportion_without_copies(result, result.models[0], Condition("noise", 1)).clips == 5
