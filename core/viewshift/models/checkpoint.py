"""A checkpoint is one safetensors file of CPU tensors, with its model card as metadata.

Weights from a user's own training loop are made into one here too.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from pydantic import ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import load, save_file
from torch import Tensor, nn

from viewshift.data import splits
from viewshift.errors import BadFile, UserError, first_fault
from viewshift.files import refuse_existing, replacing
from viewshift.models.card import KEY, NO_PROTOCOL, SUFFIX, VERSION, Card, read_card
from viewshift.models.devices import enough_memory
from viewshift.models.registry import families, family_of
from viewshift.models.spec import Spec

Network = nn.Module
MOST_WEIGHTS = 250_000_000  # 1 GB, and six times the paper's network with its classifier
_WRAPPERS = ("module.", "_orig_mod.")  # what DistributedDataParallel and torch.compile put before each name
# What a card need not say. The weights then count as trained, on data that is not named.
_TRAINING = {
    "dataset": "own",
    "title": "your own data",
    "protocol": NO_PROTOCOL,
    "fold": 1,
    "clips": 0,
    "performers": (),
    "rendered": False,
    "command": "",
}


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


def whole_card(card: Card | Mapping[str, Any]) -> Card:
    """Fill in what a user's card leaves out, and check it."""
    if isinstance(card, Card):
        return card
    known = families()
    architecture = {"kind": next(iter(known)), **card.get("architecture", {})}
    if family := known.get(str(architecture["kind"])):
        architecture = {**family.spec_defaults, **architecture}
    training = dict(card.get("training", {}))
    step = training.get("step", training.get("steps", 1))
    training = _TRAINING | {"step": step, "steps": step} | training
    if card.get("version") not in (1, 2):  # an older card keeps the split that it had
        training.setdefault("split_rule", splits.RULE)
    try:
        return Card.model_validate({**card, "architecture": architecture, "training": training})
    except ValidationError as error:
        raise UserError(f"bad model card: {first_fault(error)}") from None


def import_weights(weights: Mapping[str, Tensor], card: Card, path: Path, overwrite: bool) -> None:
    """Check a state_dict against the card's network, and write both as a checkpoint."""
    if path.suffix != SUFFIX:
        raise BadFile(path, f"a checkpoint's name ends in {SUFFIX}")
    refuse_existing(path, overwrite)
    for prefix in (*_WRAPPERS, *_WRAPPERS):  # twice, as either may wrap the other
        weights = {name.removeprefix(prefix): value for name, value in weights.items()}
    network = new_network(card.architecture, 0)
    wanted = network.state_dict()
    for name in sorted(wanted.keys() | weights.keys()):
        ours, theirs = (tuple(side[name].shape) if name in side else "missing" for side in (wanted, weights))
        if ours != theirs:
            raise UserError(f"{name!r} is {theirs} in the state_dict, and {ours} in the card's network")
    network.load_state_dict(weights)
    save_checkpoint(path, network, card.model_copy(update={"version": VERSION}))
