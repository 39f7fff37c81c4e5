"""Importing pyqtgraph while the window keeps playing. No module does it at start-up, which it would slow."""

import sys
from functools import cache
from importlib import import_module
from threading import Thread

from PySide6 import QtCore, QtGui, QtWidgets
from PySide6.QtCore import QObject, QTimer, Signal


class PyqtgraphImport(QObject):
    """The import, in two stages.

    PySide creates each of Qt's classes when it is first named, and pyqtgraph names them all. That is done first, on
    the GUI thread, so that this thread never meets a class that another has half made. A worker then
    imports pyqtgraph itself, which creates no QObject.
    """

    finished = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.done = "pyqtgraph" in sys.modules
        self._worker = Thread(target=import_module, args=["pyqtgraph"], name="import pyqtgraph")
        self._timer = QTimer(self, interval=10)
        self._timer.timeout.connect(self._advance)
        if not self.done:
            self._timer.start()

    def _advance(self) -> None:
        if self._worker.ident is None:
            for module in (QtCore, QtGui, QtWidgets):
                for name in dir(module):
                    getattr(module, name)
            self._worker.start()
        elif not self._worker.is_alive():
            self._timer.stop()
            self.done = True
            self.finished.emit()


@cache
def pyqtgraph_import() -> PyqtgraphImport:
    """Give the process's one import of pyqtgraph. The first call starts it."""
    return PyqtgraphImport()
