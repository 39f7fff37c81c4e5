"""The What if workspace: the clip as if the camera had stood elsewhere, and the score all the way round."""

from collections.abc import Iterator
from contextlib import suppress

from viewshift.errors import UserError
from viewshift.models.references import view_model
from viewshift.panels import builders
from viewshift.panels.contents import Views
from viewshift.panels.sheets import Cell, across, down
from viewshift.panels.viewpoint_sweep import SweepChart, ViewpointSweep, sweep_viewpoints
from viewshift.panels.views import has_camera
from viewshift.progress import Progress
from viewshift.workspaces.common_cells import before_and_after, scene_cells
from viewshift.workspaces.common_queries import blank_views
from viewshift.workspaces.query import Answers, Query, Request
from viewshift.workspaces.workspace import Workspace

_MOST_SWEEPS = 6


def _turned_views(request: Request, _: Progress) -> Iterator[Views]:
    state = request.view_state
    yield builders.what_if(
        request.clip, request.model("view_model"), state.turn, state.angles, request.follows_any_class
    )


def _sweeps(request: Request, progress: Progress) -> Iterator[list[ViewpointSweep] | str]:
    """Sweep the two compared models and each opened one. A model that is listed twice is swept once."""
    clip = request.clip
    state = request.view_state
    skeleton = clip.bodies()
    names = dict(request.opened_view_models)
    sweeps = []
    identities = set()
    for key in dict.fromkeys([state.view_model, state.other_view_model, *names]):
        with suppress(UserError):  # its own panels say why
            model = view_model(request.references.get(key, key), clip, skeleton)
            identity = model.weights_hash or key
            if identity in identities:
                continue
            identities.add(identity)
            sweep = sweep_viewpoints(clip, skeleton, model, names.get(key, model.name), progress)
            if sweep:
                sweeps.append(sweep)
    yield sweeps[:_MOST_SWEEPS] or "None of the loaded models has a classifier that can be asked."


TURNED_VIEWS: Query[Views] = Query(
    "turned views",
    _turned_views,
    blank_views,
    frames=lambda views: len(views.before),
    models=("view_model",),
    depends=lambda request: (request.view_state.turn, request.view_state.angles, request.follows_any_class),
    live=True,
)
SWEEPS: Query[list[ViewpointSweep] | str] = Query(  # or why there are none
    "viewpoint sweeps",
    _sweeps,
    blank=lambda _, message: message,
    models=("view_model", "other_view_model"),
    depends=lambda request: request.opened_view_models,
    heavy=True,
)


def _swept(answers: Answers) -> list[ViewpointSweep]:
    sweeps = answers[SWEEPS]
    return [] if isinstance(sweeps, str) else sweeps


def _cells(answers: Answers) -> list[Cell]:
    views = answers[TURNED_VIEWS]
    state = answers.request.view_state
    side = []
    if sweeps := _swept(answers):
        legends = [sweep.legend(state.other_classes) for sweep in sweeps]
        side.append(Cell(SweepChart("Score all the way round", sweeps=sweeps, legends=legends, turn=state.turn)))
    if views.scores.top:
        side.append(Cell(views.scores, "Class scores"))
    if has_camera(views):
        side.append(Cell(views.angles))
    scenes = scene_cells([before_and_after(views, has_camera(views), "Input")])
    heights = [2 if isinstance(cell.panel, SweepChart) else 1 for cell in side]
    return across(scenes, down(*side, weights=heights), weights=(5, 2))


def _remarks(answers: Answers) -> list[str]:
    state = answers.request.view_state
    remarks = []
    if state.turn:
        remarks.append(f"The camera is moved {state.turn:+.0f}° round the person")
    if state.angles is not None and has_camera(answers[TURNED_VIEWS]):
        remarks.append("The angles are set by hand, not by the model")
    return remarks


WHAT_IF = Workspace(
    "what if",
    "What if the camera had stood elsewhere?",
    queries=lambda state: [TURNED_VIEWS, SWEEPS],
    cells=_cells,
    models=lambda answers: [answers[TURNED_VIEWS].model, *(sweep.about for sweep in _swept(answers))],
    remarks=_remarks,
)
