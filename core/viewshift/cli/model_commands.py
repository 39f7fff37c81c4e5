"""Commands that run a model: predict and evaluate. They import torch only once their arguments are found good."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from viewshift.cli.console import (
    ProgressBars,
    left_out_count,
    model_output_aside,
    print_json,
    print_table,
    report_outcome,
    say_left_out,
)
from viewshift.cli.options import ClipName, Data, Device, Json, ModelName, Out, Paths
from viewshift.data.catalogue import Problem, open_catalogue
from viewshift.errors import BadFile
from viewshift.evaluation.robustness.report import clip_count
from viewshift.files import refuse_inside, typed_path
from viewshift.models import spelling
from viewshift.models.references import load_model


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
    refuse_inside(out, tuple(paths))
    catalogue = open_catalogue(*paths)
    with model_output_aside():
        loaded = load_model(model, device, catalogue.clips if clip is None else [catalogue[clip]])
        if loaded.stored:
            _refuse_own_folder(out, model)
        from viewshift.evaluation.prediction_folder import predict_all

        with ProgressBars() as bars:
            outcome = predict_all(loaded, catalogue, out, clip, overwrite, bars, with_importance=explain)
    done = f"Wrote {clip_count(len(outcome.written))} to {out}, by {loaded.name}"
    if loaded.card:
        done += f" ({loaded.card.provenance})"
    report_outcome(outcome, done, as_json, model=loaded.identity)


def evaluate(
    model: ModelName,
    data: Data,
    protocol: Annotated[str | None, Option(metavar="NAME", help="Another split than the model's own, or all.")] = None,
    depth: Annotated[
        Literal["auto", "rendered", "recorded", "mixed"],
        Option(help="What a model of pictures is shown. mixed renders the cameras that a real source lacks."),
    ] = "auto",
    as_json: Json = False,
    device: Device = "auto",
) -> None:
    """Give a model's figures on the held-out split, each beside its baseline."""
    catalogue = open_catalogue(*data)
    with model_output_aside():
        loaded = load_model(model, device, catalogue.clips)
        from viewshift.evaluation import evaluate

        with ProgressBars() as bars:
            result = evaluate.evaluate(loaded, catalogue, bars, protocol, depth)
    if as_json:
        print_json(result)
    else:
        _print_evaluation(result)


def _refuse_own_folder(out: Path, model: str) -> None:
    """Refuse to write where stored results are being read."""
    for path in map(typed_path, spelling.parts(model)):
        folder = path.parent if path.suffix.lower() == ".npz" else path
        if folder.resolve() == out.resolve():
            raise BadFile(out, "holds the results that are given as the model; choose another folder")


def _print_evaluation(result: dict[str, Any]) -> None:
    problems = [Problem(**problem) for problem in result["problems"]]
    say_left_out(problems)
    clips = f"{result['clips']} clips"
    if result["clips"] < result["test_side"]:
        clips = f"{result['clips']} of {result['test_side']} clips"
    rendered = " (rendered)" if result["rendered"] else ""
    print(f"{result['model']} on {clips} of {result['data']}{rendered}; {result['split']}\n")
    rows = [["figure", "value", "baseline", "which is", ""]]
    for name, figure in result["figures"].items():
        others = {key: value for key, value in figure.items() if key not in ("value", "baseline", "baseline_is")}
        more = ", ".join(f"{key.replace('_', ' ')} {_number(value)}" for key, value in others.items())
        numbers = (f"{figure[key]:.{5 if name.endswith('loss') else 3}f}" for key in ("value", "baseline"))
        rows.append([name.replace("_", " "), *numbers, figure["baseline_is"], more])
    if result["figures"]:
        print_table(rows)
    if "per_class" in result:
        print()
        print_table([["class", "accuracy"], *([name, f"{share:.3f}"] for name, share in result["per_class"].items())])
        print()
    if (copies := result.get("copies")) is not None:
        at_least = "At least " if result["copies_unknown"] else ""
        print(f"{at_least}{len(copies)} test clips are copies of training clips.")
    if doubt := result["copies_unknown"]:
        print(f"Cannot tell whether {'other' if copies else 'any'} test clips were trained on: {doubt}.")
    for note in result["notes"]:
        print(note)
    if problems:
        print(f"{left_out_count(problems)}.")


def _number(value: float) -> str:
    """Write a count in full, and any other number to four digits."""
    return str(value) if isinstance(value, int) else f"{value:.4g}"


COMMANDS = (predict, evaluate)
