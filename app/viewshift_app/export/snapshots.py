"""Any panel as it is seen: to the clipboard, or as PNG, SVG or PDF."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QPoint, QRect, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QPicture
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from viewshift.errors import BadFile
from viewshift.files import write_whole
from viewshift_app import theme

FILTERS = "PNG picture (*.png);;PDF (*.pdf);;SVG (*.svg)"
_ZOOM = 2  # pixels of a picture to one of the window
_WRAPPED = Qt.TextFlag.TextWordWrap


def picture(panel: QWidget, credit: str) -> QImage:
    """`credit` goes below it: a panel that leaves the window must still say what it shows."""
    image = QImage(_size(panel, credit) * _ZOOM, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_ZOOM)
    _paint(panel, credit, image)
    return image


def save(panel: QWidget, credit: str, path: Path) -> None:
    buffer, size, suffix = QBuffer(), _size(panel, credit), path.suffix.lower()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".png":
        picture(panel, credit).save(buffer, "PNG")  # type: ignore[call-overload]
    elif suffix == ".pdf":
        pdf = QPdfWriter(buffer)
        pdf.setResolution(panel.logicalDpiX())
        pdf.setPageSize(
            QPageSize(QSizeF(size) / panel.logicalDpiX(), QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch)
        )
        pdf.setPageMargins(QMarginsF())
        _paint(panel, credit, pdf)
    elif suffix == ".svg":
        svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the version that can clip
        svg.setOutputDevice(buffer)
        svg.setResolution(panel.logicalDpiX())
        svg.setSize(size)
        svg.setViewBox(QRect(QPoint(), size))
        _paint(panel, credit, recording := QPicture())  # painted straight into an SVG, widgets clip themselves away
        with QPainter(svg) as painter:
            recording.play(painter)
    else:
        raise BadFile(path, "give a name that ends in .png, .pdf or .svg")
    content = bytes(buffer.data().data())
    if suffix == ".svg":  # Qt's "Sans Serif" is the name of no font
        content = content.replace(
            f'"{panel.font().family()}"'.encode(), f'"{panel.fontInfo().family()}, sans-serif"'.encode()
        )
    write_whole(path, content)


def _size(panel: QWidget, credit: str) -> QSize:
    text = panel.fontMetrics().boundingRect(QRect(0, 0, panel.width() - 8, 1), _WRAPPED, credit)
    return panel.size() + QSize(0, text.height() + 8)


def _paint(panel: QWidget, credit: str, device: QPaintDevice) -> None:
    page = QRect(QPoint(), _size(panel, credit))
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)  # JPEG would add motion to a flow
        painter.fillRect(page, theme.colour("window"))
        panel.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
        painter.setFont(panel.font())
        painter.setPen(theme.colour("muted"))
        painter.drawText(page.adjusted(4, panel.height() + 4, -4, 0), _WRAPPED, credit)
