"""The runs, with their curves laid over each other, and a slider through the chosen one's checkpoints."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QIcon, QPainter, QPixmap, QShowEvent
from PySide6.QtWidgets import QFileDialog, QListWidget, QListWidgetItem, QSizePolicy, QVBoxLayout, QWidget

from viewshift.errors import UserError
from viewshift.panels.runs import model_colours
from viewshift.training.history import metrics_of, points, title
from viewshift.training.run_folder import RunFolder
from viewshift_app import theme
from viewshift_app.state.model_list import runs_folder
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import combo, fill, label, row, slider, tip
from viewshift_app.widgets.run_curves import RunCurve, RunCurves, value_text

_MOST = 10  # runs in the list, as many as there are colours
_WIDTH = 20  # lines of text


@dataclass(frozen=True)
class ListedRun:
    """A run as it was last read from its folder."""

    folder: Path
    history: list[dict[str, Any]]
    checkpoints: dict[int, Path]
    colour_name: str


def _swatch(colour_name: str) -> QIcon:
    """Draw the sample of a run's curve that stands beside its name."""
    swatch = QPixmap(12, 12)
    swatch.fill(Qt.GlobalColor.transparent)
    with QPainter(swatch) as painter:
        painter.fillRect(0, 4, 12, 4, theme.colour(colour_name))
    return QIcon(swatch)


def _read(opened: Sequence[Path]) -> Iterator[list[ListedRun]]:
    own = [path for path in runs_folder().glob("*") if RunFolder(path).exists()]
    paths = list(dict.fromkeys([*opened, *sorted(own, key=lambda run: -run.stat().st_mtime)]))[:_MOST]
    listed = []
    for path, colour_name in zip(paths, model_colours(paths), strict=True):
        with suppress(UserError):
            listed.append(ListedRun(path, RunFolder(path).history(), RunFolder(path).checkpoints(), colour_name))
    yield listed


class Runs(QWidget):
    """The list of runs, with one metric of each plotted and a slider through the chosen one's checkpoints."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.runs: list[ListedRun] = []
        self._metric = ""  # that the user chose. Until then, the first is shown
        self.list = QListWidget()
        self.curves = RunCurves()
        self.plot = self.curves.plot
        self.list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.metric_box = combo("What the runs are compared on", characters=16)
        self.slider = slider("Checkpoint of the chosen run, shown as A", 0, 0)
        self.step = label(style="muted", wrap=True)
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
        self.metric_box.activated.connect(self._choose_metric)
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

    def _choose_metric(self) -> None:
        self._metric = self.metric_box.currentData()
        self.plot.reset_zoom()
        self.show_view_state()

    def _show_curves(self) -> None:
        metric = self.metric_box.currentData() or "loss"
        curves = [
            RunCurve(run.folder.name, run.history, run.colour_name, 2.5 if run is self.run else 1.5)
            for run in self.runs
        ]
        self.curves.show_metric(curves, metric)
        for place, run in enumerate(self.runs):
            last = [value_text(metric, value) for value in points(run.history, metric)[-1:, 1]]
            if item := self.list.item(place):
                item.setText("  ·  ".join([run.folder.name, *last]))

    def _show_runs(self, runs: list[ListedRun]) -> None:
        chosen = self.run
        before = [run.folder for run in self.runs]
        folders = [run.folder for run in runs]
        self.runs = runs
        if folders != before:
            self.list.clear()
            for run in runs:
                QListWidgetItem(_swatch(run.colour_name), "", self.list).setToolTip(tip(str(run.folder)))
            kept = chosen and chosen.folder in folders and folders[:1] == before[:1]
            self.list.setCurrentRow(folders.index(chosen.folder) if chosen and kept else 0)
        metrics = [name for name in metrics_of(run.history for run in runs) if name != "commonest_class"]
        fill(self.metric_box, [(title(name), name) for name in metrics], self._metric)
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
