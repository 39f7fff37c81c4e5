import subprocess
import sys

import numpy as np
import pytest

import makers
import tiny

GOOD, CUT = "S001C001P001R001A001", "S001C002P001R001A001"


@pytest.fixture
def data(tmp_path):
    makers.write_ntu(tmp_path / "data", GOOD, makers.person())
    path = makers.write_ntu(tmp_path / "data", CUT, makers.person())
    path.write_text(path.read_text()[:5000])
    return tmp_path / "data"


def test_info(cli, data):
    facts = cli("info", data, "--json")
    assert (facts["clips"], facts["takes"]) == (2, 1)
    assert facts["problems"] == [{"clip": CUT, "cause": f"{data / CUT}.skeleton: cut short in frame 3 of 20"}]
    one = cli("info", data / f"{GOOD}.skeleton", "--json")
    assert (one["frames"], one["people"]) == (20, 1)
    assert cli("info", "nucla-va", "--json")["architecture"]["layout"] == "kinect20"
    assert "cut short" in cli("info", data)


def test_predict_writes_the_documented_arrays_and_goes_past_a_bad_clip(cli, data, tmp_path):
    arrays = {
        "nucla-va": {"skeleton", "transformed", "rotation", "translation", "present", "scores", "classes"},
        "studio-depth": {"views", "predicted", "target", "box", "rendered"},
    }
    for model, names in arrays.items():
        assert "cut short" in cli("predict", data, "--model", model, "-o", tmp_path / model)
        with np.load(tmp_path / model / f"{GOOD}.npz", allow_pickle=False) as result:
            assert dict(result).keys() >= names | {"version", "model"} and str(result["model"]).startswith(model)
    again = ("predict", data, "--model", "nucla-va", "-o", tmp_path / "nucla-va")
    assert "Wrote 1 clip to" in cli(*again, "--overwrite", "--clip", GOOD.lower())


def test_train_then_evaluate_with_copies_found(cli, tmp_path):
    for performer, action, seed in ((1, 1, 0), (1, 2, 1), (3, 1, 0), (3, 2, 2), (3, 3, 3)):
        makers.write_ntu(tmp_path / "data", f"S001C001P00{performer}R001A00{action}", makers.person(seed=seed))
    run = ("--data", tmp_path / "data")
    assert "Done" in cli("train", "va", *run, "--out", tmp_path / "run", *tiny.sets([*tiny.VA, "validation=0"]))
    assert {"config.toml", "metrics.jsonl", "last.safetensors"} < {path.name for path in (tmp_path / "run").iterdir()}
    result = cli("evaluate", "--model", tmp_path / "run", *run, "--json")
    assert result["copies"] == ["S001C001P003R001A001"] and len(result["per_class"]) == 3
    assert [result["figures"][name]["clips"] for name in ("accuracy", "accuracy_without_copies")] == [3, 2]
    assert all("baseline" in figure for figure in result["figures"].values())
    assert "1 test clips are copies" in cli("evaluate", "--model", tmp_path / "run", *run)


def test_a_model_of_other_classes_gets_no_accuracy(cli):
    result = cli("evaluate", "--model", "nucla-va", "--data", "demo", "--json")
    assert "accuracy" not in result["figures"] and result["rendered"]
    assert result["figures"]["spread_cm"]["value"] < result["figures"]["spread_cm"]["baseline"] / 3


def test_studio_then_evaluate_flow(cli, studio_folder, data, tmp_path):
    result = cli("evaluate", "--model", "studio-depth", "--data", studio_folder, "--json")
    assert result["rendered"] and set(result["figures"]) > {"cross_view", "wrong_source", "reconstruction"}
    assert "Rendered 3 clips" in cli("studio", data, "-o", tmp_path / "out")
    assert "not an empty folder" in cli("studio", data, "-o", tmp_path, status=2)


def test_compare_has_a_row_for_each_scheme(cli, tmp_path):
    changes = tiny.sets([*tiny.VA, "steps=1", "validation=0"])
    cli("compare", "va", "--data", "demo", "-o", tmp_path, "--schemes", "--seeds", 1, *changes)
    names = [line.split(" | ")[0][2:] for line in (tmp_path / "table.md").read_text().splitlines()[2:]]
    assert names[::4] == ["Raw", "S-trans & F-rota", "VA"] and len(names) == 9


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("info ~nobody-here/data", "no such file"),
        ("info {data}/nothing", "nothing: no such file"),
        ("info {data}/" + CUT + ".skeleton", "cut short"),
        ("open {data} --clip S001C001P001R001A002", f"the nearest is {GOOD}"),
        ("predict demo --model nucla --out {data}/../x", "not a bundled model"),
        ("predict {data} --model nucla-va -o {data}/out", "inside the data folder"),
        ("train vb --data demo --out {data}/../x", "not a preset"),
        ("train va --data demo --out {data}/../x --set epohcs=1", "did you mean 'epochs'"),
        ("train va --data demo --out {data}/../x --set protocol=sbu-folds", "it has performers"),
    ],
)
def test_a_users_error_is_one_line(cli, data, words, cause):
    text = cli(*(word.format(data=data) for word in words.split()), status=2)
    assert cause in text and text.count("\n") == 1


def test_reading_and_drawing_load_no_torch_and_the_core_no_qt():
    script = """
import sys, viewshift, viewshift.cli.main
from viewshift.panels.camera_pictures import camera_panels
camera_panels(viewshift.open("demo").clips[0])
assert "PySide6" not in sys.modules and "cv2" not in sys.modules
import viewshift_app.main
assert "torch" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_trained_clips_are_known_in_a_folder_of_test_clips_with_fewer_classes(cli, tmp_path):
    for seed, label in enumerate("abcabc"):
        makers.write_own(tmp_path / f"train/{seed}.npz", makers.person(seed=seed), label=label, split="train")
    for seed, label in ((2, "c"), (7, "c"), (8, "a")):
        makers.write_own(tmp_path / f"test/{seed}.npz", makers.person(seed=seed), label=label)
    cli("train", "va", "--data", tmp_path / "train", "-o", tmp_path / "run", *tiny.sets([*tiny.VA, "validation=0"]))
    words = ("evaluate", "--model", tmp_path / "run", "--data", tmp_path / "test")
    assert "--protocol" in cli(*words, status=2)
    result = cli(*words, "--protocol", "all", "--json")
    assert (result["clips"], result["copies"], list(result["per_class"])) == (3, ["2"], ["a", "c"])


def test_a_linked_part_of_a_data_folder_is_not_written_to(cli, data, tmp_path):
    (tmp_path / "top").mkdir()
    (tmp_path / "top/disk").symlink_to(data)
    assert "inside the data" in cli("studio", tmp_path / "top", "-o", tmp_path / "top/disk/out", status=2)
