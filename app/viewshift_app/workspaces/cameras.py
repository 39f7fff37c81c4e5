"""Where did the model put its camera?"""

from functools import partial

from PySide6.QtCore import QVariantAnimation
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QPushButton, QVBoxLayout

from viewshift.drawing.orbit_camera import OrbitCamera, through
from viewshift.panels.camera_room import SET_BACK, CameraRoom, flight
from viewshift.workspaces.cameras import CAMERA_ROOM, room_scene
from viewshift.workspaces.query import AnyQuery
from viewshift.workspaces.view_state import FLIGHT
from viewshift_app.canvas.curves import CurvesView
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button, control_box, controls, label, tip
from viewshift_app.widgets.scene_views import SceneViews, reset_button
from viewshift_app.workspaces.base import WorkspaceWidget

_WHAT = (
    f"A learned camera has the colour of the real one that it replaces, and leaves a trail. It stands within the body, "
    f"so it is drawn {SET_BACK} m back along its axis."
)


class CamerasWidget(WorkspaceWidget):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scenes, self.turns = SceneViews(session), CurvesView("Turn, °", session.playback.seek)
        self.about, self.notes = label(style="muted", wrap=True), label(style="muted", wrap=True)
        self.fly = button("Fly to the learned camera", "From where this clip's real camera stood", self._fly)
        self.lenses: dict[tuple[int, int], QPushButton] = {}
        self.flight = QVariantAnimation(self, startValue=-0.15, endValue=1.0, duration=3500)
        self._through, self._names = "", dict[QPushButton, str]()
        self.scenes.guide = self._eye
        self.flight.valueChanged.connect(lambda _: self.show_frame(session.playback.frame))

        buttons = control_box(grid := QGridLayout())
        grid.addWidget(label("Look through", "heading"), 0, 0, 1, 2)
        for place in ((row, column) for row in range(3) for column in range(2)):
            self.lenses[place] = lens = button("", "", partial(self._look, place))
            lens.setCheckable(True)
            grid.addWidget(lens, place[0] + 1, place[1])
        grid.addWidget(self.fly, 4, 0, 1, 2)
        side = QVBoxLayout()
        for part in (buttons, label(_WHAT, "muted", wrap=True), self.notes, self.turns):
            side.addWidget(part, part is self.turns)
        body = QHBoxLayout()
        body.addWidget(self.scenes, 7)
        body.addLayout(side, 2)
        self.heading(self.about, controls(reset_button(session), self.model_box("view_model")))
        self.column.addLayout(body, 1)

    @property
    def rig(self) -> CameraRoom:
        return self.session.answers[CAMERA_ROOM]

    def show_view_state(self) -> None:
        super().show_view_state()
        if (chosen := self.session.view_state.through) != self._through:
            self._through = chosen
            self.flight.stop()
            self.flight.start() if chosen == FLIGHT else None
        self._show_scenes()

    def show_answer(self, query: AnyQuery) -> None:
        cameras = sorted({frustum.name.split()[-1] for frustum in self.rig.space.frusta})
        frusta = {(cameras.index(f.name.split()[-1]), int(f.learned)): f for f in self.rig.space.frusta}
        self._names = {self.lenses[place]: frustum.name for place, frustum in frusta.items()}
        for place, lens in self.lenses.items():
            lens.setEnabled(place in frusta)
            lens.setText(("learned" if place[1] else cameras[place[0]]) if place in frusta else "–")
            lens.setToolTip(tip(frusta[place].detail) if place in frusta else "")
        self.fly.setEnabled(any(not frustum.learned for frustum in frusta.values()))
        self.turns.show_curves(self.rig.turns, "No transform.")
        self.notes.setText(" ".join(self.rig.notes))
        self.about.setText(f"Model: {self.rig.model or 'none has run'}")
        self._show_scenes()

    def show_frame(self, frame: int) -> None:
        self.scenes.show_frame(frame)
        self.turns.show_frame(frame)

    def film_camera(self) -> OrbitCamera | None:
        return self._eye(self.session.playback.frame) or self.session.orbit_camera

    def _show_scenes(self) -> None:
        for lens in self.lenses.values():
            lens.setChecked(self._names.get(lens) == self.session.view_state.through)
        self.scenes.show_scenes([[("", room_scene(self.session.answers))]])

    def _look(self, place: tuple[int, int]) -> None:
        name = self._names[self.lenses[place]]
        self.session.choose(through="" if name == self.session.view_state.through else name)

    def _fly(self) -> None:
        self._through = ""
        self.session.choose(through=FLIGHT)

    def _eye(self, frame: int) -> OrbitCamera | None:
        space, chosen = self.rig.space, self.session.view_state.through
        if chosen == FLIGHT and space.frusta:
            return flight(space, frame, self.flight.currentValue())
        return next((through(frustum, frame) for frustum in space.frusta if frustum.name == chosen), None)
