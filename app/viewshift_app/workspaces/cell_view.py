"""Showing one cell: its panel in the view that suits its kind, under its title."""

from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QMargins, Signal
from PySide6.QtWidgets import QStackedLayout, QWidget

from viewshift.drawing.charts.legends import FlowKey, Legend
from viewshift.drawing.charts.lines import Curves
from viewshift.drawing.charts.scatter import Scatter
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.panels.clip_grid import ClipGrid
from viewshift.panels.contents import Picture, Scene3D
from viewshift.panels.packing import MESSAGE, lack, sentences
from viewshift.panels.sheets import Cell
from viewshift.panels.views import remark
from viewshift_app.canvas.chart_view import ChartView, KeyView
from viewshift_app.canvas.cloud_view import CloudView
from viewshift_app.canvas.line_plot import CurvesView
from viewshift_app.canvas.picture import PictureView
from viewshift_app.canvas.scatter import ScatterView
from viewshift_app.state.session import Session
from viewshift_app.widgets.titled import Titled
from viewshift_app.workspaces.empty_state import EmptyState
from viewshift_app.workspaces.grid_view import GridView

View = TypeVar("View", bound=QWidget)
_AROUND_CHART = QMargins(2, 0, 6, 2)


class CellView(Titled):
    """Shows a cell, and then the cells of the same name that follow it.

    Pictures, 3D scenes, curves, scatter plots and grids have painters of their own. Any other panel draws itself.
    """

    pointed = Signal(object)  # the row and column of a picture's pixel, or None

    def __init__(self, session: Session) -> None:
        super().__init__("", QWidget())
        self.cell = Cell(None)
        self.view = self.content  # that paints the panel
        self.in_grid = False  # whose headings take the place of its title
        self.column_is_tagged = False  # as synthetic, in its heading
        self._session = session
        self._views: dict[type[QWidget], Any] = {}
        self._stack = QStackedLayout(self.content)
        self._is_alone = False
        self._hide_faces = False
        self._large: tuple[object, Picture | None] = (None, None)  # a picture's frames, and the same with more pixels

    @property
    def is_under_headings(self) -> bool:
        """Whether the headings of a grid say what it shows."""
        return self.in_grid and not self._is_alone

    def show_cell(self, cell: Cell) -> None:
        """Show a cell. While its chart is awaited, the title and the key stay, so that nothing jumps."""
        self.cell = cell
        panel = cell.panel
        match panel:
            case Scene3D(message=message) if cell.name == MESSAGE:
                self._use(EmptyState).message.setText(message)
            case Scene3D():
                scene_view = self._use(CloudView)
                scene_view.turnable = cell.on_pick is not None
                scene_view.setAccessibleName(cell.heading)
                scene_view.show_scene(panel, scene_view.orbit_camera, scene_view.frame)
            case Picture():
                self._use(PictureView).show_picture(self._untagged(self._sharpest(panel)), cell.overlay)
            case Curves():
                self._use(CurvesView).show_curves(panel)
            case Scatter():
                self._use(ScatterView).show_chart(panel)
            case ClipGrid():
                self._use(GridView).show_grid(panel)
            case Legend() | FlowKey():
                self._use(KeyView).show_key(panel)
            case _ if panel is not None:
                self._use(ChartView).show_chart(panel)
                if ScatterView in self._views:
                    self._views[ScatterView].reset_zoom()
        self._show_card()

    def _show_card(self) -> None:
        """Show what stands around the panel."""
        cell, panel = self.cell, self.cell.panel
        if cell.heading or lack(panel) is None:
            about = cell.about or getattr(panel, "about", "")
            clip = self._session.clip
            short = cell.short or cell.heading.replace(remark(clip) if clip else "", "")  # the clip's title has a tag
            self.set_title(short, about if short == cell.heading else f"{cell.heading}. {about}")
            self.key.show_key(self._key())
        self.title.setVisible(bool(self.title.text()) and not self.is_under_headings)
        self.key.setVisible(self.key.key != Legend())
        self.set_outline("accent" if isinstance(panel, Picture) and panel.role == "source" else cell.outline)
        is_chart = isinstance(self.view, CurvesView | ScatterView | ChartView)
        self.content.setContentsMargins(_AROUND_CHART if is_chart else QMargins())
        self.content.setVisible(panel is not None)
        self.setAccessibleName(cell.heading)
        self.setProperty("panel", not isinstance(panel, Legend | FlowKey | None))

    def show_frame(self, frame: int, orbit_camera: OrbitCamera) -> None:
        """Move to that frame. A 3D scene is seen through that camera, unless its cell has its own."""
        if isinstance(self.view, CloudView):
            self.view.show_scene(self.view.scene, self.cell.orbit_camera or orbit_camera, frame)
            self.view.show_cloud(self.cell.cloud)  # no sooner, or its first shot would be through the last camera
        elif isinstance(self.view, PictureView | CurvesView | ChartView | GridView):
            self.view.show_frame(frame)

    def set_alone(self, is_alone: bool) -> None:
        """Take note of whether it fills the window. It then shows the key that it shares, and a sharper picture."""
        if is_alone != self._is_alone:
            self._is_alone = is_alone
            self.show_cell(self.cell)

    def set_hide_faces(self, hide: bool) -> None:
        self._hide_faces = hide
        for view in self._views.values():
            if isinstance(view, PictureView | CloudView) and view.hide_faces != hide:
                view.hide_faces = hide
                view.update()

    def _untagged(self, picture: Picture) -> Picture:
        """Take a picture's tag off, where the heading of its column or the clip's title says that it is synthetic."""
        if self._is_alone or not picture.rendered:
            return picture
        if self.in_grid and self.column_is_tagged:
            detail = " ".join(sentences([self.cell.heading, picture.caption, picture.detail]))
            return replace(picture, caption="", detail=detail, rendered=False)
        return replace(picture, rendered=not (self._session.clip and self._session.clip.rendered))

    def _key(self) -> Legend | FlowKey:
        if isinstance(self.cell.panel, Scatter):  # its painter leaves it out
            return self.cell.panel.legend
        return self.cell.key if self._is_alone and self.cell.key else Legend()

    def _use(self, kind: type[View]) -> View:
        """Bring the view of that class to the front. It is built when it is first needed."""
        if kind not in self._views:
            self._views[kind] = self._build(kind)
            self._stack.addWidget(self._views[kind])
            self.set_hide_faces(self._hide_faces)
        self.view = self._views[kind]
        self._stack.setCurrentWidget(self.view)
        return self._views[kind]

    def _build(self, kind: type[QWidget]) -> QWidget:
        session = self._session
        if kind is CurvesView:
            return CurvesView(session.seek)
        if kind is EmptyState:
            model = ("Open a model…", "A checkpoint, a classifier or stored results", session.model_wanted.emit)
            folder = ("Add a folder…", "More streams of this data, such as its skeletons", session.folder_wanted.emit)
            return EmptyState([model, folder])
        arguments: dict[type, list[Any]] = {ScatterView: [self._clip_name], GridView: [session]}
        view = kind(*arguments.get(kind, []))
        match view:
            case CloudView():
                view.orbit_camera_asked.connect(session.look)
                view.dragged.connect(self._pick)
            case PictureView():
                view.clicked.connect(partial(self._pick, None))
                view.pointed.connect(self.pointed)
            case ScatterView() | ChartView() | GridView():
                view.picked.connect(self._pick)
        return view

    def _pick(self, value: object) -> None:
        if self.cell.on_pick:
            self.cell.on_pick(self._session, value)

    def _clip_name(self, row: int) -> str:
        clip = self._session.catalogue.clips[row]
        return f"{clip.name}, {clip.action}"

    def _sharpest(self, picture: Picture) -> Picture:
        """Give the picture to show. If it fills the window, a worker makes it again with more pixels."""
        session = self._session
        larger = self.cell.larger
        wanted = picture.frames if self._is_alone and larger else None

        def show(large: Picture) -> None:
            self._large = (wanted, large)
            self.show_cell(self.cell)

        if wanted is not self._large[0]:
            self._large = (wanted, None)
            queue = ("large picture", id(self))
            session.jobs.cancel(queue)
            if larger and wanted is not None:
                session.jobs.start(queue, lambda progress: [larger(progress)], show, session.error.emit)
        return picture if self._large[1] is None else replace(self._large[1], role=picture.role)
