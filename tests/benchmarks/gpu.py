"""Everything that needs a GPU, checked and timed in about eight minutes on the demo's data.

python tests/benchmarks/gpu.py                      # on the best device
python tests/benchmarks/gpu.py --small --device cpu  # tiny networks and a few steps, to see that the script works

It prints a table, in which a comparison names the array that differs most. It ends with status 1 if a check of
correctness fails. A missed goal of speed is only marked.
"""

import argparse
import dataclasses
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import torch
from differences import differences
from safetensors.torch import load_file

import viewshift
from viewshift.data import splits
from viewshift.models.card import bundled
from viewshift.models.devices import choose_device, full_precision_lstms
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import can_embed
from viewshift.progress import silent
from viewshift.sceneflow.solver.primal_dual import scene_flow
from viewshift.training.batches import Batches
from viewshift.training.config import as_change, load_settings, own_settings, presets
from viewshift.training.loop import train
from viewshift.training.run import Run
from viewshift.training.run_folder import RunFolder
from viewshift.training.state import State
from viewshift.training.steps import as_tensors, to_device, without_terms
from viewshift.training.task import task_for

# Each of these tables changes only the settings that a preset's family has.
ON_THE_DEMO = {"protocol": "performers", "validation": 0, "mode": "scratch", "checks": 1, "threads": 0}
SMALL = {"hidden": 8, "size": 112, "width": 8, "channels": 4, "decoder": 8, "kernel": 3, "batch_size": 2, "workers": 0}
# A GPU's random numbers are not a CPU's, and bfloat16 would hide a fault among its own errors.
REPEATABLE = {"bf16": False, "dropout": 0, "view_dropout": 0, "view_noise": 0, "batch_size": 2}
# In a CPU's bfloat16, the worst output differs by 0.03 and the worst gradient by 0.17. One of zeros would differ by 1.
STEP_LIMITS = {
    "float32": {"loss": 1e-3, "outputs": 1e-3, "gradients": 5e-2},
    "bf16": {"loss": 2e-2, "outputs": 1e-1, "gradients": 5e-1},
}
FLOOR = 1e-3  # of the median among a network's arrays: a smaller one may be all rounding
TIMING_SECONDS = 240  # for all the presets together
CPU = torch.device("cpu")


@dataclasses.dataclass
class Row:
    check: str
    result: str
    goal: str
    met: bool
    of_speed: bool = False

    def __str__(self):
        failure = "missed" if self.of_speed else "FAILED"
        return f"{self.check:<46} {self.result:<50} {self.goal:<12} {'ok' if self.met else failure}"


def difference_row(check, ours, reference, limit, floor=0.0):
    """Compare each array of two results, and name the one that differs most."""
    shares = differences(ours, reference, floor)
    worst = max(shares, key=shares.get)
    return Row(check, f"{shares[worst]:.1e} {worst}".strip(), f"< {limit:.0e}", shares[worst] < limit)


class Benchmark:
    def __init__(self, device, small, scratch):
        self.device = device
        self.small = small
        self.demo = viewshift.open("demo")
        self.folders = (scratch / str(number) for number in count())

    def changes(self, preset, **more):
        known = own_settings(preset, [], "demo").model_dump()
        wanted = ON_THE_DEMO | {"device": str(self.device)} | (SMALL if self.small else {}) | more
        return tuple(as_change(key, value) for key, value in wanted.items() if key in known)

    def run(self, preset, **more):
        return Run(preset, ("demo",), next(self.folders), self.changes(preset, **more))

    def task(self, preset, **more):
        """Give a preset's settings, its task and its first batch."""
        settings = load_settings(preset, self.changes(preset, **more), "demo")
        task = task_for(settings, self.demo, splits.PERFORMERS, silent, None)
        batch, _ = Batches(task.load, len(task.clips), settings.batch_size, settings.seed).at(0)
        return settings, task, batch

    def now(self):
        """Read the clock once the device has done all that it was given."""
        if self.device != CPU:
            torch.accelerator.synchronize(self.device)
        return time.perf_counter()

    def predictions(self, name):
        """A bundled model must predict what it does on the CPU."""
        clip = self.demo.clips[0]
        results = []
        for device in (self.device, CPU):
            model = viewshift.load_model(name, str(device))
            vector = model.embed([ModelInput(clip)]) if can_embed(model) else None
            results.append(vars(model.predict(clip)) | {"vector": vector})
        is_recurrent = any(isinstance(part, torch.nn.LSTM) for part in model.network.modules())
        # Convolutions may use TF32; the LSTMs that place a camera may not.
        yield difference_row(f"{name}: prediction against the CPU", *results, 1e-4 if is_recurrent else 2e-2)

    def scene_flow(self):
        """One person's box in NTU, for the pairs of a clip of mean length."""
        pairs, height, width = (2, 48, 40) if self.small else (84, 230, 120)
        rows, columns = np.mgrid[:height, :width].astype(np.float32)
        images = []
        for shift in (0, 1.5):
            across, down = columns - shift, rows - shift / 2
            grey = 128 + 60 * np.sin(across / 3) * np.cos(down / 4) + 40 * np.sin(across / 11)
            depth = 3 + 0.2 * np.cos(across / 20) + 0.01 * shift
            images += [grey[None].repeat(pairs, 0), depth[None].repeat(pairs, 0)]

        def solve(images, device):
            return scene_flow(*images, 365, (width / 2, height / 2), device=device)

        flows = solve(images, str(self.device)), solve([image[:1] for image in images], None).repeat(pairs, 0)
        by_axis = ({"right": flow[..., 0], "down": flow[..., 1], "away": flow[..., 2]} for flow in flows)
        yield difference_row("scene flow against the CPU", *by_axis, 2e-2)
        times = []
        for _ in range(1 if self.small else 5):
            start = self.now()
            solve(images, str(self.device))
            times.append(self.now() - start)
        rate = pairs / np.median(times)
        yield Row(f"scene flow, {width}x{height}", f"{rate:,.0f} pairs/s", "2,000", rate >= 2000, of_speed=True)

    def one_step(self, preset, device, bf16):
        """Give a batch's loss, the output of each layer that has weights, and the gradient of each weight."""
        _, task, batch = self.task(preset, **(REPEATABLE | {"bf16": bf16}))
        network = disturbed(task.network()).to(device).train()
        outputs, types = record_outputs(network)
        with full_precision_lstms(), full_precision_convolutions():
            loss = sum(without_terms(task.losses(network, to_device(as_tensors(batch, device), device), 10**9), {}))
            loss.backward()
        gradients = {name: one.grad.cpu().numpy() for name, one in network.named_parameters() if one.grad is not None}
        return {"loss": loss.item(), "outputs": outputs, "gradients": gradients, "types": types}

    def steps(self, preset):
        """A step must compute what the CPU does in float32. With `bf16`, as in most real runs, it must come near."""
        reference = self.one_step(preset, CPU, bf16=False)
        for precision, limits in STEP_LIMITS.items():
            ours = self.one_step(preset, self.device, bf16=precision == "bf16")
            if precision == "bf16" and torch.bfloat16 not in ours["types"]:
                yield Row(f"{preset}: bf16", "not used on this device", "", True)
                continue
            for part, limit in limits.items():
                check = f"{preset}: {precision} {part} against the CPU"
                yield difference_row(check, ours[part], reference[part], limit, FLOOR)

    def resuming(self, preset):
        """A run that is stopped and resumed must move its weights as an unbroken one does."""
        whole, broken = (self.run(preset, steps=4, bf16=False) for _ in range(2))
        steps = count(1)
        torch.backends.cudnn.deterministic = True
        try:
            train(whole)
            train(broken, stop=lambda: next(steps) == 2)
            train(dataclasses.replace(broken, resume=True))
        finally:
            torch.backends.cudnn.deterministic = False
        yield difference_row(f"{preset}: resumed against unbroken", travel(broken), travel(whole), 1e-1, FLOOR)

    def two_gpus(self, preset):
        """Two processes under torchrun must have the losses of one."""
        more = {"steps": 3, "bf16": False, "optimiser": "adam", "lr": 1e-6, "zero_start": False, "device": "auto"}
        one, two = (self.run(preset, **more) for _ in range(2))
        train(one)
        here = ["--nproc-per-node=2", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
        words = ["-m", "viewshift", "train", preset, "--data", "demo", "--out", two.out]
        words += [word for change in two.changes for word in ("--set", change)]
        subprocess.run([sys.executable, "-m", "torch.distributed.run", *here, *words], check=True, timeout=120)
        losses = ([row["loss"] for row in RunFolder(run.out).history()] for run in (two, one))
        yield difference_row(f"{preset}: two GPUs against one", *losses, 1e-2)

    def speed(self, preset, seconds):
        """Steps a second of a real run, beside those of its network and optimiser on a batch that stays in place."""
        settings, task, batch = self.task(preset)
        state = State(task.network().to(self.device), settings, 10**6, {})
        batch = to_device(as_tensors(batch, self.device), self.device)

        def bare_step():
            with full_precision_lstms():
                for loss in without_terms(task.losses(state.network, batch, state.step), {}):
                    loss.backward()
            state.advance(1e-3)

        bare = StepTimer(self.now, seconds / 8, seconds / 4)
        bare_step()
        while not bare.done():
            bare_step()
        if self.device.type == "cuda":
            waits = count_waits(bare_step)
            yield Row(f"{preset}: waits for the GPU in a step", str(waits), "0", waits == 0, of_speed=True)

        real = StepTimer(self.now, seconds / 4, seconds * 3 / 8)
        train(self.run(preset, steps=10**6, history=0), stop=real.done)
        share = real.rate / bare.rate
        result = f"{real.rate:.1f} of {bare.rate:.1f} steps/s, {share:.0%}"
        yield Row(f"{preset}: run against bare network", result, "80%", share >= 0.8, of_speed=True)


class StepTimer:
    """Counts steps for some seconds, after a warm-up in which the batches that were loaded ahead are used up."""

    def __init__(self, now, warm_up, seconds):
        self.now = now
        self.warm_up = warm_up
        self.seconds = seconds
        self.first_step = None
        self.start = None
        self.steps = 0
        self.rate = None

    def done(self):
        """Call this after each step. It waits for the device only at the start and the end of the count."""
        clock = time.perf_counter()
        self.first_step = self.first_step or clock
        if self.start is None:
            if clock - self.first_step >= self.warm_up:
                self.start = self.now()
            return False
        self.steps += 1
        if clock - self.start < self.seconds:
            return False
        self.rate = self.steps / (self.now() - self.start)
        return True


def disturbed(network):
    """Add the same noise to the weights at every call. Some layers start at zero, and would pass nothing on."""
    noise = torch.Generator().manual_seed(0)
    for weights in network.parameters():
        weights.data += 0.01 * torch.randn(weights.shape, generator=noise)
    return network


@contextmanager
def full_precision_convolutions():
    """Turn off a GPU's TF32, which alone moves some gradients by 8%."""
    before, torch.backends.cudnn.conv.fp32_precision = torch.backends.cudnn.conv.fp32_precision, "ieee"
    try:
        yield
    finally:
        torch.backends.cudnn.conv.fp32_precision = before


def count_waits(step):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        torch.cuda.set_sync_debug_mode("warn")
        try:
            step()
        finally:
            torch.cuda.set_sync_debug_mode("default")
    return sum("called a synchronizing" in str(warning.message) for warning in caught)


def record_outputs(network):
    """Give a dict that will collect what each call of each layer gives, and a set that will collect their types."""
    outputs, types = {}, set()

    def record(name, layer, inputs, output):
        output = output[0] if isinstance(output, tuple) else output  # an LSTM also gives its last state
        types.add(output.dtype)
        outputs.setdefault(name, []).append(output.detach().to(CPU, torch.float32, copy=True).numpy())

    for name, layer in network.named_modules():
        if not any(layer.children()) and list(layer.parameters()):
            layer.register_forward_hook(partial(record, name))
    return outputs, types


def travel(run):
    """Give how far each of a run's weights has moved."""
    first, last = (load_file(path) for path in RunFolder(run.out).checkpoints().values())
    return {name: (last[name] - first[name]).numpy() for name in first}


def checks(benchmark, chosen, models):
    """List each check as its name and its rows, which are made when they are asked for."""
    yield "scene flow", benchmark.scene_flow()
    for name in models:
        yield f"{name}: prediction", benchmark.predictions(name)
    families = {}
    for preset in sorted(chosen, key=len):  # a family's shortest name is its default preset
        families.setdefault(own_settings(preset, [], "demo").model, preset)
    for preset in families.values():
        yield f"{preset}: a step", benchmark.steps(preset)
        yield f"{preset}: resuming", benchmark.resuming(preset)
    if benchmark.device.type == "cuda" and torch.cuda.device_count() > 1:
        yield "two GPUs", benchmark.two_gpus("xview")
    for preset in chosen:
        yield f"{preset}: speed", benchmark.speed(preset, 0 if benchmark.small else TIMING_SECONDS / len(chosen))


def main(words=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", default="auto")
    parser.add_argument("--small", action="store_true", help="tiny networks and a few steps; the speeds mean nothing")
    parser.add_argument("--preset", action="append", choices=list(presets()), help="only this one; may be repeated")
    parser.add_argument("--model", action="append", choices=list(bundled()), help="likewise, of the bundled models")
    options = parser.parse_args(words)
    device = choose_device(options.device)
    print(f"{torch.cuda.get_device_name(device) if device.type == 'cuda' else device}, torch {torch.__version__}")
    print(f"{'check':<46} {'result':<50} goal")
    start = time.perf_counter()
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(device, options.small, Path(scratch))
        for name, rows in checks(benchmark, options.preset or list(presets()), options.model or list(bundled())):
            try:
                for row in rows:
                    print(row, flush=True)
                    failed |= not (row.met or row.of_speed)
            except Exception:  # time on a GPU is scarce, so one fault must not hide the other results
                print(Row(name, "raised the error below", "", False), flush=True)
                sys.excepthook(*sys.exc_info())
                failed = True
    print(f"{time.perf_counter() - start:.0f} seconds")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
