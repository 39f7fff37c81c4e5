"""A figure as a table of stills, and its layout on a page of a given width."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.drawing.palette import Palette
from viewshift.drawing.projection import shapes
from viewshift.errors import UserError
from viewshift.export import chart_drawing, scene_drawing
from viewshift.export.display_list import Clipped, Lines, Mark, Page, corners, line, middle
from viewshift.export.settings import FigureSettings
from viewshift.export.style import Style
from viewshift.geometry.cameras import Box
from viewshift.panels.contents import Picture, Scene3D

# Points.
TYPE = {"serif": 8.0, "sans": 7.0}  # which look equally large
_GAP = 1.6
_BLOCK_GAP = 6.0
_EDGE = 0.6
_PAD = 3.0
_NARROWEST = 14

_CROUCH = 1.4  # metres; someone lower than this is not blown up to fill a row
_PROBE = 1000  # the side of the picture in which a view is measured


@dataclass(frozen=True, eq=False)
class Still:
    """A frame of a picture, or of a 3D scene as an orbit camera sees it."""

    panel: Picture | Scene3D
    frame: int
    orbit_camera: OrbitCamera = field(default_factory=OrbitCamera)
    border: str | None = None  # an ink


@dataclass(frozen=True, eq=False)
class Row:
    """A labelled row of stills, one for each column of its block."""

    label: str
    stills: Sequence[Still]
    tallest: float = 96  # points. Rows of 3D views that have the same limit are drawn to one scale

    @property
    def scenes(self) -> list[Still]:
        return [still for still in self.stills if isinstance(still.panel, Scene3D)]


@dataclass(frozen=True, eq=False)
class ColumnGroup:
    """A block of the table: some columns under one heading, with their rows."""

    heading: str
    labels: Sequence[str]  # of its columns
    rows: Sequence[Row]


@dataclass(frozen=True, eq=False)
class Table:
    """All that a figure shows, with no word on sizes."""

    bands: Sequence[Sequence[ColumnGroup]]  # one below another. The blocks of a band stand side by side, with like rows
    key: Sequence[tuple[str, str]]  # names and inks
    notes: Sequence[str]
    flow_scale: int | None = None


def lay_out(table: Table, width: float, inks: Palette, settings: FigureSettings) -> Page:
    """Lay a table out on a page that is `width` points wide, and as tall as the table needs."""
    layout = _Layout(table, width, Style(inks, settings.font, TYPE[settings.font]), settings)
    return Page(width, layout.y, layout.marks, settings.font, None if settings.transparent else inks["background"])


def _extent(still: Still) -> np.ndarray:
    """Give left, top, right and bottom of all that a 3D view shows, in its probe picture; NaN if it is empty."""
    assert isinstance(still.panel, Scene3D)
    standless = tuple(replace(one, learned=True) for one in still.panel.frusta)  # a stand may run out of the picture
    strokes = shapes(replace(still.panel, frusta=standless), still.frame, still.orbit_camera, _PROBE, _PROBE).strokes
    kept = np.array([ink != "faint" for ink in strokes.inks], bool)
    if not kept.any():
        return np.full(4, np.nan)
    ends = strokes.ends[kept]
    reach = strokes.widths[kept, None, None] / 2
    return np.concatenate([(ends - reach).min((0, 1)), (ends + reach).max((0, 1))])


def _margins(row: Row, style: Style) -> tuple[float, float]:
    """Give the points to keep free at each side of a row's 3D views and below them: cameras have names there."""
    named = any(isinstance(still.panel, Scene3D) and still.panel.frusta for still in row.stills)
    return (style.size, 3 * style.size) if named else (_PAD, 2 * _PAD)


class _Layout:
    """Fills the page from the top. `y` is how far it has come."""

    def __init__(self, table: Table, width: float, style: Style, settings: FigureSettings) -> None:
        self.marks: list[Mark] = []
        self.y = _EDGE
        self._style = style
        self._settings = settings
        self._right = width - _EDGE
        rows = [row for band in table.bands for row in band[0].rows]
        lines = max(len(style.wrapped(row.label, 66 if row.scenes else 44)) for row in rows)
        self._left = min(lines, 3) * style.leading + _GAP if lines else _EDGE
        # The picture of each 3D view is the window's own, cropped: its camera is not moved to make it fit.
        self._extents: dict[Still, np.ndarray] = {}
        self._scales: dict[float, float] = {}
        for band in table.bands:
            for row in self._joined(band):
                self._measure(row, self._columns(band)[0].width)

        self._write([settings.title or ""], [Box(_EDGE, 0, self._right, 0)], style.scaled(1.125), after=_PAD)
        for band in table.bands:
            self._band(band)
        if table.flow_scale:
            spare = max(self._right - self._left - 300, 0) / 2
            room = self._take(3 * style.scaled(0.85).leading)
            box = replace(room, left=room.left + spare, right=room.right - spare)
            self.marks += chart_drawing.flow_key_marks(table.flow_scale, box, style.scaled(0.85))
        if table.key:
            self.marks += chart_drawing.key_marks(
                [(*entry, False) for entry in table.key], self._take(style.leading), style.scaled(0.875)
            )
        small = style.scaled(0.8125)
        foot = Box(self._left, 0, self._right, 0)
        self._write([small.packed(table.notes, foot.width)], [foot], small, "muted")
        self.y += _EDGE

    @staticmethod
    def _joined(band: Sequence[ColumnGroup]) -> list[Row]:
        rows = zip(*(block.rows for block in band), strict=True)
        return [replace(parts[0], stills=[still for part in parts for still in part.stills]) for parts in rows]

    def _columns(self, band: Sequence[ColumnGroup]) -> list[Box]:
        blocks = [index for index, block in enumerate(band) for _ in block.labels]
        step = (self._right - self._left + _GAP - (len(band) - 1) * _BLOCK_GAP) / len(blocks)
        if step < _NARROWEST:
            raise UserError(
                f"width: too narrow for {len(blocks)} columns; choose fewer frames or clips, or a wider one"
            )
        lefts = [self._left + column * step + block * _BLOCK_GAP for column, block in enumerate(blocks)]
        return [Box(left, 0, left + step - _GAP, 0) for left in lefts]

    def _measure(self, row: Row, width: float) -> None:
        """Find the crops and the scale of a row's 3D views. Each is centred on its own people, on one baseline."""
        if not row.scenes:
            return
        extents = np.ma.masked_invalid([_extent(still) for still in row.scenes])
        extents[:, 1] = extents[:, 1].min()
        extents[:, 3] = extents[:, 3].max()
        filled = extents.filled(np.array([0.45, 0.2, 0.55, 0.8]) * _PROBE)
        self._extents |= dict(zip(row.scenes, filled, strict=True))
        side, below = _margins(row, self._style)
        size = (filled[:, 2:] - filled[:, :2]).max(0)
        orbit_camera = row.scenes[0].orbit_camera
        tall = max(size[1], _CROUCH * orbit_camera.focal(_PROBE) / orbit_camera.distance)
        scale = min(max(width - 2 * side, width / 2) / size[0], (row.tallest - _PAD - below) / tall)
        self._scales[row.tallest] = min(self._scales.get(row.tallest, np.inf), float(scale))

    def _take(self, height: float) -> Box:
        self.y += height
        return Box(self._left, self.y - height, self._right, self.y)

    def _write(
        self, texts: Sequence[str], columns: Sequence[Box], style: Style, ink: str = "text", after: float = 0
    ) -> None:
        """Write texts side by side, in as many lines as the longest needs."""
        lines = max(len(style.wrapped(text, box.width)) for text, box in zip(texts, columns, strict=True))
        if lines:
            room = self._take(lines * style.leading)
            for text, box in zip(texts, columns, strict=True):
                self.marks += style.paragraph(text, replace(box, top=room.top, bottom=room.bottom), ink)
            self.y += after

    def _band(self, band: Sequence[ColumnGroup]) -> None:
        style = self._style
        columns = self._columns(band)
        ends = np.cumsum([len(block.labels) for block in band]).tolist()
        spans = [replace(columns[a], right=columns[b - 1].right) for a, b in zip([0, *ends], ends, strict=False)]
        labels = [label for block in band for label in block.labels]
        self._write([block.heading for block in band], spans, style, after=0.5)
        for block, span in zip(band, spans, strict=True):
            if block.heading and any(labels):
                self.marks.append(Lines(line(span.left, self.y, span.right, self.y), 0.35, style.inks["muted"]))
        self._write(labels, columns, style.scaled(0.875) if band[0].heading else style, after=0.5)
        for row in self._joined(band):
            room = self._take(self._height(row, columns[0].width))
            self.marks += style.paragraph(row.label, replace(room, left=0, right=self._left - _GAP), turned=True)
            for still, column in zip(row.stills, columns, strict=True):
                self._still(still, row, replace(column, top=room.top, bottom=room.bottom))
            self.y += _GAP
        self.y += _PAD - _GAP

    def _height(self, row: Row, width: float) -> float:
        if not row.scenes:
            return min(width, row.tallest)
        extent = self._extents[row.scenes[0]]
        return float(self._scales[row.tallest] * (extent[3] - extent[1]) + _PAD + _margins(row, self._style)[1])

    def _still(self, still: Still, row: Row, box: Box) -> None:
        style = self._style
        panel = still.panel
        settings = self._settings
        if isinstance(panel, Picture):
            self.marks += scene_drawing.picture_marks(
                panel, still.frame, box, style, settings.overlay, settings.hide_faces
            )
            if still.border:
                self.marks.append(scene_drawing.border(scene_drawing.picture_box(panel, box), style, still.border))
            return
        scale = self._scales[row.tallest]
        left, top, right, _ = self._extents[still]
        x = middle(box)[0] - scale * (left + right) / 2
        y = box.top + _PAD - scale * top
        view = Box(x, y, x + scale * _PROBE, y + scale * _PROBE)
        floor = scene_drawing.floor_marks(panel, still.orbit_camera, view, style, settings.transparent)
        marks = floor + scene_drawing.scene_marks(panel, still.frame, still.orbit_camera, view, style)
        self.marks.append(Clipped(box, [scene_drawing.trimmed(mark, box) for mark in marks]))
        self.marks.append(Lines(corners(box)[None], 0.3, style.inks["grid"]))
