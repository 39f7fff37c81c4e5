"""The published ways of splitting each data set, and validation data carved from the training side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from viewshift.clip import Clip
from viewshift.data.copies import origin
from viewshift.errors import UserError

_NTU_TRAINERS = frozenset(
    (
        *(1, 2, 4, 5, 8, 9, *range(13, 20), 25, 27, 28, 31, 34, 35, 38),
        *(45, 46, 47, 49, 50, *range(52, 60), 70, 74, 78, *range(80, 87), 89, *range(91, 96), 97, 98, 100, 103),
    )
)
_SBU_FOLDS = (
    ("s01s02", "s03s04", "s05s02", "s06s04"),
    ("s02s03", "s02s07", "s03s05", "s05s03"),
    ("s01s03", "s01s07", "s07s01", "s07s03"),
    ("s02s01", "s02s06", "s03s02", "s03s06"),
    ("s04s02", "s04s03", "s04s06", "s06s02", "s06s03"),
)

Sides = tuple[list[Clip], list[Clip]]


@dataclass(frozen=True)
class Protocol:
    name: str
    divide: Callable[[Sequence[Clip], int], Sides]  # (clips, fold from 1) -> training clips, test clips
    folds: int = 1
    classes: int | None = None  # how many of the data set's classes take part, where not all do


def _by(is_test: Callable[[Clip], bool], clips: Sequence[Clip]) -> Sides:
    return [clip for clip in clips if not is_test(clip)], [clip for clip in clips if is_test(clip)]


def _ntu(name: str, classes: int, is_test: Callable[[Clip], bool]) -> Protocol:
    def divide(clips: Sequence[Clip], fold: int) -> Sides:
        return _by(is_test, [c for c in clips if c.setup is not None and c.label is not None and c.label < classes])

    return Protocol(name, divide, classes=classes)


def _half(clips: Sequence[Clip], fold: int, salt: int = 0) -> set[int]:
    """A seeded half of the performers of these clips. An odd one out stays in the other half."""
    performers = sorted({clip.performer or 0 for clip in clips})
    return set(np.random.default_rng([fold, salt]).permutation(performers)[: len(performers) // 2].tolist())


def _sysu_samples(clips: Sequence[Clip], fold: int) -> Sides:
    """Setting 1: half of each action's clips. A performer does each action once."""
    labels = {clip.label for clip in clips}
    held = {label: _half([c for c in clips if c.label == label], fold, (label or 0) + 1) for label in labels}
    return _by(lambda clip: clip.performer in held[clip.label], clips)


def _sysu_subjects(clips: Sequence[Clip], fold: int) -> Sides:
    """Setting 2: half of the performers."""
    held = _half(clips, fold)
    return _by(lambda clip: clip.performer in held, clips)


def _refuse_copies(clips: Sequence[Clip]) -> None:
    """Nameless NTU clips may be other files' recordings over again, which would put them on both sides."""
    files = {c.files["skeleton"] for c in clips if c.dataset.key == "ntu" and c.setup is None and "skeleton" in c.files}
    several = len({origin(path) for path in files}) > 1
    if several or (files and any(clip.setup is not None for clip in clips)):
        others = max(files) if several else "the named clips beside it"
        raise UserError(f"{min(files)} and {others} may hold the same recordings, split differently; open only one")


def _last_performers(clips: Sequence[Clip], fold: int) -> Sides:
    _refuse_copies(clips)
    performers = sorted({clip.performer for clip in clips if clip.performer is not None})
    if len(performers) < 2:
        return carve(clips, 0.2, seed=0)
    held = performers[-max(1, round(0.2 * len(performers))) :]
    return _by(lambda clip: clip.performer in held, clips)


def _as_given(clips: Sequence[Clip], fold: int) -> Sides:
    _refuse_copies(clips)
    usable = [clip for clip in clips if clip.group in ("train", "test") or clip.has("skeleton")]
    if lost := [clip.name for clip in usable if clip.group not in ("train", "test")]:
        which = f"{len(lost)} of {len(usable)} clips, such as {lost[0]}"
        raise UserError(f"protocol 'given' has no side for {which}; give each a split or choose another protocol")
    return _by(lambda clip: clip.group == "test", usable)


PERFORMERS = Protocol("performers", _last_performers)
GIVEN = Protocol("given", _as_given)
_PUBLISHED = {
    "ntu": (
        _ntu("ntu60-xsub", 60, lambda clip: clip.performer not in _NTU_TRAINERS),
        _ntu("ntu60-xview", 60, lambda clip: clip.camera == 1),
        _ntu("ntu120-xsub", 120, lambda clip: clip.performer not in _NTU_TRAINERS),
        _ntu("ntu120-xset", 120, lambda clip: (clip.setup or 0) % 2 == 1),
    ),
    "nucla": (Protocol("nucla-view3", lambda clips, _: _by(lambda clip: clip.camera == 3, clips)),),
    "sbu": (Protocol("sbu-folds", lambda clips, fold: _by(lambda c: c.group in _SBU_FOLDS[fold - 1], clips), 5),),
    "sysu": (Protocol("sysu-1", _sysu_samples, 30), Protocol("sysu-2", _sysu_subjects, 30)),
}


def protocols(clips: Sequence[Clip]) -> list[Protocol]:
    """The protocols that can split these clips of one data set, the default first."""
    key = clips[0].dataset.key
    published = list(_PUBLISHED.get(key, ()))
    if key == "ntu" and all(clip.setup is None for clip in clips):
        published = []
    elif key == "ntu" and any((clip.label or 0) >= 60 for clip in clips):
        published = published[2:] + published[:2]
    given = [GIVEN] if any(clip.group in ("train", "test") for clip in clips) else []
    if given and published and all((clip.label or 0) < 60 for clip in clips):
        given = [replace(GIVEN, classes=60)]  # named NTU clips carry all 120 classes
    if published and any(clip.has("skeleton") and clip.group is None for clip in clips):
        return [*published, *given, PERFORMERS]
    return [*given, *published, PERFORMERS]


def protocol_named(name: str, clips: Sequence[Clip]) -> Protocol:
    """The protocol of that name, or for "auto" the data's default."""
    known = protocols(clips)
    for protocol in known:
        if name.lower() in (protocol.name, "auto"):
            return protocol
    names = ", ".join(protocol.name for protocol in known)
    raise UserError(f"protocol {name!r} cannot split this {clips[0].dataset.title} data; it has {names}")


def split(clips: Sequence[Clip], protocol: Protocol, fold: int) -> Sides:
    if not 1 <= fold <= protocol.folds:
        raise UserError(f"fold {fold}: protocol {protocol.name} has {protocol.folds}, counted from 1")
    return protocol.divide(clips, fold)


def carve(clips: Sequence[Clip], share: float, seed: int) -> Sides:
    """Set aside about `share` of the performers, or of the takes where the data names fewer than two performers."""
    by_performer = len({clip.performer for clip in clips}) > 1

    def unit(clip: Clip) -> str:
        return str(clip.performer) if by_performer else clip.take_name

    units = sorted({unit(clip) for clip in clips})
    count = min(max(1, round(share * len(units))), len(units) - 1) if share else 0
    held = {units[i] for i in np.random.default_rng(seed).permutation(len(units))[: max(count, 0)]}
    return _by(lambda clip: unit(clip) in held, clips)
