"""What if the camera had stood elsewhere?"""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QVBoxLayout

from viewshift.clip import Clip
from viewshift.drawing.palette import spare
from viewshift.panels.contents import Views
from viewshift.panels.viewpoint_sweep import SWEEP_DEFINITION
from viewshift.panels.views import ANGLES
from viewshift.workspaces.common_cells import before_and_after
from viewshift.workspaces.query import AnyQuery
from viewshift.workspaces.what_if import SWEEPS, TURNED_VIEWS
from viewshift_app.canvas.curves import CurvesView
from viewshift_app.canvas.polar import PolarView
from viewshift_app.canvas.scores import ScoresView
from viewshift_app.state.session import Session
from viewshift_app.widgets.camera_box import CameraBox
from viewshift_app.widgets.controls import button, check, control_box, controls, label, slider, tip
from viewshift_app.widgets.room import above, offer
from viewshift_app.widgets.scene_views import SceneViews
from viewshift_app.widgets.score_box import OtherClassesBox
from viewshift_app.widgets.titled import Titled
from viewshift_app.workspaces.base import WorkspaceWidget

_TURN = "Degrees that the real camera is moved round the person, at the same height and distance."


class WhatIfWidget(WorkspaceWidget):
    """Shows the What if workspace: the turned input and its transform, the sliders, and the scores all round."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scenes = SceneViews(session)
        self.scores = ScoresView()
        self._titled_scores = Titled("Class scores", self.scores)
        self.other_classes = OtherClassesBox(session)
        self.polar = PolarView()
        self.sweeps = Titled("Score all the way round", self.polar)
        self.sweeps.setToolTip(tip(SWEEP_DEFINITION))
        self.angles = CurvesView("Rotation, °", session.playback.seek)
        self.about = label(style="muted", wrap=True)
        self.by_hand = check("Set the angles by hand", ANGLES, self._take_over)
        self.sliders = [slider(name, -180, 180) for name in ("Turn", "α", "β", "γ")]
        self._degrees = [label() for _ in self.sliders]
        self._framed: Clip | None = None
        reset = button("As recorded", "", lambda: session.choose(turn=0, angles=None))

        grid = QGridLayout()
        sliders = control_box(grid)
        self._sliders_box = above((sliders, 0))
        grid.addWidget(label("Turn the input, or drag it"), 0, 0)
        grid.addWidget(self.sliders[0], 0, 1, 1, 4)
        grid.addWidget(reset, 0, 6)
        grid.addWidget(self.by_hand, 1, 0)
        for place, (one, text) in enumerate(zip(self.sliders, self._degrees, strict=True)):
            text.setMinimumWidth(self.fontMetrics().horizontalAdvance("β +180° "))
            text.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            for part in (one, text):
                part.setToolTip(tip(ANGLES if place else _TURN))
            one.actionTriggered.connect(lambda _, place=place: self._slide(place))
            if place == 0:
                grid.addWidget(text, 0, 5)
            else:
                grid.addWidget(text, 1, 2 * place - 1)
                grid.addWidget(one, 1, 2 * place)
        left = QVBoxLayout()
        body = QHBoxLayout()
        left.addWidget(self.scenes, 1)
        left.addWidget(self._sliders_box)
        body.addLayout(left, 5)
        body.addWidget(above((self.sweeps, 5), (self._titled_scores, 3), (self.angles, 3)), 2)
        self.heading(self.about, controls(self.other_classes, self.model_box("view_model"), CameraBox(session)))
        self.other_classes.hide()
        self.column.addLayout(body, 1)

        self.scenes.show_scenes([[("", self.views.before)] * 2])
        self.scenes.views[0].turnable = True
        self.scenes.views[0].setCursor(Qt.CursorShape.SizeHorCursor)
        self.scenes.views[0].dragged.connect(lambda degrees: self._turn(session.view_state.turn + degrees))
        self.polar.picked.connect(self._turn)

    @property
    def views(self) -> Views:
        return self.session.answers[TURNED_VIEWS]

    def show_view_state(self) -> None:
        super().show_view_state()
        state = self.session.view_state
        self._sliders_box.setVisible(self.session.answers.request.clip.has("skeleton"))
        self.by_hand.setChecked(state.angles is not None)
        has_camera = self.session.can("view_model", "adapt")
        for part in (self.by_hand, *self.sliders[1:], *self._degrees[1:]):
            part.setVisible(has_camera)
        offer(self.angles, has_camera)
        offer(self._titled_scores, self.session.can("view_model", "classify"))
        self.polar.show_turn(state.turn)
        self._name_sweeps()
        values = (state.turn, *(state.angles or (None,) * 3))
        for name, one, text, value in zip(("", "α", "β", "γ"), self.sliders, self._degrees, values, strict=True):
            one.setEnabled(value is not None)
            one.setValue(round(value or 0))
            text.setText(name if value is None else f"{name} {value:+.0f}°")

    def show_answer(self, query: AnyQuery) -> None:
        if query is SWEEPS:
            sweeps = self.session.answers[SWEEPS]
            self.polar.show_sweeps(sweeps)
            self._name_sweeps()
            return
        views = self.views
        framed = self.session.clip if len(self.views.before) else None
        scenes = before_and_after(views, self.session.can("view_model", "adapt"), "Input")
        self.scenes.show_scenes([scenes], framed is not self._framed or len(scenes) != len(self.scenes.views))
        self._framed = framed  # the picture must not zoom while the input is dragged
        self.scores.show_scores(views.scores)
        if self.session.answers.request.clip.dataset.is_demo:
            self.other_classes.hide()
        else:
            self.other_classes.offer_for(views.scores)
        self.angles.show_curves(views.angles, views.after.message)
        self.about.setText(f"Model: {views.model or 'none has run'}")

    def show_frame(self, frame: int) -> None:
        self.scenes.show_frame(frame)
        self.angles.show_frame(frame)

    def _name_sweeps(self) -> None:
        other_classes = self.session.answers.request.follows_any_class
        sweeps = enumerate(self.polar.sweeps)
        self.sweeps.key.show_entries((sweep.legend(other_classes), spare(index)) for index, sweep in sweeps)

    def _turn(self, degrees: float) -> None:
        self.session.choose(turn=_wrapped(degrees))

    def _slide(self, place: int) -> None:
        turn, *angles = (float(one.sliderPosition()) for one in self.sliders)
        if place == 0:
            self.session.choose(turn=turn)
        else:
            self.session.choose(angles=tuple(angles))

    def _take_over(self, on: bool) -> None:
        """Start setting the angles by hand, from the learned ones of the frame that is showing; or stop."""
        learned = self.views.angles.values if self.views.angles else np.zeros((1, 3))
        now = learned[min(self.session.playback.frame, len(learned) - 1)].round().tolist()
        self.session.choose(angles=tuple(map(_wrapped, now)) if on else None)


def _wrapped(degrees: float) -> float:
    """Bring an angle into the range from -180 to 180 degrees."""
    return (degrees + 180) % 360 - 180
