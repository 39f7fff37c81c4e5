"""The workspaces, one at a time. The view of each is built when it is first wanted."""

from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtWidgets import QStackedLayout, QWidget

from viewshift.drawing.charts.legends import FlowKey, Legend
from viewshift.panels.sheets import Sheet
from viewshift.workspaces.query import AnyQuery
from viewshift.workspaces.workspace import Workspace
from viewshift_app.canvas.cloud_view import CloudView
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import CONTROLS
from viewshift_app.widgets.enlarged import Enlarged, PanelActions
from viewshift_app.widgets.titled import panels_in
from viewshift_app.workspaces.cell_view import CellView
from viewshift_app.workspaces.workspace_view import WorkspaceView


class WorkspaceStack(QWidget):
    """Shows the view of the session's workspace, and passes the session's changes on to that one alone."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.current: WorkspaceView | None = None
        self._session = session
        self._stack = QStackedLayout(self)
        self._built: dict[Workspace, WorkspaceView] = {}
        self._presenting = False
        self._is_public = False  # in a talk, or while a picture is taken
        self._error = ""  # that the window shows
        self.enlarged = Enlarged()
        self.panel_actions = PanelActions(self, self.enlarged)

        self._stack.addWidget(QWidget())  # until a clip is open
        self._stack.addWidget(self.enlarged)
        self.enlarged.changed.connect(self._follow_enlarged)
        session.view_state_changed.connect(self._refresh)
        session.scheduler.result_changed.connect(self._follow_result)
        session.error.connect(self._follow_error)
        session.playback.moved.connect(self._show_frame)
        session.orbit_camera_changed.connect(self._show_frame)
        session.hide_faces_changed.connect(self._refresh)

    def widget(self, workspace: Workspace) -> WorkspaceView:
        """Give the workspace's view, which is built if it has not been."""
        if workspace not in self._built:
            self._built[workspace] = WorkspaceView(self._session)
            self._stack.addWidget(self._built[workspace])
            self._show_controls()
        return self._built[workspace]

    def present(self, presenting: bool) -> None:
        """Hide the controls, and faces if they are to be hidden, for a talk; or show them again."""
        self._presenting = presenting
        self._is_public = presenting
        self.panel_actions.is_enabled = not presenting
        self.panel_actions.hide()
        self._show_controls()
        self._refresh()

    @contextmanager
    def exporting(self) -> Iterator[None]:
        """Paint the panels as they may leave the window, for as long as this lasts."""
        self._is_public = True
        try:
            self._refresh()
            if self.current and (layout := self.current.layout()):
                layout.activate()  # the notes may have become shorter
            for view in self.findChildren(CloudView):
                view.finish_drawing()
            yield
        finally:
            self._is_public = self._presenting
            self._refresh()

    def credit(self, panel: QWidget) -> str:
        """Write the line that says what a picture of that panel shows. It is empty for one outside the workspace."""
        ours = panel is self or self.isAncestorOf(self.enlarged.place_of(panel))
        shown = self.enlarged.panel if panel is self and self.enlarged.panel else panel
        parts = self.current.credit(shown) if self.current and ours else []
        return " ".join(f"{part.rstrip('.')}." for part in dict.fromkeys(parts) if part)

    def shared_key(self, panel: QWidget) -> Legend | FlowKey:
        """Give the key that a picture of that panel needs, and that stands outside it in the window."""
        if isinstance(panel, CellView) and panel.cell.key and panel.key.isHidden():
            return panel.cell.key
        return Legend()

    def sheet(self) -> Sheet | None:
        """Lay out a film of the workspace as it is now. None before a clip is open."""
        if self.current is None:
            return None
        session = self._session
        camera = self.current.area.guided_camera() or session.orbit_camera
        return session.workspace.sheet(session.results, camera).alone(session.enlarged)

    def _show_controls(self) -> None:
        for part in self.findChildren(QWidget, CONTROLS):
            part.setVisible(not self._presenting)

    def _follow_error(self, error: str) -> None:
        """Take note of it. A file's error comes with a result, which then brings the refresh."""
        self._error = error

    def _follow_result(self, query: AnyQuery) -> None:
        """Show a new result. One that a change of the view state has blanked is shown with that change."""
        session = self._session
        if not session.is_updating and query in session.workspace.queries(session.view_state):
            self._refresh()

    def _refresh(self) -> None:
        session = self._session
        if not session.clip:
            return
        view = self.widget(session.workspace)
        name = session.enlarged
        if view is not self.current:
            self.enlarged.give_back()
            self.current = view
            self._stack.setCurrentWidget(view)
        view.area.set_hide_faces(self._is_public and session.hide_faces)
        view.present(self._presenting)
        view.refresh(self._is_public, self._error)
        if self._presenting:
            self._show_controls()  # an empty state may have brought buttons
        self.panel_actions.watch(panels_in(view))
        wanted = None if self._presenting else view.area.views.get(name)  # a talk's sheet has no other cell
        if wanted and wanted is not self.enlarged.panel:
            self.enlarged.borrow(wanted)
        elif not wanted and isinstance(self.enlarged.panel, CellView):
            self.enlarged.give_back()
        session.enlarged = name

    def _follow_enlarged(self) -> None:
        panel = self.enlarged.panel
        self._session.enlarged = panel.cell.name if isinstance(panel, CellView) else ""
        self.panel_actions.hide()
        if self.current:
            self._stack.setCurrentWidget(self.enlarged if panel else self.current)
            self.current.area.show_enlarged(panel)

    def _show_frame(self) -> None:
        if self.current and not self._session.is_updating:
            self.current.area.show_frame()
