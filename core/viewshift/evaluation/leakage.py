"""Which clips a model has been trained on, so that they do not pass as test clips."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from viewshift.clip import Clip, Skeleton
from viewshift.data import splits
from viewshift.data.formats import own, studio_folder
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
    """Give what a card stores of each clip that has a body."""
    return {clip: skeleton.shape_fingerprint() for clip, skeleton in _bodies(clips, progress)}


def trained_on(training: Training, clips: Sequence[Clip]) -> set[Clip]:
    """Find those of a data set's clips that were on the model's training side, or show the same performances."""
    return {clip for run in _lineage(training) for clip in _training_side(run, clips) or ()}


def stored_fingerprints(training: Training) -> set[str]:
    """Gather the fingerprints of all that a model's weights have been trained on."""
    return {fingerprint for run in _lineage(training) for fingerprint in run.fingerprints}


def _lineage(training: Training) -> Iterator[Training]:
    """Yield a model's own training, then that of the model which it started from, and so on."""
    yield training
    if training.started_from:
        yield from _lineage(training.started_from)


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
    found: set[Clip] = set()
    doubt = ""
    for run in _lineage(training):
        of_run = _copies_of_run(run, test, clips, progress, skeletons)
        found |= of_run.found
        doubt = doubt or of_run.doubt
    return Copies(found, doubt if len(found) < len(test) else "")


def _copies_of_run(
    training: Training,
    test: Sequence[Clip],
    clips: Sequence[Clip],
    progress: Progress,
    skeletons: Mapping[Clip, Skeleton] | None,
) -> Copies:
    stored = set(training.fingerprints)
    matches = {}
    if stored:
        bodies = _bodies(test, progress) if skeletons is None else skeletons.items()
        matches = {clip: skeleton.is_among(stored) for clip, skeleton in bodies}
    found = {clip for clip in test if matches.get(clip)}
    if clips[0].dataset.is_studio_output != (training.dataset == studio_folder.KEY):
        by_split = list(test)  # the studio's joints are smoothed, so they match nothing
        doubt = ""
    else:
        by_split = [clip for clip in test if not (stored and clip.has("skeleton"))]
        doubt = joints_doubt(training, clips[0]) if any(clip.has("skeleton") for clip in test) else ""
    if by_split:
        side = _training_side(training, clips)
        if side is None:
            doubt = doubt or "the model's card does not say which of these clips it was trained on"
        found |= (side or set()).intersection(by_split)
    return Copies(found, doubt)


def joints_doubt(training: Training, clip: Clip) -> str:
    """Say why the card's fingerprints may miss training clips in this clip's data set. Empty if they will not."""
    if not _may_share(training, clip):
        return ""
    if not training.fingerprints:
        return "the model's card has no fingerprints of its training clips"
    if all(len(fingerprint) == _EXACT_DIGITS for fingerprint in training.fingerprints):
        return "the model's card is of an older format, which finds exact copies but not centred or turned ones"
    return ""


def _may_share(training: Training, clip: Clip) -> bool:
    """Tell whether the clip's data set may hold training clips. A user's own files may hold those of any."""
    return training.dataset in (clip.dataset.key, own.KEY) or clip.dataset.is_users_own


def _training_side(training: Training, clips: Sequence[Clip]) -> set[Clip] | None:
    """Find the training clips by the card's split and performers. None where those cannot tell."""
    dataset = clips[0].dataset
    theirs = {clip for clip in clips if clip.performer in training.performers}
    if dataset.is_studio_output or training.dataset == studio_folder.KEY:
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
    """Yield each clip that has a body with its skeleton, so that only one is in memory at a time."""
    for clip in tracked(clips, "Reading skeletons", progress):
        yield from read_bodies([clip], silent)[0].items()
