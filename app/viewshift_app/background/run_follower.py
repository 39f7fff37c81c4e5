"""Following a run that another process or machine is writing."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from viewshift.training.run_folder import RunStatus, read_status
from viewshift_app.background.jobs import Jobs

INTERVAL = 2000  # milliseconds
_QUEUE = "followed run"


class RunFollower(QObject):
    """Reads a run's folder again and again until the run has finished.

    It polls, as a mounted folder sends no notice of changes. A reading begins only once the one before has ended, so a
    slow mount does not pile them up.
    """

    read = Signal(object)  # a RunStatus
    unreadable = Signal(str)  # the cause; the next reading is tried all the same

    def __init__(self, parent: QObject, jobs: Jobs) -> None:
        super().__init__(parent)
        self.folder: Path | None = None
        self._jobs = jobs
        self._next = QTimer(self, interval=INTERVAL, singleShot=True)
        self._next.timeout.connect(self._read)

    def follow(self, folder: Path | None) -> None:
        """Follow this folder from now on, or none."""
        self.folder = folder
        self._next.stop()
        self._jobs.cancel(_QUEUE)
        self._read()

    def _read(self) -> None:
        if folder := self.folder:
            self._jobs.start(_QUEUE, lambda _: [read_status(folder)], self._pass_on, self._try_again)

    def _pass_on(self, status: RunStatus) -> None:
        if not status.finished:
            self._next.start()
        self.read.emit(status)

    def _try_again(self, cause: str) -> None:
        self._next.start()
        self.unreadable.emit(cause)
