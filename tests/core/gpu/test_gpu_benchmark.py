"""`tests/benchmarks/gpu.py` passes on a sound GPU, and fails on one with a planted fault."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import torch

from viewshift.models import prediction

GPU = torch.device("cuda:0")


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return import_module("gpu")


@pytest.fixture
def benchmark(script, gpus, tmp_path):
    return script.Benchmark(GPU, small=True, scratch=tmp_path)


def failed(rows):
    return {row.check: row.result for row in rows if not (row.met or row.of_speed)}


def test_it_ends_with_status_0_on_a_sound_gpu_and_1_on_a_faulty_one(script, gpus, capsys, monkeypatch):
    gpus.capabilities.pop()  # with two, it would start processes, which have no pretended GPUs
    words = ["--small", "--preset", "va", "--model", "sbu-va"]
    status = script.main(words)
    table = capsys.readouterr().out
    assert status == 0 and list(gpus.calls) == ["cuda:0"], table
    assert all(check in table for check in ("pairs/s", "prediction", "gradients", "not used", "resumed", "steps/s"))

    monkeypatch.setattr(script, "checks", lambda benchmark, *_: [("prediction", benchmark.predictions("sbu-va"))])
    gpus.faulty["softmax"] = lambda scores: scores.flip(-1)
    assert script.main(words) == 1
    (line,) = (line for line in capsys.readouterr().out.splitlines() if "FAILED" in line)
    assert "scores" in line


def test_a_negated_flow_fails_beside_the_crops_large_box(benchmark, monkeypatch):
    assert not failed(benchmark.predictions("studio-depth"))
    sound = prediction.take_flows

    def negated_on_a_gpu(model, take):
        return sound(model, take) * (-1 if next(model.network.parameters()).is_cuda else 1)

    monkeypatch.setattr(prediction, "take_flows", negated_on_a_gpu)
    assert list(failed(benchmark.predictions("studio-depth")).values()) == ["2.0e+00 predicted"]


def test_one_wrong_axis_of_the_scene_flow_fails(benchmark, gpus):
    def less_depth(flow):
        return flow * torch.tensor([1, 1, 0.95]) if flow.shape[1:] == (48, 40, 3) else flow

    gpus.faulty["stack"] = less_depth
    assert next(benchmark.scene_flow()).result == "5.0e-02 away"


def in_bfloat16(change):
    return lambda result: change(result) if result.dtype == torch.bfloat16 else result


def with_negated_gradient(result):
    return 2 * result.detach() - result


@pytest.mark.parametrize(
    ("fault", "parts"),
    [
        (lambda result: result, set()),
        # The view classifier has a thousandth of the loss, so that neither the loss nor the whole gradient shows these.
        (in_bfloat16(torch.neg), {"bf16 outputs", "bf16 gradients"}),
        (in_bfloat16(with_negated_gradient), {"bf16 gradients"}),
        (with_negated_gradient, {"float32 gradients", "bf16 gradients"}),
    ],
    ids=["sound", "bf16 outputs", "bf16 gradients", "all gradients"],
)
def test_a_fault_in_one_small_layer_fails(benchmark, gpus, fault, parts):
    gpus.faulty["linear"] = fault
    assert set(failed(benchmark.steps("xview"))) == {f"xview: {part} against the CPU" for part in parts}


def test_a_resume_that_forgets_the_optimiser_fails(benchmark, monkeypatch):
    monkeypatch.setattr(torch.optim.Optimizer, "load_state_dict", lambda self, state: None)
    assert failed(benchmark.resuming("va"))


@pytest.mark.parametrize("ours", [{}, {"a": np.ones(1)}, {"a": np.array([1, np.nan])}], ids=["none", "shape", "nan"])
def test_an_array_that_cannot_be_compared_fails(script, ours):
    assert not script.difference_row("", {"b": np.ones(2)} | ours, {"b": np.ones(2), "a": np.ones(2)}, 1).met


def test_an_array_that_is_zero_but_for_rounding_passes(script):
    ours, reference = ({"a": np.ones(2), "b": np.ones(2), "zero": np.full(2, rounding)} for rounding in (1e-9, -1e-9))
    assert script.difference_row("", ours, reference, 1e-3, script.FLOOR).met
