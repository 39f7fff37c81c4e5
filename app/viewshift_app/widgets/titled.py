"""What stands around a panel: its title, and the key to its colours."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from viewshift_app.canvas.chart_view import KeyView
from viewshift_app.widgets.controls import label, tip


class Titled(QWidget):
    """A panel under its title and key. It is what a right click copies or saves."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self.title = label(title, wrap=True)
        self.content = content
        self.key = KeyView()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for part in (self.title, content, self.key):
            layout.addWidget(part, part is content)
        self.setProperty("panel", True)

    def set_title(self, title: str, about: str = "") -> None:
        """Set the title, and the tooltip that explains the panel."""
        self.title.setText(title)
        self.setToolTip(tip(about))


def panels_in(widget: QWidget) -> list[Titled]:
    """List the panels within a widget, whether they are shown or not."""
    return [panel for panel in widget.findChildren(Titled) if panel.property("panel")]
