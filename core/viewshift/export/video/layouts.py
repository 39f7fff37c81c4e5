"""The layouts of the `video` command: a workspace's description, filled without a window."""

from collections.abc import Mapping

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue
from viewshift.errors import UserError
from viewshift.export.video.settings import FilmSettings
from viewshift.models.references import ModelReference
from viewshift.panels.sheets import Sheet
from viewshift.progress import Progress, silent
from viewshift.workspaces.cameras import CAMERAS
from viewshift.workspaces.common_queries import CAMERA_PICTURES
from viewshift.workspaces.overview import OVERVIEW
from viewshift.workspaces.query import ComputedAnswers, Request
from viewshift.workspaces.registry import film_layouts
from viewshift.workspaces.view_state import ModelRole, ViewState
from viewshift.workspaces.workspace import Workspace


def film_layout(name: str | None, settings: FilmSettings) -> Workspace:
    """Find the layout of that name, or choose the one that suits the settings."""
    if not name:
        return CAMERAS if settings.flight else OVERVIEW
    layouts = film_layouts()
    if name not in layouts:
        raise UserError(f"layout: there is no {name!r}; there are {', '.join(layouts)}")
    return layouts[name]


def model_roles(layout: Workspace) -> set[ModelRole]:
    """Give the roles of the models that a film of this layout runs."""
    return {role for query in layout.queries(ViewState()) for role in query.models}


def shows_cameras(layout: Workspace) -> bool:
    """Tell whether a film of this layout has the cameras' pictures in it."""
    return CAMERA_PICTURES in layout.queries(ViewState())


def film_sheet(
    layout: Workspace,
    catalogue: Catalogue,
    clip: Clip,
    models: Mapping[ModelRole, ModelReference],
    settings: FilmSettings,
    progress: Progress = silent,
) -> Sheet:
    """Run what the layout needs, and lay out its panels. A role that `models` leaves out has the window's default."""
    state = ViewState(kind=settings.picture, depth=settings.depth, overlay=settings.overlay)
    keys = {role: f"given as {role}" for role in models}
    given = {keys[role]: model for role, model in models.items()}
    request = Request(catalogue, clip, state.changed(**keys), given)
    return layout.sheet(ComputedAnswers(request, progress))
