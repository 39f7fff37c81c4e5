"""Do the cameras agree afterwards?"""

from PySide6.QtWidgets import QGridLayout, QWidget

from viewshift.panels import agreement
from viewshift.workspaces.agreement import TAKE_AGREEMENT, ready_pins, scene_rows
from viewshift.workspaces.query import AnyQuery
from viewshift_app.canvas.curves import CurvesView
from viewshift_app.state.session import Session
from viewshift_app.widgets.camera_box import CameraBox
from viewshift_app.widgets.controls import button, check, controls, label, tip
from viewshift_app.widgets.room import above, beside
from viewshift_app.widgets.scene_views import SceneViews, reset_button
from viewshift_app.widgets.titled import InkLegend
from viewshift_app.workspaces.base import WorkspaceWidget


class AgreementWidget(WorkspaceWidget):
    """Shows the Agreement workspace: the overlaid skeletons, their spread, and the controls for pins."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scenes = SceneViews(session)
        self.spread = CurvesView("Spread, cm", session.playback.seek)
        self.about = label(style="muted", wrap=True)
        self.key = InkLegend()
        self.means = [(label(), label(style="heading")) for _ in range(4)]
        about = "Keep this clip beside the next ones that you open. A right click in the list pins any other."
        self.pin = button("Pin this clip", about, lambda: session.pin(session.clip) if session.clip else None)
        self.unpin = button("Unpin all", "", lambda: session.choose(pins=()))
        about = "Keep each pinned clip at the frame at which it was pinned, to compare a posture."
        self.hold = check("Hold their frames", about, lambda on: session.choose(hold_pins=on))

        means = QWidget()
        table = QGridLayout(means)
        table.setContentsMargins(0, 0, 0, 0)
        for place, pair in enumerate(self.means):
            for column, part in enumerate(pair):
                table.addWidget(part, place, column)
        table.setColumnStretch(0, 1)
        body = beside((self.scenes, 5), (above((self.spread, 1), (means, 0)), 2))
        self.heading(self.about, controls(reset_button(session), self.model_box("view_model"), CameraBox(session)))
        self.heading(self.key, controls(self.hold, self.unpin, self.pin))
        self.column.addWidget(body, 1)

    @property
    def panels(self) -> agreement.Agreement:
        return self.session.answers[TAKE_AGREEMENT]

    def show_view_state(self) -> None:
        super().show_view_state()
        state = self.session.view_state
        self.hold.setChecked(state.hold_pins)
        for part in (self.hold, self.unpin):
            part.setEnabled(bool(state.pins))
        self._show_scenes()

    def show_answer(self, query: AnyQuery) -> None:
        panels = self.panels
        self.spread.show_curves(panels.spread, panels.lacks or panels.before.message)
        self.key.show_entries(panels.cameras)
        self.about.setText("    ".join([f"Model: {panels.model or 'none has run'}", *panels.notes]))
        for title, value in self.means:
            for part in (title, value):
                part.clear()
                part.setToolTip("")
        for (title, value), (name, centimetres, about) in zip(self.means, panels.means, strict=False):
            title.setText(f"Mean spread, {name}")
            value.setText(f"{centimetres:.1f} cm")
            for part in (title, value):
                part.setToolTip(tip(f"{agreement.SPREAD} {about}"))
        self._show_scenes()

    def show_frame(self, frame: int) -> None:
        self.scenes.show_frame(frame)
        self.spread.show_frame(frame)

    def _show_scenes(self) -> None:
        answers = self.session.answers
        self.scenes.held = {}
        if self.session.view_state.hold_pins:
            self.scenes.held = {column: frame for column, (_, frame) in enumerate(ready_pins(answers), 1)}
        rows = scene_rows(answers)
        if not self.session.can("view_model", "adapt"):  # there is nothing after
            rows = [rows[0][:1]] if len(rows) == 1 else rows[:1]
        self.scenes.show_scenes(rows)
