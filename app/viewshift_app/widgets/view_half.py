"""The overview's right half: the skeleton before and after the virtual camera, its motion, and the class scores."""

from PySide6.QtWidgets import QBoxLayout, QComboBox, QVBoxLayout, QWidget

from viewshift.geometry.schemes import FIXED
from viewshift.panels.contents import Scores, side_key
from viewshift.workspaces.common_cells import before_and_after, scores_by_camera
from viewshift.workspaces.common_queries import FLOW_PANELS, VIEW_PANELS
from viewshift_app.canvas.curves import CurvesView
from viewshift_app.canvas.scores import ScoresView
from viewshift_app.state.session import Session
from viewshift_app.widgets.camera_box import CameraBox
from viewshift_app.widgets.controls import check, controls, label, row
from viewshift_app.widgets.room import offer
from viewshift_app.widgets.scene_views import SceneViews, reset_button
from viewshift_app.widgets.score_box import OtherClassesBox
from viewshift_app.widgets.titled import InkLegend, Titled

_MOST_CAMERAS = 3
_ACROSS = QBoxLayout.Direction.LeftToRight
_DOWN = QBoxLayout.Direction.TopToBottom
_VIEW_MODEL = "VA-LSTM moves a virtual camera so that an action looks alike from any side that it was filmed from."
_FIXED_SCHEME = "A fixed scheme moves each skeleton by a rule, and learns nothing."
_CLASSIFIER = "A classifier that the view does not sway gives the same answer from every camera of a take."


class ViewHalf(QWidget):
    """The skeleton before and after the virtual camera, above that camera's curves and the class scores.

    A classifier without a camera has the one skeleton, with its scores from each camera of the take.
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

        plots = QWidget()
        self._plots = QBoxLayout(_ACROSS, plots)
        self._plots.setContentsMargins(0, 0, 0, 0)
        for plot in (self.angles, self.translation, *self._titled):
            self._plots.addWidget(plot, 1)
        self._panels = QBoxLayout(_DOWN)
        self._panels.addWidget(self.scenes, 5)
        self._panels.addWidget(plots, 2)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 0, 0, 0)
        layout.addLayout(row(self.heading, None, controls(model, self.camera)))
        layout.addWidget(controls(self._what))
        layout.addWidget(self.about)
        layout.addWidget(controls(self.other_classes, self.others, None, reset_button(session)))
        layout.addWidget(self._key)
        layout.addLayout(self._panels, 1)
        self.other_classes.hide()

    def show_view_state(self) -> None:
        session = self._session
        has_camera = session.can("view_model", "adapt")
        self.others.setChecked(session.view_state.others)
        self.others.setEnabled(session.clip is not None and len(session.clip.take) > 1)
        if session.view_state.view_model in FIXED:
            heading, what = "Fixed viewpoint", _FIXED_SCHEME
        elif has_camera:
            heading, what = "Learned viewpoint", _VIEW_MODEL
        else:
            heading, what = "Classifier", _CLASSIFIER
        self.heading.setText(heading)
        self._what.setText(what)
        self.others.setVisible(has_camera)
        for part in (self.angles, self.translation):
            offer(part, has_camera)
        offer(self._titled[0], session.can("view_model", "classify"))

    def show_views(self) -> None:
        answers = self._session.answers
        views = answers[VIEW_PANELS]
        self.scenes.show_scenes([before_and_after(views, self._session.can("view_model", "adapt"))])
        if views.model or not self._key.entries:  # while a clip loads, the key stays
            viewpoint = [(views.viewpoint, "lens")] if self._session.can("view_model", "adapt") else []
            self._key.show_entries([*side_key([views.before.bodies]), *viewpoint])
        self.angles.show_curves(views.angles, views.after.message)
        self.translation.show_curves(views.translation, views.after.message)
        panels = scores_by_camera(views, answers.request.clip)
        for titled, view, (title, scores) in zip(self._titled, self.all_scores, panels, strict=False):
            titled.set_title(title)
            view.show_scores(scores)
        cameras = 1 if self._session.can("view_model", "adapt") else len(answers.request.clip.take)
        self._arrange(scores_beside=max(cameras, len(panels)) > 1)
        for place in range(1, _MOST_CAMERAS):
            offer(self._titled[place], place < max(cameras, len(panels)))
            if place >= len(panels):
                self.all_scores[place].show_scores(Scores())
        self.about.setText(f"Model: {views.model or 'none has run'}")
        self.offer_other_classes()

    def _arrange(self, scores_beside: bool) -> None:
        """Put the plots in a row under the scenes, or several cameras' scores in a column, where long names fit."""
        self._panels.setDirection(_ACROSS if scores_beside else _DOWN)
        self._plots.setDirection(_DOWN if scores_beside else _ACROSS)
        self._panels.setStretch(1, 7 if scores_beside else 2)

    def offer_other_classes(self) -> None:
        """Show the switch for scores over other classes, if either of the overview's models has such scores."""
        answers = self._session.answers
        self.other_classes.offer_for(answers[VIEW_PANELS].scores, answers[FLOW_PANELS].scores)

    def show_frame(self, frame: int) -> None:
        for part in (self.scenes, self.angles, self.translation):
            part.show_frame(frame)
