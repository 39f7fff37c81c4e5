"""What the body leaves open: how a folder settles it, how a user does, and that the override then holds."""

import json
import shlex
import subprocess
import sys

import numpy as np
import pytest

import makers
from viewshift.data.autodetect import overrides
from viewshift.data.autodetect.clip_source import Unsettled
from viewshift.data.catalogue import open_catalogue, save_answer
from viewshift.errors import BadFile, UserError

A = makers.person()
LYING = A[..., [0, 2, 1]] * np.float32([-1, 1, 1])  # or standing, if z is up


def joints_of(path, name):
    return open_catalogue(path)[name].skeleton().joints[:, 0]


@pytest.fixture
def z_up(tmp_path):
    (folder := tmp_path / "data").mkdir()
    for name in ("wave_1", "wave_2", "kick_1"):
        np.save(folder / f"{name}.npy", LYING)
    return folder


def test_someone_who_lies_down_is_read_as_the_folders_other_files_are(tmp_path):
    np.save(tmp_path / "sleep.npy", LYING)
    with pytest.raises(Unsettled):
        joints_of(tmp_path, "sleep")
    np.save(tmp_path / "stand.npy", A)
    for opened in (tmp_path, tmp_path / "sleep.npy"):
        np.testing.assert_array_equal(joints_of(opened, "sleep"), LYING)


def test_a_file_that_is_upside_down_beside_upright_ones_is_asked_about(tmp_path):
    for name, joints in {"a": A, "b": A, "c": A * [-1, -1, 1]}.items():
        np.save(tmp_path / f"{name}.npy", joints)
    with pytest.raises(Unsettled, match="--up -y or y"):
        joints_of(tmp_path, "c")
    save_answer(tmp_path / "c.npy", up="-y")
    for name in "ac":
        np.testing.assert_array_equal(joints_of(tmp_path, name), A)


def test_the_command_that_the_message_gives_settles_it(z_up, cli):
    cause = cli("info", z_up, "--json")["problems"][0]["cause"]
    assert "--up z or y" in cause
    cli(*shlex.split(cause.split("`")[1])[1:])
    assert len(cli("info", z_up, "--json")["problems"]) == 2
    np.testing.assert_array_equal(joints_of(z_up, "kick_1"), A)


def test_an_answer_is_only_tried_until_it_is_saved_outside_the_folder_and_can_be_forgotten(z_up, cli):
    before = sorted(z_up.rglob("*"))
    options = ("--up", "z", "--fps", "50", "--labels", "name")
    assert cli("info", z_up, *options, "--json")["problems"] == []
    assert len(cli("info", z_up, "--json")["problems"]) == 3
    cli("info", z_up, *options, "--save")
    facts = cli("info", z_up, "--json")
    assert facts["saved_answers"] == {str(z_up): "z up, 50 fps, labels: name"} and facts["problems"] == []
    assert (open_catalogue(z_up).dataset.fps, facts["classes_from_names"]) == (50, ["kick", "wave"])
    assert sorted(z_up.rglob("*")) == before
    assert len(cli("info", z_up, "--forget", "--json")["problems"]) == 3


def test_a_saved_answer_holds_for_a_file_through_a_link_and_in_another_process(z_up, tmp_path):
    save_answer(z_up, up="z")
    (tmp_path / "link").symlink_to(z_up)
    np.testing.assert_array_equal(joints_of(tmp_path / "link/wave_1.npy", "wave_1"), A)
    program = f"import viewshift; print(viewshift.open({str(z_up)!r}).clips[0].skeleton().taken)"
    assert "z up" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout


def test_another_answer_changes_the_key_of_cached_results(z_up):
    keys = set()
    for options in ({"up": "z"}, {"up": "y"}, {"fps": 60}):
        save_answer(z_up, **options)
        keys.add(open_catalogue(z_up).clips[0].interpretation_key())
    assert len(keys) == 3


def test_an_answer_for_a_folder_replaces_those_for_its_files(z_up):
    save_answer(z_up / "kick_1.npy", up="y")
    save_answer(z_up, up="z")
    np.testing.assert_array_equal(joints_of(z_up, "kick_1"), A)


def test_a_layout_file_is_not_needed_once_it_is_saved(tmp_path):
    kept = [0, 3, 4, 5, 6, 8, 9, 10, 12, 13, 14, 15, 16, 17, 18, 19]
    names = [makers.NTU25.joints[joint] for joint in kept]
    parents = [-1, 0, 0, 2, 3, 0, 5, 6, 0, 8, 9, 10, 0, 12, 13, 14]
    (layout := tmp_path / "mine.json").write_text(json.dumps({"joints": names, "parents": parents}))
    np.save(tmp_path / "take.npy", A[:, kept])
    save_answer(tmp_path, layout=layout)
    layout.unlink()
    np.testing.assert_array_equal(joints_of(tmp_path, "take"), A[:, kept])


def test_an_answer_that_cannot_apply_is_refused(tmp_path, cli):
    makers.write_ntu(tmp_path, "S001C001P001R001A001", A)
    assert "cannot apply" in cli("info", tmp_path, "--up", "z", "--save", status=2)
    assert "not one of" in cli("info", tmp_path, "--up", "north", status=2)
    assert "no override was saved" in cli("info", tmp_path, "--forget", status=2)
    with pytest.raises(UserError, match="something to save"):
        save_answer(tmp_path)
    assert not overrides.store().exists()


def test_answers_of_a_newer_version_are_refused(z_up):
    overrides.store().parent.mkdir(parents=True)
    overrides.store().write_text(json.dumps({"version": overrides.VERSION + 1}))
    with pytest.raises(BadFile, match="newer viewshift"):
        open_catalogue(z_up)
