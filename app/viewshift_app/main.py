"""Starting the application."""

import gc
import os
import signal
from collections.abc import Sequence
from itertools import count

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, QSize, Qt, QTimer
from PySide6.QtWidgets import QApplication

from viewshift.data.catalogue import Catalogue
from viewshift.data.pixels import opencv
from viewshift_app import recent, theme
from viewshift_app.window import Window


def prepare() -> None:
    """What has to be done before there is a QApplication."""
    opencv()
    # Importing cv2 points these at its own copy of Qt, whose plugins crash ours.
    for name in ("QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR"):
        if "cv2" in os.environ.get(name, ""):
            del os.environ[name]
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)


def collect_on_gui_thread(parent: QObject) -> None:
    """Python's collector runs in whichever thread allocates, and freeing a Qt object on a worker crashes."""
    gc.disable()
    ticks = count(1)
    timer = QTimer(parent, interval=500)
    timer.timeout.connect(lambda: gc.collect(1 if next(ticks) % 240 else 2))
    timer.start()


def run(catalogue: Catalogue | None, clip: str | None, models: Sequence[str]) -> None:
    """Show the window until it is closed."""
    if QApplication.instance() is None:
        prepare()
        theme.apply(QApplication(["viewshift"]))
    window = Window()
    window.resize(QSize(1600, 920).boundedTo(window.screen().availableSize() * 0.96))
    window.show()
    if catalogue:
        window.session.show(catalogue, clip)
    else:
        last = recent.recall()
        window.session.open(last.paths, last.clip)
    for model in models:
        window.session.open_model(model)

    loop, collecting = QEventLoop(), gc.isenabled()
    window.closed.connect(loop.quit)

    def close_soon(*_: object) -> None:
        QTimer.singleShot(0, window.close)  # a handler runs wherever Python is, which may be in mid paint

    before = {number: signal.signal(number, close_soon) for number in (signal.SIGINT, signal.SIGTERM)}
    collect_on_gui_thread(loop)  # whose ticks also let Python see a signal while nothing else happens
    try:
        loop.exec()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
        if collecting:
            gc.enable()
