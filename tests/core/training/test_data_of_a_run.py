"""Which of the clips that it is given a run takes, and as what."""

import shutil
from pathlib import Path

import makers
from tiny import VA, sets
from viewshift.training.run_folder import RunFolder


def test_a_run_that_0_2_began_on_unnamed_arrays_resumes(tmp_path, cli):
    shutil.unpack_archive(Path(__file__).parent.with_name("stored-by-0.2.0.zip"), tmp_path)
    folder = RunFolder(tmp_path / "stgcn-run")
    cli("train", folder.config, "--data", tmp_path / "stgcn", "--out", folder.path, "--resume")
    assert folder.finished() and [row["step"] for row in folder.history()] == [1, 2, 3, 4]


def test_a_stray_clip_among_ntu_is_left_out_and_named(tmp_path, cli):
    for performer in (1, 2, 3):
        makers.write_ntu(tmp_path / "ntu", f"S001C001P00{performer}R001A001", makers.person(seed=performer))
    makers.write_ntu(tmp_path / "ntu", "my_take", makers.person())
    options = ("--data", tmp_path / "ntu", *sets([*VA, "steps=1", "checks=1"]))
    assert "my_take.skeleton: left out" in cli("train", "va", *options, "--out", tmp_path / "run")
    assert "my_take" in cli("compare", "va", *options, "--out", tmp_path / "table", "--seeds", 1)
