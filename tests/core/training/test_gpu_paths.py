"""What a run does on a GPU, as far as a CPU can show it."""

from collections import namedtuple
from contextlib import closing, nullcontext

import numpy as np
import pytest
import torch

import tiny
import viewshift
from viewshift.data import splits
from viewshift.progress import silent
from viewshift.training import loop
from viewshift.training.config import load_settings
from viewshift.training.distributed import ProcessGroup
from viewshift.training.logs import StepLog
from viewshift.training.loop import train
from viewshift.training.run import Run
from viewshift.training.run_folder import RunFolder
from viewshift.training.state import State
from viewshift.training.steps import as_tensors, take_steps, to_device
from viewshift.training.task import task_for

# A tensor on the meta device has no values. Reading one fails, as does mixing it with a tensor on the CPU.
META = torch.device("meta")
PARTS = Run("parts", (), "", ("width=16", "batch_size=2"))


@pytest.mark.parametrize(
    "run", [tiny.va_run("", "hidden=16", "view_noise=0.1"), tiny.flow_run("", "depth=rendered"), PARTS]
)
def test_a_step_reads_nothing_from_the_device_and_leaves_nothing_on_the_cpu(run, studio_folder, monkeypatch):
    settings = load_settings(run.preset, [*run.changes, "validation=0"], "studio")
    task = task_for(settings, viewshift.open(studio_folder), splits.PERFORMERS, silent, None)
    state = State(task.network().to(META), settings, 2, {})
    del state.optimisers["adam"]  # torch's fused Adam, its autocast and its generators do not know this device
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: nullcontext())
    cpu_generator = torch.Generator()
    monkeypatch.setattr(torch, "Generator", lambda device: cpu_generator)
    results = list(take_steps(task, state, settings, 2, ProcessGroup(0, 1, META)))
    assert len(results) == 2 and {value.device for result in results for value in result.values()} == {META}


def test_a_nested_batch_is_pinned_and_sent_to_a_gpu_without_blocking(monkeypatch):
    calls = []
    monkeypatch.setattr(torch.cuda, "device", nullcontext)
    monkeypatch.setattr(torch.Tensor, "pin_memory", lambda self: calls.append("pin") or self)
    monkeypatch.setattr(torch.Tensor, "to", lambda self, *_, non_blocking: calls.append(non_blocking) or self + 1)
    Pair = namedtuple("Pair", "first second")
    gpu = torch.device("cuda:1")
    moved = to_device(as_tensors([Pair(np.arange(2)[::-1], Pair(None, np.zeros(1))), 7], gpu), gpu)
    assert calls == ["pin", "pin", True, True]
    assert moved[0].first.tolist() == [2, 1] and moved[0].second == (None, torch.ones(1)) and moved[1] == 7


def test_on_gpus_the_processes_share_torchs_batch_normalisation_with_the_same_tensors(monkeypatch):
    monkeypatch.setattr(torch.nn.parallel, "DistributedDataParallel", lambda module, **_: module)
    network = torch.nn.Sequential(torch.nn.Sequential(torch.nn.BatchNorm2d(3)))
    before = network.state_dict(keep_vars=True)
    ProcessGroup(0, 2, torch.device("cuda:0")).objective(network)
    assert isinstance(network[0][0], torch.nn.SyncBatchNorm)
    assert all(tensor is before[name] for name, tensor in network.state_dict(keep_vars=True).items())


@pytest.fixture
def late_readings(monkeypatch):
    """Makes the loop take the CPU for a GPU, so that it reads the losses only when it must. Lists those readings."""

    def pretend():
        readings, read = [], StepLog.read
        monkeypatch.setattr(StepLog, "read", lambda self, end_row: readings.append(end_row) or read(self, end_row))
        monkeypatch.setattr(loop, "_seconds_between_readings", lambda device: 10**6)
        return readings

    return pretend


def test_losses_that_are_read_late_give_the_same_rows(tmp_path, late_readings):
    train(tiny.va_run(tmp_path / "each"))
    readings, reports = late_readings(), []
    train(tiny.va_run(tmp_path / "late"), reports.append)
    assert len(readings) == 3 and [report.step for report in reports] == list(range(13))
    assert RunFolder(tmp_path / "late").history() == RunFolder(tmp_path / "each").history()


def test_a_loss_that_is_read_late_and_not_finite_reaches_no_checkpoint(tmp_path, late_readings, monkeypatch):
    def spoiled(task, state, *more):
        with closing(take_steps(task, state, *more)) as steps:
            for result in steps:
                yield result | {"loss": result["loss"] * np.nan} if state.step == 6 else result

    late_readings()
    monkeypatch.setattr(loop, "take_steps", spoiled)
    with pytest.raises(viewshift.UserError, match="step 6: the loss is nan"):
        train(tiny.va_run(tmp_path))
    assert max(RunFolder(tmp_path).checkpoints()) == 4
