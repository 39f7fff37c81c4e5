"""Which clips a model has been trained on, so that they do not pass as test clips."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from viewshift.clip import Clip, Skeleton
from viewshift.data import splits
from viewshift.data.formats import own
from viewshift.data.reading import read_bodies
from viewshift.errors import UserError
from viewshift.models.card import Training
from viewshift.progress import Progress, silent, tracked

_EXACT_DIGITS = 12  # of a `Skeleton.fingerprint`; a `shape_fingerprint` has more


@dataclass(frozen=True)
class Copies:
    """The test clips that a model is known to have been trained on."""

    found: set[Clip]
    doubt: str  # why there may be others; empty if the card can tell


def fingerprints(clips: Sequence[Clip], progress: Progress) -> dict[Clip, str]:
    """What a card stores of each clip that has a body."""
    return {clip: skeleton.shape_fingerprint() for clip, skeleton in _bodies(clips, progress)}


def trained_on(training: Training, clips: Sequence[Clip]) -> set[Clip]:
    """Those of a data set's clips that were on the model's training side, or show the same performances."""
    return _training_side(training, clips) or set()


def copies(
    training: Training,
    test: Sequence[Clip],
    clips: Sequence[Clip],
    progress: Progress,
    skeletons: Mapping[Clip, Skeleton] | None = None,
) -> Copies:
    """Find the copies by their joints, or by the split of all `clips` where joints cannot tell.

    `skeletons` are those of the test clips, if they are read already.
    """
    stored, matches = set(training.fingerprints), {}
    if stored:
        bodies = _bodies(test, progress) if skeletons is None else skeletons.items()
        matches = {clip: skeleton.is_among(stored) for clip, skeleton in bodies}
    found = {clip for clip in test if matches.get(clip)}
    if (clips[0].dataset.key == "studio") != (training.dataset == "studio"):
        by_split, doubt = list(test), ""  # the studio's joints are smoothed, so they match nothing
    else:
        by_split = [clip for clip in test if not (stored and clip.has("skeleton"))]
        doubt = joints_doubt(training, clips[0]) if any(clip.has("skeleton") for clip in test) else ""
    if by_split:
        side = _training_side(training, clips)
        if side is None:
            doubt = doubt or "the model's card does not say which of these clips it was trained on"
        found |= (side or set()).intersection(by_split)
    return Copies(found, doubt if len(found) < len(test) else "")


def joints_doubt(training: Training, clip: Clip) -> str:
    """Why the card's fingerprints may miss training clips in this clip's data set. Empty if they will not."""
    if not _may_share(training, clip):
        return ""
    if not training.fingerprints:
        return "the model's card has no fingerprints of its training clips"
    if all(len(fingerprint) == _EXACT_DIGITS for fingerprint in training.fingerprints):
        return "the model's card is of an older format, which finds exact copies but not centred or turned ones"
    return ""


def _may_share(training: Training, clip: Clip) -> bool:
    """A user's own files may hold recordings of any data set."""
    return training.dataset == clip.dataset.key or own.KEY in (training.dataset, clip.dataset.key)


def _training_side(training: Training, clips: Sequence[Clip]) -> set[Clip] | None:
    """None where the card's split and performers cannot tell."""
    dataset = clips[0].dataset
    theirs = {clip for clip in clips if clip.performer in training.performers}
    if "studio" in (dataset.key, training.dataset):
        if dataset.title != training.title:
            return set()
        if dataset.key != training.dataset:  # a studio folder keeps the title and the performers of what it rendered
            return theirs if training.performers else None
    if dataset.key != training.dataset:
        return None if _may_share(training, clips[0]) else set()
    if training.protocol == splits.PERFORMERS.name and len(training.performers) > 1:
        return theirs
    try:
        protocol = splits.protocol_named(training.protocol, clips)
        side = splits.split(clips, protocol, training.fold, training.split_rule)[0]
    except UserError:
        return None
    if not training.clips:  # a card from a user's own loop names a protocol at most
        return set(side)
    return {clip for clip in side if clip in theirs or clip.performer is None}


def _bodies(clips: Sequence[Clip], progress: Progress) -> Iterator[tuple[Clip, Skeleton]]:
    """One skeleton is in memory at a time."""
    for clip in tracked(clips, "Reading skeletons", progress):
        yield from read_bodies([clip], silent)[0].items()
