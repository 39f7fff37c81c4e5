"""Commands that run a model: predict and evaluate. They import torch only once their arguments are found good."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import viewshift
from viewshift.cli.console import (
    ProgressBars,
    model_output_aside,
    print_json,
    print_report,
    report_outcome,
    say,
    say_left_out,
)
from viewshift.cli.options import ANY_MODEL, ClipName, Data, Device, Json, ModelName, Out, Paths
from viewshift.evaluation.robustness.report import clip_count


def predict(
    paths: Paths,
    model: ModelName,
    out: Out,
    clip: ClipName = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace results that are there.")] = False,
    explain: Annotated[bool, Option("--explain", help="Add the importance of each joint in each frame.")] = False,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Write a model's result for each clip to DIR/<clip>.npz. Run it again to carry on."""
    with model_output_aside(), ProgressBars() as bars:
        outcome = viewshift.predict(
            model, paths, out, clip=clip, overwrite=overwrite, explain=explain, device=device, progress=bars
        )
    done = f"Wrote {clip_count(len(outcome.written))} to {out}, by {outcome.model.name}"
    if outcome.model.card:
        done += f" ({outcome.model.card.provenance})"
    report_outcome(outcome, done, as_json, model=outcome.model.identity)


def evaluate(
    models: Annotated[
        list[str], Option("--model", metavar="M", help=f"{ANY_MODEL} Repeat it to compare each with the first.")
    ],
    data: Data,
    protocol: Annotated[str | None, Option(metavar="NAME", help="Another split than the model's own, or all.")] = None,
    depth: Annotated[
        Literal["auto", "rendered", "recorded", "mixed"],
        Option(help="What a model of pictures is shown. mixed renders the cameras that a real source lacks."),
    ] = "auto",
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write a row for each clip to this .csv.")] = None,
    table: Annotated[
        Path | None, Option(metavar="FILE", help="Write the comparison of several models as .tex, .md or .csv.")
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace those files if they are there.")] = False,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Give a model's figures on the held-out split, each beside its baseline; or compare models on the same clips."""
    from viewshift.api.evaluation import check_outputs

    check_outputs(csv, table, len(models), data, overwrite)
    with model_output_aside(), ProgressBars() as bars:
        result = viewshift.evaluate(models, data, protocol=protocol, depth=depth, device=device, progress=bars)
    if as_json:
        print_json(result.to_dict())
    else:
        say_left_out(result.problems)
        print_report(result.report())
    for path, save in (csv, result.save_per_clip), (table, result.save_paired):
        if path:
            save(path, overwrite)
            say(f"Wrote {path}")


COMMANDS = (predict, evaluate)
