"""Small building blocks. Text from files goes through these, so that it is never read as markup."""

import html
from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontInfo, QPainter, QTextOption
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QProxyStyle,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStyle,
    QWidget,
)

from viewshift_app import theme

CONTROLS = "controls"  # names the widgets that a talk hides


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
    if (items := list(items)) != [(box.itemText(at), box.itemData(at)) for at in range(box.count())]:
        box.clear()
        for text, value in items:
            box.addItem(text, value)
        box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 32)
    box.setCurrentIndex(max(box.findData(current), 0))


def button(text: str, about: str, action: Callable[[], object]) -> QPushButton:
    made = QPushButton(text)
    made.setToolTip(tip(about))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or after a click, Space would press it again
    made.clicked.connect(lambda: action())
    return made


class _JumpToClick(QProxyStyle):
    def styleHint(self, hint: QStyle.StyleHint, *others: Any, **named: Any) -> int:
        if hint == QStyle.StyleHint.SH_Slider_AbsoluteSetButtons:
            return Qt.MouseButton.LeftButton.value
        return super().styleHint(hint, *others, **named)


def slider(name: str, low: int, high: int) -> QSlider:
    made = QSlider(Qt.Orientation.Horizontal)
    made.setRange(low, high)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAccessibleName(name)
    made.setToolTip(name)
    (style := _JumpToClick("Fusion")).setParent(made)
    made.setStyle(style)
    return made


def check(text: str, about: str, action: Callable[[bool], object]) -> QCheckBox:
    made = QCheckBox(text)
    made.setToolTip(tip(about))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: action(made.isChecked()))
    return made


def row(*parts: QWidget | None) -> QHBoxLayout:
    """None is a stretch, as is text that wraps."""
    layout = QHBoxLayout()
    for part in parts:
        wraps = isinstance(part, QLabel) and part.wordWrap()
        layout.addStretch(1) if part is None else layout.addWidget(part, wraps)
    return layout


def controls(*parts: QWidget | None) -> QWidget:
    """A row that a talk hides."""
    return control_box(row(*parts))


def control_box(layout: QLayout) -> QWidget:
    made = QWidget()
    layout.setContentsMargins(0, 0, 0, 0)
    made.setLayout(layout)
    made.setObjectName(CONTROLS)
    return made


def paint_fitted(
    painter: QPainter, area: QRectF, text: str, align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft
) -> None:
    """In smaller type or on two lines if it must be, and shortened only if that will not do."""
    font, flags = painter.font(), align | Qt.AlignmentFlag.AlignVCenter
    for share in (1, 0.9, 0.8):
        smaller = painter.font()
        smaller.setPixelSize(round(share * QFontInfo(font).pixelSize()))
        painter.setFont(smaller)
        box = painter.boundingRect(area, flags | Qt.TextFlag.TextWordWrap, text)
        if box.width() <= area.width() and box.height() <= max(area.height(), 1.2 * painter.fontMetrics().height()):
            painter.drawText(area, flags | Qt.TextFlag.TextWordWrap | Qt.TextFlag.TextDontClip, text)
            break
    else:
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(area.width()))
        painter.drawText(area, flags | Qt.TextFlag.TextDontClip, text)
    painter.setFont(font)


def paint_message(painter: QPainter, area: QRectF, text: str) -> None:
    """Why a panel is empty."""
    painter.setPen(theme.colour("muted"))
    option = QTextOption(Qt.AlignmentFlag.AlignCenter)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)  # a file's name may be wider than the panel
    painter.drawText(area.adjusted(8, 4, -8, -4), text, option)
