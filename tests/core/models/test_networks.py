import numpy as np
import pytest
import torch

import makers
from viewshift.geometry.rotations import from_angles
from viewshift.models.checkpoint import new_network
from viewshift.models.cross_view.spec import FlowSpec
from viewshift.models.va_lstm.network import rotation_from, transform
from viewshift.models.va_lstm.sequences import SkeletonBatch
from viewshift.models.va_lstm.spec import VaSpec
from viewshift.training.config import load_settings

SPEC = {"layout": "ntu25", "people": 2, "hidden": 8, "gain": 1, "classes": ("a", "b"), "frames": 0}


def va(scheme="va"):
    return new_network(VaSpec(scheme=scheme, mirror=False, swap=False, **SPEC), seed=0)


def tensors(*sequences):
    batch = SkeletonBatch.of(sequences)
    return torch.from_numpy(batch.joints), torch.from_numpy(batch.present)


def flow_network(preset):
    return new_network(FlowSpec(**load_settings(preset, [], "").model_dump(include=set(FlowSpec.model_fields))), 0)


def test_the_networks_rotation_is_the_papers():
    angles = np.random.default_rng(0).uniform(-3, 3, (20, 3))
    assert np.allclose(rotation_from(torch.from_numpy(angles)), from_angles(angles))


@pytest.mark.parametrize(("scheme", "branches"), [("va", 2), ("va-rota", 1), ("va-trans", 1), ("s-trans", 0)])
def test_the_class_loss_reaches_each_branch(scheme, branches):
    network = va(scheme)
    network(*tensors(makers.pair()))[0, 0].backward()
    gradients = [branch.out.weight.grad for branch in (network.rotate, network.translate) if branch]
    assert [bool(gradient.abs().sum(1).min() > 0) for gradient in gradients] == [True] * branches


def test_the_virtual_camera_starts_as_the_real_one():
    rotation, translation = va().viewpoint(tensors(makers.pair())[0])
    assert torch.equal(rotation[0, -1], torch.eye(3)) and not translation.any()


def test_padding_and_batch_mates_do_not_change_a_result():
    network = va()
    for branch in (network.rotate, network.translate):
        branch.out.weight.data.fill_(0.2)
    short, long = makers.pair(7), makers.pair(30, seed=4)
    assert torch.allclose(network(*tensors(short))[0], network(*tensors(long, short))[1], atol=1e-6)


def test_an_absent_person_stays_zero():
    joints = makers.pair(4)
    joints[2:, 1] = 0
    moved = transform(rotation_from(torch.ones(1, 4, 3)), torch.ones(1, 4, 3), *tensors(joints))
    assert not moved[0, 2:, 1].any() and moved[0, :2, 1].all()


def test_building_a_network_leaves_torchs_generator_alone():
    before = torch.get_rng_state()
    va(), flow_network("xview")
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize(("preset", "millions"), [("xview", (1, 2.5)), ("xview-paper", (26, 28))])
def test_the_cross_view_network_at_both_sizes(preset, millions):
    network = flow_network(preset)
    spec = network.spec
    pictures = torch.ones(2, 1 + spec.change, spec.size, spec.size)
    with torch.no_grad():
        encodings = network.encode(network.conv(pictures)[None])[0]
        assert encodings.shape == (2, 2 * spec.channels, 7, 7)
        assert network.own_flow(encodings, pictures).shape == (2, 3, 28, 28)
        assert network.cross_flow(encodings, pictures[:, :1]).shape == (2, 3, 28, 28)
    assert millions[0] < sum(p.numel() for p in network.parameters()) / 1e6 < millions[1]


def test_the_encoder_looks_both_ways_in_time():
    features = torch.ones(1, 6, 32, 7, 7, requires_grad=True)
    flow_network("xview").encode(features)[0, 3].sum().backward()
    assert features.grad.abs().sum((0, 2, 3, 4)).min() > 0


def test_the_view_classifier_reverses_the_encoders_gradient_only():
    network, encodings = flow_network("xview"), torch.ones(1, 64, 7, 7, requires_grad=True)
    inputs = [encodings, network.view_classifier[0].weight]
    reversed_ = torch.autograd.grad(network.view_logits(encodings).sum(), inputs)
    plain = torch.autograd.grad(network.view_classifier(encodings.flatten(1)).sum(), inputs)
    assert plain[0].any() and torch.equal(reversed_[0], -plain[0]) and torch.equal(reversed_[1], plain[1])
