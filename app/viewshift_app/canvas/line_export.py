"""Drawing a line chart with matplotlib, into a picture that is being saved or copied. Importing it is slow."""

from PySide6.QtCore import QByteArray, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from viewshift.drawing.line_chart import LineChart
from viewshift.export.display_list import Mark, Page
from viewshift.export.line_chart_drawing import axis_marks, line_marks
from viewshift.export.painter import to_bytes
from viewshift.export.style import Style
from viewshift.geometry.cameras import Box
from viewshift_app import theme


def paint_as_vectors(painter: QPainter, chart: LineChart, area: QRectF, plot: QWidget) -> None:
    """Paint the chart where the screen has it, by playing matplotlib's SVG of it into the painter."""
    style = Style(theme.palette, "sans", plot.fontInfo().pixelSize())
    box = Box(area.left(), area.top(), area.right(), area.bottom())

    def play(marks: list[Mark]) -> None:
        page = Page(plot.width(), plot.height(), marks, style.font, background=None)
        QSvgRenderer(QByteArray(to_bytes(page, "svg", dpi=72))).render(painter, QRectF(plot.rect()))

    play(axis_marks(chart, box, style))
    painter.save()
    painter.setClipRect(area)  # Qt ignores the clip paths of an SVG
    play(line_marks(chart, box, style))
    painter.restore()
