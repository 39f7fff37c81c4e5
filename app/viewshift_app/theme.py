"""The window's colours and type. `theme.qss` gives the widgets their shapes."""

from string import Template

from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from viewshift.drawing.palette import DARK, THEMES, Palette
from viewshift_assets import ROOT

ICONS = ROOT / "icons"
_CHROME = {  # on dark, on light. Panels are cards in the palette's "background", which lie on "window"
    "window": ((14, 15, 19), (236, 238, 243)),
    "raised": ((30, 32, 40), (255, 255, 255)),  # menus and tooltips
    "button": ((39, 42, 52), (222, 225, 233)),
    "hover": ((54, 58, 72), (206, 210, 222)),
    "line": ((46, 49, 61), (214, 217, 226)),
    "accent": ((92, 104, 238), (76, 86, 222)),
    "selected": ((42, 46, 88), (211, 216, 252)),
    "handle": ((236, 238, 244), (76, 86, 222)),
    "disabled": ((98, 104, 122), (156, 162, 176)),
    "caution": ((222, 196, 140), (122, 84, 8)),  # what is synthetic or untrained
    "caution ground": ((44, 39, 28), (246, 232, 198)),
    "error": ((246, 174, 169), (176, 32, 24)),
    "alarm": ((78, 34, 36), (253, 222, 218)),
}
name = "dark"
palette: Palette = DARK


def colour(colour_name: str, opacity: float = 1) -> QColor:
    """Look a colour up in the present theme."""
    return QColor(*palette[colour_name], round(255 * opacity))


def apply(application: QApplication, theme: str = "dark") -> None:
    """Switch the whole application to the theme "dark" or "light"."""
    global name, palette
    name = theme
    chrome = {
        colour_name: on_light if theme == "light" else on_dark for colour_name, (on_dark, on_light) in _CHROME.items()
    }
    palette = {**THEMES[theme], **chrome}
    colours = QPalette(colour("button"), colour("window"))
    role = QPalette.ColorRole
    for roles, colour_name in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), "text"),
        ((role.Base, role.ToolTipBase), "background"),
        ((role.Highlight, role.Accent), "accent"),
        ((role.PlaceholderText,), "muted"),
    ):
        for one in roles:
            colours.setColor(one, colour(colour_name))
    colours.setColor(role.HighlightedText, QColor("white"))
    for one in (role.WindowText, role.Text, role.ButtonText):
        colours.setColor(QPalette.ColorGroup.Disabled, one, colour("disabled"))
    if not application.styleSheet():
        application.setStyle("Fusion")
        application.setFont(_font())
        application.setWindowIcon(QIcon(str(ICONS / "viewshift.svg")))
    application.setPalette(colours)
    sheet = Template((ROOT / "theme.qss").read_text(encoding="utf-8"))
    values = {colour_name.replace(" ", ""): colour(colour_name).name() for colour_name in palette}
    application.setStyleSheet(sheet.substitute(values, icons=ICONS.as_posix()))


def _font() -> QFont:
    """Load the font that comes with viewshift, so that the window looks and measures the same on every system."""
    for path in (ROOT / "fonts").glob("*.otf"):
        QFontDatabase.addApplicationFontFromData(path.read_bytes())
    font = QFont("Inter")
    font.setPixelSize(13)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return font
