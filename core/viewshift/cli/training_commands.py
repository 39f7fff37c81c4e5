"""Commands that train: train and compare."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from viewshift.cli.console import ProgressBars, print_json, print_table, say, say_left_out, stop_on_signal
from viewshift.cli.options import Changes, Data, Json, Out, Preset
from viewshift.data.catalogue import Problem
from viewshift.geometry.schemes import PAPER_SCHEMES
from viewshift.training.config import preset_objective
from viewshift.training.run import Report, Run, process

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
    from viewshift.training import loop

    problems: list[Problem] = []
    notes: list[str] = []

    def tell(report: Report) -> None:
        bars.training(report)
        say_left_out(report.problems)
        for note in report.notes:
            bars.say(note)
        problems.extend(report.problems)
        notes.extend(report.notes)

    with ProgressBars() as bars, stop_on_signal(bars) as (stop, progress):
        last = loop.train(Run(preset, tuple(data), out, tuple(changes or ()), resume), tell, stop, progress)
    if process()[0] > 0:
        return
    if json:
        ending = {"step": last.step, "steps": last.steps, "checkpoint": str(last.checkpoint)}
        print_json(ending | {"validation": last.validation, "notes": notes, "problems": list(map(asdict, problems))})
    if last.step < last.steps:
        say(f"Stopped at step {last.step} of {last.steps}; --resume carries on from {last.checkpoint}")
        raise Exit(INTERRUPTED)
    say(f"Done: {last.checkpoint}")
    if problems:
        say(f"{len(problems)} left out; {out / 'left-out.json'} names them all")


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
    from viewshift.training.compare import result_table, study
    from viewshift.training.compare.execution import carry_out

    objective = preset_objective(preset, changes or ())
    chosen: list[str] = []
    if schemes:
        chosen += [f"scheme={scheme}" for scheme in PAPER_SCHEMES]
    if ablations:
        chosen += study.ablations(objective)
    if encoders:
        chosen += study.on_encoders(objective, encoders)
    chosen += row or []
    plan = study.Study(
        preset, tuple(data), out, chosen or [""], changes or (), protocol or (), seeds, fold or (), encoders
    )

    def tell(report: Report) -> None:
        bars.training(report, quiet=True)
        for note in report.notes:
            bars.say(note)

    with ProgressBars() as bars, stop_on_signal(bars) as (stop, progress):
        outcome = carry_out(plan, tell, stop, progress)
    lines = result_table.summarise(outcome)
    written = None if outcome.elsewhere else result_table.write_tables(lines, out)
    if json:
        places = {"table": written and str(written), "elsewhere": list(map(str, outcome.elsewhere))}
        print_json(result_table.as_json(lines) | places)
    else:
        print_table(result_table.grid(lines))
        for note in result_table.notes(lines):
            say(note)
    say_left_out(result_table.left_out(lines))
    if written:
        say(f"Wrote {written}, with .csv and .tex beside it")
    else:
        say(f"Other processes are still on {len(outcome.elsewhere)} of the runs; the last to finish writes the table")
        say(f"If they were killed, run this again; on a disk without locks, first delete .*lock* in each run of {out}")


COMMANDS = (train, compare)
