"""A small button behind which the less used controls wait."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QVBoxLayout, QWidget

from viewshift_app.widgets.icons import IconButton


class PopoverButton(IconButton):
    """Shows a widget below itself when pressed, until the user clicks elsewhere or presses Esc."""

    def __init__(self, icon_name: str, about: str, content: QWidget) -> None:
        super().__init__(icon_name, about, self.open)
        self.popover = QFrame(self, Qt.WindowType.Popup)
        self.popover.setObjectName("popover")
        self.popover.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)  # or a click on the button would open it again
        layout = QVBoxLayout(self.popover)
        layout.setContentsMargins(14, 14, 14, 14)
        layout.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        layout.addWidget(content)

    def open(self) -> None:
        """Show the widget, with its right edge under the button's if the window has room for that."""
        self.popover.adjustSize()
        place = self.mapToGlobal(QPoint(self.width() - self.popover.width(), self.height() + 4))
        if place.x() < self.window().geometry().left():
            place = self.mapToGlobal(QPoint(0, self.height() + 4))
        self.popover.move(place)
        self.popover.show()
