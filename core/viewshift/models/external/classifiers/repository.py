"""Building the network that a config names, from the code of the user's repository and from their checkpoint.

Code that calls `.cuda()` or uses `np.int` works, on the CPU. Weights are found under `state_dict`, `model_state_dict`,
`model` or `net`, with or without `module.` before their names, and every tensor must fit. Of several outputs, the one
with a value for each class is used.

The config's `feeder`, `bone`, `vel`, `window_size`, `num_person`, `p_interval`, graph and test data's path tell how a
clip is prepared. One network's checkpoints look alike, so the stream and split are checked against a `config.yaml`
beside the checkpoint, or else its name and its folder's.
"""

import argparse
import importlib
import io
import pickle
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from viewshift.errors import BadFile
from viewshift.files import reading
from viewshift.models.external.classifiers.config import Config
from viewshift.models.external.classifiers.legacy_code import OnCpu, dropped_names, reported_as

_WRAPPERS = ("module", "_orig_mod")  # what DataParallel and torch.compile add to a tensor's name
_WEIGHTS_KEYS = ("state_dict", "model_state_dict", "model", "net")  # where a checkpoint with more in it has them
_NUMPY_SCALAR = np.float64(0).__reduce__()[0]
# Plain data that training loops keep beside the weights: their arguments, and a best accuracy as NumPy gives it.
_HARMLESS: list[Any] = [
    argparse.Namespace,
    _NUMPY_SCALAR,
    (_NUMPY_SCALAR, "numpy.core.multiarray.scalar"),
    np.dtype,
    np.dtypes.Float32DType,
    np.dtypes.Float64DType,
    np.dtypes.Int64DType,
]


@contextmanager
def repository_network(config: Config, weights_path: Path, root: Path) -> Iterator[nn.Module]:
    """Give the config's network with its weights, for a block in which the repository at `root` can be imported.

    This runs the repository's code.
    """
    weights = read_weights(weights_path)
    module_name, _, class_name = config.model.rpartition(".")
    package = module_name.partition(".")[0]
    if not (root / package).is_dir() and not (root / f"{package}.py").is_file():
        raise BadFile(config.path, f"names {config.model}, which is not here; run this in the repository's top folder")
    sys.path.insert(0, str(root))
    try:
        with dropped_names():
            # An old repository warns of dozens of things that do not bear on its answers.
            with reported_as(f"{config.model} could not be built"), OnCpu(), warnings.catch_warnings(action="ignore"):
                network = getattr(importlib.import_module(module_name), class_name)(**config.model_args)
                _set_weights(network, weights, weights_path)
            yield network
    finally:
        sys.path.remove(str(root))


def read_weights(path: Path) -> Mapping[str, Tensor]:
    """Read the tensors of a checkpoint, by their names. No code in the file is run."""
    with reading(path, "a torch checkpoint"), torch.serialization.safe_globals(_HARMLESS):
        try:
            content = torch.load(io.BytesIO(path.read_bytes()), map_location="cpu", weights_only=True)
        except pickle.UnpicklingError:
            cause = "is not a checkpoint of plain tensors, and objects in it would run code"
            raise BadFile(path, f"{cause}; save the weights with torch.save(model.state_dict(), ...)") from None
    if isinstance(content, Mapping):
        for candidate in (content, *(content.get(key) for key in _WEIGHTS_KEYS)):
            if not isinstance(candidate, Mapping) or not candidate:
                continue
            if all(isinstance(value, Tensor) for value in candidate.values()):
                return candidate
    raise BadFile(path, f"has no weights, at its top or under {', '.join(_WEIGHTS_KEYS)}")


def _set_weights(network: nn.Module, weights: Mapping[str, Tensor], path: Path) -> None:
    """Load the weights, which must be the network's own: all of them, and no others."""
    wanted = network.state_dict()
    own_names = {_unwrapped(name): name for name in wanted}
    given = {own_names.get(_unwrapped(name), name): value for name, value in weights.items()}
    faults = []
    for name in dict.fromkeys([*wanted, *given]):
        in_network = tuple(wanted[name].shape) if name in wanted else "missing"
        in_file = tuple(given[name].shape) if name in given else "missing"
        if in_network != in_file and not name.endswith("num_batches_tracked"):  # which old checkpoints lack
            faults.append(f"{name} is {in_file} in the file, and {in_network} in the network")
    if faults:
        raise BadFile(path, f"does not fit the config's network: {faults[0]}; tensors that differ: {len(faults)}")
    network.load_state_dict(given, strict=False)


def _unwrapped(name: str) -> str:
    return ".".join(part for part in name.split(".") if part not in _WRAPPERS)
