"""The four tabs, and the views of the one that is open."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QToolButton, QWidget

from viewshift.workspaces.registry import WORKSPACES, workspaces_in
from viewshift.workspaces.workspace import TABS, Tab, Workspace
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import rule, tip
from viewshift_app.widgets.icons import IconButton


def key_of(workspace: Workspace) -> str:
    """Give the keys that open a workspace. Only the first ten have any."""
    number = WORKSPACES.index(workspace) + 1
    return f"Ctrl+{number % 10}" if number <= 10 else ""


class Navigation(QWidget):
    """A button for each tab and for each view. A tab opens at the view in which it was left."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.tabs: dict[Tab, QToolButton] = {}
        self.views: dict[Workspace, QToolButton] = {}
        self._session = session
        self._last = {tab: workspaces_in(tab)[0] for tab in TABS}

        for tab in TABS:
            self.tabs[tab] = IconButton(tab.lower(), "", partial(self._open_tab, tab), tab)
            self.tabs[tab].setToolTip("".join(tip(workspace.question) for workspace in workspaces_in(tab)))
        for workspace in WORKSPACES:
            view = QToolButton()
            view.setText(workspace.title)
            view.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            view.setToolTip(tip(f"{workspace.question}  {key_of(workspace)}"))
            view.clicked.connect(partial(self._open, workspace))
            self.views[workspace] = view

        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for style, buttons in (("tab", self.tabs.values()), ("view", self.views.values())):
            group = QButtonGroup(self)
            for button in buttons:
                button.setObjectName(style)
                button.setCheckable(True)
                group.addButton(button)
                layout.addWidget(button)
        layout.insertWidget(len(TABS), rule())

        session.view_state_changed.connect(self._show_workspace)
        self._show_workspace()

    def _open_tab(self, tab: Tab) -> None:
        self._open(self._last[tab])

    def _open(self, workspace: Workspace) -> None:
        if workspace is not self._session.workspace:
            self._session.choose(workspace=workspace.name)

    def _show_workspace(self) -> None:
        shown = self._session.workspace
        self._last[shown.tab] = shown
        self.tabs[shown.tab].setChecked(True)
        for workspace, view in sorted(self.views.items(), key=lambda item: item[0].tab == shown.tab):
            view.setVisible(workspace.tab == shown.tab)  # the hidden ones first, or the window would widen
            view.setChecked(workspace is shown)
