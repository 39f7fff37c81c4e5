"""Where did the model put its camera?"""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QVariantAnimation
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QPushButton, QVBoxLayout

from viewshift.drawing.orbit_camera import OrbitCamera, through
from viewshift.panels.camera_room import SET_BACK, CameraRoom, flight
from viewshift.panels.sheets import Cell, across
from viewshift.session_file import FLIGHT
from viewshift_app.canvas.curves import CurvesView
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button, control_box, controls, label, tip
from viewshift_app.widgets.scene_views import SceneViews, reset_button
from viewshift_app.workspaces.base import Workspace

_WHAT = (
    f"A learned camera has the colour of the real one that it replaces, and leaves a trail. It stands within the body, "
    f"so it is drawn {SET_BACK} m back along its axis."
)


class CamerasWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.spaces, self.turns = SceneViews(session), CurvesView("Turn, °", session.playback.seek)
        self.about, self.notes = label(style="muted", wrap=True), label(style="muted", wrap=True)
        self.fly = button("Fly to the learned camera", "From where this clip's real camera stood", self._fly)
        self.lenses: dict[tuple[int, int], QPushButton] = {}
        self.flight = QVariantAnimation(self, startValue=-0.15, endValue=1.0, duration=3500)
        self._through, self._names = "", dict[QPushButton, str]()
        self.spaces.guide = self._eye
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
        body.addWidget(self.spaces, 7)
        body.addLayout(side, 2)
        self.heading(self.about, controls(reset_button(session), self.model_box("view")))
        self.column.addLayout(body, 1)

    @property
    def rig(self) -> CameraRoom:
        return self.session.panels["rig"]

    def show_choices(self) -> None:
        super().show_choices()
        if (chosen := self.session.choices.through) != self._through:
            self._through = chosen
            self.flight.stop()
            self.flight.start() if chosen == FLIGHT else None
        self._show_spaces()

    def show_feed(self, name: str) -> None:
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
        self._show_spaces()

    def show_frame(self, frame: int) -> None:
        self.spaces.show_frame(frame)
        self.turns.show_frame(frame)

    def models(self) -> list[str]:
        return [self.rig.model]

    def cells(self) -> list[Cell]:
        return across(self.spaces.cells(), Cell(self.rig.turns), weights=(7, 2))

    def _show_spaces(self) -> None:
        space, chosen = self.rig.space, self.session.choices.through
        if chosen == FLIGHT and space.frusta:
            space = replace(space, caption=f"{space.caption}, from the real camera to the learned one")
        elif chosen in self._names.values():
            space = replace(space, caption=f"{space.caption}, through the camera {chosen}")
        for lens in self.lenses.values():
            lens.setChecked(self._names.get(lens) == chosen)
        self.spaces.show_spaces([[("", space)]])

    def _look(self, place: tuple[int, int]) -> None:
        name = self._names[self.lenses[place]]
        self.session.choose(through="" if name == self.session.choices.through else name)

    def _fly(self) -> None:
        self._through = ""
        self.session.choose(through=FLIGHT)

    def _eye(self, frame: int) -> OrbitCamera | None:
        space, chosen = self.rig.space, self.session.choices.through
        if chosen == FLIGHT and space.frusta:
            return flight(space, frame, self.flight.currentValue())
        return next((through(frustum, frame) for frustum in space.frusta if frustum.name == chosen), None)
