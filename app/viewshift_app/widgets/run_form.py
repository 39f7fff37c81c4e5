"""What to train: the fields of the training panel, and the run that they stand for."""

import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit, QVBoxLayout, QWidget

from viewshift.data.io.text import split_words
from viewshift.errors import UserError
from viewshift.file_names import escaped, unescaped
from viewshift.files import typed_path
from viewshift.models.bundled import bundled_cards
from viewshift.models.references import SPARE_THREADS
from viewshift.models.registry import objectives
from viewshift.session_file import FROM_SCRIPT
from viewshift.training.config import own_settings, preset_objective, presets, run_name
from viewshift.training.run import Run
from viewshift.training.run_folder import RunFolder
from viewshift_app.state.model_list import runs_folder
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import combo, fill, row
from viewshift_app.widgets.icons import IconButton
from viewshift_app.widgets.setting_fields import ChangesField, UsualSettings, captioned


class RunForm(QWidget):
    """The fields that describe a training run: its model, data, preset, device, changes and folder."""

    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.model = combo("Model", characters=8)
        self.preset = combo("Preset", characters=8)
        self.device = combo("Device", [("auto", "auto"), ("cpu", "cpu")], 4)
        self.data = QLineEdit()
        self.data.setToolTip(f"A data folder or 'demo'. Several are joined by '{os.pathsep}'.")
        self.out = QLineEdit()
        self.out.setToolTip("A new folder, or that of a run to resume.")
        self.usual = UsualSettings()
        self.changes = ChangesField()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(8)
        layout.addWidget(captioned("Data", self._with_browse(self.data, "Data to train on")))
        layout.addLayout(row(captioned("Model", self.model), captioned("Preset", self.preset)))
        layout.addWidget(self.usual)
        layout.addWidget(captioned("Other settings", self.changes))
        place = row(captioned("Run folder", self._with_browse(self.out, "Folder of the run")))
        place.setStretch(0, 1)
        place.addWidget(captioned("Device", self.device))
        layout.addLayout(place)

        self._suggested = ""
        self.model.currentIndexChanged.connect(self._list_presets)
        self.preset.currentIndexChanged.connect(self._show_preset)
        self.data.textChanged.connect(self._show_preset)
        for signal in (self.usual.changed, self.changes.textChanged):
            signal.connect(self._suggest_folder)
            signal.connect(self.changed)
        for box in (self.preset, self.device):
            box.currentIndexChanged.connect(self.changed)
        for field in (self.data, self.out):
            field.textChanged.connect(self.changed)
        session.data_changed.connect(self._follow_data)

    def list_models(self) -> None:
        """Fill the lists of models and presets. That imports every family, so it waits until the form is wanted."""
        fill(self.model, [(one.title, name) for name, one in objectives().items()], self.model.currentData())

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
        if not self.preset.count():
            raise UserError("Choose a preset.")
        changes = (*chosen, f"threads={SPARE_THREADS}", *self._changes())
        return Run(self.preset.currentData(), data, self._new_folder(), changes)

    def _changes(self) -> list[str]:
        try:
            return [*self.usual.changes(), *split_words(self.changes.text())]
        except ValueError as error:
            raise UserError(f"Other settings: {error}") from None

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

    def _with_browse(self, field: QLineEdit, title: str) -> QWidget:
        def browse() -> None:
            field.setText(QFileDialog.getExistingDirectory(self, title) or field.text())

        widget = QWidget()
        widget.setLayout(layout := row(field, IconButton("open", title, browse)))
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        return widget

    def _list_presets(self) -> None:
        names = [name for name in presets() if preset_objective(name).name == self.model.currentData()]
        names.sort(key=lambda name: name in bundled_cards())
        fill(self.preset, zip(names, names, strict=True))

    def _show_preset(self) -> None:
        """Show the preset's values. They are those for the open data set, if that is what is to be trained on."""
        if preset := self.preset.currentData():
            clip = self._session.clip if self.data.text() == self._open_paths() else None
            settings = own_settings(preset, (), clip.dataset.key if clip else "")
            self.usual.show_preset(settings)
            self.changes.show_preset(settings)
            self._suggest_folder()

    def _suggest_folder(self) -> None:
        """Name the run after what sets it apart from its preset, unless the user has named it."""
        if self.out.text() == self._suggested:
            with suppress(UserError):  # a change is half typed
                self._suggested = escaped(_free(runs_folder(), run_name(self.preset.currentData(), self._changes())))
                self.out.setText(self._suggested)

    def _open_paths(self) -> str:
        paths = self._session.catalogue.paths
        return os.pathsep.join(escaped(path) for path in paths if not path.startswith(FROM_SCRIPT))

    def _follow_data(self) -> None:
        if self.isEnabled():  # a run that is going keeps its data
            self.data.setText(self._open_paths())


def _free(parent: Path, stem: str) -> str:
    """Find the first of the folders stem, stem-2, stem-3, ... that neither exists nor is named as a bundled model."""
    paths = (parent / (f"{stem}-{number}" if number > 1 else stem) for number in count(1))
    return str(next(path for path in paths if not path.exists() and path.name not in bundled_cards()))
