"""The processes that `torchrun` starts for one run. They share each batch, and only the first writes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import torch
from torch import Tensor, distributed, nn

from viewshift.errors import UserError
from viewshift.models.devices import choose_device
from viewshift.training.run import process

_PATIENCE = timedelta(days=7)  # one may be preparing a whole data set while another is ready


@dataclass(frozen=True)
class ProcessGroup:
    rank: int
    count: int
    device: torch.device

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def total(self, *values: float) -> list[float]:
        """Each value summed over the processes, which must all ask."""
        if self.count == 1:
            return list(values)
        distributed.all_reduce(sums := torch.tensor(values, dtype=torch.float64, device=self.device))
        return sums.tolist()

    def objective(self, network: nn.Module) -> Callable[[Iterator[Tensor]], Iterator[Tensor]]:
        """What turns a task's losses into those to backpropagate, so that the gradients are the mean over processes."""
        if self.count == 1:
            return lambda losses: losses
        for module in network.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.__class__ = _PooledNorm
        # An ablation leaves a part unused, as does the adversary until it starts.
        together = nn.parallel.DistributedDataParallel(_Summed(network), find_unused_parameters=True)
        return lambda losses: iter([together(losses)])


@contextmanager
def joined(device_name: str) -> Iterator[ProcessGroup]:
    rank, count, place = process()
    device = choose_device(device_name)
    if count == 1:
        yield ProcessGroup(rank, count, device)
        return
    if device.type == "cuda":
        if device.index is not None:
            raise UserError(
                f"device = {device_name!r}: under torchrun each process takes its own GPU; leave it at auto"
            )
        torch.cuda.set_device(device := choose_device(f"cuda:{place}"))
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=_PATIENCE)
    try:
        yield ProcessGroup(rank, count, device)
    finally:
        distributed.destroy_process_group()


class _Summed(nn.Module):
    """DDP must see one forward pass a step. The losses are made lazily, so theirs happen inside this one."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, losses: Iterator[Tensor]) -> Tensor:
        return torch.stack(list(losses)).sum()


class _Total(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor) -> Tensor:
        distributed.all_reduce(total := values.clone())
        return total

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Tensor:
        return _Total.forward(ctx, gradients[0].contiguous())


class _PooledNorm(nn.BatchNorm2d):
    """Normalises over the whole batch, as one process would. torch's SyncBatchNorm does not run on a CPU."""

    running_mean: Tensor
    running_var: Tensor
    num_batches_tracked: Tensor

    def forward(self, features: Tensor) -> Tensor:
        if not self.training:
            return super().forward(features)
        variance, mean = (part.double() for part in torch.var_mean(features.float(), (0, 2, 3), correction=0))
        moments = torch.stack([torch.ones_like(mean), mean, variance + mean.square()]) * features[:, 0].numel()
        count, total, squares = _Total.apply(moments)
        mean = total / count
        mean, variance = mean.float(), (squares / count - mean.square()).float()
        with torch.no_grad():
            self.running_mean.lerp_(mean, self.momentum or 0)
            self.running_var.lerp_(variance * (count / (count - 1)).float(), self.momentum or 0)
            self.num_batches_tracked += 1
        scale = self.weight * (variance + self.eps).rsqrt()
        return torch.addcmul((self.bias - mean * scale)[:, None, None], features, scale[:, None, None]).to(
            features.dtype
        )
