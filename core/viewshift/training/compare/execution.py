"""Training and evaluating a comparison's runs. Several processes may share them, each taking the next free one."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from viewshift.data import splits
from viewshift.data.catalogue import Catalogue, Problem, open_catalogue
from viewshift.errors import UserError
from viewshift.evaluation.evaluate import evaluate
from viewshift.evaluation.model_data import model_data
from viewshift.files import refuse_inside, write_whole
from viewshift.locks import Locked, locked
from viewshift.models.loading import load_model
from viewshift.models.registry import objective_of
from viewshift.progress import Progress
from viewshift.training import revisions
from viewshift.training.compare.manifest import claim, read_json
from viewshift.training.compare.study import EVALUATION, PlannedRow, Study
from viewshift.training.loop import train
from viewshift.training.resuming import settings_of
from viewshift.training.run import Report, Run, process
from viewshift.training.run_data import only_camera
from viewshift.training.run_folder import RunFolder

TAKEN = ".taken.lock"  # in a run's folder; held from before its training until its evaluation is written


@dataclass(frozen=True)
class FinishedRun:
    """A run that has been trained and evaluated."""

    evaluation: dict[str, Any]
    trained: int  # the clips of its training side that it could use, for training or for validation
    unnamed: int  # those that it could not, if it is from before runs recorded their names
    problems: tuple[Problem, ...]  # all that its training and its evaluation left out


@dataclass(frozen=True)
class ComparisonOutcome:
    """The rows of a comparison, and those of their runs that are done."""

    cells: list[PlannedRow]
    results: dict[Path, FinishedRun]  # by run folder
    elsewhere: list[Path]  # runs that other processes are still working on
    notes: list[str]  # sentences that belong under the table


def carry_out(
    study: Study, report: Callable[[Report], None], stop: Callable[[], bool], progress: Progress
) -> ComparisonOutcome:
    """Train and evaluate what is not done yet, seed by seed. After `stop()` the results are those finished."""
    if process()[1] > 1:
        raise UserError("compare does not run under torchrun; start the same command several times instead")
    refuse_inside(study.out, study.data)
    catalogue = model_data(open_catalogue(*study.data), study.first_training())
    cells = study.cells(catalogue)
    runs = [run for seed in range(study.seeds) for cell in cells for run in cell.runs[seed]]
    for run in runs:
        settings_of(run, catalogue.dataset.key)
    pictures = objective_of(cells[0].settings).takes_pictures
    manifest = claim(study.out, catalogue, pictures, progress)

    waiting = _not_done(runs)
    while waiting and not stop():  # again after each round, for the runs of a process that has been killed since
        for run in waiting:
            progress("Runs", len(runs) - len(_not_done(runs)), len(runs))
            with suppress(Locked), locked(run.out / TAKEN):
                if _not_done([run]) and not stop():
                    _finish(run, catalogue, report, stop, progress)
        if _not_done(waiting) == waiting:
            break
        waiting = _not_done(waiting)
    progress("Runs", len(runs), len(runs))

    waiting = _not_done(runs)
    results = {run.out: _result(run, catalogue) for run in runs if run not in waiting}
    studio = pictures and any(result.evaluation["rendered"] for result in results.values())
    notes = [note for cell in cells for note in cell.notes]
    notes += revisions.notes(manifest["revision"], studio, "This comparison's earliest runs")
    if manifest["began_with_names_only"]:
        notes.append(
            "The version that began this comparison recorded only the clips' names, not their labels or contents."
        )
    elsewhere = [] if stop() else [run.out for run in waiting]
    return ComparisonOutcome(cells, results, elsewhere, list(dict.fromkeys(notes)))


def _not_done(runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if not (run.out / EVALUATION).is_file()]


def _finish(
    run: Run, catalogue: Catalogue, report: Callable[[Report], None], stop: Callable[[], bool], progress: Progress
) -> None:
    folder = RunFolder(run.out)
    if not folder.finished():
        train(run, report, stop, progress, catalogue)
    if folder.finished():
        device = settings_of(run, catalogue.dataset.key).device
        figures = evaluate(load_model(run.out, device), catalogue, progress)
        write_whole(run.out / EVALUATION, json.dumps(figures, indent=1).encode())


def _result(run: Run, catalogue: Catalogue) -> FinishedRun:
    folder = RunFolder(run.out)
    settings = folder.settings()
    protocol = splits.protocol_named(settings.protocol, catalogue.clips)
    side, _ = splits.split(catalogue.clips, protocol, settings.fold, settings.split_rule)
    left_out = folder.left_out()
    unnamed = 0
    if left_out is None:  # a run from before they were recorded; its card counts the clips that it trained on
        _, held = splits.carve(side, settings.validation, settings.seed, settings.split_rule)
        training = folder.training()
        trained = len(held) + training.clips if training else len(side)
        unnamed = len(side) - trained
        left_out = []
    else:
        # A camera that has no other view to predict is no fault of the data: the method cannot use it.
        unusable = set(left_out).difference(catalogue.problems)
        faulty = {problem.clip for problem in unusable if problem != only_camera(problem.clip)}
        trained = sum(clip.name not in faulty for clip in side)
    evaluation = read_json(run.out / EVALUATION)
    problems = [*left_out, *(Problem(**problem) for problem in evaluation["problems"])]
    named = {problem.clip for problem in problems}
    problems += [problem for problem in catalogue.problems if problem.clip not in named]  # such as files added since
    return FinishedRun(evaluation, trained, unnamed, tuple(dict.fromkeys(problems)))
