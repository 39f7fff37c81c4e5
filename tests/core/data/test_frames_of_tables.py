"""A table's rows go to the right frames and people, and its times give the right rate."""

from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import makers
from bare_files import NAMES, assert_holds, skeleton_in, write_rows
from viewshift.data.catalogue import open_catalogue
from viewshift.data.formats.body_rows import timing
from viewshift.errors import BadFile

A = makers.person(30)
HEADER = [f"{name}_{axis}" for name in NAMES for axis in "xyz"]
TICK = 1 / 64  # of Windows' clock


def table(path, joints=A, **columns):
    """Write a row for each body, after some columns. A body of zeros has empty cells."""
    cells = [body.ravel() if body.any() else [""] * 75 for body in joints]
    rows = [[*(values[row] for values in columns.values()), *cells[row]] for row in range(len(joints))]
    return write_rows(path / "a.csv", [[*columns, *HEADER], *rows])


def without(frames, joints=A):
    joints = joints.copy()
    joints[frames] = 0
    return joints


def dates(start, fps):
    return [(start + timedelta(seconds=frame / fps)).isoformat(timespec="milliseconds") for frame in range(30)]


@pytest.mark.parametrize(
    ("times", "fps"),
    [
        (np.floor(np.arange(30) / 30 / TICK) * TICK * 1000, 30),
        ((59.5 + np.arange(30) / 30).round(3) % 60, 30),
        (10**10 + np.arange(30) * 666_667, 15),
        (637 * 10**15 + np.arange(30) * 333_333, 30),
        (np.arange(30) * 33_333, 30),
        (dates(datetime(2020, 1, 1, 10), 15), 15),
        (dates(datetime(2020, 1, 1, 23, 59, 59), 25), 25),
        ([f"00:{frame / 12.5:06.3f}" for frame in range(30)], 12.5),
        (np.arange(30) // 10, 10),
    ],
    ids=["uneven", "wraps", "ticks", "large ticks", "microseconds", "dates", "midnight", "minutes", "whole seconds"],
)
def test_times_give_the_rate_and_move_no_frame(tmp_path, times, fps):
    assert_holds(table(tmp_path, timestamp=times), A)
    assert f" {fps} fps" in skeleton_in(tmp_path).taken and "assumed" not in skeleton_in(tmp_path).taken


@given(
    fps=st.sampled_from([10, 15, 24, 25, 30, 50, 60]),
    frames=st.integers(60, 300),
    start=st.floats(0, 60),
    unit=st.sampled_from([1, 1e3, 1e6]),
    is_rounded=st.booleans(),
)
def test_a_coarse_clock_that_wraps_inserts_no_frame(fps, frames, start, unit, is_rounded):
    times = np.floor((start + np.arange(frames) / fps) / TICK) * TICK % 60
    timed = timing((times.round(3) if is_rounded else times) * unit, "time")
    assert (timed.places.tolist(), timed.fps) == (list(range(frames)), fps)


@given(seed=st.integers(0, 1000))
def test_a_busy_computers_clock_inserts_no_frame(seed):
    late = np.random.default_rng(seed).uniform(0, 0.03, 100)
    assert timing(np.arange(100) / 30 + late, "time").places.tolist() == list(range(100))


def test_a_named_unit_settles_a_rate_that_two_units_allow():
    assert [timing(np.arange(30) * 200_000.0, name).fps for name in ("time", "time_us")] == [50, 5]


@pytest.mark.parametrize("clock", ["time", "frame"])
def test_a_clear_gap_stays_empty_and_is_counted(tmp_path, clock):
    kept = np.setdiff1d(range(30), [4, 10, 11, 12])
    assert_holds(table(tmp_path, A[kept], **{clock: kept / 30 if clock == "time" else kept}), without([4, 10, 11, 12]))
    assert "no body in 4 of its frames" in skeleton_in(tmp_path).taken


@pytest.mark.parametrize(
    "numbers",
    [np.arange(30) * 5, np.arange(30) * 5 // 2, np.arange(240, 270) % 256],
    ids=["every fifth", "two in five", "overflows"],
)
def test_a_counter_that_skips_evenly_or_overflows_inserts_no_frame(tmp_path, numbers):
    assert_holds(table(tmp_path, frame=numbers), A)


def test_frame_numbers_place_shuffled_rows(tmp_path):
    order = np.random.default_rng(0).permutation(30)
    assert_holds(table(tmp_path, A[order], frame=order), A)


@pytest.mark.parametrize("frames", [range(10, 20), range(3), range(27, 30), [0], [4, 6, 8]], ids=str)
def test_empty_rows_are_frames_without_a_body(tmp_path, frames):
    assert_holds(table(tmp_path, without(frames)), without(frames))


@pytest.mark.parametrize(("cell", "every"), [("", 1), ("", 5), ("-", 1), ("-", 99)])
def test_rows_of_units_and_rows_that_only_part_the_others_are_no_frames(tmp_path, cell, every):
    spacer = [[cell] * 75]
    rows = [row for at, body in enumerate(A) for row in [*spacer * (at % every == 0), body.ravel()]]
    assert_holds(write_rows(tmp_path / "a.csv", [HEADER, *rows]), A)


def test_empty_rows_between_numbered_ones_are_only_space(tmp_path):
    path = table(tmp_path, frame=range(30))
    path.write_text(path.read_text().replace("\n", "\n" + "," * 75 + "\n"))
    assert_holds(path, A)


@pytest.mark.parametrize("late", [8, 60, 1000])
def test_a_late_start_keeps_its_first_frames(tmp_path, late):
    joints = np.concatenate([np.zeros((late, 25, 3), np.float32), A])
    table(tmp_path, joints, video=["a.mp4"] * len(joints), frame=range(len(joints)))
    assert_holds(tmp_path, joints)


@pytest.mark.parametrize("clock", [{"frame": range(30)}, {"time": np.arange(30) / 30}, {}], ids=str)
def test_a_column_without_two_bodies_in_a_frame_tells_no_people_apart(tmp_path, clock):
    assert_holds(table(tmp_path, **clock, tracking=["good" if row % 7 else "poor" for row in range(30)]), A)


@pytest.mark.parametrize("clock", ["none", "shared times", "own times", "one after the other"])
def test_two_people_are_kept_apart_without_frame_numbers(tmp_path, clock):
    pair = makers.pair()
    frame, person = np.divmod(np.arange(40), 2)
    if clock == "one after the other":
        person, frame = np.divmod(np.arange(40), 20)
    times = {} if clock == "none" else {"time": frame / 30 + person * 0.001 * (clock == "own times")}
    assert_holds(table(tmp_path, pair[frame, person], person=person, **times), pair)


@pytest.mark.parametrize("clock", ["frame", "time"])
def test_two_people_without_a_column_for_them_are_not_made_one(tmp_path, clock):
    with pytest.raises(BadFile, match=r"line 3 gives a frame's joints a second time.*named person"):
        skeleton_in(table(tmp_path, makers.pair().reshape(40, 25, 3), **{clock: np.arange(40) // 2}))


@pytest.mark.parametrize("numbers", [[0, 0, *range(2, 30)], [100, *range(100, 158, 2)]], ids=["in place", "added"])
def test_a_repeated_frame_number_keeps_both_rows_with_a_remark(tmp_path, numbers):
    assert_holds(table(tmp_path, frame=numbers), A)
    assert "repeat a frame number are kept: 1, from line 3" in skeleton_in(tmp_path).taken


@pytest.mark.parametrize("people", [1, 2])
@pytest.mark.parametrize("is_by_joint", [False, True])
def test_an_id_beside_a_joints_name_is_the_persons(tmp_path, people, is_by_joint):
    pair = makers.pair()[:, :people]
    rows = [[f, p + 1, NAMES[j], *pair[f, p, j]] for f, p, j in np.ndindex(20, people, 25)]
    if is_by_joint:
        rows.sort(key=lambda row: NAMES.index(row[2]))
    assert_holds(write_rows(tmp_path / "a.csv", [["frame", "id", "joint", *"xyz"], *rows]), pair)


def test_a_long_table_may_time_each_joint_and_mark_frames_without_a_body(tmp_path):
    rows = [[f / 25 + j * 1e-5, j, *A[f, j]] for f, j in np.ndindex(30, 25)]
    assert_holds(write_rows(tmp_path / "a.csv", [["time", "id", *"xyz"], *rows]), A)
    rows = [[0, "", "", "", ""], *([f, j, *A[f, j]] for f, j in np.ndindex(30, 25) if f)]
    assert_holds(write_rows(tmp_path / "a.csv", [["frame", "id", *"xyz"], *rows]), without([0]))


def test_many_tables_get_the_rate_of_a_whole_file(tmp_path):
    path = table(tmp_path, timestamp=np.floor(np.arange(30) / 25 / TICK) * TICK)
    for number in range(101):
        (tmp_path / f"{number}.csv").hardlink_to(path)
    assert open_catalogue(tmp_path).dataset.fps == 25
