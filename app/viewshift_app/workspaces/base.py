"""The base of the workspaces' widgets. Only the one on the screen is told of changes; it catches up when shown."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QVBoxLayout, QWidget

from viewshift.clip import Clip
from viewshift.drawing.orbit_camera import OrbitCamera
from viewshift.file_names import escaped, printable, unescaped
from viewshift.models.references import ModelCategory
from viewshift.panels.sheets import inferred_notes
from viewshift.workspaces.query import AnyQuery
from viewshift.workspaces.view_state import ModelRole
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import combo, fill, row
from viewshift_app.widgets.room import Fitting


def clip_line(clip: Clip) -> str:
    """Name a clip and its data set, for a credit line."""
    line = f"{clip.name}, {clip.dataset.title}"
    return f"{line} (rendered)" if clip.rendered else line


class WorkspaceWidget(Fitting):
    """Shows a workspace in the window. A subclass lays out its widgets in `column`, and fills them when told to.

    The panels that stay empty are hidden for it: see `widgets.room`.
    """

    panels_built = Signal()  # after its construction; they must be told whether to hide faces
    panels_replaced = Signal()  # before any is deleted, as it may be enlarged

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.is_public = False  # in a talk, or while a picture of it is taken
        self.column = QVBoxLayout(self)
        self._boxes: list[tuple[QComboBox, ModelCategory, ModelRole]] = []
        self._subject: QComboBox | None = None
        self.column.setContentsMargins(0, 0, 0, 0)

    def model_box(self, role: ModelRole) -> QComboBox:
        """Make a box that lists the models for that role, and follows the view state."""
        category: ModelCategory = "view" if role in ("view_model", "other_view_model") else "flow"
        if category == "view":
            box = combo("The model, or a fixed scheme, that chooses the viewpoint", characters=18)
        else:
            box = combo("The flow model", characters=14)
        box.activated.connect(lambda _: self.session.choose(**{role: unescaped(box.currentData())}))
        self._boxes.append((box, category, role))
        return box

    def subject_box(self) -> QComboBox:
        """Make the box that chooses between skeleton models and flow models."""
        box = combo("Which kind of model", [("Skeleton models", "view"), ("Flow models", "flow")])
        self._subject = box
        box.activated.connect(lambda _: self.session.choose(subject=box.currentData()))
        return box

    def heading(self, text: QWidget, tools: QWidget) -> None:
        """Add a line to the column, with `text` on its left and `tools` on its right."""
        line = row(text, tools)
        self.column.addLayout(line)
        line.setStretch(0, 1)

    def show_view_state(self) -> None:
        """Set the controls to the view state. Also called when the clip has changed."""
        if self._subject:
            self._subject.setCurrentIndex(self._subject.findData(self.session.view_state.subject))
        for box, category, role in self._boxes:
            current = self.session.view_state.model_key(role)
            listed = self.session.model_list.listed(category, current)
            fill(box, [(printable(name), escaped(key)) for name, key in listed], escaped(current))

    def show_answer(self, query: AnyQuery) -> None:
        """Show the new answer to one of the workspace's queries. It may be a blank."""
        raise NotImplementedError

    def show_frame(self, frame: int) -> None:
        """Move every panel to that frame. Also called when the orbit camera has moved."""
        raise NotImplementedError

    def show_to_others(self, public: bool) -> None:
        """Take note of whether others see the panels, which must then show no text of an error."""
        self.is_public = public

    def show_enlarged(self, panel: QWidget | None) -> None:
        """Take note that this panel now fills the window, or with None that none does."""

    def film_camera(self) -> OrbitCamera | None:
        """Give the orbit camera for a film of this workspace, or None to let the film frame the scenes."""
        return self.session.orbit_camera

    def credit(self, clip: Clip, panel: QWidget) -> list[str]:
        """List what must be said beneath a picture of that panel."""
        workspace = self.session.workspace
        answers = self.session.answers
        faint = inferred_notes(cell.panel for cell in workspace.cells(answers) if cell.overlay)
        return [clip_line(clip), *workspace.models(answers), *workspace.remarks(answers), *faint]
