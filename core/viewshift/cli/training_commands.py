"""Commands that train: train and compare."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import viewshift
from viewshift.cli.console import ProgressBars, print_json, print_report, say, say_left_out
from viewshift.cli.options import Changes, Data, Json, Out, Preset
from viewshift.progress import stop_on_signal
from viewshift.training.run import Report, process

INTERRUPTED = 130


def train(
    preset: Preset,
    data: Data,
    out: Out,
    changes: Changes = None,
    resume: Annotated[bool, Option("--resume", help="Carry on the run that is in the folder.")] = False,
    json: Json = False,
) -> None:
    """Train a model. Ctrl-C stops it with a checkpoint."""

    def tell(report: Report) -> None:
        bars.training(report)
        say_left_out(report.problems)
        for note in report.notes:
            bars.say(note)

    with ProgressBars() as bars, stop_on_signal(bars) as (stop, progress):
        run = viewshift.train(
            preset, data, out, settings=changes or (), resume=resume, progress=progress, report=tell, stop=stop
        )
    if process()[0] > 0:
        return
    if json:
        print_json(run.to_dict())
    if run.step < run.steps:
        say(f"Stopped at step {run.step} of {run.steps}; --resume carries on from {run.checkpoint}")
        raise Exit(INTERRUPTED)
    say(f"Done: {run.checkpoint}")
    if run.problems:
        say(f"{len(run.problems)} left out; {out / 'left-out.json'} names them all")


def compare(
    preset: Preset,
    data: Data,
    out: Out,
    row: Annotated[list[str] | None, Option(metavar="'KEY=VALUE ...'", help="A row of the table. Repeatable.")] = None,
    schemes: Annotated[bool, Option("--schemes", help="A row for each of the paper's nine schemes.")] = False,
    ablations: Annotated[bool, Option("--ablations", help="The cross-view method and its two ablations.")] = False,
    encoders: Annotated[
        Path | None, Option(metavar="DIR", help="Scratch, fix and fine-tune, on the runs of an --ablations comparison.")
    ] = None,
    protocol: Annotated[list[str] | None, Option(metavar="NAME", help="Default: the data's first. Repeatable.")] = None,
    seeds: Annotated[int, Option(min=1, max=100, help="How many seeds.")] = 3,
    fold: Annotated[list[int] | None, Option(metavar="N", help="Default: every fold. Repeatable.")] = None,
    changes: Changes = None,
    json: Json = False,
) -> None:
    """Train and evaluate settings over seeds and folds, and write the table. Run it again to carry on."""

    def tell(report: Report) -> None:
        bars.training(report, quiet=True)
        for note in report.notes:
            bars.say(note)

    with ProgressBars() as bars, stop_on_signal(bars) as (stop, progress):
        result = viewshift.compare(
            preset,
            data,
            out,
            rows=row or (),
            schemes=schemes,
            ablations=ablations,
            encoders=encoders,
            protocols=protocol or (),
            seeds=seeds,
            folds=fold or (),
            settings=changes or (),
            progress=progress,
            report=tell,
            stop=stop,
        )
    if json:
        print_json(result.to_dict())
    else:
        print_report(result.report())
        for note in result.notes:
            say(note)
    say_left_out(result.problems)
    if result.table:
        say(f"Wrote {result.table}, with .csv and .tex beside it")
    else:
        say(f"Other processes are still on {len(result.elsewhere)} of the runs; the last to finish writes the table")
        say(f"If they were killed, run this again; on a disk without locks, first delete .*lock* in each run of {out}")


COMMANDS = (train, compare)
