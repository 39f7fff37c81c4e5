"""HPGNet's checkpoints open as they are. CI has no published weights, so most tests use random ones."""

import numpy as np
import pytest
import torch
from torch.nn import functional

import viewshift
from viewshift.errors import BadFile
from viewshift.models.external.classifiers.hpgnet import Hpgnet
from viewshift.models.external.classifiers.model import describe_classifier, load_classifier
from viewshift.models.model_input import ModelInput

# Of each block: channels in and out, joints in and out, stride, and whether it has a shortcut.
STREAM = [(3, 8, 25, 25, 2, False), (8, 8, 25, 25, 2, True), (8, 16, 25, 5, 2, False), (16, 16, 5, 5, 1, True)]
FUSION = [(32, 32, 5, 5, 2, True), (32, 32, 5, 5, 1, True)]


def random_weights(classes=60):
    """The published files' tensors, with an eighth of their channels."""
    generator = torch.Generator().manual_seed(0)
    weights = {}

    def add(name, *shape, scale=1.0):
        weights[f"fusion_net.{name}"] = scale * torch.randn(shape, generator=generator)

    def norm(name, channels):
        for part in ("weight", "bias", "running_mean"):
            add(f"{name}.{part}", channels, scale=0.7)
        weights[f"fusion_net.{name}.running_var"] = 0.5 + torch.rand(channels, generator=generator)

    def in_time(name, channels):
        add(f"{name}.0.weight", channels, 1, 9, 1, scale=0.5)
        norm(f"{name}.1", channels)
        add(f"{name}.3.weight", channels, channels, 1, 1, scale=0.5)
        norm(f"{name}.4", channels)

    for stage, blocks in (("skeleton_net", STREAM), ("motion_net", STREAM), ("fusion", FUSION)):
        for index, (before, after, joints, parts, stride, shortcut) in enumerate(blocks):
            name = f"{stage}.{index}"
            add(f"{name}.gcn.dw_gcn_weight", before, joints, parts, scale=0.5)
            add(f"{name}.gcn.A", 1, joints, parts)
            add(f"{name}.gcn.pw_gcn_weight", before, after, scale=0.5)
            norm(f"{name}.tcn.conv.0", after)
            in_time(f"{name}.tcn.conv.2", after)
            if shortcut and stride > 1:
                in_time(f"{name}.residual.0", after)
    norm("data_bn", 75)
    norm("motion_bn", 75)
    add("fcn.weight", classes, 32, 1, 1, scale=0.1)
    add("fcn.bias", classes)
    return weights


def plain_logits(weights, places, motion):
    """The network layer by layer, on all 200 frames of every body, with nothing folded or left out."""
    weights = {name.removeprefix("fusion_net."): value for name, value in weights.items()}

    def norm(x, name):
        parts = ("running_mean", "running_var", "weight", "bias")
        return functional.batch_norm(x, *(weights[f"{name}.{part}"] for part in parts))

    def in_time(x, name, stride):
        x = functional.conv2d(x, weights[f"{name}.0.weight"], None, (stride, 1), (4, 0), groups=x.shape[1])
        return norm(functional.conv2d(norm(x, f"{name}.1").relu(), weights[f"{name}.3.weight"]), f"{name}.4")

    def stage(x, stage_name, blocks):
        for index, (*_, stride, shortcut) in enumerate(blocks):
            name = f"{stage_name}.{index}"
            graphs = weights[f"{name}.gcn.dw_gcn_weight"] * weights[f"{name}.gcn.A"]
            y = torch.einsum("bitv,ivp,io->botp", x, graphs, weights[f"{name}.gcn.pw_gcn_weight"])
            y = in_time(norm(y, f"{name}.tcn.conv.0").relu(), f"{name}.tcn.conv.2", stride)
            if shortcut:
                y = y + (in_time(x, f"{name}.residual.0", stride) if stride > 1 else x)
            x = y.relu()
        return x

    def stream(array, norm_name, name):
        x = norm(torch.from_numpy(array).permute(0, 2, 3, 4, 1).reshape(-1, 75, 200), norm_name)
        return stage(x.view(-1, 25, 3, 200).permute(0, 2, 3, 1), name, STREAM)

    joined = torch.cat([stream(places, "data_bn", "skeleton_net"), stream(motion, "motion_bn", "motion_net")], 1)
    encodings = stage(joined, "fusion", FUSION).mean((2, 3)).view(len(places), 2, -1).mean(1)
    return (encodings @ weights["fcn.weight"].flatten(1).T + weights["fcn.bias"]).numpy()


@pytest.mark.parametrize("lengths", [[(1, 0)], [(37, 0)], [(64, 65)], [(0, 150)], [(200, 9), (50, 3)] * 3])
def test_leaving_out_the_padding_changes_nothing(lengths):
    inputs = np.random.default_rng(0).normal(size=(2, len(lengths), 200, 2, 25, 3)).astype(np.float32)
    inputs *= (np.arange(200)[:, None] < np.array(lengths)[:, None])[..., None, None]
    weights = random_weights()
    expected = plain_logits(weights, *inputs)
    assert np.abs(expected - plain_logits(weights, *np.zeros_like(inputs))).max() > 1e-3
    np.testing.assert_allclose(Hpgnet(weights)(*inputs)[0], expected, atol=5e-5)


def test_a_checkpoint_opens_as_a_model_of_ntus_classes(tmp_path, demo):
    torch.save(random_weights(), tmp_path / "mine.pt")
    state = torch.get_rng_state()
    model = load_classifier(tmp_path / "mine.pt")
    inputs = [ModelInput(demo[name]) for name in ("throw-p1-c1", "two-people-meeting-p1-c1")]
    scored = model.classify(inputs)
    assert torch.equal(state, torch.get_rng_state())
    assert model.capabilities == {"classify", "embed"}
    assert (model.classes[0], len(model.classes)) == ("drink water", 60)
    assert "not a published file" in model.about(inputs[0])
    assert model.embed(inputs).shape == (2, 32)
    np.testing.assert_allclose(scored[1].scores, model.predict(inputs[1].clip).scores, atol=1e-5)
    assert scored[0].scores.sum() == pytest.approx(1)


@pytest.mark.parametrize("weights", [{"fc.weight": torch.zeros(60, 256)}, random_weights(classes=120)])
def test_any_other_checkpoint_is_answered_with_the_import_command(tmp_path, weights):
    torch.save(weights, tmp_path / "runs-65.pt")
    with pytest.raises(BadFile, match=r"viewshift import CONFIG.yaml --weights runs-65.pt -o MODEL.onnx"):
        load_classifier(tmp_path / "runs-65.pt")


def test_a_checkpoint_that_is_cut_short_says_so(tmp_path):
    path = tmp_path / "half.pt"
    torch.save(random_weights(), path)
    path.write_bytes(path.read_bytes()[:50_000])
    with pytest.raises(BadFile, match="cut short"):
        load_classifier(path)


def test_the_published_weights_know_ntus_samples(real_data, real_ntu):
    path = real_data / "hpgnet/xview_HPGNet_epoch120_model.pt"
    if not path.exists():
        pytest.skip("VIEWSHIFT_TEST_DATA has no hpgnet folder with the published weights")
    assert describe_classifier(path).protocol == "ntu60-xview"
    model = load_classifier(path)
    clips = [clip for clip in viewshift.open(real_ntu) if clip.action in model.classes and clip.has("skeleton")]
    clips = [clip for clip in clips if clip.camera == 1 and clip.skeleton().people]  # its test side
    scored = model.classify([ModelInput(clip) for clip in clips])
    assert np.mean([result.top_class == clip.action for result, clip in zip(scored, clips, strict=True)]) >= 0.9


def test_a_web_page_that_was_saved_for_the_weights_says_so(tmp_path):
    (tmp_path / "xview.pt").write_text("<!DOCTYPE html>")
    with pytest.raises(BadFile, match="download the raw file"):
        describe_classifier(tmp_path / "xview.pt")
