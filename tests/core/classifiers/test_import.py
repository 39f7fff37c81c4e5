"""`viewshift import` and `save_classifier`, on one tiny network with the habits of the real ones."""

import argparse
import json
import subprocess
import sys
from contextlib import chdir
from functools import partial

import numpy as np
import onnx
import pytest
import torch
from torch import nn

import viewshift
from viewshift.cli.main import main
from viewshift.errors import BadFile, UserError
from viewshift.models.external.classifiers import exporting
from viewshift.models.external.classifiers.config import read_config
from viewshift.models.external.classifiers.conventions import network_inputs
from viewshift.models.external.classifiers.legacy_code import OnCpu
from viewshift.models.external.classifiers.model import describe_classifier, load_classifier
from viewshift.models.external.classifiers.repository import read_weights, repository_network
from viewshift.models.model_input import ModelInput

pytestmark = pytest.mark.xdist_group("import")  # they share one export

NETWORK = """
import numpy as np
import torch
from torch import nn

class Model(nn.Module):
    def __init__(self, num_class, num_point):
        super().__init__()
        print("building")
        self.graph = torch.from_numpy(np.tri(num_point).astype(np.int)).float()
        self.gain = nn.Parameter(torch.ones(1, device="cuda"))
        self.mix = nn.Conv2d(3, 4, (3, 1))
        self.fc = nn.Linear(4, num_class)
        self.activation = nn.Tanh()
        self.shared = nn.Sequential(self.activation)

    def forward(self, x):
        x = self.mix(x[..., 0] - x[..., 1]) @ self.graph.cuda(x.get_device()) * self.gain.to(x.get_device())
        features = self.shared(x).mean((2, 3))
        return features, self.fc(features).softmax(1)
"""
CONFIG = """
feeder: feeders.feeder_ntu.Feeder
test_feeder_args: {data_path: data/ntu/NTU60_CV.npz, window_size: 16, p_interval: [0.95], bone: True}
model: tiny_gcn.Model
model_args: {num_class: 60, num_point: 25}
"""
SHAPES = {"gain": (1,), "mix.weight": (4, 3, 3, 1), "mix.bias": (4,), "fc.weight": (60, 4), "fc.bias": (60,)}


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    root = tmp_path_factory.mktemp("authors_folder")
    (root / "tiny_gcn.py").write_text(NETWORK)
    (root / "config.yaml").write_text(CONFIG)
    generator = torch.Generator().manual_seed(0)
    weights = {f"module.{name}": 0.3 * torch.randn(shape, generator=generator) for name, shape in SHAPES.items()}
    torch.save({"state_dict": weights, "best": np.float64(0.9), "args": argparse.Namespace(lr=0.1)}, root / "w.pt")
    return root


@pytest.fixture(scope="module")
def imported(repository, tmp_path_factory):
    path = tmp_path_factory.mktemp("laptop") / "tiny.onnx"
    with chdir(repository), pytest.raises(SystemExit) as exit_:
        main(["import", "config.yaml", "--weights", "w.pt", "-o", str(path)])
    assert exit_.value.code == 0
    return path


def test_the_file_answers_as_the_network_does(repository, imported, demo):
    model = load_classifier(imported)
    inputs = [ModelInput(demo[name]) for name in ("kick-p2-c1", "two-people-meeting-p2-c2")]
    batch = np.stack([network_inputs(given.skeleton(), model.description)[0] for given in inputs])
    config = read_config(repository / "config.yaml")
    with repository_network(config, repository / "w.pt", repository) as network, OnCpu(), torch.no_grad():
        features, scores = network(torch.from_numpy(batch).permute(0, 4, 1, 3, 2))
    np.testing.assert_allclose([result.scores for result in model.classify(inputs)], scores, atol=1e-6)
    np.testing.assert_allclose(model.embed(inputs), features, atol=1e-5)
    assert (model.description.stream, model.description.frames, model.training.protocol) == ("bone", 16, "ntu60-xview")
    assert "int" not in vars(np)


def test_the_file_names_nothing_on_its_authors_machine(imported):
    content = imported.read_bytes()
    assert not any(word in content for word in (b"authors_folder", b"tiny_gcn", b"site-packages", b".py"))


def test_the_file_opens_without_the_repository_and_without_torch(imported):
    script = (
        "import os, sys, viewshift;"
        "result = viewshift.load_model('tiny.onnx').predict(viewshift.open('demo')['kick-p1-c1']);"
        "print(len(result.scores), 'torch' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=imported.parent, capture_output=True, text=True)
    assert done.stdout.split() == ["60", "False", "1"], done.stderr


def with_card(**changes):
    def change(model):
        model.metadata_props[0].value = json.dumps(json.loads(model.metadata_props[0].value) | changes)

    return change


def with_external_weights(model):
    tensor = model.graph.initializer[0]
    onnx.external_data_helper.set_external_data(tensor, "weights.bin")
    tensor.ClearField("raw_data")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (with_external_weights, "keeps weights in other files"),
        (lambda model: setattr(model.graph.node[0], "domain", "my.ops"), "not one of ONNX's own"),
        (lambda model: model.ClearField("metadata_props"), "has no viewshift card"),
        (with_card(version=99), "newer viewshift"),
        (with_card(convention="other"), "bad card: convention"),
        (with_card(frames=64), "not what its card says"),
        (with_card(classes=["a", "b"]), "not what its card says"),
    ],
)
def test_a_file_that_is_not_whole_in_itself_is_refused(imported, tmp_path, change, message):
    model = onnx.load(imported)
    change(model)
    (tmp_path / "changed.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(BadFile, match=message):
        load_classifier(tmp_path / "changed.onnx")


def test_a_file_that_is_cut_short_says_so(imported, tmp_path):
    (tmp_path / "half.onnx").write_bytes(imported.read_bytes()[:1000])
    with pytest.raises(BadFile, match="cut short"):
        describe_classifier(tmp_path / "half.onnx")


def test_the_command_names_what_is_wrong(repository, imported, cli, tmp_path):
    def answer(config="config.yaml", weights="w.pt", out=tmp_path / "m.onnx"):
        return cli("import", config, "--weights", weights, "-o", out, status=2)

    weights = dict(read_weights(repository / "w.pt"))
    torch.save(weights | {"module.fc.bias": torch.zeros(120)}, tmp_path / "other.pt")
    torch.save(nn.Identity(), tmp_path / "whole.pt")
    (tmp_path / "changed.yaml").write_text(CONFIG.replace("25}", "25, depth: 3}"))
    with chdir(repository):
        assert "already exists" in answer(out=imported)
        assert "ends in .onnx" in answer(out=tmp_path / "m.pt")
        assert "fc.bias is (120,) in the file, and (60,) in the network" in answer(weights=tmp_path / "other.pt")
        assert "model.state_dict()" in answer(weights=tmp_path / "whole.pt")
        assert "unexpected keyword argument 'depth'" in answer(config=tmp_path / "changed.yaml")
    with chdir(tmp_path):
        assert "repository's top folder" in answer(repository / "config.yaml", repository / "w.pt")
    assert not (tmp_path / "m.onnx").exists()


@pytest.fixture
def save_tiny(imported, monkeypatch, tmp_path):
    """Save a network as if the exporter had made the tiny network's graph of it, as each export takes seconds."""
    monkeypatch.setattr(exporting, "_exported", lambda adapter, example: onnx.load(imported))
    settings = {"classes": "ntu60", "convention": "ctr-gcn", "stream": "bone", "frames": 16}
    return partial(viewshift.save_classifier, path=tmp_path / "m.onnx", **settings)


@pytest.fixture
def tiny(repository):
    with repository_network(read_config(repository / "config.yaml"), repository / "w.pt", repository) as network:
        return network


class Backbone(nn.BatchNorm1d):
    """It takes pyskl's order of axes, and has a batch norm that never saw a batch."""

    def forward(self, x):
        return x.permute(0, 4, 2, 3, 1)


class BaseRecognizer(nn.Module):
    """Built as pyskl's are, whose own forward is of no use here."""

    def __init__(self, head):
        super().__init__()
        self.backbone = Backbone(1)
        self.cls_head = head


def test_save_classifier_takes_a_recognizer_and_leaves_it_as_it_is(save_tiny, tiny, tmp_path):
    network = BaseRecognizer(tiny)
    state = torch.get_rng_state()
    save_tiny(nn.DataParallel(network), axes="NMTVC")
    card = describe_classifier(tmp_path / "m.onnx")
    assert (card.name, card.provenance) == ("m", "imported, untrained")
    assert network.training and torch.equal(state, torch.get_rng_state())


def test_nothing_is_written_unless_the_file_agrees_with_the_network(save_tiny, tiny, tmp_path):
    tiny.gain.data *= 1.1
    with pytest.raises(UserError, match="differs from the network"):
        save_tiny(tiny)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (nn.Flatten(), r"gives \(1, 45000\) for one clip, and must give one row of 2"),
        (nn.Linear(7, 2), r"failed on an input of \(1, 3, 300, 25, 2\)"),
        ({}, "must be a torch.nn.Module"),
    ],
)
def test_what_is_no_such_classifier_is_refused(tmp_path, network, message):
    with pytest.raises(UserError, match=message):
        viewshift.save_classifier(network, tmp_path / "m.onnx", classes=["a", "b"], convention="st-gcn")
    assert list(tmp_path.iterdir()) == []


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.onnx").open("wb") as file:
        file.truncate(3 * 10**9)
    with pytest.raises(BadFile, match="larger than"):
        describe_classifier(tmp_path / "huge.onnx")


class LikeSgn(nn.Module):
    """It takes (N, 20, 75), and keeps codes for a fixed batch in attributes that are no buffers."""

    def __init__(self):
        super().__init__()
        self.spa = torch.eye(25).repeat(160, 20, 1, 1)
        self.tem = torch.arange(20.0).repeat(160, 1)
        self.fc = nn.Linear(25 * 28, 60)

    def forward(self, x):
        clips, frames, _ = x.size()
        joints = torch.cat([x.view(clips, frames, 25, 3), self.spa], -1).flatten(2)
        return self.fc((joints * self.tem[..., None]).mean(1) / 10)


def test_sgn_is_saved_as_it_was_built_and_gives_its_own_scores(tmp_path, demo):
    network = LikeSgn()
    viewshift.save_classifier(network, tmp_path / "sgn.onnx", classes="ntu60", convention="sgn")
    model, clip = load_classifier(tmp_path / "sgn.onnx"), demo["kick-p1-c1"]
    (joints,) = network_inputs(clip.bodies(), model.description)
    expected = network(torch.tensor(joints).reshape(1, 20, 75).repeat(160, 1, 1))[0].softmax(0)
    np.testing.assert_allclose(model.predict(clip).scores, expected.detach(), atol=1e-6)


@pytest.mark.parametrize(
    ("options", "cause"), [({"axes": "NT(VC)"}, "axes"), ({"axes": "NT(MVC"}, "axes"), ({"people": 2}, "people")]
)
def test_what_sgn_cannot_take_is_refused(options, cause, tmp_path):
    with pytest.raises(UserError, match=f"{cause} .*must be"):
        viewshift.save_classifier(LikeSgn(), tmp_path / "sgn.onnx", classes="ntu60", convention="sgn", **options)
