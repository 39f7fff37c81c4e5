"""Which bundled model suits a clip, and what to say beside a model's results on it."""

from functools import cache

from viewshift.clip import Clip, Skeleton
from viewshift.models.card import Card, VaSpec, bundled, read_card


@cache
def bundled_cards() -> dict[str, Card]:
    return {name: read_card(path) for name, path in bundled().items()}


def best_view_model(clip: Clip, skeleton: Skeleton) -> str:
    """The one trained on the clip's data set, else the one that sees as many people as the clip has."""
    # A choice of model is not a model's input, so it may know that a second body in a solo action is a ghost.
    people = 1 if clip.label in clip.dataset.solo else skeleton.people
    specs = {name: card for name, card in bundled_cards().items() if isinstance(card.architecture, VaSpec)}

    def fit(name: str) -> tuple[bool, bool, bool]:
        spec = specs[name].architecture
        assert isinstance(spec, VaSpec)
        return (
            specs[name].training.dataset == clip.dataset.key,
            spec.people == people,
            spec.layout == skeleton.layout.name,
        )

    return max(specs, key=fit)


def same_data(card: Card, clip: Clip) -> bool:
    """Whether the clip is of the data set that the model was trained on, so that its classes are the model's."""
    spec = card.architecture
    if isinstance(spec, VaSpec) and set(spec.classes).isdisjoint(clip.dataset.classes):
        return False
    return card.training.dataset == clip.dataset.key
