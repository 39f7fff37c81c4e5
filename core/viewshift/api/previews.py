"""The films and the plots that are shown when a clip, a skeleton or a result ends a notebook's cell."""

from dataclasses import replace

from viewshift import inline
from viewshift.clip import Clip, Skeleton
from viewshift.drawing.charts.axes import on_one_y_axis
from viewshift.drawing.charts.robustness import robustness_panel
from viewshift.errors import UserError
from viewshift.evaluation.robustness.result import Robustness
from viewshift.export.figure.in_memory import INLINE_DPI
from viewshift.export.figure.plots.contents import Numbers, Plot
from viewshift.export.figure.plots.page import lay_out_plot
from viewshift.export.figure.settings import FigureSettings, inches
from viewshift.export.painter import to_bytes
from viewshift.export.style import PRINT
from viewshift.export.video.encoder import encode
from viewshift.export.video.in_memory import temporary_mp4
from viewshift.export.video.layouts import film_layouts_named, film_models, film_sheet
from viewshift.export.video.settings import FilmSettings
from viewshift.export.video.shots import FilmShot, segments
from viewshift.models.external.stored_results import catalogue_of_results, stored_model
from viewshift.models.model_input import as_clip
from viewshift.models.results import ClassScores, FlowPrediction, Prediction, ViewAdaptation
from viewshift.panels.camera_pictures import camera_picture
from viewshift.panels.robustness import robustness_charts
from viewshift.panels.sheets import Cell, Sheet, across
from viewshift.panels.views import before_scene, remark
from viewshift.progress import shown

_SETTINGS = FilmSettings(theme="light")  # which hides faces, as every export does by default
_MOST_FRAMES = 300
_SIZE = (720, 400)  # pixels. In a smaller film the type shrinks
_CLASSES_SHOWN = 3


def preview(thing: Clip | Skeleton | Prediction) -> str:
    """Give the HTML that shows it, or else that says why it cannot be shown."""
    try:
        if isinstance(thing, Clip | Skeleton):
            sheet = _clip_sheet(as_clip(thing), with_picture=isinstance(thing, Clip))
            return played(sheet) + inline.html([repr(thing)[1:-1], *sheet.faults])
        film = "" if isinstance(thing, ClassScores) else played(_result_sheet(thing))
        return film + inline.html([", ".join(filter(None, [thing.model, thing.provenance])), _top_classes(thing)])
    except UserError as error:
        return inline.html([repr(thing)[1:-1], str(error)])


def played(sheet: Sheet, size: tuple[int, int] = _SIZE) -> str:
    """Film a sheet, or the start of a long one, and give the HTML that plays it."""
    length = min(len(sheet), _MOST_FRAMES)
    with shown(None) as progress, temporary_mp4() as path:
        encode(segments(FilmShot(sheet, length), size, _SETTINGS, "Filming", progress), size, sheet.fps, path, progress)
        player = inline.player(path.read_bytes(), ".mp4", size[0])
    return player + inline.html([f"The first {length} of {len(sheet):,} frames."] if length < len(sheet) else [])


def robustness_curves(result: Robustness) -> str:
    """Give the HTML of a panel for each change, as the figure `robustness` has them."""
    panels = [robustness_panel(chart, [model.name for model in result.models]) for chart in robustness_charts(result)]
    width = 72 * inches("cvpr-wide" if len(panels) > 1 else "cvpr")
    page = lay_out_plot(Plot(on_one_y_axis(panels), Numbers((), ())), (), width, PRINT, FigureSettings())
    return inline.picture(*inline.sharp_png(to_bytes(page, "png", INLINE_DPI)))


def _clip_sheet(clip: Clip, with_picture: bool) -> Sheet:
    """Put the camera's picture beside the skeleton in its room, as far as the clip has those."""
    cells = []
    if with_picture and set(clip.modalities) - {"skeleton"}:
        cells.append(Cell(camera_picture(clip)))
    if clip.has("skeleton"):
        cells.append(Cell(before_scene(clip, [clip.bodies()]), f"Skeleton{remark(clip)}"))
    return Sheet(across(*cells), fps=clip.dataset.fps)


def _result_sheet(result: ViewAdaptation | FlowPrediction) -> Sheet:
    """Lay a result out as `video` does without its data."""
    results = {"result": result}
    catalogue = catalogue_of_results([results], ())
    layouts = film_layouts_named(["flow" if isinstance(result, FlowPrediction) else "before-after"], _SETTINGS)
    models = film_models([stored_model(result.model, results)], (), layouts, catalogue[0])
    sheet = film_sheet(layouts[0], catalogue, catalogue[0], models, _SETTINGS)
    # A result does not say which camera its skeleton is from.
    cells = [replace(cell, title="Before") if cell.name == "before" else cell for cell in sheet.cells]
    return replace(sheet, cells=cells, title="", notes=(), fps=result.fps)


def _top_classes(result: Prediction) -> inline.Table:
    top = result.per_class.head(_CLASSES_SHOWN).to_numpy().tolist()
    return [["class", "score"], *([name, f"{score:.1%}"] for name, score in top)] if top else []
