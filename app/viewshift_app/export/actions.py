"""How what is on the screen leaves the window: as a picture of a panel, a figure or a film."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from viewshift.errors import UserError
from viewshift_app.export import save_location, snapshots
from viewshift_app.state.session import Session
from viewshift_app.workspaces.stack import WorkspaceStack


class ExportActions:
    def __init__(self, window: QWidget, session: Session, stage: WorkspaceStack) -> None:
        self._window, self._session, self._stage = window, session, stage

    def offer(self, under: QWidget | None, place: QPoint) -> None:
        """A menu for the panel under the pointer, and for the group that it is in."""
        panels = []
        while under and under is not self._window:
            panels += [under] * bool(under.property("panel"))
            under = under.parentWidget()
        if not panels:
            return
        menu = QMenu(self._window)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name, panel in zip(("this panel", "its group"), dict.fromkeys([panels[0], panels[-1]]), strict=False):
            menu.addAction(f"Copy {name}", partial(self.copy, panel))
            menu.addAction(f"Save {name}…", partial(self.save, panel))
        menu.popup(place)

    def copy(self, panel: QWidget) -> None:
        with self._stage.exporting():
            QApplication.clipboard().setImage(snapshots.picture(panel, self._stage.credit(panel)))

    def save(self, panel: QWidget) -> None:
        playback, playing = self._session.playback, self._session.playback.playing
        playback.play(False)  # it is the frame that was clicked on that is wanted
        name = f"{self._session.clip.name if self._session.clip else 'panel'}.png"
        try:
            if path := self.ask_where("Save the picture", name, snapshots.FILTERS):
                with self._stage.exporting():
                    snapshots.save(panel, self._stage.credit(panel), path)
        except UserError as error:
            self._session.error.emit(str(error))
        playback.play(playing)

    def ask_where(self, title: str, name: str, filters: str) -> Path | None:
        try:
            return save_location.ask_where(self._window, title, name, filters, self._session.catalogue.paths)
        except UserError as error:
            self._session.error.emit(str(error))
            return None

    def figure(self, recipe: Any = None) -> None:
        session = self._session
        self._with("figure_dialog", lambda m: m.FigureDialog(session, self._window, session.orbit_camera, recipe))

    def film(self) -> None:
        if sheet := self._stage.sheet():
            self._with("film_dialog", lambda module: module.FilmDialog(self._session, sheet, self._window))

    def _with(self, name: str, make: Callable[[Any], QWidget]) -> None:
        """The module is imported by a worker: it would hold up the GUI thread."""

        def show(module: Any) -> None:
            dialog = make(module)
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.show()

        if self._session.clip:
            path = f"viewshift_app.export.{name}"
            self._session.jobs.start(name, lambda _: [import_module(path)], show, self._session.error.emit)
