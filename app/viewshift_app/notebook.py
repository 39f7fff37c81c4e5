"""The window beside a Jupyter notebook. Qt's events are handled whenever the kernel runs no cell.

The kernel's own loop stays in charge. Under `%gui qt` it hands over to Qt's, and while the window's workers are busy it
can then miss a cell and wait for ever.
"""

import asyncio
import gc
import sys

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from viewshift.launch import LaunchRequest
from viewshift_app.main import share_the_interpreter, start
from viewshift_app.main_window import MainWindow

_PAUSE = 0.003  # seconds between two looks at Qt's events
_windows: list[MainWindow] = []  # the open ones, which nothing else keeps alive


def open_beside(asked: LaunchRequest) -> None:
    """Show a window, and return at once."""
    window = start(asked)
    if not _windows:
        asyncio.get_running_loop().call_soon(_handle_events, sys.getswitchinterval(), gc.isenabled())
    _windows.append(window)
    share_the_interpreter(window)
    window.closed.connect(window.deleteLater)
    window.destroyed.connect(lambda: _windows.remove(window))


def _handle_events(switch_interval: float, collecting: bool) -> None:
    """Keep the windows going. Once the last has closed, give the interpreter these settings back."""
    QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    if _windows:
        asyncio.get_running_loop().call_later(_PAUSE, _handle_events, switch_interval, collecting)
        return
    sys.setswitchinterval(switch_interval)
    gc.unfreeze()
    if collecting:
        gc.enable()
