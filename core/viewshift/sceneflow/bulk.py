"""Preparing many clips: what it will take, then the work, spread over cores or GPUs."""

import multiprocessing
import os
import random
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.queues import SimpleQueue
from threading import Event, Thread
from typing import Any

from viewshift.clip import Clip
from viewshift.cores import cores
from viewshift.data import pictures
from viewshift.data.catalogue import Catalogue, Problem, open_catalogue
from viewshift.data.io import images
from viewshift.errors import UserError
from viewshift.progress import Progress, silent, tracked
from viewshift.sceneflow.prepared import Prepared, has_true_flow, prepare, unprepared
from viewshift.sceneflow.prepared_store import NoRoom, PreparedStore
from viewshift.sceneflow.recorded import depth_kind, has_depth

_FRAME_BYTES = {"depth": 11_000, "colour": 10_000, "flow": 1_000}  # see docs/scene-flow.md
_NO_DEPTH = "has neither masked depth, nor full depth with a skeleton"
_THREADS = 4  # more would wait for the interpreter
_worker: tuple[Catalogue, str | None, Progress]


@dataclass(frozen=True)
class Plan:
    """The work that is left before some clips are all prepared."""

    clips: list[Clip]  # those with something left to make
    size: int  # bytes, about


def without_flow(clip: Clip) -> Problem | None:
    """Say which files a clip lacks for its true flow, if any."""
    if not has_depth(clip):
        return Problem(clip.name, f"{clip.name}: {_NO_DEPTH}")
    if not has_true_flow(clip):
        return Problem(clip.name, f"{clip.name}: has no colour")
    return None


def plan(clips: Sequence[Clip], colour: bool, flow: bool, store: PreparedStore, progress: Progress) -> Plan:
    """Find which of these clips the store lacks something of, and estimate the bytes that it will take."""
    left = []
    size = 0
    for clip in tracked(clips, "Looking for prepared clips", progress):
        parts = unprepared(clip, colour, flow, store)
        if parts:
            left.append(clip)
            with suppress(UserError):  # told when the clip's turn comes
                size += pictures.frame_count(clip, depth_kind(clip)) * sum(_FRAME_BYTES[part] for part in parts)
    return Plan(left, size)


def prepare_all(
    clips: Sequence[Clip],
    size: int,
    gap: int,
    colour: bool = False,
    flow: bool = True,
    progress: Progress = silent,
    left_out: Callable[[Problem], None] = lambda _: None,
) -> dict[Clip, Prepared]:
    """Prepare the clips whose depth can be used, in their order, and tell `left_out` of each of the others.

    It works on threads, so that any program may call it.
    """
    for clip in clips:
        if not has_depth(clip):
            left_out(Problem(clip.name, f"{clip.name}: {_NO_DEPTH}"))
    clips = [clip for clip in clips if has_depth(clip)]
    work = plan(clips, colour, flow, PreparedStore(), progress)
    if work.size:
        PreparedStore().require_room(work.size)
    order = random.Random().sample(clips, len(clips))  # so that the processes of one training share the work
    pool = ThreadPoolExecutor(min(cores(), _THREADS) if work.clips else 1)
    ended = Event()
    done = dict(_each(pool, lambda clip: prepare(clip, size, gap, colour, flow, _until(ended)), order, ended, progress))
    for clip in clips:
        if not isinstance(done[clip], Prepared):
            left_out(Problem(clip.name, str(done[clip])))
    return {clip: done[clip] for clip in clips if isinstance(done[clip], Prepared)}


def prepare_apart(
    catalogue: Catalogue,
    clips: list[Clip],
    colour: bool,
    store: PreparedStore,
    devices: list[str | None],
    progress: Progress,
) -> Iterator[Problem]:
    """Prepare clips in a process for each of `devices`, None being a core. Yields those that are left without flow."""
    context = multiprocessing.get_context("spawn")
    vacant = context.SimpleQueue()
    ended = context.Event()
    for device in devices:
        vacant.put(device)
    pool = ProcessPoolExecutor(len(devices), context, _start_worker, (catalogue.paths, vacant, ended))
    try:
        for (name, *_), lacks in _each(pool, _work, [(clip.name, colour, store) for clip in clips], ended, progress):
            if lacks:
                yield Problem(name, str(lacks))
    except BrokenProcessPool:
        raise UserError("a worker was killed, perhaps for want of memory; run again with fewer --workers") from None


def _each(
    pool: Executor, work: Callable[[Any], Any], items: list[Any], ended: Any, progress: Progress
) -> Iterator[Any]:
    """Each item with its result, or with the user's error that it met, as they finish. Sets `ended` at last."""
    try:
        progress("Preparing clips", 0, len(items))
        futures = {pool.submit(work, item): item for item in items}
        for done, future in enumerate(as_completed(futures), 1):
            error = future.exception()
            own_fault = isinstance(error, UserError) and not isinstance(error, NoRoom)
            yield futures[future], error if own_fault else future.result()
            progress("Preparing clips", done, len(items))
    finally:
        ended.set()
        pool.shutdown(cancel_futures=True)


def _until(ended: Any) -> Progress:
    """Ends the work on a clip once that event, of threads or of processes, is set."""

    def check(what: str, done: int, total: int) -> None:
        if ended.is_set():
            raise CancelledError

    return check


def _start_worker(paths: tuple[str, ...], vacant: SimpleQueue, ended: Any) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent passes it on through `ended`
    Thread(target=_end_with_parent, daemon=True).start()
    images.opencv().setNumThreads(1)
    _worker = open_catalogue(*paths), vacant.get(), _until(ended)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent:
        parent.join()
        os._exit(1)


def _work(order: tuple[str, bool, PreparedStore]) -> str:
    catalogue, device, progress = _worker
    name, colour, store = order
    return prepare(catalogue[name], 1, 1, colour, True, progress, store=store, device=device).lacks  # any size will do
