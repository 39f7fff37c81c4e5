"""See what view-invariant action models have learned.

clips = viewshift.open("demo")
result = viewshift.load_model("nucla-va").predict(clips["throw-p1-c1"])
viewshift.show("demo", clip="throw-p1-c1")
"""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from viewshift.data.catalogue import open_catalogue as open
from viewshift.data.catalogue import save_answer
from viewshift.errors import UserError
from viewshift.files import typed_path
from viewshift.launch_window import show
from viewshift.models.external.classifiers.saving import save_classifier

if TYPE_CHECKING:
    from torch import Tensor, nn

    from viewshift.export.figure.api import figure, figures
    from viewshift.export.talk.api import talk
    from viewshift.export.video.api import video
    from viewshift.models.card import Card
    from viewshift.models.protocols import Model

__all__ = [
    "UserError",
    "figure",
    "figures",
    "load_model",
    "new_network",
    "open",
    "save_answer",
    "save_classifier",
    "save_model",
    "show",
    "talk",
    "video",
]

# Where the functions are that import matplotlib. Each is imported when it is first used.
_MODULE_OF = {
    "figure": "viewshift.export.figure.api",
    "figures": "viewshift.export.figure.api",
    "talk": "viewshift.export.talk.api",
    "video": "viewshift.export.video.api",
}


def load_model(name: str | Path, device: str = "auto") -> "Model":
    """Load whatever `--model` takes. A checkpoint goes to CUDA where there is one, and a FILE.py:NAME is run."""
    from viewshift.models import references

    return references.load_model(name, device)


def new_network(card: "Card | Mapping[str, Any]", seed: int = 0) -> "nn.Module":
    """Build the untrained network that a card describes, for a training loop of your own."""
    from viewshift.models import checkpoint

    return checkpoint.new_network(checkpoint.whole_card(card).architecture, seed)


def save_model(
    state_dict: "Mapping[str, Tensor]", card: "Card | Mapping[str, Any]", path: str | Path, overwrite: bool = False
) -> None:
    """Write the weights of such a network, with its card, as a checkpoint."""
    from viewshift.models.checkpoint import import_weights, whole_card

    import_weights(state_dict, whole_card(card), typed_path(path), overwrite)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'viewshift' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)
