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
_GAP, _BLOCK_GAP, _EDGE, _PAD = 1.6, 6.0, 0.6, 3.0
_NARROWEST = 14

_CROUCH = 1.4  # metres; someone lower than this is not blown up to fill a row
_PROBE = 1000  # the side of the picture in which a view is measured


@dataclass(frozen=True, eq=False)
class Still:
    """A frame of a picture, or of a space through an eye."""

    panel: Picture | Scene3D
    frame: int
    eye: OrbitCamera = field(default_factory=OrbitCamera)
    border: str | None = None  # an ink


@dataclass(frozen=True, eq=False)
class Row:
    label: str
    stills: Sequence[Still]
    tallest: float = 96  # points. Rows of 3D views that have the same limit are drawn to one scale

    @property
    def spaces(self) -> list[Still]:
        return [still for still in self.stills if isinstance(still.panel, Scene3D)]


@dataclass(frozen=True, eq=False)
class Block:
    heading: str
    labels: Sequence[str]  # of its columns
    rows: Sequence[Row]


@dataclass(frozen=True, eq=False)
class Table:
    bands: Sequence[Sequence[Block]]  # one below another. The blocks of a band stand side by side, with like rows
    key: Sequence[tuple[str, str]]  # names and inks
    notes: Sequence[str]
    flow_scale: int | None = None


def lay_out(table: Table, width: float, inks: Palette, settings: FigureSettings) -> Page:
    """The page is as tall as the table needs."""
    layout = _Layout(table, width, Style(inks, settings.font, TYPE[settings.font]), settings)
    return Page(width, layout.y, layout.marks, settings.font, None if settings.transparent else inks["background"])


def _extent(still: Still) -> np.ndarray:
    """Left, top, right and bottom of all that a 3D view shows, in its probe picture; NaN if it is empty."""
    assert isinstance(still.panel, Scene3D)
    standless = tuple(replace(one, learned=True) for one in still.panel.frusta)  # a stand may run out of the picture
    strokes = shapes(replace(still.panel, frusta=standless), still.frame, still.eye, _PROBE, _PROBE).strokes
    kept = np.array([ink != "faint" for ink in strokes.inks], bool)
    if not kept.any():
        return np.full(4, np.nan)
    ends, reach = strokes.ends[kept], strokes.widths[kept, None, None] / 2
    return np.concatenate([(ends - reach).min((0, 1)), (ends + reach).max((0, 1))])


def _margins(row: Row, pen: Style) -> tuple[float, float]:
    """Points to keep free at each side of a row's 3D views and below them: cameras have names there."""
    named = any(isinstance(still.panel, Scene3D) and still.panel.frusta for still in row.stills)
    return (pen.size, 3 * pen.size) if named else (_PAD, 2 * _PAD)


class _Layout:
    """Fills the page from the top. `y` is how far it has come."""

    def __init__(self, table: Table, width: float, pen: Style, settings: FigureSettings) -> None:
        self.marks: list[Mark] = []
        self.y = _EDGE
        self._pen, self._settings, self._right = pen, settings, width - _EDGE
        rows = [row for band in table.bands for row in band[0].rows]
        lines = max(len(pen.wrapped(row.label, 66 if row.spaces else 44)) for row in rows)
        self._left = min(lines, 3) * pen.leading + _GAP if lines else _EDGE
        # The picture of each 3D view is the window's own, cropped: its eye is not moved to make it fit.
        self._extents: dict[Still, np.ndarray] = {}
        self._scales: dict[float, float] = {}
        for band in table.bands:
            for row in self._joined(band):
                self._measure(row, self._columns(band)[0].width)

        self._write([settings.title or ""], [Box(_EDGE, 0, self._right, 0)], pen.scaled(1.125), after=_PAD)
        for band in table.bands:
            self._band(band)
        if table.flow_scale:
            spare = max(self._right - self._left - 300, 0) / 2
            room = self._take(3 * pen.scaled(0.85).leading)
            box = replace(room, left=room.left + spare, right=room.right - spare)
            self.marks += chart_drawing.flow_key_marks(table.flow_scale, box, pen.scaled(0.85))
        if table.key:
            self.marks += chart_drawing.key_marks(
                [(*entry, False) for entry in table.key], self._take(pen.leading), pen.scaled(0.875)
            )
        small, foot = pen.scaled(0.8125), Box(self._left, 0, self._right, 0)
        self._write([small.packed(table.notes, foot.width)], [foot], small, "muted")
        self.y += _EDGE

    @staticmethod
    def _joined(band: Sequence[Block]) -> list[Row]:
        rows = zip(*(block.rows for block in band), strict=True)
        return [replace(parts[0], stills=[still for part in parts for still in part.stills]) for parts in rows]

    def _columns(self, band: Sequence[Block]) -> list[Box]:
        blocks = [index for index, block in enumerate(band) for _ in block.labels]
        step = (self._right - self._left + _GAP - (len(band) - 1) * _BLOCK_GAP) / len(blocks)
        if step < _NARROWEST:
            raise UserError(
                f"width: too narrow for {len(blocks)} columns; choose fewer frames or clips, or a wider one"
            )
        lefts = [self._left + column * step + block * _BLOCK_GAP for column, block in enumerate(blocks)]
        return [Box(left, 0, left + step - _GAP, 0) for left in lefts]

    def _measure(self, row: Row, width: float) -> None:
        """Each view is centred on its own people, and all share the row's top and bottom."""
        if not row.spaces:
            return
        extents = np.ma.masked_invalid([_extent(still) for still in row.spaces])
        extents[:, 1], extents[:, 3] = extents[:, 1].min(), extents[:, 3].max()
        filled = extents.filled(np.array([0.45, 0.2, 0.55, 0.8]) * _PROBE)
        self._extents |= dict(zip(row.spaces, filled, strict=True))
        (side, below), size = _margins(row, self._pen), (filled[:, 2:] - filled[:, :2]).max(0)
        eye = row.spaces[0].eye
        tall = max(size[1], _CROUCH * eye.focal(_PROBE) / eye.distance)
        scale = min(max(width - 2 * side, width / 2) / size[0], (row.tallest - _PAD - below) / tall)
        self._scales[row.tallest] = min(self._scales.get(row.tallest, np.inf), float(scale))

    def _take(self, height: float) -> Box:
        self.y += height
        return Box(self._left, self.y - height, self._right, self.y)

    def _write(
        self, texts: Sequence[str], columns: Sequence[Box], pen: Style, ink: str = "text", after: float = 0
    ) -> None:
        """Side by side, in as many lines as the longest needs."""
        if lines := max(len(pen.wrapped(text, box.width)) for text, box in zip(texts, columns, strict=True)):
            room = self._take(lines * pen.leading)
            for text, box in zip(texts, columns, strict=True):
                self.marks += pen.paragraph(text, replace(box, top=room.top, bottom=room.bottom), ink)
            self.y += after

    def _band(self, band: Sequence[Block]) -> None:
        pen, columns = self._pen, self._columns(band)
        ends = np.cumsum([len(block.labels) for block in band]).tolist()
        spans = [replace(columns[a], right=columns[b - 1].right) for a, b in zip([0, *ends], ends, strict=False)]
        labels = [label for block in band for label in block.labels]
        self._write([block.heading for block in band], spans, pen, after=0.5)
        for block, span in zip(band, spans, strict=True):
            if block.heading and any(labels):
                self.marks.append(Lines(line(span.left, self.y, span.right, self.y), 0.35, pen.inks["muted"]))
        self._write(labels, columns, pen.scaled(0.875) if band[0].heading else pen, after=0.5)
        for row in self._joined(band):
            room = self._take(self._height(row, columns[0].width))
            self.marks += pen.paragraph(row.label, replace(room, left=0, right=self._left - _GAP), turned=True)
            for still, column in zip(row.stills, columns, strict=True):
                self._still(still, row, replace(column, top=room.top, bottom=room.bottom))
            self.y += _GAP
        self.y += _PAD - _GAP

    def _height(self, row: Row, width: float) -> float:
        if not row.spaces:
            return min(width, row.tallest)
        extent = self._extents[row.spaces[0]]
        return float(self._scales[row.tallest] * (extent[3] - extent[1]) + _PAD + _margins(row, self._pen)[1])

    def _still(self, still: Still, row: Row, box: Box) -> None:
        pen, panel, settings = self._pen, still.panel, self._settings
        if isinstance(panel, Picture):
            self.marks += scene_drawing.picture_marks(
                panel, still.frame, box, pen, settings.overlay, settings.hide_faces
            )
            self.marks += (
                [scene_drawing.border(scene_drawing.picture_box(panel, box), pen, still.border)] if still.border else []
            )
            return
        scale, (left, top, right, _) = self._scales[row.tallest], self._extents[still]
        x, y = middle(box)[0] - scale * (left + right) / 2, box.top + _PAD - scale * top
        view = Box(x, y, x + scale * _PROBE, y + scale * _PROBE)
        floor = scene_drawing.floor_marks(panel, still.eye, view, pen, settings.transparent)
        marks = floor + scene_drawing.space_marks(panel, still.frame, still.eye, view, pen)
        self.marks.append(Clipped(box, [scene_drawing.trimmed(mark, box) for mark in marks]))
        self.marks.append(Lines(corners(box)[None], 0.3, pen.inks["grid"]))
