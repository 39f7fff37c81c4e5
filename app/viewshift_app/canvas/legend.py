"""The key to the flow's colours."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from viewshift.sceneflow.colours import to_rgb
from viewshift_app import theme

_AXES = (("left", "right"), ("up", "down"), ("near", "away"))


class FlowLegend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.scale: int | None = None
        self.setFixedHeight(2 * self.fontMetrics().height() + 12)

    def show_scale(self, scale: int | None) -> None:
        self.scale = scale
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.scale is None:
            return
        line, width, align = self.fontMetrics().height(), self.width() / 3, Qt.AlignmentFlag
        with QPainter(self) as painter:
            painter.setPen(QColor(theme.MUTED))
            for axis, (less, more) in enumerate(_AXES):
                bar = QRectF(axis * width + 6, 2, width - 12, 8)
                ramp = QLinearGradient(bar.topLeft(), bar.topRight())
                for stop in (0, 1):
                    ramp.setColorAt(stop, QColor(*to_rgb(np.eye(3)[axis] * (2 * stop - 1), 1).tolist()))
                painter.fillRect(bar, ramp)
                below = QRectF(bar.left(), 11, bar.width(), line)
                painter.drawText(below, align.AlignLeft, f"{less} {self.scale}")
                painter.drawText(below, align.AlignRight, f"{self.scale} {more}")
            note = "mm per frame, on one scale for all six; grey is still"
            painter.drawText(QRectF(0, 11 + line, self.width(), line), align.AlignHCenter, note)
