"""What stands around a panel: its card, its title, and the key to its colours."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QPainter, QPainterPath, QPaintEvent, QPen, QRegion, QResizeEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from viewshift_app import theme
from viewshift_app.canvas.chart_view import KeyView
from viewshift_app.widgets.controls import OneLine, tip

_RADIUS = 6  # pixels
_OUTLINE = 2


class _Edge(QWidget):
    """Rounds off the corners of its parent, whose opaque children fill them, and draws any outline."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.outline = ""  # the name of its colour
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def fit(self, whole: QRect) -> None:
        """Cover the corners and the outline of that rectangle, and no more, so that playback repaints little."""
        self.setGeometry(whole)
        inset = _OUTLINE if self.outline else 0
        upright = QRegion(whole.adjusted(_RADIUS, inset, -_RADIUS, -inset))
        self.setMask(QRegion(whole).subtracted(upright.united(whole.adjusted(inset, _RADIUS, -inset, -_RADIUS))))

    def paintEvent(self, event: QPaintEvent) -> None:
        whole = QRectF(self.rect())
        outside = QPainterPath()
        outside.addRect(whole)
        outside.addRoundedRect(whole, _RADIUS, _RADIUS)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(outside, theme.colour("window"))
            if self.outline:
                half = _OUTLINE / 2
                painter.setPen(QPen(theme.colour(self.outline), _OUTLINE))
                painter.drawRoundedRect(whole.adjusted(half, half, -half, -half), _RADIUS - half, _RADIUS - half)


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
        self._edge = _Edge(self)
        self.setProperty("panel", True)

    def set_title(self, title: str, about: str = "") -> None:
        """Set the title, and the tooltip that explains the panel."""
        self.title.setText(title)
        self.setToolTip(tip(about))

    def set_outline(self, colour_name: str) -> None:
        """Draw a line round the card in that colour, or with "" none."""
        if colour_name != self._edge.outline:
            self._edge.outline = colour_name
            self._edge.fit(self.rect())
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._edge.fit(self.rect())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.property("panel"):
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), theme.colour("background"))


def panels_in(widget: QWidget) -> list[Titled]:
    """List the panels within a widget, whether they are shown or not."""
    return [panel for panel in widget.findChildren(Titled) if panel.property("panel")]
