"""Several 3D views, each under its title. Orbiting or zooming one does the same to all."""

from collections.abc import Callable

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QPushButton

from viewshift.drawing.orbit_camera import OrbitCamera, home
from viewshift.panels.contents import Scene3D
from viewshift.workspaces.common_cells import SceneRows, scene_title
from viewshift_app.canvas.scene_view import SceneView
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button
from viewshift_app.widgets.room import Fitting, is_withheld, offer


def reset_button(session: Session) -> QPushButton:
    """Make the button that frames the 3D scenes anew."""
    about = "Drag to orbit, scroll to zoom, Shift-drag to pan. R or a double click resets too."
    return button("Reset view", about, lambda: session.look(None))


class SceneViews(Fitting):
    """A grid of 3D views that share one orbit camera."""

    def __init__(self, session: Session, make_view: Callable[[], SceneView] = SceneView) -> None:
        super().__init__()
        self.views: list[SceneView] = []  # those on show, row by row
        self.held: dict[int, int] = {}  # a frame for some columns to stay at
        self.guide: Callable[[int], OrbitCamera | None] = lambda frame: None  # overrules the session's
        self._session = session
        self._rows: list[list[tuple[str, Scene3D]]] = []
        self._home = OrbitCamera()
        self._shape = (1, 1)  # the numbers of rows and columns that are not hidden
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
            view.show()
        for (r, c), view in self._cells.items():
            is_used = (r, c) in places
            if is_used == is_withheld(view):
                offer(view, is_used)
                view.setVisible(is_used)
            title, scene = places.get((r, c), ("", Scene3D()))
            view.set_title(scene_title(title, scene))
            view.show_scene(scene, view.orbit_camera, view.frame)
        self.views = [self._cells[place] for place in places]
        self.fit()
        if reframe:
            self._reframe()
        else:
            self.show_frame(self._session.playback.frame)

    def show_frame(self, frame: int) -> None:
        orbit_camera = self.orbit_camera
        for (_, column), view in self._cells.items():
            view.show_scene(view.scene, orbit_camera, self.held.get(column, frame))

    def fit(self) -> None:
        shown = [place for place, view in self._cells.items() if not view.isHidden()]
        rows = {r for r, _ in shown}
        columns = {c for _, c in shown}
        for r, c in self._cells:
            self._grid.setRowStretch(r, r in rows)
            self._grid.setColumnStretch(c, c in columns)
        if shown and self._shape != (len(rows), len(columns)):
            self._shape = (len(rows), len(columns))
            self._reframe()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._reframe()

    def _reframe(self) -> None:
        scenes = [scene for row in self._rows for _, scene in row]
        if any(map(len, scenes)):
            rows, columns = self._shape
            self._home = home(scenes, self.width() * rows / columns / max(self.height(), 1))
        self.show_frame(self._session.playback.frame)
