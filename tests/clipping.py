"""Finds text that the window cuts short."""

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QLabel,
    QLineEdit,
    QStyle,
    QStyleOptionComboBox,
    QTabBar,
    QTextEdit,
    QToolButton,
    QWidget,
)

from viewshift_app.widgets.controls import OneLine


def _text_and_need(widget):
    """The widget's text, and the width and height that it needs. None if it shows no text of ours."""
    metrics = widget.fontMetrics()
    if isinstance(widget, QLabel) and widget.text().strip():
        if isinstance(widget, OneLine):  # what it cuts short comes on hover
            return None
        if not widget.wordWrap():
            return widget.text(), *widget.sizeHint().toTuple()
        return widget.text(), 0, widget.heightForWidth(widget.width())
    if isinstance(widget, QToolButton) and widget.toolButtonStyle() == Qt.ToolButtonStyle.ToolButtonIconOnly:
        return None if not widget.icon().isNull() else (widget.text(), *widget.sizeHint().toTuple())
    if isinstance(widget, QAbstractButton) and widget.text():
        return widget.text(), metrics.horizontalAdvance(widget.text()) + 8, metrics.height()
    if isinstance(widget, QComboBox):
        option = QStyleOptionComboBox()
        widget.initStyleOption(option)
        field = widget.style().subControlRect(
            QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, widget
        )
        text = getattr(widget, "shown", widget.currentText())
        frame = widget.width() - field.width()
        return text, metrics.horizontalAdvance(text) + frame, metrics.height()
    if isinstance(widget, QLineEdit) and not widget.text():
        return widget.placeholderText(), metrics.horizontalAdvance(widget.placeholderText()) + 8, metrics.height()
    if isinstance(widget, QTextEdit):
        return widget.toPlainText(), 0, int(widget.document().size().height())
    if isinstance(widget, QTabBar):
        return widget.tabText(widget.count() - 1), *widget.sizeHint().toTuple()
    return None


def clipped(window):
    """The texts of the visible labels, buttons, lists and tabs that have too little room, or stick out of a parent."""
    found = []
    for widget in window.findChildren(QWidget):
        need = _text_and_need(widget) if widget.isVisible() else None
        if need:
            text, width, height = need
            parent = widget.parentWidget()
            sticks_out = not parent.rect().contains(QRect(widget.mapTo(parent, QPoint()), widget.size()))
            if width > widget.width() or height > widget.height() or sticks_out:
                found.append(text)
    return found
