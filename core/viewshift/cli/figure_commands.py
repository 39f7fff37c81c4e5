"""Commands that draw: figure and video. They import matplotlib only when they run."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from viewshift.cli.console import ProgressBars, say, stop_on_signal
from viewshift.cli.options import ClipName, Paths
from viewshift.errors import FileWarning, UserError

_MODEL = "A checkpoint, a run folder, a bundled name, a fixed scheme or a folder of results."

FileOption = Annotated[Path, Option("--out", "-o", metavar="FILE", help="The file to write.")]
OverwriteOption = Annotated[bool, Option("--overwrite", help="Replace a file that is there.")]
TitleOption = Annotated[str | None, Option(metavar="TEXT", help="Written at the top.")]
AzimuthOption = Annotated[float | None, Option(metavar="DEG", help="Look at the 3D views from this far round.")]
ElevationOption = Annotated[float | None, Option(metavar="DEG", help="Look down on the 3D views at this angle.")]
ColoursOption = Annotated[
    list[str] | None, Option("--colour", metavar="INK=COLOUR", help="Such as left=#d55e00. Repeatable.")
]
PictureOption = Annotated[str | None, Option(metavar="KIND", help="What the cameras show: colour, depth or infrared.")]
DepthOption = Annotated[str | None, Option(metavar="KIND", help="That the flow comes from: auto or rendered.")]
OverlayOption = Annotated[
    bool | None, Option("--overlay/--no-overlay", help="The skeleton on the pictures. On by default.")
]
FacesOption = Annotated[bool | None, Option("--hide-faces/--show-faces", help="In real pictures. Hidden by default.")]


def figure(
    kind: Annotated[str, Argument(metavar="KIND", help="views, strip, camera or flow; or a figure, to draw it again.")],
    paths: Paths,
    out: FileOption,
    clip: Annotated[list[str] | None, Option(metavar="NAME", help="A clip to show. Repeatable.")] = None,
    model: Annotated[str | None, Option(metavar="M", help=_MODEL)] = None,
    where: Annotated[
        str | None, Option(metavar="FILTER", help="Draw each such clip, to a FILE with {clip} in it: 'camera=2 throw'.")
    ] = None,
    frames: Annotated[str | None, Option(metavar="N,N,...", help="Counted from 1, as in the window.")] = None,
    rows: Annotated[
        str | None, Option(metavar="ROW,...", help="Such as picture,original,s-trans+s-rota,model.")
    ] = None,
    width: Annotated[str | None, Option(metavar="W", help="cvpr, cvpr-wide, neurips, or such as 120mm or 4in.")] = None,
    title: TitleOption = None,
    label: Annotated[list[str] | None, Option(metavar="TEXT", help="For the next column. Repeatable.")] = None,
    row_label: Annotated[list[str] | None, Option(metavar="TEXT", help="For the next row. Repeatable.")] = None,
    heading: Annotated[list[str] | None, Option(metavar="TEXT", help="For the next block. Repeatable.")] = None,
    azimuth: AzimuthOption = None,
    elevation: ElevationOption = None,
    colour: ColoursOption = None,
    font: Annotated[str | None, Option(metavar="KIND", help="serif or sans.")] = None,
    picture: PictureOption = None,
    depth: DepthOption = None,
    overlay: OverlayOption = None,
    hide_faces: FacesOption = None,
    dpi: Annotated[int | None, Option(help="Of a PNG; 300 by default.")] = None,
    transparent: Annotated[bool | None, Option("--transparent/--opaque", help="The background.")] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Draw a figure for a paper, as PDF, SVG or PNG."""
    from viewshift.export import api, unused_options

    options = _given(colour, title=title, azimuth=azimuth, elevation=elevation, picture=picture, depth=depth)
    options |= _given(overlay=overlay, hide_faces=hide_faces, labels=label, row_labels=row_label, headings=heading)
    options |= _given(frames=_words(frames), rows=_words(rows), width=width, font=font, dpi=dpi)
    options |= _given(transparent=transparent)
    name, settings, _ = api.figure_start(kind, options)
    options |= _given(model=model, overwrite=overwrite)
    unused_options.refuse_for_figure(options, name, settings.rows_of(name), out)
    if where is None and api.EACH not in str(out):
        with _bars() as bars:
            recipe = api.figure(kind, paths, out, clip=clip or (), progress=bars, **options)
        by = "".join(f", by {model.name} {model.hash}".rstrip() for model in recipe.models)
        say(f"Wrote {out}: {', '.join(recipe.clips)}{by}")
        return
    if clip:
        raise UserError(f"--clip names the clips of one figure; choose those of {api.EACH} with --where")
    with _bars() as bars:
        drawn = api.figures(kind, paths, out, where or "", progress=bars, **options)
    faults = [fault for fault in drawn.values() if fault]
    if len(faults) == len(drawn) and len(set(map(str, faults))) == 1:
        raise faults[0]
    for fault in faults:
        say(f"left out: {fault}")
    if len(faults) == len(drawn):
        raise UserError(f"none of the {len(drawn)} figures could be drawn")
    say(f"Wrote {len(drawn) - len(faults)} of {len(drawn)} figures to {out}")


def video(
    paths: Paths,
    out: FileOption,
    clip: ClipName = None,
    model: Annotated[list[str] | None, Option(metavar="M", help=f"{_MODEL} One of each kind.")] = None,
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
    from viewshift.export import api, unused_options
    from viewshift.export.settings import FilmSettings
    from viewshift.export.video.layouts import film_layout

    sides = re.fullmatch(r"(\d+)[x×X](\d+)", size or "")
    if size is not None and not sides:
        raise UserError(f"size: {size!r} is not a width and a height, such as 1280x720")
    options = _given(colour, title=title, azimuth=azimuth, elevation=elevation, picture=picture, depth=depth)
    options |= _given(overlay=overlay, hide_faces=hide_faces, size=sides and sides.groups(), fps=fps, orbit=orbit)
    options |= _given(flight=flight, theme=theme)
    settings = FilmSettings.of(**options)
    options |= _given(clip=clip, model=model, layout=layout, overwrite=overwrite)
    unused_options.refuse_for_film(options, film_layout(layout, settings), settings, out)
    with _bars() as bars, stop_on_signal(bars) as (_, progress):
        film = api.video(paths, out, progress=progress, **options)
    say(f"Wrote {out}: {film.frames} frames of {film.clip} at {film.size[0]}x{film.size[1]}")


@contextmanager
def _bars() -> Iterator[ProgressBars]:
    """With each warning as a plain line."""
    with ProgressBars() as bars, warnings.catch_warnings(action="always", category=FileWarning):
        warnings.showwarning = lambda message, *_, **__: bars.say(f"warning: {message}")
        yield bars


def _words(text: str | None) -> list[str] | None:
    return None if text is None else text.replace(",", " ").split()


def _given(colours: list[str] | None = None, **options: Any) -> dict[str, Any]:
    """Only what was typed, so that a recipe keeps the rest."""
    if colours:
        options["colours"] = dict(pair.partition("=")[::2] for pair in colours)
        if len({ink.strip().lower() for ink in options["colours"]}) < len(colours):
            raise UserError("--colour gives one ink two colours")
    return {name: value for name, value in options.items() if value is not None}


COMMANDS = (figure, video)
