"""`viewshift.evaluate`: its tables agree with its figures, and with the command."""

import numpy as np
import pandas as pd
import pytest

import viewshift


class Guessing:
    """Answers with the clip's label, but for the actions that it is bad at."""

    def __init__(self, name, bad_at=()):
        self.name = name
        self.bad_at = bad_at
        self.asked = []

    def predict(self, clip):
        self.asked.append(clip.name)
        classes = clip.dataset.classes
        scores = np.full(len(classes), 0.25 / (len(classes) - 1))
        scores[clip.label - (clip.action in self.bad_at)] = 0.75
        return {"scores": scores, "classes": classes}


def test_each_clip_has_its_answer_and_the_table_gives_the_accuracy(demo):
    result = viewshift.evaluate(model := Guessing("mine", ["throw"]), demo, protocol="all")
    assert model.asked.count("throw-p1-c1") == 1
    table = result.per_clip
    assert table["clip"].tolist() == [clip.name for clip in demo]
    assert (table.right == (table.label != "throw")).all()
    assert set(table.answer[table.label == "throw"]) == {"pick up"}
    assert np.allclose(table.confidence, 0.75)
    assert table.set_index("clip").view["throw-p1-c2"] == "front"
    assert table.seen.isna().all()
    assert result.summary.set_index("figure").value["accuracy"] == table.right.mean() < 1
    assert dict(result.per_class[["label", "accuracy"]].values) == result.to_dict()["per_class"]
    assert len(repr(result)) < 120


def test_the_command_gives_the_same_figures_and_table(cli, demo, tmp_path):
    result = viewshift.evaluate("nucla-va", "demo")
    words = ("evaluate", "--model", "nucla-va", "--data", "demo", "--csv", tmp_path / "clips.csv")
    assert cli(*words, "--json") == result.to_dict()
    assert "paired" not in result.to_dict()
    table = result.per_clip
    written = pd.read_csv(tmp_path / "clips.csv").astype(table.dtypes)
    pd.testing.assert_frame_equal(written, table, rtol=1e-5)
    assert table.right.isna().all(), "N-UCLA's classes are not the demo's"
    figures = result.summary.set_index("figure").value
    assert table.swing.median() == pytest.approx(figures["swing_degrees"], rel=1e-4)
    assert "already exists" in cli(*words, status=2)


def test_a_flow_models_clips_have_the_errors_that_its_median_is_of(studio_folder):
    result = viewshift.evaluate("studio-depth", studio_folder)
    assert len(result.per_clip) == 6
    assert result.per_clip.flow_error.median() == pytest.approx(
        result.to_dict()["figures"]["cross_view"]["median_clip"]
    )


def test_several_models_are_paired_with_the_first(demo, tmp_path):
    models = [Guessing("a", ["throw", "wave"]), Guessing("b", ["wave", "pick up"]), Guessing("a")]
    result = viewshift.evaluate(models, demo.where(performer=2), protocol="all")
    with_b, with_second_a = result.to_dict()["paired"]
    assert with_b["fixed"] == [f"throw-p2-c{camera}" for camera in (1, 2, 3)]
    assert with_b["broken"] == [f"pick-up-p2-c{camera}" for camera in (1, 2, 3)]
    assert with_b["p_value"] == 1
    assert (len(with_second_a["fixed"]), with_second_a["broken"]) == (6, [])
    assert result.per_clip.model.unique().tolist() == ["a", "b", "a (2)"]
    assert result.paired.query("by == 'all'").better.tolist() == [3, 6]
    result.save_paired(tmp_path / "table.tex")
    assert r"\begin{tabular}" in (tmp_path / "table.tex").read_text()


def test_the_command_compares_and_refuses_a_bad_file_before_the_work(cli, studio_folder, tmp_path):
    words = ("evaluate", "--model", "s-trans", "--model", "torso", "--data", studio_folder)
    assert "Torso has the better spread" in cli(*words[:-1], "demo", "--table", tmp_path / "table.md")
    assert "| Spread, cm |" in (tmp_path / "table.md").read_text()
    assert ".tex, .md, .csv" in cli(*words, "--table", tmp_path / "table.doc", status=2)
    assert "inside the data folder" in cli(*words, "--csv", studio_folder / "clips.csv", status=2)
    assert "two or more" in cli("evaluate", *words[3:], "--table", tmp_path / "one.md", status=2)


def test_a_mask_from_a_table_picks_the_clips_of_its_rows(demo):
    part = demo[::-7]
    table = viewshift.evaluate(Guessing("mine", ["throw"]), part, protocol="all").per_clip
    for rows in table, table.sort_values("clip"):
        assert {clip.action for clip in part[~rows.right]} == {"throw"}


def test_the_torso_rule_is_explained_once_and_not_set_beside_itself(demo):
    blocks = viewshift.evaluate(["s-trans", "torso", "raw"], demo[:3]).report()
    assert ["torso" in block[0] for block in blocks if block and block[0][0] == "figure"] == [True, False, True]
    assert sum(str(block).startswith("torso:") for block in blocks) == 1


def test_a_choice_of_depth_passes_over_the_models_of_skeletons(studio_folder):
    clip = viewshift.open(studio_folder)[:1]
    assert len(viewshift.evaluate(["torso", "studio-depth"], clip, depth="recorded").per_clip) == 2
    with pytest.raises(viewshift.UserError, match="takes skeletons"):
        viewshift.evaluate("torso", clip, depth="recorded")


def test_robustness_has_the_commands_figures_as_tables(cli, demo):
    result = viewshift.robustness("sbu-va", "demo", changes="yaw", clips=6)
    assert result.to_dict() == cli(
        *["robustness", "--model", "sbu-va", "--data", "demo", "--change", "yaw", "--clips", "6", "--json"]
    )
    unchanged = 1 - result.per_clip.groupby("amount", sort=False).changed.mean()
    assert np.allclose(result.summary.value, unchanged)
    assert result.summary.value.min() < 1
    assert set(result.per_class.change) == {"yaw"}
