"""A checkpoint is one safetensors file of CPU tensors, with its model card as metadata."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from safetensors.torch import load
from torch import Tensor, nn

from viewshift.errors import BadFile, UserError
from viewshift.files import write_whole
from viewshift.models.card import KEY, Card, read_card
from viewshift.models.devices import enough_memory
from viewshift.models.registry import family_of
from viewshift.models.spec import Spec

Network = nn.Module
MOST_WEIGHTS = 250_000_000  # 1 GB, and six times the paper's network with its classifier
_TYPES = {torch.float32: "F32", torch.int64: "I64"}


def _meta_network(spec: Spec) -> Any:
    # On the meta device nothing is drawn from torch's generator, which a training thread could be using.
    with torch.device("meta"):
        network = family_of(spec).network(spec)
    if (count := sum(weights.numel() for weights in network.parameters())) > MOST_WEIGHTS:
        raise UserError(
            f"a network of {count / 1e6:,.0f} million weights is over the limit of {MOST_WEIGHTS / 1e6:.0f}"
        )
    return network


def new_network(spec: Spec, seed: int) -> Any:
    """Build the untrained network of the spec's family, on the CPU."""
    network = _meta_network(spec).to_empty(device="cpu")
    network.initialise(torch.Generator().manual_seed(seed))
    return network


def save_tensors(path: Path, tensors: Mapping[str, Tensor], metadata: dict[str, str]) -> None:
    """Not by the library: its `save` stalls every thread, the window's too, for a second at the paper's size."""
    header: dict[str, object] = {"__metadata__": metadata}
    parts, end = [], 0
    for name, value in sorted(tensors.items(), key=lambda item: -item[1].itemsize):  # so that each is aligned
        parts.append(value.detach().cpu().numpy().tobytes())
        start, end = end, end + value.nbytes
        header[name] = {"dtype": _TYPES[value.dtype], "shape": value.shape, "data_offsets": [start, end]}
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)
    write_whole(path, b"".join([len(text).to_bytes(8, "little"), text, *parts]))


def save_checkpoint(path: Path, network: Network, card: Card) -> None:
    save_tensors(path, network.state_dict(), {KEY: card.model_dump_json()})


@enough_memory()
def load_checkpoint(path: Path, device: torch.device) -> tuple[Network, Card]:
    """No weight is read until the header has been found to fit a network within the limit."""
    card = read_card(path)
    try:
        network = _meta_network(card.architecture)
    except UserError as error:
        raise BadFile(path, str(error)) from None
    with safe_open(path, "numpy") as file:  # for torch, it refuses a path that is not UTF-8
        shapes = {name: tuple(file.get_slice(name).get_shape()) for name in file.keys()}  # noqa: SIM118  (not a dict)
        if shapes != {name: value.shape for name, value in network.state_dict().items()}:
            raise BadFile(path, "its weights are not those of the network that its card describes")
    network.to_empty(device=device).load_state_dict(load(path.read_bytes()))
    return network.eval(), card
