"""All that the window shows. Widgets watch it and ask it for changes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from viewshift.card import FlowSpec, VaSpec
from viewshift.clip import Clip
from viewshift.data.catalogue import DEMO, Catalogue, open_catalogue
from viewshift.errors import UserError
from viewshift.inference.choice import bundled_cards
from viewshift.scene.cameras import Kind, camera_panels, columns
from viewshift.scene.flows import no_flows
from viewshift.scene.panels import Cameras, Flows, Picture, Space, Views
from viewshift.scene.views import no_views
from viewshift.sceneflow.takes import Depth
from viewshift_app import loaders
from viewshift_app.jobs import Jobs
from viewshift_app.playback import Playback

if TYPE_CHECKING:
    from viewshift.inference.loading import Model

LOADING = "Loading…"
_WAITING = Views(Space(message=LOADING), Space(message=LOADING))


@dataclass(frozen=True)
class Choices:
    kind: Kind = "colour"
    whole: bool = False  # pictures uncropped
    overlay: bool = True
    depth: Depth = "auto"
    virtual_source: int | None = None  # a camera that only the studio has, chosen as the source of the flow
    flow_model: str = loaders.FLOW_MODEL  # a bundled name, or a key of Session.models
    view_model: str = loaders.AUTO  # those, or a fixed scheme
    others: bool = False  # the take's other cameras in the 3D views


class Session(QObject):
    data_changed = Signal()
    clip_changed = Signal()
    choices_changed = Signal()
    cameras_changed = Signal()
    flows_changed = Signal()
    views_changed = Signal()
    trouble = Signal(str)  # a line for the user; empty once it no longer applies
    status = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs, self.playback = Jobs(self), Playback(self)
        self.catalogue = Catalogue([])
        self.clip: Clip | None = None
        self.choices = Choices()
        self.models: dict[str, Model] = {}  # those that the user opened, by the name they are listed under
        self.cameras, self.flows, self.views = Cameras({}), Flows({}, {}), _WAITING

    @property
    def source(self) -> int | None:
        """The camera that the flow is predicted from."""
        return self.choices.virtual_source or (self.clip.camera or 1 if self.clip else None)

    def model_names(self, kind: type[VaSpec | FlowSpec]) -> list[str]:
        """The bundled and the opened models of one kind."""
        cards = bundled_cards() | {key: model.card for key, model in self.models.items()}
        return [name for name, card in cards.items() if isinstance(card.architecture, kind)]

    def open(self, paths: Sequence[str], clip: str | None = None) -> None:
        """What is open stays open if these cannot be."""

        def failed(message: str) -> None:
            self.status.emit("")
            if not self.catalogue:
                self.show(open_catalogue(DEMO))
            self.trouble.emit(message)

        self.status.emit(f"Looking for clips in {', '.join(paths)}…")
        self.jobs.start("data", lambda _: [open_catalogue(*paths)], partial(self.show, name=clip), failed)

    def add(self, paths: Sequence[str]) -> None:
        """More folders of the same data, such as another modality."""
        self.open(
            [*(path for path in self.catalogue.paths if path != DEMO), *paths], self.clip.name if self.clip else None
        )

    def show(self, catalogue: Catalogue, name: str | None = None) -> None:
        self.catalogue = catalogue
        self.status.emit("")
        self.data_changed.emit()
        try:
            self.select(catalogue[name] if name else catalogue.clips[0])
        except UserError:
            self.select(catalogue.clips[0])
        if problems := catalogue.problems:
            more = f" (and {len(problems) - 1} more: `viewshift info` lists them)" * (len(problems) > 1)
            self.trouble.emit(problems[0].cause + more)
        self.playback.play()

    def select(self, clip: Clip) -> None:
        if clip is self.clip:
            return
        same_take = self.clip is not None and clip in self.clip.take
        self.clip, self.choices = clip, replace(self.choices, virtual_source=None, depth="auto")
        self.trouble.emit("")
        if not same_take:
            self.playback.seek(0)
            self.cameras = Cameras(dict.fromkeys(columns(clip), Picture(message=LOADING)))
        self.flows, self.views = no_flows(clip, LOADING), _WAITING
        for signal in (self.clip_changed, self.choices_changed):
            signal.emit()
        for name in ("cameras", "flows", "views"):
            self._put(name, getattr(self, name))
            self._load(name)

    def choose_source(self, camera: int) -> None:
        if self.clip is None or camera == self.source:
            return
        if own := columns(self.clip).get(camera):
            self.select(own)
            self.choose(virtual_source=None)
        elif (picture := self.flows.predicted.get(camera)) and picture.frames is not None:
            self.choose(virtual_source=camera)

    def choose(self, **changes: Any) -> None:
        changed = {key for key, value in changes.items() if getattr(self.choices, key) != value}
        if "depth" in changed:
            changes["virtual_source"] = None
        self.choices = replace(self.choices, **changes)
        self.choices_changed.emit()
        for name, keys in _DEPENDS.items():
            if changed & keys:
                self._load(name)

    def open_model(self, name: str) -> None:
        """Show a bundled model, or a run folder or checkpoint as it is at this moment."""

        def use(key: str, spec: object) -> None:
            self.choose(**{"view_model" if isinstance(spec, VaSpec) else "flow_model": key})

        def loaded(model: "Model") -> None:
            key = f"{model.card.name}, step {model.card.training.step}"
            if key in self.models and self.models[key].identity != model.identity:
                key += f" ({model.identity.split()[-1][:6]})"
            self.models[key] = model
            use(key, model.spec)

        if name in bundled_cards():
            use(name, bundled_cards()[name].architecture)
        else:
            self.jobs.start(f"model {name}", lambda _: [loaders.load(name)], loaded, self.trouble.emit)

    def close(self) -> None:
        self.playback.play(False)
        self.jobs.close()

    def _load(self, name: str) -> None:
        clip, choices, put = self.clip, self.choices, partial(self._put, name)
        if clip is None:
            return
        if name == "cameras":
            self.jobs.start(
                name, lambda check: [camera_panels(clip, choices.kind, choices.whole, check)], put, self.trouble.emit
            )
        elif name == "flows":
            model = self.models.get(choices.flow_model, choices.flow_model)
            work = partial(loaders.flows, clip, model, choices.depth, choices.virtual_source)
            self.jobs.start(name, work, put, lambda message: put(no_flows(clip, message)))
        else:
            model = self.models.get(choices.view_model, choices.view_model)
            self.jobs.start(name, partial(loaders.views, clip, model, choices.others), put, lambda m: put(no_views(m)))

    def _put(self, name: str, panels: Cameras | Flows | Views) -> None:
        setattr(self, name, panels)
        lengths = [len(picture) for picture in (*self.cameras.pictures.values(), *self.flows.true.values())]
        if bodies := self.views.before.bodies:
            lengths.append(len(bodies.points))
        self.playback.set_length(max(lengths, default=0), self.clip.dataset.fps if self.clip else 30)
        getattr(self, f"{name}_changed").emit()
        if isinstance(panels, Cameras) and panels.faults:
            self.trouble.emit("; ".join(panels.faults))


# The choices that each group of panels is made from.
_DEPENDS = {
    "cameras": {"kind", "whole"},
    "flows": {"depth", "virtual_source", "flow_model"},
    "views": {"view_model", "others"},
}
