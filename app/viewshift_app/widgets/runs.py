"""The runs, with their curves laid over each other, and a slider through the chosen one's checkpoints."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QIcon, QPixmap, QShowEvent
from PySide6.QtWidgets import QFileDialog, QListWidget, QListWidgetItem, QSizePolicy, QVBoxLayout, QWidget

from viewshift.drawing.palette import series
from viewshift.errors import UserError
from viewshift.training.run_folder import RunFolder
from viewshift_app import theme
from viewshift_app.canvas.plots import Line, LinePlot
from viewshift_app.state.model_list import is_run, runs_folder
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import CONTROLS, button, combo, fill, label, row, slider, tip
from viewshift_app.widgets.titled import Titled
from viewshift_app.widgets.validation import ACCURACIES, accuracy_text

_MOST = 12
_BESIDE_ACCURACY = (("commonest_class", "commonest class", "muted"), ("class_mean", "mean over classes", "text"))
_CURVES = (
    "By training step. The loss has no unit; the other figures are on validation data, as `evaluate` defines them."
)


@dataclass(frozen=True)
class Listed:
    folder: Path
    history: list[dict[str, Any]]
    checkpoints: dict[int, Path]


def _read(opened: Sequence[Path]) -> Iterator[list[Listed]]:
    own = sorted(filter(is_run, runs_folder().glob("*")), key=lambda run: -run.stat().st_mtime)
    listed = []
    for path in list(dict.fromkeys([*opened, *own]))[:_MOST]:
        with suppress(UserError):
            listed.append(Listed(path, RunFolder(path).history(), RunFolder(path).checkpoints()))
    yield listed


def _points(run: Listed, figure: str) -> np.ndarray:
    """Give the steps at which the run has that figure, and its values, as (N, 2)."""
    points = [(row["step"], row[figure]) for row in run.history if isinstance(row.get(figure), int | float)]
    return np.array(points, float).reshape(-1, 2)


class Runs(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName(CONTROLS)
        self._session, self.runs = session, list[Listed]()
        self.list, self.plot = QListWidget(), LinePlot("step")
        self.list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.figure, self.slider = (
            combo(_CURVES, characters=10),
            slider("Checkpoint of the chosen run, shown as A", 0, 0),
        )
        self.step = label(style="muted", wrap=True)
        self.curves = Titled("", self.plot)
        self._watch = QTimer(self, interval=2000)  # a run may be going, here or in a shell

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(
            row(label("Runs", "heading"), None, self.figure, button("Add…", "Open a run's folder", self._add))
        )
        for part, share in ((self.list, 2), (self.curves, 4), (self.slider, 0), (self.step, 0)):
            layout.addWidget(part, share)
        self._watch.timeout.connect(self.read)
        self.list.currentRowChanged.connect(self.show_choices)
        self.list.itemClicked.connect(lambda _: self._use(-1))
        self.figure.activated.connect(self.show_choices)
        self.slider.actionTriggered.connect(lambda _: self._use(self.slider.sliderPosition()))

    @property
    def run(self) -> Listed | None:
        return self.runs[self.list.currentRow()] if 0 <= self.list.currentRow() < len(self.runs) else None

    def showEvent(self, event: QShowEvent) -> None:
        self._watch.start()
        self.read()

    def hideEvent(self, event: QHideEvent) -> None:
        self._watch.stop()

    def read(self) -> None:
        opened = list(self._session.shelf.runs)
        self._session.jobs.start("runs", lambda _: _read(opened), self._show_runs, self._session.trouble.emit)

    def show_choices(self) -> None:
        if not {run.folder for run in self.runs}.issuperset(self._session.shelf.runs[:1]) and self._watch.isActive():
            self.read()
        figure, chosen, lines = self.figure.currentData(), self.run, []
        for index, run in enumerate(self.runs):
            lines.append(Line(_points(run, figure), series(index), width=2.5 if run is chosen else 1))
        title, key = self.figure.currentText(), []
        checks = [row for row in chosen.history if "accuracy" in row] if chosen else []
        if figure == "accuracy" and chosen and checks:
            title = f"Last {accuracy_text(checks[-1])}"
            for name, text, ink in _BESIDE_ACCURACY:
                if len(points := _points(chosen, name)):
                    lines.append(Line(points, ink, width=1.5, dashed=True))
                    key.append((text, ink))
        self.curves.key.show_entries(key, dashed=tuple(text for text, _ in key))
        self.plot.show_lines(lines, "No runs yet. Train a model, or add a run's folder.")
        for part in (self.list, self.figure, self.slider):
            part.setVisible(bool(self.runs))
        self.curves.name(title, _CURVES)

        choices, checkpoints = self._session.choices, chosen.checkpoints if chosen else {}
        showing = [step for step, path in checkpoints.items() if str(path) in (choices.view_model, choices.flow_model)]
        self.slider.setEnabled(bool(checkpoints))
        self.slider.setMaximum(max(len(checkpoints) - 1, 0))
        if not self.slider.isSliderDown():
            self.slider.setValue(list(checkpoints).index(showing[0]) if showing else self.slider.maximum())
        self.plot.show_cursor(showing[0] if showing else None)
        hint = "Drag through its checkpoints." * bool(checkpoints)
        self.step.setText(f"A is its checkpoint of step {showing[0]:,}." if showing else hint)

    def _show_runs(self, runs: list[Listed]) -> None:
        chosen, before, self.runs = self.run, [run.folder for run in self.runs], runs
        if (folders := [run.folder for run in runs]) != before:
            self.list.clear()
            for index, folder in enumerate(folders):
                (swatch := QPixmap(12, 12)).fill(theme.colour(series(index)))
                QListWidgetItem(QIcon(swatch), folder.name, self.list).setToolTip(tip(str(folder)))
            kept = chosen and chosen.folder in folders and folders[:1] == before[:1]
            self.list.setCurrentRow(folders.index(chosen.folder) if chosen and kept else 0)
        names = dict.fromkeys(name for run in runs for row in run.history for name in row)
        for name in ("step", *ACCURACIES[1:]):  # the last are drawn with the accuracy
            names.pop(name, None)
        fill(self.figure, [(name.replace("_", " "), name) for name in names], self.figure.currentData())
        self.show_choices()

    def _use(self, place: int) -> None:
        if self.run and self.run.checkpoints:
            key = str(list(self.run.checkpoints.values())[place])
            kind = self._session.shelf.entry(key).kind
            self._session.choose(**{f"{kind}_model": key}, subject=kind)

    def _add(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open a run's folder"):
            self._session.open_models([folder])
