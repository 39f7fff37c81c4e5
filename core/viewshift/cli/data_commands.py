"""The command that says what some data or a model holds."""

from itertools import islice
from typing import Annotated, Any

from typer import Option

import viewshift
from viewshift.cli.console import ProgressBars, print_json
from viewshift.cli.options import ClipName, Json, Paths
from viewshift.data.autodetect.conventions import METRES_IN, UP_AXES
from viewshift.geometry.layouts import LAYOUTS

_MOST_SHOWN = 20


def _override_option(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, show_default=False)


def info(
    paths: Paths,
    clip: ClipName = None,
    as_json: Json = False,
    joints_in: Annotated[
        str | None,
        _override_option("KEY|COLUMNS", "Where the joints are: a key, or columns such as 3-77 or 'world_*'."),
    ] = None,
    layout: Annotated[str | None, _override_option("NAME|FILE", f"{', '.join(LAYOUTS)}, or a layout file.")] = None,
    joint_order: Annotated[str | None, _override_option("NAME", "A data set that orders the joints otherwise.")] = None,
    axes: Annotated[str | None, _override_option("ORDER", "The array's axes, as T,J,C or C,T,J,P or T,JC.")] = None,
    up: Annotated[str | None, _override_option("AXIS", f"The axis that points up: {', '.join(UP_AXES)}.")] = None,
    handedness: Annotated[str | None, _override_option("right|left", "Of the file's x, y and z.")] = None,
    unit: Annotated[str | None, _override_option("UNIT", f"{', '.join(METRES_IN)}, picture, or body for none.")] = None,
    fps: Annotated[float | None, _override_option("N", "Frames a second.")] = None,
    labels: Annotated[str | None, _override_option("folder|name|none", "What gives a bare file its class.")] = None,
    mirrored: Annotated[
        bool | None, Option("--mirrored/--not-mirrored", help="Whether a video is a mirror image.", show_default=False)
    ] = None,
    seconds: Annotated[str | None, _override_option("FROM-TO", "The part of a video to use, such as 10-25.")] = None,
    estimate: Annotated[
        bool | None,
        Option("--estimate/--no-estimate", help="Estimate the joints of a data set's videos.", show_default=False),
    ] = None,
    save: Annotated[bool, Option("--save", help="Read these paths by the options above from now on.")] = False,
    forget: Annotated[bool, Option("--forget", help="Delete what was saved for these paths, and below them.")] = False,
) -> None:
    """Say what some data holds and what is wrong with it, or print a model's card.

    The options from --joints-in on tell how to read files that do not state it. They are only tried, unless saved.
    """
    with ProgressBars() as bars:
        facts = viewshift.info(
            paths,
            clip=clip,
            joints_in=joints_in,
            layout=layout,
            joint_order=joint_order,
            axes=axes,
            up=up,
            handedness=handedness,
            unit=unit,
            fps=fps,
            labels=labels,
            mirrored=mirrored,
            seconds=seconds,
            estimate=estimate,
            save=save,
            forget=forget,
            progress=bars,
        )
    if as_json:
        print_json(facts)
        return
    problems = facts.pop("problems", None)
    if isinstance(interpretations := facts.get("read_as"), dict) and len(interpretations) > _MOST_SHOWN:
        rest = sum(list(interpretations.values())[_MOST_SHOWN:])
        facts["read_as"] = dict(islice(interpretations.items(), _MOST_SHOWN)) | {
            "in other ways, which --json lists": rest
        }
    _print_facts(facts)
    if problems is not None:
        print(f"problems: {len(problems)}", *(f"  {p['cause']}" for p in problems[:_MOST_SHOWN]), sep="\n")
        if len(problems) > _MOST_SHOWN:
            print("  ... --json lists them all")


def _print_facts(facts: dict[str, Any], indent: str = "") -> None:
    for key, value in facts.items():
        if isinstance(value, dict) and value:
            print(f"{indent}{key}:")
            _print_facts(value, indent + "  ")
        elif value not in ([], {}):
            print(f"{indent}{key}: {', '.join(map(str, value)) if isinstance(value, list) else value}")


COMMANDS = (info,)
