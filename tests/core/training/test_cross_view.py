import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import tiny
import viewshift
from viewshift.data.io import images
from viewshift.evaluation.evaluate import evaluate
from viewshift.evaluation.leakage import copies
from viewshift.evaluation.metrics.view_probe import ViewProbe
from viewshift.models.card import read_card
from viewshift.models.cross_view.task import FlowTask
from viewshift.progress import silent
from viewshift.sceneflow.crop_sources import depth_crops
from viewshift.training.config import load_settings
from viewshift.training.loop import train
from viewshift.training.run_folder import RunFolder
from viewshift.training.steps import as_tensors


def task_on(clips, *changes):
    return FlowTask(load_settings("xview", [*tiny.FLOW, "bf16=false", *changes], ""), clips, [], silent)


@pytest.mark.parametrize("modality", ["depth", "colour", "flow"])
@pytest.mark.parametrize("depth", ["rendered", "recorded"])
def test_each_input_trains_and_is_all_that_the_encoder_sees(tmp_path, studio_folder, modality, depth):
    train(tiny.flow_run(tmp_path, f"input={modality}", f"depth={depth}", "steps=1", data=studio_folder))
    model = viewshift.load_model(tmp_path)
    assert (model.card.training.clips, model.card.training.performers) == (3, (1,))
    (source,) = depth_crops(viewshift.open(studio_folder).clips[0], model.crop_format, depth)[:1]
    for name in ("depth", "colour", "flow"):
        if getattr(source, name) is not None:
            turned = replace(source, **{name: getattr(source, name)[:, :, ::-1]})
            assert torch.equal(model.read_source(source), model.read_source(turned)) == (name != modality)


@pytest.mark.parametrize(
    ("changes", "idle"),
    [
        ((), set()),
        (("adversarial_after=2",), {"view_classifier"}),
        (("adversarial=0",), {"view_classifier"}),
        (("adversarial=0", "reconstruction=0"), {"view_classifier", "own_decoder"}),
    ],
)
def test_an_ablated_part_and_the_waiting_adversary_do_not_learn(tmp_path, changes, idle):
    train(tiny.flow_run(tmp_path, "steps=2", "zero_start=false", "optimiser=adam", *changes))
    first, last = (load_file(path) for path in RunFolder(tmp_path).checkpoints().values())
    learned = {name.split(".")[0] for name in first if not torch.equal(first[name], last[name])}
    assert {name.split(".")[0] for name in first} - learned == idle
    assert ("reconstruction untrained" in read_card(tmp_path / "last.safetensors").provenance) == (len(idle) == 2)


def test_takes_with_a_camera_missing_or_short_count_as_equation_3_has_it(tmp_path, studio_folder):
    data = shutil.copytree(studio_folder, tmp_path / "data")
    shutil.rmtree(data / "nturgb+d_depth_masked/S001C003P002R001A008")
    short = "S001C002P001R001A008"
    for frame in (6, 7, 8):
        (data / f"nturgb+d_depth_masked/{short}/MDepth-0000000{frame}.png").unlink()
    with np.load(path := data / f"nturgb+d_flow/{short}_flow.npz") as stored:
        arrays = dict(stored)
    np.savez(path, **arrays | {"flow": arrays["flow"][:5]})
    for other in (f"nturgb+d_skeletons/{short}.skeleton", f"nturgb+d_rgb/{short}_rgb.avi"):
        (data / other).unlink()

    task = task_on(viewshift.open(data).clips, "balance=false", "decoded=0", "reconstruction=0", "window=3", "step=1")
    batch = [task.examples.windows.window(example, 0) for example in range(5)]
    assert len(task.problems) == 1 and sorted(len(window.others) for window in batch) == [1, 1, 2, 2, 2]
    assert [window.view for window in batch] == [clip.view for clip in task.clips]
    # The decoders start at zero, so the loss is the true flow's own.
    wanted = np.mean([sum(np.square(50 * shot.flow).mean() for shot in window.others) for window in batch])
    tensors = as_tensors(task.load(np.arange(5), 0, None), torch.device("cpu"))
    assert next(task.losses(task.network(), tensors, 0)).item() == pytest.approx(wanted, rel=1e-4)
    # The cameras start together, so a window of the short take lies within its first five frames in each.
    crops = depth_crops(task.clips[0], task.spec.crop_format, "recorded", mates=task.clips)
    assert [len(view.depth) for view in crops] == [8, 5, 8]
    window = batch[0]
    start = next(t for t in range(3) if np.array_equal(crops[0].flow[t : t + 3], window.source.flow))
    for shot, view in zip(window.others, crops[1:], strict=True):
        assert np.array_equal(shot.flow, view.flow[start + shot.moments])


def test_a_clip_that_cannot_be_prepared_is_left_out_with_its_own_fault(tmp_path, studio_folder):
    data = shutil.copytree(studio_folder, tmp_path / "data")
    (data / "nturgb+d_depth_masked/S001C003P002R001A008/MDepth-00000003.png").write_text("no picture")
    (data / "nturgb+d_flow/S001C002P001R001A008_flow.npz").write_text("no arrays")
    causes = {problem.clip: problem.cause for problem in task_on(viewshift.open(data).clips).problems}
    assert len(causes) == 2
    assert "MDepth-00000003.png" in causes["S001C003P002R001A008"] and "_flow.npz" in causes["S001C002P001R001A008"]


def test_a_camera_on_the_other_side_of_a_split_is_no_target_and_no_video_is_decoded(studio_folder, monkeypatch):
    clips = [clip for clip in viewshift.open(studio_folder) if clip.camera != 1]
    task = task_on(clips, "input=colour")
    monkeypatch.setattr(images, "colour_frames", None)
    assert [len(task.examples.windows.window(example, 0).others) for example in range(4)] == [1] * 4
    assert {view.camera for view in depth_crops(clips[0], task.spec.crop_format, "recorded", mates=clips)} == {2, 3}


def test_evaluation_gives_each_figure_its_baseline(tmp_path, studio_folder):
    train(tiny.flow_run(tmp_path, "steps=1", data=studio_folder))
    untrained = viewshift.load_model(RunFolder(tmp_path).at(0))
    result = evaluate(untrained, viewshift.open(studio_folder))
    figures = result["figures"]
    assert [figures[name]["value"] for name in ("cross_view", "reconstruction")] == [1, 1]
    assert "wrong_source" not in figures and "No wrong-source control: it needs two takes." in result["notes"]
    assert figures["cross_view_loss"]["value"] == figures["cross_view_loss"]["baseline"] > 0.001


@pytest.mark.parametrize(("telling", "low", "high"), [(1, 0.9, 1), (0, 0.2, 0.47)])
def test_the_probe_finds_a_view_only_where_it_is_and_does_not_learn_takes_by_heart(telling, low, high):
    rng, probe = np.random.default_rng(0), ViewProbe()
    marks = rng.normal(size=(3, 200))
    for take, view in enumerate(rng.choice(3, 150, p=[0.7, 0.2, 0.1])):
        encodings = np.tile(rng.normal(size=200) + telling * marks[view], (9, 1))
        probe.add(encodings, view, str(take))
        probe.add(encodings, view, str(take))
    accuracy, chance = probe.finish()
    assert low <= accuracy <= high and chance == 1 / 3


def test_xview_paper_is_the_papers():
    s = load_settings("xview-paper", [], "ntu")
    assert (s.size, s.width, s.channels, s.kernel, s.window, s.batch_size) == (224, 64, 64, 7, 6, 8)
    assert (s.optimiser, s.lr, s.weight_decay, s.schedule, s.halve_every) == ("adam", 1e-5, 5e-4, "halve", 20_000)
    assert (s.reconstruction, s.adversarial, s.adversarial_after) == (0.5, 0.05, 5000)
    ours = (s.change, s.guided, s.heading, s.balance, s.decoded, s.zero_start, s.mirror, s.average, s.validation)
    assert not any(ours)


def test_training_clips_are_known_with_or_without_their_joints_and_rendered_again(tmp_path, studio_folder):
    catalogue = viewshift.open(studio_folder)
    depth_alone = viewshift.open(studio_folder / "nturgb+d_depth_masked")
    train(tiny.flow_run(tmp_path, "steps=1", data=studio_folder))
    recorded = read_card(tmp_path / "last.safetensors").training
    from_skeletons = recorded.model_copy(update={"dataset": "ntu", "fingerprints": ("other joints",)})
    for training, data in ((recorded, catalogue), (recorded, depth_alone), (from_skeletons, catalogue)):
        assert [clip.performer for clip in copies(training, data.clips, data.clips, silent).found] == [1] * 3
    assert not copies(
        from_skeletons.model_copy(update={"title": "N-UCLA"}), catalogue.clips, catalogue.clips, silent
    ).found
    assert evaluate(viewshift.load_model(tmp_path), catalogue, protocol="all")["clips"] == 3
