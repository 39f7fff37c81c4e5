"""A film's timing. A shot is one sheet for some time: its clip played once or in a loop, slowed, or held."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

import numpy as np

from viewshift.drawing.charts.bars import Scores
from viewshift.drawing.charts.legends import FlowKey, Legend
from viewshift.errors import UserError
from viewshift.export.video.encoder import GIF_FPS, Segment, encode
from viewshift.export.video.film import Film
from viewshift.export.video.settings import FilmSettings, film_suffix
from viewshift.panels.contents import Picture, Scene3D
from viewshift.panels.sheets import Sheet
from viewshift.progress import Progress, silent, tracked

STILL_SECONDS = 4  # for which a sheet is shown in which nothing moves, unless a hold is asked for
_HELD_FRAMES = 60  # of a longer hold, only so many are encoded, and then repeated


class Filmed(NamedTuple):
    """The length and size of a film that was written."""

    frames: int
    seconds: float
    size: tuple[int, int]  # pixels
    clips: tuple[str, ...] = ()  # their names, which `video` adds


@dataclass(frozen=True)
class FilmShot:
    """One sheet in a film, and how time passes in it."""

    sheet: Sheet
    length: int  # frames of the film, before the hold. The clip is played as often as fills them
    step: float = 1  # frames of the clip from one frame of the film to the next; 0 stands still
    speed: float = 1  # as a share of life's
    start: int = 0  # the frame of the clip at which it stands still, or which stands for it on a page
    hold: int = 0  # frames of the film for which its last one stays
    caption: str = ""
    guide: str = ""  # the view state's `through`

    @property
    def one_pass(self) -> int:
        """The number of frames of the film that play the clip once."""
        return pass_length(self.sheet, self.step)

    @property
    def pace(self) -> str:
        """The words that tell a viewer that the clip is not played at the speed of life."""
        if not self.step or abs(self.speed - 1) < 0.02:
            return ""
        if self.speed > 1:
            return f"sped up {self.speed:.3g}×"
        slowed = f"slowed {1 / self.speed:.3g}×"
        return f"{slowed}, interpolated" if self.step % 1 else slowed

    def time(self, index: int) -> float:
        """Give the time of the clip at that frame of the shot. Only in slow motion does it fall between frames."""
        if not self.step:
            return self.start
        time = min(round(index % self.one_pass * self.step, 6), len(self.sheet) - 1)
        return time if self.speed < 1 else int(time)

    def film(self, size: tuple[int, int], settings: FilmSettings) -> Film:
        """Lay the shot out at that size."""
        return Film(self.sheet, size, settings, self.caption, self.pace, self.guide)


def pass_length(sheet: Sheet, step: float) -> int:
    """Count the frames of a film that goes from a sheet's first frame to its last in such steps."""
    return int(np.ceil(round((len(sheet) - 1) / step, 6))) + 1 if step else 1


def write_film(sheets: Iterable[Sheet], path: Path, settings: FilmSettings, progress: Progress = silent) -> Filmed:
    """Write sheets one after another as a film. Each is asked for only when its turn has come."""
    suffix = film_suffix(path)
    size = settings.size_for(suffix)
    rest = iter(sheets)
    first = next(rest)
    clip_fps = first.fps
    fps = settings.fps or clip_fps
    if suffix == ".gif":
        fps = min(fps, GIF_FPS)

    def all_segments() -> Iterator[Segment]:
        for index, sheet in enumerate(chain([first], rest)):
            shot = clip_shot(sheet, index, settings, clip_fps, fps)
            yield from segments(shot, size, settings, f"Filming {sheet.title}".strip(), progress)

    frames = encode(all_segments(), size, fps, path, progress)
    return Filmed(frames, frames / fps, size)


def clip_shot(sheet: Sheet, index: int, settings: FilmSettings, clip_fps: float, fps: float) -> FilmShot:
    """Time the shot at that place in a film of `fps` frames a second, whose first clip was recorded at `clip_fps`."""
    caption = settings.caption_of(index)
    hold = round(settings.hold * fps)
    if len(sheet):
        step = sheet.fps / clip_fps / settings.slow
        length = settings.loops * pass_length(sheet, step)
        return FilmShot(sheet, length, step, step * fps / sheet.fps, hold=hold, caption=caption)
    if all(isinstance(cell.panel, Picture | Scene3D | Scores | FlowKey | Legend | None) for cell in sheet.cells):
        raise UserError(f"{sheet.title}: there is nothing to film")
    return FilmShot(sheet, hold or round(STILL_SECONDS * fps), step=0, caption=caption)


def segments(
    shot: FilmShot, size: tuple[int, int], settings: FilmSettings, what: str, progress: Progress
) -> Iterator[Segment]:
    """Paint a shot. A loop or a hold is painted once, unless the viewpoint travels meanwhile."""
    film = shot.film(size, settings)

    def paint(index: int) -> np.ndarray:
        return film.frame(shot.time(index), index / shot.length)  # short of a whole orbit, so that a loop has no hitch

    def held(index: int, length: int) -> Segment:
        return Segment(repeat(paint(index), min(length, _HELD_FRAMES)), length)

    if film.travels or shot.step:
        different = shot.length if film.travels else min(shot.one_pass, shot.length)
        yield Segment(map(paint, tracked(range(different), what, progress)), shot.length)
    else:
        yield held(0, shot.length)
    if shot.hold:
        yield held(shot.length - 1, shot.hold)
