"""Joints in files that say little or nothing about them: arrays, tables, and other projects' forms."""

import pickle

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

import makers
from viewshift.clip import MAX_FRAMES
from viewshift.data import splits
from viewshift.data.catalogue import open_catalogue
from viewshift.errors import BadFile, UserError
from viewshift.geometry.layouts import LAYOUTS, NTU25, convert

NAME = "S001C001P001R001A023"


def crouching(frames=20, seed=0, layout=NTU25):
    """Someone whose bent knees and elbows tell front from back, in a layout without feet too."""
    joints = makers.person(frames, seed=seed)
    joints[:, NTU25.pair("knee"), 2] -= 0.12
    joints[:, NTU25.pair("elbow"), 2] += 0.1
    return convert(joints, NTU25, layout).astype(np.float32)


A = makers.person()
H36M = crouching(layout=LAYOUTS["h36m17"])
MEDIAPIPE = crouching(layout=LAYOUTS["mediapipe33"])
Y_DOWN = np.array([-1, -1, 1], np.float32)  # as OpenCV's cameras have their axes
NAMES = [name.title().replace(" ", "") for name in NTU25.joints]


def skeleton_in(path):
    catalogue = open_catalogue(path)
    (clip,) = catalogue
    assert not catalogue.problems
    return clip.skeleton()


def assert_holds(path, joints):
    np.testing.assert_allclose(skeleton_in(path).joints, makers.slots(joints), atol=1e-4)


def write_rows(path, rows, separator=","):
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows))
    return path


def write_hdf5(path, array):
    with h5py.File(path, "w") as file:
        file["motion"] = array


WRITERS = {
    "npy": np.save,
    "npz": lambda path, array: np.savez(path, array),
    "mat": lambda path, array: savemat(path, {"joints": array, "subject": 3}),
    "h5": write_hdf5,
}


@settings(max_examples=15)
@given(
    layout=st.sampled_from(sorted(LAYOUTS)),
    suffix=st.sampled_from(sorted(WRITERS)),
    order=st.permutations(range(3)),
    is_y_down=st.booleans(),
    unit=st.sampled_from([1, 100, 1000]),
)
def test_any_layout_order_of_axes_and_unit_comes_back_as_the_motion(
    tmp_path_factory, layout, suffix, order, is_y_down, unit
):
    joints = crouching(21, layout=LAYOUTS[layout])
    path = tmp_path_factory.mktemp("bare") / f"take.{suffix}"
    WRITERS[suffix](path, (joints * unit * (Y_DOWN if is_y_down else 1)).transpose(order))
    assert skeleton_in(path).layout.name == layout
    assert_holds(path, joints)


@pytest.mark.parametrize("ending", [".npy", ".skeleton.npy", ".csv", ".mat"])
def test_a_bare_file_with_an_ntu_name_is_that_clip(tmp_path, ending):
    path = tmp_path / f"{NAME}{ending}"
    if ending == ".csv":
        write_rows(path, A.reshape(20, 75))
    else:
        WRITERS[ending[-3:]](path, makers.padded([A])[0].transpose(3, 0, 2, 1))
    assert open_catalogue(tmp_path)[NAME].action == "hand waving"
    assert_holds(tmp_path, A)


def test_ntus_own_text_comes_before_a_bare_copy(tmp_path):
    np.save(tmp_path / f"{NAME}.npy", makers.person(seed=1))
    makers.write_ntu(tmp_path, NAME, A)
    assert_holds(tmp_path, A)


@pytest.mark.parametrize(
    "name",
    [
        "sample.skeleton",
        f"wave_{NAME}.skeleton",
        f"{NAME} (1).skeleton",
        f"{NAME}.txt",
        f"{NAME}.skeleton.txt",
        "a.TXT",
    ],
)
def test_ntus_text_is_read_under_any_name_with_its_pixels(tmp_path, name):
    makers.write_ntu(tmp_path, "x", A).rename(tmp_path / name)
    assert_holds(tmp_path, A)
    assert skeleton_in(tmp_path / name).colour_pixels is not None


def test_the_own_format_may_have_other_axes_and_a_short_name_for_its_layout(tmp_path):
    assert_holds(makers.write_own(tmp_path / "a.npz", makers.padded([A], 20)[0].transpose(3, 0, 2, 1)), A)
    assert_holds(makers.write_own(tmp_path / "b.npz", MEDIAPIPE * Y_DOWN, "mediapipe"), MEDIAPIPE)


def test_motionberts_output_stands_upright_and_says_how_it_was_read(tmp_path, cli):
    centred = H36M - H36M[:, :1]
    np.save(tmp_path / "X3D.npy", centred * Y_DOWN)
    assert_holds(tmp_path, centred)
    facts = cli("info", tmp_path, "--json")
    assert facts["read_as"] == "layout h36m17, axes T,J,C, y down, right-handed, metres, 30 fps assumed"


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


@pytest.mark.parametrize("form", ["array", "table", "key"])
def test_a_low_visibility_marks_a_joint_as_inferred(tmp_path, form):
    visibility = np.full((20, 33, 1), 0.9)
    visibility[4, 15] = 0.1
    values = np.dstack([MEDIAPIPE * Y_DOWN, visibility])
    if form == "array":
        np.save(tmp_path / "a.npy", values)
    elif form == "key":
        np.savez(tmp_path / "a.npz", landmarks=values[..., :3], visibility=visibility[..., 0])
    else:
        header = [f"{name.upper()}_{kind}" for name in LAYOUTS["mediapipe33"].joints for kind in [*"xyz", "visibility"]]
        write_rows(tmp_path / "a.csv", [header, *values.reshape(20, -1)])
    assert np.argwhere(skeleton_in(tmp_path).inferred).tolist() == [[4, 0, 15]]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: [*rows[:-1], rows[-1][:40]], "cut short: line 20 has 40 values"),
        (lambda rows: [*rows[:5], ["oops", *rows[5][1:]], *rows[6:]], "line 6 has 'oops'"),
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


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (H36M[..., :2] * 300, "2D keypoints"),
        (A[:, :18] * [300, 300, 0] + [500, 500, 0.9], "2D keypoints"),
        (np.random.default_rng(0).permutation(A, axis=1), "fit no known layout"),
        (np.resize(A.astype(np.float16), (MAX_FRAMES + 1, 25, 3)), f"at most {MAX_FRAMES:,}"),
    ],
    ids=["two values", "a score", "a tangle", "too long"],
)
def test_what_cannot_be_drawn_is_a_problem_of_its_folder(tmp_path, cli, array, cause):
    np.save(tmp_path / "good.npy", A)
    np.save(tmp_path / "other.npy", array)
    (problem,) = cli("info", tmp_path, "--json")["problems"]
    assert problem["clip"] == "other" and cause in problem["cause"]


def test_files_that_hold_no_joints_are_passed_over_and_counted(tmp_path, cli):
    np.save(tmp_path / "take.npy", A)
    np.save(tmp_path / "scores.npy", np.random.default_rng(0).random((40, 60)))
    np.save(tmp_path / "features.npy", np.random.default_rng(0).random((40, 30, 75)))
    (tmp_path / "notes.txt").write_text("Recorded on 3 4 2025, with 2 people.\n")
    write_rows(tmp_path / "labels.csv", [["file", "label"], ["take", 1]])
    facts = cli("info", tmp_path, "--json")
    assert (facts["clips"], facts["problems"], facts["passed_over"]["files"]) == (1, [], 4)


@pytest.mark.parametrize("form", ["st-gcn", "ctr-gcn", "pyskl"])
def test_own_data_in_another_projects_form_keeps_its_joints_labels_and_sides(tmp_path, form):
    clips = [crouching(12 + seed, seed=seed, layout=LAYOUTS["h36m17"]) for seed in range(3)]
    stored = [clip * Y_DOWN * 1000 for clip in clips]
    names = ["my_wave", "my_kick", "my_throw"]
    (tmp_path / "classes.txt").write_text("wave\nkick\nthrow\n")
    if form == "st-gcn":
        np.save(tmp_path / "train_data.npy", makers.padded(stored).transpose(0, 4, 1, 3, 2))
        (tmp_path / "train_label.pkl").write_bytes(pickle.dumps((names, [0, 1, 2])))
    elif form == "ctr-gcn":
        np.savez(tmp_path / "mine.npz", x_train=makers.padded(stored).reshape(3, 60, -1), y_train=np.eye(3))
        names = [f"mine_train_0000{row}" for row in range(3)]
    else:
        entries = [{"frame_dir": names[n], "label": n, "keypoint": stored[n][None]} for n in range(3)]
        (tmp_path / "mine.pkl").write_bytes(pickle.dumps({"split": {"train": names}, "annotations": entries}))
    catalogue = open_catalogue(tmp_path)
    assert [(clip.name, clip.action, clip.group) for clip in catalogue] == [
        (name, action, "train") for name, action in zip(names, ("wave", "kick", "throw"), strict=True)
    ]
    for clip, joints in zip(catalogue, clips, strict=True):
        np.testing.assert_allclose(clip.skeleton().joints[:, 0], joints, atol=1e-4)


@pytest.mark.parametrize("count", [2, 30], ids=["each is looked into", "a sample stands for all"])
def test_folders_give_classes_and_sides(tmp_path, count):
    for side in ("train", "test"):
        for action in ("kick", "wave"):
            (tmp_path / side / action).mkdir(parents=True)
            for number in range(count):
                np.save(tmp_path / side / action / f"{side} {number}.npy", A)
    catalogue = open_catalogue(tmp_path)
    train, test = splits.split(catalogue.clips, splits.protocol_named("auto", catalogue.clips), 1)
    assert catalogue.dataset.classes == ("kick", "wave") and len(train) == len(test) == 2 * count
    clip = catalogue["wave_test_1"]
    assert (clip.action, clip.group, clip.files["skeleton"]) == ("wave", "test", tmp_path / "test/wave/test 1.npy")
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(clip)).skeleton().joints[:, 0], A)


def test_many_unrelated_files_are_counted_without_each_being_read(tmp_path):
    makers.write_ntu(tmp_path, NAME, A)
    np.savez(tmp_path / "features.npz", features=np.ones((9, 7)), labels=np.arange(9))
    for number in range(120):
        np.save(tmp_path / f"inertial_{number}.npy", np.ones((9, 7)))
    catalogue = open_catalogue(tmp_path)
    assert (len(catalogue), catalogue.problems, len(catalogue.passed_over)) == (1, (), 121)


def test_files_that_state_their_clips_are_listed_in_the_order_of_their_paths(tmp_path):
    for name in ("b", "a/z", "c/y"):
        makers.write_own(tmp_path / f"{name}.npz", A)
    assert [clip.name for clip in open_catalogue(tmp_path)] == ["z", "b", "y"]
    assert [clip.name for clip in open_catalogue(tmp_path / "c/y.npz", tmp_path)] == ["y", "z", "b"]


def test_a_file_at_another_frame_rate_is_resampled_to_that_of_most(tmp_path):
    for name, fps in {"a": 30, "b": 60, "c": 60}.items():
        np.savez(tmp_path / f"{name}.npz", joints=A, fps=fps)
    catalogue = open_catalogue(tmp_path)
    skeleton = catalogue["a"].skeleton()
    assert (catalogue.dataset.fps, skeleton.frames) == (60, 40) and "30 fps, resampled to 60" in skeleton.taken
    np.testing.assert_allclose(skeleton.joints[:3, 0], [A[0], A[:2].mean(0), A[1]], atol=1e-6)


def test_a_matlab_file_with_a_damaged_type_is_refused_before_scipy_crashes_on_it(tmp_path):
    savemat(path := tmp_path / "a.mat", {"who": "ann", "x": np.eye(2), "joints": A})
    assert_holds(path, A)
    path.write_bytes(path.read_bytes().replace(b"joints\0\0\7", b"joints\0\0\12"))
    with pytest.raises(BadFile, match="damaged"):
        skeleton_in(path)


def saved_as(folder, names):
    """Save a different clip under each name, and open them."""
    for seed, name in enumerate(names):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        np.save(folder / name, makers.person(seed=seed))
    return open_catalogue(folder)


def sides_of(catalogue):
    return splits.split(catalogue.clips, splits.protocol_named("auto", catalogue.clips), 1)


@pytest.mark.parametrize("form", ["{action}/subject_{n}/a", "S0{n}/{action}/a", "{action}/P{n}/take1/a"])
def test_folders_of_performers_are_no_classes_and_stay_on_one_side(tmp_path, form):
    catalogue = saved_as(tmp_path, [form.format(action=a, n=n) for a in ("kick", "wave") for n in range(1, 6)])
    assert catalogue.dataset.classes == ("kick", "wave")
    assert sorted((clip.action, clip.performer) for clip in sides_of(catalogue)[1]) == [("kick", 5), ("wave", 5)]
    assert all(clip.action in clip.name for clip in catalogue)


def test_the_cameras_of_a_take_stay_on_one_side(tmp_path):
    names = [f"{action}/cam{camera}/{take}" for action in ("kick", "wave") for camera in (1, 2) for take in range(8)]
    train, test = sides_of(saved_as(tmp_path, names))
    takes = [{(clip.action, clip.files["skeleton"].name) for clip in side} for side in (train, test)]
    assert all(takes) and not takes[0] & takes[1]


def test_sides_and_classes_may_be_spelled_in_several_ways(tmp_path):
    names = ["train_set/weight training/a", "train_set/Wave/b", "TestData/wave/c", "TestData/weight training/d"]
    catalogue = saved_as(tmp_path, names)
    assert catalogue.dataset.classes == ("wave", "weight training")
    assert [{clip.name for clip in side} for side in sides_of(catalogue)] == [{"a", "b"}, {"c", "d"}]


def test_the_class_may_be_above_a_folder_for_each_clip(tmp_path):
    catalogue = saved_as(tmp_path, ["kick/ann/X3D", "kick/bob/X3D", "wave/cy/X3D"])
    assert [clip.action for clip in catalogue] == ["kick", "kick", "wave"]


def test_two_splits_of_the_same_files_are_not_blended(tmp_path):
    assert all(sides_of(saved_as(tmp_path, ["xsub/train/0", "xview/test/0"])))
    (tmp_path / "xview/test/0.npy").write_bytes((tmp_path / "xsub/train/0.npy").read_bytes())
    with pytest.raises(UserError, match="two splits; open only one"):
        sides_of(open_catalogue(tmp_path))


@pytest.mark.parametrize("count", [3, 8])
def test_an_array_of_a_few_motions_is_as_many_clips_and_not_a_crowd(tmp_path, count):
    motions = np.stack([makers.person(seed=seed) for seed in range(count)])
    np.save(tmp_path / "results.npy", motions.transpose(0, 2, 3, 1))
    np.testing.assert_allclose([clip.skeleton().joints[:, 0] for clip in open_catalogue(tmp_path)], motions, atol=1e-5)


@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        ({"joints": A, "label": "wave", "up": "z"}, "in another form"),
        ({"joints": np.stack([A] * 4)}, "in another form"),
        ({"skeleton": A, "model": "va"}, "a model's output"),
        ({"joints": A[:, ::-1]}, "fit no known layout"),
        ({"joints": crouching() * [-1, 1, 1]}, "--handedness left or right"),
        ({"joints": crouching() * Y_DOWN}, "--up -y or y"),
    ],
    ids=["labelled", "several clips", "a prediction", "a tangle", "mirrored", "upside down"],
)
def test_an_odd_file_among_many_is_caught_when_it_is_read(tmp_path, odd, cause):
    np.savez(tmp_path / "0.npz", joints=crouching())
    for number in range(1, 120):
        (tmp_path / f"{number}.npz").hardlink_to(tmp_path / "0.npz")
    np.savez(tmp_path / "50_odd.npz", **odd)
    with pytest.raises(BadFile, match=cause):
        open_catalogue(tmp_path)["50_odd"].skeleton()


def test_mediapipes_places_in_the_picture_are_named_and_its_world_columns_preferred(tmp_path):
    world = (MEDIAPIPE - MEDIAPIPE[:, 23:25].mean(1, keepdims=True)) * Y_DOWN
    in_picture = world * [0.25, 0.4, 0.5] + [0.5, 0.6, 0]
    np.save(tmp_path / "a.npy", in_picture)
    with pytest.raises(BadFile, match="MediaPipe's pose_landmarks"):
        skeleton_in(tmp_path / "a.npy")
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


def test_a_kinects_states_as_fourth_values_mark_inferred_joints(tmp_path):
    states = np.full((20, 25, 1), 2)
    states[4, 7] = 1
    np.save(tmp_path / "a.npy", np.dstack([A, states]))
    assert np.argwhere(skeleton_in(tmp_path).inferred).tolist() == [[4, 0, 7]]


def test_a_folder_for_each_clip_gives_no_classes(tmp_path):
    for video in ("a", "b"):
        (tmp_path / video).mkdir()
        np.save(tmp_path / video / "X3D.npy", H36M)
    assert [(clip.name, clip.label) for clip in open_catalogue(tmp_path)] == [("a_X3D", None), ("b_X3D", None)]


def test_two_bodies_along_the_first_axis_are_people_or_clips_as_the_user_answers(tmp_path, cli):
    two = makers.pair().swapaxes(0, 1)
    np.save(path := tmp_path / "two.npy", two)
    with pytest.raises(BadFile, match="--axes P,T,J,C or N,T,J,C"):
        skeleton_in(path)
    assert cli("info", path, "--axes", "P,T,J,C", "--json")["people"] == 2
    cli("info", path, "--axes", "N,T,J,C", "--save")
    np.testing.assert_allclose([clip.skeleton().joints[:, 0] for clip in open_catalogue(path)], two, atol=1e-5)


def test_bodies_inside_each_other_are_two_clips_and_an_empty_slot_is_nobody(tmp_path):
    np.save(tmp_path / "both.npy", [A, makers.person(seed=1)])
    np.save(tmp_path / "one.npy", [A, 0 * A])
    people = {clip.name: clip.skeleton().people for clip in open_catalogue(tmp_path)}
    assert people == {"both_00000": 1, "both_00001": 1, "one": 1}


def test_a_take_in_two_formats_counts_once_and_the_other_file_is_named(tmp_path):
    for name in ("take", "other", "labelled"):
        np.save(tmp_path / f"{name}.npy", A)
    write_rows(tmp_path / "take.csv", A.reshape(20, 75))
    makers.write_own(tmp_path / "labelled.npz", A, label="wave")
    catalogue = open_catalogue(tmp_path)
    assert {clip.files["skeleton"].name for clip in catalogue} == {"take.npy", "other.npy", "labelled.npz"}
    assert {problem.clip for problem in catalogue.problems} == {"take.csv", "labelled.npy"}


def test_2d_keypoints_do_not_displace_the_joints_of_the_same_name(tmp_path):
    np.savez(tmp_path / "take.npz", keypoints=H36M[..., :2] * 300)
    np.save(tmp_path / "take.npy", H36M)
    assert [clip.files["skeleton"].name for clip in open_catalogue(tmp_path)] == ["take.npy"]


def test_too_many_rows_columns_or_bare_clips_are_refused_on_opening(tmp_path):
    (tmp_path / "long.csv").write_text(("1," * 44 + "1\n") * (MAX_FRAMES + 1))
    (tmp_path / "wide.csv").write_text("1," * 100_000 + "1\n")
    with h5py.File(tmp_path / "many.h5", "w") as file:
        file.create_dataset("joints", (900_000, 8, 25, 3), "f4", chunks=True)
    for name, cause in {"long.csv": "20,001 frames", "wide.csv": "100,001 columns", "many.h5": "900,000 clips"}.items():
        with pytest.raises(BadFile, match=cause):
            open_catalogue(tmp_path / name)


def test_paths_may_be_given_as_a_list(tmp_path):
    for name in "ab":
        np.save(tmp_path / name, A)
    assert [clip.name for clip in open_catalogue([tmp_path / "a.npy", str(tmp_path / "b.npy")])] == ["a", "b"]
    with pytest.raises(UserError, match="list of paths is empty"):
        open_catalogue([])


def test_one_who_lies_along_y_does_not_lay_down_all_who_stand_along_z(tmp_path):
    centred = H36M - H36M[:, :1]
    np.save(tmp_path / "lies.npy", centred)
    for name in ("stands", "stands too"):
        np.save(tmp_path / name, centred[..., [0, 2, 1]] * [1, -1, 1])
    for clip in open_catalogue(tmp_path):
        with pytest.raises(BadFile, match=r"--up (z or y|y or z)"):
            clip.skeleton()
