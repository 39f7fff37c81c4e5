"""A class's score all the way round the person, seen from above. The real camera stood at the bottom."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPen

from viewshift.drawing.palette import spare
from viewshift.panels.viewpoint_sweep import TURNS, ViewpointSweep
from viewshift_app import theme
from viewshift_app.canvas.layered import Layered
from viewshift_app.widgets.controls import paint_message


class PolarView(Layered):
    """A polar plot of each model's score against the viewing angle. A click or a drag picks an angle."""

    picked = Signal(float)  # degrees

    def __init__(self) -> None:
        super().__init__()
        self.sweeps: Sequence[ViewpointSweep] = ()
        self.lack: str | None = ""  # why the plot is empty; None if it is not
        self._turn = 0.0
        self.setMinimumSize(180, 160)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_sweeps(self, sweeps: Sequence[ViewpointSweep] | str) -> None:
        """Plot each model's score against the viewing angle, or show why there is no plot."""
        if isinstance(sweeps, str):
            self.sweeps = ()
            self.lack = sweeps
        else:
            self.sweeps = sweeps
            self.lack = None
        self.renew()

    def show_turn(self, degrees: float) -> None:
        self._turn = degrees
        self.update()

    def place(self, degrees: float, score: float) -> QPointF:
        """Find where a score from 0 to 1 at a viewing angle falls in the widget."""
        line = self.fontMetrics().height()
        reach = score * min(self.width() / 2 - 2.6 * line, self.height() / 2 - 1.4 * line)
        return QRectF(self.rect()).center() + QPointF(-np.sin(np.radians(degrees)), np.cos(np.radians(degrees))) * reach

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            offset = event.position() - self.place(0, 0)
            self.picked.emit(round(np.degrees(np.arctan2(-offset.x(), offset.y()))))

    def paint_still(self, painter: QPainter) -> None:
        if self.lack is not None:
            paint_message(painter, QRectF(self.rect()), self.lack)
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        middle = self.place(0, 0)
        line = self.fontMetrics().height()
        radius = self.place(0, 1).y() - middle.y()
        painter.setPen(theme.colour("grid", 0.5))
        for share in (0.25, 0.5, 0.75, 1):
            painter.drawEllipse(middle, share * radius, share * radius)
        for degrees in range(0, 360, 45):
            painter.drawLine(middle, self.place(degrees, 1))
        labels = [  # each with the angle and the score at which it stands
            ("0°", 0, 1 + 0.7 * line / radius),
            ("+90°", 90, 1 + 1.4 * line / radius),
            ("180°", 180, 1 + 0.7 * line / radius),
            ("-90°", -90, 1 + 1.4 * line / radius),
            ("50%", -135, 0.5),
            ("100%", -135, 1 + 1.2 * line / radius),
        ]
        painter.setPen(theme.colour("muted"))
        for text, degrees, score in labels:
            at = self.place(degrees, score)
            painter.drawText(QRectF(at.x() - 60, at.y() - line, 120, 2 * line), Qt.AlignmentFlag.AlignCenter, text)
        for index, one in enumerate(self.sweeps):
            painter.setPen(QPen(theme.colour(spare(index)), 2.5, j=Qt.PenJoinStyle.RoundJoin))
            painter.drawPolygon(list(map(self.place, TURNS.tolist(), one.scores.tolist())))

    def paint_moving(self, painter: QPainter) -> None:
        if self.sweeps:
            painter.setPen(QPen(theme.colour("text"), 1.5))
            painter.setBrush(theme.colour("text"))
            painter.drawLine(self.place(0, 0), self.place(self._turn, 1))
            painter.drawEllipse(self.place(self._turn, 1), 4, 4)
