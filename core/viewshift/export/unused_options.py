"""Refusing the options of a command that would change nothing in the figure or film that it asks for."""

from collections.abc import Collection, Sequence
from pathlib import Path

from viewshift.errors import UserError
from viewshift.export.settings import FigureKind, FilmSettings
from viewshift.export.video.encoder import GIF_FPS
from viewshift.export.video.layouts import model_roles, shows_cameras
from viewshift.workspaces.workspace import Workspace

_OF_3D_VIEWS = ("azimuth", "elevation", "orbit")


def refuse_for_figure(typed: Collection[str], kind: FigureKind, rows: Sequence[str], out: Path) -> None:
    """Raise a UserError for the first of the options named in `typed` that this figure has no use for."""
    if kind == "flow":
        _refuse(typed, _OF_3D_VIEWS, "a flow figure has no 3D view")
    else:
        _refuse(typed, ["depth"], f"a {kind} figure shows no flow")
    if "picture" not in rows:
        _refuse(typed, ["picture"], "this figure has no row of pictures")
    if kind in ("views", "strip") and "model" not in rows:
        _refuse(typed, ["model"], "this figure's rows leave out `model`")
    if out.suffix.lower() != ".png":
        _refuse(typed, ["dpi"], "only a PNG has a resolution")


def refuse_for_film(typed: Collection[str], layout: Workspace, settings: FilmSettings, out: Path) -> None:
    """Raise a UserError for the first of the options named in `typed` that this film has no use for."""
    if not layout.has_3d_views:
        _refuse(typed, _OF_3D_VIEWS, f"the layout {layout.name!r} has no 3D view")
    if "flow_model" not in model_roles(layout):
        _refuse(typed, ["depth"], f"the layout {layout.name!r} shows no flow")
    if not shows_cameras(layout):
        _refuse(typed, ["picture"], f"the layout {layout.name!r} shows no camera's picture")
    if settings.flight:
        _refuse(typed, _OF_3D_VIEWS, "a flight has its own path")
    if out.suffix.lower() == ".gif" and (settings.fps or 0) > GIF_FPS:
        _refuse(typed, ["fps"], f"a GIF plays {GIF_FPS} frames a second at most")


def _refuse(typed: Collection[str], options: Sequence[str], reason: str) -> None:
    for option in options:
        if option in typed:
            raise UserError(f"--{option} cannot be used: {reason}")
