"""From a name, a run folder or a file to a model that can predict."""

from pathlib import Path

from viewshift.models.card import locate
from viewshift.models.checkpoint import load_checkpoint
from viewshift.models.devices import choose_device
from viewshift.models.registry import family_of
from viewshift.models.trained import TrainedModel


def load_model(name: str | Path, device: str = "auto") -> TrainedModel:
    """Load a bundled model, a run folder or a checkpoint, on CUDA where there is one."""
    network, card = load_checkpoint(locate(name), choose_device(device))
    return family_of(card.architecture).predictor(network, card)
