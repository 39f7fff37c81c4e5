"""The first screen: both models on the open clip."""

from PySide6.QtWidgets import QSplitter, QWidget

from viewshift.workspaces.common_queries import CAMERA_PICTURES, FLOW_PANELS
from viewshift.workspaces.query import AnyQuery
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import controls, label
from viewshift_app.widgets.flow_half import FlowHalf
from viewshift_app.widgets.view_half import ViewHalf
from viewshift_app.workspaces.base import WorkspaceWidget


class OverviewWidget(WorkspaceWidget):
    """Shows the Overview: cross-view flow on the left, and the learned viewpoint on the right."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.flow = FlowHalf(session, self.model_box("flow_model"))
        self.view = ViewHalf(session, self.model_box("view_model"))
        halves = QSplitter(childrenCollapsible=False)
        halves.addWidget(self.flow)
        halves.addWidget(self.view)
        halves.setSizes([10_000, 10_000])
        self.column.addWidget(halves, 1)
        # The right half takes its list of models with it when it is empty, and another model may fill it.
        self.other_model = self.model_box("view_model")
        self._other_model_title = label("Skeleton model")
        self.column.addWidget(controls(None, self._other_model_title, self.other_model))

    def show_view_state(self) -> None:
        super().show_view_state()
        self.flow.show_view_state()
        self.view.show_view_state()

    def show_answer(self, query: AnyQuery) -> None:
        if query is CAMERA_PICTURES:
            self.flow.show_cameras()
        elif query is FLOW_PANELS:
            self.flow.show_flows()
            self.view.offer_other_classes()
        else:
            self.view.show_views()

    def show_enlarged(self, panel: QWidget | None) -> None:
        self.flow.show_enlarged(panel)

    def fit(self) -> None:
        clip = self.session.clip
        for part in (self._other_model_title, self.other_model):
            part.setVisible(self.view.isHidden() and clip is not None and clip.has("skeleton"))

    def show_frame(self, frame: int) -> None:
        self.flow.show_frame(frame)
        self.view.show_frame(frame)
