"""Axes, and lines on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPen

from viewshift_app import theme
from viewshift_app.canvas.layered import Layered
from viewshift_app.widgets.controls import paint_message

_ALIGN = Qt.AlignmentFlag


def ticks(low: float, high: float, most: float) -> list[tuple[float, str]]:
    """Round values within the range, and their text."""
    rough = (high - low) / max(most, 2)
    step = next(size for size in 10 ** np.floor(np.log10(rough)) * np.array([1, 2, 5, 10]) if size >= 0.999 * rough)
    return [
        (value, f"{value:,g}") for value in (np.arange(np.ceil(low / step), high / step + 1e-6) * step + 0).tolist()
    ]


def padded(values: np.ndarray, least: float = 0) -> tuple[float, float]:
    """A range that holds the finite values, with room to spare."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    span = max(high - low, least, 1e-3 * abs(high), 1e-9)
    low -= (span - (high - low)) / 2 * (low != 0)
    return low - 0.06 * span, low + 1.06 * span


class Plot(Layered):
    def __init__(self) -> None:
        super().__init__()
        self.limits = np.array([[0.0, 0.0], [1.0, 1.0]])  # the least x and y, and the greatest
        self.names = "", ""  # of the axes
        self.bands: Sequence[str] = ()  # names in place of the numbers of y
        self.lack: str | None = ""  # why it is empty; None if it is not
        self.setMinimumSize(120, 80)

    def sizeHint(self) -> QSize:
        return QSize(200, 150)

    def area(self) -> QRectF:
        metrics = self.fontMetrics()
        left = max(map(metrics.horizontalAdvance, self.bands or ["-0.00"])) + 10
        room = [metrics.height() * bool(name) for name in self.names]
        return QRectF(self.rect()).adjusted(left + room[1], 8, -12, -metrics.height() - room[0] - 6)

    def to_pixels(self, points: np.ndarray) -> np.ndarray:
        area, (low, high) = self.area(), self.limits
        return (points - low) * ([area.width(), -area.height()] / (high - low)) + [area.left(), area.bottom()]

    def under(self, pointer: QPointF) -> np.ndarray:
        area, (low, high) = self.area(), self.limits
        shares = (pointer.x() - area.left()) / area.width(), (area.bottom() - pointer.y()) / area.height()
        return low + (high - low) * shares

    def paint_marks(self, painter: QPainter) -> None:
        raise NotImplementedError

    def paint_still(self, painter: QPainter) -> None:
        if self.lack is not None:
            paint_message(painter, QRectF(self.rect()), self.lack)
            return
        area, line, ((left, bottom), (right, top)) = self.area(), self.fontMetrics().height(), self.limits.tolist()
        rows = list(enumerate(self.bands)) or ticks(bottom, top, area.height() / line / 1.6)
        for axis, marks in enumerate((ticks(left, right, area.width() / line / 2.8), rows)):
            for value, text in marks:
                at = float(self.to_pixels(np.full(2, value))[axis])
                painter.setPen(theme.colour("grid", 0.3))
                if axis:
                    painter.drawLine(QLineF(area.left(), at, area.right(), at))
                    box, align = QRectF(-50, at - line, area.left() + 45, 2 * line), _ALIGN.AlignRight
                else:
                    painter.drawLine(QLineF(at, area.top(), at, area.bottom()))
                    half = self.fontMetrics().horizontalAdvance(text) / 2 + 1
                    box = QRectF(min(at, self.width() - half) - half, area.bottom() + 3, 2 * half, line)
                    align = _ALIGN.AlignHCenter
                painter.setPen(theme.colour("muted"))
                painter.drawText(box, align | _ALIGN.AlignVCenter, text)
        painter.drawText(
            QRectF(0, area.bottom() + line + 3, area.left() + area.right(), line), _ALIGN.AlignCenter, self.names[0]
        )
        painter.rotate(-90)
        painter.drawText(QRectF(-self.height(), 2, self.height(), line), _ALIGN.AlignCenter, self.names[1])
        painter.rotate(90)
        painter.setClipRect(area.adjusted(-2, -2, 2, 2))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.paint_marks(painter)


@dataclass(frozen=True, eq=False)
class Line:
    points: np.ndarray  # (N, 2); NaN breaks it
    ink: str
    dashed: bool = False
    width: float = 2


class LinePlot(Plot):
    def __init__(self, x: str = "") -> None:
        super().__init__()
        self.lines: Sequence[Line] = ()
        self.names = x, ""
        self.cursor_at: float | None = None

    def show_lines(self, lines: Sequence[Line], lack: str = "", least_span: float | None = None) -> None:
        """With `least_span`, y covers zero and that much."""
        points = np.concatenate([np.zeros((0, 2)), *(line.points for line in lines)])
        self.lines, self.lack = lines, None if len(points) else lack
        if len(points):
            first, last = points[:, 0].min(), points[:, 0].max()
            low, high = padded(points[:, 1]) if least_span is None else padded(np.append(points[:, 1], 0), least_span)
            self.limits = np.array([[first, low], [max(last, first + 1), high]])
        self.renew()

    def show_cursor(self, x: float | None) -> None:
        before, self.cursor_at = self.cursor_at, x
        for at in (before, x):
            if at is not None:
                self.update(int(np.clip(self.to_pixels(np.full(2, at))[0], 0, self.width())) - 2, 0, 5, self.height())

    def paint_marks(self, painter: QPainter) -> None:
        for line in self.lines:
            points = self.to_pixels(line.points[:: 1 + len(line.points) // (2 * self.width())])
            if line.dashed or len(points) == 1:  # one path, so that the dashes run on
                painter.setPen(QPen(theme.colour(line.ink), 1.5, Qt.PenStyle.DashLine))
                for part in np.ma.clump_unmasked(np.ma.masked_invalid(points[:, 1])):
                    painter.drawPolyline(path := [QPointF(*point) for point in points[part].tolist()])
                    painter.drawEllipse(path[0], *[2 * (len(path) == 1)] * 2)
            else:  # segments, which Qt draws many times faster than a jagged path
                painter.setPen(QPen(theme.colour(line.ink), line.width))
                pairs = np.concatenate([points[:-1], points[1:]], 1)
                painter.drawLines([QLineF(*pair) for pair in pairs[np.isfinite(pairs).all(1)].tolist()])

    def paint_moving(self, painter: QPainter) -> None:
        if (
            self.lack is None
            and self.cursor_at is not None
            and self.limits[0, 0] <= self.cursor_at <= self.limits[1, 0]
        ):
            area, x = self.area(), round(float(self.to_pixels(np.full(2, self.cursor_at))[0])) + 0.5
            painter.setPen(theme.colour("text"))
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
