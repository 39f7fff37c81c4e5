import errno
import os
from itertools import count

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import makers
import tiny
import viewshift
from viewshift.data import splits
from viewshift.models.card import read_card
from viewshift.models.checkpoint import new_network
from viewshift.models.registry import objectives
from viewshift.models.va_lstm.sequences import SkeletonBatch, scored_versions
from viewshift.models.va_lstm.task import VaTask
from viewshift.progress import silent
from viewshift.training.config import load_settings, own_settings, presets
from viewshift.training.loop import train
from viewshift.training.run_folder import RunFolder
from viewshift.training.steps import as_tensors, without_terms


def same_weights(a, b):
    first, second = (load_file(folder / "last.safetensors") for folder in (a, b))
    return all(torch.equal(first[name], second[name]) for name in first)


def after(steps):
    calls = count(1)
    return lambda: next(calls) >= steps


@pytest.mark.parametrize("run", [tiny.va_run, tiny.flow_run])
def test_a_seed_fixes_a_run_and_a_resumed_run_is_the_unbroken_one(tmp_path, run):
    whole, broken, other = (tmp_path / name for name in ("whole", "broken", "other"))
    train(run(whole), report=lambda _: torch.rand(3))  # as another thread might
    assert train(run(broken), stop=after(3)).step == 3
    assert not same_weights(whole, broken)
    train(run(broken, "workers=2", resume=True))
    train(run(other, "seed=1"))
    assert same_weights(whole, broken) and not same_weights(whole, other)
    assert RunFolder(whole).history() == RunFolder(broken).history()


def test_a_run_keeps_its_checkpoints_from_the_untrained_one_within_a_bound(tmp_path):
    train(tiny.va_run(tmp_path / "all", "checks=6"))
    kept = RunFolder(tmp_path / "all").checkpoints()
    assert list(kept) == [read_card(path).training.step for path in kept.values()] == [0, 2, 4, 6, 8, 10, 12]
    assert read_card(kept[0]).provenance == "untrained" and kept[12].name == "last.safetensors"
    train(tiny.va_run(tmp_path / "some", "checks=6", f"history={2.2e-6 * kept[0].stat().st_size}"))
    assert list(RunFolder(tmp_path / "some").checkpoints()) == [0, 6, 12]


def test_a_full_disk_leaves_the_last_checkpoint_whole(tmp_path, monkeypatch):
    def fill_disk(report):
        def fail(_):
            raise OSError(errno.ENOSPC, "No space left on device")

        if report.checkpoint:
            monkeypatch.setattr(os, "fsync", fail)

    with pytest.raises(viewshift.UserError, match="No space left"):
        train(tiny.va_run(tmp_path), report=fill_disk)
    assert viewshift.load_model(tmp_path).card.training.step == 4
    assert not list(tmp_path.glob("*.partial"))


@pytest.mark.parametrize("run", [tiny.va_run, tiny.flow_run])
def test_a_loss_that_is_not_finite_stops_the_run(tmp_path, run):
    with pytest.raises(viewshift.UserError, match=r"step \d+: the (loss|gradient|validation .*) is (nan|inf)"):
        train(run(tmp_path, "lr=1e30", "checks=12"))
    for path in tmp_path.glob("*.safetensors"):
        assert all(weights.isfinite().all() for weights in viewshift.load_model(path).network.parameters())


def test_training_learns(tmp_path):
    last = train(tiny.va_run(tmp_path, "hidden=32", "steps=200", "yaw=45", "checks=1", "lr=0.01"))
    assert last.validation["accuracy"] > 0.5  # chance is an eighth


def test_nothing_is_written_over(tmp_path):
    train(tiny.va_run(tmp_path / "run"), stop=after(1))
    makers.write_ntu(tmp_path / "data", "S001C001P001R001A001", makers.person())
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    for run, cause in (
        (tiny.va_run(tmp_path / "run"), "already holds a run"),
        (tiny.va_run(tmp_path / "run", "lr=0.1", resume=True), "this run has lr"),
        (tiny.va_run(tmp_path / "run", data=tmp_path / "data", resume=True), "other clips|this run has"),
        (tiny.va_run(tmp_path / "data", resume=True), "not an empty folder"),
        (tiny.va_run(tmp_path / "data/run", data=tmp_path / "data"), "inside the data folder"),
    ):
        with pytest.raises(viewshift.UserError, match=cause):
            train(run)
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*.*")}


def test_validation_and_test_performers_are_not_trained_on(tmp_path, demo):
    train(tiny.va_run(tmp_path, "keep=best"))
    trained = set(read_card(tmp_path / "best.safetensors").training.performers)
    tested = {clip.performer for clip in splits.split(demo.clips, splits.PERFORMERS, 1)[1]}
    assert len(trained) == 2 and not trained & tested
    best = max(row.get("accuracy", 0) for row in RunFolder(tmp_path).history())
    assert viewshift.load_model(tmp_path).card.scores["accuracy"] == best


def test_unusable_clips_are_left_out_and_counted(tmp_path):
    makers.write_ntu(tmp_path / "data", "S001C001P001R001A001", makers.person())
    makers.write_ntu(tmp_path / "data", "S001C001P001R001A002", np.zeros((9, 25, 3)))
    (tmp_path / "data/S001C001P001R001A003.skeleton").write_text("5\n")
    reports = []
    train(tiny.va_run(tmp_path / "run", "validation=0", data=tmp_path / "data"), reports.append)
    assert "1 training clips" in reports[0].message and "2 left out" in reports[0].message
    assert [problem.clip[-4:] for problem in reports[0].problems] == ["A002", "A003"]


def test_grouping_by_length_pads_little_and_gives_the_whole_batchs_loss(demo):
    settings = load_settings(
        "va-paper", ["dropout=0", "view_dropout=0", "view_noise=0", "hidden=8", "device=cpu"], "demo"
    )
    task = VaTask(settings, demo.dataset.classes, demo.clips, [], silent)
    network, rng = new_network(task.spec, 0), np.random.default_rng(0)
    examples, cpu = task.examples, torch.device("cpu")
    batch = task.load(np.arange(96), 0, rng)
    assert sum(group.present[..., 0].size for group in batch) < 1.15 * sum(map(len, examples.sequences))
    padded = examples.augmented(SkeletonBatch.of(examples.sequences, 300), examples.labels, 1, rng)
    whole = task.weighted(task.terms(network, as_tensors(padded, cpu)))
    assert sum(without_terms(task.losses(network, as_tensors(batch, cpu), 0), {})).item() == pytest.approx(
        whole.item(), abs=1e-5
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("epoch=3", "unknown setting 'epoch'; did you mean 'epochs'"),
        ("learning_rate=1", "did you mean 'lr'"),
        ("batch_size=0", "batch_size = 0: .* greater than or equal to 1"),
        ("scheme=best", "scheme = 'best': .*'va-rota'"),
        ("lr", "key=value"),
    ],
)
def test_a_wrong_setting_is_named(change, message):
    with pytest.raises(viewshift.UserError, match=message):
        load_settings("va", [change], "ntu")


@pytest.mark.parametrize(("data", "hidden", "batch"), [("ntu", 100, 256), ("sysu", 100, 64), ("sbu", 50, 8)])
def test_va_paper_is_the_papers(data, hidden, batch):
    s = load_settings("va-paper", [], data)
    assert (s.hidden, s.batch_size, s.lr, s.dropout, s.clip_norm, s.optimiser) == (hidden, batch, 0.005, 0.5, 1, "adam")
    assert not any((s.frames, s.yaw, s.tilt, s.mirror, s.swap, s.agreement, s.likeness, s.average, s.weight_decay))


@pytest.mark.parametrize("data", ["ntu", "sbu", "sysu", "own"])
def test_va_paper_follows_the_authors_code_on_ntu_alone(data):
    s = load_settings("va-paper", [], data)
    assert (s.recurrent_gain, s.view_noise, s.view_dropout) == ((0.001, 0.075, 0.5) if data == "ntu" else (1, 0, 0))


def test_a_file_extends_a_preset_and_beats_its_data_set_tables(tmp_path):
    (tmp_path / "mine.toml").write_text('\ufeffextends = "VA-paper"\r\nhidden = 20\r\n', encoding="utf-8")
    settings = load_settings(str(tmp_path / "mine.toml"), ["scheme=S-trans & S-rota"], "sbu")
    assert (settings.hidden, settings.batch_size, settings.scheme) == (20, 8, "s-trans+s-rota")
    assert {own_settings(name, [], "sbu").model for name in presets()} == objectives().keys()


def settings_from(folder, text, dataset="sbu"):
    (folder / "mine.toml").write_text(text)
    return own_settings(str(folder / "mine.toml"), [], dataset)


def test_all_that_a_file_says_is_used(tmp_path):
    assert settings_from(tmp_path, 'extends = "va"\n[for.SBU]\nhidden = 7').hidden == 7
    assert settings_from(tmp_path, 'model = "action"\n[for.Fine-Tune]\nlr = 0.5').lr == 0.5
    assert settings_from(tmp_path, 'extends = "va"\nsteps = 9').steps == 9
    for text in ('extends = "xview"\nepochs = 3', 'extends = "xview"\n[for.sbu]\nepochs = 3'):
        assert (settings_from(tmp_path, text).epochs, settings_from(tmp_path, text).steps) == (3, 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[for.ntu60]\nhidden = 7", r"\[for.ntu60\] names no data set or mode; there are ntu,"),
        ("[for.sbu]\nhidden = 7\n[for.SBU]\nlr = 1", "twice"),
        ("[for.ntu]\nhiden = 7", r"\[for.ntu\]: unknown setting 'hiden'"),
        ("[for.fix]\nlr = 1", "is for a classifier"),
    ],
)
def test_a_table_that_could_do_nothing_is_refused(tmp_path, text, message):
    with pytest.raises(viewshift.UserError, match=message):
        settings_from(tmp_path, text)


@pytest.mark.parametrize("changes", [["frames=0", "mixup=0.2"], ["stride=2"], ["halve_every=5"], ["epochs=2"]])
def test_a_change_that_could_do_nothing_gets_a_warning(tmp_path, changes):
    reports = []
    train(tiny.va_run(tmp_path, *changes), reports.append)
    (warning,) = [note for note in reports[0].notes if "changes nothing with" in note]
    assert warning.startswith(f"warning: {changes[-1].partition('=')[0]} = ")


def test_every_setting_has_a_description():
    for objective in objectives().values():
        fields = objective.settings.model_fields
        assert [key for key, field in fields.items() if not field.description and key != "model"] == []


def test_scores_come_from_the_frame_rate_that_was_trained_on(tmp_path):
    train(tiny.va_run(tmp_path, "frames=0", "stride=4", "steps=1", recipe="va-paper"))
    assert [len(one) for one in scored_versions(makers.pair(20), viewshift.load_model(tmp_path).spec)] == [5]


def test_several_samplings_are_in_the_card_and_together_cover_the_clip(tmp_path):
    train(tiny.va_run(tmp_path, "frames=4", "samplings=3", "mirror=false", "steps=1"))
    spec = viewshift.load_model(tmp_path).spec
    numbered = np.arange(12, dtype=np.float32)[:, None, None, None] + np.ones((1, 1, 25, 3), np.float32)

    def frames(**changes):
        versions = scored_versions(numbered, spec.model_copy(update={"swap": False, **changes}))
        return [one[:, 0, 0, 0].round().tolist() for one in versions]

    assert frames() == [[1, 4, 7, 10], [2, 5, 8, 11], [3, 6, 9, 12]]
    assert frames(frames=0, stride=6) == [[1, 7], [3, 9], [5, 11]]


def test_a_checkpoint_may_be_read_by_whoever_may_read_the_rest_of_its_run(tmp_path):
    train(tiny.va_run(tmp_path, "steps=1"))
    folder = RunFolder(tmp_path)
    assert folder.last.stat().st_mode == folder.state.stat().st_mode == folder.config.stat().st_mode
