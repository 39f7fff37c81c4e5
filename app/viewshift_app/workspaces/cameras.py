"""The widget of the Cameras workspace: the room, and buttons to look through each camera in it."""

from functools import partial
from itertools import product

from PySide6.QtCore import QVariantAnimation
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from viewshift.drawing.orbit_camera import OrbitCamera, through
from viewshift.panels.camera_room import SET_BACK, flight
from viewshift.panels.contents import Frustum, Scene3D
from viewshift.panels.sheets import can_fly
from viewshift.workspaces.cameras import CAMERA_ROOM, ROOM_CLOUD, placed_as, room_scene, shown_cloud
from viewshift.workspaces.query import AnyQuery
from viewshift.workspaces.view_state import FLIGHT
from viewshift_app.canvas.cloud_view import CloudView
from viewshift_app.canvas.curves import CurvesView
from viewshift_app.state.session import Session
from viewshift_app.widgets.camera_box import CameraBox
from viewshift_app.widgets.controls import button, check, control_box, controls, label, tip
from viewshift_app.widgets.room import offer
from viewshift_app.widgets.scene_views import SceneViews, reset_button
from viewshift_app.workspaces.base import WorkspaceWidget

_LEARNED_CAMERAS = (
    f"A learned or fixed camera has the colour of the real one that it replaces, and leaves a trail. It stands "
    f"within the body, so it is drawn {SET_BACK} m back along its axis."
)
_CLOUD = "Show the clip's depth, or a rendered take's mannequin, as points in the room."
_MOST_CAMERAS = 3


class CamerasWidget(WorkspaceWidget):
    """Shows the person, their depth and the cameras in one 3D view, and flies from the real camera to the learned."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.cloud_view = CloudView()
        self.scenes = SceneViews(session, lambda: self.cloud_view)
        self.turns = CurvesView("Turn, °", session.playback.seek)
        self.about = label(style="muted", wrap=True)
        self.notes = label(style="muted", wrap=True)
        self._legend = label(_LEARNED_CAMERAS, "muted", wrap=True)
        self.cloud_box = check("Point cloud", _CLOUD, lambda shown: session.choose(cloud=shown))
        self.fly = button("Fly to the learned camera", "From where this clip's real camera stood", self._fly)
        # The flight rests at the real camera while its value is below 0.
        self.flight = QVariantAnimation(self, startValue=-0.15, endValue=1.0, duration=3500)
        # By row and column: a row for each real camera, with its learned one in the second column.
        self.camera_buttons: dict[tuple[int, int], QPushButton] = {}
        self._frusta: dict[tuple[int, int], Frustum] = {}
        self._scene = Scene3D()
        self._through = ""  # the view state's, when it was last shown
        self.scenes.guide = self._guided_camera
        self.scenes.show_scenes([[("", self._scene)]])
        self.flight.valueChanged.connect(lambda _: self.show_frame(session.playback.frame))

        grid = QGridLayout()
        buttons = control_box(grid)
        grid.addWidget(label("Look through", "heading"), 0, 0, 1, 2)
        for row, column in product(range(_MOST_CAMERAS), range(2)):
            camera_button = button("", "", partial(self._look_through, (row, column)))
            camera_button.setCheckable(True)
            grid.addWidget(camera_button, row + 1, column)
            self.camera_buttons[row, column] = camera_button
        grid.addWidget(self.fly, _MOST_CAMERAS + 1, 0, 1, 2)
        side = QVBoxLayout()
        side.addWidget(buttons)
        side.addWidget(self._legend)
        side.addWidget(self.notes)
        side.addWidget(self.turns, 1)
        side.addStretch()
        body = QWidget()
        self._columns = QHBoxLayout(body)
        self._columns.setContentsMargins(0, 0, 0, 0)
        self._columns.addWidget(self.scenes, 7)
        self._columns.addLayout(side, 2)
        self.heading(
            self.about,
            controls(self.cloud_box, reset_button(session), self.model_box("view_model"), CameraBox(session)),
        )
        self.column.addWidget(body, 1)

    def show_view_state(self) -> None:
        super().show_view_state()
        state = self.session.view_state
        self.cloud_box.setChecked(state.cloud)
        offer(self.turns, self.session.can("view_model", "adapt"))
        if state.through != self._through:
            self._through = state.through
            self.flight.stop()
            if state.through == FLIGHT:
                self.flight.start()
        self._show_room()

    def show_answer(self, query: AnyQuery) -> None:
        room = self.session.answers[CAMERA_ROOM]
        self.turns.show_curves(room.turns, room.scene.message)
        self.about.setText(f"Model: {room.model or 'none has run'}")
        if query is ROOM_CLOUD and (faults := self.session.answers[ROOM_CLOUD].faults):
            self.session.error.emit("; ".join(faults))
        self._show_room()

    def show_frame(self, frame: int) -> None:
        self.scenes.show_frame(frame)
        self.turns.show_frame(frame)

    def fit(self) -> None:
        for part in (self._legend, self.fly):
            part.setVisible(not self.turns.isHidden())
        self._columns.setStretch(1, 1 if self.turns.isHidden() else 2)

    def film_camera(self) -> OrbitCamera | None:
        return self._guided_camera(self.session.playback.frame) or self.session.orbit_camera

    def _show_room(self) -> None:
        answers = self.session.answers
        room = answers[CAMERA_ROOM]
        depth = shown_cloud(answers)
        self._scene = room_scene(answers)
        notes = [*room.notes, *depth.notes]
        self.notes.setText(" ".join(notes))
        self._show_buttons()
        self.scenes.show_scenes([[("", self._scene)]])
        self.cloud_view.show_cloud(depth.cloud)

    def _show_buttons(self) -> None:
        cameras = sorted({frustum.camera for frustum in self._scene.frusta})
        self._frusta = {(cameras.index(one.camera), int(one.learned)): one for one in self._scene.frusta}
        for place, camera_button in self.camera_buttons.items():
            frustum = self._frusta.get(place)
            camera_button.setEnabled(frustum is not None)
            if len(self._scene):  # else it is loading, and the buttons keep their places
                camera_button.setVisible(frustum is not None)
            if frustum is None:
                camera_button.setText("–")
                camera_button.setToolTip("")
                camera_button.setChecked(False)
            else:
                camera_button.setText(placed_as(self._scene) if frustum.learned else frustum.camera)
                camera_button.setToolTip(tip(frustum.detail))
                camera_button.setChecked(frustum.name == self.session.view_state.through)
        self.fly.setText(f"Fly to the {placed_as(self._scene)} camera")
        self.fly.setEnabled(can_fly(self._scene))

    def _look_through(self, place: tuple[int, int]) -> None:
        """Look through the camera of that button, or stop doing so."""
        name = self._frusta[place].name
        self.session.choose(through="" if name == self.session.view_state.through else name)

    def _fly(self) -> None:
        self._through = ""  # so that a second press flies again
        self.session.choose(through=FLIGHT)

    def _guided_camera(self, frame: int) -> OrbitCamera | None:
        """Give the orbit camera of the flight, or of the camera that is looked through, if either is chosen."""
        chosen = self.session.view_state.through
        if chosen == FLIGHT and any(frustum.learned for frustum in self._scene.frusta):
            return flight(self._scene, frame, self.flight.currentValue())
        for frustum in self._scene.frusta:
            if frustum.name == chosen:
                return through(frustum, frame)
        return None
