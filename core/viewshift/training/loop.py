"""The one training loop, for the command line, `torchrun` and the window alike."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

import numpy as np
import torch

from viewshift.data import splits
from viewshift.data.catalogue import Catalogue, Problem, open_catalogue
from viewshift.errors import BadFile
from viewshift.files import refuse_inside
from viewshift.models.card import Card, Training
from viewshift.models.devices import enough_memory
from viewshift.progress import Progress, silent
from viewshift.training import left_out, revisions
from viewshift.training.config import command, presets, storable, without_paths
from viewshift.training.distributed import ProcessGroup, joined
from viewshift.training.identity import identity
from viewshift.training.locks import locked
from viewshift.training.resuming import as_begun, settings_of
from viewshift.training.run import Report, Run
from viewshift.training.run_folder import RunFolder
from viewshift.training.saving import Saver
from viewshift.training.settings import Settings
from viewshift.training.state import State
from viewshift.training.steps import batches_per_epoch, require_finite, take_steps
from viewshift.training.task import Task, task_for

LOG_ROWS = 400  # about how many rows of metrics a run writes
SAVE_SECONDS = 300  # the most that a kill can cost


@enough_memory("lower batch_size, or share the batch among more GPUs with torchrun")
def train(
    run: Run,
    report: Callable[[Report], None] = lambda report: None,
    stop: Callable[[], bool] = lambda: False,
    progress: Progress = silent,
) -> Report:
    """Train until the end or until `stop()`, and save either way. Returns the last report."""
    refuse_inside(run.out, run.data)
    catalogue = open_catalogue(*run.data)
    folder = RunFolder(run.out)
    folder.require_room(run.resume)
    run, notes = as_begun(run, [folder], catalogue.dataset.key)
    settings = settings_of(run, catalogue.dataset.key)
    with _threads(settings.threads), joined(settings.device) as peers:
        task, card, problems = _prepare(run, settings, catalogue, peers, progress)
        data = identity(task.clips, task.spec.footage_format is not None and not task.studio, progress)
        state = State(task.network().to(peers.device), settings, card.training.steps, data)
        with locked(folder.lock) if peers.leads else nullcontext():
            if peers.leads:  # another process may have begun a run here while this one read the data
                folder.require_room(run.resume)
                settings_of(run, catalogue.dataset.key)
            if run.resume and folder.state.exists():
                state.load(folder.state)
                notes += revisions.notes(state.revision, task.studio, f"This run's first {state.step} steps")
            if peers.total(state.step, len(task.clips)) != [state.step * peers.count, len(task.clips) * peers.count]:
                raise BadFile(run.out, "the machines do not all see the same run folder and data")
            saver = Saver(folder, state, settings, task.watched)
            if peers.leads:
                folder.begin(settings, state.step, problems)
                if not state.step:
                    saver.keep(card, check=0)
                message = _opening(run, card, state, peers, problems)
                report(Report(state.step, card.training.steps, message=message, problems=problems, notes=tuple(notes)))
            return _loop(task, state, settings, card, saver, peers, report, stop)


def _opening(run: Run, card: Card, state: State, peers: ProcessGroup, problems: Sequence[Problem]) -> str:
    where = f"{peers.device}" if peers.count == 1 else f"{peers.device.type} in {peers.count} processes"
    message = f"{card.training.clips} training clips, protocol {card.training.protocol}, on {where}"
    if problems:
        message += f"; {len(problems)} left out"
    if run.resume and not state.step:
        message += "; there is no checkpoint to resume, so it starts anew"
    return message


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count or before)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _prepare(
    run: Run, settings: Settings, catalogue: Catalogue, peers: ProcessGroup, progress: Progress
) -> tuple[Task, Card, tuple[Problem, ...]]:
    """The run's task, its card before the first step, and all that it leaves out."""
    begun = RunFolder(run.out).training()
    protocol = splits.protocol_named(settings.protocol, catalogue.clips)
    task = task_for(settings, catalogue, protocol, progress, begun)
    problems = (*left_out.before_reading(catalogue, protocol, settings.fold, settings.split_rule), *task.problems)
    batches = batches_per_epoch(task, settings, peers)
    recipe = run.recipe if run.recipe in presets() else storable(Path(run.recipe).name)
    changes = without_paths(run.changes, settings)
    training = Training(
        dataset=catalogue.dataset.key,
        title=catalogue.dataset.title,
        protocol=protocol.name,
        fold=settings.fold,
        split_rule=settings.split_rule,
        clips=len(task.clips),
        performers=tuple(sorted({clip.performer for clip in task.clips if clip.performer is not None})),
        step=0,
        steps=settings.steps or settings.epochs * batches,
        # The command that began a run is the one that repeats it.
        command=begun.command if begun else command(recipe, changes, ["DATA"], "RUN"),
        **task.facts,
    )
    card = Card(name=settings.name or storable(run.out.resolve().name), architecture=task.spec, training=training)
    return task, card, problems


def _loop(
    task: Task,
    state: State,
    settings: Settings,
    card: Card,
    saver: Saver,
    peers: ProcessGroup,
    report: Callable[[Report], None],
    stop: Callable[[], bool],
) -> Report:
    steps = card.training.steps
    folder = saver.folder
    log_every, check_every = min(max(1, steps // LOG_ROWS), 50), math.ceil(steps / settings.checks)
    first, started, saved, losses = state.step, time.monotonic(), time.monotonic(), []
    with closing(take_steps(task, state, settings, steps, peers)) as stepping:
        while True:
            if state.step < steps:
                losses.append(next(stepping))
            # A signal may reach one process only, and their clocks differ.
            ended, due = map(bool, peers.total(state.step == steps or stop(), time.monotonic() - saved > SAVE_SECONDS))
            check = state.step == steps or state.step % check_every == 0
            save = ended or check or due
            if not (save or state.step % log_every == 0):
                continue

            figures = task.validate(state.averaged, card) if check and peers.leads else {}
            require_finite(state.step, {f"validation {name}": value for name, value in figures.items()})
            loss = float(np.mean(losses)) if losses else None
            if losses and peers.leads:
                folder.log({"step": state.step, "loss": loss, **figures})
            waiting: list[Path] = []
            if save and peers.leads:
                scored = card.after(step=state.step).model_copy(update={"scores": figures})
                if check and state.step < steps:
                    saver.keep(scored, state.step // check_every)
                if ended:
                    saver.finish(scored)
                else:
                    waiting = saver.save(scored)
            saved = time.monotonic() if save else saved
            left = (time.monotonic() - started) / max(1, state.step - first) * (steps - state.step)
            written = folder.last if save and folder.last not in waiting else None
            notes = [f"{path} is open in another program; it will be replaced at the next save." for path in waiting]
            latest = Report(state.step, steps, loss, left, figures, written, notes=tuple(notes))
            if peers.leads:
                report(latest)
            losses.clear()
            if ended:
                return latest
