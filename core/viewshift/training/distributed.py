"""The processes that `torchrun` starts for one run. They share each batch, and only rank zero writes."""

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
    """This process's place among those that train together. Without `torchrun` it is the only one."""

    rank: int
    count: int
    device: torch.device

    @property
    def is_rank_zero(self) -> bool:
        """Whether this is the process that validates, reports and writes."""
        return self.rank == 0

    def total(self, *values: float) -> list[float]:
        """Sum each value over the processes, which must all ask. It goes by the CPU, so it waits for no GPU."""
        if self.count == 1:
            return list(values)
        sums = torch.tensor(values, dtype=torch.float64)
        distributed.all_reduce(sums)
        return sums.tolist()

    def objective(self, network: nn.Module) -> Callable[[Iterator[Tensor]], Iterator[Tensor]]:
        """Give a function from a task's losses to those whose gradient is the mean over the processes.

        The network's batch normalisation is changed, in place, to pool over the processes.
        """
        if self.count == 1:
            return lambda losses: losses
        if self.device.type == "cuda":
            nn.SyncBatchNorm.convert_sync_batchnorm(network)  # the new layers share the old ones' tensors
        else:
            for module in network.modules():
                if isinstance(module, nn.BatchNorm2d):
                    module.__class__ = _CpuSyncBatchNorm
        # An ablation leaves a part unused, as does the adversary until it starts.
        parallel = nn.parallel.DistributedDataParallel(_SummedLosses(network), find_unused_parameters=True)

        def averaged(losses: Iterator[Tensor]) -> Iterator[Tensor]:
            yield parallel(losses)

        return averaged


@contextmanager
def process_group(device_name: str) -> Iterator[ProcessGroup]:
    """Choose this process's device and, under `torchrun`, connect to the other processes for the block."""
    rank, count, local_rank = process()
    device = choose_device(device_name)
    if count == 1:
        yield ProcessGroup(rank, count, device)
        return
    if device.type == "mps":
        raise UserError("device = 'mps' cannot be shared among processes; train without torchrun")
    backend = "gloo"
    if device.type == "cuda":
        if device.index is not None:
            raise UserError(
                f"device = {device_name!r}: under torchrun each process takes its own GPU; leave it at auto"
            )
        device = choose_device(f"cuda:{local_rank}")
        torch.cuda.set_device(device)
        backend = "cpu:gloo,cuda:nccl"
    distributed.init_process_group(backend, timeout=_PATIENCE)
    try:
        yield ProcessGroup(rank, count, device)
    finally:
        distributed.destroy_process_group()


class _SummedLosses(nn.Module):
    """DDP must see one forward pass a step. The losses are made lazily, so theirs happen inside this one."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, losses: Iterator[Tensor]) -> Tensor:
        return torch.stack(list(losses)).sum()


class _SumOverProcesses(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, values: Tensor) -> Tensor:
        total = values.clone()
        distributed.all_reduce(total)
        return total

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> Tensor:
        return _SumOverProcesses.forward(ctx, gradients[0].contiguous())


class _CpuSyncBatchNorm(nn.BatchNorm2d):
    """Normalises over the whole batch, as one process would. torch's SyncBatchNorm does not run on a CPU."""

    running_mean: Tensor
    running_var: Tensor
    num_batches_tracked: Tensor

    def forward(self, features: Tensor) -> Tensor:
        if not self.training:
            return super().forward(features)
        variance, mean = (part.double() for part in torch.var_mean(features.float(), (0, 2, 3), correction=0))
        moments = torch.stack([torch.ones_like(mean), mean, variance + mean.square()]) * features[:, 0].numel()
        count, total, squares = _SumOverProcesses.apply(moments)
        mean = total / count
        variance = (squares / count - mean.square()).float()
        mean = mean.float()
        with torch.no_grad():
            self.running_mean.lerp_(mean, self.momentum or 0)
            self.running_var.lerp_(variance * (count / (count - 1)).float(), self.momentum or 0)
            self.num_batches_tracked += 1
        scale = self.weight * (variance + self.eps).rsqrt()
        shift = self.bias - mean * scale
        return torch.addcmul(shift[:, None, None], features, scale[:, None, None]).to(features.dtype)
