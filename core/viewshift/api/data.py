"""`viewshift.info` and `viewshift.render`, which need no model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from viewshift.api.arguments import DataLike, Place, as_catalogue, as_paths
from viewshift.api.model_facts import facts_of_model
from viewshift.checking import checked
from viewshift.data.autodetect import overrides
from viewshift.data.autodetect.overrides import Override
from viewshift.data.catalogue import DEMO, Catalogue, open_with_override
from viewshift.data.checks import inspect
from viewshift.errors import UserError
from viewshift.files import refuse_inside, typed_path
from viewshift.models.external.score_pickles import is_score_pickle
from viewshift.outcome import FolderOutcome
from viewshift.progress import Progress, shown, tracked
from viewshift.studio.folder_writer import export


@checked
def info(
    path: Place | Sequence[Place],
    *,
    clip: str | None = None,
    joints_in: str | None = None,
    layout: Place | None = None,
    joint_order: str | None = None,
    axes: str | None = None,
    up: str | None = None,
    handedness: str | None = None,
    unit: str | None = None,
    fps: float | None = None,
    labels: str | None = None,
    mirrored: bool | None = None,
    seconds: str | None = None,
    estimate: bool | None = None,
    save: bool = False,
    forget: bool = False,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Read every clip of some data and say what is wrong with it, or give a model's card, as `info --json` does.

    The keywords are that command's options. Those from `joints_in` to `estimate` tell how to read files that do not
    state it, and are only tried unless you `save` them. `forget` deletes what was saved.
    """
    paths = as_paths(path)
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
        return model_facts
    with shown(progress) as progress:
        return _overridden_facts(paths, clip, override, save, forget, progress)


@checked
def render(data: DataLike, out: Place, *, clip: str | None = None, progress: Progress | None = None) -> FolderOutcome:
    """Render skeleton clips, or one `clip`, as a three-camera data set in NTU's layout, as the command `studio` does.

    Call it again to carry on. The result names the clips that were `written` and `kept`, and has the `problems`.
    """
    catalogue = as_catalogue(data)
    refuse_inside(typed_path(out), catalogue.paths)
    if clip is None:
        catalogue = catalogue.without_strays().by_itself()
    with shown(progress) as progress:
        return export(catalogue, clip, typed_path(out), progress)


def _overridden_facts(
    paths: Sequence[str], name: str | None, override: Override, save: bool, forget: bool, progress: Progress
) -> dict[str, Any]:
    """Describe data as it is read under an override, and save that or forget earlier ones if asked to."""
    places = [typed_path(path) for path in paths if path != DEMO]
    if forget and not sum(map(overrides.forget, places)):
        above = [str(place) for one in places for place in overrides.saved_above(one)]
        hint = f"; the override that reaches it was saved for {above[0]}" if above else ""
        raise UserError(f"no override was saved for {', '.join(paths)}{hint}")
    catalogue = open_with_override(override, *paths)
    facts = _data_facts(catalogue, name, progress)
    if save:
        for place in places:
            overrides.save(place, override)
    saved = {str(place): one.describe() for path in places for place, one in overrides.saved_above(path).items()}
    problems = facts.pop("problems")
    if saved:
        facts["saved_answers"] = saved
    return facts | {"problems": problems}


def _data_facts(catalogue: Catalogue, name: str | None, progress: Progress) -> dict[str, Any]:
    clips = catalogue.clips if name is None else [catalogue[name]]
    problems = [problem for problem in catalogue.problems if not name or problem.clip == clips[0].name]
    with_lost_joints = []
    remarks = {}
    interpretations: Counter[str] = Counter()
    for clip in tracked(clips, "Checking clips", progress):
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
