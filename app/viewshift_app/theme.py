"""The window's colours."""

from string import Template

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from viewshift.drawing.palette import DARK, THEMES, Palette
from viewshift_assets import ROOT

_CHROME = {  # on dark, on light
    "window": ((33, 36, 44), (240, 242, 246)),
    "button": ((50, 55, 67), (232, 235, 241)),
    "stripe": ((29, 32, 39), (246, 247, 250)),
    "accent": ((51, 103, 193), (40, 100, 200)),
    "disabled": ((104, 112, 130), (150, 156, 168)),
    "error": ((246, 174, 169), (176, 32, 24)),
    "alarm": ((92, 43, 41), (253, 226, 222)),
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
        ((role.AlternateBase,), "stripe"),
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
    application.setPalette(colours)
    sheet = Template((ROOT / "theme.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(
        sheet.substitute({colour_name.replace(" ", ""): colour(colour_name).name() for colour_name in palette})
    )
