"""Slow work, off the GUI thread. In each queue only the newest job counts."""

import logging
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from viewshift.errors import UserError
from viewshift.models.placement import Placement
from viewshift.progress import Progress, ambient
from viewshift_app.background.clock import Clock

T = TypeVar("T")
PROGRESS_INTERVAL = 0.1  # seconds between two reports, at least


class Cancelled(Exception):
    """Raised by a progress callback to end work that nobody waits for."""


def explain(error: Exception) -> str:
    """Put an error in one line for the user. One that is not theirs to fix also goes to the log, with its traceback."""
    if isinstance(error, UserError):
        return str(error)
    logging.getLogger("viewshift").error("Unexpected error", exc_info=error)
    return f"Unexpected {type(error).__name__}: {error}"


class Jobs(QObject):
    """Runs work in queues, each with one thread, and delivers the results on the GUI thread.

    A queue is named by any hashable value, such as a query. A new job cancels the earlier ones of its queue.
    """

    began = Signal(object)  # the queue that was given a job
    ended = Signal(object)  # the queue that has no more to do
    _posted = Signal(object)  # a call for the GUI thread to make

    def __init__(self, parent: QObject | None, clock: Clock, placement: Placement | None = None) -> None:
        """`placement` says where the checkpoints run that any job opens."""
        super().__init__(parent)
        self._placement = placement or Placement()
        self._clock = clock
        self._threads: dict[Hashable, ThreadPoolExecutor] = {}
        self._generation = Counter[Hashable]()  # a job is stale once its queue's number has moved on
        self._pending = Counter[Hashable]()
        self._closed = False
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        """Whether any queue has work."""
        return self._pending.total() > 0

    def running(self, queue: Hashable) -> bool:
        """Tell whether the queue has work, which may be cancelled work that has not yet noticed."""
        return self._pending[queue] > 0

    def start(
        self,
        queue: Hashable,
        work: Callable[[Progress], Iterable[T]],
        each: Callable[[T], None],
        failed: Callable[[str], None],
        progress: Progress | None = None,
    ) -> None:
        """Run `work` in the queue's thread. What it yields goes to `each` on the GUI thread, unless it is stale.

        So does its error to `failed`, and its progress to `progress`, ten times a second at most.
        """
        if self._closed:
            return
        self.cancel(queue)
        generation = self._generation[queue]
        last_report = float("-inf")

        def is_stale() -> bool:
            return self._generation[queue] != generation

        def deliver(call: Callable[[], None]) -> None:
            if not is_stale():
                call()

        def send(call: Callable[[], None]) -> None:
            self._posted.emit(partial(deliver, call))

        def check(what: str = "", done: int = 0, total: int = 0) -> None:
            nonlocal last_report
            if is_stale():
                raise Cancelled
            if progress and what and self._clock.now() - last_report > PROGRESS_INTERVAL:
                last_report = self._clock.now()
                send(partial(progress, what, done, total))

        def wait_until_painted() -> None:
            """What comes next may be torch's import, which would hold the GIL while a result waits to be painted."""
            painted = Event()
            send(partial(QTimer.singleShot, 0, self, painted.set))
            for _ in range(50):
                if painted.wait(0.01) or is_stale():
                    break

        @self._placement.in_force()
        def run() -> None:
            ambient.set(check)
            try:
                check()
                for result in work(check):
                    send(partial(each, result))
                    wait_until_painted()
                    check()
            except Cancelled:
                pass
            except Exception as error:
                send(partial(failed, explain(error)))
            self._posted.emit(partial(self._finish, queue))

        self._pending[queue] += 1
        if queue not in self._threads:
            self._threads[queue] = ThreadPoolExecutor(1, f"viewshift-{queue}")
        self._threads[queue].submit(run)
        self.began.emit(queue)

    def cancel(self, queue: Hashable) -> None:
        """End the queue's work at its next report of progress, and deliver nothing more of it."""
        self._generation[queue] += 1

    def close(self) -> None:
        """Cancel everything, and wait for the threads."""
        self._closed = True
        for queue in self._threads:
            self.cancel(queue)
        for thread in self._threads.values():
            thread.shutdown()

    def _call(self, call: Callable[[], None]) -> None:
        call()

    def _finish(self, queue: Hashable) -> None:
        self._pending[queue] -= 1
        if not (self._pending[queue] or self._closed):
            self._threads.pop(queue).shutdown()  # dialogs come and go, each with a queue of its own
            self.ended.emit(queue)
