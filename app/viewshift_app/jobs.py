"""Slow work, off the GUI thread. In each lane only the newest request counts."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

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
    _answered = Signal(str, int, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._lanes: dict[str, ThreadPoolExecutor] = {}
        self._generation = Counter[str]()
        self._pending = 0
        self._closed = False
        self._answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._pending > 0

    def start(
        self,
        lane: str,
        work: Callable[[Progress], Iterable[Any]],
        each: Callable[[Any], None],
        failed: Callable[[str], None],
    ) -> None:
        """Run `work` in the lane's thread. What it yields goes to `each` on the GUI thread, unless it is stale."""
        if self._closed:
            return
        self._generation[lane] += 1
        generation = self._generation[lane]

        def check(what: str = "", done: int = 0, total: int = 0) -> None:
            if self._generation[lane] != generation:
                raise Cancelled

        def run() -> None:
            try:
                check()
                for answer in work(check):
                    self._answered.emit(lane, generation, each, answer)
                    check()
            except Cancelled:
                pass
            except Exception as error:
                self._answered.emit(lane, generation, failed, explain(error))
            self._answered.emit(lane, generation, None, None)

        self._pending += 1
        if lane not in self._lanes:
            self._lanes[lane] = ThreadPoolExecutor(1, f"viewshift-{lane}")
        self._lanes[lane].submit(run)

    def close(self) -> None:
        """Cancel everything, and wait for the threads."""
        self._closed = True
        self._generation.update(self._lanes.keys())
        for lane in self._lanes.values():
            lane.shutdown()

    def _deliver(self, lane: str, generation: int, receiver: Callable[[Any], None] | None, answer: Any) -> None:
        if receiver is None:
            self._pending -= 1
        elif generation == self._generation[lane]:
            receiver(answer)
