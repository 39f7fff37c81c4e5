"""A button that counts what was left out, and names it all when pressed."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QPushButton, QVBoxLayout

from viewshift.scene.names import escaped


class LeftOut(QPushButton):
    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title
        self._lines: Sequence[str] = ()
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(self._name_them)
        self.hide()

    def show_lines(self, lines: Sequence[str]) -> None:
        """Take a line for each thing, with its name and the cause. With none, the button is hidden."""
        self._lines = lines
        self.setText(f"{self._title}: {len(lines):,}…")
        self.setVisible(bool(lines))

    def _name_them(self) -> None:
        dialog = QDialog(self.window())
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle(self._title)
        QVBoxLayout(dialog).addWidget(QPlainTextEdit(escaped("\n".join(self._lines)), readOnly=True))
        dialog.resize(900, 400)
        dialog.show()
