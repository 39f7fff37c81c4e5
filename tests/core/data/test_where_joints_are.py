"""Finding the joints among a file's columns or keys, and a user's saying where they are."""

import json
from contextlib import nullcontext, suppress

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import makers
import viewshift
from bare_files import NAMES, A, assert_holds, crouching, skeleton_in, write_rows
from viewshift.data.autodetect import overrides
from viewshift.data.autodetect.joints_in import Unlocated
from viewshift.data.catalogue import open_catalogue
from viewshift.errors import BadFile
from viewshift.geometry.layouts import LAYOUTS

FRAMES = np.arange(20)[:, None]
OTHER = makers.person(x=1, seed=5)
BEFORE = {
    "nothing": np.zeros((20, 0)),
    "frame": 100 + 2 * FRAMES,
    "time": 5 + FRAMES / 30,
    "frame, time and person": np.hstack([FRAMES, FRAMES / 30, 7 + 0 * FRAMES]),
    "label": 3 + 0 * FRAMES,
}
AFTER = {"nothing": np.zeros((20, 0)), "label": 0 * FRAMES, "score": np.cos(FRAMES) ** 2}


@settings(max_examples=60)
@given(
    layout=st.sampled_from(sorted(LAYOUTS)),
    before=st.sampled_from(sorted(BEFORE)),
    after=st.sampled_from(sorted(AFTER)),
    with_each=st.sampled_from(["nothing", "state", "number"]),
)
def test_a_table_without_a_header_may_have_further_columns(tmp_path_factory, layout, before, after, with_each):
    joints = values = crouching(layout=LAYOUTS[layout])
    if with_each == "state":
        values = np.insert(joints, 3, 2, axis=2)
    elif with_each == "number":
        values = np.insert(joints, 0, range(joints.shape[1]), axis=2)
    path = tmp_path_factory.mktemp("table") / "a.txt"
    write_rows(path, np.hstack([BEFORE[before], values.reshape(20, -1), AFTER[after]]), " ")
    with suppress(Unlocated) if after == "score" else nullcontext():  # a score looks like a coordinate
        assert_holds(path, joints)


def test_columns_that_are_left_out_are_counted_and_states_are_kept(tmp_path):
    states = np.insert(A, 3, 2, axis=2)
    states[4, 7, 3] = 1
    skeleton = skeleton_in(write_rows(tmp_path / "a.csv", np.hstack([states.reshape(20, -1), 0 * FRAMES])))
    assert "100 of its 101 columns" in skeleton.taken and np.argwhere(skeleton.inferred).tolist() == [[4, 0, 7]]


def test_a_centred_root_and_whole_millimetres_are_coordinates(tmp_path):
    centred = A - A[:, :1]
    assert_holds(write_rows(tmp_path / "a.csv", np.hstack([FRAMES, centred.reshape(20, -1), 0 * FRAMES])), centred)
    whole = (A * 1000).round()
    assert_holds(write_rows(tmp_path / "b.csv", np.hstack([FRAMES, whole.reshape(20, -1)]).astype(int)), whole / 1000)


def test_a_label_after_a_centred_body_is_not_taken_for_its_last_z(tmp_path):
    for layout in ("azure32", "smpl22", "h36m17"):
        joints = crouching(layout=LAYOUTS[layout])
        joints -= joints[:, :1]
        assert_holds(write_rows(tmp_path / "a.csv", np.hstack([joints.reshape(20, -1), 0 * FRAMES])), joints)


def test_a_table_may_have_a_column_for_each_frame(tmp_path):
    joints = makers.person(46)
    assert_holds(write_rows(tmp_path / "a.csv", joints.reshape(46, -1).T), joints)


def test_a_narrow_table_without_a_header_may_number_only_its_joints(tmp_path):
    assert_holds(write_rows(tmp_path / "a.csv", [[j, *A[f, j]] for f, j in np.ndindex(20, 25)]), A)


@pytest.mark.parametrize(("cell", "separator"), [("{} {} {}", ";"), ('"({}, {}, {})"', ","), ("[{},{},{}]", "\t")])
def test_a_cell_may_hold_a_point(tmp_path, cell, separator):
    rows = [[frame, *(cell.format(*joint) for joint in body)] for frame, body in enumerate(A)]
    rows[0][1:] = [""] * 25
    assert_holds(write_rows(tmp_path / "a.csv", [["frame", *NAMES], *rows], separator), A * (FRAMES > 0)[..., None])


def with_rotations(path):
    """A time, then a place and a quaternion for each joint."""
    values = np.dstack([A, np.random.default_rng(0).uniform(-1, 1, (20, 25, 4))])
    return write_rows(path / "a.csv", np.hstack([FRAMES / 25, values.reshape(20, -1)]))


def with_two_named_bodies(path):
    header = [f"{kind}_{joint}_{axis}" for kind in ("raw", "smooth") for joint in range(25) for axis in "xyz"]
    return write_rows(path / "a.csv", [header, *np.hstack([OTHER.reshape(20, -1), A.reshape(20, -1)])])


def long_with_own_names(path):
    rows = [[f, NAMES[j], *OTHER[f, j], *A[f, j]] for f, j in np.ndindex(20, 25)]
    return write_rows(path / "a.csv", [["frame", "joint", *"xyz", "east", "high", "far"], *rows])


def array_with_columns(path):
    np.save(path / "a.npy", np.hstack([FRAMES, A.reshape(20, -1)]))
    return path / "a.npy"


def two_arrays(path):
    np.savez(path / "a.npz", truth=OTHER, predicted=A)
    return path / "a.npz"


def in_a_group(path):
    with h5py.File(path / "a.h5", "w") as file:
        file["take/pose"] = A
    return path / "a.h5"


def two_keys(path):
    (path / "a.json").write_text(
        json.dumps([{"a": {"raw": o.tolist(), "fit": a.tolist()}} for o, a in zip(OTHER, A, strict=True)])
    )
    return path / "a.json"


@pytest.mark.parametrize(
    ("write", "where"),
    [
        (with_rotations, "2-4/7"),
        (with_two_named_bodies, "Smooth_*"),
        (with_two_named_bodies, "76-"),
        (long_with_own_names, "east, high, far"),
        (array_with_columns, "2-76"),
        (two_arrays, "predicted"),
        (in_a_group, "take/pose"),
        (two_keys, "a/fit"),
        (two_keys, "fit"),
    ],
)
def test_a_user_says_where_the_joints_are(tmp_path, cli, write, where):
    path = write(tmp_path)
    assert cli("info", tmp_path, "--joints-in", where, "--json")["problems"] == []
    assert not overrides.saved_above(path)
    viewshift.save_answer(tmp_path, joints_in=where)
    assert_holds(tmp_path, A)
    assert cli("info", path, "--json")["saved_answers"] == {str(tmp_path): f"joints in {where}"}


@pytest.mark.parametrize("write", [with_rotations, array_with_columns, two_arrays, in_a_group, two_keys])
def test_a_refusal_names_the_option_and_the_file_can_be_opened_to_answer(tmp_path, write):
    (clip,) = open_catalogue(write(tmp_path))
    with pytest.raises(BadFile, match="--joints-in"):
        clip.skeleton()


@pytest.mark.parametrize(
    ("write", "where", "cause"),
    [
        (with_rotations, "2-400", "its columns are 1 to 176"),
        (with_rotations, "0-74", "has no columns '0-74'"),
        (with_two_named_bodies, "world_*", "named raw_0_x"),
        (two_arrays, "pose", "it has truth, predicted"),
        (two_keys, "pose", "it has a/raw, a/fit"),
    ],
)
def test_a_place_that_the_file_lacks_is_refused_with_what_it_has(tmp_path, cli, write, where, cause):
    assert cause in cli("info", write(tmp_path), "--joints-in", where, "--save", status=2)
    assert not overrides.store().exists()


def test_a_link_on_the_way_to_an_inner_array_is_not_followed(tmp_path, cli):
    (tmp_path / "other").mkdir()
    with h5py.File(tmp_path / "b.h5", "w") as file:
        file["outer/take"] = h5py.ExternalLink(str(in_a_group(tmp_path / "other")), "take")
    assert "is a link" in cli("info", tmp_path / "b.h5", "--joints-in", "outer/take/pose", status=2)


def test_answers_of_version_1_still_hold_and_are_kept_on_saving(tmp_path):
    np.save(tmp_path / "a.npy", A * [-1, -1, 1])
    overrides.store().parent.mkdir(parents=True)
    overrides.store().write_text(json.dumps({"version": 1, "places": {str(tmp_path): {"up": "-y", "fps": 50}}}))
    assert open_catalogue(tmp_path).dataset.fps == 50
    viewshift.save_answer(tmp_path, joints_in="pose")
    stored = json.loads(overrides.store().read_text())
    assert stored == {"version": 2, "places": {str(tmp_path): {"up": "-y", "fps": 50, "joints_in": "pose"}}}


def test_a_table_with_further_values_is_not_called_2d(tmp_path):
    for seed in range(10):
        values = np.dstack([makers.person(30), np.random.default_rng(seed).random((30, 25, 4))])
        with pytest.raises(BadFile, match="--joints-in"):
            skeleton_in(write_rows(tmp_path / "a.csv", values.reshape(30, -1)))
