"""The widget of any workspace that has none of its own: it shows the workspace's cells, as a film of it would."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from viewshift.panels.contents import Curves, ImportanceMap, Picture, Scene3D, Scores
from viewshift.panels.packing import is_waiting, lack
from viewshift.panels.sheets import Cell, FlowKey, InkKey
from viewshift.workspaces.query import AnyQuery
from viewshift.workspaces.view_state import MODEL_ROLES
from viewshift_app.canvas.curves import CurvesView
from viewshift_app.canvas.importance import ImportanceView
from viewshift_app.canvas.legend import FlowLegend
from viewshift_app.canvas.picture import PictureView
from viewshift_app.canvas.scores import ScoresView
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import controls, label, tip
from viewshift_app.widgets.room import PACKED
from viewshift_app.widgets.scene_views import SceneViews
from viewshift_app.widgets.titled import InkLegend, Titled
from viewshift_app.workspaces.base import WorkspaceWidget

_GAP = 3  # pixels on each side of a cell


class CellView(QWidget):
    """Shows one cell, in the widget that suits its kind of panel."""

    def __init__(self, session: Session, cell: Cell, parent: QWidget) -> None:
        super().__init__(parent)
        self.cell = cell
        self.view: QWidget
        match cell.panel:
            case Scene3D():
                self.view = SceneViews(session)
            case Curves():
                self.view = CurvesView("", session.playback.seek)
            case ImportanceMap():
                self.view = ImportanceView(session.playback.seek)
            case Picture():
                self.view = PictureView()
            case Scores():
                self.view = ScoresView()
            case FlowKey():
                self.view = FlowLegend()
            case InkKey():
                self.view = InkLegend()
            case None:
                self.view = QWidget()
        needs_title = isinstance(cell.panel, Picture | ImportanceMap | Scores)
        self._titled = Titled("", self.view, centred=True) if needs_title else None
        layout = QVBoxLayout(self)
        layout.setContentsMargins(_GAP, _GAP, _GAP, _GAP)
        layout.addWidget(self._titled or self.view)

    def show_cell(self, cell: Cell) -> None:
        """Show another cell with the same kind of panel."""
        self.cell = cell
        self.view.show()
        if self._titled:
            self._titled.set_title(cell.title)
        match self.view, cell.panel:
            case SceneViews() as view, Scene3D() as scene:
                view.guide = lambda frame: cell.orbit_camera
                view.show_scenes([[("", scene)]])
                if cell.title:
                    view.views[0].set_title(cell.title)
            case CurvesView() as view, Curves() as curves:
                view.show_curves(curves)
            case ImportanceView() as view, ImportanceMap() as importance:
                view.show_importance(importance)
                view.setToolTip(tip(importance.about))
            case PictureView() as view, Picture() as picture:
                view.show_picture(picture, overlay=cell.overlay)
            case ScoresView() as view, Scores() as scores:
                view.show_scores(scores)
            case FlowLegend() as view, FlowKey(scale):
                view.show_scale(scale)
            case InkLegend() as view, InkKey(entries):
                view.show_entries(entries)

    def clear(self) -> None:
        """Show nothing until the next cell."""
        self.hide()
        if isinstance(self.view, CurvesView):  # these two may be enlarged, and are then not hidden with this widget
            self.view.show_curves(None)
        elif self._titled:
            self.view.hide()

    def show_frame(self, frame: int) -> None:
        """Move to that frame, if the panel has frames."""
        if isinstance(self.view, SceneViews | CurvesView | ImportanceView | PictureView):
            self.view.show_frame(frame)


class CellArea(QWidget):
    """Places each cell's view at the cell's share of this widget."""

    replacing = Signal()  # a view is about to be deleted

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.views: list[CellView] = []
        self._session = session
        self.setObjectName(PACKED)

    def show_cells(self, cells: Sequence[Cell]) -> bool:
        """Show these cells. Tell whether views had to be built, because the kinds of panel have changed.

        Cells that are waiting keep the layout of those before them, if they fit into it, so that nothing jumps.
        """
        pairs = list(zip(cells, self.views, strict=False))
        fits = all(cell.panel is None or type(cell.panel) is type(view.cell.panel) for cell, view in pairs)
        keeps_layout = len(cells) < len(self.views) and any(is_waiting(lack(cell.panel)) for cell in cells)
        must_build = not fits or (len(cells) != len(self.views) and not keeps_layout)
        if must_build:
            self.replacing.emit()
            for view in self.views:
                view.hide()
                view.deleteLater()
            self.views = [CellView(self._session, cell, self) for cell in cells]
        for view, cell in zip_longest(self.views, cells):
            if cell is None or cell.panel is None:
                view.clear()
            else:
                view.show_cell(replace(cell, box=view.cell.box) if keeps_layout and not must_build else cell)
                view.show()
        self._place_views()
        return must_build

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_views()

    def _place_views(self) -> None:
        width = self.width()
        height = self.height()
        for view in self.views:
            box = view.cell.box
            left, top = round(box.left * width), round(box.top * height)
            view.setGeometry(left, top, round(box.width * width), round(box.height * height))


class CellsWidget(WorkspaceWidget):
    """Shows the session's workspace from its cells, under a box for each model that its queries use."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.about = label(style="muted", wrap=True)
        self.area = CellArea(session)
        self.area.replacing.connect(self.panels_replaced)
        self.boxes = {role: self.model_box(role) for role in MODEL_ROLES}
        self.add_heading()
        for box in self.boxes.values():  # all four at once would widen the window
            box.hide()
        self.column.addWidget(self.area, 1)

    def add_heading(self) -> None:
        """Put the notes and the models' boxes above the cells. A subclass adds its own controls here."""
        self.heading(self.about, controls(*self.boxes.values()))

    def show_view_state(self) -> None:
        super().show_view_state()
        queries = self.session.workspace.queries(self.session.view_state)
        for role, box in self.boxes.items():
            box.setVisible(any(role in query.models for query in queries))
        self._show_cells()

    def show_answer(self, query: AnyQuery) -> None:
        self._show_cells()

    def show_frame(self, frame: int) -> None:
        for view in self.area.views:
            view.show_frame(frame)

    def show_to_others(self, public: bool) -> None:
        super().show_to_others(public)
        self._show_cells()

    def _show_cells(self) -> None:
        sheet = self.session.workspace.sheet(self.session.answers, with_errors=not self.is_public)
        self.about.setText(" ".join(sheet.notes))
        if self.area.show_cells(sheet.cells):
            self.panels_built.emit()
        self.show_frame(self.session.playback.frame)
