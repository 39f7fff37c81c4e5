"""A checkpoint is one safetensors file of CPU tensors, with its model card as metadata."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load, save_file
from torch import Tensor, nn

from viewshift.errors import BadFile, UserError
from viewshift.files import replacing
from viewshift.models.card import KEY, Card, read_card
from viewshift.models.devices import enough_memory
from viewshift.models.registry import family_of
from viewshift.models.spec import Spec

Network = nn.Module
MOST_WEIGHTS = 250_000_000  # 1 GB, and six times the paper's network with its classifier


def _meta_network(spec: Spec) -> Any:
    # On the meta device nothing is drawn from torch's generator, which a training thread could be using.
    with torch.device("meta"):
        network = family_of(spec).network(spec)
    count = sum(weights.numel() for weights in network.parameters())
    if count > MOST_WEIGHTS:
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
    """Write tensors from any device as a safetensors file. It is replaced whole, or not at all."""
    on_cpu = {name: value.detach().cpu().contiguous() for name, value in tensors.items()}
    with replacing(path, durable=True) as draft:
        draft.touch()
        usual_permissions = draft.stat().st_mode
        try:
            save_file(on_cpu, draft, metadata)
        except SafetensorError as error:  # the library's word for a full disk too
            raise OSError(str(error)) from None
        draft.chmod(usual_permissions)  # the library leaves a file that only its owner may read


def save_checkpoint(path: Path, network: Network, card: Card) -> None:
    """Write a network's weights with their card."""
    save_tensors(path, network.state_dict(), {KEY: card.model_dump_json()})


@enough_memory()
def load_checkpoint(path: Path, device: torch.device) -> tuple[Network, Card]:
    """Read a network and its card. No weight is read until the file's header is known to fit that network."""
    card = read_card(path)
    try:
        network = _meta_network(card.architecture)
    except UserError as error:
        raise BadFile(path, str(error)) from None
    with safe_open(path, "numpy") as file:  # for torch, it refuses a path that is not UTF-8
        shapes = {name: tuple(file.get_slice(name).get_shape()) for name in file.keys()}  # noqa: SIM118  (not a dict)
        if shapes != {name: value.shape for name, value in network.state_dict().items()}:
            raise BadFile(path, "its weights are not those of the network that its card describes")
    # `to_empty` would import sympy, which takes half a second.
    stored = load(path.read_bytes())
    weights = {name: stored[name].to(value.dtype, copy=True) for name, value in network.state_dict().items()}
    network.load_state_dict(weights, assign=True)
    return network.to(device).eval(), card


def network_on_cpu(network: Network, spec: Spec) -> Network:
    """Copy a GPU's network to the CPU. Unlike a `deepcopy`, this takes none of the GPU's memory."""
    copy = _meta_network(spec)
    copy.load_state_dict({name: value.cpu() for name, value in network.state_dict().items()}, assign=True)
    return copy.eval()
