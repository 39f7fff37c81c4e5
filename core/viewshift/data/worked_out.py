"""Reading clips whose files leave something unstated. Their bodies settle it, and a folder's clips do so together."""

import shlex
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TypeVar

import numpy as np

from viewshift.clip import Skeleton
from viewshift.data import answers, slots
from viewshift.data.answers import Answer
from viewshift.data.limits import check_frames
from viewshift.data.stored_joints import JointFile, StoredJoints
from viewshift.data.tracking import MAX_PEOPLE, as_float32, found, inferred_by, people_as_given, people_from_slots
from viewshift.errors import BadFile, UserError
from viewshift.geometry import array_axes, body_cues, two_bodies
from viewshift.geometry.anatomy import order_fault, other_up_axis
from viewshift.geometry.conventions import OWN_ORDER, Convention, Reading
from viewshift.geometry.work_out import Verdict, handednesses, work_out

T = TypeVar("T")

USUAL_FPS = 30
_SAMPLE = 16  # clips of a group that settle how all are read
_SAME_RATE = 0.02  # rates that differ by less than this share count as one


class Unsettled(BadFile):
    """A file that can be read in several ways, between which its body does not decide."""


def spread_over(items: Sequence[T], most: int = _SAMPLE) -> list[T]:
    """Choose some items at even steps, with the first and the last among them."""
    places = np.linspace(0, len(items) - 1, min(len(items), most)).round().astype(int)
    return [items[place] for place in places]


def if_upright(skeleton: Skeleton, is_up_stated: bool = False) -> Skeleton | None:
    """Give the skeleton if its main actor can be a person in metres with y up, and its joints are in order."""
    if not skeleton.people:
        return skeleton
    body = skeleton.joints[skeleton.present[:, 0], 0]
    if skeleton.fault() or order_fault(body, skeleton.layout):
        return None
    return None if not is_up_stated and other_up_axis(body, skeleton.layout) else skeleton


@dataclass(frozen=True, eq=False)
class Group:
    """Clips that were opened together, from one kind of file. A sample of them is read when the first is needed."""

    folder: Path  # that holds them all
    sample: tuple[JointFile, ...]
    answer: Answer
    fps: float  # of their data set
    has_ghosts: bool = False  # the bodies are as a Kinect reported them

    @cached_property
    def is_as_documented(self) -> bool:
        """Whether at least half of the sample is what its format prescribes."""
        agree = []
        for file in self.sample:
            with suppress(UserError):
                agree.append(file.as_documented is not None and file.as_documented() is not None)
        return 2 * sum(agree) >= len(agree)

    @cached_property
    def votes(self) -> Counter[Reading]:
        """For each reading, the number of the sample's clips that it fits.

        Someone who lies along y with z up seems to stand, and so fits only y. That must not outvote those who stand
        along z, who fit both. So where they are the most, z up is counted as fitting whatever y up does.
        """
        votes: Counter[Reading] = Counter()
        likeliest_ups: Counter[str | None] = Counter()
        for file in self.sample:
            with suppress(UserError):  # that file's fault is reported under its own clip
                stored = file.load()
                readings = _verdict(stored.values, _stated(stored, self.answer)).readings
                votes.update(readings)
                likeliest_ups.update(reading.convention.up for reading in readings[:1])
        if likeliest_ups["z"] <= likeliest_ups["y"] + likeliest_ups["-y"]:
            return votes
        for reading in [reading for reading in votes if reading.convention.up == "z"]:
            alike = (replace(reading, convention=replace(reading.convention, up=up)) for up in ("z", "y", "-y"))
            votes[reading] = max(votes[one] for one in alike)
        return votes


@dataclass(frozen=True, eq=False)
class WorkedOut:
    """The source of a clip's skeleton, where the file does not settle how it is read."""

    file: JointFile
    group: Group

    @staticmethod
    def alone(file: JointFile) -> "WorkedOut":
        """Make the source of a clip that has not joined a group yet."""
        return WorkedOut(file, Group(file.path.parent, (file,), Answer(), USUAL_FPS))

    def skeleton(self) -> Skeleton:
        """Read the clip.

        Raises:
            Unsettled: If several readings fit. The message names them, and the option that settles it.
            BadFile: If none does.
        """
        documented = self._documented()
        if documented is not None:
            return documented
        stored = self.file.load()
        verdict = self.verdict(stored)
        if not verdict.readings:
            raise BadFile(self.file.path, f"{verdict.fault}{self._remedy(stored)}")
        if not verdict.is_settled:
            raise Unsettled(self.file.path, self._question(verdict))
        if array_axes.has_clips(verdict.readings[0].convention.axes):  # it was not looked into on opening
            raise BadFile(self.file.path, "left out: it holds several clips, unlike those beside it; open it by itself")
        return self.read_as(stored, verdict.readings[0])

    def with_answer(self, answer: Answer) -> "WorkedOut":
        """Give the source that this would be under another answer."""
        return WorkedOut(self.file, replace(self.group, answer=answer, fps=answer.fps or self.group.fps))

    def verdict(self, stored: StoredJoints) -> Verdict:
        """Find the readings of this clip. Two people along a bare array's first axis may also be two clips."""
        stated = _stated(stored, self.group.answer)
        verdict = self._verdict_in_group(stored, stated)
        if stated.axes or not stored.may_be_clips:
            return verdict
        as_clips = (two_bodies.as_clips(stored.values, reading) for reading in verdict.readings)
        return replace(verdict, readings=(*verdict.readings, *filter(None, as_clips)))

    def _verdict_in_group(self, stored: StoredJoints, stated: Convention) -> Verdict:
        """Find the readings that fit this clip and the most others of its group, or else those that fit it alone."""
        shared = self._shared_readings(stored.values, stated)
        if shared and all(_looks_right(stored.values, reading, stated) for reading in shared):
            return Verdict(shared)
        alone = _verdict(stored.values, stated)
        if not shared:
            return alone
        if any(_stance(one) == _stance(other) for one in shared for other in alone.readings):  # someone lies down
            return Verdict(shared)
        # Either the person is upside down or mirrored throughout, or this file was written otherwise than the rest.
        return Verdict(tuple(dict.fromkeys([*alone.readings, *shared])))

    def read_as(self, stored: StoredJoints, reading: Reading) -> Skeleton:
        """Make the skeleton of one reading, at the frame rate of its data set."""
        joints = as_float32(reading.joints(stored.values))
        check_frames(self.file.path, len(joints))
        is_known = np.isfinite(joints).all(-1) & joints.any(-1)
        # A few joints without values are lost, and are filled in. A body that lacks most is absent.
        joints[~is_known | (is_known.mean(-1, keepdims=True) < 0.5)] = 0
        frames = len(slots.without_zero_padding(joints) if stored.is_padded else joints)
        moments, rate = self._at_data_sets_rate(frames, stored.fps)
        confidence = reading.confidence(stored.values) if stored.confidence is None else stored.confidence
        inferred = None
        if confidence is not None and confidence.size == is_known.size:
            confidence = confidence.reshape(is_known.shape)
            order = reading.layout.other_orders.get(str(reading.convention.joint_order))
            if order and stored.confidence is not None:
                confidence = confidence[..., list(order)]
            inferred = inferred_by(confidence[moments.round().astype(int)])
        joints = _at_moments(joints, moments)
        is_crowded = found(joints).any(0).sum() > MAX_PEOPLE
        people = people_from_slots if self.group.has_ghosts or is_crowded else people_as_given
        taken = "; ".join(filter(None, [f"{reading.describe()}, {rate}", stored.note]))
        return replace(people(joints, reading.layout, inferred), taken=taken, is_x_reversed=reading.reverses_x)

    def _documented(self) -> Skeleton | None:
        group = self.group
        if self.file.as_documented is None or group.answer.convention != Convention():
            return None
        return self.file.as_documented() if group.is_as_documented else None

    def _shared_readings(self, values: np.ndarray, stated: Convention) -> tuple[Reading, ...]:
        for _, level in groupby(self.group.votes.most_common(), key=lambda vote: vote[1]):
            agreeing = (reading for reading, _ in level if _agrees(reading.convention, stated))
            fitting = tuple(one for one in agreeing if one in _verdict(values, one.convention).readings)
            if fitting:
                return fitting
        return ()

    def _at_data_sets_rate(self, frames: int, stated_fps: float | None) -> tuple[np.ndarray, str]:
        """Choose the moments, in frames, that play the clip at its data set's rate. Also give its own in words."""
        known = self.group.answer.fps or stated_fps
        fps = known or USUAL_FPS
        words = f"{fps:g} fps" if known else f"{fps:g} fps assumed"
        step = fps / self.group.fps
        if abs(step - 1) < _SAME_RATE:
            return np.arange(frames), words
        count = max(round(frames / step), 1)
        check_frames(self.file.path, count)
        moments = (np.arange(count) * step).clip(max=frames - 1)
        return moments, f"{words}, resampled to {self.group.fps:g} as the other clips have"

    def _question(self, verdict: Verdict) -> str:
        if not verdict.choices:
            return f"may have 3 or 4 values for each joint; save it with the axes {verdict.readings[0].convention.axes}"
        options = {f"--{name.replace('_', '-')}": values for name, values in verdict.choices.items()}
        points = "; ".join(f"{option} {' or '.join(values)}" for option, values in options.items())
        if any(map(array_axes.has_clips, verdict.choices.get("axes", ()))):
            points += "; P is two people of one clip, and N two clips"
        command = self._command({name: values[0] for name, values in verdict.choices.items()})
        return f"fits several readings ({points}); pick one in the window, or run `{command}` on it or its folder"

    def _command(self, fields: dict[str, str]) -> str:
        """Write the command that saves some fields of a convention for this file."""
        options = (word for name, value in fields.items() for word in (f"--{name.replace('_', '-')}", value))
        return shlex.join(["viewshift", "info", str(self.file.path), *options, "--save"])

    def _remedy(self, stored: StoredJoints) -> str:
        """Say what to do about a clip that no reading fits, if a saved answer or a stated layout may be the cause."""
        places = list(answers.saved_above(self.file.path)) if self.group.answer.convention != Convention() else []
        if places:
            return f"; `viewshift info {shlex.quote(str(places[0]))} --forget` undoes your saved answer"
        stated = _stated(stored, self.group.answer)
        others = work_out(stored.values, replace(stated, layout=None, joint_order=None)).readings
        if not (stated.layout and others):
            return ""
        fields = {"layout": others[0].layout.name, "joint_order": str(others[0].convention.joint_order)}
        return f"; to read it so, run `{self._command(fields)}`"


def _at_moments(joints: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """Interpolate joints (T, P, J, 3) between frames. Beside a frame that lacks a joint, the nearer one is taken."""
    before = joints[np.floor(moments).astype(int)]
    after = joints[np.ceil(moments).astype(int)]
    between = before + (after - before) * (moments % 1).astype(np.float32)[:, None, None, None]
    is_in_both = before.any(-1, keepdims=True) & after.any(-1, keepdims=True)
    return np.where(is_in_both, between, joints[moments.round().astype(int)])


def _stated(stored: StoredJoints, answer: Answer) -> Convention:
    """Join what a file states with the user's answer, which comes first. Only the reader knows its own array's axes."""
    stated = answers.laid_over(answer.convention, stored.stated)
    return replace(stated, axes=stored.stated.axes or array_axes.fitted_to(stored.values.shape, stated.axes))


def _verdict(values: np.ndarray, stated: Convention) -> Verdict:
    """Work out one clip's readings. A layout that is stated is judged leniently, so its order is checked here."""
    verdict = work_out(values, stated)
    if not verdict.readings:
        return verdict
    likeliest = verdict.readings[0]
    if stated.layout is None or likeliest.convention.joint_order != OWN_ORDER:
        return verdict
    fault = order_fault(body_cues.sample_bodies(likeliest.joints(values), likeliest.layout), likeliest.layout)
    return Verdict(fault=fault) if fault else verdict


def _agrees(complete: Convention, stated: Convention) -> bool:
    return stated.known().items() <= complete.known().items()


def _looks_right(values: np.ndarray, reading: Reading, stated: Convention) -> bool:
    """Whether a reading has the person upright at some time, and not mirrored. What is stated is not doubted."""
    bodies = body_cues.sample_bodies(reading.joints(values), reading.layout)
    is_upright = stated.up or body_cues.rise(bodies, reading.layout)[:, 1].max() > 0.5
    return bool(is_upright and (stated.handedness or "right" in handednesses(bodies, reading.layout)))


def _stance(reading: Reading) -> tuple[str | None, str | None]:
    return reading.convention.up, reading.convention.handedness
