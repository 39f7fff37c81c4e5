"""Folders of bare files: their classes and sides, and what is left out."""

import pickle
import shlex

import numpy as np
import pytest

import makers
from bare_files import H36M, NAME, Y_DOWN, A, crouching, write_rows
from viewshift.clip import MAX_FRAMES
from viewshift.data import splits
from viewshift.data.catalogue import open_catalogue
from viewshift.errors import BadFile, UserError
from viewshift.geometry.layouts import KINECT20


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


def test_a_folder_for_each_clip_gives_no_classes(tmp_path):
    for video in ("a", "b"):
        (tmp_path / video).mkdir()
        np.save(tmp_path / video / "X3D.npy", H36M)
    assert [(clip.name, clip.label) for clip in open_catalogue(tmp_path)] == [("a_X3D", None), ("b_X3D", None)]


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


@pytest.mark.parametrize(
    ("joints", "written", "answer"),
    [
        (A - A[:, :1], lambda joints: joints[..., [0, 2, 1]] * [-1, 1, 1], "--up z"),
        (crouching(layout=KINECT20), lambda joints: joints * [-1, 1, 1], "--handedness left"),
    ],
    ids=["z up", "left-handed"],
)
@pytest.mark.parametrize("below", ["", "class {}"])
def test_a_subfolder_that_contradicts_the_others_is_asked_about(tmp_path, cli, joints, written, answer, below):
    for number in range(16):
        folder = tmp_path / ("train" if number < 12 else "test") / below.format(number % 2)
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / str(number), joints if number < 12 else written(joints))
    problems = cli("info", tmp_path, "--json")["problems"]
    assert sorted(problem["clip"] for problem in problems) == ["12", "13", "14", "15"]
    command = problems[0]["cause"].split("`")[1]
    assert command.endswith(f"{tmp_path / 'test'} {answer} --save")
    cli(*shlex.split(command)[1:])
    for clip in open_catalogue(tmp_path):
        np.testing.assert_allclose(clip.skeleton().joints[:, 0], joints, atol=1e-6)


def test_a_file_of_many_clips_that_contradicts_the_other_is_asked_about(tmp_path):
    centred = A - A[:, :1]
    np.save(tmp_path / "first.npy", [centred] * 12)
    np.save(tmp_path / "second.npy", [centred[..., [0, 2, 1]] * [-1, 1, 1]] * 4)
    assert "y up" in open_catalogue(tmp_path)["first_00000"].skeleton().taken
    with pytest.raises(BadFile, match=r"--up z or y.*second\.npy seems unlike"):
        open_catalogue(tmp_path)["second_00000"].skeleton()


def test_a_class_of_people_who_lie_before_a_kinect_is_not_asked_about(tmp_path, cli):
    lying = (A - [0, 0, 3])[..., [0, 2, 1]] * [-1, 1, 1] + [0, -0.8, 3]
    for name, joints in {"wave": A, "sleep": lying}.items():
        (tmp_path / name).mkdir()
        for number in range(4):
            np.save(tmp_path / name / str(number), joints)
    assert cli("info", tmp_path, "--json")["problems"] == []


@pytest.mark.parametrize("form", ["{}/{}", "{}/by {}/X3D", "train/{}/{}"])
@pytest.mark.parametrize("options", [(), ("--labels", "folder")], ids=["by default", "by folder"])
def test_a_stray_file_beside_the_classes_has_none_and_is_named(tmp_path, cli, form, options):
    saved_as(tmp_path, ["stray", *(form.format(action, action + n) for action in ("kick", "wave") for n in "ab")])
    facts = cli("info", tmp_path, *options, "--json")
    assert facts["in_no_class"] == ["stray"]
    assert facts["classes_from_names"] == ["kick", "wave"] or (options and "by" in form)


def held_out(*paths, rule=splits.RULE):
    clips = open_catalogue(paths).clips
    train, test = splits.split(clips, splits.PERFORMERS, 1, rule)
    sides = (test, splits.carve(train, 0.2, 0, rule)[1])
    return [sorted("/".join(clip.files["skeleton"].parts[-2:]) for clip in side) for side in sides]


def test_a_split_does_not_depend_on_the_name_of_the_data_folder(tmp_path):
    saved_as(tmp_path / "mine", [f"wave_{number}" for number in range(20)])
    before = held_out(tmp_path / "mine")
    stored = held_out(tmp_path / "mine", rule=2)[0]
    assert stored == [
        "mine/wave_0.npy",
        "mine/wave_14.npy",
        "mine/wave_15.npy",
        "mine/wave_19.npy",
        "mine/wave_3.npy",
    ]  # as 0.3.0 drew them
    (tmp_path / "mine").rename(tmp_path / "copy")
    assert held_out(tmp_path / "copy") == [[name.replace("mine", "copy") for name in side] for side in before]


@pytest.mark.parametrize("form", ["{0}/{1}", "{0}_{1}/X3D"], ids=["classes", "a folder for each clip"])
def test_folders_that_are_opened_one_by_one_are_split_as_in_their_parent(tmp_path, form):
    saved_as(tmp_path, [form.format(action, number) for action in ("kick", "wave") for number in range(10)])
    assert held_out(*tmp_path.iterdir()) == held_out(tmp_path) == held_out(tmp_path, rule=2)


def st_gcn(folder, classes, **parts):
    (folder / "classes.txt").write_text(classes)
    for part, labels in parts.items():
        np.save(folder / f"{part}_data.npy", makers.padded([A] * len(labels)).transpose(0, 4, 1, 3, 2))
        (folder / f"{part}_label.pkl").write_bytes(pickle.dumps(([f"{part}{n}" for n in labels], labels)))
    return folder


def test_a_comment_or_a_heading_in_the_list_of_classes_shifts_no_label(tmp_path):
    catalogue = open_catalogue(st_gcn(tmp_path, "# my classes\nwave\nkick\nsit\n", train=[0, 1, 2], val=[0, 1]))
    assert [clip.action for clip in catalogue] == ["wave", "kick", "sit", "wave", "kick"]
    assert len(open_catalogue(tmp_path / "val_data.npy")) == 2
    with pytest.raises(BadFile, match="'Gestures' may be a heading"):
        open_catalogue(st_gcn(tmp_path, "Gestures\nwave\nkick\nsit\n") / "train_data.npy")
