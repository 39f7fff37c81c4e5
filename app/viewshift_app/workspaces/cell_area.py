"""Placing a sheet's cells in the window, and moving them all with the timeline and the orbit camera."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QVariantAnimation, Signal
from PySide6.QtGui import QCursor, QResizeEvent
from PySide6.QtWidgets import QToolTip, QVBoxLayout, QWidget

from viewshift.drawing.charts.chart import Chart
from viewshift.drawing.orbit_camera import OrbitCamera, home, through
from viewshift.panels.camera_room import flight
from viewshift.panels.contents import Scene3D
from viewshift.panels.packing import lack
from viewshift.panels.sheets import Cell, can_fly
from viewshift.workspaces.query import LOADING
from viewshift.workspaces.view_state import FLIGHT
from viewshift_app.canvas.picture import PictureView
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import readout_tip
from viewshift_app.workspaces.cell_view import CellView
from viewshift_app.workspaces.grid_headings import GridHeading, synthetic_tag
from viewshift_app.workspaces.placing import Places, place


class CellArea(QWidget):
    """Shows each cell at its proportion of this widget. A cell's view is kept for the next cell of that name."""

    split_moved = Signal(int)  # where the cells beside a grid of pictures begin; 0 if there are not both

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.views: dict[str, CellView] = {}  # of the cells on show, by name
        self.headings: list[GridHeading] = []  # of the columns, then of the rows, then spare ones
        # The flight rests at the real camera while its value is below 0.
        self.flight = QVariantAnimation(self, startValue=-0.15, endValue=1.0, duration=3500)
        self._session = session
        self._built: dict[str, tuple[QWidget, CellView]] = {}  # each in a slot, which stays when the view is enlarged
        self._placed: dict[str, Cell] = {}  # the cells that the places were made for
        self._places = Places()
        self._home = OrbitCamera()  # frames all the 3D scenes
        self._framed: object = None
        self._through = ""
        self._enlarged: QWidget | None = None
        self._hide_faces = False
        self._pointed: tuple[CellView, tuple[int, int]] | None = None

        self.flight.valueChanged.connect(lambda _: self.show_frame())
        self.setMinimumSize(400, 240)

    def show_cells(self, cells: Sequence[Cell], keep_places: bool) -> None:
        """Show these cells. With `keep_places`, the layout stays as it is, if it has a place for each filled one."""
        named = {cell.name or f"cell {index}": cell for index, cell in enumerate(cells)}
        keep_places = keep_places and all(
            name in self.views or lack(cell.panel) is not None for name, cell in named.items()
        )
        if not keep_places:
            self._placed = named
            self.views = {name: self._view(name) for name in named}
            self._place_views()
        self._head_grid(self._placed | named, keep_places)
        for name, view in self.views.items():
            view.show_cell(named.get(name) or Cell(Chart("", lacks=LOADING)))
        for name, (slot, view) in self._built.items():
            slot.setVisible(name in self.views)
            if name not in self.views and view.cell.panel is not None:
                view.show_cell(Cell(None))
        self.show_enlarged(self._enlarged)
        self._follow_flight()
        self._frame_scenes()

    def show_frame(self) -> None:
        """Move every panel to the session's frame, and every 3D scene to its viewpoint."""
        frame = self._session.frame
        camera = self.guided_camera() or self._session.orbit_camera or self._home
        for cell_view in self.views.values():
            cell_view.show_frame(frame, camera)
        if self._pointed:
            self._point_at(*self._pointed)

    def show_enlarged(self, panel: QWidget | None) -> None:
        """Take note of the panel that fills the window. So does a camera's picture with no other, and no 3D scene."""
        self._enlarged = panel
        main = [view for view in self.views.values() if view.cell.larger or isinstance(view.cell.panel, Scene3D)]
        for _, view in self._built.values():
            view.set_alone(view is panel or (main == [view] and view.cell.larger is not None))

    def set_hide_faces(self, hide: bool) -> None:
        self._hide_faces = hide
        for _, view in self._built.values():
            view.set_hide_faces(hide)

    def guided_camera(self) -> OrbitCamera | None:
        """Give the orbit camera of the flight, or of the camera that is looked through, if either is chosen."""
        for scene in self._scenes().values():
            if self._through == FLIGHT and scene.whole_room and can_fly(scene):
                return flight(scene, self._session.frame, self.flight.currentValue())
            for frustum in scene.frusta:
                if scene.whole_room and frustum.name == self._through:
                    return through(frustum, self._session.frame)
        return None

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_views()
        self._frame_scenes()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._place_views()

    def _view(self, name: str) -> CellView:
        if name not in self._built:
            slot = QWidget(self)
            view = CellView(self._session)
            layout = QVBoxLayout(slot)
            layout.setContentsMargins(0, 0, 0, 0)
            layout.addWidget(view)
            view.set_hide_faces(self._hide_faces)
            view.pointed.connect(lambda pixel: self._point_at(view, pixel))
            self._built[name] = slot, view
        return self._built[name][1]

    def _place_views(self) -> None:
        room = self.fontMetrics().height() + 6  # of a heading
        self._places = places = place(self._placed, self.size(), room)
        for name, rectangle in places.cells.items():
            self._built[name][0].setGeometry(rectangle)
        self.headings += [GridHeading(self) for _ in places.headings[len(self.headings) :]]
        for index, heading in enumerate(self.headings):
            heading.setVisible(index < len(places.headings))
        for heading, rectangle in zip(self.headings, places.headings, strict=False):
            heading.setGeometry(rectangle)
        self.split_moved.emit(places.split)

    def _head_grid(self, cells: dict[str, Cell], keep_empty: bool) -> None:
        """Write the headings of a grid of pictures, and tell its cells what they need not say themselves.

        With `keep_empty`, a column that has no picture yet keeps its heading.
        """
        columns, rows = self._places.columns, self._places.rows
        for name, view in self.views.items():
            view.in_grid = any(name in names for names in columns)
        for heading, names in zip(self.headings, columns, strict=False):
            column = [cells[name] for name in names]
            if not keep_empty or any(lack(cell.panel) is None for cell in column):
                heading.show_column(column)
            for name in names:
                self.views[name].column_is_tagged = bool(synthetic_tag(column))
        for heading, names in zip(self.headings[len(columns) :], rows, strict=False):
            heading.show_row([self._placed[name] for name in names])

    def _scenes(self) -> dict[str, Scene3D]:
        panels = {name: view.cell.panel for name, view in self.views.items()}
        return {name: panel for name, panel in panels.items() if isinstance(panel, Scene3D) and len(panel)}

    def _follow_flight(self) -> None:
        if self._session.view_state.through != self._through:
            self._through = self._session.view_state.through
            self.flight.stop()
            if self._through == FLIGHT:
                self.flight.start()

    def _frame_scenes(self) -> None:
        """Fit the home camera to the scenes. If one can be dragged, only a new clip moves it, or it would zoom."""
        scenes = self._scenes()
        if scenes:
            places = [self._places.cells[name] for name in scenes]
            aspect = min(one.width() / max(one.height(), 1) for one in places)
            framed = (self._session.clip, tuple(scenes), aspect)
            if framed != self._framed or not any(self.views[name].cell.on_pick for name in scenes):
                self._framed = framed
                self._home = home(scenes.values(), aspect)
        self.show_frame()

    def _point_at(self, pointed: CellView, pixel: tuple[int, int] | None) -> None:
        """Mark that pixel in all the pictures that have a readout, and tell its values. None clears both."""
        if not (pointed.cell.readout or self._pointed):
            return
        self._pointed = None
        if pixel and pointed.cell.readout and lack(pointed.cell.panel) is None:
            self._pointed = pointed, pixel
            lines = pointed.cell.readout(self._session.frame, *pixel).splitlines()
            QToolTip.showText(QCursor.pos(), readout_tip(lines), pointed)
        else:
            QToolTip.hideText()
        for cell_view in self.views.values():
            if cell_view.cell.readout and isinstance(cell_view.view, PictureView):
                cell_view.view.mark = pixel if self._pointed else None
                cell_view.view.update()
