"""Starting, watching and stopping a run, or following one that runs elsewhere."""

from datetime import timedelta
from pathlib import Path
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QFrame,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from viewshift.drawing.line_chart import Line
from viewshift.errors import UserError
from viewshift.file_names import escaped
from viewshift.progress import Progress
from viewshift.training.run import Report, Run
from viewshift.training.run_folder import RunFolder
from viewshift.training.run_status import RunStatus
from viewshift_app.background.run_follower import RunFollower
from viewshift_app.background.trainer import Trainer
from viewshift_app.canvas.line_plot import LinePlot
from viewshift_app.state.model_list import ModelEntry
from viewshift_app.state.session import Session
from viewshift_app.widgets.command_box import CommandBox
from viewshift_app.widgets.controls import button, check, label, row, tip
from viewshift_app.widgets.left_out import LeftOut
from viewshift_app.widgets.run_form import RunForm
from viewshift_app.widgets.titled import Titled
from viewshift_app.widgets.validation import metric_points, validation_lines, validation_text, validations

_METRICS = (
    "On performers that are set aside. Accuracy: clips whose label is the top class. Residual: the share of a turn of "
    "the input that is left after the transform. The flow errors are shares of the error of predicting no motion."
)
_QUIET = 120  # seconds without a new row of metrics, after which a followed run may have been stopped


def _followed_state(status: RunStatus) -> str:
    """Say how far a run that is written elsewhere has come."""
    if status.finished:
        return f"Finished after {status.steps:,} steps."
    state = f"Step {status.step:,} of {status.steps:,}" if status.steps else f"Step {status.step:,}"
    if status.quiet_seconds < _QUIET:
        return state
    return f"{state}. Nothing new for {timedelta(seconds=round(status.quiet_seconds))}: it may have been stopped."


def _devices() -> tuple[list[str], dict[str, str]]:
    """List the devices that work, and give the cause for each GPU that does not."""
    from viewshift.models.devices import devices, unusable_gpus

    return devices(), unusable_gpus()


class TrainingPanel(QWidget):
    """The Train tab: the form for a run, its buttons, and its progress, loss and validation as it goes."""

    def __init__(self, session: Session, trainer: Trainer) -> None:
        super().__init__()
        self._session = session
        self._trainer = trainer
        self._history: list[dict[str, Any]] = []  # rows like those of the run's metrics.jsonl
        self._last: Report | None = None
        self._following = ""  # the checkpoint that was last put on show
        self._folder: Path | None = None  # of the run that is shown
        self._status: RunStatus | None = None  # of that run, if it is written elsewhere
        self._opened_run: Path | None = None  # the one that the user opened last
        self._follower = RunFollower(self, session.jobs)
        self.form = RunForm(session)
        self.start, self.stop, self.resume = QPushButton("Start"), QPushButton("Stop"), QPushButton("Resume")
        about = "Watch a run that a shell or a server is writing, in a folder that is mounted or synced here"
        self.follow_other = button("Follow…", about, self._ask_for_run)
        about = "The open clip is run through each new checkpoint, until you choose another model"
        self.follow = check("Show the newest checkpoint", about, lambda _: self._list_newest())
        self.follow.setChecked(True)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setMaximumHeight(8)
        self.state = label("Training runs in the background; the clips play on.", "muted", wrap=True)
        self.data = label(style="muted", wrap=True)
        self.metrics = label(wrap=True)
        self.error = label(style="error", wrap=True)
        self.gpus = label(style="muted", wrap=True)
        self.notes = label(wrap=True)
        self._notes: dict[str, None] = {}  # each once, in the order in which they came
        self.left_out = LeftOut("Left out of this run")
        self.metrics.setToolTip(tip(_METRICS))
        self.plot = LinePlot()
        self.plot.lack = "No run has been started."
        self.losses = Titled("Loss", self.plot)
        self.validation_plot = LinePlot()
        self.validation = Titled("", self.validation_plot)
        self.validation.set_title("Validation", _METRICS)
        self.validation.hide()
        for plot in (self.plot, self.validation_plot):  # they shrink before the tab must scroll
            plot.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.command = CommandBox()
        copy = QPushButton("Copy")

        page = QWidget()
        scroller = QScrollArea(widgetResizable=True)  # for a low window
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setWidget(page)
        outer = QVBoxLayout(self)
        outer.setContentsMargins(0, 0, 0, 0)
        outer.addWidget(scroller)
        layout = QVBoxLayout(page)
        layout.addWidget(self.form)
        layout.addWidget(self.gpus)
        layout.addLayout(row(self.start, self.stop, self.resume, self.follow_other))
        for part in (
            self.bar,
            self.state,
            self.error,
            self.data,
            self.notes,
            self.left_out,
            self.losses,
            self.validation,
            self.metrics,
            self.follow,
        ):
            layout.addWidget(part, 1 if isinstance(part, Titled) else 0)
        layout.addLayout(row(label("The same run from a shell"), None, copy))
        layout.addWidget(self.command)
        scroller.setMinimumWidth(page.minimumSizeHint().width() + scroller.verticalScrollBar().sizeHint().width())

        self.start.clicked.connect(lambda: self._begin(resume=False))
        self.resume.clicked.connect(lambda: self._begin(resume=True))
        self.stop.clicked.connect(self._ask_to_stop)
        session.view_state_changed.connect(self._stop_following)
        session.view_state_changed.connect(self._follow_opened_run)
        self._follower.read.connect(self._show_status)
        self._follower.unreadable.connect(self._show_unreadable)
        copy.clicked.connect(lambda: QApplication.clipboard().setText(self.command.toPlainText()))
        self.form.changed.connect(self._show_form)
        trainer.preparing.connect(self._show_preparation)
        trainer.reported.connect(self._show_report)
        trainer.ended.connect(self._show_end)
        self._show_form()

    def showEvent(self, event: QShowEvent) -> None:
        """List the devices. That imports torch, so it waits until the panel is looked at."""
        self._session.jobs.start("devices", lambda _: [_devices()], self._show_devices, self.error.setText)

    def _show_devices(self, found: tuple[list[str], dict[str, str]]) -> None:
        usable, unusable = found
        self.form.list_devices(usable)
        self.gpus.setText(" ".join(f"Not using {gpu}: {cause}." for gpu, cause in unusable.items()))
        self._show_buttons()

    def _begin(self, resume: bool) -> None:
        try:
            if not resume:
                self.form.move_past_runs()
            run = self.form.run(resume)
            history = self.form.folder.history() if resume else []
        except UserError as error:
            self._show_end(str(error))
            return
        self._follower.follow(None)
        self._show_new_run(run.out, history)
        self.follow.setChecked(True)
        self.state.setText("Starting…")
        self._session.error.emit("")
        self._trainer.start(run)
        self._show_form(run)

    def follow_run(self, folder: Path, show_newest: bool = True) -> None:
        """Show the progress of a run that is written elsewhere, and if asked each new checkpoint."""
        self._show_new_run(folder, [])
        self.follow.setChecked(show_newest)
        self.data.setText(f"Following {escaped(str(folder))}")
        self.state.setText("Reading…")
        self._follower.follow(folder)
        self._show_buttons()

    def _ask_for_run(self) -> None:
        folder = QFileDialog.getExistingDirectory(self, "Folder of the run to follow")
        if folder:
            self.follow_run(Path(folder))

    def _follow_opened_run(self) -> None:
        """Follow a run when the user opens it as a model, unless one is being trained here."""
        newest = next(iter(self._session.model_list.runs), None)
        if newest != self._opened_run:
            self._opened_run = newest
            if newest and newest != self._folder and not self._trainer.running:
                self.follow_run(newest, show_newest=False)

    def _show_status(self, status: RunStatus) -> None:
        before = self._status
        self._status = status
        self.error.clear()
        self.bar.setRange(0, max(status.steps, status.step, 1))
        self.bar.setValue(status.step)
        self.state.setText(_followed_state(status))
        if status.history != self._history:
            self._history = status.history
            self._show_curves()
            for step, metrics in validations(status.history)[-1:]:
                self._show_validation(step, metrics)
        if before is None:
            self._show_first_status(status)
        elif before.checkpoint is None or before.checkpoint_step != status.checkpoint_step:
            self._list_newest()
        self._show_buttons()

    def _show_first_status(self, status: RunStatus) -> None:
        """List the run. New checkpoints are shown if the user opened the newest, but not if an earlier one."""
        self.left_out.show_problems(status.left_out)
        self._session.model_list.add_run(status.folder)
        view_state = self._session.view_state
        if self.follow.isChecked():
            self._list_newest()
        elif str(status.checkpoint) in (view_state.view_model, view_state.flow_model):
            self.follow.setChecked(True)
            self._following = str(status.checkpoint)

    def _show_unreadable(self, cause: str) -> None:
        self.error.setText(f"{cause.removesuffix('.')}. Trying again.")
        self._show_buttons()

    def _show_new_run(self, folder: Path, history: list[dict[str, Any]]) -> None:
        """Clear all that was shown of the run before."""
        self._folder = folder.absolute()
        self._history = history
        self._status = None
        self._last = None
        self.plot.reset_zoom()
        self.validation_plot.reset_zoom()
        self._following = ""
        self._notes.clear()
        self.left_out.show_problems(())
        for text in (self.error, self.metrics, self.data, self.notes):
            text.clear()
        self._show_curves()

    def _ask_to_stop(self) -> None:
        self._trainer.stop()
        self.state.setText("Saving a checkpoint…")

    def _show_form(self, run: Run | None = None) -> None:
        running = self._trainer.running
        if run or not running:
            try:
                self.command.setPlainText(escaped((run or self.form.run()).command))
            except UserError as error:
                self.command.setPlainText(str(error))
        self._show_buttons()

    def _show_buttons(self) -> None:
        running = self._trainer.running
        for part in (self.form, self.start, self.follow_other):
            part.setEnabled(not running)
        self.form.setVisible(not running)  # the command says all that it does, and the curves need the room
        self.stop.setEnabled(running)
        self.resume.setEnabled(not running and self.form.holds_run())
        for text in (self.error, self.data, self.metrics, self.notes, self.gpus):
            text.setVisible(bool(text.text()))

    def _show_preparation(self, what: str, done: int, total: int) -> None:
        self.state.setText(f"{what}: {done:,} of {total:,}")
        self.bar.setRange(0, max(total, 1))
        self.bar.setValue(done)

    def _show_report(self, report: Report) -> None:
        self._last = report
        self.bar.setRange(0, report.steps)
        self.bar.setValue(report.step)
        left = "" if report.seconds_left is None else f", {timedelta(seconds=round(report.seconds_left))} left"
        self.state.setText(f"Step {report.step:,} of {report.steps:,}{left}")
        if report.message:
            self.data.setText(report.message)
            self._history = [row for row in self._history if row["step"] <= report.step]
        if report.loss is not None or report.validation:
            self._history.append({"step": report.step, "loss": report.loss, **report.validation})
            self._show_curves()
        if report.validation:
            self._show_validation(report.step, report.validation)
        if report.problems:
            self.left_out.show_problems(report.problems)
        if report.notes:
            self._notes.update(dict.fromkeys(report.notes))
            self.notes.setText(" ".join(self._notes))
        if report.checkpoint or report.message:
            self._session.model_list.add_run(self.form.folder.path)
            self._list_newest()
        self._show_buttons()

    def _show_validation(self, step: int, metrics: dict[str, float]) -> None:
        self.metrics.setText(f"Validation at step {step:,}: {validation_text(metrics)}")

    def _list_newest(self) -> None:
        """Put the run's newest checkpoint in the lists of models, and show it if the user wants that."""
        if self._folder is None:
            return
        folder = RunFolder(self._folder)
        session = self._session

        def newest(_: Progress) -> list[ModelEntry]:
            return [ModelEntry.of(str(path)) for path in list(folder.checkpoints().values())[-1:]]

        def show(entry: ModelEntry) -> None:
            key = session.model_list.add_newest(entry)
            if not self.follow.isChecked():
                session.choose()  # What if sweeps every listed model
                return
            self._following = key
            session.choose(**{f"{entry.category}_model": key})
            if Path(key).name == folder.last.name:  # which is written anew under the same name
                session.scheduler.renew()

        session.jobs.start("newest", newest, show, self.error.setText)

    def _stop_following(self) -> None:
        view_state = self._session.view_state
        if self._following not in ("", view_state.view_model, view_state.flow_model):
            self._following = ""
            self.follow.setChecked(False)

    def _show_curves(self) -> None:
        loss = Line(metric_points(self._history, "loss"), "text", width=1.5, name="loss")
        self.plot.show_lines([loss], "No loss has been reported yet.", logarithmic=True)
        self.losses.set_title("Loss, on a log axis" if self.plot.logarithmic else "Loss")
        lines = validation_lines(self._history)
        dashed = tuple(line.name for line in lines if line.dashed)
        self.validation_plot.show_lines(lines, least_span=0.1)
        self.validation.key.show_entries([(line.name, line.ink) for line in lines], dashed)
        self.validation.setVisible(bool(lines))

    def _show_end(self, error: str) -> None:
        self.error.setText(error)
        last = self._last
        if error or last is None:
            self.state.setText("The run failed." if error else "Stopped before the first step.")
        elif last.step == last.steps:
            self.state.setText(f"Finished after {last.steps:,} steps.")
        else:
            self.state.setText(f"Stopped at step {last.step:,} of {last.steps:,}, with a checkpoint.")
        self._show_buttons()
