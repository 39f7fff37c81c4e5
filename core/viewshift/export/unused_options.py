"""Refusing the options of a command that would change nothing in the figure that it asks for."""

from collections.abc import Collection, Sequence
from pathlib import Path

from viewshift.errors import UserError
from viewshift.export.settings import OPTIONS, FigureKind

OF_3D_VIEWS = ("azimuth", "elevation", "orbit")
_OF_LOOKS = ("title", "labels", "row_labels", "headings", "width", "height", "note", "font", "colours", "transparent")
_SPELT = {  # the settings whose options have another name
    "changes": "change",
    "colours": "colour",
    "explained": "class",
    "headings": "heading",
    "hide_faces": "hide-faces or --show-faces",
    "labels": "label",
    "metrics": "metric",
    "model_labels": "model-label",
    "note": "note or --no-note",
    "overlay": "overlay or --no-overlay",
    "row_labels": "row-label",
}


def refuse_for_figure(typed: Collection[str], kind: FigureKind, rows: Sequence[str], out: Path) -> None:
    """Raise a UserError for the first of the options named in `typed` that this figure has no use for."""
    for option in typed:
        kinds = [other for other, options in OPTIONS.items() if option in options]
        if kinds and kind not in kinds:
            refuse_options(typed, [option], f"it is for {', '.join(kinds)}, not for {kind}")
    if "picture" not in rows:
        refuse_options(typed, ["picture"], "this figure has no row of pictures")
    if kind in ("views", "strip") and "model" not in rows:
        refuse_options(typed, ["model", "model_labels"], "this figure's rows leave out `model`")
    if out.suffix.lower() != ".png":
        refuse_options(typed, ["dpi"], "only a PNG has a resolution")
    if out.suffix.lower() == ".csv":
        refuse_options(typed, _OF_LOOKS, "a CSV file has only the numbers")


def refuse_options(typed: Collection[str], options: Sequence[str], reason: str) -> None:
    """Raise a UserError that gives the reason, if any of `options` is among those named in `typed`."""
    for option in options:
        if option in typed:
            raise UserError(f"--{_SPELT.get(option, option)} cannot be used: {reason}")
