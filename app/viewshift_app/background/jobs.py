"""Slow work, off the GUI thread. In each lane only the newest request counts."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from viewshift.errors import UserError
from viewshift.progress import Progress


class Cancelled(Exception):
    """Raised by a progress callback to end work that nobody waits for."""


def explain(error: Exception) -> str:
    """One line for the user. An error that is not theirs to fix also goes to the log, with its traceback."""
    if isinstance(error, UserError):
        return str(error)
    logging.getLogger("viewshift").error("Unexpected error", exc_info=error)
    return f"Unexpected {type(error).__name__}: {error}"


class Jobs(QObject):
    began = Signal(str)
    ended = Signal(str)  # a lane has no more to do
    _answered = Signal(str, int, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._lanes: dict[str, ThreadPoolExecutor] = {}
        self._generation, self._pending = Counter[str](), Counter[str]()
        self._closed = False
        self._answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._pending.total() > 0

    def running(self, lane: str) -> bool:
        return self._pending[lane] > 0

    def start(
        self,
        lane: str,
        work: Callable[[Progress], Iterable[Any]],
        each: Callable[[Any], None],
        failed: Callable[[str], None],
        progress: Progress | None = None,
    ) -> None:
        """Run `work` in the lane's thread. What it yields goes to `each` on the GUI thread, unless it is stale.

        So does its progress, ten times a second at most.
        """
        if self._closed:
            return
        self.cancel(lane)
        generation, told = self._generation[lane], 0.0
        send = partial(self._answered.emit, lane, generation)

        def check(what: str = "", done: int = 0, total: int = 0) -> None:
            nonlocal told
            if self._generation[lane] != generation:
                raise Cancelled
            if progress and what and time.monotonic() - told > 0.1:
                told = time.monotonic()
                send(partial(progress, what, done, total))

        def run() -> None:
            try:
                check()
                for answer in work(check):
                    send(partial(each, answer))
                    # What comes next may be torch's import, which would hold the GIL while this waits to be painted.
                    send(partial(QTimer.singleShot, 0, self, (painted := Event()).set))
                    for _ in range(50):
                        if painted.wait(0.01) or self._generation[lane] != generation:
                            break
                    check()
            except Cancelled:
                pass
            except Exception as error:
                send(partial(failed, explain(error)))
            send(None)

        self._pending[lane] += 1
        if lane not in self._lanes:
            self._lanes[lane] = ThreadPoolExecutor(1, f"viewshift-{lane}")
        self._lanes[lane].submit(run)
        self.began.emit(lane)

    def cancel(self, lane: str) -> None:
        """Its work ends at its next report of progress, and nothing more of it is delivered."""
        self._generation[lane] += 1

    def close(self) -> None:
        """Cancel everything, and wait for the threads."""
        self._closed = True
        self._generation.update(self._lanes.keys())
        for lane in self._lanes.values():
            lane.shutdown()

    def _deliver(self, lane: str, generation: int, call: Callable[[], None] | None) -> None:
        if call is None:
            self._pending[lane] -= 1
            if not (self._pending[lane] or self._closed):
                self._lanes.pop(lane).shutdown()  # dialogs come and go, each with a lane of its own
                self.ended.emit(lane)
        elif generation == self._generation[lane]:
            call()
