"""The clips that a model is trained or tested on: those of one data set, read as its run first read them."""

from collections.abc import Container, Sequence
from contextlib import suppress

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue
from viewshift.data.formats import converted, ntu
from viewshift.errors import UserError
from viewshift.models.card import Training

_CLIPS_TRIED = 50  # of each file; a run trains on most clips of its training file, so some are among the first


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
