"""Commands that make films, and files of talks. They import matplotlib only when they run."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from viewshift.cli.console import say, stop_on_signal
from viewshift.cli.export_options import (
    MODEL_HELP,
    AzimuthOption,
    ColoursOption,
    DepthOption,
    ElevationOption,
    FacesOption,
    FileOption,
    OverlayOption,
    OverwriteOption,
    PictureOption,
    TitleOption,
    bars_and_warnings,
    given,
)
from viewshift.cli.options import Device, Paths

ThemeOption = Annotated[str | None, Option(metavar="NAME", help="dark or light.")]


def video(
    paths: Paths,
    out: FileOption,
    clip: Annotated[list[str] | None, Option(metavar="NAME", help="A clip to show. Repeatable.")] = None,
    model: Annotated[
        list[str] | None, Option(metavar="M", help=f"{MODEL_HELP} One of each kind; two to compare.")
    ] = None,
    layout: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A workspace, such as overview or data-set; or before-after or flow. Repeatable."),
    ] = None,
    caption: Annotated[list[str] | None, Option(metavar="TEXT", help="For the next shot. Repeatable.")] = None,
    slow: Annotated[float | None, Option(metavar="N", help="Smooth slow motion: N times slower.")] = None,
    loops: Annotated[int | None, Option(metavar="N", help="Play each clip N times.")] = None,
    hold: Annotated[float | None, Option(metavar="SECONDS", help="Stay on each clip's last frame.")] = None,
    size: Annotated[str | None, Option(metavar="WxH", help="1920x1080 by default; for a GIF, 960x540.")] = None,
    fps: Annotated[float | None, Option(help="The clip's own by default.")] = None,
    orbit: Annotated[float | None, Option(metavar="DEG", help="Turn the 3D views this far over each shot.")] = None,
    flight: Annotated[bool, Option("--flight", help="Fly from the real camera to the learned one.")] = False,
    theme: ThemeOption = None,
    other_classes: Annotated[
        bool, Option("--other-classes", help="Show scores over another data set's classes.")
    ] = False,
    title: TitleOption = None,
    azimuth: AzimuthOption = None,
    elevation: ElevationOption = None,
    colour: ColoursOption = None,
    picture: PictureOption = None,
    depth: DepthOption = None,
    overlay: OverlayOption = None,
    hide_faces: FacesOption = None,
    device: Device = "auto",
    overwrite: OverwriteOption = False,
) -> None:
    """Write the window's panels as a film: an MP4, or a looping GIF."""
    from viewshift.export.video import api, unused_options
    from viewshift.export.video.layouts import film_layouts_named
    from viewshift.export.video.settings import FilmSettings, read_size

    options = given(colour, title=title, azimuth=azimuth, elevation=elevation, picture=picture, depth=depth)
    options |= given(overlay=overlay, hide_faces=hide_faces, fps=fps, orbit=orbit, flight=flight, theme=theme)
    options |= given(size=None if size is None else read_size(size))
    options |= given(captions=caption, slow=slow, loops=loops, hold=hold, other_classes=other_classes)
    settings = FilmSettings.of(**options)
    options |= given(clip=clip, model=model, layout=layout, overwrite=overwrite)
    unused_options.refuse_for_film(options, film_layouts_named(layout or (), settings), settings, out)
    with bars_and_warnings() as bars, stop_on_signal(bars) as (_, progress):
        film = api.video(paths, out, device=device, progress=progress, **options)
    width, height = film.size
    say(f"Wrote {out}: {film.frames} frames of {', '.join(film.clips)} at {width}x{height}, {film.seconds:.1f} s")


def talk(
    session: Annotated[Path, Argument(metavar="SESSION", help="A .viewshift file with bookmarks.")],
    out: FileOption,
    model: Annotated[
        list[str] | None, Option(metavar="FILE.py:NAME", help="Run this code, which the talk uses. Repeatable.")
    ] = None,
    size: Annotated[str | None, Option(metavar="WxH", help="Of a slide; 1920x1080 by default.")] = None,
    theme: ThemeOption = None,
    hide_faces: FacesOption = None,
    device: Device = "auto",
    overwrite: OverwriteOption = False,
) -> None:
    """Write a session's bookmarks as a PowerPoint file, a PDF or one MP4."""
    from viewshift.export.talk import api
    from viewshift.export.video.settings import read_size

    options = given(size=None if size is None else read_size(size), theme=theme, hide_faces=hide_faces)
    with bars_and_warnings() as bars, stop_on_signal(bars) as (_, progress):
        slides = api.talk(session, out, model=model, device=device, overwrite=overwrite, progress=progress, **options)
    say(f"Wrote {out}: {'1 slide' if slides == 1 else f'{slides} slides'}")


COMMANDS = (video, talk)
