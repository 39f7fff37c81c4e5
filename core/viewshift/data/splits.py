"""The published ways of splitting each data set, and validation data carved from the training side."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from viewshift.clip import Clip
from viewshift.data.catalogue import Problem
from viewshift.data.clip_table import NONE, ClipTable
from viewshift.data.copies import origin
from viewshift.data.formats import ntu
from viewshift.data.formats.converted import DATA_FILE
from viewshift.errors import UserError

# The rule by which clips get their sides. Runs and cards store it, so that they keep the split that they had.
# Rule 1, of 0.1.0 and 0.2.0, shuffled all takes of data without performers, and kept NTU's missing skeletons.
RULE = 2
_TEST_SHARE = 0.2
_NTU_TRAINERS = (
    *(1, 2, 4, 5, 8, 9, *range(13, 20), 25, 27, 28, 31, 34, 35, 38),
    *(45, 46, 47, 49, 50, *range(52, 60), 70, 74, 78, *range(80, 87), 89, *range(91, 96), 97, 98, 100, 103),
)
_SBU_FOLDS = (
    ("s01s02", "s03s04", "s05s02", "s06s04"),
    ("s02s03", "s02s07", "s03s05", "s05s03"),
    ("s01s03", "s01s07", "s07s01", "s07s03"),
    ("s02s01", "s02s06", "s03s02", "s03s06"),
    ("s04s02", "s04s03", "s04s06", "s06s02", "s06s03"),
)

Sides = tuple[list[Clip], list[Clip]]
Masks = tuple[np.ndarray, np.ndarray]  # for each clip, whether it is on the training side, and on the test side


@dataclass(frozen=True)
class SplitProtocol:
    name: str
    divide: Callable[[ClipTable, int], Masks]  # (clips, fold from 1)
    folds: int = 1
    classes: int | None = None  # how many of the data set's classes take part, where not all do
    leaves_out: tuple[str, ...] = ()  # the names of clips that its authors put on neither side


def _by(is_test: np.ndarray, takes_part: np.ndarray | bool = True) -> Masks:
    return ~is_test & takes_part, is_test & takes_part


def _ntu(name: str, classes: int, sides: Callable[[ClipTable], Masks]) -> SplitProtocol:
    def divide(clips: ClipTable, fold: int) -> Masks:
        named = (clips.setup != NONE) & (clips.label != NONE) & (clips.label < classes)
        train, test = sides(clips)
        return train & named, test & named

    return SplitProtocol(name, divide, classes=classes, leaves_out=ntu.MISSING_SKELETONS)


def _ntu_subjects(clips: ClipTable) -> Masks:
    return _by(~np.isin(clips.performer.clip(0), _NTU_TRAINERS))


def _ntu_ninth(clips: ClipTable) -> Masks:
    """Cross-view's training side, cut 8:1 as Li et al. do to test their flow prediction, which needs two cameras.

    A take's side follows from its name alone, so that it is the same whichever setups a user has.
    """
    letters = clips.name.astype("U20").view(np.uint32).reshape(-1, 20)
    mixed = np.zeros(len(clips), np.uint64)
    for column in np.delete(letters, range(4, 8), 1).T:  # all but the camera
        mixed = (mixed ^ column) * np.uint64(0x9E3779B97F4A7C15)
    return _by((mixed >> 32) % 9 == 0, clips.camera != 1)


def _half(performers: np.ndarray, fold: int, salt: int = 0) -> np.ndarray:
    """Whether each is in a seeded half of these performers. An odd one out stays in the other half."""
    distinct = np.unique(performers)
    return np.isin(performers, np.random.default_rng([fold, salt]).permutation(distinct)[: len(distinct) // 2])


def _sysu_samples(clips: ClipTable, fold: int) -> Masks:
    """Setting 1: half of each action's clips. A performer does each action once."""
    held = np.zeros(len(clips), bool)
    for label in np.unique(clips.label).tolist():
        held[clips.label == label] = _half(clips.performer[clips.label == label], fold, max(label, 0) + 1)
    return _by(held)


def _refuse_copies(clips: ClipTable) -> None:
    """Converted clips without NTU's names may be other files' recordings over again, and so be on both sides."""
    nameless = clips.where(clips.setup == NONE)
    stored = {(clip.dataset.key, clip.files["skeleton"]) for clip in nameless if "skeleton" in clip.files}
    files = {path for key, path in stored if key == "ntu" or DATA_FILE.fullmatch(path.name)}
    several = len({origin(path) for path in files}) > 1
    if several or (files and len(nameless) < len(clips)):
        others = max(files) if several else "the named clips beside it"
        raise UserError(f"{min(files)} and {others} may hold the same recordings, split differently; open only one")


def _last_performers(clips: ClipTable, fold: int, rule: int = RULE) -> Masks:
    _refuse_copies(clips)
    performers = np.unique(clips.performer[clips.performer != NONE])
    if len(performers) < 2 and rule == 1:
        return _by(_shuffled(clips, _TEST_SHARE, seed=0))
    if len(performers) < 2:
        return _by(_drawn_by_take(clips, _TEST_SHARE, "test"))
    return _by(clips.performer >= performers[-max(1, round(_TEST_SHARE * len(performers)))])


def _as_given(clips: ClipTable, fold: int) -> Masks:
    _refuse_copies(clips)
    train, test = clips.group == "train", clips.group == "test"
    if len(lost := clips.name[clips.has("skeleton") & ~train & ~test]):
        which = f"{len(lost)} of {len(lost) + (train | test).sum()} clips, such as {lost[0]}"
        raise UserError(f"protocol 'given' has no side for {which}; give each a split or choose another protocol")
    return train, test


PERFORMERS = SplitProtocol("performers", _last_performers)
GIVEN = SplitProtocol("given", _as_given)
_PUBLISHED = {
    "ntu": (
        _ntu("ntu60-xsub", 60, _ntu_subjects),
        _ntu("ntu60-xview", 60, lambda clips: _by(clips.camera == 1)),
        _ntu("ntu60-xview-8to1", 60, _ntu_ninth),
        _ntu("ntu120-xsub", 120, _ntu_subjects),
        _ntu("ntu120-xset", 120, lambda clips: _by(clips.setup % 2 == 1)),
    ),
    "nucla": (SplitProtocol("nucla-view3", lambda clips, _: _by(clips.camera == 3)),),
    "msr": (SplitProtocol("msr-xsub", lambda clips, _: _by(clips.performer % 2 == 0)),),
    "sbu": (SplitProtocol("sbu-folds", lambda clips, fold: _by(np.isin(clips.group, _SBU_FOLDS[fold - 1])), 5),),
    "sysu": (
        SplitProtocol("sysu-1", _sysu_samples, 30),
        SplitProtocol("sysu-2", lambda clips, fold: _by(_half(clips.performer, fold)), 30),
    ),
}


def protocols(clips: Sequence[Clip]) -> list[SplitProtocol]:
    """The protocols that can split these clips of one data set, the default first."""
    table = ClipTable.of(clips)
    key, past_60 = table.datasets[table.dataset[0]].key, (table.label >= 60).any()
    published = list(_PUBLISHED.get(key, ()))
    if key == "ntu" and (table.setup == NONE).all():
        published = []
    elif key == "ntu" and past_60:
        published.sort(key=lambda protocol: protocol.classes != 120)
    given = [GIVEN] if ((table.group == "train") | (table.group == "test")).any() else []
    if given and published and not past_60:
        given = [replace(GIVEN, classes=60)]  # named NTU clips carry all 120 classes
    if published and (table.has("skeleton") & (table.group == "")).any():
        return [*published, *given, PERFORMERS]
    return [*given, *published, PERFORMERS]


def protocol_named(name: str, clips: Sequence[Clip]) -> SplitProtocol:
    """The protocol of that name, or for "auto" the data's default."""
    known = protocols(clips)
    for protocol in known:
        if name.lower() in (protocol.name, "auto"):
            return protocol
    names = ", ".join(protocol.name for protocol in known)
    raise UserError(f"protocol {name!r} cannot split this {clips[0].dataset.title} data; it has {names}")


def split(clips: Sequence[Clip], protocol: SplitProtocol, fold: int, rule: int = RULE) -> Sides:
    """The training and the test clips. Those that `excluded` names are on neither side."""
    if not 1 <= fold <= protocol.folds:
        raise UserError(f"fold {fold}: protocol {protocol.name} has {protocol.folds}, counted from 1")
    table = ClipTable.of(clips)
    if protocol is PERFORMERS:
        train, test = _last_performers(table, fold, rule)
    else:
        train, test = protocol.divide(table, fold)
    kept = ~_is_listed(table, protocol, rule)
    return list(table.where(train & kept)), list(table.where(test & kept))


def excluded(clips: Sequence[Clip], protocol: SplitProtocol, rule: int = RULE) -> list[Problem]:
    """The clips that would be on a side of the protocol, had its authors not listed them as faulty."""
    table = ClipTable.of(clips)
    listed = table.where(_is_listed(table, protocol, rule))
    if not listed:
        return []
    train, test = protocol.divide(listed, 1)
    cause = f"is on NTU's list of missing or incomplete skeletons, which {protocol.name} leaves out"
    return [Problem(name, f"{name} {cause}") for name in listed.name[train | test].tolist()]


def _is_listed(clips: ClipTable, protocol: SplitProtocol, rule: int) -> np.ndarray:
    if rule == 1 or not protocol.leaves_out:
        return np.zeros(len(clips), bool)
    names = set(protocol.leaves_out)
    return np.array([name in names for name in clips.name.tolist()], bool)


def carve(clips: Sequence[Clip], share: float, seed: int, rule: int = RULE) -> Sides:
    """Set aside about `share` of the performers, or of the takes where the data names fewer than two performers."""
    if rule == 1 or len({clip.performer for clip in clips}) > 1:
        held = _shuffled(clips, share, seed)
    else:
        held = _drawn_by_take(clips, share, f"validation {seed}")
    return list(compress(clips, ~held)), list(compress(clips, held))


def _drawn_by_take(clips: Sequence[Clip], share: float, salt: str) -> np.ndarray:
    """Whether each clip is held out. Each take draws a number from its own name, which no other clip can change.

    Among a handful of takes all may fall on one side. The one that is nearest to the other side then goes there.
    """
    keys = (f"{salt} {clip.split_key or clip.take_name}".encode(errors="replace") for clip in clips)
    draws = np.array([int.from_bytes(hashlib.blake2b(key, digest_size=6).digest()) / 2**48 for key in keys])
    if not share or not len(draws):
        return np.zeros(len(draws), bool)
    return ((draws < share) | (draws == draws.min())) & (draws < draws.max())


def _shuffled(clips: Sequence[Clip], share: float, seed: int) -> np.ndarray:
    """Whether each clip is in a seeded share of the performers, or of the takes if there is only one performer."""
    by_performer = len({clip.performer for clip in clips}) > 1
    of_clips = [str(clip.performer) if by_performer else clip.take_name for clip in clips]
    units = sorted(set(of_clips))
    count = min(max(1, round(share * len(units))), len(units) - 1) if share else 0
    held = {units[i] for i in np.random.default_rng(seed).permutation(len(units))[: max(count, 0)]}
    return np.array([unit in held for unit in of_clips], bool)
