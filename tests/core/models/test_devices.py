"""Choosing a device on machines whose GPUs torch cannot run on. torch's answers about them are stood in for."""

import re

import pytest
import torch

import viewshift
from viewshift.api.scene_flow import _slots
from viewshift.models import devices as module
from viewshift.models.devices import choose_device, devices, enough_memory, reduced_precision
from viewshift.models.placement import GpuFull

TOO_OLD = "The NVIDIA driver on your system is too old (found version 12040)"


def install_gpus(monkeypatch, *capabilities):
    module._say_once.cache_clear()
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(capabilities))
    monkeypatch.setattr(torch.cuda, "init", lambda: None)
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "sm_120", "compute_120"])
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda gpu: capabilities[torch.device(gpu).index])


@pytest.fixture
def old_driver(monkeypatch):
    def refuse():
        raise RuntimeError(f"{TOO_OLD}. Please update your GPU driver.")

    install_gpus(monkeypatch, (9, 0))
    monkeypatch.setattr(torch.cuda, "init", refuse)


def test_with_an_old_driver_the_cpu_is_used_and_the_cause_is_said_once(old_driver, caplog):
    assert devices() == ["cpu"]
    assert _slots("auto", 2) == [None, None]
    assert next(viewshift.load_model("sbu-va").network.parameters()).device.type == "cpu"
    (said,) = caplog.messages
    assert "cuda:0" in said and TOO_OLD in said and "Please" not in said


@pytest.mark.parametrize("name", ["cuda", "cuda:0"])
def test_a_gpu_that_was_asked_for_is_refused_with_the_cause(old_driver, cli, studio_folder, name):
    assert TOO_OLD in cli("flow", studio_folder, "--device", name, status=2)


def test_asking_for_the_cpu_says_nothing_of_the_gpu(old_driver, caplog):
    assert choose_device("cpu").type == "cpu" and not caplog.messages


def test_a_gpu_older_than_the_build_is_passed_over_for_a_newer_one(monkeypatch, caplog):
    install_gpus(monkeypatch, (7, 0), (7, 5))
    assert devices() == ["cuda:1", "cpu"]
    assert choose_device() == choose_device("cuda") == torch.device("cuda:1")
    assert "needs compute capability 7.5, and this GPU has 7.0" in caplog.text
    with pytest.raises(viewshift.UserError, match="'cuda:0' cannot be used"):
        choose_device("cuda:0")


def test_working_gpus_are_used_in_silence(monkeypatch, caplog):
    install_gpus(monkeypatch, (8, 6), (12, 0))
    assert devices() == ["cuda:0", "cuda:1", "cpu"]
    assert choose_device() == torch.device("cuda") and choose_device("cuda:1").index == 1
    assert not caplog.messages


@pytest.mark.parametrize("driver", ["/usr/bin/nvidia-smi", None])
def test_a_build_without_cuda_is_named_and_the_machine_is_not_blamed(driver, monkeypatch, caplog):
    install_gpus(monkeypatch)
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: False)
    monkeypatch.setattr(module.shutil, "which", {"nvidia-smi": driver}.get)
    cause = f"torch {torch.__version__} is a build without CUDA; install a build"
    for name in ("cuda", "cuda:1"):
        with pytest.raises(viewshift.UserError, match=re.escape(cause)):
            choose_device(name)
    assert choose_device().type == "cpu"
    assert (cause in caplog.text) == bool(driver)


@pytest.mark.parametrize(("capabilities", "is_used"), [([(7, 5), (8, 0)], True), ([(8, 0), (7, 5)], False)])
def test_the_chosen_gpu_is_asked_about_bfloat16(gpus, capabilities, is_used):
    gpus.capabilities = capabilities
    ones = torch.ones(2, 2, device="cuda:1")
    with reduced_precision(ones.device, wanted=True):
        assert ((ones @ ones).dtype == torch.bfloat16) == is_used


@pytest.mark.parametrize(
    ("text", "raised"),
    [
        ("CUDA error: out of memory\nCUDA kernel errors might be asynchronously reported", GpuFull),
        ("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`", GpuFull),
        ("cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED", GpuFull),
        ("MPS backend out of memory (MPS allocated: 8.00 GB)", GpuFull),
        ("CUDA error: an illegal memory access was encountered", RuntimeError),
    ],
)
def test_a_gpu_that_another_process_has_filled_is_known_by_the_errors_words(text, raised):
    with pytest.raises(raised), enough_memory():
        raise RuntimeError(text)


def test_mps_is_taken_only_by_name_and_said_to_be_untested(monkeypatch, caplog):
    install_gpus(monkeypatch)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    with pytest.raises(viewshift.UserError, match="'mps' is not on this machine"):
        choose_device("mps")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert choose_device().type == "cpu" and not caplog.messages
    assert choose_device("mps").type == "mps" and "untested" in caplog.text


def test_every_lstm_runs_without_tf32_and_the_programs_own_choice_is_put_back(demo):
    model, precisions = viewshift.load_model("sbu-va"), []
    for part in model.network.modules():
        if isinstance(part, torch.nn.LSTM):
            part.register_forward_hook(lambda *_: precisions.append(torch.backends.cudnn.rnn.fp32_precision))
    model.predict(demo.clips[0])
    assert set(precisions) == {"ieee"} and torch.backends.cudnn.rnn.fp32_precision == "tf32"
