"""From a name, a run folder or a file to a model that can predict."""

import hashlib
from pathlib import Path

from viewshift.models.card import locate
from viewshift.models.checkpoint import load_checkpoint
from viewshift.models.cross_view.predictor import FlowModel
from viewshift.models.devices import choose_device
from viewshift.models.va_lstm.network import VaLstm
from viewshift.models.va_lstm.predictor import VaModel

Model = VaModel | FlowModel


def load_model(name: str | Path, device: str = "auto") -> Model:
    """A bundled model, a run folder or a checkpoint, on CUDA where there is one."""
    network, card = load_checkpoint(locate(name), choose_device(device))
    digest = hashlib.sha256()
    for weights in network.state_dict().values():
        digest.update(weights.cpu().numpy().tobytes())
    identity = f"{card.name} {digest.hexdigest()[:12]}"
    return VaModel(network, card, identity) if isinstance(network, VaLstm) else FlowModel(network, card, identity)
