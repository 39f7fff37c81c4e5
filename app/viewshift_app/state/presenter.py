"""Giving a talk: all its scenes are made beforehand, and then stepped through."""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QObject, QTimer, Signal

from viewshift.errors import UserError
from viewshift.models.references import describe
from viewshift.progress import Progress, tracked
from viewshift.session_file import SavedScene, read_saved
from viewshift.workspaces.query import Request
from viewshift.workspaces.registry import workspace_named
from viewshift_app.background.scheduler import PreparedResults
from viewshift_app.state.session import OpenData, Session
from viewshift_assets import ROOT


def _prepare(request: Request, prepared: PreparedResults, progress: Progress) -> None:
    """Compute all that one scene shows. A model that is missing is an error; a panel that cannot be filled says why."""
    state = request.view_state
    for query in workspace_named(state.workspace).queries(state):
        for role in query.models:
            describe(request.model(role))
        if prepared.find(query, request):
            continue
        try:
            prepared.add(query, request, query.final_result(request, progress))
        except UserError as error:
            prepared.add(query, request, query.blank(request.clip, str(error)), str(error))


class Presenter(QObject):
    """Gives a talk: computes all its scenes, steps through them, and then restores what was on the screen."""

    prepared = Signal()
    moved = Signal()  # to another scene, or out of the talk

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scenes: Sequence[SavedScene] = ()  # empty unless a talk is being given
        self.place = 0
        self.is_tour = False  # whose viewer is the user, and not an audience
        self._session = session
        self._before = SavedScene()
        self._held: dict[tuple[str, ...], OpenData] = {}
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._move_on)
        session.view_state_changed.connect(self._wait_for_user)
        session.orbit_camera_changed.connect(self._wait_for_user)

    def tour(self) -> None:
        """Present the talk that comes with viewshift."""
        self.present(read_saved(ROOT / "tour.viewshift").bookmarks, is_tour=True)

    def present(self, scenes: Sequence[SavedScene], first: int = 0, is_tour: bool = False) -> None:
        """Compute these scenes in a worker, and then begin at the one with the index `first`."""
        session = self._session
        if self.scenes or not (scenes and session.data):
            return
        held = session.held | {session.catalogue.paths: session.data}

        def work(progress: Progress) -> Iterator[PreparedResults]:
            prepared = PreparedResults()
            for number, scene in enumerate(tracked(scenes, "Preparing the talk", progress), 1):
                try:
                    data = held.get(scene.paths) or OpenData.at(scene.paths)
                    held[scene.paths] = data
                    request = session.model_list.request(data.catalogue, scene.clip_in(data.catalogue), scene.choices)
                    _prepare(request, prepared, lambda *_: progress("", 0, 0))
                except UserError as error:
                    raise UserError(f"Bookmark {number}: {error}") from None
            yield prepared

        def begin(prepared: PreparedResults) -> None:
            self.scenes = scenes
            self.is_tour = is_tour
            self._before = session.scene().model_copy(update={"speed": session.playback.speed, "enlarged": ""})
            self._held = session.held
            if session.data:
                held[session.catalogue.paths] = session.data
            session.held = held
            session.scheduler.prepared = prepared
            self.prepared.emit()
            self.go(first)

        def failed(message: str) -> None:
            session.status.emit("")
            session.error.emit(message)

        def tell(what: str, done: int, total: int) -> None:
            session.status.emit(f"{what}: scene {min(done + 1, total)} of {total}. Esc cancels.")

        session.jobs.start("talk", work, begin, failed, tell)

    def go(self, place: int) -> None:
        """Show the scene with that index. A clicker pressed once too often stays on the last."""
        if self.scenes:
            self.place = max(0, min(place, len(self.scenes) - 1))
            scene = self.scenes[self.place]
            self._session.restore(scene)
            self._session.playback.set_speed(scene.speed)
            if scene.seconds:
                self._timer.start(round(1000 * scene.seconds))
            else:
                self._timer.stop()
            self.moved.emit()

    def step(self, scenes: int) -> None:
        """Go that many scenes on, or back."""
        self.go(self.place + scenes)

    def hold(self) -> None:
        """Stay on this scene until the next key."""
        self._timer.stop()

    def end(self) -> None:
        """End the talk, or stop preparing it."""
        session = self._session
        session.jobs.cancel("talk")
        session.status.emit("")
        if self.scenes:
            self.hold()
            self.scenes = ()
            session.restore(self._before)
            session.playback.set_speed(self._before.speed)
            session.held = self._held
            session.scheduler.prepared = PreparedResults()
            self.moved.emit()

    def _wait_for_user(self) -> None:
        """Stay on a scene of the tour that the user has begun to play with."""
        if self.scenes and self.is_tour:
            scene = self.scenes[self.place]
            if (self._session.view_state, self._session.orbit_camera) != (scene.choices, scene.eye):
                self.hold()

    def _move_on(self) -> None:
        if self.place == len(self.scenes) - 1:
            self.end()
        else:
            self.step(1)
