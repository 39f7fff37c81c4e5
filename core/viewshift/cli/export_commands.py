"""The commands for figures, films and talks. Each gets a flag for every option of its settings, once it is chosen."""

import inspect
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from viewshift.cli.console import ProgressBars, say
from viewshift.cli.options import Device, Paths
from viewshift.errors import FileWarning, UserError
from viewshift.file_names import printable
from viewshift.progress import stop_on_signal

_MODEL = "A checkpoint, a run folder, a bundled name, a fixed scheme or a folder of results."
_File = Annotated[Path, Option("--out", "-o", metavar="FILE", help="The file to write.")]
_Clips = Annotated[list[str] | None, Option(metavar="NAME", help="A clip to show. Repeatable.")]
_Overwrite = Annotated[bool, Option("--overwrite", help="Replace a file that is there.")]


def figure(
    kind: Annotated[str, Argument(metavar="KIND", help="A kind of figure, or a figure's file to draw it again.")],
    paths: Paths,
    out: _File,
    clip: _Clips = None,
    model: Annotated[list[str] | None, Option(metavar="M", help=f"{_MODEL} Repeat it to compare.")] = None,
    *,
    device: Device = "auto",
    overwrite: _Overwrite = False,
    **settings: Any,
) -> None:
    """Draw a figure for a paper, as PDF, SVG or PNG; or give a plot's numbers as CSV."""
    from viewshift.export.figure import api

    about = api.figure_start(kind, settings)[0]
    arguments: dict[str, Any] = {"model": model, "device": device, "overwrite": overwrite, **settings}
    if api.EACH not in str(out) and not (about.source == "clips" and "where" in settings):
        with _bars_and_warnings() as bars:
            recipe = api.figure(kind, paths, out, clip=clip or (), progress=bars, **arguments)
        shown = {"clips": ", ".join(recipe.clips), "data set": recipe.dataset_title, "runs": "training curves"}
        models = ", ".join(f"{model.name} {model.hash}".rstrip() for model in recipe.models)
        say(f"Wrote {out}: {shown[about.source]}" + (f", by {models}" if models else ""))
        if not recipe.settings.note or out.suffix.lower() == ".csv":
            say("For its caption:")
            print(printable(recipe.caption))
        return
    if clip:
        raise UserError(f"--clip names the clips of one figure; choose those of {api.EACH} with --where")
    with _bars_and_warnings() as bars:
        drawn = api.figures(kind, paths, out, progress=bars, **arguments)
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
    out: _File,
    clip: _Clips = None,
    model: Annotated[list[str] | None, Option(metavar="M", help=f"{_MODEL} One of each kind; two to compare.")] = None,
    layout: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A workspace, such as overview or data-set; or before-after or flow. Repeatable."),
    ] = None,
    *,
    device: Device = "auto",
    overwrite: _Overwrite = False,
    **settings: Any,
) -> None:
    """Write the window's panels as a film: an MP4, or a looping GIF."""
    from viewshift.export.video import api

    with _bars_and_warnings() as bars, stop_on_signal(bars) as (_, progress):
        film = api.video(
            paths,
            out,
            clip=clip,
            model=model,
            layout=layout,
            device=device,
            overwrite=overwrite,
            progress=progress,
            **settings,
        )
    width, height = film.size
    say(f"Wrote {out}: {film.frames} frames of {', '.join(film.clips)} at {width}x{height}, {film.seconds:.1f} s")


def talk(
    session: Annotated[Path, Argument(metavar="SESSION", help="A .viewshift file with bookmarks.")],
    out: _File,
    model: Annotated[
        list[str] | None, Option(metavar="FILE.py:NAME", help="Run this code, which the talk uses. Repeatable.")
    ] = None,
    *,
    device: Device = "auto",
    overwrite: _Overwrite = False,
    **settings: Any,
) -> None:
    """Write a session's bookmarks as a PowerPoint file, a PDF or one MP4."""
    from viewshift.export.talk import api

    with _bars_and_warnings() as bars, stop_on_signal(bars) as (_, progress):
        slides = api.talk(session, out, model=model, device=device, overwrite=overwrite, progress=progress, **settings)
    say(f"Wrote {out}: {'1 slide' if slides == 1 else f'{slides} slides'}")


def with_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give one of these commands a parameter for each of its options, in place of `**settings`, for typer to read."""
    from viewshift.export.figure.kinds import KINDS
    from viewshift.export.figure.settings import FigureSettings
    from viewshift.export.video.settings import FilmSettings, talk_options

    options = {"figure": FigureSettings.options, "video": FilmSettings.options, "talk": talk_options}[
        command.__name__
    ]()

    def run(**arguments: Any) -> None:
        """Pass on only the options that were typed, so that a recipe keeps the rest."""
        command(**{name: value for name, value in arguments.items() if value is not None})

    *parameters, _ = inspect.signature(command).parameters.values()
    for name, option in options.items():
        # The settings read and check the text, as they do for the dialog.
        typed = bool if option.type is bool else list[str] if option.repeatable else str
        about = f"{option.help} Repeatable." if option.repeatable else option.help
        flag = Annotated[typed | None, Option(option.flag, metavar=option.metavar or None, help=about)]  # type: ignore[valid-type]
        parameters.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag))
    parameters.sort(key=lambda parameter: parameter.name in ("device", "overwrite"))
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__doc__ = command.__doc__
    if command is figure:
        pictures = ", ".join(name for name, kind in KINDS.items() if not kind.is_plot)
        plots = ", ".join(name for name, kind in KINDS.items() if kind.is_plot)
        run.__doc__ = f"{command.__doc__}\n\nKinds of picture: {pictures}.\n\nKinds of plot: {plots}."
    return run


@contextmanager
def _bars_and_warnings() -> Iterator[ProgressBars]:
    """Show progress bars, with each warning as a plain line."""
    with ProgressBars() as bars, warnings.catch_warnings(action="always", category=FileWarning):
        warnings.showwarning = lambda message, *_, **__: bars.say(f"warning: {message}")
        yield bars


COMMANDS = {command.__name__: command for command in (figure, video, talk)}
