"""The window beside a Jupyter notebook. The kernel runs Qt's events whenever it runs no cell."""

import gc
import sys
from contextlib import ExitStack
from typing import Any

from viewshift.launch import LaunchRequest
from viewshift_app.main import share_the_interpreter, start
from viewshift_app.main_window import MainWindow

_windows: list[MainWindow] = []  # the open ones, which nothing else keeps alive
_sharing = ExitStack()  # gives the interpreter its settings back, when the last has closed


def open_beside(asked: LaunchRequest, shell: Any) -> None:
    """Show a window, and return at once. `shell` is the kernel's."""
    window = start(asked)
    if not _windows:
        _sharing.callback(sys.setswitchinterval, sys.getswitchinterval())
        _sharing.callback(gc.enable if gc.isenabled() else gc.disable)
        _sharing.callback(gc.unfreeze)
    share_the_interpreter(window)
    _windows.append(window)

    def forget() -> None:
        _windows.remove(window)
        if not _windows:
            _sharing.close()

    window.closed.connect(window.deleteLater)
    window.destroyed.connect(forget)
    shell.enable_gui("qt")
