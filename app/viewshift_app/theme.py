"""The window's colours."""

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from viewshift_assets import ROOT

WINDOW, PANEL, TEXT, MUTED = "#21242c", "#181a20", "#e2e5ec", "#9aa1b2"
CURVES = ("#f28b82", "#81c995", "#8ab4f8")


def apply(application: QApplication) -> None:
    application.setStyle("Fusion")
    palette, role = QPalette(QColor("#323743"), QColor(WINDOW)), QPalette.ColorRole
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText), TEXT),
        ((role.Base, role.ToolTipBase), PANEL),
        ((role.AlternateBase,), "#1d2027"),
        ((role.Highlight, role.Accent), "#3367c1"),
        ((role.PlaceholderText,), MUTED),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    for one in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor("#687082"))
    application.setPalette(palette)
    application.setStyleSheet((ROOT / "theme.qss").read_text(encoding="utf-8"))
