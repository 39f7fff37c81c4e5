"""The window: where the parts stand, in use and in a talk, and what closing it does."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMargins, QPoint, Qt, Signal
from PySide6.QtGui import QCloseEvent, QContextMenuEvent, QCursor, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QLabel,
    QMainWindow,
    QMenu,
    QSplitter,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from viewshift.workspaces.registry import workspace_named
from viewshift_app import theme
from viewshift_app.background.trainer import Trainer
from viewshift_app.export.actions import ExportActions
from viewshift_app.file_actions import FileActions, local_path
from viewshift_app.menus import Menus
from viewshift_app.state.presenter import Presenter
from viewshift_app.state.session import Session
from viewshift_app.state.session_io import SessionIO
from viewshift_app.widgets.browser import Browser
from viewshift_app.widgets.clip_title import ClipTitle
from viewshift_app.widgets.code_consent import CodeConsent
from viewshift_app.widgets.controls import control_box, controls, label, rule
from viewshift_app.widgets.icons import IconButton
from viewshift_app.widgets.interpretation_button import InterpretationButton
from viewshift_app.widgets.navigation import Navigation
from viewshift_app.widgets.talk_panel import TalkPanel
from viewshift_app.widgets.timeline import Timeline
from viewshift_app.widgets.titled import panels_in
from viewshift_app.widgets.toast import Toast
from viewshift_app.widgets.training_panel import TrainingPanel
from viewshift_app.widgets.video_controls import VideoControls
from viewshift_app.workspaces.stack import WorkspaceStack
from viewshift_app.workspaces.workspace_view import clip_line

_SIDE_WIDTHS = (216, 320, 320)  # pixels, for each tab of the side panel
_MARGINS = QMargins(6, 6, 8, 6)


def _show_text(widget: QLabel, text: str) -> None:
    widget.setText(text)
    widget.setVisible(bool(text))


class MainWindow(QMainWindow):
    """The one window. It builds the session and every part that watches it, and joins their signals."""

    closed = Signal()

    def __init__(self, device: str = "auto") -> None:
        super().__init__()
        session = Session(self, device)
        trainer = Trainer(self)
        self.session = session
        self.trainer = trainer
        self.presenter = Presenter(session)
        self.session_io = SessionIO(self, session)
        self.workspace_stack = WorkspaceStack(session)
        self.timeline = Timeline(session.playback)
        self.browser = Browser(session)
        self.training = TrainingPanel(session, trainer)
        self.talk = TalkPanel(session, self.presenter)
        self.videos = VideoControls(session, self.presenter)
        self.export_actions = ExportActions(self, session, self.workspace_stack)
        self.navigation = Navigation(session)
        self.title = ClipTitle(session)
        self.status = Toast(self, lambda: session.jobs.busy)
        give_back = self.workspace_stack.enlarged.give_back
        self.back = IconButton("shrink", "Show the other panels again (Esc)", give_back, "All panels")
        self.caption = label(wrap=True)
        self.place = label(style="muted", wrap=True)
        self.error_label = label("", "trouble", wrap=True)
        self.error_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.unkept = label("", "trouble", wrap=True)  # apart from the error, which the next clip clears
        self.device_notice = label("", "trouble", wrap=True)
        self.code_consent = CodeConsent(session)
        self.files = FileActions(self, session, self.session_io, self.code_consent)
        self.tabs = QTabWidget()
        self._closing = False
        self._before_talk = (self.windowState(), True)
        self._around_panel: list[QWidget] = []  # what an enlarged panel has hidden
        self._side_widths = list(_SIDE_WIDTHS)
        self.menus = self._build_menus()
        self._lay_out()
        self.setAcceptDrops(True)
        self.setWindowTitle("viewshift")
        self.browser.table.setFocus()

        session.clip_changed.connect(self._show_clip)
        session.error.connect(self._show_error)
        session.status.connect(lambda text: self.status.say("" if self.presenter.scenes else text))
        self.files.run_awaited.connect(self._await_checkpoint)
        session.left_gpu.connect(partial(_show_text, self.device_notice))
        trainer.ended.connect(self._after_training)
        self.session_io.unkept.connect(partial(_show_text, self.unkept))
        self.session_io.themed.connect(self.show_theme)
        self.session_io.figure_opened.connect(self.export_actions.figure)
        self.workspace_stack.enlarged.changed.connect(self._lay_out_for_panel)
        panel_actions = self.workspace_stack.panel_actions
        panel_actions.watch(panels_in(self.training))
        panel_actions.copy_asked.connect(self.export_actions.copy)
        panel_actions.save_asked.connect(self.export_actions.save)
        self.presenter.prepared.connect(self._begin_talk)
        self.presenter.moved.connect(self._show_talk)

    def _build_menus(self) -> Menus:
        menus = Menus(self, self.session, self.presenter, self.workspace_stack, self.export_actions)
        menus.add_file(self.files, self.session_io, self.videos)
        menus.add_play(self.browser)
        menus.add_view(self.enlarge, self.switch_theme, self.switch_side_panel)
        menus.add_talk(self.talk, self._bookmark)
        return menus

    def _lay_out(self) -> None:
        menu = IconButton("menu", "All commands, with their keys")
        menu.setMenu(self.menus.menu)
        menu.setPopupMode(IconButton.ToolButtonPopupMode.InstantPopup)
        top = controls(
            IconButton("side", "Show or hide the side panel (F9)", self.switch_side_panel),
            self.navigation,
            self.back,
            None,
            InterpretationButton(self.session),
            self.videos,
            IconButton("tour", "Both papers in a minute (F1)", self.presenter.tour, "Tour"),
            rule(),
            IconButton("open", "Open a data folder (Ctrl+O)", self.files.open_folder),
            IconButton("figure", "Make a figure of this clip, ready to print (Ctrl+E)", self.export_actions.figure),
            IconButton("theme", "Light or dark (Ctrl+T)", self.switch_theme),
            menu,
        )
        self.title.setFixedWidth(380)  # or the timeline would move from clip to clip
        bottom = controls(self.title, self.timeline)
        notices = QVBoxLayout()
        for notice in (self.error_label, self.unkept, self.device_notice, self.code_consent):
            notices.addWidget(notice)
            notice.hide()
        self._in_use = (top, control_box(notices), bottom, self.tabs)  # none of which an audience sees

        # From the outside in, as a widget is styled anew each time that it gets another ancestor.
        self._splitter = QSplitter(handleWidth=2)
        self.setCentralWidget(self._splitter)
        self._splitter.addWidget(self.tabs)
        for name, panel in (("Clips", self.browser), ("Train", self.training), ("Talk", self.talk)):
            self.tabs.addTab(panel, name)
        middle = QWidget(self._splitter)
        self._column = layout = QVBoxLayout(middle)
        layout.setContentsMargins(_MARGINS)
        layout.setSpacing(2)
        for part in (self.caption, *self._in_use[:2], self.workspace_stack, bottom, self.place):
            layout.addWidget(part, stretch=part is self.workspace_stack)
        for part in (self.caption, self.place, self.back):
            part.hide()

        self._splitter.setCollapsible(1, False)
        self._splitter.setStretchFactor(1, 1)
        self._splitter.splitterMoved.connect(self._keep_side_width)
        self.tabs.setMinimumWidth(180)
        self.tabs.currentChanged.connect(self._fit_side_panel)
        self._fit_side_panel(0)

    def show_theme(self, name: str) -> None:
        """Change the whole application to the dark or the light theme."""
        application = QApplication.instance()
        if name != theme.name and isinstance(application, QApplication):
            theme.apply(application, name)

    def switch_theme(self) -> None:
        """Change to the other theme."""
        self.show_theme("light" if theme.name == "dark" else "dark")

    def switch_side_panel(self) -> None:
        """Show or hide the side panel."""
        self.workspace_stack.setFocus()  # or the first button would get it, and light up
        self.tabs.setVisible(not self.tabs.isVisible())

    def enlarge(self) -> None:
        """Fill the window with the panel under the pointer, or else with the largest. If one does, go back."""
        enlarged = self.workspace_stack.enlarged
        panels = [panel for panel in panels_in(self.workspace_stack) if panel.isVisible()]
        if enlarged.panel:
            enlarged.give_back()
        elif pointed := self._panel_at(QCursor.pos()):
            enlarged.borrow(pointed)
        elif panels:
            enlarged.borrow(max(panels, key=lambda panel: panel.width() * panel.height()))

    def _panel_at(self, place: QPoint) -> QWidget | None:
        """Find the panel at a place on the screen, in the workspace or in the Train tab."""
        for panel in (*panels_in(self.workspace_stack), *panels_in(self.training)):
            if panel.isVisible() and panel.rect().contains(panel.mapFromGlobal(place)):
                return panel
        return None

    def _bookmark(self) -> None:
        self.tabs.show()
        self.tabs.setCurrentWidget(self.talk)
        self.talk.bookmark()

    def _fit_side_panel(self, tab: int) -> None:
        width = self._side_widths[tab]
        self._splitter.setSizes([width, max(self._splitter.width() - self._splitter.handleWidth() - width, width)])

    def _keep_side_width(self, width: int) -> None:
        self._side_widths[self.tabs.currentIndex()] = width

    def _lay_out_for_panel(self) -> None:
        """Leave only the title and the timeline around an enlarged panel, or bring the rest back."""
        is_enlarged = self.workspace_stack.enlarged.panel is not None
        if is_enlarged:
            self.workspace_stack.setFocus()
            side = [] if self.tabs.currentWidget() is self.talk else [self.tabs]  # a bookmark may have enlarged it
            self._around_panel = [part for part in (*side, self.navigation) if part.isVisible()]
        for part in self._around_panel:
            part.setVisible(not is_enlarged)
        self.back.setVisible(is_enlarged)

    def _await_checkpoint(self, run: Path) -> None:
        """Follow a run that has no checkpoint to open yet."""
        if self.trainer.running:
            self._show_error(f"{run} has no checkpoint yet, and cannot be followed while this window trains.")
        else:
            self.tabs.setCurrentWidget(self.training)
            self.training.follow_run(run)

    def _show_clip(self) -> None:
        if clip := self.session.clip:
            self.status.say("")
            self.setWindowTitle(f"{clip.name} – viewshift")

    def _show_error(self, text: str) -> None:
        _show_text(self.error_label, text)

    def _begin_talk(self) -> None:
        self.status.say("")
        self.workspace_stack.enlarged.give_back()
        for scene in self.presenter.scenes:
            self.workspace_stack.widget(workspace_named(scene.choices.workspace))
        self._before_talk = self.windowState(), self.tabs.isVisible()
        self._lay_out_for(presenting=True)
        self.showFullScreen()

    def _show_talk(self) -> None:
        presenter = self.presenter
        if presenter.scenes and self.session.clip:
            self.caption.setText(presenter.scenes[presenter.place].caption)
            keys = "Arrow keys step, a drag orbits, Esc ends." if presenter.is_tour and presenter.place == 0 else ""
            self.place.setText(
                f"{presenter.place + 1} / {len(presenter.scenes)}    {clip_line(self.session.clip)}    {keys}"
            )
        else:
            self._lay_out_for(presenting=False)
            self.tabs.setVisible(self._before_talk[1])
            self.setWindowState(self._before_talk[0])

    def _lay_out_for(self, presenting: bool) -> None:
        """Hide the controls and enlarge the type for a talk, or undo that."""
        for part in self._in_use:
            part.setVisible(not presenting)
        for part in (self.caption, self.place):
            part.setVisible(presenting)
        height = self.screen().size().height()
        self._column.setContentsMargins(_MARGINS * (height // 360) if presenting else _MARGINS)
        self.workspace_stack.setStyleSheet(f"* {{ font-size: {max(height // 54, 14)}px }}" if presenting else "")
        self.caption.setStyleSheet(f"font-size: {height // 28}px; font-weight: 600; padding-bottom: {height // 90}px")
        self.place.setStyleSheet(f"font-size: {max(height // 60, 13)}px")
        self.workspace_stack.present(presenting)
        self.menus.present(presenting)

    def _after_training(self, error: str) -> None:
        if error:  # even when closing: the checkpoint may not have been saved
            self._closing = False
            self._show_error(f"Training failed: {error}")
        elif self._closing:
            self.close()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        enlarged = self.workspace_stack.enlarged
        panel = self._panel_at(event.globalPos())
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if enlarged.panel:
            menu.addAction("Back to all panels\tEsc", enlarged.give_back)
        elif panel and not self.presenter.scenes:
            menu.addAction("Enlarge this panel\tF", partial(enlarged.borrow, panel))
        self._offer_pictures(self.childAt(event.pos()), menu)
        if menu.isEmpty():
            menu.deleteLater()
        else:
            menu.popup(event.globalPos())

    def _offer_pictures(self, under: QWidget | None, menu: QMenu) -> None:
        """Add entries that copy or save the panel under the pointer, and the group that it is in."""
        panels = []
        while under:
            if under.property("panel"):
                panels.append(under)
            under = under.parentWidget()
        for name, panel in zip(("this panel", "its group"), dict.fromkeys(panels[:1] + panels[-1:]), strict=False):
            menu.addAction(f"Copy {name}", partial(self.export_actions.copy, panel))
            menu.addAction(f"Save {name}…", partial(self.export_actions.save, panel))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.open([local_path(url) for url in event.mimeData().urls() if url.isLocalFile()])

    def closeEvent(self, event: QCloseEvent) -> None:
        self.workspace_stack.enlarged.give_back()
        self.presenter.end()
        if self.trainer.running:
            self._closing = True
            self.trainer.stop()
            self.session.status.emit("Saving a checkpoint before closing…")
            event.ignore()
            return
        try:
            self.session_io.remember()
        finally:  # Qt hides the window whatever is raised, and the process would live on without one
            self.hide()
            for dialog in self.findChildren(QDialog):
                dialog.close()
            self.session.close()
            self.closed.emit()
