import gc
import sys
import threading

import pytest
from PySide6.QtWidgets import QApplication

from driver import Driver
from viewshift_app import main, theme
from viewshift_app.main_window import MainWindow


@pytest.fixture(scope="session")
def qapp():
    application = QApplication([])
    theme.apply(application)
    return application


@pytest.fixture
def app(bare):
    """The real window on the demo, paused."""
    bare.open("demo")
    return bare


@pytest.fixture
def bare(qtbot, caplog):
    """The real window, on nothing yet. Fails a test that leaves a thread behind, or in which a job crashes."""
    window = MainWindow()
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
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("viewshift")]
    assert not [record for record in caplog.get_records("call") if record.name == "viewshift"]
