"""The overview's right half: the skeleton before and after the virtual camera, its motion, and the class scores."""

from PySide6.QtWidgets import QComboBox, QHBoxLayout, QVBoxLayout, QWidget

from viewshift.workspaces.common_queries import VIEW_PANELS
from viewshift_app.canvas.curves import CurvesView
from viewshift_app.canvas.scores import ScoresView
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import check, controls, label, row
from viewshift_app.widgets.scene_views import SceneViews, reset_button
from viewshift_app.widgets.titled import InkLegend, Titled


class ViewHalf(QWidget):
    """The skeleton before and after the virtual camera, above that camera's curves and the class scores."""

    def __init__(self, session: Session, model: QComboBox) -> None:
        super().__init__()
        self._session = session
        self.model = model
        self.about = label(style="muted", wrap=True)
        about = "Add the other cameras' skeletons in grey. After a good transform they coincide."
        self.others = check("Other cameras", about, lambda on: session.choose(others=on))
        self.scenes = SceneViews(session)
        self.scores = ScoresView()
        self.angles = CurvesView("Rotation, °", session.playback.seek)
        self.translation = CurvesView("Translation, cm", session.playback.seek)

        plots = QHBoxLayout()
        for plot in (self.angles, self.translation, Titled("Class scores", self.scores)):
            plots.addWidget(plot, 1)
        key = InkLegend([("left", "left"), ("right", "right"), ("virtual camera", "lens")])
        what = "VA-LSTM moves a virtual camera so that an action looks alike from any side that it was filmed from."
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 0, 0, 0)
        layout.addLayout(row(label("Learned viewpoint", "heading"), None, controls(model)))
        layout.addWidget(controls(label(what, "muted", wrap=True)))
        layout.addWidget(self.about)
        layout.addLayout(row(key, None, controls(self.others, reset_button(session))))
        layout.addWidget(self.scenes, 5)
        layout.addLayout(plots, 2)

    def show_view_state(self) -> None:
        self.others.setChecked(self._session.view_state.others)
        self.others.setEnabled(self._session.clip is not None and len(self._session.clip.take) > 1)

    def show_views(self) -> None:
        views = self._session.answers[VIEW_PANELS]
        self.scenes.show_scenes([[("Before", views.before), ("After", views.after)]])
        self.angles.show_curves(views.angles, "No transform.")
        self.translation.show_curves(views.translation, "No transform.")
        self.scores.show_scores(views.scores)
        self.about.setText(f"Model: {views.model or 'none has run'}")

    def show_frame(self, frame: int) -> None:
        for part in (self.scenes, self.angles, self.translation):
            part.show_frame(frame)
