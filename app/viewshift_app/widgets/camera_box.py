"""The list that puts a virtual camera in front of a classifier."""

from PySide6.QtWidgets import QWidget

from viewshift.file_names import escaped, printable, unescaped
from viewshift.workspaces.view_state import ModelRole
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import combo, fill, label, row

_ABOUT = "A view model or a fixed scheme that turns each skeleton before the classifier sees it"


class CameraBox(QWidget):
    """Chooses the camera in front of the model in one role. It is empty unless that is a classifier without its own."""

    def __init__(self, session: Session, role: ModelRole = "view_model", title: str = "Camera in front") -> None:
        super().__init__()
        self._session = session
        self._role: ModelRole = role
        self._label = label(title)
        self.box = combo(_ABOUT, characters=9)
        self.box.setMinimumWidth(80)  # it gives way before the window must grow
        layout = row(self._label, self.box)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        self.box.activated.connect(lambda _: session.put_camera(role, unescaped(self.box.currentData()) or None))
        session.view_state_changed.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        models = self._session.model_list
        entry = models.entry(self._session.view_state.model_key(self._role))
        is_plain_classifier = "adapt" not in entry.capabilities and entry.category == "view" and not entry.stored
        is_offered = bool(entry.pair) or is_plain_classifier
        for part in (self._label, self.box):  # not this widget, which its workspace may show or hide
            part.setVisible(is_offered)
        if not is_offered:
            return
        current = entry.pair[1] if entry.pair else ""
        cameras = {key: name for name, key in models.cameras()}
        if current:
            cameras.setdefault(current, models.entry(current).name)
        items = [(printable(name), escaped(key)) for key, name in cameras.items()]
        fill(self.box, [("None", ""), *items], escaped(current))
