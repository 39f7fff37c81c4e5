"""All that the window shows. Widgets watch it and ask it for changes."""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal

from viewshift.clip import Clip
from viewshift.data.catalogue import DEMO, Catalogue
from viewshift.data.selection import FilterIndex
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.errors import UserError
from viewshift.models.external.stored_results import open_data
from viewshift.models.placement import Placement
from viewshift.models.references import ModelReference
from viewshift.panels.camera_pictures import columns
from viewshift.panels.sheets import Sheet
from viewshift.progress import Progress
from viewshift.session_file import FROM_SCRIPT, SavedScene
from viewshift.workspaces.agreement import AGREEMENT
from viewshift.workspaces.cameras import CAMERAS
from viewshift.workspaces.common_queries import CAMERA_PICTURES, FLOW_PANELS
from viewshift.workspaces.compared_models import against
from viewshift.workspaces.data_set import DATA_SET, inference_query
from viewshift.workspaces.grid import GRID
from viewshift.workspaces.paired import pairs_query
from viewshift.workspaces.query import AnyQuery, Results
from viewshift.workspaces.registry import workspace_named
from viewshift.workspaces.view_state import MOST_PINS, ModelRole, ViewState
from viewshift.workspaces.workspace import Workspace
from viewshift_app.background.clock import Clock
from viewshift_app.background.jobs import Jobs
from viewshift_app.background.scheduler import Scheduler
from viewshift_app.state.model_list import ModelEntry, ModelList
from viewshift_app.state.playback import Playback

DATA_QUEUE = "data"  # of the jobs that open data, of which only the newest counts


@dataclass(frozen=True)
class OpenData:
    """A catalogue of clips that the window has opened, with its index for searching."""

    catalogue: Catalogue
    index: FilterIndex
    results: tuple[ModelEntry, ...] = ()  # that were among its paths

    @staticmethod
    def at(paths: Sequence[str]) -> "OpenData":
        """List and index the clips at these paths. This is slow for a large folder, so call it in a worker."""
        catalogue, results = open_data(paths)
        catalogue[catalogue.clips[0].name]  # the first look-up by name takes long, so it is done here
        return OpenData(catalogue, FilterIndex(catalogue), tuple(map(ModelEntry.of, results)))


class Session(QObject):
    """The window's state: the data, the open clip, the view state and the results that they lead to.

    Widgets never change each other. They call a method here, and all of them follow the signals. It is also the
    `Actions` that a workspace's controls and cells are given.
    """

    data_changed = Signal()
    clip_changed = Signal()
    view_state_changed = Signal()  # also when a model or a run is added
    orbit_camera_changed = Signal()
    bookmarks_changed = Signal()
    hide_faces_changed = Signal(bool)
    picked = Signal(str, object)  # a name for some clips, and their rows in the catalogue
    run_wanted = Signal()
    model_wanted = Signal()
    folder_wanted = Signal()  # to add to the open data
    figure_wanted = Signal()
    file_wanted = Signal(str, str, str, object)  # the arguments of `ask_to_save`
    error = Signal(str)  # a line for the user; empty once it no longer applies
    status = Signal(str)
    left_gpu = Signal(str)  # a line for the user, which holds until the window closes

    def __init__(self, parent: QObject | None = None, device: str = "auto") -> None:
        super().__init__(parent)
        clock = Clock(self)
        self.jobs = Jobs(self, clock, Placement(device, self.left_gpu.emit))
        self.scheduler = Scheduler(self, self.jobs, clock)
        self.scheduler.progressed.connect(self.status)
        self.playback = Playback(self)
        self.model_list = ModelList()
        self.data: OpenData | None = None
        self.held: dict[tuple[str, ...], OpenData] = {}  # by paths: what a talk needs, and what no file holds
        self.clip: Clip | None = None
        self.view_state = ViewState()
        self.enlarged = ""  # the name of the cell that fills the window, or is to once it is laid out
        self.bookmarks: tuple[SavedScene, ...] = ()
        self.hide_faces = True  # in all that others see: figures, films, pictures of panels and talks. Never stored
        self._orbit_cameras: dict[str, OrbitCamera | None] = {}
        self.is_updating = False  # results are being blanked, and `view_state_changed` is about to follow
        self._ranked_by: Set[str] = frozenset()  # the measures that the list of clips needs
        self._notice = ""  # on how the scene was opened
        self.scheduler.result_changed.connect(self._take_in)

    @property
    def catalogue(self) -> Catalogue:
        """The clips that are open; empty before any data is."""
        return self.data.catalogue if self.data else Catalogue([])

    @property
    def results(self) -> Results:
        """The newest result to each query, or a blank. There are none until a clip is open."""
        return self.scheduler

    @property
    def workspace(self) -> Workspace:
        """The description of the workspace that is on the screen."""
        return workspace_named(self.view_state.workspace)

    @property
    def source(self) -> int | None:
        """The camera that the flow is predicted from."""
        return self.results.request.source_camera if self.clip else None

    @property
    def frame(self) -> int:
        """The frame that is showing."""
        return self.playback.frame

    @property
    def orbit_camera(self) -> OrbitCamera | None:
        """The viewpoint of the workspace's 3D views; None until the user moves it."""
        return self._orbit_cameras.get(self.view_state.workspace)

    def model(self, key: str) -> ModelReference:
        """Give the model that is listed under that key."""
        return self.model_list.opened[key].reference if key in self.model_list.opened else key

    def open(self, paths: Sequence[str], clip: str | None = None, models: Sequence[ModelReference] = ()) -> None:
        """Open the data at these paths in a worker, and then the models. What is open stays open if it cannot be."""

        def enter(data: OpenData) -> None:
            self.show(data, clip)
            self.open_models(models)

        self._fetch(paths, enter)

    def add(self, paths: Sequence[str]) -> None:
        """Add more folders of the same data, such as another modality."""
        kept = (path for path in self.catalogue.paths if path != DEMO and not path.startswith(FROM_SCRIPT))
        self.open([*kept, *paths], self.clip.name if self.clip else None)

    def show(self, data: OpenData, name: str | None = None) -> None:
        """Show data that has been opened, at the named clip or its first. Settings tied to the old data are dropped."""
        stored = {key for key, entry in self.model_list.opened.items() if entry.stored}
        state = SavedScene(choices=self.view_state).without(stored).choices
        results: dict[str, str] = {entry.role: self.model_list.add(entry) for entry in data.results}
        state = state.for_another_clip().changed(pins=(), selection=None, selection_name="", **results)
        self._enter(data, SavedScene(clip=name, choices=state, eye=self.orbit_camera))

    def scene(self) -> SavedScene:
        """Describe what is on the screen, for a bookmark or a saved session."""
        state = self.view_state
        if self.workspace not in (GRID, DATA_SET):  # it may name every clip
            state = state.changed(selection=None, selection_name="")
        return SavedScene(
            paths=self.catalogue.paths or (DEMO,),
            clip=self.clip.name if self.clip else None,
            frame=self.playback.frame,
            playing=self.playback.playing,
            choices=state,
            eye=self.orbit_camera,
            enlarged=self.enlarged,
        )

    def restore(self, scene: SavedScene, then: Callable[[], None] = lambda: None, data: OpenData | None = None) -> None:
        """Bring back a scene, and call `then` once it is there. `data` is that of the scene, if it is open already."""

        def enter(data: OpenData) -> None:
            self._enter(data, scene)
            then()

        if data is None:
            data = self.data if self.catalogue.paths == scene.paths else self.held.get(scene.paths)
        if data:
            self.jobs.cancel(DATA_QUEUE)
            enter(data)
        else:
            self._fetch(scene.paths, enter)

    def select(self, clip: Clip) -> None:
        """Open another clip of the same data. Within one take, the frame stays."""
        if clip is self.clip:
            return
        if self.clip is None or clip not in self.clip.take:
            self.playback.seek(0)
        self.clip = clip
        self.view_state = self.view_state.for_another_clip()
        self.notify("")
        self._update(clip_too=True)

    def pick(self, name: str, rows: np.ndarray) -> None:
        """List the clips of these rows under a name, and open the first."""
        if len(rows):
            self.select(self.catalogue.clips[int(rows[0])])
        self.picked.emit(name, rows)

    def seek(self, frame: int) -> None:
        self.playback.seek(frame)

    def ask_for_run(self) -> None:
        """Let the user choose a run's folder, and open it."""
        self.run_wanted.emit()

    def ask_for_figure(self) -> None:
        self.figure_wanted.emit()

    def ask_to_save(self, title: str, name: str, filters: str, write: Callable[[Path], None]) -> None:
        self.file_wanted.emit(title, name, filters, write)

    def choose(self, **changes: object) -> None:
        """Change fields of the view state, such as `choose(turn=30)`."""
        if changes.get("depth", self.view_state.depth) != self.view_state.depth:
            changes["studio_source"] = None
        if changes.get("workspace", self.view_state.workspace) != self.view_state.workspace:
            self.enlarged = ""
        self.view_state = self.view_state.changed(**changes)
        self._update()

    def choose_source(self, camera: int) -> None:
        """Predict the flow from that camera: open its clip, or let the studio stand in for one that the take lacks."""
        if self.clip is None or camera == self.source:
            return
        recorded = columns(self.clip).get(camera)
        predicted = self.results[FLOW_PANELS].predicted.get(camera)
        if recorded:
            self.select(recorded)
            self.choose(studio_source=None)
        elif predicted and predicted.rendered:
            self.choose(studio_source=camera)

    def pin(self, clip: Clip) -> None:
        """Pin a clip at the frame that is showing, and show it in Agreement. The oldest pin gives way."""
        pins = [pin for pin in self.view_state.pins if pin[0] != clip.name]
        pins.append((clip.name, self.playback.frame))
        self.choose(pins=tuple(pins[-MOST_PINS:]), workspace=AGREEMENT.name)

    def look(self, orbit_camera: OrbitCamera | None) -> None:
        """Move the viewpoint of this workspace's 3D views, or with None frame their scenes anew."""
        self._orbit_cameras[self.view_state.workspace] = orbit_camera
        if self.view_state.through and self.workspace is CAMERAS:
            self.choose(through="")
        self.orbit_camera_changed.emit()

    def rank(self, measures: Set[str]) -> None:
        """Keep running the models over the data set in every workspace, to sort or filter the clips by any measures."""
        if measures != self._ranked_by:
            self._ranked_by = measures
            self._update()

    def set_bookmarks(self, bookmarks: Sequence[SavedScene]) -> None:
        """Replace the scenes of the talk."""
        self.bookmarks = tuple(bookmarks)
        self.bookmarks_changed.emit()

    def set_hide_faces(self, hide: bool) -> None:
        """Say whether faces are hidden in exports and talks."""
        self.hide_faces = hide
        self.hide_faces_changed.emit(hide)

    def open_models(self, models: Sequence[ModelReference]) -> None:
        """List these models, and show the first of each kind. A second is compared with it."""

        def use(entries: list[ModelEntry]) -> None:
            changes: dict[str, str] = {}
            for entry in entries:
                key = self.model_list.add(entry)
                if entry.role in changes:
                    changes[entry.role_when_compared] = key
                    changes["subject"] = entry.category
                else:
                    changes[entry.role] = key
            self.choose(**changes)
            self.scheduler.renew()

        if models:
            self.jobs.start("models", lambda _: [list(map(ModelEntry.of, models))], use, self.error.emit)

    def put_camera(self, role: ModelRole, camera: str | None) -> None:
        """Put the model with that key in front of the classifier in that role, or with None take its camera away."""
        key = self.view_state.model_key(role)
        pair = self.model_list.entry(key).pair
        classifier = pair[0] if pair else key
        if camera is None:
            self.jobs.cancel(("camera", role))
            self.choose(**{role: classifier})
            return
        keys = (classifier, camera)
        one, other = map(self.model_list.entry, keys)

        def use(entry: ModelEntry) -> None:
            self.choose(**{role: self.model_list.add(entry)})

        self.jobs.start(("camera", role), lambda _: [one.behind(other, keys)], use, self.error.emit)

    def notify(self, notice: str) -> None:
        """Say how the scene was opened. The clip's faults, which are found later, join this and do not replace it."""
        self._notice = notice
        self.error.emit(notice)

    def fail(self, message: str) -> None:
        """Report that something could not be opened. A window that would be empty gets the demo."""
        if not self.data:
            self.show(OpenData.at([DEMO]))
        if message:
            self.error.emit(message)

    def close(self) -> None:
        """Stop playing, and wait for the workers to end."""
        self.playback.play(False)
        self.jobs.close()

    def _fetch(self, paths: Sequence[str], then: Callable[[OpenData], None]) -> None:
        def work(_: Progress) -> Iterator[OpenData]:
            yield OpenData.at(paths)

        def failed(message: str) -> None:
            self.status.emit("")
            self.fail(message)

        self.status.emit(f"Looking for clips in {', '.join(paths)}…")
        self.jobs.start(DATA_QUEUE, work, then, failed)

    def _enter(self, data: OpenData, scene: SavedScene) -> None:
        new = data is not self.data
        self.data = data
        catalogue = data.catalogue
        fault = ""
        if any(path.startswith(FROM_SCRIPT) for path in catalogue.paths):
            self.held[catalogue.paths] = data
        try:
            self.clip = catalogue[scene.clip] if scene.clip else catalogue.clips[0]
        except UserError as error:
            self.clip = catalogue.clips[0]
            fault = str(error)
        if new and catalogue.problems and not fault:
            fault = catalogue.problems[0].cause
            if len(catalogue.problems) > 1:
                fault += f" (and {len(catalogue.problems) - 1} more: the Clips tab lists them)"
        self.view_state = scene.choices
        self.enlarged = scene.enlarged
        self._orbit_cameras[scene.choices.workspace] = scene.eye
        self.playback.cue(scene.frame, scene.playing)
        self._notice = ""
        self.error.emit(fault)
        self._update(clip_too=True, data_too=new)
        self.orbit_camera_changed.emit()

    def _update(self, clip_too: bool = False, data_too: bool = False) -> None:
        if self.clip:
            self.is_updating = True
            try:
                request = self.model_list.request(self.catalogue, self.clip, self.view_state)
                self.scheduler.ask(replace(request, frame=self.frame), self._wanted())
                self._take_in()
            finally:
                self.is_updating = False
        if data_too:
            self.data_changed.emit()
        if clip_too:
            self.clip_changed.emit()
        self.view_state_changed.emit()

    def _wanted(self) -> list[AnyQuery]:
        queries = list(self.workspace.queries(self.view_state))
        if "change" in self._ranked_by and against(self.view_state) != "none":
            queries.append(pairs_query(self.view_state))
        if self._ranked_by:
            queries.append(inference_query(self.view_state))
        return list(dict.fromkeys(queries))

    def _take_in(self, query: AnyQuery | None = None) -> None:
        """Fit the timeline to the results, and report the faults that reading the pictures has found."""
        frames = len(Sheet(self.workspace.cells(self.results)))
        self.playback.set_length(frames, self.results.request.clip.dataset.fps)
        if query is CAMERA_PICTURES and self.results[CAMERA_PICTURES].faults:
            faults = "; ".join(self.results[CAMERA_PICTURES].faults)
            self.error.emit(f"{self._notice} {faults}".strip())
