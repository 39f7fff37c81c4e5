"""Muon (Jordan et al., 2024): momentum, with each weight matrix's update made orthogonal.

It needs far fewer steps than Adam here, which is what lets a laptop train these models. torch's own takes
two-dimensional weights only, so no convolutions.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95
_POLYNOMIAL = (3.4445, -4.7750, 2.0315)
_NEWTON_SCHULZ_STEPS = 4


def suits(parameter: Tensor) -> bool:
    """Say whether Muon should train a parameter. Biases, and layers with few inputs or outputs, are left to Adam."""
    return parameter.ndim >= 2 and min(parameter.shape[:2]) >= 16


class Muon(torch.optim.Optimizer):
    """The optimiser. Weights of one shape are updated as one batch, as a GPU is slow at many small operations."""

    def __init__(self, groups: Iterable[dict[str, Any]], weight_decay: float) -> None:
        super().__init__(groups, {"weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            by_shape: dict[torch.Size, list[Tensor]] = {}
            for weights in group["params"]:
                if weights.grad is not None:
                    by_shape.setdefault(weights.shape, []).append(weights)
            for alike in by_shape.values():
                self._update(alike, group["lr"], group["weight_decay"])

    def _update(self, alike: list[Tensor], learning_rate: float, weight_decay: float) -> None:
        """Take a step for weights that all have one shape and a gradient."""
        for weights in alike:
            if not self.state[weights]:
                self.state[weights]["momentum"] = torch.zeros_like(weights)
        momenta = [self.state[weights]["momentum"] for weights in alike]
        gradients = [weights.grad for weights in alike if weights.grad is not None]
        torch._foreach_lerp_(momenta, gradients, 1 - _MOMENTUM)
        directions = torch.stack(torch._foreach_lerp(gradients, momenta, _MOMENTUM))
        updates = _orthogonal(directions.flatten(2))
        # Scaled to the size of a typical Adam step, so that one learning rate serves both.
        size = 0.2 * max(updates.shape[1:]) ** 0.5
        torch._foreach_mul_(alike, 1 - learning_rate * weight_decay)
        torch._foreach_add_(alike, updates.contiguous().view(directions.shape).unbind(), alpha=-learning_rate * size)


def _orthogonal(matrices: Tensor) -> Tensor:
    """Bring the singular values of (N, rows, columns) matrices near 1, by Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT
    x = matrices / (torch.linalg.matrix_norm(matrices, keepdim=True) + 1e-12)
    a, b, c = _POLYNOMIAL
    for _ in range(_NEWTON_SCHULZ_STEPS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
