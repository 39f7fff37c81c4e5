import numpy as np
import pytest

import makers
import tiny
import viewshift
from viewshift.evaluation.evaluate import evaluate
from viewshift.geometry.layouts import KINECT20
from viewshift.panels.camera_pictures import camera_panels
from viewshift.training.loop import train

# Performers 1 and 2 train, and performer 3 tests.
CLIPS = {f"S001C001P00{p}R001A00{a}": makers.person(9 + a, seed=10 * p + a) for p in (1, 2, 3) for a in (1, 2)}
for joints in CLIPS.values():
    joints[0] = makers.STANDING + np.array([0, 0, 3])  # 2s-AGCN lays the first frame's spine exactly on an axis
TRAIN, TEST = dict(list(CLIPS.items())[:4]), dict(list(CLIPS.items())[4:])


def npz(folder):
    parts = ([(joints - joints[0, 1], int(name[-1]) - 1) for name, joints in part.items()] for part in (TRAIN, TEST))
    makers.write_ntu_npz(folder / "NTU60_CS.npz", *parts)


def st_gcn(folder, turn=None):
    makers.write_gcn(folder, "train", TRAIN, turn)
    makers.write_gcn(folder, "val", TEST, turn)


def agcn(folder):
    st_gcn(folder, np.array([[-1, 0, 0], [0, 0, 1], [0, 1, 0]]))


def pyskl(folder):
    makers.write_pyskl(folder / "ntu60_3danno.pkl", CLIPS, {"xsub_train": list(TRAIN), "xsub_val": list(TEST)})


def ntu_npy(folder):
    for name, joints in CLIPS.items():
        makers.write_ntu_npy(folder, name, joints)


def sysu(folder):
    for seed in range(6):
        makers.write_sysu(folder, f"person{seed // 2}", 1 + seed % 2, makers.person(seed=seed, layout=KINECT20))


@pytest.mark.parametrize("write", [npz, st_gcn, agcn, pyskl, ntu_npy, sysu])
def test_it_shows_trains_and_evaluates(tmp_path, write):
    write(tmp_path / "data")
    catalogue = viewshift.open(tmp_path / "data")
    assert all(len(picture) for picture in camera_panels(catalogue.clips[0], "depth").pictures.values())
    train(tiny.va_run(tmp_path / "run", "frames=0", "steps=2", data=tmp_path / "data", recipe="va-paper"))
    result = evaluate(viewshift.load_model(tmp_path / "run"), catalogue)
    assert result["figures"]["accuracy"]["clips"] == 2 and not result["copies"]
    assert ("residual" in result["figures"]) == (write is not agcn)
