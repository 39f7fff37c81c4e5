"""The time, as the background work sees it. Tests put a clock of their own in its place."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer


class Clock(QObject):
    """The real time, and Qt's timers."""

    def now(self) -> float:
        """Give the seconds since some fixed moment."""
        return time.monotonic()

    def call_after(self, seconds: float, call: Callable[[], None]) -> None:
        """Call once on the GUI thread after that long, unless this clock has been deleted by then."""
        QTimer.singleShot(round(1000 * seconds), self, call)
