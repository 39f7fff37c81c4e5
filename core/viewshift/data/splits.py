"""The published ways of splitting each data set, and validation data carved from the training side.

Without performers, a take's side follows from a hash of its name, so adding clips moves no other. For a user's files
that name is the `take` with its label, or else the clip's; a one-clip file without `names` goes by a hash of its
joints. If all of a handful of takes fall on one side, one is moved over.

Splits are never blended. Named NTU clips from several splits have no `given`, nameless files of several splits can be
viewed together but not split, and `given` is refused if only some clips have a side.

The NTU protocols leave out 302 listed clips of NTU-60 and 535 of NTU-120, which gives 40,091 and 16,487 clips for
`ntu60-xsub`, and 37,646 and 18,932 for `ntu60-xview`. PKU-MMD names no performers, so its validation takes whole
recordings, and its phase 2 has only `performers`. MSRAction3D keeps all of its 567 clips but the empty one, where some
papers drop ten. SYSU's performers count from 1 in the sorted order of their folders.
"""

import filecmp
import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np

from viewshift.clip import NONE, Clip, ClipTable, Masks, SplitProtocol, tested_on
from viewshift.data.catalogue import Problem
from viewshift.data.discovery import clip_names
from viewshift.data.discovery.duplicates import origin
from viewshift.data.formats.converted import DATA_FILE
from viewshift.errors import UserError

# The rule by which clips get their sides. Runs and cards store it, so that they keep the split that they had.
# Rule 1, of 0.1.0 and 0.2.0, shuffled all takes of data without performers, and kept NTU's missing skeletons.
# Rule 2, of 0.3.0, drew the side of a bare file that lies directly in the data folder from that folder's name too.
RULE = 3
_TEST_SHARE = 0.2

Sides = tuple[list[Clip], list[Clip]]


def _refuse_copies(clips: ClipTable) -> None:
    """Converted clips without NTU's names may be other files' recordings over again, and so be on both sides."""
    nameless = clips.where(clips.setup == NONE)
    stored = {
        (clip.dataset.has_converted_forms, clip.files["skeleton"]) for clip in nameless if "skeleton" in clip.files
    }
    files = {path for is_converted, path in stored if is_converted or DATA_FILE.fullmatch(path.name)}
    several = len({origin(path) for path in files}) > 1
    if several or (files and len(nameless) < len(clips)):
        others = max(files) if several else "the named clips beside it"
        raise UserError(f"{min(files)} and {others} may hold the same recordings, split differently; open only one")


def _refuse_blended_folders(clips: ClipTable) -> None:
    """Refuse a user's files that are on both sides because several splits were opened, as xsub/ beside xview/."""
    if not any(dataset.is_users_own for dataset in clips.datasets):
        return
    train, test = ({clip.files["skeleton"] for clip in clips.where(clips.group == side)} for side in ("train", "test"))
    namesakes: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for path in train:
        namesakes[clip_names.around_side(path.parts)[1]].append(path)
    for path in sorted(test):
        above, below = clip_names.around_side(path.parts)
        for other in namesakes.get(below, ()):
            if clip_names.around_side(other.parts)[0] != above and filecmp.cmp(path, other, shallow=False):
                raise UserError(f"{other} and {path} are one recording on the sides of two splits; open only one split")


def _last_performers(clips: ClipTable, fold: int, rule: int = RULE) -> Masks:
    _refuse_copies(clips)
    performers = np.unique(clips.performer[clips.performer != NONE])
    if len(performers) < 2 and rule == 1:
        return tested_on(_shuffled(clips, _TEST_SHARE, seed=0))
    if len(performers) < 2:
        return tested_on(_drawn_by_take(clips, _TEST_SHARE, "test", rule))
    return tested_on(clips.performer >= performers[-max(1, round(_TEST_SHARE * len(performers)))])


def _as_given(clips: ClipTable, fold: int) -> Masks:
    _refuse_copies(clips)
    _refuse_blended_folders(clips)
    train = clips.group == "train"
    test = clips.group == "test"
    lost = clips.name[clips.has("skeleton") & ~train & ~test]
    if len(lost):
        which = f"{len(lost)} of {len(lost) + (train | test).sum()} clips, such as {lost[0]}"
        raise UserError(f"protocol 'given' has no side for {which}; give each a split or choose another protocol")
    return train, test


PERFORMERS = SplitProtocol("performers", _last_performers)
GIVEN = SplitProtocol("given", _as_given)


def protocols(clips: Sequence[Clip]) -> list[SplitProtocol]:
    """List the protocols that can split these clips of one data set, the default first."""
    table = ClipTable.of(clips)
    dataset = table.datasets[table.dataset[0]]
    has_setups = (table.setup != NONE).any()
    published = [protocol for protocol in dataset.protocols if has_setups or not protocol.needs_setups]
    # Those that take in every class at hand come first, as NTU-120's do for clips beyond NTU-60.
    last_label = table.label.max()
    published.sort(key=lambda protocol: protocol.classes is not None and bool(protocol.classes <= last_label))
    given = []
    if ((table.group == "train") | (table.group == "test")).any():
        given = [GIVEN]
        if published and published[0].classes not in (None, len(dataset.classes)):
            given = [replace(GIVEN, classes=published[0].classes)]  # NTU-60's clips carry all 120 classes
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
    table = ClipTable.of(clips)
    train, test = sides(table, protocol, fold, rule)
    kept = ~_is_listed(table, protocol, rule)
    return list(table.where(train & kept)), list(table.where(test & kept))


def sides(clips: ClipTable, protocol: SplitProtocol, fold: int, rule: int = RULE) -> Masks:
    """Mark the training and the test side, with any clips that `excluded` names."""
    if not 1 <= fold <= protocol.folds:
        raise UserError(f"fold {fold}: protocol {protocol.name} has {protocol.folds}, counted from 1")
    return _last_performers(clips, fold, rule) if protocol is PERFORMERS else protocol.divide(clips, fold)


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
        held = _drawn_by_take(clips, share, f"validation {seed}", rule)
    return list(compress(clips, ~held)), list(compress(clips, held))


def _drawn_by_take(clips: Sequence[Clip], share: float, salt: str, rule: int) -> np.ndarray:
    """Whether each clip is held out. Each take draws a number from its own name, which no other clip can change.

    Among a handful of takes all may fall on one side. The one that is nearest to the other side then goes there.
    """
    keys = (f"{salt} {_split_key(clip, rule)}".encode(errors="replace") for clip in clips)
    draws = np.array([int.from_bytes(hashlib.blake2b(key, digest_size=6).digest()) / 2**48 for key in keys])
    if not share or not len(draws):
        return np.zeros(len(draws), bool)
    return ((draws < share) | (draws == draws.min())) & (draws < draws.max())


def _split_key(clip: Clip, rule: int) -> str:
    top_name = clip.source.top_name if rule == 2 and clip.source else ""
    return top_name + (clip.split_key or clip.take_name)


def _shuffled(clips: Sequence[Clip], share: float, seed: int) -> np.ndarray:
    """Whether each clip is in a seeded share of the performers, or of the takes if there is only one performer."""
    by_performer = len({clip.performer for clip in clips}) > 1
    of_clips = [str(clip.performer) if by_performer else clip.take_name for clip in clips]
    units = sorted(set(of_clips))
    count = min(max(1, round(share * len(units))), len(units) - 1) if share else 0
    held = {units[i] for i in np.random.default_rng(seed).permutation(len(units))[: max(count, 0)]}
    return np.array([unit in held for unit in of_clips], bool)
