"""What stands around a panel: its card, its title, and the key to its colours."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent, QRegion, QResizeEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from viewshift_app import theme
from viewshift_app.canvas.chart_view import KeyView
from viewshift_app.widgets.controls import OneLine, tip

_RADIUS = 6  # pixels


class _Corners(QWidget):
    """Rounds off the corners of its parent, whose opaque children fill them."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._outside = QPainterPath()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def resizeEvent(self, event: QResizeEvent) -> None:
        whole = self.rect()
        self._outside = QPainterPath()
        self._outside.addRect(whole)
        self._outside.addRoundedRect(QRectF(whole), _RADIUS, _RADIUS)
        cross = QRegion(whole.adjusted(_RADIUS, 0, -_RADIUS, 0)).united(whole.adjusted(0, _RADIUS, 0, -_RADIUS))
        self.setMask(QRegion(whole).subtracted(cross))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(self._outside, theme.colour("window"))


class Titled(QWidget):
    """A panel on a card, between its title and its key. It is what is enlarged, copied or saved."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self.title = OneLine(title, "panelTitle")
        self.content = content
        self.content.setObjectName("panelContent")
        self.key = KeyView()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        for part in (self.title, content, self.key):
            layout.addWidget(part, part is content)
        self._corners = _Corners(self)
        self.setProperty("panel", True)

    def set_title(self, title: str, about: str = "") -> None:
        """Set the title, and the tooltip that explains the panel."""
        self.title.setText(title)
        self.setToolTip(tip(about))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._corners.resize(self.size())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.property("panel"):
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), theme.colour("background"))


def panels_in(widget: QWidget) -> list[Titled]:
    """List the panels within a widget, whether they are shown or not."""
    return [panel for panel in widget.findChildren(Titled) if panel.property("panel")]
