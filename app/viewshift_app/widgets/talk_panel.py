"""The bookmarks: scenes with captions, in the order of a talk."""

from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from viewshift.file_names import printable
from viewshift.session_file import SavedScene
from viewshift.workspaces.registry import workspace_named
from viewshift_app.state.presenter import Presenter
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button, label, row

_HINT = "Set up a scene in any workspace, and bookmark it. File > Save session keeps the talk."


class TalkPanel(QWidget):
    """The Talk tab: adds, captions, orders and presents the bookmarks."""

    def __init__(self, session: Session, presenter: Presenter) -> None:
        super().__init__()
        self._session = session
        self._presenter = presenter
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.setSpacing(2)
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.caption = QLineEdit(placeholderText="Caption of the chosen bookmark", maxLength=400)
        self.add = button("Bookmark this scene", "Ctrl+B", self.bookmark)
        self.up = button("Up", "", lambda: self._move(-1))
        self.down = button("Down", "", lambda: self._move(1))
        self.renew = button("Replace", "With the scene on the screen; the caption stays", self._renew)
        self.remove = button("Remove", "", self._remove)
        self.present = button("Present", "Full screen, from the first bookmark (F5)", self.start)

        layout = QVBoxLayout(self)
        for part in (label(_HINT, "muted", wrap=True), self.add, self.list, self.caption):
            layout.addWidget(part, part is self.list)
        for part in (self.up, self.down, self.renew, self.remove):
            part.setMinimumWidth(10)
        layout.addLayout(row(self.up, self.down, self.renew, self.remove))
        layout.addLayout(row(self.present, button("Take the tour", "Both papers in a minute (F1)", presenter.tour)))

        self.list.itemClicked.connect(lambda _: session.restore(session.bookmarks[self.list.currentRow()]))
        self.list.currentRowChanged.connect(self._show_chosen)
        self.list.model().rowsMoved.connect(
            lambda _, first, __, ___, to: self._put(first, to - 1 if to > first else to)
        )
        self.caption.textEdited.connect(self._caption)
        self.caption.returnPressed.connect(self.list.setFocus)
        session.bookmarks_changed.connect(self._show_bookmarks)
        self._show_bookmarks()

    def bookmark(self) -> None:
        """Add the scene that is on the screen to the end of the talk."""
        if self._session.clip:
            self._session.set_bookmarks([*self._session.bookmarks, self._session.scene()])
            self.list.setCurrentRow(self.list.count() - 1)
            self.caption.setFocus()

    def start(self, from_chosen: bool = False) -> None:
        """Present the talk from its first bookmark, or from the chosen one."""
        if not self._session.bookmarks:
            self._session.error.emit("There is nothing to present yet. Bookmark a scene with Ctrl+B.")
        self._presenter.present(self._session.bookmarks, max(self.list.currentRow(), 0) if from_chosen else 0)

    def _show_bookmarks(self) -> None:
        bookmarks = self._session.bookmarks
        while self.list.count() > len(bookmarks):
            self.list.takeItem(self.list.count() - 1)
        for at, scene in enumerate(bookmarks):
            where = f"{workspace_named(scene.choices.workspace).title}, {printable(scene.clip or '')}"
            item = self.list.item(at) or QListWidgetItem(self.list)
            item.setText(f"{at + 1}. " + (f"{scene.caption}\n{where}" if scene.caption else where))
        self._show_chosen()

    def _show_chosen(self) -> None:
        at = self.list.currentRow()
        bookmarks = self._session.bookmarks
        chosen = 0 <= at < len(bookmarks)
        for part in (self.caption, self.up, self.down, self.renew, self.remove):
            part.setEnabled(chosen)
        self.present.setEnabled(bool(bookmarks))
        caption = bookmarks[at].caption if chosen else ""
        if caption != self.caption.text():
            self.caption.setText(caption)

    def _change(self, *scenes: SavedScene) -> None:
        """Put these scenes in place of the chosen bookmark."""
        at = self.list.currentRow()
        bookmarks = self._session.bookmarks
        self._session.set_bookmarks([*bookmarks[:at], *scenes, *bookmarks[at + 1 :]])

    def _caption(self, text: str) -> None:
        self._change(self._session.bookmarks[self.list.currentRow()].model_copy(update={"caption": text}))

    def _renew(self) -> None:
        self._change(self._session.scene().model_copy(update={"caption": self.caption.text()}))

    def _remove(self) -> None:
        self._change()

    def _move(self, places: int) -> None:
        to = self.list.currentRow() + places
        if 0 <= to < self.list.count():
            self._put(self.list.currentRow(), to)

    def _put(self, at: int, to: int) -> None:
        bookmarks = list(self._session.bookmarks)
        bookmarks.insert(to, bookmarks.pop(at))
        self._session.set_bookmarks(bookmarks)
        self.list.setCurrentRow(to)
