"""Joints in tables of text, wide and long."""

import numpy as np
import pytest

import makers
from bare_files import MEDIAPIPE, NAMES, Y_DOWN, A, assert_holds, crouching, skeleton_in, write_rows
from viewshift.data.catalogue import open_catalogue
from viewshift.errors import BadFile
from viewshift.geometry.layouts import LAYOUTS, NTU25

WIDE_HEADERS = {
    "named": [f"{name}_{axis}" for name in NAMES for axis in "xyz"],
    "camel case": [f"{name}{axis}" for name in NAMES for axis in "XYZ"],
    "numbered": [f"{axis}{joint}" for joint in range(25) for axis in "xyz"],
    "pandas": list(range(75)),
    "none": None,
}


@pytest.mark.parametrize("header", WIDE_HEADERS)
@pytest.mark.parametrize("clocks", [(), ("frame",), ("time",), ("frame", "time")], ids=str)
def test_a_wide_table(tmp_path, header, clocks):
    columns = {"frame": np.arange(1, 21), "time": np.arange(20) / 25}
    rows = [[*(columns[clock][frame] for clock in clocks), *A[frame].ravel()] for frame in range(20)]
    if WIDE_HEADERS[header]:
        rows.insert(0, [*clocks, *WIDE_HEADERS[header]])
    assert_holds(write_rows(tmp_path / "a.csv", rows), A)
    assert open_catalogue(tmp_path).dataset.fps == (25 if "time" in clocks else 30)


@pytest.mark.parametrize("has_header", [True, False])
@pytest.mark.parametrize("joints", [NAMES, range(25)], ids=["named", "numbered"])
def test_a_long_table(tmp_path, has_header, joints):
    rows = [[frame, name, *A[frame, joint]] for frame in range(20) for joint, name in enumerate(joints)]
    assert_holds(write_rows(tmp_path / "a.csv", [["frame", "joint", "x", "y", "z"]] * has_header + rows), A)


def test_named_joints_may_come_in_any_order(tmp_path):
    order = np.random.default_rng(0).permutation(25)
    header = [f"{NAMES[joint]}.{axis}" for joint in order for axis in "xyz"]
    skeleton = skeleton_in(write_rows(tmp_path / "a.csv", [header, *A[:, order].reshape(20, -1)]))
    np.testing.assert_allclose(skeleton.joints[:, 0, skeleton.layout.hands], A[:, NTU25.hands], atol=1e-5)


def test_a_table_keeps_people_apart_and_skipped_frames_empty(tmp_path):
    pair = makers.pair()
    pair[5] = 0
    rows = [[f, 70 + p, *pair[f, p].ravel()] for f in range(20) for p in range(2) if f != 5]
    assert_holds(write_rows(tmp_path / "a.csv", [["frame", "body_id", *WIDE_HEADERS["named"]], *rows]), pair)


def test_a_spreadsheets_table_with_a_title_decimal_commas_a_label_and_an_empty_cell(tmp_path):
    rows = [[*(str(value).replace(".", ",") for value in frame.ravel()), "wave"] for frame in A]
    rows[3][21:24] = "", "", ""
    skeleton = skeleton_in(
        write_rows(tmp_path / "a.csv", [["Take 1"], [*WIDE_HEADERS["named"], "label"], ["m"] * 75, *rows], ";")
    )
    np.testing.assert_allclose(skeleton.joints[:, 0], A, atol=0.02)
    assert np.argwhere(skeleton.lost).tolist() == [[3, 0, 7]]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: [*rows[:-1], rows[-1][:40]], "cut short: line 20 has 40 values"),
        (lambda rows: [*rows[:5], ["oops", *rows[5][1:]], *rows[6:]], "line 6 has 'oops'"),
        (lambda rows: [*(["a", *row] for row in rows), ["Total", *np.sum(rows, 0)]], "line 21 sums up"),
        (lambda rows: [["#DIV/0!", *rows[0][1:]], *rows[1:]], "line 1 has '#DIV/0!'"),
        (
            lambda _: (
                [["frame", "joint", *"xyz"], [0, "Haed", 1, 1, 1]]
                + [[frame, name, 1, 1, 1] for frame in range(5) for name in NAMES]
            ),
            "line 2 names a joint, 'haed'",
        ),
        (lambda rows: [["frame", *WIDE_HEADERS["named"]], *([n % 10, *r] for n, r in enumerate(rows))], "second time"),
        (
            lambda rows: [["frame", *WIDE_HEADERS["named"]], *([n + 10**6 * (n > 9), *r] for n, r in enumerate(rows))],
            "at most",
        ),
        (
            lambda rows: [[f"{name}_{axis}" for name in NAMES for axis in "xy"], *(row[:50] for row in rows)],
            "2D keypoints",
        ),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(tmp_path, change, cause):
    with pytest.raises(BadFile, match=cause):
        skeleton_in(write_rows(tmp_path / "a.csv", change(A.reshape(20, 75).tolist())))


def test_mediapipes_places_in_the_picture_are_named_and_its_world_columns_preferred(tmp_path):
    world = (MEDIAPIPE - MEDIAPIPE[:, 23:25].mean(1, keepdims=True)) * Y_DOWN
    in_picture = world * [0.25, 0.4, 0.5] + [0.5, 0.6, 0]
    np.save(tmp_path / "a.npy", in_picture)
    assert "picture landmarks (approximate" in skeleton_in(tmp_path / "a.npy").taken
    rows = [[f, j, *in_picture[f, j], *world[f, j]] for f in range(20) for j in range(33)]
    header = ["frame", "landmark", *"xyz", "world_x", "world_y", "world_z"]
    assert_holds(write_rows(tmp_path / "b.csv", [header, *rows]), world * Y_DOWN)


def test_an_azure_table_keeps_its_navel_its_rate_and_one_person_through_new_ids(tmp_path):
    azure = LAYOUTS["azure32"]
    joints = crouching(layout=azure)
    names = ["SPINE_NAVEL" if name == "spine" else name for name in azure.joints]
    header = ["frame", "fps", "body_id", *(f"{name}_{axis}" for name in names for axis in "xyz")]
    write_rows(tmp_path / "a.csv", [header, *([f, 15, f // 2, *(joints[f] * Y_DOWN).ravel()] for f in range(20))])
    assert_holds(tmp_path, joints)
    assert open_catalogue(tmp_path).dataset.fps == 15
