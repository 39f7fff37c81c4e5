"""Each part of the `va` and `va-paper` presets does its job in a training step."""

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import tiny
from viewshift.geometry.layouts import layout_named
from viewshift.geometry.rotations import from_angles
from viewshift.models.va_lstm.sequences import SkeletonBatch
from viewshift.models.va_lstm.settings import VaSettings
from viewshift.models.va_lstm.task import VaTask
from viewshift.progress import silent
from viewshift.training.config import load_settings
from viewshift.training.loop import train
from viewshift.training.muon import Muon
from viewshift.training.run_folder import RunFolder
from viewshift.training.state import State
from viewshift.training.steps import as_tensors, without_terms

VIEW_LOSSES = ("agreement", "steadiness", "likeness", "facing", "upright")
CLIPS, FRAMES = 6, 5
CPU = torch.device("cpu")


class Probe:
    """Stands in for the network. Its camera and its scores are given, and it keeps what it was shown."""

    def __init__(self, pans=None, scores=None):
        self.pans, self.scores = pans, scores

    def viewpoint(self, joints, dropout):
        """Each clip is centred, and panned by `pans(joints)` degrees, which are given by clip or by clip and frame."""
        self.seen = joints.numpy()
        degrees = np.broadcast_to(self.pans(joints) if self.pans else 0, joints.shape[:2])
        angles = np.radians(degrees)[..., None] * [0, 1, 0]
        rotation = torch.from_numpy(from_angles(angles.reshape(-1, 3))).float().unflatten(0, degrees.shape)
        return rotation, joints[:, :1, 0, 0].expand(-1, joints.shape[1], -1)

    def logits(self, joints, *_):
        self.shown = joints.numpy()
        return torch.zeros(len(joints), 8) if self.scores is None else self.scores


@pytest.fixture(scope="module")
def step(demo):
    """The loss of one batch under a recipe that has only those settings, and that batch."""
    clips = [demo["wave-p1-c1"]]

    def step(probe, apart=0.0, **settings):
        task = VaTask(VaSettings(frames=FRAMES, people=1, **settings), demo.dataset.classes, clips, [], silent)
        pose = task.examples.sequences[0][:1] - task.examples.sequences[0][0, 0, 0]
        left, right = layout_named(task.spec.layout).pair("shoulder")
        x, _, z = pose[0, 0, right] - pose[0, 0, left]
        facing = pose @ np.array([[x, 0, -z], [0, np.hypot(x, z), 0], [z, 0, x]], np.float32) / np.hypot(x, z)
        batch = SkeletonBatch.of([(facing + np.float32([apart * i, 0, 3])).repeat(FRAMES, 0) for i in range(CLIPS)])
        group = task.examples.augmented(batch, np.arange(CLIPS), 1, np.random.default_rng(0))
        return task.weighted(task.terms(probe, as_tensors(group, CPU))).item(), batch.joints

    return step


def each_clip_its_own_way(joints):
    return np.linspace(-60, 60, len(joints))[:, None]


@pytest.mark.parametrize(
    ("name", "bad_camera"),
    [
        ("agreement", each_clip_its_own_way),  # so the two copies of a clip differ
        ("steadiness", lambda joints: 40 * (np.arange(FRAMES) % 2)),
        ("likeness", each_clip_its_own_way),
        ("facing", each_clip_its_own_way),
        ("upright", lambda joints: 90),
    ],
)
def test_each_viewpoint_loss_prefers_the_camera_that_it_asks_for(step, name, bad_camera):
    def cost(camera, weight):
        return step(Probe(camera), **{name: weight})[0] - np.log(8)

    assert cost(bad_camera, 0) == pytest.approx(0, abs=1e-5)
    assert cost(bad_camera, 1) > 0.02 + 3 * cost(None, 1)
    assert cost(bad_camera, 2) == pytest.approx(2 * cost(bad_camera, 1), rel=1e-3)


@pytest.mark.parametrize("name", VIEW_LOSSES)
def test_each_viewpoint_loss_reaches_the_cameras_weights(demo, name):
    def gradient(weight):
        settings = VaSettings(**{"frames": 4, "hidden": 4, "yaw": 90, "agreement": 1e-9, name: weight})
        task = VaTask(settings, demo.dataset.classes, demo.clips[:6], [], silent)
        network, noise = task.network(), torch.Generator().manual_seed(0)
        for weights in network.parameters():  # or the camera would stand still
            weights.data += 0.1 * torch.randn(weights.shape, generator=noise)
        batch = as_tensors(task.load(np.arange(6), 0, np.random.default_rng(0)), CPU)
        sum(without_terms(task.losses(network, batch, 0), {})).backward()
        return torch.cat([weights.grad.ravel() for weights in network.parameters()])

    assert (gradient(1) - gradient(1e-9)).norm() > 1e-3


def bone_lengths(joints):
    parents, children = np.transpose(layout_named("ntu25").bones)
    return np.linalg.norm(joints[..., children, :] - joints[..., parents, :], axis=-1)[:, :, 0]


@pytest.mark.parametrize(("name", "keeps_heights"), [("yaw", True), ("tilt", False)])
def test_turns_show_each_clip_from_another_side_and_keep_its_shape(step, name, keeps_heights):
    _, given = step(probe := Probe(), scheme="raw", **{name: 45})
    assert np.allclose(bone_lengths(probe.shown), bone_lengths(given), atol=1e-5)
    assert np.allclose(probe.shown[..., 1], given[..., 1], atol=1e-5) == keeps_heights
    assert probe.shown.std(0).max() > 0.03 and np.allclose(probe.shown.std(1), 0, atol=1e-5)


@pytest.mark.parametrize(("name", "in_proportion"), [("scale", True), ("limbs", False)])
def test_body_changes_stretch_the_bones_within_bounds_for_a_whole_clip(step, name, in_proportion):
    _, given = step(probe := Probe(), scheme="raw", **{name: 0.2})
    stretch = bone_lengths(probe.shown) / bone_lengths(given)
    assert 0.1 < np.abs(stretch - 1).max() < 0.201 and np.ptp(stretch, axis=1).max() < 1e-3
    assert (np.ptp(stretch, axis=2).max() < 1e-3) == in_proportion


def test_mixup_blends_clips_and_their_labels_by_the_same_shares(step):
    scores = torch.arange(8.0).square().expand(CLIPS, 8)
    loss, given = step(probe := Probe(scores=scores), apart=1.0, scheme="raw", mixup=2)
    shares = ((probe.shown - given)[..., 0] / (np.roll(given, 1, 0) - given)[..., 0]).mean((1, 2, 3))
    assert np.all((shares > 0.01) & (shares < 0.99))
    costs = -scores[0].log_softmax(0).numpy()[:CLIPS]
    assert loss == pytest.approx(np.mean((1 - shares) * costs + shares * np.roll(costs, 1)), rel=1e-4)


def test_view_noise_reaches_the_camera_and_not_the_main_network(step):
    plain, noisy = Probe(), Probe()
    step(plain)
    step(noisy, view_noise=0.075)
    assert (noisy.seen - plain.seen).std() == pytest.approx(0.075, rel=0.1)
    assert np.allclose(bone_lengths(noisy.shown), bone_lengths(plain.shown), atol=1e-5)


def test_view_dropout_shakes_the_camera_in_training_and_the_gain_scales_the_recurrent_weights(demo):
    def loss(seed, **settings):
        task = VaTask(VaSettings(hidden=4, dropout=0, **settings), demo.dataset.classes, demo.clips[:2], [], silent)
        network = task.network()
        for lstm in (network.rotate.lstm, network.main[2]):
            assert torch.linalg.svdvals(lstm.weight_hh_l0).tolist() == pytest.approx([0.001] * 4, rel=1e-3)
        network.rotate.out.weight.data.fill_(1)
        batch = as_tensors(task.load(np.arange(2), 0, np.random.default_rng(seed)), CPU)
        return sum(without_terms(task.losses(network, batch, 0), {})).item()

    assert loss(0, recurrent_gain=0.001) == loss(1, recurrent_gain=0.001)
    assert loss(0, recurrent_gain=0.001, view_dropout=0.5) != loss(1, recurrent_gain=0.001, view_dropout=0.5)


def rates(out, monkeypatch, *changes):
    """The learning rate that Adam had at each step of a run."""
    seen, adams = [], torch.optim.Adam.step
    monkeypatch.setattr(torch.optim.Adam, "step", lambda self: (seen.append(self.param_groups[0]["lr"]), adams(self)))
    train(tiny.va_run(out, "lr=0.01", "hidden=2", "batch_size=2", "checks=1", "validation=0", *changes))
    return np.array(seen) / 0.01


def test_one_cycle_warms_up_and_then_falls_along_a_cosine(tmp_path, monkeypatch):
    factors = rates(tmp_path, monkeypatch, "steps=40")
    assert factors[[0, 1, 20, 39]] == pytest.approx([0.5, 1, 0.505, 0.0115], abs=0.003)
    assert np.all(np.diff(factors[1:]) < 0)


def test_halve_halves(tmp_path, monkeypatch):
    factors = rates(tmp_path, monkeypatch, "steps=5", "schedule=halve", "halve_every=2")
    assert factors == pytest.approx([1, 1, 0.5, 0.5, 0.25])


def test_a_plateau_cuts_the_rate_and_a_resumed_run_remembers_it(tmp_path, monkeypatch):
    scores = iter([0.5, 0.6, 0.6, 0.4, 0.4, 0.4, 0.4, 0.4, 0.7, 0.1])
    monkeypatch.setattr(VaTask, "validate", lambda *_: {"accuracy": next(scores)})
    factors, advance = [], State.advance
    monkeypatch.setattr(State, "advance", lambda self, factor: (factors.append(factor), advance(self, factor)))
    run = tiny.va_run(tmp_path, "steps=10", "checks=10", "schedule=plateau", "patience=2", resume=True)
    train(run, stop=lambda: len(factors) == 5)
    train(run)
    assert factors == pytest.approx([1] * 4 + [0.1] * 4 + [0.01] * 2)


def test_checkpoints_hold_a_running_mean_of_the_weights(tmp_path):
    folder, name, raw = RunFolder(tmp_path), "classify.weight", []

    def keep(report):
        if report.checkpoint:
            raw.append(load_file(folder.state)[f"network/{name}"].clone())

    train(tiny.va_run(tmp_path, "checks=12", "average=0.125", "schedule=constant", "validation=0"), keep)
    before, last = (load_file(folder.checkpoints()[step])[name] for step in (11, 12))
    assert torch.allclose(last, before + (raw[-1] - before) / 1.5, atol=1e-7)  # over 0.125 of 12 steps
    assert not torch.allclose(last, raw[-1], atol=1e-4)


def test_muon_moves_a_matrix_about_as_far_in_its_gradients_weak_directions_as_in_the_strong():
    layer, noise = torch.nn.Linear(16, 24, bias=False), torch.Generator().manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(24, 16, generator=noise), full_matrices=False)
    before = layer.weight.detach().clone()
    state = State(layer, VaSettings(optimiser="muon", lr=0.1), 1, {})
    layer.weight.grad = left @ torch.logspace(0, -1.3, 16).diag() @ right  # twenty to one
    state.advance(1)
    moves = (left.T @ (before - layer.weight.detach()) @ right.T).diag() / (0.1 * 0.2 * 24**0.5)
    assert moves.min() > 0.6 and moves.max() < 1.3


def test_muon_moves_weights_of_one_shape_together_as_it_would_each_alone():
    noise = torch.Generator().manual_seed(0)
    shapes = [(16, 24), (40, 16), (16, 24), (16, 16, 3, 3), (40, 16), (16, 16, 3, 3)]
    together = [torch.randn(shape, generator=noise) for shape in shapes]
    alone = [weights.clone() for weights in together]
    optimisers = [Muon([{"params": some, "lr": 0.1}], 0.05) for some in (together, *([one] for one in alone))]
    for _ in range(3):
        for size, (one, other) in enumerate(zip(together, alone, strict=True)):
            one.grad = other.grad = 10**size * torch.randn(one.shape, generator=noise)
        for optimiser in optimisers:
            optimiser.step()
    assert all(torch.allclose(one, other, atol=1e-5) for one, other in zip(together, alone, strict=True))


def test_the_va_preset_has_all_of_these():
    settings = load_settings("va", [], "nucla")
    assert all(getattr(settings, name) for name in (*VIEW_LOSSES, "yaw", "tilt", "scale", "limbs", "mixup", "average"))
    assert (settings.schedule, settings.optimiser) == ("one-cycle", "muon")
