import csv
import json
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

import makers
import tiny
import viewshift
from viewshift.geometry.layouts import OPENNI15
from viewshift.progress import silent
from viewshift.training.compare import table
from viewshift.training.compare.study import Study, carry_out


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
    cells, results = carry_out(study, reports.append, stop, silent)
    return cells, results, sum(report.loss is not None for report in reports)


def test_an_interrupted_comparison_carries_on_to_the_same_table(study, tmp_path):
    calls = count()
    _, some, first = carried_out(study, stop=lambda: next(calls) >= 10)
    cells, results, second = carried_out(study)
    assert 0 < len(some) < len(results) == 8
    assert first + second == 8 * 4  # no step was taken twice
    unbroken = carried_out(replace(study, out=tmp_path / "unbroken"))
    assert table.summarise(cells, results) == table.summarise(*unbroken[:2])


def test_the_table_is_the_mean_and_deviation_of_the_seeds_beside_the_papers_figure(study):
    cells, results, _ = carried_out(study)
    path = table.write_tables(table.summarise(cells, results), study.out)
    files = sorted(study.out.glob("runs/scheme=va/*/*/evaluation.json"))
    seeds = np.reshape([json.loads(file.read_text())["figures"]["residual"]["value"] for file in files], (2, 2)).mean(1)
    fixed, learned = csv.DictReader(path.with_suffix(".csv").read_text().splitlines())
    assert float(learned["residual_mean"]) == pytest.approx(seeds.mean(), abs=1e-4)
    assert float(learned["residual_deviation"]) == pytest.approx(seeds.std(ddof=1), abs=1e-4)
    assert (fixed["paper"], learned["paper"]) == ("", "97.2")
    assert "| S-trans & S-rota | sbu-folds | 2 | 2 |" in path.read_text()
    assert r"S-trans \& S-rota & sbu-folds" in path.with_suffix(".tex").read_text()
    assert table.write_tables(table.summarise(cells, results), study.out) == path
    assert table.write_tables(table.summarise(cells[:1], results), study.out).name == "table-2.md"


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
