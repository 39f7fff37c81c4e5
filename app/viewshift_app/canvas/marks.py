"""Painting the marks of a display list with QPainter, and measuring text as it paints it."""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPainter, QPen
from PySide6.QtWidgets import QWidget

from viewshift.drawing.display_list import Clipped, Fill, Image, Lines, Mark, Text
from viewshift.drawing.style import Style
from viewshift.file_names import printable
from viewshift.geometry.cameras import Box
from viewshift_app import theme

_MEASURED_SIZE = 100  # pixels
_BEFORE_ANCHOR = {"left": 0, "center": 0.5, "right": 1}  # the proportion of a text's length


def style_of(widget: QWidget) -> Style:
    """Give the style in which a widget draws: the theme's colours, and its own font."""
    return Style(theme.palette, widget.font().family(), widget.fontInfo().pixelSize(), _length)


def as_rectangle(box: Box) -> QRectF:
    return QRectF(box.left, box.top, box.width, box.height)


def paint_marks(painter: QPainter, marks: Iterable[Mark]) -> None:
    """Paint marks in their order, in the painter's font."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for mark in marks:
        match mark:
            case Lines():
                _paint_lines(painter, mark)
            case Fill(points, colour, opacity):
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(*colour, round(255 * opacity)))
                painter.drawPolygon(_points(points))
            case Image(pixels, box):
                rows = np.ascontiguousarray(pixels)
                image = QImage(rows.data, rows.shape[1], len(rows), 3 * rows.shape[1], QImage.Format.Format_RGB888)
                painter.drawImage(as_rectangle(box), image)
            case Text():
                _paint_text(painter, mark)
            case Clipped(box, inside):
                painter.save()
                painter.setClipRect(as_rectangle(box), Qt.ClipOperation.IntersectClip)
                paint_marks(painter, inside)
                painter.restore()
    painter.restore()


def _paint_lines(painter: QPainter, lines: Lines) -> None:
    colour = QColor(*lines.colour, round(255 * lines.opacity))
    pen = QPen(colour, max(lines.width, 1), c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin)
    if lines.dashed:
        pen.setDashPattern([2, 2.5])
    painter.setPen(pen)
    known = np.isfinite(lines.points).all(-1)
    if lines.points.shape[1] == 2:
        painter.drawLines([QLineF(*ends) for ends in lines.points[known.all(1)].reshape(-1, 4).tolist()])
        return
    for points, is_known in zip(lines.points, known, strict=True):
        edges = np.flatnonzero(np.diff(is_known, prepend=False, append=False))
        for start, end in edges.reshape(-1, 2).tolist():
            painter.drawPolyline(_points(points[start:end]))


def _paint_text(painter: QPainter, text: Text) -> None:
    words = printable(text.text)
    font = _font(painter.font().family(), max(int(text.size + 0.2), 1))
    before = _BEFORE_ANCHOR[text.align] * QFontMetricsF(font).horizontalAdvance(words)
    painter.save()
    painter.setFont(font)
    painter.setPen(QColor(*text.colour))
    painter.translate(text.x, text.y)
    painter.rotate(-90 if text.turned else 0)
    painter.drawText(QPointF(-before, 0.32 * text.size), words)
    painter.restore()


def _points(points: np.ndarray) -> list[QPointF]:
    return [QPointF(x, y) for x, y in points.tolist()]


def _font(family: str, pixels: int) -> QFont:
    font = QFont(family)
    font.setPixelSize(pixels)
    font.setHintingPreference(QFont.HintingPreference.PreferVerticalHinting)  # so that lengths go by the size
    return font


@lru_cache(maxsize=4096)
def _length(text: str, family: str) -> float:
    return QFontMetricsF(_font(family, _MEASURED_SIZE)).horizontalAdvance(printable(text)) / _MEASURED_SIZE
