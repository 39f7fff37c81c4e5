"""From what a user asks for to a figure: a page, with the recipe that draws it again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue
from viewshift.data.checks import picture_faults
from viewshift.errors import BadFile, UserError
from viewshift.export.display_list import Page
from viewshift.export.figure import automatic_selection, kinds
from viewshift.export.figure.page_layout import Table, lay_out
from viewshift.export.figure.recipe import SUFFIXES, FigureRecipe, UsedModel
from viewshift.export.painter import to_bytes
from viewshift.export.settings import MAX_COLUMNS, ROWS, WIDE, FigureKind, FigureSettings, inches, usual_width
from viewshift.export.style import PRINT, recoloured
from viewshift.files import write_whole
from viewshift.models.card import bundled
from viewshift.models.protocols import Model
from viewshift.models.references import ModelReference, loaded

_KINDS = {"views": kinds.views, "strip": kinds.strip, "camera": kinds.camera, "flow": kinds.flow}


@dataclass(frozen=True, eq=False)
class DrawnFigure:
    """A page that is ready to be saved, with the recipe that draws it again."""

    page: Page
    recipe: FigureRecipe
    faults: tuple[str, ...]  # of the files that its pictures come from, and of the cameras that it had to leave out

    def save(self, path: Path) -> None:
        """Write it in the format that the path's suffix names."""
        write_whole(path, to_bytes(self.page, figure_format(path), self.recipe.settings.dpi, self.recipe.stamp()))


def figure_format(path: Path) -> str:
    """Give the format that a figure's file name stands for, such as "pdf"."""
    if path.suffix.lower() not in SUFFIXES:
        raise BadFile(path, f"a figure's name ends in one of {', '.join(SUFFIXES)}")
    return path.suffix.lower()[1:]


def draw(
    kind: FigureKind,
    catalogue: Catalogue,
    clips: Sequence[Clip],
    model: ModelReference,
    settings: FigureSettings,
    frames: Sequence[Sequence[int]] = (),
    cache: kinds.FigureCache | None = None,
) -> DrawnFigure:
    """Draw a figure. With no clips, pick one.

    `frames` are those of a recipe, which then stands for exactly these clips.
    """
    width = inches(settings.width or usual_width(kind))
    inks = recoloured(PRINT, settings.colours)
    rows = settings.rows_of(kind)
    for row in rows:
        if row not in ROWS[kind]:
            raise UserError(f"rows: a {kind} figure has no row {row!r}; it has {', '.join(ROWS[kind])}")
    if len(clips) > MAX_COLUMNS:
        raise UserError(f"clip: a figure shows up to {MAX_COLUMNS} clips")
    clips = clips or [automatic_selection.fitting_clip(kind, catalogue)]
    left_out = automatic_selection.skeleton_faults(clips[0].take) if kind == "camera" else []
    if kind == "views" and len(clips) == 1 and not frames:
        left_out = automatic_selection.skeleton_faults(clips[0].take)
        clips = automatic_selection.companions(clips[0], catalogue, 6 if width >= WIDE else 3)
    frames = frames or _frames(kind, len(clips), settings.frames)
    content = _KINDS[kind](
        kinds.FigureRequest(clips, frames, rows, model, width, settings, cache or kinds.FigureCache())
    )

    recipe = FigureRecipe(
        kind=kind,
        dataset=clips[0].dataset.key,
        dataset_title=clips[0].dataset.title,
        clips=tuple(clip.name for clip in clips),
        frames=tuple(tuple(frame + 1 for frame in own) for own in content.frames),
        models=(_used(content.model),) if content.model else (),
        eye=content.orbit_camera,
        settings=settings,
    )
    shown = [one for clip in clips for one in (clip.take if kind == "flow" else [clip]) if "picture" in rows]
    faults = tuple(dict.fromkeys([*left_out, *picture_faults(shown)]))
    return DrawnFigure(lay_out(_relabelled(content.table, settings), 72 * width, inks, settings), recipe, faults)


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


def _relabelled(table: Table, settings: FigureSettings) -> Table:
    """Put the user's headings and labels in place of the first of ours. Every block has the same labels."""
    blocks = [block for band in table.bands for block in band]
    for name, given, places in (
        ("headings", settings.headings, len(blocks)),
        ("labels", settings.labels, max(len(block.labels) for block in blocks)),
        ("row_labels", settings.row_labels, len(blocks[0].rows)),
    ):
        if len(given) > places:
            raise UserError(f"{name}: {len(given)} are given, but this figure has places for {places}")

    def worded(ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
        return [*theirs[: len(ours)], *ours[len(theirs) :]]

    new = {}
    for block, heading in zip(blocks, worded([block.heading for block in blocks], settings.headings), strict=True):
        names = worded([row.label for row in block.rows], settings.row_labels)
        rows = [replace(row, label=name) for row, name in zip(block.rows, names, strict=True)]
        labels = worded(block.labels, settings.labels) if any(block.labels) or block is blocks[0] else block.labels
        new[block] = replace(block, heading=heading, labels=labels, rows=rows)
    return replace(table, bands=[[new[block] for block in band] for band in table.bands])
