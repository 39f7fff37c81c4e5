"""The Agreement workspace: a take's skeletons over each other, before and after, beside any pinned clips."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from viewshift.clip import Clip
from viewshift.errors import UserError
from viewshift.panels import builders
from viewshift.panels.agreement import Agreement
from viewshift.panels.contents import Scene3D
from viewshift.panels.in_between import scene_at
from viewshift.panels.sheets import Cell, InkKey, down
from viewshift.progress import Progress
from viewshift.workspaces.common_cells import SceneRows, scene_cells
from viewshift.workspaces.query import Answers, Query, Request
from viewshift.workspaces.workspace import Workspace


def _blank(_: Clip, message: str) -> Agreement:
    return Agreement(Scene3D(message=message), Scene3D(message=message))


def _pinned_clips(request: Request, _: Progress) -> Iterator[dict[str, Agreement]]:
    pinned = {}
    for name, _frame in request.view_state.pins:
        try:
            pinned[name] = builders.agreement(request.catalogue[name], request.model("view_model"), others=False)
        except UserError as error:
            pinned[name] = _blank(request.clip, str(error))
    yield pinned


TAKE_AGREEMENT: Query[Agreement] = Query(
    "agreement",
    compute=lambda request, _: [builders.agreement(request.clip, request.model("view_model"))],
    blank=_blank,
    frames=lambda agreement: len(agreement.before),
    models=("view_model",),
)
PINNED_CLIPS: Query[dict[str, Agreement]] = Query(  # by the clip's name
    "pinned clips",
    _pinned_clips,
    blank=lambda clip, message: {},
    frames=lambda pinned: max((len(pin.before) for pin in pinned.values()), default=0),
    models=("view_model",),
    depends=lambda request: request.view_state.pins,
    per_clip=False,
)


def ready_pins(answers: Answers) -> list[tuple[str, int]]:
    """List the name and frame of each pinned clip that has been computed."""
    return [(name, frame) for name, frame in answers.request.view_state.pins if name in answers[PINNED_CLIPS]]


def scene_rows(answers: Answers) -> SceneRows:
    """Put before beside after; or, with pins, before above after and a column for each clip."""
    agreement = answers[TAKE_AGREEMENT]
    before = [("Before", agreement.before)]
    after = [("After", agreement.after)]
    pins = ready_pins(answers)
    if not pins:
        return [before + after]
    for name, frame in pins:
        pinned = answers[PINNED_CLIPS][name]
        title = f"{name}, frame {frame + 1}" if answers.request.view_state.hold_pins else name
        before.append((title, replace(pinned.before, caption="")))
        after.append(("", replace(pinned.after, caption="after")))
    return [before, after]


def _held(answers: Answers) -> SceneRows:
    """Give the scenes, with each pinned clip cut down to its pinned frame if the pins are held."""
    rows = [list(row) for row in scene_rows(answers)]
    if answers.request.view_state.hold_pins:
        for column, (_, frame) in enumerate(ready_pins(answers), 1):
            for row in rows:
                name, scene = row[column]
                row[column] = (name, scene_at(scene, np.array([frame])))
    return rows


def _cells(answers: Answers) -> list[Cell]:
    agreement = answers[TAKE_AGREEMENT]
    scenes = down(scene_cells(_held(answers)), Cell(InkKey(agreement.cameras)), weights=(18, 1))
    if agreement.spread is None:
        return scenes
    return down(scenes, Cell(agreement.spread), weights=(3, 1))


AGREEMENT = Workspace(
    "agreement",
    "Do the cameras agree afterwards?",
    queries=lambda state: [TAKE_AGREEMENT, PINNED_CLIPS],
    cells=_cells,
    models=lambda answers: [one.model for one in (answers[TAKE_AGREEMENT], *answers[PINNED_CLIPS].values())],
    remarks=lambda answers: [*answers[TAKE_AGREEMENT].notes, answers[TAKE_AGREEMENT].lacks],
)
