"""All that the window shows. Widgets watch it and ask it for changes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from viewshift.clip import Clip
from viewshift.data.catalogue import DEMO, Catalogue
from viewshift.data.selection import Index
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.errors import UserError
from viewshift.models.external import open_data
from viewshift.panels.camera_pictures import columns
from viewshift.progress import Progress
from viewshift.session_file import GUEST, MOST_PINS, SavedScene, ViewState
from viewshift_app.background.jobs import Jobs
from viewshift_app.background.queries import FEEDS, Request, wanted
from viewshift_app.background.scheduler import Scheduler
from viewshift_app.state.model_list import Entry, ModelList
from viewshift_app.state.playback import Playback

if TYPE_CHECKING:
    from viewshift.models.references import ModelReference

_OF_THE_CLIP = ("virtual_source", "depth", "angles", "swapped")  # choices that end with it


@dataclass(frozen=True)
class Data:
    catalogue: Catalogue
    index: Index
    results: tuple[Entry, ...] = ()  # that were among its paths

    @staticmethod
    def at(paths: Sequence[str]) -> "Data":
        """Slow for a large folder."""
        catalogue, results = open_data(paths)
        catalogue[catalogue.clips[0].name]  # the first look-up by name takes long, so it is done here
        return Data(catalogue, Index(catalogue), tuple(map(Entry.of, results)))


class Session(QObject):
    data_changed = Signal()
    clip_changed = Signal()
    choices_changed = Signal()  # also when a model or a run is added
    eye_changed = Signal()
    bookmarks_changed = Signal()
    hide_faces_changed = Signal(bool)
    picked = Signal(str, object)  # a name for some clips, and their rows in the catalogue
    trouble = Signal(str)  # a line for the user; empty once it no longer applies
    status = Signal(str)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs, self.playback, self.shelf = Jobs(self), Playback(self), ModelList()
        self.supply = Scheduler(self, self.jobs)
        self.data: Data | None = None
        self.held: dict[tuple[str, ...], Data] = {}  # by paths: what a talk needs, and what no file holds
        self.clip: Clip | None = None
        self.choices = ViewState()
        self.bookmarks: tuple[SavedScene, ...] = ()
        self.hide_faces = True  # in all that others see: figures, films, pictures of panels and talks. Never stored
        self._eyes: dict[str, OrbitCamera | None] = {}
        self._ranking = False
        self._notice = ""  # on how the scene was opened
        self.supply.fed.connect(self._take_in)

    @property
    def catalogue(self) -> Catalogue:
        return self.data.catalogue if self.data else Catalogue([])

    @property
    def panels(self) -> dict[str, Any]:
        """By feed. Empty until there is a clip."""
        return self.supply.panels

    @property
    def source(self) -> int | None:
        """The camera that the flow is predicted from."""
        return self.choices.virtual_source or (self.clip.camera or 1 if self.clip else None)

    @property
    def eye(self) -> OrbitCamera | None:
        """Of the workspace's 3D views; None until the user moves it."""
        return self._eyes.get(self.choices.workspace)

    def model(self, key: str) -> "ModelReference":
        return self.shelf.opened[key].choice if key in self.shelf.opened else key

    def open(self, paths: Sequence[str], clip: str | None = None) -> None:
        """What is open stays open if these cannot be."""
        self._fetch(paths, lambda data: self.show(data, clip))

    def add(self, paths: Sequence[str]) -> None:
        """More folders of the same data, such as another modality."""
        kept = (path for path in self.catalogue.paths if path != DEMO and not path.startswith(GUEST))
        self.open([*kept, *paths], self.clip.name if self.clip else None)

    def show(self, data: Data, name: str | None = None) -> None:
        stored = {key for key, entry in self.shelf.opened.items() if entry.stored}
        choices = SavedScene(choices=self.choices).without(stored).choices
        results = {f"{entry.kind}_model": self.shelf.add(entry) for entry in data.results}
        update = {key: getattr(ViewState(), key) for key in (*_OF_THE_CLIP, "pins")} | results
        self._enter(data, SavedScene(clip=name, choices=choices.model_copy(update=update), eye=self.eye))

    def scene(self) -> SavedScene:
        name, playback = self.clip.name if self.clip else None, self.playback
        moment: dict[str, Any] = {"frame": playback.frame, "playing": playback.playing}
        return SavedScene(
            paths=self.catalogue.paths or (DEMO,), clip=name, choices=self.choices, eye=self.eye, **moment
        )

    def restore(self, scene: SavedScene, then: Callable[[], None] = lambda: None, data: Data | None = None) -> None:
        """`data` is that of the scene, if it is open already."""

        def enter(data: Data) -> None:
            self._enter(data, scene)
            then()

        if data := data or (self.data if self.catalogue.paths == scene.paths else self.held.get(scene.paths)):
            self.jobs.cancel("data")
            enter(data)
        else:
            self._fetch(scene.paths, enter)

    def select(self, clip: Clip) -> None:
        if clip is self.clip:
            return
        if self.clip is None or clip not in self.clip.take:
            self.playback.seek(0)
        self.clip = clip
        self.choices = self.choices.model_copy(update={key: getattr(ViewState(), key) for key in _OF_THE_CLIP})
        self.notify("")
        self._update(clip_too=True)

    def pick(self, name: str, rows: np.ndarray) -> None:
        """List these clips, and open the first."""
        if len(rows):
            self.select(self.catalogue.clips[int(rows[0])])
            self.picked.emit(name, rows)

    def choose(self, **changes: Any) -> None:
        if changes.get("depth", self.choices.depth) != self.choices.depth:
            changes["virtual_source"] = None
        self.choices = self.choices.model_copy(update=changes)
        self._update()

    def choose_source(self, camera: int) -> None:
        if self.clip is None or camera == self.source:
            return
        if own := columns(self.clip).get(camera):
            self.select(own)
            self.choose(virtual_source=None)
        elif (picture := self.panels["flows"].predicted.get(camera)) and picture.rendered:
            self.choose(virtual_source=camera)

    def pin(self, clip: Clip) -> None:
        """At the frame that is showing. The oldest pin gives way."""
        pins = [pin for pin in self.choices.pins if pin[0] != clip.name]
        self.choose(pins=(*pins, (clip.name, self.playback.frame))[-MOST_PINS:], workspace="agreement")

    def look(self, eye: OrbitCamera | None) -> None:
        self._eyes[self.choices.workspace] = eye
        if self.choices.through and self.choices.workspace == "cameras":
            self.choose(through="")
        self.eye_changed.emit()

    def rank(self, ranking: bool) -> None:
        """Keep the survey going in any workspace, to sort the clips by."""
        self._ranking = ranking
        self._update()

    def set_bookmarks(self, bookmarks: Sequence[SavedScene]) -> None:
        self.bookmarks = tuple(bookmarks)
        self.bookmarks_changed.emit()

    def set_hide_faces(self, hide: bool) -> None:
        self.hide_faces = hide
        self.hide_faces_changed.emit(hide)

    def open_models(self, models: Sequence["ModelReference"]) -> None:
        """The first of each kind is shown, and a second is compared with it."""

        def use(entries: list[Entry]) -> None:
            changes: dict[str, str] = {}
            for entry in entries:
                key, role = self.shelf.add(entry), f"{entry.kind}_model"
                if role in changes:
                    changes |= {f"other_{role}": key, "subject": entry.kind}
                else:
                    changes[role] = key
            self.choose(**changes)
            self.supply.renew()

        if models:
            self.jobs.start("models", lambda _: [list(map(Entry.of, models))], use, self.trouble.emit)

    def request(self, catalogue: Catalogue, clip: Clip, choices: ViewState) -> Request:
        opened = self.shelf.opened.items()
        viewers = tuple((key, entry.name) for key, entry in opened if entry.kind == "view")
        return Request(catalogue, clip, choices, {key: entry.choice for key, entry in opened}, viewers)

    def notify(self, notice: str) -> None:
        """Say how the scene was opened. The clip's faults, which are found later, join this and do not replace it."""
        self._notice = notice
        self.trouble.emit(notice)

    def fail(self, message: str) -> None:
        """Something could not be opened. The window is never left empty."""
        if not self.data:
            self.show(Data.at([DEMO]))
        if message:
            self.trouble.emit(message)

    def close(self) -> None:
        self.playback.play(False)
        self.jobs.close()

    def _fetch(self, paths: Sequence[str], then: Callable[[Data], None]) -> None:
        def work(_: Progress) -> Iterator[Data]:
            yield Data.at(paths)

        def failed(message: str) -> None:
            self.status.emit("")
            self.fail(message)

        self.status.emit(f"Looking for clips in {', '.join(paths)}…")
        self.jobs.start("data", work, then, failed)

    def _enter(self, data: Data, scene: SavedScene) -> None:
        new, self.data, catalogue, fault = data is not self.data, data, data.catalogue, ""
        if any(path.startswith(GUEST) for path in catalogue.paths):
            self.held[catalogue.paths] = data
        try:
            self.clip = catalogue[scene.clip] if scene.clip else catalogue.clips[0]
        except UserError as error:
            self.clip, fault = catalogue.clips[0], str(error)
        if new and (problems := catalogue.problems):
            more = f" (and {len(problems) - 1} more: the Clips tab lists them)" * (len(problems) > 1)
            fault = fault or problems[0].cause + more
        self.choices, self._eyes[scene.choices.workspace] = scene.choices, scene.eye
        self.playback.cue(scene.frame, scene.playing)
        self._notice = ""
        self.trouble.emit(fault)
        self._update(clip_too=True, data_too=new)
        self.eye_changed.emit()

    def _update(self, clip_too: bool = False, data_too: bool = False) -> None:
        if self.clip:
            self.supply.ask(self.request(self.catalogue, self.clip, self.choices), self._wanted())
            self._take_in()
        if data_too:
            self.data_changed.emit()
        if clip_too:
            self.clip_changed.emit()
        self.choices_changed.emit()

    def _wanted(self) -> list[str]:
        return list(dict.fromkeys(wanted(self.choices) + [f"{self.choices.subject} survey"] * self._ranking))

    def _take_in(self, name: str = "") -> None:
        frames = max(FEEDS[feed].frames(self.panels[feed]) for feed in self._wanted())
        self.playback.set_length(frames, self.clip.dataset.fps if self.clip else 30)
        if name == "cameras" and (faults := self.panels[name].faults):
            self.trouble.emit(f"{self._notice} {'; '.join(faults)}".strip())
