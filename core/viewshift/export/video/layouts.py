"""The layouts of the `video` command: a workspace's description, filled without a window."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue
from viewshift.data.checks import picture_faults
from viewshift.errors import UserError
from viewshift.export.arguments import LACKS
from viewshift.export.figure import automatic_selection
from viewshift.export.video.film import NO_FLIGHT
from viewshift.export.video.settings import FilmSettings
from viewshift.models.references import ModelCategory, ModelReference, as_reference, describe
from viewshift.panels.real_cameras import recorded_depth
from viewshift.panels.sheets import Sheet
from viewshift.progress import Progress, silent
from viewshift.workspaces.any_camera import CAMERA_ANGLE
from viewshift.workspaces.cameras import CAMERAS
from viewshift.workspaces.common_queries import CAMERA_PICTURES
from viewshift.workspaces.overview import BEFORE_AFTER, OVERVIEW
from viewshift.workspaces.query import ComputedResults, Request
from viewshift.workspaces.registry import film_layouts
from viewshift.workspaces.view_state import ModelRole, ViewState
from viewshift.workspaces.workspace import Workspace

# The roles that the models of each kind take, in the order in which they are given.
_ROLES: dict[str, tuple[ModelRole, ...]] = {
    "view": ("view_model", "other_view_model"),
    "flow": ("flow_model", "other_flow_model"),
}


def film_layouts_named(names: Sequence[str], settings: FilmSettings) -> list[Workspace]:
    """Find the layouts of those names, or without any choose the one that suits the settings."""
    known = film_layouts()
    for name in names:
        if name not in known:
            raise UserError(f"layout: there is no {name!r}; there are {', '.join(known)}")
    layouts = [known[name] for name in names] or [CAMERAS if settings.flight else OVERVIEW]
    if settings.flight and CAMERAS not in layouts:
        raise UserError(NO_FLIGHT)
    return layouts


def model_roles(layouts: Sequence[Workspace], subject: ModelCategory = "view") -> set[ModelRole]:
    """Give the roles of the models that these layouts show. One that can show either kind shows the `subject`."""
    state = ViewState(subject=subject)
    return {role for layout in layouts for query in layout.queries(state) for role in query.models}


def shows_cameras(layout: Workspace) -> bool:
    """Tell whether a film of this layout has the cameras' pictures in it."""
    return CAMERA_PICTURES in layout.queries(ViewState())


def film_faults(layout: Workspace, clip: Clip) -> list[str]:
    """Name the files and cameras of the clip's take that a film of this layout has to leave out, or shows in part."""
    faults = picture_faults(clip.take) if shows_cameras(layout) else ()
    left_out = () if layout is BEFORE_AFTER else automatic_selection.skeleton_faults(clip.take)
    return [*faults, *left_out]


def film_models(
    given: Sequence[Any], results: Sequence[str], layouts: Sequence[Workspace], clip: Clip
) -> dict[ModelRole, ModelReference]:
    """Give each model a role in these layouts. Those that the user gave must have one, and go before stored results."""
    references = [as_reference(model, clip) for model in given]
    kinds = [describe(reference).category for reference in references]
    references += [path for path in results if describe(path).category not in kinds]
    roles = model_roles(layouts, _subject(references))
    models: dict[ModelRole, ModelReference] = {}
    for reference in references:
        about = describe(reference)
        kind = about.category
        name = about.name
        first = _ROLES[kind][0]
        free = [role for role in _ROLES[kind] if role in roles and role not in models]
        if free:
            models[free[0]] = reference
        elif first in models:
            other = describe(models[first]).name
            raise UserError(f"model: {other} and {name} are both {kind} models, and this film has no place for both")
        elif kind in kinds:
            lack = LACKS["flow" if kind == "view" else "view"] if roles else "is not shown by this layout"
            raise UserError(f"model: {name} {lack}")
    return models


def _subject(models: Iterable[ModelReference]) -> ModelCategory:
    """Choose the kind of model for a layout that can show either: flow models, if most of these are."""
    kinds = [describe(model).category for model in models]
    return "flow" if kinds.count("flow") > kinds.count("view") else "view"


def film_sheet(
    layout: Workspace,
    catalogue: Catalogue,
    clip: Clip,
    models: Mapping[ModelRole, ModelReference],
    settings: FilmSettings,
    progress: Progress = silent,
) -> Sheet:
    """Run what the layout needs, and lay out its panels. A role that `models` leaves out has the window's default."""
    keys = {role: f"given as {role}" for role in models}
    given = {keys[role]: model for role, model in models.items()}
    state = ViewState(**{one.window: getattr(settings, name) for name, one in settings.options().items() if one.window})
    state = state.changed(cloud=bool(recorded_depth(clip)))  # a mannequin adds nothing to a film of its skeleton
    state = state.changed(**CAMERA_ANGLE.changes(state, settings.camera_angle))
    request = Request(
        catalogue,
        clip,
        state.changed(subject=_subject(models.values()), **keys),
        given,
    )
    return layout.sheet(ComputedResults(request, progress))
