"""Commands that need no model: open and info."""

from collections import Counter
from dataclasses import asdict
from itertools import islice
from typing import Annotated, Any

from typer import Option

from viewshift.cli.console import ProgressBars, print_json
from viewshift.cli.model_facts import facts_of_model
from viewshift.cli.options import ClipName, Json, Paths
from viewshift.data.autodetect import overrides
from viewshift.data.autodetect.conventions import METRES_IN, UP_AXES
from viewshift.data.autodetect.overrides import Override
from viewshift.data.catalogue import DEMO, Catalogue, open_with_override
from viewshift.data.checks import inspect
from viewshift.errors import UserError
from viewshift.files import typed_path
from viewshift.geometry.layouts import LAYOUTS
from viewshift.models.external.score_pickles import is_score_pickle
from viewshift.progress import tracked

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
    override = overrides.typed(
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
    )
    if save and not override.known():
        raise UserError("--save needs something to save, such as --up z or --fps 50")
    first = typed_path(paths[0])
    if is_score_pickle(first):
        raise UserError(f"{paths[0]} holds a model's scores; give it to `viewshift evaluate` as --model, with its data")
    if model_facts := facts_of_model(paths[0]):
        if len(paths) > 1 or clip is not None:
            raise UserError(f"{paths[0]} is a model, whose card is printed alone; give no other path and no --clip")
        if override.known() or forget:
            raise UserError(f"{paths[0]} is a model, and the options for reading data do not apply to it")
        facts = model_facts
    else:
        facts = _overridden_facts(paths, clip, override, save, forget)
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


def _overridden_facts(
    paths: list[str], name: str | None, override: Override, save: bool, forget: bool
) -> dict[str, Any]:
    """Describe data as it is read under an override, and save that or forget earlier ones if asked to."""
    places = [typed_path(path) for path in paths if path != DEMO]
    if forget and not sum(map(overrides.forget, places)):
        above = [str(place) for one in places for place in overrides.saved_above(one)]
        hint = f"; the override that reaches it was saved for {above[0]}" if above else ""
        raise UserError(f"no override was saved for {', '.join(paths)}{hint}")
    catalogue = open_with_override(override, *paths)
    facts = _data_facts(catalogue, name)
    if save:
        for place in places:
            overrides.save(place, override)
    saved = {str(place): one.describe() for path in places for place, one in overrides.saved_above(path).items()}
    problems = facts.pop("problems")
    if saved:
        facts["saved_answers"] = saved
    return facts | {"problems": problems}


def _data_facts(catalogue: Catalogue, name: str | None) -> dict[str, Any]:
    clips = catalogue.clips if name is None else [catalogue[name]]
    problems = [problem for problem in catalogue.problems if not name or problem.clip == clips[0].name]
    with_lost_joints = []
    remarks = {}
    interpretations: Counter[str] = Counter()
    with ProgressBars() as bars:
        for clip in tracked(clips, "Checking clips", bars):
            own, faults = inspect(clip, decode=len(clips) == 1)
            problems += faults
            if "read_as" in own:
                interpretations[own["read_as"]] += 1
            if "remarks" in own:
                remarks[clip.name] = own["remarks"]
            if own["lost_joints"]:
                with_lost_joints.append(clip.name)
    if len(clips) == 1 and faults and not own["frames"] and typed_path(catalogue.paths[0]).is_file():
        raise UserError(faults[0].cause)
    notes = list(dict.fromkeys(clip.note for clip in clips if clip.note and not clip.rendered))
    summary: dict[str, Any] = {"notes": notes}
    if remarks:
        summary["remarks"] = remarks
    if interpretations:
        summary["read_as"] = dict(interpretations.most_common())
    if guessed := next((dataset for dataset in catalogue.datasets if dataset.labels_are_guessed), None):
        summary["classes_from_names"] = list(guessed.classes)
        summary["in_no_class"] = [clip.name for clip in clips if clip.dataset == guessed and clip.label is None]
    if len(clips) == 1:
        summary = own
    if catalogue.passed_over and not name:
        summary["passed_over"] = {"files": len(catalogue.passed_over), "such_as": catalogue.passed_over[0]}
    return {
        "data": list(dict.fromkeys(clip.dataset.title for clip in clips)),
        "clips": len(clips),
        "takes": len({clip.take for clip in clips}),
        "modalities": dict(Counter(modality for clip in clips for modality in clip.modalities)),
        "rendered": any(clip.rendered for clip in clips),
        **summary,
        "lost_joints_filled_in": with_lost_joints,
        "problems": list(map(asdict, problems)),
    }


def _print_facts(facts: dict[str, Any], indent: str = "") -> None:
    for key, value in facts.items():
        if isinstance(value, dict) and value:
            print(f"{indent}{key}:")
            _print_facts(value, indent + "  ")
        elif value not in ([], {}):
            print(f"{indent}{key}: {', '.join(map(str, value)) if isinstance(value, list) else value}")


COMMANDS = (info,)
