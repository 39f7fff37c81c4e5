"""Everything that training changes: weights, their running average, the optimiser and the plateau schedule."""

import json
from collections.abc import Callable
from copy import deepcopy
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open

from viewshift.errors import BadFile
from viewshift.files import refuse_newer
from viewshift.models.checkpoint import Network, save_tensors
from viewshift.training import muon, revisions
from viewshift.training.run_data import difference
from viewshift.training.settings import Settings

_CUT = 0.1
_COOLDOWN = 2  # validations after a cut that do not count as stalled, while the new rate takes effect

VERSION = 2  # 2 added `revision`, `plateau`, and digests of the clips' labels and contents


@dataclass(frozen=True)
class Plateau:
    """How long validation has stalled, and the learning-rate factor that earlier stalls have led to."""

    factor: float = 1.0
    best: float | None = None
    stalled: int = 0  # validations since the best; below 0 just after a cut

    def after(self, score: float, patience: int) -> "Plateau":
        """Take in a score, of which more is better. `patience` in a row without a new best cut the rate."""
        if self.best is None or score > self.best:
            return replace(self, best=score, stalled=min(self.stalled + 1, 0))
        if self.stalled + 1 < patience:
            return replace(self, stalled=self.stalled + 1)
        return replace(self, factor=self.factor * _CUT, stalled=-_COOLDOWN)


class State:
    """All that a run needs to go on from a step. It is saved as the run folder's `resume.state`."""

    def __init__(self, network: Network, settings: Settings, steps: int, data: dict[str, str]) -> None:
        """`data` is the `identity` of the training clips, so that a run is not resumed on others."""
        self.network = network.train()
        self.averaged = deepcopy(network).eval()  # what is validated and saved
        for module in self.averaged.modules():
            if isinstance(module, torch.nn.LSTM):
                module.flatten_parameters()  # cuDNN wants one block, which a copy is not. It moves the weights
        self.optimisers = _optimisers(network, settings)
        self.step = 0
        self.best: float | None = None  # the score of the best checkpoint, of which more is better
        self.plateau = Plateau()
        self.revision = revisions.NEWEST  # of the code that took the steps so far
        self._data = data
        self._averaged_steps = max(1.0, settings.average * steps)
        self._averaged_weights, self._averaged_counters = _weights_and_counters(self.averaged)
        self._weights, self._counters = _weights_and_counters(network)

    @torch.no_grad()
    def advance(self, learning_rate_factor: float) -> None:
        """Take a step along the gradients that the network holds, at that share of the learning rates."""
        for optimiser in self.optimisers.values():
            for group in optimiser.param_groups:
                group["lr"] = group["full_lr"] * learning_rate_factor
            optimiser.step()
        self.network.zero_grad()
        self.step += 1
        # Early on the average looks back over a fifth of the run so far, so that it never lags far behind.
        share = 1 / min(self._averaged_steps, max(1.0, self.step / 5))
        torch._foreach_lerp_(self._averaged_weights, self._weights, share)
        if self._counters:
            torch._foreach_copy_(self._averaged_counters, self._counters)

    def save(self, path: Path) -> None:
        """Write the state as a safetensors file, whole or not at all."""
        tensors = {f"network/{name}": value for name, value in self.network.state_dict().items()}
        tensors |= {f"averaged/{name}": value for name, value in self.averaged.state_dict().items()}
        for kind, optimiser in self.optimisers.items():
            for index, moments in optimiser.state_dict()["state"].items():
                tensors |= {f"{kind} {index}/{name}": value for name, value in moments.items()}
        facts = {
            "version": VERSION,
            "step": self.step,
            "best": self.best,
            "data": self._data,
            "revision": revisions.NEWEST,
            "plateau": asdict(self.plateau),
        }
        save_tensors(path, tensors, {"state": json.dumps(facts)})

    def load(self, path: Path) -> None:
        """Take over a saved state, unless it is damaged or was trained on other clips."""
        parts: dict[str, dict[str, torch.Tensor]] = {}
        try:
            with safe_open(path, "numpy") as file:  # for torch it takes only paths that are UTF-8
                facts = json.loads(file.metadata()["state"])
                for key in file.keys():  # noqa: SIM118  (not a dict)
                    part, name = key.split("/")
                    parts.setdefault(part, {})[name] = torch.tensor(file.get_tensor(key))
            refuse_newer(path, facts["version"], VERSION)
            if facts["version"] == 1:
                facts |= {"data": {"names": facts["data"]}, "revision": 1}
            other = difference(facts["data"], self._data)
            if other:
                raise BadFile(path.parent, f"this run was trained on {other} than those given now")
            self.network.load_state_dict(parts.pop("network"))
            self.averaged.load_state_dict(parts.pop("averaged"))
            self.plateau = Plateau(**facts.get("plateau", {}))
        except (SafetensorError, OSError, KeyError, TypeError, ValueError, RuntimeError):
            raise BadFile(path, "is damaged, so this run cannot be resumed") from None
        for kind, optimiser in self.optimisers.items():
            moments = {int(part.split()[1]): values for part, values in parts.items() if part.split()[0] == kind}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": moments})
        self.step = facts["step"]
        self.best = facts["best"]
        self.revision = facts["revision"]


def _weights_and_counters(network: torch.nn.Module) -> tuple[list[torch.Tensor], list[torch.Tensor]]:
    """List a network's floating-point tensors, which can be averaged, and its others, which are copied."""
    tensors = network.state_dict().values()
    weights = [tensor for tensor in tensors if tensor.is_floating_point()]
    counters = [tensor for tensor in tensors if not tensor.is_floating_point()]
    return weights, counters


def _optimisers(network: Network, settings: Settings) -> dict[str, torch.optim.Optimizer]:
    def groups(chosen: Callable[[torch.Tensor], bool] = lambda _: True) -> list[dict[str, Any]]:
        by_rate: dict[float, list[torch.Tensor]] = {settings.lr: []}
        for name, weights in network.named_parameters():
            if weights.requires_grad and chosen(weights):
                by_rate.setdefault(settings.learning_rate(name), []).append(weights)
        return [{"params": some, "full_lr": rate} for rate, some in by_rate.items()]

    decay = settings.weight_decay
    if settings.optimiser == "adam":
        return {"adam": torch.optim.Adam(groups(), weight_decay=decay, fused=True)}
    if settings.optimiser == "adamw":
        return {"adam": torch.optim.AdamW(groups(), weight_decay=decay, fused=True)}
    return {
        "adam": torch.optim.Adam(groups(lambda weights: not muon.suits(weights)), fused=True),
        "muon": muon.Muon(groups(muon.suits), decay),
    }
