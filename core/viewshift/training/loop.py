"""The one training loop, for the command line, `torchrun` and the window alike."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

import torch

from viewshift.data import splits
from viewshift.data.catalogue import Catalogue, Problem, open_catalogue
from viewshift.errors import BadFile, UserError
from viewshift.evaluation.leakage import seen_clips
from viewshift.evaluation.model_data import model_data
from viewshift.files import refuse_inside
from viewshift.locks import locked
from viewshift.models.card import Card, Training
from viewshift.models.devices import enough_memory
from viewshift.progress import Progress, silent
from viewshift.training import logs, revisions, run_data, warm_start
from viewshift.training.config import command, no_effect_warnings, presets, storable, without_paths
from viewshift.training.distributed import ProcessGroup, process_group
from viewshift.training.logs import (
    Losses,
    StepLog,
    WriteRow,
    event_writer,
    require_finite,
    require_finite_weights,
    write_nothing,
)
from viewshift.training.resuming import as_begun, settings_of
from viewshift.training.run import Report, Run
from viewshift.training.run_data import identity
from viewshift.training.run_folder import RunFolder
from viewshift.training.saving import Saver
from viewshift.training.settings import Settings
from viewshift.training.state import State
from viewshift.training.steps import batches_per_epoch, take_steps
from viewshift.training.task import Task, steps_between_checks, task_for

LOG_ROWS = 400  # about how many rows of metrics a run writes
SAVE_SECONDS = 300  # the most that a kill can cost


@enough_memory("lower batch_size, or share the batch among more GPUs with torchrun")
def train(
    run: Run,
    report: Callable[[Report], None] = lambda report: None,
    stop: Callable[[], bool] = lambda: False,
    progress: Progress = silent,
    catalogue: Catalogue | None = None,
) -> Report:
    """Train until the end or until `stop()`, and save either way. Returns the last report.

    A caller that has listed the run's data already gives it as `catalogue`.
    """
    refuse_inside(run.out, run.data)
    folder = RunFolder(run.out)
    folder.require_room(run.resume)
    if catalogue is None:
        catalogue = model_data(open_catalogue(*run.data), folder.training())
    run, notes = as_begun(run, [folder], catalogue.dataset.key)
    settings = settings_of(run, catalogue.dataset.key)
    with _threads(settings.threads), process_group(settings.device) as group:
        task, card, problems = _prepare(run, settings, catalogue, group, progress)
        if not folder.config.is_file():
            notes += no_effect_warnings(settings.in_effect(task.studio), run.typed)
        network = task.network()
        if settings.start_from:
            card, remarks = _start_from(folder, settings, catalogue, network, card, progress)
            notes += remarks
        data = identity(task.clips, task.spec.crop_format is not None and not task.studio, progress)
        state = State(network.to(group.device), settings, card.training.steps, data)
        with locked(folder.lock) if group.is_rank_zero else nullcontext():
            if group.is_rank_zero:  # another process may have begun a run here while this one read the data
                folder.require_room(run.resume)
                settings_of(run, catalogue.dataset.key)
            if run.resume and folder.state.exists():
                state.load(folder.state)
                notes += revisions.notes(state.revision, task.studio, f"This run's first {state.step} steps")
            if group.total(state.step, len(task.clips)) != [state.step * group.count, len(task.clips) * group.count]:
                raise BadFile(run.out, "the machines do not all see the same run folder and data")
            saver = Saver(folder, state, settings, task.best_metric)
            if group.is_rank_zero:
                folder.begin(settings, state.step, problems)
                if not state.step:
                    saver.keep(card, check=0, checks=1)
                notes += logs.notes(folder.tensorboard)
                message = _opening(run, card, state, group, problems)
                report(Report(state.step, card.training.steps, message=message, problems=problems, notes=tuple(notes)))
            events = event_writer(folder.tensorboard, state.step) if group.is_rank_zero else nullcontext(write_nothing)
            with events as write_events:
                return _loop(task, state, settings, card, saver, group, report, stop, write_events)


def _opening(run: Run, card: Card, state: State, group: ProcessGroup, problems: Sequence[Problem]) -> str:
    """Write the first line of a run's reports: what it trains on, and where."""
    where = f"{group.device}" if group.count == 1 else f"{group.device.type} in {group.count} processes"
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
    run: Run, settings: Settings, catalogue: Catalogue, group: ProcessGroup, progress: Progress
) -> tuple[Task, Card, tuple[Problem, ...]]:
    """Make the run's task and its card before the first step, and list all that it leaves out."""
    folder = RunFolder(run.out)
    resumed_from = folder.training()
    protocol = splits.protocol_named(settings.protocol, catalogue.clips)
    task = task_for(settings, catalogue, protocol, progress, resumed_from)
    problems = (*run_data.before_reading(catalogue, protocol, settings.fold, settings.split_rule), *task.problems)
    batches = batches_per_epoch(task, settings, group)
    preset = run.preset if run.preset in presets() else storable(Path(run.preset).name)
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
        command=resumed_from.command if resumed_from else command(preset, changes, ["DATA"], "RUN"),
        **task.card_fields,
    )
    card = Card(name=settings.name or storable(run.out.resolve().name), architecture=task.spec, training=training)
    return task, card, problems


def _start_from(
    folder: RunFolder,
    settings: Settings,
    catalogue: Catalogue,
    network: torch.nn.Module,
    card: Card,
    progress: Progress,
) -> tuple[Card, list[str]]:
    """Give the network the weights that `start_from` names. Returns the card that says so, and notes for the user."""
    resumed_from = folder.training()
    if resumed_from:  # the run's own state has the weights, and the other model may be gone
        return card.after(started_from=resumed_from.started_from, not_carried_over=resumed_from.not_carried_over), []
    model = settings.start_from
    if card.training.pretraining:
        raise UserError(f"start_from = {model!r} would replace the weights of the encoder; it needs mode=scratch")
    start = warm_start.start_from(model, network, card)
    protocol = splits.protocol_named(settings.protocol, catalogue.clips)
    clips, test = splits.split(catalogue.clips, protocol, settings.fold, settings.split_rule)
    warm_start.refuse_leak(model, start.training, test, catalogue.clips, progress)

    notes = ["; ".join([f"The run starts from the weights of {model}", *start.not_carried_over]) + "."]
    _, held = splits.carve(clips, settings.validation, settings.seed, settings.split_rule)
    seen = seen_clips(start.training, held, catalogue.clips, progress)
    if seen:
        notes.append(f"{model} was trained on {len(seen)} of the validation clips, so validation will look too good.")
    return card.after(started_from=start.training, not_carried_over=start.not_carried_over), notes


def _loop(
    task: Task,
    state: State,
    settings: Settings,
    card: Card,
    saver: Saver,
    group: ProcessGroup,
    report: Callable[[Report], None],
    stop: Callable[[], bool],
    write_events: WriteRow,
) -> Report:
    """Take steps until the end or until `stop()`, and between them log, validate, save and report."""
    steps = card.training.steps
    check_every = steps_between_checks(settings, steps, task.validation_cost)
    log = StepLog(group, state.step, row_steps=min(max(1, steps // LOG_ROWS), 50))
    first_step = state.step
    started = last_saved = last_read = time.monotonic()

    def publish(step: int, losses: Losses, metrics: dict[str, float], waiting: list[Path] | None = None) -> Report:
        """Log and report a row. If a save came with it, `waiting` are the files that it could not replace."""
        seconds_left = (time.monotonic() - started) / max(1, state.step - first_step) * (steps - step)
        written = None if waiting is None or saver.folder.last in waiting else saver.folder.last
        notes = [f"{path} is open in another program; it will be replaced at the next save." for path in waiting or []]
        latest = Report(
            step, steps, losses.get("loss"), seconds_left, metrics, written, notes=tuple(notes), losses=losses
        )
        if group.is_rank_zero:
            report(latest)
        return latest

    def log_row(step: int, losses: Losses, metrics: dict[str, float]) -> None:
        if losses and group.is_rank_zero:
            saver.folder.log({"step": step, **losses, **metrics})
            write_events(step, losses, metrics)

    with closing(take_steps(task, state, settings, steps, group)) as stepping:
        while True:
            if state.step < steps:
                log.add(next(stepping))
            # The processes must decide together: a signal may reach only one, and their clocks differ.
            now = time.monotonic()
            votes = group.total(
                state.step == steps or stop(),
                now - last_saved > SAVE_SECONDS,
                now - last_read >= _seconds_between_readings(group.device),
            )
            ended, save_due, read_due = map(bool, votes)
            check = state.step == steps or state.step % check_every == 0
            save = ended or check or save_due
            if not (save or read_due):
                continue

            rows = log.read(end_row=save)
            last_read = time.monotonic()
            newest_losses = rows.pop()[1] if save and rows else {}  # its row waits for the validation
            for step, losses in rows:
                log_row(step, losses, {})
                publish(step, losses, {})
            if not save:
                continue

            require_finite_weights(state.step, state.network)
            metrics = _validate(task, state, settings, card, group) if check else {}
            log_row(state.step, newest_losses, metrics)
            waiting: list[Path] = []
            if group.is_rank_zero:
                scored = card.after(step=state.step).model_copy(update={"scores": metrics})
                if check and state.step < steps:
                    saver.keep(scored, state.step // check_every, math.ceil(steps / check_every))
                if ended:
                    saver.finish(scored)
                else:
                    waiting = saver.save(scored)
            last_saved = time.monotonic()
            latest = publish(state.step, newest_losses, metrics, waiting)
            if ended:
                return latest


def _seconds_between_readings(device: torch.device) -> float:
    """Say how long the losses may go unread. Each reading leaves a GPU without work for a moment."""
    return 0 if device.type == "cpu" else 1


def _validate(task: Task, state: State, settings: Settings, card: Card, group: ProcessGroup) -> dict[str, float]:
    """Give the validation metrics, which only rank zero computes, and let the learning rate follow them."""
    metrics = task.validate(state.averaged, card) if group.is_rank_zero else {}
    require_finite(state.step, {f"validation {name}": value for name, value in metrics.items()})
    if settings.schedule == "plateau":
        watched, sign = task.best_metric
        validated, score = group.total(watched in metrics, sign * metrics.get(watched, 0))
        if validated:
            state.plateau = state.plateau.after(score, settings.patience)
    return metrics
