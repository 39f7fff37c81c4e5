"""Refusing the options of a command that would change nothing in the figure that it asks for."""

from collections.abc import Collection, Sequence
from pathlib import Path

from viewshift.errors import UserError
from viewshift.export.settings import FigureKind

OF_3D_VIEWS = ("azimuth", "elevation", "orbit")


def refuse_for_figure(typed: Collection[str], kind: FigureKind, rows: Sequence[str], out: Path) -> None:
    """Raise a UserError for the first of the options named in `typed` that this figure has no use for."""
    if kind == "flow":
        refuse_options(typed, OF_3D_VIEWS, "a flow figure has no 3D view")
    else:
        refuse_options(typed, ["depth"], f"a {kind} figure shows no flow")
    if "picture" not in rows:
        refuse_options(typed, ["picture"], "this figure has no row of pictures")
    if kind in ("views", "strip") and "model" not in rows:
        refuse_options(typed, ["model"], "this figure's rows leave out `model`")
    if out.suffix.lower() != ".png":
        refuse_options(typed, ["dpi"], "only a PNG has a resolution")


def refuse_options(typed: Collection[str], options: Sequence[str], reason: str) -> None:
    """Raise a UserError that gives the reason, if any of `options` is among those named in `typed`."""
    for option in options:
        if option in typed:
            raise UserError(f"--{option} cannot be used: {reason}")
