"""Stored results are scored on the joints that they were made from, and under the names that the data has."""

import pickle

import numpy as np
import pytest

import makers
import viewshift
from viewshift.data.catalogue import save_answer
from viewshift.models.external.stored_results import holds_scores_alone, open_data

LABELS = [0, 1, 2, 1]
ANSWERS = [0, 1, 2, 0]


@pytest.fixture
def predicted(tmp_path, cli):
    """Own data, and a folder of its predictions."""
    (data := tmp_path / "data").mkdir()
    for seed, name in enumerate(("wave", "kick", "sit")):
        np.save(data / f"{name}.npy", makers.person(8, seed=seed))
    cli("predict", data, "--model", "s-trans", "-o", tmp_path / "out")
    return data, tmp_path / "out"


def rewrite(folder, change):
    for path in folder.glob("*.npz"):
        with np.load(path) as stored:
            arrays = dict(stored)
        np.savez(path, **change(arrays))


def test_results_are_refused_once_their_data_is_read_in_another_way(predicted, cli):
    data, out = predicted
    words = ("evaluate", "--model", out, "--data", data)
    assert cli(*words, "--json")["clips"] == 3
    save_answer(data, up="-y")
    assert "other joints" in cli(*words, status=2)
    cli("predict", data, "--model", "s-trans", "-o", out, "--overwrite")
    assert cli(*words, "--json")["clips"] == 3


@pytest.mark.parametrize(("metres", "is_refused"), [(1e-6, False), (0.02, True)])
def test_one_changed_clip_is_enough_but_rounding_is_not(metres, is_refused, predicted, cli):
    data, out = predicted
    joints = np.load(data / "wave.npy")
    joints[:, 3] += metres
    np.save(data / "wave.npy", joints)
    said = cli("evaluate", "--model", out, "--data", data, status=2 if is_refused else 0)
    assert ("other joints than wave" in said) == is_refused


@pytest.mark.parametrize("kept", [{"version", "model", "settings", "source", "layout"}, set()])
def test_results_of_an_earlier_release_or_of_the_user_are_scored(kept, predicted, cli):
    data, out = predicted
    names = kept | {"skeleton", "transformed"}
    rewrite(out, lambda arrays: {name: value for name, value in (arrays | {"version": 2}).items() if name in names})
    save_answer(data, up="-y")
    assert cli("evaluate", "--model", out, "--data", data, "--json")["clips"] == 3


def test_scores_alone_are_still_known_as_results_with_the_note(predicted):
    _, out = predicted
    rewrite(out, lambda arrays: {name: arrays[name] for name in ("input_layout", "input_digest")} | {"scores": [1, 0]})
    assert holds_scores_alone(str(out))


def test_results_open_without_their_data_and_a_spoilt_note_is_named(predicted, cli):
    data, out = predicted
    assert viewshift.load_model(out).predict(open_data([str(out)])[0]["wave"]).skeleton.any()
    rewrite(out, lambda arrays: arrays | {"input_digest": "none"})
    assert "input_digest" in cli("evaluate", "--model", out, "--data", data, status=2)


def write_part(folder, part, names, labels=LABELS):
    """ST-GCN's pair of files, under the user's own names."""
    folder.mkdir(exist_ok=True)
    clips = [makers.person(6, seed=len(part) + seed) for seed in range(len(names))]
    np.save(folder / f"{part}_data.npy", makers.padded(clips).transpose(0, 4, 1, 3, 2))
    (folder / f"{part}_label.pkl").write_bytes(pickle.dumps((names, labels)))


def write_scores(path, names):
    path.write_bytes(pickle.dumps(dict(zip(names, 5 * np.eye(3)[ANSWERS] - 1, strict=True))))
    return path


@pytest.mark.parametrize("form", ["own names", "same names", "one-hot rows", "numbered rows", "own results"])
def test_numbered_scores_keep_their_accuracy_when_the_classes_are_named(form, tmp_path, cli):
    data, names = tmp_path / "data", [f"test_{row}" if "rows" in form else f"clip{row}" for row in range(4)]
    model = write_scores(tmp_path / "scores.pkl", names)
    if "rows" in form:
        rows = [(makers.person(6, seed=seed), label) for seed, label in enumerate(LABELS)]
        makers.write_ntu_npz(data / "mine.npz", rows[:3], rows, classes=3)
        if form == "numbered rows":
            rewrite(data, lambda arrays: arrays | {key: arrays[key].argmax(1) for key in ("y_train", "y_test")})
    else:
        write_part(data, "train", names if form == "same names" else list("abcd"), labels=[2, 2, 0, 2])
        write_part(data, "val", names)
    if form == "own results":
        (model := tmp_path / "out").mkdir()
        for name, answer in zip(names, ANSWERS, strict=True):
            np.savez(model / f"{name}.npz", scores=np.eye(3)[answer])
    words = ("evaluate", "--model", model, "--data", data, "--json")
    assert cli(*words)["per_class"] == {"class 0": 1, "class 1": 0.5, "class 2": 1}
    (data / "classes.txt").write_text("wave\nkick\nsit\n")
    result = cli(*words)
    assert (result["clips"], result["per_class"]) == (4, {"wave": 1, "kick": 0.5, "sit": 1})


def test_scores_are_refused_where_two_test_files_have_their_names(tmp_path, cli):
    names = [f"clip{row}" for row in range(4)]
    for part in ("val", "test"):
        write_part(tmp_path / "data", part, names)
    words = ("evaluate", "--model", write_scores(tmp_path / "scores.pkl", names), "--data")
    assert "open only the file" in cli(*words, tmp_path / "data", status=2)
    assert cli(*words, tmp_path / "data" / "val_data.npy", "--json")["clips"] == 4
