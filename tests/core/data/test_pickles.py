import os
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as numpies

from makers import person, write_gcn
from viewshift.data.catalogue import open_catalogue
from viewshift.data.io.pickles import read_pickle
from viewshift.errors import BadFile

NAME = "S001C001P001R001A001"


class Call:
    def __init__(self, *reduced):
        self.reduced = reduced

    def __reduce__(self):
        return self.reduced


def load(folder, data):
    (folder / "file.pkl").write_bytes(data)
    return read_pickle(folder / "file.pkl")


@given(
    numpies.arrays(st.sampled_from(["<f2", "<f4", ">f8", "<i8", "u1", "?"]), numpies.array_shapes(min_side=0)),
    st.integers(2, 5),
    st.integers(0, 2),
)
def test_arrays_round_trip(tmp_path_factory, array, protocol, shift):
    array = np.moveaxis(array, 0, shift % array.ndim)
    content = {"array": array, "scalars": [np.int64(7), np.float32(0.5), np.str_("é")]}
    loaded = load(tmp_path_factory.mktemp("pickle"), pickle.dumps(content, protocol))
    np.testing.assert_array_equal(np.asarray(loaded["array"]), array)
    assert loaded["scalars"] == [7, 0.5, "é"]


def test_numpy_1_and_python_2(tmp_path):
    assert load(tmp_path, pickle.dumps(np.arange(2), 2).replace(b"numpy._core", b"numpy.core")).tolist() == [0, 1]
    python2 = (
        b"\x80\x02cnumpy.core.multiarray\n_reconstruct\ncnumpy\nndarray\nK\x00\x85U\x01b\x87R(K\x01K\x02\x85"
        b"cnumpy\ndtype\nU\x02u1K\x00K\x01\x87R(K\x03U\x01|NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tb\x89U\x02\xff\x01tb."
    )
    assert load(tmp_path, python2).tolist() == [255, 1]
    assert load(tmp_path, b"((lp0\nS'a'\np1\na(lp2\nI3\natp3\n.") == (["a"], [3])


@pytest.mark.parametrize("form", ["labels", "pyskl", "script"])
def test_hostile_pickle_does_not_run(tmp_path, form):
    hostile = {"split": [NAME], "skel_body0": Call(os.mkdir, (str(tmp_path / "ran"),))}
    if form == "script":
        np.save(tmp_path / f"{NAME}.skeleton.npy", hostile)
    elif form == "labels":
        write_gcn(tmp_path, "train", {NAME: person()})
        (tmp_path / "train_label.pkl").write_bytes(pickle.dumps(hostile))
    else:
        (tmp_path / "ntu60_3danno.pkl").write_bytes(pickle.dumps(hostile))
    with pytest.raises(BadFile, match=r"asks for '\w+\.mkdir'"):
        open_catalogue(tmp_path).clips[0].skeleton()
    assert not (tmp_path / "ran").exists()


def test_forged_arrays_are_refused(tmp_path):
    rebuild, arguments, _ = np.zeros(1).__reduce__()
    for forged in (
        Call(np.ndarray, ((1,), np.dtype("O"), b"12345678")),
        Call(rebuild, arguments, (1, (1,), np.dtype("O"), False, b"12345678")),
        Call(rebuild, arguments, (1, (99,), np.dtype("O"), False, [1])),
        np.zeros(1, [("field", "O")]),
    ):
        with pytest.raises(BadFile):
            load(tmp_path, pickle.dumps(forged))


@given(st.integers(0, 120))
def test_cut_pickle_is_a_bad_file(tmp_path_factory, length):
    with pytest.raises(BadFile, match="cut short"):
        load(tmp_path_factory.mktemp("pickle"), pickle.dumps(np.arange(9))[:length])
