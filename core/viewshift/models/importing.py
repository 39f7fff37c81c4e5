"""Weights from a user's own training loop, made into a checkpoint."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from torch import Tensor

from viewshift.data import splits
from viewshift.errors import BadFile, UserError, first_fault
from viewshift.files import refuse_existing
from viewshift.models import checkpoint
from viewshift.models.card import NO_PROTOCOL, SUFFIX, VERSION, Card
from viewshift.models.registry import families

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
    if card.get("version", VERSION) == VERSION:  # an older card keeps the split that it had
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
    network = checkpoint.new_network(card.architecture, 0)
    wanted = network.state_dict()
    for name in sorted(wanted.keys() | weights.keys()):
        ours, theirs = (tuple(side[name].shape) if name in side else "missing" for side in (wanted, weights))
        if ours != theirs:
            raise UserError(f"{name!r} is {theirs} in the state_dict, and {ours} in the card's network")
    network.load_state_dict(weights)
    checkpoint.save_checkpoint(path, network, card.model_copy(update={"version": VERSION}))
