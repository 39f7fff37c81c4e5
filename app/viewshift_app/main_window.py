"""The window: its frame, with the menus that work it."""

from viewshift_app.menus import Menus
from viewshift_app.window_frame import WindowFrame


class MainWindow(WindowFrame):
    """The one window."""

    def __init__(self, device: str = "auto") -> None:
        super().__init__(device)
        self.menus = Menus(self)
        self.presenting_changed.connect(self.menus.present)
