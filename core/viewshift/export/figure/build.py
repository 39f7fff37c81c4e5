"""From what a user asks for to a figure: a page, with the recipe that draws it again."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue
from viewshift.data.checks import picture_faults
from viewshift.drawing.display_list import Page
from viewshift.errors import BadFile, UserError
from viewshift.export.figure import automatic_selection, camera_figure, flow_figure, relabelling, skeleton_figures
from viewshift.export.figure.page_layout import lay_out
from viewshift.export.figure.plots import clip_plots, data_set_plots, robustness_plot, training_plot
from viewshift.export.figure.plots.contents import Numbers, Plot
from viewshift.export.figure.plots.numbers import as_csv
from viewshift.export.figure.plots.page import lay_out_plot
from viewshift.export.figure.recipe import SUFFIXES, FigureRecipe, UsedModel
from viewshift.export.figure.request import FigureCache, FigureContent, FigureRequest, chosen_clips
from viewshift.export.figure.table import Table
from viewshift.export.figure.used_inks import WatchedPalette
from viewshift.export.painter import to_bytes
from viewshift.export.settings import (
    MAX_COLUMNS,
    MAX_MODELS,
    OF_DATA_SETS,
    ROWS,
    WIDE,
    FigureKind,
    FigureSettings,
    inches,
    is_plot,
    usual_width,
)
from viewshift.export.style import PRINT, recoloured
from viewshift.files import write_whole
from viewshift.models.card import bundled
from viewshift.models.protocols import Model
from viewshift.models.references import ModelReference, loaded
from viewshift.panels.contents import INFERRED, Picture
from viewshift.training.run_folder import RunFolder

_KINDS: dict[FigureKind, Callable[[FigureRequest], FigureContent]] = {  # but for `training`, which needs no data
    "views": skeleton_figures.views,
    "strip": skeleton_figures.strip,
    "camera": camera_figure.camera,
    "flow": flow_figure.flow,
    "angles": data_set_plots.angles,
    "confusion": data_set_plots.confusion,
    "encodings": data_set_plots.encodings,
    "spread": clip_plots.spread,
    "error": clip_plots.error,
    "robustness": robustness_plot.robustness,
    "importance": clip_plots.importance,
}


class DrawnFigure:
    """A figure that is ready to be saved, with the recipe that draws it again.

    Its page is laid out when it is first asked for, as a plot's numbers need none, and may be too many for any page.

    Attributes:
        numbers: Those of a plot.
        faults: Of the files that it comes from, of whatever it had to leave out, and of its page once that is laid out.
    """

    def __init__(self, body: Plot | Table, notes: Sequence[str], recipe: FigureRecipe, faults: Sequence[str]) -> None:
        self.recipe = recipe
        self.numbers: Numbers | None = body.numbers if isinstance(body, Plot) else None
        self.faults = tuple(dict.fromkeys(faults))
        self._body = body
        self._notes = notes
        self._inks = WatchedPalette(recoloured(PRINT, recipe.settings.colours))

    @cached_property
    def page(self) -> Page:
        """Its marks, on a page of the size that its settings ask for. Raises a `UserError` if they do not fit."""
        body = self._body
        settings = self.recipe.settings
        is_wide = isinstance(body, Plot) and body.wide
        width = 72 * inches(settings.width or ("cvpr-wide" if is_wide else usual_width(self.recipe.kind)))
        if isinstance(body, Plot):
            page = lay_out_plot(relabelling.of_plot(body, settings), self._notes, width, self._inks, settings)
        else:
            page = lay_out(relabelling.of_table(body, settings), self._notes, width, self._inks, settings)
        if page.height > settings.height_in_points + 0.01:
            needs = f"needs {page.height / 72 + 0.05:.1f}in to stay legible"
            if settings.height:
                raise UserError(f"height: this figure {needs}; allow that, or show less")
            self.faults += (f"this figure is taller than a page: it {needs}; choose fewer rows, clips or models",)
        return page

    @property
    def inks(self) -> frozenset[str]:
        """The inks that its page is drawn with."""
        _ = self.page
        return frozenset(self._inks.used)

    def save(self, path: Path) -> None:
        """Write it in the format that the path's suffix names."""
        form = figure_format(path, self.recipe.kind)
        if form == "csv":
            assert self.numbers
            write_whole(path, as_csv(self.numbers))
        else:
            write_whole(path, to_bytes(self.page, form, self.recipe.settings.dpi, self.recipe.stamp()))


def figure_format(path: Path, kind: FigureKind) -> str:
    """Give the format that the file name of a figure of that kind stands for, such as "pdf"."""
    suffixes = (*SUFFIXES, ".csv") if is_plot(kind) else SUFFIXES
    if path.suffix.lower() not in suffixes:
        raise BadFile(path, f"a figure's name ends in one of {', '.join(SUFFIXES)}; a plot's numbers go in a .csv")
    return path.suffix.lower()[1:]


def draw(
    kind: FigureKind,
    catalogue: Catalogue,
    clips: Sequence[Clip],
    models: Sequence[ModelReference],
    settings: FigureSettings,
    frames: Sequence[Sequence[int]] = (),
    cache: FigureCache | None = None,
) -> DrawnFigure:
    """Draw a figure of any kind but `training`. With no clips, pick one.

    `frames` are those of a recipe, which then stands for exactly these clips.
    """
    width = inches(settings.width or usual_width(kind))
    rows = settings.rows_of(kind, len(models))
    for row in rows:
        if row not in ROWS.get(kind, ()):
            raise UserError(f"rows: a {kind} figure has no row {row!r}; it has {', '.join(ROWS.get(kind, ['none']))}")
    if len(clips) > MAX_COLUMNS:
        raise UserError(f"clip: a figure shows up to {MAX_COLUMNS} clips")
    if len(models) > MAX_MODELS:
        raise UserError(f"model: a figure shows up to {MAX_MODELS} models")
    if kind in OF_DATA_SETS:
        clips = [automatic_selection.first_tracked(chosen_clips(catalogue, settings.where))]
    clips = clips or [automatic_selection.fitting_clip(kind, catalogue)]
    left_out = automatic_selection.skeleton_faults(clips[0].take) if kind in ("camera", "spread") else []
    if kind == "views" and len(clips) == 1 and not frames:
        left_out = automatic_selection.skeleton_faults(clips[0].take)
        clips = automatic_selection.companions(clips[0], catalogue, 6 if width >= WIDE else 3)
    frames = frames or _frames(kind, len(clips), settings.frames)
    request = FigureRequest(catalogue, clips, frames, rows, models, width, settings, cache or FigureCache())
    content = _KINDS[kind](request)
    shown = [one for clip in clips for one in (clip.take if kind == "flow" else [clip]) if "picture" in rows]
    return _drawn(kind, clips, replace(content, faults=[*left_out, *picture_faults(shown), *content.faults]), settings)


def draw_training(runs: Sequence[RunFolder], settings: FigureSettings) -> DrawnFigure:
    """Draw the training curves of some runs."""
    return _drawn("training", (), training_plot.training(runs, settings), settings)


def _drawn(kind: FigureKind, clips: Sequence[Clip], content: FigureContent, settings: FigureSettings) -> DrawnFigure:
    """Complete a figure's notes, and write its recipe."""
    body = content.body
    notes = list(content.notes)
    if isinstance(body, Table) and _shows_inferred_joints(body, settings):
        notes.append(INFERRED)
    recipe = FigureRecipe(
        kind=kind,
        dataset=clips[0].dataset.key if clips else "",
        dataset_title=clips[0].dataset.title if clips else "",
        clips=tuple(clip.name for clip in clips),
        frames=tuple(tuple(frame + 1 for frame in own) for own in content.frames),
        models=tuple(map(_used, content.models)),
        eye=content.orbit_camera,
        settings=settings,
        caption=" ".join(notes),
    )
    return DrawnFigure(body, notes, recipe, content.faults)


def _shows_inferred_joints(table: Table, settings: FigureSettings) -> bool:
    stills = [still for band in table.bands for block in band for row in block.rows for still in row.stills]
    for still in stills:
        bodies = still.panel.bodies
        is_drawn = settings.overlay or not isinstance(still.panel, Picture)
        if is_drawn and bodies and still.frame < len(bodies.points) and bodies.inferred_in(still.frame).any():
            return True
    return False


def _used(model: Model) -> UsedModel:
    """Describe a model for a recipe. A user's own run may have a bundled model's name, but not its weights."""
    is_bundled = model.name in bundled() and loaded(model.name).weights_hash == model.weights_hash
    return UsedModel(name=model.name, hash=model.weights_hash, bundled=is_bundled)


def _frames(kind: FigureKind, clips: int, asked: Sequence[int]) -> list[Sequence[int]]:
    """Share out the frames that were asked for. A views figure may be given one for each clip."""
    if kind != "views" or len(asked) < 2:
        return [asked] * clips
    if len(asked) != clips:
        raise UserError(f"frames: a views figure takes one frame, or one for each of its {clips} clips")
    return [[frame] for frame in asked]
