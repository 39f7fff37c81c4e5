"""The menus and their keys."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from viewshift import cache
from viewshift.data.catalogue import DEMO
from viewshift.session_file import SUFFIX
from viewshift.workspaces.registry import workspaces_in
from viewshift.workspaces.workspace import TABS
from viewshift_app.export.actions import ExportActions
from viewshift_app.export.recording import save_recording
from viewshift_app.file_actions import FileActions
from viewshift_app.state.presenter import Presenter
from viewshift_app.state.session import Session
from viewshift_app.state.session_io import SessionIO
from viewshift_app.widgets.browser import Browser
from viewshift_app.widgets.navigation import key_of
from viewshift_app.widgets.talk_panel import TalkPanel
from viewshift_app.widgets.video_controls import VideoControls
from viewshift_app.workspaces.stack import WorkspaceStack

Command = Callable[[], object]


class Menus:
    """Builds the menus, which open from one button. `actions` has each entry under its text."""

    def __init__(
        self, window: QWidget, session: Session, presenter: Presenter, stack: WorkspaceStack, exports: ExportActions
    ) -> None:
        self._window = window
        self._session = session
        self._presenter = presenter
        self._stack = stack
        self._exports = exports
        self.menu = QMenu(window)
        self.actions: dict[str, QAction] = {}
        self._in_talks: list[QAction] = []  # whose keys work in a talk too
        self._steps: list[QAction] = []  # through a talk

    def present(self, presenting: bool) -> None:
        """Switch the keys for a talk, which has the arrow and page keys to itself, or switch them back."""
        for action in self.actions.values():
            action.setEnabled(not presenting or action in self._in_talks)
        for action in self._steps:
            action.setEnabled(presenting)

    def _add(self, menu: QMenu, text: str, keys: str, call: Command, in_talks: bool = False) -> None:
        action = menu.addAction(text, QKeySequence(keys), lambda: call())
        self.actions[text] = action
        self._window.addAction(action)  # or its keys would work only while the menu is open
        if in_talks:
            self._in_talks.append(action)

    def add_file(self, files: FileActions, session_io: SessionIO, videos: VideoControls) -> None:
        """Add the menu that opens, saves and exports."""
        session = self._session
        add = self._add
        menu = self.menu.addMenu("&File")
        add(menu, "Open folder…", "Ctrl+O", files.open_folder)
        add(menu, "Open file, session or figure…", "Ctrl+Shift+O", files.choose_files)
        add(menu, "Add a folder to this data…", "Ctrl+Shift+A", files.add_folder)
        add(menu, "Open model…", "Ctrl+M", files.choose_models)
        add(menu, "Open the demo", "", lambda: session.open([DEMO]))
        add(menu, "Record from the webcam…", "Ctrl+R", videos.record, in_talks=True)
        add(menu, "Save the recording…", "", lambda: save_recording(self._window, session, videos.recording))
        videos.save_asked.connect(self.actions["Save the recording…"].trigger)
        menu.addSeparator()
        add(menu, "Save session", "Ctrl+S", lambda: self._save(session_io, session_io.path))
        add(menu, "Save session as…", "Ctrl+Shift+S", lambda: self._save(session_io, None))
        menu.addSeparator()
        add(menu, "Make a figure…", "Ctrl+E", self._exports.figure)
        add(menu, "Film this workspace…", "Ctrl+Shift+E", self._exports.film)
        add(menu, "Copy this workspace", "Ctrl+Shift+C", lambda: self._exports.copy(self._stack))
        add(menu, "Save a picture of this workspace…", "", lambda: self._exports.save(self._stack))
        faces = menu.addAction("Hide faces in exports and talks")
        self.actions[faces.text()] = faces
        faces.setCheckable(True)
        faces.setChecked(session.hide_faces)
        faces.triggered.connect(session.set_hide_faces)
        session.hide_faces_changed.connect(faces.setChecked)
        menu.addSeparator()
        add(menu, "Clear the caches", "", self._clear)
        add(menu, "Quit", "Ctrl+Q", self._window.close, in_talks=True)

    def add_play(self, browser: Browser) -> None:
        """Add the menu that moves through frames and clips."""
        playback = self._session.playback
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

    def add_view(self, enlarge: Command, switch_theme: Command, switch_side_panel: Command) -> None:
        """Add the menu of the workspaces, and of how the window is laid out."""
        window = self._window
        session = self._session
        add = self._add
        menu = self.menu.addMenu("&View")
        for tab in TABS:
            for workspace in workspaces_in(tab):
                text = f"{workspace.title}: {workspace.question}"
                add(menu, text, key_of(workspace), partial(session.choose, workspace=workspace.name))
            menu.addSeparator()
        add(menu, "Reset the 3D view", "R", lambda: session.look(None), in_talks=True)
        add(menu, "Enlarge a panel, or go back", "F", enlarge)
        add(menu, "Light or dark", "Ctrl+T", switch_theme, in_talks=True)
        add(menu, "Show or hide the side panel", "F9", switch_side_panel)
        full = Qt.WindowState.WindowFullScreen
        add(menu, "Full screen", "F11", lambda: window.setWindowState(window.windowState() ^ full), in_talks=True)

    def add_talk(self, talk: TalkPanel, bookmark: Command) -> None:
        """Add the menu that makes and gives a talk."""
        window = self._window
        presenter = self._presenter
        add = self._add
        menu = self.menu.addMenu("&Talk")
        add(menu, "Bookmark this scene", "Ctrl+B", bookmark)
        add(menu, "Present", "F5", talk.start)
        add(menu, "Present from the chosen bookmark", "Shift+F5", lambda: talk.start(from_chosen=True))
        add(menu, "Export the talk…", "", self._exports.talk)
        talk.export.clicked.connect(lambda: self._exports.talk())
        add(menu, "Take the tour", "F1", presenter.tour)
        add(menu, "End the talk", "Esc", self._escape, in_talks=True)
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

    def _save(self, session_io: SessionIO, path: Path | None) -> None:
        if path is None:
            path = self._exports.ask_where("Save the session", f"session{SUFFIX}", f"Sessions (*{SUFFIX})")
        if path:
            session_io.save(path)

    def _escape(self) -> None:
        """End the talk. Its key also brings back the panels around an enlarged one."""
        self._stack.enlarged.give_back()
        self._presenter.end()

    def _toggle(self) -> None:
        self._presenter.hold()
        self._session.playback.toggle()

    def _clear(self) -> None:
        session = self._session

        def tell(freed: int) -> None:
            session.status.emit(f"Freed {cache.size_text(freed)}. What `viewshift flow` prepared is kept.")

        session.jobs.start("cache", lambda _: [cache.clear()], tell, session.error.emit)
