"""Copying a panel as it is seen, or saving it as PNG, SVG or PDF. In the last two, plots and skeletons are vectors."""

import math
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QMimeData, QPoint, QRect, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter, QPicture
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication, QWidget

from viewshift.drawing.charts.legends import FlowKey, Legend
from viewshift.errors import BadFile
from viewshift.files import write_whole
from viewshift.geometry.cameras import Box
from viewshift_app import theme
from viewshift_app.canvas.line_plot import LinePlot
from viewshift_app.canvas.marks import paint_marks, style_of

Key = Legend | FlowKey

NO_KEY = Legend()
FILTERS = "PNG picture (*.png);;PDF (*.pdf);;SVG (*.svg)"
_ZOOM = 2  # pixels of a picture to one of the window
_WRAPPED = Qt.TextFlag.TextWordWrap


def picture(panel: QWidget, credit: str, key: Key = NO_KEY) -> QImage:
    """Paint a panel into an image, with `key` and `credit` below it, so that it still says what it shows."""
    image = QImage(_size(panel, credit, key) * _ZOOM, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_ZOOM)
    _paint(panel, credit, key, image)
    return image


def copy(panel: QWidget, credit: str, key: Key = NO_KEY) -> None:
    """Put a panel on the clipboard as an image, and as SVG too if it holds a plot, for programs that paste vectors."""
    content = QMimeData()
    content.setImageData(picture(panel, credit, key))
    if _plots_in(panel):
        content.setData("image/svg+xml", _svg(panel, credit, key))
    QApplication.clipboard().setMimeData(content)


def save(panel: QWidget, credit: str, path: Path, key: Key = NO_KEY) -> None:
    """Write a panel and its credit to a file, in the format that the file's suffix names."""
    encoders = {".png": _png, ".pdf": _pdf, ".svg": _svg}
    if path.suffix.lower() not in encoders:
        raise BadFile(path, "give a name that ends in .png, .pdf or .svg")
    write_whole(path, encoders[path.suffix.lower()](panel, credit, key))


def _plots_in(panel: QWidget) -> list[LinePlot]:
    plots = [panel] if isinstance(panel, LinePlot) else panel.findChildren(LinePlot)
    return [plot for plot in plots if plot.isVisible()]


def _png(panel: QWidget, credit: str, key: Key) -> bytes:
    buffer = _open_buffer()
    picture(panel, credit, key).save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _pdf(panel: QWidget, credit: str, key: Key) -> bytes:
    buffer = _open_buffer()
    inches = QSizeF(_size(panel, credit, key)) / panel.logicalDpiX()
    pdf = QPdfWriter(buffer)
    pdf.setResolution(panel.logicalDpiX())
    pdf.setPageSize(QPageSize(inches, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch))
    pdf.setPageMargins(QMarginsF())
    _paint(panel, credit, key, pdf)
    return bytes(buffer.data().data())


def _svg(panel: QWidget, credit: str, key: Key) -> bytes:
    buffer = _open_buffer()
    size = _size(panel, credit, key)
    svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # the version that can clip
    svg.setOutputDevice(buffer)
    svg.setResolution(panel.logicalDpiX())
    svg.setSize(size)
    svg.setViewBox(QRect(QPoint(), size))
    recording = QPicture()  # painted straight into an SVG, widgets clip themselves away
    _paint(panel, credit, key, recording)
    with QPainter(svg) as painter:
        recording.play(painter)
    asked_font = f'"{panel.font().family()}"'  # Qt's "Sans Serif" is the name of no font
    real_font = f'"{panel.fontInfo().family()}, sans-serif"'
    return bytes(buffer.data().data()).replace(asked_font.encode(), real_font.encode())


def _open_buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer


def _size(panel: QWidget, credit: str, key: Key) -> QSize:
    text = panel.fontMetrics().boundingRect(QRect(0, 0, panel.width() - 8, 1), _WRAPPED, credit)
    width = max(panel.width(), text.width() + 8)  # a clip's name cannot be broken, and may be the wider
    return QSize(width, panel.height() + _key_height(panel, key) + text.height() + 8)


def _key_height(panel: QWidget, key: Key) -> int:
    return 0 if key == NO_KEY else 4 + math.ceil(key.height(panel.width(), style_of(panel)))


def _paint(panel: QWidget, credit: str, key: Key, device: QPaintDevice) -> None:
    page = QRect(QPoint(), _size(panel, credit, key))
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)  # JPEG would add motion to a flow
        painter.fillRect(page, theme.colour("window"))
        buttons = [plot.reset_button for plot in _plots_in(panel) if plot.zoomed]
        for button in buttons:
            button.hide()
        panel.render(painter, QPoint(), renderFlags=QWidget.RenderFlag.DrawChildren)
        for button in buttons:
            button.show()
        foot = panel.height() + _key_height(panel, key)
        if key != NO_KEY:
            paint_marks(painter, key.draw(Box(0, panel.height() + 4, panel.width(), foot), style_of(panel)).marks)
        painter.setFont(panel.font())
        painter.setPen(theme.colour("muted"))
        painter.drawText(page.adjusted(4, foot + 4, -4, 0), _WRAPPED, credit)
