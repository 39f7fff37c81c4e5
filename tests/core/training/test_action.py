import shutil
from itertools import count

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import makers
import tiny
import viewshift
from viewshift.evaluation.leakage import copies
from viewshift.geometry.layouts import KINECT20, NTU25, convert
from viewshift.models.cross_view.inputs import encoder_input
from viewshift.models.cross_view.paper import ABLATION_ROWS, published_loss
from viewshift.models.model_input import ModelInput
from viewshift.models.registry import objectives
from viewshift.progress import silent
from viewshift.sceneflow.crop_sources import depth_crops
from viewshift.training.compare import result_table
from viewshift.training.compare.execution import carry_out
from viewshift.training.compare.result_table import SIDES
from viewshift.training.compare.study import Study, on_encoders
from viewshift.training.config import load_settings, own_settings
from viewshift.training.loop import train
from viewshift.training.run import Run
from viewshift.training.run_folder import RunFolder


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    train(tiny.flow_run(folder := tmp_path_factory.mktemp("Encoder")))
    return folder


def compared(study):
    return result_table.summarise(carry_out(study, lambda _: None, lambda: False, silent))


@pytest.mark.parametrize(
    ("mode", "from_encoder", "moves"), [("scratch", 0, 1e-4), ("fix", 1, 0), ("fine-tune", 1, 1e-5)]
)
def test_each_mode_starts_where_the_paper_does_and_moves_at_its_rates(tmp_path, encoder, mode, from_encoder, moves):
    run = tiny.action_run(tmp_path, f"mode={mode}", f"encoder={encoder}", "steps=1", "bf16=false")
    train(type(run)("action-paper", run.data, run.out, run.changes))
    given, first, last = map(load_file, [encoder / "last.safetensors", *RunFolder(tmp_path).checkpoints().values()])
    name = "onward.from_input.weight"
    assert torch.equal(first[f"action.{name}"], given[name]) == from_encoder
    # Adam's first step is the learning rate itself.
    assert (last[f"action.{name}"] - first[f"action.{name}"]).abs().max() == pytest.approx(moves, rel=0.02)
    assert (last["action.score.weight"] - first["action.score.weight"]).abs().max() == pytest.approx(1e-4, rel=0.02)
    changed = {name for name in first if not torch.equal(first[name], last[name])}
    assert all(name.startswith("action.score" if mode == "fix" else "action.") for name in changed)
    assert str(encoder) not in viewshift.load_model(tmp_path).card.training.command
    assert ("flow untrained" in viewshift.load_model(tmp_path).card.provenance) != from_encoder


def test_a_run_names_its_encoder_by_no_absolute_path_and_resumes_without_it(tmp_path, encoder):
    def begin(name, **options):
        train(tiny.action_run(tmp_path / "here" / name, f"encoder={tmp_path / 'here/encoder'}"), **options)

    def from_config(source, out, resume):
        train(Run(str(tmp_path / source / "config.toml"), ("demo",), tmp_path / out, resume=resume))
        return load_file(tmp_path / out / "last.safetensors")

    shutil.copytree(encoder, tmp_path / "here/encoder")
    calls = count(1)
    begin("run", stop=lambda: next(calls) >= 2)
    assert 'encoder = "../encoder"' in (tmp_path / "here/run/config.toml").read_text()
    other = tiny.action_run(tmp_path / "here/run", f"encoder={encoder}")
    with pytest.raises(viewshift.UserError, match="this run has encoder"):
        train(Run(other.preset, other.data, other.out, other.changes, resume=True))
    (tmp_path / "here").rename(tmp_path / "there")
    repeated = from_config("there/run", "again", resume=False)
    shutil.rmtree(tmp_path / "there/encoder")
    resumed = from_config("there/run", "there/run", resume=True)
    assert all(torch.equal(repeated[name], resumed[name]) for name in repeated)
    assert viewshift.load_model(tmp_path / "there/run").card.training.pretraining.step == 4


def test_action_paper_is_the_papers():
    for mode, halved in (("scratch", 20_000), ("fix", 10_000), ("fine-tune", 10_000)):
        s = own_settings("action-paper", [f"mode={mode}"], "ntu")
        assert (s.batch_size, s.optimiser, s.weight_decay, s.halve_every) == (16, "adam", 5e-4, halved)


def test_scores_are_the_mean_of_ten_even_sequences_and_the_flow_is_the_encoders(tmp_path, encoder, demo):
    train(tiny.action_run(tmp_path, f"encoder={encoder}"))
    model, clip = viewshift.load_model(tmp_path), demo["kick-p4-c2"]
    (crop,) = depth_crops(clip, model.crop_format, alone=True)
    frames = np.linspace(0, len(crop.depth) - 13, 10).round().astype(int)[:, None] + np.arange(0, 12, 2)
    windows = torch.from_numpy(np.stack([encoder_input(model.spec, crop, row, row + 2) for row in frames]))
    classifier, result = model.network.action, model.predict(clip)
    assert np.allclose(result.scores, classifier.logits(classifier(windows)).softmax(1).mean(0).detach(), atol=1e-5)
    assert result.classes == demo.dataset.classes and model.embed([ModelInput(clip)]).shape == (1, 24)
    plain = viewshift.load_model(encoder).predict(clip)
    assert np.array_equal(result.predicted, plain.predicted) and plain.scores is None


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ([], "needs an encoder"),
        (["encoder=nucla-va"], "not a cross-view model"),
        (["encoder=studio-depth", "input=flow"], "has input = 'depth', not 'flow'"),
    ],
)
def test_a_wrong_encoder_is_named(changes, cause):
    with pytest.raises(viewshift.UserError, match=cause):
        load_settings("action", changes, "ntu")


def test_an_encoder_that_saw_the_test_clips_is_refused(tmp_path):
    for seed, name in enumerate(("C001P001", "C002P001", "C001P003", "C002P003")):
        makers.write_ntu(tmp_path / "data", f"S001{name}R001A001", makers.person(6, seed=seed))
    train(tiny.flow_run(tmp_path / "xsub", "protocol=ntu60-xsub", "steps=1", data=tmp_path / "data"))
    with pytest.raises(viewshift.UserError, match="trained on 1 of this run's test clips"):
        train(
            tiny.action_run(tmp_path / "b", f"encoder={tmp_path}/xsub", "protocol=ntu60-xview", data=tmp_path / "data")
        )


def test_an_encoders_clips_are_known_in_other_files_and_through_its_classifier(tmp_path, encoder, demo):
    for performer, name in ((1, "kick-p4-c1"), (2, "kick-p1-c1")):  # the encoder was trained on the second
        makers.write_own(tmp_path / f"own/{name}.npz", demo[name].skeleton().joints, label="kick", performer=performer)
    with pytest.raises(viewshift.UserError, match="encoder was trained on 1 of this run's test clips"):
        train(tiny.action_run(tmp_path / "refused", f"encoder={encoder}", data=tmp_path / "own"))

    (tmp_path / "own/kick-p1-c1.npz").unlink()
    makers.write_own(tmp_path / "own/new.npz", makers.person(6), label="wave", performer=2)
    train(tiny.action_run(tmp_path / "run", f"encoder={encoder}", "steps=1", data=tmp_path / "own"))
    training = RunFolder(tmp_path / "run").training()
    assert copies(training, [demo["kick-p1-c1"]], demo.clips, silent).found == {demo["kick-p1-c1"]}


def test_a_moved_encoder_is_known_with_or_without_its_fingerprints(encoder):
    settings, stored = (own_settings("action", [f"encoder={path}"], "demo") for path in (encoder, encoder / "gone"))
    theirs = RunFolder(encoder).training()
    for differences, same in (({}, True), ({"fingerprints": ()}, True), ({"fingerprints": ("other",)}, False)):
        resumed_from = theirs.model_copy(update={"pretraining": theirs.model_copy(update=differences)})
        assert settings.names_same_model("encoder", stored, resumed_from) == same


def test_tables_1_and_2_are_built_under_the_cross_view_protocols(tmp_path, monkeypatch):
    monkeypatch.setitem(SIDES, "ntu60-xview", [(24, 12)])
    for seed, (action, camera) in enumerate(np.ndindex(12, 3)):
        makers.write_ntu(tmp_path / "ntu", f"S001C00{camera + 1}P001R001A{action + 1:03d}", makers.person(3, seed=seed))
    data, one, changes = (str(tmp_path / "ntu"),), tmp_path / "one", ("validation=0", "steps=1")
    first = compared(Study("xview", data, one, list(ABLATION_ROWS), tiny.FLOW + changes, ["ntu60-xview-8to1"], 1))
    assert [line.paper for line in first] == [0.0238, 0.0223, 0.0220]
    assert result_table.grid(first)[0][-3:] == ["loss", "paper's loss", "loss of zero flow"]
    rest = (tiny.ACTION + changes, ["ntu60-xview"], 1, (), one)
    second = compared(Study("action", data, tmp_path / "two", on_encoders(objectives()["action"], one), *rest))
    assert [line.paper for line in second] == [37.7, 53.9, 57.0, 60.1, 63.9]
    assert all("accuracy" in line.figures and line.rendered for line in second)
    assert published_loss(own_settings("xview-paper", ["input=colour"], "ntu"), "ntu60-xsub", {}) == 0.0254


@pytest.mark.parametrize(
    ("write", "names", "figures"),
    [
        (makers.write_msr, ["a01_s01_e01", "a02_s01_e01", "a01_s02_e01"], [42.5, 82.3]),
        (makers.write_nucla_frames, ["a01_s01_e00_v01", "a02_s01_e00_v02", "a01_s02_e00_v03"], [35.8, 62.5]),
    ],
)
def test_an_encoder_transfers_to_the_first_kinects_depth(tmp_path, encoder, write, names, figures, monkeypatch):
    for protocol in ("msr-xsub", "nucla-view3"):
        monkeypatch.setitem(SIDES, protocol, [(2, 1)])
    for seed, name in enumerate(names):
        write(tmp_path / "data", name, convert(makers.person(3, seed=seed), NTU25, KINECT20))
    changes = (*tiny.ACTION, "validation=0", "steps=1", f"encoder={encoder}", "protocol=auto")
    lines = compared(
        Study("action", (str(tmp_path / "data"),), tmp_path / "out", ["scratch", "fine-tune"], changes, seeds=1)
    )
    assert [line.paper for line in lines] == figures
    assert all("accuracy" in line.figures and not line.rendered for line in lines)
