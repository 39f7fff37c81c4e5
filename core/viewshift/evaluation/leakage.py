"""Which clips a model has been trained on, so that they do not pass as test clips.

A fingerprint is the mean distances between a body's joints, to 0.2 mm. It misses a copy that was resampled in time,
rounded to 16 bits or given other joints. Clips without joints, and a studio folder made from the training data, are
told by the split and performers in the card. In a user's own data the fingerprints alone decide, as two data sets may
number their performers alike.

A model also counts as trained on the clips of the model that it started from, of its encoder, and of a learned camera
in front of it. An imported classifier is told by the published split that it names. Other imported ones, stored results
and cards from `save_model` have no fingerprints, and those of versions 0.1.0 and 0.2.0 match exact copies only.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from viewshift.clip import Clip, ClipTable, Skeleton
from viewshift.data import splits
from viewshift.data.checks import read_bodies
from viewshift.data.formats import own, studio_folder
from viewshift.data.formats.ntu import NTU
from viewshift.errors import UserError
from viewshift.models.card import NO_PROTOCOL, Training
from viewshift.models.external.classifiers.run_names import protocol_spelled
from viewshift.models.protocols import Model, can_adapt
from viewshift.progress import Progress, silent, tracked

_EXACT_DIGITS = 12  # of a `Skeleton.fingerprint`; a `shape_fingerprint` has more
_CLIPS_TRIED = 20  # of a training side, to tell whether it is the model's


@dataclass(frozen=True)
class Copies:
    """The test clips that a model is known to have been trained on."""

    found: set[Clip]
    doubt: str  # why there may be others; empty if the card can tell


def fingerprints(clips: Sequence[Clip], progress: Progress) -> dict[Clip, str]:
    """Give what a card stores of each clip that has a body."""
    return {clip: skeleton.shape_fingerprint() for clip, skeleton in _bodies(clips, progress)}


def seen_clips(training: Training, some: Sequence[Clip], clips: Sequence[Clip], progress: Progress) -> set[Clip]:
    """Find those of `some` that are copies of a model's training clips, or were on its training side.

    `clips` are the whole data set.
    """
    seen = copies(training, some, clips, progress).found
    for run in _lineage(training):
        if not _only_copies_tell(run, clips[0]):
            seen |= (_training_side(run, clips) or set()).intersection(some)
    return seen


def seen_performers(training: Training, some: Sequence[Clip], progress: Progress) -> set[int]:
    """Find the performers that a model's own run was trained on, among those of some clips with its data set's key."""
    theirs = [clip for clip in some if clip.performer in training.performers]
    if theirs and _only_copies_tell(training, theirs[0]):
        stored = set(training.fingerprints)
        theirs = [clip for clip, skeleton in _bodies(theirs, progress) if skeleton.is_among(stored)]
    return {clip.performer for clip in theirs if clip.performer is not None}


def _only_copies_tell(training: Training, clip: Clip) -> bool:
    """Tell whether to ignore the card's split. All users' own data sets have one key, and each its own performer 1."""
    return training.dataset == own.KEY and clip.dataset.is_users_own and bool(training.fingerprints)


def joints_tell(training: Training, clip: Clip) -> bool:
    """Tell whether `stored_fingerprints` are sure to know the clip, if the model was trained on it."""
    if not clip.has("skeleton"):
        return False
    return not any(_studio_between(run, clip) or _joints_doubt(run, clip) for run in _lineage(training))


def seen_through_studio(training: Training, clip: Clip) -> bool:
    """Tell whether the clip is known to be of a training performer, where one side is a rendering of the other's data.

    The title and the performers' numbers say so, except of users' own data sets, which all have the same.
    """
    return any(
        _studio_between(run, clip) and run.title == clip.dataset.title and clip.performer in run.performers
        for run in _lineage(training)
        if run.dataset != own.KEY and not clip.dataset.is_users_own
    )


def _studio_between(training: Training, clip: Clip) -> bool:
    """Tell whether just one of the two is a studio folder's. Its joints are smoothed, so they match nothing else."""
    return clip.dataset.is_studio_output != (training.dataset == studio_folder.KEY)


def stored_fingerprints(training: Training) -> set[str]:
    """Gather the fingerprints of all that a model's weights have been trained on."""
    return {fingerprint for run in _lineage(training) for fingerprint in run.fingerprints}


def _lineage(training: Training) -> Iterator[Training]:
    """Yield a model's own training, then those of its encoder and of the model which it started from, and so on."""
    yield training
    for earlier in (training.pretraining, training.started_from):
        if earlier:
            yield from _lineage(earlier)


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
    if _studio_between(training, clips[0]):
        by_split = list(test)
        doubt = ""
    else:
        by_split = [clip for clip in test if not (stored and clip.has("skeleton"))]
        doubt = _joints_doubt(training, clips[0]) if any(clip.has("skeleton") for clip in test) else ""
    if by_split:
        side = _training_side(training, clips)
        if side is None:
            doubt = doubt or "the model's card does not say which of these clips it was trained on"
        found |= (side or set()).intersection(by_split)
    return Copies(found, doubt)


def _joints_doubt(training: Training, clip: Clip) -> str:
    """Say why the card's fingerprints may miss training clips in this clip's data set. Empty if they will not."""
    if not may_share(training, clip):
        return ""
    if not training.fingerprints:
        return "the model's card has no fingerprints of its training clips"
    if all(len(fingerprint) == _EXACT_DIGITS for fingerprint in training.fingerprints):
        return "the model's card is of an older format, which finds exact copies but not centred or turned ones"
    return ""


def may_share(training: Training, clip: Clip) -> bool:
    """Tell whether the clip's data set may hold training clips. A user's own files may hold those of any."""
    return training.dataset in (clip.dataset.key, own.KEY) or clip.dataset.is_users_own


def protocol_in(training: Training, clips: Sequence[Clip]) -> str:
    """Name a model's protocol as these clips know it.

    An array such as NTU60_CS.npz has no performers or cameras to split by, but its name says which split it gives.
    """
    if training.dataset != NTU.key or training.protocol in (known.name for known in splits.protocols(clips)):
        return training.protocol
    names = {clip.files["skeleton"].name if "skeleton" in clip.files else "" for clip in clips}
    spelled = {protocol_spelled(name, len(clips[0].dataset.classes)) for name in names}
    return splits.GIVEN.name if spelled == {training.protocol} else training.protocol


def published_side(model: Model, clips: Sequence[Clip]) -> set[Clip] | None:
    """Find an imported classifier's training clips by the published split that it names. None if that cannot tell."""
    training = model.training
    if model.card or training is None or training.protocol == NO_PROTOCOL:
        return None
    if model.stored and (training.clips or can_adapt(model)):  # of viewshift's own model, or of a pair with one
        return None
    if any(clip.dataset.key != training.dataset for clip in clips):
        return None
    return _training_side(training, clips)


def side_with_validation(training: Training, clips: ClipTable) -> np.ndarray | None:
    """Mark the training side of a model's split, which has its validation clips too. None if it is of other data.

    Every data set has the split by performers, so joints must show that any but a published split is of these clips.
    """
    dataset = clips[0].dataset
    if any(clips.datasets[place].key != training.dataset for place in np.unique(clips.dataset)):
        return None
    published = {protocol.name: protocol for protocol in dataset.protocols}
    try:
        if training.protocol in published:
            return published[training.protocol].divide(clips, training.fold)[0]
        protocol = splits.protocol_named(training.protocol, clips)
        side = splits.sides(clips, protocol, training.fold, training.split_rule)[0]
    except UserError:  # these clips lack the names that it divides by
        return None
    tried = clips.where(side)[:: side.sum() // _CLIPS_TRIED or 1] if training.fingerprints else ()
    stored = set(training.fingerprints)
    return side if any(skeleton.is_among(stored) for _, skeleton in _bodies(tried, silent)) else None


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
        return None if may_share(training, clips[0]) else set()
    if training.protocol == splits.PERFORMERS.name and len(training.performers) > 1:
        return theirs
    try:
        protocol = splits.protocol_named(protocol_in(training, clips), clips)
        if protocol is splits.PERFORMERS and len(clips) == 1:  # its side depends on the data set's other clips
            return None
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
