"""Icons, and the buttons that carry them. They are vectors, painted in the theme's colours at any pixel ratio."""

from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QStyle, QStyleOptionToolButton, QToolButton

from viewshift_app import theme
from viewshift_app.widgets.controls import tip

SIZE = 16  # pixels


@cache
def icon(name: str, colour: str, width: int, pixel_ratio: float) -> QIcon:
    """Give the icon of that name, in a colour such as "#ffffff". Any width beyond its size is left empty."""
    drawing = (theme.ICONS / f"{name}.svg").read_bytes().replace(b"currentColor", colour.encode())
    pixmap = QPixmap(QSize(width, SIZE) * pixel_ratio)
    pixmap.setDevicePixelRatio(pixel_ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing).render(painter, QRectF(0, 0, SIZE, SIZE))
    return QIcon(pixmap)


class IconButton(QToolButton):
    """A flat button that shows an icon, and any `text` beside it. `about` is its tooltip and its accessible name."""

    def __init__(self, icon_name: str, about: str, action: Callable[[], object] | None = None, text: str = "") -> None:
        super().__init__()
        self.icon_name = icon_name
        self.colour = ""  # of the icon, if that is not to follow the button's state
        self.setText(text)
        self.setToolTip(tip(about))
        self.setAccessibleName(text or about)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # or after a click, Space would press it again
        self.setIconSize(QSize(SIZE + 4 * bool(text), SIZE))
        self.setIcon(self._icon())
        if text:
            self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        else:
            self.setFixedSize(28, 28)
        if action:
            self.clicked.connect(lambda: action())

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionToolButton()
        self.initStyleOption(option)
        option.icon = self._icon()
        with QPainter(self) as painter:
            self.style().drawComplexControl(QStyle.ComplexControl.CC_ToolButton, option, painter, self)

    def _icon(self) -> QIcon:
        of_state = theme.colour("text" if self.isChecked() or self.underMouse() else "muted")
        return icon(self.icon_name, self.colour or of_state.name(), self.iconSize().width(), self.devicePixelRatioF())
