"""Figures and films in one call each. The commands are thin shells round these."""

import warnings
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue
from viewshift.data.checks import picture_faults
from viewshift.data.selection import select
from viewshift.errors import BadFile, FileWarning, UserError
from viewshift.export.figure import automatic_selection
from viewshift.export.figure.build import draw, figure_format
from viewshift.export.figure.kinds import FigureCache
from viewshift.export.figure.recipe import SUFFIXES, FigureRecipe
from viewshift.export.figure_models import find_model
from viewshift.export.recipe import read_recipe
from viewshift.export.settings import FIGURE_KINDS, FigureKind, FigureSettings, FilmSettings, SharedSettings
from viewshift.export.video.film import film_suffix, write_film
from viewshift.export.video.layouts import film_layout, film_sheet, model_roles, shows_cameras
from viewshift.files import refuse_existing, refuse_inside, typed_path
from viewshift.models.bundled_weights import retrained_note
from viewshift.models.external import open_data
from viewshift.models.references import AUTO, FLOW_MODEL, ModelReference, as_reference, describe
from viewshift.panels.camera_pictures import can_show
from viewshift.progress import Progress, silent, tracked
from viewshift.workspaces.overview import BEFORE_AFTER
from viewshift.workspaces.view_state import ModelRole

Place = str | PathLike[str]
DataSource = Catalogue | Place | Sequence[Place]
EACH = "{clip}"
_ROLES: dict[str, ModelRole] = {"view": "view_model", "flow": "flow_model"}  # by the kind of model
_LACKS = {"view": "places no virtual camera", "flow": "predicts no flow"}  # what a model that is not of that kind does


class Filmed(NamedTuple):
    """What `video` wrote: the clip's name, and the film's length and size."""

    clip: str
    frames: int
    size: tuple[int, int]  # pixels


def figure(
    kind: Place,
    data: DataSource,
    out: Place,
    *,
    clip: str | Clip | Sequence[str | Clip] = (),
    model: Any = None,
    overwrite: bool = False,
    progress: Progress = silent,
    **settings: Any,
) -> FigureRecipe:
    """Draw a figure to `out`, a PDF, SVG or PNG, and give its recipe. `settings` are FigureSettings' fields.

    `kind` is views, strip, camera or flow, or an earlier figure to draw again with whatever is given here.
    """
    path = typed_path(str(out))
    figure_format(path)
    name, chosen, old = figure_start(kind, settings)
    catalogue, results = _open(data)
    _guard(path, catalogue, overwrite)
    named = _listed(clip) or (old.clips if old else ())
    clips = [catalogue[one] if isinstance(one, str) else one for one in named]
    frames = old.frames if old and not clip and "frames" not in settings else ()
    cache = FigureCache()
    cache.progress = progress
    reference = _by_kind([model] if model else results or _old_model(old, kind), (clips or catalogue.clips)[0])
    drawn = draw(name, catalogue, clips, _for_kind(name, reference, bool(model or results)), chosen, frames, cache)
    if "picture" in settings:
        for one in clips or [catalogue[drawn.recipe.clips[0]]]:
            _require_picture(one, chosen)
    drawn.save(path)
    _warn(drawn.faults)
    return drawn.recipe


def figures(
    kind: Place,
    data: DataSource,
    out: Place,
    where: str = "",
    *,
    model: Any = None,
    overwrite: bool = False,
    progress: Progress = silent,
    **settings: Any,
) -> dict[Path, UserError | None]:
    """A figure for every clip of the filter `where`. `out` has {clip} in it, for the clip's name.

    Gives each path, with the reason if its figure could not be drawn.
    """
    if EACH not in str(out):
        raise BadFile(str(out), f"needs {EACH} in it, to name the figure of each clip, as in figures/{EACH}.pdf")
    figure_format(Path(out))
    name = figure_start(kind, settings)[0]
    catalogue, results = _open(data)
    # A clip's name comes from the data, and must not lead out of the folder.
    paths = {
        clip: typed_path(str(out).replace(EACH, clip.name.replace("/", "-").replace("\\", "-").strip(".")))
        for clip in select(catalogue, where)
    }
    for path in paths.values():
        _guard(path, catalogue, overwrite)
    if reference := _by_kind([model] if model else results, next(iter(paths))):
        model = _for_kind(name, reference, True)
    faults: dict[Path, UserError | None] = dict.fromkeys(paths.values())
    for clip in tracked(list(paths), "Drawing", progress):
        try:
            figure(kind, catalogue, paths[clip], clip=clip, model=model, overwrite=overwrite, **settings)
        except UserError as fault:
            faults[paths[clip]] = fault
    return faults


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
    catalogue, results = _open(data)
    _guard(path, catalogue, overwrite)
    one = catalogue[clip] if isinstance(clip, str) else clip
    one = one or automatic_selection.fitting_clip("flow" if roles == {"flow_model"} else "views", catalogue)
    if "picture" in settings:
        _require_picture(one, chosen)
    sheet = film_sheet(workspace, catalogue, one, _film_models(_listed(model), results, roles, one), chosen, progress)
    faults = picture_faults(one.take) if shows_cameras(workspace) else ()
    left_out = () if workspace is BEFORE_AFTER else automatic_selection.skeleton_faults(one.take)
    _warn(list(dict.fromkeys([*faults, *left_out])))
    return Filmed(one.name, len(sheet), write_film(sheet, path, chosen, progress))


def _film_models(
    given: Sequence[Any], results: Sequence[str], roles: set[ModelRole], clip: Clip
) -> dict[ModelRole, ModelReference]:
    """Put each model in its role. One that the user gave must fill one of `roles`, and goes before stored results."""
    references = _by_kind(given, clip)
    for kind, reference in references.items():
        if _ROLES[kind] not in roles:
            other_kind = "flow" if kind == "view" else "view"
            lack = _LACKS[other_kind] if roles else "is not shown by this layout"
            raise UserError(f"model: {describe(reference).name} {lack}")
    return {_ROLES[kind]: reference for kind, reference in (_by_kind(results, clip) | references).items()}


def _require_picture(clip: Clip, settings: SharedSettings) -> None:
    if not can_show(clip, settings.picture):
        raise UserError(f"picture: {clip.name} has no {settings.picture}; it has {', '.join(clip.modalities)}")


def _warn(faults: Sequence[str]) -> None:
    for fault in faults:
        warnings.warn(fault, FileWarning, stacklevel=3)


def _listed(given: Any) -> Sequence[Any]:
    """Make a list of what may be one thing, several or none."""
    if given is None:
        return []
    return given if isinstance(given, list | tuple) else [given]


def figure_start(kind: Place, settings: dict[str, Any]) -> tuple[FigureKind, FigureSettings, FigureRecipe | None]:
    """Work out a figure's kind and settings, with the recipe of the earlier figure if `kind` is the path of one."""
    for known in FIGURE_KINDS:
        if kind == known:
            return known, FigureSettings.of(**settings), None
    if Path(kind).suffix.lower() not in SUFFIXES:
        raise UserError(f"{kind}: is not a kind of figure ({', '.join(FIGURE_KINDS)}), nor a figure's file")
    old = read_recipe(str(kind))
    return old.kind, FigureSettings.of(**(old.settings.model_dump() | settings)), old


def _open(data: DataSource) -> tuple[Catalogue, list[str]]:
    """Open the data, and warn of what had to be left out. Also gives those of its paths that are a model's results."""
    if isinstance(data, Catalogue):
        return data, []
    catalogue, results = open_data([str(path) for path in _listed(data)])
    if problems := catalogue.problems:
        _warn([f"left out of {catalogue.title}: {len(problems):,}", *(problem.cause for problem in problems)])
    return catalogue, results


def _guard(path: Path, catalogue: Catalogue, overwrite: bool) -> None:
    refuse_inside(path, catalogue.paths)
    refuse_existing(path, overwrite)


def _old_model(old: FigureRecipe | None, path: Place) -> list[str]:
    """Find an earlier figure's model again. Only a fixed scheme or a bundled model can be, as a recipe has no paths."""
    keys = []
    for used in old.models if old else ():
        found = find_model(used)
        if found is None:
            identity = f"{used.name} {used.hash}".rstrip()
            raise BadFile(str(path), f"was drawn with {identity}, which is not bundled; give a model with --model")
        if found.retrained:
            _warn([f"{path}: {retrained_note([used.name], 'figure')}"])
        keys.append(found.key)
    return keys


def _by_kind(models: Sequence[Any], clip: Clip) -> dict[str, ModelReference]:
    """Sort models by their kind, view or flow. Two of one kind are refused."""
    references: dict[str, ModelReference] = {}
    for reference in (as_reference(model, clip) for model in models):
        kind, name, _ = describe(reference)
        if kind in references:
            raise UserError(
                f"model: {describe(references[kind]).name} and {name} are both {kind} models; give one of them"
            )
        references[kind] = reference
    return references


def _for_kind(kind: FigureKind, models: dict[str, ModelReference], asked: bool) -> ModelReference:
    """Pick the model that this kind of figure needs. If the user `asked` for models, one of them must do."""
    need = "flow" if kind == "flow" else "view"
    usual = FLOW_MODEL if kind == "flow" else AUTO
    if asked and need not in models:
        name = describe(next(iter(models.values()))).name
        raise UserError(f"model: {name} {_LACKS[need]}")
    return models.get(need, usual)
