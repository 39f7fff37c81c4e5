"""Joints in single files that say little or nothing about them: arrays, and other projects' forms."""

import pickle

import h5py
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import savemat

import makers
from bare_files import H36M, MEDIAPIPE, NAME, Y_DOWN, A, assert_holds, crouching, skeleton_in, write_rows
from viewshift.clip import MAX_FRAMES
from viewshift.data.catalogue import open_catalogue
from viewshift.errors import BadFile
from viewshift.geometry.layouts import LAYOUTS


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


def test_a_matlab_file_with_a_damaged_type_is_refused_before_scipy_crashes_on_it(tmp_path):
    savemat(path := tmp_path / "a.mat", {"who": "ann", "x": np.eye(2), "joints": A})
    assert_holds(path, A)
    path.write_bytes(path.read_bytes().replace(b"joints\0\0\7", b"joints\0\0\12"))
    with pytest.raises(BadFile, match="damaged"):
        skeleton_in(path)


@pytest.mark.parametrize("count", [3, 8])
def test_an_array_of_a_few_motions_is_as_many_clips_and_not_a_crowd(tmp_path, count):
    motions = np.stack([makers.person(seed=seed) for seed in range(count)])
    np.save(tmp_path / "results.npy", motions.transpose(0, 2, 3, 1))
    np.testing.assert_allclose([clip.skeleton().joints[:, 0] for clip in open_catalogue(tmp_path)], motions, atol=1e-5)


def test_a_kinects_states_as_fourth_values_mark_inferred_joints(tmp_path):
    states = np.full((20, 25, 1), 2)
    states[4, 7] = 1
    np.save(tmp_path / "a.npy", np.dstack([A, states]))
    assert np.argwhere(skeleton_in(tmp_path).inferred).tolist() == [[4, 0, 7]]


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


def test_too_many_rows_columns_or_bare_clips_are_refused_on_opening(tmp_path):
    (tmp_path / "long.csv").write_text(("1," * 44 + "1\n") * (MAX_FRAMES + 1))
    (tmp_path / "wide.csv").write_text("1," * 100_000 + "1\n")
    with h5py.File(tmp_path / "many.h5", "w") as file:
        file.create_dataset("joints", (900_000, 8, 25, 3), "f4", chunks=True)
    for name, cause in {"long.csv": "20,001 frames", "wide.csv": "100,001 columns", "many.h5": "900,000 clips"}.items():
        with pytest.raises(BadFile, match=cause):
            open_catalogue(tmp_path / name)
