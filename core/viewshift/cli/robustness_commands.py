"""The command that tests how classifiers stand up to changed clips."""

from typing import Annotated

from typer import Option

import viewshift
from viewshift.cli.console import (
    ProgressBars,
    model_output_aside,
    print_json,
    print_report,
    say_left_out,
)
from viewshift.cli.options import Data, Device, Json
from viewshift.errors import UserError
from viewshift.evaluation.robustness.changes import CHANGES
from viewshift.evaluation.robustness.result import DEFAULT_CLIPS

_Models = Annotated[
    list[str],
    Option("--model", metavar="M", help="A classifier of skeletons. Repeat it to compare.", show_default=False),
]
Changes = Annotated[
    list[str] | None, Option("--change", metavar="NAME", help=f"Only this one of {', '.join(CHANGES)}. Repeatable.")
]
Clips = Annotated[str, Option("--clips", metavar="N", help="The size of the sample of a larger test side, or all.")]
Seed = Annotated[int, Option("--seed", help="Draws the sample.")]
Protocol = Annotated[
    str | None, Option("--protocol", metavar="NAME", help="Another split than the model's own, or all.")
]


def robustness(
    models: _Models,
    data: Data,
    changes: Changes = None,
    clips: Clips = str(DEFAULT_CLIPS),
    seed: Seed = 0,
    protocol: Protocol = None,
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Give accuracy against the camera's angle, joint noise, a hidden limb and frame rate. Run it again to carry on."""
    if clips != "all" and not (clips.isdecimal() and int(clips) > 0):
        raise UserError(f"--clips is {clips!r}, but must be a whole number above 0, or all")
    with model_output_aside(), ProgressBars() as bars:
        result = viewshift.robustness(
            models,
            data,
            changes=changes or (),
            clips="all" if clips == "all" else int(clips),
            seed=seed,
            protocol=protocol,
            device=device,
            progress=bars,
        )
    if as_json:
        print_json(result.to_dict())
    else:
        say_left_out(result.problems)
        print_report(result.report())


COMMANDS = (robustness,)
