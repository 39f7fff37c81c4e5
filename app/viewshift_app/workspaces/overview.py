"""The first screen: both models on the open clip."""

from PySide6.QtWidgets import QSplitter

from viewshift.panels import film_layouts
from viewshift.panels.sheets import Cell, across, down
from viewshift_app.state.session import Session
from viewshift_app.widgets.flow_half import FlowHalf
from viewshift_app.widgets.view_half import ViewHalf
from viewshift_app.workspaces.base import Workspace


class OverviewWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.flow, self.view = FlowHalf(session, self.model_box("flow")), ViewHalf(session, self.model_box("view"))
        halves = QSplitter(childrenCollapsible=False)
        halves.addWidget(self.flow)
        halves.addWidget(self.view)
        halves.setSizes([10_000, 10_000])
        self.column.addWidget(halves)

    def show_choices(self) -> None:
        super().show_choices()
        self.flow.show_choices()
        self.view.show_choices()

    def show_feed(self, name: str) -> None:
        {"cameras": self.flow.show_cameras, "flows": self.flow.show_flows, "views": self.view.show_views}[name]()

    def show_frame(self, frame: int) -> None:
        self.flow.show_frame(frame)
        self.view.show_frame(frame)

    def models(self) -> list[str]:
        return [self.session.panels[name].model for name in ("flows", "views")]

    def cells(self) -> list[Cell]:
        panels, views = self.session.panels, self.session.panels["views"]
        flows = film_layouts.flow_cells(panels["cameras"], panels["flows"], self.session.choices.overlay)
        plots = across(Cell(views.angles), Cell(views.translation), Cell(views.scores, "Class scores"))
        return across(flows, down(self.view.spaces.cells(), plots, weights=(5, 2)))
