"""What listing leaves out is named, and a replaced file is read anew."""

import os
import time

import numpy as np
import pytest

import makers
from viewshift.data.catalogue import open_catalogue
from viewshift.data.discovery import duplicates
from viewshift.geometry.layouts import KINECT20, OPENNI15

NAME = "S001C001P001R001A001"
WRITERS = {
    "ntu": lambda folder, seed: makers.write_ntu(folder, NAME, makers.person(seed=seed)),
    "script": lambda folder, seed: makers.write_ntu_npy(folder, NAME, makers.person(seed=seed)),
    "st-gcn": lambda folder, seed: makers.write_gcn(folder, "train", {NAME: makers.person(seed=seed)}),
    "nucla": lambda folder, seed: makers.write_nucla(
        folder, "a01_s01_e00_v01", makers.person(seed=seed, layout=KINECT20)
    ),
    "sbu": lambda folder, seed: makers.write_sbu(folder, "s01s02/01/001", makers.pair(seed=seed, layout=OPENNI15)),
}


@pytest.mark.parametrize("form", WRITERS)
def test_only_a_differing_copy_is_a_problem(tmp_path, form):
    used = WRITERS[form](tmp_path / "a", 0)
    WRITERS[form](tmp_path / "b", 0)
    assert not open_catalogue(tmp_path).problems
    unused = WRITERS[form](tmp_path / "c", 1)
    catalogue = open_catalogue(tmp_path)
    (clip,), (problem,) = catalogue, catalogue.problems
    assert clip.files["skeleton"] == used and problem.clip == clip.name
    assert str(used) in problem.cause and problem.cause.startswith(str(unused))


def test_line_ends_make_no_other_copy(tmp_path):
    makers.write_ntu(tmp_path / "a", NAME, makers.person())
    makers.write_ntu(tmp_path / "b", NAME, makers.person(), newline="\r\n")
    assert not open_catalogue(tmp_path).problems


def test_videos_and_very_many_copies_are_told_apart_by_size(tmp_path, monkeypatch):
    monkeypatch.setattr(duplicates, "_MOST_READ", 0)
    for folder, frames in (("a", 5), ("b", 5), ("c", 6)):
        makers.write_ntu(tmp_path / folder, NAME, makers.person(frames))
        (tmp_path / folder / f"{NAME}_rgb.avi").write_bytes(bytes(frames))
    causes = [problem.cause for problem in open_catalogue(tmp_path).problems]
    assert len(causes) == 2 and all(cause.startswith(str(tmp_path / "c")) for cause in causes)


def test_info_names_files_that_are_cut_short_or_shadowed(tmp_path, cli):
    paths = [makers.write_own(tmp_path / f"{name}.npz", makers.person()) for name in ("a", "b", "c", "d", NAME)]
    makers.write_ntu(tmp_path, NAME, makers.person())
    for path, size in zip(paths, (0, 3000, -10), strict=False):
        path.write_bytes(path.read_bytes()[:size])
    facts = cli("info", tmp_path, "--json")
    assert facts["clips"] == 2
    assert [problem["clip"] for problem in facts["problems"]] == ["a.npz", "b.npz", "c.npz", NAME]
    assert "4 left out" in repr(open_catalogue(tmp_path))


def test_info_uses_or_refuses_all_that_is_typed(cli):
    for words in (("sbu-va", "demo"), ("sbu-va", "--clip", NAME)):
        assert "no other path and no --clip" in cli("info", *words, status=2)
    assert "no clip named ''" in cli("info", "demo", "--clip", "", status=2)


@pytest.mark.parametrize("form", ["text", "large array"])
def test_a_replacement_of_the_same_size_and_time_is_read_anew(tmp_path, form):
    def write(folder, z):
        joints = (makers.person(stride=0).round(1) * [1, 1, 0] + makers.STANDING * [0, 0, 1] + [0, 0, z]).round(2)
        if form == "large array":
            return makers.write_gcn(folder, "train", {f"S001C001P001R001A{a:03d}": joints for a in range(1, 40)})
        path = makers.write_ntu(folder, NAME, joints)
        path.write_bytes(path.read_bytes().ljust(100_000))
        return path

    def distance():
        return np.median(open_catalogue(path)[NAME].skeleton().joints[..., 2])

    path = write(tmp_path / "data", 3)
    before = path.stat()
    assert distance() == pytest.approx(3, abs=0.1)
    time.sleep(0.02)  # a file system's clock ticks coarsely
    write(tmp_path / "new", 4).replace(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert distance() == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize("studio_first", [False, True])
def test_a_recorded_clip_is_never_joined_with_the_studios_of_the_same_name(studio_folder, tmp_path, studio_first):
    name = "S001C001P001R001A008"
    (tmp_path / f"{name}_ir.avi").touch()
    catalogue = open_catalogue(*sorted([tmp_path, studio_folder], key=lambda path: (path == tmp_path) == studio_first))
    assert not catalogue[name].rendered and list(catalogue[name].files) == ["infrared"]
    assert [problem.clip for problem in catalogue.problems] == [name]
    assert catalogue["S001C001P002R001A008"].rendered
