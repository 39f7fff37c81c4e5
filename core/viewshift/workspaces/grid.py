"""The Grid workspace: the listed clips as small moving skeletons. Data set shows such grids too."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

import numpy as np

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue
from viewshift.evaluation.robustness.report import clip_count
from viewshift.panels.clip_grid import ClipGrid, TileMaker
from viewshift.panels.contents import Shareable
from viewshift.panels.sheets import Actions, Cell
from viewshift.progress import Progress
from viewshift.workspaces.common_cells import placeholder
from viewshift.workspaces.compared_models import compared_keys, focus_of, model_controls
from viewshift.workspaces.controls import Bar, Button
from viewshift.workspaces.query import Query, Request, Results, why_empty
from viewshift.workspaces.workspace import Workspace

_TILES = "Each clip is in grey as recorded, and in colour from a model's viewpoint. Long walks are shortened"
FIGURE = Button("Figure…", "Export this as a figure for a paper.", lambda actions: actions.ask_for_figure())


def tile_keys(request: Request) -> tuple[str, ...]:
    """List the keys of the models that a tile shows: A, and the chosen one of any others. A flow model has no part."""
    if request.view_state.subject == "flow":
        return ()
    first, *others = compared_keys(request)
    return (first, others[focus_of(request).model]) if others else (first,)


def _maker(request: Request, progress: Progress) -> Iterator[TileMaker | None]:
    yield None  # the last one's tiles would pass for these models'
    models = [request.references.get(key, key) for key in tile_keys(request)]
    yield TileMaker.of(models, request.catalogue.clips, progress)


TILE_MAKER: Query[TileMaker | None] = Query(
    "tile maker",
    _maker,
    blank=lambda clip, message: None,
    models=("view_model", "other_view_model"),
    depends=tile_keys,
    per_clip=False,
)


def grid_cell(results: Results, name: str, title: str, clips: Sequence[Clip]) -> Cell:
    """Put clips in a grid, under a title that counts them. A click opens a clip, in Compare if that has its models."""
    maker = results[TILE_MAKER]
    title = f"{clip_count(len(clips))}: {title}" if title else clip_count(len(clips))
    if maker is None:
        return Cell(placeholder(why_empty(results, TILE_MAKER)), title, name=name)
    request = results.request
    state = request.view_state
    workspace = "compare" if tile_keys(request)[1:] == (state.other_view_model,) else "overview"
    credit = (request.clip.dataset.title, *maker.about, f"{_TILES}.")
    on_pick = partial(_open, "flow error" if state.subject == "flow" else workspace)
    about = f"{_TILES}. Click one to open it."
    return Cell(ClipGrid(clips, maker), title, name=name, about=about, credit=credit, on_pick=on_pick)


def _open(workspace: str, actions: Actions, clip: Clip) -> None:
    actions.select(clip)
    actions.choose(workspace=workspace)


def selection_cell(results: Results) -> Cell:
    """Give the grid of the clips that the list has been narrowed to, or else of all."""
    request = results.request
    state = request.view_state
    if state.selection is None:
        return grid_cell(results, "grid", "", request.catalogue.clips)
    if not state.selection:
        return Cell(placeholder(Shareable("No clip is listed")), name="grid")
    return grid_cell(results, "grid", state.selection_name, selected_clips(request.catalogue, state.selection))


@lru_cache(maxsize=1)  # the window asks for the cells at every change
def selected_clips(catalogue: Catalogue, names: tuple[str, ...]) -> Sequence[Clip]:
    return catalogue.clips.at(np.array(catalogue.rows_named(names), int))


def _models(results: Results) -> Sequence[str]:
    maker = results[TILE_MAKER]
    return maker.about if maker else ()


GRID = Workspace(
    "grid",
    "What do the listed clips look like?",
    tab="Models",
    queries=lambda state: [TILE_MAKER],
    cells=lambda results: [selection_cell(results)],
    models=_models,
    remarks=lambda results: [_TILES],
    controls=lambda results: [Bar([*model_controls(results.request), None, FIGURE])],
    advice=lambda results: ["Search, filter or sort the list of clips to choose these"],
    has_3d_views=False,
    of_one_clip=False,
)
