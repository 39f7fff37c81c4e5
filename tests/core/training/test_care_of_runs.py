"""A run is not mixed with another, loses nothing in silence, and outlasts a reader of its files."""

import os
import shutil
import sys
from itertools import count
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import makers
import tiny
import viewshift
from viewshift import files
from viewshift.data.formats import ntu
from viewshift.models.card import read_card
from viewshift.progress import silent
from viewshift.training import config
from viewshift.training.loop import train
from viewshift.training.run_data import difference, identity
from viewshift.training.run_folder import RunFolder


def after(steps):
    calls = count(1)
    return lambda: next(calls) >= steps


def write_own(folder, number, label=None, seed=None):
    joints = makers.person(4, seed=seed or number)
    return makers.write_own(
        folder / f"{number}.npz", joints, label=label or "ab"[number % 2], performer=1 + number // 2
    )


def test_a_run_that_is_being_written_is_refused_to_a_second_writer(tmp_path):
    def intrude(report):
        if report.step == 4:
            with pytest.raises(viewshift.UserError, match="being written by another process"):
                train(tiny.va_run(tmp_path, resume=True))

    train(tiny.va_run(tmp_path), intrude)
    assert [row["step"] for row in RunFolder(tmp_path).history()] == [*range(1, 13)]


@pytest.mark.parametrize(("resume", "message"), [(False, "already holds a run"), (True, "this run has seed")])
def test_a_run_that_began_while_another_read_its_data_is_not_written_over(tmp_path, resume, message):
    def overtake(*_):
        if not RunFolder(tmp_path).config.exists():
            train(tiny.va_run(tmp_path, "seed=1", "steps=1"))

    with pytest.raises(viewshift.UserError, match=message):
        train(tiny.va_run(tmp_path, resume=resume), progress=overtake)
    assert RunFolder(tmp_path).settings().seed == 1


def test_train_names_files_that_cannot_be_listed_and_clips_without_a_label(tmp_path, cli):
    paths = [write_own(tmp_path / "own", number) for number in range(6)]
    paths[1].write_bytes(paths[1].read_bytes()[:200])
    makers.write_own(paths[2], makers.person(4), performer=2)
    words = ("train", "va", "--data", tmp_path / "own", *tiny.sets([*tiny.VA, "steps=1"]), "--out")
    causes = [problem["cause"] for problem in cli(*words, tmp_path / "a", "--json")["problems"]]
    assert len(causes) == 2 and "1.npz" in causes[0] and "has no label" in causes[1]
    assert [problem.cause for problem in RunFolder(tmp_path / "a").left_out()] == causes
    said = cli(*words, tmp_path / "b")
    assert "2 left out" in said and all(cause in said for cause in causes)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no names that are not Unicode")
def test_folders_with_latin_1_names_serve_for_data_and_run(tmp_path):
    home = tmp_path / os.fsdecode(b"caf\xe9")
    paths = [write_own(home / "own", number) for number in range(6)]
    paths[1].write_bytes(b"PK")
    run = tiny.va_run(home / home.name, data=home / "own", resume=True)
    train(run, stop=after(1))
    assert train(run).step == 12
    assert read_card(RunFolder(run.out).last).name == "caf?" and len(RunFolder(run.out).left_out()) == 1


def test_clips_that_the_protocol_excludes_are_named(tmp_path):
    names = ("S001C001P001R001A001", ntu.MISSING_SKELETONS[0], "S018C001P008R001A061")
    for name in names:
        makers.write_ntu(tmp_path / "ntu", name, makers.person(4))
    reports = []
    train(tiny.va_run(tmp_path / "run", "steps=1", "protocol=ntu60-xsub", data=tmp_path / "ntu"), reports.append)
    assert [problem.clip for problem in reports[0].problems] == [*names[1:]]


@pytest.mark.parametrize(("change", "message"), [({"label": "b"}, "other labels"), ({"seed": 99}, "other joints")])
def test_a_run_is_not_resumed_on_changed_clips(tmp_path, change, message):
    for number in range(6):
        write_own(tmp_path / "own", number)
    run = tiny.va_run(tmp_path / "run", "validation=0", data=tmp_path / "own", resume=True)
    train(run, stop=after(1))
    write_own(tmp_path / "own", 0, **change)
    with pytest.raises(viewshift.UserError, match=message):
        train(run)


def test_other_depth_is_other_data_and_a_copy_is_not(tmp_path, studio_folder):
    def of(folder):
        return identity(viewshift.open(folder).clips, True, silent)

    copy = shutil.copytree(studio_folder, tmp_path / "copy")
    assert difference(of(studio_folder), of(copy)) is None
    one, other, *_ = (clip.files["masked depth"] for clip in viewshift.open(copy).clips)
    shutil.copytree(other, one, dirs_exist_ok=True)
    assert "other depth" in difference(of(studio_folder), of(copy))


def test_a_run_keeps_what_its_preset_said_then_and_says_so(tmp_path, monkeypatch):
    preset = tmp_path / "va.toml"
    preset.write_text(config.presets()["va"].read_text())
    monkeypatch.setattr(config, "presets", lambda: {"va": preset})
    train(tiny.va_run(tmp_path / "run"), stop=after(1))
    preset.write_text(preset.read_text().replace("yaw = 90", "yaw = 10"))
    reports = []
    train(tiny.va_run(tmp_path / "run", resume=True), reports.append)
    assert reports[0].notes == ("va has changed since this work began, which keeps yaw=90.0.",)
    assert RunFolder(tmp_path / "run").settings().yaw == 90


@pytest.fixture
def held_open(monkeypatch):
    """The names of the files that cannot be replaced, as on Windows while a program reads them."""
    names, replace = set(), Path.replace

    def refuse(source, target):
        if target.name in names and target.exists():
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", refuse)
    monkeypatch.setattr(files, "READER_SECONDS", 0)
    return names


def test_a_reader_of_the_checkpoints_delays_them_and_loses_none(tmp_path, held_open):
    def read_until_the_last_step(report):
        notes.extend(report.notes)
        if report.step == 11:
            held_open.clear()

    notes, changes = [], ("keep=best", "checks=6", "lr=0.03")
    train(tiny.va_run(tmp_path / "unread", *changes))
    held_open.update(["last.safetensors", "best.safetensors"])
    train(tiny.va_run(tmp_path / "read", *changes), read_until_the_last_step)
    assert {Path(note.split(" is open")[0]).stem for note in notes} == {"last", "best"}
    for name in ("last", "best"):
        one, other = (load_file(tmp_path / run / f"{name}.safetensors") for run in ("unread", "read"))
        assert all(torch.equal(one[key], other[key]) for key in one)


def test_a_run_whose_last_save_is_refused_is_finished_by_resuming(tmp_path, held_open):
    held_open.add("last.safetensors")
    with pytest.raises(viewshift.UserError, match="close the program that has it open"):
        train(tiny.va_run(tmp_path))
    held_open.clear()
    reports = []
    train(tiny.va_run(tmp_path, resume=True), reports.append)
    assert RunFolder(tmp_path).finished() and {report.step for report in reports} == {12}
