"""Writing slides in the form that a file's suffix names, for the command and for the window."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from viewshift.errors import BadFile
from viewshift.export.talk.pdf import write_pdf
from viewshift.export.talk.powerpoint import write_powerpoint
from viewshift.export.talk.slides import FPS, Slide, slide_shot
from viewshift.export.video.encoder import Segment, encode
from viewshift.export.video.layouts import film_faults
from viewshift.export.video.settings import FilmSettings
from viewshift.export.video.shots import FilmShot, segments
from viewshift.progress import Progress, silent, tracked
from viewshift.workspaces.registry import workspace_named

SUFFIXES = (".pptx", ".pdf", ".mp4")


def talk_suffix(path: Path) -> str:
    """Give a talk's suffix in lower case, or refuse a name that is not one of a talk's forms."""
    if path.suffix.lower() not in SUFFIXES:
        raise BadFile(path, f"a talk's name ends in one of {', '.join(SUFFIXES)}")
    return path.suffix.lower()


def write_talk(slides: Sequence[Slide], path: Path, settings: FilmSettings, progress: Progress = silent) -> list[str]:
    """Write a talk, computing one slide at a time. Gives a line on each thing that had to be left out."""
    suffix = talk_suffix(path)
    size = settings.size_for(".mp4")
    faults: list[str] = []

    def shots() -> Iterator[FilmShot]:
        for slide in tracked(slides, "Slides", progress):
            shot, empty_panels = slide_shot(slide, progress)
            faults.extend(empty_panels)
            faults.extend(film_faults(workspace_named(slide.scene.choices.workspace), slide.request.clip))
            yield shot

    def all_segments() -> Iterator[Segment]:
        for number, shot in enumerate(shots(), 1):
            yield from segments(shot, size, settings, f"Filming slide {number}", progress)

    if suffix == ".mp4":
        encode(all_segments(), size, FPS, path, progress)
    elif suffix == ".pdf":
        write_pdf(shots(), path, settings, progress)
    else:
        write_powerpoint(zip((slide.scene for slide in slides), shots(), strict=True), path, settings, progress)
    return list(dict.fromkeys(faults))
