"""Laying a table of stills out on a page of a given width, and no taller than a given height."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

import numpy as np

from viewshift.drawing.charts.legends import FlowKey, Legend
from viewshift.drawing.display_list import Clipped, Fill, Lines, Mark, Page, corners, line, middle
from viewshift.drawing.palette import Palette
from viewshift.drawing.projection import shapes
from viewshift.drawing.style import Style
from viewshift.errors import UserError
from viewshift.export import scene_drawing
from viewshift.export.figure.page_frame import EDGE, PAD, PageWriter
from viewshift.export.figure.pictures.annotations import annotation_marks, projected
from viewshift.export.figure.pictures.contents import ColumnGroup, PictureTable, Row, Still
from viewshift.export.figure.settings import FigureSettings
from viewshift.geometry.cameras import Box
from viewshift.panels.contents import Picture, Scene3D

# Points.
_GAP = 1.6
_BLOCK_GAP = 6.0
_NARROWEST = 14

_CROUCH = 1.4  # metres; someone lower than this is not blown up to fill a row
_PROBE = 1000  # the side of the picture in which a view is measured
_SHARES = np.linspace(1, 0.32, 35).tolist()  # of their usual height, that rows are tried at. Less is illegible


def lay_out(
    table: PictureTable, notes: Sequence[str], width: float, palette: Palette, settings: FigureSettings
) -> Page:
    """Lay a table out on a page that is `width` points wide. Its rows shrink until it fits, while they stay legible."""
    table = replace(table, bands=[_with_rendered_rows_named(band) for band in table.bands])
    rows = [row for band in table.bands for block in band for row in block.rows]
    extents = {still: _extent(still) for row in rows for still in row.scenes}
    for row in rows:
        if row.scenes and not row.centred:
            own = np.array([extents[still] for still in row.scenes])
            whole = np.concatenate([np.fmin.reduce(own[:, :2]), np.fmax.reduce(own[:, 2:])])
            extents |= dict.fromkeys(row.scenes, whole)

    def page(share: float, draws: bool) -> Page:
        layout = _Layout(table, PageWriter(width, palette, settings), settings, extents, share)
        return layout.page(notes, draws)

    fitting = (share for share in _SHARES if page(share, draws=False).height <= settings.height_in_points)
    return page(next(fitting, _SHARES[-1]), draws=True)


def _with_rendered_rows_named(band: Sequence[ColumnGroup]) -> list[ColumnGroup]:
    """Say in its label that a row is rendered, if all of it is. In any other row, each rendered still says so."""
    blocks: list[list[Row]] = [[] for _ in band]
    for parts in zip(*(block.rows for block in band), strict=True):
        stills = [still for part in parts for still in part.stills]
        # Only a row of pictures has labels that differ between its blocks.
        label = parts[0].label if len({part.label for part in parts}) == 1 else "Picture"
        is_rendered = bool(stills) and all(still.rendered for still in stills)
        if is_rendered and "rendered" not in label.lower():
            label = f"{label} (rendered)" if label else "Rendered"
        for rows, part in zip(blocks, parts, strict=True):
            own = [replace(still, rendered=False) for still in part.stills] if is_rendered else part.stills
            rows.append(replace(part, label=label, stills=own))
    return [replace(block, rows=rows) for block, rows in zip(band, blocks, strict=True)]


def _extent(still: Still) -> np.ndarray:
    """Give left, top, right and bottom of all that a 3D view shows, in its probe picture; NaN if it is empty."""
    assert isinstance(still.panel, Scene3D)
    standless = tuple(replace(one, learned=True) for one in still.panel.frusta)  # a stand may run out of the picture
    strokes = shapes(replace(still.panel, frusta=standless), still.frame, still.orbit_camera, _PROBE, _PROBE).strokes
    kept = np.array([colour_name != "faint" for colour_name in strokes.colour_names], bool)
    ends = strokes.ends[kept]
    reach = strokes.widths[kept, None, None] / 2
    annotated = projected(still.annotations.points, still.orbit_camera, Box(0, 0, _PROBE, _PROBE))
    points = np.concatenate([(ends - reach).reshape(-1, 2), (ends + reach).reshape(-1, 2), annotated])
    return np.concatenate([points.min(0), points.max(0)]) if len(points) else np.full(4, np.nan)


def _margin(row: Row, style: Style) -> float:
    """Give the points to keep free round a row's 3D views. Names need room."""
    return 1.2 * style.size if any(still.annotations.names for still in row.stills) else PAD


def _joined(parts: Sequence[Row]) -> Row:
    """Make one row of the like rows of a band's blocks."""
    return replace(parts[0], stills=[still for part in parts for still in part.stills])


class _Layout:
    """A table on a page, with its rows at a share of their usual height."""

    def __init__(
        self,
        table: PictureTable,
        writer: PageWriter,
        settings: FigureSettings,
        extents: dict[Still, np.ndarray],
        share: float,
    ) -> None:
        self._table = table
        self._writer = writer
        self._style = writer.style
        self._settings = settings
        self._share = share
        self._right = writer.whole_width.right
        rows = [row for band in table.bands for row in band[0].rows if row.stills]
        lengths = [min(66 if row.scenes else 44, 0.95 * share * row.tallest) for row in rows]
        lines = [len(self._style.wrapped(row.label, length)) for row, length in zip(rows, lengths, strict=True)]
        self._left = min(max(lines), 3) * self._style.leading + _GAP if any(lines) else EDGE
        # The picture of each 3D view is the window's own, cropped: its camera is not moved to make it fit.
        self._crops: dict[Still, np.ndarray] = {}
        self._scales: dict[float, float] = {}
        for band in table.bands:
            for parts in zip(*(block.rows for block in band), strict=True):
                self._measure(_joined(parts), self._columns(band)[0].width, extents)

    def page(self, notes: Sequence[str], draws: bool) -> Page:
        """Fill the page. Unless it `draws`, the stills are left out, which is enough to learn the height."""
        table = self._table
        writer = self._writer
        style = self._style
        for band in table.bands:
            self._band(band, draws)
        if table.flow_scale:
            spare = max(self._right - self._left - 300, 0) / 2
            room = writer.take(3 * style.scaled(0.85).leading)
            box = replace(room, left=self._left + spare, right=room.right - spare)
            if table.error_scale:
                box = replace(box, left=box.left - spare / 3, right=box.right + spare / 3)
                part = replace(box, left=box.right - box.width / 4)
                writer.marks += FlowKey(table.error_scale, of_error=True).draw(part, style.scaled(0.85)).marks
                box = replace(box, right=part.left)
            writer.marks += FlowKey(table.flow_scale).draw(box, style.scaled(0.85)).marks
        if table.key:
            writer.marks += Legend.of(table.key).draw(writer.take(style.leading), style.scaled(0.875)).marks
        return writer.finish(notes)

    def _columns(self, band: Sequence[ColumnGroup]) -> list[Box]:
        fullest = self._table.bands[0] if self._table.even and len(band) < len(self._table.bands[0]) else band
        count = max(sum(len(block.labels) for block in blocks) for blocks in (band, fullest))
        step = (self._right - self._left + _GAP - (len(fullest) - 1) * _BLOCK_GAP) / count
        if step < _NARROWEST:
            raise UserError(f"width: too narrow for {count} columns; choose fewer frames or clips, or a wider one")
        blocks = [index for index, block in enumerate(band) for _ in block.labels]
        lefts = [self._left + column * step + block * _BLOCK_GAP for column, block in enumerate(blocks)]
        return [Box(left, 0, left + step - _GAP, 0) for left in lefts]

    def _measure(self, row: Row, width: float, extents: dict[Still, np.ndarray]) -> None:
        """Find the crops and the scale of a row's 3D views. Each is centred on its extent, on one baseline."""
        if not row.scenes:
            return
        crops = np.ma.masked_invalid([extents[still] for still in row.scenes])
        crops[:, 1] = crops[:, 1].min()
        crops[:, 3] = crops[:, 3].max()
        filled = crops.filled(np.array([0.45, 0.2, 0.55, 0.8]) * _PROBE)
        self._crops |= dict(zip(row.scenes, filled, strict=True))
        margin = _margin(row, self._style)
        size = (filled[:, 2:] - filled[:, :2]).max(0)
        orbit_camera = row.scenes[0].orbit_camera
        tall = max(size[1], _CROUCH * orbit_camera.focal(_PROBE) / orbit_camera.distance)
        scale = min(max(width - 2 * margin, width / 2) / size[0], (self._share * row.tallest - 2 * margin - PAD) / tall)
        self._scales[row.tallest] = min(self._scales.get(row.tallest, np.inf), float(scale))

    def _band(self, band: Sequence[ColumnGroup], draws: bool) -> None:
        writer = self._writer
        style = self._style
        columns = self._columns(band)
        ends = np.cumsum([len(block.labels) for block in band]).tolist()
        spans = [replace(columns[a], right=columns[b - 1].right) for a, b in zip([0, *ends], ends, strict=False)]
        labels = [label for block in band for label in block.labels]
        writer.write([block.heading for block in band], spans, style, after=0.5)
        for block, span in zip(band, spans, strict=True):
            if block.heading and any(labels):
                writer.marks.append(
                    Lines(line(span.left, writer.y, span.right, writer.y), 0.35, style.palette["muted"])
                )
        writer.write(labels, columns, style.scaled(0.875) if band[0].heading else style, after=0.5)
        for parts in zip(*(block.rows for block in band), strict=True):
            row = _joined(parts)
            if row.stills:
                room = writer.take(self._height(row, columns[0].width))
                if draws:
                    beside = replace(room, left=0, right=self._left - _GAP)
                    writer.marks += style.paragraph(row.label, beside, turned=True)
                    for still, column in zip(row.stills, columns, strict=True):
                        writer.marks += self._still(still, row, replace(column, top=room.top, bottom=room.bottom))
                self._captions(parts, spans)
            else:
                self._row_of_words(parts, spans)
            writer.y += _GAP
        writer.y += PAD - _GAP

    def _captions(self, parts: Sequence[Row], spans: Sequence[Box]) -> None:
        for of_blocks in zip_longest(*(part.captions for part in parts), fillvalue=()):
            boxes = []
            for own, span in zip(of_blocks, spans, strict=True):
                edges = np.linspace(span.left, span.right + _GAP, len(own) + 1).tolist()
                boxes += [Box(left, 0, right - _GAP, 0) for left, right in pairwise(edges)]
            captions = [caption for own in of_blocks for caption in own]
            if captions:
                texts = [caption.text for caption in captions]
                self._writer.write(
                    texts, boxes, self._style.scaled(0.875), [caption.colour_name for caption in captions]
                )

    def _row_of_words(self, parts: Sequence[Row], spans: Sequence[Box]) -> None:
        """Write a row that has no stills. It is too low for a label at its side, so that stands over its captions."""
        writer = self._writer
        top = writer.y
        first_mark = len(writer.marks)
        writer.y += 1
        writer.write([part.label for part in parts], spans, self._style)
        self._captions(parts, spans)
        writer.y += 1
        grounds = [corners(replace(span, top=top, bottom=writer.y)) for span in spans]
        writer.marks[first_mark:first_mark] = [Fill(ground, self._style.palette["floor"], 0.6) for ground in grounds]

    def _height(self, row: Row, width: float) -> float:
        if not row.scenes:
            return min(width, self._share * row.tallest)
        crop = self._crops[row.scenes[0]]
        return float(self._scales[row.tallest] * (crop[3] - crop[1]) + 2 * _margin(row, self._style) + PAD)

    def _still(self, still: Still, row: Row, box: Box) -> list[Mark]:
        style = self._style
        panel = still.panel
        settings = self._settings
        if isinstance(panel, Picture):
            marks = scene_drawing.picture_marks(panel, still.frame, box, style, settings.overlay, settings.hide_faces)
            box = scene_drawing.picture_box(panel, box)
            if still.border:
                marks.append(scene_drawing.border(box, style, still.border))
        else:
            marks = self._scene(still, panel, row, box)
        if still.rendered:
            small = style.scaled(0.75).fitting("rendered", box.width - 3)
            tag = replace(box, top=box.bottom - small.leading, right=box.left + small.length("rendered") + 3)
            marks += [Fill(corners(tag), style.palette["background"], 0.85), small.text("rendered", *middle(tag))]
        return marks

    def _scene(self, still: Still, scene: Scene3D, row: Row, box: Box) -> list[Mark]:
        style = self._style
        camera = still.orbit_camera
        scale = self._scales[row.tallest]
        left, top, right, _ = self._crops[still]
        x = middle(box)[0] - scale * (left + right) / 2
        y = box.top + _margin(row, style) - scale * top
        view = Box(x, y, x + scale * _PROBE, y + scale * _PROBE)
        floor = scene_drawing.floor_marks(scene, camera, view, style, self._settings.transparent)
        standing = scene_drawing.scene_marks(scene, still.frame, camera, view, style)
        inside = [scene_drawing.trimmed(mark, box) for mark in floor + standing]
        inside += annotation_marks(still.annotations, camera, view, box, standing, style)
        return [Clipped(box, inside), Lines(corners(box)[None], 0.3, style.palette["grid"])]
