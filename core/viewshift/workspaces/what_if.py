"""The What if workspace: the clip as if the camera had stood elsewhere, and the score all the way round."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from viewshift.drawing.charts.chart import Chart
from viewshift.drawing.charts.polar import PolarChart, PolarCurve
from viewshift.drawing.palette import SPARE
from viewshift.errors import UserError
from viewshift.models.references import view_model
from viewshift.panels import builders
from viewshift.panels.contents import Shareable, Views
from viewshift.panels.runs import model_colours
from viewshift.panels.sheets import Actions, Cell, across, down
from viewshift.panels.viewpoint_sweep import SWEEP_DEFINITION, TURNS, ViewpointSweep, sweep_viewpoints
from viewshift.panels.views import ANGLES, has_camera
from viewshift.progress import Progress
from viewshift.workspaces.common_cells import (
    before_and_after,
    other_classes_toggle,
    placeholder,
    score_cell,
    shows_camera,
)
from viewshift.workspaces.common_queries import NEEDS_SKELETON, blank_views
from viewshift.workspaces.controls import (
    Bar,
    Button,
    ModelChoice,
    Slider,
    Toggle,
)
from viewshift.workspaces.query import Query, Request, Results, why_empty
from viewshift.workspaces.workspace import Workspace

_TURN = "Degrees that the real camera is moved round the person, at the same height and distance."
_NO_SWEEPS = Shareable("None of the loaded models has a classifier that can be asked.")


def _turned_views(request: Request, _: Progress) -> Iterator[Views]:
    state = request.view_state
    yield builders.what_if(
        request.clip, request.model("view_model"), state.turn, state.angles, request.follows_any_class
    )


def _sweeps(request: Request, progress: Progress) -> Iterator[list[ViewpointSweep] | None]:
    """Sweep the two compared models and each opened one. A model that is listed twice is swept once."""
    clip = request.clip
    state = request.view_state
    skeleton = clip.bodies()
    names = {model.key: model.name for model in request.opened_view_models}
    sweeps = {}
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
                sweeps[key] = sweep
    shown = list(sweeps)[: len(SPARE)]
    colour_names = model_colours(shown, SPARE)
    yield [replace(sweeps[key], colour_name=name) for key, name in zip(shown, colour_names, strict=True)]


TURNED_VIEWS: Query[Views] = Query(
    "turned views",
    _turned_views,
    blank_views,
    models=("view_model",),
    depends=lambda request: (request.view_state.turn, request.view_state.angles, request.follows_any_class),
    live=True,
)
SWEEPS: Query[list[ViewpointSweep] | None] = Query(
    "viewpoint sweeps",
    _sweeps,
    blank=lambda clip, message: None,
    models=("view_model", "other_view_model"),
    depends=lambda request: request.opened_view_models,
    heavy=True,
)


def _wrapped(degrees: float) -> float:
    """Bring an angle into the range from -180 to 180 degrees."""
    return (degrees + 180) % 360 - 180


def _shown_sweeps(results: Results) -> list[ViewpointSweep]:
    """Leave out the scores over another data set's classes, unless they are asked for."""
    return [one for one in results[SWEEPS] or () if results.request.follows_any_class or not one.of_other_classes]


def _sweep_chart(results: Results) -> Chart:
    title = "Score all the way round"
    sweeps = results[SWEEPS]
    if not results.request.clip.has("skeleton"):
        return placeholder(NEEDS_SKELETON, title)
    if not sweeps:
        return placeholder(why_empty(results, SWEEPS) if sweeps is None else _NO_SWEEPS, title)
    request = results.request
    curves = [PolarCurve(one.legend(), one.colour_name, TURNS, one.scores) for one in _shown_sweeps(results)]
    if not curves:  # the class scores say why
        return placeholder(Shareable(""), title)
    return PolarChart(title, SWEEP_DEFINITION, curves=curves, hand=request.view_state.turn)


def _cells(results: Results) -> list[Cell]:
    views = results[TURNED_VIEWS]
    turn = results.request.view_state.turn
    scenes = before_and_after(results, views, "Input")
    scenes[0] = replace(scenes[0], on_pick=lambda actions, degrees: actions.choose(turn=_wrapped(turn + degrees)))
    polar = Cell(
        _sweep_chart(results), name="sweeps", on_pick=lambda actions, degrees: actions.choose(turn=_wrapped(degrees))
    )
    angles = [Cell(views.angles or placeholder(views.after.message), name="angles")]
    scores = score_cell(results, views, "Class scores")
    side = down(polar, scores, angles if shows_camera(results, views) else [], weights=(5, 3, 3))
    return across(across(*scenes), side, weights=(5, 2))


def _controls(results: Results) -> list[Bar]:
    request = results.request
    views = results[TURNED_VIEWS]

    def learned_angles(actions: Actions) -> tuple[float, ...]:
        learned = views.angles.values if views.angles else np.zeros((1, 3))
        return tuple(map(_wrapped, learned[min(actions.frame, len(learned) - 1)].round().tolist()))

    other_classes = [] if request.clip.dataset.is_demo else other_classes_toggle(views.scores)
    bars = [Bar([*other_classes, ModelChoice("view_model")])]
    if not request.clip.has("skeleton"):
        return bars
    turn = Slider("turn", "Turn the input, or drag it", _TURN, -180, 180, "{:+.0f}°")
    bars.append(Bar([turn, Button("As recorded", "", lambda actions: actions.choose(turn=0, angles=None))], "bottom"))
    if request.may("view_model", "adapt"):
        by_hand = Toggle("angles", "Set the angles by hand", ANGLES, on=learned_angles, off=None)
        sliders = [Slider("angles", name, ANGLES, -180, 180, "{:+.0f}°", index) for index, name in enumerate("αβγ")]
        bars.append(Bar([by_hand, *sliders], "bottom"))
    return bars


def _remarks(results: Results) -> list[str]:
    state = results.request.view_state
    remarks = []
    if state.turn:
        remarks.append(f"The camera is moved {state.turn:+.0f}° round the person")
    if state.angles is not None and has_camera(results[TURNED_VIEWS]):
        remarks.append("The angles are set by hand, not by the model")
    return remarks


WHAT_IF = Workspace(
    "what if",
    "What if the camera had stood elsewhere?",
    tab="Viewpoint",
    queries=lambda state: [TURNED_VIEWS, SWEEPS],
    cells=_cells,
    models=lambda results: [results[TURNED_VIEWS].model, *(sweep.about for sweep in _shown_sweeps(results))],
    remarks=_remarks,
    controls=_controls,
)
