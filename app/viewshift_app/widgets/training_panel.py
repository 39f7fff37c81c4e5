"""Starting and stopping a run, or following one that runs elsewhere."""

from pathlib import Path

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QFrame,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from viewshift.errors import UserError
from viewshift.file_names import escaped
from viewshift.progress import Progress
from viewshift.training.run import Report, Run
from viewshift.training.run_folder import RunFolder, RunStatus
from viewshift.workspaces.compare import RUN_CURVES
from viewshift_app.background.run_follower import RunFollower
from viewshift_app.background.trainer import Trainer
from viewshift_app.state.model_list import ModelEntry
from viewshift_app.state.session import Session
from viewshift_app.widgets.command_box import CommandBox
from viewshift_app.widgets.controls import button, check, label, row
from viewshift_app.widgets.icons import IconButton
from viewshift_app.widgets.run_form import RunForm
from viewshift_app.widgets.run_progress import RunProgress


def _devices() -> tuple[list[str], dict[str, str]]:
    """List the devices that work, and give the cause for each GPU that does not."""
    from viewshift.models.devices import devices, unusable_gpus

    return devices(), unusable_gpus()


class TrainingPanel(QWidget):
    """The Train tab: the form for a run, its buttons, and the progress of that run or of a followed one."""

    def __init__(self, session: Session, trainer: Trainer) -> None:
        super().__init__()
        self._session = session
        self._trainer = trainer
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
        self.gpus = label(style="note", wrap=True)
        self.progress = RunProgress()
        self.command = CommandBox()
        self.start.setObjectName("primary")
        copy = IconButton("copy", "Copy the shell command that does the same as Start")

        page = QWidget()
        scroller = QScrollArea(widgetResizable=True)  # for a low window
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setWidget(page)
        outer = QVBoxLayout(self)
        outer.setContentsMargins(0, 0, 0, 0)
        outer.addWidget(scroller)
        layout = QVBoxLayout(page)
        layout.setContentsMargins(10, 6, 6, 8)
        layout.setSpacing(8)
        layout.addWidget(self.form)
        layout.addWidget(self.gpus)
        layout.addLayout(row(self.start, self.stop, self.resume, None, self.follow_other))
        layout.addWidget(self.progress, 1)
        layout.addWidget(self.follow)
        layout.addLayout(row(label("The same in a shell", "note"), None, copy))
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
        trainer.preparing.connect(self.progress.show_preparation)
        trainer.reported.connect(self._show_report)
        trainer.ended.connect(self.progress.show_end)
        trainer.ended.connect(self._show_buttons)
        self._show_form()

    def showEvent(self, event: QShowEvent) -> None:
        """List the models and the devices. That imports torch, so it waits until the panel is looked at."""
        self.form.list_models()
        self._session.jobs.start("devices", lambda _: [_devices()], self._show_devices, self.progress.show_error)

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
            self.progress.show_end(str(error))
            return
        self._follower.follow(None)
        self._turn_to(run.out)
        self.progress.show_new_run(run.out.absolute(), "Starting…", history)
        self.follow.setChecked(True)
        self._session.error.emit("")
        self._trainer.start(run)
        self._show_form(run)

    def follow_run(self, folder: Path, show_newest: bool = True) -> None:
        """Show the progress of a run that is written elsewhere, and if asked each new checkpoint."""
        self._turn_to(folder)
        self.progress.show_new_run(folder.absolute(), "Reading…", [], f"Following {escaped(str(folder))}")
        self.follow.setChecked(show_newest)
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
        self.progress.show_status(status)
        if before is None:
            self._show_first_status(status)
        elif before.checkpoint is None or before.checkpoint_step != status.checkpoint_step:
            self._list_newest()
        self._show_buttons()

    def _show_first_status(self, status: RunStatus) -> None:
        """List the run. New checkpoints are shown if the user opened the newest, but not if an earlier one."""
        self.progress.left_out.show_problems(status.left_out)
        self._session.model_list.add_run(status.folder)
        view_state = self._session.view_state
        if self.follow.isChecked():
            self._list_newest()
        elif str(status.checkpoint) in (view_state.view_model, view_state.flow_model):
            self.follow.setChecked(True)
            self._following = str(status.checkpoint)

    def _show_unreadable(self, cause: str) -> None:
        self.progress.show_error(f"{cause.removesuffix('.')}. Trying again.")

    def _turn_to(self, folder: Path) -> None:
        """Forget the run that was shown before this one."""
        self._folder = folder.absolute()
        self._status = None
        self._following = ""

    def _ask_to_stop(self) -> None:
        self._trainer.stop()
        self.progress.state.setText("Saving a checkpoint…")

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
        for part in (self.start, self.stop, self.resume, self.follow_other):
            part.setVisible(part.isEnabled())
        self.follow.setVisible(self._folder is not None)
        self.gpus.setVisible(bool(self.gpus.text()))

    def _show_report(self, report: Report) -> None:
        self.progress.show_report(report)
        if report.checkpoint or report.message:
            self._session.model_list.add_run(self.form.folder.path)
            self._list_newest()
        self._show_buttons()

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
                if session.clip:
                    session.scheduler.renew(RUN_CURVES)
                return
            self._following = key
            session.choose(**{f"{entry.category}_model": key})
            if Path(key).name == folder.last.name:  # which is written anew under the same name
                session.scheduler.renew()

        session.jobs.start("newest", newest, show, self.progress.show_error)

    def _stop_following(self) -> None:
        view_state = self._session.view_state
        if self._following not in ("", view_state.view_model, view_state.flow_model):
            self._following = ""
            self.follow.setChecked(False)
