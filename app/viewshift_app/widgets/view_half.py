"""The overview's right half: the skeleton before and after the virtual camera, its motion, and the class scores."""

from PySide6.QtWidgets import QComboBox, QHBoxLayout, QVBoxLayout, QWidget

from viewshift.panels.contents import side_key
from viewshift.workspaces.common_cells import before_and_after, scores_by_camera
from viewshift.workspaces.common_queries import FLOW_PANELS, VIEW_PANELS
from viewshift_app.canvas.curves import CurvesView
from viewshift_app.canvas.scores import ScoresView
from viewshift_app.state.session import Session
from viewshift_app.widgets.camera_box import CameraBox
from viewshift_app.widgets.controls import check, controls, label, row
from viewshift_app.widgets.scene_views import SceneViews, reset_button
from viewshift_app.widgets.score_box import OtherClassesBox
from viewshift_app.widgets.titled import InkLegend, Titled

_MOST_CAMERAS = 3
_VIEW_MODEL = "VA-LSTM moves a virtual camera so that an action looks alike from any side that it was filmed from."
_CLASSIFIER = "A classifier that the view does not sway gives the same answer from every camera of a take."


class ViewHalf(QWidget):
    """The skeleton before and after the virtual camera, above that camera's curves and the class scores.

    A classifier without a camera has the one skeleton, above its scores from each camera of the take.
    """

    def __init__(self, session: Session, model: QComboBox) -> None:
        super().__init__()
        self._session = session
        self.model = model
        self.camera = CameraBox(session)
        self.heading = label(style="heading")
        self.about = label(style="muted", wrap=True)
        about = "Add the other cameras' skeletons in grey. After a good transform they coincide."
        self.others = check("Other cameras", about, lambda on: session.choose(others=on))
        self.other_classes = OtherClassesBox(session)
        self.scenes = SceneViews(session)
        self.all_scores = [ScoresView() for _ in range(_MOST_CAMERAS)]
        self.scores = self.all_scores[0]
        self.angles = CurvesView("Rotation, °", session.playback.seek)
        self.translation = CurvesView("Translation, cm", session.playback.seek)
        self._titled = [Titled("Class scores", view) for view in self.all_scores]
        self._key = InkLegend()
        self._what = label(style="muted", wrap=True)

        plots = QHBoxLayout()
        for plot in (self.angles, self.translation, *self._titled):
            plots.addWidget(plot, 1)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 0, 0, 0)
        layout.addLayout(row(self.heading, None, controls(model, self.camera)))
        layout.addWidget(controls(self._what))
        layout.addWidget(self.about)
        layout.addLayout(row(self._key, None, controls(self.other_classes, self.others, reset_button(session))))
        layout.addWidget(self.scenes, 5)
        layout.addLayout(plots, 2)
        for part in (self.other_classes, *self._titled[1:]):
            part.hide()

    def show_view_state(self) -> None:
        session = self._session
        has_camera = session.can("view_model", "adapt")
        self.others.setChecked(session.view_state.others)
        self.others.setEnabled(session.clip is not None and len(session.clip.take) > 1)
        self.heading.setText("Learned viewpoint" if has_camera else "Classifier")
        self._what.setText(_VIEW_MODEL if has_camera else _CLASSIFIER)
        for part in (self.others, self.angles, self.translation):
            part.setVisible(has_camera)
        self._titled[0].setVisible(session.can("view_model", "classify"))

    def show_views(self) -> None:
        answers = self._session.answers
        views = answers[VIEW_PANELS]
        self.scenes.show_scenes([before_and_after(views, self._session.can("view_model", "adapt"))])
        viewpoint = [(views.viewpoint, "lens")] if self._session.can("view_model", "adapt") else []
        self._key.show_entries([*side_key([views.before.bodies]), *viewpoint])
        self.angles.show_curves(views.angles, "No transform.")
        self.translation.show_curves(views.translation, "No transform.")
        panels = scores_by_camera(views, answers.request.clip)
        for titled, view, (title, scores) in zip(self._titled, self.all_scores, panels, strict=False):
            titled.set_title(title)
            view.show_scores(scores)
        for place, titled in enumerate(self._titled[1:], 1):
            titled.setVisible(place < len(panels))
        self.about.setText(f"Model: {views.model or 'none has run'}")
        self.offer_other_classes()

    def offer_other_classes(self) -> None:
        """Show the switch for scores over other classes, if either of the overview's models has such scores."""
        answers = self._session.answers
        self.other_classes.offer_for(answers[VIEW_PANELS].scores, answers[FLOW_PANELS].scores)

    def show_frame(self, frame: int) -> None:
        for part in (self.scenes, self.angles, self.translation):
            part.show_frame(frame)
