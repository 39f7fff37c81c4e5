"""Laying a Sheet out as the frames of a film. What stands still is painted once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from viewshift.drawing.charts.legends import Legend, with_legend
from viewshift.drawing.display_list import Clipped, Mark, Page, inset, middle
from viewshift.drawing.orbit_camera import OrbitCamera, home
from viewshift.drawing.palette import THEMES
from viewshift.drawing.style import Style
from viewshift.errors import UserError
from viewshift.export import fonts, scene_drawing
from viewshift.export.cloud_drawing import shows_faces
from viewshift.export.painter import Canvas
from viewshift.export.style import recoloured
from viewshift.export.video.moving_panels import MovingPicture, MovingScene, scene_between
from viewshift.export.video.settings import FilmSettings
from viewshift.geometry.cameras import Box
from viewshift.panels.contents import Picture, Scene3D
from viewshift.panels.sheets import Cell, Sheet, can_fly
from viewshift.workspaces.view_state import FLIGHT

NO_FLIGHT = "flight: needs the layout 'cameras', and a clip whose real camera's place is known"
_CHART_TYPE = 0.9  # of the usual type
_SMALLEST_TITLE = 0.8  # of the usual type. A 3D scene's title that would have to be smaller takes two lines


def film_style(size: tuple[int, int], settings: FilmSettings) -> Style:
    """Choose the colours and the type. It grows with the film, but stays legible in a small one while there is room."""
    width, height = size
    palette = recoloured(THEMES[settings.theme], settings.colours)
    return Style(palette, "sans", max(min(width / 88, height / 48), min(11, width / 60, height / 36), 2), fonts.length)


def caption_band(caption: str, size: tuple[int, int], style: Style) -> tuple[Box, Style]:
    """Give the box of a caption across the top of a film, and type in which it fills no more than a quarter."""
    width, height = size
    margin = style.size
    large = style.scaled(1.75)
    while True:
        needed = large.leading * len(large.wrapped(caption, width - 2 * margin))
        if needed <= height / 4 or large.size < 2:
            return Box(margin, margin, width - margin, margin + min(needed, height / 4)), large
        large = large.scaled(0.9)


class Film:
    """Paints the frames of a sheet at one size.

    `caption` is written large at the top, and `pace` beside the title. `guide` is the view state's `through`.
    """

    def __init__(
        self,
        sheet: Sheet,
        size: tuple[int, int],
        settings: FilmSettings,
        caption: str = "",
        pace: str = "",
        guide: str = "",
    ) -> None:
        rooms = [cell.panel for cell in sheet.cells if isinstance(cell.panel, Scene3D) and cell.panel.whole_room]
        if settings.flight and not all(map(can_fly, rooms)):
            raise UserError(NO_FLIGHT)
        self._settings = settings
        self._size = size
        self._guide = FLIGHT if settings.flight else guide
        self._style = film_style(size, settings)
        self._still: list[Mark] = []
        self._moving: list[Callable[[float], Sequence[Mark]]] = []
        self._travelling: list[Callable[[float, float], Sequence[Mark]]] = []  # by the time and the shot's share
        self._travels = False

        area = inset(Box(0, 0, *size), *[self._style.size / 2] * 4)
        area = self._write_head(caption, sheet.title if settings.title is None else settings.title, pace, area)
        area = self._write_notes(sheet.footnotes, area)
        area = self._draw_key(sheet.legend, area)
        boxes = {cell: self._place(cell, area) for cell in sheet.cells}
        scenes = {
            cell.panel: box for cell, box in boxes.items() if isinstance(cell.panel, Scene3D) and not cell.orbit_camera
        }
        shared = home(scenes, min((box.width / box.height for box in scenes.values()), default=1))
        for cell, box in boxes.items():
            if self._orbits(cell):
                self._add_orbiting(cell, box, cell.orbit_camera or shared)
            else:
                self._add(cell, box, cell.orbit_camera or shared)

    @property
    def travels(self) -> bool:
        """Whether a viewpoint or a camera orbits or flies, so that no two passes of the clip look alike."""
        return self._travels

    def frame(self, time: float, share: float = 0) -> np.ndarray:
        """Paint a frame as (H, W, 4) RGBA. The array is valid until the next call.

        `time` is the index of a frame of the clip, or lies between two. `share` is how much of an orbit or a flight is
        over, from 0 to 1.
        """
        return self._canvas.frame(self._moving_marks(time, share))

    def page(self, time: float, share: float = 0) -> Page:
        """Give that frame as a page, for a file of vectors."""
        return self._page_of([*self._still, *self._moving_marks(time, share)])

    @cached_property
    def _canvas(self) -> Canvas:
        return Canvas(self._page_of(self._still))

    def _page_of(self, marks: list[Mark]) -> Page:
        return Page(*self._size, marks, self._style.font, self._style.palette["background"])

    def _moving_marks(self, time: float, share: float) -> list[Mark]:
        marks = [mark for draw in self._travelling for mark in draw(time, share)]
        return marks + [mark for draw in self._moving for mark in draw(time)]

    def _write_head(self, caption: str, title: str, pace: str, area: Box) -> Box:
        """Write the caption, and under it the title and the pace. Give the room that is left."""
        style = self._style
        if caption:
            band, large = caption_band(caption, self._size, style)
            self._still += large.paragraph(caption, band)
            area = inset(area, 0, band.bottom - area.top, 0, 0)
        if not (title or pace):
            return area
        line = replace(area, bottom=area.top + 2 * style.size)
        if pace:
            self._still.append(style.right(pace, line.right - style.size / 2, middle(line)[1], "mark"))
            room = style.length(pace) + style.size
            line = inset(line, room, 0, room, 0)
        if caption:
            self._still += style.paragraph(title, line, "muted")
        else:
            self._still += style.scaled(1.25).paragraph(title, line)
        return inset(area, 0, 2 * style.size, 0, 0)

    def _write_notes(self, sentences: list[str], area: Box) -> Box:
        """Write the notes at the foot, and give the room that is left."""
        small = self._style.scaled(0.85)
        notes = small.packed(sentences, area.width)
        if not notes:
            return area
        room = small.leading * len(small.wrapped(notes, area.width))
        self._still += small.paragraph(notes, replace(area, top=area.bottom - room), "muted")
        return inset(area, 0, 0, 0, room)

    def _draw_key(self, legend: Legend, area: Box) -> Box:
        """Draw the legend at the foot, and give the room that is left."""
        area, marks = with_legend(legend, area, self._style)
        self._still += marks
        return area

    def _place(self, cell: Cell, area: Box) -> Box:
        """Write the cell's title and its remarks, and give the room that is left for its panel."""
        style = self._style
        part = cell.box
        xs = area.left + area.width * np.array([part.left, part.right])
        ys = area.top + area.height * np.array([part.top, part.bottom])
        heading = inset(Box(xs[0], ys[0], xs[1], ys[1]), *[style.size / 5] * 4)
        box = inset(heading, 0, 1.4 * style.size if cell.heading else 0, 0, 0)
        if isinstance(cell.panel, Picture):
            box = scene_drawing.picture_box(cell.panel, inset(box, 0, 0, 0, style.size))
            self._remark(cell.panel.rendered, cell.panel.caption, cell.panel.faces, box, heading.width)
        elif cell.cloud:
            box = inset(box, 0, 0, 0, 1.2 * style.size)
            self._remark(cell.cloud.rendered, cell.cloud.caption, shows_faces(cell.cloud), box, heading.width)
        one_line = style.fitting(cell.heading, heading.width)
        if isinstance(cell.panel, Scene3D) and one_line.size < _SMALLEST_TITLE * style.size:
            two_lines = replace(heading, bottom=heading.top + 2 * _SMALLEST_TITLE * style.leading)  # into its empty sky
            self._still += style.scaled(_SMALLEST_TITLE).paragraph(cell.heading, two_lines)
        elif not self._orbits(cell):
            self._still.append(_heading(cell, box, one_line))
        return box

    def _orbits(self, cell: Cell) -> bool:
        return bool(cell.orbited and self._settings.orbit)

    def _remark(self, rendered: bool, caption: str, faces: bool, box: Box, width: float) -> None:
        """Say under a picture or a cloud what it is, in a line no longer than `width`."""
        remarks = []
        if rendered:
            remarks.append("rendered")
        if caption:
            remarks.append(caption)
        if faces and self._settings.hide_faces:
            remarks.append("faces hidden")
        text = " · ".join(remarks)
        small = self._style.scaled(0.75).fitting(text, 0.96 * width)
        self._still.append(small.text(text, middle(box)[0], box.bottom + 0.6 * self._style.size, "muted"))

    def _add(self, cell: Cell, box: Box, orbit_camera: OrbitCamera) -> None:
        style = self._style
        settings = self._settings
        match cell.panel:
            case Picture() as picture if len(picture):
                self._moving.append(MovingPicture(picture, box, style, cell.overlay, settings.hide_faces).marks)
            case Picture() as picture:
                self._still += scene_drawing.picture_marks(picture, 0, box, style, overlay=False, hide_faces=True)
            case Scene3D() as scene if len(scene):
                viewpoint = settings.angled(orbit_camera)
                moving = MovingScene(scene, cell.cloud, box, style, viewpoint, self._guide, settings)
                self._still += moving.still_marks()
                self._travelling.append(moving.marks)
                self._travels |= moving.travels
            case Scene3D(message=message):
                self._still += style.paragraph(message, box, "muted")
            case None:
                pass
            case chart:
                drawing = chart.draw(inset(box, *[style.size / 4] * 4), style.scaled(_CHART_TYPE))
                self._still += drawing.marks
                self._moving.append(drawing.moving)

    def _add_orbiting(self, cell: Cell, box: Box, orbit_camera: OrbitCamera) -> None:
        """Add a cell that is made anew for each frame, as its camera goes round. The viewpoint then stands still."""
        style = self._style
        settings = self._settings
        viewpoint = settings.angled(orbit_camera)

        def marks(time: float, share: float) -> list[Mark]:
            assert cell.orbited
            now = cell.orbited(share * settings.orbit, range(int(time), math.ceil(time) + 1))
            if isinstance(now.panel, Picture):
                drawn = MovingPicture(now.panel, box, style, now.overlay, settings.hide_faces).marks(time)
            else:
                assert isinstance(now.panel, Scene3D)
                scene, frame = scene_between(now.panel, time)
                drawn = [Clipped(box, scene_drawing.scene_marks(scene, frame, viewpoint, box, style))]
            return [*drawn, _heading(now, box, style.fitting(now.heading, box.width))]

        if isinstance(cell.panel, Scene3D):
            self._still.append(Clipped(box, scene_drawing.floor_marks(cell.panel, viewpoint, box, style)))
        self._travelling.append(marks)
        self._travels = True


def _heading(cell: Cell, box: Box, style: Style) -> Mark:
    return style.text(cell.heading, middle(box)[0], box.top - 0.7 * style.size)
