"""A learned camera is shown beside a fixed rule, with what taught it, and says when it has seen a clip."""

import pytest

import viewshift
from viewshift.cli.main import main
from viewshift.evaluation.evaluate import evaluate
from viewshift.evaluation.model_data import was_trained_on
from viewshift.evaluation.robustness.measure import measure_robustness
from viewshift.evaluation.robustness.result import RobustnessOptions
from viewshift.models.behind_camera import with_controls
from viewshift.models.card import read_card
from viewshift.models.references import loaded
from viewshift.panels import builders


@pytest.fixture(scope="module")
def torso_run(tmp_path_factory):
    run = tmp_path_factory.mktemp("runs") / "by-rule"
    changes = ["--set", "scheme=torso", "--set", "steps=30", "--set", "hidden=16", "--set", "workers=0"]
    with pytest.raises(SystemExit, match="0"):
        main(["train", "va", "--data", "demo", "--out", str(run), *changes])
    return str(run)


def test_a_pair_gets_one_control_unless_it_has_one():
    def names(*given):
        return [model.name for model in with_controls([loaded(name) for name in given])][len(given) :]

    assert names("sbu-va", "sbu-va@nucla-va", "sbu-va@sbu-va") == ["sbu-va behind Torso"]
    assert names("sbu-va@nucla-va", "sbu-va@torso") == names("nucla-va", "sbu-va@s-trans") == []


def test_a_pair_is_measured_beside_its_control(demo, torso_run):
    pair, control = loaded(f"{torso_run}@nucla-va"), loaded(f"{torso_run}@torso")
    tested = measure_robustness([pair], demo, RobustnessOptions(("pitch",), 3))
    assert [model.name for model in tested.models] == [pair.name, control.name]
    ours, theirs = (evaluate(model, demo)["figures"] for model in (pair, control))
    assert "torso" not in theirs["accuracy"]
    for name in ("accuracy", "tilt_degrees", "facing_degrees", "spread_cm"):
        assert ours[name]["torso"] == pytest.approx(theirs[name]["value"])
    assert ours["spread_cm"]["torso"] < ours["spread_cm"]["s_rota"] < ours["spread_cm"]["baseline"]
    assert "behind Torso: " in builders.views(demo.clips[0], pair).scores.caption


def test_a_card_says_what_chose_the_viewpoint(demo, torso_run, cli, tmp_path):
    assert loaded("nucla-va").card.provenance.endswith("by recognition and 5 added losses, with random turns")
    assert loaded(torso_run).card.provenance.endswith("the fixed rule Torso")
    assert builders.views(demo.clips[0], torso_run).viewpoint == "fixed viewpoint"
    cli("train", "va-paper", "--data", "demo", "--out", tmp_path / "run", "--set", "steps=1", "--set", "workers=0")
    card = read_card(tmp_path / "run/last.safetensors")
    assert card.provenance.endswith("by recognition alone, without random turns")


def test_a_score_on_a_training_clip_says_so(demo, torso_run):
    performers = loaded(torso_run).training.performers
    for is_seen in (True, False):
        clip = next(clip for clip in demo if (clip.performer in performers) == is_seen)
        scores = builders.views(clip, torso_run).scores
        assert scores.seen == ("trained on this clip" in scores.caption) == is_seen


def test_hpgnet_has_seen_two_cameras_of_three(real_data, real_ntu):
    path = real_data / "hpgnet/xview_HPGNet_epoch120_model.pt"
    if not path.exists():
        pytest.skip("VIEWSHIFT_TEST_DATA has no hpgnet folder with the published weights")
    take = next(clip.take for clip in viewshift.open(real_ntu) if len(clip.take.clips) == 3)
    assert {clip.camera: was_trained_on(loaded(str(path)), clip) for clip in take} == {1: False, 2: True, 3: True}
