"""Cross-camera retrieval: how often a clip's nearest neighbour from another camera is of its own take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from viewshift.clip import Clip
from viewshift.evaluation.clip_measures import take_key
from viewshift.evaluation.robustness.intervals import Proportion
from viewshift.geometry.rotations import unit

_AT_ONCE = 256  # clips whose similarities to all the others are in memory together


@dataclass(frozen=True)
class Retrieval:
    """How well a model's encodings find a clip's own take among the clips of other cameras."""

    found: Proportion
    chance: float  # of a neighbour that is drawn at random
    chance_within_class: float  # of one that is drawn from the clip's own class, which needs no eye for the take
    takes: int  # that the neighbours come from
    outside: int  # neighbours that are not among the tested clips, and so may have been trained on


def cross_camera_retrieval(tested: Sequence[Clip], encodings: Mapping[Clip, np.ndarray]) -> Retrieval | None:
    """Look for each tested clip's take among all the encoded clips, by cosine similarity.

    A clip whose take has no other camera is not asked about. Gives None if that leaves none, or there is one take only.
    """
    clips = list(encodings)
    numbers = {key: number for number, key in enumerate(dict.fromkeys(map(take_key, clips)))}
    takes = np.array([numbers[take_key(clip)] for clip in clips], int)
    cameras = np.array([clip.camera_name for clip in clips])
    actions = np.array([-1 if clip.label is None else clip.label for clip in clips])
    wanted = set(tested)
    cameras_of_take = np.bincount([take for take, _ in set(zip(takes, cameras, strict=True))] or [0])
    asked = np.array([at for at, clip in enumerate(clips) if clip in wanted and cameras_of_take[takes[at]] > 1], int)
    if not len(asked) or len(numbers) < 2:
        return None

    vectors = unit(np.stack(list(encodings.values())))
    hits = []
    chances = []
    chances_within_class = []
    for start in range(0, len(asked), _AT_ONCE):
        rows = asked[start : start + _AT_ONCE]
        candidates = cameras[rows, None] != cameras
        own = candidates & (takes[rows, None] == takes)
        same_class = own | (candidates & (actions[rows, None] == actions))
        similarity = vectors[rows] @ vectors.T
        nearest_own = np.where(own, similarity, -np.inf).max(1)
        nearest_other = np.where(candidates & ~own, similarity, -np.inf).max(1)
        hits.append(nearest_own > nearest_other)  # a tie is a miss, or one encoding for all would score
        chances.append(own.sum(1) / candidates.sum(1))
        chances_within_class.append(own.sum(1) / same_class.sum(1))
    return Retrieval(
        Proportion.of(np.concatenate(hits), takes[asked]),
        float(np.concatenate(chances).mean()),
        float(np.concatenate(chances_within_class).mean()),
        takes=len(numbers),
        outside=len(set(clips) - wanted),
    )
