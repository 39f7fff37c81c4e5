"""The workspaces under their tabs. Each is built when it is first wanted."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedLayout, QTabBar, QWidget

from viewshift.panels import film_layouts
from viewshift.panels.sheets import Sheet
from viewshift_app.background.queries import wanted
from viewshift_app.canvas.picture import PictureView
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import CONTROLS
from viewshift_app.workspaces.base import Workspace

# A workspace's module and class are named after it.
QUESTIONS = {
    "overview": "Both models on the open clip",
    "cameras": "Where did the model put its camera?",
    "agreement": "Do the cameras agree afterwards?",
    "what if": "What if the camera had stood elsewhere?",
    "compare": "How do two models differ?",
    "data set": "What happens over the whole data set?",
    "flow error": "Where is the predicted flow wrong?",
}


class WorkspaceStack(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.current: Workspace | None = None
        self.tabs = QTabBar(expanding=False, drawBase=False)
        self.tabs.setObjectName("workspaces")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._session, self._stack = session, QStackedLayout(self)
        self._built: dict[str, Workspace] = {}
        self._feeds: list[str] = []
        self._presenting = False
        for number, (name, question) in enumerate(QUESTIONS.items(), 1):
            self.tabs.setTabToolTip(self.tabs.addTab(name.capitalize()), f"{question} (Ctrl+{number})")
        self.tabs.currentChanged.connect(self._follow_tab)
        session.choices_changed.connect(self._show_choices)
        session.supply.fed.connect(self._show_feed)
        session.playback.moved.connect(self._show_frame)
        session.eye_changed.connect(self._show_frame)
        session.hide_faces_changed.connect(lambda _: self._show_to_others(self._presenting))

    def workspace(self, name: str) -> Workspace:
        if name not in self._built:
            module = import_module(f"viewshift_app.workspaces.{name.replace(' ', '_')}")
            self._built[name] = getattr(module, name.title().replace(" ", "") + "Workspace")(self._session)
            self._stack.addWidget(self._built[name])
            self.present(self._presenting)
        return self._built[name]

    def present(self, presenting: bool) -> None:
        self._presenting = presenting
        for part in self.findChildren(QWidget, CONTROLS):
            part.setVisible(not presenting)
        self._show_to_others(presenting)

    @contextmanager
    def exporting(self) -> Iterator[None]:
        """Paint the panels as they may leave the window, for as long as this lasts."""
        self._show_to_others(True)
        try:
            yield
        finally:
            self._show_to_others(self._presenting)

    def _show_to_others(self, public: bool) -> None:
        for view in self.findChildren(PictureView):
            view.hide_faces = public and self._session.hide_faces
            view.update()

    def credit(self, panel: QWidget) -> str:
        clip, ours = self._session.clip, panel is self or self.isAncestorOf(panel)
        parts = self.current.credit(clip, panel) if self.current and clip and ours else []
        return " ".join(f"{part.rstrip('.')}." for part in dict.fromkeys(parts) if part)

    def sheet(self) -> Sheet | None:
        if not ((current := self.current) and (clip := self._session.clip)):
            return None
        notes = [f"{remark}." for remark in current.remarks()]
        return film_layouts.sheet_of(clip, current.cells(), *dict.fromkeys(current.models()), notes=notes)

    def _follow_tab(self, at: int) -> None:
        if (name := list(QUESTIONS)[at]) != self._session.choices.workspace:
            self._session.choose(workspace=name)

    def _show_choices(self) -> None:
        choices = self._session.choices
        self.tabs.setCurrentIndex(list(QUESTIONS).index(choices.workspace))
        if not self._session.clip:
            return
        before, self.current = (self.current, self._feeds), self.workspace(choices.workspace)
        self._feeds = wanted(choices)
        if before != (self.current, self._feeds):
            self._stack.setCurrentWidget(self.current)
            for name in self._feeds:
                self.current.show_feed(name)
        self.current.show_choices()
        self._show_frame()

    def _show_feed(self, name: str) -> None:
        if self.current and name in self._feeds and self._feeds == wanted(self._session.choices):
            self.current.show_feed(name)

    def _show_frame(self) -> None:
        if self.current and self._feeds == wanted(self._session.choices):
            self.current.show_frame(self._session.playback.frame)
