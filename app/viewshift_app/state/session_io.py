"""Saving a session, and bringing back a saved one, the last one, or the scene of an exported figure."""

from collections.abc import Sequence
from pathlib import Path

from platformdirs import user_state_path
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from viewshift.data.catalogue import DEMO
from viewshift.errors import UserError
from viewshift.models.bundled import retrained_note
from viewshift.models.card import bundled
from viewshift.models.references import ModelReference
from viewshift.session_file import FROM_SCRIPT, SUFFIX, SavedScene, SessionFile, read_saved, write_saved
from viewshift_app import theme
from viewshift_app.state.figure_recipes import DataPlace, FigureScene, figure_scene
from viewshift_app.state.model_list import ModelEntry
from viewshift_app.state.session import DATA_QUEUE, Session


def last_session() -> Path:
    """Give the path of the file in which the window keeps what was open last."""
    return user_state_path("viewshift") / "last-session.json"


def _last() -> SessionFile:
    try:
        return read_saved(last_session())
    except UserError:
        return SessionFile(weights={})  # a first launch need not hash the bundled models


class SessionIO(QObject):
    """Reads and writes the window's session: the user's `.viewshift` files, and the last session."""

    themed = Signal(str)
    unkept = Signal(str)  # why some bookmarks would not outlast the window; empty once they all would
    figure_opened = Signal(object)  # its recipe, once its scene is back

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self.path: Path | None = None  # of the saved session that is open
        self._window = window
        self._session = session
        self._stored: tuple[SavedScene, ...] = ()  # the bookmarks as they were last saved to a file of the user's
        self._remembered: tuple[SavedScene, ...] = ()  # and as they were last stored in the last session
        self._ours_on_disk: tuple[SavedScene, ...] = ()  # the same as they are read from there, with absolute paths
        session.bookmarks_changed.connect(self._keep_bookmarks)

    def saved(self) -> SessionFile:
        """Describe the session as it would be stored now."""
        session = self._session
        opened = [
            key
            for key in (*map(str, reversed(session.model_list.runs)), *session.model_list.opened)
            if not key.startswith(FROM_SCRIPT)
        ]
        whole = {"theme": theme.name, "opened": opened, "bookmarks": session.bookmarks}
        return SessionFile.model_validate(dict(session.scene()) | whole)

    def save(self, path: Path) -> None:
        """Write the session to a file of the user's, or report why that cannot be done."""
        saved = self.saved()
        try:
            if not all(scene.storable for scene in (saved, *saved.bookmarks)):
                raise UserError("Not saved: this session shows data or a model that a script gave, and no file holds.")
            write_saved(path, saved)
        except UserError as error:
            self._session.error.emit(str(error))
        else:
            self.path = path
            self._stored = saved.bookmarks
            self._session.status.emit(f"Saved {path}")

    def remember(self) -> None:
        """Store the scene and the bookmarks as the last session. Those that another window has added are kept."""
        last = _last()
        own = self.saved()
        ours = tuple(scene for scene in own.bookmarks if scene.storable)
        changed = own.bookmarks != self._remembered
        bookmarks = last.bookmarks
        if changed:
            theirs = [scene for scene in last.bookmarks if scene not in (*self._ours_on_disk, *ours)]
            bookmarks = (*ours, *theirs)
        unsaved = bookmarks != self._stored and (last.unsaved or bookmarks != last.bookmarks)
        kept = own if self._session.clip and own.storable else last
        changes = {"bookmarks": bookmarks, "unsaved": unsaved, "weights": kept.weights or own.weights}
        try:
            write_saved(last_session(), kept.model_copy(update=changes))
        except UserError as error:
            self.unkept.emit(f"The bookmarks are not stored, so save the session elsewhere. {error}")
            return
        if changed:
            self._remembered = own.bookmarks
            self._ours_on_disk = _last().bookmarks[: len(ours)]
        scripted = len(own.bookmarks) - len(ours)
        if scripted:
            self.unkept.emit(f"Bookmarks that are not stored, as they show what a script gave: {scripted}.")
        else:
            self.unkept.emit("")

    def recall(self, scene_too: bool, models: Sequence[ModelReference] = ()) -> None:
        """Bring back the last session's theme and bookmarks, and with `scene_too` its scene, with those models."""
        last = _last()
        self._remembered = last.bookmarks
        self._ours_on_disk = last.bookmarks
        self._stored = () if last.unsaved else last.bookmarks
        if scene_too:
            self._apply(last.model_copy(update={"playing": True}), None, models)
        else:
            self.themed.emit(last.theme)
            self._session.set_bookmarks(last.bookmarks)

    def _keep_bookmarks(self) -> None:
        if self._session.bookmarks != self._remembered:
            self.remember()

    def open(self, path: Path, models: Sequence[ModelReference] = ()) -> None:
        """Open a saved session, or the scene of an exported figure. `models` replace the file's own."""
        try:
            if path.suffix.lower() != SUFFIX:
                self._open_figure(path, models)
            else:
                self._open_session(path, models)
        except UserError as error:
            self._session.fail(str(error))
        if not self._session.jobs.running(DATA_QUEUE):
            self._session.fail("")

    def ask_for_data(self, question: str) -> str | None:
        """Ask the user for a folder or a file. Give None if they give up."""
        box = QMessageBox(QMessageBox.Icon.Question, "Where is the data?", "", parent=self._window)
        box.setTextFormat(box.textFormat().PlainText)
        box.setText(question)
        folder = box.addButton("A folder…", QMessageBox.ButtonRole.AcceptRole)
        file = box.addButton("A file…", QMessageBox.ButtonRole.AcceptRole)
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.exec()
        if box.clickedButton() is folder:
            return QFileDialog.getExistingDirectory(self._window, "The data's folder") or None
        if box.clickedButton() is file:
            return QFileDialog.getOpenFileName(self._window, "The data's file")[0] or None
        return None

    def _open_session(self, path: Path, models: Sequence[ModelReference]) -> None:
        saved = read_saved(path)
        if self._may_replace_bookmarks(saved):
            self.path = None
            self._stored = saved.bookmarks
            self._apply(saved, path, models)

    def _may_replace_bookmarks(self, saved: SessionFile) -> bool:
        if self._session.bookmarks in ((), self._stored, saved.bookmarks):
            return True
        question = "The bookmarks that are here now are not saved. Replace them?"
        return QMessageBox.question(self._window, "Open a session", question) == QMessageBox.StandardButton.Yes

    def _apply(self, saved: SessionFile, file: Path | None, models: Sequence[ModelReference]) -> None:
        session = self._session
        moved: dict[str, str] = {}
        for path in saved.missing_data() if file else ():
            if found := self.ask_for_data(f"This session's data is no longer at\n{path}\n\nWhere is it now?"):
                moved[path] = found
        saved = saved.relocated(lambda path: moved.get(path, path))
        lost = set()
        for key in dict.fromkeys([*saved.opened, *saved.models]):
            try:
                entry = ModelEntry.of(key)
            except UserError:
                lost.add(key)
            else:
                if entry.run and Path(key).is_dir():
                    session.model_list.add_run(entry.run)
                else:
                    session.model_list.add(entry)
        self.themed.emit(saved.theme)
        session.set_bookmarks(saved.bookmarks)
        gone = ", ".join(sorted(lost.intersection(saved.models)))

        def restored() -> None:
            self.path = None if gone else file  # what came back only in part must not be saved over the whole
            session.open_models(models)
            notes = []
            if gone:
                notes.append(f"The default stands in for a model that cannot be opened any more: {gone}.")
            if retrained := saved.retrained():
                notes.append(retrained_note(retrained, "session"))
            if notes:
                session.notify(" ".join(notes))

        session.restore(saved.without(lost), restored)

    def _open_figure(self, path: Path, models: Sequence[ModelReference]) -> None:
        """Open a figure's scene. Its clip is looked for in what is open and in the last session, and then asked for."""
        from viewshift.export.recipe import read_recipe

        recipe = read_recipe(path)
        session = self._session
        current = self._session.data
        known_models = [*reversed(session.model_list.opened), *bundled()]
        runs = list(session.model_list.runs)

        def look_in(*places: DataPlace) -> None:
            session.jobs.start(
                DATA_QUEUE, lambda _: [figure_scene(recipe, places, known_models, runs)], enter, self._session.fail
            )

        def enter(found: FigureScene | None) -> None:
            if found:
                session.restore(found.scene, data=found.data)
                session.open_models(models)
                session.notify("" if models else found.note)
                self.figure_opened.emit(recipe)
            elif place := self.ask_for_data(f"Where is {recipe.clips[0]} of {recipe.dataset_title}?"):
                look_in((place,))
            else:
                self._session.fail(f"{path}: its clip, {recipe.clips[0]} of {recipe.dataset_title}, was not found")

        likely_paths = (DEMO,) if recipe.dataset == "demo" else _last().paths
        if current:
            look_in(current, likely_paths)
        else:
            look_in(likely_paths)
