"""Loading a model, and making one of the weights from a training loop of the user's own."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from viewshift.api.arguments import Place
from viewshift.checking import checked
from viewshift.files import typed_path
from viewshift.models import references
from viewshift.models.card import Card
from viewshift.models.protocols import Model

if TYPE_CHECKING:
    from torch import Tensor, nn


@checked
def load_model(name: Place, device: str = "auto") -> Model:
    """Load whatever `--model` takes. A checkpoint goes to CUDA where there is one, and a FILE.py:NAME is run.

    The model's `predict` takes a clip, a `Skeleton` or an array of joints. It gives a `ViewAdaptation`, a
    `FlowPrediction` or `ClassScores`, which shows inline in a notebook.
    """
    return references.load_model(name, device)


@checked
def new_network(card: Card | Mapping[str, Any], seed: int = 0) -> "nn.Module":
    """Build the untrained network that a card describes, for a training loop of your own."""
    from viewshift.models import checkpoint

    return checkpoint.new_network(checkpoint.whole_card(card).architecture, seed)


@checked
def save_model(
    state_dict: Mapping[str, "Tensor"], card: Card | Mapping[str, Any], path: Place, overwrite: bool = False
) -> None:
    """Write the weights of such a network, with its card, as a checkpoint."""
    from viewshift.models.checkpoint import import_weights, whole_card

    import_weights(state_dict, whole_card(card), typed_path(path), overwrite)
