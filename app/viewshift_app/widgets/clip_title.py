"""The action and the name of the open clip."""

from PySide6.QtWidgets import QWidget

from viewshift.data.formats import video
from viewshift.file_names import printable
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import OneLine, label, row, tip

_DEMO = (
    "The demo: made-up motions before three cameras, each with a tracker's faults. "
    "Drop a data folder, a clip or a model on the window to see your own."
)


class ClipTitle(QWidget):
    """Names the open clip, with a tag if it is not as a sensor gave it. Its data set and streams come on hover."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.action = OneLine(style="title")
        self.name = OneLine(style="muted")
        self.tag = label(style="tag")
        self.tag.setFixedHeight(18)
        self.tag.hide()
        layout = row(self.action, self.name, self.tag, None)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        self.setLayout(layout)
        session.clip_changed.connect(self._show_clip)

    def _show_clip(self) -> None:
        if clip := self._session.clip:
            self.action.setText(printable(clip.action))
            self.name.setText(printable(clip.name))
            tags = {"synthetic": clip.rendered, "already turned": clip.aligned, "estimated": video.source_of(clip)}
            self.tag.setText(next(filter(tags.get, tags), ""))
            self.tag.setToolTip(tip(clip.note))
            self.tag.setVisible(bool(self.tag.text()))
            about = f"{clip.dataset.title}: {', '.join(clip.modalities) or 'flow'}."
            self.setToolTip(tip(_DEMO if clip.dataset.is_demo else about))
