"""A film in one call. The command is a thin shell round it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from viewshift.clip import Clip
from viewshift.data.checks import picture_faults
from viewshift.errors import UserError
from viewshift.export.arguments import (
    LACKS,
    DataSource,
    Place,
    guard_output,
    listed,
    models_by_kind,
    open_source,
    require_picture,
    warn,
)
from viewshift.export.figure import automatic_selection
from viewshift.export.video.film import film_suffix, write_film
from viewshift.export.video.layouts import film_layout, film_sheet, model_roles, shows_cameras
from viewshift.export.video.settings import FilmSettings
from viewshift.files import typed_path
from viewshift.models.references import ModelReference, describe
from viewshift.progress import Progress, silent
from viewshift.workspaces.overview import BEFORE_AFTER
from viewshift.workspaces.view_state import ModelRole

_ROLES: dict[str, ModelRole] = {"view": "view_model", "flow": "flow_model"}  # by the kind of model


class Filmed(NamedTuple):
    """What `video` wrote: the clip's name, and the film's length and size."""

    clip: str
    frames: int
    size: tuple[int, int]  # pixels


def video(
    data: DataSource,
    out: Place,
    *,
    clip: str | Clip | None = None,
    model: Any = (),
    layout: str | None = None,
    overwrite: bool = False,
    progress: Progress = silent,
    **settings: Any,
) -> Filmed:
    """Write a film to `out`, an MP4 or a GIF. `settings` are FilmSettings' fields.

    `model` is a view model, a flow model, or a list of one of each. `layout` is a word that `--layout` takes.
    """
    path = typed_path(str(out))
    film_suffix(path)
    chosen = FilmSettings.of(**settings)
    workspace = film_layout(layout, chosen)
    roles = model_roles(workspace)
    catalogue, results = open_source(data)
    guard_output(path, catalogue, overwrite)
    one = catalogue[clip] if isinstance(clip, str) else clip
    one = one or automatic_selection.fitting_clip("flow" if roles == {"flow_model"} else "views", catalogue)
    if "picture" in settings:
        require_picture(one, chosen)
    sheet = film_sheet(workspace, catalogue, one, _film_models(listed(model), results, roles, one), chosen, progress)
    faults = picture_faults(one.take) if shows_cameras(workspace) else ()
    left_out = () if workspace is BEFORE_AFTER else automatic_selection.skeleton_faults(one.take)
    warn(list(dict.fromkeys([*faults, *left_out])))
    return Filmed(one.name, len(sheet), write_film(sheet, path, chosen, progress))


def _film_models(
    given: Sequence[Any], results: Sequence[str], roles: set[ModelRole], clip: Clip
) -> dict[ModelRole, ModelReference]:
    """Put each model in its role. One that the user gave must fill one of `roles`, and goes before stored results."""
    references = models_by_kind(given, clip)
    for kind, reference in references.items():
        if _ROLES[kind] not in roles:
            other_kind = "flow" if kind == "view" else "view"
            lack = LACKS[other_kind] if roles else "is not shown by this layout"
            raise UserError(f"model: {describe(reference).name} {lack}")
    return {_ROLES[kind]: reference for kind, reference in (models_by_kind(results, clip) | references).items()}
