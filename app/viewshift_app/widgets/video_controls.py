"""All that the window does about plain video: Record, a video's options, and the progress of estimating its joints."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from viewshift.clip import Clip
from viewshift.data.autodetect import overrides
from viewshift.data.autodetect.overrides import Override
from viewshift.data.catalogue import DEMO, Catalogue
from viewshift.data.formats import video
from viewshift.data.recorder import HeldVideo
from viewshift.data.selection import FilterIndex
from viewshift.errors import UserError
from viewshift.files import typed_path
from viewshift.pose import weights
from viewshift.session_file import FROM_SCRIPT
from viewshift_app.state.presenter import Presenter
from viewshift_app.state.session import OpenData, Session
from viewshift_app.widgets.controls import check, row, tip
from viewshift_app.widgets.icons import IconButton
from viewshift_app.widgets.popover import PopoverButton
from viewshift_app.widgets.record_dialog import RecordDialog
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

        self.estimated = check(
            "Estimate the joints", "From the videos of this data, in place of any measured ones", self._estimate
        )
        self.mirrored = check(
            "The video is mirrored", "As some front cameras save it. This swaps left and right", self._mirror
        )
        self.seconds = QLineEdit(placeholderText="all, or such as 10-25")
        self.seconds.setMinimumWidth(160)
        self.seconds.setToolTip(tip(f"The part of the video to use: {video.MAX_SECONDS} s at most"))
        self.seconds.returnPressed.connect(self._cut)
        options = QWidget()
        self._form = QFormLayout(options)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow(self.estimated)
        self._form.addRow(self.mirrored)
        self._form.addRow("Seconds", self.seconds)
        self.options = PopoverButton("clip", "Video options", options)
        self.save = IconButton("save", "Save this recording. It is kept in no other way", self.save_asked.emit, "Save")
        self.options.hide()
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
        can_reopen = not any(path.startswith(FROM_SCRIPT) for path in session.catalogue.paths)
        has_video = clip and clip.has("colour") and not clip.rendered and clip.files["colour"].is_file()
        self.options.setVisible(bool(has_video and can_reopen))
        self.save.setVisible(source is not None and source is self.recording)
        self.estimated.setChecked(source is not None)
        self.mirrored.setChecked(bool(source and source.is_mirrored))
        self.seconds.setText("{:g}-{:g}".format(*source.span) if source and source.span else "")
        is_requested = bool(clip and source and can_reopen and overrides.Overrides().at(source.path).estimate)
        self._form.setRowVisible(self.estimated, source is None or is_requested)
        for part in (self.mirrored, self.seconds):
            self._form.setRowVisible(part, source is not None)
        session.jobs.cancel(_QUEUE)
        if source:
            session.jobs.start(
                _QUEUE, lambda _: [_lacks_weights(source)], self._end_estimate, session.error.emit, self._show_progress
            )

    def _show_progress(self, what: str, done: int, total: int) -> None:
        self._session.status.emit(f"Estimating the joints: {done / total:.0%}")

    def _end_estimate(self, lacks_weights: bool) -> None:
        self._session.status.emit("")
        if lacks_weights and not self._has_asked and self.isVisible():  # in a talk, nothing may pop up
            self._has_asked = True
            ask_for_weights(self.window(), self._session, self._read_again)

    def _read_again(self) -> None:
        self._session.error.emit("")
        self._session.scheduler.renew()
        self._follow_clip()

    def _estimate(self, is_wanted: bool) -> None:
        self._save_override(self._session.catalogue.paths, estimate=is_wanted)

    def _mirror(self, is_mirrored: bool) -> None:
        self._save_override([self._video()], mirrored=is_mirrored)

    def _cut(self) -> None:
        self._save_override([self._video()], seconds=self.seconds.text().strip() or None)

    def _video(self) -> str:
        assert self._session.clip
        return str(self._session.clip.files["colour"])

    def _save_override(self, paths: Sequence[str], **point: Any) -> None:
        """Save one point of an override, or with None withdraw it, and open the data again at this clip."""
        session = self._session
        self.options.popover.hide()
        try:
            override = Override.of(**point)
            for place in (typed_path(path) for path in paths if path != DEMO):
                if override.known():
                    overrides.save(place, override)
                else:
                    overrides.withdraw(place, point)
        except (UserError, OSError) as error:
            session.error.emit(str(error))
        else:
            session.held.pop(session.catalogue.paths, None)
            session.open(session.catalogue.paths, session.clip.name if session.clip else None)
