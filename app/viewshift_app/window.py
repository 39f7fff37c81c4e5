"""The window: where the parts stand, the menus and keys, and what closing it does."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QPushButton, QSplitter, QTabWidget, QVBoxLayout, QWidget

from viewshift import card
from viewshift.data.catalogue import DEMO
from viewshift.training.run_folder import RunFolder
from viewshift_app import recent
from viewshift_app.session import Session
from viewshift_app.trainer import Trainer
from viewshift_app.widgets.browser import Browser
from viewshift_app.widgets.flow_half import FlowHalf
from viewshift_app.widgets.parts import label, row
from viewshift_app.widgets.timeline import Timeline
from viewshift_app.widgets.training_panel import TrainingPanel
from viewshift_app.widgets.view_half import ViewHalf

_WELCOME = (
    "This is the demo: made-up motions before three virtual cameras. Drop a data folder or a clip here to see your own."
)


class Window(QMainWindow):
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.session, self.trainer = Session(self), Trainer(self)
        self._closing = False
        session = self.session
        self.browser, self.training = Browser(session), TrainingPanel(session, self.trainer)
        self.flow_half, self.view_half, self.timeline = FlowHalf(session), ViewHalf(session), Timeline(session.playback)
        self.title, self.notes = label("", "title", wrap=True), label("", "muted", wrap=True)
        self.trouble = label("", "trouble", wrap=True)
        self.trouble.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.trouble.hide()
        open_button = QPushButton("Open data…")
        open_button.clicked.connect(self._open_folder)

        self.tabs = QTabWidget()
        self.tabs.addTab(self.browser, "Clips")
        self.tabs.addTab(self.training, "Train")
        halves = QSplitter(childrenCollapsible=False)
        halves.addWidget(self.flow_half)
        halves.addWidget(self.view_half)
        halves.setSizes([1000, 1000])
        stage = QWidget()
        layout = QVBoxLayout(stage)
        heading = row(self.title, open_button)
        heading.setStretch(0, 1)
        layout.addLayout(heading)
        for part in (self.notes, self.trouble, halves, self.timeline):
            layout.addWidget(part, part is halves)
        whole = QSplitter()
        whole.addWidget(self.tabs)
        whole.addWidget(stage)
        whole.setCollapsible(1, False)
        whole.setStretchFactor(1, 1)
        whole.setSizes([320, 1280])
        self.setCentralWidget(whole)
        self.setAcceptDrops(True)
        self.setWindowTitle("viewshift")
        self._add_menus()
        self.browser.table.setFocus()

        session.clip_changed.connect(self._show_clip)
        session.cameras_changed.connect(self._show_clip)
        session.trouble.connect(self._show_trouble)
        session.status.connect(lambda text: self.notes.setText(text) if text else self._show_clip())
        self.trainer.ended.connect(self._after_training)

    def _add_menus(self) -> None:
        session, playback = self.session, self.session.playback

        def add(menu: QMenu, text: str, keys: str, action: Callable[[], object]) -> None:
            menu.addAction(text, QKeySequence(keys), lambda: action())

        file = self.menuBar().addMenu("&File")
        add(file, "Open folder…", "Ctrl+O", self._open_folder)
        add(file, "Open file…", "Ctrl+Shift+O", self._open_file)
        add(file, "Add a folder to this data…", "Ctrl+Shift+A", self._add_folder)
        add(file, "Open the demo", "", lambda: session.open([DEMO]))
        file.addSeparator()
        add(file, "Open model…", "Ctrl+M", self._open_model)
        file.addSeparator()
        add(file, "Quit", "Ctrl+Q", self.close)
        play = self.menuBar().addMenu("&Play")
        add(play, "Play or pause", "Space", playback.toggle)
        add(play, "One frame back", "Left", lambda: playback.step(-1))
        add(play, "One frame on", "Right", lambda: playback.step(1))
        add(play, "Ten frames back", "Shift+Left", lambda: playback.step(-10))
        add(play, "Ten frames on", "Shift+Right", lambda: playback.step(10))
        add(play, "First frame", "Home", lambda: playback.seek(0))
        add(play, "Last frame", "End", lambda: playback.step(playback.frames - 1 - playback.frame))
        add(play, "Slower", "[", lambda: playback.change_speed(-1))
        add(play, "Faster", "]", lambda: playback.change_speed(1))
        add(play, "Loop on or off", "L", lambda: playback.set_looping(not playback.looping))
        play.addSeparator()
        add(play, "Clip before", "PgUp", lambda: self.browser.step(-1))
        add(play, "Clip after", "PgDown", lambda: self.browser.step(1))
        view = self.menuBar().addMenu("&View")
        add(view, "Reset the 3D view", "R", self.view_half.spaces.reset_view)
        add(view, "Show or hide the side panel", "F9", lambda: self.tabs.setVisible(not self.tabs.isVisible()))
        add(
            view,
            "Full screen",
            "F11",
            lambda: self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen),
        )

    def _open_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open a data folder"):
            self.session.open([folder])

    def _add_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Add a folder, such as another modality"):
            self.session.add([folder])

    def _open_file(self) -> None:
        if files := QFileDialog.getOpenFileNames(self, "Open clips or a converted data set")[0]:
            self.session.open(files)

    def _open_model(self) -> None:
        if file := QFileDialog.getOpenFileName(self, "Open a model", filter=f"Checkpoints (*{card.SUFFIX})")[0]:
            self.session.open_model(file)

    def _show_clip(self) -> None:
        if clip := self.session.clip:
            self.title.setText(f"{clip.action}  ·  {clip.name}")
            about = _WELCOME if clip.dataset.key == "demo" else f"{clip.dataset.title}: {', '.join(clip.modalities)}."
            self.notes.setText(" ".join([about, *self.session.cameras.notes]))
            self.setWindowTitle(f"{clip.name} – viewshift")

    def _show_trouble(self, text: str) -> None:
        self.trouble.setText(text)
        self.trouble.setVisible(bool(text))

    def _after_training(self, error: str) -> None:
        if error:  # even when closing: the checkpoint may not have been saved
            self._closing = False
            self._show_trouble(f"Training failed: {error}")
        elif self._closing:
            self.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        models = [path for path in paths if path.endswith(card.SUFFIX) or RunFolder(Path(path)).last.is_file()]
        for model in models:
            self.session.open_model(model)
        if data := [path for path in paths if path not in models]:
            self.session.open(data)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.trainer.running:
            self._closing = True
            self.trainer.stop()
            self.session.status.emit("Saving a checkpoint before closing…")
            event.ignore()
            return
        if self.session.clip:
            recent.remember(self.session.catalogue.paths, self.session.clip.name)
        self.hide()
        self.session.close()
        self.closed.emit()
