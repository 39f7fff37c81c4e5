"""The workspaces under their tabs. Each is built when it is first wanted."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedLayout, QTabBar, QWidget

from viewshift.clip import Clip
from viewshift.panels.sheets import Sheet
from viewshift.workspaces.agreement import AGREEMENT
from viewshift.workspaces.cameras import CAMERAS
from viewshift.workspaces.compare import COMPARE
from viewshift.workspaces.data_set import DATA_SET
from viewshift.workspaces.explanation import EXPLANATION
from viewshift.workspaces.flow_error import FLOW_ERROR
from viewshift.workspaces.overview import OVERVIEW
from viewshift.workspaces.query import AnyQuery
from viewshift.workspaces.registry import WORKSPACES
from viewshift.workspaces.robustness import ROBUSTNESS
from viewshift.workspaces.view_state import MODEL_ROLES
from viewshift.workspaces.what_if import WHAT_IF
from viewshift.workspaces.workspace import Workspace
from viewshift_app.canvas.cloud_view import CloudView
from viewshift_app.canvas.picture import PictureView
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import CONTROLS
from viewshift_app.widgets.enlarged import EnlargeButton, Enlarged
from viewshift_app.widgets.room import Room, is_withheld, panels_in, shows_fault
from viewshift_app.workspaces.agreement import AgreementWidget
from viewshift_app.workspaces.base import WorkspaceWidget
from viewshift_app.workspaces.cameras import CamerasWidget
from viewshift_app.workspaces.cells import CellsWidget
from viewshift_app.workspaces.compare import CompareWidget
from viewshift_app.workspaces.data_set import DataSetWidget
from viewshift_app.workspaces.explanation import ExplanationWidget
from viewshift_app.workspaces.flow_error import FlowErrorWidget
from viewshift_app.workspaces.overview import OverviewWidget
from viewshift_app.workspaces.robustness import RobustnessWidget
from viewshift_app.workspaces.what_if import WhatIfWidget

# The workspaces that have controls or charts of their own. Any other is shown from its cells.
_OWN_WIDGETS: dict[Workspace, Callable[[Session], WorkspaceWidget]] = {
    OVERVIEW: OverviewWidget,
    CAMERAS: CamerasWidget,
    AGREEMENT: AgreementWidget,
    WHAT_IF: WhatIfWidget,
    COMPARE: CompareWidget,
    DATA_SET: DataSetWidget,
    FLOW_ERROR: FlowErrorWidget,
    ROBUSTNESS: RobustnessWidget,
    EXPLANATION: ExplanationWidget,
}


class WorkspaceStack(QWidget):
    """Shows the widget of the session's workspace, and passes the session's changes on to that one alone."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.current: WorkspaceWidget | None = None
        self.tabs = QTabBar(expanding=False, drawBase=False)
        self.tabs.setObjectName("workspaces")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._session = session
        self._stack = QStackedLayout(self)
        self._built: dict[Workspace, WorkspaceWidget] = {}
        self._queries: list[AnyQuery] = []  # whose answers `current` shows
        self._presenting = False
        self._rooms: dict[WorkspaceWidget, Room] = {}
        self._clip: Clip | None = None  # that `current` has been told of
        self.enlarged = Enlarged()
        self.enlarge_button = EnlargeButton(self)
        self._stack.addWidget(QWidget())  # until a clip is open
        self._stack.addWidget(self.enlarged)
        self.enlarged.changed.connect(self._follow_enlarged)
        self.enlarge_button.pressed.connect(self.enlarged.borrow)
        for number, workspace in enumerate(WORKSPACES, 1):
            tab = self.tabs.addTab(workspace.title)
            self.tabs.setTabToolTip(tab, f"{workspace.question} (Ctrl+{number})")
        self.tabs.currentChanged.connect(self._follow_tab)
        session.view_state_changed.connect(self._show_view_state)
        session.scheduler.answered.connect(self._show_answer)
        session.playback.moved.connect(self._show_frame)
        session.orbit_camera_changed.connect(self._show_frame)
        session.hide_faces_changed.connect(self._hide_faces_in_talk)

    def widget(self, workspace: Workspace) -> WorkspaceWidget:
        """Give the workspace's widget, which is built if it has not been."""
        if workspace not in self._built:
            build = _OWN_WIDGETS.get(workspace, CellsWidget)
            widget = build(self._session)
            self._built[workspace] = widget
            self._rooms[widget] = Room(widget, widget.column)
            widget.panels_built.connect(self._hide_faces_in_talk)
            widget.panels_replaced.connect(self.enlarged.give_back)
            self._stack.addWidget(widget)
            self.present(self._presenting)
        return self._built[workspace]

    @property
    def lacks(self) -> str:
        """The line that says why some panels of the workspace are left out."""
        return self._rooms[self.current].line.text() if self.current else ""

    def present(self, presenting: bool) -> None:
        """Hide the controls, and faces if they are to be hidden, for a talk; or show them again."""
        self._presenting = presenting
        self.enlarge_button.is_enabled = not presenting and self.enlarged.panel is None
        for part in self.findChildren(QWidget, CONTROLS):
            part.setVisible(not presenting)
        self._show_to_others(presenting)

    @contextmanager
    def exporting(self) -> Iterator[None]:
        """Paint the panels as they may leave the window, for as long as this lasts."""
        self._show_to_others(True)
        try:
            for view in self.findChildren(CloudView):
                view.finish_drawing()
            yield
        finally:
            self._show_to_others(self._presenting)

    def _hide_faces_in_talk(self) -> None:
        self._show_to_others(self._presenting)

    def _show_to_others(self, public: bool) -> None:
        if self.current and self.current.is_public != public:
            self.current.show_to_others(public)
            self._share_room()
        for view in self.findChildren(PictureView):
            view.hide_faces = public and self._session.hide_faces
            view.update()
        for cloud_view in self.findChildren(CloudView):
            cloud_view.hide_faces = public and self._session.hide_faces

    def credit(self, panel: QWidget) -> str:
        """Write the line that says what a picture of that panel shows. It is empty for one outside the workspace."""
        clip = self._session.clip
        ours = panel is self or self.isAncestorOf(self.enlarged.place_of(panel))
        parts = self.current.credit(clip, panel) if self.current and clip and ours else []
        return " ".join(f"{part.rstrip('.')}." for part in dict.fromkeys(parts) if part)

    def sheet(self) -> Sheet | None:
        """Lay out a film of the workspace as it is now. None before a clip is open."""
        if self.current is None:
            return None
        return self._session.workspace.sheet(self._session.answers, self.current.film_camera())

    def _follow_tab(self, tab: int) -> None:
        if WORKSPACES[tab] is not self._session.workspace:
            self._session.choose(workspace=WORKSPACES[tab].name)

    def _wanted_queries(self) -> list[AnyQuery]:
        return list(self._session.workspace.queries(self._session.view_state))

    def _is_up_to_date(self) -> bool:
        """Tell whether `current` is the widget for the view state. Answers can arrive before it has been changed."""
        return self.current is self._built.get(self._session.workspace) and self._queries == self._wanted_queries()

    def _show_view_state(self) -> None:
        workspace = self._session.workspace
        self.tabs.setCurrentIndex(WORKSPACES.index(workspace))
        if not self._session.clip:
            return
        widget = self.widget(workspace)
        if not self._is_up_to_date():
            self.enlarged.give_back()
            self.current = widget
            widget.is_public = self._presenting
            self._queries = self._wanted_queries()
            self._stack.setCurrentWidget(widget)
            for query in self._queries:
                widget.show_answer(query)
        widget.show_view_state()
        self._clip = self._session.clip
        self._share_room()
        self._show_frame()

    def _show_answer(self, query: AnyQuery) -> None:
        if self.current and query in self._queries and self._is_up_to_date():
            self.current.show_answer(query)
            if self._clip is self._session.clip:  # else the other answers are still those of the clip before
                self._share_room()

    def _share_room(self) -> None:
        if self.current is None:
            return
        panel = self.enlarged.panel
        if panel is None:
            self._rooms[self.current].share(self._sort_of_scene(), for_audience=self.current.is_public)
            self.enlarge_button.watch(panels_in(self.current))
        elif is_withheld(panel) or shows_fault(panel):  # the room's line tells the fault, and only to the user
            self.enlarged.give_back()
        else:
            self.enlarged.show_name()

    def _sort_of_scene(self) -> Hashable:
        """Give a value that is equal for clips and models that are likely to fill the same panels."""
        session = self._session
        clip = session.answers.request.clip
        state = session.view_state
        models = tuple(session.model_list.entry(state.model_key(role)).capabilities for role in MODEL_ROLES)
        return clip.dataset.key, clip.modalities, len(clip.take), models, state.subject

    def _follow_enlarged(self) -> None:
        panel = self.enlarged.panel
        self.enlarge_button.is_enabled = panel is None and not self._presenting
        self.enlarge_button.hide()
        if self.current:
            self._stack.setCurrentWidget(self.enlarged if panel else self.current)
            self.current.show_enlarged(panel)
            if self._is_up_to_date():
                self._share_room()

    def _show_frame(self) -> None:
        if self.current and self._is_up_to_date():
            self.current.show_frame(self._session.playback.frame)
