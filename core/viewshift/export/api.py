"""Figures in one call. The command is a thin shell round these."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from viewshift.clip import Clip
from viewshift.data.selection import select
from viewshift.errors import BadFile, UserError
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
from viewshift.export.figure.build import draw, figure_format
from viewshift.export.figure.kinds import FigureCache
from viewshift.export.figure.recipe import SUFFIXES, FigureRecipe
from viewshift.export.figure_models import find_model
from viewshift.export.recipe import read_recipe
from viewshift.export.settings import FIGURE_KINDS, FigureKind, FigureSettings
from viewshift.files import typed_path
from viewshift.models.bundled_weights import retrained_note
from viewshift.models.references import AUTO, FLOW_MODEL, ModelReference, describe
from viewshift.progress import Progress, silent, tracked

EACH = "{clip}"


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
    catalogue, results = open_source(data)
    guard_output(path, catalogue, overwrite)
    named = listed(clip) or (old.clips if old else ())
    clips = [catalogue[one] if isinstance(one, str) else one for one in named]
    frames = old.frames if old and not clip and "frames" not in settings else ()
    cache = FigureCache()
    cache.progress = progress
    reference = models_by_kind([model] if model else results or _old_model(old, kind), (clips or catalogue.clips)[0])
    drawn = draw(name, catalogue, clips, _for_kind(name, reference, bool(model or results)), chosen, frames, cache)
    if "picture" in settings:
        for one in clips or [catalogue[drawn.recipe.clips[0]]]:
            require_picture(one, chosen)
    drawn.save(path)
    warn(drawn.faults)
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
    catalogue, results = open_source(data)
    # A clip's name comes from the data, and must not lead out of the folder.
    paths = {
        clip: typed_path(str(out).replace(EACH, clip.name.replace("/", "-").replace("\\", "-").strip(".")))
        for clip in select(catalogue, where)
    }
    for path in paths.values():
        guard_output(path, catalogue, overwrite)
    if reference := models_by_kind([model] if model else results, next(iter(paths))):
        model = _for_kind(name, reference, True)
    faults: dict[Path, UserError | None] = dict.fromkeys(paths.values())
    for clip in tracked(list(paths), "Drawing", progress):
        try:
            figure(kind, catalogue, paths[clip], clip=clip, model=model, overwrite=overwrite, **settings)
        except UserError as fault:
            faults[paths[clip]] = fault
    return faults


def figure_start(kind: Place, settings: dict[str, Any]) -> tuple[FigureKind, FigureSettings, FigureRecipe | None]:
    """Work out a figure's kind and settings, with the recipe of the earlier figure if `kind` is the path of one."""
    for known in FIGURE_KINDS:
        if kind == known:
            return known, FigureSettings.of(**settings), None
    if Path(kind).suffix.lower() not in SUFFIXES:
        raise UserError(f"{kind}: is not a kind of figure ({', '.join(FIGURE_KINDS)}), nor a figure's file")
    old = read_recipe(str(kind))
    return old.kind, FigureSettings.of(**(old.settings.model_dump() | settings)), old


def _old_model(old: FigureRecipe | None, path: Place) -> list[str]:
    """Find an earlier figure's model again. Only a fixed scheme or a bundled model can be, as a recipe has no paths."""
    keys = []
    for used in old.models if old else ():
        found = find_model(used)
        if found is None:
            identity = f"{used.name} {used.hash}".rstrip()
            raise BadFile(str(path), f"was drawn with {identity}, which is not bundled; give a model with --model")
        if found.retrained:
            warn([f"{path}: {retrained_note([used.name], 'figure')}"])
        keys.append(found.key)
    return keys


def _for_kind(kind: FigureKind, models: dict[str, ModelReference], asked: bool) -> ModelReference:
    """Pick the model that this kind of figure needs. If the user `asked` for models, one of them must do."""
    need = "flow" if kind == "flow" else "view"
    usual = FLOW_MODEL if kind == "flow" else AUTO
    if asked and need not in models:
        name = describe(next(iter(models.values()))).name
        raise UserError(f"model: {name} {LACKS[need]}")
    return models.get(need, usual)
