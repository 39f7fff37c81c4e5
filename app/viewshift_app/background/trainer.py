"""Training in a worker thread."""

from threading import Event, Thread

from PySide6.QtCore import QObject, Qt, Signal

from viewshift.training.run import Run
from viewshift_app.background.jobs import Cancelled, explain


class Trainer(QObject):
    """Runs one training at a time in a thread of its own, and passes its reports on as signals."""

    reported = Signal(object)  # a Report
    preparing = Signal(str, int, int)
    ended = Signal(str)  # the error, or nothing
    _finished = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread: Thread | None = None
        self._stop = Event()
        self._finished.connect(self._join, Qt.ConnectionType.QueuedConnection)

    @property
    def running(self) -> bool:
        return self._thread is not None

    def start(self, run: Run) -> None:
        """Begin or resume a run."""
        self._stop.clear()
        self._thread = Thread(target=self._work, args=(run,), name="viewshift-training")
        self._thread.start()

    def stop(self) -> None:
        """Ask for a stop. `ended` follows once the checkpoint is saved."""
        self._stop.set()

    def _work(self, run: Run) -> None:
        message = ""
        try:
            from viewshift.training.loop import train

            train(run, self.reported.emit, self._stop.is_set, self._progress)
        except Cancelled:
            pass
        except Exception as error:
            message = explain(error)
        self._finished.emit(message)

    def _progress(self, what: str, done: int, total: int) -> None:
        if self._stop.is_set():  # only the reading of data reports here, and there is nothing to save yet
            raise Cancelled
        if done % max(1, total // 100) == 0:
            self.preparing.emit(what, done, total)

    def _join(self, message: str) -> None:
        if self._thread:
            self._thread.join()
        self._thread = None
        self.ended.emit(message)
