"""How what is on the screen leaves the window: as a picture of a panel, a figure, a film or a talk."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from viewshift.errors import UserError
from viewshift.panels.sheets import Sheet
from viewshift.progress import Progress
from viewshift_app.export import save_location, snapshots
from viewshift_app.state.session import Session
from viewshift_app.workspaces.stack import WorkspaceStack

if TYPE_CHECKING:
    from viewshift.export.recipe import FigureRecipe


class ExportActions:
    """What the menus and buttons that export do: copy or save a panel, or open one of the dialogs."""

    def __init__(self, window: QWidget, session: Session, stack: WorkspaceStack) -> None:
        self._window = window
        self._session = session
        self._stack = stack
        self._wants_sheet: Callable[[Sheet], None] | None = None  # once the workspace is computed
        session.jobs.ended.connect(self._give_sheet)
        session.figure_wanted.connect(self.figure)
        session.file_wanted.connect(self.write_file)

    def copy(self, panel: QWidget) -> None:
        """Put a picture of the panel on the clipboard, with its credit line."""
        with self._stack.exporting():
            snapshots.copy(panel, self._stack.credit(panel), self._stack.shared_key(panel))

    def save(self, panel: QWidget) -> None:
        """Ask for a file, and save a picture of the panel to it, with its credit line."""
        playback = self._session.playback
        playing = self._session.playback.playing
        playback.play(False)  # it is the frame that was clicked on that is wanted
        name = f"{self._session.clip.name if self._session.clip else 'panel'}.png"
        try:
            if path := self.ask_where("Save the picture", name, snapshots.FILTERS):
                with self._stack.exporting():
                    snapshots.save(panel, self._stack.credit(panel), path, self._stack.shared_key(panel))
        except UserError as error:
            self._session.error.emit(str(error))
        playback.play(playing)

    def write_file(self, title: str, name: str, filters: str, write: Callable[[Path], None]) -> None:
        """Ask for a file, and write it in a worker."""
        session = self._session

        def work(path: Path, _: Progress) -> Iterator[str]:
            write(path)
            yield f"Saved {path}"

        if path := self.ask_where(title, name, filters):
            session.jobs.start(("file", path), partial(work, path), session.status.emit, session.error.emit)

    def ask_where(self, title: str, name: str, filters: str) -> Path | None:
        """Ask for a file to write. Give None if the user gives up, or chooses a place inside the data."""
        try:
            return save_location.ask_where(self._window, title, name, filters, self._session.catalogue.paths)
        except UserError as error:
            self._session.error.emit(str(error))
            return None

    def figure(self, recipe: "FigureRecipe | None" = None) -> None:
        """Open the dialog for a figure of the open clip, or for the figure that has this recipe."""
        session = self._session

        def load(_: Progress) -> Iterator[Callable[[], QWidget]]:
            from viewshift_app.export.figure_dialog import FigureDialog

            yield lambda: FigureDialog(session, self._window, session.orbit_camera, recipe)

        if session.clip:
            session.jobs.start("figure dialog", load, _show_dialog, session.error.emit)

    def film(self) -> None:
        """Open the dialog for a film of the workspace, once it is computed."""
        self._ask_for_sheet(self._open_film_dialog)

    def talk(self) -> None:
        """Open the dialog that exports the bookmarks as they are now."""
        session = self._session
        scenes = session.bookmarks

        def load(_: Progress) -> Iterator[Callable[[], QWidget]]:
            from viewshift_app.export.talk_dialog import TalkDialog

            yield lambda: TalkDialog(session, scenes, self._window)

        if scenes:
            session.jobs.start("talk dialog", load, _show_dialog, session.error.emit)
        else:
            session.error.emit("There is nothing to export yet. Bookmark a scene with Ctrl+B.")

    def _open_film_dialog(self, sheet: Sheet) -> None:
        session = self._session

        def load(_: Progress) -> Iterator[Callable[[], QWidget]]:
            from viewshift_app.export.film_dialog import FilmDialog

            def build() -> QWidget:
                dialog = FilmDialog(session, sheet, self._window)

                def add(another: Sheet) -> None:
                    if isValid(dialog):  # it may have been closed meanwhile
                        dialog.add(another)

                dialog.sheet_wanted.connect(lambda: self._ask_for_sheet(add))
                return dialog

            yield build

        session.jobs.start("film dialog", load, _show_dialog, session.error.emit)

    def _ask_for_sheet(self, receive: Callable[[Sheet], None]) -> None:
        """Hand over the workspace's sheet as soon as no panel is loading: a film would say "Loading…" for ever."""
        self._wants_sheet = receive
        self._session.status.emit("The film waits for this workspace to be computed…")
        self._give_sheet()

    def _give_sheet(self) -> None:
        session = self._session
        receive = self._wants_sheet
        if receive is None or any(map(session.jobs.running, session.workspace.queries(session.view_state))):
            return
        self._wants_sheet = None
        session.status.emit("")
        sheet = self._stack.sheet()
        if sheet is not None:
            receive(sheet)


def _show_dialog(build: Callable[[], QWidget]) -> None:
    """Build a dialog on the GUI thread. A worker has imported its module, as matplotlib would hold this thread up."""
    dialog = build()
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.show()
