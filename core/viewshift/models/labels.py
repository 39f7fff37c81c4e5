"""Whether a model's answers can be called right or wrong. Two data sets can both have a "sit down"."""

from collections.abc import Sequence

from viewshift.clip import Clip
from viewshift.models.card import Card


def same_data(card: Card, clip: Clip) -> bool:
    """Tell whether the clip is of the data set that the model was trained on, so that its classes are the model's."""
    classes = card.architecture.classes
    if classes and set(classes).isdisjoint(clip.dataset.classes):
        return False
    return card.training.dataset == clip.dataset.key


def true_class(card: Card | None, classes: Sequence[str], clip: Clip) -> str | None:
    """Give the clip's label if the model's `classes` are the data's, and None if they are not.

    Without a card, they are taken to be the data's if they include them all, or are all among them.
    """
    if clip.label is None or clip.action not in classes:
        return None
    if card:
        comparable = same_data(card, clip)
    else:
        comparable = set(classes) <= set(clip.dataset.classes) or set(classes) >= set(clip.dataset.classes)
    return clip.action if comparable else None
