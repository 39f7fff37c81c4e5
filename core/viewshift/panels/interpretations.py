"""The ways to read one clip's file, each as a scene to look at and to pick."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from viewshift.clip import Skeleton
from viewshift.data.autodetect.clip_source import AutoDetected
from viewshift.data.autodetect.conventions import Convention
from viewshift.data.autodetect.file_contents import Contents, contents_of
from viewshift.data.autodetect.overrides import Override
from viewshift.errors import BadFile
from viewshift.panels.contents import Bodies, Scene3D

MOST_CHOICES = 8


@dataclass(frozen=True, eq=False)
class InterpretationChoice:
    """One way to read a file."""

    override: Override  # what sets it apart from the other choices
    taken: str  # all of it, in words
    scene: Scene3D


@dataclass(frozen=True, eq=False)
class InterpretationChoices:
    """The ways to read a file under some override, the likeliest first. Without any, `fault` says why."""

    choices: tuple[InterpretationChoice, ...] = ()
    fps: float = 30
    fault: str = ""
    left_out: int = 0  # further choices, which there is no room to show
    folder: Path | None = None  # whose files one override suits, if the file could be read
    contents: Contents | None = None  # if the user can say where in the file its joints are


def interpretation_choices(source: AutoDetected, override: Override) -> InterpretationChoices:
    """Read a clip in each way that fits its body and agrees with an override."""
    source = source.with_override(override)
    contents = contents_of(source.file.path) if source.file.is_whole_file else None
    try:
        return replace(_choices(source), contents=contents)
    except BadFile as fault:
        return InterpretationChoices(fault=f"{fault.path.name} {fault.cause}", contents=contents)


def _choices(source: AutoDetected) -> InterpretationChoices:
    stored = source.stored()
    verdict = source.verdict(stored)
    if not verdict.interpretations:
        return InterpretationChoices(fault=f"{source.file.path.name} {verdict.fault}")
    choices = []
    for interpretation in verdict.interpretations[:MOST_CHOICES]:
        skeleton = source.read_as(stored, interpretation)
        open_points = {name: getattr(interpretation.convention, name) for name in verdict.choices}
        choices.append(InterpretationChoice(Override(Convention(**open_points)), skeleton.taken, _as_read(skeleton)))
    left_out = len(verdict.interpretations) - len(choices)
    return InterpretationChoices(
        tuple(choices), source.group.fps, left_out=left_out, folder=source.folder_alike(stored)
    )


def _as_read(skeleton: Skeleton) -> Scene3D:
    """Put the people on the floor without turning them, as a view that levelled them would hide a wrong axis."""
    if not skeleton.people:
        return Scene3D(message="No body in any frame")
    points = np.where(skeleton.present[..., None, None], skeleton.joints, np.nan)
    origin = np.nanmedian(points, (0, 1, 2))
    origin[1] = np.nanmin(points[..., 1])
    faint = (False,) * skeleton.people
    return Scene3D(Bodies(points - origin, skeleton.layout, faint, inferred=skeleton.inferred), floor=1.5, azimuth=25)
