"""A button that counts what was left out, and names it all when pressed."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QPushButton, QVBoxLayout

from viewshift.data.catalogue import Problem
from viewshift.file_names import escaped


def _lines(problems: Sequence[Problem]) -> list[str]:
    """Give a line for each problem that names its clip once."""
    return [one.cause if one.clip in one.cause else f"{one.clip}: {one.cause}" for one in problems]


class LeftOut(QPushButton):
    """A button that counts the files or clips that were left out, and opens a list of them with the causes."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title
        self._problems: Sequence[Problem] = ()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(self._name_them)
        self.hide()

    def show_problems(self, problems: Sequence[Problem]) -> None:
        """Count these. With none, the button is hidden."""
        self._problems = problems
        self.setText(f"{self._title} ({len(problems):,})…")
        self.setVisible(bool(problems))

    def _name_them(self) -> None:
        dialog = QDialog(self.window())
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle(self._title)
        QVBoxLayout(dialog).addWidget(QPlainTextEdit(escaped("\n".join(_lines(self._problems))), readOnly=True))
        dialog.resize(900, 400)
        dialog.show()
