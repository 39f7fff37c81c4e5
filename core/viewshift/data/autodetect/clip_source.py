"""Reading clips whose files leave something unstated. Their bodies settle it, and a folder's clips do so together."""

import shlex
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

import numpy as np

from viewshift.clip import Skeleton
from viewshift.data.autodetect import array_axes, body_cues, detection, overrides
from viewshift.data.autodetect.clip_groups import Group, stance, stated_of, verdict_alone
from viewshift.data.autodetect.conventions import BODY_UNIT, PICTURE_UNIT, Convention, Interpretation
from viewshift.data.autodetect.detection import Verdict, auto_detect, handednesses
from viewshift.data.autodetect.overrides import Override
from viewshift.data.autodetect.refusals import holds_picture_landmarks
from viewshift.data.autodetect.stored_joints import JointFile, StoredJoints
from viewshift.data.formats import slots
from viewshift.data.limits import check_frames
from viewshift.data.tracking import MAX_PEOPLE, as_float32, found, inferred_by, people_as_given, people_from_slots
from viewshift.errors import BadFile
from viewshift.geometry.anatomy import order_fault, other_up_axis
from viewshift.geometry.layouts import SMPL22

USUAL_FPS = 30
_SAME_RATE = 0.02  # rates that differ by less than this share count as one


class Unsettled(BadFile):
    """A file that can be read in several ways, between which its body does not decide."""


def if_upright(skeleton: Skeleton, is_up_stated: bool = False) -> Skeleton | None:
    """Give the skeleton if its main actor can be a person in metres with y up, and its joints are in order."""
    if not skeleton.people:
        return skeleton
    body = skeleton.joints[skeleton.present[:, 0], 0]
    if skeleton.fault() or order_fault(body, skeleton.layout):
        return None
    return None if not is_up_stated and other_up_axis(body, skeleton.layout) else skeleton


@dataclass(frozen=True, eq=False)
class AutoDetected:
    """The source of a clip's skeleton, where the file does not settle how it is read."""

    file: JointFile
    group: Group
    top_name: str = ""  # of the opened folder, where rule 2 of splits began the clip's `split_key` with it

    @staticmethod
    def alone(file: JointFile) -> "AutoDetected":
        """Make the source of a clip that has not joined a group yet."""
        return AutoDetected(file, Group(file.path.parent, (file,), Override(), USUAL_FPS))

    def skeleton(self) -> Skeleton:
        """Read the clip.

        Raises:
            Unsettled: If several interpretations fit. The message names them, and the option that settles it.
            BadFile: If none does.
        """
        documented = self._documented()
        if documented is not None:
            return documented
        stored = self.stored()
        verdict = self.verdict(stored)
        if not verdict.interpretations:
            raise BadFile(self.file.path, f"{verdict.fault}{self._remedy(stored)}")
        if not verdict.is_settled:
            raise Unsettled(self.file.path, self._question(verdict, self.folder_alike(stored)))
        if array_axes.has_clips(verdict.interpretations[0].convention.axes):  # it was not looked into on opening
            raise BadFile(self.file.path, "left out: it holds several clips, unlike those beside it; open it by itself")
        return self.read_as(stored, verdict.interpretations[0])

    def stored(self) -> StoredJoints:
        return self.file.read(self.group.override)

    def with_override(self, override: Override) -> "AutoDetected":
        """Give the source that this would be under another override."""
        return replace(self, group=replace(self.group, override=override, fps=override.fps or self.group.fps))

    def verdict(self, stored: StoredJoints) -> Verdict:
        """Find the interpretations of this clip. Two people along a bare array's first axis may also be two clips."""
        stated = stated_of(stored, self.group.override)
        verdict = self._verdict_in_group(stored, stated)
        if stated.axes or not stored.may_be_clips:
            return verdict
        as_clips = (detection.as_clips(stored.values, interpretation) for interpretation in verdict.interpretations)
        return replace(verdict, interpretations=(*verdict.interpretations, *filter(None, as_clips)))

    def _verdict_in_group(self, stored: StoredJoints, stated: Convention) -> Verdict:
        """Find the interpretations that fit this clip and the most others of its group, or else it alone."""
        shared = self._shared_interpretations(stored.values, stated)
        if not shared:
            return verdict_alone(stored.values, stated)
        bodies = [
            body_cues.sample_bodies(interpretation.joints(stored.values), interpretation.layout)
            for interpretation in shared
        ]
        if stated.unit is None:  # the others' unit is no reason to trust this clip's scale
            if holds_picture_landmarks(stored.values, shared[0].convention):
                return verdict_alone(stored.values, stated)
            if shared[0].convention.unit != PICTURE_UNIT and not body_cues.is_true_to_life(bodies[0], shared[0].layout):
                shared = tuple(dict.fromkeys(_with(interpretation, unit=BODY_UNIT) for interpretation in shared))
        if odd := self._odd_folder(shared):
            up, handedness = odd[1]
            return Verdict((_with(shared[0], up=up, handedness=handedness), *shared))
        if all(_looks_right(some, interpretation, stated) for some, interpretation in zip(bodies, shared, strict=True)):
            return Verdict(shared)
        alone = verdict_alone(stored.values, stated)
        if any(stance(one) == stance(other) for one in shared for other in alone.interpretations):  # someone lies down
            return Verdict(shared)
        # Either the person is upside down or mirrored throughout, or this file was written otherwise than the rest.
        return Verdict(tuple(dict.fromkeys([*alone.interpretations, *shared])))

    def folder_alike(self, stored: StoredJoints) -> Path:
        """Find the folder that one override suits: the opened one, or a subfolder that contradicts the rest."""
        odd = self._odd_folder(self._shared_interpretations(stored.values, stated_of(stored, self.group.override)))
        return odd[0] if odd else self.group.folder

    def _odd_folder(self, shared: tuple[Interpretation, ...]) -> tuple[Path, tuple[str, str]] | None:
        """Find a subfolder with this clip that suggests another up axis or handedness than the group has."""
        taken = set(map(stance, shared))
        around = self.group.stances_around(self.file.path) if shared else ()
        return next(((folder, suggested) for folder, suggested in around if suggested not in taken), None)

    def read_as(self, stored: StoredJoints, interpretation: Interpretation) -> Skeleton:
        """Make the skeleton of one interpretation, at the frame rate of its data set."""
        joints = as_float32(interpretation.joints(stored.values))
        check_frames(self.file.path, len(joints))
        is_known = np.isfinite(joints).all(-1) & joints.any(-1)
        # A few joints without values are lost, and are filled in. A body that lacks most is absent.
        joints[~is_known | (is_known.mean(-1, keepdims=True) < 0.5)] = 0
        frames = len(slots.without_zero_padding(joints) if stored.is_padded else joints)
        moments, rate = self._at_data_sets_rate(min(frames, stored.frames or frames), stored.fps)
        notes = [*interpretation.remarks(stored.values), stored.note]
        if interpretation.layout is SMPL22 and not (self.group.override.fps or stored.fps):
            notes.append("HumanML3D and the generators trained on it have 20 fps, which --fps 20 states")
        confidence = interpretation.confidence(stored.values) if stored.confidence is None else stored.confidence
        inferred = None
        if confidence is not None and confidence.size == is_known.size:
            confidence = confidence.reshape(is_known.shape)
            order = interpretation.layout.other_orders.get(str(interpretation.convention.joint_order))
            if order and stored.confidence is not None:
                confidence = confidence[..., list(order)]
            inferred = inferred_by(confidence[moments.round().astype(int)])
        joints = _at_moments(joints, moments)
        is_crowded = found(joints).any(0).sum() > MAX_PEOPLE
        people = people_from_slots if self.group.has_ghosts or is_crowded else people_as_given
        taken = "; ".join(filter(None, [f"{interpretation.describe()}, {rate}", *notes]))
        return replace(
            people(joints, interpretation.layout, inferred),
            taken=taken,
            is_x_reversed=interpretation.reverses_x,
            is_approximate=interpretation.convention.unit == PICTURE_UNIT,
        )

    def _documented(self) -> Skeleton | None:
        group = self.group
        if self.file.as_documented is None or group.override.convention != Convention():
            return None
        return self.file.as_documented() if group.is_as_documented else None

    def _shared_interpretations(self, values: np.ndarray, stated: Convention) -> tuple[Interpretation, ...]:
        for _, level in groupby(self.group.votes.most_common(), key=lambda vote: vote[1]):
            agreeing = (interpretation for interpretation, _ in level if _agrees(interpretation.convention, stated))
            fitting = tuple(one for one in agreeing if one in verdict_alone(values, one.convention).interpretations)
            if fitting:
                return fitting
        return ()

    def _at_data_sets_rate(self, frames: int, stated_fps: float | None) -> tuple[np.ndarray, str]:
        """Choose the moments, in frames, that play the clip at its data set's rate. Also give its own in words."""
        known = self.group.override.fps or stated_fps
        fps = known or USUAL_FPS
        words = f"{fps:g} fps" if known else f"{fps:g} fps assumed"
        step = fps / self.group.fps
        if abs(step - 1) < _SAME_RATE:
            return np.arange(frames), words
        count = max(round(frames / step), 1)
        check_frames(self.file.path, count)
        moments = (np.arange(count) * step).clip(max=frames - 1)
        return moments, f"{words}, resampled to {self.group.fps:g} as the other clips have"

    def _question(self, verdict: Verdict, folder: Path) -> str:
        if not verdict.choices:
            axes = verdict.interpretations[0].convention.axes
            return f"may have 3 or 4 values for each joint; save it with the axes {axes}"
        options = {f"--{name.replace('_', '-')}": values for name, values in verdict.choices.items()}
        points = "; ".join(f"{option} {' or '.join(values)}" for option, values in options.items())
        if any(map(array_axes.has_clips, verdict.choices.get("axes", ()))):
            points += "; P is two people of one clip, and N two clips"
        first = {name: values[0] for name, values in verdict.choices.items()}
        if folder != self.group.folder:
            remedy = f"pick one in the window, or run `{self._command(first, folder)}`"
            return f"fits several interpretations ({points}), as {folder.name} seems unlike the rest; {remedy}"
        command = self._command(first, self.file.path)
        return (
            f"fits several interpretations ({points}); pick one in the window, or run `{command}` on it or its folder"
        )

    def _command(self, fields: dict[str, str], place: Path) -> str:
        """Write the command that saves some fields of a convention for a file or a folder."""
        options = (word for name, value in fields.items() for word in (f"--{name.replace('_', '-')}", value))
        return shlex.join(["viewshift", "info", str(place), *options, "--save"])

    def _remedy(self, stored: StoredJoints) -> str:
        """Say what to do where no interpretation fits, if a saved override or a stated layout may be the cause."""
        is_overridden = self.group.override.convention != Convention() or self.group.override.joints_in
        places = list(overrides.saved_above(self.file.path)) if is_overridden else []
        if places:
            return f"; `viewshift info {shlex.quote(str(places[0]))} --forget` undoes your saved override"
        stated = stated_of(stored, self.group.override)
        others = auto_detect(stored.values, replace(stated, layout=None, joint_order=None)).interpretations
        if not (stated.layout and others):
            return ""
        fields = {"layout": others[0].layout.name, "joint_order": str(others[0].convention.joint_order)}
        return f"; to read it so, run `{self._command(fields, self.file.path)}`"


def _at_moments(joints: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """Interpolate joints (T, P, J, 3) between frames. Beside a frame that lacks a joint, the nearer one is taken."""
    before = joints[np.floor(moments).astype(int)]
    after = joints[np.ceil(moments).astype(int)]
    between = before + (after - before) * (moments % 1).astype(np.float32)[:, None, None, None]
    is_in_both = before.any(-1, keepdims=True) & after.any(-1, keepdims=True)
    return np.where(is_in_both, between, joints[moments.round().astype(int)])


def _agrees(complete: Convention, stated: Convention) -> bool:
    return stated.known().items() <= complete.known().items()


def _with(interpretation: Interpretation, **fields: str) -> Interpretation:
    return replace(interpretation, convention=replace(interpretation.convention, **fields))


def _looks_right(bodies: np.ndarray, interpretation: Interpretation, stated: Convention) -> bool:
    """Whether the bodies are upright at some time, and not mirrored. What is stated is not doubted."""
    is_upright = stated.up or body_cues.rise(bodies, interpretation.layout)[:, 1].max() > 0.5
    return bool(is_upright and (stated.handedness or "right" in handednesses(bodies, interpretation.layout)))
