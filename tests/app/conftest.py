import gc
import sys
import threading

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QDialog, QMainWindow

from driver import Driver
from viewshift_app import main, theme
from viewshift_app.main_window import MainWindow


@pytest.fixture(scope="session")
def qapp():
    application = QApplication([])
    theme.apply(application)
    import pyqtgraph  # noqa: F401  # or a test that reads pixels may see a plot that is still loading

    return application


@pytest.fixture(autouse=True)
def nothing_is_left_behind(qapp):
    """Fails a test after which one of our threads still runs, or a window of its own is still there."""
    before = set(qapp.topLevelWidgets())
    yield
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not [thread.name for thread in threading.enumerate() if thread.name.startswith("viewshift")]
    new = [widget for widget in qapp.topLevelWidgets() if widget not in before]
    assert not [widget for widget in new if widget.isVisible() or isinstance(widget, QMainWindow | QDialog)]


@pytest.fixture
def app(bare):
    """The real window on the demo, paused."""
    bare.open("demo")
    return bare


@pytest.fixture
def device():
    """That of the window. A test gives another by parametrising this name."""
    return "auto"


@pytest.fixture
def bare(qtbot, caplog, device):
    """The real window, on nothing yet. Fails a test in which a job crashes."""
    window = MainWindow(device)
    main.share_the_interpreter(window)
    window.resize(1500, 900)
    with qtbot.waitExposed(window):
        window.show()
    window.activateWindow()
    driver = Driver(window, qtbot)
    yield driver
    window.close()
    driver.wait(lambda: not window.isVisible())
    window.deleteLater()
    qtbot.wait(10)
    if theme.name != "dark":
        theme.apply(QApplication.instance())
    gc.collect()
    gc.enable()
    sys.setswitchinterval(0.005)
    assert not [record for record in caplog.get_records("call") if record.name == "viewshift"]
