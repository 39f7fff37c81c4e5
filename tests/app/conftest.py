import gc
import threading

import pytest
from PySide6.QtWidgets import QApplication

from driver import Driver
from viewshift_app import main, theme
from viewshift_app.window import Window


@pytest.fixture(scope="session")
def qapp():
    main.prepare()
    application = QApplication([])
    theme.apply(application)
    return application


@pytest.fixture
def app(qtbot):
    """The real window on the demo, paused. Fails a test that leaves a thread behind."""
    window = Window()
    main.collect_on_gui_thread(window)
    window.resize(1500, 900)
    with qtbot.waitExposed(window):
        window.show()
    window.activateWindow()
    driver = Driver(window, qtbot)
    driver.open("demo")
    yield driver
    window.close()
    driver.wait(lambda: not window.isVisible())
    window.deleteLater()
    qtbot.wait(10)
    gc.collect()
    gc.enable()
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("viewshift")]
