"""Importing pyqtgraph while the window keeps playing. It takes over half a second, so no module does it at start-up."""

import sys
import time
from functools import cache
from importlib import import_module
from threading import Thread

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import QObject, QTimer, Signal

_SLICE = 0.005  # seconds of the GUI thread's time that are taken at once


class PyqtgraphImport(QObject):
    """The import, in two stages.

    PySide creates each of Qt's classes when it is first named, and pyqtgraph names them all. That is done first, on
    the GUI thread and a few at a time, so that this thread never meets a class that another has half made. A worker
    then imports pyqtgraph itself, which creates no QObject.
    """

    finished = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.done = "pyqtgraph" in sys.modules
        self._classes = [(module, name) for module in (QtCore, QtGui, QtWidgets) for name in dir(module)]
        self._worker = Thread(target=import_module, args=["pyqtgraph"], name="import pyqtgraph")
        self._timer = QTimer(self, interval=10)
        self._timer.timeout.connect(self._advance)
        if not self.done:
            self._timer.start()

    def _advance(self) -> None:
        if self._classes:
            deadline = time.perf_counter() + _SLICE
            while self._classes and time.perf_counter() < deadline:
                module, name = self._classes.pop()
                getattr(module, name)
            if not self._classes:
                self._worker.start()
        elif not self._worker.is_alive():
            self._timer.stop()
            self.done = True
            self.finished.emit()


@cache
def pyqtgraph_import() -> PyqtgraphImport:
    """Give the process's one import of pyqtgraph. The first call starts it."""
    return PyqtgraphImport()
