import json
import os
import shutil
import sys

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

import tiny
import viewshift
from viewshift.evaluation.metrics.view_measures import residual
from viewshift.models.card import CameraTraining, bundled, read_card
from viewshift.models.model_input import ModelInput
from viewshift.training.loop import train
from viewshift_assets import ROOT

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")


def rewritten(path, change):
    fields = read_card(bundled()["nucla-va"]).model_dump()
    change(fields)
    save_file(load_file(bundled()["nucla-va"]), path, {"viewshift": json.dumps(fields)})
    return path


def test_the_bundled_models_are_finished_small_and_free_of_ntu():
    assert set(bundled()) == {"nucla-va", "nucla-va-plain", "sbu-va", "studio-depth", "studio-parts"}
    assert sum(path.stat().st_size for path in bundled().values()) < 20e6
    for name, path in bundled().items():
        card = read_card(path)
        assert (card.name, card.training.step) == (name, card.training.steps)
        first = card.training.started_from or card.training
        assert card.training.dataset == first.dataset and first.dataset in ("nucla", "sbu")
        assert first.command == f"viewshift train {name} --data DATA --out RUN"
        assert card.training.command.removesuffix(" --set workers=0 --set start_from=MODEL") == first.command


def test_the_tours_models_are_earlier_steps_of_the_plain_one_whose_camera_emerges(demo):
    final = viewshift.load_model("nucla-va-plain")
    assert final.training.camera == CameraTraining(losses=(), random_turns=True)
    stages = [*map(viewshift.load_model, sorted((ROOT / "tour-models").iterdir())), final]
    assert all(model.card.after(step=final.training.step).training == final.training for model in stages)
    inputs = [ModelInput(clip) for clip in demo.clips[:12]]
    untrained, early, last = (residual(model, inputs) for model in stages)
    assert untrained == pytest.approx(1, abs=0.01) and untrained > 1.5 * early > 2 * last


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_checkpoint_opens_under_a_folder_with_a_latin_1_name(tmp_path):
    folder = tmp_path / os.fsdecode("modèles".encode("latin-1"))
    folder.mkdir()
    copy = viewshift.load_model(shutil.copy(bundled()["sbu-va"], folder), "cpu").network.state_dict()
    assert all(torch.equal(copy[name], value) for name, value in load_file(bundled()["sbu-va"]).items())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda card: card.update(version=99), "newer viewshift"),
        (lambda card: card["architecture"].update(hidden=7), "weights are not those"),
        (lambda card: card["architecture"].update(layout="coco"), "architecture.layout"),
        (lambda card: card["architecture"].update(hidden=4096), "million weights is over the limit of 250"),
        (lambda card: card.clear(), "another program: it has no viewshift model card"),
    ],
)
def test_a_wrong_card_is_refused_with_the_cause(tmp_path, change, cause):
    with pytest.raises(viewshift.UserError, match=cause):
        viewshift.load_model(rewritten(tmp_path / "m.safetensors", change))


def test_cut_files_and_pickles_are_refused(tmp_path):
    (tmp_path / "cut.safetensors").write_bytes(bundled()["nucla-va"].read_bytes()[:50_000])
    torch.save({}, tmp_path / "model.pt")
    for name, cause in (("cut.safetensors", "cut short"), ("model.pt", ".*viewshift import")):
        with pytest.raises(viewshift.UserError, match=f"{name}: {cause}"):
            viewshift.load_model(tmp_path / name)


def test_a_device_that_is_not_here_is_named(gpus):
    with pytest.raises(viewshift.UserError, match="'cuda:99' is not on this machine"):
        viewshift.load_model("nucla-va", "cuda:99")


def test_a_gpu_out_of_memory_is_told_in_a_line(tmp_path, demo, monkeypatch):
    def full(*_):
        raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB.\nSee the documentation")

    model = viewshift.load_model("studio-depth")
    monkeypatch.setattr(torch.nn.Conv2d, "forward", full)
    with pytest.raises(viewshift.UserError, match=r"^the GPU is out of memory; lower batch_size.*$"):
        train(tiny.flow_run(tmp_path))
    with pytest.raises(viewshift.UserError, match=r"^the GPU is out of memory; .* cpu$"):
        model.predict(demo.clips[0])


@needs_gpu
@pytest.mark.parametrize(("run", "array"), [(tiny.va_run, "transformed"), (tiny.flow_run, "predicted")])
def test_a_model_trained_on_a_gpu_gives_the_same_on_a_cpu(tmp_path, demo, run, array):
    train(run(tmp_path, "device=cuda"))
    on_gpu, on_cpu = (viewshift.load_model(tmp_path, device).predict(demo.clips[0]) for device in ("cuda", "cpu"))
    assert np.allclose(getattr(on_gpu, array), getattr(on_cpu, array), atol=2e-3)
