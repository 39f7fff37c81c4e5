"""The menus and their keys."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMenu

from viewshift import cache
from viewshift.data.catalogue import DEMO
from viewshift.session_file import SUFFIX
from viewshift.workspaces.registry import workspaces_in
from viewshift.workspaces.workspace import TABS
from viewshift_app.widgets.navigation import key_of

if TYPE_CHECKING:
    from viewshift_app.main_window import MainWindow


class Menus:
    """Builds the menus, which open from one button. `actions` has each entry under its text."""

    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self.menu = QMenu(window)
        self.actions: dict[str, QAction] = {}
        self._in_talks: list[QAction] = []  # whose keys work in a talk too
        self._file()
        self._play()
        self._view()
        self._talk()

    def present(self, presenting: bool) -> None:
        """Switch the keys for a talk, which has the arrow and page keys to itself, or switch them back."""
        for action in self.actions.values():
            action.setEnabled(not presenting or action in self._in_talks)
        for action in self._steps:
            action.setEnabled(presenting)

    def _add(self, menu: QMenu, text: str, keys: str, call: Callable[[], object], in_talks: bool = False) -> None:
        action = menu.addAction(text, QKeySequence(keys), lambda: call())
        self.actions[text] = action
        self._window.addAction(action)  # or its keys would work only while the menu is open
        if in_talks:
            self._in_talks.append(action)

    def _file(self) -> None:
        window = self._window
        session = self._window.session
        add = self._add
        menu = self.menu.addMenu("&File")
        add(menu, "Open folder…", "Ctrl+O", window.open_folder)
        add(menu, "Open file, session or figure…", "Ctrl+Shift+O", self._open_files)
        add(menu, "Add a folder to this data…", "Ctrl+Shift+A", window.add_folder)
        add(menu, "Open model…", "Ctrl+M", window.choose_models)
        add(menu, "Open the demo", "", lambda: session.open([DEMO]))
        add(menu, "Record from the webcam…", "Ctrl+R", window.videos.record, in_talks=True)
        add(menu, "Save the recording…", "", window.save_recording)
        menu.addSeparator()
        add(menu, "Save session", "Ctrl+S", lambda: self._save(window.session_io.path))
        add(menu, "Save session as…", "Ctrl+Shift+S", lambda: self._save(None))
        menu.addSeparator()
        add(menu, "Make a figure…", "Ctrl+E", window.export_actions.figure)
        add(menu, "Film this workspace…", "Ctrl+Shift+E", window.export_actions.film)
        add(menu, "Copy this workspace", "Ctrl+Shift+C", lambda: window.export_actions.copy(window.workspace_stack))
        add(menu, "Save a picture of this workspace…", "", lambda: window.export_actions.save(window.workspace_stack))
        faces = menu.addAction("Hide faces in exports and talks")
        self.actions[faces.text()] = faces
        faces.setCheckable(True)
        faces.setChecked(session.hide_faces)
        faces.triggered.connect(session.set_hide_faces)
        session.hide_faces_changed.connect(faces.setChecked)
        menu.addSeparator()
        add(menu, "Clear the caches", "", self._clear)
        add(menu, "Quit", "Ctrl+Q", window.close, in_talks=True)

    def _play(self) -> None:
        playback = self._window.session.playback
        browser = self._window.browser
        add = self._add
        menu = self.menu.addMenu("&Play")
        add(menu, "Play or pause", "Space", self._toggle, in_talks=True)
        add(menu, "One frame back", "Left", lambda: playback.step(-1))
        add(menu, "One frame on", "Right", lambda: playback.step(1))
        add(menu, "Ten frames back", "Shift+Left", lambda: playback.step(-10), in_talks=True)
        add(menu, "Ten frames on", "Shift+Right", lambda: playback.step(10), in_talks=True)
        add(menu, "First frame", "Home", lambda: playback.seek(0))
        add(menu, "Last frame", "End", lambda: playback.step(playback.frames - 1 - playback.frame))
        add(menu, "Slower", "[", lambda: playback.change_speed(-1), in_talks=True)
        add(menu, "Faster", "]", lambda: playback.change_speed(1), in_talks=True)
        add(menu, "Loop on or off", "L", lambda: playback.set_looping(not playback.looping))
        menu.addSeparator()
        add(menu, "Clip before", "PgUp", lambda: browser.step(-1))
        add(menu, "Clip after", "PgDown", lambda: browser.step(1))

    def _view(self) -> None:
        window = self._window
        session = self._window.session
        add = self._add
        menu = self.menu.addMenu("&View")
        for tab in TABS:
            for workspace in workspaces_in(tab):
                add(menu, workspace.question, key_of(workspace), partial(session.choose, workspace=workspace.name))
            menu.addSeparator()
        add(menu, "Reset the 3D view", "R", lambda: session.look(None), in_talks=True)
        add(menu, "Enlarge a panel, or go back", "F", window.enlarge)
        add(menu, "Light or dark", "Ctrl+T", window.switch_theme, in_talks=True)
        add(menu, "Show or hide the side panel", "F9", window.switch_side_panel)
        full = Qt.WindowState.WindowFullScreen
        add(menu, "Full screen", "F11", lambda: window.setWindowState(window.windowState() ^ full), in_talks=True)

    def _talk(self) -> None:
        window = self._window
        presenter = self._window.presenter
        add = self._add
        menu = self.menu.addMenu("&Talk")
        add(menu, "Bookmark this scene", "Ctrl+B", self._bookmark)
        add(menu, "Present", "F5", window.talk.start)
        add(menu, "Present from the chosen bookmark", "Shift+F5", lambda: window.talk.start(from_chosen=True))
        add(menu, "Export the talk…", "", window.export_actions.talk)
        window.talk.export.clicked.connect(lambda: window.export_actions.talk())
        add(menu, "Take the tour", "F1", presenter.tour)
        add(menu, "End the talk", "Esc", self._escape, in_talks=True)
        self._steps = []
        for keys, scenes in (
            ("Right Down PgDown Return", 1),
            ("Left Up PgUp Backspace", -1),
            ("Home", -999),
            ("End", 999),
        ):
            action = QAction(window, enabled=False)
            self._steps.append(action)
            action.setShortcuts([QKeySequence(key) for key in keys.split()])
            action.triggered.connect(lambda _=False, scenes=scenes: presenter.step(scenes))
            window.addAction(action)

    def _open_files(self) -> None:
        self._window.open(QFileDialog.getOpenFileNames(self._window, "Open clips, results, a session or a figure")[0])

    def _save(self, path: Path | None) -> None:
        if path is None:
            path = self._window.export_actions.ask_where(
                "Save the session", f"session{SUFFIX}", f"Sessions (*{SUFFIX})"
            )
        if path:
            self._window.session_io.save(path)

    def _bookmark(self) -> None:
        self._window.tabs.show()
        self._window.tabs.setCurrentWidget(self._window.talk)
        self._window.talk.bookmark()

    def _escape(self) -> None:
        """End the talk. Its key also brings back the panels around an enlarged one."""
        self._window.workspace_stack.enlarged.give_back()
        self._window.presenter.end()

    def _toggle(self) -> None:
        self._window.presenter.hold()
        self._window.session.playback.toggle()

    def _clear(self) -> None:
        session = self._window.session

        def tell(freed: int) -> None:
            session.status.emit(f"Freed {cache.size_text(freed)}. What `viewshift flow` prepared is kept.")

        session.jobs.start("cache", lambda _: [cache.clear()], tell, session.error.emit)
