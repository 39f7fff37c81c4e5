"""Figures in one call. The command is a thin shell round these."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue
from viewshift.data.selection import select
from viewshift.drawing.palette import HEAT, LIGHT
from viewshift.errors import BadFile, UserError
from viewshift.export.arguments import (
    LACKS,
    DataSource,
    Place,
    guard_output,
    listed,
    on_device,
    open_source,
    require_picture,
    warn,
)
from viewshift.export.figure.automatic_selection import first_tracked
from viewshift.export.figure.build import DrawnFigure, draw, draw_training, figure_format
from viewshift.export.figure.plots.training_plot import run_folders
from viewshift.export.figure.recipe import SUFFIXES, FigureRecipe
from viewshift.export.figure.request import FigureCache
from viewshift.export.figure_models import find_model
from viewshift.export.recipe import read_recipe
from viewshift.export.settings import (
    FIGURE_KINDS,
    OF_DATA_SETS,
    OF_FLOW_MODELS,
    OPTIONS,
    FigureKind,
    FigureSettings,
    options_of_others,
)
from viewshift.files import refuse_existing, typed_path
from viewshift.models.bundled_weights import retrained_note
from viewshift.models.references import AUTO, FLOW_MODEL, ModelReference, as_reference, describe
from viewshift.progress import Progress, silent, tracked

EACH = "{clip}"


def figure(
    kind: Place,
    data: DataSource,
    out: Place,
    *,
    clip: str | Clip | Sequence[str | Clip] = (),
    model: Any = None,
    device: str = "auto",
    overwrite: bool = False,
    progress: Progress = silent,
    **settings: Any,
) -> FigureRecipe:
    """Draw a figure to `out`, a PDF, SVG or PNG, and give its recipe. A plot's `out` may be a CSV, for its numbers.

    `kind` is one of `FIGURE_KINDS`, or an earlier figure to draw again with whatever is given here. `model` is one
    model or a list of them, and `settings` are FigureSettings' fields. For `training`, the data is run folders.
    `device` is where the checkpoints run, and is no part of the recipe.
    """
    with on_device(device):
        return _figure(kind, data, out, clip, model, overwrite, progress, settings)


def _figure(
    kind: Place,
    data: DataSource,
    out: Place,
    clip: str | Clip | Sequence[str | Clip],
    model: Any,
    overwrite: bool,
    progress: Progress,
    settings: dict[str, Any],
) -> FigureRecipe:
    path = typed_path(str(out))
    name, chosen, old = figure_start(kind, settings)
    figure_format(path, name)
    given = [argument for argument, value in (("clip", clip), ("model", model)) if listed(value)]
    changed = chosen.model_dump(include=set(settings), exclude_defaults=True)
    for argument in [*given, *changed]:
        if argument in options_of_others(name):
            raise UserError(f"{argument}: {name} takes none")
    if old and "model" in given and len(listed(model)) != len(old.models) and "model_labels" not in settings:
        chosen = chosen.model_copy(update={"model_labels": ()})  # they were for other models
    if name == "training":
        if isinstance(data, Catalogue):
            raise UserError("training curves are drawn from run folders, not from data")
        runs = run_folders([typed_path(str(one)) for one in listed(data)])
        refuse_existing(path, overwrite)
        drawn = draw_training(runs, chosen)
    else:
        catalogue, results = open_source(data)
        guard_output(path, catalogue, overwrite)
        named = listed(clip) or (old.clips if old and name not in OF_DATA_SETS else ())
        clips = [catalogue[one] if isinstance(one, str) else one for one in named]
        frames = old.frames if old and not clip and "frames" not in settings else ()
        cache = FigureCache()
        cache.progress = progress
        first = clips[0] if clips else first_tracked(catalogue.clips)
        models = _models(name, listed(model), results, first) or _old_models(old, kind) or [_usual_model(name)]
        drawn = draw(name, catalogue, clips, models, chosen, frames, cache)
        if "picture" in settings:
            for one in clips or [catalogue[drawn.recipe.clips[0]]]:
                require_picture(one, chosen)
    if "colours" in settings:
        _require_inks(drawn, chosen)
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
    device: str = "auto",
    overwrite: bool = False,
    progress: Progress = silent,
    **settings: Any,
) -> dict[Path, UserError | None]:
    """A figure for every clip of the filter `where`. `out` has {clip} in it, for the clip's name.

    Gives each path, with the reason if its figure could not be drawn.
    """
    if EACH not in str(out):
        raise BadFile(str(out), f"needs {EACH} in it, to name the figure of each clip, as in figures/{EACH}.pdf")
    name = figure_start(kind, settings)[0]
    figure_format(Path(out), name)
    if "clip" not in OPTIONS[name]:
        raise BadFile(str(out), f"cannot have {EACH} in it, as {name} is not a figure of one clip")
    catalogue, results = open_source(data)
    # A clip's name comes from the data, and must not lead out of the folder.
    paths = {
        clip: typed_path(str(out).replace(EACH, clip.name.replace("/", "-").replace("\\", "-").strip(".")))
        for clip in select(catalogue, where)
    }
    for path in paths.values():
        guard_output(path, catalogue, overwrite)
    with on_device(device):
        model = _models(name, listed(model), results, next(iter(paths)))
        faults: dict[Path, UserError | None] = dict.fromkeys(paths.values())
        for clip in tracked(list(paths), "Drawing", progress):
            try:
                _figure(kind, catalogue, paths[clip], clip, model, overwrite, silent, settings)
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


def _old_models(old: FigureRecipe | None, path: Place) -> list[str]:
    """Find an earlier figure's models again. Only fixed schemes and bundled ones can be, as a recipe has no paths."""
    keys = []
    used_models = old.models if old else ()
    for used in used_models:
        found = find_model(used)
        if found is None:
            identity = f"{used.name} {used.hash}".rstrip()
            advice = "give a model with --model" if len(used_models) == 1 else "give all its models with --model"
            raise BadFile(str(path), f"was drawn with {identity}, which is not bundled; {advice}")
        if found.retrained:
            warn([f"{path}: {retrained_note([used.name], 'figure')}"])
        keys.append(found.key)
    return keys


def _models(kind: FigureKind, given: Sequence[Any], results: Sequence[str], clip: Clip) -> list[ModelReference]:
    """Check the models that were given. Without any, take the stored results that suit this kind of figure."""
    references = [as_reference(model, clip) for model in given or results]
    if kind in ("confusion", "encodings"):  # which a model of either category may have
        return references
    need = "flow" if kind in OF_FLOW_MODELS else "view"
    suited = [reference for reference in references if describe(reference).category == need]
    for reference in references:
        if reference not in suited and (given or not suited):
            raise UserError(f"model: {describe(reference).name} {LACKS[need]}")
    return suited


def _usual_model(kind: FigureKind) -> str:
    return FLOW_MODEL if kind in OF_FLOW_MODELS else AUTO


def _require_inks(drawn: DrawnFigure, settings: FigureSettings) -> None:
    """Refuse a colour for an ink that the figure is not drawn with."""
    for ink in settings.colours:
        if ink not in drawn.inks:
            used = [name for name in LIGHT if name in drawn.inks and name not in HEAT]
            raise UserError(f"colours: this figure draws nothing in {ink!r}; its inks are {', '.join(used)}")
