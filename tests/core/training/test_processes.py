"""Runs in processes of their own: under torchrun, and killed."""

import multiprocessing
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import tiny
import viewshift
from viewshift.training.loop import train
from viewshift.training.run_folder import RunFolder


def test_two_processes_agree_with_one(tmp_path):
    # Batches of three are shared unevenly, and the adversary joins in at the second step. The rate is low
    # because Adam takes a whole step along a gradient that is only rounding error.
    changes = ("batch_size=3", "bf16=false", "optimiser=adam", "lr=1e-6", "steps=3", "zero_start=false")
    run = tiny.flow_run(tmp_path / "two", *changes, "device=cpu", "workers=1")
    here = ["--nproc-per-node=2", "--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    words = ["-m", "viewshift", "train", run.preset, "--data", "demo", "--out", run.out, *tiny.sets(run.changes)]
    done = subprocess.run(
        [sys.executable, "-m", "torch.distributed.run", *here, *words], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("in 2 processes") == done.stderr.count("Done") == 1
    train(tiny.flow_run(tmp_path / "one", *changes, "device=cpu"))

    one, two = (RunFolder(tmp_path / name) for name in ("one", "two"))
    assert [row["loss"] for row in two.history()] == pytest.approx([row["loss"] for row in one.history()], rel=1e-5)
    ours, theirs = load_file(one.state), load_file(two.state)
    assert ours.keys() == theirs.keys()
    for kind in ("exp_avg", "running_mean", "running_var"):  # the first is the running mean of the gradients
        a, b = (torch.cat([state[name].ravel() for name in ours if name.endswith(kind)]) for state in (ours, theirs))
        assert (a - b).norm() < 0.02 * a.norm()  # rounding flips a few ReLUs; in float64 they agree to 1e-13


@pytest.mark.skipif("forkserver" not in multiprocessing.get_all_start_methods(), reason="20 imports of torch are slow")
def test_a_run_killed_at_twenty_random_moments_ends_as_the_unbroken_one(tmp_path):
    def run(name):  # it spends most of its time saving, where a kill could do harm
        return tiny.va_run(tmp_path / name, "steps=60", "checks=60", "validation=0", resume=True)

    times = []
    train(run("whole"), lambda _: times.append(time.monotonic()))
    context, folder, reached = multiprocessing.get_context("forkserver"), RunFolder(tmp_path / "killed"), set()
    context.set_forkserver_preload(["viewshift.training.loop", "torch._dynamo"])
    for moment in np.random.default_rng(0).uniform(0, 1.5 * np.median(np.diff(times)), 20):
        ours, theirs = context.Pipe()
        process = context.Process(target=train, args=(run("killed"), theirs.send))
        process.start()
        theirs.close()
        assert ours.recv().step >= max(reached, default=0)  # it has resumed, and lost nothing
        ours.recv()  # and has taken a step, so the kill falls anywhere in the next ones
        time.sleep(moment)
        process.kill()
        process.join()
        reached |= {viewshift.load_model(path).card.training.step for path in folder.path.glob("last.*")}
    with folder.metrics.open("a") as file:
        file.write('{"step": 14')
    train(run("killed"))
    whole, killed = (load_file(tmp_path / name / "last.safetensors") for name in ("whole", "killed"))
    assert len(reached) > 1 and all(torch.equal(whole[name], killed[name]) for name in whole)
    assert folder.history() == RunFolder(tmp_path / "whole").history() and list(folder.checkpoints()) == [*range(61)]
