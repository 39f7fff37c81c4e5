"""The feeds: what the worker threads make for the panels, and which choices each depends on."""

import sys
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue
from viewshift.data.checks import out_of_step
from viewshift.errors import UserError
from viewshift.evaluation.data_set_inference import infer_data_set
from viewshift.models.references import ViewAdapter
from viewshift.panels import builders, viewpoint_sweep
from viewshift.panels.agreement import Agreement
from viewshift.panels.camera_pictures import camera_panels, columns
from viewshift.panels.camera_room import CameraRoom
from viewshift.panels.contents import Cameras, Flows, Picture, Scene3D, Views
from viewshift.panels.flow_error import FlowErrorPanels, flow_error_panels
from viewshift.panels.flows import FlowRun, flow_panels, no_flows
from viewshift.panels.views import no_views, waiting_views
from viewshift.progress import Progress
from viewshift.session_file import ViewState

if TYPE_CHECKING:
    from viewshift.models.references import ModelReference

LOADING = "Loading…"
_MOST_ROUNDS = 6


@dataclass(frozen=True)
class Request:
    catalogue: Catalogue
    clip: Clip
    choices: ViewState
    given: Mapping[str, "ModelReference"]  # the models that a script gave, by key
    opened: tuple[tuple[str, str], ...]  # the key and name of each view model that the user opened
    fresh: bool = True  # nothing of this clip is on the screen yet

    def model(self, which: str) -> "ModelReference":
        return self.given.get(key := getattr(self.choices, which), key)


@dataclass(frozen=True)
class Feed:
    depends: tuple[str, ...]  # fields of Choices, or else of Request
    make: Callable[[Request, Progress], Iterable[Any]]  # yields again whenever more is ready
    blank: Callable[[Clip, str], Any]  # with a message in place of the content
    frames: Callable[[Any], int] = lambda _: 0
    heavy: bool = False  # it waits a moment for the light ones, with which it would share a core
    live: bool = False  # it follows a drag, so work under way is shown when done, not dropped

    def key(self, request: Request) -> tuple[Hashable, ...]:
        """Its first part is the clip or the catalogue."""
        return tuple(getattr(request.choices if n in ViewState.model_fields else request, n) for n in self.depends)

    def whole(self, request: Request, progress: Progress) -> Any:
        try:
            return deque(self.make(request, progress), 1)[0]
        except UserError as error:
            return self.blank(request.clip, str(error))


def _cameras(request: Request, progress: Progress) -> Iterator[Cameras]:
    made = camera_panels(request.clip, request.choices.kind, request.choices.whole, progress)
    yield replace(made, faults=(*made.faults, *filter(None, map(out_of_step, request.clip.take))))


def _views(which: str, others: bool = False) -> Feed:
    def make(request: Request, _: Progress) -> Iterator[Views]:
        clip, model = request.clip, request.model(which)
        if request.fresh and not (
            isinstance(model, str) and "torch" in sys.modules
        ):  # else the wait is too short to see
            yield waiting_views(clip, clip.bodies(), "Running the model…")
        yield builders.views(clip, model, others and request.choices.others)

    return Feed(("clip", which, "others"), make, _blank_views, lambda views: len(views.before), live=True)


def _blank_views(_: Clip, message: str) -> Views:
    return Views(Scene3D(message=LOADING), Scene3D(message=LOADING)) if message == LOADING else no_views(message)


def _runs(request: Request, which: str, progress: Progress, swapped: str = "") -> Iterator[FlowRun]:
    choices, other = request.choices, request.catalogue[swapped] if swapped else None
    for run in builders.flows(
        request.clip, request.model(which), choices.depth, choices.virtual_source, progress, other
    ):
        if request.fresh or run.predicted is not None:
            yield run


def _flows(which: str) -> Feed:
    def make(request: Request, progress: Progress) -> Iterator[Flows]:
        return (flow_panels(request.clip, run) for run in _runs(request, which, progress))

    return Feed(("clip", which, "depth", "virtual_source"), make, no_flows, _flow_frames, heavy=True)


def _flow_frames(flows: Flows) -> int:
    return max(map(len, (*flows.true.values(), *flows.predicted.values())))


def _mistakes(request: Request, progress: Progress) -> Iterator[tuple[Flows, dict[int, FlowErrorPanels]]]:
    for run in _runs(request, "flow_model", progress, request.choices.swapped):
        yield (
            flow_panels(request.clip, run),
            {view.camera: flow_error_panels(run, at) for at, view in enumerate(run.footage)},
        )


def _pins(request: Request, _: Progress) -> Iterator[dict[str, Agreement]]:
    made = {}
    for name, _frame in request.choices.pins:
        try:
            made[name] = builders.agreement(request.catalogue[name], request.model("view_model"), others=False)
        except UserError as error:
            made[name] = _blank_agreement(request.clip, str(error))
    yield made


def _blank_agreement(_: Clip, message: str) -> Agreement:
    return Agreement(Scene3D(message=message), Scene3D(message=message))


def _rounds(request: Request, progress: Progress) -> Iterator[list[viewpoint_sweep.ViewpointSweep] | str]:
    clip, choices, skeleton = request.clip, request.choices, request.clip.bodies()
    made, met = [], set()
    for key in dict.fromkeys([choices.view_model, choices.other_view_model, *dict(request.opened)]):
        with suppress(UserError):  # its own panels say why
            viewer = ViewAdapter.of(request.given.get(key, key), clip, skeleton)
            identity, name = viewer.model.identity if viewer.model else key, dict(request.opened).get(key, viewer.name)
            if identity not in met and (
                one := viewpoint_sweep.sweep_viewpoints(clip, skeleton, viewer, name, progress)
            ):
                made.append(one)
            met.add(identity)
    yield made[:_MOST_ROUNDS] or "None of the loaded models has a classifier that can be asked."


def _survey(which: str) -> Feed:
    def make(request: Request, progress: Progress) -> Iterable[Any]:
        return infer_data_set(request.catalogue.clips, request.model(which), progress)

    return Feed(("catalogue", which), make, lambda _, message: message, heavy=True)


FEEDS = {
    "views": _views("view_model", others=True),
    "other views": _views("other_view_model"),
    "cameras": Feed(
        ("clip", "kind", "whole"),
        _cameras,
        lambda clip, message: Cameras(dict.fromkeys(columns(clip), Picture(message=message))),
        lambda cameras: max(map(len, cameras.pictures.values())),
        heavy=True,
    ),
    "flows": _flows("flow_model"),
    "other flows": _flows("other_flow_model"),
    "rig": Feed(
        ("clip", "view_model"),
        lambda request, _: [builders.rig(request.clip, request.model("view_model"))],
        lambda _, message: CameraRoom(Scene3D(message=message)),
        lambda rig: len(rig.space),
    ),
    "agreement": Feed(
        ("clip", "view_model"),
        lambda request, _: [builders.agreement(request.clip, request.model("view_model"))],
        _blank_agreement,
        lambda agreement: len(agreement.before),
    ),
    "pins": Feed(
        ("catalogue", "view_model", "pins"),
        _pins,
        lambda *_: {},
        lambda pins: max((len(pin.before) for pin in pins.values()), default=0),
    ),
    "turned": Feed(
        ("clip", "view_model", "turn", "angles"),
        lambda r, _: [builders.what_if(r.clip, r.model("view_model"), r.choices.turn, r.choices.angles)],
        _blank_views,
        lambda views: len(views.before),
        live=True,
    ),
    "rounds": Feed(("clip", "view_model", "other_view_model", "opened"), _rounds, lambda _, text: text, heavy=True),
    "mistakes": Feed(
        ("clip", "flow_model", "depth", "virtual_source", "swapped"),
        _mistakes,
        lambda clip, message: (no_flows(clip, message), {}),
        lambda made: _flow_frames(made[0]),
        heavy=True,
    ),
    "view survey": _survey("view_model"),
    "flow survey": _survey("flow_model"),
}


def wanted(choices: ViewState) -> list[str]:
    """The feeds that the workspace shows, the light ones first."""
    return {
        "overview": ["views", "cameras", "flows"],
        "cameras": ["rig"],
        "agreement": ["agreement", "pins"],
        "what if": ["turned", "rounds"],
        "compare": ["views", "other views"] if choices.subject == "view" else ["flows", "other flows"],
        "data set": ["views", f"{choices.subject} survey"],
        "flow error": ["mistakes"],
    }[choices.workspace]
