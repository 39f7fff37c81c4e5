"""PKU-MMD, MSRAction3D, and NTU in the HDF5 file of the VA-LSTM authors."""

import h5py
import numpy as np
import pytest

import makers
from viewshift.data import splits
from viewshift.data.catalogue import open_catalogue
from viewshift.errors import BadFile
from viewshift.geometry.layouts import KINECT20

# The place in kinect20 of each line of a frame, as real files have them. Some lists give the sides the other way.
ACTION3D = [4, 8, 2, 1, 12, 16, 0, 5, 9, 6, 10, 7, 11, 13, 17, 14, 18, 15, 19, 3]
ACTION3D_MIRRORED = [KINECT20.mirror[joint] for joint in ACTION3D]


def sides(catalogue, protocol):
    parts = splits.split(catalogue.clips, splits.protocol_named(protocol, catalogue.clips), 1)
    return [[clip.name for clip in part] for part in parts]


def write_action3d(folder, name, joints, order=ACTION3D):
    confidence = np.ones((*joints.shape[:2], 1))
    confidence[:, 7] = 0.2
    np.savetxt(folder / f"{name}_skeleton3D.txt", np.dstack([joints, confidence])[:, order].reshape(-1, 4))
    (folder / f"{name}_skeleton.txt").write_text("120 80 669 1\n" * 20 * len(joints))


def write_pku(folder, name, joints, labels=None):
    for part in ("skeletons", "labels"):
        (folder / part).mkdir(exist_ok=True)
    np.savetxt(folder / "skeletons" / f"{name}.txt", makers.padded([joints], len(joints)).reshape(-1, 150), "%.9g")
    if labels:
        (folder / "labels" / f"{name}.txt").write_text(labels)


@pytest.mark.parametrize("order", [ACTION3D, ACTION3D_MIRRORED])
def test_msr_action3d_is_read_with_its_confidences_and_its_pixel_files_are_passed_over(tmp_path, order):
    joints = makers.person(layout=KINECT20)
    write_action3d(tmp_path, "a18_s01_e01", joints, order)
    catalogue = open_catalogue(tmp_path)
    (clip,) = catalogue
    assert (clip.action, clip.dataset.fps, catalogue.problems) == ("tennis serve", 15, ())
    np.testing.assert_array_equal(clip.skeleton().joints[:, 0], joints)
    assert np.flatnonzero(clip.skeleton().inferred.any((0, 1))).tolist() == [7]
    with pytest.raises(BadFile, match=r"as pixels.*skeleton3D"):
        open_catalogue(tmp_path / "a18_s01_e01_skeleton.txt")


def test_msr_action3ds_protocols(tmp_path):
    for name in ("a01_s01_e01", "a01_s02_e01", "a02_s03_e01", "a02_s04_e01"):
        write_action3d(tmp_path, name, makers.person(2, layout=KINECT20))
    catalogue = open_catalogue(tmp_path)
    assert sides(catalogue, "auto") == [["a01_s01_e01", "a02_s03_e01"], ["a01_s02_e01", "a02_s04_e01"]]
    assert sides(catalogue, "action3d-as1") == [["a02_s03_e01"], ["a02_s04_e01"]]


def test_a_pku_recording_without_labels_is_one_clip(tmp_path):
    write_pku(tmp_path, "0002-L", makers.person())
    (clip,) = open_catalogue(tmp_path)
    assert clip.label is None and "label files" in clip.note
    np.testing.assert_array_equal(clip.skeleton().joints[:, 0], makers.person())


def test_pku_is_cut_by_its_labels_into_takes_and_split_as_published(tmp_path):
    for name in ("0290-L", "0290-M", "0291-L"):
        write_pku(tmp_path, name, makers.pair(), "14,10,20,2\n1,2,8,1\n")
    catalogue = open_catalogue(tmp_path / "labels", tmp_path / "skeletons")
    clip = catalogue["0290-M_a14_1"]
    assert (clip.action, len(clip.take), len(catalogue)) == ("shake hands", 2, 6)
    np.testing.assert_array_equal(clip.skeleton().joints, makers.pair()[10:])
    assert sides(catalogue, "pku-xsub")[1] == ["0291-L_a01_1", "0291-L_a14_1"]
    assert sides(catalogue, "pku-xview")[1] == ["0290-M_a01_1", "0290-M_a14_1"]


@pytest.mark.parametrize(("labels", "cause"), [("52,0,5,1", "line 1 is not an action"), ("1,15,40,1", "has 20 frames")])
def test_pku_labels_that_do_not_fit_are_named(tmp_path, labels, cause):
    write_pku(tmp_path, "0002-L", makers.person(), labels)
    with pytest.raises(BadFile, match=cause):
        open_catalogue(tmp_path).clips[0].skeleton()


def test_utd_is_listed_by_its_numbers(tmp_path):
    for name in ("a10_s1_t1", "a1_s1_t1", "a2_s1_t1"):
        makers.write_utd(tmp_path, name, makers.person(1, layout=KINECT20))
    assert [clip.label for clip in open_catalogue(tmp_path)] == [0, 1, 9]


def test_the_va_authors_hdf5_file_keeps_its_validation_clips_on_the_training_side(tmp_path):
    with h5py.File(tmp_path / "NTU_CS.h5", "w") as file:
        for seed, (start, label) in enumerate([("", 22), ("valid_", 23), ("test_", 6)]):
            file[f"{start}x"] = makers.padded([makers.person(seed=seed)]).reshape(1, 60, 150)
            file[f"{start}y"] = np.eye(60)[[label]]
    clips = list(open_catalogue(tmp_path))
    assert [(clip.label, clip.group) for clip in clips] == [(22, "train"), (23, "train"), (6, "test")]
    np.testing.assert_array_equal(clips[2].skeleton().joints[:, 0], makers.person(seed=2))


@pytest.mark.parametrize("kind", ["link", "external", "virtual"])
def test_an_hdf5_file_cannot_make_viewshift_read_another_file(tmp_path, kind):
    other = str(tmp_path / "other.h5")
    shape = (1, 60, 150)
    with h5py.File(other, "w") as file:
        file["x"] = makers.padded([makers.person()]).reshape(shape)
    with h5py.File(tmp_path / "NTU_CS.h5", "w") as file:
        file["y"] = np.eye(60)[:1]
        if kind == "link":
            file["x"] = h5py.ExternalLink(other, "x")
        elif kind == "external":
            file.create_dataset("x", shape, "f4", external=other)
        else:
            layout = h5py.VirtualLayout(shape, "f4")
            layout[:] = h5py.VirtualSource(other, "x", shape)
            file.create_virtual_dataset("x", layout)
    with pytest.raises(BadFile, match="kept in another file"):
        open_catalogue(tmp_path / "NTU_CS.h5")
