"""The command that draws figures. It imports matplotlib only when it runs."""

from typing import Annotated

from typer import Argument, Option

from viewshift.cli.console import say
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
from viewshift.cli.options import Paths
from viewshift.errors import UserError


def figure(
    kind: Annotated[str, Argument(metavar="KIND", help="views, strip, camera or flow; or a figure, to draw it again.")],
    paths: Paths,
    out: FileOption,
    clip: Annotated[list[str] | None, Option(metavar="NAME", help="A clip to show. Repeatable.")] = None,
    model: Annotated[str | None, Option(metavar="M", help=MODEL_HELP)] = None,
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

    options = given(colour, title=title, azimuth=azimuth, elevation=elevation, picture=picture, depth=depth)
    options |= given(overlay=overlay, hide_faces=hide_faces, labels=label, row_labels=row_label, headings=heading)
    options |= given(frames=_words(frames), rows=_words(rows), width=width, font=font, dpi=dpi)
    options |= given(transparent=transparent)
    name, settings, _ = api.figure_start(kind, options)
    options |= given(model=model, overwrite=overwrite)
    unused_options.refuse_for_figure(options, name, settings.rows_of(name), out)
    if where is None and api.EACH not in str(out):
        with bars_and_warnings() as bars:
            recipe = api.figure(kind, paths, out, clip=clip or (), progress=bars, **options)
        by = "".join(f", by {model.name} {model.hash}".rstrip() for model in recipe.models)
        say(f"Wrote {out}: {', '.join(recipe.clips)}{by}")
        return
    if clip:
        raise UserError(f"--clip names the clips of one figure; choose those of {api.EACH} with --where")
    with bars_and_warnings() as bars:
        drawn = api.figures(kind, paths, out, where or "", progress=bars, **options)
    faults = [fault for fault in drawn.values() if fault]
    if len(faults) == len(drawn) and len(set(map(str, faults))) == 1:
        raise faults[0]
    for fault in faults:
        say(f"left out: {fault}")
    if len(faults) == len(drawn):
        raise UserError(f"none of the {len(drawn)} figures could be drawn")
    say(f"Wrote {len(drawn) - len(faults)} of {len(drawn)} figures to {out}")


def _words(text: str | None) -> list[str] | None:
    return None if text is None else text.replace(",", " ").split()


COMMANDS = (figure,)
