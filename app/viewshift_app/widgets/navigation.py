"""The four tabs, and the views of the one that is open."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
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
    """A button for each tab and for each view. A tab opens at the view in which it was left.

    In a narrow window, the tabs that are not open show only their icons.
    """

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.tabs: dict[Tab, QToolButton] = {}
        self.views: dict[Workspace, QToolButton] = {}
        self._session = session
        self._shown: Workspace | None = None
        self._narrow = self._whole = QSize()
        self._last = {tab: workspaces_in(tab)[0] for tab in TABS}

        for tab in TABS:
            self.tabs[tab] = IconButton(tab.lower(), "", partial(self._open_tab, tab), tab)
            self.tabs[tab].setToolTip("".join(map(tip, [tab, *(one.question for one in workspaces_in(tab))])))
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
        layout.addStretch(1)
        layout.setSizeConstraint(QHBoxLayout.SizeConstraint.SetNoConstraint)
        self._layout = layout

        session.view_state_changed.connect(self._show_workspace)
        self._show_workspace()

    def sizeHint(self) -> QSize:
        return self._whole

    def minimumSizeHint(self) -> QSize:
        return self._narrow

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._name_tabs(self.width() >= self._whole.width())

    def _name_tabs(self, every_one: bool) -> QSize:
        """Write the name of every tab, or of the open one alone. Give the size that all then need."""
        styles = Qt.ToolButtonStyle
        for tab in self.tabs.values():
            is_named = every_one or tab.isChecked()
            tab.setToolButtonStyle(styles.ToolButtonTextBesideIcon if is_named else styles.ToolButtonIconOnly)
        return self._layout.sizeHint()

    def _open_tab(self, tab: Tab) -> None:
        self._open(self._last[tab])

    def _open(self, workspace: Workspace) -> None:
        if workspace is not self._session.workspace:
            self._session.choose(workspace=workspace.name)

    def _show_workspace(self) -> None:
        shown = self._session.workspace
        if shown is self._shown:
            return
        self._shown = shown
        self._last[shown.tab] = shown
        self.tabs[shown.tab].setChecked(True)
        for workspace, view in self.views.items():
            view.setVisible(workspace.tab == shown.tab)
            view.setChecked(workspace is shown)
        self._narrow, self._whole = self._name_tabs(False), self._name_tabs(True)
        self._name_tabs(self.width() >= self._whole.width())
        self.updateGeometry()
