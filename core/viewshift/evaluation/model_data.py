"""The clips that a model is trained or tested on, and which test clips it was trained on all the same.

They are of one data set, and are read as the model's run first read them.
"""

from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from viewshift.clip import Clip, Skeleton
from viewshift.data import splits
from viewshift.data.catalogue import Catalogue, Problem
from viewshift.data.discovery.takes import opened_with
from viewshift.data.formats import converted, ntu
from viewshift.errors import BadFile, UserError
from viewshift.evaluation import leakage
from viewshift.models.behind_camera import BehindCamera
from viewshift.models.card import NO_PROTOCOL, Training
from viewshift.models.external.score_pickles import ScoreModel
from viewshift.models.external.user_model import NoResult
from viewshift.models.fixed import FixedScheme
from viewshift.models.labels import has_classes_of, same_data
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import Model, can_classify
from viewshift.progress import Progress, silent, tracked

_CLIPS_TRIED = 50  # of each file; a run trains on most clips of its training file, so some are among the first

_MOST_FAULTS = 50  # clips that a model may fail on before it is given up
_NEARLY_ALL = 0.9  # results for more than this share of some data cannot be those of a test side alone


def model_data(catalogue: Catalogue, training: Training | None) -> Catalogue:
    """Give the catalogue to train or test on. `training` is from the model's card, if there is a model yet.

    Up to 0.2.0, ST-GCN's arrays without NTU's clip names were taken for NTU. A model that was trained on these very
    arrays then has NTU's classes, so for that model alone they are still read that way.
    """
    catalogue = catalogue.without_strays()
    if training is None or training.dataset != ntu.NTU.key or training.split_rule != 1:
        return catalogue
    if not all(dataset.is_users_own for dataset in catalogue.datasets):
        return catalogue
    files = dict.fromkeys(clip.files["skeleton"] for clip in catalogue)
    if not all(converted.DATA_FILE.fullmatch(path.name) for path in files):
        return catalogue
    by_file = [converted.npy_clips_as_ntu(path) for path in files]
    fingerprints = set(training.fingerprints)
    if all(by_file) and any(_has_one_of(clips[:_CLIPS_TRIED], fingerprints) for clips in by_file):
        return Catalogue([clip for clips in by_file for clip in clips], catalogue.problems, catalogue.paths)
    return catalogue


def _has_one_of(clips: Sequence[Clip], fingerprints: Container[str]) -> bool:
    for clip in clips:
        with suppress(UserError):
            if clip.skeleton().is_among(fingerprints):
                return True
    return False


@dataclass(frozen=True)
class HeldOut:
    """The test clips of a model in some data."""

    catalogue: Catalogue  # the data, as the model's run read it
    clips: list[Clip]
    title: str
    excluded: list[Problem]  # the clips that would be among them, had the protocol not listed them as faulty
    known: bool  # the model was trained on this data set
    classes: tuple[str, ...]  # the model's, if they are the data's


def held_out(model: Model, catalogue: Catalogue, protocol: str | None, progress: Progress) -> HeldOut:
    """Choose the test side of `protocol`, or with "all" every clip.

    The default is the model's own protocol on its own data set, and all clips on any other. If its training is not
    known, it is the data's usual protocol for a classifier of these classes. A score pickle, and stored results of
    only a part of the data, are tested on their own clips.
    """
    training = model.training
    catalogue = model_data(catalogue, training)
    if isinstance(model, ScoreModel):
        model.require_one_clip_a_row(catalogue.clips)
    first = catalogue.clips[0]
    if model.card:
        known = same_data(model.card, first)
    else:
        known = training is not None and training.dataset == first.dataset.key
    classes = _classes(model, catalogue)
    if not has_classes_of(model.card, classes, first):
        classes = ()

    def whole(clips: Sequence[Clip], title: str) -> HeldOut:
        return HeldOut(catalogue, list(clips), title, [], known, classes)

    if protocol is None and model.stored and not training:
        covered = _with_results(model, catalogue, progress)
        is_whole = len(covered) > _NEARLY_ALL * sum(clip.has("skeleton") for clip in catalogue)
        if isinstance(model, ScoreModel) or not is_whole or not classes:
            return whole(covered, "the clips that it has results for")
    if protocol is None and training and known:
        protocol = "auto" if training.protocol == NO_PROTOCOL else leakage.protocol_in(training, catalogue.clips)
    elif protocol is None and classes:
        protocol = "auto"
    if protocol is None or protocol.lower() == "all":
        return whole(
            catalogue.clips, f"all clips; the model was {model.card.provenance}" if model.card else "all clips"
        )
    side = _test_side(whole((), ""), protocol, training if known else None, progress)
    if (known or classes) and not (training and known and training.protocol != NO_PROTOCOL):
        source = "the model's card" if model.card else "the model"
        return replace(side, title=f"{side.title} ({source} names no split)")
    return side


def trained_on(
    model: Model,
    test: Sequence[Clip],
    clips: Sequence[Clip],
    progress: Progress,
    skeletons: Mapping[Clip, Skeleton] | None = None,
) -> leakage.Copies:
    """Find the test clips that the model was trained on, as `leakage.copies` does. `clips` are the whole data set."""
    if isinstance(model, BehindCamera):  # either part may have been trained on them
        one, other = (trained_on(part, test, clips, progress, skeletons) for part in (model.classifier, model.camera))
        return leakage.Copies(one.found | other.found, one.doubt or other.doubt)
    if isinstance(model, FixedScheme):
        return leakage.Copies(set(), "")
    if model.training is None:
        return leakage.Copies(set(), "the model does not say what it was trained on")
    if not model.card and model.training.protocol == NO_PROTOCOL and leakage.may_share(model.training, clips[0]):
        return leakage.Copies(set(), "the model does not say which split it was trained on")
    side = leakage.published_side(model, clips)
    if side is not None:
        return leakage.Copies(side.intersection(test), "")
    return leakage.copies(model.training, test, clips, progress, skeletons)


def was_trained_on(model: Model, clip: Clip) -> bool:
    """Tell whether a model is known to have been trained on a clip, or on a copy of it."""
    return bool(trained_on(model, [clip], [clip], silent).found)


def _classes(model: Model, catalogue: Catalogue) -> tuple[str, ...]:
    """Learn a model's classes from its card, or else from the first clip that it can score."""
    if model.card:
        return model.card.architecture.classes
    if not can_classify(model):
        return ()
    faults = []
    for clip in catalogue:
        try:
            return model.classify([ModelInput(clip)])[0].classes
        except NoResult:
            continue
        except UserError as error:
            faults.append(error)
            if len(faults) == _MOST_FAULTS:
                break
    raise faults[0] if faults else _no_results(model, catalogue)


def _with_results(model: Model, catalogue: Catalogue, progress: Progress) -> list[Clip]:
    clips = []
    for clip in tracked(catalogue.clips, "Matching the results to clips", progress):
        try:
            with suppress(BadFile):  # it has a result, whose fault is reported when it is measured
                model.predict(clip)
        except NoResult:
            continue
        clips.append(clip)
    if not clips:
        raise _no_results(model, catalogue)
    return clips


def _no_results(model: Model, catalogue: Catalogue) -> UserError:
    return UserError(f"{model.name} has no result for any clip of {catalogue.title}, such as {catalogue.clips[0].name}")


def _test_side(whole: HeldOut, name: str, training: Training | None, progress: Progress) -> HeldOut:
    """Narrow the data to a protocol's test side. `training` is the model's, if it was trained on this data set."""
    catalogue = whole.catalogue
    try:
        protocol = splits.protocol_named(name, catalogue.clips)
    except UserError as error:
        raise UserError(f"{error}; give one of those, or all, as --protocol (protocol= in Python)") from None
    fold = training.fold if training and training.protocol in (protocol.name, NO_PROTOCOL) else 1
    rule = training.split_rule if training and protocol.name == training.protocol else splits.RULE
    test = [clip for clip in splits.split(opened_with(catalogue.clips), protocol, fold, rule)[1] if clip in catalogue]
    if training and protocol is splits.PERFORMERS and len(training.performers) > 1:
        seen = leakage.seen_performers(training, test, progress)  # a subset has other last ones
        test = [clip for clip in test if clip.performer not in seen]
    title = f"test side of {protocol.name}"
    if protocol.folds > 1:
        title += f", fold {fold}"
    if not test:
        remedy = '--protocol all evaluates every clip (protocol="all" in Python)'
        raise UserError(f"{catalogue.title}: no clip is on the {title}; {remedy}")
    if excluded := splits.excluded(catalogue.clips, protocol, rule):
        unlisted = replace(protocol, leaves_out=())
        tested = {clip.name for clip in splits.split(catalogue.clips, unlisted, fold, rule)[1]}
        excluded = [problem for problem in excluded if problem.clip in tested]
    return replace(whole, clips=test, title=title, excluded=excluded)
