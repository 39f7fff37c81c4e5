"""The Agreement workspace: a take's skeletons over each other, before and after, beside any pinned clips."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from viewshift.clip import Clip
from viewshift.drawing.charts.bars import ValueList
from viewshift.drawing.charts.legends import Legend
from viewshift.errors import UserError
from viewshift.panels import builders
from viewshift.panels.agreement import SPREAD, Agreement
from viewshift.panels.contents import Scene3D, Shareable
from viewshift.panels.in_between import scene_at
from viewshift.panels.sheets import Cell, across, down
from viewshift.progress import Progress
from viewshift.workspaces.common_cells import (
    RESET_VIEW,
    placeholder,
    scene_cell,
)
from viewshift.workspaces.common_queries import blank_scene
from viewshift.workspaces.controls import Bar, Button, Control, ModelChoice, Options, Toggle
from viewshift.workspaces.query import Query, Request, Results
from viewshift.workspaces.workspace import Workspace


def _blank(clip: Clip, message: str) -> Agreement:
    return Agreement(blank_scene(clip, message), blank_scene(clip, message))


def _pinned_clips(request: Request, _: Progress) -> Iterator[dict[str, Agreement]]:
    pinned = {}
    for name, _frame in request.view_state.pins:
        try:
            pinned[name] = builders.agreement(request.catalogue[name], request.model("view_model"), others=False)
        except UserError as error:
            pinned[name] = Agreement(Scene3D(message=str(error)), Scene3D(message=str(error)))
    yield pinned


TAKE_AGREEMENT: Query[Agreement] = Query(
    "agreement",
    compute=lambda request, _: [builders.agreement(request.clip, request.model("view_model"))],
    blank=_blank,
    models=("view_model",),
)
PINNED_CLIPS: Query[dict[str, Agreement]] = Query(  # by the clip's name
    "pinned clips",
    _pinned_clips,
    blank=lambda clip, message: {},
    models=("view_model",),
    depends=lambda request: request.view_state.pins,
    per_clip=False,
)


def _scene_cells(results: Results) -> list[Cell]:
    """Put before beside after; or, with pins, before above after and a column for each clip."""
    agreement = results[TAKE_AGREEMENT]
    state = results.request.view_state
    before = [scene_cell("before", "Before", agreement.before)]
    after = [scene_cell("after", "After", agreement.after)]
    for place, (name, frame) in enumerate(state.pins):
        if pinned := results[PINNED_CLIPS].get(name):
            first, second = replace(pinned.before, caption=""), replace(pinned.after, caption="")
            title = name
            if state.hold_pins:
                first, second = (scene_at(scene, np.array([frame])) for scene in (first, second))
                title += f", frame {frame + 1}"
            before.append(scene_cell(f"pin {place} before", title, first))
            after.append(scene_cell(f"pin {place} after", "After", second))
    return down(across(*before), across(*after)) if len(before) > 1 else across(*before, *after)


def _cells(results: Results) -> list[Cell]:
    agreement = results[TAKE_AGREEMENT]
    nothing = placeholder(Shareable(agreement.lacks) if len(agreement.after) else agreement.after.message)
    rows = [(f"Mean spread, {name}", f"{cm:.1f} cm", f"{SPREAD} {about}") for name, cm, about in agreement.means]
    spread = Cell(agreement.spread or nothing, name="spread")
    means = Cell(ValueList(tuple(rows)) if rows else nothing, name="means")
    return across(_scene_cells(results), down(spread, means, weights=(4, 1)), weights=(5, 2))


def _controls(results: Results) -> list[Bar]:
    request = results.request
    has_pins = bool(request.view_state.pins)
    to_pin = "Keep this clip beside the next ones that you open. A right click in the list pins any other."
    to_hold = "Keep each pinned clip at the frame at which it was pinned, to compare a posture."
    pin = Button("Pin this clip", to_pin, lambda actions: actions.pin(request.clip))
    options: list[Control] = [
        Button("Unpin all", "", lambda actions: actions.choose(pins=()), enabled=has_pins),
        Toggle("hold_pins", "Hold their frames", to_hold, enabled=has_pins),
    ]
    return [Bar([pin, ModelChoice("view_model"), Options([*options, RESET_VIEW])])]


AGREEMENT = Workspace(
    "agreement",
    "Do the cameras agree afterwards?",
    tab="Viewpoint",
    queries=lambda state: [TAKE_AGREEMENT, PINNED_CLIPS],
    cells=_cells,
    models=lambda results: [one.model for one in (results[TAKE_AGREEMENT], *results[PINNED_CLIPS].values())],
    remarks=lambda results: results[TAKE_AGREEMENT].notes,
    controls=_controls,
    key=lambda results: Legend.of(results[TAKE_AGREEMENT].cameras).entries,
)
