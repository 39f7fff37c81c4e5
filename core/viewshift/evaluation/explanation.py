"""Which joints, in which frames, a classifier's answer rests on. Only the model's answers are used.

The joints are frozen one after another until none moves, and each is credited with the fall in the class's log-odds
that it caused. That is done in two opposite orders, whose mean is the Shapley value wherever no more than two parts act
together. Whole limbs are measured first. The rest of the runs cut the limbs that matter into joints and stretches of
time. docs/explanations.md has the method, its limits and its trials.
"""

import hashlib
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from viewshift.checking import choices
from viewshift.clip import Skeleton
from viewshift.errors import Unfit
from viewshift.geometry.limbs import limbs
from viewshift.models.labels import true_class
from viewshift.models.model_input import ModelInput, with_joints
from viewshift.models.protocols import Classifies, Model, skeleton_classifier
from viewshift.progress import Progress, silent

RUNS = 200  # of the model on changed clips, which is enough for the finest cuts of one person with 25 joints
STRETCHES = 16  # the most that a clip is cut into
MOMENTS = 17  # at which the unfolding clip is scored, its last frame among them
_CUTS_AT_ONCE = 4  # whose clips make one batch
_WORTH_CUTTING = 0.25  # of the weightiest piece's importance, for a piece to be cut in the same batch

_Axis = Literal["joints", "frames"]
KnownScores = dict[bytes, np.ndarray]  # what one model gave for changed copies of one clip, by a hash of their joints

_LEAST = float(np.finfo(np.float32).tiny)  # stands for a probability of 0


@dataclass(frozen=True)
class LimbResolution:
    """How finely one limb of one person was measured. Within a group or a stretch, importance is spread evenly."""

    person: int
    limb: str
    groups: tuple[tuple[int, ...], ...]  # of joints that were frozen together
    stretches: tuple[range, ...]  # of frames, likewise


@dataclass(frozen=True, eq=False)
class Explanation:
    """What each joint's motion in each frame adds to the log-odds of one class."""

    explained: str  # the class
    importance: np.ndarray  # (T, P, J) float32. It sums to `recorded - frozen`, and is negative against the class
    recorded: float  # the class's log-odds for the clip as it is
    frozen: float  # and with every joint frozen
    resolution: tuple[LimbResolution, ...]
    runs: int  # of the model, on changed clips


@dataclass(frozen=True, eq=False)
class Unfolding:
    """A model's scores for a clip that is stopped at each of several frames."""

    frames: np.ndarray  # (N,) from 0, rising to the clip's last
    scores: np.ndarray  # (N, classes)
    classes: tuple[str, ...]


def explain(
    model: Model, given: ModelInput, explained: str | None = None, progress: Progress = silent, runs: int = RUNS
) -> Explanation:
    """Measure the importance of each joint in each frame for a class.

    Args:
        model: Any classifier of skeletons.
        given: The clip.
        explained: The class. By default the clip's label, or the model's first choice if that is none of its classes.
        progress: Told of each batch.
        runs: The most changed clips to score. Whole limbs are always measured, which takes 10 for each person.

    Raises:
        Unfit: If the model cannot be explained, or has no such class.
    """
    return deque(ever_finer(model, given, {}, explained, progress, runs), maxlen=1)[0]


def ever_finer(
    model: Model,
    given: ModelInput,
    known: KnownScores,
    explained: str | None = None,
    progress: Progress = silent,
    runs: int = RUNS,
) -> Iterator[Explanation]:
    """Yield what `explain` has found after each batch. Scores are looked up in `known` first, and added to it."""
    classifier = skeleton_classifier(model)
    (answer,) = classifier.classify([given])
    explained = explained or true_class(model.card, answer.classes, given.clip) or answer.top_class
    if explained not in answer.classes:
        raise Unfit(f"{model.name} has no class {explained!r}; {choices(explained, answer.classes)}")

    column = answer.classes.index(explained)
    search = _Search(classifier, given, known, column, float(log_odds(answer.scores, column)))
    progress("Explaining", 0, runs)
    search.measure_limbs()
    yield search.explanation(explained)
    while pieces := search.weightiest(min(_CUTS_AT_ONCE, (runs - search.runs) // 2)):
        progress("Explaining", search.runs, runs)
        search.halve(pieces)
        yield search.explanation(explained)


def unfold(model: Model, given: ModelInput, known: KnownScores) -> Unfolding:
    """Score the clip as if everyone had stopped at each of a few evenly spaced frames."""
    skeleton = given.skeleton()
    frames = np.unique(np.linspace(0, skeleton.frames - 1, MOMENTS).round().astype(int))
    classifier = skeleton_classifier(model)
    (answer,) = classifier.classify([given])
    scores = _scores(classifier, given, [frozen_after(skeleton, frame) for frame in frames[:-1]], known)
    return Unfolding(frames, np.stack([*scores, answer.scores]), answer.classes)


def _scores(model: Classifies, given: ModelInput, changed: Sequence[Skeleton], known: KnownScores) -> list[np.ndarray]:
    """Score changed copies of a clip in one batch, but for those whose scores are known."""
    keys = [hashlib.sha256(skeleton.joints.tobytes()).digest() for skeleton in changed]
    new = {key: given.with_skeleton(skeleton) for key, skeleton in zip(keys, changed, strict=True) if key not in known}
    if new:
        known.update(zip(new, (answer.scores for answer in model.classify(list(new.values()))), strict=True))
    return [known[key] for key in keys]


@dataclass(eq=False)
class _CutLimb:
    """One person's limb, with the cuts that have been made between its joints and between its frames.

    A cut's level is half the difference of two log-odds: with all that comes after it frozen, and with all that
    comes before. So the importance of the piece between two cuts is the difference of their levels.
    """

    person: int
    name: str
    joints: np.ndarray  # their places in the layout
    frames: np.ndarray  # those that have the person
    levels: dict[_Axis, dict[int, float]] = field(default_factory=dict)  # by the number of joints or frames before

    @property
    def shortest(self) -> int:
        """The number of frames up to which a stretch is not cut again."""
        return -(-len(self.frames) // STRETCHES)

    @property
    def cells(self) -> tuple[np.ndarray, int, np.ndarray]:
        """The index of its (frames, joints) values in an array (T, P, J)."""
        return self.frames[:, None], self.person, self.joints

    def pieces(self, axis: _Axis) -> list["_Piece"]:
        levels = self.levels[axis]
        return [_Piece(self, axis, a, b, levels[b] - levels[a]) for a, b in pairwise(sorted(levels))]

    def before(self, axis: _Axis, cut: int) -> np.ndarray:
        """Give (frames, joints) shares that are 1 before a cut and 0 after it."""
        shape = len(self.frames), len(self.joints)
        if axis == "joints":
            return np.broadcast_to(np.arange(shape[1]) < cut, shape)
        return np.broadcast_to(np.arange(shape[0])[:, None] < cut, shape)

    def importance(self) -> np.ndarray:
        """Give (frames, joints) values that add up to what was measured for each group of joints and each stretch.

        Where all have one sign, this is a joint's share of the limb times a frame's importance.
        """
        of_frames = self._spread("frames")
        of_joints = self._spread("joints")
        frame_shares = _shares(of_frames)
        joint_shares = _shares(of_joints)
        counted_twice = of_joints.sum() * np.outer(frame_shares, joint_shares)
        return np.outer(of_frames, joint_shares) + np.outer(frame_shares, of_joints) - counted_twice

    def resolution(self) -> LimbResolution:
        frames = self.frames.tolist()
        groups = tuple(tuple(self.joints[piece.start : piece.stop].tolist()) for piece in self.pieces("joints"))
        stretches = tuple(range(frames[piece.start], frames[piece.stop - 1] + 1) for piece in self.pieces("frames"))
        return LimbResolution(self.person, self.name, groups, stretches)

    def _spread(self, axis: _Axis) -> np.ndarray:
        return np.concatenate([np.full(piece.size, piece.importance / piece.size) for piece in self.pieces(axis)])


class _Piece(NamedTuple):
    """Some joints of a limb in all frames, or all its joints in some frames."""

    limb: _CutLimb
    axis: _Axis
    start: int
    stop: int
    importance: float

    @property
    def size(self) -> int:
        return self.stop - self.start

    @property
    def middle(self) -> int:
        return (self.start + self.stop) // 2

    @property
    def can_be_halved(self) -> bool:
        return self.size > (1 if self.axis == "joints" else self.limb.shortest)


class _Search:
    """Asks the model about changed clips, from coarse pieces to fine ones."""

    def __init__(self, model: Classifies, given: ModelInput, known: KnownScores, column: int, recorded: float) -> None:
        self._model = model
        self._given = given
        self._known = known
        self._column = column
        self.limbs = _limbs_of_everyone(given.skeleton())
        self.recorded = recorded
        self.frozen = self.recorded
        self.runs = 0

    def measure_limbs(self) -> None:
        """Make the cuts between whole limbs."""
        (self.frozen,) = self._log_odds([self._first_limbs(len(self.limbs))]).tolist()
        whole = (self.recorded - self.frozen) / 2
        between = self._levels([self._first_limbs(count) for count in range(1, len(self.limbs))])
        for limb, (start, stop) in zip(self.limbs, pairwise([-whole, *between, whole]), strict=True):
            limb.levels["joints"] = {0: start, len(limb.joints): stop}
            limb.levels["frames"] = {0: start, len(limb.frames): stop}

    def weightiest(self, count: int) -> list[_Piece]:
        """Choose at most that many pieces to be halved next."""
        pieces = [piece for limb in self.limbs for axis in limb.levels for piece in limb.pieces(axis)]
        pieces = [piece for piece in pieces if piece.can_be_halved and piece.importance]
        pieces.sort(key=lambda piece: -abs(piece.importance))
        chosen = pieces[: max(count, 0)]
        return [piece for piece in chosen if abs(piece.importance) >= _WORTH_CUTTING * abs(chosen[0].importance)]

    def halve(self, pieces: Sequence[_Piece]) -> None:
        """Make a cut through the middle of each piece. The other pieces keep their importance."""
        cuts = []
        for piece in pieces:
            limb = piece.limb
            before = self._first_limbs(self.limbs.index(limb))
            before[limb.cells] = limb.before(piece.axis, piece.middle)
            cuts.append(before)
        for piece, level in zip(pieces, self._levels(cuts), strict=True):
            piece.limb.levels[piece.axis][piece.middle] = level

    def explanation(self, explained: str) -> Explanation:
        """Put together what has been measured so far."""
        importance = np.zeros(self._given.skeleton().joints.shape[:3], np.float32)
        for limb in self.limbs:
            importance[limb.cells] = limb.importance()
        resolution = tuple(limb.resolution() for limb in self.limbs)
        return Explanation(explained, importance, self.recorded, self.frozen, resolution, self.runs)

    def _first_limbs(self, count: int) -> np.ndarray:
        """Give (T, P, J) shares that are 1 for that many limbs."""
        shares = np.zeros(self._given.skeleton().joints.shape[:3], np.float32)
        for limb in self.limbs[:count]:
            shares[:, limb.person, limb.joints] = 1
        return shares

    def _levels(self, cuts: Sequence[np.ndarray]) -> list[float]:
        """Measure the level of each cut, which is given as the (T, P, J) shares of what comes before it."""
        answers = self._log_odds([shares for before in cuts for shares in (1 - before, before)])
        return ((answers[::2] - answers[1::2]) / 2).tolist()

    def _log_odds(self, freezes: Sequence[np.ndarray]) -> np.ndarray:
        changed = [with_joints_frozen(self._given.skeleton(), shares) for shares in freezes]
        self.runs += len(changed)
        return log_odds(np.stack(_scores(self._model, self._given, changed, self._known)), self._column)


def _limbs_of_everyone(skeleton: Skeleton) -> list[_CutLimb]:
    return [
        _CutLimb(person, limb.name, np.array(limb.joints), np.flatnonzero(skeleton.present[:, person]))
        for person in np.flatnonzero(skeleton.present.any(0)).tolist()
        for limb in limbs(skeleton.layout)
    ]


def _shares(values: np.ndarray) -> np.ndarray:
    """Give each value's share of the sum of their sizes. They are equal if all are zero."""
    sizes = np.abs(values)
    return sizes / sizes.sum() if sizes.any() else np.full(len(values), 1 / len(values))


def log_odds(scores: np.ndarray, column: int) -> np.ndarray:
    """Give (...) the log-odds of one class, from probabilities (..., classes).

    The other classes are summed, not taken as 1 - p: that is 0 for a confident model long before their sum is.
    """
    scores = np.asarray(scores, np.float64)
    others = np.delete(scores, column, -1).sum(-1)
    return np.log(np.maximum(scores[..., column], _LEAST)) - np.log(np.maximum(others, _LEAST))


def with_joints_frozen(skeleton: Skeleton, shares: np.ndarray) -> Skeleton:
    """Take away joints' motion on the body. `shares` (T, P, J) is 1 where a joint's step into that frame is left out.

    A joint goes on from wherever it was held. Were it put back on its recorded path, the jump would be the fastest
    motion in the clip. It still travels with the middle of the shoulders and hips, or it would be torn from a person
    who walks.
    """
    layout = skeleton.layout
    joints = _as_last_seen(skeleton, skeleton.frames)
    poses = joints - joints[:, :, [*layout.shoulders, *layout.hips]].mean(2, keepdims=True)
    steps = np.diff(poses, axis=0, prepend=poses[:1])
    return with_joints(skeleton, joints - np.cumsum(shares[..., None] * steps, 0))


def frozen_after(skeleton: Skeleton, frame: int) -> Skeleton:
    """Stop everyone as they are at that frame. Someone who comes in later keeps the pose that they come in with.

    The clip keeps its length, so a model that resizes clips sees the earlier frames at their usual speed.
    """
    return with_joints(skeleton, _as_last_seen(skeleton, frame))


def _as_last_seen(skeleton: Skeleton, frame: int) -> np.ndarray:
    """Give joints (T, P, J, 3) that have each person as they were last seen, up to that frame, or else first seen."""
    frames = np.arange(skeleton.frames)[:, None]
    last_seen = np.maximum.accumulate(np.where(skeleton.present, frames, 0))
    shown = np.maximum(last_seen[np.minimum(frames[:, 0], frame)], skeleton.present.argmax(0))
    return skeleton.joints[shown, np.arange(skeleton.people)]
