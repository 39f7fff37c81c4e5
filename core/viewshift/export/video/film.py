"""A Sheet as a film. What stands still is painted once."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from viewshift.drawing.orbit_camera import OrbitCamera, home
from viewshift.drawing.palette import THEMES
from viewshift.errors import BadFile, UserError
from viewshift.export import chart_drawing, scene_drawing
from viewshift.export.display_list import Clipped, Mark, Page, inset, middle
from viewshift.export.painter import Canvas
from viewshift.export.style import Style, recoloured
from viewshift.export.video.encoder import encode
from viewshift.export.video.settings import FILM_SIZES, FilmSettings
from viewshift.geometry.cameras import Box
from viewshift.panels.camera_room import flight
from viewshift.panels.contents import Curves, Picture, Scene3D, Scores
from viewshift.panels.sheets import Cell, FlowKey, InkKey, Sheet, can_fly
from viewshift.progress import Progress, silent

_FLIGHT = (0.2, 0.7)  # the shares of the film at which it leaves the real camera and reaches the learned one


def write_film(sheet: Sheet, path: Path, settings: FilmSettings, progress: Progress = silent) -> tuple[int, int]:
    """Write a sheet as a film, and give its size. An MP4's odd side gains a pixel, as yuv420p keeps colour in pairs."""
    if not len(sheet):
        raise UserError(f"{sheet.title or path}: there is nothing to film")
    width, height = settings.size or FILM_SIZES[film_suffix(path)]
    size = (width + width % 2, height + height % 2) if film_suffix(path) == ".mp4" else (width, height)
    encode(Film(sheet, size, settings).frame, len(sheet), size, settings.fps or sheet.fps, path, progress)
    return size


def film_suffix(path: Path) -> str:
    """Give a film's suffix in lower case, or refuse a name that is not a film's."""
    if path.suffix.lower() not in FILM_SIZES:
        raise BadFile(path, f"a film's name ends in {' or '.join(FILM_SIZES)}")
    return path.suffix.lower()


class Film:
    """Paints the frames of a sheet at one size."""

    def __init__(self, sheet: Sheet, size: tuple[int, int], settings: FilmSettings) -> None:
        if settings.flight and not any(can_fly(cell.panel) for cell in sheet.cells):
            raise UserError("flight: needs the layout 'cameras', and a clip whose real camera's place is known")
        self._settings = settings
        self._frames = len(sheet)
        (width, height) = size
        inks = recoloured(THEMES[settings.theme], settings.colours)
        # Type grows with the film, but stays legible in a small one for as long as there is room.
        style = Style(inks, "sans", max(min(width / 88, height / 48), min(11, width / 60, height / 36), 2))
        self._style = style
        self._still: list[Mark] = []
        self._moving: list[Callable[[int], list[Mark]]] = []

        area = inset(Box(0, 0, width, height), *[style.size / 2] * 4)
        title = sheet.title if settings.title is None else settings.title
        if title:
            self._still += style.scaled(1.25).paragraph(title, replace(area, bottom=area.top + 2 * style.size))
            area = inset(area, 0, 2 * style.size, 0, 0)
        small = style.scaled(0.85)
        if notes := small.packed(sheet.notes, area.width):
            room = small.leading * len(small.wrapped(notes, area.width))
            self._still += small.paragraph(notes, replace(area, top=area.bottom - room), "muted")
            area = inset(area, 0, 0, 0, room)
        boxes = {cell: self._place(cell, area) for cell in sheet.cells}
        scenes = {
            cell.panel: box for cell, box in boxes.items() if isinstance(cell.panel, Scene3D) and not cell.orbit_camera
        }
        shared = home(scenes, min((box.width / box.height for box in scenes.values()), default=1))
        for cell, box in boxes.items():
            self._add(cell, box, cell.orbit_camera or shared)
        self._canvas = Canvas(Page(width, height, self._still, style.font, inks["background"]))

    def frame(self, frame: int) -> np.ndarray:
        """Paint a frame as (H, W, 4) RGBA. The array is valid until the next call."""
        return self._canvas.frame([mark for marks in self._moving for mark in marks(frame)])

    def _place(self, cell: Cell, area: Box) -> Box:
        """Write the cell's title, and give the room that is left for its panel."""
        style = self._style
        share = cell.box
        xs = area.left + area.width * np.array([share.left, share.right])
        ys = area.top + area.height * np.array([share.top, share.bottom])
        heading = inset(Box(xs[0], ys[0], xs[1], ys[1]), *[style.size / 5] * 4)
        box = inset(heading, 0, 1.4 * style.size if cell.title else 0, 0, 0)
        if isinstance(cell.panel, Picture):
            box = scene_drawing.picture_box(cell.panel, inset(box, 0, 0, 0, style.size))
            remarks = []
            if cell.panel.rendered:
                remarks.append("rendered")
            if cell.panel.caption:
                remarks.append(cell.panel.caption)
            if cell.panel.faces and self._settings.hide_faces:
                remarks.append("faces hidden")
            caption = " · ".join(remarks)
            small = style.scaled(0.75).fitting(caption, 0.96 * heading.width)
            self._still.append(small.text(caption, middle(box)[0], box.bottom + 0.6 * style.size, "muted"))
        self._still.append(
            style.fitting(cell.title, heading.width).text(cell.title, middle(box)[0], box.top - 0.7 * style.size)
        )
        return box

    def _add(self, cell: Cell, box: Box, orbit_camera: OrbitCamera) -> None:
        style = self._style
        settings = self._settings
        match cell.panel:
            case Picture() as picture:

                def paint(at: int) -> list[Mark]:
                    return scene_drawing.picture_marks(
                        picture, at, box, style, overlay=cell.overlay, hide_faces=settings.hide_faces
                    )

                frame = [scene_drawing.border(box, style, picture.role)] if picture.role else []
                if len(picture):
                    self._moving.append(lambda at: [*paint(at), *frame])
                else:
                    self._still += paint(0)
            case Scene3D() as scene if len(scene):
                self._add_scene(scene, box, settings.angled(orbit_camera))
            case Scene3D(message=message):
                self._still += style.paragraph(message, box, "muted")
            case Curves() as curves:
                self._still += chart_drawing.curve_marks(curves, box, style)
                self._moving.append(lambda at: [chart_drawing.cursor_mark(curves, at, box, style)])
            case Scores() as scores:
                self._still += chart_drawing.score_marks(scores, box, style)
            case InkKey(entries):
                self._still += chart_drawing.key_marks([(*entry, False) for entry in entries], box, style)
            case FlowKey(scale) if scale:
                self._still += chart_drawing.flow_key_marks(scale, box, style.scaled(0.8))

    def _add_scene(self, scene: Scene3D, box: Box, first: OrbitCamera) -> None:
        style = self._style
        orbit = self._settings.orbit
        flies = self._settings.flight and can_fly(scene)
        if flies:  # the other cameras' learned ones stand where it lands, and would fill the picture
            own = next(frustum for frustum in scene.frusta if frustum.learned)
            scene = replace(scene, frusta=tuple(one for one in scene.frusta if one is own or not one.learned))
        if not (flies or orbit):
            self._still.append(Clipped(box, scene_drawing.floor_marks(scene, first, box, style)))

        def marks(frame: int) -> list[Mark]:
            # The last frame stops a step short of a whole orbit, so that a loop has no hitch.
            share = frame / self._frames
            orbit_camera = (
                flight(scene, frame, float(np.interp(share, _FLIGHT, (0, 1)))) if flies else first.turned(share * orbit)
            )
            floor = scene_drawing.floor_marks(scene, orbit_camera, box, style) if flies or orbit else []
            return [Clipped(box, floor + scene_drawing.scene_marks(scene, frame, orbit_camera, box, style))]

        self._moving.append(marks)
