"""The window's buttons for plain video, with Record and the progress of estimating a clip's joints."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from viewshift.clip import Clip
from viewshift.data.catalogue import Catalogue
from viewshift.data.formats import video
from viewshift.data.recorder import HeldVideo
from viewshift.data.selection import FilterIndex
from viewshift.errors import UserError
from viewshift.pose import weights
from viewshift.session_file import FROM_SCRIPT
from viewshift_app.state.presenter import Presenter
from viewshift_app.state.session import OpenData, Session
from viewshift_app.widgets.controls import row
from viewshift_app.widgets.icons import IconButton
from viewshift_app.widgets.record_dialog import RecordDialog
from viewshift_app.widgets.video_options import VideoOptions
from viewshift_app.widgets.weights_question import ask_for_weights

_QUEUE = "estimate"


def _lacks_weights(source: video.VideoSource) -> bool:
    """Estimate a video's joints, or tell that the weights must be fetched first."""
    try:
        source.estimate()
    except UserError as error:  # which the panels report
        return isinstance(error, weights.NotFetched)
    return False


class VideoControls(QWidget):
    """The Record button, and beside it the options of a clip that has a video."""

    save_asked = Signal()

    def __init__(self, session: Session, presenter: Presenter) -> None:
        super().__init__()
        self.recording: HeldVideo | None = None  # the newest
        self._session = session
        self._presenter = presenter
        self._recordings = 0
        self._has_asked = False  # about this data: someone who declines is not asked again at each clip

        self.options = VideoOptions(session)
        self.save = IconButton("save", "Save this recording. It is kept in no other way", self.save_asked.emit, "Save")
        self.save.hide()
        record = IconButton("record", "Try it on yourself, with the webcam (Ctrl+R)", self.record, "Record")
        layout = row(self.save, self.options, record)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        session.data_changed.connect(self._follow_data)
        session.clip_changed.connect(self._follow_clip)

    def record(self) -> None:
        """Open the Record dialog, once the weights are there."""
        session = self._session
        self._presenter.hold()
        if weights.can_be_fetched():
            ask_for_weights(self.window(), session, self.record)
            return
        hide_faces = session.hide_faces and bool(self._presenter.scenes)
        dialog = RecordDialog(self.window(), session, f"recording-{self._recordings + 1}", hide_faces)
        dialog.recorded.connect(self._show_recording)
        if session.playback.playing:  # it would take time from the camera
            session.playback.play(False)
            dialog.rejected.connect(lambda: session.playback.play(True))
        dialog.open()

    def _show_recording(self, clip: Clip) -> None:
        assert isinstance(clip.source, HeldVideo)
        self._recordings += 1
        self.recording = clip.source
        catalogue = Catalogue([clip], paths=[f"{FROM_SCRIPT}{clip.name}"])
        self._session.show(OpenData(catalogue, FilterIndex(catalogue)))
        self._session.playback.play(True)
        if self._presenter.scenes:
            self._presenter.moved.emit()  # the talk's footer names the clip

    def _follow_data(self) -> None:
        self._has_asked = False

    def _follow_clip(self) -> None:
        session = self._session
        clip = session.clip
        source = video.source_of(clip) if clip else None
        self.save.setVisible(source is not None and source is self.recording)
        session.jobs.cancel(_QUEUE)
        if source:
            session.jobs.start(
                _QUEUE, lambda _: [_lacks_weights(source)], self._end_estimate, session.error.emit, self._show_progress
            )

    def _show_progress(self, what: str, done: int, total: int) -> None:
        self._session.status.emit(f"{what}: {done / total:.0%}")

    def _end_estimate(self, lacks_weights: bool) -> None:
        self._session.status.emit("")
        if lacks_weights and not self._has_asked and self.isVisible():  # in a talk, nothing may pop up
            self._has_asked = True
            ask_for_weights(self.window(), self._session, self._read_again)

    def _read_again(self) -> None:
        self._session.error.emit("")
        self._session.scheduler.renew()
        self._follow_clip()
