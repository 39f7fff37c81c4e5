"""Files that version 0.2.0 wrote, all from demo or made-up clips. Its runs on other data are in training/.

The archive holds a session with a bookmark in each workspace, a figure, a prediction, a run on ST-GCN arrays without
NTU's names that stopped at step 3 of 4, and three recorded frames with the cache in which they were prepared.
"""

import hashlib
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import viewshift
from viewshift.export.recipe import read_recipe
from viewshift.models.bundled import bundled_weights
from viewshift.models.external.stored_results import read_result
from viewshift.sceneflow.prepared import prepare, unprepared
from viewshift.sceneflow.prepared_store import PreparedStore
from viewshift.session_file import read_saved
from viewshift.workspaces.registry import workspace_named

CLIP = "throw-p1-c1"


@pytest.fixture
def stored(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("stored-by-0.2.0.zip"), tmp_path)
    return tmp_path


def test_a_session_keeps_its_choices_and_bookmarks(stored):
    saved = read_saved(stored / "talk.viewshift")
    assert (saved.clip, saved.frame, saved.theme) == (CLIP, 7, "light")
    assert (saved.choices.pins, saved.choices.angles) == ((("kick-p1-c1", 3),), (1, 2, 3))
    assert saved.models == [str(stored / "view-results")]
    assert len({workspace_named(bookmark.choices.workspace).name for bookmark in saved.bookmarks}) == 7
    assert all(bookmark.eye.distance == 4.5 and bookmark.seconds == 2 for bookmark in saved.bookmarks)


def test_a_figure_is_drawn_again_from_its_recipe(stored):
    old = read_recipe(stored / "strip.pdf")
    new = viewshift.figure(stored / "strip.pdf", "demo", stored / "again.svg")
    assert (new.clips, new.frames, new.settings.title) == ((CLIP,), ((5, 20),), "Throw")
    assert new.settings == old.settings and new.models[0].name == "nucla-va"


def test_a_prediction_opens_with_all_its_arrays(stored):
    path = stored / "view-results" / f"{CLIP}.npz"
    result = read_result(path)
    with np.load(path) as arrays:
        for name in ("skeleton", "transformed", "rotation", "translation", "present", "scores"):
            np.testing.assert_allclose(getattr(result, name), arrays[name], atol=1e-6)
        assert list(result.classes) == list(arrays["classes"])


def test_a_prepared_clip_is_used_as_it_is(stored, monkeypatch):
    # An entry's key has its files' paths and times, so they are given those that they had.
    for path in (stored / "recorded").rglob("*"):
        os.utime(path, (10**9, 10**9))
    for path in (stored / "cache").rglob("*"):
        os.utime(path)
    clip = viewshift.open(stored / "recorded").clips[0]
    real = os.path.realpath
    moved = {path: f"/data/{path.name}" for path in clip.files.values()}
    monkeypatch.setattr(os.path, "realpath", lambda path, **options: moved.get(path) or real(path, **options))
    monkeypatch.setenv("VIEWSHIFT_CACHE", str(stored / "cache"))

    assert unprepared(clip, colour=True, flow=True, store=PreparedStore()) == []
    crop = prepare(clip, 112, 1, colour=True, solve=False).read(np.arange(3))
    read = crop.depth.sum(), np.abs(crop.flow).sum(), crop.colour.mean()
    assert read == pytest.approx((11499, 4.3646, 15.55), rel=2e-3)


def test_a_model_of_unnamed_arrays_is_scored_on_their_test_side(stored, cli):
    result = cli("evaluate", "--model", stored / "stgcn-run", "--data", stored / "stgcn", "--json")
    assert (result["clips"], result["split"]) == (6, "test side of given")
    assert result["per_class"] == {"drink water": 1, "eat meal/snack": 0, "brushing teeth": 0}


def test_that_model_does_not_take_other_arrays_for_its_own(stored, cli):
    path = stored / "stgcn" / "train_data.npy"
    np.save(path, np.load(path) * 1.1)
    result = cli("evaluate", "--model", stored / "stgcn-run", "--data", stored / "stgcn", "--json")
    assert result["data"] == "own skeletons" and "accuracy" not in result["figures"]


def test_weights_are_hashed_as_stored_recipes_and_sessions_have_them():
    model = viewshift.load_model("nucla-va")
    weights = {name: values.numpy().tobytes() for name, values in model.network.cpu().state_dict().items()}
    in_recipes, in_sessions = (b"".join(map(weights.get, names)) for names in (weights, sorted(weights)))
    assert model.weights_hash == hashlib.sha256(in_recipes).hexdigest()[:12]
    assert bundled_weights()["nucla-va"] == hashlib.sha256(in_sessions).hexdigest()[:12]
