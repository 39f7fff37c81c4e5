import csv
import json

import numpy as np
import pytest
from scipy import stats

import makers
import tiny
import viewshift
from made_up_results import made_up_results
from viewshift.evaluation import data_set_inference, inference_cache
from viewshift.evaluation.data_set_inference import finished_results
from viewshift.evaluation.evaluate import measure_each
from viewshift.evaluation.paired import report
from viewshift.evaluation.paired.difference import Difference, holm_adjusted, of_accuracy, of_ratio
from viewshift.evaluation.paired.pairing import Paired
from viewshift.geometry.layouts import KINECT20
from viewshift.models.references import load_model
from viewshift.progress import silent
from viewshift.training.loop import train


@pytest.mark.parametrize(("fixed", "broken"), [(0, 0), (5, 0), (6, 0), (9, 20), (17, 17), (2, 11), (3100, 2900)])
def test_with_one_clip_to_a_take_the_test_is_mcnemars(fixed, broken):
    a = np.repeat([False, True, True, False], [fixed, broken, 200, 30])
    b = np.repeat([True, False, True, False], [fixed, broken, 200, 30])
    found = of_accuracy(a, b, np.arange(len(a)))
    assert found.p_value == pytest.approx(stats.binomtest(fixed, fixed + broken).pvalue if fixed + broken else 1)
    assert found.value == pytest.approx((fixed - broken) / len(a))
    assert found.low < found.value < found.high and found.within_noise == (found.low <= 0 <= found.high)


@pytest.mark.parametrize("seed", range(4))
def test_with_takes_the_test_is_scipys_exact_swap_of_whole_takes(seed):
    random = np.random.default_rng(seed)
    takes = np.repeat(np.arange(11), random.integers(1, 4, 11))
    a, b = random.random((2, len(takes))) < [[0.3], [0.7]]
    sums = [np.bincount(takes, right) for right in (a, b)]
    exact = stats.permutation_test(sums, lambda a, b, axis: (b - a).sum(axis), permutation_type="samples")
    assert of_accuracy(a, b, takes).p_value == pytest.approx(exact.pvalue)


def test_a_mean_gets_the_paired_t_test_of_its_takes():
    a, b = np.random.default_rng(0).normal([[12], [12.5]], 1, (2, 60))
    found = of_ratio(a, np.ones(60), b, np.ones(60), np.arange(60) // 3)
    expected = stats.ttest_rel(b.reshape(-1, 3).mean(1), a.reshape(-1, 3).mean(1))
    assert (found.p_value, found.low, found.high) == pytest.approx((expected.pvalue, *expected.confidence_interval()))


def test_one_take_or_equal_models_prove_nothing():
    values = np.arange(1.0, 7)
    assert of_ratio(values, values, 2 * values, values, np.zeros(6)).within_noise
    assert of_ratio(values, values, values * (1 + 1e-8), values, np.arange(6)).within_noise
    assert of_accuracy(values < 0, values > 0, np.zeros(6)).within_noise


@pytest.mark.parametrize("alike", [0, 0.9])
def test_no_true_difference_is_called_significant_about_one_time_in_twenty(alike):
    random = np.random.default_rng(0)
    takes = np.arange(1200) // 3
    called = []
    for _ in range(600):
        luck = alike**0.5 * random.normal(size=(2, 400))[:, takes] + (1 - alike) ** 0.5 * random.normal(size=(2, 1200))
        motion = random.lognormal(size=400)[takes]
        a, b = motion * np.exp(0.3 * luck)
        found = of_accuracy(*(luck < 0.5), takes), of_ratio(a, motion, b, motion, takes)
        called.append([not one.within_noise for one in (*found, of_accuracy(*(luck < 0.5), np.arange(1200)))])
    accuracy, ratio, ignoring_takes = np.mean(called, 0)
    assert 0.025 < accuracy < 0.07 and 0.025 < ratio < 0.07
    assert (ignoring_takes > 0.12) == bool(alike)


def test_a_few_takes_of_very_unequal_motion_are_not_called_different_more_often():
    random = np.random.default_rng(0)
    motions = random.lognormal(size=(2000, 18))
    errors = motions[:, None] * random.lognormal(sigma=0.3, size=(2000, 2, 18))
    found = [of_ratio(a, zero, b, zero, np.arange(18)) for (a, b), zero in zip(errors, motions, strict=True)]
    assert 0.03 < np.mean([not one.within_noise for one in found]) < 0.06


def test_groups_are_adjusted_by_holms_rule():
    groups = {name: Difference(0, 0, 0, 0, p, 1, 1) for name, p in zip("abcd", (0.04, 0.01, 0.6, 0.03), strict=True)}
    assert [one.p_value for one in holm_adjusted(groups).values()] == pytest.approx([0.09, 0.04, 0.6, 0.09])


@pytest.fixture
def paired():
    a = made_up_results([1, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0])
    b = made_up_results([1, 0, 1, 1, 1, 0, 1, 1, 1, 1, 1, 1])
    a.seen[[6, 7]] = a.training_side[[6, 8]] = b.seen[9] = True
    b.usable[10:] = False
    return Paired(("first", "=50%_b"), a, b)


def test_clips_that_either_model_has_seen_are_set_aside_and_named(paired):
    entry = json.loads(json.dumps(report.as_json(paired), allow_nan=False))
    assert (entry["fixed"], entry["broken"], entry["clips"], entry["takes"]) == (["c2", "c3"], ["c1"], 6, 2)
    assert entry["set_aside"] == {
        "trained on": ["c6"],
        "copies of training clips": ["c7", "c9"],
        "others of the training side": ["c8"],
        "unusable": ["c10", "c11"],
    }
    by_view = entry["figures"]["accuracy"]["by_view"]
    assert [one["difference"] for one in by_view.values()] == [0.5, -0.5, 0.5]
    assert entry["notes"][0].startswith("The difference in accuracy is within the noise.")


def test_flow_error_is_a_ratio_of_pooled_sums_and_less_is_better():
    a, b = made_up_results([1] * 30), made_up_results([1] * 30)
    zero = np.arange(1.0, 31)
    for results, errors in (a, 0.9 * zero), (b, 0.1 * zero + 1):
        results.numbers |= {"flow_squares": errors, "flow_zero": zero}
    paired = Paired(("old", "new"), a, b)
    whole = paired.compared[1].whole
    assert (whole.difference.a, whole.difference.b) == pytest.approx((0.9, 0.1 + 30 / zero.sum()))
    assert whole.worse.tolist() == [0] and whole.better[0] == 29
    assert report.findings(paired)[1].startswith("new has the better flow error")


def test_the_table_is_written_in_three_forms_and_names_stay_text(paired, tmp_path):
    for suffix in report.TABLE_SUFFIXES:
        report.write_table([paired], tmp_path / f"table{suffix}")
    assert r"A is first, and B is =50\%\_b." in (tmp_path / "table.tex").read_text()
    assert "| Accuracy, % | 6 | 50.0 | 66.7 | +16.7 |" in (tmp_path / "table.md").read_text()
    first, *_ = csv.DictReader((tmp_path / "table.csv").read_text("utf-8-sig").splitlines())
    assert (first["model_b"], first["better"], first["worse"]) == ("'=50%_b", "2", "1")
    with pytest.raises(viewshift.UserError, match="ends in one of"):
        report.write_table([paired], tmp_path / "table.xlsx")


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("run_1_b", "run_1_b"),
        ("__init__ _a_", r"\_\_init\_\_ \_a\_"),
        ("$a$ ~b~ a|b <i>", r"\$a\$ \~b\~ a\|b \<i\>"),
        ("R&D &lt;", r"R&D \&lt;"),
    ],
)
def test_a_name_is_no_markup_in_markdown(paired, tmp_path, name, written):
    report.write_table([Paired((name, "b"), paired.a, paired.b)], tmp_path / "table.md")
    assert f"A is {written}, and" in (tmp_path / "table.md").read_text()


def test_a_table_of_several_models_names_each_above_its_rows(paired):
    rows = report.table([paired, Paired(("first", "other"), paired.a, paired.a)])
    assert [row[0] for row in rows if not row[1]] == ["B: =50%_b", "B: other"]


def sysu(folder):
    for seed in range(24):
        makers.write_sysu(folder, f"person{seed // 2:02}", 1 + seed % 2, makers.person(8, seed=seed, layout=KINECT20))


def own(folder, first_seed=0):
    for seed in range(24):
        joints = makers.person(8, seed=first_seed + seed)
        makers.write_own(folder / f"clip{seed}.npz", joints, label="ab"[seed % 2], performer=1 + seed // 2)


@pytest.mark.parametrize(("write", "tested"), [(sysu, 12), (own, 4)])
def test_every_way_of_comparing_uses_the_test_side_though_it_depends_on_all_the_clips(tmp_path, write, tested):
    write(tmp_path / "data")
    data = viewshift.open(tmp_path / "data")
    train(tiny.va_run(tmp_path / "run", "steps=1", "validation=0.3", data=tmp_path / "data", recipe="va-paper"))
    model = load_model(tmp_path / "run")
    result = viewshift.evaluate([model, model], data)
    names = result.per_clip["clip"].unique().tolist()
    assert len(names) == result.paired.clips[0] == tested
    for clips in data.clips, data[names].clips:  # as the window has them, and a figure with a filter
        results = finished_results(clips, model, silent)
        assert results.name[results.unseen].tolist() == names
    assert viewshift.evaluate(model, data[names]).per_clip["clip"].tolist() == names
    own(tmp_path / "other", first_seed=100)
    assert finished_results(viewshift.open(tmp_path / "other").clips, model, silent).unseen.all()


def test_a_flow_error_from_real_depth_to_rendered_cameras_says_so(paired):
    paired.b.mixed = True
    assert any("from real depth to rendered cameras" in note for note in report.caveats(paired))


def test_spread_is_that_of_evaluate(tmp_path):
    from viewshift.evaluation.evaluate import evaluate

    for action in (1, 2, 3):
        for camera in (1, 2, 3):
            makers.write_ntu(tmp_path, f"S001C00{camera}P001R001A00{action}", makers.person(seed=3 * action + camera))
    data = viewshift.open(tmp_path)
    models = [load_model("s-trans"), load_model("f-trans+f-rota")]
    (paired,) = measure_each(models, data, silent, None, "auto")[1]
    (spread,) = paired.compared
    expected = [evaluate(model, data)["figures"]["spread_cm"]["value"] for model in models]
    assert [spread.whole.difference.a, spread.whole.difference.b] == pytest.approx(expected)
    assert spread.whole.difference.takes == 3 and not report.caveats(paired)


def test_finished_results_come_from_the_cache_until_any_file_changes(tmp_path, monkeypatch):
    monkeypatch.setattr(inference_cache, "MANY", 1)
    monkeypatch.setattr(inference_cache, "_SAMPLED", 1)
    for camera in (1, 2, 3):
        last = makers.write_ntu(tmp_path, f"S001C00{camera}P001R001A001", makers.person(seed=camera))
    (tmp_path / "S001C001P002R001A001.skeleton").write_text("6\n1\n")
    first = finished_results(viewshift.open(tmp_path).clips, "nucla-va", silent)
    with monkeypatch.context() as patch:
        patch.setattr(data_set_inference, "cached_rows", None)
        np.testing.assert_equal(vars(finished_results(viewshift.open(tmp_path).clips, "nucla-va", silent)), vars(first))
    makers.write_ntu(tmp_path, last.stem, makers.person(seed=9))
    changed = finished_results(viewshift.open(tmp_path).clips, "nucla-va", silent)
    assert (changed.confidence[:3] == first.confidence[:3]).tolist() == [True, True, False]
