"""Starting the application."""

import gc
import os
import signal
import sys
from itertools import count

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, QSize, QTimer
from PySide6.QtWidgets import QApplication
from threadpoolctl import threadpool_limits

from viewshift.data.selection import FilterIndex
from viewshift.launch import LaunchRequest
from viewshift_app import theme
from viewshift_app.main_window import MainWindow
from viewshift_app.state.session import OpenData


def share_the_interpreter(parent: QObject) -> None:
    """Keep the workers out of the GUI thread's way."""
    # Painting a frame asks for the GIL many times, and would wait 5 ms for a busy worker at each.
    sys.setswitchinterval(0.0001)
    # Python's collector runs in whichever thread allocates, and freeing a Qt object on a worker crashes.
    gc.disable()
    ticks = count(1)
    modules = 0

    def collect() -> None:
        nonlocal modules
        if modules != len(sys.modules):  # what torch and the like define stays, and takes 0.3 s to search
            modules = len(sys.modules)
            gc.freeze()
        gc.collect(1 if next(ticks) % 240 else 2)

    timer = QTimer(parent, interval=500)
    timer.timeout.connect(collect)
    timer.start()


def start(asked: LaunchRequest) -> MainWindow:
    """Show a window on what was asked for."""
    # Importing cv2 points these at its own copy of Qt, whose plugins crash ours.
    for name in ("QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR"):
        if "cv2" in os.environ.get(name, ""):
            del os.environ[name]
    # Until glibc has freed so large a block, it gives each big array's pages back and must fetch them again.
    np.empty(32_000_000, np.uint8)
    application = QApplication.instance() or QApplication(["viewshift"])
    assert isinstance(application, QApplication)
    theme.apply(application, theme.name)
    window = MainWindow(asked.device)
    window.resize(QSize(1600, 920).boundedTo(window.screen().availableSize() * 0.96))
    window.session_io.recall(not (asked.catalogue or asked.document), asked.models)
    if asked.catalogue:
        window.session.show(OpenData(asked.catalogue, FilterIndex(asked.catalogue)), asked.clip)
    window.show()
    if asked.document:
        window.session_io.open(asked.document, asked.models)
    elif asked.catalogue:
        window.session.open_models(asked.models)
    return window


def run(asked: LaunchRequest) -> None:
    """Show the window until it is closed."""
    # NumPy's threads spin while they wait for each other. Beside the window's, they slow a product many times over.
    blas = threadpool_limits(1, "blas")
    window = start(asked)
    loop = QEventLoop()
    collecting = gc.isenabled()
    interval = sys.getswitchinterval()
    window.closed.connect(loop.quit)

    def close_soon(*_: object) -> None:
        QTimer.singleShot(0, window.close)  # a handler runs wherever Python is, which may be in mid paint

    before = {number: signal.signal(number, close_soon) for number in (signal.SIGINT, signal.SIGTERM)}
    share_the_interpreter(loop)  # whose ticks also let Python see a signal while nothing else happens
    try:
        loop.exec()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        window.deleteLater()  # a script may show many
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        sys.setswitchinterval(interval)
        blas.restore_original_limits()
        gc.unfreeze()
        if collecting:
            gc.enable()
