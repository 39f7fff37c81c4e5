"""Does freezing what an explanation calls important cost a model more than freezing as much at random?

python tests/benchmarks/explanation_trial.py MODEL DATA [CLIPS]
"""

import sys

import numpy as np

from viewshift.data.catalogue import open_catalogue
from viewshift.evaluation.explanation import explain, log_odds, with_joints_frozen
from viewshift.models.labels import true_class
from viewshift.models.model_input import ModelInput
from viewshift.models.references import loaded

SHARE = 0.2  # of the joints
DRAWS = 4


def top_joints(values, shape):
    """Shares (T, P, J) that still the joints with the highest values (P, J), in all frames."""
    chosen = np.zeros(values.size)
    chosen[np.argsort(-values.ravel(), kind="stable")[: round(SHARE * values.size)]] = 1
    return np.broadcast_to(chosen.reshape(values.shape), shape)


def top_frames(values, joints):
    """Shares (T, P, J) that still those joints in the third of the frames with the highest values (T,)."""
    chosen = np.zeros(len(values))
    chosen[np.argsort(-values, kind="stable")[: len(values) // 3]] = 1
    return chosen[:, None, None] * joints


def freezes(skeleton, importance, rng):
    shape = importance.shape
    important = top_joints(importance.sum(0), shape)
    moved = np.linalg.norm(with_joints_frozen(skeleton, np.ones(shape)).joints - skeleton.joints, axis=-1)
    when = (importance * important).sum((1, 2))
    shifts = rng.integers(len(when), size=DRAWS)  # shifted, the stretches keep their lengths
    return {
        "most important joints": [important],
        "random joints": [top_joints(rng.random(shape[1:]), shape) for _ in range(DRAWS)],
        "joints that move most": [top_joints(moved.sum(0), shape)],
        "most important third of their frames": [top_frames(when, important)],
        "a random third of their frames": [top_frames(np.roll(when, shift), important) for shift in shifts],
    }


def one_of_each_class_in_turn(clips, count, rng):
    by_label = {}
    for index in rng.permutation(len(clips)):
        by_label.setdefault(clips[index].label, []).append(clips[index])
    turns = [(turn, clip) for own in by_label.values() for turn, clip in enumerate(own)]
    return [clip for _, clip in sorted(turns, key=lambda pair: pair[0])[:count]]


def main(reference, data, count=20):
    model = loaded(reference)
    rng = np.random.default_rng(0)
    clips = [clip for clip in open_catalogue(data).clips if clip.has("skeleton") and clip.skeleton().people]
    classes = model.classify([ModelInput(clips[0])])[0].classes
    clips = [clip for clip in clips if true_class(model.card, classes, clip)]
    clips = one_of_each_class_in_turn(clips, int(count), rng)
    falls, right = {}, {}
    for clip in clips:
        given = ModelInput(clip)
        explanation = explain(model, given)
        column = classes.index(clip.action)
        versions = {"nothing": [np.zeros(explanation.importance.shape)]}
        versions |= freezes(given.skeleton(), explanation.importance, rng)
        for name, masks in versions.items():
            answers = model.classify(
                [given.with_skeleton(with_joints_frozen(given.skeleton(), mask)) for mask in masks]
            )
            scores = np.stack([answer.scores for answer in answers])
            falls.setdefault(name, []).append(explanation.recorded - log_odds(scores, column).mean())
            right.setdefault(name, []).append(np.mean(scores.argmax(1) == column))
    print(f"{model.name}, {len(clips)} clips of {len({clip.label for clip in clips})} classes")
    print(f"{'frozen':38}fall in log-odds, with its standard error; clips right")
    for name, fall in falls.items():
        error = np.std(fall, ddof=1) / np.sqrt(len(fall))
        print(f"{name:38}{np.mean(fall):5.1f} ± {error:.1f}  {np.mean(right[name]):4.0%}")
    wins = np.greater(falls["most important joints"], falls["random joints"]).sum()
    print(f"The important joints cost more than random ones in {wins} of {len(clips)} clips.")


if __name__ == "__main__":
    main(*sys.argv[1:])
