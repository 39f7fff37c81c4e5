"""The models that ship with viewshift: their cards, their weights today, and which of them suits a clip."""

from collections.abc import Sequence
from functools import cache

from safetensors.numpy import load_file

from viewshift.clip import Clip, Skeleton
from viewshift.models.card import Card, bundled, read_card
from viewshift.models.trained import hash_weights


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

    def rank(name: str) -> tuple[bool, int, bool]:
        card = bundled_cards()[name]
        suitability = card.architecture.suitability(skeleton.layout.name, people)
        is_steadied = bool(card.training.camera and card.training.camera.losses)
        return card.training.dataset == clip.dataset.key, suitability, is_steadied

    return max(bundled_view_models(), key=rank)


@cache
def bundled_weights() -> dict[str, str]:
    """Give a hash of each bundled model's weights, by name, so that a saved session can tell that one was retrained.

    Sessions hash the weights in the order of their names, as only torch knows the network's order.
    """
    return {name: hash_weights(dict(sorted(load_file(path).items()))) for name, path in bundled().items()}


def retrained_note(names: Sequence[str], what: str) -> str:
    """Tell the user that `what`, a figure or a session, is not shown with the weights that it was saved with."""
    return f"Retrained since this {what} was saved: {', '.join(names)}. It is shown with today's weights."
