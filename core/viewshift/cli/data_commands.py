"""Commands that need no model: open and info."""

from collections import Counter
from dataclasses import asdict
from typing import Annotated, Any

from typer import Option

from viewshift.cli.console import ProgressBars, print_json
from viewshift.cli.options import ClipName, Json, Paths
from viewshift.data.catalogue import open_catalogue
from viewshift.data.checks import inspect
from viewshift.errors import UserError
from viewshift.files import typed_path
from viewshift.launch_window import show
from viewshift.models import card
from viewshift.progress import tracked
from viewshift.training.run_folder import RunFolder

_PROBLEMS_SHOWN = 20


def open_window(
    paths: Paths,
    clip: Annotated[str | None, Option(metavar="NAME", help="Start on this clip.")] = None,
    model: Annotated[
        list[str] | None, Option(metavar="M", help="A model, or results. A second of one kind is compared.")
    ] = None,
) -> None:
    """Open the window on some data, on results, on a saved session or on an exported figure."""
    show(*paths, clip=clip, models=model or ())


def info(paths: Paths, clip: ClipName = None, as_json: Json = False) -> None:
    """Say what some data holds and what is wrong with it, or print a model's card."""
    first = typed_path(paths[0])
    if paths[0] in card.bundled() or first.suffix.lower() == card.SUFFIX or RunFolder(first).last.is_file():
        if len(paths) > 1 or clip is not None:
            raise UserError(f"{paths[0]} is a model, whose card is printed alone; give no other path and no --clip")
        facts = card.read_card(card.locate(paths[0])).model_dump(mode="json")
        _drop_fingerprints(facts["training"])
    else:
        facts = _data_facts(paths, clip)
    if as_json:
        print_json(facts)
        return
    problems = facts.pop("problems", None)
    _print_facts(facts)
    if problems is not None:
        print(f"problems: {len(problems)}", *(f"  {p['cause']}" for p in problems[:_PROBLEMS_SHOWN]), sep="\n")
        if len(problems) > _PROBLEMS_SHOWN:
            print("  ... --json lists them all")


def _drop_fingerprints(training: dict[str, Any]) -> None:
    """Leave out the hashes of the training clips, which may be thousands, here and in the runs that came before."""
    del training["fingerprints"]
    for earlier in (training["pretraining"], training["started_from"]):
        if earlier:
            _drop_fingerprints(earlier)


def _data_facts(paths: list[str], name: str | None) -> dict[str, Any]:
    catalogue = open_catalogue(*paths)
    clips = catalogue.clips if name is None else [catalogue[name]]
    problems = [problem for problem in catalogue.problems if not name or problem.clip == clips[0].name]
    with_lost_joints = []
    with ProgressBars() as bars:
        for clip in tracked(clips, "Checking clips", bars):
            own, faults = inspect(clip, decode=len(clips) == 1)
            problems += faults
            if own["lost_joints"]:
                with_lost_joints.append(clip.name)
    if len(clips) == 1 and faults and not own["frames"] and typed_path(paths[0]).is_file():
        raise UserError(faults[0].cause)
    notes = list(dict.fromkeys(clip.note for clip in clips if clip.note and not clip.rendered))
    return {
        "data": list(dict.fromkeys(clip.dataset.title for clip in clips)),
        "clips": len(clips),
        "takes": len({clip.take for clip in clips}),
        "modalities": dict(Counter(modality for clip in clips for modality in clip.modalities)),
        "rendered": any(clip.rendered for clip in clips),
        **(own if len(clips) == 1 else {"notes": notes}),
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
