"""The button that opens the dialog on how a clip's file is read. It opens by itself where the body leaves that open."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from viewshift.clip import Clip
from viewshift.data.autodetect.clip_source import AutoDetected, Unsettled
from viewshift.data.autodetect.joints_in import Unlocated
from viewshift.errors import UserError
from viewshift.session_file import FROM_SCRIPT
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import tip
from viewshift_app.widgets.interpretation_dialog import InterpretationDialog

_QUEUE = "interpretation"


def _if_unsettled(clip: Clip) -> Iterator[Clip]:
    try:
        clip.skeleton()
    except (Unsettled, Unlocated):
        yield clip
    except UserError:  # the cameras' panel reports it
        return


class InterpretationButton(QPushButton):
    """Shown for a clip whose file does not settle how it is read."""

    def __init__(self, session: Session) -> None:
        super().__init__("Read as…")
        self._session = session
        self._has_asked = False  # about this data: someone who cancels is not asked again at each clip
        self.setToolTip(
            tip("See or change this file's columns or key, layout, up axis, handedness, unit and frame rate")
        )
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.hide()
        self.clicked.connect(lambda: self._ask(session.clip))
        session.data_changed.connect(self._follow_data)
        session.clip_changed.connect(self._follow_clip)

    def _follow_data(self) -> None:
        self._has_asked = False

    def _follow_clip(self) -> None:
        clip = self._session.clip
        can_reopen = not any(path.startswith(FROM_SCRIPT) for path in self._session.catalogue.paths)
        is_offered = clip is not None and isinstance(clip.source, AutoDetected) and can_reopen
        self.setVisible(is_offered)
        self._session.jobs.cancel(_QUEUE)
        if clip and is_offered and not self._has_asked:
            self._session.jobs.start(_QUEUE, lambda _: _if_unsettled(clip), self._ask, self._session.error.emit)

    def _ask(self, clip: Clip | None) -> None:
        if clip and self.isVisible():  # in a talk it is hidden, and nothing may pop up
            self._has_asked = True
            InterpretationDialog(self.window(), self._session, clip).open()
