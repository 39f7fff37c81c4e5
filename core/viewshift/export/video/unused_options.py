"""Refusing the options of a command that would change nothing in the film that it asks for."""

from collections.abc import Collection, Sequence
from pathlib import Path

from viewshift.export.unused_options import OF_3D_VIEWS, refuse_options
from viewshift.export.video.encoder import GIF_FPS
from viewshift.export.video.layouts import model_roles, shows_cameras
from viewshift.export.video.settings import FilmSettings
from viewshift.workspaces.cameras import CAMERAS
from viewshift.workspaces.compare import COMPARE
from viewshift.workspaces.workspace import Workspace


def refuse_for_film(typed: Collection[str], layouts: Sequence[Workspace], settings: FilmSettings, out: Path) -> None:
    """Raise a UserError for the first of the options named in `typed` that none of the film's layouts has a use for."""
    names = " or ".join(dict.fromkeys(repr(layout.name) for layout in layouts))
    with_3d_views = {layout for layout in layouts if layout.has_3d_views}
    if not with_3d_views:
        refuse_options(typed, OF_3D_VIEWS, f"the layout {names} has no 3D view")
    may_compare_flows = COMPARE in layouts and "model" in typed
    if "flow_model" not in model_roles(layouts) and not may_compare_flows:
        refuse_options(typed, ["depth"], f"the layout {names} shows no flow")
    if not any(map(shows_cameras, layouts)):
        refuse_options(typed, ["picture"], f"the layout {names} shows no camera's picture")
    if settings.flight and with_3d_views == {CAMERAS}:
        refuse_options(typed, OF_3D_VIEWS, "a flight has its own path")
    if out.suffix.lower() == ".gif" and (settings.fps or 0) > GIF_FPS:
        refuse_options(typed, ["fps"], f"a GIF plays {GIF_FPS} frames a second at most")
