"""The command that tests how classifiers stand up to changed clips."""

from typing import Annotated

from typer import Option

from viewshift.cli.console import (
    ProgressBars,
    left_out_count,
    model_output_aside,
    print_json,
    print_table,
    say_left_out,
)
from viewshift.cli.options import Data, Device, Json
from viewshift.data.catalogue import open_catalogue
from viewshift.errors import UserError
from viewshift.evaluation.robustness import report
from viewshift.evaluation.robustness.changes import CHANGES, ChangeName, Condition
from viewshift.evaluation.robustness.result import DEFAULT_CLIPS, ModelAnswers, Robustness, RobustnessOptions
from viewshift.models.references import load_model
from viewshift.panels.robustness import loss_text

_CLASSES_SHOWN = 3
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
    options = robustness_options(changes, clips, seed, protocol)
    catalogue = open_catalogue(*data)
    from viewshift.evaluation.robustness.measure import measure_robustness

    with model_output_aside():
        loaded = [load_model(model, device, catalogue.clips) for model in models]
        with ProgressBars() as bars:
            result = measure_robustness(loaded, catalogue, options, bars)
    if as_json:
        print_json(report.as_json(result))
    else:
        _print_robustness(result)


def robustness_options(changes: list[str] | None, clips: str, seed: int, protocol: str | None) -> RobustnessOptions:
    """Check what was typed for --change, --clips, --seed and --protocol."""
    by_name: dict[str, ChangeName] = {name: name for name in CHANGES}
    for name in changes or ():
        if name not in by_name:
            raise UserError(f"--change: there is no {name!r}; there are {', '.join(CHANGES)}")
    if clips != "all" and not (clips.isdecimal() and int(clips) > 0):
        raise UserError(f"--clips is {clips!r}, but must be a whole number above 0, or all")
    chosen = tuple(by_name[name] for name in dict.fromkeys(changes or by_name))
    return RobustnessOptions(chosen, None if clips == "all" else int(clips), seed, protocol)


def _print_robustness(result: Robustness) -> None:
    say_left_out(result.problems)
    print(report.summary(result))
    for model in result.models:
        print(f"Model: {model.about}.")
    print("In brackets: the 95% interval, which allows for the clips of one take being alike.\n")
    conditions = {condition.title: condition for condition in result.options.conditions}
    rows = [["change", *(model.name for model in result.models)]]
    for condition in sorted(conditions.values(), key=lambda condition: not condition.is_neutral):
        rows.append([condition.title, *(_cell(result, model, condition) for model in result.models)])
    rows.append([report.BASELINES[result.measure], *(f"{result.baseline(model):.0%}" for model in result.models)])
    print_table(rows)
    for model in result.models:
        print()
        rows = [["change", f"the classes that break first for {model.name}"]]
        for name in result.options.changes:
            losses = result.class_losses(model, name)[:_CLASSES_SHOWN]
            rows.append([name, "; ".join(f"{loss.name}: {loss_text(loss)}" for loss in losses) or "none loses a clip"])
        print_table(rows)
    print()
    for note in (*map(report.retrieval_note, result.models), *report.training_notes(result)):
        print(note)
    if result.drawn < result.test_side:
        print("--clips all tests the whole test side.")
    if result.problems:
        print(f"{left_out_count(result.problems)}.")


def _cell(result: Robustness, model: ModelAnswers, condition: Condition) -> str:
    share = result.share(model, condition)
    text = f"{share.hits} of {share.clips}, {share}"
    without = report.proportion_without_copies(result, model, condition)
    if without and model.seen.any():
        text += f"; without copies {without.hits} of {without.clips}"
    return text


COMMANDS = (robustness,)
