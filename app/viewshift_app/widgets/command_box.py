"""A box that shows a shell command whole."""

from PySide6.QtCore import QSizeF, Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QTextEdit


class CommandBox(QTextEdit):
    """Text that can be selected but not changed, in a box that is as tall as the text needs."""

    def __init__(self) -> None:
        super().__init__(readOnly=True)
        self.setObjectName("command")
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def _fit(self, text: QSizeF) -> None:
        self.setFixedHeight(round(text.height()) + 2 * self.frameWidth())
