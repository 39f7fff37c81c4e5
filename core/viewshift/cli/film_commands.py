"""Commands that make films. They import matplotlib only when they run."""

import re
from typing import Annotated

from typer import Option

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
from viewshift.cli.options import ClipName, Paths
from viewshift.errors import UserError


def video(
    paths: Paths,
    out: FileOption,
    clip: ClipName = None,
    model: Annotated[list[str] | None, Option(metavar="M", help=f"{MODEL_HELP} One of each kind.")] = None,
    layout: Annotated[
        str | None, Option(metavar="NAME", help="A workspace, such as overview or flow-error; or before-after or flow.")
    ] = None,
    size: Annotated[str | None, Option(metavar="WxH", help="1920x1080 by default; for a GIF, 960x540.")] = None,
    fps: Annotated[float | None, Option(help="The clip's own by default. Fewer is slow motion.")] = None,
    orbit: Annotated[float | None, Option(metavar="DEG", help="Turn the 3D views this far over the film.")] = None,
    flight: Annotated[bool, Option("--flight", help="Fly from the real camera to the learned one.")] = False,
    theme: Annotated[str | None, Option(metavar="NAME", help="dark or light.")] = None,
    title: TitleOption = None,
    azimuth: AzimuthOption = None,
    elevation: ElevationOption = None,
    colour: ColoursOption = None,
    picture: PictureOption = None,
    depth: DepthOption = None,
    overlay: OverlayOption = None,
    hide_faces: FacesOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Write the window's panels as a film: an MP4, or a looping GIF."""
    from viewshift.export.video import api, unused_options
    from viewshift.export.video.layouts import film_layout
    from viewshift.export.video.settings import FilmSettings

    sides = re.fullmatch(r"(\d+)[x×X](\d+)", size or "")
    if size is not None and not sides:
        raise UserError(f"size: {size!r} is not a width and a height, such as 1280x720")
    options = given(colour, title=title, azimuth=azimuth, elevation=elevation, picture=picture, depth=depth)
    options |= given(overlay=overlay, hide_faces=hide_faces, size=sides and sides.groups(), fps=fps, orbit=orbit)
    options |= given(flight=flight, theme=theme)
    settings = FilmSettings.of(**options)
    options |= given(clip=clip, model=model, layout=layout, overwrite=overwrite)
    unused_options.refuse_for_film(options, film_layout(layout, settings), settings, out)
    with bars_and_warnings() as bars, stop_on_signal(bars) as (_, progress):
        film = api.video(paths, out, progress=progress, **options)
    say(f"Wrote {out}: {film.frames} frames of {film.clip} at {film.size[0]}x{film.size[1]}")


COMMANDS = (video,)
