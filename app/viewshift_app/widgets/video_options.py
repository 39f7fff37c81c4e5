"""The options of a clip that has a video. Each is saved as an override, and opens the data again."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from viewshift.data.autodetect import overrides
from viewshift.data.autodetect.overrides import Override
from viewshift.data.catalogue import DEMO
from viewshift.data.formats import video
from viewshift.errors import UserError
from viewshift.files import typed_path
from viewshift.session_file import FROM_SCRIPT
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import check, tip
from viewshift_app.widgets.popover import PopoverButton


class VideoOptions(PopoverButton):
    """A button that is on show while the open clip has a video in a file."""

    def __init__(self, session: Session) -> None:
        options = QWidget()
        super().__init__("clip", "Video options", options)
        self._session = session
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
        self._form = QFormLayout(options)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.addRow(self.estimated)
        self._form.addRow(self.mirrored)
        self._form.addRow("Seconds", self.seconds)
        self.hide()
        session.clip_changed.connect(self._follow_clip)

    def _follow_clip(self) -> None:
        session = self._session
        clip = session.clip
        source = video.source_of(clip) if clip else None
        can_reopen = not any(path.startswith(FROM_SCRIPT) for path in session.catalogue.paths)
        has_video = clip and clip.has("colour") and not clip.rendered and clip.files["colour"].is_file()
        self.setVisible(bool(has_video and can_reopen))
        self.estimated.setChecked(source is not None)
        self.mirrored.setChecked(bool(source and source.is_mirrored))
        self.seconds.setText("{:g}-{:g}".format(*source.span) if source and source.span else "")
        is_requested = bool(source and can_reopen and overrides.Overrides().at(source.path).estimate)
        self._form.setRowVisible(self.estimated, source is None or is_requested)
        for part in (self.mirrored, self.seconds):
            self._form.setRowVisible(part, source is not None)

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
        self.popover.hide()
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
