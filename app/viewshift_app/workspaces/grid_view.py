"""A grid of clips that scrolls. Only the tiles in sight are made, by a worker."""

from collections import OrderedDict
from collections.abc import Iterator

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QHideEvent, QMouseEvent, QPainter, QPen, QResizeEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar

from viewshift.clip import Clip
from viewshift.drawing.tiles import Tile, TileLayout
from viewshift.geometry.cameras import Box
from viewshift.panels.clip_grid import ClipGrid, TileMaker
from viewshift.progress import Progress, tracked
from viewshift_app import theme
from viewshift_app.canvas.layered import Layered
from viewshift_app.canvas.marks import as_rectangle, paint_marks, style_of
from viewshift_app.state.session import Session

_MARGIN = 6  # pixels
_KEPT = 400  # tiles


class GridView(Layered):
    """Plays the tiles in sight. `picked` gives the clip that is clicked."""

    picked = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.grid = ClipGrid((), TileMaker(()))
        self.tiles: OrderedDict[Clip, Tile] = OrderedDict()  # the last seen at the end
        self.bar = QScrollBar(self)
        self._session = session
        self._asked: list[Clip] = []  # of the worker
        self._shown: list[tuple[int, Clip]] = []  # with their places in the grid
        self._pointed: Clip | None = None
        self._frame = 0
        self.bar.valueChanged.connect(self._follow)
        self.setMouseTracking(True)

    @property
    def tile_layout(self) -> TileLayout:
        """Where the tiles lie, as far as it is scrolled."""
        right = self.width() - self.bar.sizeHint().width()
        return self.grid.layout(Box(_MARGIN, _MARGIN - self.bar.value(), right, 0), style_of(self))

    def show_grid(self, grid: ClipGrid) -> None:
        """Show these clips. It stays where it was scrolled to while they begin with the same one."""
        last, self.grid = self.grid, grid
        if grid.maker is not last.maker:
            self.tiles.clear()
            self._asked = []
        if grid.clips[:1] != last.clips[:1]:
            self.bar.setValue(0)
        self._follow()

    def show_frame(self, frame: int) -> None:
        self._frame = frame
        self.update()

    def paint_still(self, painter: QPainter) -> None:
        layout = self.tile_layout
        style = style_of(self)
        for index, clip in self._shown:
            paint_marks(painter, layout.still_marks(self.tiles.get(clip) or Tile(clip.action, clip.name), index, style))

    def paint_moving(self, painter: QPainter) -> None:
        layout = self.tile_layout
        style = style_of(self)
        for index, clip in self._shown:
            if clip in self.tiles:
                paint_marks(painter, layout.body_marks(self.tiles[clip], index, self._frame, style))
            if clip in (self._pointed, self._session.clip):
                painter.setPen(QPen(theme.colour("text" if clip is self._pointed else "grid"), 1))
                painter.drawRoundedRect(as_rectangle(layout.place(index)), 0.45 * style.size, 0.45 * style.size)

    def resizeEvent(self, event: QResizeEvent) -> None:
        width = self.bar.sizeHint().width()
        self.bar.setGeometry(self.width() - width, 0, width, self.height())
        self._follow()

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        self._session.jobs.cancel(("tiles", id(self)))
        self._asked = []

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.bar.setValue(self.bar.value() - (event.pixelDelta().y() or event.angleDelta().y()))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        clip = self._pointed = self._clip_at(event)
        self.setCursor(Qt.CursorShape.PointingHandCursor if clip else Qt.CursorShape.ArrowCursor)
        tile = self.tiles.get(clip) if clip else None
        self.show_readout(event, self.grid.maker.readout(tile) if tile else [])
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointed = None
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (clip := self._clip_at(event)):
            self.picked.emit(clip)

    def _clip_at(self, event: QMouseEvent) -> Clip | None:
        return dict(self._shown).get(self.tile_layout.index_at(event.position().x(), event.position().y()))

    def _follow(self) -> None:
        """Find the tiles in sight, and ask for those that are missing, with the next row."""
        layout = self.tile_layout
        clips = self.grid.clips
        self.bar.setRange(0, max(round(layout.whole_height(len(clips))) + 2 * _MARGIN - self.height(), 0))
        self.bar.setPageStep(self.height())
        self.bar.setSingleStep(round(layout.height))
        self.bar.setVisible(self.bar.maximum() > 0)
        first = max(self.tile_layout.index_at(_MARGIN, 0), 0)
        end = self.tile_layout.index_at(_MARGIN, max(self.height(), _MARGIN)) + layout.columns
        self._shown = list(enumerate(clips[first:end], first))
        wanted = clips[first : end + layout.columns]
        for clip in self.tiles.keys() & wanted:
            self.tiles.move_to_end(clip)
        missing = [clip for clip in wanted if clip not in self.tiles]
        if self.isVisible() and missing and missing != [clip for clip in self._asked if clip not in self.tiles]:
            self._ask_for(missing, layout.columns)
        self.renew()

    def _ask_for(self, clips: list[Clip], at_once: int) -> None:
        maker = self.grid.maker

        def make(progress: Progress) -> Iterator[dict[Clip, Tile]]:
            for start in range(0, len(clips), at_once):
                yield {clip: maker.tile(clip) for clip in tracked(clips[start : start + at_once], "", progress)}

        def take(tiles: dict[Clip, Tile]) -> None:
            if maker is self.grid.maker:
                self.tiles.update(tiles)
                while len(self.tiles) > max(_KEPT, 2 * len(self._shown)):
                    self.tiles.popitem(last=False)
                self.renew()

        self._asked = clips
        self._session.jobs.start(("tiles", id(self)), make, take, self._session.error.emit)
