"""Comparing two models on 57,000 clips whose answers are cached, against only looking up each file's status.

The files are real. The answers are made up, as running two models on so many clips would take most of an hour.

VIEWSHIFT_TEST_DATA=... python tests/benchmarks/paired.py
"""

import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from many import linked

import viewshift
from viewshift.evaluation import data_set_inference
from viewshift.evaluation.paired import report
from viewshift.evaluation.paired.pairing import Paired
from viewshift.models.references import load_model
from viewshift.panels.paired_charts import group_charts, overall_charts
from viewshift.progress import silent

random = np.random.default_rng(0)


def made_up_rows(measurer, chunk, progress):
    return [{"scores": random.random(10), "spread": random.normal(13), "spread_pairs": 1} for _ in chunk]


def compare(catalogue, models):
    paired = Paired(("A", "B"), *(data_set_inference.finished_results(catalogue.clips, one, silent) for one in models))
    read = time.process_time()
    overall_charts([paired]), group_charts(paired, paired.compared[0]), report.notes([paired])
    return paired, read


data_set_inference.cached_rows = made_up_rows
data_set_inference.true_class = lambda card, classes, clip: classes[clip.label % 10]
with TemporaryDirectory() as place:
    os.environ["VIEWSHIFT_CACHE"] = f"{place}/cache"
    folder = linked(Path(place, "data"), 57_000)
    models = [load_model("nucla-va"), load_model("nucla-va@torso")]
    compare(viewshift.open(folder), models)
    data_set_inference.cached_rows = None
    catalogue = viewshift.open(folder)
    start = time.process_time()
    paired, read = compare(catalogue, models)
    end = time.process_time()
    for entry in os.scandir(folder):
        entry.stat()
    looking = time.process_time() - end
    clips = ", ".join(f"{one.quantity.title} on {len(one.whole.rows):,}" for one in paired.compared)
    print(f"{clips}: {end - start:.2f} s (goal: 1), of which {end - read:.2f} s are statistics and charts")
    print(f"  {(end - start) / looking:.1f} times as long as looking up each file once")
