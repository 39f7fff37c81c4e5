"""Figures in one call. The command is a thin shell round these."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Unpack, overload

from viewshift.checking import checked
from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue
from viewshift.errors import BadFile, UserError
from viewshift.evaluation.measured_clips import select_by_models
from viewshift.export.arguments import (
    LACKS,
    DataSource,
    Place,
    clips_meant,
    guard_output,
    listed,
    on_device,
    open_source,
    require_picture,
    warn,
)
from viewshift.export.figure.automatic_selection import first_tracked
from viewshift.export.figure.build import draw, draw_runs, figure_format
from viewshift.export.figure.in_memory import Figure
from viewshift.export.figure.kinds import KINDS, FigureKind
from viewshift.export.figure.plots.training_plot import run_folders
from viewshift.export.figure.settings import FigureSettings
from viewshift.export.keywords import FigureKeywords, FiguresKeywords
from viewshift.export.options import CLIPS, MODELS, no_effect_warnings, with_keywords
from viewshift.export.recipe import SUFFIXES, FigureRecipe, find_model, read_recipe
from viewshift.files import refuse_existing, typed_path
from viewshift.models.bundled import retrained_note
from viewshift.models.references import AUTO, FLOW_MODEL, ModelReference, as_reference, describe
from viewshift.progress import Progress, shown, silent, tracked

EACH = "{clip}"
# What each argument that is no setting is for.
_ONLY_FOR: dict[str, tuple[str, ...]] = {"clip": (CLIPS,), "model": (MODELS,), "device": (MODELS,)}


@overload
def figure(
    kind: Place,
    data: DataSource,
    out: None = None,
    *,
    clip: str | Clip | Sequence[str | Clip] | None = None,
    model: Any = None,
    device: str = "auto",
    overwrite: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[FigureKeywords],
) -> Figure: ...
@overload
def figure(
    kind: Place,
    data: DataSource,
    out: Place,
    *,
    clip: str | Clip | Sequence[str | Clip] | None = None,
    model: Any = None,
    device: str = "auto",
    overwrite: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[FigureKeywords],
) -> FigureRecipe: ...
@with_keywords(FigureSettings.options())
@checked
def figure(
    kind: Place,
    data: DataSource,
    out: Place | None = None,
    *,
    clip: str | Clip | Sequence[str | Clip] | None = None,
    model: Any = None,
    device: str = "auto",
    overwrite: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[FigureKeywords],
) -> Figure | FigureRecipe:
    """Draw a figure. Without `out`, give a `Figure`, which shows inline and can be saved. With it, give the recipe.

    Args:
        kind: A kind of figure, such as "strip" or "confusion"; or an earlier figure's file, to draw that again with
            whatever is given here.
        data: A path, several, "demo", a catalogue or a clip. For `training`, it is run folders.
        out: The file to write: a PDF, SVG or PNG, or a CSV for a plot's numbers.
        clip: The clip or clips to show. By default one is chosen.
        model: One model or a list of them.
        device: Where the checkpoints run. It is no part of the recipe.
        overwrite: Replace a file that is there.
        progress: As for `evaluate`.
    """
    given = _with_effect(kind, out, settings, clip=listed(clip), model=listed(model), device=device)
    clips = clips_meant(data, given.pop("clip", ()))
    with on_device(given.pop("device", "auto")), shown(progress) as progress:
        made = _figure(kind, data, out, clips, given.pop("model", ()), overwrite, progress, given)
    return made if out is None else made.recipe


@with_keywords(FigureSettings.options())
@checked
def figures(
    kind: Place,
    data: DataSource,
    out: Place,
    where: str = "",
    *,
    model: Any = None,
    device: str = "auto",
    overwrite: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[FiguresKeywords],
) -> dict[Path, UserError | None]:
    """A figure for every clip of the filter `where`. `out` has {clip} in it, for the clip's name.

    Gives each path, with the reason if its figure could not be drawn.
    """
    if EACH not in str(out):
        raise BadFile(str(out), f"needs {EACH} in it, to name the figure of each clip, as in figures/{EACH}.pdf")
    about = figure_start(kind, settings)[0]
    if about.source != "clips":
        raise BadFile(str(out), f"cannot have {EACH} in it, as {about.name} is not a figure of one clip")
    given = _with_effect(kind, out, settings, model=listed(model), device=device)
    catalogue, results = open_source(data)
    with on_device(given.pop("device", "auto")), shown(progress) as progress:
        models = _models(about, given.pop("model", ()), results, first_tracked(catalogue.clips))
        clips = select_by_models(catalogue, where, models or [_usual_model(about)], progress)
        # A clip's name comes from the data, and must not lead out of the folder.
        paths = {
            clip: typed_path(str(out).replace(EACH, clip.name.replace("/", "-").replace("\\", "-").strip(".")))
            for clip in clips
        }
        for path in paths.values():
            guard_output(path, catalogue, overwrite)
        faults: dict[Path, UserError | None] = dict.fromkeys(paths.values())
        for clip in tracked(list(paths), "Drawing", progress):
            try:
                _figure(kind, catalogue, paths[clip], [clip], models, overwrite, silent, given)
            except UserError as fault:
                faults[paths[clip]] = fault
    return faults


def figure_start(kind: Place, settings: Mapping[str, Any]) -> tuple[FigureKind, FigureSettings, FigureRecipe | None]:
    """Work out a figure's kind and settings, with the recipe of the earlier figure if `kind` is the path of one."""
    if isinstance(kind, str) and kind in KINDS:
        return KINDS[kind], FigureSettings.of(**settings), None
    if Path(kind).suffix.lower() not in SUFFIXES:
        raise UserError(f"{kind}: is not a kind of figure ({', '.join(KINDS)}), nor a figure's file")
    old = read_recipe(str(kind))
    return KINDS[old.kind], FigureSettings.of(**{**old.settings.model_dump(), **settings}), old


def _with_effect(kind: Place, out: Place | None, settings: Mapping[str, Any], **arguments: Any) -> dict[str, Any]:
    """Keep the settings and arguments that change this figure, and warn of the others."""
    about, chosen, _ = figure_start(kind, settings)
    features = about.features_with(chosen, "png" if out is None else figure_format(Path(out), about.name))
    given = {name: value for name, value in arguments.items() if value and value != "auto"}
    unused = {name: _ONLY_FOR[name] for name in given if features.isdisjoint(_ONLY_FOR[name])}
    unused |= chosen.without_effect(settings, features)
    warn(no_effect_warnings(unused))
    return {name: value for name, value in {**settings, **given}.items() if name not in unused}


def _figure(
    kind: Place,
    data: DataSource,
    out: Place | None,
    given_clips: Sequence[str | Clip],
    given_models: Sequence[Any],
    overwrite: bool,
    progress: Progress,
    settings: dict[str, Any],
) -> Figure:
    path = None if out is None else typed_path(out)
    folders: tuple[str, ...] = ()
    about, chosen, old = figure_start(kind, settings)
    if old and given_models and len(given_models) != len(old.models) and "model_labels" not in settings:
        chosen = chosen.model_copy(update={"model_labels": ()})  # they were for other models
    if about.source == "runs":
        if isinstance(data, Catalogue | Clip):
            raise UserError("training curves are drawn from run folders, not from data")
        runs = run_folders([typed_path(str(one)) for one in listed(data)])
        if path:
            refuse_existing(path, overwrite)
        drawn = draw_runs(about.name, runs, chosen)
    else:
        catalogue, results = open_source(data)
        folders = catalogue.paths
        if path:
            guard_output(path, catalogue, overwrite)
        named = given_clips or (old.clips if old and about.source == "clips" else ())
        clips = [catalogue[one] if isinstance(one, str) else one for one in named]
        frames = old.frames if old and not given_clips and "frames" not in settings else ()
        first = clips[0] if clips else first_tracked(catalogue.clips)
        models = _models(about, given_models, results, first) or _old_models(old, kind) or [_usual_model(about)]
        drawn = draw(about.name, catalogue, clips, models, chosen, frames, progress)
        if "picture" in settings and "picture" in about.shown_rows(chosen):
            for one in clips or [catalogue[drawn.recipe.clips[0]]]:
                require_picture(one, chosen)
    if path:
        drawn.save(path)
    else:
        _ = drawn.page  # so that one that does not fit is refused now, and not when it is shown
    warn(drawn.faults)
    if settings.get("colours"):
        unused = drawn.colours_without_effect()
        warn(
            no_effect_warnings(
                {f"the colour of {colour_name!r}": ("figures that draw that part",) for colour_name in unused}
            )
        )
    return Figure(drawn, folders)


def _usual_model(kind: FigureKind) -> str:
    return FLOW_MODEL if kind.models == "flow" else AUTO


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
    if kind.models is None:
        return references
    suited = [reference for reference in references if describe(reference).category == kind.models]
    for reference in references:
        if reference not in suited and (given or not suited):
            raise UserError(f"model: {describe(reference).name} {LACKS[kind.models]}")
    return suited
