"""Loading a model, and making one of the weights from a training loop of the user's own."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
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


@checked
def import_classifier(
    config: Place,
    weights: Place,
    out: Place,
    *,
    classes: Place | None = None,
    convention: str | None = None,
    stream: str | None = None,
    layout: str | None = None,
    joints: Sequence[int] | None = None,
    frames: int | None = None,
    people: int | None = None,
    crop: float | None = None,
    protocol: str | None = None,
    name: str | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Write the network of an ST-GCN-style repository as one .onnx file, as the command `import` does.

    It runs your network's code, so call it in your repository's top folder. The keywords are that command's options,
    and it gives the command's JSON. For a module that you hold already, use `save_classifier`.
    """
    from viewshift.models.external.classifiers.config import card_from_config, check_against_run, read_config

    path = typed_path(out)
    options = {
        "classes": None if classes is None else os.fspath(classes),
        "convention": convention,
        "stream": stream,
        "layout": layout,
        "joints": None if joints is None else list(joints),
        "frames": frames,
        "people": people,
        "crop": crop,
        "protocol": protocol,
    }
    given = {key: value for key, value in options.items() if value is not None}
    settings = read_config(typed_path(config))
    card = card_from_config(settings, path.stem if name is None else name, given)
    check_against_run(card, typed_path(weights), given)

    from viewshift.models.external.classifiers.exporting import check_destination, write_classifier
    from viewshift.models.external.classifiers.repository import repository_network

    check_destination(path, overwrite)
    with repository_network(settings, typed_path(weights), Path.cwd()) as network:
        card, difference = write_classifier(network, card, path, overwrite=overwrite)
    return {"path": str(path), "difference": difference, "card": card.model_dump(mode="json")}
