"""The Compare workspace: two skeleton models, or two flow models, side by side as A and B."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from viewshift.panels.contents import Curves, Flows, Picture
from viewshift.panels.sheets import Cell, FlowKey, across, down
from viewshift.panels.views import ANGLES, has_camera
from viewshift.workspaces.common_cells import SceneRows, scene_cells
from viewshift.workspaces.common_queries import FLOW_PANELS, VIEW_PANELS, flow_query, view_query
from viewshift.workspaces.query import Answers, AnyQuery
from viewshift.workspaces.view_state import ViewState
from viewshift.workspaces.workspace import Workspace

OTHER_VIEW_PANELS = view_query("other_view_model", may_add_other_cameras=False)
OTHER_FLOW_PANELS = flow_query("other_flow_model")
FLOW_ROWS = ("True flow", "A", "B")
_INKS = ("lens", "deep lens")  # of A and B. The other hues are the sides' and the runs'


def _queries(state: ViewState) -> list[AnyQuery]:
    if state.subject == "view":
        return [VIEW_PANELS, OTHER_VIEW_PANELS]
    return [FLOW_PANELS, OTHER_FLOW_PANELS]


def compared_models(answers: Answers) -> list[str]:
    """Give the name and provenance of A and of B. That of a model which has not run is empty."""
    return [answers[query].model for query in _queries(answers.request.view_state)]


def scene_rows(answers: Answers, with_cameras: Sequence[bool]) -> SceneRows:
    """Put the input, with the virtual cameras in it, beside what those of A and B that have one make of it."""
    a = answers[VIEW_PANELS]
    b = answers[OTHER_VIEW_PANELS]
    frusta = []
    for views, name, ink in zip((a, b), "AB", _INKS, strict=True):
        frusta += [replace(frustum, name=name, ink=ink) for frustum in views.before.frusta]
    before = replace(a.before, frusta=tuple(frusta))
    after = [("After A", replace(a.after, caption="")), ("After B", replace(b.after, caption=""))]
    return [[("Before" if any(with_cameras) else "", before), *compress(after, with_cameras)]]


def both_headings(answers: Answers) -> Curves | None:
    """Plot the angle by which each model goes round the person, if both have one."""
    a = answers[VIEW_PANELS].angles
    b = answers[OTHER_VIEW_PANELS].angles
    if a is None or b is None or len(a.values) != len(b.values):
        return None
    values = np.stack([a.values[:, 1], b.values[:, 1]], 1)
    whole_turns_apart = np.round((values[:, 1] - values[:, 0]).mean() / 360)
    values[:, 1] -= 360 * whole_turns_apart
    return Curves("Angle round the person, β, °", ANGLES, ("A", "B"), values, _INKS, 30)


def flow_rows(answers: Answers) -> list[dict[int, Picture]]:
    """Give each camera's picture for each of FLOW_ROWS, all on A's scale."""
    a = answers[FLOW_PANELS]
    b = answers[OTHER_FLOW_PANELS]
    return [a.true, a.predicted, _rescaled(b, a.scale)]


def _rescaled(flows: Flows, scale: int | None) -> dict[int, Picture]:
    """Recolour predictions for another legend. Scales differ if models span other frames, or have no true flow."""
    if not (scale and flows.scale) or scale == flows.scale:
        return flows.predicted
    table = np.clip(128 + (np.arange(256) - 128) * flows.scale / scale, 1, 255).astype(np.uint8)
    return {
        camera: picture if picture.frames is None else replace(picture, frames=table[picture.frames])
        for camera, picture in flows.predicted.items()
    }


def _view_cells(answers: Answers) -> list[Cell]:
    both = (answers[VIEW_PANELS], answers[OTHER_VIEW_PANELS])
    scenes = scene_cells(scene_rows(answers, [has_camera(views) for views in both]))
    plots = [Cell(both_headings(answers))] if all(map(has_camera, both)) else []
    for letter, views in zip("AB", both, strict=True):
        if views.scores.top:
            plots.append(Cell(views.scores, f"Scores of {letter}"))
    return down(scenes, across(*plots), weights=(5, 2))


def _cells(answers: Answers) -> list[Cell]:
    if answers.request.view_state.subject == "view":
        return _view_cells(answers)
    rows = [
        across(*(Cell(picture, f"{title}, C{camera:03d}") for camera, picture in pictures.items()))
        for title, pictures in zip(FLOW_ROWS, flow_rows(answers), strict=True)
    ]
    return down(*rows, Cell(FlowKey(answers[FLOW_PANELS].scale)), weights=(4, 4, 4, 1))


def _models(answers: Answers) -> list[str]:
    return [f"{letter} is {model}" for letter, model in zip("AB", compared_models(answers), strict=True) if model]


def _remarks(answers: Answers) -> Sequence[str]:
    return () if answers.request.view_state.subject == "view" else answers[FLOW_PANELS].notes


COMPARE = Workspace("compare", "How do two models differ?", _queries, _cells, _models, _remarks)
