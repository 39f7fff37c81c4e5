"""Runs that begin with another model's weights."""

import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import makers
import tiny
import viewshift
from viewshift.geometry.layouts import convert, layout_named
from viewshift.models.card import read_card
from viewshift.models.checkpoint import new_network
from viewshift.training.loop import train
from viewshift.training.run_folder import RunFolder


@pytest.mark.parametrize("run", [tiny.va_run, tiny.flow_run])
def test_a_run_begins_with_the_other_models_weights_and_resumes_without_it(tmp_path, run):
    other, folder = RunFolder(tmp_path / "other"), RunFolder(tmp_path / "run")
    train(run(other.path, "steps=1", "seed=1", "validation=0"))
    started = run(folder.path, "steps=2", "validation=0", f"start_from={other.path}", resume=True)
    train(started, stop=lambda: True)
    theirs, ours = load_file(other.last), load_file(folder.at(0))
    assert all(torch.equal(theirs[name], ours[name]) for name in ours)
    training = read_card(other.last).training
    shutil.rmtree(other.path)
    assert train(started).step == 2
    card = read_card(folder.last)
    assert card.training.started_from == training and not card.training.not_carried_over
    assert str(tmp_path) not in card.model_dump_json() + folder.config.read_text()


def test_a_va_lstm_of_other_joints_people_and_classes_computes_what_it_did():
    source = viewshift.load_model("nucla-va", "cpu").network
    classes = ("new", source.spec.classes[3].upper())
    spec = source.spec.model_copy(update={"layout": "openni15", "people": 2, "gain": 2.0, "classes": classes})
    target = new_network(spec, 0)
    weights, remarks = target.weights_from(source)
    target.load_state_dict(weights)
    assert remarks == ["the second person's inputs start at zero", "1 of 2 classes start untrained"]

    joints = np.random.default_rng(0).normal(0, 0.3, (2, 5, 2, 15, 3)).astype(np.float32)
    converted = convert(joints[:, :, :1], layout_named("openni15"), layout_named(source.spec.layout))
    ours = target(torch.from_numpy(joints), torch.ones(2, 5, 2, dtype=bool))
    theirs = source(torch.from_numpy(converted), torch.ones(2, 5, 1, dtype=bool))
    assert torch.allclose(ours[:, 1], theirs[:, 3], atol=1e-3)


def test_what_was_not_carried_over_is_said_and_kept_in_the_card(tmp_path):
    reports = []
    train(tiny.va_run(tmp_path, "start_from=nucla-va", "hidden=100", "scheme=va-rota", "steps=1"), reports.append)
    card = viewshift.load_model(tmp_path).card
    assert "its translate.lstm is not used" in card.training.not_carried_over
    assert all(words in reports[0].notes[0] for words in ("nucla-va", *card.training.not_carried_over))
    assert card.training.started_from.dataset == "nucla"


@pytest.mark.parametrize(
    ("model", "cause"), [("nucla-va", "fits only .* hidden = 100"), ("studio-depth", "is a cross-view model")]
)
def test_a_model_that_does_not_fit_is_refused(tmp_path, model, cause):
    with pytest.raises(viewshift.UserError, match=cause):
        train(tiny.va_run(tmp_path, f"start_from={model}"))


def test_a_model_that_has_seen_the_test_clips_is_refused_even_through_another(tmp_path):
    data, leaky, between = (tmp_path / name for name in ("data", "leaky", "between"))
    for performer in (1, 2, 3, 4):
        for camera in (1, 2):
            person = makers.person(seed=10 * performer + camera)
            makers.write_ntu(data, f"S001C00{camera}P00{performer}R001A001", person)
    by_camera = ("steps=1", "validation=0", "protocol=ntu60-xview")
    by_person = ("steps=1", "validation=0", "protocol=ntu60-xsub")
    train(tiny.va_run(leaky, *by_camera, data=data))
    with pytest.raises(viewshift.UserError, match=r"trained on \d+ of this run's test clips"):
        train(tiny.va_run(tmp_path / "run", *by_person, f"start_from={leaky}", data=data))

    train(tiny.va_run(between, "steps=1", "validation=0", f"start_from={leaky}"))
    with pytest.raises(viewshift.UserError, match=r"trained on \d+ of this run's test clips"):
        train(tiny.va_run(tmp_path / "run", *by_person, f"start_from={between}", data=data))
