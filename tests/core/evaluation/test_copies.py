"""An evaluation finds the clips that a model was trained on, or says that it cannot."""

import numpy as np
import pytest

import makers
import viewshift
from viewshift.data import splits
from viewshift.data.formats.ntu import MISSING_SKELETONS
from viewshift.evaluation.data_set_inference import infer_data_set
from viewshift.evaluation.evaluate import evaluate
from viewshift.evaluation.leakage import seen_clips
from viewshift.geometry.layouts import OPENNI15
from viewshift.geometry.rotations import yaw
from viewshift.models.bundled import bundled_cards
from viewshift.progress import silent


def saved(folder, catalogue, layout="ntu25", **training):
    """The path of an untrained model of the data's classes, as a user's own loop would save it."""
    card = {
        "name": "mine",
        "architecture": {"layout": layout, "classes": catalogue.dataset.classes, "hidden": 4},
        "training": {"dataset": catalogue.dataset.key, **training},
    }
    viewshift.save_model(viewshift.new_network(card).state_dict(), card, path := folder / "mine.safetensors", True)
    return path


@pytest.fixture
def moved(tmp_path):
    """A training clip's skeleton, and test clips of which the first is a centred and turned copy of it."""
    joints = makers.person(seed=1)
    makers.write_own(tmp_path / "train/one.npz", joints, label="a")
    makers.write_own(tmp_path / "test/copy.npz", (joints - joints[0, 1]) @ yaw(30).astype(np.float32), label="a")
    makers.write_own(tmp_path / "test/new.npz", makers.person(seed=2), label="b")
    return viewshift.open(tmp_path / "train").clips[0].skeleton(), viewshift.open(tmp_path / "test")


def test_a_card_without_fingerprints_is_tested_on_the_test_side_and_cannot_tell(cli, tmp_path):
    for seed, where in enumerate(("s01s02/01/001", "s01s02/02/001", "s02s03/01/001")):
        makers.write_sbu(data := tmp_path / "sbu", where, makers.pair(seed=2 * seed, layout=OPENNI15))
    words = ("evaluate", "--model", saved(tmp_path, viewshift.open(data), "openni15"), "--data", data)
    result = cli(*words, "--json")
    assert result["clips"] == 2 and result["split"].startswith("test side of sbu-folds, fold 1")
    assert result["copies"] is None and "accuracy_without_copies" not in result["figures"]
    text = cli(*words)
    assert "Cannot tell" in text and "are copies" not in text
    saved(tmp_path, viewshift.open(data), "openni15", protocol="sbu-folds", fold=2)
    assert len(cli(*words, "--protocol", "all", "--json")["copies"]) == 2
    assert "At least 2 test clips are copies" in cli(*words, "--protocol", "all")


def test_a_centred_and_turned_copy_is_found(tmp_path, moved):
    skeleton, test = moved
    model = viewshift.load_model(saved(tmp_path, test, fingerprints=[skeleton.shape_fingerprint()]))
    result = evaluate(model, test, protocol="all")
    assert (result["copies"], result["copies_unknown"]) == (["copy"], None)
    *_, surveyed = infer_data_set(test.clips, model, silent)
    assert surveyed.traced and surveyed.seen.tolist() == [True, False]


def test_an_older_card_does_not_claim_that_there_is_no_copy(tmp_path, moved):
    skeleton, test = moved
    model = viewshift.load_model(saved(tmp_path, test, fingerprints=[skeleton.fingerprint()]))
    result = evaluate(model, test, protocol="all")
    assert result["copies"] is None and "exact copies" in result["copies_unknown"]
    assert not next(infer_data_set(test.clips, model, silent)).traced


def test_own_data_sets_with_the_same_performer_numbers_are_told_apart(tmp_path):
    for lab, first_seed in (("a", 0), ("b", 10)):
        for performer in (1, 2, 3):
            person = makers.person(4, seed=first_seed + performer)
            makers.write_own(tmp_path / f"{lab}/{performer}.npz", person, label="wave", performer=performer)
    ours, theirs = viewshift.open(tmp_path / "a"), viewshift.open(tmp_path / "b")
    stored = [clip.skeleton().shape_fingerprint() for clip in ours.clips]
    model = viewshift.load_model(
        saved(tmp_path, ours, protocol="performers", performers=[1, 2, 3], fingerprints=stored)
    )
    assert len(seen_clips(model.card.training, ours.clips, ours.clips, silent)) == 3
    assert not seen_clips(model.card.training, theirs.clips, theirs.clips, silent)
    assert evaluate(model, theirs)["clips"] == 1
    with pytest.raises(viewshift.UserError, match="no clip is on the test side"):
        evaluate(model, ours)


def test_a_rendering_of_training_clips_does_not_pass_as_unseen(tmp_path, demo, studio_folder):
    clips = viewshift.open(studio_folder).clips
    performer = clips[0].performer
    stored = [demo.clips[0].skeleton().shape_fingerprint()]
    path = saved(
        tmp_path, demo, dataset="ntu", title=clips[0].dataset.title, performers=[performer], fingerprints=stored
    )
    *_, results = infer_data_set(clips, viewshift.load_model(path), silent)
    assert not results.traced and results.seen.tolist() == [clip.performer == performer for clip in clips]


@pytest.mark.parametrize("link", ["started_from", "pretraining"])
def test_an_earlier_model_without_fingerprints_leaves_a_doubt(tmp_path, moved, link):
    skeleton, test = moved
    earlier = viewshift.load_model(saved(tmp_path, test)).card.training.model_dump()
    path = saved(tmp_path, test, fingerprints=[skeleton.shape_fingerprint()], **{link: earlier})
    assert not next(infer_data_set(test.clips, viewshift.load_model(path), silent)).traced


def test_a_card_keeps_the_split_that_it_had(tmp_path):
    for seed in range(20):
        makers.write_own(tmp_path / f"data/{seed}.npz", makers.person(4, seed=seed), label=f"class {seed}")
    data, tested = viewshift.open(tmp_path / "data"), []
    for rule in (1, splits.RULE):
        model = viewshift.load_model(saved(tmp_path, data, protocol="performers", split_rule=rule))
        tested.append(set(evaluate(model, data)["per_class"]))
        assert tested[-1] == {clip.action for clip in splits.split(data.clips, splits.PERFORMERS, 1, rule)[1]}
    assert tested[0] != tested[1]


def test_the_test_clips_that_a_protocol_leaves_out_are_named(tmp_path):
    listed = [next(name for name in MISSING_SKELETONS if camera in name) for camera in ("C001", "C002")]
    for seed, name in enumerate([*listed, "S001C001P001R001A001"]):
        makers.write_ntu(tmp_path / "data", name, makers.person(seed=seed))
    data = viewshift.open(tmp_path / "data")
    result = evaluate(viewshift.load_model(saved(tmp_path, data, protocol="ntu60-xview")), data)
    assert result["clips"] == 1 and [problem["clip"] for problem in result["problems"]] == listed[:1]


@pytest.mark.parametrize(("name", "folder"), [("nucla-va", "nucla"), ("sbu-va", "sbu")])
def test_a_bundled_card_knows_each_of_its_clips_by_shape(real_data, name, folder):
    training, clips = bundled_cards()[name].training, viewshift.open(real_data / folder).clips
    side = splits.split(clips, splits.protocol_named(training.protocol, clips), training.fold)[0]
    assert {clip.bodies().shape_fingerprint() for clip in side} == set(training.fingerprints)
