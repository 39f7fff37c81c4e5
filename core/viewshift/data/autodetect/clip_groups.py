"""Clips that are read alike, and how a sample of them settles the interpretation.

Of the files with one suffix, up to 16 are sampled, and the interpretation that fits the most is taken. So someone who
lies down is not stood up, as long as others stand. A file that is opened alone is read as those beside it are, unless
that does not fit it. The user is asked about a file that would be upside down or mirrored, and about a subfolder in
which three clips of five suggest another up axis or handedness. Files with another frame rate than most are resampled.
With over 100 files of one suffix, only one is looked into on opening, so a fault in another is reported when it is
read.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from viewshift.data.autodetect import array_axes, body_cues, overrides
from viewshift.data.autodetect.conventions import OWN_ORDER, Convention, Interpretation
from viewshift.data.autodetect.detection import USUAL_UPS, Verdict, auto_detect
from viewshift.data.autodetect.overrides import Override
from viewshift.data.autodetect.stored_joints import JointFile, StoredJoints
from viewshift.errors import UserError
from viewshift.geometry.anatomy import order_fault

T = TypeVar("T")

_SAMPLE = 16  # clips of a group that settle how all are read
_SAMPLE_OF_PART = 5  # clips of a subfolder that show whether it was written as the others were
_FEWEST_OF_PART = 3  # of those, that must agree

Places = Sequence[tuple[Path, Sequence[Any]]]  # folders or files, each with the clips that it holds directly


def spread_over(items: Sequence[T], most: int = _SAMPLE) -> list[T]:
    """Choose some items at even steps, with the first and the last among them."""
    places = np.linspace(0, len(items) - 1, min(len(items), most)).round().astype(int)
    return [items[place] for place in places]


def spread_over_places(places: Places, most: int = _SAMPLE) -> list[tuple[Path, Any]]:
    """Choose some of the places' clips at even steps, each with its place."""
    ends = list(accumulate(len(clips) for _, clips in places))
    rows = spread_over(range(ends[-1]), most)
    ats = np.searchsorted(ends, rows, "right")
    return [(places[at][0], places[at][1][row - ends[at]]) for row, at in zip(rows, ats, strict=True)]


@dataclass(frozen=True, eq=False)
class Members:
    """Where a group's clips are. Nothing is looked up until a clip is read."""

    places: Places
    file_of: Callable[[Path, Any], JointFile]  # of a place's clip. It goes to other processes, so it is no lambda

    @cached_property
    def _below(self) -> dict[Path, list[tuple[Path, Sequence[Any]]]]:
        below = defaultdict(list)
        for place, clips in self.places:
            for above in (place, *place.parents):
                below[above].append((place, clips))
        return below

    def sample(self, places: Places, most: int = _SAMPLE) -> tuple[JointFile, ...]:
        return tuple(self.file_of(place, clip) for place, clip in spread_over_places(places, most))

    def parts_with(self, path: Path) -> Iterator[tuple[Path, Places]]:
        """List the subfolders, and the file, that hold a clip with some but not all others, the outermost first."""
        size = len(self.places)
        for above in (*reversed(path.parents), path) if size > 1 else ():
            places = self._below.get(above, [])
            if len(places) < size and sum(len(clips) for _, clips in places) >= _FEWEST_OF_PART:
                yield above, places
                size = len(places)


@dataclass(frozen=True, eq=False)
class Group:
    """Clips that were opened together, from one kind of file. A sample of them is read when the first is needed."""

    folder: Path  # that holds them all
    sample: tuple[JointFile, ...]
    override: Override
    fps: float  # of their data set
    has_ghosts: bool = False  # the bodies are as a Kinect reported them
    members: Members | None = None
    _stances: dict[Path, tuple[str, str] | None] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def is_as_documented(self) -> bool:
        """Whether at least half of the sample is what its format prescribes."""
        agree = []
        for file in self.sample:
            with suppress(UserError):
                agree.append(file.as_documented is not None and file.as_documented() is not None)
        return 2 * sum(agree) >= len(agree)

    @cached_property
    def votes(self) -> Counter[Interpretation]:
        """For each interpretation, the number of the sample's clips that it fits.

        Someone who lies along y with z up seems to stand, and so fits only y. That must not outvote those who stand
        along z, who fit both. So where they are the most, z up is counted as fitting whatever y up does.
        """
        votes: Counter[Interpretation] = Counter()
        likeliest_ups: Counter[str | None] = Counter()
        for interpretations in self._interpretations_of(self.sample):
            votes.update(interpretations)
            likeliest_ups[interpretations[0].convention.up] += 1
        if likeliest_ups["z"] <= likeliest_ups["y"] + likeliest_ups["-y"]:
            return votes
        for interpretation in [interpretation for interpretation in votes if interpretation.convention.up == "z"]:
            alike = (
                replace(interpretation, convention=replace(interpretation.convention, up=up)) for up in ("z", "y", "-y")
            )
            votes[interpretation] = max(votes[one] for one in alike)
        return votes

    def stances_around(self, path: Path) -> Iterator[tuple[Path, tuple[str, str]]]:
        """List the subfolders with a clip whose clips mostly suggest one up axis and handedness, each with those."""
        for folder, places in self.members.parts_with(path) if self.members else ():
            if folder not in self._stances:
                assert self.members is not None
                self._stances[folder] = self._usual_stance(self.members.sample(places, _SAMPLE_OF_PART))
            if suggested := self._stances[folder]:
                yield folder, suggested

    def _usual_stance(self, files: Sequence[JointFile]) -> tuple[str, str] | None:
        counts: Counter[tuple[str, str]] = Counter()
        for interpretations in self._interpretations_of(files):
            counts[likeliest := stance(interpretations[0])] += 1
            if counts[likeliest] == _FEWEST_OF_PART and likeliest[0] in USUAL_UPS:
                return likeliest
        return None

    def _interpretations_of(self, files: Sequence[JointFile]) -> Iterator[tuple[Interpretation, ...]]:
        for file in files:
            with suppress(UserError):  # that file's fault is reported under its own clip
                stored = file.read(self.override)
                if interpretations := verdict_alone(stored.values, stated_of(stored, self.override)).interpretations:
                    yield interpretations


def stance(interpretation: Interpretation) -> tuple[str, str]:
    return str(interpretation.convention.up), str(interpretation.convention.handedness)


def stated_of(stored: StoredJoints, override: Override) -> Convention:
    """Lay the user's override over what a file states. Only the reader knows its own array's axes."""
    stated = overrides.laid_over(override.convention, stored.stated)
    return replace(stated, axes=stored.stated.axes or array_axes.fitted_to(stored.values.shape, stated.axes))


def verdict_alone(values: np.ndarray, stated: Convention) -> Verdict:
    """Detect one clip's interpretations. A layout that is stated is judged leniently, so its order is checked here."""
    verdict = auto_detect(values, stated)
    if not verdict.interpretations:
        return verdict
    likeliest = verdict.interpretations[0]
    if stated.layout is None or likeliest.convention.joint_order != OWN_ORDER:
        return verdict
    fault = order_fault(body_cues.sample_bodies(likeliest.joints(values), likeliest.layout), likeliest.layout)
    return Verdict(fault=fault) if fault else verdict
