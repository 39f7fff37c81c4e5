"""The bookmarks: scenes with captions, in the order of a talk."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit, QListWidget, QListWidgetItem, QPushButton, QVBoxLayout, QWidget

from viewshift.file_names import printable
from viewshift.session_file import SPEEDS, SavedScene
from viewshift.workspaces.registry import workspace_named
from viewshift_app.state.presenter import Presenter
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button, check, combo, label, row, tip
from viewshift_app.widgets.icons import IconButton

_HINT = "Set up a scene, and bookmark it. Enlarge a panel first to show it alone."
_SECONDS = "How long the chosen bookmark lasts. Untimed, it waits for a key, or in an MP4 until its caption is read."


def _summary(scene: SavedScene) -> str:
    """Say in a line what a bookmark shows, and whether it moves."""
    view = workspace_named(scene.choices.workspace).title + (", one panel" if scene.enlarged else "")
    pace = "plays" if scene.speed == 1 else f"plays at {scene.speed:g}×"
    parts = [view, pace if scene.playing else f"still of frame {scene.frame + 1}"]
    return " · ".join([*parts, f"{scene.seconds:g} s"] if scene.seconds else parts)


class TalkPanel(QWidget):
    """The Talk tab: adds, captions, orders and presents the bookmarks."""

    def __init__(self, session: Session, presenter: Presenter) -> None:
        super().__init__()
        self._session = session
        self._presenter = presenter
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.setSpacing(2)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.caption = QLineEdit(placeholderText="Caption", maxLength=400)
        self.speed = combo("The speed of the chosen bookmark", [(f"{speed:g}×", speed) for speed in SPEEDS])
        self.seconds = QDoubleSpinBox(decimals=1, maximum=3600, suffix=" s")
        self.seconds.setSpecialValueText("Untimed")
        self.seconds.setKeyboardTracking(False)
        self.seconds.setAccessibleName("Seconds")
        self.seconds.setToolTip(tip(_SECONDS))
        self.export = QPushButton("Export…")  # the menus connect it
        self.export.setToolTip("As a PowerPoint file, a PDF or an MP4")
        self.plays = check("Plays", "Off, the slide is a still of its frame", self._set_playing)
        self.add = button("Bookmark this scene", "Ctrl+B. Save the session to keep the talk", self.bookmark)
        self.up = IconButton("up", "Move it up", lambda: self._move(-1))
        self.down = IconButton("down", "Move it down", lambda: self._move(1))
        self.renew = IconButton(
            "replace", "Replace it by the scene on the screen; its caption and time stay", self._renew
        )
        self.remove = IconButton("close", "Remove it", self._remove)
        self.present = button("Present", "Full screen, from the first bookmark (F5)", self.start)
        self.present.setObjectName("primary")
        self._hint = label(_HINT, "muted", wrap=True)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignCenter)

        self._editor = QWidget()  # of the chosen bookmark
        editor = QVBoxLayout(self._editor)
        editor.setContentsMargins(0, 0, 0, 0)
        editor.addWidget(self.caption)
        editor.addLayout(row(self.plays, self.speed, self.seconds))
        top = row(self.add, None, self.up, self.down, self.renew, self.remove)
        top.setSpacing(0)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 6, 6, 8)
        layout.setSpacing(8)
        layout.addLayout(top)
        layout.addWidget(self._hint, 1)
        layout.addWidget(self.list, 1)
        layout.addWidget(self._editor)
        layout.addLayout(row(self.present, self.export))

        self.list.itemClicked.connect(lambda _: self._show_scene())
        self.list.currentRowChanged.connect(self._show_chosen)
        self.list.model().rowsMoved.connect(
            lambda _, first, __, ___, to: self._put(first, to - 1 if to > first else to)
        )
        self.caption.textEdited.connect(lambda text: self._edit(caption=text))
        self.speed.activated.connect(lambda _: self._set_speed())
        self.seconds.valueChanged.connect(lambda seconds: self._edit(seconds=seconds or None))
        self.caption.returnPressed.connect(self.list.setFocus)
        session.bookmarks_changed.connect(self._show_bookmarks)
        self._show_bookmarks()

    def bookmark(self) -> None:
        """Add the scene that is on the screen to the end of the talk."""
        if self._session.clip:
            self._session.set_bookmarks([*self._session.bookmarks, self._on_screen()])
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
            item = self.list.item(at) or QListWidgetItem(self.list)
            item.setText(f"{at + 1}. {scene.caption or printable(scene.clip or '')}\n{_summary(scene)}")
        self.list.setVisible(bool(bookmarks))
        self._hint.setVisible(not bookmarks)
        self._show_chosen()

    def _show_chosen(self) -> None:
        at = self.list.currentRow()
        bookmarks = self._session.bookmarks
        chosen = 0 <= at < len(bookmarks)
        for part in (self._editor, self.up, self.down, self.renew, self.remove):
            part.setVisible(chosen)
        self.present.setEnabled(bool(bookmarks))
        self.export.setEnabled(bool(bookmarks))
        scene = bookmarks[at] if chosen else SavedScene()
        if scene.caption != self.caption.text():
            self.caption.setText(scene.caption)
        self.plays.setChecked(scene.playing)
        self.speed.setEnabled(scene.playing)
        self.speed.setCurrentIndex(SPEEDS.index(scene.speed))
        with QSignalBlocker(self.seconds):
            self.seconds.setValue(scene.seconds or 0)

    def _change(self, *scenes: SavedScene) -> None:
        """Put these scenes in place of the chosen bookmark."""
        at = self.list.currentRow()
        bookmarks = self._session.bookmarks
        self._session.set_bookmarks([*bookmarks[:at], *scenes, *bookmarks[at + 1 :]])

    @property
    def _chosen(self) -> SavedScene:
        return self._session.bookmarks[self.list.currentRow()]

    def _on_screen(self) -> SavedScene:
        return self._session.scene().model_copy(update={"speed": self._session.playback.speed})

    def _show_scene(self) -> None:
        self._session.restore(self._chosen)
        self._session.playback.set_speed(self._chosen.speed)

    def _edit(self, **changes: object) -> None:
        self._change(self._chosen.model_copy(update=changes))

    def _set_speed(self) -> None:
        self._edit(speed=self.speed.currentData())
        self._session.playback.set_speed(self._chosen.speed)

    def _set_playing(self, playing: bool) -> None:
        self._edit(playing=playing)
        self._show_scene()

    def _renew(self) -> None:
        kept = {"caption": self._chosen.caption, "seconds": self._chosen.seconds}
        self._change(self._on_screen().model_copy(update=kept))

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
