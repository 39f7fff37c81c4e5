"""What every workspace does. Only the one on the screen is told of changes; it catches up when it is shown."""

from PySide6.QtWidgets import QComboBox, QVBoxLayout, QWidget

from viewshift.clip import Clip
from viewshift.file_names import escaped, printable, unescaped
from viewshift.models.external import Kind
from viewshift.panels.sheets import Cell
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import combo, fill, row


def clip_line(clip: Clip) -> str:
    return f"{clip.name}, {clip.dataset.title}{' (rendered)' * clip.rendered}"


class Workspace(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session, self.column = session, QVBoxLayout(self)
        self._boxes: list[tuple[QComboBox, Kind, str]] = []
        self._subject: QComboBox | None = None
        self.column.setContentsMargins(0, 0, 0, 0)

    def model_box(self, kind: Kind, other: bool = False) -> QComboBox:
        role = f"{'other_' * other}{kind}_model"
        what = "The model, or a fixed scheme, that places the virtual camera" if kind == "view" else "The flow model"
        box = combo(what, characters=18 if kind == "view" else 14)
        box.activated.connect(lambda _: self.session.choose(**{role: unescaped(box.currentData())}))
        self._boxes.append((box, kind, role))
        return box

    def subject_box(self) -> QComboBox:
        self._subject = box = combo("Which kind of model", [("Skeleton models", "view"), ("Flow models", "flow")])
        box.activated.connect(lambda _: self.session.choose(subject=box.currentData()))
        return box

    def heading(self, text: QWidget, tools: QWidget) -> None:
        self.column.addLayout(line := row(text, tools))
        line.setStretch(0, 1)

    def show_choices(self) -> None:
        """Also called when the clip has changed."""
        if self._subject:
            self._subject.setCurrentIndex(self._subject.findData(self.session.choices.subject))
        for box, kind, role in self._boxes:
            current = getattr(self.session.choices, role)
            listed = self.session.shelf.listed(kind, current)
            fill(box, [(printable(name), escaped(key)) for name, key in listed], escaped(current))

    def show_feed(self, name: str) -> None:
        raise NotImplementedError

    def show_frame(self, frame: int) -> None:
        """Also called when the eye has moved."""
        raise NotImplementedError

    def models(self) -> list[str]:
        """The name and provenance of each model whose results are showing."""
        raise NotImplementedError

    def remarks(self) -> list[str]:
        """What else must be known to read its panels, once they have left the window."""
        return []

    def credit(self, clip: Clip, panel: QWidget) -> list[str]:
        """What a picture of that panel shows."""
        return [clip_line(clip), *self.models(), *self.remarks()]

    def cells(self) -> list[Cell]:
        """Its panels, for a film."""
        raise NotImplementedError
