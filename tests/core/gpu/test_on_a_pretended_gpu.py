"""Training, predicting and solving keep a GPU's rules. They run on the second GPU, so that a bare "cuda" is a fault."""

import numpy as np
import pytest
import torch

import makers
import viewshift
from pretended_gpu import BrokenRule
from viewshift.models.card import bundled
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import can_embed
from viewshift.models.va_lstm.predictor import VaModel
from viewshift.sceneflow.solver import primal_dual
from viewshift.training import steps
from viewshift.training.config import as_change, own_settings, presets
from viewshift.training.loop import train
from viewshift.training.run import Run

GPU = "cuda:1"
# Each of these tables changes only the settings that a preset's family has. A width of 16 is enough for Muon.
SMALL = {"hidden": 16, "size": 112, "width": 16, "channels": 4, "decoder": 8, "kernel": 3, "batch_size": 2}
SHORT = {"steps": 2, "checks": 1, "adversarial_after": 1, "protocol": "performers", "validation": 0, "mode": "scratch"}
FAMILIES = {own_settings(preset, [], "demo").model: preset for preset in sorted(presets(), key=len, reverse=True)}


def small_run(preset, data, out, resume=False, **more):
    known = own_settings(preset, [], "demo").model_dump()
    wanted = SMALL | SHORT | {"device": GPU, "threads": 1} | more
    changes = tuple(as_change(key, value) for key, value in wanted.items() if key in known)
    return Run(preset, (str(data),), out, changes, resume)


def assert_same_results(name, device, clip):
    on_gpu, on_cpu = (viewshift.load_model(name, where) for where in (device, "cpu"))
    np.testing.assert_equal(vars(on_gpu.predict(clip)), vars(on_cpu.predict(clip)))
    if can_embed(on_gpu):
        np.testing.assert_equal(on_gpu.embed([ModelInput(clip)]), on_cpu.embed([ModelInput(clip)]))


def solved(device):
    grey = np.random.default_rng(0).uniform(0, 255, (2, 1, 20, 24))
    depth = np.full_like(grey[0], 2)
    return primal_dual.scene_flow(grey[0], depth, grey[1], depth, 100, (12, 10), device=device)


@pytest.fixture
def clip(studio_folder):
    return viewshift.open(studio_folder).clips[0]


@pytest.mark.parametrize("preset", presets())
def test_every_preset_trains(preset, gpus, studio_folder, tmp_path):
    assert train(small_run(preset, studio_folder, tmp_path)).step == 2
    assert list(gpus.calls) == [GPU]


@pytest.mark.parametrize("preset", FAMILIES.values())
def test_every_family_resumes_on_another_gpu_validates_and_predicts(preset, gpus, clip, tmp_path):
    data, out = tmp_path / "data", tmp_path / "run"
    data.mkdir()
    for performer in range(1, 5):
        makers.write_ntu(data, f"S001C001P00{performer}R001A008", makers.person(8, stride=0.12, seed=performer))
    assert train(small_run(preset, data, out, validation=0.3, device="cuda:0"), stop=lambda: True).step == 1
    gpus.calls.clear()
    last = train(small_run(preset, data, out, resume=True, validation=0.3))
    assert last.step == 2 and last.validation
    assert_same_results(out, GPU, clip)
    assert list(gpus.calls) == [GPU]


def test_a_classifier_starts_from_a_stored_encoder(gpus, studio_folder, tmp_path):
    changes = ("encoder=studio-depth", "steps=1", "batch_size=2", "validation=0", f"device={GPU}")
    assert train(Run("action", (str(studio_folder),), tmp_path, changes)).step == 1
    assert list(gpus.calls) == [GPU]


@pytest.mark.parametrize("device", [GPU, "mps:0"])
@pytest.mark.parametrize("name", bundled())
def test_every_bundled_model_predicts_what_it_does_on_the_cpu(name, device, gpus, clip):
    assert_same_results(name, device.removesuffix(":0"), clip)
    assert list(gpus.calls) == [device]


def test_the_solver_gives_what_it_does_on_the_cpu(gpus):
    np.testing.assert_equal(solved(GPU), solved("cpu"))
    assert list(gpus.calls) == [GPU]


@pytest.mark.parametrize(
    ("owner", "name", "fault", "cause"),
    [
        (steps, "to_device", lambda batch, device: batch, "on cpu and cuda:1"),
        (torch, "eye", lambda size, device: torch.ones(size, size), "on cpu and cuda:1"),
        (torch, "eye", lambda size, device: torch.ones(size, size, device="cuda"), "on cuda:0 and cuda:1"),
        (torch, "eye", lambda size, device: torch.ones(size, size, device=device).double(), "float64"),
        (torch, "Generator", lambda device="cpu": torch.default_generator, "generator of cpu"),
    ],
    ids=["batch left behind", "constant left behind", "the first GPU", "float64", "generator"],
)
def test_a_fault_planted_in_training_is_caught(owner, name, fault, cause, gpus, studio_folder, tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(BrokenRule, match=cause):
        patch.setattr(owner, name, fault)
        train(small_run("va", studio_folder, tmp_path))


def test_a_fault_planted_in_a_resume_is_caught(gpus, studio_folder, tmp_path, monkeypatch):
    def left_on_the_cpu(optimiser, stored):
        weights = [one for group in optimiser.param_groups for one in group["params"]]
        optimiser.state.update({weights[index]: moments for index, moments in stored["state"].items()})

    train(small_run("va", studio_folder, tmp_path), stop=lambda: True)
    monkeypatch.setattr(torch.optim.Optimizer, "load_state_dict", left_on_the_cpu)
    with pytest.raises(BrokenRule, match="on cpu and cuda:1"):
        train(small_run("va", studio_folder, tmp_path, resume=True))


@pytest.mark.parametrize(
    ("owner", "name", "fault", "cause"),
    [
        (VaModel, "_tensor", lambda self, array: torch.from_numpy(array), "on cpu and cuda:1"),
        (torch.Tensor, "cpu", lambda self: self, "NumPy cannot read"),
    ],
    ids=["input left behind", "result not fetched"],
)
def test_a_fault_planted_in_a_predictor_is_caught(owner, name, fault, cause, gpus, clip, monkeypatch):
    monkeypatch.setattr(owner, name, fault)
    with pytest.raises(BrokenRule, match=cause):
        viewshift.load_model("sbu-va", GPU).predict(clip)


def test_a_fault_planted_in_the_solver_is_caught(gpus, monkeypatch):
    monkeypatch.setattr(primal_dual, "full", lambda like, shape, value: torch.full(shape, float(value)))
    with pytest.raises(BrokenRule, match="on cpu and cuda:1"):
        solved(GPU)


def test_pooling_7_rows_into_3_is_caught_on_mps(gpus):
    with pytest.raises(BrokenRule, match="mps pools only"):
        torch.nn.functional.adaptive_avg_pool2d(torch.ones(1, 7, 7, device="mps"), (3, 1))
