"""A talk's bookmarks as shots: what each shows, and for how long."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue
from viewshift.errors import UserError
from viewshift.export.video.shots import STILL_SECONDS, FilmShot, pass_length
from viewshift.file_names import printable
from viewshift.models.references import describe
from viewshift.panels.contents import Picture
from viewshift.panels.sheets import Cell
from viewshift.progress import Progress
from viewshift.session_file import SavedScene
from viewshift.workspaces.query import ComputedResults, OpenedModel, Query, Request
from viewshift.workspaces.registry import workspace_named
from viewshift.workspaces.view_state import FLIGHT, ViewState

T = TypeVar("T")
FPS = 30  # of a talk's films, whatever its clips were recorded at
_LOOKING_SECONDS = 3  # that a slide is given beside the time to read its caption
_READING_SPEED = 15  # characters a second
_FLIGHT_SECONDS = 7


@dataclass(frozen=True)
class Slide:
    """A bookmark whose data is open."""

    number: int  # from 1
    scene: SavedScene
    request: Request


class SlideResults(ComputedResults):
    """Results as a talk in the window has them: a panel that does not suit the clip is left empty."""

    def __init__(self, request: Request, progress: Progress) -> None:
        super().__init__(request, progress)
        self.empty: set[str] = set()  # the reasons of the panels that are empty

    def __getitem__(self, query: Query[T]) -> T:
        if reason := self.why_unavailable(query):
            self.empty.add(reason)
            return query.blank(self.request.clip, reason)
        return super().__getitem__(query)


@contextmanager
def naming_bookmark(number: int) -> Iterator[None]:
    """Say in a user's error which bookmark it is about."""
    try:
        yield
    except UserError as error:
        raise UserError(f"Bookmark {number}: {error}") from None


def opened_view_models(keys: Iterable[str]) -> tuple[OpenedModel, ...]:
    """Name the view models among those that a session lists, as the window does. It runs no Python file."""
    models: list[OpenedModel] = []
    for key in keys:
        with suppress(UserError):  # no bookmark needs it
            described = describe(key)
            if described.category == "view" and not Path(key).is_dir():  # a run's folder is no model there
                models.append(OpenedModel(key, described.name))
    return tuple(models)


def checked_slide(
    number: int, scene: SavedScene, catalogue: Catalogue, request_for: Callable[[Catalogue, Clip, ViewState], Request]
) -> Slide:
    """Find a bookmark's clip and models, so that one that is missing is told of before anything is drawn."""
    request = request_for(catalogue, scene.clip_in(catalogue), scene.choices)
    for query in workspace_named(scene.choices.workspace).queries(scene.choices):
        for role in query.models:
            describe(request.model(role))
    return Slide(number, scene, request)


def slide_shot(slide: Slide, progress: Progress) -> tuple[FilmShot, list[str]]:
    """Compute what a slide shows, and time it. Also gives a line on each of its panels that is empty."""
    scene = slide.scene
    results = SlideResults(slide.request, progress)
    with naming_bookmark(slide.number):
        sheet = workspace_named(scene.choices.workspace).sheet(results, scene.eye).alone(scene.enlarged)
        if scene.enlarged:
            sheet = replace(sheet, cells=[_sharpest(cell, progress) for cell in sheet.cells])
    step = scene.speed * sheet.fps / FPS if scene.playing and len(sheet) > 1 else 0
    shot = FilmShot(
        sheet,
        _length(scene, pass_length(sheet, step)),
        step,
        scene.speed,
        start=min(scene.frame, max(len(sheet) - 1, 0)),
        caption=_plain(scene.caption),
        guide=scene.choices.through,
    )
    reasons = sorted(results.empty.union(sheet.faults))
    return shot, [f"Bookmark {slide.number} has an empty panel: {reason}" for reason in reasons]


def _sharpest(cell: Cell, progress: Progress) -> Cell:
    """Give a picture the pixels to fill a slide."""
    if cell.larger and isinstance(cell.panel, Picture) and len(cell.panel):
        return replace(cell, panel=replace(cell.larger(progress), role=cell.panel.role))
    return cell


def _length(scene: SavedScene, one_pass: int) -> int:
    """Count a slide's frames: of its own time, or else of as many whole passes of its clip as it takes to read."""
    if scene.seconds:
        return max(round(scene.seconds * FPS), 1)
    least = _FLIGHT_SECONDS if scene.choices.through == FLIGHT else STILL_SECONDS
    seconds = max(least, _LOOKING_SECONDS + len(scene.caption) / _READING_SPEED)
    return one_pass * math.ceil(seconds * FPS / one_pass)


def _plain(caption: str) -> str:
    """Put a space for each tab or other control character of a caption, but for line breaks."""
    lines = printable(caption).strip().splitlines()
    return "\n".join("".join(letter if letter >= " " else " " for letter in line) for line in lines)
