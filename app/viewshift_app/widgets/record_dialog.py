"""The Record dialog: the webcam with the skeleton over it. The camera is on only while this is open."""

import math

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QDialog, QGridLayout, QVBoxLayout, QWidget

from viewshift.clip import Clip
from viewshift.data.formats.video import STEP_BACK
from viewshift.data.recorder import LiveFrame, Recorder
from viewshift.panels.contents import Picture
from viewshift.panels.video_picture import preview_picture
from viewshift_app.canvas.picture import PictureView
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button, combo, label, row

_QUEUE = "camera"
_SECONDS = (3, 5, 10)
_COUNTDOWN_STYLE = "background: {}; color: white; font-size: 84px; border-radius: 14px; padding: 0 24px; margin: 9px"


class RecordDialog(QDialog):
    """Counts down, records, and closes. Enter starts, and so does a clicker's forward key."""

    recorded = Signal(object)  # the clip

    def __init__(self, parent: QWidget, session: Session, name: str, hide_faces: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle("Record")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session = session
        self._recorder = Recorder(name)
        self._shown: LiveFrame | None = None

        self.view = PictureView()
        self.view.hide_faces = hide_faces
        self.view.unsetCursor()
        self.view.show_picture(Picture(message="Starting the camera…"))
        self.countdown = label()
        self.countdown.hide()
        self.hint = label(style="muted", wrap=True)
        self.seconds = combo("How long to record", ((f"{seconds} s", seconds) for seconds in _SECONDS))
        self.start = button("Record", "Nothing is kept unless you save it", self._start)
        self.start.setDefault(True)
        self.start.setEnabled(False)
        self.start.setShortcut(Qt.Key.Key_PageDown)

        stage = QGridLayout()
        stage.addWidget(self.view, 0, 0)
        stage.addWidget(self.countdown, 0, 0, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight)
        layout = QVBoxLayout(self)
        layout.addLayout(stage, 1)
        layout.addLayout(row(self.hint, self.seconds, self.start))
        self.resize(round(0.9 * parent.height()), round(0.9 * 0.75 * parent.height()) + 44)  # most webcams give 4:3

        self._timer = QTimer(self, interval=15)
        self._timer.timeout.connect(self._show_preview)
        self._timer.start()
        session.jobs.start(_QUEUE, lambda progress: [self._recorder.run(progress)], self._finish, self._fail)

    def done(self, result: int) -> None:
        self._session.jobs.cancel(_QUEUE)
        super().done(result)

    def _start(self) -> None:
        self._recorder.start(self.seconds.currentData())
        self.start.setEnabled(False)
        self.seconds.setEnabled(False)

    def _show_preview(self) -> None:
        preview = self._recorder.preview
        if preview is None or preview is self._shown:
            return
        self._shown = preview
        picture = preview_picture(preview)
        self.view.show_picture(picture)
        self.start.setEnabled(self._recorder.seconds is None)
        if preview.elapsed is not None:
            self._count_down(preview.elapsed)
        if picture.bodies is None:
            self.hint.setText("Nobody is in view.")
        else:
            self.hint.setText(STEP_BACK if (abs(picture.bodies.points - 0.5) > 0.5).any() else "")

    def _count_down(self, elapsed: float) -> None:
        """Show the seconds until recording, and then those that are left of it, large enough to read from afar."""
        is_recording = elapsed >= 0
        text = f"● {math.ceil(self.seconds.currentData() - elapsed)}" if is_recording else str(math.ceil(-elapsed))
        if text != self.countdown.text():
            self.countdown.setText(text)
            self.countdown.setStyleSheet(_COUNTDOWN_STYLE.format("#d92d3a" if is_recording else "#202430"))
            self.countdown.show()

    def _finish(self, clip: Clip) -> None:
        self.accept()
        self.recorded.emit(clip)

    def _fail(self, message: str) -> None:
        self._timer.stop()
        self.view.show_picture(Picture(message=message))
        self.countdown.hide()
        self.hint.clear()
        self.start.setEnabled(False)
