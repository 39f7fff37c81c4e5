"""Whether a model's answers can be called right or wrong. Two data sets can both have a "sit down"."""

import re
from collections.abc import Sequence

from viewshift.clip import Clip
from viewshift.models.card import Card

_NUMBERED = re.compile(r"class \d+")  # what stands in for a name that a model does not give


def same_data(card: Card, clip: Clip) -> bool:
    """Tell whether the clip is of the data set that the model was trained on, so that its classes are the model's."""
    classes = card.architecture.classes
    if classes and set(classes).isdisjoint(clip.dataset.classes):
        return False
    return card.training.dataset == clip.dataset.key


def has_classes_of(card: Card | None, classes: Sequence[str], clip: Clip) -> bool:
    """Tell whether a model's `classes` are those of the clip's data set.

    Without a card, they are taken to be if they include them all, or are all among them, as NTU's 60 are among its 120.
    """
    if card:
        return same_data(card, clip)
    ours = set(classes)
    theirs = set(clip.dataset.classes)
    return bool(ours and theirs) and (ours <= theirs or ours >= theirs)


def true_class(card: Card | None, classes: Sequence[str], clip: Clip) -> str | None:
    """Give the clip's label if the model's `classes` are the data's and it is among them. Else give None."""
    if clip.label is None or clip.action not in classes:
        return None
    return clip.action if has_classes_of(card, classes, clip) else None


def other_classes_note(card: Card | None, classes: Sequence[str], clip: Clip) -> str:
    """Say that a model's scores are over another data set's classes.

    Gives "" if the scores may be shown. Without a card they may if its classes are only numbered, or the data has none.
    """
    if has_classes_of(card, classes, clip):
        return ""
    if not card and (not clip.dataset.classes or all(map(_NUMBERED.fullmatch, classes))):
        return ""
    whose = f"those of {card.training.title}" if card else "not named as this data's are"
    return f"No scores: the model's classes are {whose}."
