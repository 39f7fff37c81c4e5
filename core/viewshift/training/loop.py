"""The one training loop, for the command line and the window alike."""

import hashlib
import math
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from viewshift.card import Card, Training, read_card
from viewshift.data import splits
from viewshift.data.catalogue import Catalogue, open_catalogue
from viewshift.errors import UserError
from viewshift.files import refuse_inside
from viewshift.models.checkpoint import new_network, save_checkpoint
from viewshift.models.devices import choose_device
from viewshift.progress import Progress, silent
from viewshift.training.config import Settings, VaSettings, command, load_settings, presets
from viewshift.training.flow_task import FlowTask
from viewshift.training.run import Report, Run
from viewshift.training.run_folder import RunFolder
from viewshift.training.state import State
from viewshift.training.task import Task
from viewshift.training.va_task import VaTask

LOG_ROWS = 400  # about how many rows of metrics a run writes
SAVE_SECONDS = 300  # the most that a kill can cost


def train(
    run: Run,
    report: Callable[[Report], None] = lambda report: None,
    stop: Callable[[], bool] = lambda: False,
    progress: Progress = silent,
) -> Report:
    """Train until the end or until `stop()`, and save either way. Returns the last report."""
    refuse_inside(run.out, run.data)
    catalogue = open_catalogue(*run.data)
    settings = load_settings(run.recipe, run.changes, catalogue.dataset.key)
    folder = RunFolder(run.out)
    folder.check(settings, run.resume)
    device = choose_device(settings.device)
    threads = torch.get_num_threads()
    torch.set_num_threads(settings.threads or threads)
    try:
        task, card = _prepare(run, settings, catalogue, progress)
        names = hashlib.sha256("\n".join(clip.name for clip in task.clips).encode()).hexdigest()
        state = State(new_network(task.spec, settings.seed).to(device), settings, card.training.steps, names)
        if run.resume and folder.state.exists():
            state.load(folder.state)
            if folder.last.exists():  # the command that began the run is the one that repeats it
                card = card.after(command=read_card(folder.last).training.command)
        folder.begin(settings, state.step)
        left_out = f"; {task.left_out} left out, as they cannot be used" * bool(task.left_out)
        message = f"{len(task.clips)} training clips, protocol {card.training.protocol}, on {device}{left_out}"
        message += "; there is no checkpoint to resume, so it starts anew" * (run.resume and not state.step)
        report(Report(state.step, card.training.steps, message=message))
        return _loop(task, state, settings, card, folder, report, stop)
    finally:
        torch.set_num_threads(threads)


def _prepare(run: Run, settings: Settings, catalogue: Catalogue, progress: Progress) -> tuple[Task, Card]:
    dataset = catalogue.dataset
    protocol = splits.protocol_named(settings.protocol, catalogue.clips)
    clips, _ = splits.split(catalogue.clips, protocol, settings.fold)
    if not clips:
        other = "protocol=performers splits any data"
        raise UserError(f"{catalogue.title}: no clip is on the training side of protocol {protocol.name}; {other}")
    clips, held = splits.carve(clips, settings.validation, settings.seed)
    task: Task
    if isinstance(settings, VaSettings):
        task = VaTask(settings, dataset.classes[: protocol.classes], clips, held, progress)
    else:
        task = FlowTask(settings, clips, held, progress)
    recipe = run.recipe if run.recipe in presets() else Path(run.recipe).name
    training = Training(
        dataset=dataset.key,
        title=dataset.title,
        protocol=protocol.name,
        fold=settings.fold,
        clips=len(task.clips),
        performers=tuple(sorted({clip.performer for clip in task.clips if clip.performer is not None})),
        rendered=task.rendered,
        step=0,
        steps=settings.steps or settings.epochs * math.ceil(len(task.clips) / settings.batch_size),
        command=command(recipe, run.changes, ["DATA"], "RUN"),
        fingerprints=tuple(sorted(task.fingerprints)),
    )
    return task, Card(name=settings.name or run.out.resolve().name, architecture=task.spec, training=training)


def _loop(
    task: Task,
    state: State,
    settings: Settings,
    card: Card,
    folder: RunFolder,
    report: Callable[[Report], None],
    stop: Callable[[], bool],
) -> Report:
    steps = card.training.steps
    log_every, check_every = min(max(1, steps // LOG_ROWS), 50), math.ceil(steps / settings.checks)
    first, started, saved, losses = state.step, time.monotonic(), time.monotonic(), []
    while True:
        if state.step < steps:
            losses.append(_step(task, state, settings, steps))
        ended = state.step == steps or stop()
        check = state.step == steps or state.step % check_every == 0
        save = ended or check or time.monotonic() - saved > SAVE_SECONDS
        if not (save or state.step % log_every == 0):
            continue

        card = card.after(step=state.step)
        figures = task.validate(state.averaged, card) if check else {}
        _require_finite(state.step, {f"validation {name}": value for name, value in figures.items()})
        loss = float(np.mean(losses)) if losses else None
        if losses:
            folder.log({"step": state.step, "loss": loss, **figures})
        if save:
            _save(task, state, settings, card.model_copy(update={"scores": figures}), folder)
            saved = time.monotonic()
        left = (time.monotonic() - started) / max(1, state.step - first) * (steps - state.step)
        report(latest := Report(state.step, steps, loss, left, figures, folder.last if save else None))
        losses.clear()
        if ended:
            return latest


def _step(task: Task, state: State, settings: Settings, steps: int) -> float:
    # Every draw follows from the seed and the step, so a resumed run needs no saved generator.
    batches = math.ceil(len(task.clips) / settings.batch_size)
    epoch, batch = divmod(state.step, batches)
    order = np.random.default_rng([settings.seed, 0, epoch]).permutation(len(task.clips))
    examples = order[len(order) * batch // batches : len(order) * (batch + 1) // batches]
    total = 0.0
    for loss in task.losses(state.network, examples, np.random.default_rng([settings.seed, 1, state.step]), state.step):
        loss.backward()
        total += loss.item()
    norm = torch.nn.utils.clip_grad_norm_(state.network.parameters(), settings.clip_norm or math.inf).item()
    _require_finite(state.step + 1, {"loss": total, "gradient": norm})
    state.advance(settings.lr * _schedule(settings, state.step, steps))
    return total


def _require_finite(step: int, values: dict[str, float]) -> None:
    for what, value in values.items():
        if not math.isfinite(value):
            raise UserError(
                f"training stopped at step {step}: the {what} is {value}, not finite. "
                "Checkpoints from before are kept; try a lower lr, and check that the data is in metres"
            )


def _schedule(settings: Settings, step: int, steps: int) -> float:
    if settings.schedule == "halve":
        return 0.5 ** (step // settings.halve_every)
    if settings.schedule == "one-cycle":
        return min(1, (step + 1) / (0.05 * steps)) * (0.01 + 0.99 * (1 + math.cos(math.pi * step / steps)) / 2)
    return 1


def _save(task: Task, state: State, settings: Settings, card: Card, folder: RunFolder) -> None:
    figure, sign = task.watched
    score = sign * card.scores[figure] if settings.keep == "best" and card.scores else None
    if score is not None and (state.best is None or score >= state.best):
        save_checkpoint(folder.best, state.averaged, card)
        state.best = score
    state.save(folder.state)
    save_checkpoint(folder.last, state.averaged, card)
