"""The processes that load batches: what they give, what they import, and that they end."""

import os
import pickle
import re
import shutil
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

import tiny
import viewshift
from viewshift.data import splits
from viewshift.progress import silent
from viewshift.training import batches, workers
from viewshift.training.batches import Batches, automatic_workers
from viewshift.training.config import load_settings
from viewshift.training.run import Run
from viewshift.training.task import task_for
from viewshift.training.workers import load_in_workers


def unchanged(batch):
    return batch


def batches_of(run):
    catalogue = viewshift.open(*run.data)
    settings = load_settings(run.preset, run.changes, catalogue.dataset.key)
    task = task_for(settings, catalogue, splits.PERFORMERS, silent, None)
    return Batches(task.load, len(task.clips), settings.batch_size, settings.seed)


def test_recorded_batches_are_the_same_from_any_number_of_workers(tmp_path, studio_folder):
    made = batches_of(tiny.flow_run(tmp_path, data=studio_folder))
    for count in (1, 3):
        loaded = list(load_in_workers(made.at, range(2, 7), count, unchanged))
        np.testing.assert_equal(loaded, [made.at(step) for step in range(2, 7)])


def test_workers_do_without_torch(tmp_path, studio_folder):
    parts = Run("parts", (str(studio_folder),), tmp_path, ("batch_size=2", "validation=0"))
    runs = (tiny.va_run(tmp_path), parts, tiny.flow_run(tmp_path, "depth=rendered", data=studio_folder))
    code = "import pickle, sys; [one.at(0) for one in pickle.load(sys.stdin.buffer)]; assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], input=pickle.dumps(list(map(batches_of, runs))), check=True)


def test_a_workers_error_or_death_reaches_the_run(tmp_path, studio_folder):
    def first(load):
        return next(load_in_workers(load, range(1, 2), 1, unchanged))

    recorded = batches_of(tiny.flow_run(tmp_path, data=studio_folder))
    shutil.rmtree(os.environ["VIEWSHIFT_CACHE"])
    with pytest.raises(viewshift.UserError) as in_this_process:
        recorded.at(1)
    with pytest.raises(viewshift.UserError, match=re.escape(str(in_this_process.value))):
        first(recorded.at)
    with pytest.raises(RuntimeError, match="IndexError"):
        first([].__getitem__)
    with pytest.raises(viewshift.UserError, match="loads batches has ended"):
        first(os._exit)


def test_workers_end_when_the_run_stops(monkeypatch):
    started, start = [], workers._start_worker
    monkeypatch.setattr(workers, "_start_worker", lambda *job: started.append(start(*job)) or started[-1])
    with closing(load_in_workers(np.zeros, range(10**6, 10**7), 2, unchanged)) as loading:
        assert len(next(loading)) == 10**6
    assert len(started) == 2 and all(process.returncode is not None for process in started)


def test_a_plain_script_may_use_workers_and_they_end_when_it_is_killed(tmp_path):
    (tmp_path / "script.py").write_text(
        "import time, numpy\n"
        "from viewshift.training.workers import load_in_workers\n"
        "loading = load_in_workers(numpy.zeros, range(10**6, 10**7), 2, len)\n"
        "print(next(loading), next(loading), flush=True)\n"
        "time.sleep(600)\n"
    )
    script = subprocess.Popen([sys.executable, tmp_path / "script.py"], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert script.stdout.readline().split() == [b"1000000", b"1000001"]
    script.kill()
    # The workers share its standard error, which so closes only when they have all ended.
    assert script.communicate(timeout=60) == (b"", b"")


@pytest.mark.parametrize(
    ("cores", "on_cpu", "steps", "processes", "wanted"),
    [
        (2, True, 999, 1, 0),
        (16, True, 999, 1, 4),
        (16, False, 999, 1, 15),
        (16, False, 999, 4, 3),
        (16, False, 5, 1, 0),
    ],
)
def test_by_default_a_gpu_gets_the_spare_cores_and_a_small_cpu_keeps_its_own(
    monkeypatch, cores, on_cpu, steps, processes, wanted
):
    monkeypatch.setattr(batches, "cores", lambda: cores)
    assert automatic_workers(on_cpu, steps, processes) == wanted
