"""From what a user asks for to a figure: a page, with the recipe that draws it again."""

import pickle
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue
from viewshift.drawing.display_list import Page
from viewshift.errors import BadFile, UserError
from viewshift.evaluation.measured_clips import select_by_models
from viewshift.export.figure import automatic_selection, relabelling
from viewshift.export.figure.kinds import KINDS
from viewshift.export.figure.pictures.contents import PictureTable
from viewshift.export.figure.pictures.page import lay_out
from viewshift.export.figure.plots.contents import Numbers, Plot
from viewshift.export.figure.plots.page import lay_out_plot
from viewshift.export.figure.request import FigureContent, FigureRequest, Memo
from viewshift.export.figure.settings import MAX_COLUMNS, MAX_MODELS, FigureSettings, inches
from viewshift.export.painter import to_bytes
from viewshift.export.recipe import SUFFIXES, FigureRecipe, UsedModel
from viewshift.export.style import PRINT, recoloured
from viewshift.files import write_whole
from viewshift.models.card import bundled
from viewshift.models.protocols import Model
from viewshift.models.references import ModelReference, loaded
from viewshift.panels.contents import INFERRED, Picture
from viewshift.progress import Progress, silent
from viewshift.text_tables import spreadsheet
from viewshift.training.run_folder import RunFolder


class DrawnFigure:
    """A figure that is ready to be saved, with the recipe that draws it again.

    Its page is laid out when it is first asked for, as a plot's numbers need none, and may be too many for any page.

    Attributes:
        numbers: Those of a plot.
        faults: Of the files that it comes from, of whatever it had to leave out, and of its page once that is laid out.
    """

    def __init__(
        self, body: Plot | PictureTable, notes: Sequence[str], recipe: FigureRecipe, faults: Sequence[str]
    ) -> None:
        self.recipe = recipe
        self.numbers: Numbers | None = body.numbers if isinstance(body, Plot) else None
        self.faults = tuple(dict.fromkeys(faults))
        self._body = body
        self._notes = notes

    @cached_property
    def page(self) -> Page:
        """Its marks, on a page of the size that its settings ask for. Raises a `UserError` if they do not fit."""
        settings = self.recipe.settings
        page = self._laid_out(settings.colours)
        if page.height > settings.height_in_points + 0.01:
            needs = f"needs {page.height / 72 + 0.05:.1f}in to stay legible"
            if settings.height:
                raise UserError(f"height: this figure {needs}; allow that, or show less")
            self.faults += (f"this figure is taller than a page: it {needs}; choose fewer rows, clips or models",)
        return page

    def colours_without_effect(self) -> list[str]:
        """Name each recoloured colour without which the page has the same marks."""
        colours = self.recipe.settings.colours
        without = {
            colour_name: {other: colours[other] for other in colours if other != colour_name} for colour_name in colours
        }
        return [
            colour_name
            for colour_name in colours
            if pickle.dumps(self._laid_out(without[colour_name])) == pickle.dumps(self.page)
        ]

    def _laid_out(self, colours: Mapping[str, str]) -> Page:
        body = self._body
        settings = self.recipe.settings
        palette = recoloured(PRINT, colours)
        is_wide = isinstance(body, Plot) and body.wide
        width = 72 * inches(settings.width or ("cvpr-wide" if is_wide else KINDS[self.recipe.kind].width))
        if isinstance(body, Plot):
            return lay_out_plot(relabelling.of_plot(body, settings), self._notes, width, palette, settings)
        return lay_out(relabelling.of_table(body, settings), self._notes, width, palette, settings)

    def save(self, path: Path) -> None:
        """Write it in the format that the path's suffix names."""
        form = figure_format(path, self.recipe.kind)
        if form == "csv":
            assert self.numbers
            write_whole(path, spreadsheet([self.numbers.columns, *self.numbers.rows]))
        else:
            write_whole(path, to_bytes(self.page, form, self.recipe.settings.dpi, self.recipe.stamp()))


def figure_format(path: Path, kind: str) -> str:
    """Give the format that the file name of a figure of that kind stands for, such as "pdf"."""
    suffixes = (*SUFFIXES, ".csv") if KINDS[kind].is_plot else SUFFIXES
    if path.suffix.lower() not in suffixes:
        raise BadFile(path, f"a figure's name ends in one of {', '.join(SUFFIXES)}; a plot's numbers go in a .csv")
    return path.suffix.lower()[1:]


def draw(
    kind: str,
    catalogue: Catalogue,
    clips: Sequence[Clip],
    models: Sequence[ModelReference],
    settings: FigureSettings,
    frames: Sequence[Sequence[int]] = (),
    progress: Progress = silent,
    memo: Memo | None = None,
) -> DrawnFigure:
    """Draw a figure of clips, or of a data set. With no clips, pick one.

    `frames` are those of a recipe, which then stands for exactly these clips.
    """
    about = KINDS[kind]
    rows = about.shown_rows(settings, len(models))
    for row in rows:
        if row not in about.rows:
            raise UserError(f"rows: a {kind} figure has no row {row!r}; it has {', '.join(about.rows)}")
    if len(clips) > MAX_COLUMNS:
        raise UserError(f"clip: a figure shows up to {MAX_COLUMNS} clips")
    if len(models) > MAX_MODELS:
        raise UserError(f"model: a figure shows up to {MAX_MODELS} models")
    chosen: Sequence[Clip] = catalogue.clips
    if about.source == "data set":
        if settings.where:
            chosen = select_by_models(catalogue, settings.where, models, progress)
        clips = [automatic_selection.first_tracked(chosen)]
    clips = clips or [automatic_selection.fitting_clip(catalogue, about.models == "flow", about.one_camera)]
    request = FigureRequest(
        catalogue,
        chosen,
        clips,
        frames or [settings.frames] * len(clips),
        rows,
        models,
        about.inches(settings),
        settings,
        is_redrawn=bool(frames),
        progress=progress,
        memo={} if memo is None else memo,
    )
    content = about.content(request)
    return _drawn(kind, content.clips or clips, content, settings)


def draw_runs(kind: str, runs: Sequence[RunFolder], settings: FigureSettings) -> DrawnFigure:
    """Draw a figure of training runs."""
    return _drawn(kind, (), KINDS[kind].content(runs, settings), settings)


def _drawn(kind: str, clips: Sequence[Clip], content: FigureContent, settings: FigureSettings) -> DrawnFigure:
    """Complete a figure's notes, and write its recipe."""
    body = content.body
    notes = list(content.notes)
    if isinstance(body, PictureTable) and _shows_inferred_joints(body, settings):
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


def _shows_inferred_joints(table: PictureTable, settings: FigureSettings) -> bool:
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
