"""Asking the user before a model's Python file is run. The window runs one in no other way."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QWidget

from viewshift.errors import UserError
from viewshift.file_names import printable
from viewshift.models.external.python_files import CodeName, likely_names
from viewshift_app.state.python_models import run_code, waiting_code
from viewshift_app.state.session import Session
from viewshift_app.widgets.controls import button, label, row

_WARNING = "This file is a program. It can do all that you can on this computer, so run it only if you trust it."


class RunDialog(QDialog):
    """Asks whether to run a file, and which of its names is the model. Enter and Esc both decline."""

    def __init__(self, parent: QWidget, path: Path, names: Sequence[str], may_rename: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle("Run this Python file?")
        self.name = QComboBox(editable=may_rename)
        self.name.addItems(list(names))
        buttons = QDialogButtonBox()
        self.run = buttons.addButton("Run it", QDialogButtonBox.ButtonRole.AcceptRole)
        self.run.setAutoDefault(False)
        buttons.addButton(QDialogButtonBox.StandardButton.Cancel).setDefault(True)
        layout = QFormLayout(self)
        layout.addRow(label(printable(str(path))))
        layout.addRow(label(_WARNING))
        layout.addRow("The object or class with predict(clip)", self.name)
        layout.addRow(buttons)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.name.currentTextChanged.connect(self._check_name)
        self._check_name()

    def _check_name(self) -> None:
        self.run.setEnabled(self.name.currentText().isidentifier())


class CodeConsent(QWidget):
    """A line that names a Python file which a session uses, until the user has agreed to run it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.text = label("", "trouble", wrap=True)
        self.button = button("Run it…", "You are asked first", self._ask_about_waiting)
        layout = row(self.text, self.button)
        layout.setContentsMargins(0, 0, 0, 0)
        self.setLayout(layout)
        session.view_state_changed.connect(self._follow)
        session.bookmarks_changed.connect(self._follow)

    def ask_about_file(self, path: Path) -> None:
        """Offer to run a file that the user has dropped or chosen, and to show its model."""
        try:
            self._ask(path.absolute(), likely_names(path), is_new=True)
        except UserError as error:
            self._session.error.emit(str(error))

    def _ask_about_waiting(self) -> None:
        for code in waiting_code(self._session)[:1]:
            self._ask(code.path, [code.name], is_new=False)

    def _ask(self, path: Path, names: Sequence[str], is_new: bool) -> None:
        dialog = RunDialog(self.window(), path, names, may_rename=is_new)
        dialog.accepted.connect(lambda: run_code(self._session, CodeName(path, dialog.name.currentText()), is_new))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _follow(self) -> None:
        waiting = waiting_code(self._session)
        self.setVisible(bool(waiting))
        if waiting:
            self.text.setText(printable(f"This session uses a model in Python code, which has not run: {waiting[0]}"))
