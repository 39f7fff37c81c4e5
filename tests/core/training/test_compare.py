import csv
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

import makers
import tiny
import viewshift
from viewshift.geometry.layouts import OPENNI15
from viewshift.locks import locked
from viewshift.progress import silent
from viewshift.training.compare import result_table
from viewshift.training.compare.execution import TAKEN, carry_out
from viewshift.training.compare.result_table import SIDES, whole_split
from viewshift.training.compare.study import Study


@pytest.fixture
def study(tmp_path):
    for seed, pair in enumerate(("s01s02", "s02s03", "s01s03")):
        for action in range(1, 4):
            joints = makers.pair(8 + action, 10 * seed + action, OPENNI15)
            makers.write_sbu(tmp_path / "sbu", f"{pair}/0{action}/001", joints)
    rows = ["scheme=s-trans+s-rota", "scheme=va"]
    return Study("va", (str(tmp_path / "sbu"),), tmp_path / "out", rows, (*tiny.VA, "steps=4"), seeds=2, folds=(1, 2))


def carried_out(study, stop=lambda: False):
    reports = []
    outcome = carry_out(study, reports.append, stop, silent)
    return outcome, sum(report.loss is not None for report in reports)


def test_an_interrupted_comparison_carries_on_to_the_same_table(study, tmp_path):
    calls = count()
    some, first = carried_out(study, stop=lambda: next(calls) >= 10)
    outcome, second = carried_out(study)
    assert 0 < len(some.results) < len(outcome.results) == 8 and not some.elsewhere
    assert first + second == 8 * 4  # no step was taken twice
    unbroken, _ = carried_out(replace(study, out=tmp_path / "unbroken"))
    assert result_table.summarise(outcome) == result_table.summarise(unbroken)


def test_the_table_is_the_mean_and_deviation_of_the_seeds_beside_the_papers_figure(study, monkeypatch):
    monkeypatch.setitem(SIDES, "sbu-folds", [(6, 3), (6, 3)])
    lines = result_table.summarise(carried_out(study)[0])
    path = result_table.write_tables(lines, study.out)
    files = sorted(study.out.glob("runs/scheme=va/*/*/evaluation.json"))
    seeds = np.reshape([json.loads(file.read_text())["figures"]["residual"]["value"] for file in files], (2, 2)).mean(1)
    fixed, learned = csv.DictReader(path.with_suffix(".csv").read_text().splitlines())
    assert float(learned["residual_mean"]) == pytest.approx(seeds.mean(), abs=1e-4)
    assert float(learned["residual_deviation"]) == pytest.approx(seeds.std(ddof=1), abs=1e-4)
    assert (fixed["paper"], learned["paper"]) == ("", "97.2")
    assert "| S-trans & S-rota | sbu-folds | 2 | 2 |" in path.read_text()
    assert r"S-trans \& S-rota & sbu-folds" in path.with_suffix(".tex").read_text()
    assert result_table.write_tables(lines, study.out) == path
    assert result_table.write_tables(lines[:1], study.out).name == "table-2.md"


@pytest.fixture
def single(study):
    return replace(study, rows=["scheme=va"], seeds=1, folds=(1,))


def command(study):
    return "compare", "va", "--data", *study.data, "--out", study.out, "--seeds", study.seeds, "--fold", 1


@pytest.mark.parametrize("pair", ["s01s02", "s02s03"])  # a test clip, and a training clip
def test_a_clip_that_is_left_out_is_named_and_takes_the_papers_figure_away(single, tmp_path, monkeypatch, cli, pair):
    monkeypatch.setitem(SIDES, "sbu-folds", [(6, 3)])
    (tmp_path / "sbu" / pair / "02/001/skeleton_pos.txt").write_text("1,0.5,0.5")
    result = cli(*command(single), *tiny.sets(single.changes), "--json")
    (problem,) = result["problems"]
    assert pair in problem["clip"] and result["rows"][0]["paper"] is None
    for suffix in ("md", "csv", "tex"):
        text = (single.out / f"table.{suffix}").read_text()
        assert f"1 left out ({pair}" in text and "not its whole split" in text and "97.2" not in text
    assert f"1 left out ({pair}" in cli(*command(single), *tiny.sets(single.changes))


def test_only_a_whole_split_is_the_papers():
    folds = [(227, 55), (230, 52), (226, 56), (228, 54), (217, 65)]
    assert whole_split("sbu-folds", folds) and not whole_split("sbu-folds", folds[:1])
    assert whole_split("given", [(37_646, 18_932)]) == "ntu60-xview" and not whole_split("given", [(9, 18_932)])
    assert whole_split("ntu60-xsub", [(40_091, 16_487)]) and not whole_split("ntu60-xsub", [(40_320, 16_560)])


@pytest.mark.parametrize(
    ("label", "seed", "message"), [("b", 0, "other labels"), ("a", 99, "other joints")], ids=["label", "joints"]
)
def test_changed_clips_are_not_mixed_with_the_earlier(single, tmp_path, label, seed, message):
    for number in range(8):
        makers.write_own(tmp_path / f"own/{number}.npz", makers.person(4, seed=number), label="ab"[number % 2])
    carried_out(single := replace(single, data=(str(tmp_path / "own"),)))
    makers.write_own(tmp_path / "own/0.npz", makers.person(4, seed=seed), label=label)
    with pytest.raises(viewshift.UserError, match=f"holds a comparison on clips with {message}"):
        carried_out(replace(single, seeds=2))


def test_a_damaged_file_that_came_after_the_runs_is_named_too(single, tmp_path):
    for number in range(8):
        makers.write_own(tmp_path / f"own/{number}.npz", makers.person(4, seed=number), label="ab"[number % 2])
    carried_out(single := replace(single, data=(str(tmp_path / "own"),)))
    (tmp_path / "own/late.npz").write_bytes((tmp_path / "own/0.npz").read_bytes()[:200])
    assert [problem.clip for problem in result_table.left_out(result_table.summarise(carried_out(single)[0]))] == [
        "late.npz"
    ]


def test_finished_runs_need_no_resume_state(single):
    before, _ = carried_out(replace(single, seeds=2))
    for path in [*single.out.rglob("resume.state"), *single.out.rglob("seed1-fold1/evaluation.json")]:
        path.unlink()
    after, steps = carried_out(replace(single, seeds=3))
    assert steps == 4 and all(after.results[run] == result for run, result in before.results.items())


def test_a_run_that_another_process_has_is_passed_over_and_the_last_writes_the_table(single, cli):
    single = replace(single, seeds=3)
    words = (*command(single), *tiny.sets(single.changes), "--json")
    taken = single.out / "runs/as-is/sbu-folds/seed1-fold1"
    carried_out(single, stop=lambda: True)
    with locked(taken / TAKEN):
        first = cli(*words)
    assert (first["elsewhere"], first["rows"][0]["seeds"], first["table"]) == ([str(taken)], 2, None)
    last = cli(*words)
    assert (last["elsewhere"], last["rows"][0]["seeds"], last["table"]) == ([], 3, str(single.out / "table.md"))


def test_workers_that_share_a_comparison_take_each_step_once(single, tmp_path):
    single = replace(single, seeds=4, changes=(*single.changes, "threads=0"))
    with ThreadPoolExecutor(2) as pool:
        outcomes, steps = zip(*pool.map(carried_out, [single] * 2), strict=True)
    assert sum(steps) == 4 * 4 and min(steps) > 0
    assert max(len(outcome.results) for outcome in outcomes) == 4


def test_a_protocol_given_twice_is_refused(single):
    with pytest.raises(viewshift.UserError, match="both as a setting and by --protocol"):
        carried_out(replace(single, rows=["protocol=performers"], protocols=["sbu-folds"]))


def test_mistakes_are_found_before_anything_trains(study):
    with pytest.raises(viewshift.UserError, match="did you mean 'scheme'"):
        carried_out(replace(study, rows=["scheme=va", "shceme=raw"]))
    assert not study.out.exists()


def test_results_of_other_settings_are_not_reused(study):
    carried_out(study := replace(study, seeds=1, folds=(1,)))
    with pytest.raises(viewshift.UserError, match="this run has lr"):
        carried_out(replace(study, changes=(*study.changes, "lr=0.1")))


def test_long_rows_that_differ_at_the_end_get_runs_of_their_own(study):
    rows = [f"{'dropout=0.1 ' * 9}scheme={scheme}" for scheme in ("va", "raw")]
    first, second = replace(study, rows=rows).cells(viewshift.open(*study.data))
    assert first.runs[0][0].out != second.runs[0][0].out
