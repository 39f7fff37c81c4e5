"""Small building blocks. Text from files goes through these, so that it is never read as markup."""

import html
from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLabel, QSizePolicy, QWidget


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setObjectName(style)
    made.setWordWrap(wrap)
    if wrap:  # a long path must not widen the window
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        made.setSizePolicy(policy)
    return made


def tip(text: str) -> str:
    """A tooltip that shows `text` as it is."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def combo(name: str, items: Iterable[tuple[str, Any]] = (), characters: int = 0) -> QComboBox:
    """With `characters`, it keeps that width whatever it lists."""
    made = QComboBox()
    made.setAccessibleName(name)
    made.setToolTip(name)
    made.setMaxVisibleItems(24)
    if characters:
        made.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        made.setMinimumContentsLength(characters)
    fill(made, items)
    return made


def fill(box: QComboBox, items: Iterable[tuple[str, Any]], current: Any = None) -> None:
    box.clear()
    for text, value in items:
        box.addItem(text, value)
    box.setCurrentIndex(max(box.findData(current), 0))
    box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 32)


def row(*parts: QWidget | None) -> QHBoxLayout:
    """None is a stretch."""
    layout = QHBoxLayout()
    for part in parts:
        layout.addStretch(1) if part is None else layout.addWidget(part)
    return layout
