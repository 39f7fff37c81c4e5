"""Small building blocks. Text from files goes through these, so that it is never read as markup."""

import html
import textwrap
from collections.abc import Callable, Iterable
from typing import Any

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent, QTextOption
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
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QToolTip,
    QWidget,
)

from viewshift_app import theme

CONTROLS = "controls"  # names the widgets that a talk hides


def label(text: str = "", style: str = "", wrap: bool = False) -> QLabel:
    """Make a label of plain text. `style` is a name in the theme's style sheet."""
    widget = QLabel(text)
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setObjectName(style)
    widget.setWordWrap(wrap)
    if wrap:  # a long path must not widen the window
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        widget.setSizePolicy(policy)
    return widget


class OneLine(QLabel):
    """A line of plain text that never widens the window. If it must be cut short, all of it comes on hover."""

    def __init__(self, text: str = "", style: str = "") -> None:
        super().__init__(text)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setObjectName(style)
        self.setIndent(0)

    @property
    def shown(self) -> str:
        """As much of the text as there is room for."""
        room = self.contentsRect().width() + 1  # its size hint is rounded down
        return self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, room)

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint().boundedTo(QSize(12, 100))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.drawText(self.contentsRect(), self.alignment() | Qt.TextFlag.TextDontClip, self.shown)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent) and self.shown != self.text():
            QToolTip.showText(event.globalPos(), self.toolTip() or tip(self.text()), self)
            return True
        return super().event(event)


class Aside(OneLine):
    """A line that can be spared. Where there is no room for all of it, none is shown."""

    @property
    def shown(self) -> str:
        return self.text() if super().shown == self.text() else ""


class DropDown(QComboBox):
    """A drop-down list that gives way before the window must grow, and then cuts its text short in the middle."""

    def __init__(self) -> None:
        super().__init__()
        self.setItemDelegate(QStyledItemDelegate(self))  # the default one ignores the style sheet
        self._instead = ""

    @property
    def shown(self) -> str:
        """Its text while it is closed."""
        return self._instead or self.currentText()

    def show_instead(self, text: str) -> None:
        """Show this in place of the current entry's text, such as what an automatic choice came to. "" undoes that."""
        if text != self._instead:
            self._instead = text
            self.updateGeometry()
            self.update()

    def minimumSizeHint(self) -> QSize:
        return super().minimumSizeHint().boundedTo(QSize(84, 100))

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        whole = QStyle.ComplexControl.CC_ComboBox
        room = self.style().subControlRect(whole, option, QStyle.SubControl.SC_ComboBoxEditField, self).width()
        option.currentText = self.fontMetrics().elidedText(self.shown, Qt.TextElideMode.ElideMiddle, room + 1)
        with QPainter(self) as painter:
            self.style().drawComplexControl(whole, option, painter, self)
            self.style().drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option, painter, self)


class Badge(DropDown):
    """A drop-down list in the shape of a pill, as wide as the text that it shows."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName("badge")
        self.setAccessibleName(name)
        self.setMaxVisibleItems(24)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.currentTextChanged.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        return QSize(min(self.fontMetrics().horizontalAdvance(self.shown) + 42, 260), 24)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(84, 24))


def tip(text: str) -> str:
    """Make the markup of a tooltip that shows `text` as it is."""
    return f"<p>{html.escape(text)}</p>" if text else ""


def readout_tip(lines: Iterable[str]) -> str:
    """Make a tooltip with these lines, which break only if they are long."""
    wrapped = (part for line in lines for part in textwrap.wrap(line, 90))
    return "<p style='white-space: pre'>" + "<br>".join(map(html.escape, wrapped)) + "</p>"


def combo(name: str, items: Iterable[tuple[str, Any]] = (), characters: int = 0) -> QComboBox:
    """Make a drop-down list of texts and their values. With `characters`, it keeps that width whatever it lists."""
    widget = DropDown()
    widget.setAccessibleName(name)
    widget.setToolTip(name)
    widget.setMaxVisibleItems(24)
    if characters:
        widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        widget.setMinimumContentsLength(characters)
    fill(widget, items)
    return widget


def fill(box: QComboBox, items: Iterable[tuple[str, Any]], current: Any = None) -> None:
    """Give a drop-down list these texts and values, and select the value `current`."""
    items = list(items)
    if items != [(box.itemText(at), box.itemData(at)) for at in range(box.count())]:
        box.clear()
        for text, value in items:
            box.addItem(text, value)
        box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 32)
    box.setCurrentIndex(max(box.findData(current), 0))


def button(text: str, about: str, action: Callable[[], object]) -> QPushButton:
    """Make a button that calls `action`, with `about` as its tooltip."""
    widget = QPushButton(text)
    widget.setToolTip(tip(about))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or after a click, Space would press it again
    widget.clicked.connect(lambda: action())
    return widget


class _JumpToClick(QProxyStyle):
    def styleHint(self, hint: QStyle.StyleHint, *others: Any, **named: Any) -> int:
        if hint == QStyle.StyleHint.SH_Slider_AbsoluteSetButtons:
            return Qt.MouseButton.LeftButton.value
        return super().styleHint(hint, *others, **named)


def slider(name: str, low: int, high: int) -> QSlider:
    """Make a horizontal slider that jumps to where it is clicked."""
    widget = QSlider(Qt.Orientation.Horizontal)
    widget.setRange(low, high)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setAccessibleName(name)
    widget.setToolTip(name)
    style = _JumpToClick("Fusion")
    style.setParent(widget)
    widget.setStyle(style)
    return widget


def check(text: str, about: str, action: Callable[[bool], object]) -> QCheckBox:
    """Make a check box that calls `action` with its new state, when the user clicks it."""
    widget = QCheckBox(text)
    widget.setToolTip(tip(about))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: action(widget.isChecked()))
    return widget


def row(*parts: QWidget | None) -> QHBoxLayout:
    """Lay widgets out in a row. None takes up the spare room, as does text that wraps."""
    layout = QHBoxLayout()
    for part in parts:
        wraps = isinstance(part, QLabel) and part.wordWrap()
        if part is None:
            layout.addStretch(1)
        else:
            layout.addWidget(part, wraps)
    return layout


def rule() -> QWidget:
    """Make a short upright line that parts two groups in a row."""
    line = QLabel()
    line.setObjectName("rule")
    line.setFixedSize(17, 18)
    return line


def controls(*parts: QWidget | None) -> QWidget:
    """Put widgets in a row that is hidden during a talk."""
    return control_box(row(*parts))


def control_box(layout: QLayout) -> QWidget:
    """Put a layout in a widget that is hidden during a talk."""
    widget = QWidget()
    layout.setContentsMargins(0, 0, 0, 0)
    widget.setLayout(layout)
    widget.setObjectName(CONTROLS)
    return widget


def paint_message(painter: QPainter, area: QRectF, text: str) -> None:
    """Paint the reason why a panel is empty, in its middle."""
    painter.setPen(theme.colour("muted"))
    option = QTextOption(Qt.AlignmentFlag.AlignCenter)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)  # a file's name may be wider than the panel
    painter.drawText(area.adjusted(8, 4, -8, -4), text, option)
