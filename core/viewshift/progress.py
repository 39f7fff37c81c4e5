"""How long loops tell a progress bar or a window where they are."""

import signal
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event, current_thread, main_thread
from typing import Any, Protocol, TypeVar

from viewshift import inline

T = TypeVar("T")

_REDRAW_SECONDS = 0.25  # of a notebook's bar. Work that ends sooner shows none


class Progress(Protocol):
    """A function that is told what a long loop is doing, and how many of its steps are done."""

    def __call__(self, what: str, done: int, total: int, /) -> None:
        """Report progress. It may raise, to end the loop."""


def silent(what: str, done: int, total: int) -> None:
    """Report progress to nobody."""


# Where slow work reports that no caller can hand a `Progress` to, such as estimating the joints of a clip that is read.
ambient: ContextVar[Progress | None] = ContextVar("ambient", default=None)


def tracked(items: Sequence[T], what: str, progress: Progress) -> Iterator[T]:
    """Yield the items, and report how many of them are done."""
    for done, item in enumerate(items):
        progress(what, done, len(items))
        yield item
    progress(what, len(items), len(items))


@contextmanager
def shown(progress: Progress | None) -> Iterator[Progress]:
    """Give the `progress` that a caller passed. Without one, give a bar in a notebook, and elsewhere `silent`."""
    if progress or not inline.in_notebook():
        yield progress or silent
        return
    from IPython.display import DisplayHandle

    handle: Any = None
    drawn = time.monotonic()

    def bar(what: str, done: int, total: int) -> None:
        nonlocal handle, drawn
        if not what or time.monotonic() - drawn < _REDRAW_SECONDS:
            return
        drawn = time.monotonic()
        words = f"{what}: {done:,} of {total:,}"
        page = f'<progress value="{done}" max="{total}"></progress> {inline.text(words)}'
        is_first, handle = not handle, handle or DisplayHandle()
        (handle.display if is_first else handle.update)({"text/plain": words, "text/html": page}, raw=True)

    before = ambient.set(bar)
    try:
        yield bar
    finally:
        ambient.reset(before)
        if handle:
            handle.update({"text/plain": "", "text/html": ""}, raw=True)


@contextmanager
def stop_on_signal(progress: Progress) -> Iterator[tuple[Callable[[], bool], Progress]]:
    """Give a function that tells whether the user has asked for a stop, and a `Progress` that ends work once they have.

    The first Ctrl-C, or a scheduler's SIGTERM, asks for a stop with a checkpoint, and the second ends the program.
    Work that reports to the `Progress`, such as reading data, leaves nothing to save, so it ends at the first.
    """
    asked = Event()

    def interruptible(what: str, done: int, total: int) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        progress(what, done, total)

    def ask(*_: object) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    heeded = (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ()  # no other gets signals
    before = {number: signal.signal(number, ask) for number in heeded}
    try:
        yield asked.is_set, interruptible
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
