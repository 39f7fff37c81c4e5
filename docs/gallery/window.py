"""Take the manual's pictures of the window, on the demo. `make` runs this under Xvfb, with the tutorial's run."""

import sys

from PySide6.QtCore import QEventLoop, QTimer

from viewshift.launch import launch_request
from viewshift_app.main import share_the_interpreter, start


def main(run: str) -> None:
    window = start(launch_request("demo"))


if __name__ == "__main__":
    main(*sys.argv[1:])
