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
from viewshift.cli.options import Device, Paths
from viewshift.errors import UserError
from viewshift.file_names import printable

_KINDS = (
    "views, strip, camera or flow; the plots angles, confusion, encodings, spread, error, training, robustness or "
    "importance; or a figure, to draw it again."
)
_WHERE = "Such as 'camera=2 throw'. The clips to plot; or draw each such clip, to a FILE with {clip} in it."
_OF_PLOTS = "Plots"


def figure(
    kind: Annotated[str, Argument(metavar="KIND", help=_KINDS)],
    paths: Paths,
    out: FileOption,
    clip: Annotated[list[str] | None, Option(metavar="NAME", help="A clip to show. Repeatable.")] = None,
    model: Annotated[list[str] | None, Option(metavar="M", help=f"{MODEL_HELP} Repeat it to compare.")] = None,
    model_label: Annotated[
        list[str] | None, Option(metavar="TEXT", help="For the next model or run. Repeatable.")
    ] = None,
    where: Annotated[str | None, Option(metavar="FILTER", help=_WHERE)] = None,
    frames: Annotated[str | None, Option(metavar="N,N,...", help="Counted from 1, as in the window.")] = None,
    rows: Annotated[
        str | None, Option(metavar="ROW,...", help="Such as picture,original,s-trans+s-rota,model.")
    ] = None,
    width: Annotated[str | None, Option(metavar="W", help="cvpr, cvpr-wide, neurips, or such as 120mm or 4in.")] = None,
    height: Annotated[
        str | None, Option(metavar="H", help="Of a plot; the most for other figures, 8in by default.")
    ] = None,
    note: Annotated[
        bool | None, Option("--note/--no-note", help="The note at the foot. Without it, its text is printed.")
    ] = None,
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
    unseen: Annotated[
        bool | None, Option("--unseen/--all", help="Leave out a model's training clips.", rich_help_panel=_OF_PLOTS)
    ] = None,
    by: Annotated[
        str | None, Option(metavar="WHAT", help="Colours encodings: action or view.", rich_help_panel=_OF_PLOTS)
    ] = None,
    metric: Annotated[
        list[str] | None, Option(metavar="NAME", help="A panel of training. Repeatable.", rich_help_panel=_OF_PLOTS)
    ] = None,
    change: Annotated[
        list[str] | None, Option(metavar="NAME", help="A panel of robustness. Repeatable.", rich_help_panel=_OF_PLOTS)
    ] = None,
    clips: Annotated[
        str | None, Option(metavar="N", help="In robustness's sample, or all.", rich_help_panel=_OF_PLOTS)
    ] = None,
    seed: Annotated[int | None, Option(help="Draws that sample.", rich_help_panel=_OF_PLOTS)] = None,
    protocol: Annotated[
        str | None, Option(metavar="NAME", help="The split that it is drawn from.", rich_help_panel=_OF_PLOTS)
    ] = None,
    explained: Annotated[
        str | None, Option("--class", metavar="NAME", help="That importance is for.", rich_help_panel=_OF_PLOTS)
    ] = None,
    device: Device = "auto",
    overwrite: OverwriteOption = False,
) -> None:
    """Draw a figure for a paper, as PDF, SVG or PNG; or give a plot's numbers as CSV."""
    from viewshift.export import api, unused_options
    from viewshift.export.settings import OF_DATA_SETS, OPTIONS

    options = given(colour, title=title, azimuth=azimuth, elevation=elevation, picture=picture, depth=depth)
    options |= given(overlay=overlay, hide_faces=hide_faces, labels=label, row_labels=row_label, headings=heading)
    options |= given(frames=_words(frames), rows=_words(rows), width=width, font=font, dpi=dpi)
    options |= given(transparent=transparent, height=height, note=note, model_labels=model_label, unseen=unseen, by=by)
    options |= given(metrics=metric, changes=change, clips=clips, seed=seed, protocol=protocol, explained=explained)
    name, settings, _ = api.figure_start(kind, options)
    is_of_clips = "clip" in OPTIONS[name]
    if not is_of_clips:
        options |= given(where=where)
    options |= given(model=model, overwrite=overwrite)
    unused_options.refuse_for_figure(options | given(clip=clip), name, settings.rows_of(name), out)
    if name == "training" and device != "auto":
        raise UserError("--device cannot be used: training curves run no model")
    if api.EACH not in str(out) and (where is None or not is_of_clips):
        with bars_and_warnings() as bars:
            recipe = api.figure(kind, paths, out, clip=clip or (), device=device, progress=bars, **options)
        shown = recipe.dataset_title if name in OF_DATA_SETS else ", ".join(recipe.clips) or "training curves"
        models = ", ".join(f"{model.name} {model.hash}".rstrip() for model in recipe.models)
        say(f"Wrote {out}: {shown}, by {models}" if models else f"Wrote {out}: {shown}")
        if not settings.note or out.suffix.lower() == ".csv":
            say("For its caption:")
            print(printable(recipe.caption))
        return
    options.pop("where", None)
    if clip:
        raise UserError(f"--clip names the clips of one figure; choose those of {api.EACH} with --where")
    with bars_and_warnings() as bars:
        drawn = api.figures(kind, paths, out, where or "", device=device, progress=bars, **options)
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
