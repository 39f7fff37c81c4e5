import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import makers
from makers import person, write_gcn, write_ntu, write_nucla, write_pyskl
from viewshift.data.catalogue import open_catalogue
from viewshift.data.formats import converted, ntu
from viewshift.data.selection import Filter, FilterIndex
from viewshift.errors import BadFile, UserError
from viewshift.geometry.layouts import KINECT20

NAME = "S001C001P001R001A001"


def touch(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return path


def test_modalities_meet_by_file_name(tmp_path):
    write_ntu(tmp_path / "one" / "anything", NAME, person(2))
    touch(tmp_path / "one" / f"{NAME}_ir.avi")
    touch(tmp_path / "two" / f"{NAME}_rgb" / "1.png")
    touch(tmp_path / "two" / "x" / NAME / "Depth-00000001.png")
    frame = touch(tmp_path / "two" / "y" / NAME / "MDepth-00000001.png")
    (clip,) = open_catalogue(tmp_path / "one", tmp_path / "two")
    assert clip.modalities == ("skeleton", "colour", "masked depth", "full depth", "infrared")
    assert open_catalogue(frame)[NAME].modalities == ("masked depth",)


def test_links_are_followed_once_and_litter_is_not(tmp_path):
    write_ntu(tmp_path / "disk", NAME, person(2))
    write_ntu(tmp_path / "data" / "__MACOSX", "S002C001P001R001A001", person(2))
    (tmp_path / "data" / "link").symlink_to(tmp_path / "disk")
    (tmp_path / "data" / "loop").symlink_to(tmp_path / "data")
    assert [clip.name for clip in open_catalogue(tmp_path / "data")] == [NAME]


def test_takes_and_lookup(tmp_path):
    for name in (NAME, "S001C003P001R001A001", "S001C001P001R002A001", "S002C001P001R001A001"):
        touch(tmp_path / f"{name}.skeleton")
    catalogue = open_catalogue(tmp_path)
    clip = catalogue[NAME.lower()]
    assert [other.camera for other in clip.take] == [1, 3] and len(clip.neighbours) == 2 and len(catalogue.takes) == 3
    with pytest.raises(UserError, match="the nearest is S00"):
        catalogue[NAME[:-1]]
    write_nucla(tmp_path, "a01_s01_e00_v01", person(2, layout=KINECT20))
    with pytest.raises(UserError, match="several data sets"):
        _ = open_catalogue(tmp_path).dataset


def test_nothing_to_open(tmp_path):
    with pytest.raises(BadFile, match="no such file"):
        open_catalogue(tmp_path / "missing")
    with pytest.raises(BadFile, match="holds no clips"):
        open_catalogue(tmp_path)
    write_pyskl(tmp_path / "ntu60_2d.pkl", {NAME: person(2)[..., :2]}, {})
    with pytest.raises(BadFile, match=r"holds no clips.*ntu60_2d\.pkl.*2D keypoints"):
        open_catalogue(tmp_path)


def test_damaged_file_is_a_problem_beside_good_ones(tmp_path):
    write_ntu(tmp_path, NAME, person(2))
    touch(tmp_path / "NTU60_CS.npz")
    catalogue = open_catalogue(tmp_path)
    assert len(catalogue) == 1 and [problem.clip for problem in catalogue.problems] == ["NTU60_CS.npz"]


def test_unrelated_files_are_explained_only_when_asked_for(tmp_path, monkeypatch):
    monkeypatch.setattr(converted, "read_pickle", lambda path: pytest.fail(f"{path} was unpickled"))
    write_ntu(tmp_path, NAME, person(2))
    np.savez(tmp_path / f"{NAME}.npz", model="va", version=1, skeleton=person(), transformed=person())
    np.savez(tmp_path / "weights.npz", w=np.ones(3))
    np.savez(tmp_path / "mnist.npz", x_train=np.ones((2, 28, 28)), y_train=[1, 2])
    np.save(tmp_path / "mean.npy", np.ones(3))
    np.save(tmp_path / "val_data_bone.npy", np.ones(3))
    np.save(tmp_path / "kinetics_data.npy", np.ones((1, 3, 9, 18, 2)))
    for name in ("scores.pkl", "val_label.pkl"):
        (tmp_path / name).write_bytes(pickle.dumps({NAME: 1}))
    catalogue = open_catalogue(tmp_path)
    assert len(catalogue) == 1 and not catalogue.problems and len(catalogue.passed_over) == 7
    for name, cause in {
        f"{NAME}.npz": "a model's output",
        "weights.npz": "it has 'w'",
        "mnist.npz": "not floats as",
        "mean.npy": "no array of joints",
        "val_data_bone.npy": "bones or motion",
        "kinetics_data.npy": "labels should be beside it",
        "scores.pkl": "not pyskl's",
        "val_label.pkl": "labels only",
    }.items():
        with pytest.raises(BadFile, match=cause):
            open_catalogue(tmp_path / name)


def test_the_first_skeleton_needs_nothing_heavy():
    start = "import sys, viewshift, viewshift.data.selection; viewshift.open('demo').clips[0].skeleton()"
    check = "assert not (heavy := {'torch', 'scipy', 'cv2', 'numba', 'PIL'} & {*sys.modules}), heavy"
    subprocess.run([sys.executable, "-c", f"{start}; {check}"], check=True)


def test_clips_are_made_when_asked_for_and_only_once(tmp_path, monkeypatch):
    names = [f"S00{s}C00{c}P00{s}R001A00{a}" for s in (1, 2) for a in (1, 2) for c in (1, 2, 3)]
    for name in names:
        touch(tmp_path / f"{name}.skeleton")
    made, fields = [], ntu.name_fields
    monkeypatch.setattr(ntu, "name_fields", lambda name: made.append(name) or fields(name))
    catalogue = open_catalogue(tmp_path)
    assert catalogue.dataset is ntu.NTU and len(FilterIndex(catalogue).rows(Filter(camera=2))) == 4 and not made
    clip = catalogue.clips[-2]
    assert clip.take.clips == catalogue.clips[-3:] and made == names[-3:]
    assert catalogue.clips.index(clip) == 10 and replace(clip) not in catalogue.clips
    sent = pickle.loads(pickle.dumps(clip))
    assert sent in sent.take.clips and len(sent.neighbours) == 2 and sorted(made) == sorted(names[6:])
    assert [clip.name for clip in catalogue] == names and len(made) == 12


def test_a_take_spans_plain_and_converted_files(tmp_path):
    write_ntu(tmp_path, NAME, person(2))
    write_gcn(tmp_path, "train", {"S001C002P001R001A001": person(2)})
    catalogue = open_catalogue("demo", tmp_path)
    assert [clip.camera for clip in catalogue[NAME].take] == [1, 2] and len(catalogue.datasets) == 2


def test_a_clips_row_is_found_whatever_the_case_of_its_name(tmp_path):
    for action in (1, 2):
        makers.write_ntu(tmp_path, f"S001C001P001R001A00{action}", makers.person(3))
    catalogue = open_catalogue(tmp_path)
    assert [catalogue.row_of(clip) for clip in catalogue] == [0, 1]
    assert catalogue.row_of(open_catalogue("demo").clips[0]) is None
