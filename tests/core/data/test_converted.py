import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from makers import chair, pair, person, write_gcn, write_ntu, write_ntu_npy, write_ntu_npz, write_pyskl
from viewshift.data import splits
from viewshift.data.catalogue import open_catalogue
from viewshift.data.io import arrays
from viewshift.errors import BadFile, UserError
from viewshift.geometry.rotations import frame_from, yaw

# Named by their sides in cross-subject, then cross-view.
TRAIN_TEST, TRAIN_TRAIN = "S001C001P001R001A001", "S001C002P001R001A001"
TEST_TEST, TEST_TRAIN = "S001C001P003R001A002", "S001C002P003R001A002"
XSUB = ([TRAIN_TEST, TRAIN_TRAIN], [TEST_TEST, TEST_TRAIN])
XVIEW = ([TRAIN_TRAIN, TEST_TRAIN], [TRAIN_TEST, TEST_TEST])


def sides(catalogue, name="auto"):
    protocol = splits.protocol_named(name, catalogue.clips)
    return protocol.name, tuple(sorted(c.name for c in side) for side in splits.split(catalogue.clips, protocol, 1))


def write_split(folder, halves):
    for part, names in zip(("train", "val"), halves, strict=True):
        write_gcn(folder, part, dict.fromkeys(names, person()))


def body_frame(body):
    return frame_from(body[8] - body[4], body[1] - body[0])


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_npz_is_listed_unread_then_loaded_once(tmp_path, save, dtype):
    path = write_ntu_npz(tmp_path / "renamed.npz", [(person(), 3), (pair(30), 59)], [], 60, 1000, dtype, save)
    arrays._load_large.cache_clear()
    catalogue = open_catalogue(path)
    assert arrays._load_large.cache_info().misses == 0
    assert [(c.label, c.group, c.setup, c.aligned) for c in catalogue] == [(n, "train", None, False) for n in (3, 59)]
    np.testing.assert_array_equal(catalogue.clips[0].skeleton().joints[:, 0], person())
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(catalogue.clips[1].read_skeleton))().joints, pair(30))
    assert isinstance(arrays.in_npz(path)["x_train"].values(), np.memmap) == (save is np.savez)
    assert arrays._load_large.cache_info().misses == 1


@pytest.mark.parametrize("classes", [60, 120])
def test_npz_classes_follow_the_file(tmp_path, classes):
    catalogue = open_catalogue(write_ntu_npz(tmp_path / "a b.npz", [(person(), 0)], [(person(), 1)], classes))
    assert len(catalogue.dataset.classes) == classes
    assert sides(catalogue) == ("given", (["a_b_train_00000"], ["a_b_test_00000"]))


def test_npz_ghost_and_copied_actor(tmp_path):
    clips = [(np.stack([other, person()], 1), 0) for other in (chair(), person())]
    skeletons = [clip.skeleton() for clip in open_catalogue(write_ntu_npz(tmp_path / "x.npz", clips))]
    assert [(skeleton.people, skeleton.ghosts) for skeleton in skeletons] == [(1, 1), (1, 0)]


@pytest.mark.parametrize("second", ["NTU60_CV.npz", "backup/NTU60_CS.npz"])
def test_two_nameless_files_play_but_do_not_split(tmp_path, second):
    for name in ("NTU60_CS.npz", second):
        write_ntu_npz(tmp_path / name, [(person(), 0)], [(person(), 1)])
    catalogue = open_catalogue(tmp_path, tmp_path / second)
    assert len(catalogue) == len(catalogue.takes) == 4
    for protocol in ("auto", "performers"):
        with pytest.raises(UserError, match="open only one"):
            sides(catalogue, protocol)


def test_bad_npz(tmp_path):
    path, x = tmp_path / "NTU60_CS.npz", np.zeros((2, 5, 150))
    for content, cause in [
        ({"x_test": x}, "'y_test' must have a label"),
        ({"x_test": x, "y_test": np.zeros((2, 60))}, "row 0"),
        ({"x_test": x[..., :28], "y_test": np.eye(60)[:2]}, "not floats as"),
        ({"x_test": x[:0]}, "no clips"),
    ]:
        np.savez(path, **content)
        with pytest.raises(BadFile, match=cause):
            open_catalogue(path)
    (clip,) = open_catalogue(write_ntu_npz(path, [(person(), 0)]))
    path.write_bytes(path.read_bytes()[:999])
    with pytest.raises(BadFile, match="has changed"):
        clip.skeleton()
    with pytest.raises(BadFile, match="cut short"):
        open_catalogue(tmp_path)


@pytest.mark.parametrize("ending", ["_data.npy", "_data_joint.npy"])
def test_st_gcn_through_its_label_file(tmp_path, ending):
    joints = pair()
    joints[5] = 0
    write_gcn(tmp_path, "val", {TEST_TRAIN: joints}, ending=ending)
    (clip,) = open_catalogue(tmp_path / "val_label.pkl")
    assert (clip.name, clip.group, clip.performer, clip.aligned) == (TEST_TRAIN, "test", 3, False)
    np.testing.assert_array_equal(clip.skeleton().joints, joints)


@given(st.integers(24, 60), st.integers(0, 9), st.integers(-170, 170), st.sampled_from([90, -90, 50]))
def test_2s_agcn_is_unpadded_and_stood_up(tmp_path_factory, frames, shorter, heading, tip):
    joints = pair(frames) @ yaw(heading).T
    joints[frames - shorter :, 1] = joints[3, 1, 21] = 0
    c, s = np.cos(np.radians(tip)), np.sin(np.radians(tip))
    turn = np.array([[1, 0, 0], [0, c, -s], [0, s, c]]) @ body_frame(joints[0, 0])
    (clip,) = open_catalogue(write_gcn(tmp_path_factory.mktemp("agcn"), "train", {TRAIN_TEST: joints}, turn))
    skeleton = clip.skeleton()
    assert clip.aligned and "turned" in clip.note
    assert skeleton.present.sum(0).tolist() == [frames, frames - shorter] and skeleton.frames == frames
    expected = pair(frames) - pair(frames)[:, :1, 1:2]
    np.testing.assert_allclose(skeleton.joints[skeleton.present], expected[skeleton.present], atol=0.05)
    np.testing.assert_allclose(skeleton.joints[0, 0, 0], [0, -0.28, 0], atol=0.01)


def test_bad_gcn_files(tmp_path):
    data = write_gcn(tmp_path, "train", {TRAIN_TEST: person()})
    labels = tmp_path / "train_label.pkl"
    for spoil, cause in [
        (lambda: labels.write_bytes(pickle.dumps((["a", "b"], [0, 1]))), "2 names and 2 labels, but .* 1 clips"),
        (lambda: labels.write_bytes(pickle.dumps((["a"], [-4]))), "not within 0 to 9999"),
        (lambda: labels.write_bytes(pickle.dumps(5)), "not a pair"),
        (labels.unlink, "should be beside it"),
        (lambda: data.write_bytes(data.read_bytes()[:999]), "cut short"),
    ]:
        spoil()
        with pytest.raises(BadFile, match=cause):
            open_catalogue(tmp_path)


def test_gcn_without_ntu_names(tmp_path):
    write_split(tmp_path, (["first_001"], ["second_002"]))
    assert sides(open_catalogue(tmp_path)) == ("given", (["first_001"], ["second_002"]))
    catalogue = open_catalogue(tmp_path)
    assert (catalogue.dataset.key, [clip.action for clip in catalogue]) == ("own", ["class 0", "class 1"])
    write_split(tmp_path / "other split", (["second_002"], ["first_001"]))
    with pytest.raises(UserError, match="open only one"):
        sides(open_catalogue(tmp_path))


@pytest.mark.parametrize("frames", [20, 60])
def test_mmaction2s_turned_pickle_is_stood_up(tmp_path, frames):
    spine_along_z = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]) @ body_frame(person()[0])
    stored = np.load(write_gcn(tmp_path, "val", {TEST_TEST: person()}, spine_along_z))[0].transpose(3, 1, 2, 0)
    annotation = {"frame_dir": TEST_TEST, "label": 1, "total_frames": 20, "keypoint": stored[:, :frames]}
    (tmp_path / "val.pkl").write_bytes(pickle.dumps([annotation]))
    (clip,) = open_catalogue(tmp_path / "val.pkl")
    assert clip.aligned and "turned" in clip.note and not clip.skeleton().in_camera_space
    np.testing.assert_allclose(clip.skeleton().joints[:, 0], person() - person()[:, 1:2], atol=0.03)


def test_one_split_is_given_and_two_are_told_apart(tmp_path):
    write_split(tmp_path / "xview", XVIEW)
    for variant in ("bone", "joint_motion"):
        np.save(tmp_path / "xview" / f"train_data_{variant}.npy", np.ones((2, 3, 60, 25, 2)))
    catalogue = open_catalogue(tmp_path)
    assert sides(catalogue) == ("given", XVIEW) and not catalogue.problems
    assert splits.protocols(catalogue.clips)[0].classes == 60

    write_split(tmp_path / "xsub", XSUB)
    for catalogue in (open_catalogue(tmp_path), open_catalogue(tmp_path / "xview", tmp_path / "xsub")):
        assert sides(catalogue) == ("ntu60-xsub", XSUB) and sides(catalogue, "ntu60-xview")[1] == XVIEW
    for files in (("xsub/val", "xview/val"), ("xsub/train", "xview/val")):
        with pytest.raises(UserError, match="'given' cannot split"):
            sides(open_catalogue(*(tmp_path / f"{file}_label.pkl" for file in files)), "given")


def test_pyskl(tmp_path):
    clips, path = dict.fromkeys(XSUB[0] + XSUB[1], pair()), tmp_path / "ntu60_3danno.pkl"
    split = {"xview_train": XVIEW[0], "xview_val": XVIEW[1]}
    catalogue = open_catalogue(write_pyskl(path, clips, split))
    assert sides(catalogue) == ("given", XVIEW)
    read = pickle.loads(pickle.dumps(catalogue.clips[0].read_skeleton))
    np.testing.assert_allclose(read().joints, pair(), atol=2e-3)
    write_pyskl(path, clips, split | {"xsub_train": XSUB[0], "xsub_val": XSUB[1]})
    assert sides(open_catalogue(path)) == ("ntu60-xsub", XSUB)
    with pytest.raises(BadFile, match="both sides"):
        open_catalogue(write_pyskl(path, clips, {"train": [TEST_TEST], "val": [TEST_TEST]}))
    with pytest.raises(BadFile, match="2D keypoints"):
        open_catalogue(write_pyskl(path, clips, split, keypoint_score=[1]))


def test_script_npy_stands_in_for_the_text(tmp_path):
    write_ntu_npy(tmp_path / "a", TEST_TEST, np.stack([chair(), person()], 1), with_pixels=True)
    (tmp_path / f"{TEST_TEST}_rgb.avi").touch()
    (clip,) = open_catalogue(tmp_path)
    assert clip.modalities == ("skeleton", "colour") and clip.note
    assert clip.skeleton().ghosts == 1 and np.isfinite(clip.skeleton().colour_pixels).all()
    text = write_ntu(tmp_path / "b", TEST_TEST, person())
    assert open_catalogue(tmp_path).clips[0].files["skeleton"] == text


@pytest.mark.parametrize("order", [1, -1])
def test_converted_clips_meet_loose_files(tmp_path, order):
    write_split(tmp_path / "gcn", XVIEW)
    video = tmp_path / f"{TEST_TEST}_rgb.avi"
    video.touch()
    catalogue = open_catalogue(*[tmp_path / "gcn", video][::order])
    assert catalogue[TEST_TEST].modalities == ("skeleton", "colour") and sides(catalogue) == ("given", XVIEW)
    text = write_ntu(tmp_path, TEST_TEST, person())
    catalogue = open_catalogue(*[tmp_path / "gcn", video, text][::order])
    assert catalogue[TEST_TEST].files == {"skeleton": text, "colour": video}
    assert sides(catalogue) == ("ntu60-xsub", XSUB)


def test_real_script_npy_equals_the_text(real_data, real_ntu):
    (clip,) = open_catalogue(real_data / "ntu-converted" / f"{TRAIN_TEST}.skeleton.npy")
    assert clip.skeleton().fingerprint() == open_catalogue(real_ntu)[TRAIN_TEST].skeleton().fingerprint()


def test_real_npz_is_the_text_centred(real_data, real_ntu):
    catalogue, texts = open_catalogue(real_data / "ntu-converted" / "NTU60_CS.npz"), open_catalogue(real_ntu)
    assert [(clip.label, clip.group) for clip in catalogue] == [(label, "test") for label in range(49, 60)]
    for clip in catalogue:
        ours, text = clip.skeleton(), texts[f"S017C003P020R002A{clip.label + 1:03d}"].skeleton()
        np.testing.assert_array_equal(ours.present, text.present)
        assert np.ptp((ours.joints - text.joints)[ours.present], axis=(0, 1)).max() < 1e-4
