"""The dialog that shows how a file is read, with a moving preview of each way that is open, and saves the override."""

from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QDialog,
    QGridLayout,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from viewshift.clip import Clip
from viewshift.data.autodetect import overrides
from viewshift.data.autodetect.array_axes import has_clips
from viewshift.data.autodetect.clip_source import AutoDetected
from viewshift.drawing.orbit_camera import OrbitCamera, home
from viewshift.errors import UserError
from viewshift.file_names import printable
from viewshift.panels.contents import Scene3D
from viewshift.panels.interpretations import MOST_CHOICES, InterpretationChoices, interpretation_choices
from viewshift_app.canvas.chart_view import KeyView
from viewshift_app.canvas.scene_view import SceneView
from viewshift_app.state.playback import Playback
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button, control_box, label, row, tip
from viewshift_app.widgets.interpretation_form import InterpretationForm

_QUEUE = "interpretation choices"
_COLUMNS = 4
_MIRRORS = "Views show people as a mirror does: someone who faces you has their right side on your right."


class _Preview(QWidget):
    """One way to read the file, moving, above the button that picks it. A click on the picture picks it too."""

    def __init__(self) -> None:
        super().__init__()
        self.view = SceneView()
        self.view.setMinimumSize(200, 200)
        self.view.installEventFilter(self)
        self.pick = QPushButton(autoDefault=False)
        self.pick.setCheckable(True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.view, 1)
        layout.addWidget(self.pick)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.MouseButtonPress:
            self.pick.click()
        return False


class InterpretationDialog(QDialog):
    """Lets the user pick or change how a clip's file is read. Saving opens the data again."""

    def __init__(self, parent: QWidget, session: Session, clip: Clip) -> None:
        super().__init__(parent)
        assert isinstance(clip.source, AutoDetected)
        self._session = session
        self._paths = session.catalogue.paths
        self._clip = clip
        self._source = clip.source
        self._shown = InterpretationChoices()
        self._orbit_camera = OrbitCamera()
        self.playback = Playback(self)
        self.playback.moved.connect(self._paint)

        self.heading = label("", "title", wrap=True)
        self.taken = label(wrap=True)
        key = KeyView((("left side", "left"), ("right side", "right")))
        self.sides = control_box(row(key, label(_MIRRORS, "muted", wrap=True)))
        self.error_label = label("", "trouble", wrap=True)
        self.previews = [_Preview() for _ in range(MOST_CHOICES)]
        self._picks = QButtonGroup(self)
        grid = QGridLayout()
        for place, preview in enumerate(self.previews):
            grid.addWidget(preview, *divmod(place, _COLUMNS))
            self._picks.addButton(preview.pick, place)
            preview.view.orbit_camera_asked.connect(self._look)
            preview.setVisible(place == 0)
        self._picks.idClicked.connect(self._show_pick)

        self.form = InterpretationForm(self._source.group.override)
        self.form.changed.connect(self._auto_detect)
        self.form.failed.connect(self._show_error)
        self.whole_folder = QCheckBox()
        self._name_folder(self._source.group.folder)
        # A file that was opened alone may lie among others that have nothing to do with it.
        self.whole_folder.setChecked(len(session.catalogue) > 1)
        self.save = button("Save", "Read the data this way from now on, in every command too", self._save)
        self.forget = button("Forget saved overrides", "Work it all out from the body again", self._forget)
        self.forget.setVisible(bool(self._source.group.override.known()))
        cancel = button("Cancel", "", self.reject)

        layout = QVBoxLayout(self)
        layout.addWidget(self.heading)
        layout.addLayout(grid, 1)
        for part in (self.sides, self.taken, self.error_label):
            layout.addWidget(part)
        layout.addWidget(self.form)
        layout.addLayout(row(self.whole_folder, None, self.forget, cancel, self.save))
        self.save.setDefault(True)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(printable(f"How to read {self._source.file.path.name}"))
        self.resize(960, 680)
        self._auto_detect()

    def _name_folder(self, folder: Path) -> None:
        """Say which folder an override may be saved for. A subfolder that is unlike the rest gets its own."""
        self._folder = folder
        folder = folder.absolute()
        self.whole_folder.setText(printable(f"For the whole folder {folder.name:.40}").replace("&", "&&"))
        self.whole_folder.setToolTip(tip(printable(f"All such files in and below {folder}. Nothing is written there.")))

    def _auto_detect(self) -> None:
        self.save.setEnabled(False)
        source = self._source
        override = self.form.stated()
        self._session.jobs.start(
            _QUEUE,
            lambda _: [interpretation_choices(source, override)],
            self._show_choices,
            lambda fault: self._show_choices(InterpretationChoices(fault=fault)),
        )

    def _show_choices(self, shown: InterpretationChoices) -> None:
        self._shown = shown
        self.form.offer(shown.contents)
        if shown.folder and shown.folder != self._source.group.folder:  # it stays so once a control settles the doubt
            self._name_folder(shown.folder)
        count = len(shown.choices)
        if count > 1:
            more = f" {shown.left_out} more are not shown: narrow them down below." if shown.left_out else ""
            self.heading.setText(f"The body fits {count + shown.left_out} interpretations. Pick the right one.{more}")
        else:
            self.heading.setText("The file is read like this." if count else "No interpretation fits.")
        for place, preview in enumerate(self.previews):
            preview.setVisible(place < max(count, 1))
            preview.pick.setVisible(count > 1)
        self._show_error(shown.fault)
        self.sides.setVisible(bool(count))
        self.save.setEnabled(bool(count))
        self.previews[0].pick.setChecked(True)
        self._show_pick()
        self.playback.set_length(max((len(choice.scene) for choice in shown.choices), default=0), shown.fps)
        self.playback.play(bool(count))
        self._look(None)

    def _show_pick(self) -> None:
        for place, choice in enumerate(self._shown.choices):
            mark = "✓ " if place == self._picks.checkedId() else ""
            self.previews[place].pick.setText(mark + choice.override.describe())
        taken = self._shown.choices[self._picks.checkedId()].taken if self._shown.choices else ""
        self.taken.setText(taken and f"Read as: {taken}.")

    def _show_error(self, text: str) -> None:
        self.error_label.setText(printable(text))
        self.error_label.setVisible(bool(text))

    def _look(self, orbit_camera: OrbitCamera | None) -> None:
        """Move the viewpoint of all the previews, or with None frame their scenes anew."""
        scenes = [choice.scene for choice in self._shown.choices]
        rows = -(-len(scenes) // _COLUMNS)
        aspect = self.width() / min(len(scenes) or 1, _COLUMNS) / (0.6 * self.height() / max(rows, 1))
        self._orbit_camera = orbit_camera or home(scenes, aspect)
        self._paint()

    def _paint(self) -> None:
        scenes = [choice.scene for choice in self._shown.choices] or [Scene3D()]
        for preview, scene in zip(self.previews, scenes, strict=False):
            preview.view.show_scene(scene, self._orbit_camera, self.playback.frame)

    def _place(self) -> Path:
        return self._folder if self.whole_folder.isChecked() else self._source.file.path

    def _save(self) -> None:
        stated = self.form.stated()
        override = self._shown.choices[self._picks.checkedId()].override.over(stated)
        dropped = self._source.group.override.known().keys() - override.known().keys()
        try:
            if dropped:
                overrides.withdraw(self._source.file.path, dropped)
            if override.known():
                overrides.save(self._place(), override)
        except (UserError, OSError) as error:
            self._show_error(str(error))
        else:
            self._reopen(becomes_several=has_clips(override.convention.axes))

    def _forget(self) -> None:
        try:
            overrides.withdraw(self._source.file.path, self._source.group.override.known())
        except (UserError, OSError) as error:
            self._show_error(str(error))
        else:
            self._reopen()

    def _reopen(self, becomes_several: bool = False) -> None:
        """Open the data again at this clip, unless its file is now read as several under other names."""
        self._session.held.pop(self._paths, None)
        self._session.open(self._paths, None if becomes_several else self._clip.name)
        self.accept()

    def done(self, result: int) -> None:
        self._session.jobs.cancel(_QUEUE)
        self.playback.play(False)
        super().done(result)
