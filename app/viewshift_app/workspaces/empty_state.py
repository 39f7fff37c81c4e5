"""What stands in place of a workspace that has nothing to show: the reason, and a way on."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QVBoxLayout, QWidget

from viewshift_app.widgets.controls import button, controls, label


class EmptyState(QWidget):
    """A message above buttons. Each offer is a button's text, its tooltip and its action."""

    def __init__(self, offers: Sequence[tuple[str, str, Callable[[], object]]]) -> None:
        super().__init__()
        self.message = label(style="empty", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.buttons = [button(*offer) for offer in offers]
        layout = QVBoxLayout(self)
        layout.setContentsMargins(120, 0, 120, 0)
        layout.setSpacing(16)
        layout.addStretch(1)
        layout.addWidget(self.message)
        layout.addWidget(controls(None, *self.buttons, None))
        layout.addStretch(1)
