"""Finding the model that a figure was drawn with. Its recipe holds no path, only the model's name and hash."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from viewshift.errors import UserError
from viewshift.geometry import schemes
from viewshift.models.card import bundled
from viewshift.models.references import describe, loaded

if TYPE_CHECKING:
    from viewshift.export.figure.recipe import UsedModel


@dataclass(frozen=True)
class FoundModel:
    """The model to draw a figure with again."""

    key: str  # a fixed scheme, a bundled name or a path
    retrained: bool = False  # it is the figure's bundled model, but has other weights today


def find_model(used: "UsedModel", candidates: Sequence[str] = ()) -> FoundModel | None:
    """Look for a figure's model among the fixed schemes and `candidates`, and then among the bundled models."""
    for key in (*schemes.FIXED, *candidates):
        if _is_same(key, used):
            return FoundModel(key)
    if used.bundled and used.name in bundled():
        return FoundModel(used.name, retrained=not _is_same(used.name, used))
    return None


def _is_same(key: str, used: "UsedModel") -> bool:
    """Tell whether a model has that name and hash. Its weights are read only if the name is right."""
    if key in schemes.FIXED:
        return schemes.title(key) == used.name and not used.hash
    try:
        if not used.hash or not describe(key).name.startswith(used.name.partition(" behind ")[0]):
            return False
        model = loaded(key)
        return (model.name, model.weights_hash) == (used.name, used.hash)
    except UserError:
        return False
