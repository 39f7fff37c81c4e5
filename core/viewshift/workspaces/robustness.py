"""The Robustness workspace: how models stand up to changed clips, beside the open clip and its changed version."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.drawing.charts.robustness import RobustnessChart
from viewshift.errors import Unfit, UserError
from viewshift.evaluation.robustness import report
from viewshift.evaluation.robustness.changes import CHANGES, Condition
from viewshift.evaluation.robustness.measure import robustness_so_far
from viewshift.evaluation.robustness.result import DEFAULT_CLIPS, Robustness, RobustnessOptions
from viewshift.geometry.schemes import FIXED
from viewshift.models.behind_camera import with_controls
from viewshift.models.protocols import Classifies, Model, skeleton_classifier
from viewshift.models.references import view_model
from viewshift.panels.contents import Scene3D, Shareable, Waiting
from viewshift.panels.robustness import ChangedClip, changed_clip, class_chart, robustness_charts
from viewshift.panels.sheets import Actions, Cell, across, down
from viewshift.progress import Progress, tracked
from viewshift.workspaces.common_cells import (
    placeholder,
    scene_cell,
)
from viewshift.workspaces.common_queries import blank_scene
from viewshift.workspaces.controls import (
    Bar,
    Choice,
    Control,
    LeftOutList,
    ModelChoice,
    Options,
    ProgressBar,
    SecondModelChoice,
    Toggle,
)
from viewshift.workspaces.query import Query, Request, Results
from viewshift.workspaces.view_state import ModelRole, ViewState
from viewshift.workspaces.workspace import Workspace

# What runs unasked. It is the beginning of every larger sample, so none of its work is wasted.
QUICK_LOOK = RobustnessOptions(clips=30, seconds=10)
_ROLES: tuple[ModelRole, ...] = ("view_model", "other_view_model")
_COLUMNS = 3  # of charts
_CLASSES_SHOWN = 6
_RETRIEVAL = (
    "Cross-camera retrieval: how often a clip's nearest neighbour among the other cameras' clips, by the cosine of "
    "their encodings, is of its own take."
)
_SAMPLES = (100, DEFAULT_CLIPS, 1000, 3000)  # numbers of clips to choose from


def has_second_model(state: ViewState) -> bool:
    """Tell whether model B is tested too. A fixed scheme, which it is at first, has no answers to test."""
    return state.other_view_model not in (*FIXED, state.view_model)


def shown_condition(state: ViewState) -> Condition:
    """Give the change that the open clip is shown under: the one that the state names, or else a pitch of 60°."""
    conditions = (condition for change in CHANGES.values() for condition in change.conditions)
    return next((one for one in conditions if one == state.robustness_point), Condition("pitch", 60))


def robustness_options(state: ViewState) -> RobustnessOptions:
    """Give the options of the test that the state asks for."""
    protocol = "all" if state.robustness_all_sides else None
    if state.robustness_clips == "quick":
        return replace(QUICK_LOOK, protocol=protocol)
    clips = None if state.robustness_clips == "all" else state.robustness_clips
    return RobustnessOptions(clips=clips, protocol=protocol)


def _models(request: Request, clip: Clip, skeleton: Skeleton) -> list[Model]:
    roles = _ROLES if has_second_model(request.view_state) else _ROLES[:1]
    return with_controls([view_model(request.model(role), clip, skeleton) for role in roles])


def _first_body(request: Request, progress: Progress) -> tuple[Clip, Skeleton]:
    """Find the clip that the best bundled model is chosen by. It must not be the open one, which may change."""
    for clip in tracked(request.catalogue.clips, "", progress):
        with suppress(UserError):
            return clip, clip.bodies()
    raise Unfit("No clip of this data has a skeleton.")


def _test(request: Request, progress: Progress) -> Iterator[Robustness | None]:
    yield None  # the last result is of other models or other clips, and must not pass for this one
    models = _models(request, *_first_body(request, progress))
    yield from robustness_so_far(models, request.catalogue, robustness_options(request.view_state), progress)


def _changed_clip(request: Request, progress: Progress) -> Iterator[ChangedClip]:
    clip = request.clip
    skeleton = clip.bodies()
    condition = shown_condition(request.view_state)
    if request.wants_preview:
        yield changed_clip(clip, skeleton, condition)
    models: list[Classifies] = []
    for model in _models(request, *_first_body(request, progress)):
        with suppress(Unfit):  # the charts say why
            models.append(skeleton_classifier(model))
    yield changed_clip(clip, skeleton, condition, models)


ROBUSTNESS_TEST: Query[Robustness | None] = Query(  # the result so far
    "robustness test",
    _test,
    blank=lambda clip, message: None,
    models=_ROLES,
    depends=lambda request: robustness_options(request.view_state),
    per_clip=False,
    heavy=True,
)
CHANGED_CLIP: Query[ChangedClip] = Query(
    "changed clip",
    _changed_clip,
    blank=lambda clip, message: ChangedClip(blank_scene(clip, message), Scene3D()),
    models=_ROLES,
    depends=lambda request: request.view_state.robustness_point,
)


def _whole(results: Results) -> Robustness | None:
    return None if results.why_unavailable(ROBUSTNESS_TEST) else results[ROBUSTNESS_TEST]


def _charted(results: Results) -> tuple[Robustness | None, list[RobustnessChart]]:
    """Give the part of the result that is shown, if it has any clip, and its charts."""
    whole = _whole(results)
    state = results.request.view_state
    keys = tuple(map(state.model_key, _ROLES if has_second_model(state) else _ROLES[:1]))
    return (None, []) if whole is None else _charts(whole, state.unseen_only, keys)


@lru_cache(maxsize=1)  # the window asks for the cells at every change
def _charts(
    whole: Robustness, unseen_only: bool, keys: tuple[str, ...]
) -> tuple[Robustness | None, list[RobustnessChart]]:
    shown = whole.only(~whole.seen) if unseen_only else whole
    return (shown, robustness_charts(shown, keys)) if len(shown) else (None, [])


def _why_no_charts(results: Results) -> str:
    if _whole(results) is not None:
        return Shareable("There are no charts, as no clip is left to test.")
    if results.why_unavailable(ROBUSTNESS_TEST):
        return Shareable("There are no charts, as the test could not be run.")
    return Waiting("No clip has been tested yet.")


def _cells(results: Results) -> list[Cell]:
    """Lay out a chart for each change, beside the open clip under the chosen one and the classes that it breaks."""
    request = results.request
    clip = results[CHANGED_CLIP]
    scenes = across(scene_cell("recorded", "", clip.recorded), scene_cell("changed", "", clip.changed))
    shown, charts = _charted(results)
    if shown is None:
        return across(Cell(placeholder(_why_no_charts(results)), name="no charts"), scenes, weights=(9, 4))

    def open_clips(actions: Actions, title: str, places: np.ndarray) -> None:
        rows = [request.catalogue.row_of(request.catalogue[name]) for name in shown.names[places]]
        actions.pick(title, np.array(rows, int))

    def pick_point(actions: Actions, point: tuple[int, Condition]) -> None:
        place, condition = point
        model = shown.models[place]
        actions.choose(robustness_model=place, robustness_point=tuple(condition))
        places = shown.changed_clips(model, condition)
        outcome = f"changes the answer of {model.name}" if len(places) else "changes no answer"
        open_clips(actions, f"{condition.title} {outcome}", places)

    chosen = min(request.view_state.robustness_model, len(shown.models) - 1)
    condition = shown_condition(request.view_state)
    credit = (_summary(results), *(model.about for model in shown.models))
    cells = [
        Cell(replace(chart, chosen=(chosen, condition)), name=name, key=chart.legend, credit=credit, on_pick=pick_point)
        for name, chart in zip(shown.options.changes, charts, strict=True)
    ]
    grid = down(*(across(*cells[start : start + _COLUMNS]) for start in range(0, len(cells), _COLUMNS)))
    classes = Cell(
        class_chart(shown, shown.models[chosen], condition.change, _CLASSES_SHOWN),
        name="classes",
        credit=credit,
        on_pick=lambda actions, bar: open_clips(actions, *bar),
    )
    return across(grid, down(scenes, classes), weights=(9, 4))


def _summary(results: Results) -> str:
    whole = _whole(results)
    shown, _ = _charted(results)
    if whole is None or shown is None:
        return ""
    sentences = [report.summary(shown), *report.training_notes(shown)]
    if len(shown) < len(whole):
        sentences.append(f"Without the {report.clip_count(len(whole) - len(shown))} that a model was trained on.")
    return " ".join(sentences)


def _remarks(results: Results) -> list[str]:
    answers = "; ".join(results[CHANGED_CLIP].answers)
    return [f"On this clip, {shown_condition(results.request.view_state).title}: {answers}"] if answers else []


def _footnotes(results: Results) -> list[str]:
    shown, _ = _charted(results)
    return [] if shown is None else ["Bands and bars are 95% intervals", *map(report.retrieval_note, shown.models)]


def _controls(results: Results) -> list[Bar]:
    asked = results.request.view_state.robustness_clips
    numbers = sorted({*_SAMPLES, asked} if isinstance(asked, int) else _SAMPLES)  # a session may ask for any number
    sizes = [("Quick look", "quick"), *((f"{clips:,} clips", clips) for clips in numbers), ("All clips", "all")]
    limits = f"{QUICK_LOOK.clips} clips or {QUICK_LOOK.seconds} seconds"
    about = "Draw from every clip and not only from the test side, as --protocol all does"
    sample: list[Control] = [
        Choice("robustness_clips", f"How many test clips to draw. A quick look ends at {limits}", sizes),
        Toggle("robustness_all_sides", "Any split", about),
    ]
    whole = _whole(results)
    if whole is not None and whole.seen.any():
        sample.append(Toggle("unseen_only", "Unseen clips only", "Leave out the clips that a model was trained on"))
    progress: list[Control] = []
    if whole is not None and whole.problems:
        progress.append(LeftOutList(whole.problems))
    if whole is not None and not whole.finished:
        progress.append(ProgressBar(ROBUSTNESS_TEST, whole.looked, whole.drawn))
    elif whole is None and not results.why_unavailable(ROBUSTNESS_TEST):
        progress.append(ProgressBar(ROBUSTNESS_TEST, 0, 0))
    return [Bar([*progress, ModelChoice("view_model"), SecondModelChoice(), Options(sample)])]


ROBUSTNESS = Workspace(
    "robustness",
    "How does it stand up to another view?",
    tab="Models",
    queries=lambda state: [CHANGED_CLIP, ROBUSTNESS_TEST],
    cells=_cells,
    models=lambda results: results[CHANGED_CLIP].models,
    remarks=_remarks,
    footnotes=_footnotes,
    faults=lambda results: [results.why_unavailable(ROBUSTNESS_TEST)],
    controls=_controls,
    summary=_summary,
    definitions=_RETRIEVAL,
    advice=lambda results: ["Click a point to open the clips that changed"] if _charted(results)[1] else [],
    key=lambda results: [entry for chart in _charted(results)[1][:1] for entry in chart.legend.entries],
)
