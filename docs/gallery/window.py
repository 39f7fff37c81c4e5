"""Take the tutorial's pictures of the window, on the demo. `make` runs this beside the tutorial's runs."""

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtGui import QCursor

from viewshift.launch import launch_request
from viewshift_app.main import share_the_interpreter, start


def wait(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


def picture(name: str, workspace: str, clip: str, frame: int, *models: str) -> None:
    window = start(launch_request(["demo"], clip, models, {}))
    share_the_interpreter(window)
    window.resize(1366, 768)
    QCursor.setPos(1900, 1000)  # off the window, or the panel under it would show its buttons
    session = window.session
    session.choose(workspace=workspace)
    for _ in range(2):  # going to the frame may start more work
        wait(1000)
        while session.jobs.busy:
            wait(200)
        session.playback.play(False)
        session.playback.seek(frame)
    wait(2000)
    window.grab().save(f"window-{name}.png")
    window.close()


if __name__ == "__main__":
    picture("overview", "overview", "throw-p1-c1", 38)
    picture("any-camera", "any camera", "throw-p1-c1", 38)
    picture("cameras", "cameras", "kick-p4-c1", 42, "runs/va")
    picture("agreement", "agreement", "kick-p4-c1", 42, "runs/va")
