"""The Robustness workspace: how models stand up to changed clips, beside the open clip and its changed version."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from viewshift.clip import Clip, Skeleton
from viewshift.errors import Unfit, UserError
from viewshift.evaluation.robustness.changes import CHANGES, Condition
from viewshift.evaluation.robustness.measure import robustness_so_far
from viewshift.evaluation.robustness.result import Robustness, RobustnessOptions
from viewshift.geometry.schemes import FIXED
from viewshift.models.protocols import Classifies, Model, skeleton_classifier
from viewshift.models.references import view_model
from viewshift.panels.contents import Scene3D
from viewshift.panels.robustness import ChangedClip, changed_clip
from viewshift.panels.sheets import Cell
from viewshift.progress import Progress, tracked
from viewshift.workspaces.query import LOADING, Answers, Query, Request
from viewshift.workspaces.robustness_cells import robustness_cells, robustness_remarks
from viewshift.workspaces.view_state import ModelRole, ViewState
from viewshift.workspaces.workspace import Workspace

# What runs unasked. It is the beginning of every larger sample, so none of its work is wasted.
QUICK_LOOK = RobustnessOptions(clips=30, seconds=10)
_ROLES: tuple[ModelRole, ...] = ("view_model", "other_view_model")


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
    return [view_model(request.model(role), clip, skeleton) for role in roles]


def _first_body(request: Request, progress: Progress) -> tuple[Clip, Skeleton]:
    """Find the clip that the best bundled model is chosen by. It must not be the open one, which may change."""
    for clip in tracked(request.catalogue.clips, "", progress):
        with suppress(UserError):
            return clip, clip.bodies()
    raise Unfit("No clip of this data has a skeleton.")


def _test(request: Request, progress: Progress) -> Iterator[Robustness | str]:
    yield LOADING  # the last result is of other models or other clips, and must not pass for this one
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


ROBUSTNESS_TEST: Query[Robustness | str] = Query(  # the result so far, or why there is none
    "robustness test",
    _test,
    blank=lambda _, message: message,
    models=_ROLES,
    depends=lambda request: robustness_options(request.view_state),
    per_clip=False,
    heavy=True,
)
CHANGED_CLIP: Query[ChangedClip] = Query(
    "changed clip",
    _changed_clip,
    blank=lambda _, message: ChangedClip(Scene3D(message=message), Scene3D()),
    models=_ROLES,
    depends=lambda request: request.view_state.robustness_point,
)


def _result(answers: Answers) -> Robustness | str:
    return answers.why_unavailable(ROBUSTNESS_TEST) or answers[ROBUSTNESS_TEST]


def _cells(answers: Answers) -> list[Cell]:
    return robustness_cells(_result(answers), answers[CHANGED_CLIP], answers.request.view_state.unseen_only)


def _remarks(answers: Answers) -> list[str]:
    of_charts = robustness_remarks(_result(answers), answers.request.view_state.unseen_only)
    return [*of_charts, *answers[CHANGED_CLIP].answers]


ROBUSTNESS = Workspace(
    "robustness",
    "How does it stand up to another view?",
    queries=lambda state: [CHANGED_CLIP, ROBUSTNESS_TEST],
    cells=_cells,
    models=lambda answers: answers[CHANGED_CLIP].models,
    remarks=_remarks,
    faults=lambda answers: [answers.why_unavailable(ROBUSTNESS_TEST)],
)
