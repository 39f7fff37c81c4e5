"""The ways to read one clip's file, each as a scene to look at and to pick."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from viewshift.clip import Skeleton
from viewshift.data.answers import Answer
from viewshift.data.file_contents import Contents, contents_of
from viewshift.data.worked_out import WorkedOut
from viewshift.errors import BadFile
from viewshift.geometry.conventions import Convention
from viewshift.panels.contents import Bodies, Scene3D

MOST_CHOICES = 8


@dataclass(frozen=True, eq=False)
class ReadingChoice:
    """One way to read a file."""

    answer: Answer  # what sets it apart from the other choices
    taken: str  # all of it, in words
    scene: Scene3D


@dataclass(frozen=True, eq=False)
class ReadingChoices:
    """The ways to read a file under some answer, the likeliest first. Without any, `fault` says why."""

    choices: tuple[ReadingChoice, ...] = ()
    fps: float = 30
    fault: str = ""
    left_out: int = 0  # further choices, which there is no room to show
    folder: Path | None = None  # whose files one answer suits, if the file could be read
    contents: Contents | None = None  # if the user can say where in the file its joints are


def reading_choices(source: WorkedOut, answer: Answer) -> ReadingChoices:
    """Read a clip in each way that fits its body and agrees with an answer."""
    source = source.with_answer(answer)
    contents = contents_of(source.file.path) if source.file.is_whole_file else None
    try:
        return replace(_choices(source), contents=contents)
    except BadFile as fault:
        return ReadingChoices(fault=f"{fault.path.name} {fault.cause}", contents=contents)


def _choices(source: WorkedOut) -> ReadingChoices:
    stored = source.stored()
    verdict = source.verdict(stored)
    if not verdict.readings:
        return ReadingChoices(fault=f"{source.file.path.name} {verdict.fault}")
    choices = []
    for reading in verdict.readings[:MOST_CHOICES]:
        skeleton = source.read_as(stored, reading)
        open_points = {name: getattr(reading.convention, name) for name in verdict.choices}
        choices.append(ReadingChoice(Answer(Convention(**open_points)), skeleton.taken, _as_read(skeleton)))
    left_out = len(verdict.readings) - len(choices)
    return ReadingChoices(tuple(choices), source.group.fps, left_out=left_out, folder=source.folder_alike(stored))


def _as_read(skeleton: Skeleton) -> Scene3D:
    """Put the people on the floor without turning them, as a view that levelled them would hide a wrong axis."""
    if not skeleton.people:
        return Scene3D(message="No body in any frame")
    points = np.where(skeleton.present[..., None, None], skeleton.joints, np.nan)
    origin = np.nanmedian(points, (0, 1, 2))
    origin[1] = np.nanmin(points[..., 1])
    faint = (False,) * skeleton.people
    return Scene3D(Bodies(points - origin, skeleton.layout, faint, inferred=skeleton.inferred), floor=1.5, azimuth=25)
