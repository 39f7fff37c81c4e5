"""How far a run has come, and its loss and validation, whether it is trained here or elsewhere."""

from datetime import timedelta
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QProgressBar, QVBoxLayout, QWidget

from viewshift.panels.runs import model_colours
from viewshift.training.history import is_loss, metrics_of, validations
from viewshift.training.run import Report
from viewshift.training.run_folder import RunStatus
from viewshift_app.widgets.controls import label
from viewshift_app.widgets.left_out import LeftOut
from viewshift_app.widgets.run_curves import RunCurve, RunCurves, validation_text

_QUIET = 120  # seconds without a new row of metrics, after which a followed run may have been stopped


def _followed_state(status: RunStatus) -> str:
    """Say how far a run that is written elsewhere has come."""
    if status.finished:
        return f"Finished after {status.steps:,} steps."
    state = f"Step {status.step:,} of {status.steps:,}" if status.steps else f"Step {status.step:,}"
    if status.quiet_seconds < _QUIET:
        return state
    return f"{state}. Nothing new for {timedelta(seconds=round(status.quiet_seconds))}: it may have been stopped."


class RunProgress(QWidget):
    """Shows one run: from the trainer's reports, or from the status of a folder that another process writes."""

    def __init__(self) -> None:
        super().__init__()
        self._history: list[dict[str, Any]] = []  # rows like those of the run's metrics.jsonl
        self._last: Report | None = None
        self._folder = Path()
        self.bar = QProgressBar(textVisible=False)
        self.bar.setObjectName("thin")
        self.state = label(wrap=True)
        self.data = label(style="note", wrap=True)
        self.metrics = label(style="note", wrap=True)
        self.error = label(style="error", wrap=True)
        self.notes = label(style="note", wrap=True)
        self._notes: dict[str, None] = {}  # each once, in the order in which they came
        self.left_out = LeftOut("Left out of this run")
        self.validation = RunCurves()
        self.losses = RunCurves()
        self.plot = self.losses.plot

        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for part in (self.bar, self.state, self.error, self.data, self.notes, self.left_out):
            layout.addWidget(part)
        layout.addWidget(self.validation, 100)
        layout.addWidget(self.losses, 100)
        layout.addWidget(self.metrics)
        layout.addStretch(1)
        self.bar.hide()
        self._show_curves()
        self._hide_empty_texts()

    def show_new_run(self, folder: Path, state: str, history: list[dict[str, Any]], about: str = "") -> None:
        """Clear all that was shown of the run before. `history` holds the rows that this one has already."""
        self._history = history
        self._last = None
        self._folder = folder
        self.bar.reset()
        self.bar.show()
        self.plot.reset_zoom()
        self.validation.plot.reset_zoom()
        self._notes.clear()
        self.left_out.show_problems(())
        for text in (self.error, self.metrics, self.notes):
            text.clear()
        self.state.setText(state)
        self.data.setText(about)
        self._show_curves()
        self._hide_empty_texts()

    def show_error(self, error: str) -> None:
        """Show an error, or with "" take it away."""
        self.error.setText(error)
        self._hide_empty_texts()

    def show_status(self, status: RunStatus) -> None:
        """Show a run that is written elsewhere, as its folder was last read."""
        self.error.clear()
        self.bar.setRange(0, max(status.steps, status.step, 1))
        self.bar.setValue(status.step)
        self.state.setText(_followed_state(status))
        if status.history != self._history:
            self._history = status.history
            self._show_curves()
            for step, metrics in validations(status.history)[-1:]:
                self._show_validation(step, metrics)
        self._hide_empty_texts()

    def show_preparation(self, what: str, done: int, total: int) -> None:
        """Show how far the work before the first step has come."""
        self.state.setText(f"{what}: {done:,} of {total:,}")
        self.bar.setRange(0, max(total, 1))
        self.bar.setValue(done)

    def show_report(self, report: Report) -> None:
        """Add a report of the run that is trained here."""
        self._last = report
        self.bar.setRange(0, report.steps)
        self.bar.setValue(report.step)
        left = "" if report.seconds_left is None else f", {timedelta(seconds=round(report.seconds_left))} left"
        self.state.setText(f"Step {report.step:,} of {report.steps:,}{left}")
        if report.message:
            self.data.setText(report.message)
            self._history = [row for row in self._history if row["step"] <= report.step]
        if report.loss is not None or report.validation:
            self._history.append({"step": report.step, **report.losses, **report.validation})
            self._show_curves()
        if report.validation:
            self._show_validation(report.step, report.validation)
        if report.problems:
            self.left_out.show_problems(report.problems)
        if report.notes:
            self._notes.update(dict.fromkeys(report.notes))
            self.notes.setText(" ".join(self._notes))
        self._hide_empty_texts()

    def show_end(self, error: str) -> None:
        """Say how the run that was trained here has ended. `error` is empty if it did not fail."""
        last = self._last
        if error or last is None:
            self.state.setText("The run failed." if error else "Stopped before the first step.")
        elif last.step == last.steps:
            self.state.setText(f"Finished after {last.steps:,} steps.")
        else:
            self.state.setText(f"Stopped at step {last.step:,} of {last.steps:,}, with a checkpoint.")
        self.show_error(error)

    def _show_validation(self, step: int, metrics: dict[str, float]) -> None:
        self.metrics.setText(f"Validation at step {step:,}: {validation_text(metrics)}")

    def _show_curves(self) -> None:
        """Plot the first metric of validation and the first term of the loss, which are the most comparable."""
        metrics = metrics_of([self._history])
        for curves, wanted in ((self.validation, False), (self.losses, True)):
            metric = next((name for name in metrics if is_loss(name) == wanted), None)
            curves.setVisible(bool(metric))
            if metric:
                curves.show_metric([RunCurve("", self._history, model_colours([self._folder])[0])], metric)

    def _hide_empty_texts(self) -> None:
        for text in (self.state, self.error, self.data, self.metrics, self.notes):
            text.setVisible(bool(text.text()))
