"""Several 3D views, each under its title. Orbiting or zooming one does the same to all."""

from collections.abc import Callable

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from viewshift.drawing.orbit_camera import OrbitCamera, home
from viewshift.panels.contents import Scene3D
from viewshift.workspaces.common_cells import SceneRows, scene_title
from viewshift_app.canvas.scene_view import SceneView
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button


def reset_button(session: Session) -> QPushButton:
    """Make the button that frames the 3D scenes anew."""
    about = "Drag to orbit, scroll to zoom, Shift-drag to pan. R or a double click resets too."
    return button("Reset view", about, lambda: session.look(None))


class SceneViews(QWidget):
    """A grid of 3D views that share one orbit camera."""

    def __init__(self, session: Session, make_view: Callable[[], SceneView] = SceneView) -> None:
        super().__init__()
        self.views: list[SceneView] = []  # those on show, row by row
        self.held: dict[int, int] = {}  # a frame for some columns to stay at
        self.guide: Callable[[int], OrbitCamera | None] = lambda frame: None  # overrules the session's
        self._session = session
        self._rows: list[list[tuple[str, Scene3D]]] = []
        self._home = OrbitCamera()
        self._make_view = make_view
        self._cells: dict[tuple[int, int], SceneView] = {}
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(4)
        self.setProperty("panel", True)

    @property
    def orbit_camera(self) -> OrbitCamera:
        """The viewpoint now: the guide's, else the user's, else one that frames all the scenes."""
        return self.guide(self._session.playback.frame) or self._session.orbit_camera or self._home

    def show_scenes(self, rows: SceneRows, reframe: bool = True) -> None:
        """Show these scenes. Without `reframe`, the viewpoint that framed the last ones stays."""
        self._rows = [list(row) for row in rows]
        places = {(r, c): cell for r, row in enumerate(rows) for c, cell in enumerate(row)}
        for place in places.keys() - self._cells.keys():
            view = self._make_view()
            self._cells[place] = view
            view.orbit_camera_asked.connect(self._session.look)
            self._grid.addWidget(view, *place)
        for (r, c), view in self._cells.items():
            view.setVisible((r, c) in places)
            self._grid.setRowStretch(r, r < len(rows))
            self._grid.setColumnStretch(c, c < len(rows[0]))
            title, scene = places.get((r, c), ("", Scene3D()))
            view.set_title(scene_title(title, scene))
            view.show_scene(scene, view.orbit_camera, view.frame)
        self.views = [self._cells[place] for place in places]
        if reframe:
            self._reframe()
        else:
            self.show_frame(self._session.playback.frame)

    def show_frame(self, frame: int) -> None:
        orbit_camera = self.orbit_camera
        for (_, column), view in self._cells.items():
            view.show_scene(view.scene, orbit_camera, self.held.get(column, frame))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._reframe()

    def _reframe(self) -> None:
        scenes = [scene for row in self._rows for _, scene in row]
        if any(map(len, scenes)):
            self._home = home(scenes, self.width() * len(self._rows) / len(self._rows[0]) / max(self.height(), 1))
        self.show_frame(self._session.playback.frame)
