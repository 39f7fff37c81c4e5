"""The runs, with their curves laid over each other, and a slider through the chosen one's checkpoints."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QIcon, QPainter, QPixmap, QShowEvent
from PySide6.QtWidgets import QFileDialog, QListWidget, QListWidgetItem, QSizePolicy, QVBoxLayout, QWidget

from viewshift.drawing.charts.legends import Legend
from viewshift.drawing.charts.lines import Line
from viewshift.drawing.palette import SPARE, spare
from viewshift.errors import UserError
from viewshift.training.run_folder import RunFolder
from viewshift_app import theme
from viewshift_app.canvas.line_plot import LinePlot
from viewshift_app.state.model_list import is_run, runs_folder
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import combo, fill, label, row, slider, tip
from viewshift_app.widgets.titled import Titled
from viewshift_app.widgets.validation import ACCURACIES, accuracy_companions, accuracy_text, metric_points

_MOST = 12  # runs in the list
_WIDTH = 18  # lines of text
_CURVES = (
    "By training step. The loss has no unit; the other metrics are on validation data, as `evaluate` defines them."
)


@dataclass(frozen=True)
class ListedRun:
    """A run as it was last read from its folder."""

    folder: Path
    history: list[dict[str, Any]]
    checkpoints: dict[int, Path]


def _is_dashed(index: int) -> bool:
    """Tell whether the run with that colour index has a dashed curve, as an earlier run has its colour."""
    return index >= len(SPARE)


def _swatch(index: int) -> QIcon:
    """Draw the sample of a run's curve that stands beside its name."""
    swatch = QPixmap(12, 12)
    swatch.fill(Qt.GlobalColor.transparent)
    with QPainter(swatch) as painter:
        for left, width in ((0, 4), (8, 4)) if _is_dashed(index) else ((0, 12),):
            painter.fillRect(left, 4, width, 4, theme.colour(spare(index)))
    return QIcon(swatch)


def _read(opened: Sequence[Path]) -> Iterator[list[ListedRun]]:
    own = sorted(filter(is_run, runs_folder().glob("*")), key=lambda run: -run.stat().st_mtime)
    listed = []
    for path in list(dict.fromkeys([*opened, *own]))[:_MOST]:
        with suppress(UserError):
            listed.append(ListedRun(path, RunFolder(path).history(), RunFolder(path).checkpoints()))
    yield listed


class Runs(QWidget):
    """The list of runs, with one metric of each plotted and a slider through the chosen one's checkpoints."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.runs: list[ListedRun] = []
        self.list = QListWidget()
        self.plot = LinePlot("step")
        self.list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.metric_box = combo(_CURVES, characters=10)
        self.slider = slider("Checkpoint of the chosen run, shown as A", 0, 0)
        self.step = label(style="muted", wrap=True)
        self.curves = Titled("", self.plot)
        self._watch = QTimer(self, interval=2000)  # a run may be going, here or in a shell

        self._body = QWidget()
        outer = QVBoxLayout(self)
        outer.setContentsMargins(0, 0, 0, 0)
        outer.addWidget(self._body)
        layout = QVBoxLayout(self._body)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(row(label("Runs", "heading"), None, self.metric_box))
        for part, share in ((self.list, 2), (self.curves, 4), (self.slider, 0), (self.step, 0)):
            layout.addWidget(part, share)
        session.run_wanted.connect(self.ask_for_folder)
        self._watch.timeout.connect(self.read)
        self.list.currentRowChanged.connect(self.show_view_state)
        self.list.itemClicked.connect(lambda _: self._use(-1))
        self.metric_box.activated.connect(self.plot.reset_zoom)
        self.metric_box.activated.connect(self.show_view_state)
        self.slider.actionTriggered.connect(lambda _: self._use(self.slider.sliderPosition()))

    @property
    def run(self) -> ListedRun | None:
        return self.runs[self.list.currentRow()] if 0 <= self.list.currentRow() < len(self.runs) else None

    def showEvent(self, event: QShowEvent) -> None:
        self._watch.start()
        self.read()

    def hideEvent(self, event: QHideEvent) -> None:
        self._watch.stop()

    def read(self) -> None:
        opened = list(self._session.model_list.runs)
        self._session.jobs.start("runs", lambda _: _read(opened), self._show_runs, self._session.error.emit)

    def show_view_state(self) -> None:
        if (
            not {run.folder for run in self.runs}.issuperset(self._session.model_list.runs[:1])
            and self._watch.isActive()
        ):
            self.read()
        self._show_curves()
        # Without runs it takes no room, but is not hidden: it must go on looking for some.
        self._body.setVisible(bool(self.runs))
        self.setFixedWidth(_WIDTH * self.fontMetrics().height() if self.runs else 0)

        view_state = self._session.view_state
        checkpoints = self.run.checkpoints if self.run else {}
        showing = [
            step for step, path in checkpoints.items() if str(path) in (view_state.view_model, view_state.flow_model)
        ]
        self.slider.setEnabled(bool(checkpoints))
        self.slider.setMaximum(max(len(checkpoints) - 1, 0))
        if not self.slider.isSliderDown():
            self.slider.setValue(list(checkpoints).index(showing[0]) if showing else self.slider.maximum())
        self.plot.show_cursor(showing[0] if showing else None)
        hint = "Drag through its checkpoints." if checkpoints else ""
        self.step.setText(f"A is its checkpoint of step {showing[0]:,}." if showing else hint)

    def _show_curves(self) -> None:
        metric = self.metric_box.currentData()
        title = self.metric_box.currentText()
        chosen = self.run
        lines = []
        for run in self.runs:
            index = self._session.model_list.colour_index(run.folder)
            width = 2.5 if run is chosen else 1
            points = metric_points(run.history, metric)
            lines.append(Line(points, spare(index), _is_dashed(index), width, run.folder.name))
        companions = []
        validations = [row for row in chosen.history if "accuracy" in row] if chosen else []
        if metric == "accuracy" and validations:
            title = f"Last {accuracy_text(validations[-1])}"
            companions = accuracy_companions(validations)
        names = tuple(line.name for line in companions)
        self.curves.key.show_key(Legend.of([(line.name, line.colour_name) for line in companions], names))
        lack = "Nothing has been reported yet."
        self.plot.show_lines([*lines, *companions], lack, logarithmic=metric == "loss")
        if self.plot.logarithmic:
            title += ", on a log axis"
        self.curves.set_title(title, _CURVES)

    def _show_runs(self, runs: list[ListedRun]) -> None:
        chosen = self.run
        before = [run.folder for run in self.runs]
        folders = [run.folder for run in runs]
        self.runs = runs
        if folders != before:
            self.list.clear()
            for folder in folders:
                index = self._session.model_list.colour_index(folder)
                QListWidgetItem(_swatch(index), folder.name, self.list).setToolTip(tip(str(folder)))
            kept = chosen and chosen.folder in folders and folders[:1] == before[:1]
            self.list.setCurrentRow(folders.index(chosen.folder) if chosen and kept else 0)
        names = dict.fromkeys(name for run in runs for row in run.history for name in row)
        for name in ("step", *ACCURACIES[1:]):  # the last are drawn with the accuracy
            names.pop(name, None)
        fill(self.metric_box, [(name.replace("_", " "), name) for name in names], self.metric_box.currentData())
        self.show_view_state()

    def _use(self, place: int) -> None:
        if self.run and self.run.checkpoints:
            key = str(list(self.run.checkpoints.values())[place])
            kind = self._session.model_list.entry(key).category
            self._session.choose(**{f"{kind}_model": key}, subject=kind)

    def ask_for_folder(self) -> None:
        """Ask for a run's folder, and open it."""
        folder = QFileDialog.getExistingDirectory(self, "Open a run's folder")
        if folder:
            self._session.open_models([folder])
