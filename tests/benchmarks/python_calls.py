"""Time each call from Python beside its command, on a small and a large input: python python_calls.py LARGE_DATA.

Both run in this process, after a first call has loaded the libraries, each with an empty cache. The Python side also
builds the result's tables. A ratio near 1 means that Python costs what the command's own work does.
"""

import io
import os
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout, suppress

import viewshift
from viewshift.cli.main import main

MODEL = "nucla-va"
REPEATS = 3


def command(*words):
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as errors, suppress(SystemExit):
        main(list(map(str, words)))
    assert "viewshift:" not in errors.getvalue(), errors.getvalue()


def tables(result, *names):
    return [getattr(result, name) for name in names]


def calls(data, size):
    """Give each call's name, its Python and its command. Both take a folder to write to."""
    both = ("--model", MODEL, "--data", data)
    clip = viewshift.open(data)[0].name
    return {
        "evaluate": (
            lambda out: tables(viewshift.evaluate(MODEL, data), "summary", "per_clip", "per_class"),
            lambda out: command("evaluate", *both),
        ),
        "evaluate two": (
            lambda out: tables(viewshift.evaluate([MODEL, "torso"], data), "per_clip", "paired"),
            lambda out: command("evaluate", *both, "--model", "torso"),
        ),
        "robustness": (
            lambda out: tables(viewshift.robustness(MODEL, data, clips=size), "summary", "per_clip", "per_class"),
            lambda out: command("robustness", *both, "--clips", size),
        ),
        "explain": (
            lambda out: tables(viewshift.explain(MODEL, viewshift.open(data)[clip]), "per_joint"),
            lambda out: command("predict", data, "--model", MODEL, "--clip", clip, "--explain", "-o", out),
        ),
        "train": (
            lambda out: tables(viewshift.train("va", data, out, steps=size, settings={"workers": 0}), "history"),
            lambda out: command(
                "train", "va", "--data", data, "-o", out, "--set", f"steps={size}", "--set", "workers=0"
            ),
        ),
        "figure": (
            lambda out: viewshift.figure("angles", data, model=MODEL).save(f"{out}.pdf"),
            lambda out: command("figure", "angles", data, "--model", MODEL, "-o", f"{out}.pdf"),
        ),
    }


def cpu_seconds(call):
    with tempfile.TemporaryDirectory() as folder:
        os.environ["VIEWSHIFT_CACHE"] = f"{folder}/cache"
        start = time.process_time()
        call(f"{folder}/out")
        return time.process_time() - start


if __name__ == "__main__":
    print(f"{'call':14}{'data':7}{'Python, s':>10}{'command, s':>12}{'ratio':>7}")
    for title, data, size in ("small", "demo", 3), ("large", sys.argv[1], 30):
        for name, pair in calls(data, size).items():
            times = [list(map(cpu_seconds, pair)) for _ in range(REPEATS)]
            python, shell = map(min, zip(*times, strict=True))
            print(f"{name:14}{title:7}{python:10.2f}{shell:12.2f}{python / shell:7.2f}", flush=True)
