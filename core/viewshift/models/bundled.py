"""The cards of the models that ship with viewshift, and which of them suits a clip."""

from functools import cache

from viewshift.clip import Clip, Skeleton
from viewshift.models.card import Card, bundled, read_card


@cache
def bundled_cards() -> dict[str, Card]:
    """Read the card of each bundled model, by name."""
    return {name: read_card(path) for name, path in bundled().items()}


def bundled_view_models() -> list[str]:
    """Name the bundled models that place a virtual camera."""
    return [name for name, card in bundled_cards().items() if "adapt" in card.architecture.capabilities]


def best_view_model(clip: Clip, skeleton: Skeleton) -> str:
    """Name the bundled view model that was trained on the clip's data set, else the one that suits its skeleton."""
    # A choice of model is not a model's input, so it may know that a second body in a solo action is a ghost.
    people = 1 if clip.label in clip.dataset.solo else skeleton.people

    def rank(name: str) -> tuple[bool, int]:
        card = bundled_cards()[name]
        return card.training.dataset == clip.dataset.key, card.architecture.suitability(skeleton.layout.name, people)

    return max(bundled_view_models(), key=rank)
