"""What to train: the fields of the training panel, and the run that they stand for."""

import os
import re
from itertools import count
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QFormLayout, QLineEdit, QToolButton, QWidget

from viewshift.data.io.text import split_words
from viewshift.errors import UserError
from viewshift.file_names import escaped, unescaped
from viewshift.files import typed_path
from viewshift.models.bundled import bundled_cards
from viewshift.models.references import SPARE_THREADS
from viewshift.models.registry import objectives
from viewshift.session_file import FROM_SCRIPT
from viewshift.training.config import preset_objective, presets
from viewshift.training.run import Run
from viewshift.training.run_folder import RunFolder
from viewshift_app.state.model_list import runs_folder
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import combo, fill, row


class RunForm(QWidget):
    """The fields that describe a training run: its model, data, preset, device, changes and folder."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.model = combo("Model", [(objective.title, name) for name, objective in objectives().items()], 8)
        self.preset = combo("Preset", characters=8)
        self.device = combo("Device", [("auto", "auto"), ("cpu", "cpu")], 8)
        self.data = QLineEdit()
        self.data.setToolTip(f"A data folder or 'demo'. Several are joined by '{os.pathsep}'.")
        self.out = QLineEdit()
        self.out.setToolTip("A new folder, or that of a run to resume.")
        self.changes = QLineEdit(placeholderText="e.g. epochs=20 scheme=va-rota")
        self.changes.setToolTip("key=value, with spaces between")
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow("Model", self.model)
        form.addRow("Data", row(self.data, self._browse(self.data, "Data to train on")))
        form.addRow("Preset", self.preset)
        form.addRow("Device", self.device)
        form.addRow("Changes", self.changes)
        form.addRow("Run folder", row(self.out, self._browse(self.out, "Folder of the run")))

        self._suggested = ""
        self.model.currentIndexChanged.connect(self._list_presets)
        self.preset.currentIndexChanged.connect(self._suggest_folder)
        for box in (self.preset, self.device):
            box.currentIndexChanged.connect(self.changed)
        for field in (self.data, self.out, self.changes):
            field.textChanged.connect(self.changed)
        session.data_changed.connect(self._follow_data)
        self._list_presets()

    @property
    def folder(self) -> RunFolder:
        return RunFolder(typed_path(unescaped(self.out.text().strip())))

    def run(self, resume: bool = False) -> Run:
        """Make the run that the fields describe. A resumed run takes its settings from its folder instead."""
        data = tuple(unescaped(part.strip()) for part in self.data.text().split(os.pathsep) if part.strip())
        if not data or not self.out.text().strip():
            raise UserError("Give the data and a folder for the run.")
        device = self.device.currentData()
        chosen = () if device == "auto" else (f"device={device}",)
        if resume:
            return Run(str(self.folder.config), data, self.folder.path, chosen, resume=True)
        try:
            changes = split_words(self.changes.text())
        except ValueError as error:
            raise UserError(f"Changes: {error}") from None
        return Run(self.preset.currentData(), data, self._new_folder(), (*chosen, f"threads={SPARE_THREADS}", *changes))

    def move_past_runs(self) -> None:
        """Change the folder field to a new folder, if the one that it names holds a run."""
        if self.holds_run():
            suggested = self.out.text() == self._suggested
            self.out.setText(escaped(str(self._new_folder())))
            if suggested:
                self._suggested = self.out.text()

    def _new_folder(self) -> Path:
        """Give the folder in the field, or the next free numbered one if that holds a run."""
        path = self.folder.path
        return Path(_free(path.parent, re.sub(r"-\d+$", "", path.name))) if self.holds_run() else path

    def holds_run(self) -> bool:
        return os.path.exists(self.folder.config)  # noqa: PTH110  (Path.exists raises for a name that is too long)

    def list_devices(self, names: list[str]) -> None:
        fill(self.device, [(name, name) for name in ("auto", *names)], self.device.currentData())

    def _browse(self, field: QLineEdit, title: str) -> QToolButton:
        button = QToolButton()
        button.setText("…")
        button.setToolTip(title)
        button.clicked.connect(lambda: field.setText(QFileDialog.getExistingDirectory(self, title) or field.text()))
        return button

    def _list_presets(self) -> None:
        names = [name for name in presets() if preset_objective(name).name == self.model.currentData()]
        names.sort(key=lambda name: name in bundled_cards())
        fill(self.preset, zip(names, names, strict=True))

    def _suggest_folder(self) -> None:
        if self.out.text() == self._suggested and self.preset.currentData():
            self._suggested = escaped(_free(runs_folder(), self.preset.currentData()))
            self.out.setText(self._suggested)

    def _follow_data(self) -> None:
        if self.isEnabled():  # a run that is going keeps its data
            paths = self._session.catalogue.paths
            self.data.setText(os.pathsep.join(escaped(path) for path in paths if not path.startswith(FROM_SCRIPT)))


def _free(parent: Path, stem: str) -> str:
    """Find the first of the folders stem-1, stem-2, ... that does not exist yet."""
    paths = (parent / f"{stem}-{number}" for number in count(1))
    return str(next(path for path in paths if not path.exists()))
