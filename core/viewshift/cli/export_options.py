"""The options that the commands for figures and films share."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from viewshift.cli.console import ProgressBars
from viewshift.errors import FileWarning, UserError

MODEL_HELP = "A checkpoint, a run folder, a bundled name, a fixed scheme or a folder of results."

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


@contextmanager
def bars_and_warnings() -> Iterator[ProgressBars]:
    """Show progress bars, with each warning as a plain line."""
    with ProgressBars() as bars, warnings.catch_warnings(action="always", category=FileWarning):
        warnings.showwarning = lambda message, *_, **__: bars.say(f"warning: {message}")
        yield bars


def given(colours: list[str] | None = None, **options: Any) -> dict[str, Any]:
    """Keep only the options that were typed, so that a recipe keeps the rest."""
    if colours:
        options["colours"] = dict(pair.partition("=")[::2] for pair in colours)
        if len({ink.strip().lower() for ink in options["colours"]}) < len(colours):
            raise UserError("--colour gives one ink two colours")
    return {name: value for name, value in options.items() if value is not None}
