"""A checkpoint is one safetensors file of CPU tensors, with its model card as metadata."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor

from viewshift.card import KEY, Card, FlowSpec, VaSpec, read_card
from viewshift.errors import BadFile
from viewshift.files import write_whole
from viewshift.models.cross_view import CrossView
from viewshift.models.va_lstm import VaLstm

Network = VaLstm | CrossView


def _hollow(spec: VaSpec | FlowSpec) -> Network:
    # On the meta device nothing is drawn from torch's generator, which a training thread could be using.
    with torch.device("meta"):
        return VaLstm(spec) if isinstance(spec, VaSpec) else CrossView(spec)


def new_network(spec: VaSpec | FlowSpec, seed: int) -> Network:
    network = _hollow(spec).to_empty(device="cpu")
    network.initialise(torch.Generator().manual_seed(seed))
    return network


def save_tensors(path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str]) -> None:
    portable = {name: value.detach().to("cpu", copy=True).contiguous() for name, value in tensors.items()}
    write_whole(path, save(portable, metadata))


def save_checkpoint(path: Path, network: Network, card: Card) -> None:
    save_tensors(path, network.state_dict(), {KEY: card.model_dump_json()})


def load_checkpoint(path: Path, device: torch.device) -> tuple[Network, Card]:
    card = read_card(path)
    network, weights = _hollow(card.architecture), load_file(path)
    if {name: value.shape for name, value in network.state_dict().items()} != {n: w.shape for n, w in weights.items()}:
        raise BadFile(path, "its weights are not those of the network that its card describes")
    network.to_empty(device=device).load_state_dict(weights)
    return network.eval(), card
