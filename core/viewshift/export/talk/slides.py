"""A talk's bookmarks as shots: what each shows, and for how long."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue
from viewshift.errors import UserError
from viewshift.export.video.shots import STILL_SECONDS, Shot, pass_length
from viewshift.file_names import printable
from viewshift.models.references import describe
from viewshift.progress import Progress
from viewshift.session_file import SavedScene
from viewshift.workspaces.query import ComputedAnswers, Query, Request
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


class SlideAnswers(ComputedAnswers):
    """Answers as a talk in the window has them: a panel that does not suit the clip is left empty."""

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


def checked_slide(
    number: int, scene: SavedScene, catalogue: Catalogue, request_for: Callable[[Catalogue, Clip, ViewState], Request]
) -> Slide:
    """Find a bookmark's clip and models, so that one that is missing is told of before anything is drawn."""
    request = request_for(catalogue, scene.clip_in(catalogue), scene.choices)
    for query in workspace_named(scene.choices.workspace).queries(scene.choices):
        for role in query.models:
            describe(request.model(role))
    return Slide(number, scene, request)


def slide_shot(slide: Slide, progress: Progress) -> tuple[Shot, list[str]]:
    """Compute what a slide shows, and time it. Also gives a line on each of its panels that is empty."""
    scene = slide.scene
    answers = SlideAnswers(slide.request, progress)
    with naming_bookmark(slide.number):
        sheet = workspace_named(scene.choices.workspace).sheet(answers, scene.eye)
    step = scene.speed * sheet.fps / FPS if scene.playing and len(sheet) > 1 else 0
    shot = Shot(
        sheet,
        _length(scene, pass_length(sheet, step)),
        step,
        scene.speed,
        start=min(scene.frame, max(len(sheet) - 1, 0)),
        caption=_plain(scene.caption),
        guide=scene.choices.through,
    )
    reasons = sorted(answers.empty.union(sheet.faults))
    return shot, [f"Bookmark {slide.number} has an empty panel: {reason}" for reason in reasons]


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
