"""How do two models differ?"""

from PySide6.QtWidgets import QHBoxLayout

from viewshift.workspaces.common_queries import FLOW_PANELS, VIEW_PANELS
from viewshift.workspaces.compare import (
    FLOW_ROWS,
    OTHER_VIEW_PANELS,
    both_headings,
    compared_models,
    flow_rows,
    scene_rows,
)
from viewshift.workspaces.query import AnyQuery
from viewshift.workspaces.view_state import ModelRole
from viewshift_app.canvas.curves import CurvesView
from viewshift_app.canvas.scores import ScoresView
from viewshift_app.state.session import Session
from viewshift_app.widgets.camera_box import CameraBox
from viewshift_app.widgets.controls import button, controls, label
from viewshift_app.widgets.pictures import Pictures
from viewshift_app.widgets.room import above, beside, offer
from viewshift_app.widgets.runs import Runs
from viewshift_app.widgets.scene_views import SceneViews
from viewshift_app.widgets.score_box import OtherClassesBox
from viewshift_app.widgets.titled import Titled
from viewshift_app.workspaces.base import WorkspaceWidget

_VIEW_ROLES: tuple[ModelRole, ...] = ("view_model", "other_view_model")  # of A and B


class CompareWidget(WorkspaceWidget):
    """Shows the Compare workspace: the panels of models A and B, beside the runs that they can be picked from."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scenes = SceneViews(session)
        self.scores = (ScoresView(), ScoresView())
        self.angles = CurvesView("Rotation, °", session.playback.seek)
        self.pictures = Pictures(FLOW_ROWS)
        self.runs = Runs(session)
        self.about = label(style="muted", wrap=True)
        self.subject = self.subject_box()
        self.boxes = {
            "view": (self.model_box("view_model"), self.model_box("other_view_model")),
            "flow": (self.model_box("flow_model"), self.model_box("other_flow_model")),
        }
        self.cameras = tuple(CameraBox(session, role, "Camera") for role in _VIEW_ROLES)
        self.other_classes = OtherClassesBox(session)
        self._titled = (Titled("Scores of A", self.scores[0]), Titled("Scores of B", self.scores[1]))
        self.pictures.picked.connect(session.choose_source)

        plots = beside(*((plot, 1) for plot in (self.angles, *self._titled)))
        self._skeletons = above((self.scenes, 5), (plots, 2))
        body = QHBoxLayout()
        for part, share in ((self._skeletons, 3), (self.pictures, 3), (self.runs, 1)):
            body.addWidget(part, share)
        (a, b), (flow_a, flow_b) = self.boxes.values()
        of_a = (label("   A"), a, flow_a, self.cameras[0])
        of_b = (label("   B"), b, flow_b, self.cameras[1])
        self.column.addWidget(controls(self.subject, *of_a, *of_b, None))
        add_run = button("Add a run…", "Open a run's folder, to see its curves and checkpoints", self.runs.add)
        self.heading(self.about, controls(self.other_classes, add_run))
        self.other_classes.hide()
        self.column.addLayout(body, 1)

    def show_view_state(self) -> None:
        super().show_view_state()
        subject = self.session.view_state.subject
        for kind, boxes in self.boxes.items():
            offer(self._skeletons if kind == "view" else self.pictures, kind == subject)
            for box in boxes:
                box.setVisible(kind == subject)
        for role, camera, titled in zip(_VIEW_ROLES, self.cameras, self._titled, strict=True):
            camera.setVisible(subject == "view")
            offer(titled, self.session.can(role, "classify"))
        offer(self.angles, all(self._with_cameras()))
        self.runs.show_view_state()

    def show_answer(self, query: AnyQuery) -> None:
        answers = self.session.answers
        a, b = compared_models(answers)
        self.about.setText(f"A: {a or 'none has run'}.    B: {b or 'none has run'}.")
        if self.session.view_state.subject == "view":
            self.scenes.show_scenes(scene_rows(answers, self._with_cameras()))
            lack = answers[VIEW_PANELS].after.message or answers[OTHER_VIEW_PANELS].after.message
            self.angles.show_curves(both_headings(answers), lack)
            self.scores[0].show_scores(answers[VIEW_PANELS].scores)
            self.scores[1].show_scores(answers[OTHER_VIEW_PANELS].scores)
            self.other_classes.offer_for(answers[VIEW_PANELS].scores, answers[OTHER_VIEW_PANELS].scores)
        else:
            self.other_classes.hide()
            flows = answers[FLOW_PANELS]
            self.pictures.name_columns(list(flows.true), self.session.source)
            for row, pictures in enumerate(flow_rows(answers)):
                self.pictures.show_row(row, pictures)
            self.pictures.legend.show_scale(flows.scale)

    def show_frame(self, frame: int) -> None:
        for part in (self.scenes, self.angles, self.pictures):
            part.show_frame(frame)

    def _with_cameras(self) -> list[bool]:
        return [self.session.can(role, "adapt") for role in _VIEW_ROLES]
